//! What a trail has that depends on where it was laid, or on its texture's alpha: a noise, a cutoff, a mask and a half.

use fearless_simd::prelude::*;

use super::coverage::{in_half, uncut};
use super::mask::MapReader;
use super::quad::{Quad, Slope};
use super::tile::pixels;
use crate::draw::{Pattern, PlacedMask};
use crate::math::simd::{Colors, Lanes, channelwise, splat};
use crate::math::vectors::Vectors;

/// A trail's pixels in one block, once they are shaded.
pub struct TrailPixels<'a, S: Simd> {
    pub quad: &'a Quad,
    pub block: usize,
    /// How far along the quad each lies.
    pub along: Lanes<S>,
    /// From −1 at the left edge to 1 at the right.
    pub across: Lanes<S>,
    pub texture_alpha: Lanes<S>,
}

impl Pattern<'_> {
    /// What becomes of `source`, and the share of its coverage that is kept. `mask` comes with its reader.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &self,
        mut source: Colors<S>,
        TrailPixels { quad, block, along, across, mut texture_alpha }: TrailPixels<S>,
        mask: Option<(&PlacedMask, &MapReader)>,
        aliased: bool,
    ) -> (Colors<S>, Lanes<S>) {
        let (Quad { from, to, .. }, simd) = (quad, along.simd);
        let along = quad.unclamped(pixels(simd, block), along);
        let points = Vectors { x: Slope::new(from.laid, to.laid).at(along), y: across * self.half_width };
        let (life, mut kept) = (Slope::new(from.life, to.life).at(along), splat(simd, 1.0));
        if let Some(noise) = &self.noise {
            let texels = noise.at(points.x, points.y);
            (source, texture_alpha) = (channelwise!(c => source[c] * texels[c]), texels[3]);
        }
        if let Some(cutoff) = &self.cutoff {
            kept = uncut(texture_alpha, cutoff.at(life), aliased);
        }
        if let Some(half) = self.half {
            kept *= in_half(half, Slope::new(from.depth, to.depth).at(along));
        }
        if self.cutoff.is_some() || self.half.is_some() {
            source = channelwise!(c => source[c] * kept);
        }
        let Some((mask, reader)) = mask else { return (source, kept) };
        let (source, share) = mask.apply(source, reader.along_trail(points, block), life, aliased);
        (source, kept * share)
    }
}
