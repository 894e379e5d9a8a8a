//! The best GIF that fits in a given size.

use std::io::{self, Write};

use super::Job;
use crate::encode::Export;
use crate::encode::staging::Output;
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
    let mut finish = |job: &Job, (quality, bytes): (u8, Vec<u8>)| {
        let ([width, height], fps) = (job.clip.size(), (job.clip.timing.fps * 10.0).round() / 10.0);
        output.put(&bytes).map(|()| {
            Some(format!("to fit in {most} bytes, it has quality {quality}, {fps} fps and {width}x{height} pixels"))
        })
    };
    let best = export.quality.unwrap_or(100);
    if let Some(found) = search(&job, best, most)? {
        let is_whole = found.0 == best;
        return finish(&job, found).map(|note| note.filter(|_| !is_whole));
    }
    let effect = job.clip.effect;
    let whole_scales =
        (1..=effect.scene.enlargement).rev().map(|scale| f64::from(scale) / f64::from(effect.scene.enlargement));
    let any_scales = std::iter::successors(Some(1.0), |factor| Some(factor * 0.85));
    let factors: Box<dyn Iterator<Item = f64>> =
        if effect.scene.pixel_art { Box::new(whole_scales) } else { Box::new(any_scales) };
    let longest = f64::from(effect.size()[0].max(effect.size()[1]));
    for factor in factors.take_while(|factor| longest * factor >= LEAST_SIDE.into()) {
        let smaller = effect.rescaled(factor)?;
        let job = Job::new(&smaller.clip(crate::Format::Gif, export)?, export, LEAST_FPS)?;
        if let Some(found) = search(&job, best, most)? {
            return finish(&job, found);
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
