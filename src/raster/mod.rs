//! The fifth stage: a draw list to pixels, one small tile at a time.

mod bins;
mod merger;
mod mixer;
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
use bins::Entry;
use merger::Merger;
use mixer::Mixer;
use tile::{TILE_WIDTH, Tile};

/// A band of the picture, [`TILE_HEIGHT`] rows high, that finished pixels are written to.
pub trait Band: Send {
    /// Takes the square of 4 by 4 premultiplied pixels at `x` and `y`. Part of it may lie outside the picture.
    fn put<S: Simd>(&mut self, x: usize, y: usize, colors: Colors<S>);
}

/// What everything is drawn over.
pub struct Backdrop<'a> {
    pub paint: &'a Paint,
    /// Pixels for each of the paint's units.
    pub scale: f32,
}

/// Draws `list`, which `bins` were filled from.
pub fn draw<B: Band>(list: &DrawList, bins: &Bins, backdrop: &Backdrop, bands: impl IndexedParallelIterator<Item = B>) {
    bands.enumerate().for_each(|(row, mut band)| {
        let (mut tile, mut merger) = (Tile::new(), Merger::default());
        for (column, entries) in bins.row(row).enumerate() {
            tile.move_to(column * TILE_WIDTH, row * TILE_HEIGHT);
            if !entries.is_empty() {
                vectorized!(simd => tile.clear(simd, backdrop));
            }
            for run in entries.chunk_by(|a, b| a.batch == b.batch) {
                draw_run(list, run, backdrop, &mut tile, &mut merger);
            }
            vectorized!(simd => tile.write(simd, entries.is_empty().then_some(backdrop), bins.size, &mut band));
        }
    });
}

/// Draws entries that are all of one batch.
fn draw_run(list: &DrawList, run: &[Entry], backdrop: &Backdrop, tile: &mut Tile, merger: &mut Merger) {
    let batch = &list.batches[run[0].batch as usize];
    let mixer = Mixer { blend: batch.blend, grade: batch.grade, backdrop };
    match &batch.items {
        Items::Sprites(_) => vectorized!(simd => for entry in run {
            sprite::draw(simd, &list.sprites[entry.item as usize], batch, entry.blocks, &mixer, tile);
        }),
        Items::Strips(strips, ribbon) => vectorized!(simd => {
            let mut rest = run;
            for strip in &list.strips[strips.clone()] {
                let quads;
                (quads, rest) = rest.split_at(rest.partition_point(|entry| (entry.item as usize) < strip.ribs.end));
                for entry in quads {
                    let quad = ribbon::Quad::new(&list.ribs, strip, entry.item as usize, ribbon);
                    ribbon::draw(simd, &quad, batch, entry.blocks, &mixer, tile, merger);
                }
                merger.flush(simd, &mixer, tile);
            }
        }),
    }
}
