//! The `[[post]]` steps.

use serde_json::Value as Json;

use crate::diagnostics::{At, Problem};
use crate::limits;
use crate::picture::Color;
use crate::preset::read::schema::Describer;
use crate::preset::read::{Bounds, Fields, Keyed, Read, Reader, Reading, SHARE, choice, schema, table};
use crate::preset::source::Node;
use crate::preset::values::{Grading, OverTime};

const RADIUS: Bounds = Bounds::new(0.0, limits::BLUR_RADIUS);

choice! {
    pub enum StepType as "post step" { Color = "color", Bloom = "bloom", Blur = "blur", Palette = "palette" }
}

#[derive(Clone, Debug)]
pub enum Step {
    Color(Grading),
    Bloom(Bloom),
    Blur(Blur),
    Palette(Palette),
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

impl Read for Step {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let mut fields = Fields::new(node, reader)?;
        node.form(&["type"], "a post step with a `type`")?;
        let step = match fields.required("type", None).ok_or_else(Problem::reported)? {
            StepType::Color => Grading::take(&mut fields).map(Self::Color),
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

    fn schema(describer: Describer) -> Json {
        schema::any_of(StepType::NAMED.iter().map(|(name, step)| {
            let own = match step {
                StepType::Color => Grading::keys(describer),
                StepType::Bloom => Bloom::keys(describer),
                StepType::Blur => Blur::keys(describer),
                StepType::Palette => Palette::keys(describer),
            };
            schema::object([schema::tag(name, "What the step does.")].into_iter().chain(own).collect())
        }))
    }
}
