//! Gradients, and the particle colours that are made of them.

use serde_json::Value as Json;

use super::animated::{keys_schema, read_keys};
use crate::math::Keys;
use crate::picture::Color;
use crate::preset::read::schema::Describer;
use crate::preset::read::{ANY, Read, Reader, Reading, SHARE, choice, schema, table};
use crate::preset::source::Node;

choice! {
    pub enum ColorSpace as "colour space" { Srgb = "srgb", Oklab = "oklab" }
}

/// Colours over 0..1.
#[derive(Clone, Debug)]
pub struct Gradient {
    pub stops: Keys<Color>,
    pub space: ColorSpace,
}

impl Gradient {
    pub fn flat(color: Color) -> Self {
        Self { stops: Keys::constant(color), space: ColorSpace::Srgb }
    }
}

table! {
    pub struct SpacedGradient {
        /// The colours.
        stops: Gradient;
        /// Where they are mixed: `srgb` (the default) or `oklab`.
        space: ColorSpace = ColorSpace::Srgb;
    }
}

impl Read for Gradient {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.table().is_some() {
            return reader.read(node).map(|SpacedGradient { stops, space }| Self { space, ..stops });
        }
        let is_key =
            |item: &Node| item.list().and_then(|parts| parts.get(1)).is_some_and(|second| second.number().is_none());
        let stops = match node.list() {
            Some([first, ..]) if is_key(first) => read_keys(node, reader, SHARE)?,
            Some(items @ [first, ..]) if first.number().is_none() => {
                Keys::evenly(reader.each(items, |item| reader.read(item))?)
            }
            _ => Keys::constant(reader.read(node)?),
        };
        Ok(Self { stops, space: ColorSpace::Srgb })
    }

    fn schema(describer: Describer) -> Json {
        describer.within(ANY).shared("gradient", |describer| {
            schema::any_of([
                Color::schema(describer),
                schema::list(Color::schema(describer)),
                keys_schema::<Color>(describer, SHARE),
                SpacedGradient::schema(describer),
            ])
        })
    }
}

/// How particles get their colour over life.
#[derive(Clone, Debug)]
pub enum Coloring {
    Between(Between),
    /// One gradient, or a random one of several.
    Pick(Vec<Gradient>),
}

table! {
    pub struct Between {
        /// Two gradients, of which each particle gets its own mix.
        between: [Gradient; 2];
        /// Mixes red, green and blue by separate amounts, drawn anew for the start and the end of life. Default `false`.
        per_channel: bool = false;
    }
}

table! {
    pub struct Pick {
        /// Gradients, of which each particle gets one.
        pick: Vec<Gradient>;
    }
}

impl Read for Coloring {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let form = node.table().map(|_| node.form(&["between", "pick", "stops"], "`between`, `pick` or `stops`"));
        match form.transpose()? {
            Some("between") => reader.read(node).map(Self::Between),
            Some("pick") => match reader.read::<Pick>(node)?.pick {
                none if none.is_empty() => Err(node.span.problem("there is no colour to pick")),
                gradients => Ok(Self::Pick(gradients)),
            },
            _ => Ok(Self::Pick(vec![reader.read(node)?])),
        }
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of([Gradient::schema(describer), Between::schema(describer), Pick::schema(describer)])
    }
}
