//! Values that differ between particles, and perhaps over their lives.

use fearless_simd::prelude::*;

use crate::math::random::{Id, Purpose};
use crate::math::simd::{LANES, Lanes, lanewise, splat};
use crate::math::{Keys, Ramp};
use crate::preset::{Change, OverLife, Range};

#[derive(Clone, Copy)]
struct Draw {
    low: f32,
    spread: f32,
    purpose: Purpose,
    nth: u32,
}

impl Draw {
    fn new(range: Range, purpose: Purpose, nth: u32) -> Self {
        Self { low: range.low as f32, spread: (range.high - range.low) as f32, purpose, nth }
    }

    #[inline(always)]
    fn of(self, id: Id) -> f32 {
        self.low + self.spread * id.unit_nth(self.purpose, self.nth)
    }

    #[inline(always)]
    fn of_lanes<S: Simd>(self, simd: S, ids: &[Id; LANES]) -> Lanes<S> {
        if self.spread == 0.0 { splat(simd, self.low) } else { lanewise!(simd, lane => self.of(ids[lane])) }
    }
}

/// Every form of value over life, as `start × kept + (end − start × lost) × curve`.
#[derive(Clone)]
pub struct ParticleValue {
    start: Draw,
    end: Draw,
    kept: f32,
    lost: f32,
    curve: Option<Ramp<1>>,
    /// The shares of life at which the curve has keys.
    pub bends: Vec<f32>,
}

impl ParticleValue {
    pub fn new(value: &OverLife, purpose: Purpose) -> Self {
        let (end, kept, lost, curve) = match &value.change {
            Change::None => (Range::ZERO, 1.0, 0.0, None),
            Change::Times(curve) => (Range::ZERO, 0.0, -1.0, Some(&curve.0)),
            Change::To(end, curve) => (*end, 1.0, 1.0, Some(&curve.0)),
            Change::By(change, curve) => (*change, 1.0, 0.0, Some(&curve.0)),
        };
        Self {
            start: Draw::new(value.start, purpose, 0),
            end: Draw::new(end, purpose, 1),
            kept,
            lost,
            curve: curve.map(|keys| Ramp::new(keys, |value| [value as f32])),
            bends: curve
                .into_iter()
                .flat_map(Keys::places)
                .map(|at| at as f32)
                .filter(|at| *at > 0.0 && *at < 1.0)
                .collect(),
        }
    }

    pub fn optional(value: &Option<OverLife>, purpose: Purpose) -> Option<Self> {
        value.as_ref().map(|value| Self::new(value, purpose))
    }

    pub fn from_range(range: Range, purpose: Purpose) -> Self {
        Self::new(&OverLife { start: range, change: Change::None }, purpose)
    }

    pub fn changes(&self) -> bool {
        self.curve.is_some()
    }

    pub fn is_zero(&self) -> bool {
        !self.changes() && self.start.low == 0.0 && self.start.spread == 0.0
    }

    pub fn curve(&self) -> Option<&Ramp<1>> {
        self.curve.as_ref()
    }

    /// The value that `id` starts from, before any curve.
    #[inline(always)]
    pub fn drawn(&self, id: Id) -> f32 {
        self.start.of(id)
    }

    /// About the greatest value that `id` has in its life.
    pub fn peak(&self, id: Id) -> f32 {
        [0.0, 0.5, 1.0].iter().chain(&self.bends).map(|&life| self.at(id, life)).fold(0.0, f32::max)
    }

    /// `(a, b)` such that the value for `id` is `a + b × curve`.
    #[inline(always)]
    pub fn terms(&self, id: Id) -> (f32, f32) {
        let start = self.start.of(id);
        (start * self.kept, self.end.of(id) - start * self.lost)
    }

    #[inline(always)]
    pub fn at(&self, id: Id, life: f32) -> f32 {
        let Some(curve) = &self.curve else { return self.start.of(id) };
        let (base, factor) = self.terms(id);
        base + factor * curve.at(life)[0]
    }

    #[inline(always)]
    pub fn at_lanes<S: Simd>(&self, ids: &[Id; LANES], life: Lanes<S>) -> Lanes<S> {
        let start = self.start.of_lanes(life.simd, ids);
        let Some(curve) = &self.curve else { return start };
        start * self.kept + (self.end.of_lanes(life.simd, ids) - start * self.lost) * curve.at_lanes(life)[0]
    }

    /// How far `id` is moved when the `turn`th of `0..1` replaces its random draw. A whole circle is not
    /// divided end to end, since its ends meet.
    pub fn evening(&self, id: Id, turn: Ordinal) -> f32 {
        self.start.low + self.start.spread * turn.share(self.start.spread >= 360.0) - self.start.of(id)
    }
}
/// A particle's place in line, for spacing things evenly.
#[derive(Clone, Copy)]
pub struct Ordinal {
    pub number: u32,
    /// The size of its burst, or 0 in an endless stream.
    pub of: u32,
}

impl Ordinal {
    /// In 0..1. The last of a burst reaches 1 unless the range is `closed`, where 1 is 0 again.
    pub fn share(self, closed: bool) -> f32 {
        match self.of {
            // Steps of the golden ratio keep any run of a stream evenly spread.
            0 => (self.number.wrapping_mul(0x9E37_79B9) >> 8) as f32 / (1 << 24) as f32,
            1 if !closed => 0.5,
            of => self.number as f32 / (of - u32::from(!closed)) as f32,
        }
    }
}
