//! A picture that is kept for later in the frame. Only the tiles that hold something exist.

use std::collections::BTreeMap;
use std::sync::Mutex;

use glam::IVec2;

use super::Band;
use super::tile::{BLOCK_SIDE, Block, Blocks, TILE_HEIGHT, TILE_SIZE, TILE_WIDTH, first_block};
use crate::math::PixelBox;
use crate::math::simd::{LANES, channelwise, splat, vectorized};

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
        Self::new(Vec::new())
    }
}

impl Surface {
    pub fn new(tiles: Vec<SurfaceTile>) -> Self {
        let keyed = tiles.into_iter().map(|tile| {
            let corner = tile.bounds.aligned(TILE_SIZE).low;
            ((corner.y, corner.x), tile)
        });
        Self { tiles: keyed.collect(), factor: [1.0; 4] }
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

    /// Hands `band` the pixels of `area`, whose edges lie on multiples of [`RUN_SIZE`].
    pub fn read(&self, area: PixelBox, band: &mut impl Band) {
        for cell in area.aligned(TILE_SIZE).cells(TILE_SIZE) {
            let (tile, Some(part)) = (self.tile(cell.low), cell.intersection(area)) else { continue };
            vectorized!(simd => for y in (part.low.y..part.high.y).step_by(BLOCK_SIDE) {
                for x in (part.low.x..part.high.x).step_by(LANES) {
                    let first = first_block(IVec2::new(x, y) - cell.low);
                    let blocks = match tile {
                        Some(tile) => channelwise!(nth => tile.blocks[first + nth].scaled(simd, self.factor)),
                        None => [[splat(simd, 0.0); 4]; 4],
                    };
                    band.put((x - area.low.x) as usize, (y - area.low.y) as usize, blocks);
                }
            });
        }
    }
}
