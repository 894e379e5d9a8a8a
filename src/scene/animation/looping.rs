//! Making what repeats by itself repeat with a loop.

use crate::diagnostics::{Problem, Span};
use crate::math::Time;

/// A rate a second, rounded so that it repeats with a loop.
pub fn whole_in_loop(rate: f64, period: Option<Time>) -> f64 {
    period.filter(|_| rate > 0.0).map_or(rate, |period| (rate * period.seconds()).round().max(1.0) / period.seconds())
}

/// How many times a cycle of `seconds` fits in a loop. `Err` holds the nearest lengths that would fit.
pub fn laps_in(period: Time, seconds: f64) -> Result<f64, Vec<f64>> {
    let laps = period.seconds() / seconds.abs();
    // Close enough to let 0.667 stand for two thirds.
    if laps >= 0.5 && (laps - laps.round()).abs() <= 0.002 * laps.min(10.0) {
        return Ok(laps.round());
    }
    Err([laps.ceil(), laps.floor()]
        .into_iter()
        .filter(|&laps| laps >= 1.0)
        .map(|laps| period.seconds() / laps)
        .collect())
}

/// The complaint that `what` cannot loop, with the values of `key` that would.
pub fn cannot_loop(span: Span, what: &str, key: &str, values: impl IntoIterator<Item = f64>) -> Problem {
    let values: Vec<_> = values.into_iter().map(|value| format!("`{key} = {}`", (value * 1e4).round() / 1e4)).collect();
    span.problem(format!("{what} cannot loop: it does not repeat a whole number of times in the duration"))
        .help(format!("{} would", values.join(" or ")))
}
