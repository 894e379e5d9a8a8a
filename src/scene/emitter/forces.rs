//! What acts on particles besides gravity and drag.

use glam::Vec2;

use crate::diagnostics::{At, Problem};
use crate::math::Keys;
use crate::math::random::Purpose;
use crate::preset;
use crate::preset::{LayerType, Particles, Space};
use crate::scene::animation::{Motion, ParticleValue, whole_in_loop};
use crate::scene::context::LayerContext;
use crate::scene::path::PathLoader;

const NOT_CARRIED: &str = "particles cannot carry this effect, since it has attractors or collisions";

/// What has to be simulated step by step.
pub struct Forces {
    pub radial: Option<ParticleValue>,
    pub tangential: Option<ParticleValue>,
    /// Degrees a second, and radius.
    pub orbit: Option<[ParticleValue; 2]>,
    pub wind: Option<[ParticleValue; 2]>,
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
    pub strength: ParticleValue,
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
    pub fn new(particles: &Particles, context: &LayerContext, paths: &mut PathLoader) -> Self {
        let turbulence = particles.turbulence.as_ref().map(|turbulence| Turbulence {
            strength: ParticleValue::new(&turbulence.strength, Purpose::Turbulence),
            size: turbulence.size,
            rate: whole_in_loop(turbulence.rate, context.canvas.period),
        });
        Forces {
            radial: ParticleValue::optional(&particles.radial, Purpose::Radial),
            tangential: ParticleValue::optional(&particles.tangential, Purpose::Tangential),
            orbit: particles.orbit.as_ref().map(|orbit| {
                [
                    ParticleValue::new(&orbit.speed, Purpose::OrbitSpeed),
                    ParticleValue::new(&orbit.radius, Purpose::OrbitRadius),
                ]
            }),
            wind: particles
                .wind
                .as_ref()
                .map(|wind| [ParticleValue::new(&wind.x, Purpose::WindX), ParticleValue::new(&wind.y, Purpose::WindY)]),
            attractors: particles
                .attractors
                .iter()
                .map(|attractor| Attractor::new(attractor, context, paths))
                .collect(),
            turbulence,
            max_speed: particles.max_speed,
            collide: particles.collide.as_ref().map(|collide| Collide::new(collide, particles.space, context)),
        }
    }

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

impl Attractor {
    fn new(attractor: &preset::Attractor, context: &LayerContext, paths: &mut PathLoader) -> Self {
        let layer = attractor.layer.as_ref().and_then(|name| {
            context
                .problems
                .attempt(context.hierarchy.find(context.scope, name).and_then(|index| single(index, name, context)))
        });
        let scope = &context.hierarchy.scopes[context.scope];
        // In an included effect, a position lies on that effect's canvas.
        let canvas = scope.group.filter(|_| attractor.layer.is_none());
        if let Some(group) = canvas.filter(|&group| context.hierarchy.carrier(group).is_some()) {
            context.problems.report(context.hierarchy.layers[group].span.problem(NOT_CARRIED));
        }
        let (home, period) = (if attractor.layer.is_some() { Vec2::ZERO } else { scope.center }, context.canvas.period);
        Self {
            motion: Motion::new(attractor.position.as_ref(), (home, period), context.span, paths, context.problems),
            layer: layer.or(canvas.map(|group| context.hierarchy.slots[group])),
            strength: attractor.strength.clone(),
            fade: attractor.radius.map_or(0.0, f32::recip),
            absorb: attractor.absorb,
        }
    }
}

impl Collide {
    fn new(collide: &At<preset::Collide>, space: Space, context: &LayerContext) -> Self {
        if space == Space::Local {
            context.problems.report(
                collide.span.problem("particles collide only in world space").help("remove `space = \"local\"`"),
            );
        }
        if collide.with.is_empty() && !context.flawed {
            context.problems.report(collide.span.problem("`collide` needs `with`, the layers that particles hit"));
        }
        let types = [LayerType::Shape, LayerType::Sprite, LayerType::Text];
        let found: Vec<_> = collide
            .with
            .iter()
            .map(|name| (name, context.hierarchy.find_of(context.scope, name, &types, "a shape, sprite or text")))
            .collect();
        if let Some(erode) = &collide.erode {
            let is_shape = |index: &usize| context.hierarchy.layers[*index].layer_type == LayerType::Shape;
            if context.canvas.period.is_some() {
                let problem = erode.span.problem("erosion cannot loop: the holes would be gone when it starts again");
                context.problems.report(problem.help("the same preset without `erode` would"));
            } else if !found.is_empty() && found.iter().all(|(_, index)| index.as_ref().is_ok_and(is_shape)) {
                context
                    .problems
                    .report(erode.span.problem("only sprites and text erode, and `with` names only shapes"));
            }
        }
        Collide {
            with: found
                .into_iter()
                .filter_map(|(name, index)| {
                    context.problems.attempt(index.and_then(|index| single(index, name, context)))
                })
                .collect(),
            bounce: collide.bounce,
            friction: collide.friction,
            die: collide.die,
            erode: collide.erode.as_ref().map(|radius| radius.value),
        }
    }
}

/// The scene's index of a layer that must exist only once.
fn single(index: usize, name: &At<String>, context: &LayerContext) -> Result<usize, Problem> {
    let effect = context.hierarchy.scopes[context.scope].group;
    if let Some(group) = effect.filter(|&group| context.hierarchy.carrier(group).is_some()) {
        return Err(context.hierarchy.layers[group].span.problem(NOT_CARRIED));
    }
    if context.hierarchy.carrier(index).is_some() || context.hierarchy.triggered[index] {
        return Err(name.span.problem(format!(
            "`{}` has a copy for each particle, and only a single layer can be named here",
            name.value
        )));
    }
    Ok(context.hierarchy.slots[index])
}
