//! A canvas and a duration for an effect that names neither.

mod survey;

use std::path::Path;

use glam::Vec2;
use serde_json::{Map, Value, json};

use super::layer::Layer;
use super::tidy;
use crate::diagnostics::Source;
use crate::error::Result;
use crate::preset::{Changes, Document, Files, Preset};
use crate::scene::Scene;
use survey::{Sighting, survey};

/// An endless effect is shown for at least this many seconds, and no effect for more than the second.
const DURATION: [f64; 2] = [2.0, 20.0];
/// A frame at the default rate.
const FRAME: f64 = 0.02;
const MOST_LAPS: f64 = 2.0;
const MOST_PREWARM: f64 = 120.0;
/// The longer side of the canvas is scaled into this range of pixels.
const SIDE: [f32; 2] = [192.0, 900.0];
/// Shares of the particles' light that may lie beyond each edge. Those that fly far are let go, least first, until
/// a typical one is no speck: until the canvas is no more than so many times its radius.
const STRAYS: [f32; 7] = [0.004, 0.02, 0.05, 0.1, 0.18, 0.27, 0.36];
const MOST_RADII: f32 = 100.0;
/// An effect with less light than this share of its cover would be lost on black.
const DARK: f32 = 0.15;
const BACKDROP_FOR_DARK: &str = "#8c929c";

/// Returns the preset's text. `images` are the files that it names.
pub fn frame(mut layers: Vec<Layer>, images: &[(String, Vec<u8>)], path: &Path) -> Result<String> {
    layers.iter_mut().for_each(Layer::drop_idle_direction);
    let is_endless = layers.iter().any(|layer| layer.last_birth.is_none());
    let need = |layer: &Layer| {
        layer.last_birth.map_or(layer.period.max(DURATION[0]), |last| last + layer.longest_life + FRAME)
    };
    let mut duration = in_frames(layers.iter().map(need).fold(0.0, f64::max).min(DURATION[1]));
    // A particle that outlives several laps would be followed by a line of its own copies.
    let can_loop = |layer: &Layer| !layer.has_own_rhythm && layer.longest_life <= MOST_LAPS * duration;
    let loops = layers.iter().all(|layer| layer.last_birth.is_none() && can_loop(layer));
    if !loops {
        prewarm(&mut layers);
    }
    let mut canvas = Map::from_iter([("duration".into(), json!(duration))]);
    canvas.extend(loops.then(|| ("loop".into(), json!(true))));

    let mut files = Files::default();
    images.iter().for_each(|(name, bytes)| files.embed(name, bytes[..].into()));
    let mut document = Document::new(files);
    let preset =
        Preset::read(&mut document, Source::translated(path, &text(&canvas, &layers, Vec2::ZERO)), Changes::default())?;
    let scene = Scene::resolve(&preset, &mut document, 1.0, false)?;
    let mut sightings = survey(&scene, duration)?;
    // An effect that is over early has been seen at few instants.
    if let Some(end) = last_seen(sightings.iter()).filter(|&end| !is_endless && end < duration / 2.0) {
        sightings = survey(&scene, end)?;
    }
    let [low, high] = extent(&mut sightings);
    let (size, scale) = fitting(high - low);
    let origin = ((size - low - high) / 2.0 * scale).round() / scale;

    let is_inside =
        |seen: &&Sighting| (seen.high + origin).min_element() > 0.0 && (seen.low + origin).cmplt(size).all();
    if let Some(end) = last_seen(sightings.iter().filter(is_inside)).filter(|_| !is_endless) {
        duration = in_frames(end + FRAME).min(duration);
    }
    let [light, cover] = [|seen: &Sighting| seen.light, |seen: &Sighting| seen.cover]
        .map(|part| sightings.iter().map(part).sum::<f32>());
    canvas.insert("duration".into(), json!(duration));
    canvas.shift_insert(0, "size".into(), json!(size.to_array()));
    canvas.extend((scale != 1.0).then(|| ("scale".into(), json!(scale))));
    canvas.extend((light < DARK * cover).then(|| ("backdrop".into(), json!(BACKDROP_FOR_DARK))));
    Ok(text(&canvas, &layers, origin))
}

fn in_frames(seconds: f64) -> f64 {
    ((seconds / FRAME - 1e-6).ceil() * FRAME).max(0.1)
}

fn last_seen<'a>(sightings: impl Iterator<Item = &'a Sighting>) -> Option<f64> {
    sightings.map(|seen| seen.until).reduce(f64::max)
}

/// Has the endless layers already running at frame 0.
fn prewarm(layers: &mut [Layer]) {
    // Twice the longest life lets a capped population settle.
    let seconds = (2.0 * layers.iter().map(|layer| layer.longest_life).fold(0.0, f64::max)).min(MOST_PREWARM);
    for layer in layers.iter_mut().filter(|layer| layer.last_birth.is_none() && !layer.keys.contains_key("parent")) {
        layer.set("prewarm", seconds);
        // Bursts keep their stated times, so those that repeat for ever have to be moved back too.
        for burst in layer.keys.get_mut("bursts").and_then(Value::as_array_mut).into_iter().flatten() {
            let earlier =
                burst["every"].as_f64().map(tidy::short).map_or(seconds, |every| (seconds / every).floor() * every);
            burst["time"] = json!(burst["time"].as_f64().unwrap_or(0.0) - earlier);
        }
    }
}

/// The size and the scale of a canvas that holds a box of the size `held`.
fn fitting(held: Vec2) -> (Vec2, f32) {
    let wanted = (held * 1.1).max(Vec2::splat(held.max_element() * 0.4)).max(Vec2::splat(1e-3));
    let scale = match wanted.max_element() {
        side if side < SIDE[0] => (SIDE[0] / side).ceil().min(SIDE[0]),
        side if side > SIDE[1] => 1.0 / (side / SIDE[1]).ceil(),
        _ => 1.0,
    };
    let step = (8.0 / scale).round().max(1.0);
    ((wanted / step).ceil() * step, scale)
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
fn extent(sightings: &mut [Sighting]) -> [Vec2; 2] {
    let total: f32 = sightings.iter().map(|seen| seen.weight).sum();
    let radii = sightings.iter().map(|seen| (seen.high - seen.low).max_element() / 2.0 * seen.weight);
    let most = (radii.sum::<f32>() / total.max(1e-9) * MOST_RADII).clamp(SIDE[1], 8.0 * SIDE[1]);
    let [left, top, right, bottom] = [Vec2::NEG_X, Vec2::NEG_Y, Vec2::X, Vec2::Y].map(|way| {
        let reach = |seen: &Sighting| seen.low.dot(way).max(seen.high.dot(way));
        sightings.sort_by(|a, b| reach(b).total_cmp(&reach(a)));
        STRAYS.map(|share| {
            let mut beyond = 0.0;
            let last = sightings.iter().find(|seen| {
                beyond += seen.weight;
                beyond > share * total
            });
            last.map_or(SIDE[0] / 2.0, reach)
        })
    });
    let mut boxes = (0..STRAYS.len()).map(|nth| [-Vec2::new(left[nth], top[nth]), Vec2::new(right[nth], bottom[nth])]);
    // Failing that, the place to look is where they come from.
    boxes
        .find(|[low, high]| (high - low).max_element() <= most)
        .unwrap_or([Vec2::splat(-most / 2.0), Vec2::splat(most / 2.0)])
}
