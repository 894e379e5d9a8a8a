//! Moving each pixel by a map.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::field::Line;
use super::planes::{PlanePool, Planes};
use super::{Context, planes};
use crate::draw::{MapSource, PlacedMap};
use crate::math::PixelBox;
use crate::math::simd::{LANES, Lanes, channelwise, load, saturate, vectorized};
use crate::math::vectors::Vectors;
use crate::raster::MapReader;

/// Smooth noise is worked out on this many rows for each of its finest features, and interpolated between them.
const ROWS_PER_FEATURE: f32 = 8.0;

/// Among the canvas's pixels.
pub struct Displacement<'s> {
    pub map: PlacedMap<'s>,
    pub amount: Vec2,
    pub way: Way<'s>,
}

pub enum Way<'s> {
    Along(Vec2),
    AwayFrom(Vec2),
    /// The map moves x either way, and this one y.
    Free(PlacedMap<'s>),
}

/// A map's values on every so many rows of a picture.
struct MapRows {
    planes: Planes,
    spacing: usize,
    /// How far the picture's first row lies below the second of these.
    lead: usize,
}

impl MapRows {
    fn new(map: &PlacedMap, area: PixelBox, context: &Context, pool: &mut PlanePool) -> Self {
        let [width, height] = area.size().to_array().map(|side| side as usize);
        let smooth_size = match &map.source {
            MapSource::Surface(layer) => {
                return Self {
                    planes: Planes::of_surface(&context.surfaces[*layer], area, 1, pool),
                    spacing: 1,
                    lead: 0,
                };
            }
            MapSource::Paint(paint) => paint.smooth_size().unwrap_or(0.0) * map.frame.pose.stretch_range()[0],
            MapSource::Image(_) => 0.0,
        };
        // The rows are the same ones of the canvas in any area, so no seam shows between two.
        let spacing = ((smooth_size / ROWS_PER_FEATURE) as i32).clamp(1, 32);
        let (lead, before) = (area.low.y.rem_euclid(spacing), if spacing > 1 { spacing } else { 0 });
        let reader = MapReader::new(map, (area.low - IVec2::Y * (lead + before)).as_vec2(), context.aliased);
        let (spacing, lead) = (spacing as usize, lead as usize);
        let mut planes = pool.take(width, if spacing > 1 { (height + lead) / spacing + 4 } else { height }, 1);
        planes.par_rows().for_each(|(y, row)| {
            vectorized!(simd => for (nth, values) in row.as_chunks_mut().0.iter_mut().enumerate() {
                *values = reader.at_pixels(planes::centres(simd, nth * LANES, y * spacing)).to_array();
            })
        });
        Self { planes, spacing, lead }
    }

    /// The rows and weights that make row `y`, by a Catmull-Rom spline.
    #[inline(always)]
    fn mix_for(&self, y: usize) -> [(&Line, f32); 4] {
        let (row, t) = ((y + self.lead) / self.spacing, ((y + self.lead) % self.spacing) as f32 / self.spacing as f32);
        let first = if self.spacing > 1 { row as isize } else { row as isize - 1 };
        let weights = [
            ((2.0 - t) * t - 1.0) * t,
            (3.0 * t - 5.0) * t * t + 2.0,
            ((4.0 - 3.0 * t) * t + 1.0) * t,
            (t - 1.0) * t * t,
        ];
        channelwise!(nth => (self.planes.row(first + nth as isize).as_chunks().0, weights[nth] / 2.0))
    }
}

#[inline(always)]
fn mixed<S: Simd>(simd: S, mix: &[(&Line, f32); 4], nth: usize) -> Lanes<S> {
    let [a, b, c, d] = channelwise!(row => load(simd, &mix[row].0[nth]) * mix[row].1);
    saturate((a + b) + (c + d))
}

impl Displacement<'_> {
    pub fn reach(&self) -> usize {
        self.amount.abs().max_element() as usize + 1
    }

    pub fn apply(&self, picture: &mut Planes, area: PixelBox, context: &Context, pool: &mut PlanePool) {
        let first = MapRows::new(&self.map, area, context, pool);
        let second = if let Way::Free(map) = &self.way { Some(MapRows::new(map, area, context, pool)) } else { None };
        let mut moved = pool.take(picture.width, picture.height, picture.channels);
        moved.par_rows().for_each(|(y, row)| {
            let (first, second) = (first.mix_for(y), second.as_ref().unwrap_or(&first).mix_for(y));
            vectorized!(simd => for x in (0..picture.stride).step_by(LANES) {
                let (values, centres) = (mixed(simd, &first, x / LANES), planes::centres(simd, x, y));
                let way = match self.way {
                    Way::Along(direction) => Vectors::splat(simd, direction) * values,
                    Way::AwayFrom(center) => (centres - (center - area.low.as_vec2())).normalized() * values,
                    Way::Free(_) => Vectors { x: values * 2.0 - 1.0, y: mixed(simd, &second, x / LANES) * 2.0 - 1.0 },
                };
                let back = Vectors { x: way.x * -self.amount.x, y: way.y * -self.amount.y };
                sample(picture, if context.aliased { back.rounded() } else { back }, [x, y], row);
            });
        });
        pool.give(std::mem::replace(picture, moved));
        [first].into_iter().chain(second).for_each(|rows| pool.give(rows.planes));
    }
}

/// Fills the sixteen pixels from `x` of `row` with what lies `offsets` from them in `picture`.
#[inline(always)]
fn sample<S: Simd>(picture: &Planes, offsets: Vectors<S>, [x, y]: [usize; 2], row: &mut [f32]) {
    let (simd, whole) = (offsets.x.simd, Vectors { x: offsets.x.floor(), y: offsets.y.floor() });
    let (part, row_length) = (offsets - whole, picture.row_length());
    let source = planes::centres(simd, x, y) + whole;
    let column: i32x16<S> = source.x.max(0.0).min((picture.width - 2) as f32).to_int();
    let line: i32x16<S> = source.y.max(0.0).min((picture.height - 2) as f32).to_int();
    let starts = (line * row_length as i32 + column).to_array();
    for (channel, line) in row.chunks_mut(picture.stride).enumerate() {
        // A pixel and its right neighbour come in one load.
        let (values, mut pairs) = (&picture.values[channel * picture.stride..], [[[0.0; 2]; LANES]; 2]);
        for (lane, &start) in starts.iter().enumerate() {
            let rows = &values[start as u32 as usize..][..row_length + 2];
            pairs[0][lane].copy_from_slice(&rows[..2]);
            pairs[1][lane].copy_from_slice(&rows[row_length..]);
        }
        let [upper, lower] = [pairs[0].as_flattened(), pairs[1].as_flattened()];
        let (top_left, top_right) =
            Lanes::from_slice(simd, &upper[..LANES]).deinterleave(Lanes::from_slice(simd, &upper[LANES..]));
        let (low_left, low_right) =
            Lanes::from_slice(simd, &lower[..LANES]).deinterleave(Lanes::from_slice(simd, &lower[LANES..]));
        let (top, low) = (top_left + (top_right - top_left) * part.x, low_left + (low_right - low_left) * part.x);
        (top + (low - top) * part.y).store_slice(&mut line[x..][..LANES]);
    }
}
