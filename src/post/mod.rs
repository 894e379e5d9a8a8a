//! The sixth stage: steps that work on the whole frame, and the way from there to 8 bits.

mod bloom;
mod export;
mod palette;
mod planes;
mod pyramid;

use fearless_simd::prelude::*;
use rayon::prelude::*;

pub use export::{Alpha, ByteBand, Conversion};
pub use planes::{Planes, Spares};

use crate::math::Time;
use crate::math::simd::{Colors, LANES, channelwise, lanewise, saturate, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::preset::PostStep;
use crate::scene::Scene;
use palette::Palette;

/// Rows that one task takes on.
const ROWS_PER_TASK: usize = 16;

/// The part of a step that needs only one row at a time. Several are done in one pass over the frame.
enum RowStep {
    Color {
        tint: [f32; 4],
        offset: [f32; 4],
    },
    /// Adds light that is held at half size.
    Glow(Planes),
    Palette(Palette),
}

/// Whether `steps` can make an opaque picture see-through.
pub fn changes_alpha(steps: &[PostStep]) -> bool {
    steps.iter().any(|step| match step {
        PostStep::Color(step) => {
            step.tint.values().any(|tint| tint.0[3] != 1.0) || step.offset.values().any(|offset| offset.0[3] != 0.0)
        }
        _ => false,
    })
}

/// Applies the scene's steps, as they are at `time`, to `picture`, and writes the result to `pixels`, once
/// for each of the `conversions` and side by side.
pub fn finish(
    scene: &Scene,
    time: Time,
    picture: &mut Planes,
    spares: &mut Spares,
    conversions: &[Conversion],
    pixels: &mut [[u8; 4]],
) {
    let (seconds, mut waiting) = (time.phase(scene.period).seconds(), Vec::new());
    for step in &scene.post {
        if matches!(step, PostStep::Bloom(_) | PostStep::Blur(_)) && !waiting.is_empty() {
            picture.rows_mut().enumerate().with_min_len(ROWS_PER_TASK).for_each(|(y, row)| apply(&waiting, row, y));
            recycle(&mut waiting, spares);
        }
        match step {
            PostStep::Color(step) => {
                waiting.push(RowStep::Color { tint: step.tint.at(seconds).0, offset: step.offset.at(seconds).0 })
            }
            PostStep::Bloom(step) => {
                waiting.push(RowStep::Glow(bloom::glow(picture, step, seconds, scene.scale, spares)))
            }
            PostStep::Blur(step) => pyramid::blur(picture, step.radius.at(seconds) as f32 * scene.scale, spares),
            PostStep::Palette(step) => waiting.push(RowStep::Palette(Palette::new(step, seconds))),
        }
    }
    let width = picture.width;
    let rows = pixels.par_chunks_mut(width * conversions.len()).zip(picture.rows_mut());
    rows.enumerate().with_min_len(ROWS_PER_TASK).for_each(|(y, (pixels, row))| {
        apply(&waiting, row, y);
        for (conversion, pixels) in conversions.iter().zip(pixels.chunks_mut(width)) {
    vectorized!(simd => for x in (0..width).step_by(LANES) {
        let centres = Vectors { x: lanewise!(simd, lane => lane as f32 + 0.5) + x as f32, y: splat(simd, y as f32 + 0.5) };
        export::store(conversion.apply(planes::colors(simd, row, x), centres), &mut pixels[x..]);
    });
}
    });
    recycle(&mut waiting, spares);
}

fn recycle(steps: &mut Vec<RowStep>, spares: &mut Spares) {
    for step in steps.drain(..) {
        if let RowStep::Glow(light) = step {
            spares.give(light);
        }
    }
}

fn apply(steps: &[RowStep], row: &mut [f32], y: usize) {
    for step in steps {
        match step {
            RowStep::Color { tint, offset } => planes::recolor!(row, (_, colors) => graded(colors, tint, offset)),
            RowStep::Glow(light) => bloom::add(light, row, y),
            RowStep::Palette(palette) => planes::recolor!(row, (x, colors) => palette.reduce(colors, x, y)),
        }
    }
}

/// A tint scales light as it would on black, so that it may exceed alpha. An offset may not.
#[inline(always)]
fn graded<S: Simd>(colors: Colors<S>, tint: &[f32; 4], offset: &[f32; 4]) -> Colors<S> {
    let solid = export::solidity(colors).max(1e-9);
    let fade = saturate(solid * tint[3] + offset[3]) / solid;
    channelwise!(c => match colors[c] * tint[c] {
        tinted if c == 3 => saturate(tinted + offset[3]),
        tinted => saturate((tinted + solid * offset[c]).min(tinted.min(1.0).max(solid)) * fade),
    })
}
