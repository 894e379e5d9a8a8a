//! What a layer is resolved against.

use super::clips::Clips;
use super::hierarchy::{Hierarchy, Host, Placement};
use super::paint::{Seeds, TextureLoader};
use super::path::PathLoader;
use crate::diagnostics::{At, Problems, Span};
use crate::math::Time;

/// What all layers take from the canvas.
#[derive(Clone, Copy)]
pub struct CanvasContext {
    /// Pixels drawn per canvas unit.
    pub scale: f32,
    /// The most that the camera magnifies.
    pub zoom: f32,
    pub pixel_art: bool,
    pub period: Option<Time>,
    pub duration: f64,
    pub clips: Clips,
}

/// One layer's place in the preset.
#[derive(Clone, Copy)]
pub struct LayerContext<'a> {
    pub canvas: CanvasContext,
    pub hierarchy: &'a Hierarchy<'a>,
    pub index: usize,
    pub scope: usize,
    pub seeds: Seeds,
    pub placement: &'a Placement,
    /// The most that the layer and its ancestors magnify it.
    pub largest_scale: f32,
    pub span: Span,
    /// One of its keys had a mistake, so checks that compare keys would mislead.
    pub flawed: bool,
    pub problems: &'a Problems,
}

/// What layers load. Each kind has a limit for the whole preset.
pub struct Assets<'a> {
    pub textures: TextureLoader<'a>,
    pub paths: PathLoader,
}

impl LayerContext<'_> {
    /// When the layer starts and stops, on its own clock.
    pub fn window(&self, start: Option<f64>, stop: &Option<At<f64>>, prewarm: f64) -> (Time, Time) {
        if let (Some(start), Some(stop)) = (start, stop)
            && stop.value < start
        {
            self.problems.report(stop.span.problem("`stop` is before `start`"));
        }
        // Thirds and the like may be written a little long.
        let is_beyond = |seconds: f64| self.placement.period.is_some_and(|period| seconds > period.seconds() * 1.002);
        if start.is_some_and(is_beyond) || stop.as_ref().is_some_and(|stop| is_beyond(stop.value)) {
            let problem = stop
                .as_ref()
                .map_or(self.span, |stop| stop.span)
                .problem("in a loop, `start` and `stop` lie within the duration");
            self.problems.report(problem.help("`delay` shifts a layer round the loop, and so across its seam"));
        }
        let is_on_canvas = self.placement.host == Host::Canvas;
        // An included effect cannot know that it is carried.
        if prewarm > 0.0 && !is_on_canvas && self.scope == 0 {
            self.problems.report(
                self.span.problem("a layer that particles carry or trigger starts with them, so it takes no `prewarm`"),
            );
        }
        let earliest = if self.placement.period.is_some() || !is_on_canvas { 0.0 } else { -prewarm };
        let latest = self.placement.period.unwrap_or(Time::NEVER);
        let start = Time::from_seconds(start.map_or(earliest, |start| start.max(earliest)));
        (start.min(latest), stop.as_ref().map_or(latest, |stop| Time::from_seconds(stop.value).min(latest)))
    }
}
