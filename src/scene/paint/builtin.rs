//! The built-in textures as bitmaps. The rasteriser computes the simplest of them directly instead.

use std::sync::{Arc, OnceLock};

use glam::Vec2;

use super::mipmap::Texture;
use crate::math::random::Id;
use crate::math::{ValueNoise, smoothstep, unit};
use crate::picture::{Bitmap, to_byte};
use crate::preset::BuiltIn;
use crate::scene::path::FlatPath;

/// The inner radius of `ring`, as a share of the outer.
pub const RING_HOLE: f32 = 0.8;
const SMOKE_SHAPES: u32 = 4;

/// The shapes that a built-in texture comes in, of which each particle gets one.
pub fn textures(name: BuiltIn) -> &'static [Arc<Texture>] {
    static DRAWN: [OnceLock<Vec<Arc<Texture>>>; BuiltIn::NAMED.len()] =
        [const { OnceLock::new() }; BuiltIn::NAMED.len()];
    let shapes = if name == BuiltIn::Smoke { SMOKE_SHAPES } else { 1 };
    DRAWN[name as usize]
        .get_or_init(|| (0..shapes).map(|shape| Arc::new(Texture::new(draw(name, shape), false))).collect())
}

fn draw(name: BuiltIn, shape: u32) -> Bitmap {
    let glow = |p: Vec2| square((1.0 - p.length_squared()).max(0.0));
    let disc = |p: Vec2, radius: f32| ((radius - p.length()) * 128.0 + 0.5).clamp(0.0, 1.0);
    match name {
        BuiltIn::Solid | BuiltIn::Square => shade([1, 1], |_| 1.0),
        BuiltIn::FadeSide => shade([1, 128], |p| 0.5 - 0.5 * p.y),
        BuiltIn::FadeEdges => shade([1, 128], |p| 1.0 - p.y * p.y),
        BuiltIn::Glow => shade([128, 128], glow),
        BuiltIn::Circle => shade([256, 256], |p| disc(p, 1.0)),
        BuiltIn::Ring => shade([256, 256], |p| disc(p, 1.0) - disc(p, RING_HOLE)),
        BuiltIn::Diamond => polygon((0..4).map(|corner| unit(corner as f32 * 90.0))),
        BuiltIn::Star => {
            polygon((0..10).map(|corner| unit(corner as f32 * 36.0 - 90.0) * if corner % 2 == 0 { 1.0 } else { 0.45 }))
        }
        BuiltIn::Ball => ball(),
        BuiltIn::Spark => shade([128, 128], spark),
        BuiltIn::Flare => shade([256, 256], flare),
        BuiltIn::Flame => shade([128, 128], flame),
        BuiltIn::Smoke => shade([128, 128], smoke(Id::default().child(shape))),
    }
}

/// Alpha from a function of the position, which runs from −1 to 1 on both axes.
fn shade([width, height]: [u32; 2], alpha: impl Fn(Vec2) -> f32) -> Bitmap {
    let centre = |index: u32, side: u32| (2 * index + 1) as f32 / side as f32 - 1.0;
    let places = (0..height).flat_map(|y| (0..width).map(move |x| Vec2::new(centre(x, width), centre(y, height))));
    Bitmap::white([width, height], places.map(|place| to_byte(alpha(place))))
}

/// A grey sphere, lit from the upper left, with a soft rim.
fn ball() -> Bitmap {
    let light = |p: Vec2| {
        let facing = p.dot(Vec2::new(-0.48, -0.6)) + 0.64 * (1.0 - p.length_squared()).max(0.0).sqrt();
        (0.42 + 0.58 * facing).clamp(0.1, 1.0)
    };
    let rim = |p: Vec2| smoothstep(1.0, 0.86, p.length());
    let (mut ball, grey) = (shade([256, 256], rim), shade([256, 256], |p| light(p) * rim(p)));
    ball.texels.iter_mut().zip(grey.texels).for_each(|(texel, grey)| texel[..3].copy_from_slice(&grey[..3]));
    ball
}

fn polygon(corners: impl Iterator<Item = Vec2>) -> Bitmap {
    const SIZE: [u32; 2] = [512, 512];
    Bitmap::white(SIZE, FlatPath { contours: vec![corners.collect()] }.coverage(Vec2::NEG_ONE, 256.0, SIZE, true))
}

fn square(x: f32) -> f32 {
    x * x
}

/// A streak along x with a hot core and pointed ends.
fn spark(p: Vec2) -> f32 {
    let along = 1.0 - p.x * p.x;
    let across = (1.0 - square(p.y / (0.55 * along))).max(0.0);
    (1.3 * along * square(across)).min(1.0)
}

/// A twinkle: four thin rays on a small glow.
fn flare(p: Vec2) -> f32 {
    let ray = |along: f32, across: f32| {
        let left = 1.0 - along.abs();
        left * square((1.0 - across.abs() / (0.012 + 0.13 * left * left * left)).max(0.0))
    };
    let halo = square(square((1.0 - p.length()).max(0.0)));
    1.0 - (1.0 - ray(p.x, p.y)) * (1.0 - ray(p.y, p.x)) * (1.0 - (1.2 * halo).min(1.0))
}

/// A soft tongue of fire that points up.
fn flame(p: Vec2) -> f32 {
    let down = 0.5 + 0.5 * p.y;
    let half_width = 2.1 * down * (down * (1.0 - down)).sqrt();
    let across = (p.x - 0.16 * square(1.0 - down) * unit(down * 330.0).x) / (half_width + 1e-3);
    smoothstep(1.0, 0.1, across.abs()) * smoothstep(1.0, 0.78, down) * smoothstep(0.0, 0.45, down)
}

/// A billowing puff, whose alpha varies enough for a cutoff to break it up.
fn smoke(id: Id) -> impl Fn(Vec2) -> f32 {
    let octaves = [(0, 1.7, 0.5), (1, 3.6, 0.28), (2, 7.3, 0.15), (3, 14.9, 0.07)]
        .map(|(octave, cells, weight)| (ValueNoise::new(2.0 * cells, id.child(octave)), cells, weight));
    move |p| {
        let billows: f32 = octaves.iter().map(|(noise, cells, weight)| weight * noise.at((p + 1.0) * *cells)).sum();
        let body = smoothstep(1.0, 0.1, p.length() + 0.75 * (0.55 - billows));
        body * (0.3 + 1.15 * billows).min(1.0) * smoothstep(1.0, 0.8, p.length())
    }
}
