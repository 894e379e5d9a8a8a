//! Textures and animations, which may be frames of a sprite sheet that the configuration does not name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use image::{RgbaImage, imageops};
use serde_json::{Value, json};

use super::{list, number, parse};
use crate::disk::decode_text;
use crate::import::images::{Images, loose_name};
use crate::import::{Kind, Outcome};
use crate::limits;

const MOST_FRAMES: usize = 4096;

/// What a particle may show. Each is `width` wide.
pub struct Art {
    pub textures: Vec<Value>,
    pub width: f64,
}

/// `books` are animations, or the names of still textures. With none, the supplied images are used.
pub fn load(books: &[Value], images: &mut Images) -> Outcome<Art> {
    let names: Vec<_> = books.iter().map(frame_names).collect::<Outcome<_>>()?;
    let (mut found, mut sheets) = (HashMap::new(), None);
    for &name in names.iter().flatten() {
        if !found.contains_key(name) {
            let image = match images.find(name) {
                Ok(None) => cut(name, sheets.get_or_insert_with(|| all_sheets(images)), images),
                other => other,
            };
            found.insert(name, images.or_supplied(image, name)?);
        }
    }
    let supplied = if books.is_empty() { images.all_supplied("it names no texture".into())? } else { Vec::new() };
    let width = found.values().chain(&supplied).map(RgbaImage::width).max().unwrap_or(1);

    let mut kept = HashMap::new();
    for &name in names.iter().flatten() {
        kept.extend(
            found.remove(name).map(|image| images.keep_widened(image, width).map(|file| (name, file))).transpose()?,
        );
    }
    let texture = |(book, names): (&Value, &Vec<&str>)| match (
        names.iter().map(|name| &kept[name]).collect::<Vec<_>>(),
        number(&book["framerate"]),
    ) {
        (frames, _) if frames.len() == 1 => frames[0].clone(),
        (frames, ..0.0) => json!({ "frames": frames }),
        (frames, fps) => {
            json!({ "frames": frames, "fps": if fps > 0.0 { fps } else { 60.0 }, "loop": book["loop"] == true })
        }
    };
    let supplied = supplied.into_iter().map(|image| images.keep_widened(image, width));
    Ok(Art {
        textures: books.iter().zip(&names).map(texture).map(Ok).chain(supplied).collect::<Outcome<_>>()?,
        width: width.into(),
    })
}

fn frame_names(book: &Value) -> Outcome<Vec<&str>> {
    let frames = if book.is_string() { std::slice::from_ref(book) } else { list(&book["textures"]) };
    let names = frames.iter().flat_map(|frame| {
        std::iter::repeat_n(frame.as_str().or(frame["texture"].as_str()), (number(&frame["count"]) as usize).max(1))
    });
    let names = names
        .take(MOST_FRAMES + 1)
        .collect::<Option<Vec<_>>>()
        .filter(|names| (1..=MOST_FRAMES).contains(&names.len()));
    names.ok_or_else(|| format!("an animation needs from 1 to the limit of {MOST_FRAMES} named textures"))
}

/// The sheets that were supplied, and then those beside the file, each with its folder.
fn all_sheets(images: &mut Images) -> Vec<(PathBuf, Value)> {
    let (mut sheets, is_json) = (Vec::new(), |path: &Path| Kind::of(path) == Some(Kind::Pixi));
    for path in images.supplied.iter().filter(|path| is_json(path)) {
        images.files.allow(path.parent().unwrap_or(Path::new("")));
        sheets.extend(
            images.files.read_trusted(path, limits::TEXT_BYTES).ok().map(|bytes| (path.with_file_name(""), bytes)),
        );
    }
    for name in images.neighbours().into_iter().filter(|name| is_json(Path::new(name))) {
        sheets.extend(images.files.read(images.folder, &name).ok().map(|bytes| (images.folder.into(), bytes.to_vec())));
    }
    sheets.retain(|(_, bytes)| bytes.len() as u64 <= limits::TEXT_BYTES);
    sheets.into_iter().filter_map(|(folder, bytes)| Some((folder, parse(&decode_text(&bytes)).ok()?))).collect()
}

/// The frame called `name`, turned upright and with its trimmed border put back.
fn cut(name: &str, sheets: &[(PathBuf, Value)], images: &mut Images) -> Outcome<Option<RgbaImage>> {
    let frames = sheets.iter().flat_map(|(folder, sheet)| {
        let keyed = sheet["frames"].as_object().into_iter().flatten().map(|(key, frame)| (key.as_str(), frame));
        let listed = list(&sheet["frames"]).iter().map(|frame| (frame["filename"].as_str().unwrap_or_default(), frame));
        keyed.chain(listed).map(move |(key, frame)| (key, frame, folder, sheet))
    });
    let Some((_, frame, folder, sheet)) =
        frames.filter(|(key, ..)| loose_name(key) == loose_name(name)).min_by_key(|(key, ..)| *key != name)
    else {
        return Ok(None);
    };
    let page = images.files.read(folder, sheet["meta"]["image"].as_str().unwrap_or_default())?;
    let page = images.decode(&page, &format!("the sheet that holds `{name}`"))?;
    let [x, y, width, height] = ["x", "y", "w", "h"].map(|key| number(&frame["frame"][key]) as u32);
    let piece = match frame["rotated"] == true {
        true => imageops::rotate270(&imageops::crop_imm(&page, x, y, height, width).to_image()),
        false => imageops::crop_imm(&page, x, y, width, height).to_image(),
    };
    let [width, height] =
        [("w", width), ("h", height)].map(|(key, own)| (number(&frame["sourceSize"][key]) as u32).max(own).max(1));
    images.reserve(width, height)?;
    let (mut whole, [left, top]) =
        (RgbaImage::new(width, height), ["x", "y"].map(|key| number(&frame["spriteSourceSize"][key]) as i32));
    imageops::replace(&mut whole, &piece, left.into(), top.into());
    Ok(Some(whole))
}
