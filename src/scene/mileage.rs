//! How far a trail's head has travelled, which keeps a pattern where it was laid.

use super::hierarchy::Placement;
use crate::math::Time;
use crate::math::random::Id;

const SAMPLES_PER_SECOND: f64 = 240.0;
const MOST_SAMPLES: f64 = 2048.0;

pub struct Mileage {
    /// The seconds that are measured. Before and after them, the same distances repeat.
    span: f64,
    /// At even times, from 0 to the end of the span.
    distances: Vec<f32>,
}

impl Mileage {
    pub fn new(placement: &Placement, span: f64) -> Self {
        let count = (span * SAMPLES_PER_SECOND).clamp(1.0, MOST_SAMPLES) as u32;
        let position = |sample: u32| {
            placement.position(Time::from_seconds(span * f64::from(sample) / f64::from(count)), Id::default())
        };
        let (mut behind, mut travelled) = (position(0), 0.0);
        let distances = (0..=count).map(position).map(|place| {
            travelled += place.distance(std::mem::replace(&mut behind, place));
            travelled
        });
        Self { span, distances: distances.collect() }
    }

    /// The distance of the whole span.
    pub fn lap(&self) -> f32 {
        self.distances[self.distances.len() - 1]
    }

    pub fn at(&self, seconds: f64) -> f32 {
        let (laps, last) = ((seconds / self.span).floor(), self.distances.len() - 1);
        let place = (seconds / self.span - laps) * last as f64;
        let before = (place as usize).min(last - 1);
        let [from, to] = [self.distances[before], self.distances[before + 1]];
        laps as f32 * self.lap() + from + (to - from) * (place - before as f64) as f32
    }
}
