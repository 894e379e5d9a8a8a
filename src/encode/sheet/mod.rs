//! Sprite sheets.

mod files;
mod layout;
mod metadata;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use files::stem_of;

use super::animation::Animation;
use super::export::{Export, Saved, SheetLayout};
use crate::disk::{Guard, Staging};
use crate::error::Result;
use crate::picture::{Frame, Rect};
use files::SheetFiles;
use layout::{Page, within_sheet};

/// Alpha below this at the edge of the canvas, or in the last frame, does not show as a cut.
const FAINT: u8 = 8;

/// A frame as the sheet holds it.
struct Piece {
    pixels: Frame,
    /// The part of the whole frame that it is.
    source: Rect,
}

/// The files that the sheet is sure to have. Fails if one of them may not be replaced.
pub fn planned_files(animation: &Animation, export: &Export, path: &Path, guard: &Guard) -> Result<Vec<PathBuf>> {
    let layout = &export.sheet;
    let pages = if layout.trim || layout.pack || export.crop {
        1
    } else {
        layout::pages(&vec![animation.size(); animation.timing.count() as usize], layout)?.len()
    };
    SheetFiles { path, godot: layout.godot }.checked(pages, guard)
}

/// Also returns the files of an earlier, larger sheet, which this one has no use for.
pub fn write(
    animation: &Animation,
    layout: &SheetLayout,
    path: &Path,
    staging: &Staging,
    guard: &Guard,
) -> Result<(Saved, Vec<PathBuf>)> {
    let (mut pieces, mut pixels, is_trimmed) = (Vec::new(), 0, layout.trim || layout.pack);
    let keep = |frame: &Frame| {
        if is_trimmed { frame.changes_from(None).unwrap_or(Rect::DOT) } else { Rect::of_size(frame.size()) }
    };
    refuse_early(animation, is_trimmed.then_some(keep))?;
    animation.stream(|frames| {
        let first = pieces.len();
        pieces.par_extend(frames.par_iter().map(|frame| {
            let source = keep(frame);
            Piece { pixels: frame.crop(source), source }
        }));
        pixels += pieces[first..].iter().map(|piece| piece.pixels.pixels.len() as u64).sum::<u64>();
        within_sheet(pixels)
    })?;

    let pages = layout::pages(&pieces.iter().map(|piece| piece.pixels.size()).collect::<Vec<_>>(), layout)?;
    let sheet_files = SheetFiles { path, godot: layout.godot };
    let files = sheet_files.checked(pages.len(), guard)?;
    let (images, metadata_files) = files.split_at(pages.len());
    for (page, image) in pages.iter().zip(images) {
        staging.write(image, &paint(page, &pieces, layout.extrude.into()).to_png())?;
    }
    let sheet = metadata::Sheet { animation, name: &sheet_files.name(), pieces: &pieces, pages: &pages, images };
    let texts = if layout.godot { vec![sheet.godot()] } else { sheet.json(metadata_files) };
    metadata_files.iter().zip(texts).try_for_each(|(file, text)| staging.write(file, text.as_bytes()))?;

    let mut notes = cuts(animation, &pieces);
    notes.extend((pages.len() > 1).then(|| {
        format!("the frames take {} pages; `Export::crop`, `SheetLayout::pack` or a smaller `Options::scale` would take fewer", pages.len())
    }));
    Ok((Saved { files, notes }, sheet_files.left_over(pages.len())))
}

/// Refuses a sheet that is plainly too large before all its frames are rendered. `trim` gives what is kept of one.
fn refuse_early(animation: &Animation, trim: Option<impl Fn(&Frame) -> Rect + Sync>) -> Result<()> {
    const SAMPLES: u32 = 24;
    let count = u64::from(animation.timing.count());
    let untrimmed = within_sheet(animation.size().into_iter().map(u64::from).product::<u64>() * count);
    let (Err(_), Some(trim)) = (&untrimmed, trim) else { return untrimmed };
    let (numbers, mut areas) = (animation.timing.spread(SAMPLES), Vec::new());
    animation.stream_some(numbers.into_iter(), |frames| {
        areas.extend(frames.iter().map(&trim).map(|kept| u64::from(kept.width) * u64::from(kept.height)));
        Ok(())
    })?;
    // The frames between two samples are taken to be no smaller than the smaller of them.
    let shares: u64 = areas.windows(2).map(|pair| pair[0].min(pair[1])).sum();
    within_sheet(shares * count / areas.len() as u64)
}

fn paint(page: &Page, pieces: &[Piece], extrude: u32) -> Frame {
    let mut image = Frame::filled(page.size, [0; 4]);
    for (Piece { pixels: piece, .. }, [left, top]) in pieces[page.frames.clone()].iter().zip(&page.corners) {
        let (width, margin) = (piece.width as usize, extrude as usize);
        for y in 0..piece.height + 2 * extrude {
            let source = piece.row(y.saturating_sub(extrude).min(piece.height - 1));
            let row = &mut image.pixels[((top - extrude + y) * image.width + left - extrude) as usize..]
                [..width + 2 * margin];
            row[..margin].fill(source[0]);
            row[margin..][..width].copy_from_slice(source);
            row[margin + width..].fill(source[width - 1]);
        }
    }
    image
}

/// Notes on where the effect is cut short. A background hides whether it is.
fn cuts(animation: &Animation, pieces: &[Piece]) -> Vec<String> {
    if animation.empty_frame().is_ok_and(|empty| empty.changes_from(None).is_some()) {
        return Vec::new();
    }
    let ([width, height], crop) = (animation.source.size(), animation.crop.unwrap_or_default());
    let shows = |pixel: &[u8; 4]| {
        pixel[3] >= FAINT || (animation.premultiplied && pixel.iter().any(|&channel| channel >= FAINT))
    };
    let meets_edge = |Piece { pixels, source }: &Piece| {
        let (left, top) = (crop.x + source.x, crop.y + source.y);
        (0..pixels.height).any(|y| match pixels.row(y) {
            row if top + y == 0 || top + y == height - 1 => row.iter().any(shows),
            row => (left == 0 && shows(&row[0])) || (left + pixels.width == width && shows(&row[row.len() - 1])),
        })
    };
    let at_edge = (!animation.bleeds)
        .then(|| pieces.iter().position(meets_edge))
        .flatten()
        .map(|index| animation.timing.frames.start as usize + index);
    let is_unfinished =
        !animation.timing.loops() && pieces.len() > 1 && pieces[pieces.len() - 1].pixels.pixels.iter().any(shows);
    let at_edge = at_edge.map(|frame| {
        format!("the edge of the canvas cuts the effect off, first in frame {frame}; a larger `size` would hold it, and `bleed = true` say that this is meant")
    });
    let at_end = is_unfinished.then(|| {
        "the effect still shows in the last frame; a longer `duration` would let it end, or `loop = true` repeat".into()
    });
    at_edge.into_iter().chain(at_end).collect()
}
