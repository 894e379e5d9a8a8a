//! Sixteen particles of one layer, a field at a time.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::plane::Plane;
use super::trajectory::Trajectory;
use crate::math::random::Id;
use crate::math::simd::{LANES, Lanes, lanewise, load, saturate};
use crate::math::vectors::VectorArray;
use crate::math::{Drag, Time, heading};
use crate::scene::Emitter;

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
    /// The seconds that each has behind it when it appears. They count for its looks, and not for forces.
    pub initial_ages: Option<Box<[f32; LANES]>>,
    /// At birth.
    pub position: VectorArray,
    /// At birth.
    pub velocity: VectorArray,
    /// The degrees that `rotation` is measured from, unless a particle faces a velocity that it has.
    pub angle: [f32; LANES],
    /// The emitter's magnification, which is negative in a mirror.
    pub scale: [f32; LANES],
    pub inherited: Option<Box<Inherited>>,
    pub trajectory: Option<Box<Trajectory>>,
    pub plane: Option<Box<Plane>>,
}

/// What only some layers' particles take from where they were born.
#[derive(Default)]
pub struct Inherited {
    /// The serial number of the particle that carries each one's emitter.
    pub hosts: [u64; LANES],
    /// A factor on red, green and blue.
    pub color: [[f32; LANES]; 3],
}

impl Pack {
    pub fn bytes(&self) -> usize {
        let inherited = self.inherited.as_ref().map_or(0, |_| size_of::<Inherited>());
        let plane = self.plane.as_ref().map_or(0, |_| size_of::<Plane>());
        let ages = self.initial_ages.as_deref().map_or(0, size_of_val);
        size_of::<Self>()
            + inherited
            + plane
            + ages
            + self.trajectory.as_ref().map_or(0, |trajectory| trajectory.bytes())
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
    pub fn with_initial_ages<S: Simd>(&self, ages: Lanes<S>) -> Lanes<S> {
        if let Some(initial) = &self.initial_ages { ages + load(ages.simd, initial) } else { ages }
    }

    #[inline(always)]
    pub fn lives<S: Simd>(&self, ages: Lanes<S>) -> Lanes<S> {
        saturate(self.with_initial_ages(ages) * load(ages.simd, &self.ageing))
    }

    #[inline(always)]
    pub fn drags<S: Simd>(&self, emitter: &Emitter, seconds: Lanes<S>) -> Drag<Lanes<S>> {
        Drag::over_lanes(
            seconds,
            if emitter.drag.is_zero() { None } else { Some(emitter.drag.at_lanes(&self.ids, seconds)) },
        )
    }
}

/// The direction of `velocity` in degrees, if it has one.
#[inline(always)]
pub fn facing(velocity: Vec2, otherwise: f32) -> f32 {
    let heading = heading(velocity);
    if velocity.length_squared() > 1e-8 { heading } else { otherwise }
}
