//! The best GIF that fits in a given size.

use std::io::{self, Write};

use super::Job;
use crate::disk::Output;
use crate::encode::animation::Animation;
use crate::encode::export::Export;
use crate::error::{Error, Result};

/// Below these, giving up something else looks better.
const LEAST_QUALITY: u8 = 30;
const LEAST_FPS: f64 = 25.0;
const LEAST_SIDE: u32 = 16;

/// Takes bytes until there are too many.
struct Budget {
    bytes: Vec<u8>,
    most: u64,
}

impl Write for Budget {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (self.bytes.len() + bytes.len()) as u64 > self.most {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Gives up quality, then frame rate, then scale. Returns a note if anything had to go.
pub fn write(
    original: &Animation,
    job: Job,
    export: &Export,
    most: u64,
    output: &mut Output<impl Write>,
) -> Result<Option<String>> {
    let describe = |job: &Job, quality: u8| {
        let ([width, height], fps) = (job.animation.size(), (job.animation.timing.fps * 10.0).round() / 10.0);
        format!("to fit in {most} bytes, it has quality {quality}, {fps} fps and {width}x{height} pixels")
    };
    let best = export.quality.unwrap_or(100);
    if let Some((quality, bytes)) = search(&job, best, most)? {
        return output.put(&bytes).map(|()| (quality < best).then(|| describe(&job, quality)));
    }

    let factors = smaller_scales(original);
    let at_scale = |factor: f64, best: u8| {
        let source = &*original.source.rescaled(factor)?;
        let animation = Animation { source, crop: None, ..original.clone() }.cropped(export.crop)?;
        let job = Job::new(&animation, export, LEAST_FPS)?;
        Ok::<_, Error>(search(&job, best, most)?.map(|(quality, bytes)| (describe(&job, quality), bytes)))
    };
    // The smallest is quickest to try, and if that does not fit then none does.
    if let Some(&smallest) = factors.last()
        && at_scale(smallest, best.min(LEAST_QUALITY))?.is_some()
    {
        for factor in factors {
            if let Some((note, bytes)) = at_scale(factor, best)? {
                return output.put(&bytes).map(|()| Some(note));
            }
        }
    }
    Err(Error::Usage(format!(
        "the GIF does not fit in {most} bytes at any quality or scale; allow more, or render fewer frames"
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
fn search(job: &Job, best: u8, most: u64) -> Result<Option<(u8, Vec<u8>)>> {
    let attempt = |quality: u8| {
        let mut output = Output { writer: Budget { bytes: Vec::new(), most }, name: Default::default() };
        match job.write(quality, &mut output) {
            Err(Error::Write { .. }) => Ok(None),
            outcome => outcome.map(|()| Some((quality, output.writer.bytes))),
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
