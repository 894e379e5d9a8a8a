//! A position over time.

use glam::Vec2;

use super::looping::{cannot_loop, laps_in};
use crate::diagnostics::{At, Problems, Span};
use crate::math::random::Id;
use crate::math::{Ease, Key, Keys, Time, Wiggle, unit};
use crate::preset;
use crate::scene::path::{PathLoader, PathMeasure};

#[derive(Clone)]
pub enum Motion {
    Keys(Keys<Vec2>),
    Orbit { center: Vec2, radius: Keys<Vec2>, phase: f64, progress: Progress },
    Path { route: PathMeasure, progress: Progress },
    Wiggle(Box<Motion>, Wiggle),
}

/// Laps made, over time.
#[derive(Clone)]
pub enum Progress {
    Steady { laps_per_second: f64 },
    Keys(Keys<f64>),
}

impl Progress {
    /// One lap in so many seconds, fitted to a loop's `period`. `what` and `key` name it in a complaint.
    fn steady(lap: &At<f64>, period: Option<Time>, [what, key]: [&str; 2], problems: &Problems) -> Self {
        let fitted = period.and_then(|period| {
            let laps = laps_in(period, lap.value)
                .map_err(|fits| cannot_loop(lap.span, what, key, fits.into_iter().map(|fit| fit.copysign(lap.value))));
            Some(problems.attempt(laps)?.copysign(lap.value) / period.seconds())
        });
        Self::Steady { laps_per_second: fitted.unwrap_or(1.0 / lap.value) }
    }

    fn keyed(keys: &Option<Keys<f64>>) -> Self {
        Self::Keys(keys.clone().unwrap_or(Keys::constant(0.0)))
    }

    fn at(&self, seconds: f64, copy: Id) -> f64 {
        match self {
            Self::Steady { laps_per_second } => seconds * laps_per_second,
            Self::Keys(keys) => keys.for_copy(seconds, copy),
        }
    }

    fn key_times(&self) -> Vec<f64> {
        if let Self::Keys(keys) = self { keys.places().collect() } else { Vec::new() }
    }
}

impl Motion {
    /// It stays at `home` if there is no `motion`, or that has a mistake. `span` is that of its layer.
    pub fn new(
        motion: Option<&preset::Motion>,
        (home, period): (Vec2, Option<Time>),
        span: Span,
        paths: &mut PathLoader,
        problems: &Problems,
    ) -> Self {
        let still = Self::Keys(Keys::constant(home));
        let Some(motion) = motion else { return still };
        match motion {
            preset::Motion::Wiggle(around, wiggle) => Self::Wiggle(
                Box::new(Self::new(around.as_deref(), (home, period), span, paths, problems)),
                wiggle.clone(),
            ),
            preset::Motion::Keys(keys) => Self::Keys(keys.clone()),
            preset::Motion::Orbit(orbit) => Self::Orbit {
                center: orbit.orbit,
                radius: orbit.radius.map(|axes| axes.0),
                phase: orbit.phase / 360.0,
                progress: match &orbit.period {
                    Some(lap) => Progress::steady(lap, period, ["this orbit", "period"], problems),
                    None => Progress::keyed(&orbit.progress),
                },
            },
            preset::Motion::Path(travel) => {
                let Some(path) = problems.attempt(paths.flatten(&travel.path, span)) else { return still };
                let route = PathMeasure::new(&path);
                let key = |at, value| Key { at, value, ease: Ease::Linear };
                let progress = match &travel.duration {
                    Some(lap) if route.is_loop => {
                        Progress::steady(lap, period, ["this closed path", "duration"], problems)
                    }
                    Some(duration) => Progress::Keys(Keys::new(vec![key(0.0, 0.0), key(duration.value, 1.0)])),
                    None => Progress::keyed(&travel.progress),
                };
                Self::Path { route, progress }
            }
        }
    }

    pub fn at(&self, seconds: f64) -> Vec2 {
        self.for_copy(seconds, Id::default())
    }

    /// Each `copy` wiggles in its own way.
    pub fn for_copy(&self, seconds: f64, copy: Id) -> Vec2 {
        match self {
            Self::Keys(keys) => keys.at(seconds),
            Self::Orbit { center, radius, phase, progress } => {
                let laps = progress.at(seconds, copy) + phase;
                center + radius.for_copy(seconds, copy) * unit(((laps - laps as i64 as f64) * 360.0) as f32)
            }
            Self::Path { route, progress } => route.at(progress.at(seconds, copy)).0,
            Self::Wiggle(around, wiggle) => around.for_copy(seconds, copy) + wiggle.at(seconds, copy),
        }
    }

    /// The seconds at which the motion may jump or turn sharply.
    pub fn corners(&self) -> Vec<f64> {
        match self {
            Self::Keys(keys) => keys.places().collect(),
            Self::Orbit { radius, progress, .. } => radius.places().chain(progress.key_times()).collect(),
            Self::Path { route, progress } => progress.key_times().into_iter().chain(leaps(route, progress)).collect(),
            Self::Wiggle(around, wiggle) => around.corners().into_iter().chain(wiggle.amount.places()).collect(),
        }
    }
}

/// The seconds at which `progress` carries a motion from one contour of `route` to another.
fn leaps(route: &PathMeasure, progress: &Progress) -> Vec<f64> {
    const LOOKS_BETWEEN_KEYS: i64 = 64;
    let contour = |time: Time| route.gaps.partition_point(|&gap| gap <= progress.at(time.seconds(), Id::default()));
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
