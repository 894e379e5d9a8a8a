//! A layer's own position, angle, scale and tilt over time.

use glam::Vec2;

use super::motion::Motion;
use crate::math::random::Id;
use crate::math::{Keys, Pose, Time, unit};
use crate::preset;

/// A plane that is seen edge on keeps this much of its height, so that a place on the canvas still has one in it.
const LEAST_FORESHORTENING: f32 = 1e-3;

#[derive(Clone)]
pub struct Transform {
    motion: Motion,
    angle: Keys<f64>,
    scale: Keys<Vec2>,
    pub tilt: Option<Keys<f64>>,
}

impl Transform {
    pub fn new(motion: Motion, layer: &preset::Layer) -> Self {
        let preset::Common { angle, scale, tilt, .. } = &layer.common;
        Self {
            motion,
            angle: angle.clone(),
            scale: scale.map(|axes| axes.0),
            tilt: layer.is_tilted().then(|| tilt.clone()),
        }
    }

    /// Here and below, each `copy` wiggles in its own way.
    pub fn at(&self, time: Time, copy: Id) -> Pose {
        let upright = self.upright(time, copy);
        let Some(tilt) = &self.tilt else { return upright };
        let height = unit(tilt.for_copy(time.seconds(), copy) as f32).x;
        let leaning =
            Pose::new(upright.position, 0.0, Vec2::new(1.0, height.abs().max(LEAST_FORESHORTENING).copysign(height)));
        leaning.then(&Pose { position: Vec2::ZERO, ..upright })
    }

    /// Without its tilt.
    pub fn upright(&self, time: Time, copy: Id) -> Pose {
        let seconds = time.seconds();
        Pose::new(
            self.position(time, copy),
            self.angle.for_copy(seconds, copy) as f32,
            self.scale.for_copy(seconds, copy),
        )
    }

    pub fn position(&self, time: Time, copy: Id) -> Vec2 {
        self.motion.for_copy(time.seconds(), copy)
    }

    pub fn stays_put(&self) -> bool {
        matches!(&self.motion, Motion::Keys(keys) if keys.is_constant())
    }

    pub fn is_still(&self) -> bool {
        self.stays_put()
            && self.angle.is_constant()
            && self.scale.is_constant()
            && self.tilt.iter().all(Keys::is_constant)
    }

    /// The times at which what this carries may jump or turn sharply.
    pub fn corners(&self) -> impl Iterator<Item = Time> {
        let keys = self.angle.places().chain(self.scale.places()).chain(self.tilt.iter().flat_map(Keys::places));
        self.motion.corners().into_iter().chain(keys).map(Time::from_seconds)
    }

    pub fn largest_scale(&self) -> f32 {
        self.scale.values().map(|scale| scale.abs().max_element()).fold(0.0, f32::max)
    }
}
