//! A current that swirls without gathering particles anywhere: the curl of gradient noise.

use glam::Vec2;

use crate::math::random::Id;
use crate::math::series::{ROUNDER, unit};

/// The lattice is tilted, so that its rows do not show as level streams.
const TILT: Vec2 = Vec2::new(0.8, 0.6);

/// The field at one instant.
#[derive(Clone, Copy)]
pub struct CurlField {
    id: Id,
    per_pixel: Vec2,
    /// How far each gradient has turned, one way or the other. Turning is what lets the field loop.
    turn: Vec2,
}

impl CurlField {
    pub fn new(id: Id, size: f32, cycles: f64) -> Self {
        Self { id, per_pixel: TILT / size, turn: unit(((cycles - cycles.floor()) * 360.0) as f32) }
    }

    /// A velocity whose length is typically 1.
    #[inline(always)]
    pub fn at(&self, position: Vec2) -> Vec2 {
        let point = self.per_pixel.rotate(position).clamp(Vec2::splat(-4e6), Vec2::splat(4e6));
        let shifted = point - 0.5 + ROUNDER;
        let (column, row, within) = (shifted.x.to_bits(), shifted.y.to_bits(), point - (shifted - ROUNDER));
        let weight = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
        let weight_slope = 30.0 * within * within * (within - 1.0) * (within - 1.0);

        let top = [self.corner(column, row, within), self.corner(column + 1, row, within - Vec2::X)];
        let bottom = [self.corner(column, row + 1, within - Vec2::Y), self.corner(column + 1, row + 1, within - 1.0)];
        let (top, bottom) =
            (blend(top, weight.x, Vec2::X * weight_slope), blend(bottom, weight.x, Vec2::X * weight_slope));
        let (_, slope) = blend([top, bottom], weight.y, Vec2::Y * weight_slope);
        Vec2::new(TILT.x, -TILT.y).rotate(slope.perp())
    }

    /// The height and slope of a lattice point's plane, at `offset` from it.
    #[inline(always)]
    fn corner(&self, column: u32, row: u32, offset: Vec2) -> (f32, Vec2) {
        let bits = self.id.child(column ^ row.wrapping_mul(0x2C1B_3C6D)).bits() as i32;
        let gradient = Vec2::new((bits >> 16) as f32, (bits << 16 >> 16) as f32) * (1.5 / 32768.0);
        let slope = Vec2::new(self.turn.x, if bits & 1 == 0 { self.turn.y } else { -self.turn.y }).rotate(gradient);
        (slope.dot(offset), slope)
    }
}

/// Mixes two heights, and their slopes by the product rule.
#[inline(always)]
fn blend([(low, low_slope), (high, high_slope)]: [(f32, Vec2); 2], weight: f32, weight_slope: Vec2) -> (f32, Vec2) {
    (low + (high - low) * weight, low_slope + (high_slope - low_slope) * weight + weight_slope * (high - low))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_current_neither_gathers_nor_spreads_and_runs_at_about_unit_speed() {
        let current = CurlField::new(Id::default(), 50.0, 0.3);
        let places = || (0..4000).map(|n| Vec2::new((n % 80) as f32 * 13.7 - 300.0, (n / 80) as f32 * 17.3 - 200.0));
        for place in places() {
            let change = |axis: Vec2| (current.at(place + axis * 0.1) - current.at(place - axis * 0.1)).dot(axis) / 0.2;
            assert!((change(Vec2::X) + change(Vec2::Y)).abs() < 2e-3, "{place}");
        }
        let mean_speed = places().map(|place| current.at(place).length()).sum::<f32>() / 4000.0;
        assert!((0.85..1.15).contains(&mean_speed), "{mean_speed}");
    }
}
