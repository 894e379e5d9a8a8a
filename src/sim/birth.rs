//! New particles: which are born in a window, and how each sets out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;
use rayon::prelude::*;

use super::budget::within_live_particles;
use super::instance::{Instance, Particle};
use super::pack::{Pack, facing};
use super::spacing::Spacer;
use super::trajectory::{Launch, Trajectory};
use super::world::{Window, World};
use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::random::Purpose;
use crate::math::simd::LANES;
use crate::math::{Pose, Time, heading, unit};
use crate::scene::{Birth, Emitter, Host, Layer, Lifespan};
use crate::style::{Aim, Face};

/// A birth takes about as long as this many steps of one particle.
const STEPS_PER_BIRTH: u64 = 16;
const STEPS_PER_BURST_TRIED: u64 = 4;
const PACKS_PER_TASK: usize = 32;

/// A birth at the canvas's time, and the index of the emitter's copy.
type Due = (Birth, u32);

/// The particles that one layer gains in a window.
pub struct Births {
    pub packs: Vec<Pack>,
    pub count: u64,
    /// In steps of one particle.
    pub work: u64,
}

impl Births {
    /// `living` counts the particles of all layers so far.
    pub fn new(world: &World, index: usize, window: &Window, spacer: &mut Spacer, living: u64) -> Result<Self> {
        let (layer, emitter) = (&world.scene.layers[index], world.scene.emitter(index));
        let instances = Instance::all(world, index, window.from, window.to);

        let (mut due, search): (Vec<Due>, _) = (Vec::new(), emitter.schedule.search_cost(window.to - window.from));
        let search = search.saturating_mul(instances.len() as u64);
        within_limit(search, limits::BURSTS_TRIED, || {
            format!("with {}, the bursts that could fall due at once", layer.label)
        })?;
        let allowed = if layer.placement.host == Host::Canvas {
            world.scene.clips.births(layer.clip)
        } else {
            Time::ALWAYS..Time::NEVER
        };
        for (copy, instance) in (0..).zip(&instances).filter(|_| allowed.start < window.to && window.from < allowed.end)
        {
            let mut born = |birth: Birth| {
                let time = birth.time + instance.start;
                due.extend(allowed.contains(&time).then_some((Birth { time, ..birth }, copy)));
                within_live_particles(living + due.len() as u64, layer)
            };
            let (from, to) = (window.from - instance.start, window.to.min(instance.end) - instance.start);
            emitter.schedule.births(instance.id, from, to, &mut born)?;
            spacer.births(world.scene, &emitter.schedule, instance, window, &mut born)?;
        }
        let work = (due.len() + instances.len()) as u64 * STEPS_PER_BIRTH + search * STEPS_PER_BURST_TRIED;
        due.sort_by_key(|(birth, _)| birth.time);
        if let Some(cap) = emitter.max_particles {
            skip_over_cap(world, index, cap, &instances, &mut due);
        }
        let chunks = due.par_chunks(LANES).with_min_len(PACKS_PER_TASK);
        let packs: Vec<_> = chunks.map(|due| pack(layer, emitter, due, &instances, window)).collect();
        spacer.keep_only(&instances);
        Ok(Self { packs, count: due.len() as u64, work })
    }
}

fn skip_over_cap(world: &World, layer: usize, cap: u32, instances: &[Instance], due: &mut Vec<Due>) {
    let Some((first, _)) = due.first() else { return };
    let living = Particle::all(world, layer, first.time, Time::NEVER);
    let mut deaths: BinaryHeap<_> = living.map(|particle| Reverse(particle.dies())).collect();
    due.retain(|(birth, copy)| {
        while deaths.peek().is_some_and(|Reverse(death)| *death <= birth.time) {
            deaths.pop();
        }
        let has_room = deaths.len() < cap as usize;
        if has_room {
            let lifespan = world.scene.emitter(layer).lifespan(birth.id, instances[*copy as usize].seconds(birth.time));
            deaths.push(Reverse(birth.time + lifespan.ahead));
        }
        has_room
    });
}

fn pack(layer: &Layer, emitter: &Emitter, due: &[Due], instances: &[Instance], window: &Window) -> Pack {
    let inherits =
        layer.inherit_color || emitter.area.has_colors() || (emitter.local && layer.placement.host != Host::Canvas);
    let mut pack = Pack {
        len: due.len(),
        initial_ages: emitter.has_initial_age().then(Box::default),
        inherited: inherits.then(Box::default),
        trajectory: emitter.forces.as_ref().map(|_| Trajectory::new(window.steps.start, layer.placement.is_tilted)),
        plane: layer.placement.has_plane().then(Box::default),
        ..Pack::default()
    };
    for (lane, (birth, copy)) in due.iter().enumerate() {
        set_out(&mut pack, lane, emitter, birth, &instances[*copy as usize]);
    }
    pack.note_deaths();
    pack
}

#[inline]
fn set_out(pack: &mut Pack, lane: usize, emitter: &Emitter, birth: &Birth, instance: &Instance) {
    let Birth { time, id, turn } = *birth;
    let pose = instance.pose(time);
    let needs_velocity = emitter.aim == Aim::Motion || emitter.inherit_velocity != 0.0;
    let carried = if needs_velocity { instance.velocity(time) } else { Vec2::ZERO };
    let (pose, carried) = if emitter.local { (Pose::IDENTITY, pose.local_vector(carried)) } else { (pose, carried) };

    let mut upright = pose;
    if let Some(plane) = &mut pack.plane {
        upright = if emitter.local { pose } else { instance.upright(time) };
        plane.set_tilt(lane, &pose, &upright);
        plane.horizons[lane] = instance.horizon(time);
    }

    let seconds = instance.seconds(time);
    let spot = emitter.spawn_point(id, turn, seconds);
    let direction =
        emitter.direction.at(id, 0.0) + if emitter.even { emitter.direction.evening(id, turn) } else { 0.0 };
    let aim = match emitter.aim {
        Aim::Fixed => 0.0,
        Aim::Motion => heading(pose.local_vector(carried)),
        Aim::Outward if instance.normal() != Vec2::ZERO => heading(pose.local_vector(instance.normal())),
        Aim::Outward if emitter.even => facing(spot.outward, 360.0 * turn.share(true)),
        Aim::Outward => facing(spot.outward, 360.0 * id.unit(Purpose::PlaceAlong)),
    };
    let mut launch = Launch {
        position: pose.point(spot.offset),
        origin: pose.position,
        course: pose.vector(unit(aim + direction)),
        inherited: carried * emitter.inherit_velocity,
    };

    let Lifespan { behind, ahead } = emitter.lifespan(id, seconds);
    (pack.ids[lane], pack.born[lane], pack.dies[lane]) = (id, time, time + ahead);
    pack.ageing[lane] = 1.0 / (behind + ahead).max(Time::TICK).age();
    pack.angle[lane] = if emitter.appearance.face == Face::Fixed { upright.turn(0.0) } else { heading(launch.course) };
    pack.scale[lane] = upright.magnification() * upright.handedness();

    let life = behind.age() * pack.ageing[lane];
    let speed = emitter.speed.at(id, life);
    if let Some(initial_ages) = &mut pack.initial_ages {
        initial_ages[lane] = behind.age();
        launch.course = pose.vector(unit(aim + direction + emitter.veer(id, life)));
        let wind = emitter.forces.as_ref().and_then(|forces| forces.wind.as_ref());
        let wind = wind.map_or(Vec2::ZERO, |[x, y]| Vec2::new(x.at(id, life), y.at(id, life)));
        let wind = if emitter.local { instance.pose(time).local_vector(wind) } else { wind };
        launch.position += (launch.course * speed + wind) * behind.age();
    }
    let velocity = launch.course * speed + launch.inherited;
    pack.position.set(lane, launch.position);
    pack.velocity.set(lane, velocity);
    if let Some(inherited) = &mut pack.inherited {
        let (hue, pixel) = (instance.inherited_hue(time), spot.color.unwrap_or([1.0; 3]));
        inherited.hosts[lane] = instance.serial;
        (0..3).for_each(|channel| inherited.color[channel][lane] = hue[channel] * pixel[channel]);
    }
    if let (Some(trajectory), Some(forces)) = (&mut pack.trajectory, &emitter.forces) {
        let radius = forces.orbit.as_ref().map_or(0.0, |[_, radius]| radius.at(id, life));
        trajectory.launch(lane, &launch, radius, velocity);
    }
}
