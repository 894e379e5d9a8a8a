//! Renders runs of frames on every core, while the run before is being encoded.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::blank::Visibility;
use super::scout::Scout;
use super::timing::Timing;
use super::{Effect, Frame, Progress, Rect};
use crate::draw::{DrawList, Paint};
use crate::error::within_limit;
use crate::math::Time;
use crate::post::{self, Alpha, ByteBand, Conversion, Planes, Spares};
use crate::raster::{self, Background, Bins, TILE_HEIGHT};
use crate::scene::Scene;
use crate::sim::Sim;
use crate::{Error, Result, limits};

/// A batch of frames aims to take this much memory for each thread, and never takes more than the second.
const BATCH_BYTES: [usize; 2] = [8 << 20, 48 << 20];
/// Drawing a frame takes about as much memory as its particles. A batch stops growing once all together take this much.
const BATCH_PARTICLE_BYTES: u64 = 96 << 20;

const CLEAR: Paint = Paint::Flat([0.0; 4]);

/// An effect as one format wants its frames. It can be played any number of times.
#[derive(Clone)]
pub struct Clip<'e> {
    pub effect: &'e Effect,
    pub timing: Timing,
    pub premultiplied: bool,
    /// The part of each frame that is kept.
    pub crop: Option<Rect>,
    backdrop: Option<&'e Paint>,
    /// Each adds a view of the frame on its right.
    pub further_exports: Vec<Conversion<'e>>,
    /// Where to note whether anything shows.
    pub visibility: Option<Arc<Visibility>>,
}

/// The memory that drawing one frame needs, kept for the next.
#[derive(Default)]
struct Workspace<'s> {
    list: DrawList<'s>,
    bins: Bins,
    picture: Planes,
    spares: Spares,
}

impl<'e> Clip<'e> {
    pub fn new(effect: &'e Effect) -> Self {
        Self { backdrop: effect.scene.backdrop(), ..Self::cut_out(effect) }
    }

    /// With no backdrop.
    pub fn cut_out(effect: &'e Effect) -> Self {
        Self {
            effect,
            timing: effect.timing.clone(),
            premultiplied: false,
            crop: None,
            backdrop: None,
            further_exports: Vec::new(),
            visibility: None,
        }
    }

    /// The same stretch of time at no more than `fps`, and a note if that is slower. `format` is as in "a GIF".
    pub fn for_browsers(&self, fps: f64, format: &str) -> (Self, Option<String>) {
        let timing = self.timing.at_most(fps);
        let note = (timing.fps < self.timing.fps).then(|| {
        format!("browsers play {format} at no more than {fps} fps, so it is rendered at that rate and keeps its duration")
    });
        (Self { timing, ..self.clone() }, note)
    }

    pub fn size(&self) -> [u32; 2] {
        self.crop.map_or(self.effect.size(), |crop| [crop.width, crop.height])
    }

    pub fn is_opaque(&self) -> bool {
        let scene = &self.effect.scene;
        self.backdrop.is_some_and(Paint::is_opaque)
            || (scene.background.as_ref().is_some_and(Paint::is_opaque) && !post::changes_alpha(&scene.post))
    }

    /// How its frames become bytes.
    pub fn export(&self) -> Conversion<'e> {
        let alpha = match (self.is_opaque(), self.premultiplied) {
            (true, _) => Alpha::Opaque,
            (false, true) => Alpha::Premultiplied,
            (false, false) => Alpha::Straight,
        };
        let paint = self.backdrop.filter(|paint| !matches!(paint, Paint::Flat([0.0, 0.0, 0.0, 1.0])));
        Conversion { alpha, backdrop: paint.map(|paint| Background { paint, scale: self.effect.scene.scale }) }
    }

    /// Hands all the frames to `sink`, in order and a few at a time.
    pub fn stream(&self, sink: impl FnMut(&mut [Frame]) -> Result<()> + Send) -> Result<()> {
        self.stream_some(self.timing.frames.clone(), sink)
    }

    pub fn collect(&self, numbers: &[u32]) -> Result<Vec<Frame>> {
        let mut all = Vec::new();
        self.stream_some(numbers.iter().copied(), |frames| {
            all.extend(frames.iter_mut().map(std::mem::take));
            Ok(())
        })?;
        Ok(all)
    }

    /// Like [`Self::stream`], for the frames with these rising `numbers`.
    pub fn stream_some(
        &self,
        numbers: impl ExactSizeIterator<Item = u32> + Send,
        mut sink: impl FnMut(&mut [Frame]) -> Result<()> + Send,
    ) -> Result<()> {
        let mut progress = Progress { done: 0, total: numbers.len() as u32 };
        let mut times = numbers.map(|number| self.timing.time(number)).peekable();
        let (mut sim, mut workspaces) = (Sim::new(&self.effect.scene), Vec::new());
        let (mut drawing, mut finished) = (Vec::new(), Vec::new());
        let (mut scout, mut bare) = ((progress.total == self.timing.count()).then(Scout::new), None);
        // Staying inside the pool saves a hand-over between threads for each batch.
        rayon::scope(|_| {
            while times.peek().is_some() {
                self.report(progress)?;
                scout.iter_mut().try_for_each(|scout| scout.look_ahead(&self.effect.scene, &self.timing, progress))?;
                let draw = || {
                    let batch = self.simulate_batch(&mut sim, &mut times)?;
                    drawing.resize_with(batch.len(), Frame::default);
                    self.draw_batch(&sim, &batch, &mut drawing, &mut workspaces)
                };
                let (drawn, sunk) =
                    rayon::join(draw, || if finished.is_empty() { Ok(()) } else { sink(&mut finished) });
                sunk.and(drawn)?;
                self.look_for_content(&drawing, &mut bare)?;
                progress.done += drawing.len() as u32;
                std::mem::swap(&mut drawing, &mut finished);
            }
            sink(&mut finished)?;
            self.report(progress)
        })
    }

    /// Notes whether `frames` show anything, unless an earlier one has. `bare` keeps the frame with no layers.
    fn look_for_content(&self, frames: &[Frame], bare: &mut Option<Frame>) -> Result<()> {
        let Some(visibility) = self.unproven_visibility() else { return Ok(()) };
        let is_flat =
            self.backdrop.or(self.effect.scene.background.as_ref()).is_none_or(|paint| matches!(paint, Paint::Flat(_)));
        // On a flat ground, two colours prove it without another frame being drawn.
        if !(is_flat && frames.iter().any(|frame| frame.pixels[1..] != frame.pixels[..frame.pixels.len() - 1])) {
            if bare.is_none() {
                *bare = Some(self.bare_frame()?);
            }
            if frames.iter().all(|frame| Some(frame) == bare.as_ref()) {
                return Ok(());
            }
        }
        visibility.note_shown();
        Ok(())
    }

    fn unproven_visibility(&self) -> Option<&Visibility> {
        self.visibility.as_deref().filter(|visibility| !visibility.has_shown())
    }

    fn report(&self, progress: Progress) -> Result<()> {
        match self.effect.watcher.as_ref().map(|watcher| watcher(progress)) {
            Some(ControlFlow::Break(())) => Err(Error::Interrupted),
            _ => Ok(()),
        }
    }

    /// Takes the next few `times`, and makes `sim` cover them all.
    fn simulate_batch(
        &self,
        sim: &mut Sim,
        times: &mut std::iter::Peekable<impl Iterator<Item = Time>>,
    ) -> Result<Vec<Time>> {
        let (threads, [width, height]) = (rayon::current_num_threads(), self.effect.size());
        let frame_bytes = 4 * (1 + self.further_exports.len()) * width as usize * height as usize;
        let most = (threads * (BATCH_BYTES[0] / frame_bytes).clamp(1, 4)).min(BATCH_BYTES[1] / frame_bytes);
        let mut batch: Vec<_> = times.next().into_iter().collect();
        sim.seek(batch[0] - self.effect.scene.shutter[0])?;
        sim.extend(batch[0])?;
        while batch.len() < most && sim.bytes() * (batch.len() as u64) < BATCH_PARTICLE_BYTES {
            let Some(time) = times.next_if(|&time| time - batch[batch.len() - 1] <= Time::fraction(4)) else { break };
            sim.extend(time)?;
            batch.push(time);
        }
        Ok(batch)
    }

    fn draw_batch(
        &self,
        sim: &Sim<'e>,
        times: &[Time],
        frames: &mut [Frame],
        workspaces: &mut Vec<Workspace<'e>>,
    ) -> Result<()> {
        let workers = rayon::current_num_threads().min(times.len());
        workspaces.resize_with(workers.max(workspaces.len()), Workspace::default);
        let queue = Mutex::new(times.iter().zip(frames));
        let next = || queue.lock().expect("taking from the queue does not panic").next();
        workspaces[..workers].par_iter_mut().with_max_len(1).try_for_each(|workspace| {
            std::iter::from_fn(next).try_for_each(|(time, frame)| self.draw_frame(Some(sim), *time, workspace, frame))
        })
    }

    /// The first frame as it would be with no layers.
    pub fn bare_frame(&self) -> Result<Frame> {
        let mut frame = Frame::default();
        self.draw_frame(None, self.timing.time(self.timing.frames.start), &mut Workspace::default(), &mut frame)?;
        Ok(frame)
    }

    fn draw_frame(
        &self,
        sim: Option<&Sim<'e>>,
        time: Time,
        workspace: &mut Workspace<'e>,
        frame: &mut Frame,
    ) -> Result<()> {
        let (scene, Workspace { list, bins, picture, spares }) = (&self.effect.scene, workspace);
        let [width, height] = scene.size.map(|side| side as usize);
        let conversions = &[&[self.export()], &self.further_exports[..]].concat();
        let row_length = width * conversions.len();
        [frame.width, frame.height] = [row_length as u32, height as u32];
        frame.pixels.resize(row_length * height, [0; 4]);
        let background = Background { paint: scene.background.as_ref().unwrap_or(&CLEAR), scale: scene.scale };
        let is_direct = scene.post.is_empty() && scene.shutter.len() == 1;
        if !is_direct && picture.values.is_empty() {
            *picture = Planes::new(width, height, 4);
        }
        for (sample, &earlier) in scene.shutter.iter().enumerate() {
            prepare(sim, scene, time - earlier, list, bins)?;
            self.unproven_visibility().inspect(|visibility| visibility.note_drawn(list, bins));
            if is_direct {
                let bands = frame.pixels.par_chunks_mut(row_length * TILE_HEIGHT).enumerate();
                let bands =
                    bands.map(|(band, pixels)| ByteBand { pixels, width, top: band * TILE_HEIGHT, conversions });
                raster::draw(list, bins, &background, bands);
            } else {
                raster::draw(list, bins, &background, picture.bands(1.0 / scene.shutter.len() as f32, sample == 0));
            }
        }
        self.effect.peak_particles.fetch_max(list.particles, Ordering::Relaxed);
        if !is_direct {
            post::finish(scene, time, picture, spares, conversions, &mut frame.pixels);
        }
        if scene.enlargement > 1 {
            *frame = frame.enlarged(scene.enlargement);
        }
        if let Some(crop) = self.crop {
            *frame = frame.crop(crop);
        }
        Ok(())
    }
}

/// Fills `list` and `bins` with one instant, which meets every limit on drawing it. With no `sim` it has no layers.
pub fn prepare<'s>(
    sim: Option<&Sim<'s>>,
    scene: &Scene,
    time: Time,
    list: &mut DrawList<'s>,
    bins: &mut Bins,
) -> Result<()> {
    let [width, height] = scene.size.map(|side| side as usize);
    bins.reset([width, height]);
    sim.map_or(Ok(()), |sim| list.fill(sim, time, bins))?;
    let blurred = (bins.complete(list)? + (width * height) as u64) * scene.shutter.len() as u64;
    within_limit(blurred, limits::PIXELS_BLURRED, || "the pixels drawn for one frame's motion blur".into())
}
