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

use std::ops::Range;

use rayon::prelude::*;

pub use bins::Bins;
pub use mask::MapReader;
pub use surface::{RunSink, Surface, SurfaceTile, TilePool};
pub use tile::{BLOCK_SIDE, Block, Blocks, RUN_SIZE, SQUARE, TILE_HEIGHT, TILE_SIZE, TILE_WIDTH, first_block, runs};

use crate::draw::{DrawList, Items, PlacedMask};
use crate::math::PixelBox;
use crate::math::color::solidity;
use crate::math::simd::{channelwise, vectorized};
use crate::scene::Paint;
use bins::{Bin, Entry};
use blend::Blender;
use fragments::{Fragments, Shaded};
use mask::mask_tile;
use overlap::OverlapBuffer;
use sampler::Samples;
use tile::Tile;

/// A band of the picture, [`TILE_HEIGHT`] rows high, that finished pixels are written to.
pub trait Band: Send {
    /// Takes the premultiplied `blocks` of a tile, of which `columns` of the band lie in the picture.
    fn put(&mut self, columns: Range<usize>, blocks: &Blocks);

    /// Takes `columns` that show only the `background`, if it has a quicker way to than that. Returns whether it has.
    fn put_empty(&mut self, _columns: Range<usize>, _background: &Background) -> bool {
        false
    }
}

/// A paint that fills the canvas.
#[derive(Clone, Copy)]
pub struct Background<'a> {
    pub paint: &'a Paint,
    /// Pixels for each of the paint's units.
    pub scale: f32,
}

impl Background<'_> {
    pub const CLEAR: Background<'static> = Background { paint: &Paint::Flat([0.0; 4]), scale: 1.0 };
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

/// Draws `list`, which `bins` were filled from, on those of `bands` that are in `rows`.
pub fn draw<B: Band>(
    list: &DrawList,
    bins: &Bins,
    ground: &Ground,
    bands: impl IndexedParallelIterator<Item = B>,
    rows: Range<usize>,
) {
    let bands = bands.enumerate().skip(rows.start).take(rows.len());
    let start = || (Box::<TilePainter>::default(), Vec::new());
    // Tasks of several bands each are worth their working memory.
    bands.with_min_len(2).for_each_init(start, |(painter, tiles), (row, mut band)| {
        bins.bands[row].spread(bins.size[0], row * TILE_HEIGHT, tiles);
        for (column, bin) in tiles.iter().enumerate() {
            painter.tile.move_to(column * TILE_WIDTH, row * TILE_HEIGHT, list.window);
            let columns = column * TILE_WIDTH..bins.size[0].min((column + 1) * TILE_WIDTH);
            if !(bin.is_empty() && band.put_empty(columns.clone(), &ground.background)) {
                painter.draw(list, bin, ground);
                band.put(columns, &painter.tile.blocks);
            }
        }
    });
}

/// Like [`draw`], on a surface, and then through a `mask` with its pixels `aliased` or not. If only its alpha will be
/// read, three quarters of the memory can stay untouched.
pub fn draw_surface(
    list: &DrawList,
    bins: &Bins,
    ground: &Ground,
    mask: Option<(&PlacedMask, bool)>,
    is_alpha_only: bool,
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
                if is_alpha_only {
                    vectorized!(simd => for (alphas, run) in blocks.iter_mut().zip(painter.tile.blocks.as_chunks::<4>().0) {
                        alphas.store(channelwise!(nth => solidity(run[nth].load(simd))));
                    });
                } else {
                    blocks.copy_from_slice(&painter.tile.blocks);
                }
                drawn.push(SurfaceTile { blocks, bounds });
            }
        }
        drawn
    });
    Surface::new(tiles.collect(), is_alpha_only)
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
