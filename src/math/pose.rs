//! Where a layer or a particle is.

use glam::Vec2;

use super::series::{heading, unit};

/// An affine transform, held as the steps that make it: scale, shear, rotate, move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec2,
    /// Degrees.
    pub angle: f32,
    /// The unit vector at `angle`.
    pub axis: Vec2,
    pub scale: Vec2,
    /// What x gains for each unit of scaled y. It arises where a layer is turned within one that is squashed.
    pub shear: f32,
}

impl Pose {
    pub const IDENTITY: Self = Self { position: Vec2::ZERO, angle: 0.0, axis: Vec2::X, scale: Vec2::ONE, shear: 0.0 };

    pub fn new(position: Vec2, angle: f32, scale: Vec2) -> Self {
        Self { position, angle, axis: if angle == 0.0 { Vec2::X } else { unit(angle) }, scale, shear: 0.0 }
    }

    /// The pose of something that has the pose `inner` within this one.
    pub fn then(&self, inner: &Self) -> Self {
        let position = self.point(inner.position);
        let commutes = self.scale.x.abs() == self.scale.y.abs() || inner.axis.y == 0.0;
        if commutes && self.shear == 0.0 && inner.shear == 0.0 {
            // Adding the angles keeps right angles and whole turns exact.
            return Self::new(position, self.angle + self.handedness() * inner.angle, self.scale * inner.scale);
        }
        Self::from_axes(position, self.vector(inner.vector(Vec2::X)), self.vector(inner.vector(Vec2::Y)))
    }

    /// The pose that takes the unit vectors to `right` and `down`.
    fn from_axes(position: Vec2, right: Vec2, down: Vec2) -> Self {
        // A plane that is squashed quite flat keeps a sliver of height, for the shear to act on.
        const LEAST_HEIGHT: f32 = 1e-6;
        let axis = right.try_normalize().unwrap_or_else(|| -down.normalize_or(Vec2::Y).perp());
        let (lean, height) = (axis.dot(down), axis.perp_dot(down));
        let height = height.abs().max(lean.abs() * LEAST_HEIGHT).copysign(height);
        let shear = if height == 0.0 { 0.0 } else { lean / height };
        Self { position, angle: heading(axis), axis, scale: Vec2::new(right.length(), height), shear }
    }

    /// −1 in a mirror, and otherwise 1.
    #[inline(always)]
    pub fn handedness(&self) -> f32 {
        if self.scale.x * self.scale.y < 0.0 { -1.0 } else { 1.0 }
    }

    /// A direction within this pose, as seen from outside by something that is not squashed with it.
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
        let scaled = local * self.scale;
        self.axis.rotate(Vec2::new(scaled.x + self.shear * scaled.y, scaled.y))
    }

    /// A direction that is at right angles to a surface, as seen from outside. Its length means nothing.
    pub fn normal(&self, local: Vec2) -> Vec2 {
        let scaled = local / self.scale;
        self.axis.rotate(Vec2::new(scaled.x, scaled.y - self.shear * scaled.x))
    }

    #[inline(always)]
    pub fn local_point(&self, world: Vec2) -> Vec2 {
        self.local_vector(world - self.position)
    }

    #[inline(always)]
    pub fn local_vector(&self, world: Vec2) -> Vec2 {
        let inverse = |scale: f32| if scale == 0.0 { 0.0 } else { 1.0 / scale };
        let (along, across) = (world.dot(self.axis), self.axis.perp_dot(world));
        Vec2::new((along - self.shear * across) * inverse(self.scale.x), across * inverse(self.scale.y))
    }

    /// The factor on sizes and widths, which have no direction.
    #[inline(always)]
    pub fn magnification(&self) -> f32 {
        (self.scale.x * self.scale.y).abs().sqrt()
    }

    /// The least and the greatest factor on a length, over all directions.
    pub fn stretch_range(&self) -> [f32; 2] {
        let (right, down) = (self.vector(Vec2::X), self.vector(Vec2::Y));
        let [even, odd] = [right - down.perp(), right + down.perp()].map(|sum| sum.length() / 2.0);
        [(even - odd).abs(), even + odd]
    }
}
