//! The keys of `sprite`, `shape` and `text` layers.

use glam::Vec2;
use serde_json::Value as Json;

use crate::diagnostics::At;
use crate::picture::Color;
use crate::preset::read::{Describer, NOT_NEGATIVE, POSITIVE, Read, Reader, Reading, SHARE, choice, table};
use crate::preset::source::Node;
use crate::preset::values::{Axes, OverTime, Paint, Path, Texture, has_axes};
use crate::style::Align;

pub const TEXT_SIZE: f32 = 20.0;
const CENTER: Vec2 = Vec2::splat(0.5);

table! {
    pub struct Sprite {
        /// A texture, or a list of which each copy gets one.
        texture: Vec<At<Texture>>;
        /// The width in pixels, over time. Default 16, or an image's own.
        size: Option<OverTime<f64>> = None => NOT_NEGATIVE;
        /// The point that lies at the layer's position, from `[0, 0]`, top left, to `[1, 1]`. Default the centre.
        anchor: Vec2 = CENTER;
        /// Multiplies alpha, over time. Default 1.
        opacity: OverTime<f64> = OverTime::constant(1.0) => SHARE;
    }
}

table! {
    pub struct Shape {
        /// A rectangle's width and height, over time.
        rect: Option<OverTime<Vec2>> = None => NOT_NEGATIVE;
        /// A circle's radius, or `{ x, y }` for an ellipse, over time.
        circle: Option<Radius> = None => NOT_NEGATIVE;
        /// SVG path data.
        path: Option<Path> = None;
        /// The paint inside, about the layer's position. Default `white`, or none if there is a stroke.
        fill: Option<Paint> = None;
        /// A line centred on the outline.
        stroke: Option<Stroke> = None;
        /// Multiplies alpha, over time. Default 1.
        opacity: OverTime<f64> = OverTime::constant(1.0) => SHARE;
    }
}

#[derive(Clone, Debug)]
pub enum Radius {
    Round(OverTime<f64>),
    Axes(OverTime<Axes>),
}

impl Read for Radius {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if has_axes(node) { reader.read(node).map(Self::Axes) } else { reader.read(node).map(Self::Round) }
    }

    fn schema(describer: Describer) -> Json {
        OverTime::<Axes>::schema(describer)
    }
}

table! {
    pub struct Stroke {
        /// A paint. Default `white`.
        color: Paint = Paint::Flat(Color::WHITE);
        /// Pixels, over time. Default 1.
        width: OverTime<f64> = OverTime::constant(1.0) => NOT_NEGATIVE;
    }
}

choice! {
    Align as "alignment" { Left = "left", Center = "center", Right = "right" }
}

table! {
    pub struct Text {
        /// What is written. It may have several lines.
        text: At<String>;
        /// The size of the letters in pixels. The pixel font is sharpest at multiples of 10. Default 20.
        size: f32 = TEXT_SIZE => POSITIVE;
        /// A TTF or OTF file. Default the built-in pixel font.
        font: Option<At<String>> = None;
        /// `false` makes every pixel either letter or gap. Default `true`, except in pixel art.
        antialias: bool = true;
        /// How lines line up: `left`, `center` (the default) or `right`.
        align: Align = Align::Center;
        /// The paint of the letters, about the centre of the text. Default `white`.
        color: Paint = Paint::Flat(Color::WHITE);
        /// The point that lies at the layer's position, from `[0, 0]`, top left, to `[1, 1]`. Default the centre.
        anchor: Vec2 = CENTER;
        /// Multiplies alpha, over time. Default 1.
        opacity: OverTime<f64> = OverTime::constant(1.0) => SHARE;
    }
}
