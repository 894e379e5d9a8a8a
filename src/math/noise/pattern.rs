//! The noise that presets paint, mask and displace with.
//!
//! It renews itself by fading from one still slice to the next. Each slice scrolls on a clock of its own, so a loop
//! closes whatever the speed.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use glam::Vec2;
use smallvec::SmallVec;

use crate::math::random::{Id, Purpose};
use crate::math::series::unit;
use crate::math::simd::{Lanes, saturate, splat};
use crate::math::time::Time;
use crate::math::vectors::Vectors;

/// Each octave's lattice is turned by these degrees more, so that no two line up.
const OCTAVE_TURN: f32 = 37.0;
/// Each octave renews this share of a cycle later, so that no beat shows.
const OCTAVE_LAG: f64 = 0.382;
/// The standard deviation of [`simplex`].
const SIMPLEX_DEVIATION: f32 = 0.569;
/// How far finer octaves bend the walls of cells, as a share of a cell.
const CELL_WARP: f32 = 0.16;
const COLUMN_STEP: u32 = 0x9E37_79B9;
const ROW_STEP: u32 = 0x2C1B_3C6D;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoiseKind {
    Clouds,
    Cells,
    Ridges,
}

#[derive(Clone, Copy)]
pub struct Noise {
    pub kind: NoiseKind,
    /// Of the largest features.
    pub size: Vec2,
    pub octaves: u32,
    pub scroll: Vec2,
    /// Renewals a second.
    pub rate: f64,
    pub id: Id,
}

/// When a noise is looked at, and by whom.
#[derive(Clone, Copy, Default)]
pub struct NoiseClock {
    pub seconds: f64,
    /// Of a loop, within which `seconds` lies.
    pub period: Option<Time>,
    /// Each that has one sees a patch of its own.
    pub patch: Option<Id>,
    /// How far the coordinates jump back when the loop starts again.
    pub lap_shift: Vec2,
}

/// A noise at one instant.
#[derive(Clone)]
pub struct NoiseField {
    kind: NoiseKind,
    size: Vec2,
    /// The coarsest octave's first.
    slices: SmallVec<[Slice; 4]>,
    slices_per_octave: usize,
}

/// One octave of one renewal.
#[derive(Clone, Copy)]
struct Slice {
    id: Id,
    /// From the plane to the lattice: a factor on x, one on y, and a shift.
    to_lattice: [Vec2; 3],
    /// The squares of an octave's weights add up to its share of the variance.
    weight: f32,
}

impl Noise {
    pub fn moves(&self) -> bool {
        self.rate > 0.0 || self.scroll != Vec2::ZERO
    }

    pub fn at(&self, clock: NoiseClock) -> NoiseField {
        let id = clock.patch.map_or(self.id, |patch| self.id.join(patch));
        let period = clock.period.filter(|_| self.moves() || clock.lap_shift != Vec2::ZERO).map(Time::seconds);
        let per_lap = period.map(|period| (self.rate * period).round().max(1.0));
        let rate = per_lap.zip(period).map_or(self.rate, |(renewals, period)| renewals / period);
        let amplitude = |octave: u32| 1.0 / (1 << octave) as f32;
        let deviation = (0..self.octaves).map(|octave| amplitude(octave) * amplitude(octave)).sum::<f32>().sqrt();
        let mut slices = SmallVec::new();
        for octave in 0..self.octaves {
            let axis = unit(OCTAVE_TURN * (octave + 1) as f32) / amplitude(octave);
            let mut add = |renewal: f64, age: f64, weight: f32| {
                let laps = per_lap.map_or(0.0, |per_lap| (renewal / per_lap).floor());
                let id = id.child(octave).child((renewal - laps * per_lap.unwrap_or(0.0)) as i64 as u32);
                let moved = self.scroll * age as f32 + clock.lap_shift * laps as f32;
                // Slices that shared their lattice's points would show them.
                let start = Vec2::new(id.unit(Purpose::PlaceAlong), id.unit(Purpose::PlaceAcross));
                let [right, down, shift] = [Vec2::X, Vec2::Y, -moved].map(|way| axis.rotate(way / self.size));
                slices.push(Slice {
                    id,
                    to_lattice: [right, down, shift + start],
                    weight: weight * amplitude(octave) / deviation,
                });
            };
            if rate == 0.0 {
                add(0.0, clock.seconds, 1.0);
                continue;
            }
            let phase = clock.seconds * rate + (OCTAVE_LAG * f64::from(octave)).fract();
            let (renewal, share) = (phase.floor(), phase - phase.floor());
            let weights = unit(90.0 * share as f32);
            add(renewal, share / rate, weights.x);
            add(renewal + 1.0, (share - 1.0) / rate, weights.y);
        }
        NoiseField { kind: self.kind, size: self.size, slices_per_octave: slices.len() / self.octaves as usize, slices }
    }
}

impl NoiseField {
    /// The size of its finest features, unless it has creases.
    pub fn smooth_size(&self) -> Option<f32> {
        let octaves = self.slices.len() / self.slices_per_octave;
        (self.kind == NoiseKind::Clouds).then(|| self.size.min_element() / (1 << (octaves - 1)) as f32)
    }

    /// Values that spread about evenly over 0..1.
    #[inline(always)]
    pub fn at<S: Simd>(&self, points: Vectors<S>) -> Lanes<S> {
        if self.kind == NoiseKind::Cells {
            return self.cells(points);
        }
        let clouds = evened(sum(&self.slices, points));
        if self.kind == NoiseKind::Ridges { 1.0 - (clouds * 2.0 - 1.0).abs() } else { clouds }
    }

    /// 0 at scattered points, and rising to the walls between them. A slice fades by its cells shrinking away.
    #[inline(always)]
    fn cells<S: Simd>(&self, mut points: Vectors<S>) -> Lanes<S> {
        let (simd, (coarse, fine)) = (points.x.simd, self.slices.split_at(self.slices_per_octave));
        if !fine.is_empty() {
            let warp = self.size * CELL_WARP;
            let (across, down) = (sum(fine, points), sum(fine, points - self.size * 100.0));
            points = points + Vectors { x: across * warp.x, y: down * warp.y };
        }
        let total: f32 = coarse.iter().map(|slice| slice.weight * slice.weight).sum();
        let share = |slice: &Slice| (slice.weight * slice.weight / total).max(1e-6);
        let (mut nearest, mut further) = (splat(simd, f32::MAX), splat(simd, 1.0));
        for slice in coarse {
            nearest = nearest.min(nearest_point(slice.place(points), slice.id) * (1.0 / share(slice)));
        }
        // The share of the plane that lies further from every point, by a fit to the measured one.
        for slice in coarse {
            let root = (1.0 - nearest * (1.141 * share(slice))).max(0.0);
            further *= root * root * root;
        }
        1.0 - further
    }
}

impl Slice {
    #[inline(always)]
    fn place<S: Simd>(&self, points: Vectors<S>) -> Vectors<S> {
        // Beyond this, a number no longer tells one lattice point from the next.
        const FARTHEST: f32 = 4e6;
        let Vectors { x, y } = points.mapped(self.to_lattice);
        Vectors { x: x.max(-FARTHEST).min(FARTHEST), y: y.max(-FARTHEST).min(FARTHEST) }
    }
}

/// Nearly normal, with a deviation of 1 if `slices` are all of a field's.
#[inline(always)]
fn sum<S: Simd>(slices: &[Slice], points: Vectors<S>) -> Lanes<S> {
    let mut total = splat(points.x.simd, 0.0);
    for slice in slices {
        total += simplex(slice.place(points), slice.id) * (slice.weight * (1.0 / SIMPLEX_DEVIATION));
    }
    total
}

/// The normal distribution's cumulative function, to about a hundredth.
#[inline(always)]
fn evened<S: Simd>(normal: Lanes<S>) -> Lanes<S> {
    let t = (normal * 0.4).max(-1.0).min(1.0);
    saturate(t * ((t * t) * ((t * t) * 0.1725 - 0.595) + 0.9225) + 0.5)
}

/// What [`draws`] takes for the lattice point with these whole coordinates.
#[inline(always)]
fn key<S: Simd>(column: Lanes<S>, row: Lanes<S>, id: Id) -> u32x16<S> {
    let (column, row): (u32x16<S>, u32x16<S>) =
        (column.to_int::<i32x16<S>>().bitcast(), row.to_int::<i32x16<S>>().bitcast());
    column * COLUMN_STEP + row * ROW_STEP + id.bits()
}

/// Three random numbers in −2³¹..2³¹.
#[inline(always)]
fn draws<S: Simd>(key: u32x16<S>) -> [Lanes<S>; 3] {
    let bits = (key ^ (key >> 16)) * 0x7FEB_352D;
    let bits: i32x16<S> = ((bits ^ (bits >> 15)) * 0x846C_A68B).bitcast();
    [bits.to_float(), (bits << 10).to_float(), (bits << 20).to_float()]
}

/// Brings one of [`draws`] to −1..1.
const PER_DRAW: f32 = 1.0 / (1u32 << 31) as f32;

/// Noise on a lattice of equilateral triangles. Its points have heights as well as slopes, in a ratio that makes it
/// vary as much between them as at them.
#[inline(always)]
fn simplex<S: Simd>(point: Vectors<S>, id: Id) -> Lanes<S> {
    const ROW_HEIGHT: f32 = 0.866_025_4;
    let (simd, down) = (point.x.simd, point.y * (1.0 / ROW_HEIGHT));
    let along = point.x - down * 0.5;
    let (column, row) = (along.floor(), down.floor());
    let (key, offset) =
        (key(column, row, id), Vectors { x: point.x - (column + row * 0.5), y: point.y - row * ROW_HEIGHT });
    // Each rhombus is two triangles, which share its second and third corners.
    let is_far = ((along - column) + (down - row)).simd_gt(1.0);
    let far_key = key + COLUMN_STEP.wrapping_add(ROW_STEP);
    let total = corner(is_far.select(far_key, key), (offset - Vec2::new(1.5, ROW_HEIGHT)).chosen(is_far, offset))
        + corner(key + COLUMN_STEP, offset - Vec2::X)
        + corner(key + ROW_STEP, offset - Vec2::new(0.5, ROW_HEIGHT));
    total * splat(simd, PER_DRAW)
}

/// What one point of the lattice adds at `offset` from it.
#[inline(always)]
fn corner<S: Simd>(key: u32x16<S>, offset: Vectors<S>) -> Lanes<S> {
    const STEEPNESS: f32 = 2.5;
    let [height, x, y] = draws(key);
    let falloff = (1.0 - offset.dot(offset) * (4.0 / 3.0)).max(0.0);
    falloff * falloff * (height + offset.dot(Vectors { x, y }) * STEEPNESS)
}

/// The squared distance to the nearest of some points, of which each square of the lattice holds one.
#[inline(always)]
fn nearest_point<S: Simd>(point: Vectors<S>, id: Id) -> Lanes<S> {
    let (column, row) = (point.x.floor(), point.y.floor());
    let (key, from_middle) = (key(column, row, id), point - Vectors { x: column, y: row } - Vec2::splat(0.5));
    let mut nearest = splat(point.x.simd, f32::MAX);
    for down in -1..=1i32 {
        for right in -1..=1i32 {
            let [x, y, _] =
                draws(key + COLUMN_STEP.wrapping_mul(right as u32).wrapping_add(ROW_STEP.wrapping_mul(down as u32)));
            let way =
                from_middle - Vec2::new(right as f32, down as f32) - Vectors { x, y } * splat(x.simd, PER_DRAW / 2.0);
            nearest = nearest.min(way.dot(way));
        }
    }
    nearest
}
