//! Textures as a preset names them.

use serde_json::{Value as Json, json};

use super::noise::Noise;
use crate::diagnostics::{At, Problem};
use crate::limits;
use crate::picture::Color;
use crate::preset::read::schema::Describer;
use crate::preset::read::{ANY, Bounds, POSITIVE, Read, Reader, Reading, choice, schema, table};
use crate::preset::source::Node;
use crate::style::Measure;

choice! {
    pub enum BuiltIn as "texture" {
        Glow = "glow", Circle = "circle", Square = "square", Diamond = "diamond", Star = "star", Ring = "ring",
        Spark = "spark", Smoke = "smoke", Flare = "flare", Flame = "flame",
        Solid = "solid", FadeSide = "fade-side", FadeEdges = "fade-edges", Ball = "ball",
    }
}

#[derive(Clone, Debug)]
pub enum Texture {
    BuiltIn(BuiltIn),
    File(At<String>),
    Composed(Box<Composed>),
    Noise(Noise),
}

table! {
    /// A texture that needs a table: drawn in the preset, or played as a flipbook.
    pub struct Composed {
        /// An image file.
        file: Option<At<String>> = None;
        /// In place of `file`: rows of characters, one for each pixel. `.` is transparent.
        pixels: Option<At<String>> = None;
        /// The colour of each character in `pixels`. Default `{ "#" = "white" }`.
        palette: Legend = Legend(vec![('#', Color::WHITE)]);
        /// In place of `file`: textures that are the cells of a flipbook.
        frames: Vec<At<Texture>> = Vec::new();
        /// `brightness` makes it white, with its brightness as alpha. Default `alpha`.
        alpha: Measure = Measure::Alpha;
        /// Columns and rows of a flipbook, read left to right and then down.
        grid: [u32; 2] = [1, 1] => Bounds::new(1.0, 256.0);
        /// How many cells of the grid are filled. Default all.
        cells: Option<At<u32>> = None => Bounds::new(1.0, limits::FLIPBOOK_CELLS.into());
        /// Cells a second. By default the flipbook plays once over a life, or an animated file at its own pace.
        fps: Option<At<f32>> = None => POSITIVE;
        /// Starts again after the last cell. Default `true` with `fps`, `random_start` or a file that loops.
        r#loop: Option<bool> = None;
        /// Each particle starts at a random cell. Default `false`.
        random_start: bool = false;
    }
}

/// The colours of the characters in a `pixels` texture.
#[derive(Clone, Debug)]
pub struct Legend(pub Vec<(char, Color)>);

impl Read for Legend {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let table = node.table().ok_or_else(|| node.expected("a table such as `{ \"#\" = \"white\" }`"))?;
        let entries = table.0.iter().map(|(key, color)| match key.parse() {
            Ok(character) => Ok((character, reader.read(color)?)),
            Err(_) => Err(key.span.problem("a key of a palette is one character")),
        });
        entries.collect::<Reading<_>>().map(Self)
    }

    fn schema(describer: Describer) -> Json {
        schema::or_variable(json!({ "type": "object", "additionalProperties": Color::schema(describer) }))
    }
}

impl Read for Texture {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        match node.text() {
            Some(file) if file.contains(['.', '/', '\\']) => return reader.read(node).map(Self::File),
            Some(_) => return reader.read(node).map(Self::BuiltIn),
            None if node.get("noise").is_some() => return reader.read(node).map(Self::Noise),
            None => {}
        }
        let sources = ["file", "pixels", "frames"];
        let source =
            node.form(&sources, "a texture: a name, a file, or a table with `file`, `pixels`, `frames` or `noise`")?;
        if sources.iter().any(|other| *other != source && node.get(other).is_some()) {
            return Err(node.span.problem("a texture takes only one of `file`, `pixels` and `frames`"));
        }
        let mistakes = reader.problem_count();
        let composed = reader.read(node)?;
        if reader.problem_count() > mistakes {
            Err(Problem::reported())
        } else {
            Ok(Self::Composed(Box::new(composed)))
        }
    }

    fn schema(describer: Describer) -> Json {
        describer.within(ANY).shared("texture", |describer| {
            schema::any_of([
                BuiltIn::schema(describer),
                json!({ "type": "string", "pattern": "[./\\\\]" }),
                Composed::schema(describer),
                Noise::schema(describer),
            ])
        })
    }
}
