//! The kernels for sprites.

use std::mem::discriminant;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::TilePainter;
use super::bins::Entry;
use super::blend::Blender;
use super::coverage::{Member, covered, in_half};
use super::fragments::{CHUNK, Chunk, MOST_ITEMS, Shaded};
use super::mask::{MapReader, mask_chunk};
use super::sampler::{PER_SAMPLE, Sampler, Samples};
use super::tile::pixels;
use crate::draw::{Batch, Sprite};
use crate::math::Horizon;
use crate::math::simd::{Lanes, channelwise, load, set_bits, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::scene::{PaintedShape, Shader};
use crate::style::Half;

/// What a sprite in a tile needs to show a texture.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    /// Its colour is per unit of a sample.
    sprite: Sprite,
    sampler: Sampler<'a>,
    mapping: [Vec2; 3],
    /// Even where it covers whole pixels.
    needs_coverage: bool,
}

impl<'a> Image<'a> {
    /// `None` if the sprite's shader is a formula.
    #[inline(always)]
    fn new(sprite: &Sprite, batch: &'a Batch) -> Option<Self> {
        let Shader::Image(texture) = &batch.shaders[sprite.shader as usize] else { return None };
        let sampler = Sampler::new(texture, sprite.half * 2.0, batch.aliased, batch.sparse_levels);
        Some(Self {
            sprite: Sprite { color: sprite.color.map(|channel| channel * PER_SAMPLE), ..*sprite },
            mapping: sampler.mapping(sprite),
            sampler,
            needs_coverage: batch.uses_coverage() || sprite.cutoff > 0.0,
        })
    }
}

/// Draws the `entries` of one batch.
pub fn draw<'a>(
    entries: &[Entry<Sprite>],
    batch: &'a Batch,
    blender: &Blender,
    map: Option<&MapReader>,
    painter: &mut TilePainter<'a>,
) {
    let TilePainter { tile, fragments, samples, shaded, images, .. } = painter;
    let shader_of = |entry: &Entry<Sprite>| &batch.shaders[entry.item.shader as usize];
    let kind = |shader: &Shader| (discriminant(shader), matches!(shader, Shader::Image(texture) if texture.white));
    let is_uniform = batch.shaders.len() == 1;
    let are_alike = |a: &_, b: &_| is_uniform || kind(shader_of(a)) == kind(shader_of(b));
    for entries in entries.chunks(MOST_ITEMS).flat_map(|entries| entries.chunk_by(are_alike)) {
        images.clear();
        images.extend(entries.iter().map_while(|entry| Image::new(&entry.item, batch)));
        vectorized!(simd => for (item, entry) in entries.iter().enumerate() {
            fragments.add(simd, item, &Member(&entry.item, batch), entry.item.bounds.span(tile.corner));
        });
        for chunk in fragments.take() {
            match chunk.sole_item() {
                _ if images.is_empty() => vectorized!(simd => shade_formulas(simd, chunk, entries, batch, shaded)),
                // With a copy of its one image, all that depends on that alone leaves the loops.
                Some(item) => vectorized!(simd => {
                    let image = images[item];
                    shade_images(simd, chunk, |_| &image, batch.aliased, samples, shaded);
                }),
                None => {
                    vectorized!(simd => shade_images(simd, chunk, |item| &images[item], batch.aliased, samples, shaded))
                }
            }
            blender.grade(chunk, shaded);
            if let Some((mask, map)) = batch.mask.as_ref().zip(map) {
                mask_chunk(mask, map, chunk, shaded, batch.aliased);
            }
            if let Some(&(half, horizon)) = batch.clip.as_deref() {
                clip_chunk(half, Horizon { point: horizon.point - tile.origin, ..horizon }, chunk, shaded);
            }
            blender.blend(chunk, shaded, tile);
        }
    }
}

fn clip_chunk(half: Half, Horizon { point, normal, bias }: Horizon, chunk: Chunk, shaded: &mut Shaded) {
    vectorized!(simd => for (slot, fragment) in chunk.iter() {
        let kept = in_half(half, (pixels(simd, fragment.block()) - point).dot(Vectors::splat(simd, normal)) + bias);
        let source = shaded.source(simd, slot);
        shaded.set(slot, channelwise!(c => source[c] * kept), load(simd, &shaded.coverage[slot]) * kept);
    });
    (shaded.colors, shaded.is_white) = ([[1.0; 4]; _], false);
}

#[inline(always)]
fn shade_formulas<S: Simd>(simd: S, chunk: Chunk, entries: &[Entry<Sprite>], batch: &Batch, shaded: &mut Shaded) {
    let (aliased, shader_of) = (batch.aliased, |sprite: &Sprite| &batch.shaders[sprite.shader as usize]);
    shaded.is_white = true;
    // Shades with an alpha and a coverage, with the choice of formula outside the loop.
    macro_rules! each {
        (|$sprite:ident, $place:ident| $formula:expr) => {
            for (slot, fragment) in chunk.iter() {
                let $sprite = &entries[fragment.item()].item;
                let $place = $sprite.locate(pixels(simd, fragment.block()));
                let (alpha, coverage): (Lanes<_>, Lanes<_>) = $formula;
                (shaded.sources[slot].0[3], shaded.coverage[slot]) =
                    ((alpha * coverage).to_array(), coverage.to_array());
                shaded.colors[slot] = $sprite.color;
            }
        };
    }
    match shader_of(&entries[0].item) {
        Shader::Disc { .. } => {
            each!(|sprite, place| (splat(simd, 1.0), sprite.disc(place, shader_of(sprite).hole().x, aliased)))
        }
        Shader::Box { .. } => {
            each!(|sprite, place| (splat(simd, 1.0), sprite.frame(place, shader_of(sprite).hole(), aliased)))
        }
        Shader::PaintedShape(shape) => shade_painted(simd, chunk, &entries[0].item, shape, aliased, shaded),
        _ => each!(|sprite, place| {
            let falloff = 1.0 - place.dot(place);
            (falloff * falloff, sprite.cut(covered(falloff, true), falloff * falloff, aliased))
        }),
    }
}

/// A shape is the only sprite of its batch.
#[inline(always)]
fn shade_painted<S: Simd>(
    simd: S,
    chunk: Chunk,
    sprite: &Sprite,
    shape: &PaintedShape,
    aliased: bool,
    shaded: &mut Shaded,
) {
    for (slot, fragment) in chunk.iter() {
        let place = sprite.locate(pixels(simd, fragment.block()));
        let (mut source, mut covered) = ([splat(simd, 0.0); 4], splat(simd, 0.0));
        for (paint, coverage) in
            [&shape.paints.fill, &shape.paints.stroke].into_iter().zip(sprite.fill_and_stroke(place, shape, aliased))
        {
            let Some(paint) = paint else { continue };
            let color = paint.at(place.x * shape.half.x, place.y * shape.half.y);
            source = channelwise!(c => color[c] * coverage + source[c] * (1.0 - color[3] * coverage));
            covered += coverage * (1.0 - covered);
        }
        let kept = sprite.cut(splat(simd, 1.0), source[3] / covered.max(1e-6), aliased);
        shaded.set(slot, channelwise!(c => source[c] * kept), covered * kept);
    }
    (shaded.colors, shaded.is_white) = ([sprite.color; _], false);
}

#[inline(always)]
fn shade_images<'a, S: Simd>(
    simd: S,
    chunk: Chunk,
    image_of: impl Fn(usize) -> &'a Image<'a>,
    aliased: bool,
    samples: &mut Samples,
    shaded: &mut Shaded,
) {
    let is_white = image_of(0).sampler.is_white;
    let mut is_partial = [0; CHUNK];
    for (slot, fragment) in chunk.iter() {
        let Image { sprite, sampler, needs_coverage, mapping } = image_of(fragment.item());
        let spots = pixels(simd, fragment.block()).mapped(*mapping);
        is_partial[slot] = i32::from(samples.aim(slot, sampler, spots) | needs_coverage);
        shaded.colors[slot] = sprite.color;
    }
    for (slot, fragment) in chunk.iter() {
        samples.weigh(simd, slot, &image_of(fragment.item()).sampler);
    }
    for (slot, fragment) in chunk.iter().filter(|_| is_white) {
        samples.fetch(slot, &image_of(fragment.item()).sampler);
    }
    for (slot, fragment) in chunk.iter() {
        let texels = samples.take(simd, slot, &image_of(fragment.item()).sampler);
        if is_white { shaded.sources[slot].0[3] = texels[3].to_array() } else { shaded.sources[slot].store(texels) }
    }
    // Most fragments lie wholly inside their image, and need no coverage.
    for slot in set_bits(i32x16::load_array(simd, is_partial).simd_gt(0).to_bitmask()) {
        let (fragment, texels) = (chunk.get(slot), shaded.sources[slot].load(simd));
        let sprite = &image_of(fragment.item()).sprite;
        let whole = sprite.rectangle(sprite.locate(pixels(simd, fragment.block())), Vec2::ONE, aliased);
        let coverage = sprite.cut(whole, texels[3] * PER_SAMPLE, aliased);
        let texels = if is_white { [texels[3]; 4] } else { texels };
        shaded.set(slot, channelwise!(c => texels[c] * coverage), coverage);
    }
    shaded.is_white = is_white;
}
