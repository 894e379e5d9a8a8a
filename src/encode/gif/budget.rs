//! The best GIF that fits in a given size.

use std::io::{self, Write};

use super::Job;
use crate::disk::Output;
use crate::encode::Export;
use crate::{Error, Result};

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
pub fn write(job: Job, export: &Export, most: u64, output: &mut Output<impl Write>) -> Result<Option<String>> {
    let describe = |job: &Job, quality: u8| {
        let ([width, height], fps) = (job.clip.size(), (job.clip.timing.fps * 10.0).round() / 10.0);
        format!("to fit in {most} bytes, it has quality {quality}, {fps} fps and {width}x{height} pixels")
    };
    let best = export.quality.unwrap_or(100);
    if let Some((quality, bytes)) = search(&job, best, most)? {
        return output.put(&bytes).map(|()| (quality < best).then(|| describe(&job, quality)));
    }

    let effect = job.clip.effect;
    let whole_scales =
        (1..=effect.scene.enlargement).rev().map(|scale| f64::from(scale) / f64::from(effect.scene.enlargement));
    let any_scales = std::iter::successors(Some(1.0), |factor| Some(factor * 0.85));
    let factors: Box<dyn Iterator<Item = f64>> =
        if effect.scene.pixel_art { Box::new(whole_scales) } else { Box::new(any_scales) };
    let longest = f64::from(effect.size()[0].max(effect.size()[1]));
    let factors: Vec<_> = factors.take_while(|factor| longest * factor >= LEAST_SIDE.into()).collect();
    let at_scale = |factor: f64, best: u8| {
        let smaller = effect.rescaled(factor)?;
        let mut clip = smaller.clip(crate::Format::Gif, export)?;
        clip.visibility.clone_from(&job.clip.visibility);
        let job = Job::new(&clip, export, LEAST_FPS)?;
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
