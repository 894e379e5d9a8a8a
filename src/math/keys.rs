//! Values that change between keys, and may wiggle about them.

use glam::Vec2;

use super::ease::Ease;
use super::random::{Id, Purpose};
use super::series::smoothstep;

/// A value that can be interpolated.
pub trait Mix: Copy + PartialEq {
    fn mix(self, other: Self, amount: f64) -> Self;

    /// Moved `by` a wiggle, within its `bounds`. What has no axes takes the first.
    fn nudged(self, _by: Vec2, _bounds: [f64; 2]) -> Self {
        self
    }
}

impl Mix for f64 {
    fn mix(self, other: Self, amount: f64) -> Self {
        self + (other - self) * amount
    }

    fn nudged(self, by: Vec2, [least, most]: [f64; 2]) -> Self {
        (self + f64::from(by.x)).clamp(least, most)
    }
}

impl Mix for Vec2 {
    fn mix(self, other: Self, amount: f64) -> Self {
        self + (other - self) * amount as f32
    }

    fn nudged(self, by: Vec2, bounds: [f64; 2]) -> Self {
        (self + by).clamp(Self::splat(bounds[0] as f32), Self::splat(bounds[1] as f32))
    }
}

impl<const N: usize> Mix for [f32; N] {
    fn mix(self, other: Self, amount: f64) -> Self {
        std::array::from_fn(|i| self[i] + (other[i] - self[i]) * amount as f32)
    }

    /// A colour keeps its alpha.
    fn nudged(self, by: Vec2, _: [f64; 2]) -> Self {
        std::array::from_fn(|i| if i < 3 { self[i] + by.x } else { self[i] })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Key<T> {
    /// Seconds, or a share of a life.
    pub at: f64,
    pub value: T,
    /// Shapes the way into this key.
    pub ease: Ease,
}

/// At least one key, in order. The first and last values hold beyond their keys.
#[derive(Clone, Debug)]
pub struct Keys<T> {
    pub list: Vec<Key<T>>,
    pub wiggles: Vec<Wiggle>,
}

impl<T> Keys<T> {
    pub fn new(list: Vec<Key<T>>) -> Self {
        Self { list, wiggles: Vec::new() }
    }

    pub fn constant(value: T) -> Self {
        Self::evenly(vec![value])
    }

    /// Spreads `values` over 0..1.
    pub fn evenly(values: Vec<T>) -> Self {
        let gaps = (values.len() - 1).max(1) as f64;
        let key = |(i, value)| Key { at: i as f64 / gaps, value, ease: Ease::Linear };
        Self::new(values.into_iter().enumerate().map(key).collect())
    }

    pub fn places(&self) -> impl Iterator<Item = f64> + '_ {
        let of_wiggles = self.wiggles.iter().flat_map(|wiggle| &wiggle.amount.list);
        self.list.iter().map(|key| key.at).chain(of_wiggles.map(|key| key.at))
    }

    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Keys<U>
    where
        T: Copy,
    {
        let list = self.list.iter().map(|key| Key { at: key.at, value: convert(key.value), ease: key.ease });
        Keys { list: list.collect(), wiggles: self.wiggles.clone() }
    }
}

impl<T: Mix> Keys<T> {
    #[inline]
    pub fn at(&self, at: f64) -> T {
        self.for_copy(at, Id::default())
    }

    /// Each `copy` of a layer wiggles in its own way.
    #[inline]
    pub fn for_copy(&self, at: f64, copy: Id) -> T {
        self.wiggles
            .iter()
            .fold(self.between_keys(at), |value, wiggle| value.nudged(wiggle.at(at, copy), wiggle.bounds))
    }

    #[inline]
    fn between_keys(&self, at: f64) -> T {
        if let [only] = self.list[..] {
            return only.value;
        }
        let next = self.list.partition_point(|key| key.at <= at);
        match (next.checked_sub(1).map(|i| &self.list[i]), self.list.get(next)) {
            (Some(from), Some(to)) => from.value.mix(to.value, to.ease.apply((at - from.at) / (to.at - from.at))),
            (Some(last), None) => last.value,
            (None, _) => self.list[0].value,
        }
    }

    /// Those of its keys, at either extreme of its wiggles.
    pub fn values(&self) -> impl Iterator<Item = T> + '_ {
        let extreme = |value: T, sign: f32| {
            self.wiggles.iter().fold(value, |value, wiggle| value.nudged(wiggle.peak() * sign, wiggle.bounds))
        };
        self.list.iter().flat_map(move |key| [extreme(key.value, -1.0), extreme(key.value, 1.0)])
    }

    pub fn is_constant(&self) -> bool {
        self.values().all(|value| value == self.list[0].value)
    }
}

/// Smooth noise over time, for flicker and shake.
#[derive(Clone, Debug)]
pub struct Wiggle {
    /// The most that it strays along each axis.
    pub amount: Keys<Vec2>,
    /// New values a second.
    pub rate: f64,
    /// In a loop, how many values there are before they repeat.
    pub per_lap: Option<i64>,
    pub id: Id,
    /// Both axes follow one noise.
    pub is_uniform: bool,
    /// The least and the most that the value which it moves may become.
    pub bounds: [f64; 2],
}

impl Wiggle {
    pub fn at(&self, seconds: f64, copy: Id) -> Vec2 {
        let noise = |axis| self.noise(self.id.join(copy).child(axis), seconds);
        self.amount.between_keys(seconds)
            * if self.is_uniform { Vec2::splat(noise(0)) } else { Vec2::new(noise(0), noise(1)) }
    }

    /// In −1..1.
    fn noise(&self, id: Id, seconds: f64) -> f32 {
        // With a phase of its own, no axis comes to rest when another does.
        let place = seconds * self.rate + f64::from(id.unit(Purpose::PlaceAlong));
        let value = |nth: i64| {
            let nth = self.per_lap.map_or(nth, |per_lap| nth.rem_euclid(per_lap));
            2.0 * id.child(nth as u32).unit(Purpose::PlaceAcross) - 1.0
        };
        let [from, to] = [0, 1].map(|ahead| value(place.floor() as i64 + ahead));
        from + (to - from) * smoothstep(0.0, 1.0, (place - place.floor()) as f32)
    }

    fn peak(&self) -> Vec2 {
        self.amount.list.iter().map(|key| key.value).fold(Vec2::ZERO, Vec2::max)
    }
}
