//! A particle layer, resolved.

mod appearance;
mod area;
mod forces;
mod schedule;

use glam::Vec2;

pub use appearance::Appearance;
pub use area::Area;
use area::SpawnPoint;
pub use forces::{Collide, Forces};
pub use schedule::{Birth, Schedule};

use super::animation::{Ordinal, ParticleValue};
use super::context::{Assets, LayerContext};
use super::hierarchy::Host;
use crate::diagnostics::At;
use crate::math::random::{Id, Purpose};
use crate::math::{Keys, Time};
use crate::preset::{Change, OverLife, Particles, Range, Space};
use crate::style::Aim;

pub struct Emitter {
    pub schedule: Schedule,
    pub max_particles: Option<u32>,
    pub area: Area,
    /// Absent if it is always 1.
    area_scale: Option<Keys<Vec2>>,
    scatter: Vec2,
    initial_age: Range,
    lifetime: Range,
    lifetime_scale: Keys<f64>,
    /// The highest key of that, which an ease may not overshoot.
    largest_scale: f64,
    pub speed: ParticleValue,
    pub direction: ParticleValue,
    pub aim: Aim,
    pub even: bool,
    pub inherit_velocity: f32,
    /// Particles move in the emitter's frame rather than the canvas's.
    pub local: bool,
    pub gravity: Vec2,
    pub drag: ParticleValue,
    /// `None` if gravity and drag are all, so that a position follows straight from an age.
    pub forces: Option<Forces>,
    pub appearance: Appearance,
    pub on_death: Vec<usize>,
    pub on_collide: Vec<usize>,
}

/// A particle's lifetime, on each side of the instant when it appears.
pub struct Lifespan {
    pub behind: Time,
    pub ahead: Time,
}

impl Emitter {
    pub fn new(particles: &Particles, context: &LayerContext, assets: &mut Assets) -> Self {
        if let (Some(cap), Some(_)) = (&particles.max_particles, context.canvas.period) {
            let problem =
                cap.span.problem("`max_particles` cannot loop: which births it skips depends on all earlier ones");
            context.problems.report(problem.help("a lower `rate`, with no `max_particles`, would"));
        }
        if let (Some(name), None, false) = (particles.on_collide.first(), &particles.collide, context.flawed) {
            context
                .problems
                .report(name.span.problem("`on_collide` needs `collide`, which says what the particles hit"));
        }
        let area = particles.area.as_ref().map(|area| Area::new(area, context.seeds, assets));
        let any_direction = Range { low: 0.0, high: if particles.aim == Aim::Fixed { 360.0 } else { 0.0 } };
        let direction = particles.direction.clone().unwrap_or(OverLife { start: any_direction, change: Change::None });
        let (speed, direction) =
            (ParticleValue::new(&particles.speed, Purpose::Speed), ParticleValue::new(&direction, Purpose::Direction));
        let forces = Forces::new(particles, context, &mut assets.paths);
        let targets = |names: &[At<String>]| {
            names
                .iter()
                .filter_map(|name| Some(context.hierarchy.slots[context.hierarchy.find(context.scope, name).ok()?]))
                .collect()
        };
        Emitter {
            schedule: Schedule::new(particles, context),
            max_particles: particles.max_particles.as_ref().map(|cap| cap.value),
            area: area.and_then(|area| context.problems.attempt(area)).unwrap_or(Area::Point),
            area_scale: Some(particles.area_scale.map(|axes| axes.0))
                .filter(|scale| !scale.is_constant() || scale.at(0.0) != Vec2::ONE),
            scatter: particles.scatter,
            initial_age: particles.initial_age,
            lifetime: particles.lifetime,
            lifetime_scale: particles.lifetime_scale.clone(),
            largest_scale: particles.lifetime_scale.values().fold(0.0, f64::max),
            aim: particles.aim,
            even: particles.even,
            inherit_velocity: particles.inherit_velocity,
            local: particles.space == Space::Local && context.placement.host != Host::Events,
            gravity: particles.gravity,
            drag: ParticleValue::from_range(particles.drag, Purpose::Drag),
            forces: (speed.changes() || direction.changes() || forces.any()).then_some(forces),
            speed,
            direction,
            appearance: Appearance::new(particles, context, assets),
            on_death: targets(&particles.on_death),
            on_collide: targets(&particles.on_collide),
        }
    }

    /// Where the particle `id` is born, at `seconds` on the layer's clock.
    #[inline]
    pub fn spawn_point(&self, id: Id, turn: Ordinal, seconds: f64) -> SpawnPoint {
        let mut spot = self.area.spot(id, self.even.then_some(turn));
        if let Some(scale) = &self.area_scale {
            spot.offset *= scale.at(seconds);
        }
        if self.scatter != Vec2::ZERO {
            spot.offset += Vec2::from([0, 1].map(|axis| id.unit_nth(Purpose::Scatter, axis) - 0.5)) * self.scatter;
        }
        spot
    }

    /// That of the particle `id`, born at `seconds` on the layer's clock.
    #[inline]
    pub fn lifespan(&self, id: Id, seconds: f64) -> Lifespan {
        let scale = self.lifetime_scale.at(seconds).clamp(0.0, self.largest_scale);
        let whole = Time::from_seconds(self.lifetime.at(id.unit(Purpose::Lifetime)) * scale);
        let behind = match self.has_initial_age() {
            true => Time::from_seconds(self.initial_age.at(id.unit(Purpose::InitialAge))).min(whole),
            false => Time::ZERO,
        };
        Lifespan { behind, ahead: whole - behind }
    }

    /// The degrees by which the launch direction of `id` has changed, at this share of its life.
    #[inline]
    pub fn veer(&self, id: Id, life: f32) -> f32 {
        self.direction.at(id, life) - self.direction.at(id, 0.0)
    }

    pub fn has_initial_age(&self) -> bool {
        self.initial_age.high > 0.0
    }

    pub fn longest_life(&self) -> Time {
        Time::from_seconds(self.lifetime.high * self.largest_scale)
    }

    /// A number of particles that its rate is sure to have alive at `time` on its clock, if that number is large.
    pub fn fewest_alive(&self, time: Time) -> u64 {
        const SLICES: u32 = 16;
        // Lifetimes are random, but millions of them come closer to their mean than this.
        const MARGIN: f64 = 0.98;
        let can_end_early = self.max_particles.is_some() || self.forces.as_ref().is_some_and(Forces::can_kill);
        if can_end_early || self.has_initial_age() || !self.lifetime_scale.is_constant() {
            return 0;
        }
        let born_within = |slice: u32| {
            let age = Time::from_seconds(self.lifetime.at(slice as f32 / SLICES as f32) * self.largest_scale);
            self.schedule.flowed(time) - self.schedule.flowed(time - age)
        };
        ((0..SLICES).map(born_within).sum::<f64>() / f64::from(SLICES) * MARGIN) as u64
    }

    pub fn collide(&self) -> Option<&Collide> {
        self.forces.as_ref()?.collide.as_ref()
    }

    pub fn erodes(&self) -> bool {
        self.collide().is_some_and(|collide| collide.erode.is_some())
    }
}
