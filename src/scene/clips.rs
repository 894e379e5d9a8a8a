//! A loop's intro and outro. They lie on one line of time with it: the intro before 0, and the outro after one period.

use std::ops::Range;

use super::hierarchy::{Hierarchy, Host};
use crate::diagnostics::{At, Problems};
use crate::limits;
use crate::math::Time;
use crate::preset::{Burst, Canvas, ClipLength, Kind, Particles};
use crate::style::Clip;

/// Both lengths are 0 for a preset that has neither, and for its loop alone.
#[derive(Clone, Copy, Default)]
pub struct Clips {
    pub intro: Time,
    pub outro: Time,
    period: Time,
    /// The length of one of the preset's own frames.
    frame: Time,
}

/// What the clips make of one layer in one frame.
#[derive(Clone, Copy)]
pub struct Cue {
    /// A factor on a figure's opacity.
    pub fade: f32,
    /// A trail is laid only from the first of these until the second.
    pub laying: [Time; 2],
}

impl Cue {
    pub const WHOLE: Self = Self { fade: 1.0, laying: [Time::ALWAYS, Time::NEVER] };
}

impl Clips {
    pub fn new(canvas: &Canvas, period: Option<Time>, hierarchy: &Hierarchy, problems: &Problems) -> Self {
        for clip in
            hierarchy.layers.iter().filter(|layer| layer.scope == 0).filter_map(|layer| layer.common.clip.as_ref())
        {
            let problem = match clip.value {
                Clip::Intro if canvas.intro.is_off() => "the canvas has no `intro`",
                Clip::Outro if canvas.outro.is_off() => "the canvas has no `outro`",
                Clip::Loop => "a layer's `clip` is `intro` or `outro`; one with none runs in all three",
                _ => continue,
            };
            problems.report(clip.span.problem(problem));
        }
        let wanted = [&canvas.intro, &canvas.outro].into_iter().find(|length| !length.is_off());
        let (Some(period), Some(_)) = (period, wanted) else {
            wanted.inspect(|length| problems.report(length.span.problem("an intro or an outro needs `loop = true`")));
            return Self::default();
        };
        let frames_per_lap = (period.seconds() * canvas.fps + 1e-9).round().max(1.0);
        let (needs, frame) = (Needs::new(hierarchy), period.seconds() / frames_per_lap);
        let length = |given: &At<ClipLength>, clip: Clip, least: f64| {
            let whole = |seconds: f64| (seconds / frame - 1e-6).ceil().max(1.0);
            let frames = match given.value {
                ClipLength::Off => 0.0,
                // An outro ends on an empty frame.
                ClipLength::AsNeeded => {
                    whole(needs.of(None).max(least).max(needs.of(Some(clip)))) + f64::from(clip == Clip::Outro)
                }
                ClipLength::Seconds(seconds) if seconds + 1e-9 >= least => (seconds / frame).round().max(whole(least)),
                ClipLength::Seconds(_) => {
                    let problem = given
                        .span
                        .problem("this intro is too short: the loop starts with things that are older than that");
                    problems.report(
                        problem.help(format!("`intro = {}` or `intro = true` would do", (least * 1e3).ceil() / 1e3)),
                    );
                    0.0
                }
            };
            if frames > limits::FRAMES.into() {
                problems
                    .report(given.span.problem(format!("this is more than the limit of {} frames", limits::FRAMES)));
            }
            period.scaled(frames / frames_per_lap)
        };
        let intro = length(&canvas.intro, Clip::Intro, needs.of(None) + canvas.shutter + held_back(hierarchy));
        Self { intro, outro: length(&canvas.outro, Clip::Outro, 0.0), period, frame: Time::from_seconds(frame) }
    }

    /// When the clock of a layer with this `clip` starts.
    pub fn start(&self, clip: Option<Clip>) -> Time {
        match clip {
            Some(Clip::Intro) => Time::ZERO - self.intro,
            Some(Clip::Outro) => self.period,
            _ => Time::ZERO,
        }
    }

    /// When a layer on the canvas that has this `clip` may give birth.
    pub fn births(&self, clip: Option<Clip>) -> Range<Time> {
        let or_else =
            |length: Time, time: Time, otherwise: Time| if length > Time::ZERO { time + Time::TICK } else { otherwise };
        match clip {
            Some(Clip::Intro) => Time::ZERO - self.intro..Time::ZERO,
            Some(_) => self.period..self.period + self.outro,
            None => {
                or_else(self.intro, Time::ZERO - self.intro, Time::ALWAYS)
                    ..or_else(self.outro, self.period, Time::NEVER)
            }
        }
    }

    /// For a layer with this `clip` in the frame at `time`, unless it does not show there.
    ///
    /// The frames at 0 and at the period are the loop's own, which makes both joins exact.
    pub fn cue(&self, clip: Option<Clip>, time: Time) -> Option<Cue> {
        let share = |part: Time, of: Time| (part.age() / of.max(Time::TICK).age()).clamp(0.0, 1.0);
        let (now, cue) = if self.intro > Time::ZERO && time < Time::ZERO {
            (
                Clip::Intro,
                Cue { fade: share(time + self.intro, self.intro), laying: [Time::ZERO - self.intro, Time::NEVER] },
            )
        } else if self.outro > Time::ZERO && time > self.period {
            (
                Clip::Outro,
                Cue {
                    fade: 1.0 - share(time - self.period, self.outro - self.frame),
                    laying: [Time::ALWAYS, self.period],
                },
            )
        } else {
            (Clip::Loop, Cue::WHOLE)
        };
        clip.map_or(Some(cue), |clip| (clip == now).then_some(Cue::WHOLE))
    }
}

/// How long before 0 the instant may lie that a layer with `fps` shows then.
fn held_back(hierarchy: &Hierarchy) -> f64 {
    let of_layer = |index: usize| {
        let (holds, delays) = hierarchy
            .lineage(index)
            .map(|above| &hierarchy.layers[above].common)
            .fold((0.0, 0.0), |(holds, delays), common| {
                (holds + common.fps.map_or(0.0, f64::recip), delays + common.delay)
            });
        if delays > 0.0 { holds } else { 0.0 }
    };
    (0..hierarchy.layers.len()).map(of_layer).fold(0.0, f64::max)
}

/// For each layer, the seconds after a birth, or the laying of a point, that anything can show which stems from it.
struct Needs<'a> {
    hierarchy: &'a Hierarchy<'a>,
    afterglows: Vec<f64>,
}

impl<'a> Needs<'a> {
    fn new(hierarchy: &'a Hierarchy<'a>) -> Self {
        // Until a layer's turn comes, this holds only what outlasts its particles' deaths.
        let mut needs = Self { hierarchy, afterglows: vec![0.0; hierarchy.layers.len()] };
        for &index in hierarchy.order.iter().rev().filter(|&&index| hierarchy.is_enabled(index)) {
            let layer = &hierarchy.layers[index];
            needs.afterglows[index] = match &layer.kind {
                Kind::Trail(trail, source) if source.path.is_none() => trail.lifetime,
                Kind::Particles(particles) => {
                    let fired = particles
                        .on_death
                        .iter()
                        .chain(&particles.on_collide)
                        .filter_map(|name| hierarchy.named(layer.scope, name));
                    let dragged = layer.dragged_trail().map(|trail| trail.lifetime);
                    let after_death = fired
                        .map(|fired| needs.until_gone(fired))
                        .chain(dragged)
                        .fold(needs.afterglows[index], f64::max);
                    particles.lifetime.high * particles.lifetime_scale.values().fold(0.0, f64::max) + after_death
                }
                _ => 0.0,
            };
            if let Some(carrier) = hierarchy.carrier(index) {
                needs.afterglows[carrier] = needs.afterglows[carrier].max(needs.afterglows[index]);
            }
        }
        needs
    }

    /// From the start of a layer's host. One that never stops is given the time to get going.
    fn until_gone(&self, index: usize) -> f64 {
        let end = match &self.hierarchy.layers[index].kind {
            Kind::Particles(particles) => last_birth(particles),
            Kind::Trail(_, source) => source.stop.as_ref().map(|stop| stop.value),
            _ => None,
        };
        self.hierarchy.delay(index) + end.unwrap_or(0.0) + self.afterglows[index]
    }

    /// The longest of the layers on the canvas that have this `clip`.
    fn of(&self, clip: Option<Clip>) -> f64 {
        let is_one = |&index: &usize| self.hierarchy.host(index) == Host::Canvas && self.hierarchy.clip(index) == clip;
        let need = |index: usize| if clip.is_some() { self.until_gone(index) } else { self.afterglows[index] };
        (0..self.afterglows.len()).filter(is_one).map(need).fold(0.0, f64::max)
    }
}

fn last_birth(particles: &Particles) -> Option<f64> {
    let last_of = |burst: &At<Burst>| {
        Some(burst.time.high + burst.every.map_or(Some(0.0), |every| Some(every * f64::from(burst.times? - 1)))?)
    };
    let streams = particles.rate.is_some() || particles.spacing.is_some();
    let of_bursts =
        particles.bursts.iter().try_fold(0.0, |last: f64, burst| Some(last.max(last_of(burst)?))).filter(|_| !streams);
    of_bursts.into_iter().chain(particles.stop.as_ref().map(|stop| stop.value)).reduce(f64::min)
}
