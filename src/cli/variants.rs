//! From a preset to each of its variants.

use std::sync::Arc;

use fizgig::{Clip, Error, Manifest, Options, Result};
use rayon::prelude::*;

use super::presets::{Preset, with_suffix};

/// A preset that has a mistake has none. Loading it will report why.
pub fn manifests(presets: &[Preset]) -> Vec<Option<Manifest>> {
    presets.par_iter().map(|preset| Manifest::load(&preset.path, &preset.options).ok()).collect()
}

/// Those that its options ask for, or the preset itself. There is none if it lacks the variant or the clip that they name.
pub fn of(preset: &Preset, manifest: Option<&Manifest>) -> Vec<Preset> {
    let (Some(Manifest { variants, clips, .. }), options) = (manifest, &preset.options) else {
        return vec![preset.clone()];
    };
    let variant = |name: &String| Preset {
        name: with_suffix(&preset.name, &format!("-{name}")),
        options: Arc::new(Options { variant: Some(name.clone()), ..Options::clone(options) }),
        ..preset.clone()
    };
    match &options.variant {
        _ if options.clip.is_some_and(|clip| clip != Clip::Loop && !clips.contains(&clip)) => Vec::new(),
        None if variants.is_empty() => vec![preset.clone()],
        wanted => {
            variants.iter().filter(|name| wanted.as_ref().is_none_or(|wanted| wanted == *name)).map(variant).collect()
        }
    }
}

pub fn all(presets: &[Preset]) -> Result<Vec<Preset>> {
    let all: Vec<_> =
        presets.iter().zip(manifests(presets)).flat_map(|(preset, manifest)| of(preset, manifest.as_ref())).collect();
    if all.is_empty() { Err(none_matches(&presets[0])) } else { Ok(all) }
}

/// The complaint that no preset has the variant or the clip that is asked for, going by the `first`.
pub fn none_matches(first: &Preset) -> Error {
    let why = first.load().err().map_or("no preset has that variant and that clip".into(), |error| error.to_string());
    Error::Usage(format!("{}: {why}", first.path.display()))
}
