//! Drop shadows, cel shades and rim lights.

use fearless_simd::prelude::*;
use glam::Vec2;
use rayon::prelude::*;

use super::field::Field;
use super::planes::{PlanePool, Planes, tinge};
use super::{planes, pyramid};
use crate::math::color::EMPTY;
use crate::math::simd::{LANES, load, saturate, vectorized};
use crate::style::Flank;

/// In pixels.
#[derive(Clone, Copy)]
pub struct Shadow {
    pub shift: Vec2,
    pub sigma: f32,
    pub color: [f32; 4],
    pub side: Flank,
}

impl Shadow {
    pub fn shift_reach(&self) -> usize {
        self.shift.abs().max_element() as usize + 1
    }

    pub fn draw(&self, picture: &mut Planes, pool: &mut PlanePool) {
        let alpha = Field::alpha(picture, self.shift_reach(), pool);
        let mut shape = pool.take(picture.width, picture.height, 1);
        let (whole, part) = (self.shift.floor(), self.shift - self.shift.floor());
        shape.par_rows().for_each(|(y, row)| {
            row.fill(0.0);
            for (right, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                let weight = [1.0 - part.x, part.x][right] * [1.0 - part.y, part.y][down];
                let source = alpha.line(y, [-(whole.x as isize) - right as isize, -(whole.y as isize) - down as isize]);
                vectorized!(_ => row.iter_mut().zip(source.as_flattened()).for_each(|(sum, value)| *sum += value * weight));
            }
        });
        if self.sigma > 0.0 {
            pyramid::blur(&mut shape, self.sigma, pool);
        }
        picture.par_rows().for_each(|(y, row)| {
            let (alpha, shape) = (alpha.line(y, [0, 0]), shape.row(y as isize).as_chunks().0);
            planes::recolor!(row, (x, colors) => {
                let [alpha, shape] = [load(colors[0].simd, &alpha[x / LANES]), load(colors[0].simd, &shape[x / LANES])];
                // Measured against the picture's own alpha, the shape covers a smoothed edge that it lies on.
                let share = if self.side == Flank::Outside { shape } else { 1.0 - shape / alpha.max(EMPTY) };
                tinge(colors, alpha, self.color, saturate(share), self.side)
            });
        });
        alpha.recycle(pool);
        pool.give(shape);
    }
}
