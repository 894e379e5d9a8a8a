//! Which sprites and quads touch each tile.

use glam::Vec2;

use super::ribbon::Quad;
use super::sprite;
use super::tile::{BLOCK_SIDE, Span, TILE_HEIGHT, TILE_WIDTH};
use crate::draw::{DrawList, Items};
use crate::error::within_limit;
use crate::{Result, limits};

const TILE_BLOCKS: [u32; 2] = [(TILE_WIDTH / BLOCK_SIDE) as u32, (TILE_HEIGHT / BLOCK_SIDE) as u32];

#[derive(Clone, Copy)]
pub struct Entry {
    pub batch: u32,
    /// The index of a sprite, or of a quad's first rib.
    pub item: u32,
    pub blocks: Span,
}

#[derive(Default)]
pub struct Bins {
    pub size: [usize; 2],
    columns: usize,
    /// For each tile, in drawing order.
    entries: Vec<Vec<Entry>>,
    /// Blocks covered, counted once for each thing that covers them.
    covered: u64,
}

impl Bins {
    pub fn fill(&mut self, list: &DrawList, size: [usize; 2]) -> Result<()> {
        (self.size, self.columns, self.covered) = (size, size[0].div_ceil(TILE_WIDTH), 0);
        self.entries.resize_with(self.columns * size[1].div_ceil(TILE_HEIGHT), Vec::new);
        self.entries.iter_mut().for_each(Vec::clear);
        for (index, batch) in (0..).zip(&list.batches) {
            match &batch.items {
                Items::Sprites(sprites) => {
                    for (item, sprite) in sprites.clone().zip(&list.sprites[sprites.clone()]) {
                        self.add(index, item, sprite::bounds(sprite, batch))?;
                    }
                }
                Items::Strips(strips, ribbon) => {
                    for strip in &list.strips[strips.clone()] {
                        for rib in strip.ribs.start..strip.ribs.end - 1 {
                            self.add(index, rib, Quad::new(&list.ribs, strip, rib, ribbon).bounds())?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = &[Entry]> {
        self.entries[row * self.columns..][..self.columns].iter().map(Vec::as_slice)
    }

    /// Enters something that can change only pixels whose centres lie between `low` and `high`.
    #[inline(always)]
    fn add(&mut self, batch: u32, item: usize, [low, high]: [Vec2; 2]) -> Result<()> {
        let limit = Vec2::new(self.size[0] as i32 as f32, self.size[1] as i32 as f32) - 1.0;
        let (low, high) = (low + 0.5, high - 0.5);
        if !(high.cmpge(Vec2::ZERO) & low.cmplt(limit + 1.0)).all() {
            return Ok(());
        }
        let block =
            |pixel: Vec2| pixel.max(Vec2::ZERO).min(limit).to_array().map(|at| at as i32 as u32 / BLOCK_SIDE as u32);
        let (first, last) = (block(low), block(high.max(low)));
        self.covered += u64::from((last[0] - first[0] + 1) * (last[1] - first[1] + 1));
        let pixels = self.covered * (BLOCK_SIDE * BLOCK_SIDE) as u64;
        within_limit(pixels, limits::PIXELS_DRAWN, || "the pixels drawn in one frame".into())?;
        for row in first[1] / TILE_BLOCKS[1]..last[1] / TILE_BLOCKS[1] + 1 {
            for column in first[0] / TILE_BLOCKS[0]..last[0] / TILE_BLOCKS[0] + 1 {
                let corner = [column * TILE_BLOCKS[0], row * TILE_BLOCKS[1]];
                let blocks = Span {
                    first: [0, 1].map(|axis| first[axis].saturating_sub(corner[axis]) as u8),
                    last: [0, 1].map(|axis| (last[axis] - corner[axis]).min(TILE_BLOCKS[axis] - 1) as u8),
                };
                self.entries[row as usize * self.columns + column as usize].push(Entry {
                    batch,
                    item: item as u32,
                    blocks,
                });
            }
        }
        Ok(())
    }
}
