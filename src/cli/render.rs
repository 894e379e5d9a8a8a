//! `fizgig render`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Instant;

use fizgig::cli_support::{Guard, planned_files};
use fizgig::{Effect, Error, Export, Format, Result};
use serde_json::json;

use super::Status;
use super::args::RenderArguments;
use super::batch::{self, Done};
use super::cache::{CacheEntry, Rendered};
use super::console::{Console, counted, printable};
use super::pages::{self, Exhibit};
use super::presets::{self, Preset, with_ending};

enum Destination<'a> {
    StandardOutput,
    File(&'a Path),
    Folder(Folder<'a>),
}

/// A folder that gets one result for each preset.
struct Folder<'a> {
    path: &'a Path,
    format: Format,
    export: Export,
    options: fizgig::Options,
}

impl Folder<'_> {
    /// The name of a preset's result, from the folder.
    fn name_for(&self, preset: &Preset) -> PathBuf {
        with_ending(&preset.name, self.format.extension())
    }

    /// The files that `preset` will write. Fails if it may not.
    fn planned_files(&self, preset: &Preset, guard: &Guard) -> Result<Vec<PathBuf>> {
        let path = self.path.join(self.name_for(preset));
        if !matches!(self.format, Format::Png | Format::Sheet) {
            return guard.check(&path).map(|()| vec![path]);
        }
        planned_files(&Effect::load(&preset.path, &self.options)?, &path, &self.export, guard)
    }

    fn exhibit(&self, preset: &Preset, done: &[Done<Rendered>]) -> Exhibit {
        let own =
            done.binary_search_by(|done| done.preset.name.cmp(&preset.name)).ok().map(|index| &done[index].outcome);
        let shown = match own {
            Some(Ok(rendered)) if self.format == Format::Png => rendered.files.get(rendered.files.len() / 2).cloned(),
            // Another shard renders it.
            None if self.format == Format::Png => {
                self.planned_files(preset, &Guard::default()).ok().and_then(|files| files.into_iter().next())
            }
            _ => None,
        };
        let shown = shown.and_then(|file| Some(file.strip_prefix(self.path).ok()?.to_owned()));
        Exhibit {
            name: pages::with_slashes(&preset.name),
            file: pages::with_slashes(&shown.unwrap_or_else(|| self.name_for(preset))),
            error: own.and_then(|outcome| outcome.as_ref().err()).map(|error| printable(&error.to_string())),
        }
    }
}

impl<'a> Destination<'a> {
    fn of(arguments: &'a RenderArguments, presets: &[Preset], console: &Console) -> Result<Self> {
        let (output, export) = (arguments.output.as_path(), arguments.flags.export());
        let refuse = |why: &str| Err(Error::Usage(why.into()));
        if output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator) {
            let format = export.format.unwrap_or(if export.frame.is_some() { Format::Png } else { Format::Gif });
            presets::refuse_collisions(presets.iter().map(|preset| (preset.name.clone(), preset)), Some(format))?;
            let export = Export { format: Some(format), literal_name: true, ..export };
            return Ok(Self::Folder(Folder {
                path: output,
                format,
                export,
                options: arguments.selection.effect.options(),
            }));
        }
        match output.as_os_str() == "-" {
            _ if presets.len() > 1 => refuse(&format!(
                "{} cannot go to one file; give `-o` a folder, ending in /",
                counted(presets.len(), "preset")
            )),
            _ if arguments.gallery => refuse("`--gallery` needs a folder for `-o`, ending in /"),
            true if console.json => refuse("`--json` and `-o -` cannot both have standard output"),
            true if std::io::stdout().is_terminal() => {
                refuse("standard output is a terminal; pipe it into a program or a file")
            }
            true => Ok(Self::StandardOutput),
            false => Ok(Self::File(output)),
        }
    }

    fn render(&self, preset: &Preset, effect: &Effect, arguments: &RenderArguments, guard: &Guard) -> Result<Rendered> {
        let rendered =
            |files, notes| Rendered { files, notes, peak_particles: effect.peak_particles(), was_up_to_date: false };
        let save =
            |path: &Path, export: &Export| effect.save(path, export).map(|saved| rendered(saved.files, saved.notes));
        match self {
            Self::StandardOutput => {
                effect.write(unbuffered_stdout()?, &arguments.flags.export()).map(|notes| rendered(Vec::new(), notes))
            }
            Self::File(path) => save(path, &arguments.flags.export()),
            Self::Folder(folder) => {
                let name = folder.name_for(preset);
                let entry = CacheEntry::new(folder.path, &name, effect, &folder.options, &folder.export);
                if !arguments.force
                    && let Some(rendered) = entry.up_to_date()
                {
                    return Ok(rendered);
                }
                let rendered = save(&folder.path.join(&name), &folder.export)?;
                entry.write(&rendered, guard).map(|()| rendered)
            }
        }
    }
}

/// The standard library's own handle searches all that it is given for a line's end.
fn unbuffered_stdout() -> Result<std::fs::File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&std::io::stdout()).try_clone_to_owned();
    handle.map(Into::into).map_err(|cause| Error::Write { path: "standard output".into(), cause })
}

pub fn run(arguments: &RenderArguments, console: &Console) -> Result<Status> {
    let (start, selection) = (Instant::now(), &arguments.selection);
    let presets = presets::find(&selection.presets, &selection.effect.options(), console)?.presets;
    let destination = Destination::of(arguments, &presets, console)?;
    let guard = batch::guard(&presets, selection);
    if let Destination::Folder(folder) = &destination {
        if arguments.gallery {
            pages::check_index(folder.path, &guard)?;
        }
        // Saving checks a preset's own files first, which for one preset is all.
        if presets.len() > 1 {
            batch::check_writes(&presets, selection, console, |preset| folder.planned_files(preset, &guard).map(drop))?;
        }
    }

    let done = batch::run(&presets, selection, &guard, console, |preset, effect| {
        let rendered = destination.render(preset, effect, arguments, &guard)?;
        rendered.files.iter().for_each(|file| console.result(&file.to_string_lossy()));
        rendered.notes.iter().for_each(|note| console.message(&format!("note: {}: {note}", preset.path.display())));
        Ok(rendered)
    })?;
    if let (true, Destination::Folder(folder)) = (arguments.gallery, destination) {
        let exhibits = presets.iter().map(|preset| folder.exhibit(preset, &done)).collect();
        let page = pages::gallery(folder.path, exhibits, &guard)?;
        console.result(&page.to_string_lossy());
    }

    let describe = |rendered: &Rendered| {
        let outputs: Vec<_> = rendered.files.iter().map(|file| file.to_string_lossy()).collect();
        let status = if rendered.was_up_to_date { "up-to-date" } else { "rendered" };
        json!({ "status": status, "outputs": outputs, "peak_particles": rendered.peak_particles, "notes": rendered.notes })
    };
    console.results(|| json!({ "presets": done.iter().map(|done| done.to_json(describe)).collect::<Vec<_>>() }))?;
    let failed = done.iter().filter(|done| done.outcome.is_err()).count();
    let skipped =
        done.iter().filter(|done| done.outcome.as_ref().is_ok_and(|rendered| rendered.was_up_to_date)).count();
    if presets.len() > 1 || failed == 0 {
        let counts = [(done.len() - failed - skipped, "rendered"), (skipped, "up to date"), (failed, "failed")];
        console.message(&format!("{} in {:.2} s", batch::summary(&counts), start.elapsed().as_secs_f64()));
    }
    Ok(if failed == 0 { Status::Success } else { Status::Failed })
}
