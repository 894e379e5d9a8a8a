//! The keys of a trail, as a layer or behind particles.

use crate::diagnostics::At;
use crate::limits;
use crate::picture::Color;
use crate::preset::read::{ANY, Bounds, NOT_NEGATIVE, POSITIVE, SHARE, choice, table};
use crate::preset::values::{Gradient, OverLife, Path, Texture};
use crate::style::{Cap, Joint, Side};

choice! {
    Joint as "joint" {
        Smooth = "smooth", Miter = "miter", Extend = "extend", Stretch = "stretch", Edge = "edge", Snap = "snap",
    }
}

choice! {
    Cap as "cap" { Butt = "butt", Round = "round" }
}

choice! {
    Side as "side" { Both = "both", Left = "left", Right = "right" }
}

table! {
    pub struct Trail {
        /// Seconds of history. Default 0.5.
        lifetime: f64 = 0.5 => POSITIVE;
        /// The quads that cover the lifetime. Default 32.
        segments: u32 = 32 => Bounds::new(1.0, limits::TRAIL_SEGMENTS.into());
        /// Pixels, over life; 0 is the head. Default 8.
        width: OverLife = OverLife::constant(8.0) => NOT_NEGATIVE;
        /// Each quad's width as a multiple of the one before it. Default 1.
        taper: f32 = 1.0 => Bounds::new(0.0, 2.0);
        /// Spreads width, colour and texture evenly along the trail's present length, not by age. Default `false`.
        fit: bool = false;
        /// How quads meet: `smooth` (the default), `miter`, `extend`, `stretch`, `edge` or `snap`.
        joint: Joint = Joint::Smooth;
        /// The ends: `butt` (the default) or `round`.
        cap: Cap = Cap::Butt;
        /// Where the trail lies, looking the way it travels: `both` (the default), `left` or `right`.
        side: Side = Side::Both;
        /// A gradient from head to tail. Default `white`.
        color: Gradient = Gradient::flat(Color::WHITE);
        /// Multiplies alpha, over life. Default 1.
        opacity: OverLife = OverLife::constant(1.0) => SHARE;
        /// Hides the parts of the texture whose alpha is below this, over life.
        cutoff: Option<OverLife> = None => SHARE;
        /// Multiplies the colour by that of the particle which drags the trail. Default `false`.
        inherit_color: bool = false;
        /// A texture, or a list of which each trail gets one. An image's x runs from head to tail. Default `solid`.
        texture: Vec<At<Texture>> = Vec::new();
        /// Repeats the texture every so many pixels. By default it is stretched once over the trail.
        tile: Option<f32> = None => POSITIVE;
        /// Texture lengths a second that it slides towards the tail. Default 0.
        scroll: At<f64> = At::default();
        /// Pushes the points sideways at random, as in lightning.
        jitter: Option<Jitter> = None;
    }
}

table! {
    /// What a trail has as a layer, but not behind a particle.
    pub struct TrailSource {
        /// Seconds laid before frame 0. Default 0.
        prewarm: f64 = 0.0 => NOT_NEGATIVE;
        /// When the trail starts to be laid or shown, in seconds. Default always.
        start: Option<f64> = None => ANY;
        /// When that stops, in seconds. Default never.
        stop: Option<At<f64>> = None => ANY;
        /// SVG path data about the layer's position. The trail lies along all of it, with its head at the start.
        path: Option<Path> = None;
    }
}

table! {
    pub struct Jitter {
        /// The furthest that a point strays, in pixels.
        amount: f32 => NOT_NEGATIVE;
        /// New shapes a second. A loop rounds it to fit. Default 0, one shape for good.
        rate: f64 = 0.0 => Bounds::new(0.0, 1000.0);
    }
}
