//! A PNG file for each frame.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::animation::Animation;
use super::export::Export;
use crate::disk::Staging;
use crate::error::Result;

/// A name with no pattern gets this, and then the frame's number in at least so many digits.
const SEPARATOR: char = '_';
const DIGITS: usize = 4;

/// The name that `name` would be a frame of.
pub fn stem_of(name: &str) -> Option<&str> {
    let (stem, digits) = name.rsplit_once(SEPARATOR)?;
    (digits.len() >= DIGITS && digits.parse::<u32>().is_ok()).then_some(stem)
}

/// A file name with a place for a frame's number.
struct Pattern {
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    /// The `%d` or `%03d` in the name of `path`.
    fn written_in(path: &Path, export: &Export) -> Option<Self> {
        let name = path.file_name().filter(|_| !export.literal_name)?.to_string_lossy();
        name.match_indices('%').find_map(|(percent, _)| {
            let (digits, after) = name[percent + 1..].split_once('d')?;
            let digits = if digits.is_empty() { 0 } else { digits.strip_prefix('0')?.parse::<u8>().ok()? };
            Some(Self { before: name[..percent].into(), digits: digits.into(), after: after.into() })
        })
    }

    fn appended_to(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "png"));
        Self { before: format!("{stem}{SEPARATOR}"), digits: DIGITS, after: format!(".{extension}") }
    }

    fn name(&self, number: u32) -> String {
        format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits)
    }
}

/// The file of each frame.
pub fn files(animation: &Animation, export: &Export, path: &Path) -> Vec<PathBuf> {
    // One part of a split effect is still numbered, even if it is a single frame.
    let is_single = export.frame.is_some() || (animation.timing.count() == 1 && !animation.is_part);
    let pattern = Pattern::written_in(path, export).or_else(|| (!is_single).then(|| Pattern::appended_to(path)));
    let file = |number| pattern.as_ref().map_or(path.into(), |pattern| path.with_file_name(pattern.name(number)));
    animation.timing.frames.clone().map(file).collect()
}

/// Returns notes.
pub fn write(
    animation: &Animation,
    export: &Export,
    path: &Path,
    files: &[PathBuf],
    staging: &Staging,
) -> Result<Vec<String>> {
    let mut rest = files;
    animation.stream(|frames| {
        let targets = rest.split_off(..frames.len()).unwrap_or_default();
        frames.par_iter().zip(targets).try_for_each(|(frame, target)| staging.write(target, &frame.to_png()))
    })?;
    let is_whole = export.frame.is_none() && !animation.is_part;
    let pattern = Pattern::written_in(path, export).unwrap_or_else(|| Pattern::appended_to(path));
    Ok(is_whole.then(|| stale_frames(&pattern, path, animation.timing.count(), files)).flatten().into_iter().collect())
}

/// A note about frames of an earlier, longer sequence. Listing the folder instead would make a batch quadratic.
fn stale_frames(pattern: &Pattern, path: &Path, count: u32, written: &[PathBuf]) -> Option<String> {
    let file = |number| path.with_file_name(pattern.name(number));
    let first = if written[0] == file(0) { count } else { 0 };
    let last = (first..=u32::MAX).take_while(|&number| file(number).exists()).last()?;
    let (count, first, last) = (last - first + 1, pattern.name(first), pattern.name(last));
    Some(format!("{count} old frames of an earlier sequence remain, from {first} to {last}"))
}
