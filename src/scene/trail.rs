//! A trail, resolved.

use super::animation::{ParticleValue, cannot_loop, laps_in, whole_in_loop};
use super::context::{Assets, LayerContext};
use super::hierarchy::Host;
use super::mileage::Mileage;
use super::paint::{TextureSet, Use, ramp};
use super::path::PathMeasure;
use crate::math::random::Purpose;
use crate::math::{Grid, Ramp, Time};
use crate::preset;
use crate::preset::TrailSource;
use crate::style::{Cap, Joint, Side};

pub struct Trail {
    pub lifetime: Time,
    pub segments: u32,
    /// When points are laid, on the layer's clock.
    pub laying: Grid,
    /// The trail is laid from `start` until `stop`. In a loop, both lie within the period.
    pub start: Time,
    pub stop: Time,
    /// A fixed path that the trail lies along, in place of its own history.
    pub route: Option<PathMeasure>,
    pub width: ParticleValue,
    pub taper: f32,
    pub fit: bool,
    pub joint: Joint,
    pub cap: Cap,
    pub side: Side,
    pub color: Ramp<4>,
    pub opacity: ParticleValue,
    pub cutoff: Option<ParticleValue>,
    pub textures: TextureSet,
    /// For a trail on the canvas that has a mask or a noise.
    pub mileage: Option<Mileage>,
    pub tile: Option<f32>,
    pub scroll: f64,
    pub jitter: Option<Jitter>,
}

pub struct Jitter {
    /// The furthest that a point strays.
    pub amount: f32,
    /// New shapes a second.
    pub rate: f64,
}

impl Trail {
    /// `source` is absent for the trail behind a particle.
    pub fn new(
        trail: &preset::Trail,
        source: Option<&TrailSource>,
        context: &LayerContext,
        assets: &mut Assets,
    ) -> Self {
        let period = context.placement.period;
        let lifetime = Time::from_seconds(trail.lifetime);
        let (start, stop) = source
            .map_or((Time::ZERO, Time::NEVER), |source| context.window(source.start, &source.stop, source.prewarm));
        let outline = source.and_then(|source| Some(assets.paths.flatten(source.path.as_ref()?, context.span)));
        let outline = outline.and_then(|outline| context.problems.attempt(outline));
        if period.is_some_and(|period| lifetime > period * 100) {
            context
                .problems
                .report(context.span.problem("in a loop, this trail's lifetime passes the limit of 100 periods"));
        }
        let scroll = match period {
            Some(period) if trail.scroll.value != 0.0 => {
                let speed = |seconds: f64| seconds.recip().copysign(trail.scroll.value);
                let laps = laps_in(period, trail.scroll.recip());
                let laps = laps.map_err(|fits| {
                    cannot_loop(trail.scroll.span, "this scrolling texture", "scroll", fits.into_iter().map(speed))
                });
                context.problems.attempt(laps).map_or(0.0, |laps| speed(period.seconds() / laps))
            }
            _ => trail.scroll.value,
        };
        let textures =
            TextureSet::new(&trail.texture, Use::Ribbons, context.seeds, &mut assets.textures, context.problems);
        let has_pattern = textures.has_noise() || context.hierarchy.layers[context.index].common.mask.is_some();
        let is_measured = has_pattern && context.placement.host == Host::Canvas;
        Trail {
            lifetime,
            segments: trail.segments,
            laying: Grid::fitted(lifetime, trail.segments.into(), period),
            start,
            stop,
            route: outline.as_ref().map(PathMeasure::new),
            width: ParticleValue::new(&trail.width, Purpose::Width),
            taper: trail.taper,
            fit: trail.fit,
            joint: trail.joint,
            cap: trail.cap,
            side: trail.side,
            color: ramp(&trail.color),
            opacity: ParticleValue::new(&trail.opacity, Purpose::Opacity),
            cutoff: ParticleValue::optional(&trail.cutoff, Purpose::Cutoff),
            textures,
            mileage: is_measured.then(|| Mileage::new(context.placement, context.canvas.duration)),
            tile: trail.tile,
            scroll,
            jitter: trail
                .jitter
                .as_ref()
                .map(|jitter| Jitter { amount: jitter.amount, rate: whole_in_loop(jitter.rate, period) }),
        }
    }

    /// The time between two laid points.
    pub fn quad_time(&self) -> Time {
        self.laying.time(1)
    }
}
