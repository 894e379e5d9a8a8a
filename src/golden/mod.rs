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
mod sketch;
mod views;

use std::path::Path;

use rayon::prelude::*;
use twox_hash::XxHash3_64;

pub use compare::{Mismatch, Pair, Tolerance};
pub use diff::diff;
pub use file::{check_replaceable, is_golden};

use crate::disk::read_bounded;
use crate::effect::{Effect, Options};
use crate::encode::FrameSource;
use crate::error::{Error, Result};
use crate::limits;
use crate::picture::Frame;
use compare::Tally;
use file::{Draft, Golden, Reading};
use record::{Playback, Record};
use views::Views;

/// How an effect is checked against its golden. The default is exact, and writes nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Check {
    /// Write the goldens that are missing or differ.
    pub update: bool,
    /// With `update`: store the pixels of every frame, which tolerances need.
    pub all_frames: bool,
    /// How much may differ.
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
/// With [`Check::update`], a golden that differs or is of an older format has been rewritten by the time this returns.
pub fn check(effect: &Effect, path: impl AsRef<Path>, settings: &Check) -> Result<Option<Mismatch>> {
    let (path, frames) = (path.as_ref(), effect.frames());
    if settings.update {
        check_replaceable(path, &effect.guard)?;
    }
    let (old, unusable) = match Golden::read(path)? {
        Reading::Whole(golden) => (Some(golden), None),
        Reading::Missing => (None, Some("there is no golden yet".into())),
        Reading::Damaged(why) => (None, Some(format!("the golden is damaged: {why}"))),
        Reading::Foreign => (None, Some("the file in the golden's place is not one that fizgig wrote".into())),
    };
    let old_record = old.as_ref().map(|old| &old.record);
    let keeps_all = settings.all_frames || old_record.is_some_and(Record::was_asked_for_all);
    let mut new = Draft::new(Record::planned(effect.size(), frames.clone(), keeps_all)?);
    let fault = unusable.or_else(|| other_shape(old_record?, effect));

    let ((views, footage), mut tally, mut numbers) = (Views::of(effect), Tally::new(settings.tolerance), frames);
    footage.stream(&effect.timing.times(), &mut |batch| {
        let digests: Vec<_> = batch.par_iter().map(digest).collect();
        if settings.update {
            new.add(batch, &digests, &views);
        }
        for ((frame, digest), number) in batch.iter().zip(digests).zip(&mut numbers) {
            match old.as_ref().filter(|_| fault.is_none()) {
                Some(old) if old.matches(number, digest, || views.preview(frame)) => tally.pass(),
                Some(old) => compare(old, number, frame, &views, settings.tolerance, &mut tally),
                None => {
                    let expected = old.as_ref().and_then(|old| old.frame(number));
                    if new.record.place(number).is_some() || expected.is_some() {
                        tally.show(|| Pair::new(number, expected.as_ref(), Some(&views.preview(frame))));
                    }
                }
            }
        }
        Ok(())
    })?;

    let playback = Playback { fps: effect.fps(), loops: effect.scene.period.is_some() };
    let fault = fault.or_else(|| other_playback(old_record?.extension?.playback, playback));
    let mismatch = tally.verdict(fault).or_else(|| outdated(old_record?, settings).map(Mismatch::plain));
    if settings.update && mismatch.is_some() {
        effect.guard.write(path, &new.into_png(playback))?;
    }
    Ok(mismatch)
}

fn digest(frame: &Frame) -> u64 {
    XxHash3_64::oneshot(frame.bytes())
}

/// What keeps the frames from being compared at all.
fn other_shape(old: &Record, effect: &Effect) -> Option<String> {
    let ([width, height], [old_width, old_height]) = (effect.size(), old.size);
    if old.size != effect.size() {
        return Some(format!("the size is {width}x{height}, and the golden's is {old_width}x{old_height}"));
    }
    (old.frames != effect.frames())
        .then(|| format!("the frames are {:?}, and the golden's are {:?}", effect.frames(), old.frames))
}

fn other_playback(old: Playback, new: Playback) -> Option<String> {
    match (old.loops, new.loops) {
        (false, true) => Some("it loops, and the golden does not".into()),
        (true, false) => Some("it does not loop, and the golden does".into()),
        _ => (old != new).then(|| format!("the frame rate is {}, and the golden's is {}", new.fps, old.fps)),
    }
}

/// Why a golden that matches is still to be rewritten.
fn outdated(old: &Record, settings: &Check) -> Option<&'static str> {
    if settings.all_frames && !old.holds_all() {
        return Some("the golden did not hold every frame");
    }
    (settings.update && old.version() < record::VERSION).then_some("the golden was of format 1")
}

/// Judges a frame whose digest is not the golden's.
fn compare(old: &Golden, number: u32, frame: &Frame, views: &Views, tolerance: Tolerance, tally: &mut Tally) {
    let is_exact = tolerance == Tolerance::default();
    let sketches = || old.sketch(number).map(|old| (old, old.alike_of(frame, views)));
    let how = match old.frame(number) {
        None if is_exact => "",
        None => ", whose pixels a tolerance needs and the golden lacks; an update with `Check::all_frames` stores them",
        Some(expected) => {
            let actual = views.preview(frame);
            if let Some(how) = tally.excess(&expected, &actual) {
                tally.fail(number, how);
                return tally.show(|| Pair::new(number, Some(&expected), Some(&actual)));
            }
            if !is_exact && !sketches().is_some_and(|(old, new)| old.alpha_exceeds(&new, views.size, tolerance)) {
                return tally.pass();
            }
            ", as a sheet has it"
        }
    };
    if !tally.has_failed() {
        tally.show(|| match sketches() {
            Some((old, new)) => {
                Pair::sketched(number, old.picture(views.size), views.sheet(frame), old.changes_from(&new, views.size))
            }
            None => Pair::new(number, None, Some(&views.preview(frame))),
        });
    }
    tally.fail(number, how.into());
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
