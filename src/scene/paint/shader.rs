//! What the rasteriser fills a sprite or a ribbon with.

use std::sync::Arc;

use glam::Vec2;

use super::mipmap::Texture;
use super::plane::Paint;
use crate::math::NoiseClock;

#[derive(Clone)]
pub enum Shader {
    Glow,
    /// An ellipse, less one that is `hole` times its size.
    Disc {
        hole: f32,
    },
    /// A rectangle, less one that is `hole` times its size.
    Box {
        hole: Vec2,
    },
    PaintedShape(PaintedShape),
    /// For ribbons: alpha `a + bc + dc²`, with c from −1 to 1 across.
    Profile([f32; 3]),
    Image(Arc<Texture>),
}

impl ShapePaints {
    pub fn moves(&self) -> bool {
        self.fill.iter().chain(&self.stroke).any(Paint::moves)
    }

    pub fn at_instant(&self, clock: NoiseClock) -> Self {
        let taken = |paint: &Option<Paint>| paint.as_ref().map(|paint| paint.at_instant(clock).into_owned());
        Self { fill: taken(&self.fill), stroke: taken(&self.stroke) }
    }
}

impl Shader {
    /// A rectangle that is filled with `paint`, whose `size` is in the paint's units.
    pub fn painted(paint: Paint, size: Vec2) -> Self {
        let paints = Arc::new(ShapePaints { fill: Some(paint), stroke: None });
        Self::PaintedShape(PaintedShape {
            paints,
            is_round: false,
            half: size / 2.0,
            filled: Vec2::ONE,
            hole: Vec2::ZERO,
        })
    }

    /// For one of a layer's textures: the noise that it is, if any.
    pub fn noise(&self) -> Option<&Paint> {
        if let Self::PaintedShape(shape) = self { shape.paints.fill.as_ref() } else { None }
    }

    /// The size of what is left out of its middle, as a share of its own.
    #[inline(always)]
    pub fn hole(&self) -> Vec2 {
        match *self {
            Self::Disc { hole } => Vec2::splat(hole),
            Self::Box { hole } => hole,
            _ => Vec2::ZERO,
        }
    }
}

pub struct ShapePaints {
    pub fill: Option<Paint>,
    pub stroke: Option<Paint>,
}

/// A circle or a rectangle that has more than one colour.
#[derive(Clone)]
pub struct PaintedShape {
    pub paints: Arc<ShapePaints>,
    pub is_round: bool,
    /// Half its whole size, in the units of its paints.
    pub half: Vec2,
    /// As shares of its whole size: what the fill covers, and what the stroke leaves open.
    pub filled: Vec2,
    pub hole: Vec2,
}
