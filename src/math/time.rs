//! Time in whole ticks, so that ages and loops are exact.

use std::ops::{Add, Mul, Sub};

/// Divisible by every usual frame rate, and by 100,000 for decimal fractions of a second.
const TICKS_PER_SECOND: f64 = 705_600_000.0;

/// An instant, counted from frame 0, or a length of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    pub const ZERO: Self = Self(0);
    pub const TICK: Self = Self(1);
    pub const SECOND: Self = Self(TICKS_PER_SECOND as i64);
    /// Later than anything, with room left to add to it.
    pub const NEVER: Self = Self(i64::MAX / 16);
    /// Earlier than anything.
    pub const ALWAYS: Self = Self(-Self::NEVER.0);

    /// A second divided by `parts`.
    pub const fn fraction(parts: i64) -> Self {
        Self(Self::SECOND.0 / parts)
    }

    pub fn from_seconds(seconds: f64) -> Self {
        Self::from_ticks(seconds * TICKS_PER_SECOND)
    }

    fn from_ticks(ticks: f64) -> Self {
        Self((ticks + 0.5f64.copysign(ticks)) as i64).clamp(Self::ALWAYS, Self::NEVER)
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / TICKS_PER_SECOND
    }

    /// Seconds at the precision that particles move in.
    #[inline(always)]
    pub fn age(self) -> f32 {
        self.0 as f32 * (1.0 / TICKS_PER_SECOND) as f32
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self::from_ticks(self.0 as f64 * factor)
    }

    /// How many whole periods have passed, and the time since the last one began.
    pub fn laps(self, period: Self) -> (i64, Self) {
        (self.0.div_euclid(period.0), Self(self.0.rem_euclid(period.0)))
    }

    /// The time within a loop, if there is one.
    pub fn phase(self, period: Option<Self>) -> Self {
        period.map_or(self, |period| self.laps(period).1)
    }
}

impl Add for Time {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Time {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<i64> for Time {
    type Output = Self;
    fn mul(self, times: i64) -> Self {
        Self(self.0.saturating_mul(times)).clamp(Self::ALWAYS, Self::NEVER)
    }
}

/// Evenly spaced instants that repeat exactly: `count` in every `period`, with number 0 at time 0.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub period: Time,
    pub count: i64,
}

impl Grid {
    /// About `count` instants in every `span`. In a loop they shift just enough to repeat with it.
    pub fn fitted(span: Time, count: i64, loop_period: Option<Time>) -> Self {
        let span = span.max(Time(count));
        match loop_period {
            None => Self { period: span, count },
            Some(period) => {
                let count = (count as f64 * period.0 as f64 / span.0 as f64).round() as i64;
                Self { period, count: count.max(1) }
            }
        }
    }

    pub fn time(self, index: i64) -> Time {
        let within = index.rem_euclid(self.count) as f64 * self.period.0 as f64 / self.count as f64;
        self.period * index.div_euclid(self.count) + Time::from_ticks(within)
    }

    /// The number of the last instant at or before `time`.
    pub fn index(self, time: Time) -> i64 {
        let (laps, phase) = time.laps(self.period);
        let nearest = laps * self.count + (phase.0 as f64 * self.count as f64 / self.period.0 as f64 + 0.5) as i64;
        nearest - i64::from(self.time(nearest) > time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_finds_the_instant_at_or_before_any_time() {
        let grid = Grid { period: Time::from_seconds(0.7), count: 13 };
        for index in -40..40 {
            assert_eq!(grid.index(grid.time(index)), index);
            assert_eq!(grid.index(grid.time(index) - Time::TICK), index - 1);
            assert_eq!(grid.time(index + 13) - grid.time(index), grid.period);
        }
    }
}
