//! The kernels for sprites.

use std::mem::discriminant;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};
use glam::Vec2;

use super::Canvas;
use super::bins::Entry;
use super::fragments::{CHUNK, Chunk, MOST_ITEMS, Outline, Shaded};
use super::mixer::Mixer;
use super::sampler::{PER_SAMPLE, Sampler, Samples};
use super::tile::{BLOCK_REACH, pixels};
use crate::draw::{Batch, Form, Sprite};
use crate::math::simd::{Lanes, channelwise, saturate, set_bits, splat, vectorized};
use crate::math::vectors::Vectors;

/// A cutoff fades a texel out over this much alpha, so that its edge is not jagged.
const CUTOFF_SOFTNESS: f32 = 0.06;
const CORNER: f32 = std::f32::consts::SQRT_2;

/// How much of a pixel is covered whose centre lies `depth` pixels inside an edge.
#[inline(always)]
pub fn covered<S: Simd>(depth: Lanes<S>, aliased: bool) -> Lanes<S> {
    if aliased {
        depth.simd_gt(0.0).select(splat(depth.simd, 1.0), splat(depth.simd, 0.0))
    } else {
        saturate(depth + 0.5)
    }
}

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

impl Sprite {
    #[inline(always)]
    fn locate<S: Simd>(&self, points: Vectors<S>) -> Vectors<S> {
        let (offsets, simd) = (points - self.center, points.x.simd);
        Vectors { x: offsets.dot(Vectors::splat(simd, self.right)), y: offsets.dot(Vectors::splat(simd, self.down)) }
    }

    /// The coverage of a rectangle `share` times the sprite's size.
    #[inline(always)]
    fn rectangle<S: Simd>(&self, place: Vectors<S>, share: Vec2, aliased: bool) -> Lanes<S> {
        covered((share.x - place.x.abs()) * self.half.x, aliased)
            * covered((share.y - place.y.abs()) * self.half.y, aliased)
    }

    #[inline(always)]
    fn frame<S: Simd>(&self, place: Vectors<S>, hole: Vec2, aliased: bool) -> Lanes<S> {
        let whole = self.rectangle(place, Vec2::ONE, aliased);
        if hole.min_element() > 0.0 { whole - self.rectangle(place, hole, aliased) } else { whole }
    }

    #[inline(always)]
    fn disc<S: Simd>(&self, place: Vectors<S>, hole: f32, aliased: bool) -> Lanes<S> {
        let (half, squared) = (self.half, place.dot(place));
        // Pixels for each unit of radius, in this direction.
        let pixels = if half.x == half.y {
            splat(squared.simd, half.x)
        } else {
            let slope = Vectors { x: place.x * (1.0 / half.x), y: place.y * (1.0 / half.y) };
            ((squared + 1e-12) / (slope.dot(slope) + 1e-12 / half.element_product())).sqrt()
        };
        // A ramp a pixel wide adds π/12 to the area, which this much less radius takes back.
        let (inset, out) = (if aliased { 0.0 } else { 1.0 / (24.0 * half.min_element()) }, squared.sqrt());
        let whole = covered((1.0 - out) * pixels - inset, aliased);
        if hole == 0.0 {
            return whole;
        }
        let pinhole = if aliased { 1.0 } else { (2.0 * hole * half.min_element()).min(1.0) };
        whole - covered((hole - out) * pixels - inset, aliased) * pinhole
    }

    /// What the cutoff leaves of `coverage`, where the texture has this `alpha`.
    #[inline(always)]
    fn cut<S: Simd>(&self, coverage: Lanes<S>, alpha: Lanes<S>, aliased: bool) -> Lanes<S> {
        match self.cutoff {
            ..=0.0 => coverage,
            cutoff if aliased => coverage * covered(alpha - cutoff + 1e-4, true),
            cutoff => coverage * saturate((alpha - cutoff) * (1.0 / CUTOFF_SOFTNESS.min(cutoff)) + 1.0),
        }
    }
}

/// A sprite as one of its batch.
struct Member<'a>(&'a Sprite, &'a Batch<'a>);

impl Outline for Member<'_> {
    #[inline(always)]
    fn touches<S: Simd>(&self, centres: Vectors<S>) -> mask32x16<S> {
        let Self(sprite @ Sprite { right, down, half, .. }, batch) = self;
        // Nothing shows beyond the radius `reach` and a `fringe` of pixels.
        let (reach, fringe) = match &batch.forms[sprite.form as usize] {
            Form::Glow | Form::Profile(_) => (1.0, 0.0),
            Form::Disc { .. } => (1.0, 0.5),
            Form::Box { .. } => (CORNER, 0.5),
            Form::Image(texture) => {
                // A smaller copy of the texture spreads further.
                let is_shrunk = (half * 2.0).cmplt(texture.bitmap.size()).any();
                (if batch.paints_clear_texels() { CORNER } else { texture.reach }, if is_shrunk { 2.0 } else { 0.5 })
            }
        };
        let slack = Vec2::new(right.abs().element_sum(), down.abs().element_sum()) * (BLOCK_REACH + fringe);
        let centres = sprite.locate(centres).abs() - slack;
        let nearest = Vectors { x: centres.x.max(0.0), y: centres.y.max(0.0) };
        nearest.x.max(nearest.y).simd_lt(1.0) & nearest.dot(nearest).simd_lt(reach * reach)
    }
}

/// Draws the `entries` of one batch.
pub fn draw<'a>(entries: &[Entry<Sprite>], batch: &'a Batch, mixer: &Mixer, canvas: &mut Canvas<'a>) {
    let Canvas { tile, fragments, samples, shaded, images, .. } = canvas;
    let form_of = |entry: &Entry<Sprite>| &batch.forms[entry.item.form as usize];
    let kind = |form: &Form| (discriminant(form), matches!(form, Form::Image(texture) if texture.white));
    let is_uniform = batch.forms.len() == 1;
    let are_alike = |a: &_, b: &_| is_uniform || kind(form_of(a)) == kind(form_of(b));
    for entries in entries.chunks(MOST_ITEMS).flat_map(|entries| entries.chunk_by(are_alike)) {
        images.clear();
        images.extend(entries.iter().map_while(|entry| {
            let Form::Image(texture) = form_of(entry) else { return None };
            let sampler = Sampler::new(texture, entry.item.half * 2.0, batch.aliased);
            let sprite = Sprite { color: entry.item.color.map(|channel| channel * PER_SAMPLE), ..entry.item };
            let needs_coverage = batch.uses_coverage() || sprite.cutoff > 0.0;
            Some(Image { sprite, mapping: sampler.mapping(&sprite), sampler, needs_coverage })
        }));
        vectorized!(simd => for (item, entry) in entries.iter().enumerate() {
            fragments.add(simd, item, &Member(&entry.item, batch), entry.item.bounds.span(tile.corner));
        });
        for chunk in fragments.take() {
            match chunk.sole_item() {
                _ if images.is_empty() => vectorized!(simd => shade_formulas(simd, chunk, entries, batch, shaded)),
                // All that depends on the image alone then leaves the loops.
                Some(item) => vectorized!(simd => {
                    let image = images[item];
                    shade_images(simd, chunk, |_| &image, batch.aliased, samples, shaded);
                }),
                None => {
                    vectorized!(simd => shade_images(simd, chunk, |item| &images[item], batch.aliased, samples, shaded))
                }
            }
            mixer.grade(chunk, shaded);
            mixer.blend(chunk, shaded, tile);
        }
    }
}

#[inline(always)]
fn shade_formulas<S: Simd>(simd: S, chunk: Chunk, entries: &[Entry<Sprite>], batch: &Batch, shaded: &mut Shaded) {
    let (aliased, form_of) = (batch.aliased, |sprite: &Sprite| &batch.forms[sprite.form as usize]);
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
    match form_of(&entries[0].item) {
        Form::Disc { .. } => {
            each!(|sprite, place| (splat(simd, 1.0), sprite.disc(place, form_of(sprite).hole().x, aliased)))
        }
        Form::Box { .. } => {
            each!(|sprite, place| (splat(simd, 1.0), sprite.frame(place, form_of(sprite).hole(), aliased)))
        }
        _ => each!(|sprite, place| {
            let falloff = 1.0 - place.dot(place);
            (falloff * falloff, sprite.cut(covered(falloff, true), falloff * falloff, aliased))
        }),
    }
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
        let Image { sprite, sampler, needs_coverage, mapping: [per_x, per_y, shift] } = image_of(fragment.item());
        let Vectors { x, y } = pixels(simd, fragment.block());
        let spots = Vectors { x: x * per_x.x + shift.x + y * per_y.x, y: x * per_x.y + shift.y + y * per_y.y };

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
