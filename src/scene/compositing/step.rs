//! Post steps, resolved. Their lengths are in canvas units, and their colours premultiplied.

use glam::Vec2;

use super::mask::{Map, MapContext};
use super::palette_file;
use crate::diagnostics::{At, Problem};
use crate::math::{Keys, Ramp};
use crate::picture::Color;
use crate::preset::PaletteColors;
use crate::scene::paint::{Grading, TextureLoader, ramp};
use crate::style::{Flank, Measure};
use crate::{limits, preset};

pub enum Step {
    Color(Grading),
    Bloom { radius: Keys<f64>, strength: Keys<f64>, threshold: Keys<f64> },
    Blur { radius: Keys<f64> },
    Palette(Palette),
    Ramp(ColorRamp),
    Threshold { level: Keys<f64>, softness: Keys<f64> },
    Outline { width: Keys<f64>, color: Keys<[f32; 4]>, side: Flank, corners: bool },
    Shadow { shift: Keys<Vec2>, radius: Keys<f64>, color: Keys<[f32; 4]>, side: Flank },
    Displace { map: Map, amount: Keys<Vec2>, direction: Direction },
}

pub struct Palette {
    /// With straight alpha.
    pub colors: Vec<[f32; 4]>,
    pub dither: Keys<f64>,
}

pub struct ColorRamp {
    pub by: Measure,
    pub colors: Ramp<4>,
    /// Where the colours jump, and by how much.
    pub jumps: Vec<(f32, [f32; 4])>,
}

/// Which way a displacement moves the picture.
pub enum Direction {
    Degrees(Keys<f64>),
    Outward,
    /// The step's noise moves x either way, and this one y.
    Free(Map),
}

impl Step {
    /// Those of `steps` that have no mistake.
    pub fn all(steps: &[preset::Step], context: MapContext, loader: &mut TextureLoader) -> Vec<Self> {
        steps.iter().filter_map(|step| context.problems.attempt(Self::new(step, context, loader))).collect()
    }

    fn new(step: &preset::Step, context: MapContext, loader: &mut TextureLoader) -> Result<Self, Problem> {
        Ok(match step.clone() {
            preset::Step::Color(grading) => Self::Color(Grading::new(&grading)),
            preset::Step::Bloom(preset::Bloom { radius, strength, threshold }) => {
                Self::Bloom { radius, strength, threshold }
            }
            preset::Step::Blur(preset::Blur { radius }) => Self::Blur { radius },
            preset::Step::Palette(preset::Palette { colors, dither }) => {
                Self::Palette(Palette { colors: palette(&colors, loader)?, dither })
            }
            preset::Step::Ramp(preset::RampStep { stops, by }) => {
                let colors = ramp(&stops);
                Self::Ramp(ColorRamp { by, jumps: colors.jumps(), colors })
            }
            preset::Step::Threshold(preset::Threshold { level, softness }) => Self::Threshold { level, softness },
            preset::Step::Outline(preset::Outline { width, color, side, corners }) => {
                Self::Outline { width, color: color.map(Color::premultiplied), side, corners }
            }
            preset::Step::Shadow(preset::Shadow { shift, radius, color, side }) => {
                Self::Shadow { shift, radius, color: color.map(Color::premultiplied), side }
            }
            preset::Step::Displace(preset::Displace { map, amount, direction }) => {
                let map = Map::new(&map, context, loader)?;
                let second = if let Map::Paint(paint) = &map { paint.second_noise() } else { None };
                let direction = match (direction, second) {
                    (Some(preset::Direction::Degrees(degrees)), _) => Direction::Degrees(degrees),
                    (None, Some(second)) => Direction::Free(Map::Paint(second)),
                    _ => Direction::Outward,
                };
                Self::Displace { map, amount: amount.map(|axes| axes.0), direction }
            }
        })
    }

    /// Whether it can make an opaque picture see-through.
    pub fn changes_alpha(&self) -> bool {
        match self {
            Self::Color(grading) => grading.changes_alpha(),
            Self::Ramp(ramp) => !ramp.colors.is_always(3, 1.0),
            Self::Threshold { .. } => true,
            _ => false,
        }
    }

    pub fn into_map(self) -> Option<Map> {
        if let Self::Displace { map, .. } = self { Some(map) } else { None }
    }

    pub fn map(&self) -> Option<&Map> {
        if let Self::Displace { map, .. } = self { Some(map) } else { None }
    }
}

fn palette(colors: &At<PaletteColors>, loader: &mut TextureLoader) -> Result<Vec<[f32; 4]>, Problem> {
    let listed: Vec<_> = match &colors.value {
        PaletteColors::Listed(colors) => colors.iter().map(|color| color.0).collect(),
        PaletteColors::File(file) => {
            let unusable = |cause| file.span.problem(format!("cannot use `{}` as a palette: {cause}", file.value));
            let bytes = loader.read_file(file)?;
            // An image may take as long to decode as a texture, so it counts as one.
            loader.count_pixels(bytes.len() as u64, file.span)?;
            let colors = palette_file::read(&bytes).map_err(unusable)?;
            colors.into_iter().map(|[r, g, b]| [r, g, b, 255].map(|level| f32::from(level) / 255.0)).collect()
        }
    };
    if !(1..=limits::PALETTE_COLORS).contains(&listed.len()) {
        return Err(colors.span.problem(format!("a palette has from 1 to {} colours", limits::PALETTE_COLORS)));
    }
    Ok(listed)
}
