//! How particles look.

use std::ops::{Add, Mul};

use crate::math::random::Purpose;
use crate::preset::Particles;
use crate::scene::animation::ParticleValue;
use crate::scene::context::{Assets, LayerContext};
use crate::scene::paint::{Coloring, TextureSet, Use};
use crate::style::{Face, Front};

pub struct Appearance {
    pub textures: TextureSet,
    pub size: Option<ParticleValue>,
    pub height: Option<ParticleValue>,
    pub stretch: f32,
    pub face: Face,
    pub rotation: ParticleValue,
    pub spin: ParticleValue,
    pub spin_acceleration: f32,
    pub color: Coloring,
    pub opacity: ParticleValue,
    pub cutoff: Option<ParticleValue>,
    pub front: Front,
}

impl Appearance {
    /// The degrees that a particle has turned through, from its `rotation` and `spin` at this `age`.
    #[inline(always)]
    pub fn turned<F: Copy + Add<Output = F> + Mul<Output = F> + Mul<f32, Output = F>>(
        &self,
        rotation: F,
        spin: F,
        age: F,
    ) -> F {
        rotation + (spin + age * (self.spin_acceleration / 2.0)) * age
    }

    pub fn new(particles: &Particles, context: &LayerContext, assets: &mut Assets) -> Self {
        Self {
            textures: TextureSet::new(
                &particles.texture,
                Use::Sprites,
                context.seeds,
                &mut assets.textures,
                context.problems,
            ),
            size: ParticleValue::optional(&particles.size, Purpose::Size),
            height: ParticleValue::optional(&particles.height, Purpose::Height),
            stretch: particles.stretch,
            face: if particles.stretch > 0.0 { Face::Velocity } else { particles.face },
            rotation: ParticleValue::new(&particles.rotation, Purpose::Rotation),
            spin: ParticleValue::from_range(particles.spin, Purpose::Spin),
            spin_acceleration: particles.spin_acceleration,
            color: Coloring::new(&particles.color),
            opacity: ParticleValue::new(&particles.opacity, Purpose::Opacity),
            cutoff: ParticleValue::optional(&particles.cutoff, Purpose::Cutoff),
            front: particles.front,
        }
    }
}
