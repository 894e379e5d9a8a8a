//! `fizgig render`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Instant;

use fizgig::cli_support::{Guard, guarded_atlas, planned_files, sheet_on_disk};
use fizgig::{Effect, Error, Format, Result, Saved};
use serde_json::json;

use super::Status;
use super::args::RenderArguments;
use super::batch::{self, Done, Loader};
use super::cache::{CacheEntry, Rendered};
use super::console::{Console, printable};
use super::jobs::{Destination, Job};
use super::pages::{self, Animation, Exhibit};
use super::presets;

impl Job {
    /// The files that it is sure to write. Fails if it may not.
    fn planned_files(&self, guard: &Guard) -> Result<Vec<PathBuf>> {
        match self.format() {
            _ if self.is_pack => guarded_atlas(&self.path, &self.export, guard, false).map(drop),
            Some(Format::Png | Format::Sheet) => {
                return planned_files(&self.as_ref().load()?, &self.path, &self.export, guard);
            }
            _ => guard.check(&self.path),
        }
        .map(|()| vec![self.path.clone()])
    }

    /// `first` is its first member. The others are loaded one at a time.
    fn render(&self, first: &Effect, loader: &Loader) -> Result<Rendered> {
        let rendered = |Saved { files, notes, .. }, peak_particles| Rendered {
            files,
            notes,
            peak_particles,
            was_up_to_date: false,
        };
        if !self.is_pack {
            return first.save(&self.path, &self.export).map(|saved| rendered(saved, first.peak_particles()));
        }
        let (mut atlas, mut peak) = (guarded_atlas(&self.path, &self.export, loader.guard, self.is_atlas())?, 0);
        for (nth, (member, name)) in self.members.iter().zip(self.animation_names()).enumerate() {
            let later = (nth > 0).then(|| loader.load(member)).transpose()?;
            let effect = later.as_ref().unwrap_or(first);
            atlas.add(&name, effect)?;
            peak = effect.peak_particles().max(peak);
        }
        atlas.save().map(|saved| rendered(saved, peak))
    }

    /// Like [`Self::render`], unless its files in `folder` are up to date and that may be trusted.
    fn render_in(&self, folder: &Path, first: &Effect, loader: &Loader, is_forced: bool) -> Result<Rendered> {
        let digests = |effect: &Effect| effect.inputs().iter().map(|input| input.digest).collect::<Vec<_>>();
        let later = self.members[1..].iter().map(|member| member.load().map(|effect| digests(&effect)));
        let inputs: Vec<_> = [Ok(digests(first))].into_iter().chain(later).collect::<Result<_>>()?;
        let name = self.path.strip_prefix(folder).unwrap_or(&self.path);
        let entry = CacheEntry::new(folder, name, &inputs.concat(), &self.as_ref().options, &self.export);
        if let Some(rendered) = (!is_forced).then(|| entry.up_to_date()).flatten() {
            return Ok(rendered);
        }
        let rendered = self.render(first, loader)?;
        entry.write(&rendered, loader.guard).map(|()| rendered)
    }

    /// `outcome` is absent if another shard renders it.
    fn exhibit(&self, folder: &Path, outcome: Option<&Result<Rendered>>) -> Exhibit {
        let files = match outcome {
            Some(Ok(rendered)) => Some(rendered.files.clone()),
            Some(Err(_)) => None,
            None => self.planned_files(&Guard::default()).ok(),
        };
        let mut files = files.unwrap_or_else(|| vec![self.path.clone()]);
        if let (None, Some(Format::Sheet)) = (outcome, self.format()) {
            files = sheet_on_disk(&self.path, self.export.sheet.godot).unwrap_or(files);
        }
        let animations = match self.format() {
            // A browser would drop the light of premultiplied pixels.
            _ if self.export.premultiplied => None,
            Some(Format::Sheet) => {
                files.iter().find(|file| Format::of(file).is_none()).and_then(|file| Animation::of_sheet(file))
            }
            Some(Format::Png) if files.len() > 1 => self.as_ref().load().ok().map(|effect| {
                let size = image::image_dimensions(&files[0]).map_or(effect.size(), Into::into);
                vec![Animation::of_files(&effect, size, files.len())]
            }),
            _ => None,
        };
        let error = outcome.and_then(|outcome| outcome.as_ref().err()).map(|error| printable(&error.to_string()));
        Exhibit::new(&self.name, folder, &files, animations).failed(error)
    }
}

/// The standard library's own handle searches all that it is given for a line's end.
fn unbuffered_stdout() -> Result<std::fs::File> {
    if std::io::stdout().is_terminal() {
        return Err(Error::Usage("standard output is a terminal; pipe it into a program or a file".into()));
    }
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&std::io::stdout()).try_clone_to_owned();
    handle.map(Into::into).map_err(|cause| Error::Write { path: "standard output".into(), cause })
}

pub fn run(arguments: &RenderArguments, console: &Console) -> Result<Status> {
    let (start, selection) = (Instant::now(), &arguments.selection);
    let presets = presets::find(&selection.presets, &selection.effect.options(), console)?.presets;
    let destination = Destination::of(arguments, console)?;
    let jobs = destination.jobs(&presets, &arguments.flags.export())?;
    let guard = batch::guard(jobs.iter().flat_map(|job| &job.members));
    if let (true, Destination::Folder(folder)) = (arguments.gallery, destination) {
        pages::check_index(folder, &guard)?;
    }
    // Saving checks an output's own files first, which for one output is all.
    if jobs.len() > 1 {
        batch::check_writes(&jobs, selection, console, |job| job.planned_files(&guard).map(drop))?;
    }

    let done = batch::run(&jobs, selection, &guard, console, |job, effect, loader| {
        let rendered = match destination {
            Destination::Folder(folder) => job.render_in(folder, effect, loader, arguments.force)?,
            Destination::File(_) => job.render(effect, loader)?,
            Destination::StandardOutput => {
                let notes = effect.write(unbuffered_stdout()?, &job.export)?;
                Rendered { files: Vec::new(), notes, peak_particles: effect.peak_particles(), was_up_to_date: false }
            }
        };
        let subject = if job.is_atlas() { job.path.display().to_string() } else { job.as_ref().title() };
        rendered.files.iter().for_each(|file| console.result(&file.to_string_lossy()));
        rendered.notes.iter().for_each(|note| console.note(&subject, note));
        Ok(rendered)
    })?;
    if let (true, Destination::Folder(folder)) = (arguments.gallery, destination) {
        let outcome =
            |nth: usize| done.binary_search_by_key(&nth, |done| done.place).ok().map(|own| &done[own].outcome);
        let exhibits = jobs.iter().enumerate().map(|(nth, job)| job.exhibit(folder, outcome(nth))).collect();
        console.result(&pages::gallery(folder, exhibits, &guard)?.to_string_lossy());
    }
    report(&done, &jobs, start, console)
}

fn report(done: &[Done<Rendered>], jobs: &[Job], start: Instant, console: &Console) -> Result<Status> {
    let describe = |done: &Done<Rendered>| {
        let mut all = done.to_json(|rendered| {
            let outputs: Vec<_> = rendered.files.iter().map(|file| file.to_string_lossy()).collect();
            let status = if rendered.was_up_to_date { "up-to-date" } else { "rendered" };
            json!({ "status": status, "outputs": outputs, "peak_particles": rendered.peak_particles, "notes": rendered.notes })
        });
        if let job @ Job { members, is_pack: true, .. } = &jobs[done.place] {
            all["effects"] = job.animation_names().collect();
            all["variant"] = json!(members[0].options.variant.as_ref().filter(|_| members.len() == 1));
        }
        all
    };
    console.results(|| json!({ "presets": done.iter().map(describe).collect::<Vec<_>>() }))?;
    let failed = done.iter().filter(|done| done.outcome.is_err()).count();
    let skipped =
        done.iter().filter(|done| done.outcome.as_ref().is_ok_and(|rendered| rendered.was_up_to_date)).count();
    if jobs.len() > 1 || failed == 0 {
        let counts = [(done.len() - failed - skipped, "rendered"), (skipped, "up to date"), (failed, "failed")];
        console.message(&format!("{} in {:.2} s", batch::summary(&counts), start.elapsed().as_secs_f64()));
    }
    Ok(if failed == 0 { Status::Success } else { Status::Failed })
}
