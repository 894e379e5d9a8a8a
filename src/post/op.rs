//! A step at one instant, in pixels.

use glam::Vec2;

use super::bloom::Bloom;
use super::displace::{Displacement, Way};
use super::outline::Outline;
use super::palette::Quantizer;
use super::pyramid;
use super::shadow::Shadow;
use crate::draw::{Moment, PlacedMap, Subject};
use crate::math::color::Grade;
use crate::math::{Keys, unit};
use crate::raster::RUN_SIZE;
use crate::scene::{ColorRamp, Direction, Host, Layer, Map, Scene, Step, Viewpoint};
use crate::sim::Instance;
use crate::style::Measure;

/// A blur is taken to reach this many deviations. What lies beyond is far below one level.
const DEVIATIONS: f32 = 3.5;

pub enum Op<'s> {
    Color(Grade),
    Bloom(Bloom),
    Blur(f32),
    Palette(Quantizer<'s>),
    Ramp(&'s ColorRamp),
    Threshold { level: f32, softness: f32 },
    Outline(Outline),
    Shadow(Shadow),
    Displace(Box<Displacement<'s>>),
}

impl<'s> Op<'s> {
    /// The steps of a `layer`, or else of the canvas.
    pub fn all(scene: &'s Scene, layer: Option<&'s Layer>, moment: &Moment) -> Vec<Self> {
        let subject = Subject::of_surface(scene, layer, moment, Vec2::ZERO);
        // The canvas's steps come after the camera.
        let (steps, viewpoint) =
            layer.map_or((&scene.post, Viewpoint::default()), |layer| (&layer.steps, moment.viewpoint));
        steps.iter().map(|step| Self::new(step, (&subject, viewpoint), scene, moment)).collect()
    }

    /// `subject` is what the step works on, and `viewpoint` turns and scales its lengths.
    fn new(step: &'s Step, (subject, viewpoint): (&Subject, Viewpoint), scene: &'s Scene, moment: &Moment) -> Self {
        let (seconds, scale) = (subject.seconds, scene.scale * viewpoint.zoom());
        let length = |keys: &Keys<f64>| keys.at(seconds).max(0.0) as f32 * scale;
        let share = |keys: &Keys<f64>| keys.at(seconds).clamp(0.0, 1.0) as f32;
        let shade = |keys: &Keys<[f32; 4]>| keys.at(seconds).map(|channel| channel.clamp(0.0, 1.0));
        match step {
            Step::Color(grading) => Self::Color(grading.at(seconds)),
            Step::Bloom { radius, strength, threshold } => Self::Bloom(Bloom {
                radius: length(radius),
                strength: strength.at(seconds).max(0.0) as f32,
                threshold: threshold.at(seconds).clamp(0.0, 0.999) as f32,
            }),
            Step::Blur { radius } => Self::Blur(length(radius)),
            Step::Palette(palette) => Self::Palette(Quantizer::new(palette, seconds)),
            Step::Ramp(ramp) => Self::Ramp(ramp),
            Step::Threshold { level, softness } => Self::Threshold { level: share(level), softness: share(softness) },
            Step::Outline { width, color, side, corners } => {
                Self::Outline(Outline { width: length(width), color: shade(color), side: *side, corners: *corners })
            }
            Step::Shadow { shift, radius, color, side } => {
                let shift = viewpoint.vector(shift.at(seconds));
                let shift = if scene.pixel_art { (shift + 0.5).floor() } else { shift * scene.scale };
                Self::Shadow(Shadow { shift, sigma: length(radius), color: shade(color), side: *side })
            }
            Step::Displace { map, amount, direction } => {
                let way = match direction {
                    Direction::Degrees(degrees) => Way::Along(unit(degrees.at(seconds) as f32 + viewpoint.angle())),
                    Direction::Outward => Way::AwayFrom(center_of(map, subject, scene, moment)),
                    Direction::Free(second) => Way::Free(PlacedMap::new(second, subject)),
                };
                Self::Displace(Box::new(Displacement {
                    map: PlacedMap::new(map, subject),
                    amount: amount.at(seconds) * scale,
                    way,
                }))
            }
        }
    }

    /// How many pixels away the input can change the output.
    pub fn reach(&self) -> usize {
        let blurred = |sigma: f32| (DEVIATIONS * sigma).ceil() as usize + 4;
        match self {
            Self::Color(_) | Self::Palette(_) => 0,
            Self::Ramp(_) | Self::Threshold { .. } => 1,
            Self::Blur(sigma) => blurred(*sigma),
            Self::Bloom(bloom) => blurred(bloom.widest_sigma()),
            Self::Outline(outline) => outline.reach() + 1,
            Self::Shadow(shadow) => shadow.shift_reach() + if shadow.sigma > 0.0 { blurred(shadow.sigma) } else { 0 },
            Self::Displace(displacement) => displacement.reach(),
        }
    }

    /// A picture has to start on a multiple of this, or a blur or a dither would shimmer as that moves.
    /// A surface is read in whole runs.
    pub fn alignment(&self) -> usize {
        1 << match self {
            Self::Blur(sigma) | Self::Shadow(Shadow { sigma, .. }) => pyramid::blur_halvings(*sigma),
            Self::Bloom(bloom) => bloom.halvings(),
            Self::Palette(_) => 3,
            Self::Displace(displacement) if displacement.reads_surface() => RUN_SIZE.y.ilog2(),
            _ => 0,
        }
    }

    /// Against that of the simplest step.
    pub fn cost(&self) -> u64 {
        if let Self::Outline(outline) = self { 1 + outline.reach() as u64 / 8 } else { 1 }
    }

    pub fn fills_empty_pixels(&self) -> bool {
        matches!(self, Self::Color(grade) if grade.offset[3] > 0.0)
    }

    /// On the whole picture, a blur and a bloom repeat its edge. The others need to see what lies beyond.
    pub fn looks_beyond_canvas(&self) -> bool {
        self.reach() > 0 && !matches!(self, Self::Blur(_) | Self::Bloom(_))
    }

    /// How many channels a picture needs for `ops`. Up to a ramp by alpha, colour would only be thrown away.
    pub fn channels_for(ops: &[Self]) -> usize {
        let first_to_color = ops.iter().find(|op| !matches!(op, Self::Displace(_) | Self::Blur(_)));
        if matches!(first_to_color, Some(Self::Ramp(ramp)) if ramp.by == Measure::Alpha) { 1 } else { 4 }
    }
}

/// The pixel that a map lies about. A layer that has many copies has no one place, and counts as the canvas's centre.
fn center_of(map: &Map, subject: &Subject, scene: &Scene, moment: &Moment) -> Vec2 {
    match map {
        Map::Layer(index, _) if scene.layers[*index].placement.host == Host::Canvas => {
            let layer = &scene.layers[*index];
            moment.viewpoint.point(Instance::on_canvas(layer).position(moment.of(layer))) * scene.scale
        }
        Map::Layer(..) => Vec2::from(scene.size.map(|side| side as f32)) / 2.0,
        Map::Paint(paint) => subject.frame.pose.point(paint.center().unwrap_or(subject.frame.center)),
        Map::Image(_) => subject.frame.pose.point(subject.frame.center),
    }
}
