//! Textures and animations.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::import::Outcome;
use crate::import::json::{list, number};
use crate::import::textures::{Place, Texture, Textures};

const MOST_FRAMES: usize = 4096;
const PLACES: [Place; 5] = [Place::Beside, Place::Sheet, Place::AnyJson, Place::Supplied, Place::Project];

/// What a particle may show. Each is `width` wide.
pub struct Art {
    pub textures: Vec<Value>,
    pub width: f64,
}

/// `books` are animations, or the names of still textures. A legacy file has none.
pub fn load(books: &[Value], textures: &mut Textures) -> Outcome<Art> {
    if books.is_empty() {
        let unnamed = textures.unnamed()?;
        let width = unnamed.iter().map(Texture::width).max().unwrap_or(1);
        let kept = unnamed.into_iter().map(|texture| textures.keep_widened(texture, width));
        return Ok(Art { textures: kept.collect::<Outcome<_>>()?, width: width.into() });
    }
    let names: Vec<_> = books.iter().map(frame_names).collect::<Outcome<_>>()?;
    let (mut found, mut order) = (HashMap::new(), Vec::new());
    for &name in names.iter().flatten() {
        if !found.contains_key(name) {
            found.insert(name, textures.named(name, &PLACES)?);
            order.push(name);
        }
    }
    let width = found.values().map(Texture::width).max().unwrap_or(1);
    let kept = order.into_iter().map(|name| Ok((name, textures.keep_widened(found[name].clone(), width)?)));
    let kept = kept.collect::<Outcome<HashMap<_, _>>>()?;
    let texture = |(book, names): (&Value, &Vec<&str>)| {
        let frames: Vec<_> = names.iter().map(|name| &kept[name]).collect();
        match number(&book["framerate"]) {
            _ if frames.len() == 1 => frames[0].clone(),
            ..0.0 => json!({ "frames": frames }),
            fps => json!({ "frames": frames, "fps": if fps > 0.0 { fps } else { 60.0 }, "loop": book["loop"] == true }),
        }
    };
    Ok(Art { textures: books.iter().zip(&names).map(texture).collect(), width: width.into() })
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
