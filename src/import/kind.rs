//! Telling which engine a file is from.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::Value;

use super::{designer, json, pixi};
use crate::disk::decode_text;

/// Enough for an emitter's name, or for what comes before the root of an XML file.
const HEAD_BYTES: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Pex,
    Plist,
    Gdx,
    /// PixiJS's, or Particle Designer's.
    Json,
}

impl Kind {
    /// By how the file starts, since games name these as they like, and else by its name.
    pub fn of(path: &Path) -> Option<Self> {
        if extension(path) == "toml" {
            return None;
        }
        head(path).and_then(|head| Self::starting(&decode_text(&head))).or_else(|| Self::named(path))
    }

    pub fn named(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "pex" => Some(Self::Pex),
            "plist" => Some(Self::Plist),
            "p" | "emitter" => Some(Self::Gdx),
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    fn starting(head: &str) -> Option<Self> {
        let is_xml = head.trim_start().starts_with('<');
        if head.trim_start().lines().take(2).any(|line| line.trim() == "- Delay -") {
            Some(Self::Gdx)
        } else if is_xml && head.contains("<particleEmitterConfig") {
            Some(Self::Pex)
        } else if head.starts_with("bplist") || (is_xml && head.contains("<plist")) {
            Some(Self::Plist)
        } else {
            None
        }
    }

    /// Whether a file looks meant as a particle file of this kind. It may still be broken.
    pub fn claims(self, bytes: &[u8]) -> bool {
        let text = decode_text(bytes);
        let has = |key: &str| text.contains(&format!("\"{key}\""));
        match self {
            Self::Pex => true,
            Self::Plist => text.contains("maxParticles"),
            Self::Gdx => text.contains("- Emission -"),
            Self::Json => {
                ((has("lifetime") && has("frequency")) || (has("maxParticles") && has("particleLifespan")))
                    && json::parse(&text).ok().is_none_or(|document| emitter_in(&document).is_some())
            }
        }
    }
}

/// The emitter that a JSON file is, or holds under a name. One that holds several is a game's own catalogue.
pub fn emitter_in(document: &Value) -> Option<&Value> {
    let is_emitter = |config: &&Value| pixi::is_emitter(config) || designer::is_emitter(config);
    let mut members = document.as_object()?.values().filter(is_emitter);
    Some(document).filter(is_emitter).or_else(|| members.next().filter(|_| members.next().is_none()))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn head(path: &Path) -> Option<Vec<u8>> {
    // Opening a pipe or a device could block for ever.
    let file = path.is_file().then(|| File::open(path).ok())??;
    let mut head = Vec::with_capacity(HEAD_BYTES as usize);
    file.take(HEAD_BYTES).read_to_end(&mut head).ok().map(|_| head)
}
