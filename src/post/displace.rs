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
use crate::math::vectors::{VectorArray, Vectors};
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
    pub fn reads_surface(&self) -> bool {
        matches!(self.map.source, MapSource::Surface(_))
    }

    pub fn reach(&self) -> usize {
        self.amount.abs().max_element() as usize + 1
    }

    /// `picture` shows the first of these areas before, and the second after.
    pub fn apply(&self, picture: &mut Planes, [before, area]: [PixelBox; 2], context: &Context, pool: &mut PlanePool) {
        let first = MapRows::new(&self.map, area, context, pool);
        let second = if let Way::Free(map) = &self.way { Some(MapRows::new(map, area, context, pool)) } else { None };
        let mut moved = pool.take(area.size().x as usize, area.size().y as usize, picture.channels);
        let (stride, corner) = (moved.stride, (area.low - before.low).as_vec2());
        moved.par_rows().for_each_init(|| Taps::new(stride), |taps, (y, row)| {
            let (first, second) = (first.mix_for(y), second.as_ref().unwrap_or(&first).mix_for(y));
            vectorized!(simd => for x in (0..stride).step_by(LANES) {
                let (values, centres) = (mixed(simd, &first, x / LANES), planes::centres(simd, x, y));
                let way = match self.way {
                    Way::Along(direction) => Vectors::splat(simd, direction) * values,
                    Way::AwayFrom(center) => (centres - (center - area.low.as_vec2())).normalized() * values,
                    Way::Free(_) => Vectors { x: values * 2.0 - 1.0, y: mixed(simd, &second, x / LANES) * 2.0 - 1.0 },
                };
                let back = Vectors { x: way.x * -self.amount.x, y: way.y * -self.amount.y };
                let back = if context.aliased { back.rounded() } else { back };
                taps.aim(x / LANES, picture, centres + Vectors::splat(simd, corner), back);
            });
            for (channel, line) in row.chunks_mut(stride).enumerate() {
                taps.fetch(picture, channel);
                taps.mix(line.as_chunks_mut().0);
            }
        });
        pool.give(std::mem::replace(picture, moved));
        [first].into_iter().chain(second).for_each(|rows| pool.give(rows.planes));
    }
}

/// Where the pixels of one row come from. Aiming, fetching and mixing are passes of their own, since one long pass
/// would leave the CPU waiting on its own results.
struct Taps {
    /// Of the top left of the four pixels round each place, among a channel's values.
    starts: Vec<[i32; LANES]>,
    /// How far each place lies from that pixel towards the bottom right one.
    parts: Vec<VectorArray>,
    /// The upper two of those pixels, and the lower two.
    pairs: [Vec<[f32; 2]>; 2],
}

impl Taps {
    fn new(pixels: usize) -> Self {
        let (starts, parts) = (vec![[0; LANES]; pixels / LANES], vec![VectorArray::default(); pixels / LANES]);
        Self { starts, parts, pairs: [vec![[0.0; 2]; pixels], vec![[0.0; 2]; pixels]] }
    }

    /// Aims the `nth` vector at the places that lie `offsets` from these `centres` of `picture`'s pixels.
    #[inline(always)]
    fn aim<S: Simd>(&mut self, nth: usize, picture: &Planes, centres: Vectors<S>, offsets: Vectors<S>) {
        let whole = Vectors { x: offsets.x.floor(), y: offsets.y.floor() };
        let column: i32x16<S> = (centres.x + whole.x).max(0.0).min((picture.width - 2) as f32).to_int();
        let line: i32x16<S> = (centres.y + whole.y).max(0.0).min((picture.height - 2) as f32).to_int();
        self.starts[nth] = (line * picture.row_length() as i32 + column).to_array();
        self.parts[nth] = (offsets - whole).store();
    }

    fn fetch(&mut self, picture: &Planes, channel: usize) {
        let upper = &picture.values[channel * picture.stride..];
        let lower = &upper[picture.row_length()..];
        let (upper, [tops, bottoms]) = (&upper[..lower.len()], &mut self.pairs);
        for ((top, bottom), &start) in tops.iter_mut().zip(bottoms).zip(self.starts.as_flattened()) {
            let pair = start as u32 as usize..start as u32 as usize + 2;
            top.copy_from_slice(&upper[pair.clone()]);
            bottom.copy_from_slice(&lower[pair]);
        }
    }

    fn mix(&self, line: &mut Line) {
        let [tops, bottoms] = self.pairs.each_ref().map(|pairs| pairs.as_chunks().0);
        vectorized!(simd => for (((values, part), top), bottom) in line.iter_mut().zip(&self.parts).zip(tops).zip(bottoms) {
            let part = part.load(simd);
            let (top, bottom) = (between(top, part.x), between(bottom, part.x));
            *values = (top + (bottom - top) * part.y).to_array();
        });
    }
}

#[inline(always)]
fn between<S: Simd>(pairs: &[[f32; 2]; LANES], shares: Lanes<S>) -> Lanes<S> {
    let (first, second) = pairs.as_flattened().split_at(LANES);
    let (left, right) = Lanes::from_slice(shares.simd, first).deinterleave(Lanes::from_slice(shares.simd, second));
    left + (right - left) * shares
}
