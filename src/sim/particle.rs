//! One particle at any time, for what it carries or triggers.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::pack::{Pack, facing};
use super::{Instance, Sim};
use crate::math::random::Id;
use crate::math::simd::{splat, vectorized};
use crate::math::{Drag, Pose, Time};
use crate::preset::particles::Face;
use crate::scene::{Emitter, Host};

#[derive(Clone, Copy)]
pub struct Particle<'a> {
    pub sim: &'a Sim<'a>,
    pub layer: usize,
    pub pack: &'a Pack,
    pub lane: usize,
}

impl<'a> Sim<'a> {
    /// The particles of `layer` that are alive at some time from `from` to `to`.
    pub(super) fn particles(&'a self, layer: usize, from: Time, to: Time) -> impl Iterator<Item = Particle<'a>> {
        let packs = self.packs(layer).iter().filter(move |pack| pack.overlaps(from, to));
        packs
            .flat_map(move |pack| (0..pack.len).map(move |lane| Particle { sim: self, layer, pack, lane }))
            .filter(move |particle| particle.born() <= to && particle.dies() >= from)
    }

    pub(super) fn particle(&'a self, layer: usize, serial: u64) -> Option<Particle<'a>> {
        let packs = self.packs(layer);
        let pack = packs.get(packs.partition_point(|pack| pack.serial + pack.len as u64 <= serial))?;
        Some(Particle { sim: self, layer, pack, lane: serial.checked_sub(pack.serial)? as usize })
    }
}

impl<'a> Particle<'a> {
    fn emitter(&self) -> &'a Emitter {
        self.sim.scene.emitter(self.layer)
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

    pub fn life(&self, time: Time) -> f32 {
        (self.pack.age(self.lane, time) * self.pack.ageing[self.lane]).min(1.0)
    }

    /// The copy of the emitter that carries this particle along, if it is local.
    pub fn carrier(&self) -> Option<Instance<'a>> {
        let layer = &self.sim.scene.layers[self.layer];
        match (layer.emitter()?.local, layer.placement.host) {
            (true, Host::Canvas) => Some(Instance::on_canvas(layer)),
            (true, Host::Particles(host)) => {
                let host = self.sim.particle(host, self.pack.heritage.as_ref()?.hosts[self.lane])?;
                Some(Instance::on_particle(layer, host))
            }
            _ => None,
        }
    }

    /// What the particle's own coordinates are relative to.
    pub fn frame(&self, time: Time) -> Pose {
        self.carrier().map_or(Pose::IDENTITY, |carrier| carrier.pose(time))
    }

    /// Position and velocity on the canvas. They hold still before its birth and after its death.
    #[inline]
    pub fn motion(&self, time: Time) -> (Vec2, Vec2) {
        let (Self { pack, lane, .. }, emitter) = (*self, self.emitter());
        let time = time.clamp(self.born(), self.dies());
        let on_canvas = |(position, velocity)| match emitter.local.then(|| self.frame(time)) {
            Some(frame) => (frame.point(position), frame.vector(velocity)),
            None => (position, velocity),
        };
        if let Some(flight) = &pack.flight {
            return on_canvas(flight.leg(self.sim.scene.steps, time).at(pack, lane, time));
        }
        let age = pack.age(lane, time);
        let drag =
            if emitter.drag.is_zero() { Drag::none(age) } else { Drag::over(age, emitter.drag.drawn(self.id())) };
        let launch = pack.velocity.get(lane);
        let (position, velocity) = on_canvas((pack.position.get(lane) + launch * drag.coast, launch * drag.decay));
        (position + emitter.gravity * drag.fall, velocity + emitter.gravity * drag.coast)
    }

    pub fn pose(&self, time: Time) -> Pose {
        let time = time.clamp(self.born(), self.dies());
        let (look, frame, (position, velocity)) = (&self.emitter().look, self.frame(time), self.motion(time));
        let angle = frame.turn(self.pack.angle[self.lane]);
        let angle = if look.face == Face::Velocity { facing(velocity, angle) } else { angle };
        let age = self.pack.age(self.lane, time);
        let spun = (look.spin.drawn(self.id()) + age * (look.spin_acceleration / 2.0)) * age;
        let scale = self.pack.scale[self.lane] * frame.magnification() * frame.handedness();
        let rotation = look.rotation.at(self.id(), self.life(time)) + spun;
        Pose::new(position, angle + rotation * scale.signum(), Vec2::new(scale.abs(), scale))
    }

    /// Premultiplied.
    pub fn color(&self, time: Time) -> [f32; 4] {
        let life = self.life(time);
        let opacity = self.emitter().look.opacity.at(self.id(), life).clamp(0.0, 1.0);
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
        let coloring = &self.emitter().look.color;
        let lanes = vectorized!(simd => coloring.at_lanes(&self.pack.ids, splat(simd, life)).map(SimdBase::to_array));
        let mut color = lanes.map(|channel| channel[self.lane]);
        for (channel, factor) in color.iter_mut().zip(self.pack.heritage.iter().flat_map(|heritage| &heritage.color)) {
            *channel *= factor[self.lane];
        }
        color
    }
}
