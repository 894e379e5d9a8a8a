//! Sprite, shape and text layers as sprites.

use std::borrow::Cow;

use glam::Vec2;

use super::sprites::{SpriteLanes, SpriteSink};
use super::{Batch, DrawList, Items, grading};
use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::color::product;
use crate::math::simd::{channelwise, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::math::{Pose, Time};
use crate::scene::{Art, Figure, Host, Layer, Patch, Shader};
use crate::sim::Sim;

const PIXELS: &[Shader] = &[Shader::Box { hole: Vec2::ZERO }];

impl<'s> DrawList<'s> {
    pub(super) fn add_figures(
        &mut self,
        sim: &Sim<'s>,
        index: usize,
        figure: &'s Figure,
        time: Time,
        sink: &mut impl SpriteSink,
    ) -> Result<()> {
        let (scene, layer) = (sim.world.scene, &sim.world.scene.layers[index]);
        let aliased = scene.pixel_art || figure.aliased;
        for instance in self.copies(sim, index, time, time)?.iter().filter(|instance| instance.is_present(time)) {
            let (seconds, pose, (tint, grade)) =
                (instance.seconds(time), instance.pose(time), grading(sim, layer, instance, time));
            let opacity = figure.opacity.at(seconds).clamp(0.0, 1.0) as f32;
            let shade = |color| product(&[color, tint, [opacity; 4], instance.inherited_color(time)]);
            let sparse_levels = scene.has_large_textures && layer.placement.host != Host::Canvas;
            let batch =
                |shaders| Batch { blend: layer.blend, grade, aliased, sparse_levels, shaders, items: Items::Sprites };
            self.has_copies = true;
            let (shaders, [corner, size], color): (Cow<[Shader]>, _, _) = match &figure.art {
                Art::Image { textures, width, anchor } => {
                    let life = instance.host_life(time).unwrap_or((seconds / scene.duration) as f32);
                    let cell = textures.cell(instance.id, seconds as f32, life);
                    let eroded = sim.erosions.texture(index, time).map(|texture| vec![Shader::Image(texture)].into());
                    let frame = Figure::frame(textures, width, *anchor, cell, seconds);
                    (eroded.unwrap_or(textures.shaders[cell..=cell].into()), frame, [1.0; 4])
                }
                Art::Shape(shape) if shape.is_empty(seconds) => continue,
                Art::Shape(shape) if scene.pixel_art && shape.needs_hairline(seconds, &pose) => {
                    self.has_sprites = true;
                    let Some(patch) = shape.patch(seconds, &pose, self.size) else { continue };
                    // Most of a patch is empty, and none of it is kept.
                    self.count_painted(patch.bitmap.texels.len() as u64 / 16, layer)?;
                    self.add_patch(&patch, shade([1.0; 4]), sink);
                    self.batches.push(batch(PIXELS.into()));
                    continue;
                }
                Art::Shape(shape) => {
                    self.count_painted(if shape.is_still() { 0 } else { shape.texture_pixels(seconds) }, layer)?;
                    let Some(drawing) = shape.drawing(seconds) else { continue };
                    (vec![drawing.shader].into(), [drawing.corner, drawing.size], drawing.color)
                }
            };
            let (center, size) = (pose.point(corner + size / 2.0) * scene.scale, size * pose.scale * scene.scale);
            self.add_sprite(&Pose { position: center, scale: size, ..pose }, shade(color), &shaders, aliased, sink);
            self.batches.push(batch(shaders));
        }
        Ok(())
    }

    fn count_painted(&mut self, texels: u64, layer: &Layer) -> Result<()> {
        self.painted += texels;
        within_limit(self.painted, limits::PIXELS_PAINTED, || {
            format!("with {}, the pixels of shapes that are painted anew in one frame", layer.label)
        })
    }

    /// A sprite for each run of one colour.
    fn add_patch(&mut self, Patch { corner, bitmap }: &Patch, factor: [f32; 4], sink: &mut impl SpriteSink) {
        for (y, row) in bitmap.rows().enumerate() {
            let mut start = corner + Vec2::Y * y as f32;
            for run in row.chunk_by(PartialEq::eq) {
                let size = Vec2::new(run.len() as f32, 1.0);
                if run[0][3] > 0 {
                    let color = product(&[run[0].map(|channel| f32::from(channel) / 255.0), factor]);
                    self.add_sprite(&Pose::new(start + size / 2.0, 0.0, size), color, PIXELS, true, sink);
                }
                start.x += size.x;
            }
        }
    }

    /// `pose` is that of a unit square, in pixels.
    fn add_sprite(
        &mut self,
        pose: &Pose,
        color: [f32; 4],
        shaders: &[Shader],
        aliased: bool,
        sink: &mut impl SpriteSink,
    ) {
        vectorized!(simd => {
            let lanes = SpriteLanes {
                present: 1,
                is_reversed: false,
                center: Vectors::splat(simd, pose.position),
                size: Vectors::splat(simd, pose.scale),
                axis: Vectors::splat(simd, pose.axis),
                shear: pose.shear,
                color: channelwise!(c => splat(simd, color[c])),
                cells: [0; _],
                cutoff: splat(simd, 0.0),
            };
            self.add_sprites(&lanes, shaders, aliased, sink);
        });
    }
}
