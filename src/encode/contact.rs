//! A contact sheet: a few labelled frames in one picture.

use super::animation::Animation;
use super::export::Export;
use crate::error::Result;
use crate::picture::{Bitmap, Frame, over, pixel_text};
use crate::style::Align;

const USUAL_CELLS: u32 = 12;
const USUAL_COLUMNS: u32 = 4;
/// Frames are shrunk to at most the first of these, or enlarged by a whole number to at least the second.
const CELL_SIDE: [u32; 2] = [384, 160];
const GAP: u32 = 6;
const LABEL_HEIGHT: u32 = 14;
const PAPER: [u8; 4] = [38, 40, 46, 255];
const INK: [u8; 4] = [214, 217, 224, 255];

pub fn draw(animation: &Animation, export: &Export) -> Result<Frame> {
    let (numbers, mut cells) = (shown_frames(animation, export.cells.unwrap_or(USUAL_CELLS))?, Vec::new());
    animation.stream_some(numbers.iter().copied(), |frames| {
        cells.extend(frames.iter().map(cell));
        Ok(())
    })?;
    let labels: Vec<_> = numbers
        .iter()
        .map(|&number| label(&format!("frame {number}, {:.2} s", animation.timing.time(number).seconds())))
        .collect();
    let width = labels.iter().map(|label| label.width).fold(cells[0].width, u32::max) + GAP;
    let height = cells[0].height + LABEL_HEIGHT + GAP;
    let columns = export.sheet.columns.unwrap_or(USUAL_COLUMNS).clamp(1, cells.len() as u32);
    let mut sheet =
        Frame::filled([columns * width + GAP, (cells.len() as u32).div_ceil(columns) * height + GAP], PAPER);
    for (index, (cell, label)) in (0..).zip(cells.iter().zip(&labels)) {
        let (x, y) = (GAP + index % columns * width, GAP + index / columns * height);
        sheet.paste(cell, [x, y]);
        sheet.paste(label, [x, y + cell.height + LABEL_HEIGHT - label.height]);
    }
    Ok(sheet)
}

/// Up to `most` evenly spaced frames. An effect that starts from nothing spends none on that.
fn shown_frames(animation: &Animation, most: u32) -> Result<Vec<u32>> {
    let (mut timing, mut is_empty) = (animation.timing.clone(), false);
    if timing.count() > 1 && timing.spread(most)[0] == 0 {
        let empty = animation.empty_frame()?;
        animation.stream_some(0..1, |frames| {
            is_empty = frames[0] == empty;
            Ok(())
        })?;
    }
    timing.frames.start += u32::from(is_empty);
    Ok(timing.spread(most))
}

/// A frame over a checkerboard, at a size that suits the sheet.
fn cell(frame: &Frame) -> Frame {
    let side = frame.width.max(frame.height);
    let (small, factor) = (frame, CELL_SIDE[1].div_ceil(side));
    let mut frame = Frame::filled(small.size().map(|length| length * factor), [0; 4]);
    small.enlarge_into(factor, &mut frame.pixels);
    let square = (frame.width.max(frame.height) as usize / 24).max(1);
    for (y, row) in frame.pixels.chunks_mut(frame.width as usize).enumerate() {
        for (x, pixel) in row.iter_mut().enumerate() {
            *pixel = over(*pixel, [if (x / square + y / square).is_multiple_of(2) { 72 } else { 92 }; 3]);
        }
    }
    if side <= CELL_SIDE[0] {
        return frame;
    }
    let [width, height] = frame.size().map(|length| (length * CELL_SIDE[0]).div_ceil(side));
    let pixels = Bitmap { width: frame.width, height: frame.height, texels: frame.pixels }.shrink(width, height).texels;
    Frame { width, height, pixels }
}

fn label(text: &str) -> Frame {
    let Bitmap { width, height, texels } = pixel_text(text, Align::Left);
    Frame { width, height, pixels: texels.into_iter().map(|texel| if texel[3] > 0 { INK } else { PAPER }).collect() }
}
