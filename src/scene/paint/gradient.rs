//! Gradients, ready to evaluate.

use color::{ColorSpace as _, Oklab, Srgb};
use fearless_simd::prelude::*;

use crate::math::Ramp;
use crate::math::random::{Id, Purpose};
use crate::math::simd::{Colors, LANES, Lanes, channelwise, lanewise};
use crate::picture::Color;
use crate::preset;
use crate::preset::{ColorSpace, Gradient};

/// Premultiplied sRGB over 0..1.
pub fn ramp(gradient: &Gradient) -> Ramp<4> {
    let in_oklab = gradient.space == ColorSpace::Oklab;
    let stops = gradient.stops.map(|Color([r, g, b, alpha])| {
        let [x, y, z] = if in_oklab { Srgb::convert::<Oklab>([r, g, b]) } else { [r, g, b] };
        Color([x, y, z, alpha]).premultiplied()
    });
    Ramp::new(&stops, |[x, y, z, alpha]| {
        let [r, g, b] = match in_oklab && alpha > 0.0 {
            true => Oklab::convert::<Srgb>([x / alpha, y / alpha, z / alpha]).map(|channel| channel * alpha),
            false => [x, y, z],
        };
        let alpha = alpha.clamp(0.0, 1.0);
        [r, g, b, alpha].map(|channel| channel.clamp(0.0, alpha))
    })
}

/// How particles get their colour over life.
pub enum Coloring {
    Pick(Vec<Ramp<4>>),
    Between { ends: [Ramp<4>; 2], per_channel: bool },
}

impl Coloring {
    pub fn new(coloring: &preset::Coloring) -> Self {
        match coloring {
            preset::Coloring::Pick(gradients) => Self::Pick(gradients.iter().map(ramp).collect()),
            preset::Coloring::Between(mix) => {
                Self::Between { ends: mix.between.each_ref().map(ramp), per_channel: mix.per_channel }
            }
        }
    }

    #[inline(always)]
    pub fn at_lanes<S: Simd>(&self, ids: &[Id; LANES], life: Lanes<S>) -> Colors<S> {
        let simd = life.simd;
        match self {
            Self::Pick(ramps) => {
                let mut colors = ramps[0].at_lanes(life);
                if ramps.len() > 1 {
                    let picked = lanewise!(simd, lane => ids[lane].unit(Purpose::Color)) * ramps.len() as f32;
                    for (index, ramp) in ramps.iter().enumerate().skip(1) {
                        let (chosen, other) = (picked.simd_ge(index as f32), ramp.at_lanes(life));
                        colors = channelwise!(c => chosen.select(other[c], colors[c]));
                    }
                }
                colors
            }
            Self::Between { ends, per_channel } => {
                let (first, second) = (ends[0].at_lanes(life), ends[1].at_lanes(life));
                let shared = lanewise!(simd, lane => ids[lane].unit(Purpose::Color));
                channelwise!(c => {
                    let amount = if *per_channel && c < 3 {
                        let young = lanewise!(simd, lane => ids[lane].unit_nth(Purpose::Color, 1 + c as u32));
                        let old = lanewise!(simd, lane => ids[lane].unit_nth(Purpose::Color, 4 + c as u32));
                        young + (old - young) * life
                    } else {
                        shared
                    };
                    first[c] + (second[c] - first[c]) * amount
                })
            }
        }
    }
}
