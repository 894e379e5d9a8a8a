//! Arithmetic that gives the same bits on every platform. Every stage may use it.

pub mod color;
mod distance;
mod dither;
mod ease;
mod hairline;
mod horizon;
mod keys;
mod noise;
mod pixel_box;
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
pub use horizon::Horizon;
pub use keys::{Key, Keys, Mix, Wiggle};
pub use noise::{CurlField, Noise, NoiseClock, NoiseField, NoiseKind, ValueNoise, zigzag_noise};
pub use pixel_box::PixelBox;
pub use pose::Pose;
pub use ramp::{Ramp, RampSlice};
pub use series::{Drag, heading, smoothstep, turns, unit};
pub use time::{Grid, Time};
