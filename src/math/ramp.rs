//! Curves and gradients as straight pieces, which sixteen lanes can evaluate without a table look-up.

use std::array;

use fearless_simd::prelude::*;

use super::ease::Ease;
use super::keys::{Keys, Mix};
use super::simd::{Lanes, splat};

/// How far a straight piece may stray from an eased curve: a quarter of an 8-bit level.
const TOLERANCE: f32 = 0.001;
const MAX_HALVINGS: u32 = 8;

/// `N` channels over 0..1.
#[derive(Clone, Debug)]
pub struct Ramp<const N: usize> {
    pieces: Vec<Piece<N>>,
}

#[derive(Clone, Copy, Debug)]
struct Piece<const N: usize> {
    start: f32,
    base: [f32; N],
    slope: [f32; N],
}

/// The pieces of a ramp that cover part of its range.
#[derive(Clone, Copy)]
pub struct RampSlice<'a, const N: usize>(&'a [Piece<N>]);

impl<const N: usize> Ramp<N> {
    /// Follows `keys`, with each interpolated value passed through `convert`.
    pub fn new<T: Mix>(keys: &Keys<T>, convert: impl Fn(T) -> [f32; N]) -> Self {
        let mut ramp = Self { pieces: Vec::new() };
        let (first, last) = (keys.list[0], keys.list[keys.list.len() - 1]);
        let hold = |start: f64, value| Piece { start: start as f32, base: convert(value), slope: [0.0; N] };
        if first.at > 0.0 {
            ramp.pieces.push(hold(0.0, first.value));
        }
        for (from, to) in keys.list.iter().zip(&keys.list[1..]).filter(|(from, to)| to.at > from.at) {
            let value = |at: f64| convert(from.value.mix(to.value, to.ease.apply((at - from.at) / (to.at - from.at))));
            ramp.follow(&value, from.at, to.at, MAX_HALVINGS);
        }
        if last.at < 1.0 || last.ease == Ease::Step {
            ramp.pieces.push(hold(last.at, last.value));
        }
        ramp
    }

    fn follow(&mut self, value: &impl Fn(f64) -> [f32; N], start: f64, end: f64, halvings: u32) {
        let (base, top) = (value(start), value(end));
        let strays = |share: f64| {
            let (curved, straight) = (value(start.mix(end, share)), base.mix(top, share));
            (0..N).any(|i| (curved[i] - straight[i]).abs() > TOLERANCE * curved[i].abs().max(1.0))
        };
        if halvings > 0 && [0.21, 0.5, 0.79].into_iter().any(strays) {
            let middle = start.mix(end, 0.5);
            self.follow(value, start, middle, halvings - 1);
            self.follow(value, middle, end, halvings - 1);
        } else {
            let slope = array::from_fn(|i| (top[i] - base[i]) / ((end - start) as f32).max(1e-12));
            self.pieces.push(Piece { start: start as f32, base, slope });
        }
    }

    /// The places at which it jumps, and by how much.
    pub fn jumps(&self) -> Vec<(f32, [f32; N])> {
        let jump = |pair: &[Piece<N>]| {
            let before = |i: usize| pair[0].base[i] + pair[0].slope[i] * (pair[1].start - pair[0].start);
            (pair[1].start, array::from_fn(|i| pair[1].base[i] - before(i)))
        };
        self.pieces.windows(2).map(jump).filter(|(_, by)| by.iter().any(|by: &f32| by.abs() > TOLERANCE)).collect()
    }

    /// No channel is above this anywhere in 0..1, even after rounding.
    pub fn ceiling(&self) -> [f32; N] {
        let ends = || self.pieces[1..].iter().map(|piece| piece.start).chain([1.0]);
        array::from_fn(|i| {
            let highest =
                |(piece, end): (&Piece<N>, f32)| piece.base[i] + (piece.slope[i] * (end - piece.start)).max(0.0);
            self.pieces.iter().zip(ends()).map(highest).fold(f32::MIN, f32::max) + TOLERANCE
        })
    }

    /// Whether `channel` has this value throughout.
    pub fn is_always(&self, channel: usize, value: f32) -> bool {
        self.pieces.iter().all(|piece| piece.base[channel] == value && piece.slope[channel] == 0.0)
    }

    #[inline(always)]
    fn piece_at(&self, t: f32) -> usize {
        self.pieces[1..].partition_point(|piece| piece.start <= t)
    }

    #[inline(always)]
    pub fn at(&self, t: f32) -> [f32; N] {
        let t = t.clamp(0.0, 1.0);
        let piece = &self.pieces[self.piece_at(t)];
        array::from_fn(|i| piece.base[i] + piece.slope[i] * (t - piece.start))
    }

    #[inline(always)]
    pub fn between(&self, low: f32, high: f32) -> RampSlice<'_, N> {
        let first = self.piece_at(low);
        RampSlice(&self.pieces[first..=self.piece_at(high).max(first)])
    }

    /// For `t` in 0..1.
    #[inline(always)]
    pub fn at_lanes<S: Simd>(&self, t: Lanes<S>) -> [Lanes<S>; N] {
        if self.pieces.len() <= 4 { RampSlice(&self.pieces) } else { self.between(t.reduce_min(), t.reduce_max()) }
            .at(t)
    }
}

impl<const N: usize> RampSlice<'_, N> {
    #[inline(always)]
    pub fn at<S: Simd>(self, t: Lanes<S>) -> [Lanes<S>; N] {
        let mut channels = self.0[0].at(t);
        for piece in &self.0[1..] {
            let reached = t.simd_ge(piece.start);
            for (channel, value) in channels.iter_mut().zip(piece.at(t)) {
                *channel = reached.select(value, *channel);
            }
        }
        channels
    }
}

impl<const N: usize> Piece<N> {
    #[inline(always)]
    fn at<S: Simd>(&self, t: Lanes<S>) -> [Lanes<S>; N] {
        let mut channels = [t - self.start; N];
        for (i, channel) in channels.iter_mut().enumerate() {
            *channel = splat(t.simd, self.base[i]) + *channel * self.slope[i];
        }
        channels
    }
}
