//! Gaussian blurs of any radius at a constant cost: halve the picture, blur it a little, and double it back.
//!
//! The pixels along an edge stand in for those beyond it.

use std::ops::Range;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::ROWS_PER_TASK;
use super::planes::{PlanePool, Planes};
use crate::math::simd::{LANES, Lanes, channelwise, load, splat, vectorized};

/// How many halvings leave at least `least` pixels of a blur of deviation `sigma` to do, and what they leave.
pub fn plan(sigma: f32, fewest: u32, least: f32) -> (u32, f32) {
    // Halving and doubling back blur by themselves.
    let left = |halvings: u32| {
        let area = (1u64 << (2 * halvings)) as f32;
        ((sigma * sigma - (area - 1.0) / 2.0) / area).max(0.0).sqrt()
    };
    let halvings = (fewest..16).find(|&halvings| left(halvings + 1) < least).unwrap_or(16);
    (halvings, left(halvings))
}

pub fn blur_halvings(sigma: f32) -> u32 {
    plan(sigma, 0, 1.0).0
}

pub fn blur(picture: &mut Planes, sigma: f32, pool: &mut PlanePool) {
    fn descend(picture: &mut Planes, halvings: u32, sigma: f32, pool: &mut PlanePool) {
        if halvings == 0 {
            let mut blurred = pool.take(picture.width, picture.height, picture.channels);
            gaussian(picture, sigma, 1.0, &mut blurred, true);
            return pool.give(std::mem::replace(picture, blurred));
        }
        let mut small = halved(picture, pool);
        descend(&mut small, halvings - 1, sigma, pool);
        double_into(&small, picture);
        pool.give(small);
    }
    let (halvings, sigma) = plan(sigma.max(0.0), 0, 1.0);
    descend(picture, halvings, sigma, pool);
}

/// Half the size.
pub fn halved(picture: &Planes, pool: &mut PlanePool) -> Planes {
    let mut small = pool.take(picture.width.div_ceil(2), picture.height.div_ceil(2), picture.channels);
    let halver = || Halver::new(picture.width);
    small.rows_mut().enumerate().with_min_len(ROWS_PER_TASK).for_each_init(halver, |halver, (y, row)| {
        halver.halve(channelwise!(nth => picture.row((2 * y + nth) as isize - 1)), 0..picture.width, row);
    });
    small
}

/// Halves rows of one width, by the filter 1 3 3 1.
pub struct Halver {
    width: usize,
    /// The sums of the columns, with a vector's margin on each side.
    sums: Vec<f32>,
}

impl Halver {
    pub fn new(width: usize) -> Self {
        Self { width, sums: vec![0.0; width.next_multiple_of(2 * LANES) + 2 * LANES] }
    }

    /// Makes `small` from the four `rows` that lie about it, which hold only zeros beyond these `columns`.
    pub fn halve(&mut self, rows: [&[f32]; 4], columns: Range<usize>, small: &mut [f32]) {
        let [stride, small_stride] = [self.width, self.width.div_ceil(2)].map(|width| width.next_multiple_of(LANES));
        let Range { start, end } = widened(columns, 2 * LANES, self.width);
        let (width, sums) = (end - start, &mut self.sums[..(end - start).next_multiple_of(2 * LANES) + 2 * LANES]);
        if width < self.width {
            small.fill(0.0);
        }
        vectorized!(simd => for (channel, small) in small.chunks_mut(small_stride).enumerate().filter(|_| width > 0) {
            let small = &mut small[start / 2..];
            let [a, b, c, d] = channelwise!(nth => rows[nth][channel * stride..][start..stride].as_chunks().0);
            for ((((sum, a), b), c), d) in sums[LANES..].as_chunks_mut().0.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                *sum = (load(simd, a) + load(simd, d) + (load(simd, b) + load(simd, c)) * 3.0).to_array();
            }
            extend_edges(sums, LANES, width);
            let [left, right] = [LANES - 1, LANES + 1].map(|start| sums[start..].as_chunks().0.as_chunks().0);
            for ((value, left), right) in small.as_chunks_mut().0.iter_mut().zip(left).zip(right) {
                let ((a, b), (c, d)) = (evens_and_odds(simd, left), evens_and_odds(simd, right));
                *value = ((a + d + (b + c) * 3.0) * (1.0 / 64.0)).to_array();
            }
        });
    }
}

/// The least range that holds both. An empty one holds nothing.
#[inline(always)]
pub fn union(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (false, false) => a.start.min(b.start)..a.end.max(b.end),
        (false, true) => a,
        (true, _) => b,
    }
}

/// `columns` with at least a `margin` on each side, from and to multiples of that, within a row of this `width`.
fn widened(columns: Range<usize>, margin: usize, width: usize) -> Range<usize> {
    let Range { start, end } = columns;
    if start >= end {
        0..0
    } else {
        (start / margin).saturating_sub(1) * margin..(end + margin).next_multiple_of(margin).min(width)
    }
}

/// The columns of row `y` beyond which all its channels are zero.
#[inline(always)]
fn extent<S: Simd>(simd: S, picture: &Planes, y: usize) -> Range<usize> {
    let mut extent = 0..0;
    for line in picture.row(y as isize).chunks(picture.stride) {
        let mut vectors: &[[f32; LANES]] = line.as_chunks().0;
        while let [rest @ .., last] = vectors
            && load(simd, last).simd_eq(0.0).all_true()
        {
            vectors = rest;
        }
        let end = vectors.len();
        while let [first, rest @ ..] = vectors
            && load(simd, first).simd_eq(0.0).all_true()
        {
            vectors = rest;
        }
        extent = union(extent, (end - vectors.len()) * LANES..end * LANES);
    }
    extent
}

#[inline(always)]
fn evens_and_odds<S: Simd>(simd: S, [first, second]: &[[f32; LANES]; 2]) -> (Lanes<S>, Lanes<S>) {
    load(simd, first).deinterleave(load(simd, second))
}

/// Repeats the ends of the `width` values that start at `margin` over the rest of `line`.
#[inline(always)]
pub fn extend_edges(line: &mut [f32], margin: usize, width: usize) {
    let (first, last) = (line[margin], line[margin + width - 1]);
    line[..margin].fill(first);
    line[margin + width..].fill(last);
}

/// Adds `gain` times `source`, blurred by a small `sigma`, to `target`, or to nothing if that is `fresh`.
pub fn gaussian(source: &Planes, sigma: f32, gain: f32, target: &mut Planes, fresh: bool) {
    let weights = weights(sigma);
    let reach = weights.len() / 2;
    let margin = reach.next_multiple_of(LANES);
    let across: Vec<_> = (margin - reach..).zip(&weights).map(|(start, weight)| (start, weight * gain)).collect();
    // Most of a bloom's source is black.
    let mut extents = Vec::with_capacity(source.height);
    vectorized!(simd => for y in 0..source.height {
        extents.push(extent(simd, source, y));
    });
    let scratch = || (vec![0.0; source.stride + 2 * margin], Vec::new());
    target.rows_mut().enumerate().with_min_len(ROWS_PER_TASK).for_each_init(scratch, |(line, down), (y, row)| {
        let near = &extents[y.saturating_sub(reach)..source.height.min(y + reach + 1)];
        let columns = widened(near.iter().cloned().fold(0..0, union), margin, source.width);
        if fresh && columns.len() < source.width {
            row.fill(0.0);
        }
        if columns.is_empty() {
            return;
        }
        let length = columns.len().next_multiple_of(LANES);
        let start_of = |tap: usize| (y + tap).saturating_sub(reach).min(source.height - 1) * source.row_length();
        down.clear();
        down.extend(weights.iter().enumerate().map(|(tap, &weight)| (start_of(tap), weight)));
        vectorized!(simd => for (channel, blurred) in row.chunks_mut(source.stride).enumerate() {
            let values = &source.values[channel * source.stride + columns.start..];
            add_taps(simd, &mut line[margin..][..length], true, values, down);
            extend_edges(&mut line[..length + 2 * margin], margin, columns.len());
            add_taps(simd, &mut blurred[columns.start..][..length], fresh, line, &across);
        });
    });
}

/// Where some values start, and their weight.
type Tap = (usize, f32);

/// Adds each of the `taps` of `values` to `sums`, or to nothing if those are `fresh`.
#[inline(always)]
fn add_taps<S: Simd>(simd: S, sums: &mut [f32], fresh: bool, values: &[f32], taps: &[Tap]) {
    /// Keeps so many vectors in registers, since each sum alone would wait on itself.
    #[inline(always)]
    fn add<S: Simd, const N: usize>(simd: S, sums: &mut [[f32; LANES]; N], fresh: bool, values: &[f32], taps: &[Tap]) {
        let mut totals = [splat(simd, 0.0); N];
        for (total, sum) in totals.iter_mut().zip(&*sums).filter(|_| !fresh) {
            *total = load(simd, sum);
        }
        for &(start, weight) in taps {
            for (total, values) in totals.iter_mut().zip(values[start..start + N * LANES].as_chunks().0) {
                *total += load(simd, values) * weight;
            }
        }
        for (sum, total) in sums.iter_mut().zip(&totals) {
            *sum = total.to_array();
        }
    }
    let (fours, rest) = sums.as_chunks_mut().0.as_chunks_mut::<4>();
    for (nth, sums) in fours.iter_mut().enumerate() {
        add(simd, sums, fresh, &values[4 * nth * LANES..], taps);
    }
    for (nth, sums) in (4 * fours.len()..).zip(rest) {
        add(simd, std::array::from_mut(sums), fresh, &values[nth * LANES..], taps);
    }
}

fn weights(sigma: f32) -> Vec<f32> {
    // Samples of a narrow bell fall short of its variance, which three taps can match exactly.
    if sigma < 0.6 {
        return vec![sigma * sigma / 2.0, 1.0 - sigma * sigma, sigma * sigma / 2.0];
    }
    let reach = (3.0 * sigma).ceil() as i32;
    let bell: Vec<_> = (-reach..=reach).map(|x| libm::expf((x * x) as f32 / (-2.0 * sigma * sigma))).collect();
    let total: f32 = bell.iter().sum();
    bell.into_iter().map(|weight| weight / total).collect()
}

/// What becomes of the picture that another is doubled on to.
#[derive(Clone, Copy)]
pub enum Doubling {
    Replace,
    Screen,
}

impl Doubling {
    #[inline(always)]
    fn apply<S: Simd>(self, own: Lanes<S>, new: Lanes<S>) -> Lanes<S> {
        match self {
            Self::Replace => new,
            Self::Screen => own + (1.0 - own) * new.min(1.0),
        }
    }
}

/// Replaces `large` with `small` at twice its size.
pub fn double_into(small: &Planes, large: &mut Planes) {
    let stride = large.stride;
    large.rows_mut().enumerate().with_min_len(ROWS_PER_TASK).for_each_init(Vec::new, |line, (y, row)| {
        vectorized!(simd => double_row(simd, small, (row, stride, y), line, Doubling::Replace));
    });
}

/// Puts `small` at twice its size on row `y`. `line` is working memory.
#[inline(always)]
pub fn double_row<S: Simd>(
    simd: S,
    small: &Planes,
    (row, stride, y): (&mut [f32], usize, usize),
    line: &mut Vec<f32>,
    way: Doubling,
) {
    let (near, far) = (small.row(y as isize / 2), small.row(y as isize / 2 + if y.is_multiple_of(2) { -1 } else { 1 }));
    line.resize(small.stride + 2 * LANES, 0.0);
    for ((large, near), far) in row.chunks_mut(stride).zip(near.chunks(small.stride)).zip(far.chunks(small.stride)) {
        let pairs = near.as_chunks().0.iter().zip(far.as_chunks().0);
        for (mixed, (near, far)) in line[LANES..].as_chunks_mut().0.iter_mut().zip(pairs) {
            *mixed = ((load(simd, near) * 3.0 + load(simd, far)) * (1.0 / 16.0)).to_array();
        }
        extend_edges(line, LANES, small.width);
        let [left, middle, right] = [LANES - 1, LANES, LANES + 1].map(|start| line[start..].as_chunks().0);
        for (((pair, left), middle), right) in large.as_chunks_mut().0.chunks_mut(2).zip(left).zip(middle).zip(right) {
            let middle = load(simd, middle) * 3.0;
            let (first, second) = (middle + load(simd, left)).interleave(middle + load(simd, right));
            pair[0] = way.apply(load(simd, &pair[0]), first).to_array();
            if let Some(values) = pair.get_mut(1) {
                *values = way.apply(load(simd, values), second).to_array();
            }
        }
    }
}
