//! What the server answers at each path.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use fizgig::cli_support::inspect;
use fizgig::{Effect, Export, Format, Frame, Manifest, Options, Result};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::view::Query;
use crate::cli::flags::with_flags;
use crate::cli::pages;
use crate::cli::presets::{self, Preset, with_slashes};
use crate::cli::variants;
use crate::cli::watch::{self, Watch};

/// A question about changes is answered after this long even if there are none.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const MOST_FRAMES_A_REQUEST: u32 = 16;

const SCRIPTS: [(&str, &str); 6] = [
    ("/main.js", include_str!("page/main.js")),
    ("/dom.js", include_str!("page/dom.js")),
    ("/layers.js", include_str!("page/layers.js")),
    ("/player.js", include_str!("page/player.js")),
    ("/variables.js", include_str!("page/variables.js")),
    ("/view.js", include_str!("page/view.js")),
];

pub struct Reply {
    pub status: u16,
    pub media_type: &'static str,
    pub body: Vec<u8>,
}

impl Reply {
    fn new(media_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, media_type, body: body.into() }
    }

    fn json(value: &Value) -> Self {
        Self::new("application/json", value.to_string())
    }

    pub fn refusal(status: u16, why: impl ToString) -> Self {
        Self { status, ..Self::new("text/plain; charset=utf-8", with_flags(&why.to_string())) }
    }

    pub fn not_found() -> Self {
        Self::refusal(404, "there is no such page")
    }
}

pub struct Site {
    arguments: Vec<PathBuf>,
    options: Options,
    /// As last found, each with what the page calls it. A request can name nothing else.
    listed: Mutex<Vec<(String, Preset)>>,
}

impl Site {
    pub fn new(arguments: Vec<PathBuf>, options: Options) -> Self {
        Self { arguments, options, listed: Mutex::default() }
    }

    pub fn reply(&self, path: &str, query: &Query) -> Reply {
        if let Some((_, script)) = SCRIPTS.iter().find(|(name, _)| *name == path) {
            return Reply::new("text/javascript; charset=utf-8", *script);
        }
        let outcome = match (path, query.get("preset").and_then(|id| self.preset(id))) {
            ("/", _) => Ok(Reply::new("text/html; charset=utf-8", pages::preview())),
            ("/presets", _) => self.list().map(|ids| Reply::json(&ids.into())),
            ("/state", Some(preset)) => Ok(state(&query.variant_of(&preset), query.get("after"))),
            ("/frames", Some(preset)) => query.load(&preset).and_then(|effect| frames(effect, query)),
            ("/download", Some(preset)) => query.load(&preset).and_then(|effect| download(&effect, query)),
            _ => Ok(Reply::not_found()),
        };
        outcome.unwrap_or_else(|error| Reply::refusal(422, error))
    }

    /// Searches the arguments again.
    fn list(&self) -> Result<Vec<String>> {
        let mut presets = presets::find_any(&self.arguments, &self.options)?.presets;
        if self.options.variant.is_some() || self.options.clip.is_some() {
            let mut manifests = variants::manifests(&presets).into_iter();
            presets.retain(|preset| !variants::of(preset, manifests.next().flatten().as_ref()).is_empty());
        }
        let id =
            |preset: &Preset| with_slashes(&preset.name.with_file_name(preset.path.file_name().unwrap_or_default()));
        let ids: Vec<_> = presets.iter().map(id).collect();
        *self.listed.lock().expect("a list's methods do not panic") = ids.iter().cloned().zip(presets).collect();
        Ok(ids)
    }

    fn preset(&self, id: &str) -> Option<Preset> {
        let listed = || {
            let listed = self.listed.lock().expect("a list's methods do not panic");
            listed.iter().find(|(known, _)| known == id).map(|(_, preset)| preset.clone())
        };
        listed().or_else(|| self.list().ok().and_then(|_| listed()))
    }
}

/// Describes the preset, once it differs from the version that the page has.
fn state(preset: &Preset, known: Option<&str>) -> Reply {
    let (start, mut loaded) = (Instant::now(), preset.load());
    while known == Some(&watch::version(&loaded)) && start.elapsed() < LONGEST_WAIT {
        let mut watch = Watch::new(&loaded);
        while !watch.is_stale() && start.elapsed() < LONGEST_WAIT {
            std::thread::sleep(watch::INTERVAL);
        }
        loaded = preset.load();
    }
    let mut state =
        loaded.as_ref().map_or_else(|error| json!({ "error": with_flags(&error.to_string()) }), inspect::outline);
    if let Ok(Manifest { variants, clips, .. }) = Manifest::load(&preset.path, &preset.options) {
        state["variants"] = variants.into();
        state["clips"] = clips.into_iter().map(|clip| clip.name()).collect();
    }
    state["vars"] = inspect::variables(&preset.path, &preset.options).unwrap_or_default().into();
    state["warnings"] =
        loaded.as_ref().map_or(String::new(), |effect| with_flags(&effect.warnings().to_string())).into();
    state["version"] = watch::version(&loaded).into();
    Reply::json(&state)
}

/// The timing as JSON, and then PNG files. Each comes after its length in four bytes.
fn frames(mut effect: Effect, query: &Query) -> Result<Reply> {
    let all = effect.frames();
    let from = query.number("from").unwrap_or(0) % all.len() as u32;
    let count = query.number("count").unwrap_or(1).clamp(1, MOST_FRAMES_A_REQUEST);
    let timing = json!({ "first": all.start, "count": all.len(), "fps": effect.fps(), "from": from });
    inspect::narrow(&mut effect, all.start + from..all.end.min(all.start + from + count));
    let (mut parts, mut waiting) = (vec![timing.to_string().into_bytes()], Vec::new());
    let mut encode = |frames: &mut Vec<Frame>| parts.par_extend(frames.par_drain(..).map(|frame| frame.to_png()));
    effect.for_each_frame(|_, frame| {
        waiting.push(frame.clone());
        if waiting.len() == rayon::current_num_threads() {
            encode(&mut waiting);
        }
        Ok(())
    })?;
    encode(&mut waiting);
    let body = parts.into_iter().flat_map(|part| (part.len() as u32).to_be_bytes().into_iter().chain(part));
    Ok(Reply::new("application/octet-stream", body.collect::<Vec<_>>()))
}

fn download(effect: &Effect, query: &Query) -> Result<Reply> {
    let format = Format::of(format!("effect.{}", query.get("format").unwrap_or("gif")).as_ref());
    let frame = query.number("frame").filter(|_| format == Some(Format::Png));
    let mut body = Vec::new();
    effect.write(&mut body, &Export { format, frame, ..Export::default() })?;
    Ok(Reply::new("application/octet-stream", body))
}
