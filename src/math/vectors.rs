//! Sixteen points or directions at once.

use std::ops::{Add, Mul, Sub};

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::series::{Drag, unit};
use super::simd::{LANES, Lanes, load, splat};

#[derive(Clone, Copy)]
pub struct Vectors<S: Simd> {
    pub x: Lanes<S>,
    pub y: Lanes<S>,
}

/// [`Vectors`] as they are kept in memory.
#[derive(Clone, Copy, Default)]
pub struct VectorArray {
    pub x: [f32; LANES],
    pub y: [f32; LANES],
}

impl VectorArray {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x[lane], self.y[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec2) {
        (self.x[lane], self.y[lane]) = (vector.x, vector.y);
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vectors<S> {
        Vectors { x: load(simd, &self.x), y: load(simd, &self.y) }
    }
}

/// Evaluates a `Vec2` expression for each lane, in a loop that the compiler vectorises.
macro_rules! vectorwise {
    ($simd:expr, $lane:ident => $value:expr) => {{
        let mut vectors = $crate::math::vectors::VectorArray::default();
        for $lane in 0..$crate::math::simd::LANES {
            vectors.set($lane, $value);
        }
        vectors.load($simd)
    }};
}
pub(crate) use vectorwise;

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec2) -> Self {
        Self { x: splat(simd, vector.x), y: splat(simd, vector.y) }
    }

    /// The unit vectors at `degrees`.
    #[inline(always)]
    pub fn unit(degrees: Lanes<S>) -> Self {
        let each = degrees.to_array();
        vectorwise!(degrees.simd, lane => unit(each[lane]))
    }

    #[inline(always)]
    pub fn store(self) -> VectorArray {
        VectorArray { x: self.x.to_array(), y: self.y.to_array() }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes<S> {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Lanes<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn length(self) -> Lanes<S> {
        self.dot(self).sqrt()
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * (1.0 / self.length().max(1e-12))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs() }
    }

    /// To the nearest whole numbers, with halves going up.
    #[inline(always)]
    pub fn rounded(self) -> Self {
        Self { x: (self.x + 0.5).floor(), y: (self.y + 0.5).floor() }
    }

    /// Shortened where they are longer than `length`.
    #[inline(always)]
    pub fn at_most(self, length: Lanes<S>) -> Self {
        self * (length / self.length().max(1e-12)).min(1.0)
    }

    /// These where `mask` is set, and `others` elsewhere.
    #[inline(always)]
    pub fn chosen(self, mask: mask32x16<S>, others: Self) -> Self {
        Self { x: mask.select(self.x, others.x), y: mask.select(self.y, others.y) }
    }

    /// Through an affine map: a factor on x, one on y, and a shift.
    #[inline(always)]
    pub fn mapped(self, [per_x, per_y, shift]: [Vec2; 3]) -> Self {
        Self { x: self.x * per_x.x + shift.x + self.y * per_y.x, y: self.x * per_x.y + shift.y + self.y * per_y.y }
    }

    /// A quarter turn clockwise.
    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// Turned by the angle of the unit vectors `by`.
    #[inline(always)]
    pub fn rotated(self, by: Self) -> Self {
        self * by.x + self.perp() * by.y
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Sub<Vec2> for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Vec2) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<Lanes<S>> for Vectors<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Lanes<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

impl<S: Simd> Drag<Lanes<S>> {
    #[inline(always)]
    pub fn over_lanes(seconds: Lanes<S>, drag: Option<Lanes<S>>) -> Self {
        let simd = seconds.simd;
        let Some(drag) = drag else {
            return Self { decay: splat(simd, 1.0), coast: seconds, fall: seconds * 0.5 * seconds };
        };
        let (seconds, drag) = (seconds.to_array(), drag.to_array());
        let [mut decay, mut coast, mut fall] = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            Drag { decay: decay[lane], coast: coast[lane], fall: fall[lane] } = Drag::over(seconds[lane], drag[lane]);
        }
        Self { decay: load(simd, &decay), coast: load(simd, &coast), fall: load(simd, &fall) }
    }
}
