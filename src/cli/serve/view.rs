//! A preset as the page's controls have it.

use std::collections::HashSet;
use std::sync::Arc;

use fizgig::cli_support::{Focus, inspect, named_files};
use fizgig::{Clip, Effect, Error, Options, Result};

use crate::cli::interrupt::unless_interrupted;
use crate::cli::presets::Preset;

pub struct Query(Vec<(String, String)>);

impl Query {
    pub fn parse(text: &str) -> Self {
        Self(form_urlencoded::parse(text.as_bytes()).into_owned().collect())
    }

    fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(name, value)| name == key && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next()
    }

    pub fn number(&self, key: &str) -> Option<u32> {
        self.get(key)?.parse().ok()
    }

    /// `preset` in the variant that is chosen.
    pub fn variant_of(&self, preset: &Preset) -> Preset {
        let variant = self.get("variant").map(String::from).or(preset.options.variant.clone());
        Preset { options: Arc::new(Options { variant, ..Options::clone(&preset.options) }), ..preset.clone() }
    }

    pub fn load(&self, preset: &Preset) -> Result<Effect> {
        let mut effect = Effect::load(&preset.path, &self.options(&self.variant_of(preset))?)?;
        let layer = self.get("layer").map(|key| inspect::find_layer(&effect, key));
        let hidden: Vec<_> = self.all("hide").filter_map(|key| inspect::find_layer(&effect, key)).collect();
        hidden.into_iter().for_each(|place| effect.hide_layer(place));
        // An edit may have taken the layer away.
        if let Some(focus) = self.focus().filter(|_| layer != Some(None)) {
            inspect::focus(&mut effect, layer.flatten(), focus);
        }
        effect.watch(|_| unless_interrupted());
        Ok(effect)
    }

    fn focus(&self) -> Option<Focus> {
        match self.get("show")? {
            "solo" => Some(Focus::Solo),
            "alone" => Some(Focus::Alone),
            "mask" => Some(Focus::Mask),
            map => map.strip_prefix("map-")?.parse().ok().map(Focus::Map),
        }
    }

    fn options(&self, preset: &Preset) -> Result<Options> {
        let mut options = Options::clone(&preset.options);
        if let Some(seed) = self.get("seed") {
            let mistake =
                || Error::Usage(format!("a seed is a whole number from 0 to {}, and `{seed}` is not", u32::MAX));
            options.seed = Some(seed.trim().parse().map_err(|_| mistake())?);
        }
        if let Some(backdrop @ ("transparent" | "black" | "white")) = self.get("backdrop") {
            options.background = Some(backdrop.into());
        }
        let clips = [Clip::Intro, Clip::Loop, Clip::Outro];
        options.clip = clips.into_iter().find(|clip| self.get("clip") == Some(clip.name())).or(options.clip);
        options.set.extend(self.all("var").map(|assignment| format!("vars.{assignment}")));
        if options.set != preset.options.set {
            refuse_other_files(preset, &options)?;
        }
        Ok(options)
    }
}

/// Any program on this machine can ask the server, so a variable must not make it show a file that the preset does not.
fn refuse_other_files(preset: &Preset, changed: &Options) -> Result<()> {
    let own: HashSet<_> = named_files(&preset.path, &preset.options).into_iter().collect();
    if named_files(&preset.path, changed).iter().all(|file| own.contains(file)) {
        return Ok(());
    }
    Err(Error::Usage("the page cannot make a variable name another file; change it in the preset".into()))
}
