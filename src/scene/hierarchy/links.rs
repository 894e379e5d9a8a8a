//! What each layer adds to the placement of itself and of those beneath it.

use std::sync::Arc;

use glam::Vec2;

use super::graph::{Hierarchy, Host};
use crate::diagnostics::Problems;
use crate::math::Time;
use crate::math::random::Id;
use crate::scene::animation::{Motion, Transform};
use crate::scene::path::PathLoader;
use crate::style::Clip;

pub struct Link {
    pub transform: Transform,
    /// After its host's start, with the delays of the ancestors in between.
    pub delay: Time,
    /// The loop's, if its clock wraps with that.
    pub period: Option<Time>,
    pub id: Id,
    pub chance: f32,
}

/// One for each layer. `period` is that of the canvas's loop, and `start_of` tells when a clip starts.
pub fn links(
    hierarchy: &Hierarchy,
    (period, start_of): (Option<Time>, impl Fn(Option<Clip>) -> Time),
    paths: &mut PathLoader,
    problems: &Problems,
) -> Vec<Arc<Link>> {
    let links = hierarchy.layers.iter().enumerate().map(|(index, layer)| {
        let is_fired = hierarchy.triggered[index];
        if let (Some(parent), true) = (&layer.common.parent, is_fired) {
            problems.report(
                parent.span.problem(
                    "a layer that deaths or collisions fire appears where they happen, so it takes no `parent`",
                ),
            );
        }
        let home =
            if layer.common.parent.is_none() && !is_fired { hierarchy.scopes[layer.scope].center } else { Vec2::ZERO };
        let (clip, is_on_canvas) = (hierarchy.clip(index), hierarchy.host(index) == Host::Canvas);
        let period = period.filter(|_| is_on_canvas && clip.is_none());
        let motion = Motion::new(layer.common.position.as_ref(), (home, period), layer.span, paths, problems);
        Arc::new(Link {
            transform: Transform::new(motion, layer),
            delay: Time::from_seconds(hierarchy.delay(index)) + start_of(clip.filter(|_| is_on_canvas)),
            period,
            id: layer.id,
            chance: layer.common.chance,
        })
    });
    links.collect()
}
