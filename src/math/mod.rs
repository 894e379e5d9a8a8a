//! Arithmetic that gives the same bits on every platform. Every stage may use it.

mod distance;
mod dither;
mod ease;
mod hairline;
mod keys;
mod pose;
mod ramp;
pub mod random;
mod series;
pub mod simd;
mod time;
pub mod vectors;

pub use distance::distances;
pub use dither::bayer;
pub use ease::Ease;
pub use hairline::{HAIRLINE_WIDTH, hairline};
pub use keys::{Key, Keys, Mix};
pub use pose::Pose;
pub use ramp::{Ramp, Stretch};
pub use series::{Drag, ROUNDER, heading, turns, unit};
pub use time::{Grid, Time};
