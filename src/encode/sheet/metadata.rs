//! What tells an engine where the frames are.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::Piece;
use super::layout::Page;
use crate::encode::animation::Animation;
use crate::encode::timing::delay;

pub struct Sheet<'a> {
    pub animation: &'a Animation<'a>,
    /// What the animation is called.
    pub name: &'a str,
    pub pieces: &'a [Piece],
    pub pages: &'a [Page],
    /// The file of each page.
    pub images: &'a [PathBuf],
}

fn file_name(path: &Path) -> Value {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Sheet<'_> {
    /// Where the centre of the canvas lies in a frame. Half a pixel would blur the sprite, so it is whole.
    fn pivot(&self) -> [f64; 2] {
        let ([width, height], crop) = (self.animation.source.size(), self.animation.crop.unwrap_or_default());
        [f64::from(width / 2) - f64::from(crop.x), f64::from(height / 2) - f64::from(crop.y)]
    }

    /// The text of each page's file, in a form that is both PixiJS's and Aseprite's, which Phaser reads.
    pub fn json(&self, files: &[PathBuf]) -> Vec<String> {
        let texts = self.pages.iter().zip(self.images).enumerate().map(|(number, (page, image))| {
            let named = |(index, corner): (usize, &_)| (index.to_string(), self.frame(index, *corner));
            let frames: Map<_, _> = page.frames.clone().zip(&page.corners).map(named).collect();
            let (first, last) = (page.frames.start, page.frames.end - 1);
            let mut meta = json!({
                "app": "fizgig",
                "image": file_name(image),
                "format": "RGBA8888",
                "size": { "w": page.size[0], "h": page.size[1] },
                "scale": "1",
                "frameTags": [{ "name": self.name, "from": first, "to": last, "direction": "forward" }],
                "fps": self.animation.timing.fps,
                "loop": self.animation.timing.loops(),
                "premultipliedAlpha": self.animation.premultiplied,
            });
            if number == 0 && files.len() > 1 {
                meta["related_multi_packs"] = files[1..].iter().map(|file| file_name(file)).collect();
            }
            let names: Vec<_> = frames.keys().collect();
            format!("{:#}\n", json!({ "frames": frames, "animations": { self.name: names }, "meta": meta }))
        });
        texts.collect()
    }

    fn frame(&self, index: usize, [x, y]: [u32; 2]) -> Value {
        let (source, [width, height], timing) =
            (self.pieces[index].source, self.animation.size(), &self.animation.timing);
        json!({
            "frame": { "x": x, "y": y, "w": source.width, "h": source.height },
            "rotated": false,
            "trimmed": self.pieces[index].pixels.size() != self.animation.size(),
            "spriteSourceSize": { "x": source.x, "y": source.y, "w": source.width, "h": source.height },
            "sourceSize": { "w": width, "h": height },
            "anchor": { "x": self.pivot()[0] / f64::from(width), "y": self.pivot()[1] / f64::from(height) },
            "duration": delay(index as u32, timing.count(), timing.seconds() * 1000.0),
        })
    }

    /// A `SpriteFrames` resource. Margins restore each frame to the whole canvas, so that it stays centred.
    pub fn godot(&self) -> String {
        let ([width, height], crop) = (self.animation.source.size(), self.animation.crop.unwrap_or_default());
        let mut parts = vec![format!(
            "[gd_resource type=\"SpriteFrames\" load_steps={} format=3]",
            self.pages.len() + self.pieces.len() + 1
        )];
        for (number, image) in self.images.iter().enumerate() {
            parts.push(format!("[ext_resource type=\"Texture2D\" path={} id=\"page_{number}\"]", file_name(image)));
        }
        for (number, page) in self.pages.iter().enumerate() {
            for (index, [x, y]) in page.frames.clone().zip(&page.corners) {
                let source = self.pieces[index].source;
                parts.push(format!(
                    "[sub_resource type=\"AtlasTexture\" id=\"frame_{index}\"]\natlas = ExtResource(\"page_{number}\")\n\
                     region = Rect2({x}, {y}, {}, {})\nmargin = Rect2({}, {}, {}, {})",
                    source.width,
                    source.height,
                    crop.x + source.x,
                    crop.y + source.y,
                    width - source.width,
                    height - source.height,
                ));
            }
        }
        let frames: Vec<_> = (0..self.pieces.len())
            .map(|index| format!("{{\"duration\": 1.0, \"texture\": SubResource(\"frame_{index}\")}}"))
            .collect();
        parts.push(format!(
            "[resource]\nanimations = [{{\n\"frames\": [\n{}\n],\n\"loop\": {},\n\"name\": &\"default\",\n\"speed\": {:?}\n}}]\n",
            frames.join(",\n"),
            self.animation.timing.loops(),
            self.animation.timing.fps,
        ));
        parts.join("\n\n")
    }
}
