//! What a write must not replace.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::paths::real_path;
use super::read_bounded;
use crate::error::{Error, Result};
use crate::limits;

/// The files that writes must leave alone. An effect always guards its own inputs, and a batch those of all.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    /// Paths with links resolved, and why they are protected. A batch shares a large set among all its effects.
    inputs: Vec<(Arc<HashSet<PathBuf>>, &'static str)>,
}

impl Guard {
    /// A guard that protects `files` as well.
    pub fn protecting(&self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.protecting_as(files, "it is one of this run's inputs")
    }

    pub(crate) fn protecting_as(&self, files: impl IntoIterator<Item = impl AsRef<Path>>, why: &'static str) -> Self {
        let files = files.into_iter().filter_map(|file| real_path(file.as_ref()).ok()).collect();
        Self { inputs: [(Arc::new(files), why)].into_iter().chain(self.inputs.iter().cloned()).collect() }
    }

    /// Fails if `path` is protected.
    pub fn check(&self, path: &Path) -> Result<()> {
        let Ok(real) = real_path(path) else { return Ok(()) };
        self.inputs.iter().find(|(files, _)| files.contains(&real)).map_or(Ok(()), |(_, why)| Err(refusal(path, why)))
    }

    /// Like [`Self::check`], for a path that the user did not name. It also fails if a file is there whose content
    /// `is_ours` does not recognise. `what` says what would be written, as in "page".
    pub fn check_side_file(&self, path: &Path, what: &str, is_ours: impl FnOnce(&[u8]) -> bool) -> Result<()> {
        self.check(path)?;
        if !path.is_file() {
            return Ok(());
        }
        let content = read_bounded(path, limits::IMAGE_BYTES).map_err(|cause| Error::read(path, cause))?;
        if content.is_empty() || is_ours(&content) {
            return Ok(());
        }
        Err(refusal(path, &format!("fizgig did not write the {what} that is there; move it, or write elsewhere")))
    }

    /// Deletes a regular file that is not protected.
    pub fn remove(&self, path: &Path) -> Result<()> {
        self.check_replaceable(path)?;
        fs::remove_file(path).map_err(|cause| Error::write(path, cause))
    }

    /// Like [`Self::check`], at the moment of writing.
    pub(super) fn check_replaceable(&self, path: &Path) -> Result<()> {
        match fs::symlink_metadata(path) {
            // Writing through a link could damage any file, and replacing one could break it.
            Ok(existing) if !existing.is_file() => {
                Err(refusal(path, "it is a folder, a link or a device, not a regular file"))
            }
            Ok(existing) if existing.permissions().readonly() => Err(refusal(path, "it is read-only")),
            Ok(_) => self.check(path),
            Err(_) => Ok(()),
        }
    }
}

pub(super) fn refusal(path: &Path, why: &str) -> Error {
    Error::write(path, io::Error::other(why))
}
