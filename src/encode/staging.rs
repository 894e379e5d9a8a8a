//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::preset::files::Input;
use crate::{Error, Result};

/// A hidden folder beside the targets, in which files are written. Dropping it leaves nothing behind.
pub struct Staging<'a> {
    folder: TempDir,
    /// Files that must not be overwritten.
    inputs: &'a [Input],
}

impl<'a> Staging<'a> {
    /// For files in the same folder as `target`, which is made if need be.
    pub fn beside(target: &Path, inputs: &'a [Input]) -> Result<Self> {
        let parent = Path::new(".").join(target.parent().unwrap_or(Path::new("")));
        if let Some(file) = parent.ancestors().find(|above| above.is_file()) {
            return Err(Error::write(target, io::Error::other(format!("{} is a file, not a folder", file.display()))));
        }
        let folder =
            fs::create_dir_all(&parent).and_then(|()| tempfile::Builder::new().prefix(".fizgig-").tempdir_in(&parent));
        Ok(Self { folder: folder.map_err(|cause| Error::write(target, io::Error::from(cause.kind())))?, inputs })
    }

    /// Where `target` is until it is committed. Fails if it may not be replaced.
    pub fn draft(&self, target: &Path) -> Result<PathBuf> {
        let refuse = |why: &str| Err(Error::write(target, io::Error::other(why)));
        match (fs::symlink_metadata(target), target.file_name()) {
            // Writing through a link could damage any file, and replacing one could break it.
            (Ok(existing), _) if !existing.is_file() => {
                refuse("it is a folder, a link or a device, not a regular file")
            }
            (Ok(existing), _) if existing.permissions().readonly() => refuse("it is read-only"),
            (Ok(_), _)
                if target.canonicalize().is_ok_and(|real| self.inputs.iter().any(|input| input.path == real)) =>
            {
                refuse("it is one of the preset's own inputs")
            }
            (_, Some(name)) => Ok(self.folder.path().join(name)),
            (_, None) => refuse("it names no file"),
        }
    }

    pub fn write(&self, target: &Path, bytes: &[u8]) -> Result<()> {
        fs::write(self.draft(target)?, bytes).map_err(|cause| Error::write(target, cause))
    }

    pub fn create(&self, target: &Path) -> Result<Output<BufWriter<File>>> {
        let file = File::create(self.draft(target)?).map_err(|cause| Error::write(target, cause))?;
        Ok(Output { writer: BufWriter::with_capacity(1 << 16, file), name: target.into() })
    }

    /// Puts the drafts of `targets` in place.
    pub fn commit(self, targets: &[PathBuf]) -> Result<()> {
        targets
            .iter()
            .try_for_each(|target| fs::rename(self.draft(target)?, target).map_err(|cause| Error::write(target, cause)))
    }
}

/// A writer, with the name that its failures are reported under.
pub struct Output<W> {
    pub writer: W,
    pub name: PathBuf,
}

impl<W: Write> Output<W> {
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.with(|writer| writer.write_all(bytes))
    }

    pub fn with<T>(&mut self, work: impl FnOnce(&mut W) -> io::Result<T>) -> Result<T> {
        work(&mut self.writer).map_err(|cause| Error::write(&self.name, cause))
    }
}

/// Writes a file, and any folders that it needs, so that it appears whole or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let staging = Staging::beside(path, &[])?;
    staging.write(path, bytes)?;
    staging.commit(&[path.into()])
}

/// Writes new files in one folder. If any of them exists already, none is written.
pub fn create_files(files: &[(&Path, &[u8])]) -> Result<()> {
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Error::write(path, io::Error::new(io::ErrorKind::AlreadyExists, "it exists already")));
    }
    let Some((first, _)) = files.first() else { return Ok(()) };
    let staging = Staging::beside(first, &[])?;
    files.iter().try_for_each(|(path, bytes)| staging.write(path, bytes))?;
    staging.commit(&files.iter().map(|(path, _)| path.into()).collect::<Vec<_>>())
}
