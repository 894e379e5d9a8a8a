//! Births at even distances along an emitter's way.

use std::collections::HashMap;

use super::instance::Instance;
use super::world::Window;
use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::random::Purpose;
use crate::math::{Grid, Time};
use crate::scene::{Birth, Ordinal, Scene, Schedule};

/// A curved way is measured along this many straight lines a step.
const LINES_PER_STEP: i64 = 4;
/// Keeps a birth that falls due exactly at a frame from being lost to rounding.
const HEAD_START: f64 = 1e-3;

#[derive(Clone, Copy, Default)]
struct Odometer {
    travelled: f64,
    births: u64,
}

impl Odometer {
    /// Follows `instance` from `from` to `to`, and tells `born` of each birth on the instance's clock.
    fn travel(
        &mut self,
        instance: &Instance,
        steps: Grid,
        [from, to]: [Time; 2],
        spacing: f64,
        born: &mut impl FnMut(Birth) -> Result<()>,
    ) -> Result<()> {
        if from >= to {
            return Ok(());
        }
        let lines = Grid { count: steps.count * LINES_PER_STEP, ..steps };
        let mut ends: Vec<_> = (lines.index(from) + 1..=lines.index(to)).map(|line| lines.time(line)).collect();
        ends.extend(instance.corners(from, to).into_iter().chain([to]));
        ends.sort();
        ends.dedup();
        let mut start = from;
        for end in ends {
            // Stopping a tick short leaves out any jump at the end.
            let last = end - Time::TICK;
            let length = f64::from(instance.position(start).distance(instance.position(last)));
            loop {
                let ahead = self.births as f64 * spacing - self.travelled - HEAD_START;
                if ahead > length {
                    break;
                }
                let time = start + (last - start).scaled(ahead.max(0.0) / length.max(1e-30)) - instance.start;
                let number = self.births as u32;
                born(Birth {
                    time,
                    id: instance.id.of(Purpose::Spacing).child(number),
                    turn: Ordinal { number, of: 0 },
                })?;
                self.births += 1;
            }
            self.travelled += length;
            start = end;
        }
        Ok(())
    }
}

/// What one layer's `spacing` keeps from window to window.
#[derive(Default)]
pub struct Spacer {
    /// How far each copy has travelled, by its serial number.
    odometers: HashMap<u64, Odometer>,
    /// In a loop: the births of one period.
    lap: Option<Vec<Birth>>,
}

impl Spacer {
    pub fn bytes(&self) -> usize {
        self.lap.as_deref().map_or(0, size_of_val)
    }

    /// Forgets the copies that are not among `instances`.
    pub fn keep_only(&mut self, instances: &[Instance]) {
        if !self.odometers.is_empty() {
            self.odometers =
                instances.iter().filter_map(|instance| self.odometers.remove_entry(&instance.serial)).collect();
        }
    }

    /// For a looping layer, works out the births of one period, spaced so that their number is whole. Returns whether
    /// that was still to do.
    pub fn measure_lap(&mut self, scene: &Scene, index: usize) -> Result<bool> {
        let (layer, schedule) = (&scene.layers[index], &scene.emitter(index).schedule);
        let (Some(spacing), Some(period), None) = (schedule.spacing, layer.placement.period, &self.lap) else {
            return Ok(false);
        };
        within_limit(scene.steps.index(period) as u64, limits::STEPS, || "the simulation steps in one loop".into())?;
        let instance = Instance::on_canvas(layer);
        let span = [schedule.start, schedule.stop].map(|time| time + instance.start);
        let mut survey = Odometer::default();
        survey.travel(&instance, scene.steps, span, f64::MAX, &mut |_| Ok(()))?;
        let count = (survey.travelled / spacing).round().max(1.0);
        within_limit(count as u64, limits::LIVE_PARTICLES, || format!("the births of {} in one loop", layer.label))?;

        let mut lap = Vec::new();
        let spacing = (survey.travelled / count).max(spacing / 2.0);
        Odometer::default().travel(&instance, scene.steps, span, spacing, &mut |birth| {
            lap.push(birth);
            Ok(())
        })?;
        lap.truncate(count as usize);
        self.lap = Some(lap);
        Ok(true)
    }

    /// Tells `born` of the births of one copy of a layer in `window`.
    pub fn births(
        &mut self,
        scene: &Scene,
        schedule: &Schedule,
        instance: &Instance,
        window: &Window,
        born: &mut impl FnMut(Birth) -> Result<()>,
    ) -> Result<()> {
        let Some(spacing) = schedule.spacing else { return Ok(()) };
        let (Some(lap), Some(period)) = (&self.lap, scene.period) else {
            let from = window.from.max(instance.start + schedule.start);
            let to = window.to.min(instance.start + schedule.stop).min(instance.end);
            return self.odometers.entry(instance.serial).or_default().travel(
                instance,
                scene.steps,
                [from, to],
                spacing,
                born,
            );
        };
        let (from, to) = (window.from - instance.start, window.to - instance.start);
        for base in (from.laps(period).0..=to.laps(period).0).map(|laps| period * laps) {
            let before = |time: Time| lap.partition_point(|birth| birth.time + base < time);
            lap[before(from)..before(to)]
                .iter()
                .try_for_each(|birth| born(Birth { time: birth.time + base, ..*birth }))?;
        }
        Ok(())
    }
}
