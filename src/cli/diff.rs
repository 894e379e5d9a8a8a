//! `fizgig diff`.

use fizgig::cli_support::Guard;
use fizgig::{Result, golden};
use serde_json::json;

use super::Status;
use super::args::DiffArguments;
use super::console::Console;
use super::pages::{self, Case, Verdict};

pub fn run(DiffArguments { a, b, tolerance, report }: &DiffArguments, console: &Console) -> Result<Status> {
    let guard = Guard::default().protecting([a, b]);
    report.iter().try_for_each(|folder| pages::check_index(folder, &guard))?;
    let case = match golden::diff(a, b, tolerance.tolerance())? {
        Some(mismatch) => Case::of(b, Verdict::Failed, mismatch, report.is_some()),
        None => Case::new(b, Verdict::Passed, "they match".into()),
    };
    let status = case.verdict.status();
    console.results(|| json!({ "status": case.verdict, "message": case.message, "first_frame": case.first_frame }))?;
    if status == Status::Success {
        console.result(&case.message)
    } else {
        console.failure(&case.message)
    }
    if let Some(folder) = report {
        let page = pages::report(folder, &format!("{} against {}", b.display(), a.display()), &[case], &guard)?;
        console.message(&format!("report: {}", page.display()));
    }
    Ok(status)
}
