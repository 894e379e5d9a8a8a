//! The `[[post]]` steps.

use serde_json::Value as Json;

use super::color::{Color, Offset, Tint};
use super::number::{Bounds, SHARE};
use super::over::OverTime;
use super::read::{Fields, Keyed, Read, Reader, Reading, choice, table};
use super::{At, Node, Problem, schema};
use crate::limits;

const RADIUS: Bounds = Bounds::new(0.0, limits::BLUR_RADIUS);

choice! {
    pub enum StepType as "post step" { Color = "color", Bloom = "bloom", Blur = "blur", Palette = "palette" }
}

#[derive(Clone, Debug)]
pub enum PostStep {
    Color(ColorStep),
    Bloom(Bloom),
    Blur(Blur),
    Palette(Palette),
}

table! {
    pub struct ColorStep {
        /// Multiplies each pixel, over time. Default `white`.
        tint: OverTime<Tint> = OverTime::constant(Tint([1.0; 4]));
        /// Is added to each pixel after the tint, over time. Changes alpha only in its four-number form.
        offset: OverTime<Offset> = OverTime::constant(Offset([0.0; 4]));
    }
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
        /// Up to 256 colours. Each pixel becomes the nearest, and wholly opaque or transparent.
        colors: At<Vec<Color>>;
        /// The strength of the ordered dithering, from 0 to 1, over time. Default 0.
        dither: OverTime<f64> = OverTime::constant(0.0) => SHARE;
    }
}

impl Read for PostStep {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let mut fields = Fields::new(node, reader)?;
        node.form(&["type"], "a post step with a `type`")?;
        let step = match fields.required("type", None).ok_or_else(Problem::reported)? {
            StepType::Color => ColorStep::take(&mut fields).map(Self::Color),
            StepType::Bloom => Bloom::take(&mut fields).map(Self::Bloom),
            StepType::Blur => Blur::take(&mut fields).map(Self::Blur),
            StepType::Palette => Palette::take(&mut fields).map(Self::Palette),
        };
        fields.finish();
        match step.ok_or_else(Problem::reported)? {
            Self::Palette(Palette { colors, .. }) if !(1..=256).contains(&colors.len()) => {
                Err(colors.span.problem("a palette has from 1 to 256 colours"))
            }
            step => Ok(step),
        }
    }

    fn schema() -> Json {
        schema::any_of(StepType::NAMED.iter().map(|(name, step)| {
            let own = match step {
                StepType::Color => ColorStep::keys(),
                StepType::Bloom => Bloom::keys(),
                StepType::Blur => Blur::keys(),
                StepType::Palette => Palette::keys(),
            };
            schema::object([schema::tag(name, "What the step does.")].into_iter().chain(own).collect())
        }))
    }
}
