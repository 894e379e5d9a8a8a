//! All the particles that are being simulated, and the events that are firing layers.

use std::ops::Range;

use glam::Vec2;

use super::pack::Pack;
use crate::math::random::Id;
use crate::math::{Pose, Time};
use crate::scene::Scene;

pub struct World<'s> {
    pub scene: &'s Scene,
    /// For each layer.
    pub(super) populations: Vec<Population>,
}

/// The state of one particle layer.
#[derive(Default)]
pub struct Population {
    /// In order of birth.
    pub packs: Vec<Pack>,
    /// The deaths and collisions that are firing this layer, in order of time.
    pub events: Vec<Event>,
    /// Particles and events so far, which gives each a serial number.
    serials: u64,
}

/// A run of steps that is simulated layer by layer.
pub struct Window {
    pub steps: Range<i64>,
    pub from: Time,
    pub to: Time,
}

/// A death or a collision that fires a layer.
pub struct Event {
    pub time: Time,
    pub serial: u64,
    pub id: Id,
    pub pose: Pose,
    pub velocity: Vec2,
    /// Zero unless it hit something.
    pub normal: Vec2,
    pub hue: [f32; 3],
    /// Negative in the far half of the particle's plane.
    pub depth: f32,
}

impl<'s> World<'s> {
    pub fn empty(scene: &'s Scene) -> Self {
        Self { scene, populations: scene.layers.iter().map(|_| Population::default()).collect() }
    }

    /// The particles of `layer`, oldest first. Some may be dead, or not yet born.
    pub fn packs(&self, layer: usize) -> &[Pack] {
        &self.populations[layer].packs
    }

    /// The particles that live after `time`, with each pack counted whole while any of it does.
    pub fn living(&self, time: Time) -> u64 {
        let packs = self.populations.iter().flat_map(|population| &population.packs);
        packs.filter(|pack| pack.last_death > time).map(|pack| pack.len as u64).sum()
    }

    pub fn bytes(&self) -> usize {
        let bytes = |Population { packs, events, .. }: &Population| {
            packs.iter().map(Pack::bytes).sum::<usize>() + size_of_val(&events[..])
        };
        self.populations.iter().map(bytes).sum()
    }
}

impl Population {
    pub fn add_packs(&mut self, packs: Vec<Pack>) {
        for pack in packs {
            let serial = self.serials;
            self.serials += pack.len as u64;
            self.packs.push(Pack { serial, ..pack });
        }
    }

    pub fn add_events(&mut self, events: Vec<Event>) {
        for event in events {
            self.events.push(Event { serial: self.serials, ..event });
            self.serials += 1;
        }
        self.events.sort_by_key(|event| event.time);
    }

    /// Drops the particles that died before `oldest`, and the others' paths up to its `step`.
    pub fn forget(&mut self, oldest: Time, step: i64) {
        // Closing the gaps moves every pack, so it waits until there are enough.
        if 8 * self.packs.iter().filter(|pack| pack.last_death < oldest).count() > self.packs.len() {
            self.packs.retain(|pack| pack.last_death >= oldest);
        }
        let trajectories = self.packs.iter_mut().filter_map(|pack| pack.trajectory.as_mut());
        trajectories.for_each(|trajectory| trajectory.forget(step));
    }
}
