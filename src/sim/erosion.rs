//! Sprites and text that lose pixels where particles hit them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use glam::Vec2;

use super::collision::Hit;
use super::instance::Instance;
use crate::math::{Pose, Time, distances};
use crate::picture::Bitmap;
use crate::scene::{Collider, CollisionMask, Scene, Texture};

struct Erosion {
    mask: CollisionMask,
    /// When each texel was lost.
    lost: Vec<Time>,
    /// When each hit was.
    hits: Vec<Time>,
    fringe: Option<Fringe>,
    /// The last texture that was asked for, and how many hits it shows.
    shown: Mutex<Option<(usize, Arc<Texture>)>>,
}

/// The texels that are too faint to be hit. They recede with the solid ones, or they would stay as a ghost.
struct Fringe {
    /// From each texel to the nearest solid one, while the picture was whole.
    distances: Vec<f32>,
    /// The radius of the first bite, in texels.
    bite: f32,
}

impl Fringe {
    /// Fades the texels that what is still `solid` has moved away from by more than one bite.
    fn recede(&self, bitmap: &mut Bitmap, solid: &[bool]) {
        let now = distances(solid, bitmap.width as usize);
        for ((texel, now), before) in bitmap.texels.iter_mut().zip(now).zip(&self.distances) {
            let kept = (2.0 - (now - before) / (self.bite + 1.0)).clamp(0.0, 1.0);
            *texel = texel.map(|channel| (f32::from(channel) * kept + 0.5) as u8);
        }
    }
}

impl Erosion {
    fn new(mask: CollisionMask) -> Self {
        let lost = vec![Time::NEVER; mask.solid.len()];
        Self { mask, lost, hits: Vec::new(), fringe: None, shown: Mutex::default() }
    }

    /// `None` while it is whole.
    fn texture(&self, time: Time) -> Option<Arc<Texture>> {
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
            if let Some(fringe) = &self.fringe {
                let solid: Vec<_> = bitmap.texels.iter().map(CollisionMask::holds).collect();
                fringe.recede(&mut bitmap, &solid);
            }
            (hits, Arc::new(Texture::new(bitmap, self.mask.texture.crisp)))
        });
        Some(texture.clone())
    }

    /// Removes the texel at `centre`, and those whose middles lie within `reach`. `pose` takes texels to the canvas.
    /// Returns how many it tried.
    fn bite(&mut self, centre: Vec2, reach: f32, pose: &Pose, time: Time) -> u64 {
        let [across, down] = [Vec2::X, Vec2::Y].map(|axis| pose.local_vector(axis * reach));
        let radius = (across * across + down * down).map(f32::sqrt);
        let is_faint = |texel: &[u8; 4]| texel[3] > 0 && !CollisionMask::holds(texel);
        if self.hits.is_empty() && self.mask.texture.bitmap.texels.iter().any(is_faint) {
            let distances = distances(&self.mask.solid, self.mask.texture.bitmap.width as usize);
            self.fringe = Some(Fringe { distances, bite: radius.max_element() });
        }
        let (width, size) = (self.mask.texture.bitmap.width, self.mask.texture.bitmap.size());
        let [low, high] = [centre - radius, centre + radius + 1.0]
            .map(|corner| corner.clamp(Vec2::ZERO, size).to_array().map(|at| at as u32));
        for (x, y) in (low[1]..high[1]).flat_map(|y| (low[0]..high[0]).map(move |x| (x, y))) {
            let texel = Vec2::new(x as f32, y as f32);
            if texel == centre.floor() || pose.vector(texel + 0.5 - centre).length() <= reach {
                let index = (y * width + x) as usize;
                self.mask.solid[index] = false;
                self.lost[index] = self.lost[index].min(time);
            }
        }
        self.hits.push(time);
        u64::from(high[0] - low[0]) * u64::from(high[1] - low[1])
    }
}

/// What is left of the layers that have been hit.
pub struct Erosions<'s> {
    scene: &'s Scene,
    layers: HashMap<usize, Erosion>,
}

impl<'s> Erosions<'s> {
    pub fn none(scene: &'s Scene) -> Self {
        Self { scene, layers: HashMap::new() }
    }

    /// The texels of `layer` that are still solid.
    pub(super) fn mask(&self, layer: usize) -> Option<&CollisionMask> {
        let whole = self.scene.layers[layer].figure()?.mask.as_ref()?;
        Some(self.layers.get(&layer).map_or(whole, |erosion| &erosion.mask))
    }

    /// What is left of a sprite or text at `time`, if particles have taken any of it.
    pub fn texture(&self, layer: usize, time: Time) -> Option<Arc<Texture>> {
        self.layers.get(&layer)?.texture(time)
    }

    /// Lets a `hit` by a particle of `source` take its bite, if it erodes. Returns how many texels it tried.
    pub(super) fn bite(&mut self, source: usize, hit: &Hit, end_of_step: Time) -> Option<u64> {
        /// How far under the surface the bite is centred, so that the texel that was hit always goes.
        const DEPTH: f32 = 0.02;
        let (radius, layer) = (self.scene.emitter(source).collide()?.erode?, &self.scene.layers[hit.layer]);
        let (figure, instance) = (layer.figure()?, Instance::on_canvas(layer));
        let Collider::Pixels { corner, size } = *figure.collider(instance.seconds(end_of_step)) else { return None };
        let (whole, pose) = (figure.mask.as_ref()?, instance.pose(end_of_step));
        let erosion = self.layers.entry(hit.layer).or_insert_with(|| Erosion::new(whole.clone()));
        let texels = whole.texture.bitmap.size() / size;
        let centre = (pose.local_point(hit.position - hit.normal * DEPTH) - corner) * texels;
        Some(erosion.bite(centre, radius, &Pose { scale: pose.scale / texels, ..pose }, hit.time))
    }
}
