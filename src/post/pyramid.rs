//! Gaussian blurs of any radius at a constant cost: halve the picture, blur it a little, and double it back.
//!
//! The pixels along an edge stand in for those beyond it.

use rayon::prelude::*;

use super::ROWS_PER_TASK;
use super::planes::{PlanePool, Planes};
use crate::math::simd::vectorized;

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
        let mut small = halved(picture, picture.channels, <[f32]>::copy_from_slice, pool);
        descend(&mut small, halvings - 1, sigma, pool);
        double_into(&small, picture);
        pool.give(small);
    }
    let (halvings, sigma) = plan(sigma.max(0.0), 0, 1.0);
    descend(picture, halvings, sigma, pool);
}

/// Half the size, by the filter 1 3 3 1. `prepare` first makes a row of `channels` from each of `picture`.
pub fn halved(
    picture: &Planes,
    channels: usize,
    prepare: impl Fn(&mut [f32], &[f32]) + Sync,
    pool: &mut PlanePool,
) -> Planes {
    let mut small = pool.take(picture.width.div_ceil(2), picture.height.div_ceil(2), channels);
    let (width, stride, length) = (small.width, small.stride, small.row_length());
    small.values.par_chunks_mut(length * ROWS_PER_TASK).enumerate().for_each(|(task, rows)| {
        let mut prepared = [0; 4].map(|_| vec![0.0; picture.stride * channels]);
        let mut line = vec![0.0; 2 * width + 2];
        for (index, row) in rows.chunks_mut(length).enumerate() {
            // Each row shares two of its four with the one before.
            let top = 2 * (task * ROWS_PER_TASK + index) as isize - 1;
            prepared.rotate_left(2);
            (if index == 0 { 0 } else { 2 }..4)
                .for_each(|nth| prepare(&mut prepared[nth], picture.row(top + nth as isize)));
            vectorized!(_ => for (channel, small) in row.chunks_mut(stride).enumerate() {
                let [a, b, c, d] = prepared.each_ref().map(|row| &row[channel * picture.stride..][..picture.width]);
                for (x, sum) in line[1..=picture.width].iter_mut().enumerate() {
                    *sum = a[x] + d[x] + 3.0 * (b[x] + c[x]);
                }
                extend_edges(&mut line, 1, picture.width);
                let (pairs, _) = line.as_chunks::<2>();
                for ((value, [a, b]), [c, d]) in small.iter_mut().zip(pairs).zip(&pairs[1..]) {
                    *value = (a + d + 3.0 * (b + c)) * (1.0 / 64.0);
                }
            });
        }
    });
    small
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
    let line = || vec![0.0; source.width + 2 * reach];
    target.rows_mut().enumerate().with_min_len(ROWS_PER_TASK).for_each_init(line, |line, (y, row)| {
        vectorized!(_ => for (channel, blurred) in row.chunks_mut(source.stride).enumerate() {
            line.fill(0.0);
            for (tap, weight) in weights.iter().enumerate() {
                let above = &source.row((y + tap) as isize - reach as isize)[channel * source.stride..][..source.width];
                add_scaled(&mut line[reach..], above, *weight);
            }
            extend_edges(line, reach, source.width);
            if fresh {
                blurred.fill(0.0);
            }
            for (tap, weight) in weights.iter().enumerate() {
                add_scaled(blurred, &line[tap..][..source.width], weight * gain);
            }
        });
    });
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

#[inline(always)]
pub fn add_scaled(sums: &mut [f32], values: &[f32], weight: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value * weight;
    }
}

/// Replaces `large` with `small` at twice its size.
pub fn double_into(small: &Planes, large: &mut Planes) {
    let stride = large.stride;
    large
        .rows_mut()
        .enumerate()
        .with_min_len(ROWS_PER_TASK)
        .for_each(|(y, row)| double_row(small, row, stride, y, |_, new| new));
}

/// Gives each value of row `y` what `combine` makes of it and of `small` at twice its size.
pub fn double_row(small: &Planes, row: &mut [f32], stride: usize, y: usize, combine: impl Fn(f32, f32) -> f32) {
    let (near, far) = (small.row(y as isize / 2), small.row(y as isize / 2 + if y.is_multiple_of(2) { -1 } else { 1 }));
    let mut line = vec![0.0; small.width + 2];
    let channels = row.chunks_mut(stride).zip(near.chunks(small.stride)).zip(far.chunks(small.stride));
    vectorized!(_ => for ((large, near), far) in channels {
        for ((mixed, near), far) in line[1..=small.width].iter_mut().zip(near).zip(far) {
            *mixed = (3.0 * near + far) * (1.0 / 16.0);
        }
        extend_edges(&mut line, 1, small.width);
        let neighbours = line.iter().zip(&line[1..]).zip(&line[2..]);
        for ([even, odd], ((left, middle), right)) in large.as_chunks_mut().0.iter_mut().zip(neighbours) {
            (*even, *odd) = (combine(*even, 3.0 * middle + left), combine(*odd, 3.0 * middle + right));
        }
    });
}
