//! Post steps, resolved. Their lengths are in canvas units.

use super::paint::Grading;
use crate::math::Keys;
use crate::preset;

pub enum Step {
    Color(Grading),
    Bloom(Bloom),
    Blur { radius: Keys<f64> },
    Palette(Palette),
}

pub struct Bloom {
    pub radius: Keys<f64>,
    pub strength: Keys<f64>,
    pub threshold: Keys<f64>,
}

pub struct Palette {
    /// With straight alpha.
    pub colors: Vec<[f32; 4]>,
    pub dither: Keys<f64>,
}

impl Step {
    pub fn new(step: &preset::Step) -> Self {
        match step.clone() {
            preset::Step::Color(grading) => Self::Color(Grading::new(&grading)),
            preset::Step::Bloom(preset::Bloom { radius, strength, threshold }) => {
                Self::Bloom(Bloom { radius, strength, threshold })
            }
            preset::Step::Blur(preset::Blur { radius }) => Self::Blur { radius },
            preset::Step::Palette(preset::Palette { colors, dither }) => {
                Self::Palette(Palette { colors: colors.iter().map(|color| color.0).collect(), dither })
            }
        }
    }

    /// Whether it can make an opaque picture see-through.
    pub fn changes_alpha(&self) -> bool {
        matches!(self, Self::Color(grading) if grading.changes_alpha())
    }
}
