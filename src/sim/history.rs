//! How far back the past matters, which lets a late frame be rendered without all that came before.

use crate::math::Time;
use crate::scene::{Content, Host, Scene};

/// A velocity is measured over this long.
pub const MOMENT: Time = Time::fraction(1000);

pub struct History {
    /// For each particle layer: how long a place that a particle has been can still be looked up.
    pub lookback: Vec<Time>,
    /// For each particle layer: how long after a birth anything can show that stems from it.
    pub influence: Vec<Time>,
    /// Nothing is born before this.
    earliest: Time,
    /// No layer on the canvas gives birth after this.
    pub last_birth: Time,
}

impl History {
    pub fn new(scene: &Scene) -> Self {
        // Measuring the velocity of what a particle carries looks a moment back.
        let mut lookback = vec![MOMENT; scene.layers.len()];
        for layer in &scene.layers {
            if let (Host::Particles(host), Content::Trail(trail)) = (layer.placement.host, &layer.content) {
                lookback[host] = lookback[host].max(trail.lifetime + trail.quad_time() * 2);
            }
        }
        // Until a layer's turn comes, this holds only what outlasts the particle's death.
        let mut influence = lookback.clone();
        let (mut earliest, mut last_birth) = (Time::NEVER, Time::ALWAYS);
        for &index in scene.emitters.iter().rev() {
            let (placement, emitter) = (&scene.layers[index].placement, scene.emitter(index));
            let lifetime = emitter.longest_life();
            let fired = emitter.on_death.iter().chain(&emitter.on_collide).filter_map(|&target| {
                let layer = &scene.layers[target];
                Some(layer.placement.delay + layer.emitter()?.schedule.end() + influence[target])
            });
            let counts_distance = emitter.schedule.spacing.is_some() && placement.host == Host::Canvas;
            let never_fades =
                emitter.erodes() || emitter.max_particles.is_some() || (counts_distance && placement.period.is_none());
            // Only a layer in a clip can have such a long memory in a loop.
            let forever = if scene.period.is_some() { scene.clips.intro.max(scene.clips.outro) } else { Time::NEVER };
            let after_death = fired.fold(influence[index], Time::max);
            influence[index] = if never_fades { forever } else { (lifetime + after_death).min(Time::NEVER) };
            match placement.host {
                Host::Canvas => {
                    earliest = earliest.min(placement.delay + emitter.schedule.start);
                    last_birth = last_birth.max(placement.delay + emitter.schedule.end());
                }
                Host::Particles(host) => {
                    influence[host] = influence[host].max(influence[index]);
                    if emitter.local {
                        lookback[host] = lookback[host].max(lifetime + lookback[index]);
                    }
                }
                Host::Events => {}
            }
        }
        if scene.period.is_some() {
            (earliest, last_birth) = (Time::ALWAYS, Time::NEVER);
        }
        Self { lookback, influence, earliest, last_birth }
    }

    /// Where a simulation has to start for the picture at `time` to be right.
    pub fn start_for(&self, time: Time) -> Time {
        let longest = self.influence.iter().copied().fold(Time::ZERO, Time::max);
        (time - longest).max(self.earliest).min(time)
    }
}
