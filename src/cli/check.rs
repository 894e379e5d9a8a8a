//! `fizgig check`.

use fizgig::Result;
use fizgig::cli_support::Guard;
use serde_json::json;

use super::args::Selection;
use super::console::Console;
use super::{Status, batch, presets, variants};

pub fn run(selection: &Selection, console: &Console) -> Result<Status> {
    let presets = variants::all(&presets::find(&selection.presets, &selection.effect.options(), console)?.presets)?;
    let done = batch::run(&presets, selection, &Guard::default(), console, |_, _, _| Ok(()))?;
    let results = done.iter().map(|done| done.to_json(|()| json!({ "status": "valid" })));
    console.results(|| json!({ "presets": results.collect::<Vec<_>>() }))?;
    let failed = done.iter().filter(|done| done.outcome.is_err()).count();
    console.message(&batch::summary(&[(done.len() - failed, "valid"), (failed, "with mistakes")]));
    Ok(if failed == 0 { Status::Success } else { Status::Failed })
}
