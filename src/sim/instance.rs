//! The copies of a layer: one on the canvas, one on each particle, or one for each death and collision.

use glam::Vec2;

use super::Sim;
use super::events::Event;
use super::particle::Particle;
use crate::math::random::Id;
use crate::math::{Pose, Time};
use crate::scene::{Host, Layer};

/// A velocity is measured over this long.
pub const MOMENT: Time = Time::fraction(1000);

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
