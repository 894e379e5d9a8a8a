//! A collider during one step, in which it may move, turn and grow.

use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::Vec2;

use super::instance::Instance;
use crate::math::vectors::Vectors;
use crate::math::{Pose, Time};
use crate::scene::{Collider, CollisionMask, Extent, Figure, Scene};

pub struct Obstacle<'a> {
    pub layer: usize,
    /// For a sprite or text: the texels that are still solid.
    pub mask: Option<&'a CollisionMask>,
    /// As it is at the end of the step.
    pub collider: Arc<Collider>,
    before: Pose,
    pub after: Pose,
    /// Before and after, if they differ.
    growth: Option<[Extent; 2]>,
    seconds: f32,
    /// All that it covers on the canvas.
    bounds: [Vec2; 2],
}

impl<'a> Obstacle<'a> {
    pub fn new(scene: &Scene, layer: usize, mask: Option<&'a CollisionMask>, from: Time, to: Time) -> Option<Self> {
        let figure = scene.layers[layer].figure()?;
        let instance = Some(Instance::on_canvas(&scene.layers[layer])).filter(|instance| instance.is_present(from))?;
        let (collider, after) = (figure.collider(instance.seconds(to)), instance.pose(to));
        // What jumps does not sweep the space between.
        let jumps = instance.corners(from, to).into_iter().any(|corner| instance.jumps_at(corner));
        let before = match instance.pose(from) {
            _ if jumps => after,
            // Nothing has a place within a pose of no size, so it is taken a moment later.
            flat if flat.magnification() == 0.0 => instance.pose(from + (to - from).scaled(0.05)),
            pose => pose,
        };
        let growth = growth(figure, &instance, from, to);

        let margin = growth.as_ref().map_or(0.0, |[old, new]| old.distance(new));
        let [low, high] = collider.bounds();
        let (low, high) = (low - margin, high + margin);
        let corners = [low, high, Vec2::new(low.x, high.y), Vec2::new(high.x, low.y)];
        // A turning corner swings out beyond the straight line between its two places.
        let reach = corners.map(|corner| after.vector(corner).length()).into_iter().fold(0.0, f32::max);
        let margin = 1.0 + reach * (1.0 - before.axis.dot(after.axis)).max(0.0) / 2.0;
        let swept = [before, after].into_iter().flat_map(|pose| corners.map(|corner| pose.point(corner)));
        let bounds = swept
            .fold([Vec2::MAX, Vec2::MIN], |[low, high], point| [low.min(point - margin), high.max(point + margin)]);
        Some(Self { layer, mask, collider, before, after, growth, seconds: (to - from).age(), bounds })
    }

    /// A bit for each move that comes near.
    #[inline(always)]
    pub fn may_touch<S: Simd>(&self, from: Vectors<S>, to: Vectors<S>) -> u64 {
        let [low, high] = self.bounds;
        let across = from.x.max(to.x).simd_ge(low.x) & from.x.min(to.x).simd_le(high.x);
        (across & from.y.max(to.y).simd_ge(low.y) & from.y.min(to.y).simd_le(high.y)).to_bitmask()
    }

    /// Where a point of the canvas at the start of the step would end, if the obstacle carried it along. The result
    /// is in the collider's own coordinates.
    pub fn carried(&self, point: Vec2) -> Vec2 {
        let local = self.before.local_point(point);
        self.growth.as_ref().map_or(local, |[old, new]| old.carry(new, local))
    }

    /// How fast the surface moves at a `point` of the collider, where it faces along the unit vector `normal`.
    pub fn velocity(&self, point: Vec2, normal: Vec2) -> Vec2 {
        let start = match &self.growth {
            Some([old @ Extent::Stroke { half_width, .. }, new @ Extent::Stroke { half_width: later, .. }]) => {
                point - normal * old.distance(new).copysign(later - half_width)
            }
            Some([old, new]) => new.carry(old, point),
            None => point,
        };
        (self.after.point(point) - self.before.point(start)) / self.seconds
    }
}

/// The extents at the two ends of a step, if the one grows or shrinks into the other. A jump is no growth.
fn growth(figure: &Figure, instance: &Instance, from: Time, to: Time) -> Option<[Extent; 2]> {
    let extent = |time: Time| figure.extent(instance.seconds(time));
    let ends = Some([extent(from)?, extent(to)?]).filter(|[old, new]| old.distance(new) > 0.0)?;
    // The step may start in one lap of a loop, and end in the next.
    let laps = [from, to].map(|time| time - Time::from_seconds(instance.seconds(time)));
    let keys = figure.size_keys().chain([0.0]).flat_map(|key| laps.map(|lap| lap + Time::from_seconds(key)));
    let jumps =
        |key: Time| extent(key - Time::TICK).zip(extent(key)).is_some_and(|(old, new)| old.distance(&new) > 0.03);
    (!keys.filter(|&key| from < key && key <= to).any(jumps)).then_some(ends)
}
