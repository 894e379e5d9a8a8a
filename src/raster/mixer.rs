//! Tint, offset and the blend modes.

use fearless_simd::prelude::*;

use super::Backdrop;
use super::tile::Tile;
use crate::draw::{Blend, BlendMode, Factor, Factors, Grade};
use crate::math::simd::{Colors, Lanes, channelwise, saturate, splat};

pub struct Mixer<'a> {
    pub blend: Blend,
    pub grade: Option<Grade>,
    pub backdrop: &'a Backdrop<'a>,
}

impl Mixer<'_> {
    /// The pixels to blend, from a texture, a colour and how much of each pixel lies within the outline.
    #[inline(always)]
    pub fn source<S: Simd>(&self, texels: Colors<S>, color: Colors<S>, coverage: Lanes<S>) -> Colors<S> {
        let Some(Grade { tint, offset }) = &self.grade else {
            return channelwise!(c => texels[c] * coverage * color[c]);
        };
        let source = channelwise!(c => texels[c] * color[c]);
        let (straighten, alpha) = (1.0 / source[3].max(1e-12), saturate(source[3] * tint[3] + offset[3]) * coverage);
        channelwise!(c => if c == 3 { alpha } else { saturate(source[c] * straighten * tint[c] + offset[c]) * alpha })
    }

    /// Only factors need the `coverage`, since they can change a pixel even where the source is transparent.
    #[inline(always)]
    pub fn blend<S: Simd>(&self, source: Colors<S>, coverage: Lanes<S>, tile: &mut Tile, block: usize) {
        let simd = source[3].simd;
        let (under, clear) = (tile.blocks[block].load(simd), 1.0 - source[3]);
        macro_rules! color_only {
            ($c:ident => $value:expr) => {
                for $c in 0..3 {
                    tile.blocks[block].0[$c] = $value.to_array();
                }
            };
        }
        match self.blend {
            Blend::Mode(BlendMode::Normal) => {
                tile.blocks[block].store(channelwise!(c => flushed(source[c] + under[c] * clear)))
            }
            Blend::Mode(BlendMode::Add) => color_only!(c => (under[c] + source[c]).min(1.0)),
            Blend::Mode(BlendMode::Screen) => color_only!(c => (source[c] + under[c] - source[c] * under[c])),
            Blend::Mode(BlendMode::Subtract) => color_only!(c => (under[c] - source[c]).max(0.0)),
            Blend::Mode(BlendMode::Multiply) => color_only!(c => flushed(under[c] * (source[c] + clear))),
            Blend::Mode(BlendMode::Erase) => {
                let behind = tile.behind(simd, block, self.backdrop);
                tile.blocks[block].store(channelwise!(c => flushed(behind[c] * source[3] + under[c] * clear)));
            }
            Blend::Factors(factors) => tile.blocks[block].store(weighted(factors, source, coverage, under)),
        }
    }
}

#[inline(always)]
fn weighted<S: Simd>(factors: Factors, source: Colors<S>, coverage: Lanes<S>, under: Colors<S>) -> Colors<S> {
    let uncover = 1.0 / coverage.max(1e-6);
    let alpha = source[3] * uncover;
    let mixed = channelwise!(c => {
        let color = source[c] * uncover;
        let kept = weight(factors.dst, color, alpha, under[c]);
        match (c, factors.dst) {
            (0..3, _) => saturate(color * weight(factors.src, color, alpha, under[c]) + under[c] * kept),
            // Alpha can record only a loss that is the same for every colour beneath.
            (_, Factor::Zero | Factor::SourceAlpha | Factor::OneMinusSourceAlpha) => 1.0 - (1.0 - under[3]) * kept,
            _ => under[3],
        }
    });
    channelwise!(c => flushed(under[c] + (mixed[c] - under[c]) * coverage))
}

/// A value that is dimmed over and over would turn subnormal, which is many times slower on some CPUs.
#[inline(always)]
fn flushed<S: Simd>(values: Lanes<S>) -> Lanes<S> {
    values.max(1e-20)
}

/// What is beneath counts as opaque, so that a transparent canvas gives the same light as a black one.
#[inline(always)]
fn weight<S: Simd>(factor: Factor, color: Lanes<S>, alpha: Lanes<S>, under: Lanes<S>) -> Lanes<S> {
    match factor {
        Factor::Zero | Factor::OneMinusDestinationAlpha => splat(color.simd, 0.0),
        Factor::One | Factor::DestinationAlpha => splat(color.simd, 1.0),
        Factor::SourceColor => color,
        Factor::OneMinusSourceColor => 1.0 - color,
        Factor::SourceAlpha => alpha,
        Factor::OneMinusSourceAlpha => 1.0 - alpha,
        Factor::DestinationColor => under,
        Factor::OneMinusDestinationColor => 1.0 - under,
    }
}
