//! Configurations of PixiJS's particle emitter.

mod art;
mod curve;
mod formula;
mod legacy;
mod path;
mod waves;

use serde_json::{Value, json};

use super::json::{list, number, text};
use super::layer::{Layer, Range, one_or_list};
use super::textures::Textures;
use super::{Outcome, tidy};
use curve::Curve;
use waves::Waves;

fn range(config: &Value, min: &str, max: &str) -> Range {
    Range::new(number(&config[min]), number(&config[max]))
}

pub fn is_emitter(config: &Value) -> bool {
    config["lifetime"].is_object() && config.get("frequency").is_some()
}

/// What the behaviours say, where that cannot go straight into the layer.
#[derive(Default)]
struct Gathered<'a> {
    lifetime: Range,
    heading: Range,
    fan: Option<Fan>,
    /// How far a path turns the launch direction, over life.
    veer: Option<Vec<f64>>,
    fixed_rotation: Option<f64>,
    faces_velocity: bool,
    scale: Option<(Curve, Range)>,
    books: &'a [Value],
    is_ordered: bool,
}

/// The directions of a `spawnBurst`, which are random if their spacing is 0.
#[derive(Clone, Copy)]
struct Fan {
    start: f64,
    spacing: f64,
    distance: f64,
}

pub fn layers(config: &Value, textures: &mut Textures) -> Outcome<Vec<Layer>> {
    let behaviors = config["behaviors"].as_array().cloned().unwrap_or_else(|| legacy::behaviors(config));
    let lifetime = range(&config["lifetime"], "min", "max").map(|seconds| seconds.max(0.0));
    let (mut common, mut gathered) = (Layer::default(), Gathered { lifetime, ..Gathered::default() });
    common.set_lifetime(lifetime);
    for behavior in &behaviors {
        gathered.take(text(&behavior["type"]), &behavior["config"], &config["ease"], &mut common)?;
    }
    let art = art::load(gathered.books, textures)?;
    let scaled = |(curve, factor): &(Curve, Range)| curve.times(factor.map(|factor| factor.abs() * art.width));
    common.set("size", gathered.scale.as_ref().map_or(json!(art.width), scaled));
    common.set("front", (config["addAtBack"] == true).then_some("oldest"));

    let waves = Waves::new(config, lifetime.middle());
    let in_turn = if gathered.is_ordered { art.textures } else { vec![one_or_list(art.textures)] };
    let even_fan = gathered.fan.filter(|fan| fan.spacing != 0.0);
    let is_each_apart = even_fan.is_some() && (in_turn.len() > 1 || gathered.heading.0 != gathered.heading.1);
    let shared = waves.shared_among(in_turn.len()).filter(|_| !is_each_apart);
    let layer = |turn: waves::Turn| {
        let mut layer = Layer { keys: Default::default(), ..common.clone() };
        waves.schedule(&turn, &mut layer);
        layer.keys.extend(common.keys.clone());
        match even_fan.filter(|_| is_each_apart) {
            Some(fan) => gathered.aim_one(fan, turn.number as f64 % waves.size, &mut layer),
            None => gathered.aim_all(waves.size, &mut layer),
        }
        layer.set("texture", in_turn[turn.number % in_turn.len()].clone());
        layer
    };
    Ok(shared.map_or_else(|| waves.one_by_one(in_turn.len()), Ok)?.into_iter().map(layer).collect())
}

impl<'a> Gathered<'a> {
    fn take(&mut self, kind: &str, config: &'a Value, ease: &Value, layer: &mut Layer) -> Outcome<()> {
        let (curve, least) =
            (|key: &str| Curve::new(&config[key], ease), Range::new(config["minMult"].as_f64().unwrap_or(1.0), 1.0));
        match kind {
            "alpha" | "alphaStatic" => {
                layer.set("opacity", curve("alpha")?.map(|alpha| alpha.clamp(0.0, 1.0)).times(Range(1.0, 1.0)))
            }
            "color" | "colorStatic" => layer.set("color", curve("color")?.gradient()),
            "scale" => self.scale = Some((curve("scale")?.map(f64::abs), least)),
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
                layer.set("max_speed", number(&config["maxSpeed"]).abs());
                self.faces_velocity = config["rotate"] == true;
            }
            "movePath" => {
                let formula = Some(text(&config["path"])).filter(|formula| !formula.is_empty()).unwrap_or("x");
                let course = path::course(formula, &curve("speed")?, least.middle(), self.lifetime.middle())?;
                layer.set("speed", json!({ "value": Value::from(least), "curve": course.speeds }));
                self.veer = Some(course.degrees);
            }
            "rotationStatic" => self.heading = range(config, "min", "max"),
            "rotation" => {
                self.heading = range(config, "minStart", "maxStart");
                layer.set("spin", range(config, "minSpeed", "maxSpeed"));
                layer.set("spin_acceleration", number(&config["accel"]));
            }
            "noRotation" => self.fixed_rotation = Some(number(&config["rotation"])),
            "spawnPoint" => {}
            "spawnBurst" => {
                let [start, spacing, distance] = ["start", "spacing", "distance"].map(|key| number(&config[key]));
                self.fan = Some(Fan { start, spacing, distance });
            }
            "spawnShape" => shape(text(&config["type"]), &config["data"], layer)?,
            "textureSingle" => self.books = std::slice::from_ref(&config["texture"]),
            "animatedSingle" => self.books = std::slice::from_ref(&config["anim"]),
            "animatedRandom" => self.books = list(&config["anims"]),
            "textureRandom" | "textureOrdered" => {
                (self.books, self.is_ordered) = (list(&config["textures"]), kind == "textureOrdered")
            }
            "blendMode" => layer.set("blend", blend(text(&config["blendMode"]))),
            _ => return Err(format!("the behaviour `{kind}` is the game's own code, which cannot be translated")),
        }
        Ok(())
    }

    /// Aims a layer that has whole waves of `size`.
    fn aim_all(&self, size: f64, layer: &mut Layer) {
        let Some(Fan { start, spacing, distance }) = self.fan else { return self.point(self.heading, layer) };
        let spread = spacing * (size - 1.0);
        // An even range of a whole turn or more leaves a gap after its last particle.
        let end = start + if spread.abs() >= 360.0 { spread + spacing } else { spread };
        let fan = if spacing == 0.0 { Range(0.0, 360.0) } else { Range::new(start, end) };
        layer.set("even", (spacing != 0.0).then_some(true));
        if distance > 0.0 {
            layer.set("area", json!({ "circle": distance, "edge": true, "arc": Value::from(fan) }));
            layer.set("aim", "outward");
        }
        self.point(if distance > 0.0 { self.heading } else { fan.map(|degrees| degrees + self.heading.0) }, layer);
    }

    /// Aims a layer that has only the particle at one `place` of a wave.
    fn aim_one(&self, fan: Fan, place: f64, layer: &mut Layer) {
        let degrees = fan.start + fan.spacing * place;
        layer.offset = [libm::cos, libm::sin].map(|part| fan.distance * part(degrees.to_radians()));
        self.point(self.heading.map(|heading| heading + degrees), layer);
    }

    fn point(&self, direction: Range, layer: &mut Layer) {
        let veering = |curve| json!({ "from": Value::from(direction), "by": 1, "curve": curve });
        layer.set("direction", self.veer.as_ref().map_or(direction.into(), veering));
        if self.faces_velocity {
            layer.keys.retain(|key, _| !key.starts_with("spin"));
            layer.set("face", "velocity");
        } else {
            layer.set("rotation", self.fixed_rotation.or(self.veer.as_ref().map(|veer| -veer[0])));
            layer.set("face", self.fixed_rotation.is_none().then_some("direction"));
        }
    }
}

/// As PixiJS draws it with WebGL, where a mode that it lacks is normal.
fn blend(mode: &str) -> Value {
    let factors = |src: &str, dst: &str| json!({ "src": src, "dst": dst });
    match mode.to_lowercase().replace(' ', "_").trim_end_matches("_npm") {
        mode @ ("add" | "screen" | "multiply" | "subtract" | "erase") => json!(mode),
        "dst_out" => json!("erase"),
        "none" => factors("zero", "zero"),
        "src_in" => factors("dst-alpha", "zero"),
        "src_out" => factors("one-minus-dst-alpha", "zero"),
        "src_atop" => factors("dst-alpha", "one-minus-src-alpha"),
        "dst_over" => factors("one-minus-dst-alpha", "one"),
        "dst_in" => factors("zero", "src-alpha"),
        "dst_atop" => factors("one-minus-dst-alpha", "src-alpha"),
        "xor" => factors("one-minus-dst-alpha", "one-minus-src-alpha"),
        _ => json!("normal"),
    }
}

fn shape(kind: &str, data: &Value, layer: &mut Layer) -> Outcome<()> {
    let [x, y, width, height] = ["x", "y", "w", "h"].map(|key| number(&data[key]));
    layer.offset = [x + width / 2.0, y + height / 2.0];
    let area = match kind {
        "rect" => Some(json!({ "rect": [width.abs(), height.abs()] })),
        "torus" | "circle" => {
            Some(json!({ "ring": Value::from(range(data, "innerRadius", "radius").map(f64::abs)), "by_radius": true }))
        }
        "polygonalChain" => chains(if data[0].is_array() { list(data) } else { std::slice::from_ref(data) }),
        _ => return Err(format!("the spawn shape `{kind}` is the game's own code, which cannot be translated")),
    };
    layer.set("area", area);
    layer.set("aim", (data["affectRotation"] == true).then_some("outward"));
    Ok(())
}

/// The area along lists of points, if any has two.
fn chains(chains: &[Value]) -> Option<Value> {
    let chains: Vec<_> = chains.iter().map(list).filter(|points| points.len() > 1).collect();
    let point = |point: &Value| format!("{} {}", tidy::short(number(&point["x"])), tidy::short(number(&point["y"])));
    let data = chains.iter().map(|points| format!("M {}", points.iter().map(point).collect::<Vec<_>>().join(" L ")));
    let mut area = json!({ "path": data.reduce(|all, next| format!("{all} {next}"))? });
    if chains.iter().all(|points| point(&points[0]) == point(&points[points.len() - 1])) {
        area["edge"] = json!(true);
    }
    Some(area)
}
