//! Paints: a premultiplied colour for every point of a plane.

use std::borrow::Cow;
use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::Vec2;

use super::gradient::ramp;
use crate::math::color::luma;
use crate::math::random::{Id, Purpose};
use crate::math::simd::{Colors, LANES, Lanes, channelwise, lanewise, load, saturate, splat, vectorized};
use crate::math::vectors::{VectorArray, Vectors};
use crate::math::{Noise, NoiseClock, NoiseField, Ramp, turns, unit};
use crate::picture::{Bitmap, to_byte};
use crate::preset;

#[derive(Clone)]
pub enum Paint {
    Flat([f32; 4]),
    Gradient { origin: Vec2, sweep: Sweep, ramp: Ramp<4> },
    Noise(Box<NoisePaint>),
}

#[derive(Clone)]
pub struct NoisePaint {
    noise: Noise,
    /// At time 0, unless the paint has been taken at another instant.
    field: NoiseField,
    ramp: Option<Arc<Ramp<4>>>,
}

/// What a noise's randomness comes from.
#[derive(Clone, Copy)]
pub struct Seeds {
    pub canvas: u32,
    /// Counts unless the noise has a seed of its own.
    pub layer: Id,
}

/// How the way from a gradient's origin to a point becomes a place on its ramp.
#[derive(Clone, Copy)]
pub enum Sweep {
    Linear { per_pixel: Vec2 },
    Radial { per_pixel: f32 },
    Conic { start: Vec2 },
}

impl NoisePaint {
    /// It is a call, to keep its size out of the kernels that use paints.
    #[inline(never)]
    fn colors(&self, points: &VectorArray) -> [[f32; LANES]; 4] {
        vectorized!(simd => {
            let values = self.field.at(points.load(simd));
            let colors = if let Some(ramp) = &self.ramp { ramp.at_lanes(values) } else { [values; 4] };
            channelwise!(c => colors[c].to_array())
        })
    }
}

impl Paint {
    pub fn new(paint: &preset::Paint, seeds: Seeds) -> Self {
        let (origin, sweep, stops) = match paint {
            preset::Paint::Noise(noise) => return Self::noise(noise, seeds),
            preset::Paint::Flat(color) => return Self::Flat(color.premultiplied()),
            preset::Paint::Linear(preset::Linear { linear: [from, to], stops }) => {
                (*from, Sweep::Linear { per_pixel: (to - from) / from.distance_squared(*to) }, stops)
            }
            preset::Paint::Radial(paint) => {
                (paint.radial, Sweep::Radial { per_pixel: 1.0 / paint.radius }, &paint.stops)
            }
            preset::Paint::Conic(paint) => (paint.conic, Sweep::Conic { start: unit(paint.angle) }, &paint.stops),
        };
        Self::Gradient { origin, sweep, ramp: ramp(stops) }
    }

    pub fn noise(spec: &preset::Noise, seeds: Seeds) -> Self {
        let seeded = |seed: u32| Id::from_bytes(format!("{} noise {seed}", seeds.canvas).as_bytes());
        let preset::Noise { noise: kind, size, octaves, scroll, rate, seed, .. } = *spec;
        let noise = Noise { kind, size: size.0, octaves, scroll, rate, id: seed.map_or(seeds.layer, seeded) };
        let ramp = spec.stops.as_ref().map(|stops| Arc::new(ramp(stops)));
        Self::Noise(Box::new(NoisePaint { noise, field: noise.at(NoiseClock::default()), ramp }))
    }

    /// For a noise: another like it, which has nothing to do with it.
    pub fn second_noise(&self) -> Option<Self> {
        let Self::Noise(paint) = self else { return None };
        let noise = Noise { id: paint.noise.id.of(Purpose::SecondNoise), ..paint.noise };
        Some(Self::Noise(Box::new(NoisePaint {
            noise,
            field: noise.at(NoiseClock::default()),
            ramp: paint.ramp.clone(),
        })))
    }

    pub fn moves(&self) -> bool {
        matches!(self, Self::Noise(paint) if paint.noise.moves())
    }

    pub fn at_instant(&self, clock: NoiseClock) -> Cow<'_, Self> {
        let Self::Noise(paint) = self else { return Cow::Borrowed(self) };
        let (noise, ramp) = (paint.noise, paint.ramp.clone());
        Cow::Owned(Self::Noise(Box::new(NoisePaint { noise, field: noise.at(clock), ramp })))
    }

    /// A bitmap of this `size` that has the paint where `coverage` is. The `grid` is as for [`paint_over`].
    pub fn through(&self, coverage: &[u8], [width, height]: [u32; 2], grid: [Vec2; 3]) -> Bitmap {
        let mut bitmap = Bitmap { width, height, texels: vec![[0; 4]; coverage.len()] };
        paint_over(&mut bitmap, coverage, self, grid);
        bitmap
    }

    /// What it spreads from.
    pub fn center(&self) -> Option<Vec2> {
        if let Self::Gradient { origin, .. } = self { Some(*origin) } else { None }
    }

    /// As a map: its brightness if it has no transparency, and otherwise its alpha.
    #[inline(always)]
    pub fn value<S: Simd>(&self, points: Vectors<S>) -> Lanes<S> {
        let colors = self.at(points.x, points.y);
        if self.is_opaque() { saturate(luma(colors)) } else { colors[3] }
    }

    /// For a plain noise with no creases: the size of its finest features.
    pub fn smooth_size(&self) -> Option<f32> {
        let Self::Noise(paint) = self else { return None };
        paint.field.smooth_size().filter(|_| paint.ramp.is_none())
    }

    /// None of its red, green and blue is above this.
    pub fn brightest(&self) -> f32 {
        let [r, g, b, _] = match self {
            Self::Flat(color) => *color,
            Self::Gradient { ramp, .. } => ramp.ceiling(),
            Self::Noise(_) => [f32::MAX; 4],
        };
        r.max(g).max(b)
    }

    #[inline]
    pub fn is_opaque(&self) -> bool {
        match self {
            Self::Noise(paint) => paint.ramp.as_ref().is_some_and(|ramp| ramp.is_always(3, 1.0)),
            Self::Flat(color) => color[3] == 1.0,
            Self::Gradient { ramp, .. } => ramp.is_always(3, 1.0),
        }
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, x: Lanes<S>, y: Lanes<S>) -> Colors<S> {
        let (origin, sweep, ramp) = match self {
            Self::Flat(color) => return channelwise!(c => splat(x.simd, color[c])),
            Self::Gradient { origin, sweep, ramp } => (origin, sweep, ramp),
            Self::Noise(paint) => {
                let colors = paint.colors(&Vectors { x, y }.store());
                return channelwise!(c => load(x.simd, &colors[c]));
            }
        };
        let (x, y) = (x - origin.x, y - origin.y);
        ramp.at_lanes(saturate(match *sweep {
            Sweep::Linear { per_pixel } => x * per_pixel.x + y * per_pixel.y,
            Sweep::Radial { per_pixel } => (x * x + y * y).sqrt() * per_pixel,
            Sweep::Conic { start } => {
                let (along, across) = ((x * start.x + y * start.y).to_array(), (y * start.x - x * start.y).to_array());
                lanewise!(x.simd, lane => turns(along[lane], across[lane]))
            }
        }))
    }
}

/// For [`paint_over`]: square texels of this `side`.
pub fn upright_grid(origin: Vec2, side: f32) -> [Vec2; 3] {
    [origin, Vec2::X * side, Vec2::Y * side]
}

/// Lays `paint` over `bitmap` through `coverage`. The vectors are in the paint's units: the bitmap's top left corner,
/// and a step of one texel right and down.
pub fn paint_over(bitmap: &mut Bitmap, coverage: &[u8], paint: &Paint, [origin, right, down]: [Vec2; 3]) {
    let width = bitmap.width as usize;
    vectorized!(simd => {
            for (row, (texels, coverage)) in bitmap.texels.chunks_mut(width).zip(coverage.chunks(width)).enumerate() {
                let start = origin + down * (row as f32 + 0.5);
                for (chunk, (texels, coverage)) in texels.chunks_mut(LANES).zip(coverage.chunks(LANES)).enumerate() {
                    if coverage.iter().all(|&covered| covered == 0) {
                        continue;
                    }
                    let columns = lanewise!(simd, lane => (chunk * LANES + lane) as f32 + 0.5);
    let colors = paint.at(columns * right.x + start.x, columns * right.y + start.y).map(SimdBase::to_array);
                    for (lane, (texel, covered)) in texels.iter_mut().zip(coverage).enumerate() {
                        let share = f32::from(*covered) / 255.0;
                        let kept = (1.0 - colors[3][lane] * share) / 255.0;
                        *texel = std::array::from_fn(|c| to_byte(colors[c][lane] * share + f32::from(texel[c]) * kept));
                    }
                }
            }
        });
}
