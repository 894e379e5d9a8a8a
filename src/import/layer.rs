//! A particle layer while it is translated, and the values that go in it.

use serde_json::{Map, Value, json};

use super::tidy;

/// The runtimes emit once in each frame, and most games run at this pace.
pub const FRAME: f64 = 1.0 / 60.0;

/// How long an emitter that is to run for `seconds` really does.
pub fn whole_frames(seconds: f64) -> f64 {
    (seconds / FRAME - 1e-3).ceil().max(1.0) * FRAME
}

/// From one number to another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range(pub f64, pub f64);

impl Range {
    /// In either order.
    pub fn new(a: f64, b: f64) -> Self {
        Self(a.min(b), a.max(b))
    }

    pub fn around(middle: f64, variance: f64) -> Self {
        Self::new(middle - variance, middle + variance)
    }

    pub fn middle(self) -> f64 {
        self.0.midpoint(self.1)
    }

    pub fn to_middle(self) -> Self {
        Self::around(self.middle(), 0.0)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn map(self, convert: impl Fn(f64) -> f64) -> Self {
        Self::new(convert(self.0), convert(self.1))
    }

    /// A range within `least..=most` whose mean is that of this one's draws, were each clamped to those bounds.
    pub fn clamped(self, least: f64, most: f64) -> Self {
        let (low, high) = (self.0.clamp(least, most), self.1.clamp(least, most));
        if low == high {
            return Self(low, high);
        }
        let mean =
            (low * (low - self.0) + low.midpoint(high) * (high - low) + high * (self.1 - high)) / (self.1 - self.0);
        Self::around(mean, (mean - low).min(high - mean))
    }
}

impl From<Range> for Value {
    fn from(Range(low, high): Range) -> Self {
        if tidy::short(low) == tidy::short(high) { json!(low) } else { json!([low, high]) }
    }
}

/// One value as itself, and several as a list.
pub fn one_or_list(mut values: Vec<Value>) -> Value {
    if values.len() == 1 { values.remove(0) } else { values.into() }
}

/// A straight change over life.
pub fn from_to(from: Range, to: Range) -> Value {
    if from == to && from.0 == from.1 {
        from.into()
    } else {
        json!({ "from": Value::from(from), "to": Value::from(to) })
    }
}

/// Values over 0..1 as a curve or a gradient: a bare list if they are evenly spaced and not `stepped`.
pub fn keys(keys: &[(f64, Value)], stepped: bool) -> Value {
    let is_even =
        (0..).zip(keys).all(|(index, (at, _))| (at * (keys.len() - 1) as f64 - f64::from(index)).abs() < 1e-6);
    let key = |(at, value): &(f64, Value)| match (stepped, is_even) {
        (true, _) => json!([at, value, "step"]),
        (false, true) => value.clone(),
        (false, false) => json!([at, value]),
    };
    keys.iter().map(key).collect()
}

/// A gradient through opaque colours.
pub fn gradient(stops: &[(f64, [f64; 3])], stepped: bool) -> Value {
    let hex = |color: [f64; 3]| match color.map(|channel| (channel.clamp(0.0, 1.0) * 255.0).round() as u8) {
        [255, 255, 255] => json!("white"),
        [r, g, b] => json!(format!("#{r:02x}{g:02x}{b:02x}")),
    };
    let stops: Vec<_> = stops.iter().map(|&(at, color)| (at, hex(color))).collect();
    if stops.iter().all(|(_, color)| *color == stops[0].1) { stops[0].1.clone() } else { keys(&stops, stepped) }
}

#[derive(Clone, Default)]
pub struct Layer {
    pub keys: Map<String, Value>,
    /// From the effect's origin, or from the parent if it has one.
    pub offset: [f64; 2],
    /// When the last particle is born, unless they never stop.
    pub last_birth: Option<f64>,
    /// The longest life in seconds.
    pub longest_life: f64,
    /// The seconds that it takes to do all that it does over and over.
    pub period: f64,
    /// It cannot simply be made to loop.
    pub has_own_rhythm: bool,
}

impl Layer {
    /// Leaves out a value that is the default anyway.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        let default = match key {
            "opacity" | "lifetime" => "1",
            "gravity" | "scatter" => "[0, 0]",
            "color" => "\"white\"",
            "blend" => "\"normal\"",
            "direction" if !self.keys.contains_key("aim") => "[0, 360]",
            "rate" | "size" | "height" | "stop" | "max_particles" => "",
            _ => "0",
        };
        if !value.is_null() && tidy::inline(&value) != default {
            self.keys.insert(key.into(), value);
        }
    }

    /// Leaves out a direction that nothing goes by, which would get a warning.
    pub fn drop_idle_direction(&mut self) {
        if !["speed", "orbit", "face"].iter().any(|key| self.keys.contains_key(*key)) {
            self.keys.retain(|key, _| !matches!(key.as_str(), "direction" | "aim"));
        }
    }

    pub fn set_lifetime(&mut self, lifetime: Range) {
        self.longest_life = lifetime.1;
        self.set("lifetime", lifetime);
    }

    /// A cap is written only if the population would pass it, since it keeps an effect from looping.
    pub fn set_cap(&mut self, cap: f64, population: f64) {
        if population > cap * 1.02 {
            self.set("max_particles", cap.floor());
            self.has_own_rhythm = true;
        }
    }
}
