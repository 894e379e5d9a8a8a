//! What the rasteriser fills a sprite or a ribbon with.

use std::sync::Arc;

use glam::Vec2;

use super::gradient::Paint;
use super::mipmap::Texture;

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

impl Shader {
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
