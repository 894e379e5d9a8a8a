//! A particle layer, resolved.

use glam::Vec2;

use super::area::Area;
use super::gradient::Coloring;
use super::layer::{Host, Site};
use super::looping::whole_in_loop;
use super::motion::Motion;
use super::skin::Use;
use super::{Resolver, Schedule, Skin, Varying};
use crate::math::random::{Id, Purpose};
use crate::math::{Keys, Time};
use crate::preset::layer::LayerType;
use crate::preset::number::Range;
use crate::preset::over::{Change, OverLife};
use crate::preset::particles::{self as spec, Aim, Face, Front, Particles, Space};
use crate::preset::{At, Problem};

pub struct Emitter {
    pub schedule: Schedule,
    pub max_particles: Option<u32>,
    pub area: Area,
    lifetime: Range,
    lifetime_scale: Keys<f64>,
    /// The highest key of that, which an ease may not overshoot.
    largest_scale: f64,
    pub speed: Varying,
    pub direction: Varying,
    pub aim: Aim,
    pub even: bool,
    pub inherit_velocity: f32,
    /// Particles move in the emitter's frame rather than the canvas's.
    pub local: bool,
    pub gravity: Vec2,
    pub drag: Varying,
    /// `None` if gravity and drag are all, so that a position follows straight from an age.
    pub forces: Option<Forces>,
    pub look: Look,
    pub on_death: Vec<usize>,
    pub on_collide: Vec<usize>,
}

pub struct Look {
    pub skin: Skin,
    pub size: Option<Varying>,
    pub height: Option<Varying>,
    pub stretch: f32,
    pub face: Face,
    pub rotation: Varying,
    pub spin: Varying,
    pub spin_acceleration: f32,
    pub color: Coloring,
    pub opacity: Varying,
    pub cutoff: Option<Varying>,
    pub front: Front,
}

/// What has to be simulated step by step.
pub struct Forces {
    pub radial: Option<Varying>,
    pub tangential: Option<Varying>,
    /// Degrees a second, and radius.
    pub orbit: Option<[Varying; 2]>,
    pub wind: Option<[Varying; 2]>,
    pub attractors: Vec<Attractor>,
    pub turbulence: Option<Turbulence>,
    pub max_speed: Option<f32>,
    pub collide: Option<Collide>,
}

pub struct Attractor {
    pub motion: Motion,
    pub layer: Option<usize>,
    pub strength: Keys<f64>,
    /// The share of the pull that is lost with each pixel of distance.
    pub fade: f32,
    pub absorb: f32,
}

pub struct Turbulence {
    pub strength: Varying,
    pub size: f32,
    pub rate: f64,
}

pub struct Collide {
    pub with: Vec<usize>,
    pub bounce: f32,
    pub friction: f32,
    pub die: bool,
    pub erode: Option<f32>,
}

impl Emitter {
    /// For the particle `id`, born at `seconds` on the layer's clock.
    #[inline]
    pub fn lifetime(&self, id: Id, seconds: f64) -> Time {
        Time::from_seconds(
            self.lifetime.at(id.unit(Purpose::Lifetime))
                * self.lifetime_scale.at(seconds).clamp(0.0, self.largest_scale),
        )
    }

    pub fn longest_life(&self) -> Time {
        Time::from_seconds(self.lifetime.high * self.largest_scale)
    }

    pub fn collide(&self) -> Option<&Collide> {
        self.forces.as_ref()?.collide.as_ref()
    }

    pub fn erodes(&self) -> bool {
        self.collide().is_some_and(|collide| collide.erode.is_some())
    }
}

impl Resolver<'_> {
    pub(super) fn emitter(&mut self, particles: &Particles, site: &Site) -> Emitter {
        if let (Some(cap), Some(_)) = (&particles.max_particles, self.period) {
            let problem =
                cap.span.problem("`max_particles` cannot loop: which births it skips depends on all earlier ones");
            self.report(problem.help("a lower `rate`, with no `max_particles`, would"));
        }
        if let (Some(name), None, false) = (particles.on_collide.first(), &particles.collide, site.flawed) {
            self.report(name.span.problem("`on_collide` needs `collide`, which says what the particles hit"));
        }
        let area = particles.area.as_ref().map(|area| self.area(area));
        let any_direction = Range { low: 0.0, high: if particles.aim == Aim::Fixed { 360.0 } else { 0.0 } };
        let direction = particles.direction.clone().unwrap_or(OverLife { start: any_direction, change: Change::None });
        let (speed, direction) =
            (Varying::new(&particles.speed, Purpose::Speed), Varying::new(&direction, Purpose::Direction));
        let forces = self.forces(particles, site);
        let targets = |names: &[At<String>]| {
            names.iter().filter_map(|name| Some(site.slots[site.hierarchy.find(name).ok()?])).collect()
        };
        Emitter {
            schedule: self.schedule(particles, site),
            max_particles: particles.max_particles.as_ref().map(|cap| cap.value),
            area: area.and_then(|area| self.attempt(area)).unwrap_or(Area::Point),
            lifetime: particles.lifetime,
            lifetime_scale: particles.lifetime_scale.clone(),
            largest_scale: particles.lifetime_scale.values().fold(0.0, f64::max),
            aim: particles.aim,
            even: particles.even,
            inherit_velocity: particles.inherit_velocity,
            local: particles.space == Space::Local && site.placement.host != Host::Events,
            gravity: particles.gravity,
            drag: Varying::from_range(particles.drag, Purpose::Drag),
            forces: (speed.changes() || direction.changes() || forces.any()).then_some(forces),
            speed,
            direction,
            look: self.look(particles),
            on_death: targets(&particles.on_death),
            on_collide: targets(&particles.on_collide),
        }
    }

    fn look(&mut self, particles: &Particles) -> Look {
        Look {
            skin: self.skin(&particles.texture, Use::Sprites),
            size: optional(&particles.size, Purpose::Size),
            height: optional(&particles.height, Purpose::Height),
            stretch: particles.stretch,
            face: if particles.stretch > 0.0 { Face::Velocity } else { particles.face },
            rotation: Varying::new(&particles.rotation, Purpose::Rotation),
            spin: Varying::from_range(particles.spin, Purpose::Spin),
            spin_acceleration: particles.spin_acceleration,
            color: Coloring::new(&particles.color),
            opacity: Varying::new(&particles.opacity, Purpose::Opacity),
            cutoff: optional(&particles.cutoff, Purpose::Cutoff),
            front: particles.front,
        }
    }

    fn forces(&mut self, particles: &Particles, site: &Site) -> Forces {
        let turbulence = particles.turbulence.as_ref().map(|turbulence| Turbulence {
            strength: Varying::new(&turbulence.strength, Purpose::Turbulence),
            size: turbulence.size,
            rate: whole_in_loop(turbulence.rate, self.period),
        });
        Forces {
            radial: optional(&particles.radial, Purpose::Radial),
            tangential: optional(&particles.tangential, Purpose::Tangential),
            orbit: particles.orbit.as_ref().map(|orbit| {
                [Varying::new(&orbit.speed, Purpose::OrbitSpeed), Varying::new(&orbit.radius, Purpose::OrbitRadius)]
            }),
            wind: particles
                .wind
                .as_ref()
                .map(|wind| [Varying::new(&wind.x, Purpose::WindX), Varying::new(&wind.y, Purpose::WindY)]),
            attractors: particles.attractors.iter().map(|attractor| self.attractor(attractor, site)).collect(),
            turbulence,
            max_speed: particles.max_speed,
            collide: particles.collide.as_ref().map(|collide| self.collide(collide, particles.space, site)),
        }
    }

    fn attractor(&mut self, attractor: &spec::Attractor, site: &Site) -> Attractor {
        let layer = attractor
            .layer
            .as_ref()
            .and_then(|name| self.attempt(site.hierarchy.find(name).and_then(|index| single(index, name, site))));
        let home = if attractor.layer.is_some() { Vec2::ZERO } else { self.center };
        Attractor {
            motion: self.motion(attractor.position.as_ref(), home, self.period, site.span),
            layer,
            strength: attractor.strength.clone(),
            fade: attractor.radius.map_or(0.0, f32::recip),
            absorb: attractor.absorb,
        }
    }

    fn collide(&mut self, collide: &At<spec::Collide>, space: Space, site: &Site) -> Collide {
        if space == Space::Local {
            self.report(
                collide.span.problem("particles collide only in world space").help("remove `space = \"local\"`"),
            );
        }
        if collide.with.is_empty() && !site.flawed {
            self.report(collide.span.problem("`collide` needs `with`, the layers that particles hit"));
        }
        let types = [LayerType::Shape, LayerType::Sprite, LayerType::Text];
        let found: Vec<_> = collide
            .with
            .iter()
            .map(|name| (name, site.hierarchy.find_of(name, &types, "a shape, sprite or text")))
            .collect();
        if let Some(erode) = &collide.erode {
            let is_shape = |index: &usize| site.hierarchy.layers[*index].layer_type == LayerType::Shape;
            if self.period.is_some() {
                let problem = erode.span.problem("erosion cannot loop: the holes would be gone when it starts again");
                self.report(problem.help("the same preset without `erode` would"));
            } else if !found.is_empty() && found.iter().all(|(_, index)| index.as_ref().is_ok_and(is_shape)) {
                self.report(erode.span.problem("only sprites and text erode, and `with` names only shapes"));
            }
        }
        Collide {
            with: found
                .into_iter()
                .filter_map(|(name, index)| self.attempt(index.and_then(|index| single(index, name, site))))
                .collect(),
            bounce: collide.bounce,
            friction: collide.friction,
            die: collide.die,
            erode: collide.erode.as_ref().map(|radius| radius.value),
        }
    }
}

impl Forces {
    fn any(&self) -> bool {
        let Self { radial, tangential, orbit, wind, attractors, turbulence, max_speed, collide } = self;
        let given = [radial.is_some(), tangential.is_some(), orbit.is_some(), wind.is_some(), turbulence.is_some()];
        given.contains(&true) || !attractors.is_empty() || max_speed.is_some() || collide.is_some()
    }
}

fn optional(value: &Option<OverLife>, purpose: Purpose) -> Option<Varying> {
    value.as_ref().map(|value| Varying::new(value, purpose))
}

/// The scene's index of a layer that must exist only once.
fn single(index: usize, name: &At<String>, site: &Site) -> Result<usize, Problem> {
    if site.hierarchy.carrier(index).is_some() || site.hierarchy.triggered[index] {
        return Err(name.span.problem(format!(
            "`{}` has a copy for each particle, and only a single layer can be named here",
            name.value
        )));
    }
    Ok(site.slots[index])
}
