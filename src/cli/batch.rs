//! Working through many presets, so that all cores stay busy and one failure stops no other.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use fizgig::cli_support::{Guard, named_files, set_guard};
use fizgig::{Diagnostic, Effect, Error, Result};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::args::Selection;
use super::console::{Console, error_json};
use super::interrupt::{is_interrupted, unless_interrupted};
use super::presets::Preset;

/// What became of one task.
pub struct Done<'a, T> {
    /// Among the tasks of all shards.
    pub place: usize,
    pub preset: &'a Preset,
    pub outcome: Result<T>,
    pub seconds: f64,
    warnings: Vec<Diagnostic>,
}

impl<T> Done<'_, T> {
    /// The fields that every command reports, and those that `describe` gives for a success.
    pub fn to_json(&self, describe: impl FnOnce(&T) -> Value) -> Value {
        let mut all =
            json!({ "preset": self.preset.path.to_string_lossy(), "seconds": (self.seconds * 1e4).round() / 1e4 });
        let own = self
            .outcome
            .as_ref()
            .map_or_else(|error| json!({ "status": "error", "error": error_json(error) }), describe);
        all["variant"] = json!(self.preset.options.variant);
        all["warnings"] = json!(self.warnings);
        own.as_object().into_iter().flatten().for_each(|(key, value)| all[key] = value.clone());
        all
    }
}

/// Protects every file that `presets` name, whichever shard they fall to.
pub fn guard<'a>(presets: impl IntoIterator<Item = &'a Preset>) -> Guard {
    // What one variant's text names, that of any other does too.
    let mut seen = HashSet::new();
    let distinct: Vec<_> =
        presets.into_iter().filter(|preset| seen.insert((&preset.path, &preset.options.set))).collect();
    let named = distinct.par_iter().flat_map_iter(|preset| named_files(&preset.path, &preset.options));
    Guard::default().protecting(named.collect::<Vec<_>>())
}

/// The tasks of this shard, each with its place among all.
fn share<'a, J>(tasks: &'a [J], selection: &Selection) -> Vec<(usize, &'a J)> {
    let (shard, shards) = selection.shard;
    tasks.iter().enumerate().skip(shard - 1).step_by(shards).collect()
}

/// Refuses the whole run if `check` finds that a task of this shard may not write what it would.
pub fn check_writes<J: AsRef<Preset> + Sync>(
    tasks: &[J],
    selection: &Selection,
    console: &Console,
    check: impl Fn(&J) -> Result<()> + Sync,
) -> Result<()> {
    // Other mistakes stop only their own task, when its turn comes.
    let refusal = |task: &J| check(task).err().filter(|error| matches!(error, Error::Write { .. }));
    let refusals: Vec<_> =
        share(tasks, selection).into_par_iter().filter_map(|(_, task)| Some((task, refusal(task)?))).collect();
    refusals.iter().for_each(|(task, error)| console.error(Some(&task.as_ref().path), error));
    if refusals.is_empty() { Ok(()) } else { Err(Error::Usage("nothing was written".into())) }
}

/// Loads effects that are guarded, show their progress and can be interrupted.
pub struct Loader<'a> {
    pub guard: &'a Guard,
    console: &'a Console,
    /// No other task's progress competes for the bar.
    is_alone: bool,
    /// What has been said of presets. Their variants would each say it again.
    said: Mutex<HashSet<String>>,
}

impl Loader<'_> {
    pub fn load(&self, preset: &Preset) -> Result<Effect> {
        let (mut effect, console, is_alone) = (preset.load()?, self.console.clone(), self.is_alone);
        if !effect.warnings().is_empty() && self.is_news(preset, effect.warnings()) {
            console.warnings(&effect);
        }
        effect
            .notes()
            .iter()
            .filter(|note| self.is_news(preset, note))
            .for_each(|note| console.note(&preset.title(), note));
        set_guard(&mut effect, self.guard);
        effect.watch(move |progress| {
            if is_alone {
                console.progress(progress.done.into(), progress.total.into(), "frames");
            }
            unless_interrupted()
        });
        Ok(effect)
    }

    fn is_news(&self, preset: &Preset, message: &impl std::fmt::Display) -> bool {
        self.said.lock().expect("adding to a set does not panic").insert(format!("{:?} {message}", preset.path))
    }
}

/// Loads the preset of each task of this shard and hands it to `work`. Errors are printed as they happen.
pub fn run<'a, J: AsRef<Preset> + Sync, T: Send>(
    tasks: &'a [J],
    selection: &Selection,
    guard: &Guard,
    console: &Console,
    work: impl Fn(&J, &Effect, &Loader) -> Result<T> + Sync,
) -> Result<Vec<Done<'a, T>>> {
    let share = share(tasks, selection);
    let (next, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let loader = Loader { guard, console, is_alone: share.len() == 1, said: Mutex::default() };
    let take_turn = || {
        let (place, task) = *share.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| !is_interrupted())?;
        let (preset, start, mut warnings) = (task.as_ref(), Instant::now(), Vec::new());
        let outcome = rayon::scope(|_| {
            let effect = loader.load(preset)?;
            warnings.extend(effect.warnings().iter());
            work(task, &effect, &loader)
        });
        let error = outcome.as_ref().err().filter(|error| !is_interrupted() && loader.is_news(preset, error));
        error.inspect(|error| console.error(Some(&preset.path), error));
        if !loader.is_alone {
            console.progress(finished.fetch_add(1, Ordering::Relaxed) as u64 + 1, share.len() as u64, "presets");
        }
        Some(Done { place, preset, outcome, warnings, seconds: start.elapsed().as_secs_f64() })
    };
    // These threads only wait for the pool. They bound how many presets are open at once, and one
    // more than the pool has leaves no gap between presets.
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let turns = || std::iter::from_fn(take_turn).collect::<Vec<_>>();
        let others: Vec<_> =
            (1..(rayon::current_num_threads() + 1).min(share.len())).map(|_| scope.spawn(turns)).collect();
        let own = turns();
        others
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain(own)
            .collect()
    });
    console.end_progress();
    done.sort_by_key(|done| done.place);
    if is_interrupted() { Err(Error::Interrupted) } else { Ok(done) }
}

/// "3 rendered, 1 failed", without what did not happen.
pub fn summary(counts: &[(usize, &str)]) -> String {
    let parts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    if parts.is_empty() { "nothing to do in this shard".into() } else { parts.join(", ") }
}
