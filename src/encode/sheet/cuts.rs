//! Noticing that a sheet cuts its effect off.

use crate::encode::animation::Animation;
use crate::picture::{Frame, Rect};

/// Alpha below this at the edge of the canvas, or in the last frame, does not show as a cut.
const FAINT: u8 = 8;

/// Notes on where the effect is cut short. A background hides whether it is.
///
/// `pieces` has each frame as it is kept, after the part of the whole that this is.
pub fn notes(animation: &Animation, pieces: &[(Rect, &Frame)]) -> Vec<String> {
    if animation.empty_frame().is_ok_and(|empty| empty.changes_from(None).is_some()) {
        return Vec::new();
    }
    let ([width, height], crop) = (animation.source.size(), animation.crop.unwrap_or_default());
    let shows = |pixel: &[u8; 4]| {
        pixel[3] >= FAINT || (animation.premultiplied && pixel.iter().any(|&channel| channel >= FAINT))
    };
    let meets_edge = |(source, pixels): &(Rect, &Frame)| {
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
        animation.timing.ends() && pieces.len() > 1 && pieces[pieces.len() - 1].1.pixels.iter().any(shows);
    let at_edge = at_edge.map(|frame| {
        format!("the edge of the canvas cuts the effect off, first in frame {frame}; a larger `size` would hold it, and `bleed = true` says that this is meant")
    });
    let at_end = is_unfinished.then(|| {
        let remedy = if animation.timing.clips().is_empty() {
            "`duration` would let it end, or `loop = true` repeat"
        } else {
            "`outro` would let it end"
        };
        format!("the effect still shows in the last frame; a longer {remedy}")
    });
    at_edge.into_iter().chain(at_end).collect()
}
