//! A canvas and a duration for an effect that names neither.

use std::path::Path;

use fearless_simd::prelude::*;
use glam::Vec2;
use serde_json::{Map, Value, json};

use super::layer::Layer;
use super::tidy;
use crate::diagnostics::Source;
use crate::error::Result;
use crate::math::Time;
use crate::math::simd::{set_bits, vectorized};
use crate::preset::{Changes, Document, Files, Preset};
use crate::scene::Scene;
use crate::sim::{Sim, View};

/// An endless effect is shown for this many seconds, and no effect for more than the second.
const DURATION: [f64; 2] = [2.0, 20.0];
const MOST_PREWARM: f64 = 60.0;
/// The longer side of the canvas is scaled into this range of pixels.
const SIDE: [f32; 2] = [192.0, 900.0];
const INSTANTS: u32 = 24;
/// Shares of the particles' light that may lie beyond each edge. Those that fly far are let go, least first, until
/// a typical one is no speck: until the canvas is no more than so many times its radius.
const STRAYS: [f32; 7] = [0.004, 0.02, 0.05, 0.1, 0.18, 0.27, 0.36];
const MOST_RADII: f32 = 100.0;

/// Returns the preset's text. `images` are the files that it names.
pub fn frame(mut layers: Vec<Layer>, images: &[(String, Vec<u8>)], path: &Path) -> Result<String> {
    let is_endless = layers.iter().any(|layer| layer.last_birth.is_none());
    let ends = layers.iter().filter_map(|layer| Some(layer.last_birth? + layer.longest_life + 0.02));
    let duration = ((ends.fold(if is_endless { DURATION[0] } else { 0.0 }, f64::max) * 10.0).ceil() / 10.0)
        .clamp(0.1, DURATION[1]);
    let loops = layers.iter().all(|layer| layer.last_birth.is_none() && !layer.has_own_rhythm);
    // Twice the longest life lets a capped population settle.
    let prewarm = (2.0 * layers.iter().map(|layer| layer.longest_life).fold(0.0, f64::max)).min(MOST_PREWARM);
    for layer in
        layers.iter_mut().filter(|layer| !loops && layer.last_birth.is_none() && !layer.keys.contains_key("parent"))
    {
        layer.set("prewarm", prewarm);
        // Bursts keep their stated times, so those that repeat for ever have to be moved back too.
        for burst in layer.keys.get_mut("bursts").and_then(Value::as_array_mut).into_iter().flatten() {
            let every = burst["every"].as_f64().map(tidy::short);
            burst["time"] = json!(-every.map_or(prewarm, |every| (prewarm / every).floor() * every));
        }
    }
    let mut canvas = Map::from_iter([("duration".into(), json!(duration))]);
    canvas.extend(loops.then(|| ("loop".into(), json!(true))));

    let mut files = Files::default();
    images.iter().for_each(|(name, bytes)| files.embed(name, bytes[..].into()));
    let mut document = Document::new(files);
    let preset =
        Preset::read(&mut document, Source::translated(path, &text(&canvas, &layers, Vec2::ZERO)), Changes::default())?;
    let [low, high] = extent(&Scene::resolve(&preset, &mut document, 1.0, false)?)?;

    let wanted = ((high - low) * 1.1).max(Vec2::splat((high - low).max_element() * 0.4)).max(Vec2::splat(1e-3));
    let scale = match wanted.max_element() {
        side if side < SIDE[0] => (SIDE[0] / side).ceil().min(SIDE[0]),
        side if side > SIDE[1] => 1.0 / (side / SIDE[1]).ceil(),
        _ => 1.0,
    };
    let step = (8.0 / scale).round().max(1.0);
    let size = (wanted / step).ceil() * step;
    let origin = ((size - low - high) / 2.0 * scale).round() / scale;
    canvas.shift_insert(0, "size".into(), json!(size.to_array()));
    canvas.extend((scale != 1.0).then(|| ("scale".into(), json!(scale))));
    Ok(text(&canvas, &layers, origin))
}

fn text(canvas: &Map<String, Value>, layers: &[Layer], origin: Vec2) -> String {
    let layers = layers.iter().map(|layer| {
        let mut keys = Map::from_iter([("type".into(), json!("particles"))]);
        let is_child = layer.keys.contains_key("parent");
        let position = [0, 1].map(|axis| layer.offset[axis] + if is_child { 0.0 } else { origin[axis].into() });
        keys.extend(layer.keys.get_key_value("name").map(|(key, name)| (key.clone(), name.clone())));
        keys.extend((!is_child || position != [0.0; 2]).then(|| ("position".into(), json!(position))));
        keys.extend(layer.keys.clone());
        tidy::table("[[layer]]", &keys)
    });
    [tidy::table("[canvas]", canvas)].into_iter().chain(layers).collect::<Vec<_>>().join("\n")
}

/// The corners of a box round nearly all that the particles show.
fn extent(scene: &Scene) -> Result<[Vec2; 2]> {
    let (mut sim, mut seen) = (Sim::new(scene), Vec::new());
    for instant in 0..INSTANTS {
        let time = Time::from_seconds(scene.duration * (f64::from(instant) + 0.5) / f64::from(INSTANTS));
        sim.cover_frame(time)?;
        for &layer in &scene.emitters {
            let (appearance, packs) = (&scene.emitter(layer).appearance, sim.world.packs(layer));
            vectorized!(simd => for pack in packs.iter().step_by(packs.len().div_ceil(200).max(1)) {
                let view = View::new(simd, &sim.world, layer, pack, time);
                let [r, g, b, _] = appearance.color.at_lanes(&pack.ids, view.life);
                let strength = (r.max(g).max(b) + 0.1) * appearance.opacity.at_lanes(&pack.ids, view.life).max(0.0);
                for lane in set_bits(view.alive) {
                    let sides = appearance.size.iter().chain(&appearance.height);
                    let side = sides.map(|side| side.at(pack.ids[lane], view.life[lane])).fold(0.0, f32::max);
                    seen.push((view.position.store().get(lane), side / 2.0, side.sqrt() * strength[lane]));
                }
            });
        }
    }
    let total: f32 = seen.iter().map(|(.., weight)| weight).sum();
    let radius = seen.iter().map(|(_, radius, weight)| radius * weight).sum::<f32>() / total.max(1e-9);
    let edges = [Vec2::NEG_X, Vec2::NEG_Y, Vec2::X, Vec2::Y].map(|way| {
        let reach = |&(position, radius, _): &(Vec2, f32, f32)| position.dot(way) + radius;
        seen.sort_by(|a, b| reach(b).total_cmp(&reach(a)));
        STRAYS.map(|share| {
            let mut beyond = 0.0;
            let last = seen.iter().find(|(.., weight)| {
                beyond += weight;
                beyond > share * total
            });
            last.map_or(SIDE[0] / 2.0, reach)
        })
    });
    let mut boxes = (0..STRAYS.len())
        .map(|nth| [-Vec2::new(edges[0][nth], edges[1][nth]), Vec2::new(edges[2][nth], edges[3][nth])]);
    let most = (radius * MOST_RADII).clamp(SIDE[1], 8.0 * SIDE[1]);
    // Failing that, the place to look is where they come from.
    Ok(boxes
        .find(|[low, high]| (high - low).max_element() <= most)
        .unwrap_or([Vec2::splat(-most / 2.0), Vec2::splat(most / 2.0)]))
}
