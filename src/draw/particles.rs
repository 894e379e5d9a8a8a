//! Particles as sprites.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::sprites::{SpriteLanes, SpriteSink};
use super::{Batch, DrawList, Items, grading};
use crate::math::Time;
use crate::math::simd::{Colors, LANES, channelwise, lanewise, load, saturate, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::scene::{Appearance, Emitter, Host};
use crate::sim::{Instance, Pack, Sim, View};
use crate::style::{Blend, Factors, Front};

impl<'s> DrawList<'s> {
    pub(super) fn add_particles(
        &mut self,
        sim: &Sim<'s>,
        index: usize,
        emitter: &'s Emitter,
        time: Time,
        sink: &mut impl SpriteSink,
    ) {
        let (scene, layer, appearance) = (sim.world.scene, &sim.world.scene.layers[index], &emitter.appearance);
        let on_canvas = Instance::on_canvas(layer);
        if layer.placement.host == Host::Canvas && !on_canvas.has_begun(time) {
            return;
        }
        let (tint, grade) = grading(sim, layer, &on_canvas, time);
        let premultiplied = !matches!(layer.blend, Blend::Factors(Factors { premultiplied: false, .. }));
        let mut packs = sim.world.packs(index).iter().filter(|pack| pack.overlaps(time, time));
        vectorized!(simd => while let Some(pack) = if appearance.front == Front::Oldest { packs.next_back() } else { packs.next() } {
            let view = View::new(simd, &sim.world, index, pack, time);
            self.particles += u64::from(view.alive.count_ones());
            let lanes = sprites(appearance, pack, &view, colors(appearance, pack, &view, tint, premultiplied), scene.scale);
            self.add_sprites(&lanes, &appearance.textures.shaders, scene.pixel_art, sink);
        });
        let shaders = appearance.textures.shaders[..].into();
        let sparse_levels = scene.has_large_textures && (appearance.height.is_some() || appearance.stretch > 0.0);
        self.batches.push(Batch {
            blend: layer.blend,
            grade,
            sparse_levels,
            aliased: scene.pixel_art,
            shaders,
            items: Items::Sprites,
        });
    }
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
