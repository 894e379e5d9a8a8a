//! The fourth stage: one instant as plain batches of sprites and ribbons, in pixels.

mod figures;
mod hairlines;
mod joints;
mod maps;
mod moment;
mod particles;
mod sprites;
mod track;
mod trails;

use std::borrow::Cow;
use std::ops::Range;

use glam::Vec2;

pub use maps::{MapFrame, MapSource, PlacedMap, PlacedMask, Subject};
pub use moment::Moment;
pub use particles::sample_particles;
pub use sprites::{Single, Sprite, SpriteSink};

use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::color::Grade;
use crate::math::{Horizon, PixelBox, Pose, Ramp, Time};
use crate::scene::{Content, Cue, Layer, Paint, Probe, Scene, Shader, Viewpoint};
use crate::sim::{Instance, Sim};
use crate::style::{Blend, BlendMode, Half};
use maps::OverLife;

#[derive(Default)]
pub struct DrawList<'s> {
    /// The part of the canvas that the picture shows. All else here is measured from its corner.
    pub window: PixelBox,
    /// Of the window.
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
    /// These three count all the pictures of an instant.
    copies: u64,
    earlier_ribs: u64,
    /// Texels of the shapes that were painted for this instant.
    painted: u64,
}

pub struct Batch<'s> {
    pub blend: Blend,
    /// Absent where it could be folded into the colours.
    pub grade: Option<Grade>,
    pub mask: Option<Box<PlacedMask<'s>>>,
    /// Only this half shows of what the line parts.
    pub clip: Option<Box<(Half, Horizon)>>,
    /// Every pixel is wholly in or out, and textures are not filtered.
    pub aliased: bool,
    /// Its textures are large and take many shapes, so they make do with fewer smaller copies.
    pub sparse_levels: bool,
    pub shaders: Cow<'s, [Shader]>,
    pub items: Items<'s>,
}

impl<'s> Batch<'s> {
    fn plain(blend: Blend, shaders: &'s [Shader], items: Items<'s>) -> Self {
        let shaders = shaders.into();
        Self { blend, grade: None, mask: None, clip: None, aliased: false, sparse_levels: false, shaders, items }
    }

    /// Whether blending needs to know how much of each pixel lies within an outline.
    pub fn uses_coverage(&self) -> bool {
        matches!(self.blend, Blend::Factors(_)) || self.grade.is_some() || self.mask.is_some() || self.clip.is_some()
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
    /// The surface of the layer with this index. Sprites with nothing but bounds say where it has anything.
    Surface(usize),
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
    /// Over life, and premultiplied.
    pub gradient: &'s Ramp<4>,
    pub color: [f32; 4],
    /// The opacity over life is `base + factor × curve`.
    pub fade: Option<(f32, f32, &'s Ramp<1>)>,
    pub round_caps: bool,
    /// The texture repeats along it.
    pub tiled: bool,
    pub pattern: Option<Box<Pattern<'s>>>,
}

/// For a trail with a noise, a cutoff, a mask or a `half`.
pub struct Pattern<'s> {
    /// A pattern's y at the right edge.
    pub half_width: f32,
    pub noise: Option<Cow<'s, Paint>>,
    pub cutoff: Option<OverLife<'s>>,
    pub half: Option<Half>,
}

/// One layer's turn to be drawn.
#[derive(Clone, Copy)]
pub struct Turn<'a, 's> {
    pub sim: &'a Sim<'s>,
    pub index: usize,
    /// On a surface of its own, this is not the layer's.
    pub blend: Blend,
    /// The instant that the layer shows.
    pub time: Time,
    pub viewpoint: Viewpoint,
    pub cue: Cue,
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
    /// A pattern's x.
    pub laid: f32,
    /// Negative in the far half of its plane.
    pub depth: f32,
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
    /// Starts the counts of an instant, which may take several pictures.
    pub fn start_instant(&mut self) {
        self.ribs.clear();
        (self.particles, self.copies, self.earlier_ribs, self.painted) = (0, 0, 0, 0);
        self.has_copies = false;
    }

    /// Empties the list for a picture of this `window`.
    pub fn start_picture(&mut self, window: PixelBox) {
        self.earlier_ribs += self.ribs.len() as u64;
        self.batches.clear();
        self.strips.clear();
        self.ribs.clear();
        (self.window, self.size, self.has_sprites) = (window, window.size().as_vec2(), false);
    }

    fn origin(&self) -> Vec2 {
        self.window.low.as_vec2()
    }

    pub fn add_layer(&mut self, turn: Turn<'_, 's>, sink: &mut impl SpriteSink) -> Result<()> {
        match &turn.sim.world.scene.layers[turn.index].content {
            Content::Nothing | Content::Group { .. } => Ok(()),
            Content::Particles(emitter) => self.add_particles(turn, emitter, sink),
            Content::Trail(trail) => self.add_trails(turn, trail),
            Content::Figure(figure) => self.add_figures(turn, figure, sink),
        }
    }

    /// Lays down the surface of a `layer`, within `boxes`. Those lie in the window, and no two in one tile.
    pub fn add_surface(
        &mut self,
        layer: usize,
        blend: Blend,
        boxes: impl Iterator<Item = PixelBox>,
        sink: &mut impl SpriteSink,
    ) {
        for PixelBox { low, high } in boxes.map(|on_canvas| on_canvas.moved(-self.window.low)) {
            let [first, last] = [low, high - 1].map(|pixel| pixel.to_array().map(|at| at as u16));
            sink.add(
                self.batches.len() as u32,
                &Sprite { bounds: Bounds { first, last }, ..bytemuck::Zeroable::zeroed() },
            );
        }
        self.batches.push(Batch::plain(blend, &[], Items::Surface(layer)));
    }

    /// Covers the picture with white, as far as the probe's mask lets it.
    pub fn add_probe(&mut self, scene: &Scene, probe: &'s Probe, moment: &Moment, sink: &mut impl SpriteSink) {
        let subject = Subject::of_surface(scene, probe.layer.map(|layer| &scene.layers[layer]), moment, self.origin());
        let cover = Single::new(Pose::new(self.size / 2.0, 0.0, self.size + 2.0), [1.0; 4]);
        self.add_sprite(&cover, figures::PIXELS, false, sink);
        let white = Batch::plain(Blend::Mode(BlendMode::Normal), figures::PIXELS, Items::Sprites);
        self.batches.push(Batch { mask: Some(PlacedMask::new(&probe.mask, &subject)), ..white });
    }

    /// The copies of a layer from `from` to `to`, counted against the limit.
    fn copies<'a>(&mut self, sim: &'a Sim, index: usize, from: Time, to: Time) -> Result<Vec<Instance<'a>>> {
        let copies = Instance::all(&sim.world, index, from, to);
        self.count_copies(copies.len() as u64, &sim.world.scene.layers[index]).map(|()| copies)
    }

    fn count_copies(&mut self, more: u64, layer: &Layer) -> Result<()> {
        self.copies += more;
        within_limit(self.copies, limits::COPIES, || format!("with {}, the copies of layers in one frame", layer.label))
    }
}

/// What a layer's keys over time go by, for one of its copies.
fn layer_seconds(layer: &Layer, instance: &Instance, time: Time) -> f64 {
    layer.shared_clock.map_or_else(|| instance.seconds(time), |clock| clock.seconds(time))
}

/// A layer's tint and offset at `seconds`: a factor on its colours, and what that cannot express.
fn grading(layer: &Layer, seconds: f64) -> ([f32; 4], Option<Grade>) {
    let grade = layer.grading.at(seconds);
    grade.as_factor().map_or(([1.0; 4], Some(grade)), |factor| (factor, None))
}
