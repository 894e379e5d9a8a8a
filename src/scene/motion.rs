//! A layer's own position, angle and scale over time.

use glam::Vec2;

use super::Resolver;
use super::looping::{cannot_loop, laps_in};
use super::outline::Route;
use crate::math::{Ease, Key, Keys, Pose, Time, unit};
use crate::preset::layer::Common;
use crate::preset::number::Axes;
use crate::preset::{At, Span, motion as spec};

#[derive(Clone)]
pub enum Motion {
    Keys(Keys<Vec2>),
    Orbit { center: Vec2, radius: Keys<Axes>, phase: f64, progress: Progress },
    Path { route: Route, progress: Progress },
}

/// Laps made, over time.
#[derive(Clone)]
pub enum Progress {
    Steady { laps_per_second: f64 },
    Keys(Keys<f64>),
}

impl Progress {
    fn at(&self, seconds: f64) -> f64 {
        match self {
            Self::Steady { laps_per_second } => seconds * laps_per_second,
            Self::Keys(keys) => keys.at(seconds),
        }
    }

    fn key_times(&self) -> Vec<f64> {
        if let Self::Keys(keys) = self { keys.places().collect() } else { Vec::new() }
    }
}

impl Motion {
    pub fn at(&self, seconds: f64) -> Vec2 {
        match self {
            Self::Keys(keys) => keys.at(seconds),
            Self::Orbit { center, radius, phase, progress } => {
                let laps = progress.at(seconds) + phase;
                center + radius.at(seconds).0 * unit(((laps - laps as i64 as f64) * 360.0) as f32)
            }
            Self::Path { route, progress } => route.at(progress.at(seconds)).0,
        }
    }

    /// The seconds at which the motion may jump or turn sharply.
    fn corners(&self) -> Vec<f64> {
        match self {
            Self::Keys(keys) => keys.places().collect(),
            Self::Orbit { radius, progress, .. } => radius.places().chain(progress.key_times()).collect(),
            Self::Path { route, progress } => progress.key_times().into_iter().chain(leaps(route, progress)).collect(),
        }
    }
}

/// The seconds at which `progress` carries a motion from one contour of `route` to another.
fn leaps(route: &Route, progress: &Progress) -> Vec<f64> {
    const LOOKS_BETWEEN_KEYS: i64 = 64;
    let contour = |time: Time| route.gaps.partition_point(|&gap| gap <= progress.at(time.seconds()));
    let keys: Vec<_> = progress.key_times().into_iter().map(Time::from_seconds).collect();
    let mut found = Vec::new();
    for pair in keys.windows(2).filter(|_| !route.gaps.is_empty()) {
        let look = |nth: i64| pair[0] + (pair[1] - pair[0]).scaled(nth as f64 / LOOKS_BETWEEN_KEYS as f64);
        let mut spans: Vec<_> = (0..LOOKS_BETWEEN_KEYS).map(|nth| (look(nth), look(nth + 1))).collect();
        while let Some((early, late)) = spans.pop() {
            let middle = early + (late - early).scaled(0.5);
            match contour(early) == contour(late) {
                true => {}
                false if late - early <= Time::TICK => found.push(late.seconds()),
                false => spans.extend([(early, middle), (middle, late)]),
            }
        }
    }
    found
}

#[derive(Clone)]
pub struct Transform {
    motion: Motion,
    angle: Keys<f64>,
    scale: Keys<Axes>,
}

impl Transform {
    pub fn at(&self, time: Time) -> Pose {
        let seconds = time.seconds();
        Pose::new(self.motion.at(seconds), self.angle.at(seconds) as f32, self.scale.at(seconds).0)
    }

    pub fn position(&self, time: Time) -> Vec2 {
        self.motion.at(time.seconds())
    }

    pub fn stays_put(&self) -> bool {
        matches!(&self.motion, Motion::Keys(keys) if keys.is_constant())
    }

    pub fn is_still(&self) -> bool {
        self.stays_put() && self.angle.is_constant() && self.scale.is_constant()
    }

    /// The times at which what this carries may jump or turn sharply.
    pub fn corners(&self) -> impl Iterator<Item = Time> {
        self.motion.corners().into_iter().chain(self.angle.places()).chain(self.scale.places()).map(Time::from_seconds)
    }

    pub fn largest_scale(&self) -> f32 {
        self.scale.values().map(|Axes(scale)| scale.abs().max_element()).fold(0.0, f32::max)
    }
}

impl Resolver<'_> {
    pub(super) fn transform(&mut self, common: &Common, home: Vec2, period: Option<Time>, span: Span) -> Transform {
        let motion = self.motion(common.position.as_ref(), home, period, span);
        Transform { motion, angle: common.angle.clone(), scale: common.scale.clone() }
    }

    /// `home` stands for a motion that is not given.
    pub(super) fn motion(
        &mut self,
        motion: Option<&spec::Motion>,
        home: Vec2,
        period: Option<Time>,
        span: Span,
    ) -> Motion {
        let still = Motion::Keys(Keys::constant(home));
        match motion {
            None => still,
            Some(spec::Motion::Keys(keys)) => Motion::Keys(keys.clone()),
            Some(spec::Motion::Orbit(orbit)) => Motion::Orbit {
                center: orbit.orbit,
                radius: orbit.radius.clone(),
                phase: orbit.phase / 360.0,
                progress: self.progress(&orbit.period, &orbit.progress, period, "this orbit", "period"),
            },
            Some(spec::Motion::Path(travel)) => {
                let outline = self.outline(&travel.path, span);
                let Some(outline) = self.attempt(outline) else { return still };
                let route = Route::new(&outline);
                let progress = match &travel.duration {
                    Some(duration) if !route.is_loop => {
                        let key = |at, value| Key { at, value, ease: Ease::Linear };
                        Progress::Keys(Keys(vec![key(0.0, 0.0), key(duration.value, 1.0)]))
                    }
                    _ => self.progress(&travel.duration, &travel.progress, period, "this closed path", "duration"),
                };
                Motion::Path { route, progress }
            }
        }
    }

    fn progress(
        &mut self,
        lap: &Option<At<f64>>,
        keys: &Option<Keys<f64>>,
        period: Option<Time>,
        what: &str,
        key: &str,
    ) -> Progress {
        let Some(lap) = lap else { return Progress::Keys(keys.clone().unwrap_or(Keys::constant(0.0))) };
        let fitted = period.and_then(|period| {
            let laps = laps_in(period, lap.value)
                .map_err(|fits| cannot_loop(lap.span, what, key, fits.into_iter().map(|fit| fit.copysign(lap.value))));
            Some(self.attempt(laps)?.copysign(lap.value) / period.seconds())
        });
        Progress::Steady { laps_per_second: fitted.unwrap_or(1.0 / lap.value) }
    }
}
