//! Choosing a few colours that stand for an animation's.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use rayon::prelude::*;

use super::nearest::{Finder, Rgb, distance};
use crate::math::simd::vectorized;
use crate::picture::{Frame, common_length};

/// About this many pixels decide a palette.
const SAMPLED_PIXELS: usize = 60_000;
/// A colour is flat if runs of at least this many pixels of it make up one in so many of the sample.
const FLAT_RUN: usize = 4;
const FLAT_SHARE: usize = 100;
const MOST_FLAT_COLORS: usize = 12;
/// Of Lloyd's algorithm.
const ROUNDS: usize = 4;
const COLORS_PER_TASK: usize = 4096;

/// What some frames' colours are like.
#[derive(Default)]
pub struct Survey {
    /// Every colour, until there are more than a GIF can hold.
    distinct: BTreeSet<Rgb>,
    /// Pixels, with a run of one colour counted as a few.
    sample: Vec<Rgb>,
    /// How many pixels of each colour lie in long runs.
    in_runs: BTreeMap<Rgb, usize>,
    /// How many pixels were looked at, with a long run counted as a few.
    pixels: usize,
}

/// The sampled pixels that are nearest to one colour of a palette.
#[derive(Clone, Copy, Default)]
struct Cluster {
    count: u32,
    sums: [u32; 3],
    /// How many have its commonest colour, and that colour.
    commonest: (u32, Rgb),
}

impl Cluster {
    fn of(count: u32, color: Rgb) -> Self {
        Self { count, sums: color.map(|channel| u32::from(channel) * count), commonest: (count, color) }
    }

    fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sums = [0, 1, 2].map(|c| self.sums[c] + other.sums[c]);
        self.commonest = self.commonest.max(other.commonest);
    }

    /// Its mean, unless most of it is one colour. That is a flat area, in which any error would show.
    fn center(&self) -> Option<Rgb> {
        let mean = || self.sums.map(|sum| ((sum + self.count / 2) / self.count) as u8);
        (self.count > 0).then(|| if 2 * self.commonest.0 > self.count { self.commonest.1 } else { mean() })
    }
}

impl Survey {
    /// Of one of so many `frames`.
    pub fn of(frame: &Frame, frames: usize) -> Self {
        let (mut survey, mut colors, mut rest) = (Self::default(), Vec::new(), &frame.pixels[..]);
        while let [[r, g, b, alpha], after @ ..] = rest {
            let run = 1 + if after.first() == Some(&rest[0]) { common_length(after, rest) } else { 0 };
            if *alpha > 0 {
                if run >= FLAT_RUN {
                    *survey.in_runs.entry([*r, *g, *b]).or_default() += run;
                }
                // A long run is a wide band, in which an error would show.
                colors.extend(std::iter::repeat_n([*r, *g, *b], 1 + run.min(512) / 4));
            }
            rest = &rest[run..];
        }
        survey.pixels = colors.len();
        survey.add_colors(&colors, SAMPLED_PIXELS / frames);
        survey
    }

    pub fn merge(&mut self, other: Self) {
        self.distinct.extend(other.distinct);
        self.sample.extend(other.sample);
        other.in_runs.into_iter().for_each(|(color, count)| *self.in_runs.entry(color).or_default() += count);
        self.pixels += other.pixels;
    }

    pub fn add_colors(&mut self, colors: &[Rgb], most: usize) {
        for run in colors.chunk_by(PartialEq::eq) {
            if self.distinct.len() > 256 {
                break;
            }
            self.distinct.insert(run[0]);
        }
        self.sample.extend(colors.iter().step_by(colors.len().div_ceil(most).max(1)));
    }

    /// The colours that fill areas. The first is the background, if there is one.
    pub fn flat_colors(&self) -> Vec<Rgb> {
        // In a gradient, the colours next to a band have as many pixels as it has.
        let is_band = |[r, g, b]: Rgb, count: usize| {
            let near = |channel: u8| channel.saturating_sub(2)..=channel.saturating_add(2);
            let around = near(r).flat_map(|r| near(g).flat_map(move |g| near(b).map(move |b| [r, g, b])));
            around.filter_map(|color| self.in_runs.get(&color)).sum::<usize>() > 2 * count
        };
        let mut large: Vec<_> = self.in_runs.iter().filter(|(_, count)| **count * FLAT_SHARE >= self.pixels).collect();
        large.sort_by_key(|(_, count)| Reverse(**count));
        let flat =
            large.into_iter().enumerate().filter(|(nth, (color, count))| *nth == 0 || !is_band(**color, **count));
        flat.take(MOST_FLAT_COLORS).map(|(_, (color, _))| *color).collect()
    }

    /// The mean squared distance from a pixel to the nearest of `colors`.
    pub fn mean_error(&self, colors: &[Rgb]) -> u32 {
        let (finder, some) = (Finder::new(colors), self.sample.iter().step_by(self.sample.len().div_ceil(4096).max(1)));
        let (count, mut total) = (some.len().max(1) as u32, 0);
        vectorized!(simd => for &color in some {
            total += distance(color, colors[usize::from(finder.nearest(simd, color.map(i32::from), None))]);
        });
        total / count
    }

    /// Every colour, if there are at most `count`.
    pub fn exact(&self, count: usize) -> Option<Vec<Rgb>> {
        (self.distinct.len() <= count).then(|| self.distinct.iter().copied().collect())
    }

    /// At most `count` colours that stand for the rest, starting with those that are `fixed`.
    pub fn reduced(&self, count: usize, fixed: &[Rgb]) -> Vec<Rgb> {
        let sample: Vec<_> = self.sample.iter().copied().filter(|color| !fixed.contains(color)).collect();
        let (seeds, weighted) = rayon::join(|| seeds(&sample, count - fixed.len()), || weighted(&sample));
        (0..ROUNDS)
            .fold([fixed, &seeds].concat(), |colors, _| [fixed, &refined(&colors, &weighted)[fixed.len()..]].concat())
    }
}

fn seeds(sample: &[Rgb], count: usize) -> Vec<Rgb> {
    let pixels: Vec<Srgb<u8>> = sample.iter().map(|&color| color.into()).collect();
    let Ok(boxes) = WuU8x3::run_slice(&pixels, BinnerU8x3::<32, 32, 32>::new()) else { return Vec::new() };
    let mut colors: Vec<_> = boxes.palette(PaletteSize::from_usize_clamped(count)).into_iter().map(Rgb::from).collect();
    // Colours that lie close together share a box, so spare places are seeded from the pixels themselves.
    let spare = count - colors.len();
    colors.extend(sample.iter().step_by(sample.len().div_ceil(spare.max(1))).take(spare));
    colors
}

/// Each colour of `sample` once, after how often it is there.
fn weighted(sample: &[Rgb]) -> Vec<(u32, Rgb)> {
    let mut packed: Vec<_> = sample.iter().map(|&[r, g, b]| u32::from_le_bytes([r, g, b, 0])).collect();
    packed.sort_unstable();
    let unpacked = |[r, g, b, _]: [u8; 4]| [r, g, b];
    packed.chunk_by(PartialEq::eq).map(|run| (run.len() as u32, unpacked(run[0].to_le_bytes()))).collect()
}

/// Each of `colors`, moved to the centre of the `weighted` colours that are nearest to it.
fn refined(colors: &[Rgb], weighted: &[(u32, Rgb)]) -> Vec<Rgb> {
    let (finder, empty) = (Finder::new(colors), || vec![Cluster::default(); colors.len()]);
    let gathered = weighted.par_chunks(COLORS_PER_TASK).map(|part| {
        let mut clusters = empty();
        vectorized!(simd => for &(count, color) in part {
            clusters[usize::from(finder.nearest(simd, color.map(i32::from), None))].merge(&Cluster::of(count, color));
        });
        clusters
    });
    let clusters = gathered.reduce(empty, |mut all, part| {
        all.iter_mut().zip(&part).for_each(|(cluster, other)| cluster.merge(other));
        all
    });
    colors.iter().zip(clusters).map(|(color, cluster)| cluster.center().unwrap_or(*color)).collect()
}
