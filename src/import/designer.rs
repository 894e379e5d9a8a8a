//! Particle Designer's emitter, which both .pex and .plist files describe.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Outcome;
use super::images::Images;
use super::layer::{Layer, Range, from_to, gradient};

/// With no lifespan, a runtime refills its pool at every frame.
const FRAMES_A_SECOND: f64 = 60.0;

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
    pub runtime: Runtime,
}

impl Emitter {
    pub fn new(values: impl Iterator<Item = (String, String)>, runtime: Runtime) -> Self {
        Self { values: values.map(|(key, value)| (key.to_lowercase(), value)).collect(), runtime }
    }

    pub fn text(&self, key: &str) -> &str {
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
        if self.runtime == Runtime::Starling { 1.0 } else { -1.0 }
    }

    pub fn layers(&self, images: &mut Images) -> Outcome<Vec<Layer>> {
        let mut layer = Layer::default();
        self.births(&mut layer)?;
        match self.number("emitterType")? {
            0.0 => self.gravity_mode(&mut layer)?,
            1.0 => self.radius_mode(&mut layer)?,
            other => return Err(format!("`emitterType` {other} is neither gravity (0) nor radius (1)")),
        }
        self.look(&mut layer, images)?;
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
        let rate = match (self.number("emissionRate")?, life.middle()) {
            (given, _) if given > 0.0 && self.runtime == Runtime::Cocos => given,
            (_, mean) if self.runtime == Runtime::Starling => (pool - 1.0).max(0.0) / mean.max(0.01),
            (_, mean) => pool / mean.max(1.0 / FRAMES_A_SECOND),
        };
        // A particle that draws a life below 0 is never seen.
        let lived = life.map(|seconds| seconds.max(0.0));
        let rate = rate * if life.0 < 0.0 && life.1 > 0.0 { life.1 / (life.1 - life.0) } else { 1.0 };
        layer.last_birth = Some(duration).filter(|&duration| duration >= 0.0);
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
        layer.set("face", (self.number("rotationIsDir")? != 0.0).then_some("direction"));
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

    fn look(&self, layer: &mut Layer, images: &mut Images) -> Outcome<()> {
        let (name, data) = (self.text("textureFileName"), self.text("textureImageData"));
        let found = match self.runtime {
            _ if data.is_empty() => images.find(name),
            Runtime::Cocos => images.find(name).ok().flatten().map_or_else(|| images.embedded(data), Ok).map(Some),
            _ => images.embedded(data).map(Some),
        };
        let mut image = images.or_supplied(found, name)?;
        // Only Starling keeps an image's shape.
        if self.runtime != Runtime::Starling && image.width() != image.height() {
            let side = image.width().max(image.height());
            images.reserve(side, side)?;
            image = image::imageops::resize(&image, side, side, image::imageops::FilterType::Nearest);
        }
        layer.set("texture", images.keep(image));
        layer.set(
            "size",
            self.start_to_end("startParticleSize", "finishParticleSize", |size| size.clamped(0.0, f64::MAX))?,
        );
        let clockwise = |degrees: f64| if self.runtime == Runtime::Designer { -degrees } else { degrees };
        layer.set(
            "rotation",
            from_to(self.varied("rotationStart")?.map(clockwise), self.varied("rotationEnd")?.map(clockwise)),
        );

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
        layer.set("opacity", from_to(channel("start", "Alpha")?, channel("finish", "Alpha")?));
        layer.set("blend", self.blend()?);
        Ok(())
    }

    /// Textures count as premultiplied, as they were where the effect was designed.
    fn blend(&self) -> Outcome<Value> {
        let factor = |key: &str, default: f64| {
            let names = ["src-color", "src-alpha", "dst-alpha", "dst-color"];
            match self.number_or(key, default)? as i64 {
                0 => Ok("zero".into()),
                1 => Ok("one".into()),
                code @ 768..776 => {
                    Ok(format!("{}{}", if code % 2 == 1 { "one-minus-" } else { "" }, names[(code as usize - 768) / 2]))
                }
                code => Err(format!("the blend factor {code} in `{key}` is not supported")),
            }
        };
        let (src, dst): (String, String) = (factor("blendFuncSource", 1.0)?, factor("blendFuncDestination", 771.0)?);
        let premultiplied = self.runtime == Runtime::Starling;
        Ok(match (src.as_str(), dst.as_str()) {
            ("one", "one-minus-src-alpha") => json!("normal"),
            ("one" | "dst-alpha", "one" | "dst-alpha") if premultiplied => json!("add"),
            _ if premultiplied => json!({ "src": src, "dst": dst }),
            _ => json!({ "src": src, "dst": dst, "premultiplied": false }),
        })
    }
}
