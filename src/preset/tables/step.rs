//! Post steps, for the whole picture or for one layer.

use glam::Vec2;
use serde_json::{Value as Json, json};

use crate::diagnostics::{At, Problem};
use crate::limits;
use crate::picture::Color;
use crate::preset::read::schema::Describer;
use crate::preset::read::{ANY, Bounds, Fields, Keyed, Read, Reader, Reading, SHARE, choice, schema, table};
use crate::preset::source::Node;
use crate::preset::values::{Axes, Gradient, Grading, Map, OverTime};
use crate::style::{Flank, Measure};

const RADIUS: Bounds = Bounds::new(0.0, limits::BLUR_RADIUS);
const SHIFT: Bounds = Bounds::new(-limits::BLUR_RADIUS, limits::BLUR_RADIUS);

choice! {
    pub enum StepType as "post step" { Color = "color", Bloom = "bloom", Blur = "blur", Palette = "palette",
        Ramp = "ramp", Threshold = "threshold", Outline = "outline", Shadow = "shadow", Displace = "displace",
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Color(Grading),
    Bloom(Bloom),
    Blur(Blur),
    Palette(Palette),
    Ramp(RampStep),
    Threshold(Threshold),
    Outline(Outline),
    Shadow(Shadow),
    Displace(Displace),
}

table! {
    pub struct Bloom {
        /// About how far the glow reaches, in pixels, over time. Default 48.
        radius: OverTime<f64> = OverTime::constant(48.0) => RADIUS;
        /// How much light is added, over time. Default 1.5.
        strength: OverTime<f64> = OverTime::constant(1.5) => Bounds::new(0.0, 100.0);
        /// The brightness, from 0 to 1, above which pixels glow, over time. Default 0.4.
        threshold: OverTime<f64> = OverTime::constant(0.4) => SHARE;
    }
}

table! {
    pub struct Blur {
        /// The standard deviation of the Gaussian in pixels, as in CSS, over time. Default 4.
        radius: OverTime<f64> = OverTime::constant(4.0) => RADIUS;
    }
}

table! {
    pub struct Palette {
        /// Up to 256 colours, or a `.hex`, `.gpl`, `.pal` or image file of them. Each pixel becomes the nearest, and
        /// wholly opaque or transparent.
        colors: At<PaletteColors>;
        /// The strength of the ordered dithering, from 0 to 1, over time. Default 0.
        dither: OverTime<f64> = OverTime::constant(0.0) => SHARE;
    }
}

choice! {
    Measure as "measure" { Alpha = "alpha", Brightness = "brightness" }
}

choice! {
    Flank as "side" { Outside = "outside", Inside = "inside" }
}

table! {
    pub struct RampStep {
        /// A gradient.
        stops: Gradient;
        /// `alpha` (the default) replaces each pixel with the colour and alpha at its alpha. `brightness` recolours it,
        /// and keeps its alpha.
        by: Measure = Measure::Alpha;
    }
}

table! {
    pub struct Threshold {
        /// Pixels whose alpha reaches this become opaque, and the rest empty, over time. Default 0.5.
        level: OverTime<f64> = OverTime::constant(0.5) => SHARE;
        /// The range of alpha over which the edge fades, over time. By default it is smoothed over a pixel.
        softness: OverTime<f64> = OverTime::constant(0.0) => SHARE;
    }
}

table! {
    pub struct Outline {
        /// Pixels from where alpha crosses a half, over time. Default 1.
        width: OverTime<f64> = OverTime::constant(1.0) => Bounds::new(0.0, limits::OUTLINE_WIDTH);
        /// A colour, over time. Default `black`.
        color: OverTime<Color> = OverTime::constant(Color::BLACK);
        /// `outside` (the default) or `inside`.
        side: Flank = Flank::Outside;
        /// In pixel art, diagonal neighbours count too. Default `false`.
        corners: bool = false;
    }
}

table! {
    pub struct Shadow {
        /// `[x, y]` in pixels, over time. Default `[4, 4]`.
        shift: OverTime<Vec2> = OverTime::constant(Vec2::splat(4.0)) => SHIFT;
        /// The standard deviation of its blur in pixels, over time. Default 0.
        radius: OverTime<f64> = OverTime::constant(0.0) => RADIUS;
        /// A colour, over time. Default `black`.
        color: OverTime<Color> = OverTime::constant(Color::BLACK);
        /// `outside` (the default) puts the shifted shape beneath. `inside` colours what that leaves uncovered.
        side: Flank = Flank::Outside;
    }
}

table! {
    pub struct Displace {
        /// A noise, a paint, a texture, or `{ layer = "name" }`.
        map: Map;
        /// The pixels that a value of 1 moves the picture by, or `{ x, y }`, over time. Default 8.
        amount: OverTime<Axes> = OverTime::constant(Axes(Vec2::splat(8.0))) => SHIFT;
        /// Degrees over time, or `"outward"` from the map's position, which is the default. Noise by default moves x
        /// and y each by its own noise, either way.
        direction: Option<Direction> = None => ANY;
    }
}

#[derive(Clone, Debug)]
pub enum Direction {
    Degrees(OverTime<f64>),
    Outward,
}

impl Read for Direction {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        match node.text() {
            Some("outward") => Ok(Self::Outward),
            Some(_) => Err(node.expected("degrees or `\"outward\"`")),
            None => reader.read(node).map(Self::Degrees),
        }
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of([OverTime::<f64>::schema(describer), json!({ "const": "outward" })])
    }
}

#[derive(Clone, Debug)]
pub enum PaletteColors {
    Listed(Vec<Color>),
    File(At<String>),
}

impl Read for PaletteColors {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        match node.text() {
            Some(name) if name.contains('.') && !name.contains('(') => reader.read(node).map(Self::File),
            _ => reader.read(node).map(Self::Listed),
        }
    }

    fn schema(describer: Describer) -> Json {
        Vec::<Color>::schema(describer)
    }
}

impl Read for Step {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let mut fields = Fields::new(node, reader)?;
        node.form(&["type"], "a post step with a `type`")?;
        let step = match fields.required("type", None).ok_or_else(Problem::reported)? {
            StepType::Color => Grading::take(&mut fields).map(Self::Color),
            StepType::Bloom => Bloom::take(&mut fields).map(Self::Bloom),
            StepType::Blur => Blur::take(&mut fields).map(Self::Blur),
            StepType::Palette => Palette::take(&mut fields).map(Self::Palette),
            StepType::Ramp => RampStep::take(&mut fields).map(Self::Ramp),
            StepType::Threshold => Threshold::take(&mut fields).map(Self::Threshold),
            StepType::Outline => Outline::take(&mut fields).map(Self::Outline),
            StepType::Shadow => Shadow::take(&mut fields).map(Self::Shadow),
            StepType::Displace => Displace::take(&mut fields).map(Self::Displace),
        };
        fields.finish();
        step.ok_or_else(Problem::reported)
    }

    fn schema(describer: Describer) -> Json {
        describer.within(ANY).shared("step", |describer| {
            schema::any_of(StepType::NAMED.iter().map(|(name, step)| {
                let own = match step {
                    StepType::Color => Grading::keys(describer),
                    StepType::Bloom => Bloom::keys(describer),
                    StepType::Blur => Blur::keys(describer),
                    StepType::Palette => Palette::keys(describer),
                    StepType::Ramp => RampStep::keys(describer),
                    StepType::Threshold => Threshold::keys(describer),
                    StepType::Outline => Outline::keys(describer),
                    StepType::Shadow => Shadow::keys(describer),
                    StepType::Displace => Displace::keys(describer),
                };
                schema::object([schema::tag(name, "What the step does.")].into_iter().chain(own).collect())
            }))
        })
    }
}
