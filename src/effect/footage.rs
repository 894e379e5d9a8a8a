//! Renders runs of frames on every core, while the run before is being encoded.

use std::borrow::Borrow;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::Effect;
use super::lookahead::Lookahead;
use crate::composite::{Compositor, Shot, Visibility};
use crate::encode::{FrameSource, Sink};
use crate::error::Result;
use crate::math::Time;
use crate::picture::Frame;
use crate::post::OutputMode;
use crate::scene::{Paint, Scene};
use crate::sim::Sim;

/// A batch of frames aims to take this much memory for each thread, and never takes more than the second.
const BATCH_BYTES: [usize; 2] = [2 << 20, 48 << 20];
/// Drawing a frame takes about as much memory as its particles. A batch stops growing once all together take this much.
const BATCH_PARTICLE_BYTES: u64 = 96 << 20;

/// An effect's frames as one output wants them. `E` is the effect, or a reference to it.
pub struct Footage<E> {
    effect: E,
    /// Each gives a view of the frame, on the right of the one before.
    modes: Vec<OutputMode>,
    /// Where to note whether anything shows.
    visibility: Option<Arc<Visibility>>,
}

impl<E: Borrow<Effect> + Sync> Footage<E> {
    pub fn new(effect: E, modes: Vec<OutputMode>) -> Self {
        Self { effect, modes, visibility: None }
    }

    /// One that can tell, once it has been rendered, that nothing showed.
    pub fn noticing_blanks(self) -> Self {
        Self { visibility: Some(Arc::default()), ..self }
    }

    fn scene(&self) -> &Scene {
        &self.effect.borrow().scene
    }

    /// Notes whether `frames` show anything, unless an earlier one has. `empty` keeps the frame with no layers.
    fn look_for_content(&self, frames: &[Frame], time: Time, empty: &mut Option<Frame>) -> Result<()> {
        let Some(visibility) = self.unproven_visibility() else { return Ok(()) };
        let ground = self.modes[0].backdrop(self.scene()).or(self.scene().background.as_ref());
        let has_two_colors = |frame: &Frame| frame.pixels[1..] != frame.pixels[..frame.pixels.len() - 1];
        // On a flat ground, two colours prove it without another frame being drawn.
        if !(ground.is_none_or(|paint| matches!(paint, Paint::Flat(_))) && frames.iter().any(has_two_colors)) {
            if empty.is_none() {
                *empty = Some(self.empty_frame(time)?);
            }
            if frames.iter().all(|frame| Some(frame) == empty.as_ref()) {
                return Ok(());
            }
        }
        visibility.note_shown();
        Ok(())
    }

    fn unproven_visibility(&self) -> Option<&Visibility> {
        self.visibility.as_deref().filter(|visibility| !visibility.has_shown())
    }

    /// Makes `sim` cover the first few of `times`, and returns those.
    fn simulate_batch<'t>(&self, sim: &mut Sim, times: &'t [Time]) -> Result<&'t [Time]> {
        let (threads, [width, height]) = (rayon::current_num_threads(), self.size());
        let frame_bytes = 4 * width as usize * height as usize;
        let most = (threads * (BATCH_BYTES[0] / frame_bytes).clamp(1, 8)).min(BATCH_BYTES[1] / frame_bytes);
        sim.cover_frame(times[0])?;
        let mut count = 1;
        while count < most.min(times.len())
            && times[count] - times[count - 1] <= Time::fraction(4)
            && sim.bytes() * (count as u64) < BATCH_PARTICLE_BYTES
        {
            sim.extend(times[count])?;
            count += 1;
        }
        Ok(&times[..count])
    }

    fn draw_batch<'s>(
        &'s self,
        sim: &Sim<'s>,
        times: &[Time],
        frames: &mut [Frame],
        compositors: &mut Vec<Compositor<'s>>,
    ) -> Result<()> {
        let workers = rayon::current_num_threads().min(times.len());
        compositors.resize_with(workers.max(compositors.len()), || Compositor::new(self.scene()));
        let queue = Mutex::new(times.iter().zip(frames));
        let next = || queue.lock().expect("taking from the queue does not panic").next();
        compositors[..workers].par_iter_mut().with_max_len(1).try_for_each(|compositor| {
            std::iter::from_fn(next).try_for_each(|(time, frame)| self.draw_frame(Some(sim), *time, compositor, frame))
        })
    }

    fn draw_frame<'s>(
        &self,
        sim: Option<&Sim<'s>>,
        time: Time,
        compositor: &mut Compositor<'s>,
        frame: &mut Frame,
    ) -> Result<()> {
        frame.resize(self.size());
        let shot = Shot { sim, time, modes: &self.modes, visibility: self.unproven_visibility() };
        compositor.draw(shot, &mut frame.pixels)?;
        self.effect.borrow().peak_particles.fetch_max(compositor.particles(), Ordering::Relaxed);
        Ok(())
    }
}

impl<E: Borrow<Effect> + Sync> FrameSource for Footage<E> {
    fn size(&self) -> [u32; 2] {
        let [width, height] = self.effect.borrow().size();
        [width * self.modes.len() as u32, height]
    }

    fn is_opaque(&self) -> bool {
        self.modes.iter().all(|mode| mode.is_opaque(self.scene()))
    }

    fn stream(&self, times: &[Time], sink: &mut Sink) -> Result<()> {
        let (effect, mut done) = (self.effect.borrow(), 0);
        let (mut sim, mut compositors) = (Sim::new(self.scene()), Vec::new());
        let (mut drawing, mut finished) = (Vec::new(), Vec::new());
        let (mut lookahead, mut empty) = (Lookahead::new(), None);
        // Staying inside the pool saves a hand-over between threads for each batch.
        rayon::scope(|_| {
            while done < times.len() {
                effect.report(done, times.len())?;
                lookahead.look(self.scene(), times, done)?;
                let draw = || {
                    let batch = self.simulate_batch(&mut sim, &times[done..])?;
                    drawing.resize_with(batch.len(), Frame::default);
                    self.draw_batch(&sim, batch, &mut drawing, &mut compositors)
                };
                let (drawn, sunk) =
                    rayon::join(draw, || if finished.is_empty() { Ok(()) } else { sink(&mut finished) });
                sunk.and(drawn)?;
                self.look_for_content(&drawing, times[0], &mut empty)?;
                done += drawing.len();
                std::mem::swap(&mut drawing, &mut finished);
            }
            sink(&mut finished)?;
            effect.report(done, times.len())
        })
    }

    fn empty_frame(&self, time: Time) -> Result<Frame> {
        let mut frame = Frame::default();
        self.draw_frame(None, time, &mut Compositor::new(self.scene()), &mut frame).map(|()| frame)
    }

    fn rescaled(&self, factor: f64) -> Result<Box<dyn FrameSource>> {
        let effect = self.effect.borrow().rescaled(factor)?;
        Ok(Box::new(Footage { effect, modes: self.modes.clone(), visibility: self.visibility.clone() }))
    }

    fn blank_note(&self) -> Option<String> {
        self.visibility.as_ref()?.note(self.scene())
    }
}
