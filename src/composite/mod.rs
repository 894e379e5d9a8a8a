//! The seventh stage: one frame, from its instants through the rasteriser and the post steps to 8 bits.

mod blank;

use rayon::prelude::*;

pub use blank::Visibility;

use crate::draw::DrawList;
use crate::error::{Result, within_limit};
use crate::math::Time;
use crate::picture::Frame;
use crate::post::{ByteBand, Conversion, PlanePool, Planes};
use crate::raster::{Background, Bins, TILE_HEIGHT};
use crate::scene::{Paint, Scene};
use crate::sim::Sim;
use crate::{limits, post, raster};

const CLEAR: Paint = Paint::Flat([0.0; 4]);

/// Draws frames, and keeps its working memory from one to the next.
pub struct Compositor<'s> {
    scene: &'s Scene,
    list: DrawList<'s>,
    bins: Bins,
    picture: Planes,
    pool: PlanePool,
    /// Pixel art, before it is enlarged.
    small: Frame,
}

/// One frame to draw.
#[derive(Clone, Copy)]
pub struct Shot<'a, 's> {
    /// With none, the frame has no layers.
    pub sim: Option<&'a Sim<'s>>,
    pub time: Time,
    /// Each gives a view of the frame, on the right of the one before.
    pub conversions: &'a [Conversion<'a>],
    /// Where to note how near anything comes to showing.
    pub visibility: Option<&'a Visibility>,
}

impl<'s> Compositor<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        let (list, bins, picture, pool, small) = Default::default();
        Self { scene, list, bins, picture, pool, small }
    }

    /// How many particles were alive in the last frame.
    pub fn particles(&self) -> u64 {
        self.list.particles
    }

    pub fn draw(&mut self, shot: Shot<'_, 's>, pixels: &mut [[u8; 4]]) -> Result<()> {
        let ([width, height], side) = (self.scene.size, self.scene.enlargement);
        if side == 1 {
            return self.draw_unenlarged(shot, pixels);
        }
        let mut small = std::mem::take(&mut self.small);
        small.resize([width * shot.conversions.len() as u32, height]);
        self.draw_unenlarged(shot, &mut small.pixels)?;
        small.enlarge_into(side, pixels);
        self.small = small;
        Ok(())
    }

    fn draw_unenlarged(&mut self, shot: Shot<'_, 's>, pixels: &mut [[u8; 4]]) -> Result<()> {
        let (scene, conversions) = (self.scene, shot.conversions);
        let [width, height] = scene.size.map(|side| side as usize);
        let background = Background { paint: scene.background.as_ref().unwrap_or(&CLEAR), scale: scene.scale };
        let is_direct = scene.post.is_empty() && scene.shutter.len() == 1;
        if !is_direct && self.picture.values.is_empty() {
            self.picture = Planes::new(width, height, 4);
        }
        for (sample, &earlier) in scene.shutter.iter().enumerate() {
            self.prepare(shot.sim, shot.time - earlier)?;
            let Self { list, bins, picture, .. } = self;
            shot.visibility.inspect(|visibility| visibility.note_drawn(list, bins));
            if is_direct {
                let bands = pixels.par_chunks_mut(width * conversions.len() * TILE_HEIGHT).enumerate();
                let bands =
                    bands.map(|(band, pixels)| ByteBand { pixels, width, top: band * TILE_HEIGHT, conversions });
                raster::draw(list, bins, &background, bands);
            } else {
                raster::draw(list, bins, &background, picture.bands(1.0 / scene.shutter.len() as f32, sample == 0));
            }
        }
        if !is_direct {
            post::finish(scene, shot.time, &mut self.picture, &mut self.pool, conversions, pixels);
        }
        Ok(())
    }

    /// Lists and bins one instant, which meets every limit on drawing it.
    pub fn prepare(&mut self, sim: Option<&Sim<'s>>, time: Time) -> Result<()> {
        let [width, height] = self.scene.size.map(|side| side as usize);
        self.bins.reset([width, height]);
        sim.map_or(Ok(()), |sim| self.list.fill(sim, time, &mut self.bins))?;
        let blurred = (self.bins.complete(&self.list)? + (width * height) as u64) * self.scene.shutter.len() as u64;
        within_limit(blurred, limits::PIXELS_BLURRED, || "the pixels drawn for one frame's motion blur".into())
    }
}
