//! One copy of a layer, or one particle, at any time. Each is placed by the other: a particle carries copies, and a
//! copy of an emitter carries its local particles.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::history::MOMENT;
use super::pack::{Pack, facing};
use super::trajectory::Trajectory;
use super::world::{Event, World};
use crate::math::random::Id;
use crate::math::simd::{splat, vectorized};
use crate::math::{Drag, Horizon, NoiseClock, Pose, Time};
use crate::scene::{Emitter, Host, Layer, Placement, PlaneOwner};
use crate::style::{Face, Half};

#[derive(Clone, Copy)]
enum Anchor<'a> {
    Canvas,
    Particle(Particle<'a>),
    Event(&'a Event),
}

/// A copy of a layer: the one on the canvas, one on a particle, or one for a death or a collision. All its times are
/// the canvas's.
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
    /// The copies of a layer whose hosts are there at some time from `from` to `to`, oldest first.
    pub fn all(world: &'a World, index: usize, from: Time, to: Time) -> Vec<Self> {
        let layer = &world.scene.layers[index];
        match layer.placement.host {
            Host::Canvas => vec![Self::on_canvas(layer)],
            Host::Particles(host) => {
                let hosts =
                    Particle::all(world, host, from, to).filter(|host| layer.placement.is_carried_by(host.id()));
                hosts.map(|host| Self::on_particle(layer, host)).collect()
            }
            Host::Events => world.populations[index].events.iter().map(|event| Self::on_event(layer, event)).collect(),
        }
    }

    pub fn on_canvas(layer: &'a Layer) -> Self {
        Self { layer, anchor: Anchor::Canvas, id: layer.id, serial: 0, start: layer.placement.delay, end: Time::NEVER }
    }

    fn on_particle(layer: &'a Layer, host: Particle<'a>) -> Self {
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
        let is_timeless = placement.host == Host::Canvas
            && (placement.period.is_some() || (placement.delay == Time::ZERO && self.layer.clip.is_none()));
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

    /// What tells its host from others.
    pub fn host_id(&self) -> Id {
        match self.anchor {
            Anchor::Canvas => Id::default(),
            Anchor::Particle(host) => host.id(),
            Anchor::Event(event) => event.id,
        }
    }

    pub fn pose(&self, time: Time) -> Pose {
        self.on_host(self.layer.placement.at(time.min(self.end) - self.start, self.host_id()), time)
    }

    /// Its pose with no tilt, which sizes and turns what faces the viewer.
    pub fn upright(&self, time: Time) -> Pose {
        match &self.layer.placement {
            placement if placement.is_tilted => {
                self.on_host(placement.upright(time.min(self.end) - self.start, self.host_id()), time)
            }
            _ => self.pose(time),
        }
    }

    /// The half of its plane that shows, if not all does.
    pub fn half(&self) -> Option<Half> {
        self.layer.placement.halving.half
    }

    pub fn horizon(&self, time: Time) -> Horizon {
        match (self.layer.placement.halving.plane, self.anchor) {
            (PlaneOwner::Above(steps), _) => {
                let (pivot, frame) = self.layer.placement.pivot(steps, time.min(self.end) - self.start, self.host_id());
                Horizon::through(pivot, &self.on_host(frame, time))
            }
            (PlaneOwner::Carrier, Anchor::Particle(host)) => Horizon::everywhere(host.depth(time)),
            (PlaneOwner::Carrier, Anchor::Event(event)) => Horizon::everywhere(event.depth),
            (PlaneOwner::Carrier, Anchor::Canvas) => Horizon::default(),
        }
    }

    fn on_host(&self, own: Pose, time: Time) -> Pose {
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
            Anchor::Canvas => self.layer.placement.position(time - self.start, Id::default()),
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

    /// A typical speed of the particle that carries it, which stays the same all its life.
    pub fn host_pace(&self) -> f32 {
        const SLOWEST: f32 = 30.0;
        let Anchor::Particle(host) = self.anchor else { return SLOWEST };
        let (emitter, age) = (host.emitter(), ((host.dies() - host.born()).age() / 2.0).min(0.5));
        let drag = Drag::over(age, emitter.drag.drawn(host.id()));
        let (_, velocity) = drag.fallen(drag.coasted(Vec2::ZERO, host.pack.velocity.get(host.lane)), emitter.gravity);
        velocity.length().max(SLOWEST)
    }

    /// Its clock at `time`, for noise. A copy on a particle has a patch of its own.
    pub fn noise_clock(&self, time: Time) -> NoiseClock {
        let Placement { period, host, .. } = self.layer.placement;
        NoiseClock {
            seconds: self.seconds(time),
            period,
            patch: (host != Host::Canvas).then_some(self.id),
            ..NoiseClock::default()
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

#[derive(Clone, Copy)]
pub struct Particle<'a> {
    pub world: &'a World<'a>,
    pub layer: usize,
    pub pack: &'a Pack,
    pub lane: usize,
}

impl<'a> Particle<'a> {
    /// The particles of `layer` that are alive at some time from `from` to `to`.
    pub fn all(world: &'a World, layer: usize, from: Time, to: Time) -> impl Iterator<Item = Self> {
        let packs = world.packs(layer).iter().filter(move |pack| pack.overlaps(from, to));
        packs
            .flat_map(move |pack| (0..pack.len).map(move |lane| Self { world, layer, pack, lane }))
            .filter(move |particle| particle.born() <= to && particle.dies() >= from)
    }

    pub fn find(world: &'a World, layer: usize, serial: u64) -> Option<Self> {
        let packs = world.packs(layer);
        let pack = packs.get(packs.partition_point(|pack| pack.serial + pack.len as u64 <= serial))?;
        Some(Self { world, layer, pack, lane: serial.checked_sub(pack.serial)? as usize })
    }

    fn emitter(&self) -> &'a Emitter {
        self.world.scene.emitter(self.layer)
    }

    pub fn id(&self) -> Id {
        self.pack.ids[self.lane]
    }

    pub fn serial(&self) -> u64 {
        self.pack.serial + self.lane as u64
    }

    pub fn born(&self) -> Time {
        self.pack.born[self.lane]
    }

    pub fn dies(&self) -> Time {
        self.pack.dies[self.lane]
    }

    /// With its initial age.
    fn age(&self, time: Time) -> f32 {
        self.pack.age(self.lane, time) + self.pack.initial_ages.as_ref().map_or(0.0, |ages| ages[self.lane])
    }

    pub fn life(&self, time: Time) -> f32 {
        (self.age(time) * self.pack.ageing[self.lane]).min(1.0)
    }

    /// The copy of the emitter that carries this particle along, if it is local.
    pub fn carrier(&self) -> Option<Instance<'a>> {
        let layer = &self.world.scene.layers[self.layer];
        match (layer.emitter()?.local, layer.placement.host) {
            (true, Host::Canvas) => Some(Instance::on_canvas(layer)),
            (true, Host::Particles(host)) => {
                let host = Self::find(self.world, host, self.pack.inherited.as_ref()?.hosts[self.lane])?;
                Some(Instance::on_particle(layer, host))
            }
            _ => None,
        }
    }

    /// What the particle's own coordinates are relative to.
    pub fn frame(&self, time: Time) -> Pose {
        self.carrier().map_or(Pose::IDENTITY, |carrier| carrier.pose(time))
    }

    /// The same with no tilt.
    pub fn upright_frame(&self, time: Time) -> Pose {
        self.carrier().map_or(Pose::IDENTITY, |carrier| carrier.upright(time))
    }

    /// Position and velocity on the canvas. They hold still before its birth and after its death.
    #[inline]
    pub fn motion(&self, time: Time) -> (Vec2, Vec2) {
        self.travel(time, true)
    }

    /// With `is_lifted`, all of its motion. Without, a particle in a tilted plane stays in that.
    #[inline]
    fn travel(&self, time: Time, is_lifted: bool) -> (Vec2, Vec2) {
        let (Self { pack, lane, .. }, emitter) = (*self, self.emitter());
        let time = time.clamp(self.born(), self.dies());
        let on_canvas = |(position, velocity)| match emitter.local.then(|| self.frame(time)) {
            Some(frame) => (frame.point(position), frame.vector(velocity)),
            None => (position, velocity),
        };
        if let Some(trajectory) = &pack.trajectory {
            let along =
                |path: &Trajectory| path.leg(self.world.scene.steps, time).at(lane, [self.born(), self.dies()], time);
            let (position, velocity) = on_canvas(along(trajectory));
            let lift = trajectory.lift.as_deref().filter(|_| is_lifted).map(along);
            return lift.map_or((position, velocity), |(height, rise)| (position + height, velocity + rise));
        }
        let age = pack.age(lane, time);
        let drag =
            if emitter.drag.is_zero() { Drag::none(age) } else { Drag::over(age, emitter.drag.drawn(self.id())) };
        let coasted = on_canvas(drag.coasted(pack.position.get(lane), pack.velocity.get(lane)));
        if is_lifted { drag.fallen(coasted, emitter.gravity) } else { coasted }
    }

    /// Negative in the far half of its plane.
    pub fn depth(&self, time: Time) -> f32 {
        let (time, at_birth) =
            (time.clamp(self.born(), self.dies()), self.pack.plane.as_ref().map(|plane| plane.horizons[self.lane]));
        let horizon = self.carrier().map(|carrier| carrier.horizon(time)).or(at_birth).unwrap_or_default();
        horizon.depth(self.travel(time, !self.world.scene.layers[self.layer].placement.is_tilted).0)
    }

    pub fn pose(&self, time: Time) -> Pose {
        let time = time.clamp(self.born(), self.dies());
        let (appearance, frame, (position, velocity)) =
            (&self.emitter().appearance, self.upright_frame(time), self.motion(time));
        let angle = frame.turn(self.pack.angle[self.lane]);
        let scale = self.pack.scale[self.lane] * frame.magnification() * frame.handedness();
        let (id, life) = (self.id(), self.life(time));
        let angle = match appearance.face {
            Face::Velocity => facing(velocity, angle),
            Face::Course => angle + self.emitter().veer(id, life) * scale.signum(),
            Face::Fixed | Face::Direction => angle,
        };
        let rotation = appearance.turned(appearance.rotation.at(id, life), appearance.spin.drawn(id), self.age(time));
        Pose::new(position, angle + rotation * scale.signum(), Vec2::new(scale.abs(), scale))
    }

    /// Premultiplied.
    pub fn color(&self, time: Time) -> [f32; 4] {
        let life = self.life(time);
        let opacity = self.emitter().appearance.opacity.at(self.id(), life).clamp(0.0, 1.0);
        self.color_at(life).map(|channel| channel * opacity)
    }

    /// The colour at full opacity. It is taken just short of death, when many have faded to nothing.
    pub fn hue(&self, time: Time) -> [f32; 3] {
        match self.color_at(self.life(time).clamp(0.002, 0.998)) {
            [r, g, b, alpha] if alpha > 0.0 => [r, g, b].map(|channel| (channel / alpha).min(1.0)),
            _ => [1.0; 3],
        }
    }

    fn color_at(&self, life: f32) -> [f32; 4] {
        let coloring = &self.emitter().appearance.color;
        let lanes = vectorized!(simd => coloring.at_lanes(&self.pack.ids, splat(simd, life)).map(SimdBase::to_array));
        let mut color = lanes.map(|channel| channel[self.lane]);
        for (channel, factor) in color.iter_mut().zip(self.pack.inherited.iter().flat_map(|inherited| &inherited.color))
        {
            *channel *= factor[self.lane];
        }
        color
    }
}
