//! From presets and the options of `render` to the outputs that are to be written.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fizgig::{Error, Export, Format, Manifest, Options, PresetExport, Result};

use super::args::RenderArguments;
use super::console::{Console, counted};

use super::presets::{self, Preset, with_ending, with_slashes};
use super::variants;

#[derive(Clone, Copy)]
pub enum Destination<'a> {
    StandardOutput,
    File(&'a Path),
    Folder(&'a Path),
}

/// One output: a file, a run of frames, or a sheet with its metadata.
pub struct Job {
    /// Only a sheet has more than one. Each is named as its animation is.
    pub members: Vec<Preset>,
    pub export: Export,
    /// What it is called: in a folder, its path from there without the extension.
    pub name: PathBuf,
    pub path: PathBuf,
    /// Its animations are named after its members, and not after its file.
    pub is_pack: bool,
}

impl AsRef<Preset> for Job {
    fn as_ref(&self) -> &Preset {
        &self.members[0]
    }
}

impl Job {
    pub fn format(&self) -> Option<Format> {
        self.export.format.or(Format::of(&self.path))
    }

    /// Whether it holds several presets.
    pub fn is_atlas(&self) -> bool {
        self.members.iter().any(|member| member.path != self.members[0].path)
    }

    pub fn animation_names(&self) -> impl Iterator<Item = String> {
        self.members.iter().map(|member| with_slashes(&member.name))
    }
}

impl<'a> Destination<'a> {
    pub fn of(arguments: &'a RenderArguments, console: &Console) -> Result<Self> {
        let (output, refuse) = (arguments.output.as_path(), |why: &str| Err(Error::Usage(why.into())));
        if output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator) {
            return Ok(Self::Folder(output));
        }
        match output.as_os_str() == "-" {
            _ if arguments.gallery => refuse("`--gallery` needs a folder for `-o`, ending in /"),
            true if console.json => refuse("`--json` and `-o -` cannot both have standard output"),
            true => Ok(Self::StandardOutput),
            false => Ok(Self::File(output)),
        }
    }

    /// Fails if two of them would write the same file, or one sheet two animations of one name.
    pub fn jobs(self, presets: &[Preset], export: &Export) -> Result<Vec<Job>> {
        let manifests = variants::manifests(presets);
        let jobs: Vec<_> = match self {
            Self::Folder(folder) => presets
                .iter()
                .zip(&manifests)
                .flat_map(|(preset, manifest)| in_folder(folder, preset, manifest.as_ref(), export))
                .collect(),
            Self::File(path) if export.format == Some(Format::Sheet) => {
                sheet(path, presets, &manifests, export).into_iter().collect()
            }
            _ if presets.len() > 1 => {
                let advice = "give `-o` a folder, ending in /, or make an atlas with `--format sheet`";
                return Err(Error::Usage(format!(
                    "{} cannot go to one file; {advice}",
                    counted(presets.len(), "preset")
                )));
            }
            Self::File(path) => beside(path, &presets[0], manifests[0].as_ref(), export),
            Self::StandardOutput => match beside(Path::new("-"), &presets[0], manifests[0].as_ref(), export) {
                jobs if jobs.len() > 1 => {
                    return Err(Error::Usage(
                        "standard output takes one animation; choose one with `--variant`".into(),
                    ));
                }
                jobs => jobs,
            },
        };
        if jobs.is_empty() {
            return Err(variants::none_matches(&presets[0]));
        }
        let owned = jobs.iter().map(|job| (job.path.clone(), job.format(), job.as_ref()));
        presets::refuse_collisions(owned).map(|()| jobs)
    }
}

/// The outputs of one preset: those of its exports, unless the command names a format.
fn in_folder(folder: &Path, preset: &Preset, manifest: Option<&Manifest>, export: &Export) -> Vec<Job> {
    let own = manifest
        .filter(|_| export.format.is_none() && export.frame.is_none())
        .map_or(&[][..], |manifest| &manifest.exports);
    let mut plain = PresetExport::default();
    let format = export.format.unwrap_or(if export.frame.is_some() { Format::Png } else { Format::Gif });
    (plain.options, plain.export) =
        (Options::clone(&preset.options), Export { format: Some(format), literal_name: true, ..export.clone() });
    let wanted = if own.is_empty() {
        vec![plain]
    } else {
        own.iter().map(|own| own.overridden(&preset.options, export)).collect()
    };

    let mut jobs = Vec::new();
    for PresetExport { options, export, suffix, .. } in wanted {
        let (format, picks_variant) = (export.format.unwrap_or(format), options.variant.is_some());
        let clip = options.clip.filter(|_| manifest.is_some_and(|manifest| !manifest.clips.is_empty()));
        let suffix = clip.map_or(suffix.clone(), |clip| format!("-{}{suffix}", clip.name()));
        let job = |name: &Path, members: Vec<Preset>| {
            let name = presets::with_suffix(name, &suffix);
            let (path, is_pack) =
                (folder.join(with_ending(&name, format.extension())), format == Format::Sheet && is_pack(manifest));
            Job { members, export: export.clone(), name, path, is_pack }
        };
        let members = variants::of(&Preset { options: Arc::new(options), ..preset.clone() }, manifest);
        if format == Format::Sheet && !picks_variant && !members.is_empty() {
            jobs.push(job(&preset.name, members));
        } else {
            jobs.extend(members.into_iter().map(|member| job(&member.name.clone(), vec![member])));
        }
    }
    jobs
}

fn is_pack(manifest: Option<&Manifest>) -> bool {
    manifest.is_some_and(|manifest| !manifest.variants.is_empty() || !manifest.clips.is_empty())
}

fn sheet(path: &Path, presets: &[Preset], manifests: &[Option<Manifest>], export: &Export) -> Option<Job> {
    let members: Vec<_> =
        presets.iter().zip(manifests).flat_map(|(preset, manifest)| variants::of(preset, manifest.as_ref())).collect();
    let is_pack = presets.len() > 1 || is_pack(manifests[0].as_ref());
    (!members.is_empty()).then(|| Job {
        members,
        export: export.clone(),
        name: path.into(),
        path: path.into(),
        is_pack,
    })
}

/// `path` itself, or for each of several variants a file beside it.
fn beside(path: &Path, preset: &Preset, manifest: Option<&Manifest>, export: &Export) -> Vec<Job> {
    let job = |member: Preset| {
        let variant = member.options.variant.as_ref().filter(|_| preset.options.variant.is_none());
        let named = |variant| {
            let stem = presets::with_suffix(&path.with_extension(""), &format!("-{variant}"));
            path.extension().map_or(stem.clone(), |extension| with_ending(&stem, &extension.to_string_lossy()))
        };
        // Only a pattern that the user typed is one.
        let literal_name = export.literal_name || !path.to_string_lossy().contains('%');
        let path = variant.map_or(path.into(), named);
        Job {
            members: vec![member],
            export: Export { literal_name, ..export.clone() },
            name: path.clone(),
            path,
            is_pack: false,
        }
    };
    variants::of(preset, manifest).into_iter().map(job).collect()
}
