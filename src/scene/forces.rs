//! What acts on particles besides gravity and drag.

use glam::Vec2;

use super::layer::Site;
use super::looping::whole_in_loop;
use super::motion::Motion;
use super::{Resolver, Varying};
use crate::math::Keys;
use crate::math::random::Purpose;
use crate::preset::layer::LayerType;
use crate::preset::particles::{self as spec, Particles, Space};
use crate::preset::{At, Problem};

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

impl Forces {
    /// Whether they can end a particle before its lifetime is up.
    pub fn can_kill(&self) -> bool {
        self.collide.as_ref().is_some_and(|collide| collide.die)
            || self.attractors.iter().any(|attractor| attractor.absorb > 0.0)
    }

    pub(super) fn any(&self) -> bool {
        let Self { radial, tangential, orbit, wind, attractors, turbulence, max_speed, collide } = self;
        let given = [radial.is_some(), tangential.is_some(), orbit.is_some(), wind.is_some(), turbulence.is_some()];
        given.contains(&true) || !attractors.is_empty() || max_speed.is_some() || collide.is_some()
    }
}

impl Resolver<'_> {
    pub(super) fn forces(&mut self, particles: &Particles, site: &Site) -> Forces {
        let turbulence = particles.turbulence.as_ref().map(|turbulence| Turbulence {
            strength: Varying::new(&turbulence.strength, Purpose::Turbulence),
            size: turbulence.size,
            rate: whole_in_loop(turbulence.rate, self.period),
        });
        Forces {
            radial: Varying::optional(&particles.radial, Purpose::Radial),
            tangential: Varying::optional(&particles.tangential, Purpose::Tangential),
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
