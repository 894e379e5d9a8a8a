//! Which frames there are, and when.

use std::ops::Range;

use crate::math::{Grid, Time};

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
}

/// Rounds to nearest. The nudge keeps an exact half from being lost to binary fractions.
pub fn frames_in(seconds: f64, fps: f64) -> u32 {
    ((seconds * fps + 1e-9).round() as u32).max(1)
}

impl Timing {
    /// `period` is that of a loop.
    pub fn new(fps: f64, frames: Range<u32>, period: Option<Time>, frames_per_lap: u32) -> Self {
        let lap = period.map(|period| Grid { period, count: frames_per_lap.into() });
        Self { fps: period.map_or(fps, |period| f64::from(frames_per_lap) / period.seconds()), frames, lap }
    }

    /// The same stretch of time at no more than `fps`. A single frame has no rate, and stays.
    pub fn at_most(&self, fps: f64) -> Self {
        if self.fps <= fps + 1e-6 || self.count() == 1 {
            return self.clone();
        }
        let period = self.lap.map(|lap| lap.period);
        let frames_per_lap = period.map_or(1, |period| ((period.seconds() * fps + 1e-6) as u32).max(1));
        let mut slower = Self::new(fps, 0..0, period, frames_per_lap);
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

    pub fn times(&self) -> Vec<Time> {
        self.frames.clone().map(|frame| self.time(frame)).collect()
    }

    pub fn time(&self, frame: u32) -> Time {
        self.lap.map_or_else(|| Time::from_seconds(f64::from(frame) / self.fps), |lap| lap.time(frame.into()))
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
