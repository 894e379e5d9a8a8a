//! Particles in a tilted plane. They move within it, and what gravity and the air add stays upright.

use fearless_simd::prelude::*;
use glam::Vec2;

use crate::math::simd::LANES;
use crate::math::vectors::{VectorArray, Vectors};
use crate::math::{Horizon, Pose};

/// The plane of each of a pack's particles, as it lay at their birth.
#[derive(Default)]
pub struct Plane {
    pub horizons: [Horizon; LANES],
    /// What the tilt makes of the unit vectors along x and y, and what it makes them of.
    squash: [VectorArray; 2],
    unsquash: [VectorArray; 2],
}

impl Plane {
    /// For an emitter that has the pose `tilted`, and would otherwise be `upright`.
    pub fn set_tilt(&mut self, lane: usize, tilted: &Pose, upright: &Pose) {
        for (axis, unit) in Vec2::AXES.into_iter().enumerate() {
            self.squash[axis].set(lane, tilted.vector(upright.local_vector(unit)));
            self.unsquash[axis].set(lane, upright.vector(tilted.local_vector(unit)));
        }
    }
}

/// `vectors` of a plane, if there is one, as they are seen.
#[inline(always)]
pub fn squashed<S: Simd>(plane: Option<&Plane>, vectors: Vectors<S>) -> Vectors<S> {
    if let Some(plane) = plane { transformed(&plane.squash, vectors) } else { vectors }
}

/// The reverse of [`squashed`].
#[inline(always)]
pub fn unsquashed<S: Simd>(plane: Option<&Plane>, vectors: Vectors<S>) -> Vectors<S> {
    if let Some(plane) = plane { transformed(&plane.unsquash, vectors) } else { vectors }
}

/// `vectors` turned within the plane `by` these unit vectors.
#[inline(always)]
pub fn turned<S: Simd>(plane: Option<&Plane>, vectors: Vectors<S>, by: Vectors<S>) -> Vectors<S> {
    squashed(plane, unsquashed(plane, vectors).rotated(by))
}

#[inline(always)]
fn transformed<S: Simd>([right, down]: &[VectorArray; 2], Vectors { x, y }: Vectors<S>) -> Vectors<S> {
    right.load(x.simd) * x + down.load(x.simd) * y
}
