//! Trails as strips of quads.

use super::joints::Node;
use super::track::{Point, Track};
use super::{Batch, DrawList, Items, Ribbon, grading};
use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::Time;
use crate::math::color::product;
use crate::scene::Trail;
use crate::sim::{Instance, Sim};
use crate::style::{Cap, Joint, Side};

/// A step shorter than this many pixels says little about direction, and would make a wide trail flicker.
const LEAST_STEP: f32 = 0.75;

impl<'s> DrawList<'s> {
    pub(super) fn add_trails(&mut self, sim: &Sim<'s>, index: usize, trail: &'s Trail, time: Time) -> Result<()> {
        let (scene, layer) = (sim.world.scene, &sim.world.scene.layers[index]);
        let instances = self.copies(sim, index, time - trail.lifetime, time)?;
        let within_quads = |quads: usize| {
            within_limit(quads as u64, limits::TRAIL_QUADS, || {
                format!("with {}, the trail quads in one frame", layer.label)
            })
        };
        let (mut points, mut spare, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
        for instance in instances.iter().filter(|instance| instance.has_begun(time)) {
            let (seconds, first) = (instance.seconds(time), self.strips.len());
            let magnification = scene.scale * instance.pose(time).magnification();
            let track = Track::new(trail, instance, time, scene.scale);
            for span in track.spans(layer.placement.period) {
                track.lay(span, trail.width.at(instance.id, 0.5) * magnification, &mut points, &mut spare);
                spread_life(trail, &mut points);
                measure(trail, instance, &points, magnification, seconds, &mut nodes);
                self.has_copies = true;
                if scene.pixel_art {
                    self.add_pixel_strips(trail, &nodes)
                } else {
                    self.add_strips(trail, &nodes)
                }
                within_quads(self.ribs.len())?;
            }

            let (tint, grade) = grading(sim, layer, instance, time);
            let fade = trail.opacity.curve().map(|curve| (trail.opacity.terms(instance.id), curve));
            let opacity = if fade.is_some() { 1.0 } else { trail.opacity.drawn(instance.id).clamp(0.0, 1.0) };
            let life = instance.host_life(time).unwrap_or((seconds / scene.duration) as f32);
            let ribbon = Ribbon {
                shader: trail.textures.cell(instance.id, seconds as f32, life),
                gradient: &trail.color,
                color: product(&[tint, [opacity; 4], instance.inherited_color(time)]),
                fade: fade.map(|((base, factor), curve)| (base, factor, curve)),
                round_caps: trail.cap == Cap::Round,
                tiled: trail.tile.is_some() || trail.scroll != 0.0,
            };
            let (shaders, items) = (trail.textures.shaders[..].into(), Items::Strips(first..self.strips.len(), ribbon));
            self.batches.push(Batch {
                blend: layer.blend,
                grade,
                aliased: scene.pixel_art,
                sparse_levels: scene.has_large_textures,
                shaders,
                items,
            });
        }
        Ok(())
    }
}

/// Applies `fit`, and adds a point wherever the width has a key, so that no peak is cut off.
fn spread_life(trail: &Trail, points: &mut Vec<Point>) {
    if trail.fit {
        let (mut behind, mut length) = (points[0].position, 0.0);
        for point in points.iter_mut() {
            length += point.position.distance(std::mem::replace(&mut behind, point.position));
            point.life = length;
        }
        points.iter_mut().for_each(|point| point.life = 1.0 - point.life / length.max(1e-6));
    }
    if matches!(trail.joint, Joint::Smooth | Joint::Miter) {
        for &bend in &trail.width.bends {
            let after = points.partition_point(|point| point.life > bend);
            if (1..points.len()).contains(&after) {
                points.insert(after, points[after - 1].towards(&points[after], bend));
            }
        }
    }
}

/// Fills `nodes` with the `points` that are far enough apart, each with its width and its place on the texture.
fn measure(
    trail: &Trail,
    instance: &Instance,
    points: &[Point],
    magnification: f32,
    seconds: f64,
    nodes: &mut Vec<Node>,
) {
    let least_step = if matches!(trail.joint, Joint::Smooth | Joint::Miter) { LEAST_STEP } else { 1e-3 };
    let left = match trail.side {
        Side::Both => -0.5,
        Side::Left => -1.0,
        Side::Right => 0.0,
    };
    let scrolled = (trail.scroll * seconds).rem_euclid(1.0) as f32;
    let (mut travelled, head) = (0.0, points.len() - 1);
    nodes.clear();
    for (index, point) in points.iter().enumerate().filter(|(_, point)| point.position.is_finite()) {
        let is_near = |node: &Node| node.position.distance_squared(point.position) < least_step * least_step;
        if nodes.last().is_some_and(is_near) {
            if index < head && !(point.is_corner && nodes.len() > 1) {
                continue;
            }
            while nodes.len() > 1 && nodes.last().is_some_and(is_near) {
                nodes.pop();
            }
        }
        let taper =
            if trail.taper == 1.0 { 1.0 } else { libm::powf(trail.taper, point.life * trail.segments as f32).min(1e6) };
        let width = trail.width.at(instance.id, point.life).max(0.0) * taper * magnification;
        let edges = [left * width, (left + 1.0) * width];
        nodes.push(Node { position: point.position, edges, life: point.life, along: point.life - scrolled });
    }
    if let Some(tile) = trail.tile {
        for index in (0..nodes.len()).rev() {
            travelled += nodes.get(index + 1).map_or(0.0, |ahead| ahead.position.distance(nodes[index].position));
            nodes[index].along = travelled / (tile * magnification).max(1e-6) - scrolled;
        }
    }
}
