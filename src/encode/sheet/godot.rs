//! A Godot 4 `SpriteFrames` resource.

use serde_json::Value;

use super::reel::{Contents, Reel, file_name};

/// In the id of the first frame of each animation but the first.
const START: &str = "_start";

pub fn resource(contents: &Contents) -> String {
    let steps = contents.pages.len() + contents.pieces.len() + 1;
    let mut parts = vec![format!("[gd_resource type=\"SpriteFrames\" load_steps={steps} format=3]")];
    for (number, image) in contents.images.iter().enumerate() {
        parts.push(format!("[ext_resource type=\"Texture2D\" path={} id=\"page_{number}\"]", file_name(image)));
    }
    for (number, page) in contents.pages.iter().enumerate() {
        for (index, [x, y], reel) in contents.frames_on(page) {
            let (source, [[left, width], [top, height]]) = (contents.pieces[index].source, centred(reel));
            parts.push(format!(
                "[sub_resource type=\"AtlasTexture\" id=\"{}\"]\natlas = ExtResource(\"page_{number}\")\n\
                 region = Rect2({x}, {y}, {}, {})\nmargin = Rect2({}, {}, {}, {})",
                id(index, reel),
                source.width,
                source.height,
                left + reel.crop.x + source.x,
                top + reel.crop.y + source.y,
                width - source.width,
                height - source.height,
            ));
        }
    }
    let animations: Vec<_> = contents.reels.iter().map(|reel| animation(reel, contents.reels.len() == 1)).collect();
    parts.push(format!("[resource]\nanimations = [{}]\n", animations.join(", ")));
    parts.join("\n\n")
}

/// Godot centres a sprite, so margins restore each frame to a box whose centre is its anchor. For each axis, this is
/// where the canvas starts in that box, and the box's length.
fn centred(reel: &Reel) -> [[u32; 2]; 2] {
    [0, 1].map(|axis| {
        let (side, Some(anchor)) = (reel.canvas[axis], reel.anchor) else { return [0, reel.canvas[axis]] };
        let half = anchor[axis].max(side as i32 - anchor[axis]);
        [(half - anchor[axis]) as u32, 2 * half as u32]
    })
}

fn id(index: usize, reel: &Reel) -> String {
    format!("frame_{index}{}", if index > 0 && index == reel.frames.start { START } else { "" })
}

/// One that `is_alone` has the name that a sprite plays by default.
fn animation(reel: &Reel, is_alone: bool) -> String {
    let frame = |index| format!("{{\"duration\": 1.0, \"texture\": SubResource(\"{}\")}}", id(index, reel));
    let (frames, name) = (
        reel.frames.clone().map(frame).collect::<Vec<_>>(),
        Value::from(if is_alone { "default" } else { &reel.name }),
    );
    format!(
        "{{\n\"frames\": [\n{}\n],\n\"loop\": {},\n\"name\": &{name},\n\"speed\": {:?}\n}}",
        frames.join(",\n"),
        reel.loops,
        reel.fps
    )
}

/// Godot keeps our ids when it saves the resource again. An animation more than they tell of is the user's work.
pub fn is_ours(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let animations = 1 + text.matches(&format!("{START}\"]")).count();
    text.contains(" id=\"page_0\"]")
        && text.contains(" id=\"frame_0\"]")
        && text.matches("\"name\":").count() == animations
}
