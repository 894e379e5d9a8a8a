//! Noticing that a preset, or a file that it uses, has been saved.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fizgig::cli_support::real_path;
use fizgig::{Effect, Result};

/// How often files are looked at. Asking beats being told, since editors save in so many ways.
pub const INTERVAL: Duration = Duration::from_millis(15);
/// Which files a broken preset needs is not known, so it is simply tried again after this many looks.
const LOOKS_WHILE_BROKEN: u32 = 8;

pub struct Watch {
    files: Vec<(PathBuf, Option<FileState>)>,
    looks_left: Option<u32>,
}

#[derive(PartialEq)]
struct FileState {
    modified: SystemTime,
    length: u64,
    /// Where any links lead.
    real: PathBuf,
}

fn state(file: &Path) -> Option<FileState> {
    let metadata = file.metadata().ok()?;
    Some(FileState { modified: metadata.modified().ok()?, length: metadata.len(), real: real_path(file).ok()? })
}

/// What a preset was loaded from, or why it could not be. It changes exactly when there is something new to show.
pub fn version(loaded: &Result<Effect>) -> String {
    let all = loaded.as_ref().map_or_else(ToString::to_string, |effect| format!("{:?}", effect.inputs()));
    format!("{:x}", twox_hash::XxHash3_64::oneshot(all.as_bytes()))
}

impl Watch {
    pub fn new(loaded: &Result<Effect>) -> Self {
        let files: Vec<_> =
            loaded.iter().flat_map(Effect::inputs).map(|input| (input.named.clone(), state(&input.named))).collect();
        // A file that is this fresh may have changed again since it was read.
        let is_fresh = |state: &FileState| state.modified.elapsed().is_ok_and(|age| age < Duration::from_secs(2));
        let is_unsure = loaded.is_err() || files.iter().any(|(_, state)| state.as_ref().is_some_and(is_fresh));
        Self { files, looks_left: is_unsure.then_some(LOOKS_WHILE_BROKEN) }
    }

    /// Whether the preset is worth loading again.
    pub fn is_stale(&mut self) -> bool {
        self.looks_left = self.looks_left.map(|looks| looks.saturating_sub(1));
        self.looks_left == Some(0) || self.files.iter().any(|(file, known)| state(file) != *known)
    }
}
