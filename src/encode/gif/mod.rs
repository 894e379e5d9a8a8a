//! GIF: one palette for the whole animation, and compression that may trade a little accuracy for size.

mod frame;
mod loss;
mod lossy;
mod lzw;
mod nearest;
mod palette;
mod pixels;
mod row;
mod steady;
mod survey;

use std::cell::Cell;
use std::collections::BTreeMap;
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
use frame::{FrameCoder, table};
use loss::Loss;
use palette::Palette;
use steady::Steadier;
use survey::Survey;

/// Browsers slow down a frame that lasts less than two centiseconds.
const FASTEST: f64 = 50.0;
/// The palette is chosen from this many frames, or from as many as make up so many pixels.
const LEAST_SAMPLES: u32 = 7;
const MOST_SAMPLES: u32 = 32;
const SAMPLED_PIXELS: u32 = 9 * 512 * 512;
/// Sampled frames are kept, to spare rendering them again, until they have this many pixels.
const KEPT_PIXELS: usize = 4 << 20;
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
    /// By their numbers. The first file to be written takes them.
    samples: Cell<BTreeMap<u32, Frame>>,
}

impl<'e> Job<'e> {
    fn new(animation: Animation<'e>, export: &Export, seconds: f64) -> Result<Self> {
        let pixels: u32 = animation.size().into_iter().product();
        let count = (SAMPLED_PIXELS / pixels).clamp(LEAST_SAMPLES, MOST_SAMPLES);
        let (matte, numbers, mut survey) = (export.matte_color()?, animation.timing.spread(count), Survey::default());
        let (mut samples, mut to_keep) = (BTreeMap::new(), numbers.iter().take(KEPT_PIXELS / pixels as usize));
        animation.stream_some(numbers.iter().copied(), |frames| {
            flatten(&animation, frames, matte);
            let each: Vec<_> = frames.par_iter().map(|frame| Survey::of(frame, numbers.len())).collect();
            each.into_iter().for_each(|one| survey.merge(one));
            samples.extend(frames.iter_mut().zip(&mut to_keep).map(|(frame, &number)| (number, std::mem::take(frame))));
            Ok(())
        })?;
        let repeat =
            export.plays.and_then(|plays| plays.checked_sub(1)).map_or(gif::Repeat::Infinite, gif::Repeat::Finite);
        Ok(Self { animation, seconds, matte, repeat, survey, samples: samples.into() })
    }

    fn write(&self, quality: u8, output: &mut Output<impl Write + Send>) -> Result<()> {
        let (animation, name) = (&self.animation, &output.name);
        let failed = |cause| match cause {
            gif::EncodingError::Io(cause) => Error::write(name, cause),
            other => Error::write(name, io::Error::other(other)),
        };
        let palette = Palette::of(&self.survey, animation.is_opaque(), quality);
        let (loss, matte, seconds) = (Loss::new(quality, &palette), self.matte, self.seconds);
        let empty = animation.is_opaque().then(|| animation.empty_frame()).transpose()?;
        // A transparent frame is always written whole, so holding its pixels would gain nothing.
        let mut steadier =
            empty.as_ref().filter(|_| loss.lag > 0).map(|empty| Steadier::new(loss.lag, empty, palette.flat_colors()));
        let coder = FrameCoder { shared: &palette, loss, empty: empty.as_ref() };
        let [width, height] = animation.size().map(|side| side as u16);
        let mut encoder =
            gif::Encoder::new(&mut output.writer, width, height, &table(&palette.colors)).map_err(failed)?;
        encoder.set_repeat(self.repeat).map_err(failed)?;

        let mut indices = 0..;
        // Encodes each of `frames` but the first and last, which are only its neighbours.
        let mut put = |frames: &[Option<&Frame>]| {
            let encoded: Vec<_> =
                frames.par_windows(3).filter_map(|three| Some(coder.encode(three[0], three[1]?, three[2]))).collect();
            encoded.into_iter().zip(&mut indices).try_for_each(|(frame, index)| {
                let delay = delay(index, animation.timing.count(), seconds * 100.0).max(2) as u16;
                encoder.write_lzw_pre_encoded_frame(&gif::Frame { delay, ..frame }).map_err(failed)
            })
        };
        let mut held: [Option<Frame>; 2] = [None, None];
        animation.stream_with(self.samples.take(), |frames| {
            flatten(animation, frames, matte);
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
