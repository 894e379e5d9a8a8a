//! The fifth stage: a draw list to pixels, one small tile at a time.
//!
//! In a tile, a first pass lists the fragments: the blocks that each sprite or quad touches. Short passes then
//! shade and blend sixteen fragments at a time. One long pass would leave the CPU waiting on its own results.

mod bins;
mod blend;
mod coverage;
mod fragments;
mod mask;
mod overlap;
mod pattern;
mod quad;
mod ribbon;
mod sampler;
mod sprite;
mod surface;
mod tile;

use fearless_simd::prelude::*;
use rayon::prelude::*;

pub use bins::Bins;
pub use mask::MapReader;
pub use surface::{Surface, SurfaceTile, TilePool};
pub use tile::{Block, RUN_SIZE, SQUARE, TILE_HEIGHT, TILE_SIZE, first_block};

use crate::draw::{DrawList, Items, PlacedMask};
use crate::math::PixelBox;
use crate::math::simd::{Colors, vectorized};
use crate::scene::Paint;
use bins::{Bin, Entry};
use blend::Blender;
use fragments::{Fragments, Shaded};
use mask::mask_tile;
use overlap::OverlapBuffer;
use sampler::Samples;
use tile::{TILE_WIDTH, Tile};

/// A band of the picture, [`TILE_HEIGHT`] rows high, that finished pixels are written to.
pub trait Band: Send {
    /// Takes four premultiplied blocks that lie side by side from `x` and `y`. Some pixels may lie beyond the band.
    fn put<S: Simd>(&mut self, x: usize, y: usize, blocks: [Colors<S>; 4]);
}

/// A paint that fills the canvas.
#[derive(Clone, Copy)]
pub struct Background<'a> {
    pub paint: &'a Paint,
    /// Pixels for each of the paint's units.
    pub scale: f32,
}

/// What a picture is drawn on, and with.
pub struct Ground<'a> {
    pub background: Background<'a>,
    /// It is a layer's and not the canvas, so blend factors may read its alpha.
    pub is_surface: bool,
    /// By the index of their layers.
    pub surfaces: &'a [Surface],
}

/// A tile, and the memory that its passes hand their results on in.
#[derive(Default)]
struct TilePainter<'a> {
    tile: Tile,
    fragments: Fragments,
    samples: Samples,
    shaded: Shaded,
    overlaps: OverlapBuffer,
    /// For each of the sprites or quads that are being drawn.
    images: Vec<sprite::Image<'a>>,
    quads: Vec<ribbon::Placed<'a>>,
}

/// Draws `list`, which `bins` were filled from.
pub fn draw<B: Band>(list: &DrawList, bins: &Bins, ground: &Ground, bands: impl IndexedParallelIterator<Item = B>) {
    let start = || (Box::<TilePainter>::default(), Vec::new());
    // Tasks of several bands each are worth their working memory.
    bands.enumerate().with_min_len(2).for_each_init(start, |(painter, tiles), (row, mut band)| {
        bins.bands[row].spread(bins.size[0], row * TILE_HEIGHT, tiles);
        for (column, bin) in tiles.iter().enumerate() {
            painter.tile.move_to(column * TILE_WIDTH, row * TILE_HEIGHT, list.window);
            if !bin.is_empty() {
                painter.draw(list, bin, ground);
            }
            let bare = bin.is_empty().then_some(&ground.background);
            vectorized!(simd => painter.tile.write(simd, bare, bins.size, &mut band));
        }
    });
}

/// Like [`draw`], on a surface, and then through a `mask` with its pixels `aliased` or not.
pub fn draw_surface(
    list: &DrawList,
    bins: &Bins,
    ground: &Ground,
    mask: Option<(&PlacedMask, bool)>,
    pool: &TilePool,
) -> Surface {
    const BANDS_PER_TASK: usize = 8;
    let rows: Vec<_> = (0..bins.bands.len()).filter(|&row| !bins.bands[row].is_empty()).collect();
    let tiles = rows.par_chunks(BANDS_PER_TASK).flat_map_iter(|rows| {
        let (mut painter, mut tiles, mut drawn) = (Box::<TilePainter>::default(), Vec::new(), Vec::new());
        for &row in rows {
            bins.bands[row].spread(bins.size[0], row * TILE_HEIGHT, &mut tiles);
            for (column, bin) in tiles.iter().enumerate() {
                painter.tile.move_to(column * TILE_WIDTH, row * TILE_HEIGHT, list.window);
                let whole = PixelBox::new(painter.tile.on_canvas, TILE_SIZE);
                let Some(bounds) = bin.bounds().and_then(|bounds| bounds.moved(list.window.low).intersection(whole))
                else {
                    continue;
                };
                painter.draw(list, bin, ground);
                if let Some((mask, aliased)) = mask {
                    mask_tile(mask, &mut painter.tile, ground.surfaces, aliased);
                }
                let mut blocks = pool.take();
                blocks.copy_from_slice(&painter.tile.blocks);
                drawn.push(SurfaceTile { blocks, bounds });
            }
        }
        drawn
    });
    Surface::new(tiles.collect())
}

impl<'a> TilePainter<'a> {
    fn draw(&mut self, list: &'a DrawList, bin: &Bin, ground: &Ground) {
        vectorized!(simd => self.tile.clear(simd, &ground.background));
        let (mut sprites, mut quads) = (&bin.sprites[..], &bin.quads[..]);
        while let Some(index) = next_batch(sprites).into_iter().chain(next_batch(quads)).min() {
            let batch = &list.batches[index as usize];
            let blender = Blender { blend: batch.blend, grade: batch.grade, ground };
            let map = batch
                .mask
                .as_ref()
                .map(|mask| MapReader::in_tile(&mask.map, &self.tile, ground.surfaces, batch.aliased));
            match &batch.items {
                Items::Sprites => sprite::draw(take_batch(&mut sprites), batch, &blender, map.as_ref(), self),
                Items::Strips(strips, style) => {
                    let pen = ribbon::Pen { ribs: &list.ribs, batch, style, blender: &blender, map: map.as_ref() };
                    pen.draw(&list.strips[strips.clone()], take_batch(&mut quads), self);
                }
                Items::Surface(layer) => {
                    let (surface, span) =
                        (&ground.surfaces[*layer], take_batch(&mut sprites)[0].item.bounds.span(self.tile.corner));
                    let blocks = surface.tile(self.tile.on_canvas).map(|tile| &*tile.blocks);
                    blender.lay_down(blocks, surface.factor, span, &mut self.shaded, &mut self.tile);
                }
            }
        }
    }
}

fn next_batch<T>(entries: &[Entry<T>]) -> Option<u32> {
    entries.first().map(|entry| entry.batch)
}

fn take_batch<'e, T>(entries: &mut &'e [Entry<T>]) -> &'e [Entry<T>] {
    let (first, last) = (entries[0].batch, entries[entries.len() - 1].batch);
    let count =
        if first == last { entries.len() } else { entries.iter().take_while(|entry| entry.batch == first).count() };
    entries.split_off(..count).unwrap_or_default()
}
