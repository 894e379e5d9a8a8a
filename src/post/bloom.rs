//! Light that spills from bright pixels. It adds colour and no alpha, like any other light.

use fearless_simd::prelude::*;

use super::{Planes, planes, pyramid};
use crate::math::simd::{LANES, vectorized};
use crate::preset::post::Bloom;

/// Three halos, each with its deviation as a share of the radius, and its share of the light. One alone looks flat.
const HALOS: [(f32, f32); 3] = [(0.06, 0.18), (0.18, 0.34), (0.5, 0.48)];

/// The light to add, at half size.
pub fn glow(picture: &Planes, bloom: &Bloom, seconds: f64, scale: f32) -> Planes {
    let (radius, strength) =
        (bloom.radius.at(seconds).max(0.0) as f32 * scale, bloom.strength.at(seconds).max(0.0) as f32);
    let threshold = bloom.threshold.at(seconds).clamp(0.0, 0.999) as f32;
    let mut halos = HALOS.map(|(spread, share)| (pyramid::plan(radius * spread, 1, 0.5), share * strength)).to_vec();
    let mut levels = vec![pyramid::halved(picture, 3, |bright, row| keep_bright(bright, row, threshold))];
    for _ in 1..halos[HALOS.len() - 1].0.0 {
        levels.push(pyramid::halved(&levels[levels.len() - 1], 3, <[f32]>::copy_from_slice));
    }

    // From the smallest level up, each becomes its own halos plus the doubled sum of the wider ones.
    let mut wider: Option<Planes> = None;
    while let Some(mut level) = levels.pop() {
        let own: Vec<_> = halos.extract_if(.., |((halvings, _), _)| *halvings as usize == levels.len() + 1).collect();
        let is_lit = !own.is_empty();
        if let Some((((_, sigma), gain), others)) = own.split_first() {
            let others: Vec<_> = others.iter().map(|halo| (level.clone(), halo)).collect();
            pyramid::gaussian(&mut level, *sigma, *gain);
            for (mut other, ((_, sigma), gain)) in others {
                pyramid::gaussian(&mut other, *sigma, *gain);
                level.values.iter_mut().zip(other.values).for_each(|(sum, value)| *sum += value);
            }
        }
        if let Some(wider) = &wider {
            pyramid::double_into(wider, &mut level, |own, wider| if is_lit { own + wider } else { wider });
        }
        wider = Some(level);
    }
    wider.expect("there is at least one level")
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

/// Screens what [`glow`] made over row `y`. Adding it would bleach the very lights that it comes from.
pub fn add(light: &Planes, row: &mut [f32], y: usize) {
    pyramid::double_row(light, row, row.len() / 4, y, |own, light| {
        own + (1.0 - own) * if light < 1.0 { light } else { 1.0 }
    });
}
