//! The animations of a sheet, as its metadata tells of them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::layout::Page;
use crate::encode::animation::Animation;
use crate::picture::Rect;
use crate::style::Clip;

/// One frame of a sheet.
pub struct Piece {
    /// An index into the sheet's images.
    pub image: usize,
    /// The part of the whole frame that the image is.
    pub source: Rect,
}

/// One animation.
pub struct Reel {
    pub name: String,
    /// That of the effect which it is all of, or a clip of.
    pub effect: String,
    /// Among the sheet's.
    pub frames: Range<usize>,
    pub fps: f64,
    pub loops: bool,
    pub premultiplied: bool,
    pub canvas: [u32; 2],
    /// The part of the canvas that its frames show.
    pub crop: Rect,
    /// On the canvas, if it is not the centre.
    pub anchor: Option<[i32; 2]>,
}

pub struct Contents<'a> {
    /// That of the first page's file.
    pub name: &'a str,
    pub reels: &'a [Reel],
    pub pieces: &'a [Piece],
    pub pages: &'a [Page],
    /// The file of each page.
    pub images: &'a [PathBuf],
}

impl Reel {
    /// One for each clip of `animation`, or one for all of it. Its frames follow so many `earlier` ones.
    pub fn all(name: &str, animation: &Animation, earlier: usize) -> Vec<Self> {
        let (timing, canvas) = (&animation.timing, animation.source.size());
        let reel = |own: String, frames: Range<u32>, loops: bool| Self {
            name: own,
            effect: name.into(),
            frames: earlier + (frames.start - timing.frames.start) as usize
                ..earlier + (frames.end - timing.frames.start) as usize,
            fps: timing.fps,
            loops,
            premultiplied: animation.premultiplied,
            canvas,
            crop: animation.crop.unwrap_or(Rect::of_size(canvas)),
            anchor: animation.anchor,
        };
        let clips = timing
            .clips()
            .into_iter()
            .map(|(clip, frames)| reel(format!("{name}-{}", clip.name()), frames, clip == Clip::Loop));
        Some(clips.collect::<Vec<_>>())
            .filter(|clips| !clips.is_empty())
            .unwrap_or_else(|| vec![reel(name.into(), timing.frames.clone(), timing.loops())])
    }
}

impl Contents<'_> {
    /// Each frame of `page`: its number, its corner, and its animation.
    pub fn frames_on<'a>(&'a self, page: &'a Page) -> impl Iterator<Item = (usize, [u32; 2], &'a Reel)> {
        let reel_of = |index: usize| &self.reels[self.reels.partition_point(|reel| reel.frames.end <= index)];
        page.frames.clone().zip(&page.corners).map(move |(index, &corner)| (index, corner, reel_of(index)))
    }
}

/// As a JSON string, which Godot reads too.
pub fn file_name(path: &Path) -> serde_json::Value {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
