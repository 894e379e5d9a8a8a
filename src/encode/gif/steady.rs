//! Holding back changes too slight to see, which in a slow glow would otherwise rewrite every pixel of every frame.

use fearless_simd::mask32x16;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::nearest::Rgb;
use super::pixels::{Pixel, Pixels, among, channel, load, store};
use crate::math::simd::{LANES, channelwise, vectorized};
use crate::picture::Frame;

/// So many pixels in a row are held or rewritten together. More show as streaks, and fewer break up the strings.
const GROUP: i32 = LANES as i32 / 2;
/// No pixel lags by more than this many times the mean that its group may.
const PEAK: i32 = 6;

/// A pixel that comes to rest on the `empty` picture or on a flat colour does so exactly, so that no ghost stays.
pub struct Steadier<'a> {
    /// The mean squared distance that a group may lag by.
    lag: i32,
    empty: &'a Frame,
    flat_colors: &'a [Rgb],
    /// The last frame as it was rendered, and as it was handed on.
    last: Option<[Frame; 2]>,
}

impl<'a> Steadier<'a> {
    pub fn new(lag: i32, empty: &'a Frame, flat_colors: &'a [Rgb]) -> Self {
        Self { lag, empty, flat_colors, last: None }
    }

    /// Takes the next `frames`. A pixel that does not change in them still does not.
    pub fn steady(&mut self, frames: &mut [Frame]) {
        let mut last = self.last.take().unwrap_or_else(|| [frames[0].clone(), frames[0].clone()]);
        let ([source, shown], width) = (&mut last, self.empty.width as usize);
        // Each row of the picture, in every frame.
        let mut rows: Vec<_> = (0..self.empty.height).map(|_| Vec::with_capacity(frames.len())).collect();
        for frame in frames {
            rows.iter_mut().zip(frame.pixels.chunks_mut(width)).for_each(|(rows, row)| rows.push(row));
        }
        let lasts = source.pixels.par_chunks_mut(width).zip(shown.pixels.par_chunks_mut(width));
        let places = lasts.zip(self.empty.pixels.par_chunks(width));
        rows.into_par_iter().zip(places).for_each(|(rows, ((source, shown), empty))| {
            let (source, shown, empty) = (source.as_chunks_mut().0, shown.as_chunks_mut().0, empty.as_chunks().0);
            vectorized!(simd => for row in rows {
                for (nth, run) in row.as_chunks_mut().0.iter_mut().enumerate() {
                    self.steady_run(simd, run, [&mut source[nth], &mut shown[nth]], &empty[nth]);
                }
            });
        });
        self.last = Some(last);
    }

    #[inline(always)]
    fn steady_run<S: Simd>(
        &self,
        simd: S,
        run: &mut [Pixel; LANES],
        [source, shown]: [&mut [Pixel; LANES]; 2],
        empty: &[Pixel; LANES],
    ) {
        let (new, old) = (load(simd, run), load(simd, shown));
        let is_still = new.simd_eq(load(simd, source));
        if !is_still.all_true() {
            let [r, g, b, _] = channelwise!(c => channel(new, c) - channel(old, c));
            let errors = is_still.select(Pixels::splat(simd, 0), r * r + g * g + b * b);
            let rests = new.simd_eq(load(simd, empty)) | among(new, self.flat_colors);
            let is_flat = new.simd_eq(new.rotate_elements_left::<2>()) & new.simd_eq(new.rotate_elements_left::<4>());
            // A flat area that changes at a stroke does so as a whole, or the patches that lag would stand out.
            let leaps = is_flat & old.simd_eq(load(simd, source));
            let [none, little, peak] = [0, self.lag / 2, PEAK * self.lag];
            let most = rests.select(
                Pixels::splat(simd, none),
                leaps.select(Pixels::splat(simd, little), Pixels::splat(simd, peak)),
            );
            let is_due = errors.simd_gt(most).to_bitmask();
            let (left, right) = errors.split();
            let holds =
                |errors: i32, lanes: u64| u64::from((errors <= GROUP * self.lag) & (is_due & lanes == 0)) * lanes;
            let held = holds(left.reduce_sum(), 0x00FF) | holds(right.reduce_sum(), 0xFF00);
            (*source, *shown) = (*run, store((is_still | mask32x16::from_bitmask(simd, held)).select(old, new)));
        }
        *run = *shown;
    }
}
