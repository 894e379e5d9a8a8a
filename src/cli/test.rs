//! `fizgig test`.

use std::path::{Path, PathBuf};

use fizgig::cli_support::{Guard, check_golden_replaceable};
use fizgig::golden::{self, Mismatch};
use fizgig::{Error, Result};
use serde_json::json;

use super::args::TestArguments;
use super::console::Console;
use super::goldens::Goldens;
use super::pages::{self, Case, Verdict};
use super::presets::{self, Found, Preset};
use super::{Status, batch, variants};

pub fn run(arguments: &TestArguments, console: &Console) -> Result<Status> {
    let (goldens, selection) = (Goldens::new(&arguments.golden), &arguments.selection);
    let mut found = presets::find(&selection.presets, &selection.effect.options(), console)?;
    goldens.reclaim(&mut found);
    found.presets = variants::all(&found.presets)?;
    let (presets, golden_of) = (&found.presets, |preset: &Preset| goldens.path_for(preset));
    presets::refuse_collisions(presets.iter().map(|preset| (golden_of(preset), None, preset)))?;
    let guard = guard_writes(presets, &goldens, arguments, console)?;

    let done = batch::run(presets, selection, &guard, console, |preset, effect, _| {
        let mismatch = golden::check(effect, golden_of(preset), &arguments.check.settings())?;
        Ok((case(preset, &golden_of(preset), mismatch, arguments, console), effect.peak_particles()))
    })?;
    let orphans =
        if selection.shard.0 == 1 { untested(&found, &goldens, arguments, &guard, console) } else { Vec::new() };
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
        Err(error) => Case::new(done.preset.title().as_ref(), Verdict::Error, error.to_string()),
    });
    let cases: Vec<_> = cases.chain(orphans).collect();
    let counts =
        Verdict::ALL.map(|(verdict, word)| (cases.iter().filter(|case| case.verdict == verdict).count(), word));
    let summary = batch::summary(&counts);
    arguments.junit.iter().try_for_each(|file| pages::junit(file, &cases, &guard))?;
    if let Some(folder) = &arguments.report {
        console.message(&format!("report: {}", pages::report(folder, &summary, &cases, &guard)?.display()));
    }
    console.message(&summary);
    Ok(cases.iter().map(|case| case.verdict.status()).fold(Status::Success, Status::max))
}

/// The guard for the run, once all that the run would write has passed it.
fn guard_writes(presets: &[Preset], goldens: &Goldens, arguments: &TestArguments, console: &Console) -> Result<Guard> {
    let TestArguments { check, prune, report, junit, selection, .. } = arguments;
    if !check.update && !prune && report.is_none() && junit.is_none() {
        return Ok(Guard::default());
    }
    let guard = batch::guard(presets);
    if let Some(file) = junit {
        guard.protecting(presets.iter().map(|preset| goldens.path_for(preset))).check(file)?;
    }
    report.iter().try_for_each(|folder| pages::check_index(folder, &guard))?;
    if check.update {
        batch::check_writes(presets, selection, console, |preset| {
            check_golden_replaceable(&goldens.path_for(preset), &guard)
        })?;
    }
    Ok(guard)
}

fn case(
    preset: &Preset,
    golden: &Path,
    mismatch: Option<Mismatch>,
    arguments: &TestArguments,
    console: &Console,
) -> Case {
    let title = PathBuf::from(preset.title());
    let Some(mismatch) = mismatch else { return Case::new(&title, Verdict::Passed, String::new()) };
    if arguments.check.update {
        console.result(&format!("updated {}: {}", golden.display(), mismatch.message));
        return Case::of(&title, Verdict::Updated, mismatch, arguments.report.is_some());
    }
    let accept = accepting_command(preset, arguments);
    console.failure(&format!("FAILED {}: {}\n  to accept: {accept}", title.display(), mismatch.message));
    console.annotate(&preset.path, 1, &mismatch.message);
    Case { accept: Some(accept), ..Case::of(&title, Verdict::Failed, mismatch, arguments.report.is_some()) }
}

/// The goldens that no preset was checked against.
fn untested(
    found: &Found,
    goldens: &Goldens,
    arguments: &TestArguments,
    guard: &Guard,
    console: &Console,
) -> Vec<Case> {
    let unreachable = found.refused_links.iter().filter(|link| goldens.mirrors(link)).map(|link| {
        let error = Error::Usage(format!("its goldens were not checked: {}", presets::OUTSIDE));
        console.error(Some(link), &error);
        Case::new(link, Verdict::Error, error.to_string())
    });
    let settle = |file: PathBuf| match arguments.prune.then(|| guard.remove(&file)) {
        Some(Ok(())) => {
            console.result(&format!("pruned {}", file.display()));
            Case::new(&file, Verdict::Pruned, "its preset is gone".into())
        }
        Some(Err(error)) => {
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
    let places = arguments.selection.presets.iter().chain(&found.followed_links);
    goldens.orphans(places, &found.presets).into_iter().map(settle).chain(unreachable).collect()
}

/// The shell command that updates one preset's golden, with the options of this run.
fn accepting_command(Preset { path: preset, options, .. }: &Preset, arguments: &TestArguments) -> String {
    let preset = if preset.to_string_lossy().starts_with('-') { Path::new(".").join(preset) } else { preset.into() };
    // Every shell takes this slash as it is.
    let word = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let mut words = vec!["fizgig".into(), "test".into(), word(&preset), "--update".into()];
    if arguments.golden != Path::new("tests/golden") {
        words.extend(["--golden".into(), word(&arguments.golden)]);
    }
    words.extend(options.to_arguments());
    shlex::try_join(words.iter().map(String::as_str)).expect("arguments and paths hold no NUL")
}
