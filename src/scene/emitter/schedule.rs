//! When a layer's rate and bursts give birth.

use crate::diagnostics::At;
use crate::error::Result;
use crate::math::random::{Id, Purpose};
use crate::math::{Ease, Keys, Mix, Time};
use crate::preset;
use crate::preset::{Particles, Range};
use crate::scene::animation::{Ordinal, cannot_loop, laps_in};
use crate::scene::context::LayerContext;
use crate::scene::hierarchy::Host;

#[derive(Clone, Copy)]
pub struct Birth {
    /// On the layer's clock.
    pub time: Time,
    pub id: Id,
    pub turn: Ordinal,
}

pub struct Schedule {
    /// Births happen from `start` until just before `stop`. In a loop, both lie within the period.
    pub start: Time,
    pub stop: Time,
    pub spacing: Option<f64>,
    period: Option<Time>,
    flow: Vec<Flow>,
    /// In a loop: the whole number of births in a period, and how much of the rate's integral each takes.
    per_lap: (i64, f64),
    bursts: Vec<Burst>,
}

/// A stretch of time over which the rate changes steadily.
struct Flow {
    start: f64,
    rate: f64,
    slope: f64,
    /// The rate's integral up to `start`.
    before: f64,
}

struct Burst {
    time: Range,
    count: Range,
    every: f64,
    times: i64,
}

impl Schedule {
    pub fn new(particles: &Particles, context: &LayerContext) -> Self {
        let period = context.placement.period;
        let (start, stop) = context.window(particles.start, &particles.stop, particles.prewarm);
        let mut schedule = Schedule {
            start,
            stop,
            spacing: particles.spacing.as_ref().map(|spacing| spacing.value),
            period,
            flow: particles
                .rate
                .as_ref()
                .map_or(Vec::new(), |rate| flows(rate, start.seconds(), context.canvas.duration)),
            per_lap: (i64::MAX, 1.0),
            bursts: particles.bursts.iter().map(|burst| Burst::new(burst, context)).collect(),
        };
        if period.is_some() && !schedule.flow.is_empty() {
            let total = schedule.integral(stop.max(start).seconds());
            let count = total.round().max(1.0);
            schedule.per_lap = if total > 0.0 { (count as i64, total / count) } else { (0, 1.0) };
        }
        if context.flawed {
            return schedule;
        }
        if particles.rate.is_none() && particles.spacing.is_none() && particles.bursts.is_empty() {
            context.problems.report(
                context.span.problem("nothing is born in this layer").help("give it a `rate`, `bursts` or `spacing`"),
            );
        } else if context.placement.host == Host::Events && schedule.end() == Time::NEVER {
            let problem = context.span.problem("a layer that deaths or collisions fire must come to an end");
            context.problems.report(problem.help("use `bursts`, or give it a `stop`"));
        }
        schedule
    }

    /// Calls `born` for each birth of the copy `id` from `from` until just before `to`.
    pub fn births(&self, id: Id, from: Time, to: Time, born: &mut impl FnMut(Birth) -> Result<()>) -> Result<()> {
        let Some(period) = self.period else {
            self.flow_births(id, from, to, born)?;
            return self.burst_births(id, from, to, born);
        };
        // A burst may be set for later than the period, and then belongs to an earlier lap.
        for lap in (from - self.last_burst()).laps(period).0..=to.laps(period).0 {
            let base = period * lap;
            let mut born = |birth: Birth| born(Birth { time: birth.time + base, ..birth });
            self.flow_births(id, from - base, to - base, &mut born)?;
            self.burst_births(id, from - base, to - base, &mut born)?;
        }
        Ok(())
    }

    /// About how many repeats of its bursts [`Self::births`] tries, to find those within a `span` of time.
    pub fn search_cost(&self, span: Time) -> u64 {
        let repeats = |burst: &Burst| {
            let in_reach = (burst.time.high - burst.time.low + span.seconds()) / burst.every;
            (in_reach as u64 + 1).min(burst.times as u64)
        };
        let laps = self.period.map_or(1, |period| (self.last_burst() + span).laps(period).0 as u64 + 1);
        self.bursts.iter().map(repeats).fold(0, u64::saturating_add).saturating_mul(laps)
    }

    /// About how many births the rate has given by `time`, counted from any fixed instant.
    pub fn flowed(&self, time: Time) -> f64 {
        if self.flow.is_empty() || self.start >= self.stop {
            return 0.0;
        }
        let (laps, phase) = self.period.map_or((0, time), |period| time.laps(period));
        let (per_lap, share) = self.per_lap;
        laps as f64 * per_lap as f64 + self.integral(phase.clamp(self.start, self.stop).seconds()) / share
    }

    fn last_burst(&self) -> Time {
        let last = |burst: &Burst| Time::from_seconds(burst.time.high + burst.every * (burst.times - 1) as f64);
        self.bursts.iter().map(last).fold(Time::ZERO, Time::max)
    }

    /// A time after the last birth.
    pub fn end(&self) -> Time {
        let streams = !self.flow.is_empty() || self.spacing.is_some();
        if streams { self.stop } else { self.stop.min(self.last_burst() + Time::TICK) }
    }

    fn flow_births(&self, id: Id, from: Time, to: Time, born: &mut impl FnMut(Birth) -> Result<()>) -> Result<()> {
        let (from, to) = (from.max(self.start), to.min(self.stop));
        if self.flow.is_empty() || from >= to {
            return Ok(());
        }
        let (id, (most, share)) = (id.of(Purpose::Rate), self.per_lap);
        let first = (self.integral(from.seconds()) / share) as i64 - 1;
        for number in first.max(0)..most {
            match self.time_of(number as f64 * share) {
                time if time >= to => break,
                time if time >= from => {
                    born(Birth { time, id: id.child(number as u32), turn: Ordinal { number: number as u32, of: 0 } })?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn integral(&self, seconds: f64) -> f64 {
        let flow = &self.flow[self.flow[1..].partition_point(|flow| flow.start <= seconds)];
        let elapsed = seconds - flow.start;
        flow.before + (flow.rate + 0.5 * flow.slope * elapsed) * elapsed
    }

    /// The last time at which the integral is `amount`, so that nothing is born while the rate is 0.
    fn time_of(&self, amount: f64) -> Time {
        let flow = &self.flow[self.flow[1..].partition_point(|flow| flow.before <= amount + 1e-9)];
        let left = (amount - flow.before).max(0.0);
        let rate_then = (flow.rate * flow.rate + 2.0 * flow.slope * left).max(0.0).sqrt();
        match flow.rate + rate_then {
            0.0 if flow.slope > 0.0 => Time::from_seconds(flow.start),
            0.0 => Time::NEVER,
            rates => Time::from_seconds(flow.start + 2.0 * left / rates),
        }
    }

    fn burst_births(&self, id: Id, from: Time, to: Time, born: &mut impl FnMut(Birth) -> Result<()>) -> Result<()> {
        for (index, burst) in self.bursts.iter().enumerate() {
            let repeat_at = |seconds: f64| ((seconds / burst.every) as i64).clamp(0, burst.times - 1);
            for repeat in repeat_at(from.seconds() - burst.time.high)..=repeat_at(to.seconds() - burst.time.low + 1e-6)
            {
                let id = id.of(Purpose::Burst).child(index as u32).child(repeat as u32);
                let time = Time::from_seconds(burst.time.at(id.unit(Purpose::BurstTime)) + burst.every * repeat as f64);
                if !(from..to).contains(&time) || !(self.start..self.stop).contains(&time.phase(self.period)) {
                    continue;
                }
                let (least, most) = (burst.count.low.round() as u32, burst.count.high.round() as u32);
                let of = least + id.pick(Purpose::BurstCount, (most - least + 1) as usize) as u32;
                (0..of).try_for_each(|number| {
                    born(Birth { time, id: id.of(Purpose::Burst).child(number), turn: Ordinal { number, of } })
                })?;
            }
        }
        Ok(())
    }
}

/// Times from `start` to `end` that are close enough to follow the wiggles of `rate`.
fn wiggle_samples(rate: &Keys<f64>, start: f64, end: f64) -> impl Iterator<Item = f64> {
    const PER_VALUE: f64 = 4.0;
    const MOST: f64 = 4096.0;
    let per_second = rate.wiggles.iter().map(|wiggle| wiggle.rate * PER_VALUE).fold(0.0, f64::max);
    (1..=((end - start) * per_second).ceil().min(MOST) as u32).map(move |nth| start + f64::from(nth) / per_second)
}

/// `rate` from `start` on, as straight pieces. After the `duration` it no longer wiggles.
fn flows(rate: &Keys<f64>, start: f64, duration: f64) -> Vec<Flow> {
    const PIECES_PER_EASE: u32 = 32;
    let mut times = vec![start];
    for pair in rate.list.windows(2) {
        let pieces = if matches!(pair[1].ease, Ease::Linear | Ease::Step) { 1 } else { PIECES_PER_EASE };
        times.extend((0..pieces).map(|piece| pair[0].at.mix(pair[1].at, f64::from(piece) / f64::from(pieces))));
        times.push(pair[1].at);
    }
    times.extend(wiggle_samples(rate, start, duration));
    times.retain(|&time| time >= start);
    times.sort_by(f64::total_cmp);
    times.dedup();
    let mut before = 0.0;
    let flows = times.iter().enumerate().map(|(index, &start)| {
        let length = times.get(index + 1).map_or(0.0, |end| end - start);
        // Measuring at the middle keeps clear of a jump at the end.
        let (rate, middle) = (rate.at(start).max(0.0), rate.at(start + length / 2.0).max(0.0));
        let slope = if length > 0.0 { (2.0 * (middle - rate)).max(-rate) / length } else { 0.0 };
        let flow = Flow { start, rate, slope, before };
        before += (rate + 0.5 * slope * length) * length;
        flow
    });
    flows.collect()
}

impl Burst {
    fn new(burst: &At<preset::Burst>, context: &LayerContext) -> Self {
        let (span, period) = (burst.span, context.placement.period);
        let (every, times) = match (burst.every, burst.times, period) {
            (None, times, _) => {
                if times.is_some() {
                    context.problems.report(span.problem("`times` needs `every`, the seconds between repeats"));
                }
                (1.0, 1)
            }
            (Some(every), Some(times), _) => (every, times.into()),
            (Some(every), None, None) => (every, i64::MAX),
            (Some(every), None, Some(period)) => {
                let laps =
                    laps_in(period, every).map_err(|fits| cannot_loop(span, "this repeating burst", "every", fits));
                context.problems.attempt(laps).map_or((every, 1), |laps| (period.seconds() / laps, laps as i64))
            }
        };
        // Each lap that a burst may lie ahead is searched for births at every step.
        let last = burst.time.high + every * (times - 1) as f64;
        if period.is_some_and(|period| burst.time.low < 0.0 || last > 100.0 * period.seconds()) {
            context
                .problems
                .report(span.problem("in a loop, a burst fires between time 0 and the limit of 100 periods"));
        }
        Self { time: burst.time, count: burst.count, every, times }
    }
}
