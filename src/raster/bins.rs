//! Which sprites and quads touch each band of the picture, and then each tile of a band.
//!
//! Sorting in two rounds keeps the second in cache, and lets every core take part in it. Going straight to tiles
//! is half as fast, since no CPU can prefetch for that many lists.

use std::ops::Range;

use glam::{IVec2, Vec2};

use super::fragments::Span;
use super::quad::Quad;
use super::tile::{BLOCK_SIDE, TILE_HEIGHT, TILE_WIDTH};
use crate::draw::{Bounds, DrawList, Items, Sprite, SpriteSink};
use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::PixelBox;

const TILE: [u16; 2] = [TILE_WIDTH as u16, TILE_HEIGHT as u16];
/// Anything counts as at least this many pixels in each band, for the memory that it takes there.
const LEAST_PIXELS: u64 = 256;

/// Something to draw.
#[derive(Clone, Copy)]
pub struct Entry<T> {
    pub item: T,
    pub batch: u32,
}

#[derive(Clone, Copy)]
pub struct QuadPlace {
    pub first_rib: u32,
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

    pub(super) fn pixel_box(&self) -> PixelBox {
        let [low, last] = [self.first, self.last].map(|pixel| IVec2::from(pixel.map(i32::from)));
        PixelBox { low, high: last + 1 }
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

/// What touches one band or one tile, in drawing order.
#[derive(Default)]
pub struct Bin {
    /// Copies, because picking them out of one list would miss the cache for each.
    pub sprites: Vec<Entry<Sprite>>,
    pub quads: Vec<Entry<QuadPlace>>,
}

impl Bin {
    pub fn is_empty(&self) -> bool {
        self.sprites.is_empty() && self.quads.is_empty()
    }

    /// The box round all that it holds.
    pub fn bounds(&self) -> Option<PixelBox> {
        let bounds =
            self.sprites.iter().map(|entry| entry.item.bounds).chain(self.quads.iter().map(|entry| entry.item.bounds));
        bounds.map(|bounds| bounds.pixel_box()).reduce(PixelBox::union)
    }

    fn clear(&mut self) {
        fn empty<T>(entries: &mut Vec<T>) {
            // A swarm that crosses the picture would otherwise leave room for all of it everywhere.
            let used = entries.len().max(1024);
            entries.clear();
            entries.shrink_to(if entries.capacity() > 4 * used { 2 * used } else { usize::MAX });
        }
        empty(&mut self.sprites);
        empty(&mut self.quads);
    }

    /// Sorts a band that is `width` wide, and whose first row is `top`, into its `tiles`. There, sprites are
    /// measured from the tile's origin.
    pub fn spread(&self, width: usize, top: usize, tiles: &mut Vec<Self>) {
        tiles.resize_with(width.div_ceil(TILE_WIDTH), Self::default);
        tiles.iter_mut().for_each(Self::clear);
        for entry in &self.sprites {
            for column in entry.item.bounds.tiles(0) {
                let (sprites, origin) =
                    (&mut tiles[column].sprites, Vec2::new((column * TILE_WIDTH) as u16 as f32, top as f32));
                sprites.push(*entry);
                sprites.last_mut().expect("it was just added").item.center = entry.item.center - origin;
            }
        }
        for entry in &self.quads {
            tiles[entry.item.bounds.tiles(0)].iter_mut().for_each(|tile| tile.quads.push(*entry));
        }
    }
}

#[derive(Default)]
pub struct Bins {
    pub size: [usize; 2],
    pub bands: Vec<Bin>,
    /// Covered so far, once for each thing that covers them.
    pixels: u64,
}

impl Bins {
    /// Empties them for a picture of this `size`. Earlier pictures of the same instant have covered so many `pixels`.
    pub fn reset(&mut self, size: [usize; 2], pixels: u64) {
        (self.size, self.pixels) = (size, pixels);
        self.bands.resize_with(size[1].div_ceil(TILE_HEIGHT), Bin::default);
        self.bands.iter_mut().for_each(Bin::clear);
    }

    /// Adds the quads of `list`, whose sprites are in already, and returns the pixels covered so far.
    pub fn complete(&mut self, list: &DrawList) -> Result<u64> {
        let size = Vec2::from(self.size.map(|side| side as f32));
        for (batch, items) in (0..).zip(list.batches.iter().map(|batch| &batch.items)) {
            let Items::Strips(strips, style) = items else { continue };
            for strip in &list.strips[strips.clone()] {
                for rib in strip.ribs.start..strip.ribs.end - 1 {
                    if let Some(bounds) = Quad::new(&list.ribs, strip, rib, style, Vec2::ZERO).bounds(size) {
                        let entry = Entry { item: QuadPlace { first_rib: rib as u32, bounds }, batch };
                        self.admit(bounds).iter_mut().for_each(|band| band.quads.push(entry));
                    }
                }
            }
        }
        within_limit(self.pixels, limits::PIXELS_DRAWN, || "the pixels drawn in one frame".into()).map(|()| self.pixels)
    }

    /// Counts `bounds`, and returns the bands that they touch. Past the limit there are none.
    #[inline(always)]
    fn admit(&mut self, bounds: Bounds) -> &mut [Bin] {
        self.pixels += bounds.cost();
        if self.pixels > limits::PIXELS_DRAWN { &mut [] } else { &mut self.bands[bounds.tiles(1)] }
    }
}

impl SpriteSink for Bins {
    #[inline(always)]
    fn add(&mut self, batch: u32, sprite: &Sprite) {
        for band in self.admit(sprite.bounds) {
            band.sprites.push(Entry { item: *sprite, batch });
        }
    }
}
