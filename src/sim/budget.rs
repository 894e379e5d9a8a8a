//! The limits on a simulation, met as early as they can be foreseen.

use std::time::Instant;

use super::world::{Window, World};
use crate::error::{Error, Result, within_limit};
use crate::limits;
use crate::math::Time;
use crate::math::simd::LANES;
use crate::scene::{Host, Layer, Scene};

/// The work on the way to one frame, counted in steps of one particle.
#[derive(Default)]
pub struct Budget {
    spent: u64,
    /// On the last window and on the one before. One burst is no sign of more to come.
    recent: [u64; 2],
    /// A simulation that only looks ahead has this in place of the limits on its work.
    deadline: Option<Instant>,
}

impl Budget {
    pub fn until(deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..Self::default() }
    }

    /// Starts on a frame that lies so many `steps` ahead.
    pub fn start_frame(&mut self, steps: u64) -> Result<()> {
        self.spent = 0;
        let steps = if self.deadline.is_some() { 0 } else { steps };
        within_limit(steps, limits::STEPS, || format!("{steps} simulation steps on the way to one frame"))
    }

    /// Counts the `work` of a `window`, and what is sure to follow up to the step `last`. No layer on the canvas gives
    /// birth after `last_birth`.
    pub fn spend(&mut self, work: u64, window: &Window, world: &World, last: i64, last_birth: Time) -> Result<()> {
        if let Some(deadline) = self.deadline {
            return if Instant::now() < deadline { Ok(()) } else { Err(Error::Interrupted) };
        }
        (self.spent, self.recent) = (self.spent + work, [work, self.recent[0]]);
        let scene = world.scene;
        let steps_until = |time: Time| (scene.steps.index(time).min(last) - window.steps.end).max(0) as u64;
        let could_pass = self.spent + world.living(window.from) * steps_until(Time::NEVER) > limits::PARTICLE_STEPS;
        // Until this much is done, particles that can die early get the benefit of the doubt.
        let is_settled = self.spent > limits::PARTICLE_STEPS / 100;
        let flying = scene.emitters.iter().filter(|&&layer| {
            could_pass && scene.emitter(layer).forces.as_ref().is_some_and(|forces| is_settled || !forces.can_kill())
        });
        let packs = flying.flat_map(|&layer| world.packs(layer));
        let for_the_living = packs.map(|pack| steps_until(pack.last_death) * LANES as u64).sum::<u64>();
        let pace = self.recent[0].min(self.recent[1]) / (window.steps.end - window.steps.start) as u64;
        let for_births = if is_settled { pace * steps_until(last_birth) } else { 0 };
        within_limit(self.spent + for_the_living.max(for_births), limits::PARTICLE_STEPS, || {
            "particle steps on the way to one frame".into()
        })
    }
}

/// Refuses a `time` at which the rates alone make too many particles, without simulating up to it.
pub fn foresee(scene: &Scene, time: Time) -> Result<()> {
    let mut alive = 0;
    for &index in &scene.emitters {
        let layer = &scene.layers[index];
        if layer.placement.host == Host::Canvas {
            alive += scene.emitter(index).fewest_alive(time - layer.placement.delay);
            within_live_particles(alive, layer)?;
        }
    }
    Ok(())
}

pub fn within_live_particles(count: u64, layer: &Layer) -> Result<()> {
    within_limit(count, limits::LIVE_PARTICLES, || format!("with {}, the live particles", layer.label))
}
