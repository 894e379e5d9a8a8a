//! How a trail's quads meet.

use std::f32::consts::TAU;

use glam::Vec2;

use super::track::TOLERANCE;
use super::{DrawList, Overlap, Rib, Strip};
use crate::math::{turns, unit};
use crate::scene::Trail;
use crate::style::{Cap, Joint};

/// A mitre longer than this many half widths is cut off, as in SVG.
const MITER_LIMIT: f32 = 4.0;
const MOST_FAN_QUADS: f32 = 64.0;

/// A point of a trail that still lacks its direction.
#[derive(Clone, Copy)]
pub struct Node {
    pub position: Vec2,
    pub edges: [f32; 2],
    pub life: f32,
    pub along: f32,
    pub laid: f32,
    pub depth: f32,
}

impl Node {
    fn rib(&self, across: Vec2, turned: f32) -> Rib {
        let Self { position: center, edges, life, along, laid, depth } = *self;
        Rib { center, across, edges, life, along, laid, depth, turned }
    }

    fn reach(&self) -> f32 {
        self.edges[1].max(-self.edges[0])
    }
}

/// The direction and length of the quad between two nodes.
fn leg(pair: &[Node]) -> (Vec2, f32) {
    (pair[1].position - pair[0].position).normalize_and_length()
}

impl DrawList<'_> {
    pub(super) fn add_strips(&mut self, trail: &Trail, nodes: &[Node]) {
        let is_a_point = nodes.len() == 2 && nodes[0].position == nodes[1].position;
        if nodes.len() < 2 || (is_a_point && trail.cap == Cap::Butt) {
            return;
        }
        let overlap = match trail.joint {
            Joint::Smooth | Joint::Miter => self.join(nodes, trail.joint),
            Joint::Stretch => return self.stretch(nodes),
            plain => self.chain(nodes, plain),
        };
        self.end_strip(overlap);
    }

    pub(super) fn end_strip(&mut self, overlap: Overlap) {
        let first = self.strips.last().map_or(0, |strip| strip.ribs.end);
        self.strips.push(Strip { ribs: first..self.ribs.len(), overlap });
    }

    /// Corners that keep their width: a shared rib where the turn is gentle, and a wedge on the outside elsewhere.
    fn join(&mut self, nodes: &[Node], joint: Joint) -> Overlap {
        let (mut overlap, mut turned) = (Overlap::Never, 0.0);
        let (mut direction, mut length) = leg(nodes);
        self.ribs.push(nodes[0].rib(direction.perp(), turned));
        for pair in nodes[1..].windows(2) {
            let (node, (next_direction, next_length)) = (&pair[0], leg(pair));
            let (cos, sin) = (direction.dot(next_direction), direction.perp_dot(next_direction));
            let turn = turns(cos, sin.abs()).copysign(sin);
            let (before, after) = (direction.perp(), next_direction.perp());
            // How far a mitre's inner corner reaches along each quad, and its outer one beyond a round corner.
            let inset = node.reach() * sin.abs() / (1.0 + cos).max(1e-6);
            let is_gentle = cos > 0.0 && (joint == Joint::Miter || node.reach() * (1.0 - cos) / 4.0 < 2.0 * TOLERANCE);
            if is_gentle && 2.0 * inset < length.min(next_length) {
                self.ribs.push(node.rib((before + after) / (1.0 + cos), turned + turn / 2.0));
            } else {
                overlap = Overlap::Merge;
                self.ribs.push(node.rib(before, turned));
                self.wedge(node, before, turn, turned, joint);
                self.ribs.push(node.rib(after, turned + turn));
            }
            (direction, length, turned) = (next_direction, next_length, turned + turn);
        }
        self.ribs.push(nodes[nodes.len() - 1].rib(direction.perp(), turned));
        overlap
    }

    /// The ribs between the two sides of a corner that makes `turn` of a whole turn.
    fn wedge(&mut self, node: &Node, before: Vec2, turn: f32, turned: f32, joint: Joint) {
        let rib = |share: f32, length: f32| {
            node.rib(before.rotate(unit(turn * share * 360.0)) * length, turned + turn * share)
        };
        if joint == Joint::Miter {
            let bevel = unit(turn * 180.0).x;
            self.ribs.push(rib(0.5, if bevel * MITER_LIMIT > 1.0 { 1.0 / bevel } else { 1.0 / MITER_LIMIT }));
        } else {
            let quads =
                (turn.abs() * TAU * (node.reach().max(1.0) / (8.0 * TOLERANCE)).sqrt()).ceil().min(MOST_FAN_QUADS);
            self.ribs.extend((1..quads as u32).map(|quad| rib(quad as f32 / quads, 1.0)));
        }
    }

    /// Each quad a rectangle of its own. Those in a straight line still share an edge, so no seam shows.
    fn stretch(&mut self, nodes: &[Node]) {
        let mut across = leg(nodes).0.perp();
        self.ribs.push(nodes[0].rib(across, 0.0));
        for pair in nodes.windows(2) {
            let own = leg(pair).0.perp();
            if own.distance(across) * pair[0].reach() > TOLERANCE {
                across = own;
                self.end_strip(Overlap::Never);
                self.ribs.push(pair[0].rib(across, 0.0));
            }
            self.ribs.push(pair[1].rib(across, 0.0));
        }
        self.end_strip(Overlap::Never);
    }

    /// Each quad starts from the last one's leading edge.
    fn chain(&mut self, nodes: &[Node], joint: Joint) -> Overlap {
        let across = |direction: Vec2| match joint {
            Joint::Extend if direction.x.abs() >= direction.y.abs() => Vec2::Y * direction.x.signum(),
            Joint::Extend => Vec2::NEG_X * direction.y.signum(),
            _ => direction.perp(),
        };
        let mut last_direction = leg(nodes).0;
        self.ribs.push(nodes[0].rib(across(last_direction), 0.0));
        for pair in nodes.windows(2) {
            let direction = leg(pair).0;
            let mut rib = pair[1].rib(across(direction), 0.0);
            let is_behind =
                |vertex: Vec2| direction.dot(last_direction) * (vertex - pair[0].position).dot(last_direction) < 0.0;
            if joint == Joint::Snap && rib.corners().into_iter().any(is_behind) {
                let (new, old) = (rib.corners(), self.ribs[self.ribs.len() - 1].corners());
                let [left, right] = [0, 1].map(|side| if is_behind(new[side]) { old[side] } else { new[side] });
                let width = rib.width();
                if left.distance(right).min(width) > 1e-3 {
                    rib.across = (right - left) / width;
                    rib.center = left - rib.across * rib.edges[0];
                }
            }
            self.ribs.push(rib);
            last_direction = direction;
        }
        Overlap::Fold
    }
}
