//! A layer's `fps`: showing each instant for a while.

use std::sync::Arc;

use super::graph::{Hierarchy, Host};
use super::links::Link;
use crate::math::Time;

/// The frame rates of a layer and of all that it is under.
#[derive(Clone, Default)]
pub struct Holds {
    /// Outermost first, each with the start of its clock.
    rates: Vec<(f64, Time)>,
    period: Option<Time>,
}

impl Holds {
    /// `groups` has the group that each layer is in.
    pub fn new(
        index: usize,
        hierarchy: &Hierarchy,
        links: &[Arc<Link>],
        groups: &[Option<usize>],
        period: Option<Time>,
    ) -> Self {
        let upwards = std::iter::successors(Some(index), |&layer| hierarchy.parents[layer].or(groups[layer]));
        let rates = upwards.filter_map(|layer| {
            // The copies that particles carry all change together, on the canvas's beat.
            let start = if hierarchy.host(layer) == Host::Canvas { links[layer].delay } else { Time::ZERO };
            Some((hierarchy.layers[layer].common.fps?, start))
        });
        let mut rates: Vec<_> = rates.collect();
        rates.reverse();
        Self { rates, period }
    }

    /// The instant that shows at `time`.
    pub fn shown(&self, time: Time) -> Time {
        self.rates.iter().fold(time, |time, &(fps, start)| {
            let clock = (time - start).phase(self.period);
            // A frame's time may have been rounded down to a tick.
            let held = Time::from_seconds(((clock + Time::TICK).seconds() * fps).floor() / fps);
            time - (clock - held.min(clock))
        })
    }
}
