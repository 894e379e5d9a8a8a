//! The state and the recent path of particles under forces.

use std::collections::VecDeque;

use fearless_simd::prelude::*;
use glam::Vec2;

use crate::math::simd::{LANES, Lanes};
use crate::math::vectors::VectorArray;
use crate::math::{Grid, Time};

/// The state of a pack under forces. A particle's own velocity is `course × speed + drift`.
#[derive(Default)]
pub struct Trajectory {
    /// The step at which `path` starts.
    first_step: i64,
    /// The pack at each step. A lane holds still before its birth and after its death.
    pub path: VecDeque<Waypoint>,
    pub course: VectorArray,
    pub drift: VectorArray,
    /// Where the emitter was at birth.
    pub origin: VectorArray,
    /// The way out from the origin, for each pixel of an orbit's radius.
    pub spoke: VectorArray,
    pub hits: [u32; LANES],
    /// In a tilted plane: what gravity, the air and collisions add on the canvas, which `path` then leaves out.
    pub lift: Option<Box<Trajectory>>,
}

#[derive(Clone, Copy, Default)]
pub struct Waypoint {
    pub position: VectorArray,
    pub velocity: VectorArray,
}

impl Waypoint {
    /// With `other` added so many `times`.
    #[inline(always)]
    pub fn plus<S: Simd>(&self, other: &Self, times: Lanes<S>) -> Self {
        let simd = times.simd;
        Self {
            position: (self.position.load(simd) + other.position.load(simd) * times).store(),
            velocity: (self.velocity.load(simd) + other.velocity.load(simd) * times).store(),
        }
    }
}

/// How a particle sets out.
pub struct Launch {
    pub position: Vec2,
    /// Where the emitter is.
    pub origin: Vec2,
    /// The velocity for each unit of `speed`.
    pub course: Vec2,
    /// The velocity that it takes from the emitter.
    pub inherited: Vec2,
}

/// One step of a pack's path.
pub struct Leg<'a> {
    times: [Time; 2],
    ends: [&'a Waypoint; 2],
}

impl Trajectory {
    pub fn new(first_step: i64, is_tilted: bool) -> Box<Self> {
        let lift = is_tilted.then(|| Self::new(first_step, false));
        Box::new(Self { first_step, path: [Waypoint::default()].into(), lift, ..Self::default() })
    }

    pub fn last(&self) -> Waypoint {
        self.path[self.path.len() - 1]
    }

    pub fn launch(&mut self, lane: usize, launch: &Launch, orbit_radius: f32, velocity: Vec2) {
        self.path[0].position.set(lane, launch.position + launch.course * orbit_radius);
        self.path[0].velocity.set(lane, velocity);
        self.course.set(lane, launch.course);
        self.spoke.set(lane, launch.course);
        self.drift.set(lane, launch.inherited);
        self.origin.set(lane, launch.origin);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.path.len() * size_of::<Waypoint>() + self.lift.as_deref().map_or(0, Self::bytes)
    }

    pub fn forget(&mut self, before_step: i64) {
        let stale = (before_step - self.first_step).clamp(0, self.path.len() as i64 - 1);
        self.path.drain(..stale as usize);
        self.first_step += stale;
        self.lift.iter_mut().for_each(|lift| lift.forget(before_step));
    }

    #[inline(always)]
    pub fn leg(&self, steps: Grid, time: Time) -> Leg<'_> {
        let step = steps.index(time);
        let waypoint = |step: i64| &self.path[(step - self.first_step).clamp(0, self.path.len() as i64 - 1) as usize];
        Leg { times: [steps.time(step), steps.time(step + 1)], ends: [waypoint(step), waypoint(step + 1)] }
    }
}

impl Leg<'_> {
    /// The position and velocity of the particle in `lane`, which lives from `born` until it `dies`.
    #[inline(always)]
    pub fn at(&self, lane: usize, [born, dies]: [Time; 2], time: Time) -> (Vec2, Vec2) {
        let (from, to) = (self.times[0].max(born), self.times[1].min(dies));
        let share = ((time - from).age() / (to - from).max(Time::TICK).age()).clamp(0.0, 1.0);
        let [start, end] = self.ends;
        (
            start.position.get(lane) + (end.position.get(lane) - start.position.get(lane)) * share,
            start.velocity.get(lane) + (end.velocity.get(lane) - start.velocity.get(lane)) * share,
        )
    }
}
