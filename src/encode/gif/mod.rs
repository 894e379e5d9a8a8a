//! GIF: one palette for the whole animation, and compression that may trade a little accuracy for size.

mod frame;
mod lzw;
mod packed;
mod palette;
mod steady;

use std::io::{self, Write};

use rayon::prelude::*;

use super::animation::Animation;
use super::budget::{self, Attempt, Lossy};
use super::export::Export;
use super::timing::delay;
use crate::disk::Output;
use crate::error::{Error, Result};
use crate::math::bayer;
use crate::picture::{Frame, over};
use frame::Coder;
use palette::{Palette, Survey};
use steady::Steadier;

/// Browsers slow down a frame that lasts less than two centiseconds.
const FASTEST: f64 = 50.0;
/// The palette is chosen from this many frames.
const SAMPLES: u32 = 7;
/// With a matte, pixels fainter than this are left out, so that no wide rim of it shows.
const LEAST_MATTED: u8 = 4;

/// Returns notes.
pub fn write(animation: &Animation, export: &Export, output: &mut Output<impl Write + Send>) -> Result<Vec<String>> {
    let (playable, slowed) = animation.for_browsers(FASTEST, "a GIF");
    let Some(most) = export.max_size else {
        Job::new(playable, export, animation.timing.seconds())?.write(export.quality(), output)?;
        return Ok(slowed.into_iter().collect());
    };
    let (bytes, fitted) = budget::fit(&Gif(export), [animation, &playable], export, most)?;
    output.put(&bytes).map(|()| slowed.into_iter().chain(fitted).collect())
}

struct Gif<'e>(&'e Export);

impl Lossy for Gif<'_> {
    fn name(&self) -> &str {
        "the GIF"
    }

    fn prepare<'a>(&'a self, animation: Animation<'a>, seconds: f64) -> Result<Attempt<'a>> {
        let job = Job::new(animation, self.0, seconds)?;
        Ok(Box::new(move |quality, output| job.write(quality, output)))
    }
}

/// An animation whose colours have been surveyed.
struct Job<'e> {
    animation: Animation<'e>,
    /// The length to keep, whatever the frame rate.
    seconds: f64,
    matte: Option<[u8; 3]>,
    /// After the first time.
    repeat: gif::Repeat,
    survey: Survey,
}

impl<'e> Job<'e> {
    fn new(animation: Animation<'e>, export: &Export, seconds: f64) -> Result<Self> {
        let (matte, numbers, mut survey) = (export.matte_color()?, animation.timing.spread(SAMPLES), Survey::default());
        animation.stream_some(numbers.iter().copied(), |frames| {
            flatten(&animation, frames, matte);
            frames.iter().for_each(|frame| survey.add(frame, numbers.len()));
            Ok(())
        })?;
        let repeat =
            export.plays.and_then(|plays| plays.checked_sub(1)).map_or(gif::Repeat::Infinite, gif::Repeat::Finite);
        Ok(Self { animation, seconds, matte, repeat, survey })
    }

    fn write(&self, quality: u8, output: &mut Output<impl Write + Send>) -> Result<()> {
        let (animation, name) = (&self.animation, &output.name);
        let failed = |cause| match cause {
            gif::EncodingError::Io(cause) => Error::write(name, cause),
            other => Error::write(name, io::Error::other(other)),
        };
        let palette = Palette::of(&self.survey, animation.is_opaque(), quality);
        let mut steadier = if palette.is_exact { None } else { Steadier::new(animation, quality)? };
        let coder = Coder::new(palette, animation.size()[0], animation.is_opaque(), quality);
        let [width, height] = animation.size().map(|side| side as u16);
        let mut encoder =
            gif::Encoder::new(&mut output.writer, width, height, &coder.shared_table()).map_err(failed)?;
        encoder.set_repeat(self.repeat).map_err(failed)?;

        let mut indices = 0..;
        // Encodes each of `frames` but the first and last, which are only its neighbours.
        let mut put = |frames: &[Option<&Frame>]| {
            let encoded: Vec<_> =
                frames.par_windows(3).filter_map(|three| Some(coder.encode(three[0], three[1]?, three[2]))).collect();
            encoded.into_iter().zip(&mut indices).try_for_each(|(frame, index)| {
                let delay = delay(index, animation.timing.count(), self.seconds * 100.0).max(2) as u16;
                encoder.write_lzw_pre_encoded_frame(&gif::Frame { delay, ..frame }).map_err(failed)
            })
        };
        let mut held: [Option<Frame>; 2] = [None, None];
        animation.stream(|frames| {
            flatten(animation, frames, self.matte);
            steadier.iter_mut().for_each(|steadier| steadier.steady(frames));
            put(&held.iter().map(Option::as_ref).chain(frames.iter().map(Some)).collect::<Vec<_>>())?;
            let last_two = frames.len().saturating_sub(2);
            for frame in &mut frames[last_two..] {
                held.rotate_left(1);
                std::mem::swap(held[1].get_or_insert_default(), frame);
            }
            Ok(())
        })?;
        put(&[held[0].as_ref(), held[1].as_ref(), None])?;
        encoder.into_inner().map(drop).map_err(failed)
    }
}

/// Makes every pixel opaque or transparent. Without a matte, a fixed pattern keeps the right share of soft ones.
fn flatten(animation: &Animation, frames: &mut [Frame], matte: Option<[u8; 3]>) {
    frames.par_iter_mut().filter(|_| !animation.is_opaque()).for_each(|frame| {
        for (y, row) in frame.pixels.chunks_mut(frame.width as usize).enumerate() {
            for (x, pixel) in row.iter_mut().enumerate().filter(|(_, pixel)| pixel[3] > 0) {
                *pixel = match (matte, *pixel) {
                    (Some(matte), [.., alpha]) if alpha >= LEAST_MATTED => over(*pixel, matte),
                    (None, [r, g, b, alpha]) if alpha > bayer(x, y) => [r, g, b, 255],
                    _ => [0; 4],
                };
            }
        }
    });
}
