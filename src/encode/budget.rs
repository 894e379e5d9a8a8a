//! The best file that fits in a given size.

use std::io::{self, Cursor, Seek, SeekFrom, Write};

use super::animation::Animation;
use super::export::Export;
use crate::disk::Output;
use crate::error::{Error, Result};

/// Below these, giving up something else looks better.
const LEAST_QUALITY: u8 = 30;
const LEAST_FPS: f64 = 25.0;
const LEAST_SIDE: u32 = 16;
/// The quality after 100, in a format that can be lossless.
pub const LOSSLESS: u8 = 101;

/// Takes bytes until there are too many.
pub struct Budget {
    bytes: Cursor<Vec<u8>>,
    most: u64,
}

impl Write for Budget {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.position() + bytes.len() as u64 > self.most {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Budget {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

/// Writes one animation at any quality.
pub type Attempt<'a> = Box<dyn Fn(u8, &mut Output<Budget>) -> Result<()> + 'a>;

/// A format that can trade quality for size.
pub trait Lossy {
    /// As in "the GIF".
    fn name(&self) -> &str;

    fn best_quality(&self) -> u8 {
        100
    }

    /// `seconds` is the length to keep, whatever the frame rate.
    fn prepare<'a>(&'a self, animation: Animation<'a>, seconds: f64) -> Result<Attempt<'a>>;
}

/// Gives up quality, then frame rate, then scale. `animation` is `original` at a frame rate that the format allows.
/// Returns the file, and a note of what was chosen.
pub fn fit(
    format: &impl Lossy,
    [original, animation]: [&Animation; 2],
    export: &Export,
    most: u64,
) -> Result<(Vec<u8>, Option<String>)> {
    let (best, seconds) = (export.quality.unwrap_or(format.best_quality()), original.timing.seconds());
    let search = |animation: Animation, best: u8| {
        let ([width, height], fps) = (animation.size(), (animation.timing.fps * 10.0).round() / 10.0);
        let found = search(&format.prepare(animation, seconds)?, best, most)?;
        Ok::<_, Error>(found.map(|(quality, bytes)| {
            let quality_note = if quality == LOSSLESS { "no loss".into() } else { format!("quality {quality}") };
            (
                quality,
                bytes,
                format!("to fit in {most} bytes, it has {quality_note}, {fps} fps and {width}x{height} pixels"),
            )
        }))
    };
    if let Some((quality, bytes, note)) = search(animation.clone(), best)? {
        return Ok((bytes, (quality < best).then_some(note)));
    }

    let factors = smaller_scales(original);
    let at_scale = |factor: f64, best: u8| {
        let (source, timing) = (&*original.source.rescaled(factor)?, original.timing.at_most(LEAST_FPS));
        search(Animation { source, timing, crop: None, ..original.clone() }.cropped(export.crop)?, best)
    };
    // The smallest is quickest to try, and if that does not fit then none does.
    if let Some(&smallest) = factors.last()
        && at_scale(smallest, best.min(LEAST_QUALITY))?.is_some()
    {
        for factor in factors {
            if let Some((_, bytes, note)) = at_scale(factor, best)? {
                return Ok((bytes, Some(note)));
            }
        }
    }
    Err(Error::Usage(format!(
        "{} does not fit in {most} bytes at any quality or scale; allow more, or render fewer frames",
        format.name()
    )))
}

/// Factors on its size that are worth trying, from 1 down. Pixel art keeps its pixels square.
fn smaller_scales(animation: &Animation) -> Vec<f64> {
    let [width, height] = animation.source.size();
    let is_large_enough = |factor: &f64| f64::from(width.max(height)) * factor >= LEAST_SIDE.into();
    match animation.pixel_side {
        Some(side) => {
            (1..=side).rev().map(|less| f64::from(less) / f64::from(side)).take_while(is_large_enough).collect()
        }
        None => std::iter::successors(Some(1.0), |factor| Some(factor * 0.85)).take_while(is_large_enough).collect(),
    }
}

/// The highest quality up to `best` that fits, and its file.
fn search(write: &Attempt, best: u8, most: u64) -> Result<Option<(u8, Vec<u8>)>> {
    let attempt = |quality: u8| {
        let mut output = Output { writer: Budget { bytes: Cursor::default(), most }, name: Default::default() };
        match write(quality, &mut output) {
            Err(Error::Write { cause, .. }) if cause.kind() == io::ErrorKind::FileTooLarge => Ok(None),
            outcome => outcome.map(|()| Some((quality, output.writer.bytes.into_inner()))),
        }
    };
    let Some(mut fitting) = attempt(LEAST_QUALITY.min(best))? else { return Ok(None) };
    let mut too_high = best + 1;
    while fitting.0 + 1 < too_high {
        let quality = if too_high > best { best } else { fitting.0.midpoint(too_high) };
        match attempt(quality)? {
            Some(better) => fitting = better,
            None => too_high = quality,
        }
    }
    Ok(Some(fitting))
}
