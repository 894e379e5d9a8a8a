//! Configurations of PixiJS's particle emitter.

mod art;
mod curve;
mod legacy;

use serde_json::{Value, json};

use super::images::{Images, one_or_list};
use super::layer::{Layer, Range};
use super::{Outcome, tidy};
use curve::Curve;

fn parse(text: &str) -> Outcome<Value> {
    serde_json_lenient::from_str(text).map_err(|cause| format!("invalid JSON: {cause}"))
}

/// 0 if it is missing, as in JavaScript's arithmetic.
fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok().filter(|number: &f64| number.is_finite()))
        .unwrap_or(0.0)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn range(config: &Value, min: &str, max: &str) -> Range {
    Range::new(number(&config[min]), number(&config[max]))
}

fn is_emitter(config: &Value) -> bool {
    config["lifetime"].is_object() && config.get("frequency").is_some()
}

pub fn claims(text: &str) -> bool {
    text.contains("\"lifetime\"")
        && text.contains("\"frequency\"")
        && parse(text).ok().is_none_or(|config| is_emitter(&config))
}

/// What the behaviours say, where that cannot go straight into the layer.
#[derive(Default)]
struct Gathered<'a> {
    heading: Range,
    /// The start, spacing and distance of a burst.
    burst: Option<[f64; 3]>,
    fixed_rotation: Option<f64>,
    faces_velocity: bool,
    scale: Option<(Curve, Range)>,
    books: &'a [Value],
    is_ordered: bool,
}

pub fn layers(text: &str, images: &mut Images) -> Outcome<Vec<Layer>> {
    let config = Some(parse(text)?)
        .filter(is_emitter)
        .ok_or("it has no `lifetime` and `frequency`, so it is no particle emitter")?;
    let behaviors = config["behaviors"].as_array().cloned().unwrap_or_else(|| legacy::behaviors(&config));
    let (mut layer, mut gathered) = (Layer::default(), Gathered::default());
    layer.set_lifetime(range(&config["lifetime"], "min", "max").map(|seconds| seconds.max(0.0)));
    for behavior in &behaviors {
        gathered.take(
            behavior["type"].as_str().unwrap_or_default(),
            &behavior["config"],
            &config["ease"],
            &mut layer,
        )?;
    }
    let per_wave = number(&config["particlesPerWave"]).max(1.0).ceil();
    gathered.aim(per_wave, &mut layer)?;
    let art = art::load(gathered.books, images)?;
    layer.set(
        "size",
        gathered
            .scale
            .as_ref()
            .map_or(json!(art.width), |(curve, factor)| curve.times(factor.map(|factor| factor.abs() * art.width))),
    );
    layer.set("front", (config["addAtBack"] == true).then_some("oldest"));

    // Textures that are taken in turn become layers that take turns.
    let shares = if gathered.is_ordered {
        art.textures.into_iter().map(|texture| vec![texture]).collect()
    } else {
        vec![art.textures]
    };
    let turns = shares.len() as f64;
    if turns > 1.0 && ((per_wave > 1.0 && per_wave % turns != 0.0) || layer.keys.contains_key("even")) {
        return Err(
            "`textureOrdered` is supported only where each wave takes one texture, or all alike in random directions"
                .into(),
        );
    }
    let share = |(turn, textures): (u32, Vec<Value>)| {
        let mut own = Layer { keys: Default::default(), ..layer.clone() };
        births(&config, per_wave, turn.into(), turns, &mut own);
        own.keys.extend(layer.keys.clone());
        own.set("texture", one_or_list(textures));
        own
    };
    Ok((0..).zip(shares).map(share).collect())
}

/// For the layer that has one `turn` in every `turns`.
fn births(config: &Value, per_wave: f64, turn: f64, turns: f64, layer: &mut Layer) {
    let positive = |key: &str| Some(number(&config[key])).filter(|&number| number > 0.0);
    let (every, chance) = (positive("frequency").unwrap_or(1.0), positive("spawnChance").unwrap_or(1.0).min(1.0));
    // The wave that would use up the emitter's life is never sent.
    let waves = positive("emitterLifetime").map(|seconds| ((seconds / every - 1e-9).ceil() - 1.0).max(0.0));
    layer.last_birth = waves.map(|waves| waves * every);
    if per_wave == 1.0 {
        layer.set("rate", chance / every / turns);
        layer.set("start", turn * every);
        layer.set("stop", waves.map(|waves| (waves - 0.5).max(turn) * every));
        layer.has_own_rhythm = turns > 1.0;
    } else {
        let mean = per_wave / turns * chance;
        let count = Value::from(Range::around(mean, (3.0 * mean * (1.0 - chance)).sqrt().min(mean)).map(f64::round));
        layer.set(
            "bursts",
            match waves {
                Some(0.0) => json!([{ "count": 0 }]),
                Some(1.0) => json!([{ "count": count }]),
                Some(waves) => json!([{ "count": count, "every": every, "times": waves }]),
                None => json!([{ "count": count, "every": every }]),
            },
        );
        layer.has_own_rhythm = true;
    }
    let alive = (range(&config["lifetime"], "min", "max").middle() / every).max(1.0).min(waves.unwrap_or(f64::MAX));
    layer.set_cap((positive("maxParticles").unwrap_or(1000.0) / turns).ceil(), alive * per_wave * chance / turns);
}

impl<'a> Gathered<'a> {
    fn take(&mut self, kind: &str, config: &'a Value, ease: &Value, layer: &mut Layer) -> Outcome<()> {
        let (curve, least) =
            (|key: &str| Curve::new(&config[key], ease), Range::new(config["minMult"].as_f64().unwrap_or(1.0), 1.0));
        match kind {
            "alpha" | "alphaStatic" => layer.set("opacity", curve("alpha")?.times(Range(1.0, 1.0))),
            "color" | "colorStatic" => layer.set("color", curve("color")?.gradient()),
            "scale" => self.scale = Some((curve("scale")?, least)),
            "scaleStatic" => self.scale = Some((Curve::new(&json!(1), ease)?, range(config, "min", "max"))),
            // A particle that starts at rest has no velocity to scale.
            "moveSpeed" => layer.set(
                "speed",
                Some(curve("speed")?).filter(|speed| speed.first() != 0.0).map(|speed| speed.times(least)),
            ),
            "moveSpeedStatic" => layer.set("speed", range(config, "min", "max")),
            "moveAcceleration" => {
                layer.set("speed", range(config, "minStart", "maxStart"));
                layer.set("gravity", json!([number(&config["accel"]["x"]), number(&config["accel"]["y"])]));
                layer.set("max_speed", number(&config["maxSpeed"]));
                self.faces_velocity = config["rotate"] == true;
            }
            "rotationStatic" => self.heading = range(config, "min", "max"),
            "rotation" => {
                self.heading = range(config, "minStart", "maxStart");
                layer.set("spin", range(config, "minSpeed", "maxSpeed"));
                layer.set("spin_acceleration", number(&config["accel"]));
            }
            "noRotation" => self.fixed_rotation = Some(number(&config["rotation"])),
            "spawnPoint" => {}
            "spawnBurst" => self.burst = Some(["start", "spacing", "distance"].map(|key| number(&config[key]))),
            "spawnShape" => shape(config["type"].as_str().unwrap_or_default(), &config["data"], layer)?,
            "textureSingle" => self.books = std::slice::from_ref(&config["texture"]),
            "animatedSingle" => self.books = std::slice::from_ref(&config["anim"]),
            "animatedRandom" => self.books = list(&config["anims"]),
            "textureRandom" | "textureOrdered" => {
                (self.books, self.is_ordered) = (list(&config["textures"]), kind == "textureOrdered")
            }
            "blendMode" => match config["blendMode"].as_str().unwrap_or_default().to_lowercase().as_str() {
                mode @ ("normal" | "add" | "screen" | "multiply" | "erase") => layer.set("blend", mode),
                mode => return Err(format!("the blend mode `{mode}` is not supported")),
            },
            _ => return Err(format!("the behaviour `{kind}` is not supported")),
        }
        Ok(())
    }

    fn aim(&self, per_wave: f64, layer: &mut Layer) -> Outcome<()> {
        let Some([start, spacing, distance]) = self.burst else {
            self.point(self.heading, layer);
            return Ok(());
        };
        let spread = spacing * (per_wave - 1.0);
        // An even range of a whole turn or more leaves a gap after its last particle.
        let end = start + if spread.abs() >= 360.0 { spread + spacing } else { spread };
        let fan = if spacing == 0.0 { Range(0.0, 360.0) } else { Range::new(start, end) };
        if spacing != 0.0 && self.heading.0 != self.heading.1 {
            return Err("an evenly spaced `spawnBurst` together with a random start rotation is not supported".into());
        }
        layer.set("even", (spacing != 0.0).then_some(true));
        if distance > 0.0 {
            layer.set("area", json!({ "circle": distance, "edge": true, "arc": Value::from(fan) }));
            layer.set("aim", "outward");
        }
        self.point(if distance > 0.0 { self.heading } else { fan.map(|degrees| degrees + self.heading.0) }, layer);
        Ok(())
    }

    fn point(&self, direction: Range, layer: &mut Layer) {
        layer.set("direction", direction);
        if self.faces_velocity {
            layer.keys.retain(|key, _| !key.starts_with("spin"));
            layer.set("face", "velocity");
        } else {
            layer.set("rotation", self.fixed_rotation);
            layer.set("face", self.fixed_rotation.is_none().then_some("direction"));
        }
    }
}

fn shape(kind: &str, data: &Value, layer: &mut Layer) -> Outcome<()> {
    let [x, y, width, height] = ["x", "y", "w", "h"].map(|key| number(&data[key]));
    layer.offset = [x + width / 2.0, y + height / 2.0];
    let area = match kind {
        "rect" => json!({ "rect": [width.abs(), height.abs()] }),
        "torus" | "circle" => {
            json!({ "ring": Value::from(range(data, "innerRadius", "radius").map(f64::abs)), "by_radius": true })
        }
        "polygonalChain" => {
            let chains = if data[0].is_array() { list(data) } else { std::slice::from_ref(data) };
            let point =
                |point: &Value| format!("{} {}", tidy::short(number(&point["x"])), tidy::short(number(&point["y"])));
            let chain =
                |points: &Value| format!("M {}", list(points).iter().map(point).collect::<Vec<_>>().join(" L "));
            json!({ "path": chains.iter().map(chain).collect::<Vec<_>>().join(" "), "edge": true })
        }
        _ => return Err(format!("the spawn shape `{kind}` is not supported")),
    };
    layer.set("area", area);
    layer.set("aim", (data["affectRotation"] == true).then_some("outward"));
    Ok(())
}
