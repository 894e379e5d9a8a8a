//! `fizgig render`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Instant;

use fizgig::{Effect, Error, Export, Format, Result};
use serde_json::json;

use super::Status;
use super::args::RenderArguments;
use super::batch::{self, Done};
use super::console::{Console, counted};
use super::pages::{self, Exhibit};
use super::presets::{self, Preset, with_ending};
use super::stamp::{Rendered, Stamp};

enum Destination<'a> {
    StandardOutput,
    File(&'a Path),
    Folder(&'a Path, Format),
}

impl<'a> Destination<'a> {
    fn of(arguments: &'a RenderArguments, presets: &[Preset], console: &Console) -> Result<Self> {
        let (output, export) = (arguments.output.as_path(), &arguments.export);
        let refuse = |why: &str| Err(Error::Usage(why.into()));
        if output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator) {
            let format = export.format.unwrap_or(if export.frame.is_some() { Format::Png } else { Format::Gif });
            let numbered =
                [(Format::Png, '_'), (Format::Sheet, '.')].into_iter().find(|(numbered, _)| *numbered == format);
            presets::refuse_collisions(
                presets.iter().map(|preset| (preset.name.clone(), preset)),
                numbered.map(|(_, separator)| separator),
            )?;
            return Ok(Self::Folder(output, format));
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

    fn render(&self, preset: &Preset, effect: &Effect, arguments: &RenderArguments) -> Result<Rendered> {
        let rendered =
            |files, notes| Rendered { files, notes, peak_particles: effect.peak_particles(), was_up_to_date: false };
        let save =
            |path: &Path, export: &Export| effect.save(path, export).map(|saved| rendered(saved.files, saved.notes));
        match *self {
            Self::StandardOutput => {
                effect.write(unbuffered_stdout()?, &arguments.export).map(|notes| rendered(Vec::new(), notes))
            }
            Self::File(path) => save(path, &arguments.export),
            Self::Folder(folder, format) => {
                let (name, export) = (
                    with_ending(&preset.name, format.extension()),
                    Export { format: Some(format), ..arguments.export.clone() },
                );
                let stamp = Stamp::new(folder, &name, effect, &arguments.selection.options, &export);
                let fresh = || {
                    save(&folder.join(&name), &export).and_then(|rendered| stamp.write(&rendered).map(|()| rendered))
                };
                (!arguments.force).then(|| stamp.up_to_date()).flatten().map_or_else(fresh, Ok)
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
    let (start, presets) = (Instant::now(), presets::find(&arguments.selection.presets)?);
    let destination = Destination::of(arguments, &presets, console)?;
    let done = batch::run(&presets, &arguments.selection, console, |preset, effect| {
        let rendered = destination.render(preset, effect, arguments)?;
        rendered.files.iter().for_each(|file| console.result(&file.to_string_lossy()));
        rendered.notes.iter().for_each(|note| console.message(&format!("note: {}: {note}", preset.path.display())));
        Ok(rendered)
    })?;
    if let (true, Destination::Folder(folder, format)) = (arguments.gallery, destination) {
        let page = pages::gallery(
            folder,
            presets.iter().map(|preset| exhibit(preset, &done, folder, format, arguments)).collect(),
        )?;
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

fn exhibit(
    preset: &Preset,
    done: &[Done<Rendered>],
    folder: &Path,
    format: Format,
    arguments: &RenderArguments,
) -> Exhibit {
    let own = done.binary_search_by(|done| done.preset.name.cmp(&preset.name)).ok().map(|index| &done[index].outcome);
    let files: &[PathBuf] = own.and_then(|outcome| outcome.as_ref().ok()).map_or(&[], |rendered| &rendered.files);
    let shown = files
        .get(if format == Format::Png { files.len() / 2 } else { 0 })
        .and_then(|file| file.strip_prefix(folder).ok());
    Exhibit {
        name: pages::with_slashes(&preset.name),
        file: shown.map_or_else(|| expected_file(preset, format, arguments), pages::with_slashes),
        error: own.and_then(|outcome| outcome.as_ref().err()).map(ToString::to_string),
    }
}

/// The output of a preset that another shard renders, or the first of its frames.
fn expected_file(preset: &Preset, format: Format, arguments: &RenderArguments) -> String {
    let (options, name) = (&arguments.selection.options, pages::with_slashes(&preset.name));
    let is_sequence = format == Format::Png && arguments.export.frame.is_none();
    match is_sequence.then(|| Effect::load(&preset.path, options).map(|effect| effect.frames())) {
        Some(Ok(frames)) if frames.len() > 1 || options.range.is_some() => format!("{name}_{:04}.png", frames.start),
        _ => format!("{name}.{}", format.extension()),
    }
}
