//! The fifth stage: a draw list to pixels, one small tile at a time.
//!
//! In a tile, a first pass lists the fragments: the blocks that each sprite or quad touches. Short passes then
//! shade and blend sixteen fragments at a time. One long pass would leave the CPU waiting on its own results.

mod bins;
mod fragments;
mod merger;
mod mixer;
mod quad;
mod ribbon;
mod sampler;
mod sprite;
mod tile;

use fearless_simd::prelude::*;
use rayon::prelude::*;

pub use bins::Bins;
pub use tile::TILE_HEIGHT;

use crate::draw::{DrawList, Items, Paint};
use crate::math::simd::{Colors, vectorized};
use fragments::{Fragments, Shaded};
use merger::Merger;
use mixer::Mixer;
use sampler::Samples;
use tile::{TILE_WIDTH, Tile};

/// A band of the picture, [`TILE_HEIGHT`] rows high, that finished pixels are written to.
pub trait Band: Send {
    /// Takes the 16 pixels from `x` in row `y`, premultiplied. Some may lie beyond the end of the row.
    fn put<S: Simd>(&mut self, x: usize, y: usize, colors: Colors<S>);
}

/// What everything is drawn over.
pub struct Backdrop<'a> {
    pub paint: &'a Paint,
    /// Pixels for each of the paint's units.
    pub scale: f32,
}

/// A tile, and the memory that its passes hand their results on in.
#[derive(Default)]
struct Canvas {
    tile: Tile,
    fragments: Fragments,
    samples: Samples,
    shaded: Shaded,
    merger: Merger,
}

/// Draws `list`, which `bins` were filled from.
pub fn draw<B: Band>(list: &DrawList, bins: &Bins, backdrop: &Backdrop, bands: impl IndexedParallelIterator<Item = B>) {
    let start = || (Box::<Canvas>::default(), Vec::new(), Vec::new(), Vec::new());
    // Tasks of several bands each are worth their working memory.
    bands.enumerate().with_min_len(2).for_each_init(start, |(canvas, tiles, sprites, quads), (row, mut band)| {
        bins.bands[row].spread(bins.size[0], tiles);
        for (column, entries) in tiles.iter().enumerate() {
            canvas.tile.move_to(column * TILE_WIDTH, row * TILE_HEIGHT);
            if !entries.is_empty() {
                vectorized!(simd => canvas.tile.clear(simd, backdrop));
            }
            for run in entries.chunk_by(|a, b| a.batch == b.batch) {
                let batch = &list.batches[run[0].batch as usize];
                let mixer = Mixer { blend: batch.blend, grade: batch.grade, backdrop };
                match &batch.items {
                    Items::Sprites(_) => sprite::draw(&bins.bands[row].sprites, run, batch, &mixer, canvas, sprites),
                    Items::Strips(strips, style) => {
                        let pen = ribbon::Pen { ribs: &list.ribs, batch, style, mixer: &mixer };
                        pen.draw(&list.strips[strips.clone()], run, canvas, quads);
                    }
                }
            }
            vectorized!(simd => canvas.tile.write(simd, entries.is_empty().then_some(backdrop), bins.size, &mut band));
        }
    });
}
