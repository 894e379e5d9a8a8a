//! Sprites and text that lose pixels where particles hit them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use glam::Vec2;

use super::collision::Hit;
use super::{Instance, Sim};
use crate::math::Time;
use crate::scene::{Content, Figure, Mask, Scene, Solid, Texture};

pub struct Erosion {
    mask: Mask,
    /// When each texel was lost.
    lost: Vec<Time>,
    /// When each hit was.
    hits: Vec<Time>,
    /// The last texture that was asked for, and how many hits it shows.
    shown: Mutex<Option<(usize, Arc<Texture>)>>,
}

fn figure(scene: &Scene, layer: usize) -> Option<&Figure> {
    if let Content::Figure(figure) = &scene.layers[layer].content { Some(figure) } else { None }
}

impl Erosion {
    /// Every layer that can erode, still whole.
    pub fn all(scene: &Scene) -> HashMap<usize, Self> {
        let colliders = scene.emitters.iter().filter_map(|&layer| scene.emitter(layer).collide());
        let layers = colliders.filter(|collide| collide.erode.is_some()).flat_map(|collide| &collide.with);
        let whole = |mask: Mask| Self {
            lost: vec![Time::NEVER; mask.solid.len()],
            mask,
            hits: Vec::new(),
            shown: Mutex::default(),
        };
        layers.filter_map(|&layer| Some((layer, whole(figure(scene, layer)?.mask.clone()?)))).collect()
    }

    /// `None` while it is whole.
    pub fn texture(&self, time: Time) -> Option<Arc<Texture>> {
        let hits = Some(self.hits.iter().filter(|&&hit| hit <= time).count()).filter(|&hits| hits > 0)?;
        let mut shown = self.shown.lock().expect("drawing a texture does not panic");
        shown.take_if(|(shown_hits, _)| *shown_hits != hits);
        let (_, texture) = shown.get_or_insert_with(|| {
            let mut bitmap = self.mask.texture.bitmap.clone();
            bitmap
                .texels
                .iter_mut()
                .zip(&self.lost)
                .filter(|(_, lost)| **lost <= time)
                .for_each(|(texel, _)| *texel = [0; 4]);
            (hits, Arc::new(Texture::new(bitmap, self.mask.texture.crisp)))
        });
        Some(texture.clone())
    }

    /// Removes the texel at `centre`, and those whose middles lie within `radius`. Both are in texels.
    fn bite(&mut self, centre: Vec2, radius: Vec2, time: Time) {
        let (width, size) = (self.mask.texture.bitmap.width, self.mask.texture.bitmap.size());
        let [low, high] = [centre - radius, centre + radius + 1.0]
            .map(|corner| corner.clamp(Vec2::ZERO, size).to_array().map(|at| at as u32));
        for (x, y) in (low[1]..high[1]).flat_map(|y| (low[0]..high[0]).map(move |x| (x, y))) {
            let texel = Vec2::new(x as f32, y as f32);
            if texel == centre.floor() || ((texel + 0.5 - centre) / radius).length_squared() <= 1.0 {
                let index = (y * width + x) as usize;
                self.mask.solid[index] = false;
                self.lost[index] = self.lost[index].min(time);
            }
        }
        self.hits.push(time);
    }
}

impl Sim<'_> {
    /// The texels of `layer` that are still solid.
    pub(super) fn mask(&self, layer: usize) -> Option<&Mask> {
        let whole = figure(self.scene, layer)?.mask.as_ref()?;
        Some(self.erosions.get(&layer).map_or(whole, |erosion| &erosion.mask))
    }

    /// Lets a `hit` by a particle of `source` take its bite.
    pub(super) fn erode(&mut self, source: usize, hit: &Hit) -> Option<()> {
        /// How far under the surface the bite is centred, so that the texel that was hit always goes.
        const DEPTH: f32 = 0.02;
        let radius = self.scene.emitter(source).collide()?.erode?;
        let instance = Instance::on_canvas(&self.scene.layers[hit.layer]);
        let end_of_step = self.scene.steps.time(self.step + 1);
        let Solid::Pixels { corner, size } = *figure(self.scene, hit.layer)?.solid(instance.seconds(end_of_step))
        else {
            return None;
        };
        let (erosion, pose) = (self.erosions.get_mut(&hit.layer)?, instance.pose(end_of_step));
        let texels = erosion.mask.texture.bitmap.size() / size;
        let centre = (pose.local_point(hit.position - hit.normal * DEPTH) - corner) * texels;
        let radius = radius * texels / pose.scale.abs();
        self.work += (2.0 * radius).min(size * texels).element_product() as u64;
        erosion.bite(centre, radius, hit.time);
        Some(())
    }
}
