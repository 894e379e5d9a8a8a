//! Sprite, shape and text layers as sprites.

use std::borrow::Cow;

use glam::Vec2;

use super::maps::{MapFrame, PlacedMask, Subject, in_pixels};
use super::sprites::{Single, SpriteSink};
use super::{Batch, DrawList, Items, Turn, grading};
use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::color::product;
use crate::math::random::Id;
use crate::math::{Horizon, Pose};
use crate::scene::{Art, Figure, Host, Layer, Patch, Shader};

/// Where a mask's map lies on a figure that has this `pose` among the pixels. On a sprite, it grows with the sprite,
/// and has its stated size while that is at its largest.
fn map_frame(figure: &Figure, pose: Pose, id: Id, seconds: f64, life: f32) -> MapFrame {
    let ([corner, size], growth) = match &figure.art {
        Art::Shape(shape) => (shape.frame(seconds), 1.0),
        Art::Image { textures, width, anchor } => {
            let cell = textures.cell(id, seconds as f32, life);
            let (size, largest) = (
                Figure::frame(textures, width, *anchor, cell, seconds)[1],
                Figure::largest_size(textures, width, cell),
            );
            ([-anchor * largest, largest], size.x / largest.x)
        }
    };
    MapFrame { pose: Pose { scale: pose.scale * growth, ..pose }, center: corner + size / 2.0, size }
}

pub(super) const PIXELS: &[Shader] = &[Shader::Box { hole: Vec2::ZERO }];

impl<'s> DrawList<'s> {
    pub(super) fn add_figures(
        &mut self,
        turn: Turn<'_, 's>,
        figure: &'s Figure,
        sink: &mut impl SpriteSink,
    ) -> Result<()> {
        let Turn { sim, index, blend, time, viewpoint, cue } = turn;
        let (scene, layer, origin) = (sim.world.scene, &sim.world.scene.layers[index], self.origin());
        let aliased = scene.pixel_art || figure.aliased;
        let sparse_levels = scene.has_large_textures && layer.placement.host != Host::Canvas;
        for instance in self.copies(sim, index, time, time)?.iter().filter(|instance| instance.is_present(time)) {
            let (clock, pose) = (instance.noise_clock(time), viewpoint.pose(instance.pose(time)));
            let (seconds, (tint, grade)) = (clock.seconds, grading(layer, clock.seconds));
            let life = instance.host_life(time).unwrap_or((seconds / layer.duration) as f32);
            let opacity = figure.opacity.for_copy(seconds, instance.host_id()).clamp(0.0, 1.0) as f32 * cue.fade;
            let shade = |color| product(&[color, tint, [opacity; 4], instance.inherited_color(time)]);
            let mask = layer.mask.as_ref().map(|mask| {
                let frame = map_frame(figure, in_pixels(&pose, scene, origin), instance.id, seconds, life);
                PlacedMask::new(mask, &Subject { frame, clock, id: instance.id, life, seconds })
            });
            let clip = instance.half().map(|half| {
                let horizon = viewpoint.horizon(instance.horizon(time));
                Box::new((half, Horizon { point: horizon.point * scene.scale - origin, ..horizon }))
            });
            let batch =
                |shaders| Batch { blend, grade, mask, clip, aliased, sparse_levels, shaders, items: Items::Sprites };
            self.has_copies = true;
            let (shaders, [corner, size], color): (Cow<[Shader]>, _, _) = match &figure.art {
                Art::Image { textures, width, anchor } => {
                    let cell = textures.cell(instance.id, seconds as f32, life);
                    let mut fresh = sim.erosions.texture(index, time);
                    if let (None, Some(lettering)) = (&fresh, &figure.lettering) {
                        self.count_painted(lettering.coverage.len() as u64, layer)?;
                        fresh = Some(lettering.texture(clock));
                    }
                    let shaders = match fresh {
                        Some(texture) => vec![Shader::Image(texture)].into(),
                        None => textures.shader_at(cell, clock, Figure::largest_size(textures, width, cell)),
                    };
                    (shaders, Figure::frame(textures, width, *anchor, cell, seconds), [1.0; 4])
                }
                Art::Shape(shape) if shape.is_empty(seconds) => continue,
                Art::Shape(shape) if scene.pixel_art && shape.needs_hairline(seconds, &pose) => {
                    self.has_sprites = true;
                    let Some(patch) = shape.patch(clock, &Pose { position: pose.position - origin, ..pose }, self.size)
                    else {
                        continue;
                    };
                    // Most of a patch is empty, and none of it is kept.
                    self.count_painted(patch.bitmap.texels.len() as u64 / 16, layer)?;
                    self.add_patch(&patch, shade([1.0; 4]), sink);
                    self.batches.push(batch(PIXELS.into()));
                    continue;
                }
                Art::Shape(shape) => {
                    self.count_painted(if shape.changes() { shape.texture_pixels(seconds) } else { 0 }, layer)?;
                    let Some(drawing) = shape.drawing(clock) else { continue };
                    (vec![drawing.shader].into(), [drawing.corner, drawing.size], drawing.color)
                }
            };
            let position = pose.point(corner + size / 2.0) * scene.scale - origin;
            let pose = Pose { position, scale: size * pose.scale * scene.scale, ..pose };
            self.add_sprite(&Single::new(pose, shade(color)), &shaders, aliased, sink);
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
                    self.add_sprite(&Single::new(Pose::new(start + size / 2.0, 0.0, size), color), PIXELS, true, sink);
                }
                start.x += size.x;
            }
        }
    }
}
