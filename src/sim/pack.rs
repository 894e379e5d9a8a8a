//! Sixteen particles of one layer, a field at a time.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::Sim;
use super::flight::Flight;
use super::particle::Particle;
use crate::math::random::Id;
use crate::math::simd::{LANES, Lanes, lanewise, load, saturate};
use crate::math::vectors::{Drags, Stored, Vectors, vectorwise};
use crate::math::{Pose, Time};
use crate::preset::particles::Face;
use crate::scene::{Emitter, Host};

/// Places and angles are in the emitter's frame if the layer is local, and otherwise on the canvas.
#[derive(Default)]
pub struct Pack {
    pub len: usize,
    /// The serial number of the first particle. The others follow on.
    pub serial: u64,
    pub ids: [Id; LANES],
    pub born: [Time; LANES],
    /// A particle is alive until just before this. A spare lane dies as it is born.
    pub dies: [Time; LANES],
    pub last_death: Time,
    /// The share of its life that each lives in a second.
    pub ageing: [f32; LANES],
    /// At birth.
    pub position: Stored,
    /// At birth.
    pub velocity: Stored,
    /// The degrees that `rotation` is measured from, unless a particle faces a velocity that it has.
    pub angle: [f32; LANES],
    /// The emitter's magnification, which is negative in a mirror.
    pub scale: [f32; LANES],
    pub heritage: Option<Box<Heritage>>,
    pub flight: Option<Box<Flight>>,
}

/// What only some layers' particles take from where they were born.
#[derive(Default)]
pub struct Heritage {
    /// The serial number of the particle that carries each one's emitter.
    pub hosts: [u64; LANES],
    /// A factor on red, green and blue.
    pub color: [[f32; LANES]; 3],
}

/// A pack at one instant, on the canvas.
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

impl Pack {
    pub fn bytes(&self) -> usize {
        let heritage = self.heritage.as_ref().map_or(0, |_| size_of::<Heritage>());
        size_of::<Self>() + heritage + self.flight.as_ref().map_or(0, |flight| flight.bytes())
    }

    /// Whether any of it may be alive from `from` to `to`.
    pub fn overlaps(&self, from: Time, to: Time) -> bool {
        self.born[0] <= to && self.last_death >= from
    }

    pub fn note_deaths(&mut self) {
        self.last_death = self.dies[..self.len].iter().copied().fold(Time::ALWAYS, Time::max);
    }

    /// Each particle's age at `time`, which stops at its birth and its death.
    #[inline(always)]
    pub fn ages<S: Simd>(&self, simd: S, time: Time) -> Lanes<S> {
        lanewise!(simd, lane => self.age(lane, time))
    }

    #[inline(always)]
    pub fn age(&self, lane: usize, time: Time) -> f32 {
        (time.min(self.dies[lane]) - self.born[lane]).max(Time::ZERO).age()
    }

    #[inline(always)]
    pub fn lives<S: Simd>(&self, ages: Lanes<S>) -> Lanes<S> {
        saturate(ages * load(ages.simd, &self.ageing))
    }

    #[inline(always)]
    pub fn drags<S: Simd>(&self, emitter: &Emitter, seconds: Lanes<S>) -> Drags<S> {
        Drags::over(
            seconds,
            if emitter.drag.is_zero() { None } else { Some(emitter.drag.at_lanes(&self.ids, seconds)) },
        )
    }
}

impl Sim<'_> {
    #[inline(always)]
    pub fn view<S: Simd>(&self, simd: S, layer: usize, pack: &Pack, time: Time) -> View<S> {
        let emitter = self.scene.emitter(layer);
        let alive = lanewise!(simd, lane => f32::from((pack.born[lane] <= time) & (time < pack.dies[lane])));
        let age = pack.ages(simd, time);
        let drags = pack.drags(emitter, age);
        let (mut position, mut velocity) = match &pack.flight {
            Some(flight) => {
                let leg = flight.leg(self.scene.steps, time);
                (
                    vectorwise!(simd, lane => leg.at(pack, lane, time).0),
                    vectorwise!(simd, lane => leg.at(pack, lane, time).1),
                )
            }
            None => {
                let launch = pack.velocity.load(simd);
                (pack.position.load(simd) + launch * drags.coast, launch * drags.decay)
            }
        };
        let (mut angle, mut scale) = (load(simd, &pack.angle), load(simd, &pack.scale));
        if emitter.local {
            let (frames, places, velocities) = (self.frames(layer, pack, time), position.store(), velocity.store());
            position = vectorwise!(simd, lane => frames[lane].point(places.get(lane)));
            velocity = vectorwise!(simd, lane => frames[lane].vector(velocities.get(lane)));
            angle = lanewise!(simd, lane => frames[lane].turn(pack.angle[lane]));
            scale = lanewise!(simd, lane => frames[lane].magnification() * frames[lane].handedness());
        }
        if pack.flight.is_none() {
            let gravity = Vectors::splat(simd, emitter.gravity);
            (position, velocity) = (position + gravity * drags.fall, velocity + gravity * drags.coast);
        }
        if emitter.look.face == Face::Velocity {
            let (velocities, otherwise) = (velocity.store(), angle.to_array());
            angle = lanewise!(simd, lane => facing(velocities.get(lane), otherwise[lane]));
        }
        View { alive: alive.simd_gt(0.0).to_bitmask(), age, life: pack.lives(age), position, velocity, angle, scale }
    }

    /// The pose of each local particle's emitter.
    pub(super) fn frames(&self, layer: usize, pack: &Pack, time: Time) -> [Pose; LANES] {
        let frame = |lane| Particle { sim: self, layer, pack, lane }.frame(time);
        match self.scene.layers[layer].placement.host {
            Host::Canvas => [frame(0); LANES],
            _ => std::array::from_fn(|lane| if lane < pack.len { frame(lane) } else { Pose::IDENTITY }),
        }
    }
}

/// The direction of `velocity` in degrees, if it has one.
#[inline(always)]
pub fn facing(velocity: Vec2, otherwise: f32) -> f32 {
    let heading = crate::math::heading(velocity);
    if velocity.length_squared() > 1e-8 { heading } else { otherwise }
}
