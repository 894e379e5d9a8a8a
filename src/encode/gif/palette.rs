//! A GIF's colours, and how each pixel's is best shown by them.

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;

use super::nearest::{Finder, Rgb, distance};
use super::survey::Survey;
use crate::math::simd::vectorized;

/// So many low bits of each channel choose a colour's place in the cache.
const CACHE_BITS: u32 = 5;
/// A squared distance from a palette beyond which a pixel would gain from a colour of its own.
const MISFIT: u32 = 100;
/// One pixel this far off is enough to give its frame a palette.
const WRONG: u32 = 5000;
/// So is this much error in misfits for each pixel that is written, beyond half of the palette's mean.
const MISFIT_ERROR_PER_PIXEL: u64 = 8;
/// A frame's own palette has room for at least this many new colours.
const LEAST_OWN_COLORS: usize = 16;

/// How a colour is best shown.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Match {
    pub color: Rgb,
    /// The share of the partner, out of 256.
    pub share: u8,
    pub nearest: u8,
    /// The colour to dither it with.
    pub partner: u8,
    /// The squared distance to the nearest.
    pub error: u16,
}

pub struct Palette {
    /// From 1 to 256.
    pub colors: Vec<Rgb>,
    /// It holds every colour that was surveyed.
    pub is_exact: bool,
    /// The mean squared distance from the surveyed pixels.
    pub mean_error: u32,
    /// So many of the first colours fill areas.
    flat_count: usize,
    finder: Finder,
    /// Recent matches, by the low bits of their colours. A match depends on nothing else, so threads may race.
    cache: Vec<AtomicU64>,
}

/// How well a palette served the pixels of a frame that were looked up in it.
pub struct Fit {
    /// All that were written.
    pub pixels: u64,
    /// How many each index served.
    uses: [usize; 256],
    misfits: Vec<Rgb>,
    /// The sum of their errors, and the largest.
    error: u64,
    worst: u32,
}

impl Default for Fit {
    fn default() -> Self {
        Self { pixels: 0, uses: [0; _], misfits: Vec::new(), error: 0, worst: 0 }
    }
}

impl Fit {
    #[inline(always)]
    pub fn note(&mut self, color: Rgb, index: u8, error: u32, palette: &Palette) {
        if palette.fits(error) {
            self.uses[usize::from(index)] += 1;
        } else {
            self.misfits.push(color);
            (self.error, self.worst) = (self.error + u64::from(error), self.worst.max(error));
        }
    }

    /// Whether the frame should have a palette of its own.
    pub fn is_poor(&self, palette: &Palette) -> bool {
        self.worst > if palette.is_exact { 0 } else { WRONG }
            || self.error > self.pixels * (MISFIT_ERROR_PER_PIXEL + u64::from(palette.mean_error) / 2)
    }
}

impl Palette {
    /// Leaves an index free for transparency, unless an `opaque` animation needs all 256 to be exact.
    pub fn of(survey: &Survey, opaque: bool, quality: u8) -> Self {
        if let Some(colors) = survey.exact(255 + usize::from(opaque)) {
            return Self::exact(colors);
        }
        let (flat, count) = (survey.flat_colors(), (25 + 5 * usize::from(quality)).min(255));
        let palette = Self::new(survey.reduced(count, &flat), false, flat.len());
        Self { mean_error: survey.mean_error(&palette.colors), ..palette }
    }

    pub fn exact(colors: Vec<Rgb>) -> Self {
        Self::new(colors, true, 0)
    }

    fn new(mut colors: Vec<Rgb>, is_exact: bool, flat_count: usize) -> Self {
        colors.resize(colors.len().max(1), [0; 3]);
        let finder = Finder::new(&colors);
        let cache = bytemuck::zeroed_vec::<u64>(1 << (3 * CACHE_BITS)).into_iter().map(AtomicU64::new).collect();
        let palette = Self { colors, is_exact, mean_error: 0, flat_count, finder, cache };
        // An empty place in the cache would pass for black's match.
        palette.search([0; 3]);
        palette
    }

    /// The same, with the places that a frame used least given to its misfits.
    pub fn adapted(&self, Fit { uses, mut misfits, .. }: Fit) -> Self {
        let mut colors = self.colors.clone();
        colors.resize(colors.len().max(255), [0; 3]);
        let mut spare: Vec<usize> = (self.flat_count..colors.len()).collect();
        spare.sort_by_key(|&index| uses[index]);
        spare.truncate(spare.iter().filter(|&&index| uses[index] == 0).count().max(LEAST_OWN_COLORS));

        misfits.extend(spare.iter().flat_map(|&index| std::iter::repeat_n(colors[index], uses[index])));
        let mut survey = Survey::default();
        survey.add_colors(&misfits, 100 * spare.len());
        let new = survey.exact(spare.len()).unwrap_or_else(|| survey.reduced(spare.len(), &[]));
        spare.iter().zip(new).for_each(|(&index, color)| colors[index] = color);
        Self::new(colors, false, self.flat_count)
    }

    /// The background, and the other colours that fill areas. They are shown exactly.
    pub fn flat_colors(&self) -> &[Rgb] {
        &self.colors[..self.flat_count]
    }

    /// Whether it serves a colour that is this squared distance from its nearest.
    #[inline(always)]
    pub fn fits(&self, error: u32) -> bool {
        error <= if self.is_exact { 0 } else { MISFIT }
    }

    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, color: [i32; 3]) -> u8 {
        self.finder.nearest(simd, color, None)
    }

    #[inline(always)]
    fn cached(&self, [r, g, b]: Rgb) -> &AtomicU64 {
        let low_bits = |channel: u8| usize::from(channel) % (1 << CACHE_BITS);
        &self.cache[low_bits(r) | low_bits(g) << CACHE_BITS | low_bits(b) << (2 * CACHE_BITS)]
    }

    #[inline(always)]
    pub fn find(&self, color: Rgb) -> Match {
        let cached: Match = bytemuck::cast(self.cached(color).load(Ordering::Relaxed));
        if cached.color == color { cached } else { self.search(color) }
    }

    #[inline(never)]
    fn search(&self, color: Rgb) -> Match {
        let wanted = color.map(i32::from);
        let found = vectorized!(simd => {
            let nearest = self.finder.nearest(simd, wanted, None);
            let base = self.colors[usize::from(nearest)];
            // The partner lies on the far side, so that a mix of the two comes close.
            let miss = [0, 1, 2].map(|c| wanted[c] - i32::from(base[c]));
            let partner = self.finder.nearest(simd, [0, 1, 2].map(|c| wanted[c] + 2 * miss[c]), Some(nearest));
            let other = self.colors[usize::from(partner)];
            let along: i32 = (0..3).map(|c| miss[c] * (i32::from(other[c]) - i32::from(base[c]))).sum();
            let share = (256 * along.max(0) as u32 / distance(base, other).max(1)).min(255) as u8;
            Match { color, share, nearest, partner, error: distance(color, base).min(u16::MAX.into()) as u16 }
        });
        self.cached(color).store(bytemuck::cast(found), Ordering::Relaxed);
        found
    }
}
