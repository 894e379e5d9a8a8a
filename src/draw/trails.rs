//! Trails as strips of quads.

use glam::Vec2;

use super::joints::Node;
use super::maps::{MapFrame, OverLife, PlacedMask, Subject};
use super::track::{Point, Track};
use super::{Batch, DrawList, Items, Pattern, Ribbon, Turn, grading, layer_seconds};
use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::color::product;
use crate::math::{NoiseClock, Pose, Time};
use crate::scene::{Layer, Map, Mileage, Shader, Trail};
use crate::sim::Instance;
use crate::style::{Cap, Joint, Side};

/// A step shorter than this many pixels says little about direction, and would make a wide trail flicker.
const LEAST_STEP: f32 = 0.75;
/// What a noise multiplies.
const SOLID: &[Shader] = &[Shader::Profile([1.0, 0.0, 0.0])];

impl<'s> DrawList<'s> {
    pub(super) fn add_trails(&mut self, turn: Turn<'_, 's>, trail: &'s Trail) -> Result<()> {
        let Turn { sim, index, blend, time, viewpoint, cue } = turn;
        let (scene, layer) = (sim.world.scene, &sim.world.scene.layers[index]);
        let instances = self.copies(sim, index, time - trail.lifetime, time)?;
        let half = layer.placement.halving.half;
        let is_patterned =
            half.is_some() || layer.mask.is_some() || trail.cutoff.is_some() || trail.textures.has_noise();
        let earlier_ribs = self.earlier_ribs;
        let within_quads = |quads: usize| {
            within_limit(earlier_ribs + quads as u64, limits::TRAIL_QUADS, || {
                format!("with {}, the trail quads in one frame", layer.label)
            })
        };
        let (mut points, mut spare, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
        for instance in instances.iter().filter(|instance| instance.has_begun(time)) {
            let (seconds, first) = (instance.seconds(time), self.strips.len());
            let magnification = scene.scale * instance.upright(time).magnification() * viewpoint.zoom();
            let track = Track::new(trail, instance, time, viewpoint, scene.scale, self.origin());
            for span in track.spans(layer.placement.period, cue.laying) {
                track.lay(span, trail.width.at(instance.id, 0.5) * magnification, &mut points, &mut spare);
                if is_patterned {
                    track.mark_places(&mut points);
                }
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

            let key_seconds = layer_seconds(layer, instance, time);
            let (tint, grade) = grading(layer, key_seconds);
            let fade = trail.opacity.curve().map(|curve| (trail.opacity.terms(instance.id), curve));
            let opacity = if fade.is_some() { 1.0 } else { trail.opacity.drawn(instance.id).clamp(0.0, 1.0) };
            // One that lies along a path is not laid, so it comes and goes as a figure does.
            let opacity = if trail.route.is_some() { opacity * cue.fade } else { opacity };
            let life = instance.host_life(time).unwrap_or((seconds / layer.duration) as f32);
            let cell = trail.textures.cell(instance.id, seconds as f32, life);
            let noise = trail.textures.shaders[cell].noise();
            let (mut pattern, mut mask) = (None, None);
            if is_patterned {
                let subject =
                    Subject { life, seconds: key_seconds, ..subject(layer, trail, instance, time, magnification) };
                mask = layer.mask.as_ref().map(|mask| PlacedMask::on_trail(mask, &subject));
                pattern = Some(Box::new(Pattern {
                    half,
                    half_width: subject.frame.size.y / 2.0,
                    noise: noise.map(|noise| noise.at_instant(subject.clock)),
                    cutoff: trail.cutoff.as_ref().map(|cutoff| OverLife::along_trail(cutoff, instance.id)),
                }));
            }
            let ribbon = Ribbon {
                pattern,
                gradient: &trail.color,
                color: product(&[tint, [opacity; 4], instance.inherited_color(time)]),
                fade: fade.map(|((base, factor), curve)| (base, factor, curve)),
                round_caps: trail.cap == Cap::Round,
                tiled: trail.tile.is_some() || trail.scroll != 0.0,
            };
            let shaders = if noise.is_some() { SOLID } else { &trail.textures.shaders[cell..=cell] }.into();
            let items = Items::Strips(first..self.strips.len(), ribbon);
            self.batches.push(Batch {
                blend,
                mask,
                clip: None,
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

/// A trail as something that a map lies on. An image spans its width, and repeats along it in its own proportions.
fn subject(layer: &Layer, trail: &Trail, instance: &Instance, time: Time, magnification: f32) -> Subject {
    let lap = trail.mileage.as_ref().filter(|_| instance.repeats() && trail.route.is_none()).map_or(0.0, Mileage::lap);
    let width = trail.width.peak(instance.id).max(1e-3);
    let shape = match layer.mask.as_ref().map(|mask| &mask.map) {
        Some(Map::Image(images)) => images.sizes[0],
        _ => Vec2::ONE,
    };
    let length = width * shape.x / shape.y;
    let length = if lap > 0.0 { lap / (lap / length).round().max(1.0) } else { length };
    let pose = Pose { scale: Vec2::splat(magnification), ..Pose::IDENTITY };
    let clock = NoiseClock { lap_shift: Vec2::X * lap, ..instance.noise_clock(time) };
    let frame = MapFrame { pose, center: Vec2::ZERO, size: Vec2::new(length, width) };
    Subject { frame, clock, id: instance.id, life: 0.0, seconds: 0.0 }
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
        nodes.push(Node {
            position: point.position,
            edges,
            life: point.life,
            along: point.life - scrolled,
            laid: point.laid,
            depth: point.depth,
        });
    }
    if let Some(tile) = trail.tile {
        for index in (0..nodes.len()).rev() {
            travelled += nodes.get(index + 1).map_or(0.0, |ahead| ahead.position.distance(nodes[index].position));
            nodes[index].along = travelled / (tile * magnification).max(1e-6) - scrolled;
        }
    }
}
