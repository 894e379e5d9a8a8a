//! Sprites, fitted to the pixel grid sixteen at a time.

use bytemuck::{Pod, Zeroable};
use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::{Bounds, DrawList};
use crate::math::simd::{
    Colors, LANES, Lanes, channelwise, lanewise, rows_of, set_bits, splat, transposed, vectorized,
};
use crate::math::vectors::Vectors;
use crate::math::{Pose, heading};
use crate::scene::{PaintedShape, Shader};

/// Its own coordinates run from −1 to 1.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sprite {
    pub center: Vec2,
    /// How each of its coordinates changes with the picture's.
    pub right: Vec2,
    pub down: Vec2,
    /// Half the distances between its opposite edges.
    pub half: Vec2,
    /// Premultiplied.
    pub color: [f32; 4],
    /// An index into the batch's shaders.
    pub shader: u32,
    pub cutoff: f32,
    pub bounds: Bounds,
}

/// Takes sprites in drawing order. There may be millions, so no list of them is kept on the way.
pub trait SpriteSink {
    fn add(&mut self, batch: u32, sprite: &Sprite);
}

/// Sixteen sprites in pixels, before they are fitted to the grid.
pub struct SpriteLanes<S: Simd> {
    /// A bit for each lane that holds one.
    pub present: u64,
    /// The last lane is drawn first.
    pub is_reversed: bool,
    pub center: Vectors<S>,
    pub size: Vectors<S>,
    pub axis: Vectors<S>,
    /// As in a pose. It is the same for all.
    pub shear: f32,
    pub color: Colors<S>,
    pub cells: [usize; LANES],
    pub cutoff: Lanes<S>,
}

/// One of them.
#[derive(Clone, Copy)]
pub struct Single {
    /// That of a unit square.
    pub pose: Pose,
    pub color: [f32; 4],
    pub cell: usize,
    pub cutoff: f32,
}

impl Single {
    pub fn new(pose: Pose, color: [f32; 4]) -> Self {
        Self { pose, color, cell: 0, cutoff: 0.0 }
    }
}

impl<S: Simd> SpriteLanes<S> {
    /// The lanes that have a bit in `wanted`, in drawing order.
    #[inline(always)]
    pub fn order(&self, wanted: u64) -> impl Iterator<Item = usize> + use<S> {
        let (order, flip) = if self.is_reversed { (wanted.reverse_bits(), LANES - 1) } else { (wanted, 0) };
        set_bits(order).map(move |place| (place ^ flip) % LANES)
    }

    #[inline(always)]
    pub fn single(&self, lane: usize) -> Single {
        let [position, scale, axis] =
            [self.center, self.size, self.axis].map(|vectors| Vec2::new(vectors.x[lane], vectors.y[lane]));
        let pose = Pose { position, angle: heading(axis), axis, scale, shear: self.shear };
        Single {
            pose,
            color: self.color.map(|channel| channel[lane]),
            cell: self.cells[lane],
            cutoff: self.cutoff[lane],
        }
    }
}

impl Shader {
    /// Anything smaller could slip between pixel centres, so it is drawn at this size and fainter.
    #[inline(always)]
    fn least_size(&self) -> f32 {
        match self {
            Self::Glow => 3.0,
            Self::Disc { .. } | Self::PaintedShape(PaintedShape { is_round: true, .. }) => 1.6,
            _ => 1.0,
        }
    }
}

impl DrawList<'_> {
    /// Like [`Self::add_sprites`], for one.
    pub(super) fn add_sprite(
        &mut self,
        sprite: &Single,
        shaders: &[Shader],
        aliased: bool,
        sink: &mut impl SpriteSink,
    ) {
        let Single { pose, color, cell, cutoff } = *sprite;
        vectorized!(simd => {
            let lanes = SpriteLanes {
                present: 1,
                is_reversed: false,
                center: Vectors::splat(simd, pose.position),
                size: Vectors::splat(simd, pose.scale),
                axis: Vectors::splat(simd, pose.axis),
                shear: pose.shear,
                color: channelwise!(c => splat(simd, color[c])),
                cells: [cell; _],
                cutoff: splat(simd, cutoff),
            };
            self.add_sprites(&lanes, shaders, aliased, sink);
        });
    }

    /// Hands `sink` those of the sprites that touch the picture, as part of the next batch.
    #[inline(always)]
    pub(super) fn add_sprites<S: Simd>(
        &mut self,
        lanes: &SpriteLanes<S>,
        shaders: &[Shader],
        aliased: bool,
        sink: &mut impl SpriteSink,
    ) {
        let SpriteLanes { mut center, axis, mut color, cells, .. } = *lanes;
        let (simd, size, slant) = (center.x.simd, lanes.size.abs(), axis.abs());
        let drawn = if aliased {
            let drawn = size.rounded();
            let upright = Vectors { x: drawn.y, y: drawn.x }.chosen(slant.y.simd_gt(slant.x), drawn) * splat(simd, 0.5);
            center = (center - upright).rounded() + upright;
            drawn
        } else {
            let least = if let [shader] = shaders {
                splat(simd, shader.least_size())
            } else {
                lanewise!(simd, lane => shaders[cells[lane]].least_size())
            };
            let drawn = Vectors { x: size.x.max(least), y: size.y.max(least) };
            let faintness = size.x * size.y / (drawn.x * drawn.y);
            color = channelwise!(c => color[c] * faintness);
            drawn
        };

        // A glow has no soft edge to add, and no corners to turn outwards.
        let is_glow = matches!(shaders, [Shader::Glow]);
        let half = drawn * splat(simd, 0.5);
        let outer = half + Vectors::splat(simd, Vec2::splat(if is_glow { 0.0 } else { 0.5 }));
        let most = if is_glow { half.x.max(half.y) } else { splat(simd, f32::MAX) };
        let mut extent =
            Vectors { x: slant.dot(outer).min(most), y: (slant.y * outer.x + slant.x * outer.y).min(most) };
        // Shear leans its sides, and brings them closer together.
        let (mut across, mut gap) = (axis, half);
        if lanes.shear != 0.0 {
            let (shear, widening) = (splat(simd, lanes.shear), (1.0 + lanes.shear * lanes.shear).sqrt());
            extent = slant * (half.x + 0.5 * widening) + (axis * shear + axis.perp()).abs() * (half.y + 0.5);
            (across, gap.x) = (axis - axis.perp() * shear, half.x * (1.0 / widening));
        }
        let (low, high) = (center - extent, center + extent);
        let shows = high.x.simd_gt(0.0) & high.y.simd_gt(0.0) & low.x.simd_lt(self.size.x) & low.y.simd_lt(self.size.y);
        // Adding them up finds an overflow in any.
        let is_sound = (center.x + center.y + size.x * size.y + axis.x).is_finite()
            & (size.x * size.y * drawn.x * drawn.y).simd_gt(0.0);
        let ((left, right), (top, bottom)) =
            (pixels_between(low.x, high.x, self.size.x), pixels_between(low.y, high.y, self.size.y));

        let (right_way, down_way) =
            (across * (1.0 / half.x.copysign(lanes.size.x)), axis.perp() * (1.0 / half.y.copysign(lanes.size.y)));
        let shader = lanewise!(simd, lane => f32::from_bits(cells[lane] as u32));
        // In the order of `Sprite`.
        let fields = [
            [center.x, center.y, right_way.x, right_way.y],
            [down_way.x, down_way.y, gap.x, gap.y],
            color,
            [shader, lanes.cutoff, (left | (top << 16)).bitcast(), (right | (bottom << 16)).bitcast()],
        ];
        // Turning all sixteen from a field at a time to a sprite at a time beats picking each field out.
        let columns = channelwise!(four => transposed(channelwise!(field => fields[four][field].bitcast())));
        let sprites = channelwise!(column => {
            rows_of(channelwise!(four => columns[four][column].bitcast::<Lanes<S>>())).map(SimdBase::to_array)
        });
        self.has_sprites |= lanes.present & is_sound.to_bitmask() != 0;
        let shown = lanes.present & (shows & is_sound).to_bitmask();
        for lane in lanes.order(shown) {
            sink.add(self.batches.len() as u32, bytemuck::cast_ref(&sprites[lane % 4][lane / 4]));
        }
    }
}

/// The first and last of `count` pixels whose centres lie between `low` and `high`, or one that is near.
#[inline(always)]
fn pixels_between<S: Simd>(low: Lanes<S>, high: Lanes<S>, count: f32) -> (i32x16<S>, i32x16<S>) {
    let first = (low + 0.5).max(0.0).min(count - 1.0);
    (first.to_int(), (high - 0.5).max(first).min(count - 1.0).to_int())
}
