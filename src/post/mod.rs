//! The sixth stage: steps that work on a picture, and the way from there to 8 bits.

mod bloom;
mod convert;
mod displace;
mod drawn;
mod edges;
mod field;
mod op;
mod outline;
mod palette;
mod planes;
mod pyramid;
mod search;
mod shadow;

use std::ops::Range;

use glam::IVec2;
use rayon::prelude::*;

pub use convert::{ByteBand, OutputMode};
pub use drawn::DrawnCanvas;
pub use op::Op;
pub use planes::{PlanePool, Planes};

use crate::math::PixelBox;
use crate::math::color::Grade;
use crate::math::simd::LANES;
use crate::raster::{Background, Surface, TILE_HEIGHT};
use crate::style::Measure;
use bloom::Rows;
use convert::Conversion;
use drawn::RowReader;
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

/// A drawn canvas after some steps.
struct SteppedRows<'a> {
    reader: RowReader<'a>,
    steps: &'a [RowStep<'a>],
    line: Vec<f32>,
}

impl Rows for SteppedRows<'_> {
    fn row(&mut self, y: usize) -> (&[f32], Range<usize>) {
        let (row, columns) = self.reader.row(y);
        apply_to_row(self.steps, row, y, &mut self.line);
        (row, columns)
    }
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
    rows.enumerate().with_min_len(ROWS_PER_TASK).for_each_init(Vec::new, |line, (y, (pixels, row))| {
        apply_to_row(&waiting, row, top + y, line);
        convert::convert_row((row, left), y, conversions, pixels);
    });
    recycle(&mut waiting, pool);
}

/// Whether [`finish_drawn`] can do `ops`. Each bloom would have all the steps before it done once more.
pub fn works_by_rows(ops: &[Op]) -> bool {
    let mut others = ops.iter().filter(|op| op.reach() > 0);
    matches!((others.next(), others.next()), (None | Some(Op::Bloom(_)), None))
}

/// Like [`finish`], for a `canvas` that is `background` where nothing was drawn.
pub fn finish_drawn(
    ops: &[Op],
    (canvas, background): (&DrawnCanvas, Background),
    pool: &mut PlanePool,
    pixels: &mut [[u8; 4]],
    conversions: &[Conversion],
) {
    let mut steps = Vec::new();
    for op in ops {
        let step = match op {
            Op::Color(grade) => RowStep::Color(grade),
            Op::Palette(palette) => RowStep::Palette(palette),
            Op::Bloom(bloom) => {
                // A background that is too dark to glow need not be worked out.
                let is_dark = steps.is_empty() && background.paint.brightest() < bloom.threshold;
                let background = (!is_dark).then_some(background);
                let rows = || SteppedRows { reader: canvas.reader(background), steps: &steps, line: Vec::new() };
                RowStep::Glow(bloom.glow(canvas.size, rows, pool))
            }
            _ => unreachable!("the others do not work by rows"),
        };
        steps.push(step);
    }
    let rows = || SteppedRows { reader: canvas.reader(Some(background)), steps: &steps, line: Vec::new() };
    let length = canvas.size[0] * conversions.len();
    pixels.par_chunks_mut(length * TILE_HEIGHT).enumerate().with_min_len(2).for_each_init(
        rows,
        |rows, (band, pixels)| {
            for (y, pixels) in (band * TILE_HEIGHT..).zip(pixels.chunks_mut(length)) {
                convert::convert_row((rows.row(y).0, 0), y, conversions, pixels);
            }
        },
    );
    recycle(&mut steps, pool);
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
            Op::Bloom(bloom) => {
                waiting.push(RowStep::Glow(bloom.glow([picture.width, picture.height], || &*picture, pool)))
            }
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
        picture.par_rows().for_each_init(Vec::new, |line, (y, row)| apply_to_row(waiting, row, y, line));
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

/// `line` is working memory.
fn apply_to_row(steps: &[RowStep], row: &mut [f32], y: usize, line: &mut Vec<f32>) {
    for step in steps {
        match step {
            RowStep::Color(grade) => planes::recolor!(row, (_, colors) => grade.of_picture(colors)),
            RowStep::Glow(light) => bloom::add(light, row, y, line),
            RowStep::Palette(palette) => planes::recolor!(row, (x, colors) => palette.reduce(colors, x, y)),
        }
    }
}
