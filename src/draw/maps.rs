//! Maps and masks at one instant, placed among the pixels.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use glam::Vec2;

use super::moment::Moment;
use crate::math::random::Id;
use crate::math::simd::{Lanes, saturate, splat};
use crate::math::{NoiseClock, Pose, Ramp};
use crate::scene::{Content, Cutoff, Host, Layer, Map, Mask, Paint, ParticleValue, Scene, Shader, Texture};
use crate::sim::Instance;

pub enum MapSource<'s> {
    Paint(Cow<'s, Paint>),
    /// It is white.
    Image(&'s Texture),
    /// That of the layer with this index. It stays where it is, and needs no frame.
    Surface(usize),
}

/// Where a map lies.
#[derive(Clone, Copy)]
pub struct MapFrame {
    /// From the map's units to pixels.
    pub pose: Pose,
    /// The rectangle that an image fills, in those units.
    pub center: Vec2,
    pub size: Vec2,
}

pub struct PlacedMap<'s> {
    pub source: MapSource<'s>,
    pub frame: MapFrame,
}

/// `base + factor × curve`, along a trail. Anything else has no curve.
#[derive(Clone, Copy)]
pub struct OverLife<'s> {
    base: f32,
    factor: f32,
    curve: Option<&'s Ramp<1>>,
}

pub struct PlacedMask<'s> {
    pub mask: &'s Mask,
    pub map: PlacedMap<'s>,
    pub cutoff: Option<OverLife<'s>>,
}

/// What a map is placed on, at one instant.
#[derive(Clone, Copy)]
pub struct Subject {
    pub frame: MapFrame,
    pub clock: NoiseClock,
    pub id: Id,
    /// The share of its life, or of the duration, that has passed.
    pub life: f32,
    /// What keys over time go by.
    pub seconds: f64,
}

impl MapFrame {
    /// From pixels to the map's units, as [`Vectors::mapped`] takes it.
    pub fn inverse(&self) -> [Vec2; 3] {
        [self.pose.local_vector(Vec2::X), self.pose.local_vector(Vec2::Y), self.pose.local_point(Vec2::ZERO)]
    }
}

impl<'s> PlacedMap<'s> {
    pub fn new(map: &'s Map, subject: &Subject) -> Self {
        let source = match map {
            Map::Paint(paint) => MapSource::Paint(paint.at_instant(subject.clock)),
            Map::Layer(index, _) => MapSource::Surface(*index),
            Map::Image(images) => {
                match &images.shaders[images.cell(subject.id, subject.clock.seconds as f32, subject.life)] {
                    Shader::Image(texture) => MapSource::Image(texture),
                    _ => unreachable!("a map's textures are loaded as images"),
                }
            }
        };
        Self { source, frame: subject.frame }
    }
}

impl<'s> OverLife<'s> {
    pub fn constant(base: f32) -> Self {
        Self { base, factor: 0.0, curve: None }
    }

    pub fn along_trail(value: &'s ParticleValue, id: Id) -> Self {
        let (base, factor) = value.terms(id);
        value.curve().map_or(Self::constant(value.drawn(id)), |curve| Self { base, factor, curve: Some(curve) })
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, life: Lanes<S>) -> Lanes<S> {
        match self.curve {
            Some(curve) => curve.at_lanes(saturate(life))[0] * self.factor + self.base,
            None => splat(life.simd, self.base),
        }
    }
}

impl<'s> PlacedMask<'s> {
    pub fn new(mask: &'s Mask, subject: &Subject) -> Box<Self> {
        let cutoff = mask.cutoff.as_ref().map(|cutoff| match cutoff {
            Cutoff::OverTime(keys) => keys.at(subject.seconds) as f32,
            Cutoff::OverLife(value) => value.at(subject.id, subject.life),
        });
        Box::new(Self { mask, map: PlacedMap::new(&mask.map, subject), cutoff: cutoff.map(OverLife::constant) })
    }

    /// With a cutoff over life that runs from the head to the tail.
    pub fn on_trail(mask: &'s Mask, subject: &Subject) -> Box<Self> {
        let mut placed = Self::new(mask, subject);
        if let Some(Cutoff::OverLife(value)) = &mask.cutoff {
            placed.cutoff = Some(OverLife::along_trail(value, subject.id));
        }
        placed
    }
}

impl Subject {
    /// The canvas as a whole, or else the surface of a `layer`. Pixels are counted from `origin`.
    ///
    /// A map follows a group or a figure. Particles and trails are left behind by their layer, so theirs stays where
    /// that started. An image is as large as the canvas.
    pub fn of_surface(scene: &Scene, layer: Option<&Layer>, moment: &Moment, origin: Vec2) -> Self {
        let time = layer.map_or(moment.of_canvas(), |layer| moment.of(layer));
        let size = Vec2::from(scene.size.map(|side| side as f32)) / scene.scale;
        let (pose, center, seconds) = match layer.filter(|layer| layer.placement.host == Host::Canvas) {
            None => (Pose::IDENTITY, size / 2.0, time.phase(scene.period).seconds()),
            Some(layer) => {
                let instance = Instance::on_canvas(layer);
                let pose = match layer.content {
                    Content::Particles(_) | Content::Trail(_) => {
                        Pose::new(instance.position(instance.start), 0.0, Vec2::ONE)
                    }
                    _ => instance.pose(time),
                };
                (pose, Vec2::ZERO, instance.seconds(time))
            }
        };
        let pose = if layer.is_some() { moment.viewpoint.pose(pose) } else { pose };
        Self {
            frame: MapFrame { pose: in_pixels(&pose, scene, origin), center, size },
            clock: NoiseClock { seconds, period: scene.period, ..NoiseClock::default() },
            id: layer.map_or(Id::default(), |layer| layer.id),
            life: (seconds / layer.map_or(scene.duration, |layer| layer.duration)) as f32,
            seconds,
        }
    }
}

/// A pose on the canvas as one among the pixels, which are counted from `origin`. In pixel art it lies on a whole one,
/// so that a pattern does not crawl over what it is on.
pub fn in_pixels(pose: &Pose, scene: &Scene, origin: Vec2) -> Pose {
    let position = pose.position * scene.scale - origin;
    Pose {
        position: if scene.pixel_art { (position + 0.5).floor() } else { position },
        scale: pose.scale * scene.scale,
        ..*pose
    }
}
