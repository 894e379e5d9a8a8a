//! The keys of a `particles` layer.

use glam::Vec2;

use super::area::Area;
use super::trail::Trail;
use crate::diagnostics::At;
use crate::limits;
use crate::picture::Color;
use crate::preset::read::{ANY, Bounds, NOT_NEGATIVE, POSITIVE, SHARE, choice, table};
use crate::preset::values::{Axes, Coloring, Gradient, Motion, OverLife, OverTime, Range, Texture};
use crate::style::{Aim, Face, Front};

const POPULATION: Bounds = Bounds::new(0.0, limits::LIVE_PARTICLES as f64);

choice! {
    pub enum Space as "space" { World = "world", Local = "local" }
}

choice! {
    Aim as "aim" { Fixed = "fixed", Outward = "outward", Motion = "motion" }
}

choice! {
    Face as "facing" { Fixed = "fixed", Velocity = "velocity", Direction = "direction", Course = "course" }
}

choice! {
    Front as "order" { Newest = "newest", Oldest = "oldest" }
}

table! {
    pub struct Particles {
        /// Births a second, over time.
        rate: Option<At<OverTime<f64>>> = None => Bounds::new(0.0, 1e7);
        /// Many births at one time.
        bursts: Vec<At<Burst>> = Vec::new();
        /// One birth for every so many pixels that the emitter travels.
        spacing: Option<At<f64>> = None => Bounds::new(0.01, ANY.most);
        /// When emission starts, in seconds. Default always.
        start: Option<f64> = None;
        /// When emission stops, in seconds. Default never.
        stop: Option<At<f64>> = None;
        /// Seconds simulated before frame 0. Default 0.
        prewarm: f64 = 0.0 => NOT_NEGATIVE;
        /// Births are skipped while this many particles are alive.
        max_particles: Option<At<u32>> = None => POPULATION;
        /// Where particles are born. Default a point.
        area: Option<At<Area>> = None;
        /// Multiplies the area for those born at a time: axes, over time. Default 1.
        area_scale: OverTime<Axes> = OverTime::constant(Axes(Vec2::ONE)) => Bounds::new(-1000.0, 1000.0);
        /// The width and height of a random offset from the place in the area. Default `[0, 0]`.
        scatter: Vec2 = Vec2::ZERO => NOT_NEGATIVE;
        /// Seconds, a range. Default 1.
        lifetime: Range = Range::exactly(1.0) => NOT_NEGATIVE;
        /// Multiplies the lifetime of those born at a time, over time. Default 1.
        lifetime_scale: OverTime<f64> = OverTime::constant(1.0) => Bounds::new(0.0, 100.0);
        /// Seconds of its lifetime that a particle has behind it when it appears, a range. Default 0.
        initial_age: Range = Range::ZERO => NOT_NEGATIVE;
        /// The launch speed in pixels a second, over life. Default 0.
        speed: OverLife = OverLife::constant(0.0);
        /// The launch direction in degrees, over life. Default `[0, 360]`, or 0 with an `aim`.
        direction: Option<OverLife> = None;
        /// What `direction` is measured from: `fixed` (the layer's angle; the default), `outward` from the area, or
        /// the emitter's `motion`.
        aim: Aim = Aim::Fixed;
        /// Spaces directions, and places on an edge, evenly rather than at random. Default `false`.
        even: bool = false;
        /// The share of the emitter's velocity that particles start with. Default 0.
        inherit_velocity: f32 = 0.0 => Bounds::new(-100.0, 100.0);
        /// `world` (the default) leaves particles behind a moving emitter; `local` carries them.
        space: Space = Space::World;
        /// `[x, y]` in px/s², always in world space. Default `[0, 0]`.
        gravity: Vec2 = Vec2::ZERO;
        /// The rate at which velocity is lost, per second; a range. Default 0.
        drag: Range = Range::ZERO => NOT_NEGATIVE;
        /// Acceleration away from where the emitter was at birth, in px/s², over life.
        radial: Option<OverLife> = None;
        /// Acceleration clockwise about where the emitter was at birth, in px/s², over life.
        tangential: Option<OverLife> = None;
        /// Carries particles round where the emitter was at birth.
        orbit: Option<Swirl> = None;
        /// A velocity added to the particle's own.
        wind: Option<Wind> = None;
        /// Points that pull or push.
        attractors: Vec<Attractor> = Vec::new();
        /// A swirling current of curl noise.
        turbulence: Option<Turbulence> = None;
        /// The speed limit in pixels a second.
        max_speed: Option<f32> = None => NOT_NEGATIVE;
        /// What particles bounce off.
        collide: Option<At<Collide>> = None;
        /// The width in pixels, over life. Default 16, or an image's own.
        size: Option<OverLife> = None => NOT_NEGATIVE;
        /// The height in pixels, over life. By default it follows the texture's shape.
        height: Option<OverLife> = None => NOT_NEGATIVE;
        /// Seconds of travel added to the width, behind the particle. Turns it to face its velocity. Default 0.
        stretch: f32 = 0.0 => Bounds::new(0.0, 100.0);
        /// What `rotation` is measured from: `fixed` (the default), the `velocity`, the launch `direction`, or the
        /// `course`, which is that direction as it changes over life.
        face: Face = Face::Fixed;
        /// Degrees, over life. Default 0.
        rotation: OverLife = OverLife::constant(0.0);
        /// Degrees a second, a range. Default 0.
        spin: Range = Range::ZERO;
        /// Degrees a second that the spin gains each second. Default 0.
        spin_acceleration: f32 = 0.0;
        /// A gradient over life, or a random one by `between` or `pick`. Default `white`.
        color: Coloring = Coloring::Pick(vec![Gradient::flat(Color::WHITE)]);
        /// Multiplies alpha, over life. Default 1.
        opacity: OverLife = OverLife::constant(1.0) => SHARE;
        /// Hides the parts of the texture whose alpha is below this, over life, so that smoke breaks up.
        cutoff: Option<OverLife> = None => SHARE;
        /// A texture, or a list of which each particle gets one. Default `glow`.
        texture: Vec<At<Texture>> = Vec::new();
        /// Which particles are drawn in front: the `newest` (the default) or the `oldest`.
        front: Front = Front::Newest;
        /// A trail that every particle drags beneath it.
        trail: Option<At<Trail>> = None;
        /// Particle layers that fire where each particle dies.
        on_death: Vec<At<String>> = Vec::new();
        /// Particle layers that fire where each particle hits something.
        on_collide: Vec<At<String>> = Vec::new();
    }
}

table! {
    pub struct Burst {
        /// Seconds, a range drawn anew for each repeat. Default 0.
        time: Range = Range::ZERO;
        /// How many particles, a range.
        count: Range => POPULATION;
        /// Seconds between repeats. By default the burst fires once.
        every: Option<f64> = None => Bounds::new(0.0001, ANY.most);
        /// How many times a repeating burst fires in all. Default without end.
        times: Option<u32> = None => Bounds::new(1.0, ANY.most);
    }
}

table! {
    pub struct Swirl {
        /// Degrees a second, clockwise, over life. Default 0.
        speed: OverLife = OverLife::constant(0.0);
        /// Pixels out from the emitter in the launch direction, over life. Default 0.
        radius: OverLife = OverLife::constant(0.0);
    }
}

table! {
    pub struct Wind {
        /// Pixels a second to the right, over life. Default 0.
        x: OverLife = OverLife::constant(0.0);
        /// Pixels a second down, over life. Default 0.
        y: OverLife = OverLife::constant(0.0);
    }
}

table! {
    pub struct Attractor {
        /// A motion, on the canvas or relative to `layer`. Default the centre of the canvas, or that layer's position.
        position: Option<Motion> = None;
        /// A layer that the attractor follows.
        layer: Option<At<String>> = None;
        /// The pull in px/s², over time. Negative pushes.
        strength: OverTime<f64>;
        /// The distance at which the pull has faded to nothing. By default it never fades.
        radius: Option<f32> = None => POSITIVE;
        /// Particles die when they come this close. Default 0.
        absorb: f32 = 0.0 => NOT_NEGATIVE;
    }
}

table! {
    pub struct Turbulence {
        /// The typical speed of the current in pixels a second, over life.
        strength: OverLife;
        /// The size of an eddy in pixels. Default 80.
        size: f32 = 80.0 => Bounds::new(0.1, ANY.most);
        /// How often a second the pattern renews itself. A loop rounds it to fit. Default 0.5.
        rate: f64 = 0.5 => Bounds::new(0.0, 100.0);
    }
}

table! {
    pub struct Collide {
        /// The shape, sprite and text layers that particles hit.
        with: Vec<At<String>> = Vec::new();
        /// The share of speed into the surface that is returned. Default 0.5.
        bounce: f32 = 0.5 => Bounds::new(0.0, 2.0);
        /// The share of speed along the surface that each hit takes. Default 0.
        friction: f32 = 0.0 => SHARE;
        /// Particles die at their first hit. Default `false`.
        die: bool = false;
        /// Each hit removes a sprite's or text's pixels within this radius.
        erode: Option<At<f32>> = None => POSITIVE;
    }
}
