//! A trail, resolved.

use super::layer::Site;
use super::looping::{cannot_loop, laps_in, whole_in_loop};
use super::outline::Route;
use super::skin::Use;
use super::{Resolver, Skin, Varying, gradient};
use crate::math::random::Purpose;
use crate::math::{Grid, Ramp, Time};
use crate::preset::trail::{self as spec, Cap, Jitter, Joint, Side, TrailSource};

pub struct Trail {
    pub lifetime: Time,
    pub segments: u32,
    /// When points are laid, on the layer's clock.
    pub laying: Grid,
    /// The trail is laid from `start` until `stop`. In a loop, both lie within the period.
    pub start: Time,
    pub stop: Time,
    /// A fixed path that the trail lies along, in place of its own history.
    pub route: Option<Route>,
    pub width: Varying,
    pub taper: f32,
    pub fit: bool,
    pub joint: Joint,
    pub cap: Cap,
    pub side: Side,
    pub color: Ramp<4>,
    pub opacity: Varying,
    pub skin: Skin,
    pub tile: Option<f32>,
    pub scroll: f64,
    pub jitter: Option<Jitter>,
}

impl Trail {
    /// The time between two laid points.
    pub fn quad_time(&self) -> Time {
        self.laying.time(1)
    }
}

impl Resolver<'_> {
    /// `source` is absent for the trail behind a particle.
    pub(super) fn trail(&mut self, trail: &spec::Trail, source: Option<&TrailSource>, site: &Site) -> Trail {
        let period = site.placement.period;
        let lifetime = Time::from_seconds(trail.lifetime);
        let (start, stop) = source
            .map_or((Time::ZERO, Time::NEVER), |source| self.window(source.start, &source.stop, source.prewarm, site));
        let outline = source.and_then(|source| Some(self.outline(source.path.as_ref()?, site.span)));
        let outline = outline.and_then(|outline| self.attempt(outline));
        if period.is_some_and(|period| lifetime > period * 100) {
            self.report(site.span.problem("in a loop, this trail's lifetime passes the limit of 100 periods"));
        }
        let scroll = match period {
            Some(period) if trail.scroll.value != 0.0 => {
                let speed = |seconds: f64| seconds.recip().copysign(trail.scroll.value);
                let laps = laps_in(period, trail.scroll.recip());
                let laps = laps.map_err(|fits| {
                    cannot_loop(trail.scroll.span, "this scrolling texture", "scroll", fits.into_iter().map(speed))
                });
                self.attempt(laps).map_or(0.0, |laps| speed(period.seconds() / laps))
            }
            _ => trail.scroll.value,
        };
        Trail {
            lifetime,
            segments: trail.segments,
            laying: Grid::fitted(lifetime, trail.segments.into(), period),
            start,
            stop,
            route: outline.as_ref().map(Route::new),
            width: Varying::new(&trail.width, Purpose::Width),
            taper: trail.taper,
            fit: trail.fit,
            joint: trail.joint,
            cap: trail.cap,
            side: trail.side,
            color: gradient::ramp(&trail.color),
            opacity: Varying::new(&trail.opacity, Purpose::Opacity),
            skin: self.skin(&trail.texture, Use::Ribbons),
            tile: trail.tile,
            scroll,
            jitter: trail.jitter.as_ref().map(|jitter| Jitter { rate: whole_in_loop(jitter.rate, period), ..*jitter }),
        }
    }
}
