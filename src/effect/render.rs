//! An effect's frames, in memory.

use std::sync::atomic::Ordering;

use super::Effect;
use super::footage::Footage;
use crate::composite::{Compositor, Shot};
use crate::encode::FrameSource;
use crate::error::{Error, Result, within_limit};
use crate::limits;
use crate::math::Time;
use crate::picture::Frame;
use crate::post::OutputMode;
use crate::sim::Sim;

/// Renders an effect's frames into buffers that the caller owns. It keeps its simulation and its working memory, so
/// a frame is quickest when it follows the one before.
///
/// ```
/// let effect = fizgig::Effect::load("hit-flash", &fizgig::Options::default())?;
/// let [width, height] = effect.size();
/// let (mut renderer, mut rgba) = (effect.renderer(), vec![0; 4 * (width * height) as usize]);
/// for number in 0..3 {
///     renderer.render(number, &mut rgba)?;
/// }
/// assert_eq!(rgba, effect.frame(2)?.bytes());
/// # Ok::<(), fizgig::Error>(())
/// ```
pub struct Renderer<'e> {
    effect: &'e Effect,
    sim: Sim<'e>,
    compositor: Compositor<'e>,
}

impl Renderer<'_> {
    /// Fills `rgba` with what [`Frame::bytes`] would hold for this frame. It must have four bytes for each pixel.
    pub fn render(&mut self, number: u32, rgba: &mut [u8]) -> Result<()> {
        let Self { effect, sim, compositor } = self;
        let ([width, height], time) = (effect.size(), effect.time_of(number)?);
        let needed = 4 * width as usize * height as usize;
        if rgba.len() != needed {
            return Err(Error::Usage(format!("a frame of {width}x{height} takes {needed} bytes, not {}", rgba.len())));
        }
        let modes = &[OutputMode::PREVIEW];
        rayon::scope(|_| {
            sim.cover_frame(time)?;
            compositor.draw(Shot { sim: Some(sim), time, modes, visibility: None }, rgba.as_chunks_mut().0)
        })?;
        effect.peak_particles.fetch_max(compositor.particles(), Ordering::Relaxed);
        Ok(())
    }
}

impl Effect {
    /// Renders one frame, counted from 0. It may lie beyond the duration.
    ///
    /// ```
    /// let effect = fizgig::Effect::from_toml("canvas = { size = [4, 4], background = 'teal' }", &Default::default())?;
    /// assert_eq!(effect.frame(0)?.pixel(1, 1), [0, 128, 128, 255]);
    /// # Ok::<(), fizgig::Error>(())
    /// ```
    pub fn frame(&self, number: u32) -> Result<Frame> {
        let mut frame = Frame::default();
        Footage::new(self, vec![OutputMode::PREVIEW]).stream(&[self.time_of(number)?], &mut |frames| {
            std::mem::swap(&mut frame, &mut frames[0]);
            Ok(())
        })?;
        Ok(frame)
    }

    /// Renders every frame and hands each to `take` with its number, in order. This is much faster than
    /// [`Self::frame`] for each, and its memory does not grow with their number.
    ///
    /// ```
    /// let effect = fizgig::Effect::load("meteor", &fizgig::Options { frames: Some(3), ..Default::default() })?;
    /// let mut bytes = Vec::new();
    /// effect.for_each_frame(|_, frame| Ok(bytes.extend_from_slice(frame.bytes())))?;
    /// assert_eq!(bytes.len(), 3 * 512 * 512 * 4);
    /// # Ok::<(), fizgig::Error>(())
    /// ```
    pub fn for_each_frame(&self, mut take: impl FnMut(u32, &Frame) -> Result<()> + Send) -> Result<()> {
        let mut numbers = self.frames();
        Footage::new(self, vec![OutputMode::PREVIEW]).stream(&self.timing.times(), &mut |frames| {
            frames.iter().zip(&mut numbers).try_for_each(|(frame, number)| take(number, frame))
        })
    }

    /// What renders frames into buffers that the caller owns.
    pub fn renderer(&self) -> Renderer<'_> {
        Renderer { effect: self, sim: Sim::new(&self.scene), compositor: Compositor::new(&self.scene) }
    }

    pub(super) fn time_of(&self, number: u32) -> Result<Time> {
        within_limit(number.into(), limits::FRAMES.into(), || format!("frame {number}"))?;
        Ok(self.timing.time(number))
    }
}
