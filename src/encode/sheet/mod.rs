//! Sprite sheets.

mod layout;
mod metadata;

use std::path::Path;

use rayon::prelude::*;

use super::staging::Staging;
use super::{Saved, SheetLayout};
use crate::effect::{Clip, Rect};
use crate::{Frame, Result};
use layout::{Page, within_sheet};

/// Alpha below this at the edge of the canvas, or in the last frame, does not show as a cut.
const FAINT: u8 = 8;

/// A frame as the sheet holds it.
struct Piece {
    pixels: Frame,
    /// The part of the whole frame that it is.
    source: Rect,
}

pub fn write(clip: &Clip, layout: &SheetLayout, path: &Path, staging: &Staging) -> Result<Saved> {
    let (mut pieces, mut pixels, is_trimmed) = (Vec::new(), 0, layout.trim || layout.pack);
    if !is_trimmed {
        within_sheet(clip.size().into_iter().chain([clip.timing.count()]).map(u64::from).product())?;
    }
    clip.stream(|frames| {
        let first = pieces.len();
        pieces.par_extend(frames.par_iter().map(|frame| {
            let source =
                if is_trimmed { frame.changes_from(None).unwrap_or(Rect::DOT) } else { Rect::of_size(frame.size()) };
            Piece { pixels: frame.crop(source), source }
        }));
        pixels += pieces[first..].iter().map(|piece| piece.pixels.pixels.len() as u64).sum::<u64>();
        within_sheet(pixels)
    })?;

    let pages = layout::pages(&pieces.iter().map(|piece| piece.pixels.size()).collect::<Vec<_>>(), layout)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let images: Vec<_> = (0..pages.len())
        .map(|page| if page == 0 { path.into() } else { path.with_file_name(format!("{stem}.{page}.png")) })
        .collect();
    for (page, image) in pages.iter().zip(&images) {
        staging.write(image, &paint(page, &pieces, layout.extrude.into()).to_png())?;
    }
    let sheet = metadata::Sheet { clip, name: &stem, pieces: &pieces, pages: &pages, images: &images };
    let texts = if layout.godot { vec![(path.with_extension("tres"), sheet.godot())] } else { sheet.json() };
    texts.iter().try_for_each(|(path, text)| staging.write(path, text.as_bytes()))?;

    let mut notes = cuts(clip, &pieces);
    notes.extend((pages.len() > 1).then(|| {
        format!("the frames take {} pages; `--crop`, `--pack` or a smaller `--scale` would take fewer", pages.len())
    }));
    Ok(Saved { files: images.into_iter().chain(texts.into_iter().map(|(path, _)| path)).collect(), notes })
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
fn cuts(clip: &Clip, pieces: &[Piece]) -> Vec<String> {
    if clip.bare_frame().is_ok_and(|bare| bare.changes_from(None).is_some()) {
        return Vec::new();
    }
    let ([width, height], crop) = (clip.effect.size(), clip.crop.unwrap_or_default());
    let shows =
        |pixel: &[u8; 4]| pixel[3] >= FAINT || (clip.premultiplied && pixel.iter().any(|&channel| channel >= FAINT));
    let meets_edge = |Piece { pixels, source }: &Piece| {
        let (left, top) = (crop.x + source.x, crop.y + source.y);
        (0..pixels.height).any(|y| match pixels.row(y) {
            row if top + y == 0 || top + y == height - 1 => row.iter().any(shows),
            row => (left == 0 && shows(&row[0])) || (left + pixels.width == width && shows(&row[row.len() - 1])),
        })
    };
    let at_edge = pieces.iter().position(meets_edge).map(|index| clip.timing.frames.start as usize + index);
    let is_unfinished = clip.effect.scene.period.is_none()
        && pieces.len() > 1
        && pieces[pieces.len() - 1].pixels.pixels.iter().any(shows);
    let at_edge = at_edge.map(|frame| {
        format!("the edge of the canvas cuts the effect off, first in frame {frame}; a larger `size` would hold it")
    });
    let at_end = is_unfinished.then(|| {
        "the effect still shows in the last frame; a longer `duration` would let it end, or `loop = true` repeat".into()
    });
    at_edge.into_iter().chain(at_end).collect()
}
