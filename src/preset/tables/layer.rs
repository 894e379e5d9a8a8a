//! What every `[[layer]]` has.

use glam::Vec2;
use serde_json::Value as Json;

use super::canvas::FPS;
use super::figure::{Shape, Sprite, Text};
use super::particles::Particles;
use super::step::Step;
use super::trail::{Trail, TrailSource};
use crate::diagnostics::{At, Problem, Span};
use crate::math::random::Id;
use crate::preset::read::schema::Describer;
use crate::preset::read::{
    Bounds, Fields, Keyed, NOT_NEGATIVE, Read, Reader, Reading, SEED, SHARE, choice, schema, table,
};
use crate::preset::source::{Node, Table};
use crate::preset::values::{Axes, Grading, Mask, Motion, OverTime};
use crate::style::{Blend, BlendMode, Clip, Factor, Factors, Half};

choice! {
    pub enum LayerType as "layer type" {
        Particles = "particles", Trail = "trail", Sprite = "sprite", Shape = "shape", Text = "text", Group = "group",
        Effect = "effect",
    }
}

impl LayerType {
    /// What seeds the randomness of an unnamed layer. Changing one of these changes users' pictures.
    pub fn seed_word(self) -> &'static str {
        match self {
            Self::Particles => "Particles",
            Self::Trail => "Trail",
            Self::Sprite => "Sprite",
            Self::Shape => "Shape",
            Self::Text => "Text",
            Self::Group => "Group",
            Self::Effect => "Effect",
        }
    }
}

choice! {
    BlendMode as "blend mode" {
        Normal = "normal", Add = "add", Screen = "screen", Multiply = "multiply", Subtract = "subtract", Erase = "erase",
    }
}

choice! {
    Factor as "blend factor" {
        Zero = "zero", One = "one",
        SourceColor = "src-color", OneMinusSourceColor = "one-minus-src-color",
        SourceAlpha = "src-alpha", OneMinusSourceAlpha = "one-minus-src-alpha",
        DestinationColor = "dst-color", OneMinusDestinationColor = "one-minus-dst-color",
        DestinationAlpha = "dst-alpha", OneMinusDestinationAlpha = "one-minus-dst-alpha",
    }
}

table! {
    pub struct FactorKeys {
        /// The factor on the layer's premultiplied colour.
        src: Factor;
        /// The factor on the colour beneath.
        dst: Factor;
        /// `false` lets the `opacity` of particles lower only their alpha, and not their colour. Default `true`.
        premultiplied: bool = true;
    }
}

impl Read for Blend {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.table().is_none() {
            return reader.read(node).map(Self::Mode);
        }
        let FactorKeys { src, dst, premultiplied } = reader.read(node)?;
        Ok(Self::Factors(Factors { src, dst, premultiplied }))
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of([BlendMode::schema(describer), FactorKeys::schema(describer)])
    }
}

choice! {
    Half as "half" { Far = "far", Near = "near" }
}

table! {
    pub struct Common {
        /// A unique name, needed only to refer to the layer.
        name: Option<At<String>> = None;
        /// A layer to start from, merged as in `extends`. This one shares its randomness, unless it has a `seed`.
        like: Option<String> = None;
        /// The layer that this one comes just before, and so lies beneath.
        before: Option<String> = None;
        /// `false` turns the layer off, and for a group everything in it. Default `true`.
        enabled: bool = true;
        /// `false` keeps the layer as a parent, a collider or a map, but does not show it, or what is in a group.
        /// Default `true`.
        visible: bool = true;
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
        /// Degrees by which the layer's plane leans back, over time. Default 0.
        tilt: OverTime<f64> = OverTime::constant(0.0);
        /// `far` or `near`: shows only what is in the upper or the lower half of the tilted plane.
        half: Option<Half> = None;
        /// Shows the layer, and all that is under it, at only so many instants a second.
        fps: Option<f64> = None => FPS;
        /// `intro` or `outro`: the layer, with all that is under it, runs only there, on a clock that starts with that clip.
        clip: Option<At<Clip>> = None;
        /// Seconds before the layer appears and its clock starts. Default 0.
        delay: f64 = 0.0 => NOT_NEGATIVE;
        /// How the layer combines with what is beneath it. Default `normal`.
        blend: Blend = Blend::Mode(BlendMode::Normal);
        /// The share of a parent's particles, or of deaths and collisions, that get a copy of this layer. Default 1.
        chance: f32 = 1.0 => SHARE;
        /// Multiplies the colour by that of the particle which carries or triggers this layer. Default `false`.
        inherit_color: bool = false;
        /// Hides parts of the layer: the name of another layer, or a table with a `map`.
        mask: Option<Mask> = None;
        /// Steps that run in order on this layer alone, or on all that is in a group.
        post: At<Vec<Step>> = At { value: Vec::new(), span: Span::default() };
    }
}

table! {
    pub struct Group {
        /// Multiplies the alpha of all that is in the group as one picture, over time. Default 1.
        opacity: OverTime<f64> = OverTime::constant(1.0) => SHARE;
    }
}

table! {
    pub struct Inclusion {
        /// A `.toml` file or a built-in preset, whose layers and post steps this layer holds.
        preset: At<String>;
        /// Values for that preset's variables.
        vars: Option<Variables> = None;
    }
}

#[derive(Clone, Debug)]
pub struct Variables(pub Table);

impl Read for Variables {
    fn read(node: &Node, _: Reader) -> Reading<Self> {
        node.table().cloned().map(Self).ok_or_else(|| node.expected("a table such as `{ size = 2 }`"))
    }

    fn schema(_: Describer) -> Json {
        schema::or_variable(serde_json::json!({ "type": "object" }))
    }
}

/// With any of these, a group draws all that is in it apart.
const GATHERING_KEYS: [&str; 6] = ["mask", "post", "blend", "opacity", "tint", "offset"];

#[derive(Clone, Debug)]
pub struct Layer {
    pub common: Common,
    pub grading: Grading,
    pub kind: Kind,
    pub layer_type: LayerType,
    /// It is drawn on a surface of its own, which is then laid down.
    pub is_apart: bool,
    /// What is done to that surface has keys over time.
    pub has_keyed_surface: bool,
    pub span: Span,
    /// A key had a mistake, so checks that compare keys would mislead.
    pub flawed: bool,
    /// For an effect, which is otherwise a group.
    pub inclusion: Option<Inclusion>,
    /// What its randomness comes from.
    pub id: Id,
    /// An index into the preset's scopes.
    pub scope: usize,
    /// Among the preset's own layers: its place, or that of the effect that it is in.
    pub entry: usize,
    /// In an included effect: what it hangs from if it names no parent, and nothing fires it.
    pub implied_parent: Option<usize>,
    /// Its table, if all of that is the user's to change.
    pub written: Option<Node>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Particles(Box<Particles>),
    Trail(Trail, TrailSource),
    Sprite(Sprite),
    Shape(Shape),
    Text(Text),
    Group(Group),
}

impl Layer {
    /// The trail that each of its particles drags.
    pub fn dragged_trail(&self) -> Option<&Trail> {
        if let Kind::Particles(particles) = &self.kind { particles.trail.as_deref() } else { None }
    }

    pub fn is_group(&self) -> bool {
        matches!(self.layer_type, LayerType::Group | LayerType::Effect)
    }

    pub fn is_tilted(&self) -> bool {
        self.common.tilt.values().any(|degrees| degrees != 0.0)
    }

    /// Its name, or else its type and its place from 1.
    pub fn title(&self) -> String {
        let unnamed = || format!("{} {}", self.layer_type.seed_word().to_lowercase(), self.entry + 1);
        self.common.name.as_ref().map_or_else(unnamed, |name| name.value.clone())
    }
}

fn has_keys(node: &Node) -> bool {
    node.get("keys").or(node.get("from")).is_some() || node.children().any(has_keys)
}

impl Read for Layer {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let mistakes = reader.problem_count();
        let mut fields = Fields::new(node, reader)?;
        let layer_type = fields.optional("type", None);
        let common = Common::take(&mut fields).ok_or_else(Problem::reported)?;
        let grading = Grading::take(&mut fields).ok_or_else(Problem::reported)?;
        let inclusion = (layer_type == Some(LayerType::Effect)).then(|| Inclusion::take(&mut fields)).flatten();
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
                LayerType::Group | LayerType::Effect => Group::take(&mut fields).map(Kind::Group),
            };
            fields.finish();
            kind
        });
        let gathers = matches!(kind, Some(Kind::Group(_))) && GATHERING_KEYS.iter().any(|key| node.get(key).is_some());
        // A `like` that brought no type has been reported.
        if node.get("type").is_none() && common.like.is_none() {
            let types: Vec<_> = LayerType::NAMED.iter().map(|(name, _)| format!("`{name}`")).collect();
            reader.report(
                node.span.problem("this layer needs a `type`").help(format!("the choices are {}", types.join(", "))),
            );
        }
        // A layer that cannot be read stays as a group, so that others can still name it.
        Ok(Self {
            is_apart: gathers || !common.post.is_empty(),
            has_keyed_surface: if gathers { &GATHERING_KEYS[..] } else { &["post"] }
                .iter()
                .filter_map(|key| node.get(key))
                .any(has_keys),
            common,
            grading,
            kind: kind.unwrap_or(Kind::Group(Group { opacity: OverTime::constant(1.0) })),
            layer_type: layer_type.unwrap_or(LayerType::Group),
            span: node.span,
            flawed: reader.problem_count() > mistakes || layer_type.is_none(),
            inclusion,
            id: reader.id,
            scope: 0,
            entry: 0,
            implied_parent: None,
            written: None,
        })
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of(LayerType::NAMED.iter().map(|(name, layer_type)| {
            let own = match layer_type {
                LayerType::Particles => Particles::keys(describer),
                LayerType::Trail => Trail::keys(describer).into_iter().chain(TrailSource::keys(describer)).collect(),
                LayerType::Sprite => Sprite::keys(describer),
                LayerType::Shape => Shape::keys(describer),
                LayerType::Text => Text::keys(describer),
                LayerType::Group => Group::keys(describer),
                LayerType::Effect => Inclusion::keys(describer).into_iter().chain(Group::keys(describer)).collect(),
            };
            let keys = [schema::tag(name, "What the layer draws.")]
                .into_iter()
                .chain(Common::keys(describer))
                .chain(Grading::keys(describer))
                .chain(own);
            schema::object(schema::mergeable(keys.collect()))
        }))
    }
}
