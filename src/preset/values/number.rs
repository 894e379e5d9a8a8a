//! Numbers, ranges and points.

use glam::Vec2;
use serde_json::Value as Json;

use crate::math::Mix;
use crate::preset::read::schema::Describer;
use crate::preset::read::{Bounds, Read, Reader, Reading, Wiggles, schema, table};
use crate::preset::source::Node;

impl Read for f64 {
    const WIGGLES: Wiggles = Wiggles::AsOne;

    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let number = node.number().ok_or_else(|| node.expected("a number"))?;
        let Bounds { least, most } = reader.bounds;
        let complaint = match number {
            _ if number.is_nan() => "expected a number, found `nan`".into(),
            _ if number < 0.0 && least >= 0.0 => "this number cannot be negative".into(),
            _ if number < least => format!("this number is below the limit of {least}"),
            _ if number > most => format!("this number is above the limit of {most}"),
            _ => return Ok(number),
        };
        Err(node.span.problem(complaint).help(format!("use a number from {least} to {most}")))
    }

    fn schema(describer: Describer) -> Json {
        describer.shared("number", |describer| describer.number("number"))
    }
}

impl Read for f32 {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        reader.read::<f64>(node).map(|number| number as f32)
    }

    fn schema(describer: Describer) -> Json {
        f64::schema(describer)
    }
}

impl Read for u32 {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let number: f64 = reader.read(node)?;
        if number.fract() == 0.0 && number >= 0.0 {
            Ok(number as u32)
        } else {
            Err(node.span.problem("expected a whole number"))
        }
    }

    fn schema(describer: Describer) -> Json {
        describer.number("integer")
    }
}

impl Read for Vec2 {
    const WIGGLES: Wiggles = Wiggles::EachAxis;

    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        match node.list() {
            Some([x, y]) => Ok(Self::new(reader.read(x)?, reader.read(y)?)),
            _ => Err(node.expected("`[x, y]`")),
        }
    }

    fn schema(describer: Describer) -> Json {
        <[f64; 2]>::schema(describer)
    }
}

/// A uniform draw, made once for each particle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    pub const ZERO: Self = Self::exactly(0.0);

    pub const fn exactly(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub fn at(self, share: f32) -> f64 {
        self.low.mix(self.high, share.into())
    }
}

impl Read for Range {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let (low, high): (f64, f64) = match node.list() {
            Some([low, high]) => (reader.read(low)?, reader.read(high)?),
            None if node.number().is_some() => return reader.read(node).map(Self::exactly),
            _ => return Err(node.expected("a number or a range `[low, high]`")),
        };
        if low > high {
            return Err(node.span.problem("this range descends").help(format!(
                "for a random value write `[{high}, {low}]`; for a change over life, `{{ from = {low}, to = {high} }}`"
            )));
        }
        Ok(Self { low, high })
    }

    fn schema(describer: Describer) -> Json {
        describer.shared("range", |describer| schema::any_of([f64::schema(describer), <[f64; 2]>::schema(describer)]))
    }
}

/// One number for both axes, or one for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes(pub Vec2);

table! {
    pub struct EachAxis {
        /// The horizontal value.
        x: f32;
        /// The vertical value.
        y: f32;
    }
}

impl Read for Axes {
    const WIGGLES: Wiggles = Wiggles::AsAmount;

    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.number().is_some() {
            reader.read(node).map(|both| Self(Vec2::splat(both)))
        } else if node.table().is_some() {
            reader.read(node).map(|EachAxis { x, y }| Self(Vec2::new(x, y)))
        } else {
            Err(node.expected("a number or `{ x = …, y = … }`"))
        }
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of([f64::schema(describer), EachAxis::schema(describer)])
    }
}
