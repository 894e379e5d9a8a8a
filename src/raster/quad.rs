//! The geometry of a trail's quads.
//!
//! Each pixel finds the rib that passes through it, so textures and gradients show no triangles.

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::coverage::covered;
use super::fragments::BlockTest;
use super::tile::BLOCK_REACH;
use crate::draw::{Bounds, Overlap, Rib, Ribbon, Strip};
use crate::math::simd::{Lanes, splat};
use crate::math::vectors::Vectors;

pub struct Quad {
    /// The rib on the tail's side.
    pub from: Rib,
    pub to: Rib,
    /// Whether each rib ends the strip.
    ends: [bool; 2],
    round_caps: bool,
    /// Its ribs cross, and the part that faces backwards shows.
    twisted: bool,
    /// How far from straight the ribs between its own two advance.
    curve: f32,
    across: [Slope; 2],
    center: [Slope; 2],
    /// Along a rib: where the middle of the quad is, and how far from that its edges are.
    middle: Slope,
    half: Slope,
}

/// Pixels in a quad's own terms.
pub struct Place<S: Simd> {
    /// From −1 at the left edge to 1 at the right.
    pub across: Lanes<S>,
    /// The mean square of that over the covered part of the pixel, bent round a cap.
    pub mean_square: Lanes<S>,
    pub coverage: Lanes<S>,
}

/// A value that changes steadily from one rib to the next.
#[derive(Clone, Copy)]
pub struct Slope {
    start: f32,
    change: f32,
}

impl Slope {
    #[inline(always)]
    pub fn new(from: f32, to: f32) -> Self {
        Self { start: from, change: to - from }
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, along: Lanes<S>) -> Lanes<S> {
        along * self.change + self.start
    }
}

/// How far `points` lie ahead of `rib`. Neighbouring quads work this out alike, so they leave no seam.
#[inline(always)]
fn ahead_of<S: Simd>(rib: &Rib, points: Vectors<S>) -> Lanes<S> {
    (points - rib.center).cross(Vectors::splat(points.x.simd, rib.across))
}

impl Quad {
    /// The quad that starts at the rib `first`, measured from `origin`.
    #[inline(always)]
    pub fn new(ribs: &[Rib], strip: &Strip, first: usize, style: &Ribbon, origin: Vec2) -> Self {
        let [from, to] = [ribs[first], ribs[first + 1]].map(|rib| Rib { center: rib.center - origin, ..rib });
        let passes = |rib: &Rib, other: &Rib, way: f32| {
            other.corners().iter().any(|&corner| (corner - rib.center).perp_dot(rib.across) * way > 0.01)
        };
        let twisted = strip.overlap == Overlap::Fold && (passes(&from, &to, -1.0) || passes(&to, &from, 1.0));
        Self {
            from,
            to,
            ends: [first == strip.ribs.start, first + 2 == strip.ribs.end],
            round_caps: style.round_caps,
            twisted,
            curve: (to.across - from.across).perp_dot(to.center - from.center),
            across: [0, 1].map(|axis| Slope::new(from.across[axis], to.across[axis])),
            center: [0, 1].map(|axis| Slope::new(from.center[axis], to.center[axis])),
            middle: Slope::new((from.edges[0] + from.edges[1]) * 0.5, (to.edges[0] + to.edges[1]) * 0.5),
            half: Slope::new(from.width() * 0.5, to.width() * 0.5),
        }
    }

    /// How far the quad reaches beyond each rib.
    #[inline(always)]
    fn overhang(&self) -> [f32; 2] {
        let reach = |is_end, rib: &Rib| if is_end { 0.5 + f32::from(self.round_caps) * rib.width() / 2.0 } else { 0.0 };
        [reach(self.ends[0], &self.from), reach(self.ends[1], &self.to)]
    }

    /// The corners, half a pixel further out for the soft edge, and how far the outline can bulge beyond them.
    #[inline(always)]
    fn hull(&self) -> ([Vec2; 4], f32) {
        let (Self { from, to, .. }, [behind, ahead]) = (self, self.overhang());
        let growth = (Vec2::from(to.edges) - Vec2::from(from.edges)).abs().max_element();
        let bulge = growth * (to.across - from.across).abs().element_sum() / 4.0;
        let corner = |rib: &Rib, side: usize| rib.center + rib.across * (rib.edges[side] + side as f32 - 0.5);
        ([corner(from, 0), corner(from, 1), corner(to, 0), corner(to, 1)], bulge + behind.max(ahead) + 0.01)
    }

    /// `None` if it misses a picture of this `size`.
    #[inline(always)]
    pub fn bounds(&self, size: Vec2) -> Option<Bounds> {
        let ([a, b, c, d], margin) = self.hull();
        let (low, high) = (a.min(b).min(c.min(d)) - margin, a.max(b).max(c.max(d)) + margin);
        let pixel = |at: Vec2| at.min(size - 1.0).to_array().map(|at| at as u16);
        let shows = high.cmpgt(Vec2::ZERO).all() && low.cmplt(size).all() && (low + high).is_finite();
        shows.then(|| Bounds { first: pixel(low + 0.5), last: pixel((high - 0.5).max(low + 0.5)) })
    }

    /// For each of `points`: which rib passes through it, from 0 to 1, and how far it lies within the strip's ends.
    /// That is very low where it belongs to another quad.
    #[inline(always)]
    pub fn find_ribs<S: Simd>(&self, points: Vectors<S>, aliased: bool) -> (Lanes<S>, Lanes<S>) {
        let (Self { from, to, ends, .. }, simd) = (self, points.x.simd);
        let (mut ahead, mut beyond) = (ahead_of(from, points), ahead_of(to, points));
        let mut curve = splat(simd, self.curve);
        let (past_tail, before_head, far) = (ahead.simd_ge(0.0), beyond.simd_lt(0.0), splat(simd, 1e6));
        let mut inside =
            (past_tail | mask32x16::splat(simd, ends[0])) & (before_head | mask32x16::splat(simd, ends[1]));
        if self.twisted {
            let backwards = !past_tail & !before_head;
            inside |= backwards;
            (ahead, beyond, curve) =
                (backwards.select(-ahead, ahead), backwards.select(-beyond, beyond), backwards.select(-curve, curve));
        }
        let depth = match ends {
            [false, false] => far,
            [true, false] => ahead,
            [false, true] => -beyond,
            // A strip shorter than a pixel covers less than either end alone would.
            _ if !self.round_caps && !aliased => covered(ahead, false) + covered(-beyond, false) - 1.5,
            _ => ahead.min(-beyond),
        };
        // The rib is the root of a quadratic that runs from `ahead` to `beyond`.
        let (start, end) = (ahead.max(0.0), beyond.min(0.0));
        let slope = end - start - curve;
        let root = (slope * slope - start * curve * 4.0).max(0.0).sqrt();
        ((start * 2.0 / (root - slope).max(1e-12)).min(1.0), inside.select(depth, -far))
    }

    /// `along` as [`Self::find_ribs`] found it for `points`, but going on beyond the quad's own ribs.
    #[inline(always)]
    pub fn unclamped<S: Simd>(&self, points: Vectors<S>, along: Lanes<S>) -> Lanes<S> {
        let beyond = ahead_of(&self.from, points).min(0.0) + ahead_of(&self.to, points).max(0.0);
        along + beyond * (1.0 / self.from.center.distance(self.to.center).max(0.25))
    }

    /// Where `points` lie on the ribs that [`Self::find_ribs`] found.
    #[inline(always)]
    pub fn place<S: Simd>(&self, points: Vectors<S>, along: Lanes<S>, depth: Lanes<S>, aliased: bool) -> Place<S> {
        let (Self { across, center, .. }, simd) = (self, points.x.simd);
        let rib = Vectors { x: across[0].at(along), y: across[1].at(along) };
        let centre = Vectors { x: center[0].at(along), y: center[1].at(along) };
        // Where a quad twists right over, its rib has no length and says nothing.
        let depth = rib.dot(rib).simd_gt(1e-4).select(depth, splat(simd, -1e6));
        let (half, offset) =
            (self.half.at(along), (points - centre).dot(rib) / rib.dot(rib).max(1e-4) - self.middle.at(along));
        let (out, within_ends) = if self.round_caps && self.ends != [false; 2] {
            ((offset * offset + depth.min(0.0) * depth.min(0.0)).sqrt().copysign(offset), splat(simd, 1.0))
        } else {
            (offset, covered(depth, aliased))
        };
        // The part of the pixel that lies between the edges, which is right for hairlines too.
        let breadth = ((half - out).min(0.5) + (half + out).min(0.5)).max(0.0);
        let (middle, per_pixel) = ((out - 0.5).max(-half) + breadth * 0.5, 1.0 / half.max(1e-6));
        Place {
            across: offset * per_pixel,
            mean_square: (middle * middle + breadth * breadth * (1.0 / 12.0)) * per_pixel * per_pixel,
            coverage: within_ends * if aliased { covered((half - out).min(out + half + 1e-4), true) } else { breadth },
        }
    }
}

impl BlockTest for Quad {
    #[inline(always)]
    fn touches<S: Simd>(&self, centres: Vectors<S>) -> mask32x16<S> {
        let (Self { from, to, .. }, (corners, margin), overhang) = (self, self.hull(), self.overhang());
        let slack = |direction: Vec2, margin: f32| (BLOCK_REACH + margin) * direction.abs().element_sum();
        let sideways = from.across + to.across;
        let [a, b, c, d] = corners.map(|corner| corner.dot(sideways));
        let (low, high) =
            (Vec2::new(a, b).min(Vec2::new(c, d)).min_element(), Vec2::new(a, b).max(Vec2::new(c, d)).max_element());
        let side = centres.dot(Vectors::splat(centres.x.simd, sideways));
        let beside = side.simd_ge(low - slack(sideways, margin)) & side.simd_le(high + slack(sideways, margin));
        if self.twisted {
            return beside;
        }
        let past_tail = ahead_of(from, centres).simd_gt(-slack(from.across, 0.01) - overhang[0]);
        beside & past_tail & ahead_of(to, centres).simd_lt(slack(to.across, 0.01) + overhang[1])
    }
}
