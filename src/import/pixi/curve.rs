//! Values over life, with their eases worked in.

use serde_json::{Value, json};

use crate::import::Outcome;
use crate::import::json::{list, number};
use crate::import::layer::{Range, gradient, keys};

/// An eased curve becomes this many straight pieces.
const PIECES: u32 = 24;

/// A number is held in all three channels.
pub struct Curve {
    keys: Vec<(f64, [f64; 3])>,
    stepped: bool,
}

fn channels(value: &Value) -> Outcome<[f64; 3]> {
    let Some(text) = value.as_str() else { return Ok([number(value); 3]) };
    let digits = text.trim_start_matches('#').trim_start_matches("0x");
    let color = u32::from_str_radix(digits, 16)
        .ok()
        .filter(|_| matches!(digits.len(), 6 | 8))
        .ok_or_else(|| format!("`{text}` is not a hex colour"))?;
    Ok([16, 8, 0].map(|shift| f64::from(color >> shift & 0xFF) / 255.0))
}

/// Where a list of quadratic segments takes `t`.
fn eased(segments: &[Value], t: f64) -> f64 {
    let index = ((t * segments.len() as f64) as usize).min(segments.len().saturating_sub(1));
    let Some(segment) = segments.get(index) else { return t };
    let (t, [start, control, end]) =
        (t * segments.len() as f64 - index as f64, ["s", "cp", "e"].map(|key| number(&segment[key])));
    start * (1.0 - t) * (1.0 - t) + 2.0 * control * t * (1.0 - t) + end * t * t
}

impl Curve {
    /// `curve` is a list of keys or a constant. `ease` is the emitter's, which warps time for every curve.
    pub fn new(curve: &Value, ease: &Value) -> Outcome<Self> {
        let Some(nodes) = curve["list"].as_array().filter(|nodes| !nodes.is_empty()) else {
            return channels(curve).map(|value| Self { keys: vec![(0.0, value)], stepped: false });
        };
        let keys: Vec<_> = nodes
            .iter()
            .map(|node| Ok((number(&node["time"]).clamp(0.0, 1.0), channels(&node["value"])?)))
            .collect::<Outcome<_>>()?;
        let plain =
            Self { stepped: curve["isStepped"] == true && keys.get(1).is_some_and(|(time, _)| *time < 1.0), keys };
        let (ease, own_ease) = (list(ease), list(&curve["ease"]));
        if ease.is_empty() && own_ease.is_empty() {
            return Ok(plain);
        }
        let times = (0..=PIECES).map(|piece| f64::from(piece) / f64::from(PIECES));
        Ok(Self { keys: times.map(|t| (t, plain.at(eased(own_ease, eased(ease, t))))).collect(), ..plain })
    }

    /// An ease may overshoot, and then the first or last piece carries on.
    pub fn at(&self, t: f64) -> [f64; 3] {
        let next = self.keys.partition_point(|(time, _)| *time <= t).max(1);
        if self.stepped || self.keys.len() == 1 {
            return self.keys[next - 1].1;
        }
        let next = next.min(self.keys.len() - 1);
        let ((start, from), (end, to)) = (self.keys[next - 1], self.keys[next]);
        [0, 1, 2].map(|c| from[c] + (to[c] - from[c]) * (t - start) / (end - start).max(1e-9))
    }

    pub fn map(self, convert: fn(f64) -> f64) -> Self {
        Self { keys: self.keys.into_iter().map(|(at, value)| (at, value.map(convert))).collect(), ..self }
    }

    pub fn first(&self) -> f64 {
        self.keys[0].1[0]
    }

    pub fn gradient(&self) -> Value {
        gradient(&self.keys, self.stepped)
    }

    /// As a value over life, multiplied by a draw from `factor`.
    pub fn times(&self, factor: Range) -> Value {
        match self.keys[..] {
            _ if self.keys.iter().all(|(_, value)| value[0] == self.first()) => {
                factor.map(|factor| factor * self.first()).into()
            }
            [(0.0, [from, ..]), (1.0, [to, ..])] if factor.0 == factor.1 => {
                json!({ "from": from * factor.0, "to": to * factor.0 })
            }
            _ => {
                let curve =
                    keys(&self.keys.iter().map(|(at, value)| (*at, json!(value[0]))).collect::<Vec<_>>(), self.stepped);
                json!({ "value": Value::from(factor), "curve": curve })
            }
        }
    }
}
