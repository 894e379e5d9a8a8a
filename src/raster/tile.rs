//! A piece of the picture small enough to stay in cache, held as blocks of 4 by 4 pixels.
//!
//! Square blocks waste fewer lanes on small sprites and thin trails than rows would.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::{Backdrop, Band};
use crate::math::simd::{Colors, LANES, channelwise, load};
use crate::math::vectors::{Stored, Vectors};

pub const TILE_WIDTH: usize = 64;
pub const TILE_HEIGHT: usize = 32;
pub const BLOCK_SIDE: usize = 4;
const COLUMNS: usize = TILE_WIDTH / BLOCK_SIDE;
pub const BLOCKS: usize = COLUMNS * TILE_HEIGHT / BLOCK_SIDE;

/// The column and row of each lane, in a block of pixels or a group of blocks.
const SQUARE: Stored = Stored {
    x: [0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0],
    y: [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0, 3.0],
};

/// How far a pixel's centre can be from its block's, on each axis.
pub const BLOCK_REACH: f32 = 1.5;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block(pub [[f32; LANES]; 4]);

impl Block {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Colors<S> {
        channelwise!(c => load(simd, &self.0[c]))
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, colors: Colors<S>) {
        self.0 = channelwise!(c => colors[c].to_array());
    }
}

/// The first and last columns and rows of blocks that something touches in a tile.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: [u8; 2],
    pub last: [u8; 2],
}

pub struct Tile {
    pub blocks: [Block; BLOCKS],
    left: usize,
    top: usize,
}

/// Up to 4 by 4 blocks, so that one vector can tell which of them are worth shading.
pub struct Group<S: Simd> {
    /// On the canvas.
    pub centres: Vectors<S>,
    /// A bit for each that lies in the span.
    pub inside: u64,
    first: usize,
}

impl<S: Simd> Group<S> {
    /// The index in the tile of the block in `lane`.
    #[inline(always)]
    pub fn block(&self, lane: usize) -> usize {
        (self.first + lane / 4 * COLUMNS + lane % 4) % BLOCKS
    }
}

/// Each pixel's offset from the centre of its block.
#[inline(always)]
pub fn within_block<S: Simd>(simd: S) -> Vectors<S> {
    SQUARE.load(simd) - Vec2::splat(BLOCK_REACH)
}

impl Span {
    /// The top left block of each group.
    #[inline(always)]
    pub fn groups(self) -> impl Iterator<Item = [u8; 2]> {
        let mut next = self.first;
        std::iter::from_fn(move || {
            let current = (next[1] <= self.last[1]).then_some(next);
            next = if next[0] + 4 <= self.last[0] { [next[0] + 4, next[1]] } else { [self.first[0], next[1] + 4] };
            current
        })
    }
}

impl Tile {
    pub fn new() -> Self {
        Self { blocks: [Block::default(); BLOCKS], left: 0, top: 0 }
    }

    pub fn move_to(&mut self, left: usize, top: usize) {
        (self.left, self.top) = (left, top);
    }

    #[inline(always)]
    pub fn group<S: Simd>(&self, simd: S, [column, row]: [u8; 2], span: Span) -> Group<S> {
        let first = usize::from(row) * COLUMNS + usize::from(column);
        let (columns, rows) = ((span.last[0] - column).min(3) + 1, (span.last[1] - row).min(3) + 1);
        let inside = (((1 << columns) - 1) * 0x1111) & ((1 << (4 * rows)) - 1);
        let (square, centre) = (SQUARE.load(simd), self.centre(first));
        Group { centres: Vectors { x: square.x * 4.0 + centre.x, y: square.y * 4.0 + centre.y }, inside, first }
    }

    #[inline(always)]
    fn centre(&self, block: usize) -> Vec2 {
        let (x, y) = (self.left + block % COLUMNS * BLOCK_SIDE, self.top + block / COLUMNS * BLOCK_SIDE);
        Vec2::new(x as i32 as f32, y as i32 as f32) + 2.0
    }

    /// What lies behind `block`.
    #[inline(always)]
    pub fn behind<S: Simd>(&self, simd: S, block: usize, backdrop: &Backdrop) -> Colors<S> {
        let (pixels, per_pixel) = (within_block(simd) + Vectors::splat(simd, self.centre(block)), 1.0 / backdrop.scale);
        backdrop.paint.at(pixels.x * per_pixel, pixels.y * per_pixel)
    }

    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, backdrop: &Backdrop) {
        for block in 0..BLOCKS {
            let colors = self.behind(simd, block, backdrop);
            self.blocks[block].store(colors);
        }
    }

    /// Hands over what lies within `size`: the `bare` backdrop if nothing was drawn, or else the blocks.
    #[inline(always)]
    pub fn write<S: Simd>(&self, simd: S, bare: Option<&Backdrop>, [width, height]: [usize; 2], band: &mut impl Band) {
        for row in 0..(height - self.top).min(TILE_HEIGHT).div_ceil(BLOCK_SIDE) {
            for column in 0..(width - self.left).min(TILE_WIDTH).div_ceil(BLOCK_SIDE) {
                let block = row * COLUMNS + column;
                let colors = if let Some(backdrop) = bare {
                    self.behind(simd, block, backdrop)
                } else {
                    self.blocks[block].load(simd)
                };
                band.put(self.left + column * BLOCK_SIDE, row * BLOCK_SIDE, colors);
            }
        }
    }
}
