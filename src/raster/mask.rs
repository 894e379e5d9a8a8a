//! Reading maps, and the kernel that masks with them.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::fragments::{Chunk, Shaded};
use super::sampler::Sampler;
use super::surface::Surface;
use super::tile::{BLOCK_SIDE, Blocks, Tile, pixels};
use crate::draw::{MapFrame, MapSource, PlacedMap, PlacedMask};
use crate::math::color::{EMPTY, solidity};
use crate::math::simd::{Colors, Lanes, channelwise, lanewise, load, saturate, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::scene::{Mask, Paint};

/// A map, ready to be read in one tile.
pub struct MapReader<'a> {
    frame: MapFrame,
    /// From the pixels of the tile to the map's units.
    to_map: [Vec2; 3],
    source: Source<'a>,
}

enum Source<'a> {
    Paint(&'a Paint),
    Image(Sampler<'a>),
    Tile(&'a Blocks, [f32; 4]),
    Empty,
}

impl<'a> MapReader<'a> {
    /// For a paint or an image, among pixels that are counted from `origin`.
    pub fn new(map: &'a PlacedMap, origin: Vec2, aliased: bool) -> Self {
        let (frame, [per_x, per_y, shift]) = (map.frame, map.frame.inverse());
        let source = match &map.source {
            MapSource::Paint(paint) => Source::Paint(paint),
            MapSource::Image(texture) => {
                Source::Image(Sampler::new(texture, frame.size * frame.pose.scale.abs(), aliased, true))
            }
            MapSource::Surface(_) => Source::Empty,
        };
        Self { frame, to_map: [per_x, per_y, shift + per_x * origin.x + per_y * origin.y], source }
    }

    pub(super) fn in_tile(map: &'a PlacedMap, tile: &Tile, surfaces: &'a [Surface], aliased: bool) -> Self {
        let mut reader = Self::new(map, tile.origin, aliased);
        if let MapSource::Surface(layer) = map.source
            && let Some(own) = surfaces[layer].tile(tile.on_canvas)
        {
            reader.source = Source::Tile(&own.blocks, surfaces[layer].factor);
        }
        reader
    }

    /// For a paint or an image: its values at these `pixels`.
    #[inline(always)]
    pub fn at_pixels<S: Simd>(&self, pixels: Vectors<S>) -> Lanes<S> {
        self.value(pixels.mapped(self.to_map), 0)
    }

    #[inline(always)]
    pub(super) fn in_block<S: Simd>(&self, simd: S, block: usize) -> Lanes<S> {
        self.value(pixels(simd, block).mapped(self.to_map), block)
    }

    /// Like [`Self::in_block`], for pixels that lie at these `points` of the map. An image repeats along x.
    #[inline(always)]
    pub(super) fn along_trail<S: Simd>(&self, mut points: Vectors<S>, block: usize) -> Lanes<S> {
        if let Source::Image(_) = self.source {
            points.x = points.x - (points.x * (1.0 / self.frame.size.x) + 0.5).floor() * self.frame.size.x;
        }
        self.value(points, block)
    }

    #[inline(always)]
    fn value<S: Simd>(&self, points: Vectors<S>, block: usize) -> Lanes<S> {
        let simd = points.x.simd;
        match &self.source {
            Source::Paint(paint) => paint.value(points),
            Source::Image(sampler) => {
                let (offsets, per_unit) = (points - self.frame.center, 2.0 / self.frame.size.max(Vec2::splat(1e-6)));
                sampler.alpha(Vectors { x: offsets.x * per_unit.x, y: offsets.y * per_unit.y })
            }
            Source::Tile(blocks, factor) => solidity(blocks[block].scaled(simd, *factor)).min(1.0),
            Source::Empty => splat(simd, 0.0),
        }
    }
}

/// How fast `values` change from pixel to pixel, as far as their block tells.
#[inline(always)]
fn slope<S: Simd>(values: Lanes<S>) -> Lanes<S> {
    let (simd, each) = (values.simd, values.to_array());
    // The neighbours on both sides along an axis, or at the block's edge the pixel itself for one of them.
    macro_rules! change {
        ($stride:expr) => {{
            let place = |lane: usize| lane / $stride % BLOCK_SIDE;
            let before = lanewise!(simd, lane => each[if place(lane) == 0 { lane } else { lane - $stride }]);
            let after = lanewise!(simd, lane => each[if place(lane) == 3 { lane } else { lane + $stride }]);
            (values - before).abs().max((after - values).abs())
        }};
    }
    Vectors { x: change!(1), y: change!(BLOCK_SIDE) }.length()
}

impl PlacedMask<'_> {
    /// What is left of a block's `source` where the map has these `values`, and the share that is kept.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &self,
        source: Colors<S>,
        values: Lanes<S>,
        life: Lanes<S>,
        aliased: bool,
    ) -> (Colors<S>, Lanes<S>) {
        let (Mask { invert, softness, edge, .. }, simd) = (self.mask, values.simd);
        let (values, zero, one) = (if *invert { 1.0 - values } else { values }, splat(simd, 0.0), splat(simd, 1.0));
        let Some(cutoff) = &self.cutoff else { return (channelwise!(c => source[c] * values), values) };
        let cutoff = saturate(cutoff.at(life));
        let above = values - cutoff;
        let pixel = if aliased { splat(simd, 1e-6) } else { slope(above).max(1e-6) };
        // A soft cut slides from lying wholly below 0 to wholly above 1.
        let kept = saturate((above + (0.5 - cutoff) * *softness) / pixel.max(*softness) + 0.5);
        // Where a map is empty or full, its slope says nothing of how near the cut is.
        let kept = values
            .simd_lt(1e-6)
            .select(zero, (values.simd_gt(1.0 - 1e-6) & pixel.simd_gt(*softness)).select(one, kept));
        let kept = cutoff.simd_le(0.0).select(one, cutoff.simd_ge(1.0).select(zero, kept));
        let Some((width, colors)) = edge else { return (channelwise!(c => source[c] * kept), kept) };
        // The band grows from nothing, so that it does not appear all at once.
        let width = cutoff.min(*width).max(1e-9);
        let share = saturate((width - above) / pixel + 0.5).min(cutoff / pixel);
        let (color, alpha) = (colors.at_lanes(saturate(above / width)), solidity(source));
        let painted = [color[0] * alpha, color[1] * alpha, color[2] * alpha, color[3] * source[3]];
        (channelwise!(c => (source[c] + (painted[c] - source[c] * color[3]) * share) * kept), kept)
    }
}

/// Masks the shaded fragments of a chunk of sprites.
pub fn mask_chunk(mask: &PlacedMask, reader: &MapReader, chunk: Chunk, shaded: &mut Shaded, aliased: bool) {
    vectorized!(simd => for (slot, fragment) in chunk.iter() {
        let values = reader.in_block(simd, fragment.block());
        let (source, kept) = mask.apply(shaded.source(simd, slot), values, splat(simd, 0.0), aliased);
        shaded.set(slot, source, load(simd, &shaded.coverage[slot]) * kept);
    });
    (shaded.colors, shaded.is_white) = ([[1.0; 4]; _], false);
}

/// Masks all that has been drawn in `tile`.
pub fn mask_tile(mask: &PlacedMask, tile: &mut Tile, surfaces: &[Surface], aliased: bool) {
    let reader = MapReader::in_tile(&mask.map, tile, surfaces, aliased);
    vectorized!(simd => for (index, block) in tile.blocks.iter_mut().enumerate() {
        let source = block.load(simd);
        if solidity(source).simd_gt(EMPTY).any_true() {
            block.store(mask.apply(source, reader.in_block(simd, index), splat(simd, 0.0), aliased).0);
        }
    });
}
