//! What can go wrong.

use std::io;
use std::path::PathBuf;

use crate::diagnostics::Diagnostics;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an effect could not be loaded, rendered or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The preset has mistakes. Displays all of them, each with its place in the source.
    #[error("{0}")]
    Preset(Diagnostics),
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A file could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// Another engine's particle file could not be translated.
    #[error("cannot translate {}: {cause}", path.display())]
    Import {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, or which of its features has no equal.
        cause: String,
    },
    /// The effect needs more work than one of the documented limits allows.
    #[error("{what} would pass the limit of {limit}")]
    Limit {
        /// What is counted.
        what: String,
        /// The most that is allowed.
        limit: u64,
    },
    /// The options do not suit each other or the effect.
    #[error("{0}")]
    Usage(String),
    /// The caller asked for the work to stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn read(path: impl Into<PathBuf>, cause: impl Into<io::Error>) -> Self {
        Self::Read { path: path.into(), cause: cause.into() }
    }

    pub(crate) fn write(path: impl Into<PathBuf>, cause: impl Into<io::Error>) -> Self {
        Self::Write { path: path.into(), cause: cause.into() }
    }
}

/// Refuses a `count` above `limit`.
pub(crate) fn within_limit(count: u64, limit: u64, what: impl FnOnce() -> String) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(Error::Limit { what: what(), limit }) }
}
