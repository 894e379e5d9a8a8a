//! The third stage: where everything is at a given time, in canvas units.
//!
//! Time advances in windows of steps that are fixed in advance, so nothing depends on which frames are asked for.

mod birth;
mod budget;
mod collision;
mod erosion;
mod events;
mod history;
mod instance;
mod obstacle;
mod pack;
mod plane;
mod spacing;
mod step;
mod trajectory;
mod view;
mod world;

use std::time::Instant;

pub use budget::foresee;
pub use instance::{Instance, Particle};
pub use pack::Pack;
pub use view::View;

use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::Time;
use crate::scene::{Host, Scene};
use birth::Births;
use budget::Budget;
use collision::Hit;
use erosion::Erosions;
use history::History;
use spacing::Spacer;
use world::{Event, Window, World};

const STEPS_PER_WINDOW: i64 = 8;

pub struct Sim<'s> {
    pub world: World<'s>,
    pub erosions: Erosions<'s>,
    /// For each layer.
    spacers: Vec<Spacer>,
    history: History,
    budget: Budget,
    steps_per_window: i64,
    /// Everything before this step has happened.
    step: i64,
    /// No earlier time can be looked at.
    wanted: Time,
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
            world: World::empty(scene),
            erosions: Erosions::none(scene),
            spacers: Vec::new(),
            history: History::new(scene),
            budget: Budget::default(),
            steps_per_window: if has_feedback { 1 } else { STEPS_PER_WINDOW },
            step: 0,
            wanted: Time::NEVER,
        }
    }

    /// One that takes any number of steps to a frame, but is interrupted at `deadline`.
    pub fn until(scene: &'s Scene, deadline: Instant) -> Self {
        Self { budget: Budget::until(deadline), ..Self::new(scene) }
    }

    /// Makes `time` the earliest that can be looked at, and simulates up to it.
    fn seek(&mut self, time: Time) -> Result<()> {
        let scene = self.world.scene;
        let start = scene.steps.index(self.history.start_for(time));
        let start = start - start.rem_euclid(self.steps_per_window);
        if time < self.wanted || start > self.step {
            (self.world, self.erosions, self.step) = (World::empty(scene), Erosions::none(scene), start);
            self.spacers = scene.layers.iter().map(|_| Spacer::default()).collect();
        }
        self.wanted = time;
        self.forget();
        self.extend(time)
    }

    /// Makes the instants that the frame at `time` averages the earliest that can be looked at, and simulates them.
    pub fn cover_frame(&mut self, time: Time) -> Result<()> {
        self.seek(self.world.scene.earliest_shown(time))?;
        self.extend(time)
    }

    /// Simulates up to `time`, and keeps all since the last [`Self::seek`].
    pub fn extend(&mut self, time: Time) -> Result<()> {
        let scene = self.world.scene;
        if scene.emitters.is_empty() {
            return Ok(());
        }
        let last = scene.steps.index(time);
        self.budget.start_frame((last - self.step).max(0) as u64)?;
        foresee(scene, time)?;
        while self.step <= last {
            let steps = self.step..self.step + self.steps_per_window;
            let window = Window { from: scene.steps.time(steps.start), to: scene.steps.time(steps.end), steps };
            let advanced = self.advance(&window);
            let afforded =
                advanced.and_then(|work| self.budget.spend(work, &window, &self.world, last, self.history.last_birth));
            // A failure leaves the window half done, so the next seek has to start afresh.
            afforded.inspect_err(|_| self.wanted = Time::NEVER)?;
        }
        Ok(())
    }

    /// Returns the work that it took.
    fn advance(&mut self, window: &Window) -> Result<u64> {
        let (scene, mut living) = (self.world.scene, self.world.living(window.from));
        let (mut work, mut impacts) = (0, Vec::new());
        for &layer in &scene.emitters {
            let is_on_canvas = scene.layers[layer].placement.host == Host::Canvas;
            if !is_on_canvas || window.to + self.history.influence[layer] >= self.wanted {
                if self.spacers[layer].measure_lap(scene, layer)? {
                    self.within_memory()?;
                }
                let births = Births::new(&self.world, layer, window, &mut self.spacers[layer], living)?;
                (work, living) = (work + births.work, living + births.count);
                self.world.populations[layer].add_packs(births.packs);
            }
            let (hits, steps) = step::fly(&mut self.world, &self.erosions, layer, window);
            work += steps;
            self.raise_events(layer, window, &hits)?;
            impacts.extend(hits.into_iter().map(|hit| (layer, hit)));
        }
        for (layer, hit) in impacts {
            work += self.erosions.bite(layer, &hit, window.to).unwrap_or(0);
        }
        self.step = window.steps.end;
        self.forget();
        self.within_memory().map(|()| work)
    }

    /// Tells the layers that `source` fires of its deaths and `hits` in `window`.
    fn raise_events(&mut self, source: usize, window: &Window, hits: &[Hit]) -> Result<()> {
        let emitter = self.world.scene.emitter(source);
        let fatal_normals = events::fatal_normals(emitter, hits);
        for &target in &emitter.on_death {
            self.fire(target, events::deaths(&self.world, source, target, window, &fatal_normals))?;
        }
        for &target in &emitter.on_collide {
            self.fire(target, events::collisions(&self.world, source, target, hits))?;
        }
        Ok(())
    }

    fn fire(&mut self, target: usize, events: Vec<Event>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        self.world.populations[target].add_events(events);
        self.within_memory()
    }

    fn forget(&mut self) {
        let scene = self.world.scene;
        let now = scene.steps.time(self.step);
        for &layer in &scene.emitters {
            let population = &mut self.world.populations[layer];
            let oldest = self.wanted.min(now) - self.history.lookback[layer];
            population.forget(oldest, scene.steps.index(oldest));
            let active = scene.layers[layer].placement.delay + scene.emitter(layer).schedule.end();
            population.events.retain(|event| event.time + active >= now);
        }
    }

    fn within_memory(&self) -> Result<()> {
        within_limit(self.bytes(), limits::PARTICLE_BYTES, || "the bytes that particles and their paths take".into())
    }

    pub fn bytes(&self) -> u64 {
        (self.world.bytes() + self.spacers.iter().map(Spacer::bytes).sum::<usize>()) as u64
    }
}
