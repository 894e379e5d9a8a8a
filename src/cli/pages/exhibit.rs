//! One result in a gallery, with what its page needs to play it. A page on disk cannot read a sheet's metadata itself.

use std::path::{Path, PathBuf};

use fizgig::Effect;
use serde::Serialize;
use serde_json::{Value, json};

use crate::cli::presets::with_slashes;

#[derive(Serialize)]
pub struct Exhibit {
    name: String,
    /// Relative to the page. The first is what shows, unless there are `animations`.
    files: Vec<String>,
    /// As JSON.
    animations: Option<String>,
    error: Option<String>,
}

#[derive(Serialize)]
pub struct Animation {
    name: String,
    fps: f64,
    size: [f64; 2],
    frames: Vec<Frame>,
}

#[derive(Clone, Default, Serialize)]
struct Frame {
    /// Among the exhibit's files.
    file: usize,
    /// The part of that which it is, unless it is all.
    region: Option<[f64; 4]>,
    /// Where that goes in the whole frame.
    corner: [f64; 2],
    #[serde(skip)]
    whole: [f64; 2],
}

impl Exhibit {
    /// `files` lie in the gallery's `folder`.
    pub fn new(name: &Path, folder: &Path, files: &[PathBuf], animations: Option<Vec<Animation>>) -> Self {
        Self {
            name: with_slashes(name),
            files: files.iter().map(|file| with_slashes(file.strip_prefix(folder).unwrap_or(file))).collect(),
            animations: animations.filter(|all| !all.is_empty()).map(|all| json!(all).to_string()),
            error: None,
        }
    }

    pub fn failed(self, error: Option<String>) -> Self {
        Self { error, ..self }
    }
}

impl Animation {
    /// For a run of so many files, each a whole frame of `size`.
    pub fn of_files(effect: &Effect, size: [u32; 2], count: usize) -> Self {
        let frames = (0..count).map(|file| Frame { file, ..Frame::default() }).collect();
        Self { name: String::new(), fps: effect.fps(), size: size.map(f64::from), frames }
    }

    /// Those of the sheet whose first metadata is in `file`. The exhibit's files start with its pages.
    pub fn of_sheet(file: &Path) -> Option<Vec<Self>> {
        let text = std::fs::read_to_string(file).ok()?;
        serde_json::from_str(&text).map_or_else(|_| Self::of_godot(&text), |sheet| Self::of_json(&sheet))
    }

    fn new(name: &str, fps: f64, frames: Vec<Frame>) -> Option<Self> {
        Some(Self { name: name.into(), fps, size: frames.first()?.whole, frames })
    }

    fn of_json(sheet: &Value) -> Option<Vec<Self>> {
        let mut frames = Vec::new();
        for (file, page) in sheet["textures"].as_array()?.iter().enumerate() {
            for frame in page["frames"].as_array()? {
                let number = |table: &str, key: &str| frame[table][key].as_f64().unwrap_or(0.0);
                frames.push(Frame {
                    file,
                    region: Some(["x", "y", "w", "h"].map(|key| number("frame", key))),
                    corner: ["x", "y"].map(|key| number("spriteSourceSize", key)),
                    whole: ["w", "h"].map(|key| number("sourceSize", key)),
                });
            }
        }
        // Animations take the frames in order.
        let mut frames = frames.into_iter();
        let animation = |(name, own): (&String, &Value)| {
            Self::new(name, own["fps"].as_f64()?, frames.by_ref().take(own["frames"].as_array()?.len()).collect())
        };
        sheet["meta"]["animations"].as_object()?.iter().map(animation).collect()
    }

    fn of_godot(resource: &str) -> Option<Vec<Self>> {
        let (textures, animations) = resource.split_once("\n[resource]\n")?;
        let frame = |texture: &str| {
            let rect = |key| -> Option<[f64; 4]> {
                let numbers = between(texture, key, ")")?.split(", ").filter_map(|number| number.parse().ok());
                numbers.collect::<Vec<_>>().try_into().ok()
            };
            let (region, [left, top, wider, taller]) = (rect("region = Rect2(")?, rect("margin = Rect2(")?);
            let (file, whole) =
                (between(texture, "page_", "\"")?.parse().ok()?, [region[2] + wider, region[3] + taller]);
            Some(Frame { file, region: Some(region), corner: [left, top], whole })
        };
        let mut frames = textures.split("\n[sub_resource").skip(1).filter_map(frame);
        let animation = |text: &str| {
            let name: String = serde_json::from_str(between(text, "\n\"name\": &", ",\n")?).ok()?;
            let own = frames.by_ref().take(text.matches("\n{\"duration\"").count()).collect();
            Self::new(&name, between(text, "\n\"speed\": ", "\n")?.parse().ok()?, own)
        };
        animations.split("\n\"frames\": [").skip(1).map(animation).collect()
    }
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}
