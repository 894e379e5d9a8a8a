//! The sixth stage: steps that work on the whole frame, and the way from there to 8 bits.

mod bloom;
mod convert;
mod palette;
mod planes;
mod pyramid;

use fearless_simd::prelude::*;
use rayon::prelude::*;

pub use convert::{ByteBand, Conversion, OutputMode};
pub use planes::{PlanePool, Planes};

use crate::math::Time;
use crate::math::color::Grade;
use crate::math::simd::{LANES, vectorized};
use crate::scene::{Scene, Step};
use palette::Quantizer;

/// Rows that one task takes on.
const ROWS_PER_TASK: usize = 16;

/// The part of a step that needs only one row at a time. Several are done in one pass over the frame.
enum RowStep<'a> {
    Color(Grade),
    /// Adds light that is held at half size.
    Glow(Planes),
    Palette(Quantizer<'a>),
}

/// Applies the scene's steps, as they are at `time`, to `picture`, and writes the result to `pixels`, once
/// for each of the `conversions` and side by side.
pub fn finish(
    scene: &Scene,
    time: Time,
    picture: &mut Planes,
    pool: &mut PlanePool,
    conversions: &[Conversion],
    pixels: &mut [[u8; 4]],
) {
    let (seconds, mut waiting) = (time.phase(scene.period).seconds(), Vec::new());
    for step in &scene.post {
        if matches!(step, Step::Bloom(_) | Step::Blur { .. }) && !waiting.is_empty() {
            picture.rows_mut().enumerate().with_min_len(ROWS_PER_TASK).for_each(|(y, row)| apply(&waiting, row, y));
            recycle(&mut waiting, pool);
        }
        match step {
            Step::Color(grading) => waiting.push(RowStep::Color(grading.at(seconds))),
            Step::Bloom(bloom) => waiting.push(RowStep::Glow(bloom::glow(picture, bloom, seconds, scene.scale, pool))),
            Step::Blur { radius } => pyramid::blur(picture, radius.at(seconds) as f32 * scene.scale, pool),
            Step::Palette(palette) => waiting.push(RowStep::Palette(Quantizer::new(palette, seconds))),
        }
    }
    let width = picture.width;
    let rows = pixels.par_chunks_mut(width * conversions.len()).zip(picture.rows_mut());
    rows.enumerate().with_min_len(ROWS_PER_TASK).for_each(|(y, (pixels, row))| {
        apply(&waiting, row, y);
        for (conversion, pixels) in conversions.iter().zip(pixels.chunks_mut(width)) {
            vectorized!(simd => for x in (0..width).step_by(LANES) {
                let centres = planes::centres(simd, x, y);
                convert::store(conversion.apply(planes::colors(simd, row, x), centres), &mut pixels[x..]);
            });
        }
    });
    recycle(&mut waiting, pool);
}

fn recycle(steps: &mut Vec<RowStep>, pool: &mut PlanePool) {
    for step in steps.drain(..) {
        if let RowStep::Glow(light) = step {
            pool.give(light);
        }
    }
}

fn apply(steps: &[RowStep], row: &mut [f32], y: usize) {
    for step in steps {
        match step {
            RowStep::Color(grade) => planes::recolor!(row, (_, colors) => grade.of_picture(colors)),
            RowStep::Glow(light) => bloom::add(light, row, y),
            RowStep::Palette(palette) => planes::recolor!(row, (x, colors) => palette.reduce(colors, x, y)),
        }
    }
}
