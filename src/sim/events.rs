//! Deaths and collisions that fire sub-emitters.

use std::collections::HashMap;

use glam::Vec2;

use super::collision::Hit;
use super::instance::Particle;
use super::world::{Event, Window, World};
use crate::math::random::{Id, Purpose};
use crate::math::{Pose, Time};
use crate::scene::{Emitter, Layer};

/// The normal of the surface that each particle died on, by its serial number.
pub fn fatal_normals(emitter: &Emitter, hits: &[Hit]) -> HashMap<u64, Vec2> {
    let hits_raise_deaths = !emitter.on_death.is_empty() && emitter.collide().is_some_and(|collide| collide.die);
    hits.iter().filter(|_| hits_raise_deaths).map(|hit| (hit.serial, hit.normal)).collect()
}

/// What the deaths of `source` in `window` hand to the layer `target`.
pub fn deaths(
    world: &World,
    source: usize,
    target: usize,
    window: &Window,
    fatal_normals: &HashMap<u64, Vec2>,
) -> Vec<Event> {
    let dying = Particle::all(world, source, window.from, window.to).filter(|particle| particle.dies() < window.to);
    let deaths = dying.filter_map(|particle| {
        let event = event(&world.scene.layers[target], particle, particle.dies(), particle.id().of(Purpose::Death))?;
        Some(Event { normal: fatal_normals.get(&particle.serial()).copied().unwrap_or_default(), ..event })
    });
    deaths.collect()
}

/// What the `hits` of `source` hand to the layer `target`.
pub fn collisions(world: &World, source: usize, target: usize, hits: &[Hit]) -> Vec<Event> {
    let collisions = hits.iter().filter_map(|hit| {
        let particle = Particle::find(world, source, hit.serial)?;
        let id = particle.id().of(Purpose::Collision).child(hit.nth);
        let event = event(&world.scene.layers[target], particle, hit.time, id)?;
        let pose = Pose { position: hit.position, ..event.pose };
        Some(Event { pose, velocity: hit.velocity, normal: hit.normal, ..event })
    });
    collisions.collect()
}

/// What `particle` hands to `layer`, if chance has it fire.
fn event(layer: &Layer, particle: Particle, time: Time, id: Id) -> Option<Event> {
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
            depth: if layer.placement.has_plane() { particle.depth(time) } else { 0.0 },
            hue: if layer.inherit_color { particle.hue(time) } else { [1.0; 3] },
        }
    })
}
