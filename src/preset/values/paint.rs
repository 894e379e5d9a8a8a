//! A colour for every point of a plane.

use glam::Vec2;
use serde_json::Value as Json;

use super::gradient::Gradient;
use super::noise::Noise;
use crate::picture::Color;
use crate::preset::read::schema::Describer;
use crate::preset::read::{ANY, POSITIVE, Read, Reader, Reading, schema, table};
use crate::preset::source::Node;

#[derive(Clone, Debug)]
pub enum Paint {
    Flat(Color),
    Linear(Linear),
    Radial(Radial),
    Conic(Conic),
    Noise(Noise),
}

table! {
    pub struct Linear {
        /// The points at which the gradient starts and ends.
        linear: [Vec2; 2] => ANY;
        /// The colours.
        stops: Gradient;
    }
}

table! {
    pub struct Radial {
        /// The centre, where the gradient starts.
        radial: Vec2 => ANY;
        /// The distance at which the gradient ends.
        radius: f32 => POSITIVE;
        /// The colours.
        stops: Gradient;
    }
}

table! {
    pub struct Conic {
        /// The centre, about which the gradient runs clockwise.
        conic: Vec2 => ANY;
        /// The direction in which the gradient starts. Default 0.
        angle: f32 = 0.0 => ANY;
        /// The colours.
        stops: Gradient;
    }
}

impl Read for Paint {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.table().is_none() {
            return reader.read(node).map(Self::Flat);
        }
        match node.form(
            &["linear", "radial", "conic", "noise"],
            "a colour, or a `linear`, `radial`, `conic` or `noise` paint",
        )? {
            "noise" => reader.read(node).map(Self::Noise),
            "linear" => match reader.read::<Linear>(node)? {
                Linear { linear: [from, to], .. } if from.distance(to) < 0.001 => {
                    Err(node.span.problem("a linear paint needs two different points"))
                }
                linear => Ok(Self::Linear(linear)),
            },
            "radial" => reader.read(node).map(Self::Radial),
            _ => reader.read(node).map(Self::Conic),
        }
    }

    fn schema(describer: Describer) -> Json {
        describer.within(ANY).shared("paint", |describer| {
            schema::any_of([
                Color::schema(describer),
                Linear::schema(describer),
                Radial::schema(describer),
                Conic::schema(describer),
                Noise::schema(describer),
            ])
        })
    }
}
