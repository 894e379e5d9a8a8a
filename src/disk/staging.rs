//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::guard::{Guard, refusal};
use crate::error::{Error, Result};

const FOLDER_PREFIX: &str = ".fizgig-";
/// In each staging folder. Its owner holds a lock on it, which the system releases however the owner ends.
const LOCK_FILE: &str = ".fizgig-lock";

/// This process's staging folders. Whoever holds it may create, commit or remove them.
static IN_USE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
/// Folders that have been cleared of what dead processes left. Looking once keeps a large batch linear.
static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn hold(set: &Mutex<BTreeSet<PathBuf>>) -> MutexGuard<'_, BTreeSet<PathBuf>> {
    set.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hidden folder beside the targets, in which files are written. Dropping it leaves nothing behind.
pub struct Staging<'a> {
    folder: PathBuf,
    lock: Option<File>,
    guard: &'a Guard,
}

impl<'a> Staging<'a> {
    /// For files in the same folder as `target`, which is made if need be.
    pub fn beside(target: &Path, guard: &'a Guard) -> Result<Self> {
        let parent = Path::new(".").join(target.parent().unwrap_or(Path::new("")));
        if let Some(file) = parent.ancestors().find(|above| above.is_file()) {
            return Err(refusal(target, &format!("{} is a file, not a folder", file.display())));
        }
        if hold(&SWEPT).insert(parent.clone()) {
            sweep(&parent);
        }
        Self::within(&parent, guard).map_err(|cause| Error::write(target, io::Error::from(cause.kind())))
    }

    fn within(parent: &Path, guard: &'a Guard) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        let mut staging = {
            let mut in_use = hold(&IN_USE);
            let folder = tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir_in(parent)?.keep();
            in_use.insert(folder.clone());
            Self { folder, lock: None, guard }
        };
        let lock = staging.lock.insert(File::create(staging.folder.join(LOCK_FILE))?);
        // A length says that the lock has been taken. On a disk that has no locks, the folder is thus never swept.
        if lock.lock().is_ok() {
            lock.set_len(1)?;
        }
        Ok(staging)
    }

    /// Where `target` is until it is committed. Fails if it may not be replaced.
    pub fn draft(&self, target: &Path) -> Result<PathBuf> {
        self.guard.check_replaceable(target)?;
        target.file_name().map(|name| self.folder.join(name)).ok_or_else(|| refusal(target, "it names no file"))
    }

    pub fn write(&self, target: &Path, bytes: &[u8]) -> Result<()> {
        fs::write(self.draft(target)?, bytes).map_err(|cause| Error::write(target, cause))
    }

    pub fn create(&self, target: &Path) -> Result<Output<BufWriter<File>>> {
        let file = File::create(self.draft(target)?).map_err(|cause| Error::write(target, cause))?;
        Ok(Output { writer: BufWriter::with_capacity(1 << 16, file), name: target.into() })
    }

    /// Puts the drafts of `targets` in place: all of them, or none.
    pub fn commit(self, targets: &[PathBuf]) -> Result<()> {
        let drafts = targets.iter().map(|target| self.draft(target)).collect::<Result<Vec<_>>>()?;
        // An interrupt must not leave a new sheet beside its old JSON.
        let _in_use = hold(&IN_USE);
        // Windows refuses to replace a file that a viewer has open, so each move but the last can be undone.
        let mut made = Vec::new();
        for (nth, (draft, target)) in drafts.into_iter().zip(targets).enumerate() {
            let is_kept = nth + 1 < targets.len() && target.exists();
            let aside = is_kept.then(|| (target.clone(), self.folder.join(format!("{FOLDER_PREFIX}old-{nth}"))));
            for (from, to) in aside.into_iter().chain([(draft, target.clone())]) {
                if let Err(cause) = fs::rename(&from, &to) {
                    made.iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
                    return Err(Error::write(target, cause));
                }
                made.push((from, to));
            }
        }
        Ok(())
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // Windows does not remove an open file.
        self.lock = None;
        let _ = fs::remove_dir_all(&self.folder);
        hold(&IN_USE).remove(&self.folder);
    }
}

/// Removes the staging folders in `parent` whose owners were killed.
fn sweep(parent: &Path) {
    let is_abandoned = |folder: &Path| {
        let lock = folder.join(LOCK_FILE);
        let was_locked = lock.symlink_metadata().is_ok_and(|lock| lock.is_file() && lock.len() == 1);
        was_locked && File::options().write(true).open(lock).is_ok_and(|lock| lock.try_lock().is_ok())
    };
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let is_staging = entry.file_name().as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_staging && is_abandoned(&entry.path()) {
            // What cannot be removed is somebody else's to deal with.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Removes the temporary files of every write under way, for a program that is about to exit without waiting for
/// them. From then on, those writes and any others block.
pub fn discard_unfinished_files() {
    let in_use = hold(&IN_USE);
    for folder in in_use.iter() {
        // Once the folder has another name, its writer cannot add to it.
        let discarded = folder.with_extension("discarded");
        let _ = fs::remove_dir_all(if fs::rename(folder, &discarded).is_ok() { &discarded } else { folder });
    }
    std::mem::forget(in_use);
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
