//! Which sprites and quads touch each band of the picture, and then each tile of a band.
//!
//! Sorting in two rounds keeps the second in cache, and lets every core take part in it.

use std::ops::Range;

use glam::Vec2;

use super::fragments::Span;
use super::quad::Quad;
use super::tile::{BLOCK_SIDE, TILE_HEIGHT, TILE_WIDTH};
use crate::draw::{Bounds, DrawList, Items, Sprite};
use crate::error::within_limit;
use crate::{Result, limits};

const TILE: [u16; 2] = [TILE_WIDTH as u16, TILE_HEIGHT as u16];
/// Anything counts as at least this many pixels in each band, for the memory that it takes there.
const LEAST_PIXELS: u64 = 256;

/// Something to draw.
#[derive(Clone, Copy)]
pub struct Entry {
    pub batch: u32,
    /// The index of a sprite in its band, or of a quad's first rib.
    pub item: u32,
    pub bounds: Bounds,
}

impl Bounds {
    /// The blocks that it covers in the tile whose first pixel is `corner`.
    #[inline(always)]
    pub(super) fn span(&self, corner: [u16; 2]) -> Span {
        let block = |pixel: [u16; 2]| {
            [0, 1].map(|axis| usize::from(pixel[axis].saturating_sub(corner[axis]).min(TILE[axis] - 1)) / BLOCK_SIDE)
        };
        Span { first: block(self.first), last: block(self.last) }
    }

    /// The tiles that it touches along one axis.
    #[inline(always)]
    fn tiles(&self, axis: usize) -> Range<usize> {
        usize::from(self.first[axis] / TILE[axis])..usize::from(self.last[axis] / TILE[axis]) + 1
    }

    #[inline(always)]
    fn cost(&self) -> u64 {
        let [width, height] = [0, 1].map(|axis| u64::from(self.last[axis] - self.first[axis]) + 1);
        (width * height).max(LEAST_PIXELS * self.tiles(1).len() as u64)
    }
}

/// What touches one band, in drawing order.
#[derive(Default)]
pub struct Share {
    /// Each batch that has anything here, and how many sprites and quads there are by its end.
    batches: Vec<(u32, [usize; 2])>,
    /// Copies, because picking them out of the whole list would miss the cache for each.
    pub sprites: Vec<Sprite>,
    quads: Vec<(u32, Bounds)>,
}

#[derive(Default)]
pub struct Bins {
    pub size: [usize; 2],
    pub bands: Vec<Share>,
}

impl Bins {
    pub fn fill(&mut self, list: &DrawList, size: [usize; 2]) -> Result<()> {
        self.size = size;
        self.bands.resize_with(size[1].div_ceil(TILE_HEIGHT), Share::default);
        self.bands.iter_mut().for_each(Share::clear);
        let (mut pixels, size) = (0, Vec2::from(size.map(|side| side as f32)));
        let mut count = |bounds: &Bounds| {
            pixels += bounds.cost();
            within_limit(pixels, limits::PIXELS_DRAWN, || "the pixels drawn in one frame".into())
        };
        for (index, batch) in (0..).zip(&list.batches) {
            match &batch.items {
                Items::Sprites(sprites) => {
                    for sprite in &list.sprites[sprites.clone()] {
                        count(&sprite.bounds)?;
                        self.bands[sprite.bounds.tiles(1)].iter_mut().for_each(|band| band.sprites.push(*sprite));
                    }
                }
                Items::Strips(strips, style) => {
                    for strip in &list.strips[strips.clone()] {
                        for rib in strip.ribs.start..strip.ribs.end - 1 {
                            let Some(bounds) = Quad::new(&list.ribs, strip, rib, style, Vec2::ZERO).bounds(size) else {
                                continue;
                            };
                            count(&bounds)?;
                            self.bands[bounds.tiles(1)]
                                .iter_mut()
                                .for_each(|band| band.quads.push((rib as u32, bounds)));
                        }
                    }
                }
            }
            self.bands.iter_mut().for_each(|band| band.end_batch(index));
        }
        Ok(())
    }
}

impl Share {
    fn clear(&mut self) {
        self.batches.clear();
        self.sprites.clear();
        self.quads.clear();
    }

    fn end_batch(&mut self, batch: u32) {
        let ends = [self.sprites.len(), self.quads.len()];
        if ends != self.batches.last().map_or([0; 2], |(_, ends)| *ends) {
            self.batches.push((batch, ends));
        }
    }

    /// Sorts it into the `tiles` of a band that is `width` wide.
    pub fn spread(&self, width: usize, tiles: &mut Vec<Vec<Entry>>) {
        tiles.resize_with(width.div_ceil(TILE_WIDTH), Vec::new);
        tiles.iter_mut().for_each(Vec::clear);
        let mut starts = [0; 2];
        for &(batch, ends) in &self.batches {
            let sprites = (starts[0]..ends[0]).map(|item| (item as u32, self.sprites[item].bounds));
            sprites.chain(self.quads[starts[1]..ends[1]].iter().copied()).for_each(|(item, bounds)| {
                tiles[bounds.tiles(0)].iter_mut().for_each(|tile| tile.push(Entry { batch, item, bounds }));
            });
            starts = ends;
        }
    }
}
