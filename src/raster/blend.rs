//! Tint, offset and the blend modes.

use fearless_simd::prelude::*;
use smallvec::SmallVec;

use super::Ground;
use super::fragments::{CHUNK, Chunk, Shaded, Span};
use super::tile::{BLOCKS, Blocks, Tile};
use crate::math::color::{Grade, luma, solidity};
use crate::math::simd::{Colors, Lanes, channelwise, load, saturate, splat, vectorized};
use crate::style::{Blend, BlendMode, Factor, Factors};

pub struct Blender<'a> {
    pub blend: Blend,
    pub grade: Option<Grade>,
    pub ground: &'a Ground<'a>,
}

impl Blender<'_> {
    pub fn grade(&self, chunk: Chunk, shaded: &mut Shaded) {
        let Some(grade) = &self.grade else { return };
        vectorized!(simd => for (slot, _) in chunk.iter() {
            let graded = grade.of_source(shaded.source(simd, slot), load(simd, &shaded.coverage[slot]));
            shaded.sources[slot].store(graded);
        });
        (shaded.colors, shaded.is_white) = ([[1.0; 4]; _], false);
    }

    /// Blends the blocks in `span` of a surface's tile, or of an empty one, multiplied by `factor`.
    pub fn lay_down(
        &self,
        blocks: Option<&Blocks>,
        factor: [f32; 4],
        span: Span,
        shaded: &mut Shaded,
        tile: &mut Tile,
    ) {
        if blocks.is_none() && !self.blend.reaches_everywhere() {
            return;
        }
        if let (Some(blocks), Blend::Mode(BlendMode::Normal)) = (blocks, self.blend) {
            return vectorized!(simd => for block in span.blocks().map(|block| block as usize) {
                let (source, under) = (blocks[block].scaled(simd, factor), tile.blocks[block].load(simd));
                tile.blocks[block].store(channelwise!(c => flushed((source[c] + under[c] * (1.0 - source[3])).min(1.0))));
            });
        }
        let blocks_in_span: SmallVec<[u32; BLOCKS]> = span.blocks().collect();
        // Light has no alpha of its own to cut or to darken with.
        let counts_light = !matches!(self.blend, Blend::Factors(_));
        (shaded.colors, shaded.is_white) = ([[1.0; 4]; _], false);
        for chunk in blocks_in_span.chunks(CHUNK).map(Chunk) {
            vectorized!(simd => for (slot, fragment) in chunk.iter() {
                let mut source = if let Some(blocks) = blocks { blocks[fragment.block()].scaled(simd, factor) } else { [splat(simd, 0.0); 4] };
                source[3] = if counts_light { solidity(source) } else { source[3] };
                shaded.set(slot, source, splat(simd, 1.0));
            });
            self.blend(chunk, shaded, tile);
        }
    }

    pub fn blend(&self, chunk: Chunk, shaded: &Shaded, tile: &mut Tile) {
        vectorized!(simd => self.blend_with(simd, chunk, shaded, tile));
    }

    /// As arguments, the buffers are known not to overlap, which a closure's captures are not.
    #[inline(always)]
    fn blend_with<S: Simd>(&self, simd: S, chunk: Chunk, shaded: &Shaded, tile: &mut Tile) {
        // Gives the first `$channels` of each fragment's block a new value, with the choice of formula outside the loop.
        macro_rules! each {
            ($channels:literal, |$slot:pat_param, $block:pat_param, $source:ident, $under:ident| $blended:expr) => {
                for (slot, fragment) in chunk.iter() {
                    let ($source, $under) = (shaded.source(simd, slot), tile.blocks[fragment.block()].load(simd));
                    let ($slot, $block) = (slot, fragment.block());
                    let blended = $blended;
                    for channel in 0..$channels {
                        tile.blocks[fragment.block()].0[channel] = blended[channel].to_array();
                    }
                }
            };
        }
        match self.blend {
            Blend::Mode(BlendMode::Normal) => {
                each!(4, |_, _, s, d| channelwise!(c => flushed(s[c] + d[c] * (1.0 - s[3]))))
            }
            Blend::Mode(BlendMode::Add) => each!(3, |_, _, s, d| channelwise!(c => (d[c] + s[c]).min(1.0))),
            Blend::Mode(BlendMode::Screen) => each!(3, |_, _, s, d| channelwise!(c => s[c] + d[c] - s[c] * d[c])),
            // What darkens has to darken the page behind a transparent canvas too, which only alpha can do.
            Blend::Mode(BlendMode::Subtract) => each!(4, |_, _, s, d| {
                let [r, g, b, _] = channelwise!(c => (d[c] - s[c]).max(0.0));
                [r, g, b, (d[3] + luma(channelwise!(c => (s[c] - d[c]).max(0.0)))).min(1.0)]
            }),
            Blend::Mode(BlendMode::Multiply) => each!(4, |_, _, s, d| {
                let [r, g, b, _] = channelwise!(c => flushed(d[c] * (s[c] + (1.0 - s[3]))));
                [r, g, b, d[3] + (1.0 - d[3]) * luma(channelwise!(c => s[3] - s[c])).max(0.0)]
            }),
            Blend::Mode(BlendMode::Erase) => each!(4, |_, block, s, d| {
                let behind = tile.behind(simd, block, &self.ground.background);
                channelwise!(c => flushed(behind[c] * s[3] + d[c] * (1.0 - s[3])))
            }),
            Blend::Factors(factors) if self.ground.is_surface && factors.reads_destination_alpha() => {
                each!(4, |slot, _, s, d| weighted_on_surface(factors, s, load(simd, &shaded.coverage[slot]), d))
            }
            Blend::Factors(factors) => {
                each!(4, |slot, _, s, d| weighted(factors, s, load(simd, &shaded.coverage[slot]), d))
            }
        }
    }
}

/// Factors need the `coverage`, since they can change a pixel even where the source is transparent. What is beneath
/// counts as opaque, so that a transparent canvas gives the same light as a black one.
#[inline(always)]
fn weighted<S: Simd>(factors: Factors, source: Colors<S>, coverage: Lanes<S>, under: Colors<S>) -> Colors<S> {
    let uncover = 1.0 / coverage.max(1e-6);
    let (alpha, opaque) = (source[3] * uncover, splat(coverage.simd, 1.0));
    let color = channelwise!(c => source[c] * uncover);
    let [r, g, b, _] = channelwise!(c => {
        let own = weight(factors.src, color[c], alpha, under[c], opaque);
        let kept = weight(factors.dst, color[c], alpha, under[c], opaque);
        saturate(color[c] * own + under[c] * kept)
    });
    let mixed = [r, g, b, weighted_alpha(factors, color, under[3])];
    channelwise!(c => flushed(under[c] + (mixed[c] - under[c]) * coverage))
}

/// Like [`weighted`], with the real alpha of what is beneath. All four channels then blend alike, as in OpenGL.
#[inline(always)]
fn weighted_on_surface<S: Simd>(
    factors: Factors,
    source: Colors<S>,
    coverage: Lanes<S>,
    under: Colors<S>,
) -> Colors<S> {
    let (uncover, beneath) = (1.0 / coverage.max(1e-6), solidity(under));
    let color = channelwise!(c => source[c] * uncover);
    channelwise!(c => {
        let own = weight(factors.src, color[c], color[3], under[c], beneath);
        let kept = weight(factors.dst, color[c], color[3], under[c], beneath);
        flushed(under[c] + (saturate(color[c] * own + under[c] * kept) - under[c]) * coverage)
    })
}

/// Alpha records how much less of what lies behind the canvas comes through, as far as one number can.
#[inline(always)]
fn weighted_alpha<S: Simd>(factors: Factors, color: Colors<S>, under: Lanes<S>) -> Lanes<S> {
    use crate::style::Factor::*;
    let (one, alpha) = (splat(under.simd, 1.0), color[3]);
    let kept = match factors.dst {
        DestinationColor | OneMinusDestinationColor => one,
        factor => weight(factor, luma(color), alpha, one, one),
    };
    let kept = match (factors.src, factors.dst) {
        (DestinationColor, _) => kept + luma(color),
        (OneMinusDestinationColor, _) => kept - luma(color),
        (_, Zero | SourceAlpha | OneMinusSourceAlpha) => return 1.0 - (1.0 - under) * kept,
        _ => kept,
    };
    under + (1.0 - under) * saturate(1.0 - kept)
}

/// A value that is dimmed over and over would turn subnormal, which is many times slower on some CPUs.
#[inline(always)]
fn flushed<S: Simd>(values: Lanes<S>) -> Lanes<S> {
    values.max(1e-20)
}

#[inline(always)]
fn weight<S: Simd>(
    factor: Factor,
    color: Lanes<S>,
    alpha: Lanes<S>,
    under: Lanes<S>,
    under_alpha: Lanes<S>,
) -> Lanes<S> {
    match factor {
        Factor::Zero => splat(color.simd, 0.0),
        Factor::One => splat(color.simd, 1.0),
        Factor::DestinationAlpha => under_alpha,
        Factor::OneMinusDestinationAlpha => 1.0 - under_alpha,
        Factor::SourceColor => color,
        Factor::OneMinusSourceColor => 1.0 - color,
        Factor::SourceAlpha => alpha,
        Factor::OneMinusSourceAlpha => 1.0 - alpha,
        Factor::DestinationColor => under,
        Factor::OneMinusDestinationColor => 1.0 - under,
    }
}
