//! Randomness as a pure function of who is asking and what for, so that no draw disturbs another.

/// What a random number is for. The order is part of every picture: add new purposes at the end.
#[derive(Clone, Copy)]
pub enum Purpose {
    Rate,
    Spacing,
    Burst,
    BurstTime,
    BurstCount,
    Chance,
    Death,
    Collision,
    Lifetime,
    PlaceAlong,
    PlaceAcross,
    PlaceWithin,
    Speed,
    Direction,
    Drag,
    Radial,
    Tangential,
    OrbitSpeed,
    OrbitRadius,
    WindX,
    WindY,
    Turbulence,
    Size,
    Height,
    Rotation,
    Spin,
    Color,
    Opacity,
    Cutoff,
    Texture,
    FirstCell,
    Width,
    Jitter,
    MaskCutoff,
    SecondNoise,
    InitialAge,
    Scatter,
}

/// The identity of a layer, a copy of it or a particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(twox_hash::XxHash3_64::oneshot(bytes) as u32)
    }

    /// The identity of something numbered within this one. No two numbers share one.
    #[inline(always)]
    pub fn child(self, number: u32) -> Self {
        Self(scramble(self.0.wrapping_add(number.wrapping_mul(0x9E37_79B9)) ^ 0x5BD1_E995))
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        self.child(other.0)
    }

    #[inline(always)]
    pub fn of(self, purpose: Purpose) -> Self {
        self.child(purpose as u32)
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Uniform in 0..1.
    #[inline(always)]
    pub fn unit(self, purpose: Purpose) -> f32 {
        self.unit_nth(purpose, 0)
    }

    /// One of several independent draws for one purpose.
    #[inline(always)]
    pub fn unit_nth(self, purpose: Purpose, nth: u32) -> f32 {
        (self.child(purpose as u32 + (nth << 8)).0 >> 8) as i32 as f32 * (1.0 / (1 << 24) as f32)
    }

    /// Uniform in `0..count`.
    #[inline(always)]
    pub fn pick(self, purpose: Purpose, count: usize) -> usize {
        ((u64::from(self.of(purpose).0) * count as u64) >> 32) as usize
    }
}

/// A bijection in which every bit in affects every bit out, with Chris Wellons's `lowbias32` constants.
#[inline(always)]
fn scramble(bits: u32) -> u32 {
    let bits = (bits ^ (bits >> 16)).wrapping_mul(0x7FEB_352D);
    let bits = (bits ^ (bits >> 15)).wrapping_mul(0x846C_A68B);
    bits ^ (bits >> 16)
}
