//! Golden-image tests, and the comparison of any two images or animations.
//!
//! ```no_run
//! // In a `#[test]`. Run it once with `FIZGIG_UPDATE=1` to write the golden.
//! fizgig::golden::assert_matches("assets/fire.toml", "tests/golden/fire.png");
//! ```

mod compare;
mod diff;
mod file;
mod record;

use std::path::Path;

use rayon::prelude::*;
use twox_hash::XxHash3_64;

pub use compare::{Mismatch, Pair, Tolerance};
pub use diff::diff;
pub use file::is_golden;

use crate::effect::Clip;
use crate::preset::files::read_bounded;
use crate::{Effect, Error, Frame, Options, Result, limits, write_file};
use compare::Tally;
use file::{Draft, Golden, Reading};
use record::Record;

/// How an effect is checked against its golden. The default is exact, and writes nothing.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct Check {
    /// Write the goldens that are missing or differ
    #[cfg_attr(feature = "cli", arg(long))]
    pub update: bool,
    /// With --update: store the pixels of every frame, which tolerances need
    #[cfg_attr(feature = "cli", arg(long, requires = "update"))]
    pub all_frames: bool,
    /// How much may differ
    #[cfg_attr(feature = "cli", command(flatten))]
    pub tolerance: Tolerance,
}

/// Panics unless the preset renders exactly as its golden records. With `FIZGIG_UPDATE=1` in the environment, it
/// writes the golden instead.
#[track_caller]
pub fn assert_matches(preset: impl AsRef<Path>, golden: impl AsRef<Path>) {
    let settings =
        Check { update: std::env::var_os("FIZGIG_UPDATE").is_some_and(|value| value == "1"), ..Check::default() };
    match Effect::load(&preset, &Options::default()).and_then(|effect| check(&effect, &golden, &settings)) {
        Ok(Some(mismatch)) if !settings.update => {
            let (preset, golden) = (preset.as_ref().display(), golden.as_ref().display());
            panic!("{preset} against {golden}: {}\nrun with FIZGIG_UPDATE=1 to accept the change", mismatch.message)
        }
        Ok(_) => {}
        Err(error) => panic!("{error}"),
    }
}

/// Compares every frame of `effect` with the golden at `path`, and returns how they differ, if they do.
///
/// With [`Check::update`], a golden that differs has been rewritten by the time this returns.
pub fn check(effect: &Effect, path: impl AsRef<Path>, settings: &Check) -> Result<Option<Mismatch>> {
    let (path, frames) = (path.as_ref(), effect.frames());
    let (old, mut fault) = match Golden::read(path)? {
        Reading::Whole(golden) => (Some(golden), None),
        Reading::Missing => (None, Some("there is no golden yet".into())),
        Reading::Damaged(why) => (None, Some(format!("the golden is damaged: {why}"))),
    };
    let old_record = old.as_ref().map(|old| &old.record);
    let keeps_all = settings.all_frames || old_record.is_some_and(Record::was_asked_for_all);
    let mut new = Draft::new(Record::planned(effect.size(), frames.clone(), keeps_all)?);
    if let Some(old) = old_record {
        let ([width, height], [old_width, old_height]) = (effect.size(), old.size);
        if old.size != effect.size() {
            fault = Some(format!("the size is {width}x{height}, and the golden's is {old_width}x{old_height}"));
        } else if old.frames != frames {
            fault = Some(format!("the frames are {frames:?}, and the golden's are {:?}", old.frames));
        }
    }

    let (mut tally, mut numbers) = (Tally::new(settings.tolerance), frames);
    Clip::new(effect).stream(|batch| {
        let digests: Vec<_> = batch.par_iter().map(|frame| XxHash3_64::oneshot(frame.bytes())).collect();
        for ((frame, digest), number) in batch.iter().zip(digests).zip(&mut numbers) {
            new.record.digests.push(digest);
            if settings.update {
                new.store(number, frame);
            }
            if fault.is_none() && old_record.is_some_and(|old| old.digest(number) == digest) {
                tally.pass();
                continue;
            }
            let expected = old.as_ref().and_then(|old| old.frame(number));
            if fault.is_none() {
                tally.compare(number, expected.as_ref(), frame);
            } else if new.record.place(number).is_some() || expected.is_some() {
                tally.show(number, expected.as_ref(), Some(frame));
            }
        }
        Ok(())
    })?;

    let lacks_frames = settings.all_frames && old_record.is_some_and(|old| !old.holds_all());
    let mismatch =
        tally.verdict(fault).or_else(|| lacks_frames.then(|| Mismatch::plain("the golden did not hold every frame")));
    if settings.update && mismatch.is_some() {
        write_file(path, &new.into_png())?;
    }
    Ok(mismatch)
}

fn read_image_file(path: &Path) -> Result<Vec<u8>> {
    read_bounded(path, limits::IMAGE_BYTES).map_err(|cause| Error::read(path, cause))
}

/// Clears the colour of transparent pixels, which no one sees and which optimisers change.
fn normalized(image: image::RgbaImage) -> Frame {
    let (width, height) = image.dimensions();
    let mut pixels: Vec<[u8; 4]> =
        bytemuck::allocation::try_cast_vec(image.into_raw()).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec());
    pixels.iter_mut().for_each(|pixel| *pixel = if pixel[3] == 0 { [0; 4] } else { *pixel });
    Frame { width, height, pixels }
}
