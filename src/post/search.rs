//! The least of the values along a row or a column from each pixel, each with a cost for the steps to it.

use std::ops::Range;

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;

use super::field::{Field, Line};
use super::planes::PlanePool;
use crate::math::simd::{LANES, Lanes, load, splat, vectorized};

/// A long search is made in stretches, which reach so many steps from their middles.
const STRETCH_REACH: isize = 7;
const STRETCH: isize = 2 * STRETCH_REACH + 1;
/// Within this reach, trying every step is quicker.
const SHORT: usize = 28;

#[derive(Clone, Copy)]
pub enum Axis {
    Across,
    Down,
}

pub struct Search<'a> {
    field: &'a Field,
    axis: Axis,
    /// For no steps, for one, and so on. They never fall.
    costs: &'a [f32],
    /// For a long search: the least value of the stretch round each pixel. Most stretches can then be passed over.
    floors: Option<Field>,
}

impl<'a> Search<'a> {
    pub fn new(field: &'a Field, axis: Axis, costs: &'a [f32], pool: &mut PlanePool) -> Self {
        let stretch = Search { field, axis, costs: &[0.0; STRETCH_REACH as usize + 1], floors: None };
        let floors = (costs.len() > SHORT).then(|| field.another(pool, |y, line| stretch.least(y, line)));
        Self { field, axis, costs, floors }
    }

    /// Writes the result for row `y` to `line`.
    pub fn least(&self, y: usize, line: &mut Line) {
        let (fours, rest) = line.as_chunks_mut::<4>();
        vectorized!(simd => {
            for (nth, vectors) in fours.iter_mut().enumerate() {
                self.least_of(simd, [4 * nth * LANES, y], vectors);
            }
            for (nth, vector) in (4 * fours.len()..).zip(rest) {
                self.least_of(simd, [nth * LANES, y], std::array::from_mut(vector));
            }
        });
    }

    /// For several `vectors` from `[x, y]` on, since each alone would wait on itself.
    #[inline(always)]
    fn least_of<S: Simd, const N: usize>(&self, simd: S, [x, y]: [usize; 2], vectors: &mut [[f32; LANES]; N]) {
        let (reach, row, last_row) = (self.costs.len() as isize - 1, y as isize, self.field.height() as isize - 1);
        let (pitch, first, last) = match self.axis {
            Axis::Across => (1, -reach, reach),
            Axis::Down => (self.field.row_length() as isize, -reach.min(row), reach.min(last_row - row)),
        };
        let (way, mut least) = (Way { origin: self.field.place(x, y), pitch }, [splat(simd, f32::MAX); N]);
        if let Some(floors) = &self.floors {
            // The nearest come first, since they rule out the most.
            for nth in 1..2 * ((reach + STRETCH_REACH) / STRETCH + 1) {
                let middle = nth / 2 * if nth % 2 == 0 { -STRETCH } else { STRETCH };
                let cheapest = self.costs[(middle.abs() - STRETCH_REACH).max(0) as usize];
                if would_lower(&least, way.values(floors, middle.clamp(first, last)), cheapest) {
                    let steps = first.max(middle - STRETCH_REACH)..last.min(middle + STRETCH_REACH) + 1;
                    self.try_steps(&mut least, way, steps);
                }
            }
        } else {
            self.try_steps(&mut least, way, first..last + 1);
        }
        for (vector, least) in vectors.iter_mut().zip(&least) {
            *vector = least.to_array();
        }
    }

    #[inline(always)]
    fn try_steps<S: Simd, const N: usize>(&self, least: &mut [Lanes<S>; N], way: Way, steps: Range<isize>) {
        for step in steps {
            lower(least, way.values(self.field, step), self.costs[step.unsigned_abs()]);
        }
    }

    pub fn recycle(self, pool: &mut PlanePool) {
        self.floors.into_iter().for_each(|floors| floors.recycle(pool));
    }
}

/// Where a search starts among a field's values, and how far each step takes it.
#[derive(Clone, Copy)]
struct Way {
    origin: usize,
    pitch: isize,
}

impl Way {
    #[inline(always)]
    fn values(self, field: &Field, steps: isize) -> &[f32] {
        &field.values()[self.origin.wrapping_add_signed(steps * self.pitch)..]
    }
}

#[inline(always)]
fn lower<S: Simd, const N: usize>(least: &mut [Lanes<S>; N], values: &[f32], cost: f32) {
    for (least, values) in least.iter_mut().zip(values[..N * LANES].as_chunks().0) {
        *least = least.min(load(least.simd, values) + cost);
    }
}

#[inline(always)]
fn would_lower<S: Simd, const N: usize>(least: &[Lanes<S>; N], values: &[f32], cost: f32) -> bool {
    let mut is_less = mask32x16::splat(least[0].simd, false);
    for (least, values) in least.iter().zip(values[..N * LANES].as_chunks().0) {
        is_less |= (load(least.simd, values) + cost).simd_lt(*least);
    }
    is_less.any_true()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::post::planes::Planes;

    #[test]
    fn passing_over_stretches_misses_nothing() {
        let (pool, [width, height]) = (&mut PlanePool::default(), [96, 70]);
        let mut random = fastrand::Rng::with_seed(1);
        let values: Vec<_> =
            (0..width * height).map(|_| if random.u8(..) < 4 { random.f32() * 900.0 } else { 1e4 }).collect();
        for (reach, axis) in [3, 28, 37, 38, 100].into_iter().flat_map(|r| [(r, Axis::Across), (r, Axis::Down)]) {
            let field = Field::new(&Planes::black(width, height, 1), reach, pool, |y, line| {
                line.as_flattened_mut().copy_from_slice(&values[y * width..][..width]);
            });
            let costs: Vec<_> = (0..=reach).map(|steps| (steps * steps) as f32).collect();
            let (search, mut line) = (Search::new(&field, axis, &costs, pool), vec![[0.0; LANES]; width / LANES]);
            for y in 0..height {
                search.least(y, &mut line);
                for (x, &found) in line.as_flattened().iter().enumerate() {
                    let others: Vec<_> = match axis {
                        Axis::Across => (0..width).map(|at| (values[y * width + at], at.abs_diff(x))).collect(),
                        Axis::Down => (0..height).map(|at| (values[at * width + x], at.abs_diff(y))).collect(),
                    };
                    let sums = others.iter().filter_map(|&(value, steps)| Some(value + costs.get(steps)?));
                    assert_eq!(found, sums.fold(f32::MAX, f32::min), "{reach} at {x}, {y}");
                }
            }
        }
    }
}
