//! The kernels for sprites.

use std::mem::discriminant;

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::Canvas;
use super::bins::Entry;
use super::fragments::{CHUNK, Chunk, MOST_ITEMS, Outline, Shaded};
use super::mixer::Mixer;
use super::sampler::{PER_SAMPLE, Sampler, Samples};
use super::tile::{BLOCK_REACH, Tile, pixels};
use crate::draw::{Batch, Form, Sprite};
use crate::math::simd::{Lanes, channelwise, load, saturate, splat, vectorized};
use crate::math::vectors::Vectors;

/// A cutoff fades a texel out over this much alpha, so that its edge is not jagged.
const CUTOFF_SOFTNESS: f32 = 0.06;
const CORNER: f32 = std::f32::consts::SQRT_2;

/// How much of a pixel is covered whose centre lies `depth` pixels inside an edge.
#[inline(always)]
pub fn covered<S: Simd>(depth: Lanes<S>, aliased: bool) -> Lanes<S> {
    if aliased {
        depth.simd_gt(0.0).select(splat(depth.simd, 1.0), splat(depth.simd, 0.0))
    } else {
        saturate(depth + 0.5)
    }
}

/// A sprite in a tile. Its own coordinates run from −1 to 1.
pub struct Placed<'a> {
    center: Vec2,
    /// How each of its coordinates changes with the canvas's.
    right: Vec2,
    down: Vec2,
    half: Vec2,
    /// For an image, per unit of a sample.
    color: [f32; 4],
    cutoff: f32,
    hole: Vec2,
    /// Nothing shows beyond this radius, and a block can reach `slack` nearer than its centre.
    reach: f32,
    slack: Vec2,
    sampler: Option<Sampler<'a>>,
    /// Within this, an image covers whole pixels, and nothing needs to be told so.
    whole: Vec2,
}

impl<'a> Placed<'a> {
    #[inline(always)]
    fn new(sprite: &Sprite, batch: &'a Batch, origin: Vec2) -> Self {
        let (half, per_pixel) = (sprite.half.abs(), sprite.half.recip());
        let (reach, fringe, hole, sampler) = match &batch.forms[sprite.form as usize] {
            Form::Glow | Form::Profile(_) => (1.0, 0.0, Vec2::ZERO, None),
            Form::Disc { hole } => (1.0, 0.5, Vec2::splat(*hole), None),
            Form::Box { hole } => (CORNER, 0.5, *hole, None),
            Form::Image(texture) => {
                let (sampler, reach) = (
                    Sampler::new(texture, half * 2.0, batch.aliased),
                    if batch.paints_clear_texels() { CORNER } else { texture.reach },
                );
                // A smaller copy of the texture spreads further.
                let is_shrunk = (half * 2.0).cmplt(texture.bitmap.size()).any();
                (reach, if is_shrunk { 2.0 } else { 0.5 }, Vec2::ZERO, Some(sampler))
            }
        };
        Self {
            center: sprite.center - origin,
            right: sprite.axis * per_pixel.x,
            down: sprite.axis.perp() * per_pixel.y,
            slack: per_pixel.abs() * (BLOCK_REACH * sprite.axis.abs().element_sum() + fringe),
            color: if sampler.is_some() { sprite.color.map(|channel| channel * PER_SAMPLE) } else { sprite.color },
            cutoff: sprite.cutoff,
            whole: if batch.uses_coverage() || sprite.cutoff > 0.0 { Vec2::ZERO } else { 1.0 - per_pixel.abs() / 2.0 },
            half,
            hole,
            reach,
            sampler,
        }
    }

    #[inline(always)]
    fn locate<S: Simd>(&self, points: Vectors<S>) -> Vectors<S> {
        let (offsets, simd) = (points - self.center, points.x.simd);
        Vectors { x: offsets.dot(Vectors::splat(simd, self.right)), y: offsets.dot(Vectors::splat(simd, self.down)) }
    }

    /// The coverage of a rectangle `share` times the sprite's size.
    #[inline(always)]
    fn rectangle<S: Simd>(&self, place: Vectors<S>, share: Vec2, aliased: bool) -> Lanes<S> {
        covered((share.x - place.x.abs()) * self.half.x, aliased)
            * covered((share.y - place.y.abs()) * self.half.y, aliased)
    }

    #[inline(always)]
    fn frame<S: Simd>(&self, place: Vectors<S>, aliased: bool) -> Lanes<S> {
        let whole = self.rectangle(place, Vec2::ONE, aliased);
        if self.hole.min_element() > 0.0 { whole - self.rectangle(place, self.hole, aliased) } else { whole }
    }

    #[inline(always)]
    fn disc<S: Simd>(&self, place: Vectors<S>, aliased: bool) -> Lanes<S> {
        let (half, squared) = (self.half, place.dot(place));
        // Pixels for each unit of radius, in this direction.
        let pixels = if half.x == half.y {
            splat(squared.simd, half.x)
        } else {
            let slope = Vectors { x: place.x * (1.0 / half.x), y: place.y * (1.0 / half.y) };
            ((squared + 1e-12) / (slope.dot(slope) + 1e-12 / half.element_product())).sqrt()
        };
        // A ramp a pixel wide adds π/12 to the area, which this much less radius takes back.
        let (inset, out) = (if aliased { 0.0 } else { 1.0 / (24.0 * half.min_element()) }, squared.sqrt());
        let whole = covered((1.0 - out) * pixels - inset, aliased);
        if self.hole.x == 0.0 {
            return whole;
        }
        let pinhole = if aliased { 1.0 } else { (2.0 * self.hole.x * half.min_element()).min(1.0) };
        whole - covered((self.hole.x - out) * pixels - inset, aliased) * pinhole
    }

    /// What the cutoff leaves of `coverage`, where the texture has this `alpha`.
    #[inline(always)]
    fn cut<S: Simd>(&self, coverage: Lanes<S>, alpha: Lanes<S>, aliased: bool) -> Lanes<S> {
        match self.cutoff {
            ..=0.0 => coverage,
            cutoff if aliased => coverage * covered(alpha - cutoff + 1e-4, true),
            cutoff => coverage * saturate((alpha - cutoff) * (1.0 / CUTOFF_SOFTNESS.min(cutoff)) + 1.0),
        }
    }
}

impl Outline for Placed<'_> {
    #[inline(always)]
    fn touches<S: Simd>(&self, centres: Vectors<S>) -> mask32x16<S> {
        let centres = self.locate(centres);
        let nearest =
            Vectors { x: (centres.x.abs() - self.slack.x).max(0.0), y: (centres.y.abs() - self.slack.y).max(0.0) };
        nearest.x.max(nearest.y).simd_lt(1.0) & nearest.dot(nearest).simd_lt(self.reach * self.reach)
    }
}

/// Draws the `entries` of one batch. `placed` is working space.
pub fn draw<'a>(
    sprites: &[Sprite],
    entries: &[Entry],
    batch: &'a Batch,
    mixer: &Mixer,
    canvas: &mut Canvas,
    placed: &mut Vec<Placed<'a>>,
) {
    let form_of = |entry: &Entry| &batch.forms[sprites[entry.item as usize].form as usize];
    let is_uniform = batch.forms.iter().all(|form| discriminant(form) == discriminant(&batch.forms[0]));
    let are_alike = |a: &Entry, b: &Entry| is_uniform || discriminant(form_of(a)) == discriminant(form_of(b));
    for entries in entries.chunks(MOST_ITEMS).flat_map(|entries| entries.chunk_by(are_alike)) {
        let (form, Tile { origin, corner, .. }) = (form_of(&entries[0]), &canvas.tile);
        placed.clear();
        placed.extend(entries.iter().map(|entry| Placed::new(&sprites[entry.item as usize], batch, *origin)));
        vectorized!(simd => for (item, (sprite, entry)) in placed.iter().zip(entries).enumerate() {
            canvas.fragments.add(simd, item, sprite, entry.bounds.span(*corner));
        });
        for chunk in canvas.fragments.take() {
            match form {
                Form::Image(_) => shade_images(chunk, placed, batch.aliased, &mut canvas.samples, &mut canvas.shaded),
                _ => shade_formulas(chunk, placed, form, batch.aliased, &mut canvas.shaded),
            }
            mixer.grade(chunk, &mut canvas.shaded);
            mixer.blend(chunk, &canvas.shaded, &mut canvas.tile);
        }
    }
}

fn shade_formulas(chunk: Chunk, placed: &[Placed], form: &Form, aliased: bool, shaded: &mut Shaded) {
    vectorized!(simd => {
        // Shades white with an alpha and a coverage, with the choice of formula outside the loop.
        macro_rules! each {
            (|$sprite:ident, $place:ident| $formula:expr) => {
                for (slot, fragment) in chunk.iter() {
                    let $sprite = &placed[fragment.item()];
                    let $place = $sprite.locate(pixels(simd, fragment.block()));
                    let (alpha, coverage) = $formula;
                    shaded.set(slot, channelwise!(c => alpha * coverage * $sprite.color[c]), coverage);
                }
            };
        }
        match form {
            Form::Disc { .. } => each!(|sprite, place| (splat(simd, 1.0), sprite.disc(place, aliased))),
            Form::Box { .. } => each!(|sprite, place| (splat(simd, 1.0), sprite.frame(place, aliased))),
            _ => each!(|sprite, place| {
                let falloff = 1.0 - place.dot(place);
                (falloff * falloff, sprite.cut(covered(falloff, true), falloff * falloff, aliased))
            }),
        }
    });
}

fn shade_images(chunk: Chunk, placed: &[Placed], aliased: bool, samples: &mut Samples, shaded: &mut Shaded) {
    let mut is_partial = [false; CHUNK];
    vectorized!(simd => {
        for (slot, fragment) in chunk.iter() {
            let sprite @ Placed { sampler: Some(sampler), .. } = &placed[fragment.item()] else { continue };
            let place = sprite.locate(pixels(simd, fragment.block()));
            samples.aim(slot, sampler, place);
            is_partial[slot] = (place.x.abs().simd_ge(sprite.whole.x) | place.y.abs().simd_ge(sprite.whole.y)).any_true();
            if is_partial[slot] {
                shaded.coverage[slot] = sprite.rectangle(place, Vec2::ONE, aliased).to_array();
            }
        }
        for (slot, fragment) in chunk.iter() {
            let sprite @ Placed { sampler: Some(sampler), .. } = &placed[fragment.item()] else { continue };
            let texels = samples.take(simd, slot, sampler);
            let source = channelwise!(c => texels[c] * sprite.color[c]);
            if is_partial[slot] {
                let coverage = sprite.cut(load(simd, &shaded.coverage[slot]), texels[3] * PER_SAMPLE, aliased);
                shaded.set(slot, channelwise!(c => source[c] * coverage), coverage);
            } else {
                shaded.sources[slot].store(source);
            }
        }
    });
}
