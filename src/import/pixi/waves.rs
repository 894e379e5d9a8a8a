//! When particles are born. Where they take textures or directions in turn, each turn becomes a layer.

use serde_json::{Value, json};

use crate::import::Outcome;
use crate::import::json::number;
use crate::import::layer::{Layer, Range};

const MOST_TURNS: f64 = 1000.0;

pub struct Waves {
    /// Seconds from one to the next.
    every: f64,
    /// How many there are, unless they never stop.
    count: Option<f64>,
    /// The particles in each.
    pub size: f64,
    chance: f64,
    most_alive: f64,
    mean_life: f64,
}

/// The particles that one layer has: so many of every few waves.
pub struct Turn {
    /// Among all the turns, which repeat.
    pub number: usize,
    first_wave: f64,
    waves_apart: f64,
    size: f64,
}

impl Waves {
    pub fn new(config: &Value, mean_life: f64) -> Self {
        let positive = |key: &str| Some(number(&config[key])).filter(|&number| number > 0.0);
        let every = positive("frequency").unwrap_or(1.0);
        Self {
            every,
            // The wave that would use up the emitter's life is never sent.
            count: positive("emitterLifetime").map(|seconds| ((seconds / every - 1e-9).ceil() - 1.0).max(0.0)),
            size: number(&config["particlesPerWave"]).max(1.0).ceil(),
            chance: positive("spawnChance").unwrap_or(1.0).min(1.0),
            most_alive: positive("maxParticles").unwrap_or(1000.0),
            mean_life,
        }
    }

    /// One turn for each of the `textures`, if every wave has as many of each.
    pub fn shared_among(&self, textures: usize) -> Option<Vec<Turn>> {
        let turn = |number| Turn { number, first_wave: 0.0, waves_apart: 1.0, size: self.size / textures as f64 };
        (self.size % textures as f64 == 0.0).then(|| (0..textures).map(turn).collect())
    }

    /// One turn for each particle, until a wave starts with the first of the `textures` again.
    pub fn one_by_one(&self, textures: usize) -> Outcome<Vec<Turn>> {
        let is_whole = |waves: &f64| waves * self.size % textures as f64 == 0.0;
        let waves =
            (1..=textures).map(|waves| waves as f64).find(is_whole).filter(|waves| waves * self.size <= MOST_TURNS);
        let waves_apart =
            waves.ok_or(format!("its particles take more than the limit of {MOST_TURNS} different turns"))?;
        let turn = |number| Turn { number, first_wave: (number as f64 / self.size).floor(), waves_apart, size: 1.0 };
        Ok((0..(waves_apart * self.size) as usize).map(turn).collect())
    }

    pub fn schedule(&self, turn: &Turn, layer: &mut Layer) {
        let Self { every, count, chance, .. } = *self;
        let (start, apart) = (turn.first_wave * every, turn.waves_apart * every);
        layer.last_birth = count.map(|count| count * every);
        layer.period = apart;
        if self.size == 1.0 {
            layer.set("rate", chance / apart);
            layer.set("start", start);
            layer.set("stop", count.map(|count| ((count - 0.5) * every).max(start)));
            layer.has_own_rhythm = turn.waves_apart > 1.0;
        } else {
            let mean = turn.size * chance;
            let size = Range::around(mean, (3.0 * mean * (1.0 - chance)).sqrt().min(mean)).map(f64::round);
            let mut burst = json!({ "count": Value::from(size) });
            let times = count.map(|count| ((count - turn.first_wave) / turn.waves_apart).ceil().max(0.0));
            let keys = [
                ("count", Some(0.0).filter(|_| times == Some(0.0))),
                ("time", Some(start).filter(|&start| start > 0.0)),
                ("every", Some(apart).filter(|_| times.is_none_or(|times| times > 1.0))),
                ("times", times.filter(|&times| times > 1.0)),
            ];
            keys.into_iter()
                .filter_map(|(key, value)| Some((key, value?)))
                .for_each(|(key, value)| burst[key] = json!(value));
            layer.set("bursts", json!([burst]));
            layer.has_own_rhythm = true;
        }
        let share = turn.size / (turn.waves_apart * self.size);
        let waves_alive = (self.mean_life / every).max(1.0).min(count.unwrap_or(f64::MAX));
        layer.set_cap((self.most_alive * share).ceil(), waves_alive * self.size * chance * share);
    }
}
