//! A layer's `fps`: showing each instant for a while.

use std::sync::Arc;

use super::graph::{Hierarchy, Host};
use super::links::Link;
use crate::limits;
use crate::math::Time;

/// The frame rates of a layer and of all that it is under.
#[derive(Clone, Default)]
pub struct Holds {
    /// Outermost first, each with the start of its clock, and the period that this wraps with.
    rates: Vec<(f64, Time, Option<Time>)>,
}

impl Holds {
    /// A layer that only one other fires counts as under that.
    pub fn new(index: usize, hierarchy: &Hierarchy, links: &[Arc<Link>], period: Option<Time>) -> Self {
        let above = |&layer: &usize| match hierarchy.sources[layer].split_first() {
            Some((&source, others)) if others.iter().all(|&other| other == source) => Some(source),
            _ => hierarchy.parents[layer].or(hierarchy.groups[layer]),
        };
        let rates = std::iter::successors(Some(index), above).take(limits::NESTING + 1).filter_map(|layer| {
            // The copies that particles carry all change together, on the canvas's beat.
            let Link { delay, period: own, .. } = *links[layer];
            let (start, period) =
                if hierarchy.host(layer) == Host::Canvas { (delay, own) } else { (Time::ZERO, period) };
            Some((hierarchy.layers[layer].common.fps?, start, period))
        });
        let mut rates: Vec<_> = rates.collect();
        rates.reverse();
        Self { rates }
    }

    /// The instant that shows at `time`.
    pub fn shown(&self, time: Time) -> Time {
        self.rates.iter().fold(time, |time, &(fps, start, period)| {
            let clock = (time - start).phase(period);
            // A frame's time may have been rounded down to a tick.
            let held = Time::from_seconds(((clock + Time::TICK).seconds() * fps).floor() / fps);
            time - (clock - held.min(clock))
        })
    }
}
