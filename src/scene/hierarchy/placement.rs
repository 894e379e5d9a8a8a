//! Where a layer is, given all its ancestors.

use std::sync::Arc;

use glam::Vec2;

use super::graph::Host;
use super::halves::{Halving, PlaneOwner};
use super::links::Link;
use crate::math::random::{Id, Purpose};
use crate::math::{Pose, Time};
use crate::scene::animation::Transform;

/// Where a layer is, relative to its host and on its own clock.
#[derive(Clone)]
pub struct Placement {
    pub host: Host,
    /// From the host's start to that of the layer's clock.
    pub delay: Time,
    /// The loop's period, if the layer's clock wraps with it. A particle's copy just lives and dies.
    pub period: Option<Time>,
    /// The ancestors below the host and then the layer, outermost first.
    chain: Vec<Arc<Link>>,
    pub halving: Halving,
    pub is_tilted: bool,
    still: Option<Pose>,
    /// Times at which the layer may jump or turn sharply, in order. In a loop, those of one period.
    corners: Vec<Time>,
}

impl Placement {
    pub fn new(host: Host, chain: Vec<Arc<Link>>, halving: Halving) -> Self {
        let (delay, period) = chain.last().map_or((Time::ZERO, None), |link| (link.delay, link.period));
        let mut corners = Vec::new();
        for link in chain.iter().filter(|link| !link.transform.is_still()) {
            let own = link.transform.corners().filter(|&time| time == time.phase(link.period));
            corners.extend(
                own.chain(link.period.map(|_| Time::ZERO))
                    .map(|time| (time + link.delay - delay).phase(chain[0].period)),
            );
        }
        corners.sort();
        corners.dedup();
        let is_tilted = chain.iter().any(|link| link.transform.tilt.is_some());
        let mut placement = Self { host, delay, period, chain, halving, is_tilted, still: None, corners };
        placement.still = placement
            .chain
            .iter()
            .all(|link| link.transform.is_still())
            .then(|| placement.at(Time::ZERO, Id::default()));
        placement
    }

    /// Here and below, the copy on each `host` wiggles in its own way.
    #[inline]
    pub fn at(&self, clock: Time, host: Id) -> Pose {
        self.still.unwrap_or_else(|| self.through(&self.chain, clock, |transform, time| transform.at(time, host)))
    }

    /// As it would be with no tilt.
    pub fn upright(&self, clock: Time, host: Id) -> Pose {
        self.through(&self.chain, clock, |transform, time| transform.upright(time, host))
    }

    #[inline]
    fn through(&self, links: &[Arc<Link>], clock: Time, pose: impl Fn(&Transform, Time) -> Pose) -> Pose {
        let poses = links.iter().map(|link| pose(&link.transform, self.clock_of(link, clock)));
        poses.reduce(|outer, inner| outer.then(&inner)).unwrap_or(Pose::IDENTITY)
    }

    fn clock_of(&self, link: &Link, own: Time) -> Time {
        (own + self.delay - link.delay).phase(link.period)
    }

    /// The position of [`Self::at`], which is quicker to find.
    #[inline]
    pub fn position(&self, clock: Time, host: Id) -> Vec2 {
        match &self.chain[..] {
            [only] => only.transform.position(clock.phase(self.period), host),
            _ => self.at(clock, host).position,
        }
    }

    /// Where the layer that is so many `steps` above this one lies, and the frame that it lies in.
    pub fn pivot(&self, steps: usize, clock: Time, host: Id) -> (Vec2, Pose) {
        let (above, own) = self.chain.split_at(self.chain.len() - 1 - steps);
        let frame = self.through(above, clock, |transform, time| transform.at(time, host));
        (own[0].transform.position(self.clock_of(&own[0], clock), host), frame)
    }

    /// Whether its particles need to know which half they are in, for their own sake or for what they carry.
    pub fn has_plane(&self) -> bool {
        self.is_tilted || self.halving.half.is_some() || self.halving.plane == PlaneOwner::Carrier
    }

    /// Whether its position on its host never changes, though it may turn there.
    pub fn stays_put(&self) -> bool {
        let Some((own, above)) = self.chain.split_last() else { return true };
        own.transform.stays_put() && above.iter().all(|link| link.transform.is_still())
    }

    /// Whether the layer sits exactly on its host.
    pub fn is_identity(&self) -> bool {
        self.still == Some(Pose::IDENTITY)
    }

    /// The corners after `from`, up to and including `to`.
    pub fn corners(&self, from: Time, to: Time) -> impl Iterator<Item = Time> + '_ {
        // A layer in a clip does not loop, but its ancestors may. A corner too many does no harm.
        let period = self.chain.first().and_then(|outermost| outermost.period);
        let lap = move |time: Time| period.filter(|_| !self.corners.is_empty()).map_or(0, |period| time.laps(period).0);
        (lap(from)..=lap(to)).flat_map(move |lap| {
            let base = period.unwrap_or(Time::ZERO) * lap;
            let first = self.corners.partition_point(|&corner| base + corner <= from);
            self.corners[first..].iter().map(move |&corner| base + corner).take_while(move |&corner| corner <= to)
        })
    }

    /// Whether chance gives `host` a copy.
    pub fn is_carried_by(&self, host: Id) -> bool {
        self.chain.iter().all(|link| link.chance == 1.0 || link.id.join(host).unit(Purpose::Chance) < link.chance)
    }
}
