//! Maps, which give each place a value, and the masks that are made of them.

use serde_json::Value as Json;

use super::animated::{OverLife, OverTime};
use super::gradient::Gradient;
use super::paint::Paint;
use super::texture::Texture;
use crate::diagnostics::At;
use crate::picture::Color;
use crate::preset::read::schema::Describer;
use crate::preset::read::{ANY, Read, Reader, Reading, SHARE, schema, table};
use crate::preset::source::Node;

#[derive(Clone, Debug)]
pub enum Map {
    Layer(At<String>),
    Paint(Paint),
    Texture(At<Texture>),
}

table! {
    pub struct LayerMap {
        /// The layer whose alpha is the map: it alone, as it is finally drawn.
        layer: At<String>;
    }
}

impl Read for Map {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let forms = ["layer", "noise", "linear", "radial", "conic", "file", "pixels", "frames"];
        let form = node.table().map(|_| node.form(&forms, "a map: a `layer`, a `noise`, a paint or a texture"));
        match (form.transpose()?, node.text()) {
            (Some("layer"), _) => reader.read(node).map(|LayerMap { layer }| Self::Layer(layer)),
            (Some("file" | "pixels" | "frames"), _) => reader.read(node).map(Self::Texture),
            (_, Some(name)) if Color::from_css(name).is_none() => reader
                .read(node)
                .map(Self::Texture)
                .map_err(|problem| problem.help(format!("for a layer of that name, write `{{ layer = {name:?} }}`"))),
            _ => reader.read(node).map(Self::Paint),
        }
    }

    fn schema(describer: Describer) -> Json {
        describer.within(ANY).shared("map", |describer| {
            schema::any_of([LayerMap::schema(describer), Paint::schema(describer), Texture::schema(describer)])
        })
    }
}

/// A value with `keys` or a `wiggle` is over time, and any other over life.
#[derive(Clone, Debug)]
pub enum Cutoff {
    OverTime(OverTime<f64>),
    OverLife(OverLife),
}

impl Read for Cutoff {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.get("keys").or(node.get("wiggle")).is_some() {
            reader.read(node).map(Self::OverTime)
        } else {
            reader.read(node).map(Self::OverLife)
        }
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of([OverTime::<f64>::schema(describer), OverLife::schema(describer)])
    }
}

table! {
    pub struct MaskKeys {
        /// A noise, a paint, a texture, or `{ layer = "name" }`.
        map: Map;
        /// Takes 1 less the map's value. Default `false`.
        invert: bool = false;
        /// Hides what lies below this value and leaves the rest whole, over life or over time. Without it, the layer
        /// is multiplied by the value.
        cutoff: Option<Cutoff> = None => SHARE;
        /// The range of values over which the cut fades. By default it is smoothed over a pixel.
        softness: f32 = 0.0 => SHARE;
        /// Colours a band above the cut.
        edge: Option<Edge> = None;
    }
}

table! {
    pub struct Edge {
        /// Of the band, in the map's values. Default 0.1.
        width: f32 = 0.1 => SHARE;
        /// A gradient that starts at the cut. Default `white`.
        color: Gradient = Gradient::flat(Color::WHITE);
    }
}

/// A table, or for short the name of a layer.
#[derive(Clone, Debug)]
pub struct Mask(pub MaskKeys);

impl Read for Mask {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.text().is_some() {
            let map = Map::Layer(reader.read(node)?);
            return Ok(Self(MaskKeys { map, invert: false, cutoff: None, softness: 0.0, edge: None }));
        }
        let what = "a mask: the name of a layer, or a table with a `map`";
        node.form(&["map"], what)
            .map_err(|problem| problem.help("as in `{ map = { noise = \"clouds\" }, cutoff = 0.3 }`"))?;
        reader.read(node).map(Self)
    }

    fn schema(describer: Describer) -> Json {
        describer
            .within(ANY)
            .shared("mask", |describer| schema::any_of([String::schema(describer), MaskKeys::schema(describer)]))
    }
}
