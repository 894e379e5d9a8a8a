//! Knowing that an output is up to date, by content alone, so that a fresh checkout or a CI cache still counts.

use std::fs;
use std::hash::Hasher;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fizgig::cli_support::Guard;
use fizgig::{Export, Options, Result};
use serde::{Deserialize, Serialize};
use twox_hash::{XxHash3_64, XxHash3_128};

/// In the output folder. Each output has a file of its own there, so shards never share one.
const FOLDER: &str = ".fizgig";

static PROGRAM: LazyLock<Option<u64>> = LazyLock::new(|| digest(&std::env::current_exe().ok()?));

pub struct Rendered {
    pub files: Vec<PathBuf>,
    pub notes: Vec<String>,
    pub peak_particles: u64,
    pub was_up_to_date: bool,
}

pub struct CacheEntry<'a> {
    output_folder: &'a Path,
    path: PathBuf,
    /// A digest of all that goes into the output.
    recipe: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    recipe: String,
    /// From the output folder, each with its digest.
    files: Vec<(String, u64)>,
    notes: Vec<String>,
    peak_particles: u64,
}

/// Opens only a regular file, and not through a link.
fn open(path: &Path) -> Option<fs::File> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file).and_then(|_| fs::File::open(path).ok())
}

fn digest(path: &Path) -> Option<u64> {
    let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 17, open(path)?), XxHash3_64::new());
    while let chunk @ [_, ..] = reader.fill_buf().ok()? {
        let length = chunk.len();
        hasher.write(chunk);
        reader.consume(length);
    }
    Some(hasher.finish())
}

impl<'a> CacheEntry<'a> {
    /// `inputs` are the digests of the files that the output is made from.
    pub fn new(output_folder: &'a Path, name: &Path, inputs: &[u128], options: &Options, export: &Export) -> Self {
        let identity = XxHash3_64::oneshot(format!("{name:?} {:?} {:?}", options.range, export.frame).as_bytes());
        let recipe =
            XxHash3_128::oneshot(format!("{:?} {name:?} {inputs:?} {options:?} {export:?}", *PROGRAM).as_bytes());
        Self {
            output_folder,
            path: output_folder.join(FOLDER).join(format!("{identity:016x}")),
            recipe: format!("{recipe:032x}"),
        }
    }

    pub fn up_to_date(&self) -> Option<Rendered> {
        let Record { recipe, files, notes, peak_particles } =
            serde_json::from_reader(BufReader::new(open(&self.path)?)).ok()?;
        let unchanged = |(name, recorded): (String, u64)| {
            Some(self.output_folder.join(name)).filter(|file| digest(file) == Some(recorded))
        };
        if PROGRAM.is_none() || recipe != self.recipe {
            return None;
        }
        let files = files.into_iter().map(unchanged).collect::<Option<_>>()?;
        Some(Rendered { files, notes, peak_particles, was_up_to_date: true })
    }

    pub fn write(&self, rendered: &Rendered, guard: &Guard) -> Result<()> {
        let entry = |file: &PathBuf| {
            (file.strip_prefix(self.output_folder).unwrap_or(file).to_string_lossy().into(), digest(file).unwrap_or(0))
        };
        let files = rendered.files.iter().map(entry).collect();
        let record = Record {
            recipe: self.recipe.clone(),
            files,
            notes: rendered.notes.clone(),
            peak_particles: rendered.peak_particles,
        };
        guard.write(&self.path, &serde_json::to_vec(&record).expect("a record is plain data"))
    }
}
