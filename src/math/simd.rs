//! Sixteen lanes of `f32`, whatever the CPU's own width, so that every instruction set does the same sums.
//!
//! Kernels avoid fused multiply-add, approximate reciprocals and NaN, which all differ between CPUs.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, mask32x16, u8x64, u32x16};

pub const LANES: usize = 16;

pub type Lanes<S> = f32x16<S>;

/// Red, green, blue and alpha of sixteen pixels or particles, premultiplied.
pub type Colors<S> = [Lanes<S>; 4];

/// The best instruction set that the CPU has and `FIZGIG_SIMD` allows.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let best = Level::new();
        match std::env::var("FIZGIG_SIMD").as_deref() {
            Ok("baseline") => Level::baseline(),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Ok("sse4.2") => best.as_sse4_2().map_or(best, Level::Sse4_2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Ok("avx2") => best.as_avx2().map_or(best, Level::Avx2),
            _ => best,
        }
    });
    *LEVEL
}

/// Runs an expression compiled for the chosen instruction set. What it calls must be `#[inline(always)]`.
macro_rules! vectorized {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!($crate::math::simd::level(), $simd => $work)
    };
}
pub(crate) use vectorized;

/// Evaluates an expression for each lane, in a loop that the compiler vectorises.
macro_rules! lanewise {
    ($simd:expr, $lane:ident => $value:expr) => {{
        let mut values = [0.0f32; $crate::math::simd::LANES];
        for ($lane, value) in values.iter_mut().enumerate() {
            *value = $value;
        }
        $crate::math::simd::load($simd, &values)
    }};
}
pub(crate) use lanewise;

/// Evaluates an expression for each of the four channels. Unlike a closure, it is always inlined.
macro_rules! channelwise {
    ($channel:ident => $value:expr) => {
        [
            {
                let $channel = 0usize;
                $value
            },
            {
                let $channel = 1usize;
                $value
            },
            {
                let $channel = 2usize;
                $value
            },
            {
                let $channel = 3usize;
                $value
            },
        ]
    };
}
pub(crate) use channelwise;

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Lanes<S> {
    Lanes::splat(simd, value)
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> Lanes<S> {
    Lanes::load_array_ref(simd, values)
}

/// Clamps to 0..1.
#[inline(always)]
pub fn saturate<S: Simd>(values: Lanes<S>) -> Lanes<S> {
    values.max(0.0).min(1.0)
}

/// Within each four lanes, turns four vectors' rows into their columns. Shuffles that reach further are slower.
#[inline(always)]
pub fn transposed<S: Simd>([a, b, c, d]: [u32x16<S>; 4]) -> [u32x16<S>; 4] {
    const PAIRS: [Shuffle; 2] = [Shuffle::of([0, 4, 1, 5]), Shuffle::of([2, 6, 3, 7])];
    const HALVES: [Shuffle; 2] = [Shuffle::of([0, 1, 4, 5]), Shuffle::of([2, 3, 6, 7])];
    channelwise!(column => HALVES[column % 2].apply(PAIRS[column / 2].apply(a, b), PAIRS[column / 2].apply(c, d)))
}

/// Makes a row of the first four lanes of each of four `blocks`, another of their second four, and so on.
#[inline(always)]
pub fn rows_of<S: Simd>(blocks: [Lanes<S>; 4]) -> [Lanes<S>; 4] {
    let quarters = channelwise!(block => {
        let (upper, lower) = blocks[block].split();
        [upper.split().0, upper.split().1, lower.split().0, lower.split().1]
    });
    channelwise!(row => quarters[0][row].combine(quarters[1][row]).combine(quarters[2][row].combine(quarters[3][row])))
}

/// Picks each four lanes from the same four of two vectors. The compiler makes one instruction of it.
struct Shuffle {
    bytes: [u8; 4 * LANES],
    from_second: u64,
}

impl Shuffle {
    /// `picks` count through the first vector's four lanes and then the second's.
    const fn of(picks: [u8; 4]) -> Self {
        let (mut shuffle, mut byte) = (Self { bytes: [0; _], from_second: 0 }, 0);
        while byte < 4 * LANES {
            shuffle.bytes[byte] = picks[byte / 4 % 4] % 4 * 4 + byte as u8 % 4;
            shuffle.from_second |= (picks[byte / 4 % 4] as u64 / 4) << (byte / 4);
            byte += 1;
        }
        shuffle
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, first: u32x16<S>, second: u32x16<S>) -> u32x16<S> {
        let bytes = u8x64::load_array_ref(first.simd, &self.bytes);
        mask32x16::from_bitmask(first.simd, self.from_second)
            .select(second.swizzle_dyn_within_blocks(bytes), first.swizzle_dyn_within_blocks(bytes))
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
