//! One row of a frame: which pixels it has to hold, and which colours they may take.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};

use super::loss::Loss;
use super::palette::Palette;
use super::pixels::{Pixel, among, load_from, store};
use crate::math::bayer;
use crate::math::simd::{LANES, channelwise};
use crate::picture::Frame;

/// In place of a dither threshold: the pixel may take any colour that is near enough.
pub const FREE: u8 = u8::MAX;
/// A dither threshold that no share reaches.
const UNDITHERED: u8 = FREE - 1;
/// A pixel lies in a flat area if those this far and twice as far to one side have its colour.
const FLAT_STEP: isize = 4;

/// A run that is all the same in the next frame is taken to show for so many. Its errors would stay as specks.
const LIFETIME: u32 = 6;

/// All the pixels of a frame, and of those that it is compared with. One that does not exist has none.
#[derive(Clone, Copy)]
pub struct Pictures<'a> {
    frame: &'a [Pixel],
    width: usize,
    /// What shows through a transparent index.
    beneath: &'a [Pixel],
    /// A pixel that is the same in one of these takes the colour that it always does, so that it cannot flicker.
    references: [&'a [Pixel]; 2],
    /// The next frame.
    after: &'a [Pixel],
}

impl<'a> Pictures<'a> {
    pub fn new(
        frame: &'a Frame,
        beneath: Option<&'a Frame>,
        reference: Option<&'a Frame>,
        after: Option<&'a Frame>,
    ) -> Self {
        let pixels = |frame: Option<&'a Frame>| frame.map_or(&[][..], Frame::pixels);
        Self {
            frame: &frame.pixels,
            width: frame.width as usize,
            beneath: pixels(beneath),
            // What has nothing beneath it and stays is either written again, or likely to stay for long.
            references: [reference, after.filter(|_| beneath.is_none())].map(pixels),
            after: pixels(after),
        }
    }

    pub fn with_nothing_beneath(self) -> Self {
        Self { beneath: &[], ..self }
    }
}

/// A bit for each pixel of a row.
struct Bits(Vec<u16>);

impl Bits {
    /// The first from `start` on that does not have this `value`. It may lie beyond the row.
    #[inline(always)]
    fn end_of(&self, value: bool, start: usize) -> usize {
        let (mut word, flip) = (start / LANES, u16::MAX * u16::from(value));
        let mut others = (self.0[word] ^ flip) >> (start % LANES) << (start % LANES);
        while others == 0 && word + 1 < self.0.len() {
            word += 1;
            others = self.0[word] ^ flip;
        }
        word * LANES + others.trailing_zeros() as usize
    }
}

pub struct Row {
    width: usize,
    /// The same as what is beneath.
    unchanged: Bits,
    /// Of an opaque colour that is always shown exactly, so that writing it again changes nothing.
    exact: Bits,
    /// The same in the next frame.
    lasting: Bits,

    /// The colour that each pixel wants, and its dither threshold or [`FREE`].
    aims: Vec<[Pixel; LANES]>,
    loss: Loss,
}

impl Row {
    pub fn new(width: usize, loss: Loss) -> Self {
        let bits = || Bits(vec![0; width.div_ceil(LANES)]);
        Self {
            width,
            unchanged: bits(),
            exact: bits(),
            lasting: bits(),

            aims: vec![[[0; 4]; LANES]; width.div_ceil(LANES)],
            loss,
        }
    }

    /// Moves on to the row that starts at `[x, y]`.
    #[inline(always)]
    pub fn aim<S: Simd>(&mut self, simd: S, pictures: Pictures, [x, y]: [usize; 2], palette: &Palette) {
        let pattern = std::array::from_fn(|lane| self.loss.dither_threshold(bayer(x + lane, y)).into());
        let [pattern, undithered, free] = [
            i32x16::load_array(simd, pattern),
            i32x16::splat(simd, UNDITHERED.into()),
            i32x16::splat(simd, FREE.into()),
        ];
        for (nth, aims) in self.aims.iter_mut().enumerate() {
            let start = y * pictures.width + x + nth * LANES;
            let pixels = load_from(simd, pictures.frame, start);
            let is_unchanged = same_as(pixels, pictures.beneath, start);
            let is_exact = mask32x16::splat(simd, palette.is_exact) | among(pixels, palette.flat_colors());
            self.unchanged.0[nth] = is_unchanged.to_bitmask() as u16;
            self.exact.0[nth] = (is_exact & !pixels.simd_eq(0)).to_bitmask() as u16;
            self.lasting.0[nth] = same_as(pixels, pictures.after, start).to_bitmask() as u16;
            let mut thresholds = undithered;
            if !is_unchanged.all_true() {
                let is_pinned = mask32x16::splat(simd, self.loss.per_code == 0)
                    | same_as(pixels, pictures.references[0], start)
                    | same_as(pixels, pictures.references[1], start);
                let [far_left, left, right, far_right] = channelwise!(side => {
                    same_as(pixels, pictures.frame, start.wrapping_add_signed([-2, -1, 1, 2][side] * FLAT_STEP))
                });
                let is_flat = is_exact | (left & far_left) | (right & far_right);
                thresholds = is_pinned.select(pattern, is_flat.select(undithered, free));
            }
            *aims = store((pixels & 0xFF_FFFF) | (thresholds << 24));
        }
    }

    #[inline(always)]
    pub fn aims(&self, columns: Range<usize>) -> &[Pixel] {
        &self.aims.as_flattened()[columns]
    }

    /// What it is worth to save a code in these `columns`.
    #[inline(always)]
    pub fn error_per_code(&self, columns: Range<usize>) -> u32 {
        let lasts = self.lasting.end_of(true, columns.start) >= columns.end;
        if lasts { self.loss.per_code / LIFETIME } else { self.loss.per_code }
    }

    /// The next pixels from `x` on that have to be written. Those before them can be left transparent, which exact
    /// colours are only if there are `least_clear` in a row.
    #[inline(always)]
    pub fn next_written(&self, x: usize, least_clear: usize) -> Option<Range<usize>> {
        let is_left = |run: Range<usize>| run.len() >= least_clear || self.exact.end_of(true, run.start) < run.end;
        let end_of =
            |unchanged, x| if x < self.width { self.unchanged.end_of(unchanged, x).min(self.width) } else { x };
        let changed = end_of(true, x);
        let start = if x < changed && is_left(x..changed) { changed } else { x };
        (start < self.width).then(|| start..end_of(false, changed))
    }
}

#[inline(always)]
fn same_as<S: Simd>(pixels: i32x16<S>, others: &[Pixel], start: usize) -> mask32x16<S> {
    pixels.simd_eq(load_from(pixels.simd, others, start))
}
