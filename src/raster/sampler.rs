//! Bilinear samples of a texture, in short passes: aim, weigh, fetch and take.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u32x4, u32x16};
use glam::Vec2;

use super::fragments::CHUNK;
use crate::draw::Sprite;
use crate::math::simd::{Colors, LANES, Lanes, channelwise, saturate, transposed};
use crate::math::vectors::{VectorArray, Vectors};
use crate::picture::Bitmap;
use crate::scene::{Texture, WINDOW};

/// A texel is divided into `1 << BITS` parts each way. Two weights then fit in a lane, and one instruction mixes them.
const BITS: u32 = 7;
const PARTS: i32 = 1 << BITS;
/// Turns a sample into 0..1. Callers fold it into a factor that they need anyway.
pub const PER_SAMPLE: f32 = 1.0 / (255 * PARTS * PARTS) as f32;

#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    /// Of the copy of the texture that suits the size.
    footprints: &'a [u32],
    bitmap: &'a Bitmap,
    pub is_white: bool,
    /// From −1..1 to parts of texels: a factor, a shift that also rounds, and the last texel.
    scale: Vec2,
    shift: Vec2,
    last: Vec2,
    width: i32,
    /// How much faster than linearly one texel gives way to the next.
    sharpness: Option<Vec2>,
}

impl<'a> Sampler<'a> {
    /// For a texture that is drawn `size` pixels wide and high.
    #[inline(always)]
    pub fn new(texture: &'a Texture, size: Vec2, nearest: bool, sparse_levels: bool) -> Self {
        let level = texture.level(if nearest { texture.bitmap.size() } else { size }, sparse_levels);
        let texels = level.bitmap.size();
        let sharpness =
            if nearest { Some(Vec2::splat(1e12)) } else { texture.crisp.then(|| (size / texels).max(Vec2::ONE)) };
        let (scale, last) = (texels * (PARTS / 2) as f32, (texels - 1.0) * PARTS as f32);
        // The nearest texel to a point on a border is the later one.
        let rounding = if sharpness.is_none() { 0.5 } else { f32::from(nearest) * 0.1 };
        Self {
            footprints: level.footprints,
            bitmap: level.bitmap,
            is_white: texture.white,
            scale,
            shift: last / 2.0 + rounding,
            last,
            width: level.bitmap.width as i32,
            sharpness,
        }
    }

    /// The footprints of one channel at `texels`, for a level that has none ready. A texel in the last column gives its
    /// right neighbour no weight, so any will do there.
    #[inline(never)]
    fn gather(&self, texels: [u32; LANES], channel: usize) -> [u32; LANES] {
        let (width, count) = (self.bitmap.width as usize, self.bitmap.texels.len());
        texels
            .map(|texel| texel as usize)
            .map(|texel| self.bitmap.footprint(texel, texel + 1 == count || texel + width + 1 == count, channel))
    }

    /// For a white texture: its alpha at `places`, which run from −1 to 1.
    #[inline(always)]
    pub fn alpha<S: Simd>(&self, places: Vectors<S>) -> Lanes<S> {
        let (simd, mut samples) = (places.x.simd, Samples::<1>::default());
        samples.aim(0, self, self.spots(places));
        samples.weigh(simd, 0, self);
        samples.fetch(0, self);
        samples.take(simd, 0, self)[3] * PER_SAMPLE
    }

    /// `places` run from −1 to 1.
    #[inline(always)]
    pub fn spots<S: Simd>(&self, places: Vectors<S>) -> Vectors<S> {
        Vectors { x: places.x * self.scale.x + self.shift.x, y: places.y * self.scale.y + self.shift.y }
    }

    /// What gives [`Self::spots`] straight from the pixels of `sprite`: a factor on x, one on y, and a shift.
    #[inline(always)]
    pub fn mapping(&self, sprite: &Sprite) -> [Vec2; 3] {
        let Sprite { center, right, down, .. } = *sprite;
        let shift = self.shift - Vec2::new(center.dot(right), center.dot(down)) * self.scale;
        [Vec2::new(right.x, down.x) * self.scale, Vec2::new(right.y, down.y) * self.scale, shift]
    }
}

#[inline(always)]
fn sharpened<S: Simd>(parts: Lanes<S>, sharpness: f32) -> Lanes<S> {
    let texels = parts * (1.0 / PARTS as f32);
    (texels.floor() + saturate((texels - texels.floor() - 0.5) * sharpness + 0.5)) * PARTS as f32 + 0.5
}

/// Gives an expression a sampler's footprints, and a mask for indices into them. Most pixels come from levels that fit
/// a window, where the mask spares a check on each.
macro_rules! windowed {
    ($sampler:expr, ($footprints:ident, $mask:ident) => $work:expr) => {
        if let Ok($footprints) = <&[u32; WINDOW]>::try_from($sampler.footprints) {
            let $mask = u32::from(u16::MAX);
            $work
        } else {
            let ($footprints, $mask) = ($sampler.footprints, u32::MAX);
            $work
        }
    };
}

/// The samples of a chunk of fragments.
#[repr(C, align(64))]
pub struct Samples<const N: usize = CHUNK> {
    /// In parts of texels from the centre of the first.
    spots: [VectorArray; N],
    /// Into the footprints, or once they are fetched the footprints themselves.
    indices: [[u32; LANES]; N],
    /// For the upper two texels and the lower two.
    weights: [[[i16; 2 * LANES]; 2]; N],
}

impl<const N: usize> Default for Samples<N> {
    #[inline(always)]
    fn default() -> Self {
        Self { spots: [VectorArray::default(); N], indices: [[0; _]; N], weights: [[[0; _]; 2]; N] }
    }
}

impl<const N: usize> Samples<N> {
    /// Returns whether any of `spots` lies beyond the centres of the outermost texels.
    #[inline(always)]
    pub fn aim<S: Simd>(&mut self, slot: usize, sampler: &Sampler, spots: Vectors<S>) -> bool {
        let (x, y) = (spots.x.max(0.0).min(sampler.last.x), spots.y.max(0.0).min(sampler.last.y));
        self.spots[slot] = match sampler.sharpness {
            None => Vectors { x, y },
            Some(sharpness) => Vectors { x: sharpened(x, sharpness.x), y: sharpened(y, sharpness.y) },
        }
        .store();
        !(x.simd_eq(spots.x) & y.simd_eq(spots.y)).all_true()
    }

    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, simd: S, slot: usize, sampler: &Sampler) {
        let spots = self.spots[slot].load(simd);
        let (x, y): (i32x16<S>, i32x16<S>) = (spots.x.to_int(), spots.y.to_int());
        let (right, below) = (x & (PARTS - 1), y & (PARTS - 1));
        let across: i16x32<S> = ((right << 16) - right + PARTS).bitcast();
        let lower = across * ((below << 16) | below).bitcast::<i16x32<S>>();
        self.weights[slot] = [((across << BITS) - lower).to_array(), lower.to_array()];
        let texel = ((y >> BITS) * sampler.width + (x >> BITS)).bitcast::<u32x16<S>>();
        self.indices[slot] = if sampler.is_white { texel } else { texel << 2 }.to_array();
    }

    /// Looks up the texels of a white texture. Those of any other are wide enough to be loaded as they are mixed.
    #[inline(always)]
    pub fn fetch(&mut self, slot: usize, sampler: &Sampler) {
        if sampler.footprints.is_empty() {
            self.indices[slot] = sampler.gather(self.indices[slot], 3);
            return;
        }
        windowed!(sampler, (footprints, mask) => for index in &mut self.indices[slot] {
            *index = footprints[(*index & mask) as usize];
        })
    }

    /// Premultiplied, in units of [`PER_SAMPLE`].
    #[inline(always)]
    pub fn take<S: Simd>(&self, simd: S, slot: usize, sampler: &Sampler) -> Colors<S> {
        let ([upper, lower], indices) = (&self.weights[slot], &self.indices[slot]);
        let weights = [i16x32::load_array_ref(simd, upper), i16x32::load_array_ref(simd, lower)];
        if sampler.is_white {
            return [weighed(u32x16::load_array_ref(simd, indices), weights); 4];
        }
        if sampler.footprints.is_empty() {
            let texels = (u32x16::load_array_ref(simd, indices) >> 2).to_array();
            return channelwise!(c => weighed(u32x16::load_array(simd, sampler.gather(texels, c)), weights));
        }
        let channels = transposed(windowed!(sampler, (footprints, mask) => channelwise!(column => {
            let starts = channelwise!(row => (indices[4 * row + column] & mask) as usize);
            let texels = channelwise!(row => u32x4::from_slice(simd, &footprints[starts[row]..starts[row] + 4]));
            texels[0].combine(texels[1]).combine(texels[2].combine(texels[3]))
        })));
        channelwise!(c => weighed(channels[c], weights))
    }
}

/// Mixes the four bytes of each lane: a texel, the one below, the one to the right, and the one below that.
#[inline(always)]
fn weighed<S: Simd>(footprints: u32x16<S>, [upper, lower]: [i16x32<S>; 2]) -> Lanes<S> {
    let (top, bottom): (i16x32<S>, i16x32<S>) =
        ((footprints & 0x00FF_00FF).bitcast(), ((footprints >> 8) & 0x00FF_00FF).bitcast());
    (top.pairwise_dot_product(upper) + bottom.pairwise_dot_product(lower)).to_float()
}
