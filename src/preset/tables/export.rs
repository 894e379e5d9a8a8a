//! The `[[export]]` tables.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::canvas::FPS;
use crate::diagnostics::At;
use crate::limits;
use crate::picture::Format;
use crate::preset::read::{Bounds, Describer, POSITIVE, Read, Reader, Reading, SEED, choice, schema, table};
use crate::preset::source::{Node, check_name_part};
use crate::style::Clip;

const BYTE: Bounds = Bounds::new(0.0, 255.0);
const FRAME: Bounds = Bounds::new(0.0, limits::FRAMES as f64);

choice! {
    Format as "format" {
        Gif = "gif", Apng = "apng", Webp = "webp", Mp4 = "mp4", Webm = "webm", Mov = "mov", Png = "png",
        Sheet = "sheet", Contact = "contact", Raw = "raw",
    }
}

choice! {
    Clip as "clip" { Intro = "intro", Loop = "loop", Outro = "outro" }
}

table! {
    pub struct Export {
        /// The kind of output. Default `gif`, or with `frame` `png`.
        format: Option<Format> = None;
        /// Goes after the name of each file.
        suffix: Suffix = Suffix(String::new());
        /// Only this variant.
        variant: Option<At<String>> = None;
        /// Only the `intro`, the `loop` or the `outro`.
        clip: Option<Clip> = None;
        /// Only this frame, counted from 0.
        frame: Option<u32> = None => FRAME;
        /// This many frames, whatever the duration.
        frames: Option<u32> = None => FRAME;
        /// Only these frames, as in `"0..50"`.
        range: Option<FrameRange> = None;
        /// Frames a second; the duration stays.
        fps: Option<f64> = None => FPS;
        /// The same effect at this many times the resolution.
        scale: Option<f64> = None => POSITIVE;
        /// Another take of the same effect.
        seed: Option<u32> = None => SEED;
        /// A colour or a paint, as text, or `"transparent"`.
        background: Option<String> = None;
        /// Changes to single values, as in `"layer.flames.rate=800"`.
        set: Vec<String> = Vec::new();
        /// From 1, the smallest, to 100, the most faithful.
        quality: Option<u32> = None => Bounds::new(1.0, 100.0);
        /// The most that the file may take: bytes, or a size such as `"512kB"`.
        max_size: Option<FileSize> = None;
        /// How many times an animation plays. Default 0, which is without end.
        plays: Option<u32> = None => Bounds::new(0.0, u16::MAX.into());
        /// For a transparent GIF or MP4: the colour that soft edges are blended with.
        matte: Option<String> = None;
        /// Writes premultiplied alpha. Default `false`.
        premultiplied: bool = false;
        /// Shrinks the canvas to what the animation touches. Default `false`.
        crop: bool = false;
        /// How many frames a contact sheet shows. Default 12.
        cells: Option<u32> = None => FRAME;
        /// Frames in each row of a sheet.
        columns: Option<u32> = None => FRAME;
        /// Cuts the empty border off each frame of a sheet. Default `false`.
        trim: bool = false;
        /// Trims a sheet's frames and packs them tightly. Default `false`.
        pack: bool = false;
        /// Empty pixels between a sheet's frames. Default 0.
        padding: u32 = 0 => BYTE;
        /// Repeats each frame's edge this far outwards. Default 0.
        extrude: u32 = 0 => BYTE;
        /// The longest side of a sheet's page. Default 8192.
        max_page: Option<u32> = None => Bounds::new(1.0, limits::CANVAS_SIDE.into());
        /// Rounds a sheet's sides up to powers of two. Default `false`.
        power_of_two: bool = false;
        /// Writes a Godot 4 resource in place of a sheet's JSON. Default `false`.
        godot: bool = false;
    }
}

#[derive(Clone, Debug)]
pub struct Suffix(pub String);

impl Read for Suffix {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let text: String = reader.read(node)?;
        check_name_part(&text, node.span).map(|()| Self(text))
    }

    fn schema(describer: Describer) -> Json {
        String::schema(describer)
    }
}

#[derive(Clone, Debug)]
pub struct FrameRange(pub Range<u32>);

impl Read for FrameRange {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        parse_range(&reader.read::<String>(node)?).map(Self).map_err(|why| node.span.problem(why))
    }

    fn schema(describer: Describer) -> Json {
        String::schema(describer)
    }
}

#[derive(Clone, Debug)]
pub struct FileSize(pub u64);

impl Read for FileSize {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let text = node.number().map_or_else(|| reader.read(node), |bytes| Ok(bytes.to_string()))?;
        parse_size(&text).map(Self).map_err(|why| node.span.problem(why))
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of([String::schema(describer), json!({ "type": "integer", "minimum": 1 })])
    }
}

/// Reads `A..B`, in which either may be left out.
pub fn parse_range(text: &str) -> Result<Range<u32>, String> {
    let bound = |text: &str, open: u32| if text.is_empty() { Some(open) } else { text.parse().ok() };
    let range = text.split_once("..").and_then(|(start, end)| Some(bound(start, 0)?..bound(end, u32::MAX)?));
    range.ok_or_else(|| "expected two frame numbers, as in 0..50".into())
}

/// Reads a size such as `2MB`, in bytes.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit.to_lowercase().as_str() {
        "" | "b" => Some(1.0),
        "k" | "kb" => Some(1e3),
        "m" | "mb" => Some(1e6),
        "kib" => Some(1024.0),
        "mib" => Some(1024.0 * 1024.0),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit);
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected a size such as 2MB or 500kB".into())
}
