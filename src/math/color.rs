//! Colours in sixteen lanes, and the tint and offset that grade them.

use fearless_simd::prelude::*;

use super::simd::{Colors, Lanes, channelwise, saturate};

/// A pixel whose solidity is no more than this holds nothing but rounding.
pub const EMPTY: f32 = 1e-6;

/// The least alpha that can carry a pixel's light.
#[inline(always)]
pub fn solidity<S: Simd>([r, g, b, a]: Colors<S>) -> Lanes<S> {
    r.max(g).max(b.max(a))
}

/// The luma of the colour that a premultiplied pixel has where it is solid.
#[inline(always)]
pub fn brightness<S: Simd>(colors: Colors<S>) -> Lanes<S> {
    luma(colors) / solidity(colors).max(1e-9)
}

/// The weights of red, green and blue in Rec. 709.
pub const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

#[inline(always)]
pub fn luma<S: Simd>([r, g, b, _]: Colors<S>) -> Lanes<S> {
    r * LUMA[0] + g * LUMA[1] + b * LUMA[2]
}

pub fn product(colors: &[[f32; 4]]) -> [f32; 4] {
    std::array::from_fn(|channel| colors.iter().map(|color| color[channel]).product())
}

/// Each straight-alpha pixel becomes `clamp(pixel × tint + offset)`.
#[derive(Clone, Copy)]
pub struct Grade {
    pub tint: [f32; 4],
    pub offset: [f32; 4],
}

impl Grade {
    /// The premultiplied factor that does the same, if there is one.
    pub fn as_factor(&self) -> Option<[f32; 4]> {
        let [r, g, b, a] = self.tint;
        let only_dims = self.offset == [0.0; 4] && self.tint.iter().all(|channel| (0.0..=1.0).contains(channel));
        only_dims.then_some([r * a, g * a, b * a, a])
    }

    /// For what is about to be drawn, whose colour never exceeds its alpha, nor that its `coverage`.
    #[inline(always)]
    pub fn of_source<S: Simd>(&self, source: Colors<S>, coverage: Lanes<S>) -> Colors<S> {
        let Self { tint, offset } = self;
        let alpha = (source[3] * tint[3] + coverage * offset[3]).max(0.0).min(coverage);
        let straighten = 1.0 / source[3].max(1e-12);
        let [r, g, b, _] = channelwise!(c => saturate(source[c] * straighten * tint[c] + offset[c]) * alpha);
        [r, g, b, alpha]
    }

    /// For a drawn picture. A tint scales its light as it would on black, so that may exceed alpha. An offset may not.
    #[inline(always)]
    pub fn of_picture<S: Simd>(&self, colors: Colors<S>) -> Colors<S> {
        let Self { tint, offset } = self;
        let solid = solidity(colors).max(1e-9);
        let fade = saturate(solid * tint[3] + offset[3]) / solid;
        channelwise!(c => match colors[c] * tint[c] {
            tinted if c == 3 => saturate(tinted + offset[3]),
            tinted => saturate((tinted + solid * offset[c]).min(tinted.min(1.0).max(solid)) * fade),
        })
    }
}
