//! Choosing a few colours, and finding the nearest of them.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::prelude::*;
use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::kmeans::{Kmeans, KmeansOptions};
use quantette::wu::{BinnerU8x3, WuU8x3};

use crate::Frame;
use crate::math::simd::{LANES, Lanes, lanewise, load, splat, vectorized};

pub type Rgb = [u8; 3];

/// About this many pixels decide a palette.
const SAMPLED_PIXELS: usize = 120_000;

/// What some frames' colours are like.
#[derive(Default)]
pub struct Survey {
    /// Every colour, until there are more than a GIF can hold.
    distinct: BTreeSet<Rgb>,
    /// Pixels, with a run of one colour counted once.
    sample: Vec<Rgb>,
    /// The colour of the longest run, and its length. It is kept exact, being a flat background if there is one.
    longest_run: (usize, Rgb),
}

impl Survey {
    /// Adds one of `frames` frames.
    pub fn add(&mut self, frame: &Frame, frames: usize) {
        let mut colors = Vec::new();
        for run in frame.pixels.chunk_by(PartialEq::eq) {
            if let [r, g, b, 255] = run[0] {
                colors.push([r, g, b]);
                self.longest_run = self.longest_run.max((run.len(), [r, g, b]));
                // A long run is a wide band, in which an error would show.
                self.sample.extend(std::iter::repeat_n([r, g, b], run.len().min(512) / 64));
            }
        }
        self.add_colors(&colors, SAMPLED_PIXELS / frames);
    }

    pub fn add_colors(&mut self, colors: &[Rgb], most: usize) {
        for color in colors {
            if self.distinct.len() > 256 {
                break;
            }
            self.distinct.insert(*color);
        }
        self.sample.extend(colors.iter().step_by(colors.len().div_ceil(most).max(1)));
    }

    /// Every colour, if there are at most `count`.
    pub fn exact(&self, count: usize) -> Option<Vec<Rgb>> {
        (self.distinct.len() <= count).then(|| self.distinct.iter().copied().collect())
    }

    /// At most `count` colours that stand for the rest.
    pub fn reduced(&self, count: usize) -> Vec<Rgb> {
        let sample: Vec<Srgb<u8>> = self.sample.iter().map(|&color| color.into()).collect();
        let Ok(boxes) = WuU8x3::run_slice(&sample, BinnerU8x3::<32, 32, 32>::new()) else { return Vec::new() };
        let mut colors = boxes.palette(PaletteSize::from_usize_clamped(count)).into_vec();
        // Colours that lie close together share a box, so spare places are seeded from the pixels themselves.
        colors.extend(
            sample.iter().step_by(sample.len().div_ceil((count - colors.len()).max(1))).take(count - colors.len()),
        );
        let seeds = colors.try_into().expect("there are from 1 to 256 colours");
        let means =
            Kmeans::run_slice(&sample, seeds, KmeansOptions::new().sampling_factor(0.5)).expect("a sample is small");
        means.into_palette().into_iter().map(Rgb::from).collect()
    }
}

/// How a colour is best shown.
#[derive(Clone, Copy, Default)]
pub struct Match {
    pub nearest: u8,
    /// The colour to dither it with, and that one's share out of 256.
    pub partner: u8,
    pub share: u8,
    /// The squared distance to the nearest.
    pub error: u16,
}

pub struct Palette {
    /// From 1 to 256.
    pub colors: Vec<Rgb>,
    /// It holds every colour that was surveyed.
    pub is_exact: bool,
    /// Red, green and blue of sixteen colours at a time.
    planes: Vec<[[f32; LANES]; 3]>,
    /// Recent matches, by the low bits of their colours. A match depends on nothing else, so threads may race.
    cache: Vec<AtomicU64>,
}

pub fn distance(a: Rgb, b: Rgb) -> u32 {
    (0..3).map(|c| u32::from(a[c].abs_diff(b[c])).pow(2)).sum()
}

impl Palette {
    /// Leaves an index free for transparency, unless an `opaque` animation needs all 256 to be exact.
    pub fn of(survey: &Survey, opaque: bool, quality: u8) -> Self {
        if let Some(colors) = survey.exact(255 + usize::from(opaque)) {
            return Self::new(colors, true);
        }
        let mut colors = survey.reduced((24 + 5 * usize::from(quality)).min(254));
        colors.insert(0, survey.longest_run.1);
        Self::new(colors, false)
    }

    pub fn new(mut colors: Vec<Rgb>, is_exact: bool) -> Self {
        colors.resize(colors.len().max(1), [0; 3]);
        let plane =
            |some: &[Rgb], c: usize| std::array::from_fn(|lane| some.get(lane).map_or(1e4, |color| color[c].into()));
        let planes = colors.chunks(LANES).map(|some| [0, 1, 2].map(|c| plane(some, c))).collect();
        Self {
            colors,
            is_exact,
            planes,
            cache: bytemuck::zeroed_vec::<u64>(1 << 18).into_iter().map(AtomicU64::new).collect(),
        }
    }

    #[inline(always)]
    pub fn find(&self, [r, g, b]: Rgb) -> Match {
        let slot = &self.cache[usize::from(r & 63) << 12 | usize::from(g & 63) << 6 | usize::from(b & 63)];
        let tag = 0x80 | (r >> 6) << 4 | (g >> 6) << 2 | b >> 6;
        match slot.load(Ordering::Relaxed).to_le_bytes() {
            [found, nearest, partner, share, low, high, ..] if found == tag => {
                Match { nearest, partner, share, error: u16::from_le_bytes([low, high]) }
            }
            _ => {
                let found = self.search([r, g, b]);
                let [low, high] = found.error.to_le_bytes();
                slot.store(
                    u64::from_le_bytes([tag, found.nearest, found.partner, found.share, low, high, 0, 0]),
                    Ordering::Relaxed,
                );
                found
            }
        }
    }

    #[inline(never)]
    fn search(&self, color: Rgb) -> Match {
        let wanted = color.map(f32::from);
        let nearest = vectorized!(simd => self.nearest(simd, wanted, None));
        let base = self.colors[usize::from(nearest)];
        let error = distance(color, base).min(u16::MAX.into()) as u16;
        if error == 0 || self.colors.len() == 1 {
            return Match { nearest, partner: nearest, share: 0, error };
        }
        // The partner lies on the far side, so that a mix of the two comes close.
        let miss = [0, 1, 2].map(|c| wanted[c] - f32::from(base[c]));
        let partner =
            vectorized!(simd => self.nearest(simd, [0, 1, 2].map(|c| wanted[c] + 2.0 * miss[c]), Some(nearest)));
        let other = self.colors[usize::from(partner)];
        let along: f32 = (0..3).map(|c| miss[c] * (f32::from(other[c]) - f32::from(base[c]))).sum();
        Match { nearest, partner, share: (256.0 * along / distance(base, other).max(1) as f32) as u8, error }
    }

    #[inline(always)]
    fn nearest<S: Simd>(&self, simd: S, wanted: [f32; 3], except: Option<u8>) -> u8 {
        let mut indices: Lanes<S> = lanewise!(simd, lane => lane as f32);
        let (mut least, mut best) = (splat(simd, f32::MAX), indices);
        for [r, g, b] in &self.planes {
            let (r, g, b) = (load(simd, r) - wanted[0], load(simd, g) - wanted[1], load(simd, b) - wanted[2]);
            let distances = r * r + g * g + b * b;
            let is_nearer = distances.simd_lt(least) & indices.simd_ne(except.map_or(-1.0, f32::from));
            (least, best) = (is_nearer.select(distances, least), is_nearer.select(indices, best));
            indices += LANES as f32;
        }
        least.simd_eq(least.reduce_min()).select(best, splat(simd, 256.0)).reduce_min() as u8
    }
}
