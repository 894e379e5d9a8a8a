//! Looking ahead in a slow render, so that a limit which only a late frame passes is met in seconds.

use std::time::{Duration, Instant};

use super::Progress;
use super::timing::Timing;
use crate::draw::DrawList;
use crate::raster::Bins;
use crate::scene::Scene;
use crate::sim::{Sim, foresee};
use crate::{Error, Result};

/// A render is slow once it has taken the first of these, and looks set to take the second.
const SLOW: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(3)];
const LONGEST_LOOK: Duration = Duration::from_secs(2);
const FRAMES_TRIED: u32 = 6;

/// The clock decides only how soon a refusal comes, and never whether.
pub struct Scout {
    /// `None` once it has looked.
    start: Option<Instant>,
}

impl Scout {
    pub fn new() -> Self {
        Self { start: Some(Instant::now()) }
    }

    /// Fails if the render is slow, and one of a few frames to come passes a limit. `progress` is through all of `timing`.
    pub fn look_ahead(&mut self, scene: &Scene, timing: &Timing, Progress { done, total }: Progress) -> Result<()> {
        let is_slow = |start: &mut Instant| start.elapsed() > SLOW[0] && start.elapsed() * total > SLOW[1] * done;
        if self.start.take_if(is_slow).is_none() || total - done < 2 * FRAMES_TRIED {
            return Ok(());
        }
        let mut sim = Sim::until(scene, Instant::now() + LONGEST_LOOK);
        let (mut list, mut bins) = (DrawList::default(), Bins::default());
        let mut times = (1..=FRAMES_TRIED)
            .map(|nth| timing.time(timing.frames.start + done + (total - 1 - done) * nth / FRAMES_TRIED));
        times.clone().try_for_each(|time| foresee(scene, time))?;
        let outcome = times.try_for_each(|time| {
            sim.seek(time)?;
            super::clip::prepare(Some(&sim), scene, time, &mut list, &mut bins)
        });
        if matches!(outcome, Err(Error::Interrupted)) { Ok(()) } else { outcome }
    }
}
