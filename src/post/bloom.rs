//! Light that spills from bright pixels. It adds colour and no alpha, like any other light.

use fearless_simd::prelude::*;

use super::planes::{PlanePool, Planes};
use super::{planes, pyramid};
use crate::math::simd::{LANES, vectorized};

/// Three halos, each with its deviation as a share of the radius, and its share of the light. One alone looks flat.
const HALOS: [(f32, f32); 3] = [(0.06, 0.18), (0.18, 0.34), (0.5, 0.48)];

#[derive(Clone, Copy)]
pub struct Bloom {
    /// In pixels.
    pub radius: f32,
    pub strength: f32,
    pub threshold: f32,
}

impl Bloom {
    pub fn widest_sigma(&self) -> f32 {
        self.radius * HALOS[2].0
    }

    /// How often it halves the picture.
    pub fn halvings(&self) -> u32 {
        plan(self.widest_sigma()).0
    }

    /// The light to add, at half size.
    pub fn glow(&self, picture: &Planes, pool: &mut PlanePool) -> Planes {
        let halos = HALOS.map(|(spread, share)| (plan(self.radius * spread), share * self.strength));
        let bright = pyramid::halved(picture, 3, |bright, row| keep_bright(bright, row, self.threshold), pool);
        gather(bright, 1, &halos, pool)
    }
}

fn plan(sigma: f32) -> (u32, f32) {
    pyramid::plan(sigma, 1, 0.5)
}

/// The sum of `halos` at the size of `bright`, which has had these `halvings`. Each is a plan and a gain.
fn gather(bright: Planes, halvings: u32, halos: &[((u32, f32), f32)], pool: &mut PlanePool) -> Planes {
    let (own, wider) = halos.split_at(halos.partition_point(|((wanted, _), _)| *wanted <= halvings));
    let mut sum = pool.take(bright.width, bright.height, bright.channels);
    if !wider.is_empty() {
        let smaller = pyramid::halved(&bright, bright.channels, <[f32]>::copy_from_slice, pool);
        let wider = gather(smaller, halvings + 1, wider, pool);
        pyramid::double_into(&wider, &mut sum);
        pool.give(wider);
    }
    for (nth, &((_, sigma), gain)) in own.iter().enumerate() {
        pyramid::gaussian(&bright, sigma, gain, &mut sum, nth == 0 && wider.is_empty());
    }
    pool.give(bright);
    sum
}

/// Scales each colour by how far its brightest channel is above `threshold`.
fn keep_bright(bright: &mut [f32], row: &[f32], threshold: f32) {
    let stride = row.len() / 4;
    vectorized!(simd => for x in (0..stride).step_by(LANES) {
        let [r, g, b, _] = planes::colors(simd, row, x);
        let brightest = r.max(g).max(b).max(1e-9);
        let kept = (brightest - threshold).max(0.0) / (brightest * (1.0 - threshold));
        for (channel, values) in [r, g, b].into_iter().enumerate() {
            (values * kept).store_slice(&mut bright[channel * stride + x..][..LANES]);
        }
    });
}

/// Screens what [`Bloom::glow`] made over row `y`. Adding it would bleach the very lights that it comes from.
pub fn add(light: &Planes, row: &mut [f32], y: usize) {
    pyramid::double_row(light, row, row.len() / 4, y, |own, light| {
        own + (1.0 - own) * if light < 1.0 { light } else { 1.0 }
    });
}
