//! The camera, and what it makes of the canvas at one instant.

use glam::Vec2;

use super::motion::Motion;
use crate::math::{Horizon, Keys, Pose, Time};

pub struct Camera {
    pub position: Motion,
    pub angle: Keys<f64>,
    pub zoom: Keys<f64>,
    /// Of the canvas.
    pub center: Vec2,
    /// In pixel art it moves by whole pixels, so that things do not jostle each other as they snap.
    pub snaps: bool,
}

/// From the canvas's units to the same units in the picture.
#[derive(Clone, Copy, Default)]
pub struct Viewpoint(pub Option<Pose>);

impl Camera {
    pub fn at(&self, time: Time) -> Viewpoint {
        let seconds = time.seconds();
        let zoom = (self.zoom.at(seconds) as f32).max(1e-3);
        let turned = Pose::new(Vec2::ZERO, -self.angle.at(seconds) as f32, Vec2::splat(zoom));
        let position = self.center - turned.vector(self.position.at(seconds));
        Viewpoint(Some(Pose { position: if self.snaps { position.round() } else { position }, ..turned }))
    }

    pub fn largest_zoom(&self) -> f32 {
        self.zoom.values().fold(0.0, f64::max) as f32
    }
}

impl Viewpoint {
    pub fn pose(&self, pose: Pose) -> Pose {
        self.0.map_or(pose, |view| view.then(&pose))
    }

    #[inline]
    pub fn point(&self, point: Vec2) -> Vec2 {
        self.0.map_or(point, |view| view.point(point))
    }

    pub fn vector(&self, vector: Vec2) -> Vec2 {
        self.0.map_or(vector, |view| view.vector(vector))
    }

    pub fn horizon(&self, horizon: Horizon) -> Horizon {
        Horizon { point: self.point(horizon.point), normal: self.vector(horizon.normal), ..horizon }
    }

    pub fn zoom(&self) -> f32 {
        self.0.map_or(1.0, |view| view.scale.x)
    }

    /// The degrees that things are turned by.
    pub fn angle(&self) -> f32 {
        self.0.map_or(0.0, |view| view.angle)
    }
}
