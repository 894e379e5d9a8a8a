//! The geometry of a sprite: which blocks it touches, and how much of each pixel it covers.

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::fragments::BlockTest;
use super::tile::BLOCK_REACH;
use crate::draw::{Batch, Sprite};
use crate::math::simd::{Lanes, saturate, splat};
use crate::math::vectors::Vectors;
use crate::scene::{PaintedShape, Shader};
use crate::style::Half;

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

/// The share of a texel with this `alpha` that a `cutoff` leaves.
#[inline(always)]
pub fn uncut<S: Simd>(alpha: Lanes<S>, cutoff: Lanes<S>, aliased: bool) -> Lanes<S> {
    if aliased {
        covered(alpha - cutoff + 1e-4, true)
    } else {
        saturate((alpha - cutoff) * (1.0 / cutoff.min(CUTOFF_SOFTNESS).max(1e-30)) + 1.0)
    }
}

/// 1 where a pixel with this `depth` lies in `half`, and else 0. A smoothed cut would leave a seam between the two halves.
#[inline(always)]
pub fn in_half<S: Simd>(half: Half, depth: Lanes<S>) -> Lanes<S> {
    let [far, near] = [-1.0, 1.0].map(|depth| f32::from(half.holds(depth)));
    depth.simd_lt(0.0).select(splat(depth.simd, far), splat(depth.simd, near))
}

impl Sprite {
    #[inline(always)]
    pub(super) fn locate<S: Simd>(&self, points: Vectors<S>) -> Vectors<S> {
        let (offsets, simd) = (points - self.center, points.x.simd);
        Vectors { x: offsets.dot(Vectors::splat(simd, self.right)), y: offsets.dot(Vectors::splat(simd, self.down)) }
    }

    /// The coverage of a rectangle `share` times the sprite's size.
    #[inline(always)]
    pub(super) fn rectangle<S: Simd>(&self, place: Vectors<S>, share: Vec2, aliased: bool) -> Lanes<S> {
        covered((share.x - place.x.abs()) * self.half.x, aliased)
            * covered((share.y - place.y.abs()) * self.half.y, aliased)
    }

    #[inline(always)]
    pub(super) fn frame<S: Simd>(&self, place: Vectors<S>, hole: Vec2, aliased: bool) -> Lanes<S> {
        let whole = self.rectangle(place, Vec2::ONE, aliased);
        if hole.min_element() > 0.0 { whole - self.rectangle(place, hole, aliased) } else { whole }
    }

    #[inline(always)]
    pub(super) fn disc<S: Simd>(&self, place: Vectors<S>, hole: f32, aliased: bool) -> Lanes<S> {
        let (half, squared) = (self.half, place.dot(place));
        // Pixels for each unit of radius, in this direction.
        let is_sheared = (self.right.dot(self.down) * half.element_product()).abs() > 1e-4;
        let pixels = if is_sheared {
            let slope =
                Vectors::splat(squared.simd, self.right) * place.x + Vectors::splat(squared.simd, self.down) * place.y;
            ((squared + 1e-12) / (slope.dot(slope) + 1e-12 / half.element_product())).sqrt()
        } else if half.x == half.y {
            splat(squared.simd, half.x)
        } else {
            let slope = Vectors { x: place.x * (1.0 / half.x), y: place.y * (1.0 / half.y) };
            ((squared + 1e-12) / (slope.dot(slope) + 1e-12 / half.element_product())).sqrt()
        };
        // A ramp a pixel wide adds π/12 to the area, which this much less radius takes back.
        let (inset, out) = (if aliased { 0.0 } else { 1.0 / (24.0 * half.min_element()) }, squared.sqrt());
        let whole = covered((1.0 - out) * pixels - inset, aliased);
        if hole == 0.0 {
            return whole;
        }
        let pinhole = if aliased { 1.0 } else { (2.0 * hole * half.min_element()).min(1.0) };
        whole - covered((hole - out) * pixels - inset, aliased) * pinhole
    }

    /// The coverage of a shape's fill, and of its stroke.
    #[inline(always)]
    pub(super) fn fill_and_stroke<S: Simd>(
        &self,
        place: Vectors<S>,
        shape: &PaintedShape,
        aliased: bool,
    ) -> [Lanes<S>; 2] {
        if shape.is_round {
            let filled = self.disc(place, 0.0, aliased) - self.disc(place, shape.filled.x.max(1e-9), aliased);
            [filled, self.disc(place, shape.hole.x, aliased)]
        } else {
            [self.rectangle(place, shape.filled, aliased), self.frame(place, shape.hole, aliased)]
        }
    }

    /// What the cutoff leaves of `coverage`, where the texture has this `alpha`.
    #[inline(always)]
    pub(super) fn cut<S: Simd>(&self, coverage: Lanes<S>, alpha: Lanes<S>, aliased: bool) -> Lanes<S> {
        if self.cutoff > 0.0 { coverage * uncut(alpha, splat(alpha.simd, self.cutoff), aliased) } else { coverage }
    }
}

/// A sprite as one of its batch.
pub struct Member<'a>(pub &'a Sprite, pub &'a Batch<'a>);

impl BlockTest for Member<'_> {
    #[inline(always)]
    fn touches<S: Simd>(&self, centres: Vectors<S>) -> mask32x16<S> {
        let Self(sprite @ Sprite { right, down, half, .. }, batch) = self;
        // Nothing shows beyond the radius `reach` and a `fringe` of pixels.
        let (reach, fringe) = match &batch.shaders[sprite.shader as usize] {
            Shader::Glow | Shader::Profile(_) => (1.0, 0.0),
            Shader::Disc { .. } | Shader::PaintedShape(PaintedShape { is_round: true, .. }) => (1.0, 0.5),
            Shader::Box { .. } | Shader::PaintedShape(_) => (CORNER, 0.5),
            Shader::Image(texture) => {
                // A smaller copy of the texture spreads further.
                let is_shrunk = (half * 2.0).cmplt(texture.bitmap.size()).any();
                (if batch.paints_clear_texels() { CORNER } else { texture.reach }, if is_shrunk { 2.0 } else { 0.5 })
            }
        };
        let slack = Vec2::new(right.abs().element_sum(), down.abs().element_sum()) * (BLOCK_REACH + fringe);
        let centres = sprite.locate(centres).abs() - slack;
        let nearest = Vectors { x: centres.x.max(0.0), y: centres.y.max(0.0) };
        nearest.x.max(nearest.y).simd_lt(1.0) & nearest.dot(nearest).simd_lt(reach * reach)
    }
}
