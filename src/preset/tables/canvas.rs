//! The `[canvas]` and `[camera]` tables.

use glam::Vec2;
use serde_json::Value as Json;

use crate::diagnostics::At;
use crate::limits;
use crate::picture::Color;
use crate::preset::read::{Bounds, Describer, NOT_NEGATIVE, POSITIVE, Read, Reader, Reading, SEED, schema, table};
use crate::preset::source::{Node, Value};
use crate::preset::values::{Motion, OverTime, Paint};

pub const FPS: Bounds = Bounds::new(0.01, 1000.0);

table! {
    pub struct Canvas {
        /// Width and height in pixels. Default `[512, 512]`.
        size: At<[u32; 2]> = At { value: [512, 512], ..At::default() } => Bounds::new(1.0, limits::CANVAS_SIDE.into());
        /// Pixels drawn for each pixel that the preset speaks of. A scale given when rendering multiplies it. Default 1.
        scale: f64 = 1.0 => POSITIVE;
        /// A paint that is part of the picture, or `"transparent"`. By default there is none, and the `backdrop` shows.
background: Option<Paint> = None;
        /// A paint to look at the effect on, beneath the finished picture in every format but a sheet. Default `black`.
        backdrop: Paint = Paint::Flat(Color::BLACK);
        /// The effect is meant to run off the canvas, so no note says that it is cut off. Default `false`.
        bleed: bool = false;
        /// The length in seconds. Default 2.
        duration: Option<At<f64>> = None => POSITIVE;
        /// In place of `duration`: the length in frames.
        frames: Option<At<u32>> = None => Bounds::new(1.0, limits::FRAMES.into());
        /// Frames a second. Default 50.
        fps: f64 = 50.0 => FPS;
        /// Another seed gives another take of the same effect. Default 0.
        seed: u32 = 0 => SEED;
        /// Makes the frame after the last equal the first. Default `false`.
        r#loop: bool = false;
        /// For a loop: the seconds that lead up to it from nothing, or `true` for as long as its particles need.
        intro: At<ClipLength> = At::default();
        /// For a loop: the seconds after it in which nothing more is born, or `true` for as long as its particles need.
        outro: At<ClipLength> = At::default();
        /// The point that an engine places a sheet's frames by. Default the centre.
        anchor: Option<Vec2> = None;
        /// Turns off all smoothing and snaps positions to whole pixels. Default `false`.
        pixel_art: bool = false;
        /// Motion blur: the seconds, up to each frame's time, that it averages. Default 0.
        shutter: f64 = 0.0 => Bounds::new(0.0, 10.0);
        /// How many instants the motion blur averages. Default 12.
        shutter_samples: u32 = 12 => Bounds::new(2.0, 256.0);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ClipLength {
    #[default]
    Off,
    AsNeeded,
    Seconds(f64),
}

impl ClipLength {
    pub fn is_off(&self) -> bool {
        *self == Self::Off
    }
}

impl Read for ClipLength {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        match node.value {
            _ if node.is_off() => Ok(Self::Off),
            Value::Bool(_) => Ok(Self::AsNeeded),
            Value::Number(_) => reader.within(NOT_NEGATIVE).read(node).map(Self::Seconds),
            _ => Err(node.expected("seconds or `true`")),
        }
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of([bool::schema(describer), f64::schema(describer.within(NOT_NEGATIVE))])
    }
}

impl Canvas {
    pub fn seconds(&self) -> f64 {
        let of_frames = self.frames.as_ref().map(|frames| f64::from(frames.value) / self.fps);
        self.duration.as_ref().map(|duration| duration.value).or(of_frames).unwrap_or(2.0)
    }
}

table! {
    pub struct Camera {
        /// A motion: the point that is shown at the centre of the picture. Default the centre of the canvas.
        position: Option<Motion> = None;
        /// Degrees that the camera turns clockwise, over time. Default 0.
        angle: OverTime<f64> = OverTime::constant(0.0);
        /// How many times larger things look, over time. Default 1.
        zoom: OverTime<f64> = OverTime::constant(1.0) => Bounds::new(0.001, 1000.0);
    }
}
