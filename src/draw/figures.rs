//! Sprite, shape and text layers as sprites.

use std::borrow::Cow;

use super::sprites::Wanted;
use super::{Batch, DrawList, Form, Items, SpriteSink, grading, product};
use crate::error::within_limit;
use crate::math::Time;
use crate::math::simd::{channelwise, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::scene::{Art, Figure};
use crate::sim::Sim;
use crate::{Result, limits};

impl<'s> DrawList<'s> {
    pub(super) fn add_figures(
        &mut self,
        sim: &Sim<'s>,
        index: usize,
        figure: &'s Figure,
        time: Time,
        sink: &mut impl SpriteSink,
    ) -> Result<()> {
        let (scene, layer) = (sim.scene, &sim.scene.layers[index]);
        let aliased = scene.pixel_art || figure.aliased;
        for instance in self.copies(sim, index, time, time)?.iter().filter(|instance| instance.is_present(time)) {
            let seconds = instance.seconds(time);
            let (forms, [corner, size], color): (Cow<[Form]>, _, _) = match &figure.art {
                Art::Image { skin, width, anchor } => {
                    let life = instance.host_life(time).unwrap_or((seconds / scene.duration) as f32);
                    let cell = skin.cell(instance.id, seconds as f32, life);
                    let eroded = sim.eroded(index, time).map(|texture| vec![Form::Image(texture)].into());
                    let frame = Figure::frame(skin, width, *anchor, cell, seconds);
                    (eroded.unwrap_or(skin.forms[cell..=cell].into()), frame, [1.0; 4])
                }
                Art::Shape(shape) => {
                    self.painted += if shape.is_still() { 0 } else { shape.texture_pixels(seconds) };
                    within_limit(self.painted, limits::PIXELS_PAINTED, || {
                        format!("with {}, the pixels of shapes that are painted anew in one frame", layer.label)
                    })?;
                    let Some(drawing) = shape.drawing(seconds) else { continue };
                    (vec![drawing.form].into(), [drawing.corner, drawing.size], drawing.color)
                }
            };
            let (pose, (tint, grade)) = (instance.pose(time), grading(sim, layer, instance, time));
            let opacity = figure.opacity.at(seconds).clamp(0.0, 1.0) as f32;
            let color = product(&[color, tint, [opacity; 4], instance.inherited_color(time)]);
            vectorized!(simd => {
                let wanted = Wanted {
                    present: 1,
                    is_reversed: false,
                    center: Vectors::splat(simd, pose.point(corner + size / 2.0) * scene.scale),
                    size: Vectors::splat(simd, size * pose.scale * scene.scale),
                    axis: Vectors::splat(simd, pose.axis),
                    color: channelwise!(c => splat(simd, color[c])),
                    cells: [0; _],
                    cutoff: splat(simd, 0.0),
                };
                self.add_sprites(&wanted, &forms, aliased, sink);
            });
            self.batches.push(Batch { blend: layer.blend, grade, aliased, forms, items: Items::Sprites });
        }
        Ok(())
    }
}
