//! The kernels for trails.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::TilePainter;
use super::bins::{Entry, QuadPlace};
use super::blend::Blender;
use super::fragments::{CHUNK, Chunk, MOST_ITEMS, Shaded};
use super::mask::MapReader;
use super::pattern::TrailPixels;
use super::quad::{Quad, Slope};
use super::sampler::{PER_SAMPLE, Sampler, Samples};
use super::tile::pixels;
use crate::draw::{Batch, Overlap, Pattern, Rib, Ribbon, Strip};
use crate::math::RampSlice;
use crate::math::simd::{LANES, channelwise, load, saturate, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::scene::Shader;

/// A quad in a tile, with the parts of its trail's look that it needs.
pub struct Placed<'a> {
    quad: Quad,
    life: Slope,
    gradient: RampSlice<'a, 4>,
    fade: Option<RampSlice<'a, 1>>,
    sampler: Option<Sampler<'a>>,
}

/// Draws one trail.
pub struct Pen<'a, 'm> {
    pub ribs: &'a [Rib],
    pub batch: &'a Batch<'a>,
    pub style: &'a Ribbon<'a>,
    pub blender: &'m Blender<'m>,
    pub map: Option<&'m MapReader<'m>>,
}

impl<'a> Pen<'a, '_> {
    pub fn draw(&self, mut strips: &[Strip], mut entries: &[Entry<QuadPlace>], painter: &mut TilePainter<'a>) {
        let TilePainter { tile, fragments, samples, shaded, overlaps, quads: placed, .. } = painter;
        let mut alongs = [[0.0; LANES]; CHUNK];
        while let Some(first) = entries.first() {
            strips = &strips[strips.partition_point(|strip| strip.ribs.end <= first.item.first_rib as usize)..];
            let is_in_strip = |entry: &Entry<QuadPlace>| (entry.item.first_rib as usize) < strips[0].ribs.end;
            let count = entries.iter().take(MOST_ITEMS).take_while(|entry| is_in_strip(entry)).count();
            let now = entries.split_off(..count).unwrap_or_default();
            placed.clear();
            placed.extend(now.iter().map(|entry| {
                self.place(Quad::new(self.ribs, &strips[0], entry.item.first_rib as usize, self.style, tile.origin))
            }));
            vectorized!(simd => for (item, (Placed { quad, .. }, entry)) in placed.iter().zip(now).enumerate() {
                fragments.add(simd, item, quad, entry.item.bounds.span(tile.corner));
            });

            for chunk in fragments.take() {
                vectorized!(simd => self.shade(simd, chunk, placed, &mut alongs, samples, shaded));
                self.blender.grade(chunk, shaded);
                if let Some(pattern) = &self.style.pattern {
                    self.add_pattern(pattern, chunk, placed, &alongs, samples, shaded);
                }
                if strips[0].overlap == Overlap::Merge {
                    vectorized!(simd => for (slot, fragment) in chunk.iter() {
                        let Quad { from, to, .. } = &placed[fragment.item()].quad;
                        alongs[slot] = Slope::new(from.turned, to.turned).at(load(simd, &alongs[slot])).to_array();
                    });
                    overlaps.add(chunk, shaded, &alongs, self.blender, tile);
                } else {
                    self.blender.blend(chunk, shaded, tile);
                }
            }
            if !entries.first().is_some_and(is_in_strip) {
                overlaps.flush(shaded, self.blender, tile);
            }
        }
    }

    fn add_pattern(
        &self,
        pattern: &Pattern,
        chunk: Chunk,
        placed: &[Placed],
        alongs: &[[f32; LANES]; CHUNK],
        samples: &Samples,
        shaded: &mut Shaded,
    ) {
        let (aliased, mask) = (self.batch.aliased, self.batch.mask.as_deref().zip(self.map));
        vectorized!(simd => for (slot, fragment) in chunk.iter() {
            let (Placed { quad, sampler, .. }, block) = (&placed[fragment.item()], fragment.block());
            let along = load(simd, &alongs[slot]);
            let across = quad.place(pixels(simd, block), along, splat(simd, 1.0), aliased).across;
            let texture_alpha = match (sampler, &self.batch.shaders[0]) {
                (Some(sampler), _) => samples.take(simd, slot, sampler)[3] * PER_SAMPLE,
                (None, &Shader::Profile([flat, sloped, curved])) => (across * curved + sloped) * across + flat,
                _ => splat(simd, 1.0),
            };
            let pixels = TrailPixels { quad, block, along, across, texture_alpha };
            let (source, kept) = pattern.apply(shaded.source(simd, slot), pixels, mask, aliased);
            shaded.set(slot, source, load(simd, &shaded.coverage[slot]) * kept);
        });
        (shaded.colors, shaded.is_white) = ([[1.0; 4]; _], false);
    }

    #[inline(always)]
    fn place(&self, quad: Quad) -> Placed<'a> {
        let Quad { from, to, .. } = &quad;
        let sampler = if let Shader::Image(texture) = &self.batch.shaders[0] {
            // The quads of a corner have no length, and show the texture at its sharpest.
            let length = (from.center.distance(to.center) + 1e-5) / ((from.along - to.along).abs() + 1e-9);
            Some(Sampler::new(
                texture,
                Vec2::new(length, from.width().max(to.width())),
                self.batch.aliased,
                self.batch.sparse_levels,
            ))
        } else {
            None
        };
        let fade = self.style.fade.map(|(.., curve)| curve.between(to.life, from.life));
        Placed {
            gradient: self.style.gradient.between(to.life, from.life),
            fade,
            sampler,
            life: Slope::new(from.life, to.life),
            quad,
        }
    }

    /// Leaves in `alongs` how far along its quad each pixel lies.
    #[inline(always)]
    fn shade<S: Simd>(
        &self,
        simd: S,
        chunk: Chunk,
        placed: &[Placed],
        alongs: &mut [[f32; LANES]; CHUNK],
        samples: &mut Samples,
        shaded: &mut Shaded,
    ) {
        let (style, aliased) = (self.style, self.batch.aliased);
        let [flat, sloped, curved] =
            if let Shader::Profile(profile) = self.batch.shaders[0] { profile } else { [PER_SAMPLE, 0.0, 0.0] };
        let (opacity, fading) = style.fade.map_or((1.0, 0.0), |(base, factor, _)| (base, factor));
        for (slot, fragment) in chunk.iter() {
            let (along, depth) = placed[fragment.item()].quad.find_ribs(pixels(simd, fragment.block()), aliased);
            (alongs[slot], shaded.coverage[slot]) = (along.to_array(), depth.to_array());
        }
        for (slot, fragment) in chunk.iter() {
            let (Placed { quad, sampler, .. }, along) = (&placed[fragment.item()], load(simd, &alongs[slot]));
            let place = quad.place(pixels(simd, fragment.block()), along, load(simd, &shaded.coverage[slot]), aliased);
            let strength = saturate(place.across * sloped + place.mean_square * curved + flat) * place.coverage;
            (shaded.sources[slot].0[3], shaded.coverage[slot]) = (strength.to_array(), place.coverage.to_array());
            if let Some(sampler) = sampler {
                let x = Slope::new(quad.from.along, quad.to.along).at(along);
                // With its head on the left, a trail shows its image upright.
                let places = Vectors { x: if style.tiled { x - x.floor() } else { x } * 2.0 - 1.0, y: -place.across };
                samples.aim(slot, sampler, sampler.spots(places));
            }
        }
        for (slot, fragment) in chunk.iter() {
            let Some(sampler) = &placed[fragment.item()].sampler else { break };
            samples.weigh(simd, slot, sampler);
            if sampler.is_white {
                samples.fetch(slot, sampler);
            }
        }
        for (slot, fragment) in chunk.iter() {
            let Placed { life, gradient, fade, sampler, .. } = &placed[fragment.item()];
            let life = life.at(load(simd, &alongs[slot]));
            let (mut color, mut strength) = (gradient.at(life), load(simd, &shaded.sources[slot].0[3]));
            if let Some(fade) = fade {
                strength *= saturate(fade.at(life)[0] * fading + opacity);
            }
            if let Some(sampler) = sampler {
                let texels = samples.take(simd, slot, sampler);
                color = channelwise!(c => color[c] * texels[c]);
            }
            shaded.sources[slot].store(channelwise!(c => color[c] * strength));
        }
        (shaded.colors, shaded.is_white) = ([style.color; _], false);
    }
}
