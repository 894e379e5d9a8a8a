//! A pack at one instant, on the canvas.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::instance::Particle;
use super::pack::{Pack, facing};
use super::trajectory::Trajectory;
use super::world::World;
use crate::math::simd::{LANES, Lanes, lanewise, load};
use crate::math::vectors::{Vectors, vectorwise};
use crate::math::{Pose, Time};
use crate::scene::Host;
use crate::style::Face;

pub struct View<S: Simd> {
    /// A bit for each lane.
    pub alive: u64,
    /// With the initial age.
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
            Some(trajectory) => along(simd, trajectory, world, pack, time),
            None => drags.coasted(pack.position.load(simd), pack.velocity.load(simd)),
        };
        let (mut angle, mut scale) = (load(simd, &pack.angle), load(simd, &pack.scale));
        if emitter.local {
            let (mut frames, places, velocities) = (
                emitter_poses(world, layer, pack, |particle| particle.frame(time)),
                position.store(),
                velocity.store(),
            );
            position = vectorwise!(simd, lane => frames[lane].point(places.get(lane)));
            velocity = vectorwise!(simd, lane => frames[lane].vector(velocities.get(lane)));
            if world.scene.layers[layer].placement.is_tilted {
                frames = emitter_poses(world, layer, pack, |particle| particle.upright_frame(time));
            }
            angle = lanewise!(simd, lane => frames[lane].turn(pack.angle[lane]));
            scale = lanewise!(simd, lane => frames[lane].magnification() * frames[lane].handedness());
        }
        if let Some(lift) = pack.trajectory.as_ref().and_then(|trajectory| trajectory.lift.as_ref()) {
            let (height, rise) = along(simd, lift, world, pack, time);
            (position, velocity) = (position + height, velocity + rise);
        }
        if pack.trajectory.is_none() {
            (position, velocity) = drags.fallen((position, velocity), Vectors::splat(simd, emitter.gravity));
        }
        if emitter.appearance.face == Face::Velocity {
            let (velocities, otherwise) = (velocity.store(), angle.to_array());
            angle = lanewise!(simd, lane => facing(velocities.get(lane), otherwise[lane]));
        }
        let (age, life) = (pack.with_initial_ages(age), pack.lives(age));
        if emitter.appearance.face == Face::Course {
            angle += lanewise!(simd, lane => emitter.veer(pack.ids[lane], life[lane]) * scale[lane].signum());
        }
        View { alive: alive.simd_gt(0.0).to_bitmask(), age, life, position, velocity, angle, scale }
    }

    /// By a `pose` that neither squashes nor mirrors.
    #[inline(always)]
    pub fn move_by(&mut self, pose: &Pose) {
        let [right, down] = [pose.vector(Vec2::X), pose.vector(Vec2::Y)];
        (self.position, self.velocity) =
            (self.position.mapped([right, down, pose.position]), self.velocity.mapped([right, down, Vec2::ZERO]));
        (self.angle, self.scale) = (self.angle + pose.angle, self.scale * pose.scale.x);
    }
}

/// The positions and velocities of a pack on its `trajectory`.
#[inline(always)]
fn along<S: Simd>(
    simd: S,
    trajectory: &Trajectory,
    world: &World,
    pack: &Pack,
    time: Time,
) -> (Vectors<S>, Vectors<S>) {
    let leg = trajectory.leg(world.scene.steps, time);
    (
        vectorwise!(simd, lane => leg.at(lane, [pack.born[lane], pack.dies[lane]], time).0),
        vectorwise!(simd, lane => leg.at(lane, [pack.born[lane], pack.dies[lane]], time).1),
    )
}

/// The `pose` of each local particle's emitter.
pub fn emitter_poses(world: &World, layer: usize, pack: &Pack, pose: impl Fn(Particle) -> Pose) -> [Pose; LANES] {
    let frame = |lane| pose(Particle { world, layer, pack, lane });
    match world.scene.layers[layer].placement.host {
        Host::Canvas => [frame(0); LANES],
        _ => std::array::from_fn(|lane| if lane < pack.len { frame(lane) } else { Pose::IDENTITY }),
    }
}
