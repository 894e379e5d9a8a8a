//! Particles as sprites.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::sprites::Wanted;
use super::{Batch, Blend, DrawList, Factors, Items, SpriteSink, grading};
use crate::math::Time;
use crate::math::simd::{Colors, LANES, channelwise, lanewise, load, saturate, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::preset::particles::Front;
use crate::scene::{Emitter, Host, Look};
use crate::sim::{Instance, Pack, Sim, View};

impl<'s> DrawList<'s> {
    pub(super) fn add_particles(
        &mut self,
        sim: &Sim<'s>,
        index: usize,
        emitter: &'s Emitter,
        time: Time,
        sink: &mut impl SpriteSink,
    ) {
        let (scene, layer, look) = (sim.scene, &sim.scene.layers[index], &emitter.look);
        let on_canvas = Instance::on_canvas(layer);
        if layer.placement.host == Host::Canvas && !on_canvas.has_begun(time) {
            return;
        }
        let (tint, grade) = grading(sim, layer, &on_canvas, time);
        let premultiplied = !matches!(layer.blend, Blend::Factors(Factors { premultiplied: false, .. }));
        let mut packs = sim.packs(index).iter().filter(|pack| pack.overlaps(time, time));
        vectorized!(simd => while let Some(pack) = if look.front == Front::Oldest { packs.next_back() } else { packs.next() } {
            let view = sim.view(simd, index, pack, time);
            self.particles += u64::from(view.alive.count_ones());
            let wanted = sprites(look, pack, &view, colors(look, pack, &view, tint, premultiplied), scene.scale);
            self.add_sprites(&wanted, &look.skin.forms, scene.pixel_art, sink);
        });
        let forms = look.skin.forms[..].into();
        let sparse_levels = scene.has_large_textures && (look.height.is_some() || look.stretch > 0.0);
        self.batches.push(Batch {
            blend: layer.blend,
            grade,
            sparse_levels,
            aliased: scene.pixel_art,
            forms,
            items: Items::Sprites,
        });
    }
}

#[inline(always)]
fn sprites<S: Simd>(look: &Look, pack: &Pack, view: &View<S>, color: Colors<S>, scale: f32) -> Wanted<S> {
    let (ids, life, simd) = (&pack.ids, view.life, view.life.simd);
    let mut cells = [0; LANES];
    let mut own_size = Vectors::splat(simd, look.skin.sizes[0]);
    if look.skin.forms.len() > 1 {
        cells = std::array::from_fn(|lane| look.skin.cell(ids[lane], view.age[lane], life[lane]));
        own_size.x = lanewise!(simd, lane => look.skin.sizes[cells[lane]].x);
        own_size.y = lanewise!(simd, lane => look.skin.sizes[cells[lane]].y);
    }
    let width = if let Some(size) = &look.size { size.at_lanes(ids, life).max(0.0) } else { own_size.x };
    let height = if let Some(height) = &look.height {
        height.at_lanes(ids, life).max(0.0)
    } else {
        width * (own_size.y / own_size.x)
    };
    let (mut size, mut center) = (Vectors { x: width * view.scale.abs(), y: height * view.scale }, view.position);
    if look.stretch > 0.0 {
        size.x += view.velocity.length() * look.stretch;
        center = center - view.velocity * splat(simd, look.stretch / 2.0);
    }
    let rotation = look.rotation.at_lanes(ids, life)
        + (look.spin.at_lanes(ids, life) + view.age * (look.spin_acceleration / 2.0)) * view.age;
    let degrees = view.angle + view.scale.simd_lt(0.0).select(-rotation, rotation);
    Wanted {
        present: view.alive,
        is_reversed: look.front == Front::Oldest,
        center: center * splat(simd, scale),
        size: size * splat(simd, scale),
        axis: if degrees.simd_eq(0.0).all_true() { Vectors::splat(simd, Vec2::X) } else { Vectors::unit(degrees) },
        shear: 0.0,
        color,
        cells,
        cutoff: if let Some(cutoff) = &look.cutoff { cutoff.at_lanes(ids, life) } else { splat(simd, 0.0) },
    }
}

#[inline(always)]
fn colors<S: Simd>(look: &Look, pack: &Pack, view: &View<S>, tint: [f32; 4], premultiplied: bool) -> Colors<S> {
    let mut color = look.color.at_lanes(&pack.ids, view.life);
    if let Some(heritage) = &pack.heritage {
        for (channel, factor) in color.iter_mut().zip(&heritage.color) {
            *channel *= load(view.life.simd, factor);
        }
    }
    let opacity = saturate(look.opacity.at_lanes(&pack.ids, view.life));
    channelwise!(c => {
        let fade = if premultiplied || c == 3 { opacity } else { splat(opacity.simd, 1.0) };
        color[c].min(color[3]).max(0.0) * (fade * tint[c])
    })
}
