//! Where particles are born.

use glam::Vec2;
use serde_json::Value as Json;

use super::figure::TEXT_SIZE;
use crate::diagnostics::At;
use crate::preset::read::schema::Describer;
use crate::preset::read::{ANY, NOT_NEGATIVE, POSITIVE, Read, Reader, Reading, schema, table};
use crate::preset::source::Node;
use crate::preset::values::{Axes, Path, Range, Texture};

#[derive(Clone, Debug)]
pub enum Area {
    Circle(CircleArea),
    Ring(RingArea),
    Rect(RectArea),
    Line(LineArea),
    Path(PathArea),
    Image(ImageArea),
    Text(TextArea),
}

const WHOLE_TURN: Range = Range { low: 0.0, high: 360.0 };

table! {
    pub struct CircleArea {
        /// The radius, or `{ x, y }` for an ellipse.
        circle: Axes => NOT_NEGATIVE;
        /// The angles that the area spans. Default `[0, 360]`.
        arc: Range = WHOLE_TURN => ANY;
        /// Only on the rim. Default `false`.
        edge: bool = false;
    }
}

table! {
    pub struct RingArea {
        /// The inner and outer radius.
        ring: Range => NOT_NEGATIVE;
        /// The angles that the area spans. Default `[0, 360]`.
        arc: Range = WHOLE_TURN => ANY;
        /// Makes every radius equally likely, which crowds the middle. Default `false`.
        by_radius: bool = false;
    }
}

table! {
    pub struct RectArea {
        /// The width and height, centred on the emitter.
        rect: Vec2 => NOT_NEGATIVE;
        /// Only on the outline. Default `false`.
        edge: bool = false;
    }
}

table! {
    pub struct LineArea {
        /// The two ends.
        line: [Vec2; 2] => ANY;
    }
}

table! {
    pub struct PathArea {
        /// SVG path data. A closed path is filled; particles are born along an open one.
        path: Path;
        /// Only on the outline. Default `false`.
        edge: bool = false;
    }
}

table! {
    pub struct ImageArea {
        /// A texture, centred on the emitter, in whose opaque pixels particles are born.
        image: At<Texture>;
        /// Its width in pixels. Default its own.
        size: Option<f32> = None => POSITIVE;
        /// Only in pixels on the outline. Default `false`.
        edge: bool = false;
        /// Multiplies each particle's colour by its pixel's. Default `false`.
        colors: bool = false;
    }
}

table! {
    pub struct TextArea {
        /// Text, centred on the emitter, in whose letters particles are born.
        text: At<String>;
        /// The size of the letters in pixels. Default 20.
        size: f32 = TEXT_SIZE => POSITIVE;
        /// A TTF or OTF file. Default the built-in pixel font.
        font: Option<At<String>> = None;
        /// Only on the letters' outlines. Default `false`.
        edge: bool = false;
    }
}

impl Read for Area {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let what = "an area: a table with `circle`, `ring`, `rect`, `line`, `path`, `image` or `text`";
        match node.form(&["circle", "ring", "rect", "line", "path", "image", "text"], what)? {
            "circle" => reader.read(node).map(Self::Circle),
            "ring" => reader.read(node).map(Self::Ring),
            "rect" => reader.read(node).map(Self::Rect),
            "line" => reader.read(node).map(Self::Line),
            "path" => reader.read(node).map(Self::Path),
            "image" => reader.read(node).map(Self::Image),
            _ => reader.read(node).map(Self::Text),
        }
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of([
            CircleArea::schema(describer),
            RingArea::schema(describer),
            RectArea::schema(describer),
            LineArea::schema(describer),
            PathArea::schema(describer),
            ImageArea::schema(describer),
            TextArea::schema(describer),
        ])
    }
}
