//! Which frames there are, and when.

use std::ops::Range;

use crate::math::{Grid, Time};
use crate::style::Clip;

/// The highest frame rate of an APNG or WebP. Browsers slow down a frame that lasts 10 ms or less.
pub const FASTEST_LOSSLESS: f64 = 90.0;

#[derive(Clone)]
pub struct Timing {
    /// In a loop, adjusted to fit a whole number of frames in the period.
    pub fps: f64,
    /// The frames to render.
    pub frames: Range<u32>,
    /// One lap of a loop.
    lap: Option<Grid>,
    /// The place of frame 0 on that, which is negative in an intro.
    first: i64,
    /// For a loop with clips: those that are played, in order, each with its number of frames.
    clips: Vec<(Clip, u32)>,
}

/// Rounds to nearest. The nudge keeps an exact half from being lost to binary fractions.
pub fn frames_in(seconds: f64, fps: f64) -> u32 {
    ((seconds * fps + 1e-9).round() as u32).max(1)
}

impl Timing {
    /// All `count` frames of an effect. `period` is that of a loop.
    pub fn new(fps: f64, period: Option<Time>, count: u32) -> Self {
        let lap = period.map(|period| Grid { period, count: count.into() });
        let fps = period.map_or(fps, |period| f64::from(count) / period.seconds());
        Self { fps, frames: 0..count, lap, first: 0, clips: Vec::new() }
    }

    /// A loop with an intro and an outro of these lengths, either of which may be 0.
    pub fn with_clips(self, lengths: [Time; 2]) -> Self {
        let [intro, outro] = lengths.map(|length| (length.seconds() * self.fps - 1e-4).ceil() as u32);
        let mut clips = vec![(Clip::Intro, intro), (Clip::Loop, self.count()), (Clip::Outro, outro)];
        clips.retain(|&(_, count)| count > 0);
        Self {
            frames: 0..intro.saturating_add(self.count()).saturating_add(outro),
            first: -i64::from(intro),
            clips,
            ..self
        }
    }

    /// One of its clips, with its frames counted from 0.
    pub fn only(self, clip: Clip) -> Option<Self> {
        let (_, frames) = self.clips().into_iter().find(|(found, _)| *found == clip)?;
        let count = frames.end - frames.start;
        Some(Self { frames: 0..count, first: self.first + i64::from(frames.start), clips: vec![(clip, count)], ..self })
    }

    /// The frames that each clip has of those to render. Any beyond the end go to the last.
    pub fn clips(&self) -> Vec<(Clip, Range<u32>)> {
        let clips = self.clips.iter().enumerate().scan(0, |start, (nth, &(clip, count))| {
            let end = if nth + 1 == self.clips.len() { u32::MAX } else { *start + count };
            Some((clip, std::mem::replace(start, end).max(self.frames.start)..end.min(self.frames.end)))
        });
        clips.filter(|(_, frames)| !frames.is_empty()).collect()
    }

    /// The same stretch of time at no more than `fps`. A single frame has no rate, and stays.
    pub fn at_most(&self, fps: f64) -> Self {
        if self.fps <= fps + 1e-6 || self.count() == 1 {
            return self.clone();
        }
        let period = self.lap.map(|lap| lap.period);
        let frames_per_lap = period.map_or(1, |period| ((period.seconds() * fps + 1e-6) as u32).max(1));
        let mut slower = Self::new(fps, period, frames_per_lap);
        slower.first = (self.first as f64 * slower.fps / self.fps).round() as i64;
        let [start, end] =
            [self.frames.start, self.frames.end].map(|frame| f64::from(frame) * slower.fps / self.fps + 1e-6);
        slower.frames = start.round() as u32..(end as u32).max(start.round() as u32 + 1);
        slower
    }

    pub fn count(&self) -> u32 {
        self.frames.end - self.frames.start
    }

    pub fn loops(&self) -> bool {
        self.lap.is_some()
    }

    /// Whether nothing is meant to follow its last frame.
    pub fn ends(&self) -> bool {
        !self.loops() || self.clips.last().is_some_and(|(clip, _)| *clip == Clip::Outro)
    }

    pub fn times(&self) -> Vec<Time> {
        self.frames.clone().map(|frame| self.time(frame)).collect()
    }

    pub fn time(&self, frame: u32) -> Time {
        self.lap.map_or_else(
            || Time::from_seconds(f64::from(frame) / self.fps),
            |lap| lap.time(self.first + i64::from(frame)),
        )
    }

    pub fn seconds(&self) -> f64 {
        f64::from(self.count()) / self.fps
    }

    /// Up to `most` of the frames, each from the middle of an equal share of them.
    pub fn spread(&self, most: u32) -> Vec<u32> {
        spread(self.count(), most).map(|index| self.frames.start + index).collect()
    }
}

/// Up to `most` numbers below `count`, each from the middle of an equal share of them.
pub fn spread(count: u32, most: u32) -> impl Iterator<Item = u32> {
    let shares = u64::from(count.min(most));
    (0..shares).map(move |share| ((2 * share + 1) * u64::from(count) / (2 * shares)) as u32)
}

/// How long the `index`th of `count` frames shows, when all of them last `units`. Rounding does not add up.
pub fn delay(index: u32, count: u32, units: f64) -> u32 {
    let elapsed = |index: u32| (units * f64::from(index) / f64::from(count) + 1e-6).round() as u64;
    (elapsed(index + 1) - elapsed(index)) as u32
}
