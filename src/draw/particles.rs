//! Particles as sprites.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::maps::{MapFrame, PlacedMask, Subject};
use super::sprites::{Single, SpriteLanes, SpriteSink};
use super::{Batch, DrawList, Items, Turn, grading, layer_seconds};
use crate::error::Result;
use crate::math::random::Id;
use crate::math::simd::{Colors, LANES, channelwise, lanewise, load, saturate, set_bits, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::math::{NoiseClock, Pose, Time};
use crate::scene::{Appearance, Emitter, Host, Layer, Viewpoint};
use crate::sim::{Instance, Pack, Particle, Sim, View};
use crate::style::{Blend, Factors, Front};

impl<'s> DrawList<'s> {
    pub(super) fn add_particles(
        &mut self,
        turn: Turn<'_, 's>,
        emitter: &'s Emitter,
        sink: &mut impl SpriteSink,
    ) -> Result<()> {
        let Turn { sim, index, blend, time, viewpoint, .. } = turn;
        let (scene, layer, appearance) = (sim.world.scene, &sim.world.scene.layers[index], &emitter.appearance);
        let on_canvas = Instance::on_canvas(layer);
        if layer.placement.host == Host::Canvas && !on_canvas.has_begun(time) {
            return Ok(());
        }
        let seconds = layer_seconds(layer, &on_canvas, time);
        let ((tint, grade), origin) = (grading(layer, seconds), self.origin());
        let premultiplied = is_premultiplied(layer);
        let batch = Batch {
            blend,
            grade,
            mask: None,
            clip: None,
            sparse_levels: scene.has_large_textures && (appearance.height.is_some() || appearance.stretch > 0.0),
            aliased: scene.pixel_art,
            shaders: appearance.textures.shaders[..].into(),
            items: Items::Sprites,
        };
        let is_patterned = layer.mask.is_some() || appearance.textures.has_noise();
        let mut packs = sim.world.packs(index).iter().filter(|pack| pack.overlaps(time, time));
        let mut next = || if appearance.front == Front::Oldest { packs.next_back() } else { packs.next() };
        vectorized!(simd => loop {
            let Some(pack) = next() else { break Ok(()) };
            let mut view = View::new(simd, &sim.world, index, pack, time);
            self.particles += u64::from(view.alive.count_ones());
            if let Some(half) = layer.placement.halving.half {
                let is_shown = |&lane: &usize| half.holds(Particle { world: &sim.world, layer: index, pack, lane }.depth(time));
                view.alive = set_bits(view.alive).filter(is_shown).fold(0, |shown, lane| shown | 1 << lane);
            }
            if let Viewpoint(Some(camera)) = &viewpoint {
                view.move_by(camera);
            }
            let colors = colors(appearance, pack, &view, tint, premultiplied);
            let mut lanes = sprites(appearance, pack, &view, colors, scene.scale);
            lanes.center = lanes.center - origin;
            if !is_patterned {
                self.add_sprites(&lanes, &batch.shaders, batch.aliased, sink);
                continue;
            }
            if let Err(refusal) = self.count_copies(view.alive.count_ones().into(), layer) {
                break Err(refusal);
            }
            for lane in lanes.order(lanes.present) {
                let ages = (view.age[lane], view.life[lane]);
                self.add_patterned(&lanes.single(lane), (pack.ids[lane], ages, seconds), layer, appearance, &batch, sink);
            }
        })?;
        self.batches.push(batch);
        Ok(())
    }

    /// Adds a particle that has a noise or a mask of its own, and so needs a batch of its own, which is like `batch`.
    fn add_patterned(
        &mut self,
        sprite: &Single,
        (id, (age, life), seconds): (Id, (f32, f32), f64),
        layer: &'s Layer,
        appearance: &'s Appearance,
        batch: &Batch,
        sink: &mut impl SpriteSink,
    ) {
        // A pattern has its stated size while the particle is at its largest.
        let own = appearance.textures.sizes[sprite.cell];
        let width = appearance.size.as_ref().map_or(own.x, |size| size.peak(id));
        let height = appearance.height.as_ref().map_or(width * own.y / own.x, |height| height.peak(id));
        let size = Vec2::new(width, height).max(Vec2::splat(1e-3));
        let clock = NoiseClock { seconds: age.into(), patch: Some(id), ..NoiseClock::default() };
        let position = if batch.aliased { (sprite.pose.position + 0.5).floor() } else { sprite.pose.position };
        let frame = MapFrame {
            pose: Pose { position, scale: sprite.pose.scale / size, ..sprite.pose },
            center: Vec2::ZERO,
            size,
        };
        let shaders = appearance.textures.shader_at(sprite.cell, clock, size);
        self.add_sprite(&Single { cell: 0, ..*sprite }, &shaders, batch.aliased, sink);
        let mask = layer.mask.as_ref().map(|mask| PlacedMask::new(mask, &Subject { frame, clock, id, life, seconds }));
        self.batches.push(Batch { shaders, mask, clip: None, items: Items::Sprites, ..*batch });
    }
}

/// Hands `take` the particles of the layer at `index`, from at most about `most` packs, in canvas units. Each comes
/// with the number of particles that it stands for.
pub fn sample_particles(sim: &Sim, index: usize, time: Time, most: usize, mut take: impl FnMut(&Single, f32)) {
    let (scene, packs) = (sim.world.scene, sim.world.packs(index));
    let (appearance, stride) = (&scene.emitter(index).appearance, packs.len().div_ceil(most).max(1));
    vectorized!(simd => for pack in packs.iter().step_by(stride) {
        let view = View::new(simd, &sim.world, index, pack, time);
        let colors = colors(appearance, pack, &view, [1.0; 4], is_premultiplied(&scene.layers[index]));
        let lanes = sprites(appearance, pack, &view, colors, 1.0);
        set_bits(lanes.present).for_each(|lane| take(&lanes.single(lane), stride as f32));
    });
}

fn is_premultiplied(layer: &Layer) -> bool {
    !matches!(layer.blend, Blend::Factors(Factors { premultiplied: false, .. }))
}

#[inline(always)]
fn sprites<S: Simd>(
    appearance: &Appearance,
    pack: &Pack,
    view: &View<S>,
    color: Colors<S>,
    scale: f32,
) -> SpriteLanes<S> {
    let (ids, life, simd) = (&pack.ids, view.life, view.life.simd);
    let mut cells = [0; LANES];
    let mut own_size = Vectors::splat(simd, appearance.textures.sizes[0]);
    if appearance.textures.shaders.len() > 1 {
        cells = std::array::from_fn(|lane| appearance.textures.cell(ids[lane], view.age[lane], life[lane]));
        own_size.x = lanewise!(simd, lane => appearance.textures.sizes[cells[lane]].x);
        own_size.y = lanewise!(simd, lane => appearance.textures.sizes[cells[lane]].y);
    }
    let width = if let Some(size) = &appearance.size { size.at_lanes(ids, life).max(0.0) } else { own_size.x };
    let height = if let Some(height) = &appearance.height {
        height.at_lanes(ids, life).max(0.0)
    } else {
        width * (own_size.y / own_size.x)
    };
    let (mut size, mut center) = (Vectors { x: width * view.scale.abs(), y: height * view.scale }, view.position);
    if appearance.stretch > 0.0 {
        size.x += view.velocity.length() * appearance.stretch;
        center = center - view.velocity * splat(simd, appearance.stretch / 2.0);
    }
    let rotation =
        appearance.turned(appearance.rotation.at_lanes(ids, life), appearance.spin.at_lanes(ids, life), view.age);
    let degrees = view.angle + view.scale.simd_lt(0.0).select(-rotation, rotation);
    SpriteLanes {
        present: view.alive,
        is_reversed: appearance.front == Front::Oldest,
        center: center * splat(simd, scale),
        size: size * splat(simd, scale),
        axis: if degrees.simd_eq(0.0).all_true() { Vectors::splat(simd, Vec2::X) } else { Vectors::unit(degrees) },
        shear: 0.0,
        color,
        cells,
        cutoff: if let Some(cutoff) = &appearance.cutoff { cutoff.at_lanes(ids, life) } else { splat(simd, 0.0) },
    }
}

#[inline(always)]
fn colors<S: Simd>(
    appearance: &Appearance,
    pack: &Pack,
    view: &View<S>,
    tint: [f32; 4],
    premultiplied: bool,
) -> Colors<S> {
    let mut color = appearance.color.at_lanes(&pack.ids, view.life);
    if let Some(inherited) = &pack.inherited {
        for (channel, factor) in color.iter_mut().zip(&inherited.color) {
            *channel *= load(view.life.simd, factor);
        }
    }
    let opacity = saturate(appearance.opacity.at_lanes(&pack.ids, view.life));
    channelwise!(c => {
        let fade = if premultiplied || c == 3 { opacity } else { splat(opacity.simd, 1.0) };
        color[c].min(color[3]).max(0.0) * (fade * tint[c])
    })
}
