//! The line that parts a plane's far half from its near half.

use glam::Vec2;

use super::pose::Pose;

#[derive(Clone, Copy, Default)]
pub struct Horizon {
    pub point: Vec2,
    /// Towards the near half. It is zero for what has one depth all over.
    pub normal: Vec2,
    /// The depth at `point`.
    pub bias: f32,
}

impl Horizon {
    /// Through `point`, along the x axis of the `frame` that this is in.
    pub fn through(point: Vec2, frame: &Pose) -> Self {
        Self { point: frame.point(point), normal: frame.axis.perp() * frame.scale.y.signum(), bias: 0.0 }
    }

    pub fn everywhere(depth: f32) -> Self {
        Self { bias: depth, ..Self::default() }
    }

    /// Negative in the far half.
    pub fn depth(&self, place: Vec2) -> f32 {
        self.normal.dot(place - self.point) + self.bias
    }
}
