//! The copies of a layer: one on the canvas, one on each particle, or one for each death and collision.

use std::collections::HashMap;

use glam::Vec2;

use super::collision::Hit;
use super::particle::Particle;
use super::{Sim, Window};
use crate::Result;
use crate::math::random::{Id, Purpose};
use crate::math::{Pose, Time};
use crate::scene::{Host, Layer};

/// A velocity is measured over this long.
pub const MOMENT: Time = Time::fraction(1000);

/// A death or a collision that fires a layer.
pub struct Event {
    pub time: Time,
    serial: u64,
    id: Id,
    pose: Pose,
    velocity: Vec2,
    /// Zero unless it hit something.
    normal: Vec2,
    hue: [f32; 3],
}

#[derive(Clone, Copy)]
enum Anchor<'a> {
    Canvas,
    Particle(Particle<'a>),
    Event(&'a Event),
}

/// All its times are the canvas's.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    layer: &'a Layer,
    anchor: Anchor<'a>,
    pub id: Id,
    /// Tells the copies of one layer apart.
    pub serial: u64,
    /// When its clock reads 0.
    pub start: Time,
    /// When its host dies.
    pub end: Time,
}

impl<'a> Instance<'a> {
    pub fn on_canvas(layer: &'a Layer) -> Self {
        Self { layer, anchor: Anchor::Canvas, id: layer.id, serial: 0, start: layer.placement.delay, end: Time::NEVER }
    }

    pub(super) fn on_particle(layer: &'a Layer, host: Particle<'a>) -> Self {
        let (id, start) = (layer.id.join(host.id()), host.born() + layer.placement.delay);
        Self { layer, anchor: Anchor::Particle(host), id, serial: host.serial(), start, end: host.dies() }
    }

    fn on_event(layer: &'a Layer, event: &'a Event) -> Self {
        let (id, start) = (layer.id.join(event.id), event.time + layer.placement.delay);
        Self { layer, anchor: Anchor::Event(event), id, serial: event.serial, start, end: Time::NEVER }
    }

    /// What its own clock reads at `time`.
    pub fn seconds(&self, time: Time) -> f64 {
        (time - self.start).phase(self.layer.placement.period).seconds()
    }

    /// Whether its clock wraps round with a loop.
    pub fn repeats(&self) -> bool {
        self.layer.placement.period.is_some()
    }

    /// Whether its delay is over. What has no delay was there before time 0 too.
    pub fn has_begun(&self, time: Time) -> bool {
        let placement = &self.layer.placement;
        let is_timeless =
            placement.host == Host::Canvas && (placement.period.is_some() || placement.delay == Time::ZERO);
        is_timeless || time >= self.start
    }

    pub fn is_present(&self, time: Time) -> bool {
        self.has_begun(time) && time < self.end
    }

    /// The share of its host particle's life that has passed.
    pub fn host_life(&self, time: Time) -> Option<f32> {
        let Anchor::Particle(host) = self.anchor else { return None };
        Some(host.life(time))
    }

    pub fn pose(&self, time: Time) -> Pose {
        let own = self.layer.placement.at(time.min(self.end) - self.start);
        match self.anchor {
            Anchor::Canvas => own,
            Anchor::Particle(host) => host.pose(time).then(&own),
            Anchor::Event(event) => event.pose.then(&own),
        }
    }

    #[inline]
    pub fn position(&self, time: Time) -> Vec2 {
        match self.anchor {
            Anchor::Particle(host) if self.layer.placement.is_identity() => host.motion(time).0,
            Anchor::Canvas => self.layer.placement.position(time - self.start),
            _ => self.pose(time).position,
        }
    }

    /// What particles born at `time` may inherit. A jump is no speed.
    pub fn velocity(&self, time: Time) -> Vec2 {
        match self.anchor {
            Anchor::Event(event) => event.velocity,
            Anchor::Particle(host) if self.layer.placement.is_identity() => host.motion(time).1,
            anchor => {
                // A host's future may not be simulated yet, so a carried copy looks back.
                let ahead = matches!(anchor, Anchor::Canvas) && self.corners(time, time + MOMENT).is_empty();
                let from = if ahead { time } else { self.corners(time - MOMENT, time).pop().unwrap_or(time - MOMENT) };
                let to = if ahead { time + MOMENT } else { time };
                (self.position(to) - self.position(from)) / (to - from).max(Time::TICK).age()
            }
        }
    }

    /// Away from the surface that was hit, or zero.
    pub fn normal(&self) -> Vec2 {
        if let Anchor::Event(event) = self.anchor { event.normal } else { Vec2::ZERO }
    }

    /// The premultiplied factor on a trail's or a figure's colour.
    pub fn inherited_color(&self, time: Time) -> [f32; 4] {
        match self.anchor {
            Anchor::Particle(host) if self.layer.inherit_color => host.color(time),
            _ => [1.0; 4],
        }
    }

    /// The factor on the colour of particles born at `time`.
    pub fn inherited_hue(&self, time: Time) -> [f32; 3] {
        match self.anchor {
            Anchor::Particle(host) if self.layer.inherit_color => host.hue(time),
            Anchor::Event(event) => event.hue,
            _ => [1.0; 3],
        }
    }

    /// The times after `from`, up to and including `to`, at which it may jump or turn sharply, in order.
    pub fn corners(&self, from: Time, to: Time) -> Vec<Time> {
        let own = self.layer.placement.corners(from - self.start, to - self.start);
        let mut corners: Vec<_> = own.map(|corner| corner + self.start).collect();
        if let Anchor::Particle(host) = self.anchor
            && let Some(carrier) = host.carrier()
        {
            corners.extend(carrier.corners(from, to));
            corners.sort();
            corners.dedup();
        }
        corners
    }

    /// Whether it leaps elsewhere at `corner`.
    pub fn jumps_at(&self, corner: Time) -> bool {
        self.position(corner - Time::TICK).distance_squared(self.position(corner)) > 1e-3
    }
}

impl<'a> Sim<'a> {
    /// The copies of `layer` whose hosts are there at some time from `from` to `to`, oldest first.
    pub fn instances(&'a self, index: usize, from: Time, to: Time) -> Vec<Instance<'a>> {
        let layer = &self.scene.layers[index];
        match layer.placement.host {
            Host::Canvas => vec![Instance::on_canvas(layer)],
            Host::Particles(host) => {
                let hosts = self.particles(host, from, to).filter(|host| layer.placement.is_carried_by(host.id()));
                hosts.map(|host| Instance::on_particle(layer, host)).collect()
            }
            Host::Events => self.layers[index].events.iter().map(|event| Instance::on_event(layer, event)).collect(),
        }
    }
}

impl Sim<'_> {
    /// Tells the layers that `source` fires of its deaths and `hits` in `window`.
    pub(super) fn raise_events(&mut self, source: usize, window: &Window, hits: &[Hit]) -> Result<()> {
        let emitter = self.scene.emitter(source);
        for &target in &emitter.on_death {
            let are_fatal = emitter.collide().is_some_and(|collide| collide.die);
            let fatal: HashMap<_, _> = hits.iter().filter(|_| are_fatal).map(|hit| (hit.serial, hit.normal)).collect();
            let dying = self.particles(source, window.from, window.to).filter(|particle| particle.dies() < window.to);
            let deaths = dying.filter_map(|particle| {
                let event = self.event(target, particle, particle.dies(), particle.id().of(Purpose::Death))?;
                Some(Event { normal: fatal.get(&particle.serial()).copied().unwrap_or_default(), ..event })
            });
            self.fire(target, deaths.collect())?;
        }
        for &target in &emitter.on_collide {
            let collisions = hits.iter().filter_map(|hit| {
                let particle = self.particle(source, hit.serial)?;
                let event =
                    self.event(target, particle, hit.time, particle.id().of(Purpose::Collision).child(hit.nth))?;
                let pose = Pose { position: hit.position, ..event.pose };
                Some(Event { pose, velocity: hit.velocity, normal: hit.normal, ..event })
            });
            self.fire(target, collisions.collect())?;
        }
        Ok(())
    }

    /// What `particle` hands to the layer `target`, if chance has it fire.
    fn event(&self, target: usize, particle: Particle, time: Time, id: Id) -> Option<Event> {
        let layer = &self.scene.layers[target];
        (layer.emitter().is_some() && layer.placement.is_carried_by(id)).then(|| {
            let Pose { position, scale, .. } = particle.pose(time);
            Event {
                time,
                serial: 0,
                id,
                // It stands upright, so a mirror flips it from left to right.
                pose: Pose::new(position, 0.0, Vec2::new(scale.y, scale.x)),
                velocity: particle.motion(time).1,
                normal: Vec2::ZERO,
                hue: if layer.inherit_color { particle.hue(time) } else { [1.0; 3] },
            }
        })
    }

    fn fire(&mut self, target: usize, events: Vec<Event>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let population = &mut self.layers[target];
        for event in events {
            population.events.push(Event { serial: population.serials, ..event });
            population.serials += 1;
        }
        population.events.sort_by_key(|event| event.time);
        self.within_memory()
    }
}
