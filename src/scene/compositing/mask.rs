//! Maps and masks, resolved.

use crate::diagnostics::{At, Problem, Problems};
use crate::math::random::Purpose;
use crate::math::{Keys, Ramp};
use crate::preset;
use crate::scene::animation::ParticleValue;
use crate::scene::hierarchy::Hierarchy;
use crate::scene::paint::{Paint, Seeds, TextureLoader, TextureSet, Use, ramp};

/// A value in 0..1 for each place.
pub enum Map {
    Paint(Paint),
    /// White images, whose alpha is the value.
    Image(TextureSet),
    /// The surface of the scene's layer with this index, and the name that asks for it.
    Layer(usize, At<String>),
}

pub struct Mask {
    pub map: Map,
    pub invert: bool,
    pub cutoff: Option<Cutoff>,
    pub softness: f32,
    /// The width of the band above the cut, and its colours.
    pub edge: Option<(f32, Ramp<4>)>,
}

pub enum Cutoff {
    OverTime(Keys<f64>),
    OverLife(ParticleValue),
}

/// What resolving a map or a step needs, on a layer or on the canvas.
#[derive(Clone, Copy)]
pub struct MapContext<'a> {
    pub hierarchy: &'a Hierarchy<'a>,
    pub scope: usize,
    pub seeds: Seeds,
    pub problems: &'a Problems,
}

impl Map {
    pub fn new(map: &preset::Map, context: MapContext, loader: &mut TextureLoader) -> Result<Self, Problem> {
        let MapContext { hierarchy, scope, seeds, problems } = context;
        Ok(match map {
            preset::Map::Layer(name) => Self::Layer(hierarchy.slots[hierarchy.find(scope, name)?], name.clone()),
            preset::Map::Paint(paint) => Self::Paint(Paint::new(paint, seeds)),
            preset::Map::Texture(texture) => {
                let mistakes = problems.count();
                let images = TextureSet::new(std::slice::from_ref(texture), Use::Map, seeds, loader, problems);
                if problems.count() > mistakes { return Err(Problem::reported()) } else { Self::Image(images) }
            }
        })
    }

    pub fn layer(&self) -> Option<(usize, &At<String>)> {
        if let Self::Layer(index, name) = self { Some((*index, name)) } else { None }
    }
}

impl Mask {
    /// One that multiplies by the value of `map`.
    pub fn plain(map: Map) -> Self {
        Self { map, invert: false, cutoff: None, softness: 0.0, edge: None }
    }

    pub fn new(
        preset::Mask(mask): &preset::Mask,
        context: MapContext,
        loader: &mut TextureLoader,
    ) -> Result<Self, Problem> {
        let cutoff = mask.cutoff.as_ref().map(|cutoff| match cutoff {
            preset::Cutoff::OverTime(keys) => Cutoff::OverTime(keys.clone()),
            preset::Cutoff::OverLife(value) => Cutoff::OverLife(ParticleValue::new(value, Purpose::MaskCutoff)),
        });
        Ok(Self {
            map: Map::new(&mask.map, context, loader)?,
            invert: mask.invert,
            cutoff,
            softness: mask.softness,
            edge: mask.edge.as_ref().filter(|edge| edge.width > 0.0).map(|edge| (edge.width, ramp(&edge.color))),
        })
    }
}
