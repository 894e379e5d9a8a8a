//! The thin parts of a trail in pixel art, as one quad for each pixel.

use glam::Vec2;

use super::joints::Node;
use super::{DrawList, Overlap, Rib};
use crate::math::{HAIRLINE_WIDTH, hairline};
use crate::scene::Trail;

impl Node {
    fn width(&self) -> f32 {
        self.edges[1] - self.edges[0]
    }

    fn towards(&self, other: &Self, share: f32) -> Self {
        let mix = |own: f32, other: f32| own + (other - own) * share;
        Self {
            position: self.position.lerp(other.position, share),
            edges: [0, 1].map(|side| mix(self.edges[side], other.edges[side])),
            life: mix(self.life, other.life),
            along: mix(self.along, other.along),
            laid: mix(self.laid, other.laid),
            depth: mix(self.depth, other.depth),
        }
    }
}

impl DrawList<'_> {
    /// Like [`Self::add_strips`], with hairlines wherever the trail is thin.
    pub(super) fn add_pixel_strips(&mut self, trail: &Trail, nodes: &[Node]) {
        let is_thin = |node: &Node| node.width() < HAIRLINE_WIDTH;
        let runs: Vec<_> = nodes.chunk_by(|a, b| is_thin(a) == is_thin(b)).collect();
        // Where one run gives way to the next.
        let junction = |index: usize| {
            let (last, next) = (runs[index.checked_sub(1)?].last()?, runs.get(index)?[0]);
            Some(last.towards(&next, (HAIRLINE_WIDTH - last.width()) / (next.width() - last.width())))
        };
        for (index, run) in runs.iter().enumerate() {
            let (start, end) = (junction(index), junction(index + 1));
            let mut nodes: Vec<_> = start.into_iter().chain(run.iter().copied()).chain(end).collect();
            if runs.len() > 1 {
                nodes.dedup_by(|a, b| a.position.distance_squared(b.position) < 1e-4);
            }
            if is_thin(&run[0]) {
                self.add_hairline(&nodes, [start.is_some(), end.is_some()]);
            } else {
                self.add_strips(trail, &nodes);
            }
        }
    }

    /// `joins` says whether a wider part goes on from each end.
    fn add_hairline(&mut self, nodes: &[Node], joins: [bool; 2]) {
        let last = nodes.len() - 1;
        let direction = |index: usize| {
            (nodes[(index + 1).min(last)].position - nodes[index.saturating_sub(1)].position).normalize_or_zero()
        };
        let middle = |(index, node): (usize, &Node)| {
            node.position + direction(index).perp() * (node.edges[0] + node.edges[1]) / 2.0
        };
        let points: Vec<_> = nodes.iter().enumerate().map(middle).collect();
        if points.iter().all(|point| *point == points[0]) {
            return;
        }
        for dot in hairline(&points, self.size) {
            let node = nodes[dot.line].towards(&nodes[dot.line + 1], dot.share);
            let centre = Vec2::from(dot.pixel.map(|at| at as f32)) + 0.5;
            let is_beyond = |end: usize, way: f32| {
                centre.distance_squared(points[end]) < 1.0 && (centre - points[end]).dot(direction(end)) * way > 0.0
            };
            if node.width() > 0.0 && !(joins[0] && is_beyond(0, -1.0)) && !(joins[1] && is_beyond(last, 1.0)) {
                let rib = |x: f32| Rib {
                    center: centre + Vec2::X * x,
                    across: Vec2::Y,
                    edges: [-0.5, 0.5],
                    life: node.life,
                    along: node.along,
                    laid: node.laid,
                    depth: node.depth,
                    turned: 0.0,
                };
                // Short enough that a round cap reaches no neighbour.
                self.ribs.extend([rib(-0.25), rib(0.25)]);
                self.end_strip(Overlap::Never);
            }
        }
    }
}
