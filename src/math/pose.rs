//! Where a layer or a particle is.

use glam::Vec2;

use super::unit;

/// Scales, then rotates, then moves. Nested poses never shear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec2,
    /// Degrees.
    pub angle: f32,
    /// The unit vector at `angle`.
    pub axis: Vec2,
    pub scale: Vec2,
}

impl Pose {
    pub const IDENTITY: Self = Self { position: Vec2::ZERO, angle: 0.0, axis: Vec2::X, scale: Vec2::ONE };

    pub fn new(position: Vec2, angle: f32, scale: Vec2) -> Self {
        Self { position, angle, axis: if angle == 0.0 { Vec2::X } else { unit(angle) }, scale }
    }

    /// The pose of something that has the pose `inner` within this one.
    pub fn then(&self, inner: &Self) -> Self {
        Self::new(self.point(inner.position), self.angle + self.handedness() * inner.angle, self.scale * inner.scale)
    }

    /// −1 in a mirror, and otherwise 1.
    #[inline(always)]
    pub fn handedness(&self) -> f32 {
        if self.scale.x * self.scale.y < 0.0 { -1.0 } else { 1.0 }
    }

    /// A direction within this pose, as seen from outside.
    #[inline(always)]
    pub fn turn(&self, degrees: f32) -> f32 {
        self.angle + self.handedness() * degrees + if self.scale.x < 0.0 { 180.0 } else { 0.0 }
    }

    #[inline(always)]
    pub fn point(&self, local: Vec2) -> Vec2 {
        self.position + self.vector(local)
    }

    #[inline(always)]
    pub fn vector(&self, local: Vec2) -> Vec2 {
        self.axis.rotate(local * self.scale)
    }

    #[inline(always)]
    pub fn local_point(&self, world: Vec2) -> Vec2 {
        self.local_vector(world - self.position)
    }

    #[inline(always)]
    pub fn local_vector(&self, world: Vec2) -> Vec2 {
        let inverse = |scale: f32| if scale == 0.0 { 0.0 } else { 1.0 / scale };
        Vec2::new(world.dot(self.axis) * inverse(self.scale.x), self.axis.perp_dot(world) * inverse(self.scale.y))
    }

    /// The factor on sizes and widths, which have no direction.
    #[inline(always)]
    pub fn magnification(&self) -> f32 {
        (self.scale.x * self.scale.y).abs().sqrt()
    }
}
