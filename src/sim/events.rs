//! Deaths and collisions that fire sub-emitters.

use std::collections::HashMap;

use glam::Vec2;

use super::collision::Hit;
use super::particle::Particle;
use super::{Sim, Window};
use crate::Result;
use crate::math::random::{Id, Purpose};
use crate::math::{Pose, Time};

/// A death or a collision that fires a layer.
pub struct Event {
    pub time: Time,
    pub serial: u64,
    pub id: Id,
    pub pose: Pose,
    pub velocity: Vec2,
    /// Zero unless it hit something.
    pub normal: Vec2,
    pub hue: [f32; 3],
}

impl Sim<'_> {
    /// Tells the layers that `source` fires of its deaths and `hits` in `window`.
    pub(super) fn raise_events(&mut self, source: usize, window: &Window, hits: &[Hit]) -> Result<()> {
        let emitter = self.scene.emitter(source);
        let hits_raise_deaths = !emitter.on_death.is_empty() && emitter.collide().is_some_and(|collide| collide.die);
        let fatal: HashMap<_, _> =
            hits.iter().filter(|_| hits_raise_deaths).map(|hit| (hit.serial, hit.normal)).collect();
        for &target in &emitter.on_death {
            let dying = self.particles(source, window.from, window.to).filter(|particle| particle.dies() < window.to);
            let deaths = dying.filter_map(|particle| {
                let event = self.event(target, particle, particle.dies(), particle.id().of(Purpose::Death))?;
                Some(Event { normal: fatal.get(&particle.serial()).copied().unwrap_or_default(), ..event })
            });
            self.fire(target, deaths.collect())?;
        }
        for &target in &emitter.on_collide {
            let collisions = hits.iter().filter_map(|hit| {
                let particle = self.particle(source, hit.serial)?;
                let event =
                    self.event(target, particle, hit.time, particle.id().of(Purpose::Collision).child(hit.nth))?;
                let pose = Pose { position: hit.position, ..event.pose };
                Some(Event { pose, velocity: hit.velocity, normal: hit.normal, ..event })
            });
            self.fire(target, collisions.collect())?;
        }
        Ok(())
    }

    /// What `particle` hands to the layer `target`, if chance has it fire.
    fn event(&self, target: usize, particle: Particle, time: Time, id: Id) -> Option<Event> {
        let layer = &self.scene.layers[target];
        (layer.emitter().is_some() && layer.placement.is_carried_by(id)).then(|| {
            let Pose { position, scale, .. } = particle.pose(time);
            Event {
                time,
                serial: 0,
                id,
                // It stands upright, so a mirror flips it from left to right.
                pose: Pose::new(position, 0.0, Vec2::new(scale.y, scale.x)),
                velocity: particle.motion(time).1,
                normal: Vec2::ZERO,
                hue: if layer.inherit_color { particle.hue(time) } else { [1.0; 3] },
            }
        })
    }

    fn fire(&mut self, target: usize, events: Vec<Event>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let population = &mut self.layers[target];
        for event in events {
            population.events.push(Event { serial: population.serials, ..event });
            population.serials += 1;
        }
        population.events.sort_by_key(|event| event.time);
        self.within_memory()
    }
}
