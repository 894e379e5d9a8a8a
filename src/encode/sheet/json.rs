//! A page's metadata, in a form that is at once PixiJS's, Aseprite's, and that of Phaser's `multiatlas`.

use std::ops::Range;
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::layout::Page;
use super::reel::{Contents, Reel, file_name};
use crate::encode::timing::delay;

/// The text of each of `files`, which are one to a page. The first also tells of the whole sheet.
pub fn pages(contents: &Contents, files: &[PathBuf]) -> Vec<String> {
    let mut pages: Vec<_> = (0..contents.pages.len()).map(|number| page(contents, number)).collect();
    let whole = |reel: &Reel| {
        (reel.name.clone(), json!({ "frames": names(reel.frames.clone()), "fps": reel.fps, "loop": reel.loops }))
    };
    pages[0]["meta"]["animations"] = Map::from_iter(contents.reels.iter().map(whole)).into();
    if files.len() > 1 {
        pages[0]["meta"]["related_multi_packs"] = files[1..].iter().map(|file| file_name(file)).collect();
    }
    pages[0]["textures"] = pages.iter().map(as_texture).collect();
    pages.iter().map(|page| format!("{page:#}\n")).collect()
}

/// Phaser's Aseprite loader finds a frame only by its number.
fn names(frames: Range<usize>) -> Vec<String> {
    frames.map(|index| index.to_string()).collect()
}

fn page(contents: &Contents, number: usize) -> Value {
    let page @ Page { size: [width, height], .. } = &contents.pages[number];
    let frames: Map<_, _> = contents
        .frames_on(page)
        .map(|(index, corner, reel)| (index.to_string(), frame(contents, index, corner, reel)))
        .collect();
    let part = |reel: &Reel| reel.frames.start.max(page.frames.start)..reel.frames.end.min(page.frames.end);
    let reels: Vec<_> = contents.reels.iter().filter(|reel| !part(reel).is_empty()).collect();
    let tag = |reel: &&Reel| json!({ "name": reel.name, "from": part(reel).start, "to": part(reel).end - 1, "direction": "forward" });
    json!({
        "frames": frames,
        "animations": Map::from_iter(reels.iter().map(|reel| (reel.name.clone(), names(part(reel)).into()))),
        "meta": {
            "app": "fizgig",
            "sheet": contents.name,
            "image": file_name(&contents.images[number]),
            "format": "RGBA8888",
            "size": { "w": width, "h": height },
            "scale": "1",
            "frameTags": reels.iter().map(tag).collect::<Value>(),
            "fps": reels[0].fps,
            "loop": reels[0].loops,
            "premultipliedAlpha": reels[0].premultiplied,
        },
    })
}

fn frame(contents: &Contents, index: usize, [x, y]: [u32; 2], reel: &Reel) -> Value {
    let (source, crop, count) = (contents.pieces[index].source, reel.crop, reel.frames.len() as u32);
    // Half a pixel would blur the sprite, so the centre is rounded down.
    let [left, top] = reel.anchor.unwrap_or(reel.canvas.map(|side| side as i32 / 2)).map(f64::from);
    json!({
        "frame": { "x": x, "y": y, "w": source.width, "h": source.height },
        "rotated": false,
        "trimmed": (source.width, source.height) != (crop.width, crop.height),
        "spriteSourceSize": { "x": source.x, "y": source.y, "w": source.width, "h": source.height },
        "sourceSize": { "w": crop.width, "h": crop.height },
        "anchor": { "x": (left - f64::from(crop.x)) / f64::from(crop.width), "y": (top - f64::from(crop.y)) / f64::from(crop.height) },
        "duration": delay((index - reel.frames.start) as u32, count, f64::from(count) / reel.fps * 1000.0),
    })
}

/// A `page` with its frames in a list.
fn as_texture(page: &Value) -> Value {
    let named = |(name, frame): (&String, &Value)| {
        let mut frame = frame.clone();
        frame["filename"] = name.as_str().into();
        frame
    };
    let frames = page["frames"].as_object().into_iter().flatten().map(named);
    json!({ "image": page["meta"]["image"], "size": page["meta"]["size"], "frames": frames.collect::<Value>() })
}
