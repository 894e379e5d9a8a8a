//! Where and when an effect shows, from a sample of its particles.

use glam::Vec2;

use crate::draw::{Single, sample_particles};
use crate::error::Result;
use crate::math::{Time, unit};
use crate::scene::{Scene, Shader};
use crate::sim::Sim;
use crate::style::{Blend, BlendMode, Factor};

const INSTANTS: u32 = 48;
const PACKS_PER_INSTANT: usize = 40;
/// Less than this does not change a pixel by one level.
const FAINT: f32 = 0.002;

/// A particle that shows at one instant.
pub struct Sighting {
    /// The next instant, in seconds.
    pub until: f64,
    /// The corners of the box round it.
    pub low: Vec2,
    pub high: Vec2,
    /// How much it counts for in choosing a frame.
    pub weight: f32,
    /// How much it brightens black, and how much it hides or changes what is beneath it.
    pub light: f32,
    pub cover: f32,
}

pub fn survey(scene: &Scene, seconds: f64) -> Result<Vec<Sighting>> {
    let inks = scene.emitters.iter().map(|&layer| Ink::new(scene.layers[layer].blend));
    let stamps = scene.emitters.iter().zip(inks).map(|(&layer, ink)| {
        let shaders = &scene.emitter(layer).appearance.textures.shaders;
        (layer, ink, shaders.iter().map(|shader| Stamp::new(shader, ink)).collect::<Vec<_>>())
    });
    let (stamps, step) = (stamps.collect::<Vec<_>>(), seconds / f64::from(INSTANTS));
    let (mut sim, mut sightings) = (Sim::new(scene), Vec::new());
    for instant in (0..INSTANTS).map(f64::from) {
        let time = Time::from_seconds(instant * step);
        sim.cover_frame(time)?;
        for (layer, ink, stamps) in &stamps {
            sample_particles(&sim, *layer, time, PACKS_PER_INSTANT, |particle, count| {
                sightings.extend(stamps[particle.cell].sighting(particle, *ink, count, (instant + 1.0) * step));
            });
        }
    }
    Ok(sightings)
}

/// What a blend does with a colour.
#[derive(Clone, Copy)]
struct Ink {
    brightens: bool,
    covers: bool,
    is_scaled_by_alpha: bool,
}

impl Ink {
    fn new(blend: Blend) -> Self {
        use Factor::*;
        match blend {
            Blend::Mode(mode) => Self {
                brightens: matches!(mode, BlendMode::Normal | BlendMode::Add | BlendMode::Screen),
                covers: !matches!(mode, BlendMode::Add | BlendMode::Screen),
                is_scaled_by_alpha: false,
            },
            Blend::Factors(factors) => Self {
                brightens: !matches!(factors.src, Zero | DestinationColor | OneMinusDestinationAlpha),
                covers: factors.src == DestinationColor
                    || !matches!(factors.dst, One | DestinationAlpha | OneMinusSourceColor | OneMinusDestinationColor),
                is_scaled_by_alpha: factors.src == SourceAlpha,
            },
        }
    }

    /// The light and the cover of a premultiplied colour.
    fn mark(self, [r, g, b, alpha]: [f32; 4]) -> (f32, f32) {
        let light = r.max(g).max(b) * if self.is_scaled_by_alpha { alpha } else { 1.0 };
        (light * f32::from(self.brightens), alpha * f32::from(self.covers))
    }
}

/// What shows of a texture, in a square of side 1 about the origin.
struct Stamp {
    /// The outermost point in each of a few directions.
    outline: Vec<Vec2>,
    /// The means over the square.
    light: f32,
    cover: f32,
}

impl Stamp {
    fn new(shader: &Shader, ink: Ink) -> Self {
        const VISIBLE: f32 = 0.02;
        let Shader::Image(texture) = shader else {
            let corners = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]];
            return Self { outline: corners.map(Vec2::from).into(), light: 1.0, cover: 1.0 };
        };
        let (size, mut stamp) = (texture.bitmap.size(), Self { outline: Vec::new(), light: 0.0, cover: 0.0 });
        let mut ends = Vec::new();
        for (y, row) in texture.bitmap.rows().enumerate() {
            let marks = || row.iter().map(|texel| ink.mark(texel.map(|channel| f32::from(channel) / 255.0)));
            for (light, cover) in marks() {
                (stamp.light, stamp.cover) =
                    (stamp.light + light / size.element_product(), stamp.cover + cover / size.element_product());
            }
            let shows = |(light, cover): (f32, f32)| light.max(cover) > VISIBLE;
            let sides = [marks().position(shows), marks().rposition(shows).map(|last| last + 1)];
            let corners = sides.into_iter().flatten().flat_map(|x| [y, y + 1].map(|y| Vec2::new(x as f32, y as f32)));
            ends.extend(corners.map(|corner| corner / size - 0.5));
        }
        let outermost = |way: Vec2| ends.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
        stamp.outline = (0..16).filter_map(|nth| outermost(unit(nth as f32 * 22.5))).collect();
        stamp
    }

    fn sighting(&self, particle: &Single, ink: Ink, count: f32, until: f64) -> Option<Sighting> {
        let ((light, cover), area) = (ink.mark(particle.color), particle.pose.scale.element_product().abs());
        let strength = Some(light.max(cover)).filter(|&strength| strength > FAINT && area > 0.0 && area.is_finite())?;
        let points = self.outline.iter().map(|&point| particle.pose.point(point));
        let (low, high) = points.map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let [light, cover] = [light * self.light, cover * self.cover].map(|share| share * area * count);
        Some(Sighting { until, low, high, weight: area.sqrt().sqrt() * strength * count, light, cover })
    }
}
