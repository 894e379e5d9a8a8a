//! Noise, which goes wherever a paint, a texture or a map does.

use glam::Vec2;

use super::gradient::Gradient;
use super::number::Axes;
use crate::limits;
use crate::math::NoiseKind;
use crate::preset::read::{ANY, Bounds, SEED, choice, table};

choice! {
    NoiseKind as "noise" { Clouds = "clouds", Cells = "cells", Ridges = "ridges" }
}

table! {
    pub struct Noise {
        /// `clouds`, `cells` or `ridges`.
        noise: NoiseKind;
        /// Of a feature, in pixels, or `{ x, y }`. Default 32.
        size: Axes = Axes(Vec2::splat(32.0)) => Bounds::new(0.1, ANY.most);
        /// Levels of detail, each twice as fine as the one before. Default 2.
        octaves: u32 = 2 => Bounds::new(1.0, limits::OCTAVES.into());
        /// `[x, y]` in pixels a second. Default `[0, 0]`.
        scroll: Vec2 = Vec2::ZERO => ANY;
        /// Renewals a second. A loop rounds it to fit. Default 0.
        rate: f64 = 0.0 => Bounds::new(0.0, 1000.0);
        /// Gives the same noise in any layer. By default it differs from layer to layer.
        seed: Option<u32> = None => SEED;
        /// A gradient that colours its values. By default it is white, with its value as alpha.
        stops: Option<Gradient> = None;
    }
}
