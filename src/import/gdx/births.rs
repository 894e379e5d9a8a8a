//! When a libGDX emitter gives birth, and for how long its particles live.

use serde_json::{Value, json};

use super::sections::{Emitter, Scaled};
use crate::import::Outcome;
use crate::import::layer::{FRAME, Layer, Range, whole_frames};

/// How much of a cycle is searched for pauses.
const MOST_FRAMES: f64 = 3600.0;

/// One run of an emitter. All its times are seconds.
pub struct Cycle {
    delay: f64,
    pub duration: f64,
    repeats: bool,
    /// Particles a second.
    emission: Scaled,
    /// The fewest and the most particles that may be alive.
    population: Range,
    /// The lifetime where it is longest.
    life: Range,
    life_curve: Scaled,
    initial_age: Range,
}

impl Cycle {
    pub fn new(emitter: &Emitter) -> Outcome<Self> {
        let seconds = |title| {
            let milliseconds = emitter.active(&[title]).map(|section| section.range("low")).transpose();
            milliseconds.map(|range| range.unwrap_or_default().middle().max(0.0) / 1000.0)
        };
        let in_seconds = |title: &str| -> Outcome<_> {
            let Some(section) = emitter.active(&[title]) else { return Ok(None) };
            let value = section.scaled()?.map(|milliseconds| milliseconds / 1000.0);
            Ok(Some(if section.is("independent") { value } else { value.map_ranges(Range::to_middle) }))
        };
        let (counts, emission) = (emitter.required(&["Count"])?, emitter.required(&["Emission"])?.scaled()?);
        let (emission, most) = (emission.map(f64::trunc).map_ranges(Range::to_middle), counts.number("max")?.max(0.0));
        let population = Range(counts.number("min")?.clamp(0.0, most), most);
        let life_curve = in_seconds("Life")?.ok_or("it has no section `Life`")?;
        let longest = life_curve.ranges().max_by(|a, b| a.middle().total_cmp(&b.middle())).unwrap_or_default();
        let ages = in_seconds("Life Offset")?.and_then(|offset| offset.ranges().reduce(Range::union));
        // With nothing to emit, an emitter has only its first particle, however often it starts again.
        let emits = population.0 > 0.0 || emission.means().any(|(_, rate)| rate > 0.0);
        Ok(Self {
            delay: seconds("Delay")?,
            duration: seconds("Duration")?.max(0.001),
            repeats: emits && emitter.required(&["Options"])?.is("continuous"),
            emission,
            population,
            life: longest.map(|seconds| seconds.max(0.0)),
            life_curve,
            initial_age: ages.unwrap_or_default().map(|seconds| seconds.max(0.0)),
        })
    }

    /// Fills in the births of `layer`. Returns a layer to carry it, if each cycle needs a clock of its own.
    pub fn schedule(&self, name: &str, has_changing_area: bool, layer: &mut Layer) -> Option<Layer> {
        let is_steady = self.emission.steady().is_some() && self.life_curve.steady().is_some() && !has_changing_area;
        let needs_clock = self.repeats && (self.delay > 0.0 || !is_steady);
        let carrier = format!("{name} cycle");
        layer.set("parent", needs_clock.then_some(carrier.as_str()));
        layer.set("delay", self.delay);
        self.emit(layer);
        let window = whole_frames(self.duration);
        layer.set("stop", (!self.repeats).then_some(window));
        layer.last_birth = (!self.repeats).then_some(self.delay + window);
        layer.set_lifetime(self.life);
        let life_scale = self.over_time(&self.life_curve, self.life.middle().max(0.001));
        layer.set("lifetime_scale", self.life_curve.steady().is_none().then_some(life_scale));
        layer.set("initial_age", self.initial_age);

        needs_clock.then(|| {
            let mut clock = Layer { has_own_rhythm: true, period: self.delay + window, ..Layer::default() };
            clock.set("name", carrier);
            clock.set("bursts", json!([{ "count": 1, "every": clock.period }]));
            clock.set_lifetime(Range::around(clock.period, 0.0));
            clock.set("size", 0);
            clock
        })
    }

    fn emit(&self, layer: &mut Layer) {
        let (Range(least, most), life) = (self.population, (self.life.middle() - self.initial_age.middle()).max(FRAME));
        let window = if self.repeats { f64::MAX } else { whole_frames(self.duration) };
        let peak_rate = self.emission.means().map(|(_, rate)| rate).fold(0.0, f64::max);
        let emitted = peak_rate * life.min(window);
        // The first particle comes at once, and so do the fewest. A rate gives its own first at once too.
        let at_once = least.max(1.0) - f64::from(self.emission.mean_at(0.0) > 0.0);
        let mut bursts = Vec::new();
        if least > emitted && life < window {
            layer.set("rate", least / FRAME);
            layer.set_cap(least, f64::MAX);
            bursts.push((0.0, least - 1.0));
        } else {
            bursts.extend((!self.repeats).then_some((0.0, at_once)).into_iter().chain(self.arrears()));
            layer.set("rate", self.over_time(&self.emission, 1.0));
            layer.set_cap(most, emitted + bursts.iter().map(|(_, count)| count).sum::<f64>());
            layer.period = if peak_rate > 0.0 { 1.0 / peak_rate } else { 0.0 };
        }
        let burst = |(time, count): (f64, f64)| match time {
            0.0 => json!({ "count": count }),
            _ => json!({ "time": time, "count": count }),
        };
        let bursts: Vec<_> = bursts.into_iter().filter(|(_, count)| *count > 0.0).map(burst).collect();
        layer.set("bursts", (!bursts.is_empty()).then_some(bursts));
    }

    /// libGDX counts the time since the last birth at the present rate, so a pause in the emission ends in a burst.
    /// Returns the time and size of each.
    fn arrears(&self) -> Vec<(f64, f64)> {
        let frames = (self.duration / FRAME).ceil().min(MOST_FRAMES) as u32;
        let (mut waited, mut bursts) = (0.0, Vec::new());
        // The second cycle inherits the pause that ends the first.
        for _ in 0..=u32::from(self.repeats) {
            bursts.clear();
            for frame in 0..frames {
                let rate = self.emission.mean_at(f64::from(frame + 1) * FRAME / self.duration);
                waited += FRAME;
                let due = (waited * rate).floor();
                if due >= 1.0 {
                    waited -= due / rate;
                    let extra = (due - rate * FRAME).floor().min(self.population.1);
                    bursts.extend((extra >= 1.0).then_some((f64::from(frame) * FRAME, extra)));
                }
            }
        }
        bursts
    }

    /// The mean of `value` through the cycle, in so large a `unit`.
    fn over_time(&self, value: &Scaled, unit: f64) -> Value {
        match value.steady() {
            Some(range) => json!(range.middle().max(0.0) / unit),
            None => {
                let keys = value.means().map(|(at, mean)| [at * self.duration, mean.max(0.0) / unit]);
                json!({ "keys": keys.collect::<Vec<_>>() })
            }
        }
    }
}
