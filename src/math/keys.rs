//! Values that change between keys.

use glam::Vec2;

use super::ease::Ease;

/// A value that can be interpolated.
pub trait Mix: Copy + PartialEq {
    fn mix(self, other: Self, amount: f64) -> Self;
}

impl Mix for f64 {
    fn mix(self, other: Self, amount: f64) -> Self {
        self + (other - self) * amount
    }
}

impl Mix for Vec2 {
    fn mix(self, other: Self, amount: f64) -> Self {
        self + (other - self) * amount as f32
    }
}

impl<const N: usize> Mix for [f32; N] {
    fn mix(self, other: Self, amount: f64) -> Self {
        std::array::from_fn(|i| self[i] + (other[i] - self[i]) * amount as f32)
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
pub struct Keys<T>(pub Vec<Key<T>>);

impl<T> Keys<T> {
    pub fn constant(value: T) -> Self {
        Self::evenly(vec![value])
    }

    /// Spreads `values` over 0..1.
    pub fn evenly(values: Vec<T>) -> Self {
        let gaps = (values.len() - 1).max(1) as f64;
        let key = |(i, value)| Key { at: i as f64 / gaps, value, ease: Ease::Linear };
        Self(values.into_iter().enumerate().map(key).collect())
    }

    pub fn places(&self) -> impl Iterator<Item = f64> + '_ {
        self.0.iter().map(|key| key.at)
    }

    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Keys<U>
    where
        T: Copy,
    {
        Keys(self.0.iter().map(|key| Key { at: key.at, value: convert(key.value), ease: key.ease }).collect())
    }
}

impl<T: Mix> Keys<T> {
    #[inline]
    pub fn at(&self, at: f64) -> T {
        if let [only] = self.0[..] {
            return only.value;
        }
        let next = self.0.partition_point(|key| key.at <= at);
        match (next.checked_sub(1).map(|i| &self.0[i]), self.0.get(next)) {
            (Some(from), Some(to)) => from.value.mix(to.value, to.ease.apply((at - from.at) / (to.at - from.at))),
            (Some(last), None) => last.value,
            (None, _) => self.0[0].value,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = T> + '_ {
        self.0.iter().map(|key| key.value)
    }

    pub fn is_constant(&self) -> bool {
        self.values().all(|value| value == self.0[0].value)
    }
}
