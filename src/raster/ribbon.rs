//! The kernel for the quads of trails.
//!
//! Each pixel finds the rib that passes through it, so textures and gradients show no triangles.

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::merger::{Merger, Pending};
use super::mixer::Mixer;
use super::sampler::Sampler;
use super::sprite::covered;
use super::tile::{BLOCK_REACH, Span, Tile, within_block};
use crate::draw::{Batch, Form, Overlap, Rib, Ribbon, Strip};
use crate::math::simd::{LANES, Lanes, channelwise, saturate, set_bits, splat};
use crate::math::vectors::Vectors;

pub struct Quad<'a> {
    /// The tail's side, then the head's.
    ribs: [&'a Rib; 2],
    /// Whether each rib ends the strip.
    ends: [bool; 2],
    overlap: Overlap,
    ribbon: &'a Ribbon<'a>,
}

impl<'a> Quad<'a> {
    #[inline(always)]
    pub fn new(ribs: &'a [Rib], strip: &Strip, first: usize, ribbon: &'a Ribbon) -> Self {
        let ends = [first == strip.ribs.start, first + 2 == strip.ribs.end];
        Self { ribs: [&ribs[first], &ribs[first + 1]], ends, overlap: strip.overlap, ribbon }
    }

    /// How far the quad reaches beyond each rib.
    #[inline(always)]
    fn overhang(&self) -> [f32; 2] {
        let radius = |rib: &Rib| if self.ribbon.round_caps { (rib.edges[1] - rib.edges[0]) / 2.0 } else { 0.0 };
        [0, 1].map(|side| if self.ends[side] { radius(self.ribs[side]) + 0.5 } else { 0.0 })
    }

    /// The corners, half a pixel further out for the soft edge, and how far the sides can bulge beyond them.
    #[inline(always)]
    fn hull(&self) -> ([[Vec2; 2]; 2], f32) {
        let [from, to] = self.ribs;
        let growth = (to.edges[0] - from.edges[0]).abs().max((to.edges[1] - from.edges[1]).abs());
        let bulge = growth * (to.across - from.across).abs().element_sum() / 4.0;
        let corners = |rib: &Rib| {
            [rib.center + rib.across * (rib.edges[0] - 0.5), rib.center + rib.across * (rib.edges[1] + 0.5)]
        };
        let [behind, ahead] = self.overhang();
        ([corners(from), corners(to)], bulge + behind.max(ahead) + 0.01)
    }

    #[inline(always)]
    pub fn bounds(&self) -> [Vec2; 2] {
        let ([[a, b], [c, d]], margin) = self.hull();
        [a.min(b).min(c.min(d)) - margin, a.max(b).max(c.max(d)) + margin]
    }

    /// Whether its ribs cross, so that part of it faces backwards.
    #[inline(always)]
    fn is_twisted(&self) -> bool {
        let [from, to] = self.ribs;
        let ahead = |corner: Vec2, rib: &Rib| (corner - rib.center).perp_dot(rib.across);
        to.corners().iter().any(|&corner| ahead(corner, from) < -0.01)
            || from.corners().iter().any(|&corner| ahead(corner, to) > 0.01)
    }

    /// How far `points` lie ahead of each rib. Neighbouring quads work this out alike, so they leave no seam.
    #[inline(always)]
    fn ahead<S: Simd>(&self, points: Vectors<S>) -> [Lanes<S>; 2] {
        let ([from, to], simd) = (self.ribs, points.x.simd);
        [
            (points - from.center).cross(Vectors::splat(simd, from.across)),
            (points - to.center).cross(Vectors::splat(simd, to.across)),
        ]
    }

    /// A bit for each block about `centres` that the quad may touch.
    #[inline(always)]
    fn touches<S: Simd>(&self, centres: Vectors<S>, twisted: bool) -> u64 {
        let ([from, to], ([[a, b], [c, d]], margin)) = (self.ribs, self.hull());
        let slack = |direction: Vec2| BLOCK_REACH * direction.abs().element_sum() + 0.01;
        let sideways = from.across + to.across;
        let [a, b, c, d] = [a, b, c, d].map(|corner| (corner - from.center).dot(sideways));
        let spare = slack(sideways) + margin * sideways.abs().element_sum();
        let side = (centres - from.center).dot(Vectors::splat(centres.x.simd, sideways));
        let mut touched = side.simd_gt(a.min(b).min(c.min(d)) - spare) & side.simd_lt(a.max(b).max(c.max(d)) + spare);
        if !twisted {
            let (ahead, overhang) = (self.ahead(centres), self.overhang());
            touched = touched
                & ahead[0].simd_gt(-slack(from.across) - overhang[0])
                & ahead[1].simd_lt(slack(to.across) + overhang[1]);
        }
        touched.to_bitmask()
    }

    /// Where in the quad each of `points` lies.
    #[inline(always)]
    fn locate<S: Simd>(&self, points: Vectors<S>, twisted: bool, aliased: bool) -> Place<S> {
        let ([from, to], simd) = (self.ribs, points.x.simd);
        let (way, swing) = (to.center - from.center, to.across - from.across);
        let ([ahead, beyond], zero) = (self.ahead(points), splat(simd, 0.0));
        let (past_tail, before_head) = (ahead.simd_ge(0.0), beyond.simd_lt(0.0));
        let mut inside =
            (past_tail | mask32x16::splat(simd, self.ends[0])) & (before_head | mask32x16::splat(simd, self.ends[1]));
        let mut facing = splat(simd, 1.0);
        if twisted {
            let backwards = !past_tail & !before_head;
            (inside, facing) = (inside | backwards, backwards.select(-facing, facing));
        }

        // The rib through a point is the root of a quadratic that runs from `ahead` to `beyond`.
        let (start, end, curve) =
            ((ahead * facing).max(0.0), (beyond * facing).min(0.0), facing * -way.perp_dot(swing));
        let slope = end - start - curve;
        let root = (slope * slope - start * curve * 4.0).max(0.0).sqrt();
        let along = (start * 2.0 / (root - slope).max(1e-12)).min(1.0);
        let across = Vectors::splat(simd, from.across) + Vectors::splat(simd, swing) * along;
        let offset =
            (points - from.center - Vectors::splat(simd, way) * along).dot(across) / across.dot(across).max(1e-12);
        let (left, right) = (between(from.edges[0], to.edges[0], along), between(from.edges[1], to.edges[1], along));
        let (half, flat) = ((right - left) * 0.5, offset - (left + right) * 0.5);

        let (mut out, mut coverage) = (flat, inside.select(splat(simd, 1.0), zero));
        if self.ends[0] || self.ends[1] {
            let far = splat(simd, 1e6);
            let depth =
                if self.ends[0] { ahead * facing } else { far }.min(if self.ends[1] { -beyond * facing } else { far });
            if self.ribbon.round_caps {
                out = (flat * flat + depth.min(0.0) * depth.min(0.0)).sqrt().copysign(flat);
            } else if self.ends[0] && self.ends[1] && !aliased {
                coverage *= (covered(ahead * facing, false) + covered(-beyond * facing, false) - 1.0).max(0.0);
            } else {
                coverage *= covered(depth, aliased);
            }
        }
        // The part of the pixel that lies between the edges, which is right for hairlines too.
        let (low, high) = ((out - 0.5).max(-half), (out + 0.5).min(half));
        coverage *= if aliased { covered((half - out).min(out + half + 1e-4), true) } else { (high - low).max(0.0) };
        let per_pixel = 1.0 / half.max(1e-6);
        Place {
            along,
            radial: (low + high) * 0.5 * per_pixel,
            across: flat * per_pixel,
            breadth: (high - low) * per_pixel,
            coverage,
        }
    }
}

/// Pixels in a quad's own terms.
struct Place<S: Simd> {
    /// From 0 at the tail's rib to 1 at the head's.
    along: Lanes<S>,
    /// From −1 at the left edge to 1 at the right.
    across: Lanes<S>,
    /// Like `across`, but for the covered part of the pixel, and bent round a cap.
    radial: Lanes<S>,
    /// How much of that range the covered part spans.
    breadth: Lanes<S>,
    coverage: Lanes<S>,
}

#[inline(always)]
fn between<S: Simd>(from: f32, to: f32, share: Lanes<S>) -> Lanes<S> {
    share * (to - from) + from
}

#[inline(always)]
pub fn draw<S: Simd>(
    simd: S,
    quad: &Quad,
    batch: &Batch,
    span: Span,
    mixer: &Mixer,
    tile: &mut Tile,
    merger: &mut Merger,
) {
    let Quad { ribs: [from, to], ribbon, .. } = *quad;
    let twisted = quad.overlap == Overlap::Fold && quad.is_twisted();
    let gradient = ribbon.gradient.between(to.life, from.life);
    let fade = ribbon.fade.map(|(base, factor, curve)| (base, factor, curve.between(to.life, from.life)));
    let (profile, sampler) = match &batch.forms[ribbon.form] {
        Form::Image(texture) => {
            let length = from.center.distance(to.center) / (from.along - to.along).abs().max(1e-9);
            let width = (from.edges[1] - from.edges[0]).max(to.edges[1] - to.edges[0]);
            (
                [0.0; 3],
                Some(Sampler::new(texture, Vec2::new(if length > 0.0 { length } else { 1e4 }, width), batch.aliased)),
            )
        }
        Form::Profile(profile) => (*profile, None),
        _ => ([1.0, 0.0, 0.0], None),
    };
    for corner in span.groups() {
        let group = tile.group(simd, corner, span);
        let centres = group.centres.store();
        for lane in set_bits(quad.touches(group.centres, twisted) & group.inside) {
            let place = quad.locate(
                within_block(simd) + Vectors::splat(simd, centres.get(lane % LANES)),
                twisted,
                batch.aliased,
            );
            let texels = if let Some(sampler) = &sampler {
                let along = between(from.along, to.along, place.along);
                sampler.at(if ribbon.tiled { along - along.floor() } else { along } * 2.0 - 1.0, place.across)
            } else {
                let mean_square = place.radial * place.radial + place.breadth * place.breadth * (1.0 / 12.0);
                [saturate(place.across * profile[1] + mean_square * profile[2] + profile[0]); 4]
            };
            let life = between(from.life, to.life, place.along);
            let mut color = gradient.at(life);
            if let Some((base, factor, curve)) = fade {
                let opacity = saturate(curve.at(life)[0] * factor + base);
                color = channelwise!(c => color[c] * opacity);
            }
            let source = mixer.source(texels, channelwise!(c => color[c] * ribbon.color[c]), place.coverage);
            if quad.overlap == Overlap::Merge {
                let layer =
                    Pending { source, coverage: place.coverage, turned: between(from.turned, to.turned, place.along) };
                merger.add(layer, mixer, tile, group.block(lane));
            } else {
                mixer.blend(source, place.coverage, tile, group.block(lane));
            }
        }
    }
}
