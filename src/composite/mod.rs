//! The seventh stage: one frame, from the surfaces of its instants through the post steps to 8 bits.

mod blank;
mod patches;
mod plan;

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

pub use blank::Visibility;

use crate::draw::{DrawList, Moment, PlacedMask, Subject, Turn};
use crate::error::{Result, within_limit};
use crate::math::{NoiseClock, Time};
use crate::picture::Frame;
use crate::post::{ByteBand, Context, DrawnCanvas, Op, OutputMode, PlanePool, Planes};
use crate::raster::{Background, Bins, Ground, Surface, TILE_HEIGHT};
use crate::scene::{Content, Item, Layer, Scene};
use crate::sim::Sim;
use crate::{limits, post, raster};
use patches::{Deferred, Patch, Pools};
use plan::Picture;

/// A surface of up to this many pixels is likely to be in the cache still when it is laid down.
const CACHED_PIXELS: u64 = 1 << 18;
/// Of the canvas, while there are deferred surfaces.
const BANDS_AT_ONCE: usize = 4;

/// Draws frames, and keeps its working memory from one to the next.
pub struct Compositor<'s> {
    scene: &'s Scene,
    list: DrawList<'s>,
    bins: Bins,
    /// By the index of their layers. Most are empty.
    surfaces: Vec<Surface>,
    deferred: BTreeMap<usize, Deferred<'s>>,
    pools: Pools,
    /// For the canvas's own steps.
    planes: PlanePool,
    /// Pixel art, before it is enlarged.
    small: Frame,
    /// The pixels that the present instant has drawn, and that its layers' steps have worked on.
    drawn: u64,
    stepped: u64,
}

/// One frame to draw.
#[derive(Clone, Copy)]
pub struct Shot<'a, 's> {
    /// With none, the frame has no layers.
    pub sim: Option<&'a Sim<'s>>,
    pub time: Time,
    /// Each gives a view of the frame, on the right of the one before.
    pub modes: &'a [OutputMode],
    /// Where to note how near anything comes to showing.
    pub visibility: Option<&'a Visibility>,
}

/// One of the instants that a shot averages.
struct Exposure<'a, 's> {
    sim: Option<&'a Sim<'s>>,
    moment: Moment,
    visibility: Option<&'a Visibility>,
}

/// Where the canvas is drawn to, from the cheapest.
enum Target {
    /// With no steps, it goes straight to 8 bits.
    Bytes,
    Tiles(DrawnCanvas),
    Planes(Planes),
}

impl<'s> Compositor<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        let (list, bins, deferred, pools, planes, small) = Default::default();
        let surfaces = scene.passes.surfaces.iter().map(|(layer, _)| layer + 1).max().unwrap_or(0);
        let surfaces = (0..surfaces).map(|_| Surface::default()).collect();
        Self { scene, list, bins, surfaces, deferred, pools, planes, small, drawn: 0, stepped: 0 }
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
        small.resize([width * shot.modes.len() as u32, height]);
        self.draw_unenlarged(shot, &mut small.pixels)?;
        small.enlarge_into(side, pixels);
        self.small = small;
        Ok(())
    }

    fn draw_unenlarged(&mut self, shot: Shot<'_, 's>, pixels: &mut [[u8; 4]]) -> Result<()> {
        let (scene, canvas) = (self.scene, plan::canvas(self.scene, shot.time)?);
        let clock = NoiseClock {
            seconds: shot.time.phase(scene.period).seconds(),
            period: scene.period,
            ..NoiseClock::default()
        };
        let [background, backdrop] = [scene.background.as_ref(), scene.backdrop()]
            .map(|paint| paint.unwrap_or(Background::CLEAR.paint).at_instant(clock));
        let conversions = &shot.modes.iter().map(|mode| mode.conversion(scene, &backdrop)).collect::<Vec<_>>();
        let (background, width) = (Background { paint: &background, scale: scene.scale }, scene.size[0] as usize);
        let size = canvas.window.size().to_array().map(|side| side as usize);
        let mut target = match scene.shutter.len() {
            1 if canvas.ops.is_empty() => Target::Bytes,
            1 if post::works_by_rows(&canvas.ops) => Target::Tiles(DrawnCanvas::new(size)),
            _ => Target::Planes(self.planes.take(size[0], size[1], 4)),
        };
        for (sample, &earlier) in scene.shutter.iter().enumerate() {
            let exposure = &Exposure {
                sim: shot.sim,
                moment: Moment::new(scene, shot.time, earlier),
                visibility: shot.visibility,
            };
            self.draw_surfaces(&canvas, exposure)?;
            self.list_picture(&canvas, exposure)?;
            let (all, at_once) =
                (self.bins.bands.len(), if self.deferred.is_empty() { usize::MAX } else { BANDS_AT_ONCE });
            for rows in (0..all).step_by(at_once).map(|first| first..first.saturating_add(at_once).min(all)) {
                self.catch_up([rows.start, rows.end].map(|band| canvas.window.low.y + (band * TILE_HEIGHT) as i32));
                let (list, bins, ground) =
                    (&self.list, &self.bins, &Ground { background, is_surface: false, surfaces: &self.surfaces });
                match &mut target {
                    Target::Bytes => {
                        let bands = pixels.par_chunks_mut(width * conversions.len() * TILE_HEIGHT).enumerate();
                        let bands = bands.map(|(band, pixels)| ByteBand {
                            pixels,
                            width,
                            top: band * TILE_HEIGHT,
                            conversions,
                        });
                        raster::draw(list, bins, ground, bands, rows);
                    }
                    Target::Tiles(drawn) => raster::draw(list, bins, ground, drawn.bands(&self.pools.tiles), rows),
                    Target::Planes(picture) => {
                        let bands = picture.bands(1.0 / scene.shutter.len() as f32, sample == 0);
                        raster::draw(list, bins, ground, bands, rows);
                    }
                }
            }
        }
        match target {
            Target::Bytes => {}
            Target::Tiles(drawn) => {
                post::finish_drawn(&canvas.ops, (&drawn, background), &mut self.planes, pixels, conversions);
                drawn.recycle(&self.pools.tiles);
            }
            Target::Planes(mut picture) => {
                let context = &Context { aliased: scene.pixel_art, surfaces: &self.surfaces };
                let (ops, whole) = (&canvas.ops, (&mut picture, canvas.window));
                post::finish(ops, whole, context, &mut self.planes, (pixels, width), conversions);
                self.planes.give(picture);
            }
        }
        Ok(())
    }

    /// Makes the deferred surfaces hold these rows of the canvas.
    fn catch_up(&mut self, [top, bottom]: [i32; 2]) {
        for (&index, deferred) in &mut self.deferred {
            self.surfaces[index].forget_above(top, &self.pools.tiles);
            let context = &Context { aliased: self.scene.pixel_art, surfaces: &[] };
            self.surfaces[index].extend(deferred.run_above(bottom, context, &self.pools));
        }
    }

    /// Meets the limits on drawing the instant `time`, without drawing it.
    pub fn rehearse(&mut self, sim: &Sim<'s>, time: Time) -> Result<()> {
        let canvas = plan::canvas(self.scene, time)?;
        let exposure =
            &Exposure { sim: Some(sim), moment: Moment::new(self.scene, time, Time::ZERO), visibility: None };
        self.start_instant();
        let surfaces = plan::surfaces(self.scene, &canvas, &exposure.moment)?;
        surfaces.iter().chain([&canvas]).try_for_each(|picture| self.list_picture(picture, exposure))
    }

    fn start_instant(&mut self) {
        self.list.start_instant();
        self.surfaces.iter_mut().for_each(|surface| self.pools.tiles.recycle(std::mem::take(surface)));
        std::mem::take(&mut self.deferred).into_values().for_each(|deferred| self.pools.tiles.recycle(deferred.drawn));
        (self.drawn, self.stepped) = (0, 0);
    }

    /// Starts an instant, and draws the surfaces that `canvas` needs.
    fn draw_surfaces(&mut self, canvas: &Picture<'s>, exposure: &Exposure<'_, 's>) -> Result<()> {
        self.start_instant();
        let (pictures, mut held) = (plan::surfaces(self.scene, canvas, &exposure.moment)?, 0);
        let readers = pictures.iter().chain([canvas]).enumerate();
        let last_readers: HashMap<_, _> =
            readers.flat_map(|(nth, reader)| reader.pass.inputs.iter().map(move |&input| (input, nth))).collect();
        for (nth, picture) in pictures.into_iter().enumerate() {
            let (Some(index), pass) = (picture.layer, picture.pass) else { continue };
            self.surfaces[index] = self.draw_surface(picture, index, exposure, held)?;
            held += self.deferred.get(&index).map_or(&self.surfaces[index], |deferred| &deferred.drawn).pixels();
            for &input in pass.inputs.iter().filter(|input| last_readers[input] == nth) {
                held -= self.surfaces[input].pixels();
                self.pools.tiles.recycle(std::mem::take(&mut self.surfaces[input]));
            }
        }
        Ok(())
    }

    /// Other surfaces are holding `held` pixels.
    fn draw_surface(
        &mut self,
        picture: Picture<'s>,
        index: usize,
        exposure: &Exposure<'_, 's>,
        held: u64,
    ) -> Result<Surface> {
        let (scene, layer, before) = (self.scene, &self.scene.layers[index], self.drawn);
        self.list_picture(&picture, exposure)?;
        plan::within_surface_pixels(held + (self.drawn - before).min(picture.window.area()), &layer.label)?;
        // Any other layer's mask has been applied to each of its parts.
        let mask = layer.mask.as_ref().filter(|_| matches!(layer.content, Content::Group { .. })).map(|mask| {
            PlacedMask::new(
                mask,
                &Subject::of_surface(scene, Some(layer), &exposure.moment, picture.window.low.as_vec2()),
            )
        });
        let ground = &Ground { background: Background::CLEAR, is_surface: true, surfaces: &self.surfaces };
        let mask = mask.as_deref().map(|mask| (mask, scene.pixel_art));
        let is_alpha_only = Op::channels_for(&picture.ops) == 1;
        let mut surface = raster::draw_surface(&self.list, &self.bins, ground, mask, is_alpha_only, &self.pools.tiles);
        if !picture.ops.is_empty() {
            let patches = patches::plan(&picture.ops, &surface, picture.wanted);
            let pixels: u64 = patches.iter().map(Patch::pixels).sum();
            self.stepped += pixels * picture.ops.iter().map(Op::cost).sum::<u64>();
            plan::within_surface_pixels(held + surface.pixels() + pixels, &layer.label)?;
            plan::within_steps(self.stepped)?;
            let drawn = std::mem::take(&mut surface);
            if picture.pass.is_last && pixels > CACHED_PIXELS {
                self.deferred.insert(index, Deferred::new(picture.ops, drawn, patches));
            } else {
                let context = &Context { aliased: scene.pixel_art, surfaces: &self.surfaces };
                surface.extend(patches::run(&picture.ops, &drawn, &patches, context, &self.pools));
                self.pools.tiles.recycle(drawn);
            }
        }
        surface.factor = picture.factor;
        Ok(surface)
    }

    /// Lists and bins what goes on `picture`, which meets the limits on drawing it.
    fn list_picture(
        &mut self,
        picture: &Picture<'s>,
        &Exposure { sim, ref moment, visibility }: &Exposure<'_, 's>,
    ) -> Result<()> {
        let Self { scene, list, bins, surfaces, deferred, .. } = self;
        let (window, own_place) = (picture.window, picture.layer.map(|layer| scene.layers[layer].place));
        list.start_picture(window);
        bins.reset(window.size().to_array().map(|side| side as usize), self.drawn);
        for (sim, &item) in sim.into_iter().flat_map(|sim| picture.pass.items.iter().map(move |item| (sim, item))) {
            let (Item::Layer(index) | Item::Surface(index)) = item;
            let Layer { place, blend, .. } = scene.layers[index];
            let Some(cue) = moment.cue(scene, &scene.layers[index]) else { continue };
            let turn =
                Turn { sim, index, blend, time: moment.of(&scene.layers[index]), viewpoint: moment.viewpoint, cue };
            match item {
                Item::Layer(_) if Some(place) == own_place => {
                    list.add_layer(Turn { blend: blend.within_layer(), ..turn }, bins)?
                }
                _ if scene.is_hidden(index, picture.layer) => {}
                Item::Layer(_) => list.add_layer(turn, bins)?,
                Item::Surface(_) if blend.reaches_everywhere() => {
                    list.add_surface(index, blend, [window].into_iter(), bins)
                }
                Item::Surface(_) => match deferred.get(&index) {
                    Some(deferred) => list.add_surface(index, blend, deferred.boxes_in(window), bins),
                    None => list.add_surface(index, blend, surfaces[index].boxes_in(window), bins),
                },
            }
        }
        if let (Some(probe), None) = (&scene.probe, picture.layer) {
            list.add_probe(scene, probe, moment, bins);
        }
        self.drawn = bins.complete(list)?;
        visibility.inspect(|visibility| visibility.note_drawn(list, bins));
        // A step takes several times as long for each pixel as drawing does.
        let work = self.drawn + window.area() + 8 * self.stepped;
        within_limit(work * scene.shutter.len() as u64, limits::PIXELS_BLURRED, || {
            "the pixels drawn for one frame's motion blur".into()
        })
    }
}
