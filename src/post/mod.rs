//! The sixth stage: steps that work on a picture, and the way from there to 8 bits.

mod bloom;
mod convert;
mod displace;
mod edges;
mod field;
mod op;
mod outline;
mod palette;
mod planes;
mod pyramid;
mod shadow;

use glam::IVec2;
use rayon::prelude::*;

pub use convert::{ByteBand, OutputMode};
pub use op::Op;
pub use planes::{PlanePool, Planes};

use crate::math::PixelBox;
use crate::math::color::Grade;
use crate::math::simd::{LANES, vectorized};
use crate::raster::Surface;
use crate::style::Measure;
use convert::Conversion;
use palette::Quantizer;

/// Rows that one task takes on.
const ROWS_PER_TASK: usize = 16;

/// What steps need besides their picture.
pub struct Context<'a> {
    /// No edge is smoothed.
    pub aliased: bool,
    /// By the index of their layers.
    pub surfaces: &'a [Surface],
}

/// The part of a step that needs only one row at a time. Several are done in one pass over the picture.
enum RowStep<'a> {
    Color(&'a Grade),
    /// Adds light that is held at half size.
    Glow(Planes),
    Palette(&'a Quantizer<'a>),
}

/// How many pixels away the input of `ops` can change their output.
pub fn reach(ops: &[Op]) -> i32 {
    ops.iter().map(Op::reach).sum::<usize>().min(i32::MAX as usize / 16) as i32
}

/// What the corner of a picture for `ops` has to be a multiple of.
pub fn grid(ops: &[Op]) -> IVec2 {
    IVec2::new(LANES as i32, 1).max(IVec2::splat(ops.iter().map(Op::alignment).max().unwrap_or(1) as i32))
}

/// Applies `ops` to `picture`, which shows this `area` of the canvas. It may be cropped on the way, down to what is
/// `wanted`. Returns the area that it then shows.
pub fn apply(
    ops: &[Op],
    (picture, mut area): (&mut Planes, PixelBox),
    wanted: PixelBox,
    context: &Context,
    pool: &mut PlanePool,
) -> PixelBox {
    let mut waiting = start(ops, (picture, &mut area), wanted, context, pool);
    catch_up(&mut waiting, picture, pool);
    area
}

/// Like [`apply`], and then writes the canvas, which has this `width`, to `pixels`: once for each of the
/// `conversions`, side by side.
pub fn finish(
    ops: &[Op],
    (picture, mut area): (&mut Planes, PixelBox),
    context: &Context,
    pool: &mut PlanePool,
    (pixels, width): (&mut [[u8; 4]], usize),
    conversions: &[Conversion],
) {
    let whole = area;
    let mut waiting = start(ops, (picture, &mut area), whole, context, pool);
    let [left, top] = area.low.to_array().map(|beyond| -beyond as usize);
    let rows = pixels.par_chunks_mut(width * conversions.len()).zip(picture.rows_mut().skip(top));
    rows.enumerate().with_min_len(ROWS_PER_TASK).for_each(|(y, (pixels, row))| {
        apply_to_row(&waiting, row, top + y);
        for (conversion, pixels) in conversions.iter().zip(pixels.chunks_mut(width)) {
            vectorized!(simd => for x in (0..width).step_by(LANES) {
                let colors = planes::colors(simd, row, left + x);
                convert::store(conversion.apply(colors, planes::centres(simd, x, y)), &mut pixels[x..]);
            });
        }
    });
    recycle(&mut waiting, pool);
}

/// Applies `ops`, except for the last row steps, which it returns.
fn start<'a>(
    ops: &'a [Op],
    (picture, area): (&mut Planes, &mut PixelBox),
    wanted: PixelBox,
    context: &Context,
    pool: &mut PlanePool,
) -> Vec<RowStep<'a>> {
    let mut waiting = Vec::new();
    for (nth, op) in ops.iter().enumerate() {
        if op.reach() > 0 {
            catch_up(&mut waiting, picture, pool);
        }
        match op {
            Op::Color(grade) => waiting.push(RowStep::Color(grade)),
            Op::Bloom(bloom) => waiting.push(RowStep::Glow(bloom.glow(picture, pool))),
            Op::Palette(palette) => waiting.push(RowStep::Palette(palette)),
            Op::Blur(sigma) => pyramid::blur(picture, *sigma, pool),
            Op::Ramp(ramp) if ramp.by == Measure::Alpha => edges::ramp_by_alpha(picture, ramp, context.aliased, pool),
            Op::Ramp(ramp) => edges::ramp_by_brightness(picture, ramp, context.aliased, pool),
            Op::Threshold { level, softness } => edges::threshold(picture, *level, *softness, context.aliased, pool),
            Op::Outline(outline) => outline.draw(picture, context.aliased, pool),
            Op::Shadow(shadow) => shadow.draw(picture, pool),
            Op::Displace(displacement) => {
                let needed = wanted
                    .grown(reach(&ops[nth + 1..]))
                    .aligned(grid(&ops[nth..]))
                    .intersection(*area)
                    .unwrap_or(*area);
                displacement.apply(picture, [std::mem::replace(area, needed), needed], context, pool);
            }
        }
    }
    waiting
}

fn catch_up(waiting: &mut Vec<RowStep>, picture: &mut Planes, pool: &mut PlanePool) {
    if !waiting.is_empty() {
        picture.par_rows().for_each(|(y, row)| apply_to_row(waiting, row, y));
        recycle(waiting, pool);
    }
}

fn recycle(steps: &mut Vec<RowStep>, pool: &mut PlanePool) {
    for step in steps.drain(..) {
        if let RowStep::Glow(light) = step {
            pool.give(light);
        }
    }
}

fn apply_to_row(steps: &[RowStep], row: &mut [f32], y: usize) {
    for step in steps {
        match step {
            RowStep::Color(grade) => planes::recolor!(row, (_, colors) => grade.of_picture(colors)),
            RowStep::Glow(light) => bloom::add(light, row, y),
            RowStep::Palette(palette) => planes::recolor!(row, (x, colors) => palette.reduce(colors, x, y)),
        }
    }
}
