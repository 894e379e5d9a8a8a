//! Working through many presets, so that all cores stay busy and one failure stops no other.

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

/// What became of one preset.
pub struct Done<'a, T> {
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
        all["warnings"] = json!(self.warnings);
        own.as_object().into_iter().flatten().for_each(|(key, value)| all[key] = value.clone());
        all
    }
}

/// Protects every file that `presets` name, whichever shard they fall to.
pub fn guard(presets: &[Preset], selection: &Selection) -> Guard {
    let options = selection.effect.options();
    let named = presets.par_iter().flat_map_iter(|preset| named_files(&preset.path, &options));
    Guard::default().protecting(named.collect::<Vec<_>>())
}

fn share<'a>(presets: &'a [Preset], selection: &Selection) -> Vec<&'a Preset> {
    let (shard, shards) = selection.shard;
    presets.iter().skip(shard - 1).step_by(shards).collect()
}

/// Refuses the whole run if `check` finds that a preset of this shard may not write what it would.
pub fn check_writes(
    presets: &[Preset],
    selection: &Selection,
    console: &Console,
    check: impl Fn(&Preset) -> Result<()> + Sync,
) -> Result<()> {
    // Other mistakes stop only their own preset, when its turn comes.
    let refusal = |preset: &Preset| check(preset).err().filter(|error| matches!(error, Error::Write { .. }));
    let refusals: Vec<_> =
        share(presets, selection).into_par_iter().filter_map(|preset| Some((preset, refusal(preset)?))).collect();
    refusals.iter().for_each(|(preset, error)| console.error(Some(&preset.path), error));
    if refusals.is_empty() { Ok(()) } else { Err(Error::Usage("nothing was written".into())) }
}

/// Loads each preset of this shard and hands it to `work`. Errors are printed as they happen.
pub fn run<'a, T: Send>(
    presets: &'a [Preset],
    selection: &Selection,
    guard: &Guard,
    console: &Console,
    work: impl Fn(&Preset, &Effect) -> Result<T> + Sync,
) -> Result<Vec<Done<'a, T>>> {
    let share = share(presets, selection);
    let (next, finished, is_alone) = (AtomicUsize::new(0), AtomicUsize::new(0), share.len() == 1);
    let attempt = |preset: &Preset, warnings: &mut Vec<Diagnostic>| {
        let (mut effect, console) = (Effect::load(&preset.path, &selection.effect.options())?, console.clone());
        console.warnings(&effect);
        warnings.extend(effect.warnings().iter());
        set_guard(&mut effect, guard);
        effect.watch(move |progress| {
            if is_alone {
                console.progress(progress.done.into(), progress.total.into(), "frames");
            }
            unless_interrupted()
        });
        work(preset, &effect)
    };
    let take_turn = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let (preset, start) = (*share.get(index).filter(|_| !is_interrupted())?, Instant::now());
        let mut warnings = Vec::new();
        let outcome = rayon::scope(|_| attempt(preset, &mut warnings));
        outcome.as_ref().err().filter(|_| !is_interrupted()).inspect(|error| console.error(Some(&preset.path), error));
        if !is_alone {
            console.progress(finished.fetch_add(1, Ordering::Relaxed) as u64 + 1, share.len() as u64, "presets");
        }
        Some((index, Done { preset, outcome, warnings, seconds: start.elapsed().as_secs_f64() }))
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
    done.sort_by_key(|(index, _)| *index);
    if is_interrupted() { Err(Error::Interrupted) } else { Ok(done.into_iter().map(|(_, done)| done).collect()) }
}

/// "3 rendered, 1 failed", without what did not happen.
pub fn summary(counts: &[(usize, &str)]) -> String {
    let parts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    if parts.is_empty() { "nothing to do in this shard".into() } else { parts.join(", ") }
}
