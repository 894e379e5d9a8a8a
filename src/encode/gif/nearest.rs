//! Finding the nearest of a few colours.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16};

use crate::math::simd::LANES;

pub type Rgb = [u8; 3];

/// Worse than any colour's rank, and with index 0 in its low byte.
const LAST_RANK: i32 = 1 << 30;

/// Sixteen colours, laid out to be ranked at once. Channels are 16 times their value.
struct Group {
    /// The ranks for black.
    ranks: [i32; LANES],
    red_green: [i16; 2 * LANES],
    blue: [i16; 2 * LANES],
}

impl Group {
    fn new((number, colors): (usize, &[Rgb])) -> Self {
        let mut group = Self { ranks: [LAST_RANK; _], red_green: [0; _], blue: [0; _] };
        for (lane, &color) in colors.iter().enumerate() {
            group.ranks[lane] = 256 * distance(color, [0; 3]) as i32 + (number * LANES + lane) as i32;
            [group.red_green[2 * lane], group.red_green[2 * lane + 1], group.blue[2 * lane]] =
                color.map(|channel| 16 * i16::from(channel));
        }
        group
    }
}

/// Squared.
#[inline(always)]
pub fn distance(a: Rgb, b: [impl Into<i32> + Copy; 3]) -> u32 {
    let square = |c: usize| (i32::from(a[c]) - b[c].into()).pow(2);
    (square(0) + square(1) + square(2)) as u32
}

pub struct Finder {
    groups: Vec<Group>,
}

impl Finder {
    pub fn new(colors: &[Rgb]) -> Self {
        Self { groups: colors.chunks(LANES).enumerate().map(Group::new).collect() }
    }

    /// A colour's rank is 256 times its squared distance, less a term that all share, plus its index.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, [r, g, b]: [i32; 3], except: Option<u8>) -> u8 {
        let pairs =
            |low: i32, high: i32| i32x16::splat(simd, (32 * high) << 16 | (32 * low) & 0xFFFF).bitcast::<i16x32<S>>();
        let (red_green, blue, mut best) = (pairs(r, g), pairs(b, 0), i32x16::splat(simd, LAST_RANK));
        for group in &self.groups {
            let product = |own, wanted| i16x32::load_array_ref(simd, own).pairwise_dot_product(wanted);
            let ranks = i32x16::load_array_ref(simd, &group.ranks)
                - product(&group.red_green, red_green)
                - product(&group.blue, blue);
            best = match except {
                Some(except) => (ranks & 0xFF).simd_eq(i32::from(except)).select(best, best.min(ranks)),
                None => best.min(ranks),
            };
        }
        best.reduce_min() as u8
    }
}
