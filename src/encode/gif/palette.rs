//! Choosing a few colours, and finding the nearest of them.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16};
use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::kmeans::{Kmeans, KmeansOptions};
use quantette::wu::{BinnerU8x3, WuU8x3};

use crate::math::simd::{LANES, vectorized};
use crate::picture::{Frame, common_length};

pub type Rgb = [u8; 3];

/// About this many pixels decide a palette.
const SAMPLED_PIXELS: usize = 120_000;

/// So many low bits of each channel choose a colour's place in the cache.
const CACHE_BITS: u32 = 6;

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
        let (mut colors, mut rest) = (Vec::new(), &frame.pixels[..]);
        while let [[r, g, b, alpha], after @ ..] = rest {
            let run = 1 + if after.first() == Some(&rest[0]) { common_length(after, rest) } else { 0 };
            if *alpha > 0 {
                self.longest_run = self.longest_run.max((run, [*r, *g, *b]));
                // A long run is a wide band, in which an error would show.
                colors.extend(std::iter::repeat_n([*r, *g, *b], 1 + run.min(512) / 4));
            }
            rest = &rest[run..];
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
            Kmeans::run_slice(&sample, seeds, KmeansOptions::new().sampling_factor(0.4)).expect("a sample is small");
        means.into_palette().into_iter().map(Rgb::from).collect()
    }
}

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

/// Worse than any colour's rank, and with index 0 in its low byte.
const LAST_RANK: i32 = 1 << 30;

/// Sixteen colours, laid out to be ranked at once. Channels are 16 times their value.
struct Group {
    /// The ranks for black.
    ranks: [i32; LANES],
    red_green: [i16; 2 * LANES],
    blue: [i16; 2 * LANES],
}

impl Group {
    fn new((number, colors): (usize, &[Rgb])) -> Self {
        let mut group = Self { ranks: [LAST_RANK; _], red_green: [0; _], blue: [0; _] };
        for (lane, &color) in colors.iter().enumerate() {
            group.ranks[lane] = 256 * distance(color, [0; 3]) as i32 + (number * LANES + lane) as i32;
            [group.red_green[2 * lane], group.red_green[2 * lane + 1], group.blue[2 * lane]] =
                color.map(|channel| 16 * i16::from(channel));
        }
        group
    }
}

pub struct Palette {
    /// From 1 to 256.
    pub colors: Vec<Rgb>,
    /// It holds every colour that was surveyed.
    pub is_exact: bool,
    groups: Vec<Group>,
    /// Recent matches, by the low bits of their colours. A match depends on nothing else, so threads may race.
    cache: Vec<AtomicU64>,
}

fn distance(a: Rgb, b: Rgb) -> u32 {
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
        let groups = colors.chunks(LANES).enumerate().map(Group::new).collect();
        let cache = bytemuck::zeroed_vec::<u64>(1 << (3 * CACHE_BITS)).into_iter().map(AtomicU64::new).collect();
        let palette = Self { colors, is_exact, groups, cache };
        // An empty place in the cache would pass for black's match.
        palette.search([0; 3]);
        palette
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
            let nearest = self.nearest(simd, wanted, None);
            let base = self.colors[usize::from(nearest)];
            // The partner lies on the far side, so that a mix of the two comes close.
            let miss = [0, 1, 2].map(|c| wanted[c] - i32::from(base[c]));
            let partner = self.nearest(simd, [0, 1, 2].map(|c| wanted[c] + 2 * miss[c]), Some(nearest));
            let other = self.colors[usize::from(partner)];
            let along: i32 = (0..3).map(|c| miss[c] * (i32::from(other[c]) - i32::from(base[c]))).sum();
            let share = (256 * along.max(0) as u32 / distance(base, other).max(1)).min(255) as u8;
            Match { color, share, nearest, partner, error: distance(color, base).min(u16::MAX.into()) as u16 }
        });
        self.cached(color).store(bytemuck::cast(found), Ordering::Relaxed);
        found
    }

    /// A colour's rank is 256 times its squared distance, less a term that all share, plus its index.
    #[inline(always)]
    fn nearest<S: Simd>(&self, simd: S, [r, g, b]: [i32; 3], except: Option<u8>) -> u8 {
        let pairs =
            |low: i32, high: i32| i32x16::splat(simd, (32 * high) << 16 | (32 * low) & 0xFFFF).bitcast::<i16x32<S>>();
        let (red_green, blue, mut best) = (pairs(r, g), pairs(b, 0), i32x16::splat(simd, LAST_RANK));
        for group in &self.groups {
            let product = |own, wanted| i16x32::load_array_ref(simd, own).pairwise_dot_product(wanted);
            let ranks = i32x16::load_array_ref(simd, &group.ranks)
                - product(&group.red_green, red_green)
                - product(&group.blue, blue);
            best = match except {
                Some(except) => (ranks & 0xFF).simd_eq(i32::from(except)).select(best, best.min(ranks)),
                None => best.min(ranks),
            };
        }
        best.reduce_min() as u8
    }
}
