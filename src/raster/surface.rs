//! A picture that is kept for later in the frame. Only the tiles that hold something exist.

use std::collections::BTreeMap;
use std::sync::Mutex;

use fearless_simd::prelude::*;
use glam::IVec2;

use super::tile::{BLOCK_SIDE, Block, Blocks, TILE_HEIGHT, TILE_SIZE, TILE_WIDTH, first_block};
use crate::math::PixelBox;
use crate::math::simd::{Colors, LANES, channelwise, load, splat, vectorized};

/// What a surface is read into.
pub trait RunSink {
    /// Takes four premultiplied blocks that lie side by side from `x` and `y`.
    fn put_run<S: Simd>(&mut self, x: usize, y: usize, blocks: [Colors<S>; 4]);
}

/// The tiles that nothing is using. Fresh memory for each would cost as much as drawing on it.
#[derive(Default)]
pub struct TilePool(Mutex<Vec<Box<Blocks>>>);

pub struct SurfaceTile {
    pub blocks: Box<Blocks>,
    /// On the canvas. Beyond them it is empty.
    pub bounds: PixelBox,
}

pub struct Surface {
    /// By the row and then the column of their first pixel on the canvas.
    tiles: BTreeMap<(i32, i32), SurfaceTile>,
    /// Multiplies it wherever it is read.
    pub factor: [f32; 4],
    /// Each of its tiles' first blocks holds the alphas of four. Only [`Self::read`] can make sense of that.
    is_alpha_only: bool,
}

impl SurfaceTile {
    fn keyed(self) -> ((i32, i32), Self) {
        let corner = self.bounds.aligned(TILE_SIZE).low;
        ((corner.y, corner.x), self)
    }
}

impl TilePool {
    fn spare(&self) -> std::sync::MutexGuard<'_, Vec<Box<Blocks>>> {
        self.0.lock().expect("taking or giving a tile does not panic")
    }

    /// Its pixels are left over from its last use.
    pub fn take(&self) -> Box<Blocks> {
        let spare = self.spare().pop();
        spare.unwrap_or_else(|| Box::new([Block::default(); _]))
    }

    pub fn give(&self, blocks: Box<Blocks>) {
        self.spare().push(blocks);
    }

    pub fn recycle(&self, surface: Surface) {
        self.spare().extend(surface.tiles.into_values().map(|tile| tile.blocks));
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self::new(Vec::new(), false)
    }
}

impl Surface {
    pub fn new(tiles: Vec<SurfaceTile>, is_alpha_only: bool) -> Self {
        Self { tiles: tiles.into_iter().map(SurfaceTile::keyed).collect(), factor: [1.0; 4], is_alpha_only }
    }

    /// Gives the tiles that start above row `top` back to `pool`.
    pub fn forget_above(&mut self, top: i32, pool: &TilePool) {
        let kept = self.tiles.split_off(&(top, i32::MIN));
        pool.spare().extend(std::mem::replace(&mut self.tiles, kept).into_values().map(|tile| tile.blocks));
    }

    pub fn extend(&mut self, tiles: Vec<SurfaceTile>) {
        self.tiles.extend(tiles.into_iter().map(SurfaceTile::keyed));
    }

    pub fn pixels(&self) -> u64 {
        (self.tiles.len() * TILE_WIDTH * TILE_HEIGHT) as u64
    }

    /// The tile whose first pixel is `corner`.
    pub fn tile(&self, corner: IVec2) -> Option<&SurfaceTile> {
        self.tiles.get(&(corner.y, corner.x))
    }

    /// Boxes, one to a tile, round what it holds within `area`.
    pub fn boxes_in(&self, area: PixelBox) -> impl Iterator<Item = PixelBox> + '_ {
        let rows = area.aligned(TILE_SIZE);
        let tiles = self.tiles.range((rows.low.y, rows.low.x)..(rows.high.y, i32::MIN));
        tiles.filter_map(move |(_, tile)| tile.bounds.intersection(area))
    }

    /// The box round all that it holds within `area`.
    pub fn bounds_in(&self, area: PixelBox) -> Option<PixelBox> {
        self.boxes_in(area).reduce(PixelBox::union)
    }

    /// Hands `sink` the pixels of `area`, whose edges lie on multiples of [`RUN_SIZE`].
    pub fn read(&self, area: PixelBox, sink: &mut impl RunSink) {
        for cell in area.aligned(TILE_SIZE).cells(TILE_SIZE) {
            let (tile, Some(part)) = (self.tile(cell.low), cell.intersection(area)) else { continue };
            vectorized!(simd => for y in (part.low.y..part.high.y).step_by(BLOCK_SIDE) {
                for x in (part.low.x..part.high.x).step_by(LANES) {
                    let (first, zero) = (first_block(IVec2::new(x, y) - cell.low), splat(simd, 0.0));
                    let blocks = match tile {
                        Some(tile) if self.is_alpha_only => channelwise!(nth => [zero, zero, zero, load(simd, &tile.blocks[first / 4].0[nth])]),
                        Some(tile) => channelwise!(nth => tile.blocks[first + nth].scaled(simd, self.factor)),
                        None => [[zero; 4]; 4],
                    };
                    sink.put_run((x - area.low.x) as usize, (y - area.low.y) as usize, blocks);
                }
            });
        }
    }
}
