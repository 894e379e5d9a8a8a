//! Red, green and blue side by side in one number, so that one sum or product serves all three.

use std::ops::{Add, Sub};

use super::palette::Rgb;

const BITS: u32 = 21;
const FIELD: u64 = (1 << BITS) - 1;

/// No channel may be negative, or in a dot product above 800.
#[derive(Clone, Copy)]
pub struct PackedRgb(u64);

impl PackedRgb {
    const fn new(r: u64, g: u64, b: u64) -> Self {
        Self(r | g << BITS | b << (2 * BITS))
    }

    pub const fn splat(value: u64) -> Self {
        Self::new(value, value, value)
    }

    pub fn of([r, g, b]: Rgb) -> Self {
        Self::new(r.into(), g.into(), b.into())
    }

    /// So many sixteenths of it, rounded to nearest.
    pub fn sixteenths(self, count: u64) -> Self {
        Self((self.0 * count + Self::splat(8).0) >> 4 & Self::splat(FIELD >> 4).0)
    }

    pub fn reversed(self) -> Self {
        Self::new(self.0 >> (2 * BITS), self.0 >> BITS & FIELD, self.0 & FIELD)
    }

    /// The dot product with a colour that is [`Self::reversed`], which is the middle term of their product.
    pub fn dot(self, reversed: Self) -> i64 {
        (self.0.wrapping_mul(reversed.0) >> (2 * BITS) & FIELD) as i64
    }
}

impl Add for PackedRgb {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for PackedRgb {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn channels_stay_apart_up_to_their_limit() {
        for [r, g, b] in [[800, 800, 800], [0, 800, 1], [37, 0, 512]] {
            let color = PackedRgb::new(r, g, b);
            assert_eq!(color.dot(PackedRgb::new(800, 799, 798).reversed()) as u64, 800 * r + 799 * g + 798 * b);
            assert_eq!(color.sixteenths(3).0, PackedRgb::new((3 * r + 8) / 16, (3 * g + 8) / 16, (3 * b + 8) / 16).0);
        }
    }
}
