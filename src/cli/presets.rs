//! From arguments to a list of presets, each with a name of its own.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use fizgig::cli_support::{may_read, numbered_stem, real_path};
use fizgig::{Effect, Error, Format, Options, Result};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::console::Console;

#[derive(Clone)]
pub struct Preset {
    /// As the user would write it.
    pub path: PathBuf,
    /// Where its folder really is. Absent for a built-in preset.
    pub folder: Option<PathBuf>,
    /// Its path without the extension, from the deepest folder that holds all the arguments.
    /// That of a variant goes on with the variant's.
    pub name: PathBuf,
    pub options: Arc<Options>,
}

impl AsRef<Self> for Preset {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Preset {
    pub fn load(&self) -> Result<Effect> {
        Effect::load(&self.path, &self.options)
    }

    /// What messages call it.
    pub fn title(&self) -> String {
        let path = self.path.display();
        self.options.variant.as_ref().map_or(path.to_string(), |variant| format!("{path} ({variant})"))
    }

    /// Its path without the extension, from `base`, which must be above it.
    pub fn name_from(&self, base: &Path) -> PathBuf {
        let between = self.folder.as_ref().map_or(PathBuf::new(), |folder| below(base, folder));
        between.join(self.path.file_stem().unwrap_or_default())
    }
}

/// `path` with `.extension` added. Any dot in its name stays.
pub fn with_ending(path: &Path, extension: &str) -> PathBuf {
    with_suffix(path, &format!(".{extension}"))
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Where a folder is or would be, with links resolved.
pub fn real_folder(folder: &Path) -> PathBuf {
    let folder = std::path::absolute(Path::new(".").join(folder)).unwrap_or_default();
    let resolved =
        folder.ancestors().find_map(|above| Some(real_path(above).ok()?.join(folder.strip_prefix(above).ok()?)));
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

/// The way down from `base` to `folder`. Two drives have no folder above both, and then it starts at the drive's root.
pub fn below(base: &Path, folder: &Path) -> PathBuf {
    let way = folder.strip_prefix(base).unwrap_or(folder).components();
    way.filter(|part| !matches!(part, Component::Prefix(_) | Component::RootDir)).collect()
}

/// What the arguments of a command stand for.
#[derive(Default)]
pub struct Found {
    /// Once each, and in order of name.
    pub presets: Vec<Preset>,
    /// Files in a folder that are named like presets, but do not read like them.
    pub passed_over: Vec<Preset>,
    /// Links to folders that were searched.
    pub followed_links: Vec<PathBuf>,
    /// Links to folders that presets may not read.
    pub refused_links: Vec<PathBuf>,
    /// Arguments that are folders with no preset.
    empty_folders: Vec<PathBuf>,
}

pub const OUTSIDE: &str = "it links to a folder that presets may not read; `--root FOLDER` allows it";

pub fn find(arguments: &[PathBuf], options: &Options, console: &Console) -> Result<Found> {
    let found = find_any(arguments, options)?;
    found.refused_links.iter().for_each(|link| console.warning(link, &format!("passed over: {OUTSIDE}")));
    match found.empty_folders.first() {
        Some(folder) => Err(Error::Usage(format!("there is no preset in {}", folder.display()))),
        None => Ok(found),
    }
}

/// Like [`find`], but it says nothing, and a folder may be empty.
pub fn find_any(arguments: &[PathBuf], options: &Options) -> Result<Found> {
    let folders = arguments.iter().filter_map(|argument| folder_of(argument));
    let base = folders.reduce(|a, b| common_ancestor(&a, &b)).unwrap_or_default();
    let (mut found, options) = (Found::default(), &Arc::new(options.clone()));
    for argument in arguments {
        if is_folder(argument) {
            found.search(argument, &base, options)?;
        } else {
            let folder = argument.parent().filter(|_| argument.is_file()).map(real_folder);
            let preset = Preset { path: argument.clone(), folder, name: PathBuf::new(), options: options.clone() };
            found.presets.push(Preset { name: preset.name_from(&base), ..preset });
        }
    }
    let mut seen = HashSet::new();
    found.presets.retain(|Preset { path, folder, .. }| {
        seen.insert(folder.as_ref().map_or(path.clone(), |folder| folder.join(path.file_name().unwrap_or_default())))
    });
    found.presets.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
    Ok(found)
}

impl Found {
    fn search(&mut self, top: &Path, base: &Path, options: &Arc<Options>) -> Result<()> {
        let (real_top, mut files) = (real_folder(top), Vec::new());
        // Linked folders come last, so that a preset that can be reached two ways goes by its own path.
        let (mut waiting, mut searched) = (VecDeque::from([top.to_owned()]), HashSet::new());
        while let Some(folder) = waiting.pop_front() {
            let is_link = folder != top;
            if is_link && !may_read(options, top, &folder) {
                self.refused_links.push(folder);
            } else if !(is_link && real_top.starts_with(real_folder(&folder))) {
                walk(&folder, &mut searched, &mut files, &mut waiting)?;
                self.followed_links.extend(is_link.then_some(folder));
            }
        }

        let mirror = below(base, &real_top);
        let named = |(path, folder): (PathBuf, PathBuf)| {
            let name = mirror.join(path.strip_prefix(top).unwrap_or(&path)).with_extension("");
            Preset { path, folder: Some(folder), name, options: options.clone() }
        };
        let (presets, others): (Vec<_>, Vec<_>) =
            files.into_par_iter().map(named).partition(|file| fizgig::is_preset(&file.path));
        self.empty_folders.extend(presets.is_empty().then(|| top.into()));
        self.presets.extend(presets);
        self.passed_over.extend(others.into_iter().filter(|file| fizgig::has_preset_extension(&file.path)));
        Ok(())
    }
}

/// Gathers the `files` under `top`, each with its real folder, and the `links` to folders.
/// Hidden entries are passed over, and so are the real folders that have been `searched`.
fn walk(
    top: &Path,
    searched: &mut HashSet<PathBuf>,
    files: &mut Vec<(PathBuf, PathBuf)>,
    links: &mut VecDeque<PathBuf>,
) -> Result<()> {
    let real_top = real_folder(top);
    let real = |path: &Path| real_top.join(path.strip_prefix(top).unwrap_or(path));
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && (!entry.file_type().is_dir() || searched.insert(real(entry.path())))
    };
    // A closing slash makes a link count as its folder.
    for entry in WalkDir::new(top.join("")).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let entry =
            entry.map_err(|error| Error::Read { path: error.path().unwrap_or(top).into(), cause: error.into() })?;
        if entry.path_is_symlink() && entry.path().is_dir() {
            links.push_back(entry.into_path());
        } else if !entry.file_type().is_dir() {
            let folder = real(entry.path()).parent().unwrap_or(&real_top).to_owned();
            files.push((entry.into_path(), folder));
        }
    }
    Ok(())
}

/// A folder of frames that shares a built-in preset's name does not hide it. A closing `/` says the folder is meant.
fn is_folder(argument: &Path) -> bool {
    argument.is_dir() && fizgig::GALLERY.iter().all(|preset| argument.as_os_str() != preset.name)
}

/// Refuses presets that would write the same file, even on a disk that ignores letter case.
///
/// In some formats, a file's name is also written with a number after it.
pub fn refuse_collisions<'a>(files: impl Iterator<Item = (PathBuf, Option<Format>, &'a Preset)>) -> Result<()> {
    let files: Vec<_> =
        files.map(|(file, format, preset)| (file.to_string_lossy().to_lowercase(), format, preset)).collect();
    let collision = |a: &Preset, b: &Preset| {
        Err(Error::Usage(match a.path == b.path {
            true => format!("two exports of {} would be written to the same file; give one a `suffix`", a.title()),
            false => format!("{} and {} would be written to the same file; rename one", a.title(), b.title()),
        }))
    };
    let mut owners = HashMap::new();
    for (file, format, preset) in &files {
        owners.insert(file.as_str(), (*format, *preset)).map_or(Ok(()), |(_, other)| collision(other, preset))?;
    }
    for (name, preset) in files.iter().filter_map(|(file, _, preset)| Some((file.strip_suffix(".png")?, preset))) {
        let owner = |format| {
            owners.get(format!("{}.png", numbered_stem(format, name)?).as_str()).filter(|(own, _)| *own == Some(format))
        };
        owner(Format::Png).or(owner(Format::Sheet)).map_or(Ok(()), |(_, other)| collision(other, preset))?;
    }
    Ok(())
}
