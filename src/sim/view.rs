//! A pack at one instant, on the canvas.

use fearless_simd::prelude::*;

use super::instance::Particle;
use super::pack::{Pack, facing};
use super::world::World;
use crate::math::simd::{LANES, Lanes, lanewise, load};
use crate::math::vectors::{Vectors, vectorwise};
use crate::math::{Pose, Time};
use crate::scene::Host;
use crate::style::Face;

pub struct View<S: Simd> {
    /// A bit for each lane.
    pub alive: u64,
    pub age: Lanes<S>,
    /// In 0..1.
    pub life: Lanes<S>,
    pub position: Vectors<S>,
    pub velocity: Vectors<S>,
    /// Degrees.
    pub angle: Lanes<S>,
    /// Negative mirrors it about the direction that it faces.
    pub scale: Lanes<S>,
}

impl<S: Simd> View<S> {
    #[inline(always)]
    pub fn new(simd: S, world: &World, layer: usize, pack: &Pack, time: Time) -> Self {
        let emitter = world.scene.emitter(layer);
        let alive = lanewise!(simd, lane => f32::from((pack.born[lane] <= time) & (time < pack.dies[lane])));
        let age = pack.ages(simd, time);
        let drags = pack.drags(emitter, age);
        let (mut position, mut velocity) = match &pack.trajectory {
            Some(trajectory) => {
                let leg = trajectory.leg(world.scene.steps, time);
                (
                    vectorwise!(simd, lane => leg.at(lane, [pack.born[lane], pack.dies[lane]], time).0),
                    vectorwise!(simd, lane => leg.at(lane, [pack.born[lane], pack.dies[lane]], time).1),
                )
            }
            None => drags.coasted(pack.position.load(simd), pack.velocity.load(simd)),
        };
        let (mut angle, mut scale) = (load(simd, &pack.angle), load(simd, &pack.scale));
        if emitter.local {
            let (frames, places, velocities) =
                (emitter_poses(world, layer, pack, time), position.store(), velocity.store());
            position = vectorwise!(simd, lane => frames[lane].point(places.get(lane)));
            velocity = vectorwise!(simd, lane => frames[lane].vector(velocities.get(lane)));
            angle = lanewise!(simd, lane => frames[lane].turn(pack.angle[lane]));
            scale = lanewise!(simd, lane => frames[lane].magnification() * frames[lane].handedness());
        }
        if pack.trajectory.is_none() {
            (position, velocity) = drags.fallen((position, velocity), Vectors::splat(simd, emitter.gravity));
        }
        if emitter.appearance.face == Face::Velocity {
            let (velocities, otherwise) = (velocity.store(), angle.to_array());
            angle = lanewise!(simd, lane => facing(velocities.get(lane), otherwise[lane]));
        }
        View { alive: alive.simd_gt(0.0).to_bitmask(), age, life: pack.lives(age), position, velocity, angle, scale }
    }
}

/// The pose of each local particle's emitter.
pub fn emitter_poses(world: &World, layer: usize, pack: &Pack, time: Time) -> [Pose; LANES] {
    let frame = |lane| Particle { world, layer, pack, lane }.frame(time);
    match world.scene.layers[layer].placement.host {
        Host::Canvas => [frame(0); LANES],
        _ => std::array::from_fn(|lane| if lane < pack.len { frame(lane) } else { Pose::IDENTITY }),
    }
}
