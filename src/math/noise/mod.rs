//! Smooth randomness, from values or gradients on a lattice.

mod curl;
mod pattern;

use glam::Vec2;

pub use curl::CurlField;
pub use pattern::{Noise, NoiseClock, NoiseField, NoiseKind};

use super::random::{Id, Purpose};
use super::series::smoothstep;

/// Smooth noise in 0..1, on a square from the origin.
pub struct ValueNoise {
    /// By row and then column.
    corners: Vec<Vec<f32>>,
}

impl ValueNoise {
    pub fn new(side: f32, id: Id) -> Self {
        let points = || 0..side as u32 + 2;
        Self {
            corners: points()
                .map(|y| points().map(|x| id.child(x).child(y).unit(Purpose::Texture)).collect())
                .collect(),
        }
    }

    #[inline]
    pub fn at(&self, p: Vec2) -> f32 {
        let (cell, share) = (p.as_ivec2(), p - p.as_ivec2().as_vec2());
        let corner = |x: i32, y: i32| self.corners[(cell.y + y) as usize][(cell.x + x) as usize];
        let (across, down) = (smoothstep(0.0, 1.0, share.x), smoothstep(0.0, 1.0, share.y));
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * across;
        row(0) + (row(1) - row(0)) * down
    }
}

/// Noise in −1..1 along a row of numbered points, straight between crests that lie `wavelength` points apart.
pub fn zigzag_noise(number: i64, wavelength: i64, id: Id) -> f32 {
    let crest = |crest: i64| id.child(crest as u32).unit_nth(Purpose::Jitter, wavelength as u32) * 2.0 - 1.0;
    let (last, share) = (number.div_euclid(wavelength), number.rem_euclid(wavelength) as f32 / wavelength as f32);
    crest(last) + (crest(last + 1) - crest(last)) * share
}
