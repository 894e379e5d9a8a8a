//! Particle Designer's emitter, which .pex, .plist and some JSON files describe.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::json::members;
use super::layer::{FRAME, Layer, Range, from_to, gradient, whole_frames};
use super::textures::{Place, Textures};
use super::{Outcome, YAxis};

/// The runtimes differ in small ways, so each file follows the one that it was most likely made for.
#[derive(Clone, Copy, PartialEq)]
pub enum Runtime {
    Designer,
    Starling,
    Cocos,
}

pub struct Emitter {
    /// By lower-case key, since the spelling varies.
    values: HashMap<String, String>,
    runtime: Runtime,
    y_axis: YAxis,
}

pub fn is_emitter(config: &Value) -> bool {
    config.get("maxParticles").is_some() && config.get("particleLifespan").is_some()
}

impl Emitter {
    pub fn new(values: impl Iterator<Item = (String, String)>, runtime: Runtime, y_axis: YAxis) -> Self {
        Self { values: values.map(|(key, value)| (key.to_lowercase(), value)).collect(), runtime, y_axis }
    }

    pub fn from_plist(table: &Value, y_axis: Option<YAxis>) -> Self {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let values =
            members(table).filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), plain(value)));
        let y_axis = y_axis.unwrap_or(YAxis::Up);
        Self::new(values, if y_axis == YAxis::Up { Runtime::Cocos } else { Runtime::Starling }, y_axis)
    }

    /// Particle Designer writes JSON for engines whose y points down, and then says that it has flipped it.
    pub fn from_json(table: &Value, y_axis: Option<YAxis>) -> Self {
        let emitter = Self::from_plist(table, None);
        match (y_axis, emitter.number("yCoordFlipped") == Ok(-1.0)) {
            (None, false) | (Some(YAxis::Up), false) => emitter,
            (y_axis, _) => Self { runtime: Runtime::Designer, y_axis: y_axis.unwrap_or(YAxis::Down), ..emitter },
        }
    }

    fn text(&self, key: &str) -> &str {
        self.values.get(&key.to_lowercase()).map_or("", |text| text.trim())
    }

    fn number_or(&self, key: &str, default: f64) -> Outcome<f64> {
        match self.text(key) {
            "" => Ok(default),
            "true" | "false" => Ok(f64::from(self.text(key) == "true")),
            text => text
                .replace(',', ".")
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .ok_or_else(|| format!("`{key}` is `{text}`, not a number")),
        }
    }

    fn number(&self, key: &str) -> Outcome<f64> {
        self.number_or(key, 0.0)
    }

    fn varied(&self, key: &str) -> Outcome<Range> {
        Ok(Range::around(self.number(key)?, self.number(&format!("{}Variance", key.replace("Acceleration", "Accel")))?))
    }

    /// 1 if its y points down like ours, and otherwise −1.
    fn down(&self) -> f64 {
        if self.y_axis == YAxis::Down { 1.0 } else { -1.0 }
    }

    pub fn layers(&self, textures: &mut Textures) -> Outcome<Vec<Layer>> {
        let mut layer = Layer::default();
        self.births(&mut layer)?;
        match self.number("emitterType")? {
            0.0 => self.gravity_mode(&mut layer)?,
            1.0 => self.radius_mode(&mut layer)?,
            other => return Err(format!("`emitterType` {other} is neither gravity (0) nor radius (1)")),
        }
        self.look(&mut layer, textures)?;
        Ok(vec![layer])
    }

    fn births(&self, layer: &mut Layer) -> Outcome<()> {
        if self.text("maxParticles").is_empty() {
            return Err("it has no `maxParticles`, so it is no particle file".into());
        }
        let (pool, life, duration) = (
            self.number("maxParticles")?.max(0.0),
            self.varied("particleLifespan")?,
            self.number_or("duration", -1.0)?,
        );
        // No runtime reads the `emissionRate` that some editors write. With no lifespan, each frame refills the pool.
        let rate = match self.runtime {
            Runtime::Starling => (pool - 1.0).max(0.0) / life.middle().max(0.01),
            _ => pool / life.middle().max(FRAME),
        };
        // A particle that draws a life below 0 is never seen.
        let lived = life.map(|seconds| seconds.max(0.0));
        let rate = rate * if life.0 < 0.0 && life.1 > 0.0 { life.1 / (life.1 - life.0) } else { 1.0 };
        layer.last_birth = Some(duration).filter(|&duration| duration >= 0.0).map(whole_frames);
        layer.period = if rate > 0.0 { 1.0 / rate } else { 0.0 };
        layer.set("rate", rate);
        layer.set("stop", layer.last_birth);
        layer.set_cap(pool, rate * lived.middle().min(layer.last_birth.unwrap_or(f64::MAX)));
        layer.set_lifetime(lived);
        Ok(())
    }

    /// In cocos2d-x, −1 reverses the motion.
    fn flip(&self) -> Outcome<f64> {
        Ok(if self.runtime == Runtime::Cocos && self.number("yCoordFlipped")? == -1.0 { -1.0 } else { 1.0 })
    }

    fn gravity_mode(&self, layer: &mut Layer) -> Outcome<()> {
        let (down, flip) = (self.down(), self.flip()?);
        let area = [self.number("sourcePositionVariancex")?, self.number("sourcePositionVariancey")?]
            .map(|variance| 2.0 * variance.abs());
        layer.set("area", (area != [0.0; 2]).then(|| json!({ "rect": area })));
        layer.set("speed", self.varied("speed")?);
        layer.set("direction", self.varied("angle")?.map(|degrees| down * (degrees + 90.0 - 90.0 * flip)));
        layer.set("gravity", json!([flip * self.number("gravityx")?, flip * down * self.number("gravityy")?]));
        layer.set("radial", self.varied("radialAcceleration")?.map(|push| flip * push));
        layer.set("tangential", self.varied("tangentialAcceleration")?.map(|push| flip * down * push));
        Ok(())
    }

    /// In cocos2d, an end value of −1 holds the start value.
    fn start_to_end(&self, start: &str, end: &str, limit: impl Fn(Range) -> Range) -> Outcome<Value> {
        let (from, holds) = (limit(self.varied(start)?), self.runtime == Runtime::Cocos && self.number(end)? == -1.0);
        Ok(if holds { from.into() } else { from_to(from, limit(self.varied(end)?)) })
    }

    fn radius_mode(&self, layer: &mut Layer) -> Outcome<()> {
        let turn = self.down() * self.flip()?;
        // A particle sits on the far side of the emitter from its angle.
        layer.set("direction", self.varied("angle")?.map(|degrees| 180.0 + turn * degrees));
        let speed = Value::from(self.varied("rotatePerSecond")?.map(|degrees| turn * degrees));
        layer.set(
            "orbit",
            json!({ "speed": speed, "radius": self.start_to_end("maxRadius", "minRadius", |radius| radius)? }),
        );
        Ok(())
    }

    fn texture(&self, textures: &mut Textures) -> Outcome<Value> {
        use Place::*;
        let embedded = Embedded(self.text("textureImageData"));
        let [first, second] = if self.runtime == Runtime::Cocos { [Beside, embedded] } else { [embedded, Beside] };
        let texture =
            textures.named(self.text("textureFileName"), &[first, second, Sheet, Supplied, Namesake, Project])?;
        // Only Starling keeps an image's shape.
        if self.runtime == Runtime::Starling { Ok(textures.keep(texture)) } else { textures.keep_squared(texture) }
    }

    fn rotation(&self, layer: &mut Layer) -> Outcome<()> {
        let clockwise = if self.runtime == Runtime::Designer { self.down() } else { 1.0 };
        let turned = |key| self.varied(key).map(|range| range.map(|degrees| clockwise * degrees));
        let (start, end) = (turned("rotationStart")?, turned("rotationEnd")?);
        if self.number("rotationIsDir")? == 0.0 || self.number("emitterType")? != 0.0 {
            layer.set("rotation", from_to(start, end));
            return Ok(());
        }
        // The direction, as it was before any flip, takes the place of the start. The change stays.
        let change = Range::around(end.middle() - start.middle(), libm::hypot(end.1 - end.0, start.1 - start.0) / 2.0);
        let from = 90.0 - 90.0 * self.flip()?;
        layer.set("face", "direction");
        layer.set("rotation", from_to(Range(from, from), change.map(|degrees| from + degrees)));
        Ok(())
    }

    fn look(&self, layer: &mut Layer, textures: &mut Textures) -> Outcome<()> {
        layer.set("texture", self.texture(textures)?);
        layer.set(
            "size",
            self.start_to_end("startParticleSize", "finishParticleSize", |size| size.clamped(0.0, f64::MAX))?,
        );
        self.rotation(layer)?;

        let channel = |end: &str, channel: &str| -> Outcome<Range> {
            Ok(Range::around(
                self.number(&format!("{end}Color{channel}"))?,
                self.number(&format!("{end}ColorVariance{channel}"))?,
            )
            .clamped(0.0, 1.0))
        };
        let color = |end| -> Outcome<_> { Ok([channel(end, "Red")?, channel(end, "Green")?, channel(end, "Blue")?]) };
        let (start, finish) = (color("start")?, color("finish")?);
        let bound = |pick: fn(Range) -> f64| gradient(&[(0.0, start.map(pick)), (1.0, finish.map(pick))], false);
        let (least, most) = (bound(|range| range.0), bound(|range| range.1));
        layer
            .set("color", if least == most { least } else { json!({ "between": [least, most], "per_channel": true }) });
        let alphas = [channel("start", "Alpha")?, channel("finish", "Alpha")?];
        layer.set("opacity", from_to(alphas[0], alphas[1]));
        layer.set("blend", self.blend(alphas == [Range::default(); 2])?);
        Ok(())
    }

    /// Textures count as premultiplied, as they were where the effect was designed.
    ///
    /// A file that never has any alpha was made where that leaves the colour as light, which older runtimes do.
    fn blend(&self, has_no_alpha: bool) -> Outcome<Value> {
        let factor = |key: &str, default: f64| {
            let names = ["src-color", "src-alpha", "dst-alpha", "dst-color"];
            match self.number_or(key, default)? as i64 {
                0 => Ok("zero".into()),
                1 => Ok("one".into()),
                code @ 768..776 => {
                    Ok(format!("{}{}", if code % 2 == 1 { "one-minus-" } else { "" }, names[(code as usize - 768) / 2]))
                }
                // `GL_SRC_ALPHA_SATURATE` comes to the same over what is opaque.
                776 => Ok("one-minus-dst-alpha".into()),
                code => Err(format!("{code} in `{key}` is no blend factor")),
            }
        };
        let (src, dst): (String, String) = (factor("blendFuncSource", 1.0)?, factor("blendFuncDestination", 771.0)?);
        let premultiplied = self.runtime == Runtime::Starling;
        Ok(match (src.as_str(), dst.as_str()) {
            ("one", "one-minus-src-alpha") if !has_no_alpha => json!("normal"),
            ("one" | "dst-alpha", "one" | "dst-alpha") if premultiplied => json!("add"),
            _ if premultiplied => json!({ "src": src, "dst": dst }),
            _ => json!({ "src": src, "dst": dst, "premultiplied": false }),
        })
    }
}
