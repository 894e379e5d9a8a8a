//! The files that a preset may read. It may come from a stranger, so it reads only where its user works.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use twox_hash::XxHash3_128;

use crate::diagnostics::{At, Problem, Source};
use crate::disk::{read_bounded, real_path};
use crate::error::{Error, Result};
use crate::limits;

/// A file that went into an effect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// Absolute, with links resolved if the file exists.
    pub path: PathBuf,
    /// Absolute, as it was named. A file that goes by two names, one of them a link, is two inputs.
    pub named: PathBuf,
    /// A digest of its content, or 0 if it could not be read.
    pub digest: u128,
}

#[derive(Default)]
pub struct Files {
    roots: Vec<PathBuf>,
    /// Files that exist only in memory, by the names that the preset calls them.
    embedded: HashMap<PathBuf, Arc<[u8]>>,
    pub inputs: Vec<Input>,
}

impl Files {
    /// Allows `folder`, the repository that holds it, the current folder and `roots`.
    pub fn new(folder: Option<&Path>, roots: &[PathBuf]) -> Self {
        let folder = folder.and_then(|folder| real_path(&Path::new(".").join(folder)).ok());
        let repository = folder.iter().flat_map(|folder| folder.ancestors()).find(|above| above.join(".git").exists());
        let others = roots.iter().map(PathBuf::as_path).chain([Path::new(".")]).chain(repository);
        let roots = others.filter_map(|root| real_path(root).ok()).chain(folder.clone()).collect();
        Self { roots, ..Self::default() }
    }

    /// Reads a preset that the user named, and allows what lies around it.
    pub fn open(path: &Path, roots: &[PathBuf]) -> Result<(Self, Vec<u8>)> {
        let mut files = Self::new(path.parent(), roots);
        // A link among a stranger's presets could otherwise get a private file quoted in an error.
        let outside =
            || io::Error::other("it links outside the folders that presets may read; `Options::roots` allows another");
        let bytes = if files.allows(path) { files.read_trusted(path, limits::TEXT_BYTES) } else { Err(outside()) };
        bytes.map(|bytes| (files, bytes)).map_err(|cause| Error::read(path, cause))
    }

    pub fn allow(&mut self, folder: &Path) {
        self.roots.extend(real_path(&Path::new(".").join(folder)));
    }

    pub fn embed(&mut self, name: &str, bytes: Arc<[u8]>) {
        self.embedded.insert(locate(Path::new(""), name), bytes);
    }

    /// Whether `path`, with its links resolved, does not lead outside the allowed folders.
    pub fn allows(&self, path: &Path) -> bool {
        real_path(path).ok().is_none_or(|real| self.roots.iter().any(|root| real.starts_with(root)))
    }

    /// Reads a file of at most `most` bytes that the user named, wherever it is.
    pub fn read_trusted(&mut self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let bytes = read_bounded(path, most);
        let digest = bytes.as_deref().map_or(0, XxHash3_128::oneshot);
        let named = std::path::absolute(path)?;
        let input = Input { path: real_path(path).unwrap_or_else(|_| named.clone()), named, digest };
        if !self.inputs.contains(&input) {
            self.inputs.push(input);
        }
        bytes
    }

    /// Reads the file that `name` names, relative to the one of `sources` in which it is written.
    pub fn read_named(&mut self, sources: &[Source], name: &At<String>) -> Result<Arc<[u8]>, Problem> {
        self.read(&sources[name.span.source].folder, name).map_err(|message| name.span.problem(message))
    }

    /// Reads a file that a preset in `folder` named. The error is a message for the preset's author.
    pub fn read(&mut self, folder: &Path, name: &str) -> Result<Arc<[u8]>, String> {
        let path = locate(folder, name);
        if let Some(bytes) = self.embedded.get(&path).or_else(|| self.embedded.get(&locate(Path::new(""), name))) {
            return Ok(bytes.clone());
        }
        if !self.allows(&path) {
            return Err(format!(
                "`{name}` is outside the folders that this preset may read; `Options::roots` allows another"
            ));
        }
        self.read_trusted(&path, limits::FILE_BYTES).map(Into::into).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => format!("cannot find `{name}`: there is no file {}", path.display()),
            _ => format!("cannot read `{name}`: {cause}"),
        })
    }
}

/// Where the file is that a preset in `folder` calls `name`. Either slash separates folders, on every platform.
pub fn locate(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/"))
}
