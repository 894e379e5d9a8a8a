//! What a preview needs of an effect, to take it apart and to tune it.

use std::ops::Range;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::Effect;
use super::options::Options;
use super::origin::{Opened, Origin};
use crate::error::Result;
use crate::preset::{Changes, Draft};
use crate::scene::{Focus, places_of_maps};

/// The preset's own `layers`, and which of the canvas's steps have `maps`.
pub fn outline(Effect { scene, .. }: &Effect) -> Value {
    json!({ "layers": scene.branches, "maps": places_of_maps(&scene.post) })
}

/// The place of the layer that goes by `key` in the [`outline`].
pub fn find_layer(effect: &Effect, key: &str) -> Option<usize> {
    effect.scene.branches.iter().position(|branch| branch.key == key)
}

/// Makes the effect show a part of the layer at `place`, or with none, a part of the canvas.
pub fn focus(effect: &mut Effect, place: Option<usize>, focus: Focus) {
    effect.scene.focus(place, focus);
}

/// Leaves the effect only these of its frames.
pub fn narrow(effect: &mut Effect, frames: Range<u32>) {
    effect.timing.frames = frames;
}

/// A preset's variables, as they are written or as its variant has them.
pub fn variables(preset: &Path, options: &Options) -> Result<Map<String, Value>> {
    let origin = Origin::named(preset)?;
    if origin.foreign(options).is_some() {
        return Ok(Map::new());
    }
    let Opened { mut document, source, .. } = origin.open(options)?;
    let changes = Changes { assignments: &options.assignments(), variant: options.variant.as_deref() };
    let variables = Draft::read(&mut document, source, changes)?.variables;
    Ok(variables.0.into_iter().map(|(name, node)| (name.value, node.to_json())).collect())
}
