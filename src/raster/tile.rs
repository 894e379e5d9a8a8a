//! A piece of the picture small enough to stay in cache, held as blocks of 4 by 4 pixels.
//!
//! Square blocks waste fewer lanes on small sprites and thin trails than rows would.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::Background;
use crate::math::PixelBox;
use crate::math::simd::{Colors, LANES, channelwise, load, splat};
use crate::math::vectors::{VectorArray, Vectors};
use crate::scene::Paint;

pub const TILE_WIDTH: usize = 64;
pub const TILE_HEIGHT: usize = 32;
pub const BLOCK_SIDE: usize = 4;
pub const TILE_SIZE: IVec2 = IVec2::new(TILE_WIDTH as i32, TILE_HEIGHT as i32);
/// Four blocks side by side, which are four rows of one vector each.
pub const RUN_SIZE: IVec2 = IVec2::new(LANES as i32, BLOCK_SIDE as i32);
pub const COLUMNS: usize = TILE_WIDTH / BLOCK_SIDE;
pub const BLOCKS: usize = COLUMNS * TILE_HEIGHT / BLOCK_SIDE;

/// The column and row of each lane, in a block of pixels or a group of blocks.
pub const SQUARE: VectorArray = VectorArray {
    x: [0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0],
    y: [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0, 3.0],
};

/// The centre of each block's first pixel.
pub static CORNERS: [Vec2; BLOCKS] = {
    let (mut corners, mut block) = ([Vec2::ZERO; BLOCKS], 0);
    while block < BLOCKS {
        corners[block] =
            Vec2::new((block % COLUMNS * BLOCK_SIDE) as f32 + 0.5, (block / COLUMNS * BLOCK_SIDE) as f32 + 0.5);
        block += 1;
    }
    corners
};

/// How far a pixel's centre can be from its block's, on each axis.
pub const BLOCK_REACH: f32 = 1.5;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block(pub [[f32; LANES]; 4]);

/// A tile's, row by row.
pub type Blocks = [Block; BLOCKS];

/// The block that holds this pixel of a tile.
#[inline(always)]
pub fn first_block(pixel: IVec2) -> usize {
    pixel.y as usize / BLOCK_SIDE * COLUMNS + pixel.x as usize / BLOCK_SIDE
}

/// The runs that start in the first `width` columns of a tile: where each starts, and its blocks.
#[inline(always)]
pub fn runs(blocks: &Blocks, width: usize) -> impl Iterator<Item = ([usize; 2], &[Block; 4])> {
    const IN_A_ROW: usize = TILE_WIDTH / LANES;
    let all = blocks.as_chunks().0.iter().enumerate();
    all.map(|(nth, run)| ([nth % IN_A_ROW * LANES, nth / IN_A_ROW * BLOCK_SIDE], run))
        .filter(move |([x, _], _)| *x < width)
}

impl Block {
    #[inline(always)]
    pub fn scaled<S: Simd>(&self, simd: S, factor: [f32; 4]) -> Colors<S> {
        channelwise!(c => load(simd, &self.0[c]) * factor[c])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Colors<S> {
        channelwise!(c => load(simd, &self.0[c]))
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, colors: Colors<S>) {
        self.0 = channelwise!(c => colors[c].to_array());
    }
}

pub struct Tile {
    pub blocks: Blocks,
    /// The top left corner in the picture. Kernels measure from it.
    pub origin: Vec2,
    /// The same in whole numbers.
    pub corner: [u16; 2],
    /// The same on the canvas, beyond which a picture may reach.
    pub on_canvas: IVec2,
}

impl Default for Tile {
    fn default() -> Self {
        Self { blocks: [Block::default(); BLOCKS], origin: Vec2::ZERO, corner: [0; 2], on_canvas: IVec2::ZERO }
    }
}

/// The centres of the pixels of `block`, from the tile's origin.
#[inline(always)]
pub fn pixels<S: Simd>(simd: S, block: usize) -> Vectors<S> {
    SQUARE.load(simd) + Vectors::splat(simd, CORNERS[block])
}

impl Background<'_> {
    #[inline(always)]
    pub fn at<S: Simd>(&self, pixels: Vectors<S>) -> Colors<S> {
        self.paint.at(pixels.x * (1.0 / self.scale), pixels.y * (1.0 / self.scale))
    }
}

impl Tile {
    /// To a place in the picture of this `window`.
    pub fn move_to(&mut self, left: usize, top: usize, window: PixelBox) {
        self.on_canvas = window.low + IVec2::new(left as i32, top as i32);
        self.origin = Vec2::new(left as f32, top as f32);
        self.corner = [left, top].map(|at| at as u16);
    }

    /// What lies behind `block`.
    #[inline(always)]
    pub fn behind<S: Simd>(&self, simd: S, block: usize, background: &Background) -> Colors<S> {
        background.at(pixels(simd, block) + Vectors::splat(simd, self.on_canvas.as_vec2()))
    }

    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, background: &Background) {
        if let Paint::Flat(color) = background.paint {
            let colors = channelwise!(c => splat(simd, color[c]));
            return self.blocks.iter_mut().for_each(|block| block.store(colors));
        }
        for block in 0..BLOCKS {
            let colors = self.behind(simd, block, background);
            self.blocks[block].store(colors);
        }
    }
}
