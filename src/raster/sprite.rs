//! The kernels for sprites.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::mixer::Mixer;
use super::sampler::Sampler;
use super::tile::{BLOCK_REACH, Span, Tile, within_block};
use crate::draw::{Batch, Form, Sprite};
use crate::math::simd::{Colors, LANES, Lanes, channelwise, saturate, set_bits, splat};
use crate::math::vectors::Vectors;

/// A cutoff fades a texel out over this much alpha, so that its edge is not jagged.
const CUTOFF_SOFTNESS: f32 = 0.06;
const CORNER: f32 = std::f32::consts::SQRT_2;

/// Colours a sprite, at places that run from −1 to 1 across it.
trait Shader {
    /// The texels, and how much of each pixel lies within the outline.
    fn at<S: Simd>(&self, place: Vectors<S>) -> (Colors<S>, Lanes<S>);
}

/// How much of a pixel is covered whose centre lies `depth` pixels inside an edge.
#[inline(always)]
pub fn covered<S: Simd>(depth: Lanes<S>, aliased: bool) -> Lanes<S> {
    if aliased {
        depth.simd_gt(0.0).select(splat(depth.simd, 1.0), splat(depth.simd, 0.0))
    } else {
        saturate(depth + 0.5)
    }
}

struct Glow;

impl Shader for Glow {
    #[inline(always)]
    fn at<S: Simd>(&self, place: Vectors<S>) -> (Colors<S>, Lanes<S>) {
        let falloff = (1.0 - place.dot(place)).max(0.0);
        ([falloff * falloff; 4], covered(falloff, true))
    }
}

struct Disc {
    half: Vec2,
    hole: f32,
    aliased: bool,
}

impl Shader for Disc {
    #[inline(always)]
    fn at<S: Simd>(&self, place: Vectors<S>) -> (Colors<S>, Lanes<S>) {
        let (simd, squared) = (place.x.simd, place.dot(place));
        let slope = Vectors { x: place.x * (1.0 / self.half.x), y: place.y * (1.0 / self.half.y) };
        // Pixels for each unit of radius, in this direction.
        let pixels = if self.half.x == self.half.y {
            splat(simd, self.half.x)
        } else {
            ((squared + 1e-12) / (slope.dot(slope) + 1e-12 / self.half.element_product())).sqrt()
        };
        // A ramp a pixel wide adds π/12 to the area, which this much less radius takes back.
        let inset = if self.aliased { 0.0 } else { 1.0 / (24.0 * self.half.min_element()) };
        let out = squared.sqrt();
        let mut coverage = covered((1.0 - out) * pixels - inset, self.aliased);
        if self.hole > 0.0 {
            let solid_core = (2.0 * self.hole * self.half.min_element()).min(1.0);
            coverage -=
                covered((self.hole - out) * pixels - inset, self.aliased) * if self.aliased { 1.0 } else { solid_core };
        }
        ([splat(simd, 1.0); 4], coverage)
    }
}

struct Rectangle {
    half: Vec2,
    hole: Vec2,
    aliased: bool,
}

impl Rectangle {
    /// The coverage of a rectangle `share` times this one's size.
    #[inline(always)]
    fn part<S: Simd>(&self, place: Vectors<S>, share: Vec2) -> Lanes<S> {
        covered((share.x - place.x.abs()) * self.half.x, self.aliased)
            * covered((share.y - place.y.abs()) * self.half.y, self.aliased)
    }
}

impl Shader for Rectangle {
    #[inline(always)]
    fn at<S: Simd>(&self, place: Vectors<S>) -> (Colors<S>, Lanes<S>) {
        let mut coverage = self.part(place, Vec2::ONE);
        if self.hole.min_element() > 0.0 {
            coverage -= self.part(place, self.hole);
        }
        ([splat(place.x.simd, 1.0); 4], coverage)
    }
}

struct Image<'a> {
    outline: Rectangle,
    sampler: Sampler<'a>,
}

impl Shader for Image<'_> {
    #[inline(always)]
    fn at<S: Simd>(&self, place: Vectors<S>) -> (Colors<S>, Lanes<S>) {
        (self.sampler.at(place.x, place.y), self.outline.part(place, Vec2::ONE))
    }
}

/// The corners of a box round the centres of all pixels that a sprite can change.
#[inline(always)]
pub fn bounds(sprite: &Sprite, batch: &Batch) -> [Vec2; 2] {
    let (half, axis) = (sprite.half.abs(), sprite.axis.abs());
    let (half, most) = match batch.forms[sprite.form as usize] {
        Form::Glow => (half, half.max_element()),
        Form::Disc { .. } => (half + 0.5, half.max_element() + 0.5),
        _ => (half + 0.5, f32::MAX),
    };
    let extent = Vec2::new(axis.dot(half), axis.y * half.x + axis.x * half.y).min(Vec2::splat(most));
    [sprite.center - extent, sprite.center + extent]
}

#[inline(always)]
pub fn draw<S: Simd>(simd: S, sprite: &Sprite, batch: &Batch, span: Span, mixer: &Mixer, tile: &mut Tile) {
    let (half, aliased) = (sprite.half.abs(), batch.aliased);
    let stroke = Stroke { simd, sprite, span, mixer, aliased };
    match &batch.forms[sprite.form as usize] {
        Form::Glow | Form::Profile(_) => stroke.fill(&Glow, 1.0, 0.0, tile),
        Form::Disc { hole } => stroke.fill(&Disc { half, hole: *hole, aliased }, 1.0, 0.5, tile),
        Form::Box { hole } => stroke.fill(&Rectangle { half, hole: *hole, aliased }, CORNER, 0.5, tile),
        Form::Image(texture) => {
            let (outline, sampler) =
                (Rectangle { half, hole: Vec2::ZERO, aliased }, Sampler::new(texture, half * 2.0, aliased));
            let reach = if batch.paints_clear_texels() { CORNER } else { texture.reach };
            // A smaller copy of the texture spreads by up to two pixels.
            stroke.fill(&Image { outline, sampler }, reach, 2.0, tile);
        }
    }
}

/// One sprite in one tile.
struct Stroke<'a, S: Simd> {
    simd: S,
    sprite: &'a Sprite,
    span: Span,
    mixer: &'a Mixer<'a>,
    aliased: bool,
}

impl<S: Simd> Stroke<'_, S> {
    /// Shades the blocks that come within `fringe` pixels of both the sprite's box and a circle of radius `reach`.
    #[inline(always)]
    fn fill(&self, shader: &impl Shader, reach: f32, fringe: f32, tile: &mut Tile) {
        let Self { simd, sprite, span, mixer, .. } = *self;
        let per_pixel = sprite.half.recip();
        let (right, down) =
            (Vectors::splat(simd, sprite.axis * per_pixel.x), Vectors::splat(simd, sprite.axis.perp() * per_pixel.y));
        let offsets = Vectors { x: within_block(simd).dot(right), y: within_block(simd).dot(down) };
        let slack = per_pixel.abs() * (BLOCK_REACH * sprite.axis.abs().element_sum() + fringe);
        let color = channelwise!(c => splat(simd, sprite.color[c]));
        for corner in span.groups() {
            let group = tile.group(simd, corner, span);
            let centres =
                Vectors { x: (group.centres - sprite.center).dot(right), y: (group.centres - sprite.center).dot(down) };
            let nearest = Vectors { x: (centres.x.abs() - slack.x).max(0.0), y: (centres.y.abs() - slack.y).max(0.0) };
            let touched = nearest.x.max(nearest.y).simd_lt(1.0) & nearest.dot(nearest).simd_lt(reach * reach);
            let centres = centres.store();
            for lane in set_bits(touched.to_bitmask() & group.inside) {
                let (texels, mut coverage) = shader.at(offsets + Vectors::splat(simd, centres.get(lane % LANES)));
                if sprite.cutoff > 0.0 {
                    let above = texels[3] - sprite.cutoff;
                    coverage *= if self.aliased {
                        covered(above + 1e-4, true)
                    } else {
                        saturate(above * (1.0 / CUTOFF_SOFTNESS.min(sprite.cutoff)) + 1.0)
                    };
                }
                mixer.blend(mixer.source(texels, color, coverage), coverage, tile, group.block(lane));
            }
        }
    }
}
