//! `fizgig test`.

use std::path::{Path, PathBuf};

use fizgig::golden::{self, Mismatch};
use fizgig::{Error, Result};
use serde_json::json;
use walkdir::WalkDir;

use super::args::TestArguments;
use super::console::Console;
use super::pages::{self, Case, Verdict};
use super::presets::{self, Preset, common_ancestor, folder_of, real_folder, with_ending};
use super::{Status, batch};

/// The folder of goldens.
struct Goldens<'a> {
    folder: &'a Path,
    real: PathBuf,
}

impl Goldens<'_> {
    /// It mirrors the preset's path from the nearest folder that holds both, so any subset finds the same file.
    fn name_for(&self, preset: &Preset) -> PathBuf {
        preset.name_from(&preset.folder.as_ref().map_or(PathBuf::new(), |folder| common_ancestor(folder, &self.real)))
    }

    /// The goldens, among those that mirror `argument`'s folder, whose preset does not exist.
    fn orphans(&self, argument: &Path) -> Option<Vec<PathBuf>> {
        let folder = folder_of(argument)?;
        let mirror = folder.strip_prefix(common_ancestor(&folder, &self.real)).ok()?;
        let is_behind_link = self.real.join(mirror).canonicalize().ok()? != self.real.join(mirror);
        let walk = WalkDir::new(self.folder.join(mirror)).max_depth(if argument.is_dir() { usize::MAX } else { 1 });
        let files = walk
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file() && !is_behind_link)
            .map(walkdir::DirEntry::into_path);
        let is_orphan = |file: &PathBuf| {
            file.extension().is_some_and(|extension| extension == "png")
                && !self.has_preset(file)
                && golden::is_golden(file)
        };
        Some(files.filter(is_orphan).collect())
    }

    /// In doubt, it has.
    fn has_preset(&self, golden: &Path) -> bool {
        let name = golden.strip_prefix(self.folder).unwrap_or(golden).with_extension("");
        let exists_under = |base: &Path| {
            let stem = base.join(&name);
            let is_namesake = |entry: std::fs::DirEntry| {
                entry.path().with_extension("") == stem && fizgig::has_preset_extension(&entry.path())
            };
            // Looking through the whole folder is slow, but is needed only for an odd extension or a real orphan.
            with_ending(&stem, "toml").symlink_metadata().is_ok()
                || match stem.parent().map(Path::read_dir) {
                    Some(Ok(entries)) => entries.flatten().any(is_namesake),
                    Some(Err(error)) => error.kind() == std::io::ErrorKind::PermissionDenied,
                    None => false,
                }
        };
        fizgig::GALLERY.iter().any(|preset| name == Path::new(preset.name)) || self.real.ancestors().any(exists_under)
    }
}

pub fn run(arguments: &TestArguments, console: &Console) -> Result<Status> {
    let goldens = Goldens { folder: &arguments.golden, real: real_folder(&arguments.golden) };
    let presets = presets::find(&arguments.selection.presets)?;
    presets::refuse_collisions(presets.iter().map(|preset| (goldens.name_for(preset), preset)), None)?;
    let golden_of = |preset: &Preset| goldens.folder.join(with_ending(&goldens.name_for(preset), "png"));

    let done = batch::run(&presets, &arguments.selection, console, |preset, effect| {
        let mismatch = golden::check(effect, golden_of(preset), &arguments.check)?;
        Ok((case(preset, &golden_of(preset), mismatch, arguments, console), effect.peak_particles()))
    })?;
    let orphans = if arguments.selection.shard.0 == 1 { orphans(&goldens, arguments, console) } else { Vec::new() };
    console.results(|| {
        let results = done.iter().map(|done| {
            done.to_json(|(case, peak)| {
                json!({
                    "status": case.verdict,
                    "golden": golden_of(done.preset).to_string_lossy(),
                    "message": case.message,
                    "first_frame": case.first_frame,
                    "peak_particles": peak,
                })
            })
        });
        let orphans = orphans.iter().map(|case| json!({ "golden": case.name, "status": case.verdict }));
        json!({ "presets": results.collect::<Vec<_>>(), "orphans": orphans.collect::<Vec<_>>() })
    })?;

    let cases = done.into_iter().map(|done| match done.outcome {
        Ok((case, _)) => Case { seconds: done.seconds, ..case },
        Err(error) => Case::new(&done.preset.path, Verdict::Error, error.to_string()),
    });
    let cases: Vec<_> = cases.chain(orphans).collect();
    let counts =
        Verdict::ALL.map(|(verdict, word)| (cases.iter().filter(|case| case.verdict == verdict).count(), word));
    let summary = batch::summary(&counts);
    arguments.junit.iter().try_for_each(|file| pages::junit(file, &cases))?;
    if let Some(folder) = &arguments.report {
        console.message(&format!("report: {}", pages::report(folder, &summary, &cases)?.display()));
    }
    console.message(&summary);
    Ok(cases.iter().map(|case| case.verdict.status()).fold(Status::Success, Status::max))
}

fn case(
    preset: &Preset,
    golden: &Path,
    mismatch: Option<Mismatch>,
    arguments: &TestArguments,
    console: &Console,
) -> Case {
    let Some(mismatch) = mismatch else { return Case::new(&preset.path, Verdict::Passed, String::new()) };
    if arguments.check.update {
        console.result(&format!("updated {}: {}", golden.display(), mismatch.message));
        return Case::of(&preset.path, Verdict::Updated, mismatch, arguments.report.is_some());
    }
    let accept = accepting_command(&preset.path, arguments);
    console.failure(&format!("FAILED {}: {}\n  to accept: {accept}", preset.path.display(), mismatch.message));
    console.annotate(&preset.path, 1, &mismatch.message);
    Case { accept: Some(accept), ..Case::of(&preset.path, Verdict::Failed, mismatch, arguments.report.is_some()) }
}

fn orphans(goldens: &Goldens, arguments: &TestArguments, console: &Console) -> Vec<Case> {
    let mut places = arguments.selection.presets.clone();
    places.dedup_by(|a, b| a.is_file() && b.is_file() && a.parent() == b.parent());
    let mut files: Vec<_> = places.iter().filter_map(|argument| goldens.orphans(argument)).flatten().collect();
    files.sort();
    files.dedup();
    let settle = |file: PathBuf| match arguments.prune.then(|| std::fs::remove_file(&file)) {
        Some(Ok(())) => {
            console.result(&format!("pruned {}", file.display()));
            Case::new(&file, Verdict::Pruned, "its preset is gone".into())
        }
        Some(Err(cause)) => {
            let error = Error::Write { path: file.clone(), cause };
            console.error(None, &error);
            Case::new(&file, Verdict::Error, error.to_string())
        }
        None => {
            let message = "this golden's preset is gone; `--prune` deletes it";
            console.failure(&format!("FAILED {}: {message}", file.display()));
            console.annotate(&file, 1, message);
            Case::new(&file, Verdict::Failed, message.into())
        }
    };
    files.into_iter().map(settle).collect()
}

/// The shell command that updates one preset's golden, with the options of this run.
fn accepting_command(preset: &Path, arguments: &TestArguments) -> String {
    let preset = if preset.to_string_lossy().starts_with('-') { Path::new(".").join(preset) } else { preset.into() };
    let mut words = vec!["fizgig".into(), "test".into(), preset.to_string_lossy().into_owned(), "--update".into()];
    if arguments.golden != Path::new("tests/golden") {
        words.extend(["--golden".into(), arguments.golden.to_string_lossy().into_owned()]);
    }
    words.extend(arguments.selection.options.to_arguments());
    shlex::try_join(words.iter().map(String::as_str)).expect("arguments and paths hold no NUL")
}
