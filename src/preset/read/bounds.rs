//! The numbers that a key accepts.

#[derive(Clone, Copy, PartialEq)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
}

/// Far above real use, and low enough that products of a few such numbers stay finite.
const HUGE: f64 = 1e6;

pub const ANY: Bounds = Bounds::new(-HUGE, HUGE);
pub const NOT_NEGATIVE: Bounds = Bounds::new(0.0, HUGE);
pub const POSITIVE: Bounds = Bounds::new(0.001, HUGE);
pub const SHARE: Bounds = Bounds::new(0.0, 1.0);
pub const SEED: Bounds = Bounds::new(0.0, u32::MAX as f64);

impl Bounds {
    pub const fn new(least: f64, most: f64) -> Self {
        Self { least, most }
    }
}
