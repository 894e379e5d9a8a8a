//! The third stage: where everything is at a given time, in canvas units.
//!
//! Time advances in windows of steps that are fixed in advance, so nothing depends on which frames are asked for.

mod birth;
mod collision;
mod erosion;
mod events;
mod flight;
mod instance;
mod memory;
mod obstacle;
mod pack;
mod particle;
mod spacing;
mod step;
mod turbulence;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

pub use instance::Instance;
pub use pack::{Pack, View};

use crate::error::within_limit;
use crate::math::Time;
use crate::math::simd::LANES;
use crate::scene::{Birth, Host, Layer, Scene, Texture};
use crate::{Error, Result, limits};
use erosion::Erosion;
use events::Event;
use memory::Memory;
use spacing::Odometer;

const STEPS_PER_WINDOW: i64 = 8;

pub struct Sim<'s> {
    pub scene: &'s Scene,
    memory: Memory,
    layers: Vec<Population>,
    erosions: HashMap<usize, Erosion>,
    steps_per_window: i64,
    /// Everything before this step has happened.
    step: i64,
    /// No earlier time can be looked at.
    wanted: Time,
    /// Particle steps taken since the last frame was asked for.
    work: u64,
    /// The work of the window before. One burst is no sign of more to come.
    steady_work: u64,
    /// The particles in this window, with each pack counted whole while any of it lives.
    living: u64,
    /// A simulation that only looks ahead has this in place of the limits on its work.
    deadline: Option<Instant>,
}

/// The state of one particle layer.
#[derive(Default)]
struct Population {
    /// In order of birth.
    packs: Vec<Pack>,
    /// Particles and events so far, which gives each a serial number.
    serials: u64,
    /// The deaths and collisions that are firing this layer, in order of time.
    events: Vec<Event>,
    /// For `spacing`: how far each copy has travelled, by its serial number.
    odometers: HashMap<u64, Odometer>,
    /// For `spacing` in a loop: the births of one period.
    lap: Option<Arc<[Birth]>>,
}

/// A run of steps that is simulated layer by layer.
struct Window {
    steps: Range<i64>,
    from: Time,
    to: Time,
}

fn within_particle_steps(work: u64) -> Result<()> {
    within_limit(work, limits::PARTICLE_STEPS, || "particle steps on the way to one frame".into())
}

/// Refuses a `time` at which the rates alone make too many particles, without simulating up to it.
pub fn foresee(scene: &Scene, time: Time) -> Result<()> {
    let mut alive = 0;
    for &index in &scene.emitters {
        let layer = &scene.layers[index];
        if layer.placement.host == Host::Canvas {
            alive += scene.emitter(index).fewest_alive(time - layer.placement.delay);
            within_live_particles(alive, layer)?;
        }
    }
    Ok(())
}

fn within_live_particles(count: u64, layer: &Layer) -> Result<()> {
    within_limit(count, limits::LIVE_PARTICLES, || format!("with {}, the live particles", layer.label))
}

impl<'s> Sim<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        // What a step erodes, or whom it kills under a cap, decides the very next step.
        let has_feedback = scene
            .emitters
            .iter()
            .map(|&layer| scene.emitter(layer))
            .any(|emitter| emitter.erodes() || (emitter.max_particles.is_some() && emitter.forces.is_some()));
        Self {
            scene,
            memory: Memory::new(scene),
            layers: Vec::new(),
            erosions: HashMap::new(),
            steps_per_window: if has_feedback { 1 } else { STEPS_PER_WINDOW },
            step: 0,
            wanted: Time::NEVER,
            work: 0,
            steady_work: 0,
            living: 0,
            deadline: None,
        }
    }

    /// One that takes any number of steps to a frame, but is interrupted at `deadline`.
    pub fn until(scene: &'s Scene, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..Self::new(scene) }
    }

    /// Makes `time` the earliest that can be looked at, and simulates up to it.
    pub fn seek(&mut self, time: Time) -> Result<()> {
        let start = self.scene.steps.index(self.memory.start_for(time));
        let start = start - start.rem_euclid(self.steps_per_window);
        if time < self.wanted || start > self.step {
            self.layers = self.scene.layers.iter().map(|_| Population::default()).collect();
            self.erosions = Erosion::all(self.scene);
            self.step = start;
        }
        self.wanted = time;
        self.forget();
        self.extend(time)
    }

    /// Simulates up to `time`, and keeps all since the last [`Self::seek`].
    pub fn extend(&mut self, time: Time) -> Result<()> {
        if self.scene.emitters.is_empty() {
            return Ok(());
        }
        let last = self.scene.steps.index(time);
        let steps = if self.deadline.is_some() { 0 } else { (last - self.step).max(0) as u64 };
        within_limit(steps, limits::STEPS, || format!("{steps} simulation steps on the way to one frame"))?;
        foresee(self.scene, time)?;
        self.work = 0;
        while self.step <= last {
            let before = self.work;
            let advanced = self.advance().and_then(|()| self.within_work(last, self.work - before));
            // A failure leaves the window half done, so the next seek has to start afresh.
            advanced.inspect_err(|_| self.wanted = Time::NEVER)?;
            self.steady_work = self.work - before;
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        let steps = self.step..self.step + self.steps_per_window;
        let window = Window { from: self.scene.steps.time(steps.start), to: self.scene.steps.time(steps.end), steps };
        self.living = self.all_packs().filter(|pack| pack.last_death > window.from).map(|pack| pack.len as u64).sum();
        let mut impacts = Vec::new();
        for &layer in &self.scene.emitters {
            self.give_birth(layer, &window)?;
            let hits = self.fly(layer, &window);
            self.raise_events(layer, &window, &hits)?;
            impacts.extend(hits.into_iter().map(|hit| (layer, hit)));
        }
        for (layer, hit) in impacts {
            self.erode(layer, &hit);
        }
        self.step = window.steps.end;
        self.forget();
        self.within_memory()
    }

    /// Counts the work that is to come up to the step `last` too, so that a refusal comes early. The last window took
    /// `recent` work.
    fn within_work(&self, last: i64, recent: u64) -> Result<()> {
        if let Some(deadline) = self.deadline {
            return if Instant::now() < deadline { Ok(()) } else { Err(Error::Interrupted) };
        }
        let steps_left = (last - self.step).max(0) as u64;
        let could_pass = self.work + self.living * steps_left > limits::PARTICLE_STEPS;
        // Until this much is done, particles that can die early get the benefit of the doubt.
        let is_settled = self.work > limits::PARTICLE_STEPS / 100;
        let lifelong = |pack: &Pack| (self.scene.steps.index(pack.last_death).min(last) - self.step).max(0) as u64;
        let flying = self.scene.emitters.iter().filter(|&&layer| {
            let forces = self.scene.emitter(layer).forces.as_ref();
            could_pass && forces.is_some_and(|forces| is_settled || !forces.can_kill())
        });
        let owed = flying.flat_map(|&layer| self.packs(layer)).map(lifelong).sum::<u64>() * LANES as u64;
        // While births go on, so does the work.
        let steps_of_births = (self.scene.steps.index(self.memory.last_birth).min(last) - self.step).max(0) as u64;
        let pace = recent.min(self.steady_work) / self.steps_per_window as u64;
        within_particle_steps(self.work + owed.max(if is_settled { pace * steps_of_births } else { 0 }))
    }

    fn within_memory(&self) -> Result<()> {
        within_limit(self.bytes(), limits::PARTICLE_BYTES, || "the bytes that particles and their paths take".into())
    }

    fn forget(&mut self) {
        let now = self.scene.steps.time(self.step);
        for &layer in &self.scene.emitters {
            let oldest = self.wanted.min(now) - self.memory.remembered[layer];
            let oldest_step = self.scene.steps.index(oldest);
            let Population { packs, events, .. } = &mut self.layers[layer];
            // Closing the gaps moves every pack, so it waits until there are enough.
            if 8 * packs.iter().filter(|pack| pack.last_death < oldest).count() > packs.len() {
                packs.retain(|pack| pack.last_death >= oldest);
            }
            packs.iter_mut().filter_map(|pack| pack.flight.as_mut()).for_each(|flight| flight.forget(oldest_step));
            let active = self.scene.layers[layer].placement.delay + self.scene.emitter(layer).schedule.end();
            events.retain(|event| event.time + active >= now);
        }
    }

    fn all_packs(&self) -> impl Iterator<Item = &Pack> {
        self.layers.iter().flat_map(|population| &population.packs)
    }

    /// The particles of `layer`, oldest first. Some may be dead, or not yet born.
    pub fn packs(&self, layer: usize) -> &[Pack] {
        &self.layers[layer].packs
    }

    pub fn bytes(&self) -> u64 {
        let waiting = |layer: &Population| size_of_val(&layer.events[..]) + layer.lap.as_deref().map_or(0, size_of_val);
        self.all_packs().map(Pack::bytes).chain(self.layers.iter().map(waiting)).sum::<usize>() as u64
    }

    /// What is left of a sprite or text at `time`, if particles have taken any of it.
    pub fn eroded(&self, layer: usize, time: Time) -> Option<Arc<Texture>> {
        self.erosions.get(&layer)?.texture(time)
    }
}
