//! The folder of goldens: which file belongs to which preset, and which to none.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use fizgig::cli_support::real_path;
use fizgig::golden::is_golden;
use fizgig::{BuiltInPreset, Clip, Manifest, Options};
use walkdir::WalkDir;

use super::presets::{Found, Preset, below, common_ancestor, folder_of, real_folder, with_ending, with_suffix};

pub struct Goldens<'a> {
    folder: &'a Path,
    real: PathBuf,
}

/// The presets in each folder, by their names less their extensions. `None` for a folder that may not be listed.
type Listings = HashMap<PathBuf, Option<HashMap<OsString, PathBuf>>>;

impl<'a> Goldens<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, real: real_folder(folder) }
    }

    /// It mirrors the preset's path from the nearest folder that holds both, so any subset finds the same file.
    pub fn path_for(&self, preset: &Preset) -> PathBuf {
        let base = preset.folder.as_ref().map_or(PathBuf::new(), |folder| common_ancestor(folder, &self.real));
        let (variant, clip) = (preset.options.variant.as_deref(), preset.options.clip.map(Clip::name));
        let name = variant
            .into_iter()
            .chain(clip)
            .fold(preset.name_from(&base), |name, part| with_suffix(&name, &format!("-{part}")));
        self.folder.join(with_ending(&name, "png"))
    }

    /// Where the goldens of a real `folder` are, from the folder of goldens.
    fn mirror(&self, folder: &Path) -> PathBuf {
        below(&common_ancestor(folder, &self.real), folder)
    }

    /// Whether there is a folder for the goldens of `folder`.
    pub fn mirrors(&self, folder: &Path) -> bool {
        let real = real_folder(folder);
        self.mirror(&real) != Path::new("") && self.folder.join(self.mirror(&real)).is_dir()
    }

    /// Takes back the files that were passed over though they have goldens. They are presets that have been damaged.
    pub fn reclaim(&self, found: &mut Found) {
        let mut owned: HashSet<_> = found.presets.iter().map(|preset| self.path_for(preset)).collect();
        let has_golden = |file: &Preset| owned.insert(self.path_for(file)) && is_golden(&self.path_for(file));
        found.presets.extend(std::mem::take(&mut found.passed_over).into_iter().filter(has_golden));
        found.presets.sort_by(|a, b| a.name.cmp(&b.name));
    }

    /// The goldens, among those that mirror `places`, whose preset does not exist. `tested` are known to.
    pub fn orphans<'p>(&self, places: impl Iterator<Item = &'p PathBuf>, tested: &[Preset]) -> BTreeSet<PathBuf> {
        let tested: HashSet<_> = tested.iter().map(|preset| self.path_for(preset)).collect();
        let folders: HashSet<_> = places.filter_map(|place| Some((folder_of(place)?, place.is_dir()))).collect();
        let mut listings = Listings::new();
        let images = folders.iter().flat_map(|(folder, is_deep)| self.images_for(folder, *is_deep));
        // Presets on another drive are mirrored from its root.
        let roots = folders.iter().filter_map(|(folder, _)| folder.ancestors().last());
        let bases: BTreeSet<_> = self.real.ancestors().chain(roots).collect();
        images
            .filter(|file| !tested.contains(file) && !self.has_preset(file, &bases, &mut listings) && is_golden(file))
            .collect()
    }

    /// The PNG files that mirror a real `folder`, but none behind a link.
    fn images_for(&self, folder: &Path, is_deep: bool) -> Vec<PathBuf> {
        let mirror = &self.mirror(folder);
        if real_path(&self.real.join(mirror)).ok() != Some(self.real.join(mirror)) {
            return Vec::new();
        }
        let walk = WalkDir::new(self.folder.join(mirror)).max_depth(if is_deep { usize::MAX } else { 1 });
        let files = walk.into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files.map(walkdir::DirEntry::into_path).filter(|file| file.extension() == Some("png".as_ref())).collect()
    }

    /// `bases` are the folders that its path may be mirrored from. In doubt, it has.
    fn has_preset(&self, golden: &Path, bases: &BTreeSet<&Path>, listings: &mut Listings) -> bool {
        let name = golden.strip_prefix(self.folder).unwrap_or(golden).with_extension("");
        let exists_under = |base: &Path| {
            let folder = base.join(name.parent().unwrap_or(Path::new("")));
            let listing = listings.entry(folder).or_insert_with_key(|folder| preset_names(folder));
            listing.as_ref().is_none_or(|presets| is_of_any(name.file_name().unwrap_or_default(), presets))
        };
        let is_built_in = |preset: &BuiltInPreset| {
            name.to_str()
                .and_then(|name| name.strip_prefix(preset.name))
                .is_some_and(|rest| matches!(rest, "" | "-loop"))
        };
        fizgig::GALLERY.iter().any(is_built_in) || bases.iter().copied().any(exists_under)
    }
}

/// Whether a golden's `name` is that of one of `presets`, with a variant and a clip that it has.
fn is_of_any(name: &OsStr, presets: &HashMap<OsString, PathBuf>) -> bool {
    let Some(name) = name.to_str() else { return presets.contains_key(name) };
    let has = |preset: &PathBuf, rest: &str| {
        let Ok(Manifest { variants, clips, .. }) = Manifest::load(preset, &Options::default()) else { return true };
        let before_clips =
            clips.into_iter().chain([Clip::Loop]).filter_map(|clip| rest.strip_suffix(clip.name())?.strip_suffix('-'));
        let is_variant = |part: &str| {
            part.strip_prefix('-')
                .map_or(part.is_empty() && variants.is_empty(), |part| variants.iter().any(|variant| variant == part))
        };
        before_clips.chain([rest]).any(is_variant)
    };
    let mut ends = name.match_indices('-').map(|(end, _)| end).chain([name.len()]);
    ends.any(|end| presets.get(OsStr::new(&name[..end])).is_some_and(|preset| has(preset, &name[end..])))
}

fn preset_names(folder: &Path) -> Option<HashMap<OsString, PathBuf>> {
    match folder.read_dir() {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => None,
        entries => {
            let files = entries.into_iter().flatten().flatten().map(|entry| entry.path());
            let presets = files.filter(|file| fizgig::has_preset_extension(file) || fizgig::is_preset(file));
            Some(presets.filter_map(|file| Some((file.file_stem()?.to_owned(), file))).collect())
        }
    }
}
