//! From arguments to a list of presets, each with a name of its own.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use fizgig::{Error, Result};
use rayon::prelude::*;
use walkdir::WalkDir;

#[derive(Clone)]
pub struct Preset {
    /// As the user would write it.
    pub path: PathBuf,
    /// Where its folder really is. Absent for a built-in preset.
    pub folder: Option<PathBuf>,
    /// Its path without the extension, from the deepest folder that holds all the arguments.
    pub name: PathBuf,
}

impl Preset {
    /// Its path without the extension, from `base`, which must be above it.
    pub fn name_from(&self, base: &Path) -> PathBuf {
        let between = self.folder.as_ref().and_then(|folder| folder.strip_prefix(base).ok()).unwrap_or(Path::new(""));
        between.join(self.path.file_stem().unwrap_or_default())
    }
}

/// `path` with `.extension` added. Any dot in its name stays.
pub fn with_ending(path: &Path, extension: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{extension}"));
    name.into()
}

/// Where a folder is or would be, with links resolved.
pub fn real_folder(folder: &Path) -> PathBuf {
    let folder = std::path::absolute(Path::new(".").join(folder)).unwrap_or_default();
    let resolved =
        folder.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(folder.strip_prefix(above).ok()?)));
    resolved.unwrap_or(folder)
}

/// The folder that an argument is, or is in. Absent if it is no file or folder.
pub fn folder_of(argument: &Path) -> Option<PathBuf> {
    if argument.is_dir() {
        Some(real_folder(argument))
    } else {
        argument.parent().filter(|_| argument.exists()).map(real_folder)
    }
}

pub fn common_ancestor(a: &Path, b: &Path) -> PathBuf {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
}

/// Every preset that `arguments` stand for, once each and in order of name.
pub fn find(arguments: &[PathBuf]) -> Result<Vec<Preset>> {
    let base = arguments
        .iter()
        .filter_map(|argument| folder_of(argument))
        .reduce(|a, b| common_ancestor(&a, &b))
        .unwrap_or_default();
    let (mut presets, mut seen) = (Vec::new(), HashSet::new());
    for argument in arguments {
        for path in if is_folder(argument) { search(argument)? } else { vec![argument.clone()] } {
            let preset = Preset {
                folder: path.parent().filter(|_| path.is_file()).map(real_folder),
                path,
                name: PathBuf::new(),
            };
            let identity = preset
                .folder
                .as_ref()
                .map_or(preset.path.clone(), |folder| folder.join(preset.path.file_name().unwrap_or_default()));
            presets.extend(seen.insert(identity).then(|| Preset { name: preset.name_from(&base), ..preset }));
        }
    }
    presets.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
    Ok(presets)
}

/// A folder of frames that shares a built-in preset's name does not hide it. A closing `/` says the folder is meant.
fn is_folder(argument: &Path) -> bool {
    argument.is_dir() && fizgig::GALLERY.iter().all(|preset| argument.as_os_str() != preset.name)
}

/// Hidden files and folders are passed over, and links to folders are not followed.
fn search(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let unreadable =
        |error: walkdir::Error| Error::Read { path: error.path().unwrap_or(folder).into(), cause: error.into() };
    let entries: Vec<_> =
        WalkDir::new(folder).into_iter().filter_entry(is_visible).collect::<Result<_, _>>().map_err(unreadable)?;
    let files = entries.into_par_iter().map(walkdir::DirEntry::into_path);
    let presets: Vec<_> = files.filter(|path| !path.is_dir() && fizgig::is_preset(path)).collect();
    if presets.is_empty() {
        Err(Error::Usage(format!("there is no preset in {}", folder.display())))
    } else {
        Ok(presets)
    }
}

/// Refuses presets that would write the same file, even on a disk that ignores letter case.
///
/// If `numbered` is given, a preset also writes its name with that character and a number after it.
pub fn refuse_collisions<'a>(names: impl Iterator<Item = (PathBuf, &'a Preset)>, numbered: Option<char>) -> Result<()> {
    let names: Vec<_> = names.map(|(name, preset)| (name.to_string_lossy().to_lowercase(), preset)).collect();
    let collision = |a: &Preset, b: &Preset| {
        Err(Error::Usage(format!(
            "{} and {} would be written to the same file; rename one",
            a.path.display(),
            b.path.display()
        )))
    };
    let mut owners = HashMap::new();
    for (name, preset) in &names {
        owners.insert(name.as_str(), *preset).map_or(Ok(()), |other| collision(other, preset))?;
    }
    let least_digits = if numbered == Some('_') { 4 } else { 1 };
    for (name, preset) in &names {
        let is_number = |digits: &str| digits.len() >= least_digits && digits.parse::<u32>().is_ok();
        let stem = numbered.and_then(|separator| name.rsplit_once(separator)).filter(|(_, digits)| is_number(digits));
        stem.and_then(|(stem, _)| owners.get(stem)).map_or(Ok(()), |other| collision(other, preset))?;
    }
    Ok(())
}
