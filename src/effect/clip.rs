//! Renders runs of frames on every core, while the run before is being encoded.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use rayon::prelude::*;

use super::timing::Timing;
use super::{Effect, Frame, Progress, Rect};
use crate::draw::{DrawList, Paint};
use crate::error::within_limit;
use crate::math::Time;
use crate::post::{self, Alpha, ByteBand, Planes, Spares};
use crate::raster::{self, Backdrop, Bins, TILE_HEIGHT};
use crate::sim::Sim;
use crate::{Error, Result, limits};

/// A batch of frames aims to take this much memory for each thread, and never takes more than the second.
const BATCH_BYTES: [usize; 2] = [8 << 20, 48 << 20];
/// Drawing a frame takes about as much memory as its particles. A batch stops growing once all together take this much.
const BATCH_PARTICLE_BYTES: u64 = 96 << 20;

const BLACK: Paint = Paint::Flat([0.0, 0.0, 0.0, 1.0]);
const CLEAR: Paint = Paint::Flat([0.0; 4]);

/// An effect as one format wants its frames. It can be played any number of times.
#[derive(Clone)]
pub struct Clip<'e> {
    pub effect: &'e Effect,
    pub timing: Timing,
    pub premultiplied: bool,
    /// The part of each frame that is kept.
    pub crop: Option<Rect>,
    background: &'e Paint,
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
        let background = effect.scene.background.as_ref().unwrap_or(&BLACK);
        Self { effect, timing: effect.timing.clone(), premultiplied: false, crop: None, background }
    }

    /// Transparent unless the preset gives a background.
    pub fn cut_out(effect: &'e Effect) -> Self {
        Self { background: effect.scene.background.as_ref().unwrap_or(&CLEAR), ..Self::new(effect) }
    }

    pub fn size(&self) -> [u32; 2] {
        self.crop.map_or(self.effect.size(), |crop| [crop.width, crop.height])
    }

    pub fn is_opaque(&self) -> bool {
        self.background.is_opaque() && !post::changes_alpha(&self.effect.scene.post)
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
        // Staying inside the pool saves a hand-over between threads for each batch.
        rayon::scope(|_| {
            while times.peek().is_some() {
                self.report(progress)?;
                let draw = || {
                    let batch = self.simulate_batch(&mut sim, &mut times)?;
                    drawing.resize_with(batch.len(), Frame::default);
                    self.draw_batch(&sim, &batch, &mut drawing, &mut workspaces)
                };
                let (drawn, sunk) =
                    rayon::join(draw, || if finished.is_empty() { Ok(()) } else { sink(&mut finished) });
                sunk.and(drawn)?;
                progress.done += drawing.len() as u32;
                std::mem::swap(&mut drawing, &mut finished);
            }
            sink(&mut finished)?;
            self.report(progress)
        })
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
        let frame_bytes = 4 * width as usize * height as usize;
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
        [frame.width, frame.height] = scene.size;
        frame.pixels.resize(width * height, [0; 4]);
        let backdrop = Backdrop { paint: self.background, scale: scene.scale };
        let alpha = match (self.is_opaque(), self.premultiplied) {
            (true, _) => Alpha::Opaque,
            (false, true) => Alpha::Premultiplied,
            (false, false) => Alpha::Straight,
        };

        let is_direct = scene.post.is_empty() && scene.shutter.len() == 1;
        if !is_direct && picture.values.is_empty() {
            *picture = Planes::new(width, height, 4);
        }
        for (sample, &earlier) in scene.shutter.iter().enumerate() {
            bins.reset([width, height]);
            sim.map_or(Ok(()), |sim| list.fill(sim, time - earlier, bins))?;
            let blurred = (bins.complete(list)? + (width * height) as u64) * scene.shutter.len() as u64;
            within_limit(blurred, limits::PIXELS_BLURRED, || "the pixels drawn for one frame's motion blur".into())?;
            if is_direct {
                let bands =
                    frame.pixels.par_chunks_mut(width * TILE_HEIGHT).map(|pixels| ByteBand { pixels, width, alpha });
                raster::draw(list, bins, &backdrop, bands);
            } else {
                raster::draw(list, bins, &backdrop, picture.bands(1.0 / scene.shutter.len() as f32, sample == 0));
            }
        }
        self.effect.peak_particles.fetch_max(list.particles, Ordering::Relaxed);
        if !is_direct {
            post::finish(scene, time, picture, spares, alpha, &mut frame.pixels);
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
