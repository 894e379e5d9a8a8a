//! Reading and writing files safely. Every write passes a [`Guard`], and appears whole or not at all.

mod guard;
mod paths;
mod staging;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use guard::Guard;
pub use paths::real_path;
pub use staging::{Output, Staging, discard_unfinished_files};

use crate::error::{Error, Result};

impl Guard {
    /// Writes a file that is not protected, and any folders that it needs, so that it appears whole or not at all.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let staging = Staging::beside(path, self)?;
        staging.write(path, bytes)?;
        staging.commit(&[path.into()])
    }
}

/// Writes a file, and any folders that it needs, so that it appears whole or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    Guard::default().write(path, bytes)
}

/// Writes new files in one folder. If any of them exists already, none is written.
pub fn create_files(files: &[(&Path, &[u8])]) -> Result<()> {
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Error::write(path, io::Error::new(io::ErrorKind::AlreadyExists, "it exists already")));
    }
    let Some((first, _)) = files.first() else { return Ok(()) };
    let guard = Guard::default();
    let staging = Staging::beside(first, &guard)?;
    files.iter().try_for_each(|(path, bytes)| staging.write(path, bytes))?;
    staging.commit(&files.iter().map(|(path, _)| path.into()).collect::<Vec<PathBuf>>())
}

/// Reads a regular file of at most `most` bytes.
pub fn read_bounded(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    // Opening a pipe or a device could block for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let too_large = || io::Error::other(format!("it is larger than the limit of {most} bytes"));
    let length = Some(metadata.len()).filter(|&length| length <= most).ok_or_else(too_large)?;
    // Some of the system's files are far longer than they say.
    let mut bytes = Vec::with_capacity(length as usize);
    File::open(path)?.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(too_large()) } else { Ok(bytes) }
}

/// Text from UTF-8, or from UTF-16 with a byte order mark.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
