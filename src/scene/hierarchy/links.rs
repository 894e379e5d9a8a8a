//! What each layer adds to the placement of itself and of those beneath it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec2;

use super::graph::{Hierarchy, Host};
use crate::diagnostics::Problems;
use crate::math::Time;
use crate::math::random::Id;
use crate::preset;
use crate::scene::animation::{Motion, Transform};
use crate::scene::path::PathLoader;

pub struct Link {
    pub transform: Transform,
    /// After its host's start, with the delays of the ancestors in between.
    pub delay: Time,
    pub id: Id,
    pub chance: f32,
}

/// One for each layer. `center` is the canvas's, and `period` its loop's.
pub fn links(
    hierarchy: &Hierarchy,
    seed: u32,
    (center, period): (Vec2, Option<Time>),
    paths: &mut PathLoader,
    problems: &Problems,
) -> Vec<Arc<Link>> {
    let links =
        hierarchy.layers.iter().zip(identities(hierarchy.layers)).enumerate().map(|(index, (layer, identity))| {
            let is_fired = hierarchy.triggered[index];
            if let (Some(parent), true) = (&layer.common.parent, is_fired) {
                problems.report(parent.span.problem(
                    "a layer that deaths or collisions fire appears where they happen, so it takes no `parent`",
                ));
            }
            let home = if hierarchy.parents[index].is_none() && !is_fired { center } else { Vec2::ZERO };
            let period = period.filter(|_| hierarchy.host(index) == Host::Canvas);
            let motion = Motion::new(layer.common.position.as_ref(), period, layer.span, paths, problems);
            Arc::new(Link {
                transform: Transform::new(motion.unwrap_or(Motion::still(home)), &layer.common),
                delay: Time::from_seconds(
                    hierarchy.below_host(index).map(|above| hierarchy.layers[above].common.delay).sum(),
                ),
                id: Id::from_bytes(format!("{seed} {identity}").as_bytes()),
                chance: layer.common.chance,
            })
        });
    links.collect()
}

/// The text that seeds each layer's randomness. Changing its form changes users' pictures.
fn identities(layers: &[preset::Layer]) -> impl Iterator<Item = String> {
    let mut unnamed = HashMap::new();
    layers.iter().map(move |layer| match (layer.common.seed, &layer.common.name) {
        (Some(seed), _) => format!("seed {seed}"),
        (None, Some(name)) => format!("name {}", name.value),
        (None, None) => {
            let word = layer.layer_type.seed_word();
            format!("{word} {}", unnamed.entry(word).and_modify(|count| *count += 1).or_insert(0))
        }
    })
}
