//! libGDX's particle effects. What libGDX draws once for a whole cycle takes the middle of its range.

mod sections;

use serde_json::{Value, json};

use super::Outcome;
use super::images::{Images, one_or_list};
use super::layer::{Layer, Range, gradient};
use sections::{Emitter, Scaled};

/// The population is topped up to its minimum this often.
const FRAMES_A_SECOND: f64 = 60.0;

pub fn layers(text: &str, images: &mut Images) -> Outcome<Vec<Layer>> {
    let (emitters, mut layers) = (sections::emitters(text), Vec::new());
    for (number, emitter) in (1..).zip(&emitters) {
        let is_unique =
            emitters.iter().filter(|other| other.name == emitter.name).count() == 1 && !emitter.name.is_empty();
        let name =
            if is_unique { emitter.name.to_owned() } else { format!("{} {number}", emitter.name) }.replace('$', "");
        let mut translate = || {
            let mut layer = Layer::default();
            layer.set("name", name.as_str());
            layers.extend(births(emitter, &name, &mut layer)?);
            motion(emitter, &mut layer)?;
            look(emitter, &mut layer, images).map(|()| layers.push(layer))
        };
        translate().map_err(|cause| format!("in the emitter `{}`, {cause}", emitter.name))?;
    }
    if layers.is_empty() { Err("it holds no libGDX emitter".into()) } else { Ok(layers) }
}

/// Returns a layer to carry this one, if each cycle needs a clock of its own.
fn births(emitter: &Emitter, name: &str, layer: &mut Layer) -> Outcome<Option<Layer>> {
    let seconds = |title| {
        emitter
            .active(&[title])
            .map_or(Ok(0.0), |section| section.range("low").map(|range| range.middle().max(0.0) / 1000.0))
    };
    let (delay, duration, counts) = (seconds("Delay")?, seconds("Duration")?.max(0.001), emitter.required(&["Count"])?);
    let (emission, life) = (emitter.required(&["Emission"])?.scaled()?, emitter.required(&["Life"])?);
    if emitter.scaled("Life Offset")?.is_some_and(|offset| offset.steady() != Some(Range::default())) {
        return Err("`Life Offset` is not supported".into());
    }
    let (is_independent, life) = (life.is("independent"), life.scaled()?);
    let longest = life
        .curve
        .iter()
        .map(|&(_, scaling)| life.at(scaling))
        .max_by(|a, b| a.middle().total_cmp(&b.middle()))
        .unwrap_or_default();
    let longest = if is_independent { longest } else { Range::around(longest.middle(), 0.0) };
    let over_cycle = |value: &Scaled, unit: f64| match value.steady() {
        Some(range) => json!(range.middle().max(0.0) / unit),
        None => {
            json!({ "keys": value.means().map(|(at, mean)| [at * duration, mean.max(0.0) / unit]).collect::<Vec<_>>() })
        }
    };

    let is_continuous = emitter.required(&["Options"])?.is("continuous");
    let is_steady = is_continuous && delay == 0.0 && emission.steady().is_some() && life.steady().is_some();
    let (least, most) = (counts.number("min")?.min(counts.number("max")?), counts.number("max")?);
    let crowding = longest.middle().min(if is_continuous { f64::MAX } else { duration * 1000.0 }) / 1000.0;
    let population = emission.means().map(|(_, rate)| rate).fold(0.0, f64::max) * crowding;
    layer.set("parent", (is_continuous && !is_steady).then(|| format!("{name} cycle")));
    layer.set("delay", delay);
    if least > population {
        layer.set("rate", least * FRAMES_A_SECOND);
        layer.set_cap(least, f64::MAX);
    } else {
        layer.set("rate", over_cycle(&emission, 1.0));
        layer.set_cap(most, population);
    }
    layer.set(
        "bursts",
        (least > 1.0 && (least > population || !is_continuous)).then(|| json!([{ "count": least - 1.0 }])),
    );
    layer.set("stop", (!is_continuous).then_some(duration));
    layer.last_birth = (!is_continuous).then_some(delay + duration);
    layer.set_lifetime(longest.map(|milliseconds| milliseconds.max(0.0) / 1000.0));
    layer.set("lifetime_scale", life.steady().is_none().then(|| over_cycle(&life, longest.middle().max(1.0))));

    Ok((is_continuous && !is_steady).then(|| {
        let mut cycle = Layer { has_own_rhythm: true, ..Layer::default() };
        cycle.set("name", format!("{name} cycle"));
        cycle.set("bursts", json!([{ "count": 1, "every": delay + duration }]));
        cycle.set_lifetime(Range::around(delay + duration, 0.0));
        cycle.set("size", 0);
        cycle
    }))
}

fn motion(emitter: &Emitter, layer: &mut Layer) -> Outcome<()> {
    let offset = |title| emitter.active(&[title]).map_or(Ok(Range::default()), |section| section.range("low"));
    let (x, y, shape) = (offset("X Offset")?, offset("Y Offset")?, emitter.required(&["Spawn Shape"])?);
    let side = |title: &str| match emitter.scaled(title)?.map(|side| side.steady()) {
        Some(None) if shape.text("shape") != "point" => {
            Err(format!("a `{title}` that changes over the cycle is not supported"))
        }
        side => Ok(side.flatten().map_or(0.0, Range::middle)),
    };
    let (width, height, scatter) = (side("Spawn Width")?, side("Spawn Height")?, [x.1 - x.0, y.1 - y.0]);
    let radius = json!({ "x": width.abs() / 2.0, "y": height.abs() / 2.0 });
    let (is_point, is_rim) = (shape.text("shape") == "point" || [width, height] == [0.0; 2], shape.is("edges"));
    layer.offset = [x.middle(), -y.middle()];
    let area = match (shape.text("shape"), shape.text("side")) {
        _ if is_point => (scatter != [0.0; 2]).then(|| json!({ "rect": scatter })),
        _ if scatter != [0.0; 2] => {
            return Err("a random `X Offset` or `Y Offset` together with a spawn shape is not supported".into());
        }
        ("line", _) => Some(json!({ "line": [[0, 0], [width, -height]] })),
        ("square", _) => Some(json!({ "rect": [width.abs(), height.abs()] })),
        ("ellipse", _) if !is_rim => Some(json!({ "circle": radius })),
        ("ellipse", "top") => Some(json!({ "circle": radius, "edge": true, "arc": [0, 179] })),
        ("ellipse", "bottom") => Some(json!({ "circle": radius, "edge": true, "arc": [-179, 0] })),
        ("ellipse", _) => Some(json!({ "circle": radius, "edge": true })),
        (other, _) => return Err(format!("the spawn shape `{other}` is not supported")),
    };
    layer.set("area", area);

    let angle = emitter.scaled("Angle")?;
    let is_steered = angle.as_ref().is_some_and(|angle| angle.curve.len() > 1);
    if is_rim && !is_point && !is_steered {
        layer.set("aim", "outward");
    } else {
        layer.set("direction", angle.map_or(json!(0), |angle| angle.over_life(-1.0)));
    }
    if let Some(velocity) = emitter.scaled("Velocity")? {
        layer.set("speed", velocity.over_life(1.0));
        let parts = [("x", emitter.scaled("Wind")?, 1.0), ("y", emitter.scaled("Gravity")?, -1.0)];
        let wind: serde_json::Map<_, _> =
            parts.into_iter().filter_map(|(axis, part, sign)| Some((axis.into(), part?.over_life(sign)))).collect();
        layer.set("wind", (!wind.is_empty()).then_some(wind));
    }
    let rotation = emitter.scaled("Rotation")?;
    if emitter.required(&["Options"])?.is("aligned") {
        let follows = is_steered && rotation.as_ref().is_some_and(|rotation| rotation.curve.len() > 1);
        if follows && layer.keys.contains_key("wind") {
            return Err(
                "`aligned` with a changing angle and rotation, together with wind or gravity, is not supported".into(),
            );
        }
        layer.set("face", if follows { "velocity" } else { "direction" });
    }
    layer.set("rotation", rotation.map(|rotation| rotation.over_life(-1.0)));
    Ok(())
}

fn look(emitter: &Emitter, layer: &mut Layer, images: &mut Images) -> Outcome<()> {
    let (options, tint) = (emitter.required(&["Options"])?, emitter.required(&["Tint"])?);
    let paths = emitter.active(&["Image Paths", "Image Path"]).map_or(&[][..], |section| &section.lines);
    let mut paths: Vec<_> = paths.iter().copied().take_while(|path| !path.is_empty()).collect();
    paths.resize(if matches!(options.text("spriteMode"), "random" | "animated") { paths.len().max(1) } else { 1 }, "");
    let textures =
        paths.iter().map(|path| images.named(path).map(|image| images.keep(image))).collect::<Outcome<Vec<Value>>>()?;
    let is_flipbook = options.text("spriteMode") == "animated" && textures.len() > 1;
    layer.set("texture", if is_flipbook { json!({ "frames": textures }) } else { one_or_list(textures) });
    layer.set("size", emitter.required(&["X Scale", "Scale"])?.scaled()?.over_life(1.0));
    layer.set("height", emitter.scaled("Y Scale")?.map(|height| height.over_life(1.0)));

    let stops: Vec<_> =
        tint.numbers("timeline")?.into_iter().zip(tint.numbers("colors")?.as_chunks().0.iter().copied()).collect();
    layer.set("color", (!stops.is_empty()).then(|| gradient(&stops, false)));
    layer.set("opacity", emitter.required(&["Transparency"])?.scaled()?.over_life(1.0));
    layer.set("blend", options.is("additive").then_some("add"));
    if options.is("premultipliedAlpha") {
        return Err("`premultipliedAlpha`, for images that are stored premultiplied, is not supported".into());
    }
    Ok(())
}
