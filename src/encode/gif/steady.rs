//! Holding back changes too slight to see, which in a slow glow would otherwise rewrite every pixel of every frame.

use rayon::prelude::*;

use super::frame::LEAST_KEPT_RUN;
use crate::encode::animation::Animation;
use crate::error::Result;
use crate::math::simd::vectorized;
use crate::picture::Frame;

/// Lagging by more shows as streaks.
const MOST_LEVELS: u8 = 8;

type Pixel = [u8; 4];

pub struct Steadier {
    /// The most that a channel may lag behind.
    levels: u8,
    /// The picture with nothing in it. What returns to that does so exactly, so that no ghost stays.
    empty: Frame,
    /// The last frame as it was rendered, and as it was handed on.
    last: Option<[Frame; 2]>,
}

impl Steadier {
    /// `None` if it would gain nothing. A transparent frame is always written whole.
    pub fn new(animation: &Animation, quality: u8) -> Result<Option<Self>> {
        let levels = ((100 - quality) / 6).min(MOST_LEVELS);
        (animation.is_opaque() && levels > 0)
            .then(|| Ok(Self { levels, empty: animation.empty_frame()?, last: None }))
            .transpose()
    }

    /// Takes the next `frames`. A pixel that does not change in them still does not.
    pub fn steady(&mut self, frames: &mut [Frame]) {
        let [source, shown] = self.last.get_or_insert_with(|| [frames[0].clone(), frames[0].clone()]);
        let (width, levels) = (self.empty.width as usize, self.levels);
        // Each row of the picture, in every frame.
        let mut rows: Vec<_> = (0..self.empty.height).map(|_| Vec::new()).collect();
        for frame in frames {
            rows.iter_mut().zip(frame.pixels.chunks_mut(width)).for_each(|(rows, row)| rows.push(row));
        }
        let lasts = source.pixels.par_chunks_mut(width).zip(shown.pixels.par_chunks_mut(width));
        let places = lasts.zip(self.empty.pixels.par_chunks(width));
        rows.into_par_iter().zip(places).for_each(|(rows, ((source, shown), empty))| {
            let (source, shown, empty) = (source.as_chunks_mut().0, shown.as_chunks_mut().0, empty.as_chunks().0);
            vectorized!(_ => for row in rows {
                for (nth, run) in row.as_chunks_mut().0.iter_mut().enumerate() {
                    steady_run(run, &mut source[nth], &mut shown[nth], &empty[nth], levels);
                }
            });
        });
    }
}

#[inline(always)]
fn steady_run(
    run: &mut [Pixel; LEAST_KEPT_RUN],
    source: &mut [Pixel; LEAST_KEPT_RUN],
    shown: &mut [Pixel; LEAST_KEPT_RUN],
    empty: &[Pixel; LEAST_KEPT_RUN],
    levels: u8,
) {
    let whole = |pixel: Pixel| u32::from_ne_bytes(pixel);
    let lag =
        run.as_flattened().iter().zip(shown.as_flattened()).fold(0, |most, (new, old)| new.abs_diff(*old).max(most));
    let clears = (0..LEAST_KEPT_RUN)
        .fold(false, |clears, x| clears | ((whole(run[x]) == whole(empty[x])) & (whole(run[x]) != whole(shown[x]))));
    let is_held = lag <= levels && !clears;
    for x in 0..LEAST_KEPT_RUN {
        let kept = is_held | (whole(run[x]) == whole(source[x]));
        (source[x], shown[x]) = (run[x], (if kept { whole(shown[x]) } else { whole(run[x]) }).to_ne_bytes());
    }
    *run = *shown;
}
