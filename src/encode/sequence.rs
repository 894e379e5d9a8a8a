//! A PNG file for each frame.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::staging::Staging;
use super::{Export, Saved};
use crate::Result;
use crate::effect::Clip;

/// A file name with a place for a frame's number.
struct Pattern {
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    /// The `%d` or `%03d` in `name`.
    fn written_in(name: &str) -> Option<Self> {
        name.match_indices('%').find_map(|(percent, _)| {
            let (digits, after) = name[percent + 1..].split_once('d')?;
            let digits = if digits.is_empty() { 0 } else { digits.strip_prefix('0')?.parse::<u8>().ok()? };
            Some(Self { before: name[..percent].into(), digits: digits.into(), after: after.into() })
        })
    }

    fn appended_to(name: &str) -> Self {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "png"));
        Self { before: format!("{stem}_"), digits: 4, after: format!(".{extension}") }
    }

    fn name(&self, number: u32) -> String {
        format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits)
    }

    fn number_in(&self, name: &str) -> Option<u32> {
        name.strip_prefix(&self.before)?
            .strip_suffix(&self.after)?
            .parse()
            .ok()
            .filter(|&number| self.name(number) == name)
    }
}

pub fn write(clip: &Clip, export: &Export, path: &Path, staging: &Staging) -> Result<Saved> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // One part of a split effect is still numbered, even if it is a single frame.
    let is_single = export.frame.is_some() || (clip.timing.count() == 1 && !clip.effect.is_part());
    let pattern = Pattern::written_in(&name).or_else(|| (!is_single).then(|| Pattern::appended_to(&name)));
    let file = |number| pattern.as_ref().map_or(path.into(), |pattern| path.with_file_name(pattern.name(number)));
    let files: Vec<PathBuf> = clip.timing.frames.clone().map(file).collect();

    let mut rest = &files[..];
    clip.stream(|frames| {
        let targets = rest.split_off(..frames.len()).unwrap_or_default();
        frames.par_iter().zip(targets).try_for_each(|(frame, target)| staging.write(target, &frame.to_png()))
    })?;
    let is_whole = export.frame.is_none() && !clip.effect.is_part();
    let stale = is_whole.then(|| stale_frames(&pattern.unwrap_or_else(|| Pattern::appended_to(&name)), path, &files));
    Ok(Saved { files, notes: stale.flatten().into_iter().collect() })
}

/// A note about frames of an earlier, longer sequence.
fn stale_frames(pattern: &Pattern, path: &Path, written: &[PathBuf]) -> Option<String> {
    let written: HashSet<_> = written.iter().filter_map(|file| file.file_name()).collect();
    let names = std::fs::read_dir(Path::new(".").join(path.parent()?)).ok()?.flatten().map(|entry| entry.file_name());
    let stale: Vec<_> =
        names.filter(|name| !written.contains(&**name)).filter_map(|name| pattern.number_in(name.to_str()?)).collect();
    let (first, last) = (pattern.name(*stale.iter().min()?), pattern.name(*stale.iter().max()?));
    Some(format!("{} old frames of an earlier sequence remain, from {first} to {last}", stale.len()))
}
