//! Light that spills from bright pixels. It adds colour and no alpha, like any other light.

use std::ops::Range;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::planes::{PlanePool, Planes};
use super::pyramid::{Doubling, Halver, union};
use super::{ROWS_PER_TASK, planes, pyramid};
use crate::math::simd::{LANES, vectorized};

/// Three halos, each with its deviation as a share of the radius, and its share of the light. One alone looks flat.
const HALOS: [(f32, f32); 3] = [(0.06, 0.18), (0.18, 0.34), (0.5, 0.48)];

/// A picture with four channels, of which each row is read at most once.
pub trait Rows {
    /// Row `y`, and the columns of it that matter, which start at a whole vector.
    fn row(&mut self, y: usize) -> (&[f32], Range<usize>);
}

impl Rows for &Planes {
    fn row(&mut self, y: usize) -> (&[f32], Range<usize>) {
        (Planes::row(self, y as isize), 0..self.width)
    }
}

/// What glows of one row.
struct BrightRow {
    y: Option<usize>,
    pixels: Planes,
    /// Beyond these columns it is black.
    lit: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Bloom {
    /// In pixels.
    pub radius: f32,
    pub strength: f32,
    pub threshold: f32,
}

impl Bloom {
    pub fn widest_sigma(&self) -> f32 {
        self.radius * HALOS[2].0
    }

    /// How often it halves the picture.
    pub fn halvings(&self) -> u32 {
        plan(self.widest_sigma()).0
    }

    /// The light to add to a picture of this `size`, at half of that. Each task reads it with one of its `rows`.
    pub fn glow<R: Rows>(
        &self,
        [width, height]: [usize; 2],
        rows: impl Fn() -> R + Sync,
        pool: &mut PlanePool,
    ) -> Planes {
        let mut bright = pool.take(width.div_ceil(2), height.div_ceil(2), 3);
        let start = || {
            let window = [0; 4].map(|_| BrightRow { y: None, pixels: Planes::black(width, 1, 3), lit: 0..0 });
            (rows(), Halver::new(width), window)
        };
        bright.rows_mut().enumerate().with_min_len(2 * ROWS_PER_TASK).for_each_init(
            start,
            |(rows, halver, window), (y, row)| {
                // Each row shares two of its four with the one before.
                let wanted = [0, 1, 2, 3].map(|nth| (2 * y + nth).saturating_sub(1).min(height - 1));
                for y in wanted {
                    if window[y % 4].y.replace(y) != Some(y) {
                        window[y % 4].keep_bright(rows.row(y), self.threshold);
                    }
                }
                let wanted = wanted.map(|y| &window[y % 4]);
                let lit = wanted.iter().map(|row| row.lit.clone()).fold(0..0, union);
                halver.halve(wanted.map(|row| &row.pixels.values[..]), lit, row);
            },
        );
        let halos = HALOS.map(|(spread, share)| (plan(self.radius * spread), share * self.strength));
        gather(bright, 1, &halos, pool)
    }
}

fn plan(sigma: f32) -> (u32, f32) {
    pyramid::plan(sigma, 1, 0.5)
}

/// The sum of `halos` at the size of `bright`, which has had these `halvings`. Each is a plan and a gain.
fn gather(bright: Planes, halvings: u32, halos: &[((u32, f32), f32)], pool: &mut PlanePool) -> Planes {
    let (own, wider) = halos.split_at(halos.partition_point(|((wanted, _), _)| *wanted <= halvings));
    let mut sum = pool.take(bright.width, bright.height, bright.channels);
    if !wider.is_empty() {
        let smaller = pyramid::halved(&bright, pool);
        let wider = gather(smaller, halvings + 1, wider, pool);
        pyramid::double_into(&wider, &mut sum);
        pool.give(wider);
    }
    for (nth, &((_, sigma), gain)) in own.iter().enumerate() {
        pyramid::gaussian(&bright, sigma, gain, &mut sum, nth == 0 && wider.is_empty());
    }
    pool.give(bright);
    sum
}

impl BrightRow {
    /// Scales each colour by how far its brightest channel is above `threshold`.
    fn keep_bright(&mut self, (row, columns): (&[f32], Range<usize>), threshold: f32) {
        let (stride, bright) = (self.pixels.stride, &mut self.pixels.values[..]);
        let (was_lit, mut lit) = (self.lit.clone(), 0..0);
        bright.chunks_mut(stride).for_each(|line| line[was_lit.clone()].fill(0.0));
        vectorized!(simd => for x in columns.step_by(LANES) {
            let [r, g, b, _] = planes::colors(simd, row, x);
            let brightest = r.max(g).max(b).max(1e-9);
            if brightest.simd_gt(threshold).any_true() {
                let kept = (brightest - threshold).max(0.0) / (brightest * (1.0 - threshold));
                for (channel, values) in [r, g, b].into_iter().enumerate() {
                    (values * kept).store_slice(&mut bright[channel * stride + x..][..LANES]);
                }
                lit = union(lit.clone(), x..x + LANES);
            }
        });
        self.lit = lit;
    }
}

/// Screens what [`Bloom::glow`] made over row `y`. Adding it would bleach the very lights that it comes from.
pub fn add(light: &Planes, row: &mut [f32], y: usize, line: &mut Vec<f32>) {
    let stride = row.len() / 4;
    vectorized!(simd => pyramid::double_row(simd, light, (row, stride, y), line, Doubling::Screen));
}
