//! Trigonometry and exponentials as branch-free series, which the compiler can spread over SIMD lanes.

use std::f32::consts::{LN_2, LOG2_E, TAU};

use std::ops::{Add, Mul};

use glam::Vec2;

/// Adding and then subtracting this rounds to a whole number, which the sum's low bits also hold.
pub const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
fn polynomial<const N: usize>(x: f32, lowest_first: [f32; N]) -> f32 {
    let mut sum = lowest_first[N - 1];
    for i in (0..N - 1).rev() {
        sum = sum * x + lowest_first[i];
    }
    sum
}

pub fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The unit vector at `degrees`. Exact at right angles.
#[inline(always)]
pub fn unit(degrees: f32) -> Vec2 {
    let shifted = degrees * (1.0 / 90.0) + ROUNDER;
    let quarters = shifted.to_bits();
    let x = (degrees - (shifted - ROUNDER) * 90.0).clamp(-46.0, 46.0) * (TAU / 360.0);
    let sin = x * polynomial(x * x, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0]);
    let cos = polynomial(x * x, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40320.0]);
    let (x, y) = if quarters & 1 == 0 { (cos, sin) } else { (-sin, cos) };
    if quarters & 2 == 0 { Vec2::new(x, y) } else { Vec2::new(-x, -y) }
}

/// The direction of `(x, y)` in turns, from 0 up to 1.
#[inline(always)]
pub fn turns(x: f32, y: f32) -> f32 {
    let steep = y.abs() > x.abs();
    let (short, long) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // The series converges quickly only near zero, so large slopes are measured from the diagonal.
    let diagonal = short > 0.414 * long;
    let (rise, run, base) = if diagonal { (short - long, short + long, 0.125) } else { (short, long, 0.0) };
    let slope = rise / (run + 1e-30);
    let series = polynomial(slope * slope, [1.0, -1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0]);
    let octant = base + slope * series * (1.0 / TAU);
    let quadrant = if steep { 0.25 - octant } else { octant };
    let half = if x < 0.0 { 0.5 - quadrant } else { quadrant };
    if y < 0.0 { 1.0 - half } else { half }
}

/// The direction of `vector` in degrees, from 0 up to 360.
#[inline(always)]
pub fn heading(vector: Vec2) -> f32 {
    turns(vector.x, vector.y) * 360.0
}

/// The exact solution of dv/dt = a − drag × v over some time, for one particle or for sixteen.
#[derive(Clone, Copy)]
pub struct Drag<F> {
    /// The share of a velocity that is left.
    pub decay: F,
    /// Distance covered per unit of starting velocity; also velocity gained per unit of acceleration.
    pub coast: F,
    /// Distance covered per unit of acceleration.
    pub fall: F,
}

impl<F: Copy> Drag<F> {
    /// What becomes of a position and a velocity under no force.
    #[inline(always)]
    pub fn coasted<V: Copy + Add<Output = V> + Mul<F, Output = V>>(&self, position: V, velocity: V) -> (V, V) {
        (position + velocity * self.coast, velocity * self.decay)
    }

    /// Adds what `gravity` does in that time to a position and a velocity that have [`Self::coasted`].
    #[inline(always)]
    pub fn fallen<V: Copy + Add<Output = V> + Mul<F, Output = V>>(
        &self,
        (position, velocity): (V, V),
        gravity: V,
    ) -> (V, V) {
        (position + gravity * self.fall, velocity + gravity * self.coast)
    }
}

impl Drag<f32> {
    #[inline(always)]
    pub fn none(seconds: f32) -> Self {
        Self { decay: 1.0, coast: seconds, fall: 0.5 * seconds * seconds }
    }

    #[inline(always)]
    pub fn over(seconds: f32, drag: f32) -> Self {
        let x = drag * seconds;
        let decay = exp_negative(x);
        let inverse = 1.0 / (x + 1e-30);
        let coast = (1.0 - decay) * inverse;
        // The closed forms cancel to noise for small x, where a series serves.
        let near = polynomial(-x, [0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0]);
        let (coast, fall) = if x < 0.4 { (1.0 - x * near, near) } else { (coast, (1.0 - coast) * inverse) };
        Self { decay, coast: coast * seconds, fall: fall * seconds * seconds }
    }
}

/// e to the power of −x, for x from 0.
#[inline(always)]
fn exp_negative(x: f32) -> f32 {
    // Stopping at 2^-40 keeps later products clear of slow subnormal numbers.
    let power = (-x * LOG2_E).clamp(-40.0, 0.0);
    let shifted = power + ROUNDER;
    let rest = (power - (shifted - ROUNDER)) * LN_2;
    let whole = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    whole * polynomial(rest, [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_agree_with_libm() {
        for tenths in -7200..7200 {
            let degrees = tenths as f32 / 10.0;
            let (sin, cos) = libm::sincos(f64::from(degrees).to_radians());
            assert!(unit(degrees).distance(Vec2::new(cos as f32, sin as f32)) < 1e-6, "{degrees}");
            let error = (heading(Vec2::new(cos as f32, sin as f32)) - degrees).rem_euclid(360.0);
            assert!(error.min(360.0 - error) < 1e-3, "{degrees}");
        }
        assert_eq!(unit(270.0), Vec2::NEG_Y);
    }

    #[test]
    fn drag_agrees_with_the_closed_form() {
        for drag in [1e-4, 0.01, 0.19, 0.21, 1.0, 7.0, 500.0] {
            let ours = Drag::over(2.0, drag as f32);
            let coast = -libm::expm1(-2.0 * drag) / drag;
            assert!((f64::from(ours.coast) / coast - 1.0).abs() < 1e-5, "{drag}");
            assert!((f64::from(ours.fall) / ((2.0 - coast) / drag) - 1.0).abs() < 1e-5, "{drag}");
        }
    }
}
