//! Noticing that a sheet cuts its effect off.

use crate::encode::animation::Animation;
use crate::picture::{Frame, Rect};

/// Alpha below this at the edge of the canvas, or in the last frame, does not show as a cut.
const FAINT: u8 = 8;

/// Looks at each frame of an animation in turn.
pub struct Cuts<'a> {
    animation: &'a Animation<'a>,
    /// A background hides whether the effect is cut short.
    has_background: bool,
    /// The next frame's.
    number: u32,
    /// The first frame that meets the edge of the canvas.
    at_edge: Option<u32>,
    shows_at_end: bool,
}

impl<'a> Cuts<'a> {
    pub fn new(animation: &'a Animation<'a>) -> Self {
        let has_background = animation.empty_frame().is_ok_and(|empty| empty.changes_from(None).is_some());
        Self { animation, has_background, number: animation.timing.frames.start, at_edge: None, shows_at_end: false }
    }

    /// `pixels` are the part of the next frame that is kept, which is its `source`.
    pub fn look_at(&mut self, source: Rect, pixels: &Frame) {
        let (animation, number) = (self.animation, self.number);
        self.number += 1;
        if self.has_background {
            return;
        }
        let ([width, height], crop) = (animation.source.size(), animation.crop.unwrap_or_default());
        let shows = |pixel: &[u8; 4]| {
            pixel[3] >= FAINT || (animation.premultiplied && pixel.iter().any(|&channel| channel >= FAINT))
        };
        let (left, top) = (crop.x + source.x, crop.y + source.y);
        let meets_edge = |y| match pixels.row(y) {
            row if top + y == 0 || top + y == height - 1 => row.iter().any(shows),
            row => (left == 0 && shows(&row[0])) || (left + pixels.width == width && shows(&row[row.len() - 1])),
        };
        if self.at_edge.is_none() && !animation.bleeds && (0..pixels.height).any(meets_edge) {
            self.at_edge = Some(number);
        }
        self.shows_at_end = self.number == animation.timing.frames.end && pixels.pixels.iter().any(shows);
    }

    pub fn notes(self) -> impl Iterator<Item = String> {
        let timing = &self.animation.timing;
        let at_edge = self.at_edge.map(|frame| {
            format!("the edge of the canvas cuts the effect off, first in frame {frame}; a larger `size` would hold it, and `bleed = true` says that this is meant")
        });
        let at_end = (self.shows_at_end && timing.ends() && timing.count() > 1).then(|| {
            let remedy = if timing.clips().is_empty() {
                "`duration` would let it end, or `loop = true` repeat"
            } else {
                "`outro` would let it end"
            };
            format!("the effect still shows in the last frame; a longer {remedy}")
        });
        at_edge.into_iter().chain(at_end).chain(self.animation.source.blank_note())
    }
}
