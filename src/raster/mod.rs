//! The fifth stage: a draw list to pixels, one small tile at a time.
//!
//! In a tile, a first pass lists the fragments: the blocks that each sprite or quad touches. Short passes then
//! shade and blend sixteen fragments at a time. One long pass would leave the CPU waiting on its own results.

mod bins;
mod blend;
mod coverage;
mod fragments;
mod overlap;
mod quad;
mod ribbon;
mod sampler;
mod sprite;
mod tile;

use fearless_simd::prelude::*;
use rayon::prelude::*;

pub use bins::Bins;
pub use tile::{SQUARE, TILE_HEIGHT};

use crate::draw::{DrawList, Items};
use crate::math::simd::{Colors, vectorized};
use crate::scene::Paint;
use bins::{Bin, Entry};
use blend::Blender;
use fragments::{Fragments, Shaded};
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
pub fn draw<B: Band>(
    list: &DrawList,
    bins: &Bins,
    background: &Background,
    bands: impl IndexedParallelIterator<Item = B>,
) {
    let start = || (Box::<TilePainter>::default(), Vec::new());
    // Tasks of several bands each are worth their working memory.
    bands.enumerate().with_min_len(2).for_each_init(start, |(painter, tiles), (row, mut band)| {
        bins.bands[row].spread(bins.size[0], row * TILE_HEIGHT, tiles);
        for (column, bin) in tiles.iter().enumerate() {
            painter.tile.move_to(column * TILE_WIDTH, row * TILE_HEIGHT);
            let is_bare = bin.sprites.is_empty() && bin.quads.is_empty();
            if !is_bare {
                painter.draw(list, bin, background);
            }
            vectorized!(simd => painter.tile.write(simd, is_bare.then_some(background), bins.size, &mut band));
        }
    });
}

impl<'a> TilePainter<'a> {
    fn draw(&mut self, list: &'a DrawList, bin: &Bin, background: &Background) {
        vectorized!(simd => self.tile.clear(simd, background));
        let (mut sprites, mut quads) = (&bin.sprites[..], &bin.quads[..]);
        while let Some(index) = next_batch(sprites).into_iter().chain(next_batch(quads)).min() {
            let batch = &list.batches[index as usize];
            let blender = Blender { blend: batch.blend, grade: batch.grade, background };
            match &batch.items {
                Items::Sprites => sprite::draw(take_batch(&mut sprites), batch, &blender, self),
                Items::Strips(strips, style) => {
                    let pen = ribbon::Pen { ribs: &list.ribs, batch, style, blender: &blender };
                    pen.draw(&list.strips[strips.clone()], take_batch(&mut quads), self);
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
