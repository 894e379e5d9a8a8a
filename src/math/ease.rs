//! Easing functions.

use std::f64::consts::{FRAC_PI_2, TAU};

/// The shape of the way from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ease {
    #[default]
    Linear,
    Step,
    In(Family),
    Out(Family),
    InOut(Family),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Quad,
    Cubic,
    Quart,
    Quint,
    Sine,
    Expo,
    Circ,
    Back,
    Elastic,
    Bounce,
}

impl Ease {
    /// Every ease with its name in a preset.
    pub fn all() -> Vec<(String, Self)> {
        use Family::*;
        let mut all = vec![("linear".into(), Self::Linear), ("step".into(), Self::Step)];
        let families = [
            ("quad", Quad),
            ("cubic", Cubic),
            ("quart", Quart),
            ("quint", Quint),
            ("sine", Sine),
            ("expo", Expo),
            ("circ", Circ),
            ("back", Back),
            ("elastic", Elastic),
            ("bounce", Bounce),
        ];
        for (name, family) in families {
            all.push((format!("in-{name}"), Self::In(family)));
            all.push((format!("out-{name}"), Self::Out(family)));
            all.push((format!("in-out-{name}"), Self::InOut(family)));
        }
        all
    }

    /// How far along the value is when the time is `t` along, for `t` in 0..1.
    pub fn apply(self, t: f64) -> f64 {
        match self {
            Self::Linear => t,
            Self::Step => 0.0,
            Self::In(family) => family.ease_in(t),
            Self::Out(family) => 1.0 - family.ease_in(1.0 - t),
            Self::InOut(family) if t < 0.5 => family.ease_in(2.0 * t) / 2.0,
            Self::InOut(family) => 1.0 - family.ease_in(2.0 - 2.0 * t) / 2.0,
        }
    }
}

impl Family {
    fn ease_in(self, t: f64) -> f64 {
        let exponential = || (libm::exp2(10.0 * t) - 1.0) / 1023.0;
        match self {
            Self::Quad => t * t,
            Self::Cubic => t * t * t,
            Self::Quart => t * t * t * t,
            Self::Quint => t * t * t * t * t,
            Self::Sine => 1.0 - libm::cos(t * FRAC_PI_2),
            Self::Expo => exponential(),
            Self::Circ => 1.0 - (1.0 - t * t).max(0.0).sqrt(),
            // 1.70158 overshoots by a tenth.
            Self::Back => t * t * (t + 1.70158 * (t - 1.0)),
            Self::Elastic => exponential() * libm::cos((1.0 - t) * TAU / 0.3),
            Self::Bounce => {
                // The highest of four parabolas, each half as wide as the last.
                let x = (1.0 - t) * 2.75;
                let arcs = [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)];
                arcs.iter().map(|(middle, reach)| reach * reach - (x - middle) * (x - middle)).fold(0.0, f64::max)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ease_runs_from_zero_to_one() {
        for (name, ease) in Ease::all().into_iter().filter(|(_, ease)| *ease != Ease::Step) {
            assert!(ease.apply(0.0).abs() < 1e-9 && (ease.apply(1.0) - 1.0).abs() < 1e-9, "{name}");
        }
        assert_eq!(Ease::Out(Family::Quad).apply(0.5), 0.75);
        assert_eq!(Ease::InOut(Family::Cubic).apply(0.25), 0.0625);
    }
}
