//! Looking ahead in a slow render, so that a limit which only a late frame passes is met in seconds.

use std::time::{Duration, Instant};

use crate::composite::Compositor;
use crate::error::{Error, Result};
use crate::math::Time;
use crate::scene::Scene;
use crate::sim::{Sim, foresee};

/// A render is slow once it has taken the first of these, and looks set to take the second.
const SLOW: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(3)];
const LONGEST_LOOK: Duration = Duration::from_secs(2);
const FRAMES_TRIED: usize = 6;

/// The clock decides only how soon a refusal comes, and never whether.
pub struct Lookahead {
    /// `None` once it has looked.
    start: Option<Instant>,
}

impl Lookahead {
    pub fn new() -> Self {
        Self { start: Some(Instant::now()) }
    }

    /// Fails if the render is slow, and one of a few frames to come passes a limit. So many of `times` are `done`.
    pub fn look(&mut self, scene: &Scene, times: &[Time], done: usize) -> Result<()> {
        let is_slow = |start: &mut Instant| {
            start.elapsed() > SLOW[0] && start.elapsed() * times.len() as u32 > SLOW[1] * done as u32
        };
        let to_come = &times[done..];
        if self.start.take_if(is_slow).is_none() || to_come.len() < 2 * FRAMES_TRIED {
            return Ok(());
        }
        let mut tried = (1..=FRAMES_TRIED).map(|nth| to_come[(to_come.len() - 1) * nth / FRAMES_TRIED]);
        tried.clone().try_for_each(|time| foresee(scene, time))?;
        let (mut sim, mut compositor) = (Sim::until(scene, Instant::now() + LONGEST_LOOK), Compositor::new(scene));
        let outcome = tried.try_for_each(|time| {
            sim.cover_frame(time)?;
            compositor.rehearse(&sim, time)
        });
        if matches!(outcome, Err(Error::Interrupted)) { Ok(()) } else { outcome }
    }
}
