//! The fourth stage: one instant as plain batches of sprites and ribbons, in pixels.

mod figures;
mod hairlines;
mod joints;
mod particles;
mod sprites;
mod track;
mod trails;

use std::borrow::Cow;
use std::ops::Range;

use glam::Vec2;

pub use sprites::{Sprite, SpriteSink};

use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::color::Grade;
use crate::math::{Ramp, Time};
use crate::scene::{Content, Layer, Shader};
use crate::sim::{Instance, Sim};
use crate::style::Blend;

#[derive(Default)]
pub struct DrawList<'s> {
    /// Of the picture.
    size: Vec2,
    /// In drawing order.
    pub batches: Vec<Batch<'s>>,
    pub strips: Vec<Strip>,
    pub ribs: Vec<Rib>,
    /// How many particles are alive, seen or not.
    pub particles: u64,
    /// Whether any trail, sprite, shape or text is there, seen or not.
    pub has_copies: bool,
    /// Whether any sprite has a size, on the canvas or off it.
    pub has_sprites: bool,
    copies: u64,
    /// Texels of the shapes that were painted for this instant.
    painted: u64,
}

pub struct Batch<'s> {
    pub blend: Blend,
    /// Absent where it could be folded into the colours.
    pub grade: Option<Grade>,
    /// Every pixel is wholly in or out, and textures are not filtered.
    pub aliased: bool,
    /// Its textures are large and take many shapes, so they make do with fewer smaller copies.
    pub sparse_levels: bool,
    pub shaders: Cow<'s, [Shader]>,
    pub items: Items<'s>,
}

impl Batch<'_> {
    /// Whether blending needs to know how much of each pixel lies within an outline.
    pub fn uses_coverage(&self) -> bool {
        matches!(self.blend, Blend::Factors(_)) || self.grade.is_some()
    }

    /// Whether even a transparent texel can change the pixel beneath it.
    pub fn paints_clear_texels(&self) -> bool {
        matches!(self.blend, Blend::Factors(_)) || self.grade.is_some_and(|grade| grade.offset[3] > 0.0)
    }
}

pub enum Items<'s> {
    /// They went to the [`SpriteSink`].
    Sprites,
    Strips(Range<usize>, Ribbon<'s>),
}

/// The first and last columns and rows of pixels that something can change.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Bounds {
    pub first: [u16; 2],
    pub last: [u16; 2],
}

/// What the strips of one trail share.
pub struct Ribbon<'s> {
    pub shader: usize,
    /// Over life, and premultiplied.
    pub gradient: &'s Ramp<4>,
    pub color: [f32; 4],
    /// The opacity over life is `base + factor × curve`.
    pub fade: Option<(f32, f32, &'s Ramp<1>)>,
    pub round_caps: bool,
    /// The texture repeats along it.
    pub tiled: bool,
}

/// An unbroken run of quads, each between two ribs, from tail to head.
pub struct Strip {
    pub ribs: Range<usize>,
    pub overlap: Overlap,
}

/// What happens where neighbouring quads cover the same pixel.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlap {
    Never,
    /// They blend once, as one surface.
    Merge,
    /// Each blends, and one that is twisted shows its back.
    Fold,
}

#[derive(Clone, Copy)]
pub struct Rib {
    pub center: Vec2,
    /// One pixel to the right of the way of travel. Longer at a mitre.
    pub across: Vec2,
    /// Where the left and right edges are, in multiples of `across`.
    pub edges: [f32; 2],
    pub life: f32,
    /// The place along the texture.
    pub along: f32,
    /// Turns made since the tail, which tell a corner from a crossing.
    pub turned: f32,
}

impl Rib {
    pub fn width(&self) -> f32 {
        self.edges[1] - self.edges[0]
    }

    pub fn corners(&self) -> [Vec2; 2] {
        self.edges.map(|edge| self.center + self.across * edge)
    }
}

impl<'s> DrawList<'s> {
    /// Replaces the list with the picture at `time`.
    pub fn fill(&mut self, sim: &Sim<'s>, time: Time, sprites: &mut impl SpriteSink) -> Result<()> {
        self.batches.clear();
        self.strips.clear();
        self.ribs.clear();
        (self.particles, self.copies, self.painted) = (0, 0, 0);
        (self.has_copies, self.has_sprites) = (false, false);
        self.size = sim.world.scene.size.map(|side| side as f32).into();
        for (index, layer) in sim.world.scene.layers.iter().enumerate().filter(|(_, layer)| !layer.is_hidden) {
            match &layer.content {
                Content::Nothing => {}
                Content::Particles(emitter) => self.add_particles(sim, index, emitter, time, sprites),
                Content::Trail(trail) => self.add_trails(sim, index, trail, time)?,
                Content::Figure(figure) => self.add_figures(sim, index, figure, time, sprites)?,
            }
        }
        Ok(())
    }

    /// The copies of a layer from `from` to `to`, counted against the limit.
    fn copies<'a>(&mut self, sim: &'a Sim, index: usize, from: Time, to: Time) -> Result<Vec<Instance<'a>>> {
        let (copies, label) = (Instance::all(&sim.world, index, from, to), &sim.world.scene.layers[index].label);
        self.copies += copies.len() as u64;
        within_limit(self.copies, limits::COPIES, || format!("with {label}, the copies of layers in one frame"))
            .map(|()| copies)
    }
}

/// A layer's tint and offset at `time`: a factor on its colours, and what that cannot express.
fn grading(sim: &Sim, layer: &Layer, instance: &Instance, time: Time) -> ([f32; 4], Option<Grade>) {
    let seconds = layer
        .shared_clock
        .map_or_else(|| instance.seconds(time), |delay| (time - delay).phase(sim.world.scene.period).seconds());
    let grade = layer.grading.at(seconds);
    grade.as_factor().map_or(([1.0; 4], Some(grade)), |factor| (factor, None))
}
