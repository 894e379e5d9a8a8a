//! Smooth randomness, from values or gradients on a lattice.

mod curl;
mod pattern;

use glam::Vec2;

pub use curl::CurlField;
pub use pattern::{NoiseClock, NoiseField, NoiseKind};

use super::random::{Id, Purpose};
use super::series::smoothstep;

/// Smooth noise in 0..1, for positive coordinates.
pub fn value_noise(p: Vec2, id: Id) -> f32 {
    let corner = |x: u32, y: u32| id.child(p.x as u32 + x).child(p.y as u32 + y).unit(Purpose::Texture);
    let (across, down) = (smoothstep(0.0, 1.0, p.x.fract()), smoothstep(0.0, 1.0, p.y.fract()));
    let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * across;
    row(0) + (row(1) - row(0)) * down
}

/// Noise in −1..1 along a row of numbered points, straight between crests that lie `wavelength` points apart.
pub fn zigzag_noise(number: i64, wavelength: i64, id: Id) -> f32 {
    let crest = |crest: i64| id.child(crest as u32).unit_nth(Purpose::Jitter, wavelength as u32) * 2.0 - 1.0;
    let (last, share) = (number.div_euclid(wavelength), number.rem_euclid(wavelength) as f32 / wavelength as f32);
    crest(last) + (crest(last + 1) - crest(last)) * share
}
pub use pattern::Noise;
