//! Choosing each pixel's colour, so that the strings grow long.
//!
//! A string goes on for as long as its next pixel's error is below its mean cost so far, its code included. Errors are
//! therefore large only in short strings, and never run on as a streak.

use fearless_simd::Simd;

use super::lzw::Lzw;
use super::nearest::{Rgb, distance};
use super::palette::{Fit, Match, Palette};
use super::pixels::Pixel;
use super::row::FREE;

/// A pixel with no more error than this is likely to lie in a smooth area, where a run of such would show as a streak.
/// It passes a level of its error on to the next.
const SMOOTH: u32 = 27;

pub struct PixelCoder<'a> {
    shared: &'a Palette,
    own: Option<&'a Palette>,
    error_per_code: u32,
    lzw: Lzw,
    /// Of the string so far.
    length: u64,
    /// What its code is worth in error, and its pixels' errors.
    cost: u64,

    /// What the last pixel passed on.
    owed: [i32; 3],
    /// How well the shared palette has served.
    fit: Fit,
}

impl<'a> PixelCoder<'a> {
    /// For a frame that has the `shared` palette, unless it has its `own`.
    pub fn new(shared: &'a Palette, own: Option<&'a Palette>) -> Self {
        let lzw = Lzw::new(&own.unwrap_or(shared).colors);
        Self { shared, own, error_per_code: 0, lzw, length: 1, cost: 0, owed: [0; 3], fit: Fit::default() }
    }

    #[inline(always)]
    pub fn add_clear(&mut self, count: usize) {
        if count > 0 {
            self.lzw.add_clear(count);
            (self.length, self.cost, self.owed) = (count as u64, self.error_per_code.into(), [0; 3]);
        }
    }

    /// Each of `aims` is a colour, and its dither threshold or [`FREE`].
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, aims: &[Pixel], error_per_code: u32) {
        self.error_per_code = error_per_code;
        self.fit.pixels += aims.len() as u64;
        for &[r, g, b, threshold] in aims {
            if threshold == FREE { self.add_near(simd, [r, g, b]) } else { self.add_exactly([r, g, b], threshold) }
        }
    }

    #[inline(always)]
    fn add_near<S: Simd>(&mut self, simd: S, color: Rgb) {
        let wanted = [0, 1, 2].map(|c| i32::from(color[c]) + self.owed[c]);
        let known = self.lzw.nearest(wanted);
        if u64::from(known.error()) * self.length <= self.cost {
            let (shown, most) = (self.lzw.follow(known), i32::from(known.error() <= SMOOTH));
            self.owed = [0, 1, 2].map(|c| (wanted[c] - i32::from(shown[c])).max(-most).min(most));
            return self.count(known.error(), true);
        }
        let palette = self.own.unwrap_or(self.shared);
        let index = palette.nearest(simd, wanted);
        let error = distance(palette.colors[usize::from(index)], wanted);
        let goes_on = known.error() <= error;
        if goes_on {
            self.lzw.follow(known);
        } else {
            self.lzw.restart(index);
        }
        self.owed = [0; 3];
        self.count(error, goes_on);
        self.fit.note(color, index, error, self.shared);
    }

    #[inline(always)]
    fn add_exactly(&mut self, color: Rgb, threshold: u8) {
        let Match { share, nearest, partner, error, .. } = self.shared.find(color);
        let index = if share > threshold { partner } else { nearest };
        // Where it can, it keeps the colour that it has in other frames.
        let is_kept = |own: &&Palette| {
            self.shared.fits(error.into())
                && own.colors.get(usize::from(index)) == Some(&self.shared.colors[usize::from(index)])
        };
        let goes_on = self.lzw.add(self.own.filter(|own| !is_kept(own)).map_or(index, |own| own.find(color).nearest));
        self.owed = [0; 3];
        self.count(error.into(), goes_on);
        self.fit.note(color, index, error.into(), self.shared);
    }

    #[inline(always)]
    fn count(&mut self, error: u32, goes_on: bool) {
        let (length, cost) = if goes_on { (self.length, self.cost) } else { (0, self.error_per_code.into()) };
        (self.length, self.cost) = (length + 1, cost + u64::from(error));
    }

    pub fn finish(self) -> (Vec<u8>, Fit) {
        (self.lzw.finish(), self.fit)
    }
}
