//! What every `[[layer]]` has.

use glam::Vec2;
use serde_json::Value as Json;

use super::color::{Offset, Tint};
use super::figure::{Shape, Sprite, Text};
use super::motion::Motion;
use super::number::{Axes, Bounds, NOT_NEGATIVE, SEED, SHARE};
use super::over::OverTime;
use super::particles::Particles;
use super::read::{Fields, Keyed, Read, Reader, Reading, choice, table};
use super::trail::{Trail, TrailSource};
use super::{At, Node, Span, schema};

choice! {
    pub enum LayerType as "layer type" {
        Particles = "particles", Trail = "trail", Sprite = "sprite", Shape = "shape", Text = "text", Group = "group",
    }
}

choice! {
    pub enum BlendMode as "blend mode" {
        Normal = "normal", Add = "add", Screen = "screen", Multiply = "multiply", Subtract = "subtract", Erase = "erase",
    }
}

choice! {
    pub enum Factor as "blend factor" {
        Zero = "zero", One = "one",
        SourceColor = "src-color", OneMinusSourceColor = "one-minus-src-color",
        SourceAlpha = "src-alpha", OneMinusSourceAlpha = "one-minus-src-alpha",
        DestinationColor = "dst-color", OneMinusDestinationColor = "one-minus-dst-color",
        DestinationAlpha = "dst-alpha", OneMinusDestinationAlpha = "one-minus-dst-alpha",
    }
}

table! {
    #[derive(Copy, PartialEq)]
    pub struct Factors {
        /// The factor on the layer's premultiplied colour.
        src: Factor;
        /// The factor on the colour beneath.
        dst: Factor;
        /// `false` lets the `opacity` of particles lower only their alpha, and not their colour. Default `true`.
        premultiplied: bool = true;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Mode(BlendMode),
    Factors(Factors),
}

impl Read for Blend {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.table().is_some() { reader.read(node).map(Self::Factors) } else { reader.read(node).map(Self::Mode) }
    }

    fn schema() -> Json {
        schema::any_of([BlendMode::schema(), Factors::schema()])
    }
}

table! {
    pub struct Common {
        /// A unique name, needed only to refer to the layer.
        name: Option<At<String>> = None;
        /// `false` turns the layer off, and for a group everything in it. Default `true`.
        enabled: bool = true;
        /// Stands in for the name as the source of the layer's randomness.
        seed: Option<u32> = None => SEED;
        /// The layer whose position, angle, scale and delay this one inherits. Under a particle layer, every
        /// particle carries its own copy of this one.
        parent: Option<At<String>> = None;
        /// A motion. Default the centre of the canvas, or the parent's position.
        position: Option<Motion> = None;
        /// Degrees clockwise, over time. Default 0.
        angle: OverTime<f64> = OverTime::constant(0.0);
        /// A factor or `{ x, y }`, over time. Default 1.
        scale: OverTime<Axes> = OverTime::constant(Axes(Vec2::ONE)) => Bounds::new(-1000.0, 1000.0);
        /// Seconds before the layer appears and its clock starts. Default 0.
        delay: f64 = 0.0 => NOT_NEGATIVE;
        /// How the layer combines with what is beneath it. Default `normal`.
        blend: Blend = Blend::Mode(BlendMode::Normal);
        /// Multiplies each pixel, over time. Its alpha fades the whole layer. Default `white`.
        tint: OverTime<Tint> = OverTime::constant(Tint([1.0; 4]));
        /// Is added to each pixel after the tint, over time. Changes alpha only in its four-number form.
        offset: OverTime<Offset> = OverTime::constant(Offset([0.0; 4]));
        /// The share of a parent's particles, or of deaths and collisions, that get a copy of this layer. Default 1.
        chance: f32 = 1.0 => SHARE;
        /// Multiplies the colour by that of the particle which carries or triggers this layer. Default `false`.
        inherit_color: bool = false;
    }
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub common: Common,
    pub kind: Kind,
    pub layer_type: LayerType,
    pub span: Span,
    /// A key had a mistake, so checks that compare keys would mislead.
    pub flawed: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Particles(Box<Particles>),
    Trail(Trail, TrailSource),
    Sprite(Sprite),
    Shape(Shape),
    Text(Text),
    Group,
}

impl Layer {
    /// Its name, or else its type and its place from 1.
    pub fn name_at(&self, index: usize) -> String {
        self.common
            .name
            .as_ref()
            .map_or_else(|| format!("{:?} {}", self.layer_type, index + 1).to_lowercase(), |name| name.value.clone())
    }
}

impl Read for Layer {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let mistakes = reader.problem_count();
        let mut fields = Fields::new(node, reader)?;
        let layer_type = fields.optional("type", None);
        let common = Common::take(&mut fields).ok_or_else(super::Problem::reported)?;
        let kind = layer_type.and_then(|layer_type| {
            let kind = match layer_type {
                LayerType::Particles => {
                    Particles::take(&mut fields).map(|particles| Kind::Particles(Box::new(particles)))
                }
                LayerType::Trail => Trail::take(&mut fields)
                    .zip(TrailSource::take(&mut fields))
                    .map(|(trail, source)| Kind::Trail(trail, source)),
                LayerType::Sprite => Sprite::take(&mut fields).map(Kind::Sprite),
                LayerType::Shape => Shape::take(&mut fields).map(Kind::Shape),
                LayerType::Text => Text::take(&mut fields).map(Kind::Text),
                LayerType::Group => Some(Kind::Group),
            };
            fields.finish();
            kind
        });
        for key in ["blend", "tint", "offset"].into_iter().filter(|_| layer_type == Some(LayerType::Group)) {
            let problem = |value: &Node| {
                value.span.problem(format!("a group draws nothing, and does not pass `{key}` on to its layers"))
            };
            node.get(key).inspect(|value| {
                reader.report(problem(value).help("give it to each of them, perhaps through `[vars]`"))
            });
        }
        if node.get("type").is_none() {
            let types: Vec<_> = LayerType::NAMED.iter().map(|(name, _)| format!("`{name}`")).collect();
            reader.report(
                node.span.problem("this layer needs a `type`").help(format!("the choices are {}", types.join(", "))),
            );
        }
        // A layer that cannot be read stays as a group, so that others can still name it.
        Ok(Self {
            common,
            kind: kind.unwrap_or(Kind::Group),
            layer_type: layer_type.unwrap_or(LayerType::Group),
            span: node.span,
            flawed: reader.problem_count() > mistakes,
        })
    }

    fn schema() -> Json {
        schema::any_of(LayerType::NAMED.iter().map(|(name, layer_type)| {
            let own = match layer_type {
                LayerType::Particles => Particles::keys(),
                LayerType::Trail => Trail::keys().into_iter().chain(TrailSource::keys()).collect(),
                LayerType::Sprite => Sprite::keys(),
                LayerType::Shape => Shape::keys(),
                LayerType::Text => Text::keys(),
                LayerType::Group => Vec::new(),
            };
            let keys = [schema::tag(name, "What the layer draws.")].into_iter().chain(Common::keys()).chain(own);
            schema::object(schema::mergeable(keys.collect()))
        }))
    }
}
