//! The canvas as the rasteriser leaves it. Only the tiles that something was drawn on are kept.
//!
//! Steps read it a few rows at a time, so the whole picture never passes through memory in floating point.

use std::ops::Range;

use rayon::prelude::*;

use super::planes::{self, Planes};
use crate::math::simd::{LANES, channelwise, rows_of, vectorized};
use crate::raster::{BLOCK_SIDE, Background, Band, Blocks, TILE_HEIGHT, TILE_WIDTH, TilePool};

type Slot = Option<Box<Blocks>>;

pub struct DrawnCanvas {
    pub size: [usize; 2],
    /// Row by row.
    tiles: Vec<Slot>,
    columns: usize,
}

struct TileBand<'a> {
    tiles: &'a mut [Slot],
    pool: &'a TilePool,
}

impl Band for TileBand<'_> {
    fn put(&mut self, columns: Range<usize>, blocks: &Blocks) {
        self.tiles[columns.start / TILE_WIDTH].insert(self.pool.take()).copy_from_slice(blocks);
    }

    fn put_empty(&mut self, _columns: Range<usize>, _background: &Background) -> bool {
        true
    }
}

impl DrawnCanvas {
    pub fn new(size: [usize; 2]) -> Self {
        let columns = size[0].div_ceil(TILE_WIDTH);
        Self { size, tiles: vec![None; columns * size[1].div_ceil(TILE_HEIGHT)], columns }
    }

    pub fn bands<'a>(&'a mut self, pool: &'a TilePool) -> impl IndexedParallelIterator<Item = impl Band> {
        self.tiles.par_chunks_mut(self.columns).map(move |tiles| TileBand { tiles, pool })
    }

    /// Where nothing was drawn, it reads `background`. With none, it reads black, and only between what was drawn.
    pub fn reader<'a>(&'a self, background: Option<Background<'a>>) -> RowReader<'a> {
        RowReader {
            canvas: self,
            background,
            strip: Planes::black(self.size[0], BLOCK_SIDE, 4),
            top: None,
            columns: 0..0,
        }
    }

    pub fn recycle(self, pool: &TilePool) {
        self.tiles.into_iter().flatten().for_each(|blocks| pool.give(blocks));
    }
}

pub struct RowReader<'a> {
    canvas: &'a DrawnCanvas,
    background: Option<Background<'a>>,
    /// One row of blocks, the first of its rows, and the columns that have been read.
    strip: Planes,
    top: Option<usize>,
    columns: Range<usize>,
}

impl RowReader<'_> {
    /// Row `y`, with four channels, and the columns that it has. Once it is changed, it must not be read again.
    pub fn row(&mut self, y: usize) -> (&mut [f32], Range<usize>) {
        let (top, length) = (y - y % BLOCK_SIDE, self.strip.row_length());
        if self.top.replace(top) != Some(top) {
            self.unpack(top);
        }
        (&mut self.strip.values[(y - top) * length..][..length], self.columns.clone())
    }

    fn unpack(&mut self, top: usize) {
        let Self { canvas, background, strip, columns, .. } = self;
        let (tiles, stride) = (&canvas.tiles[top / TILE_HEIGHT * canvas.columns..][..canvas.columns], strip.stride);
        let mut rows = strip.values.chunks_mut(4 * stride);
        let mut rows: [_; BLOCK_SIDE] = std::array::from_fn(|_| rows.next().unwrap_or_default());
        let first_block = top % TILE_HEIGHT / BLOCK_SIDE * (TILE_WIDTH / BLOCK_SIDE);
        let is_read = |tile: &Slot| tile.is_some() || background.is_some();
        let ends = tiles.iter().position(is_read).zip(tiles.iter().rposition(is_read));
        *columns = ends.map_or(0..0, |(first, last)| first * TILE_WIDTH..stride.min((last + 1) * TILE_WIDTH));
        let background = background.unwrap_or(Background::CLEAR);
        vectorized!(simd => for x in columns.clone().step_by(LANES) {
            if let Some(blocks) = &tiles[x / TILE_WIDTH] {
                let run = &blocks[first_block + x % TILE_WIDTH / BLOCK_SIDE..][..4];
                let channels = channelwise!(c => rows_of(channelwise!(nth => run[nth].load(simd)[c])));
                channelwise!(below => planes::store(channelwise!(c => channels[c][below]), rows[below], x));
            } else {
                for (y, row) in (top..).zip(&mut rows) {
                    planes::store(background.at(planes::centres(simd, x, y)), row, x);
                }
            }
        });
    }
}
