//! A layer's own position, angle and scale over time.

use glam::Vec2;

use super::motion::Motion;
use crate::math::{Keys, Pose, Time};
use crate::preset;

#[derive(Clone)]
pub struct Transform {
    motion: Motion,
    angle: Keys<f64>,
    scale: Keys<Vec2>,
}

impl Transform {
    pub fn new(motion: Motion, layer: &preset::Common) -> Self {
        Self { motion, angle: layer.angle.clone(), scale: layer.scale.map(|axes| axes.0) }
    }

    pub fn at(&self, time: Time) -> Pose {
        let seconds = time.seconds();
        Pose::new(self.motion.at(seconds), self.angle.at(seconds) as f32, self.scale.at(seconds))
    }

    pub fn position(&self, time: Time) -> Vec2 {
        self.motion.at(time.seconds())
    }

    pub fn stays_put(&self) -> bool {
        matches!(&self.motion, Motion::Keys(keys) if keys.is_constant())
    }

    pub fn is_still(&self) -> bool {
        self.stays_put() && self.angle.is_constant() && self.scale.is_constant()
    }

    /// The times at which what this carries may jump or turn sharply.
    pub fn corners(&self) -> impl Iterator<Item = Time> {
        self.motion.corners().into_iter().chain(self.angle.places()).chain(self.scale.places()).map(Time::from_seconds)
    }

    pub fn largest_scale(&self) -> f32 {
        self.scale.values().map(|scale| scale.abs().max_element()).fold(0.0, f32::max)
    }
}
