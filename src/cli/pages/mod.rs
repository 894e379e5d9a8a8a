//! The pages and XML that commands write. The templates escape all text.

mod exhibit;

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use fizgig::cli_support::Guard;
use fizgig::golden::{Mismatch, Pair};
use fizgig::{Frame, Result};
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

pub use exhibit::{Animation, Exhibit};

use super::Status;
use super::console::printable;

const INDEX: &str = "index.html";
/// Every page has this, so one that lacks it is the user's own.
const MARK: &str = r#"<meta name="generator" content="fizgig">"#;

/// In the order of a report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Failed,
    Error,
    Updated,
    Pruned,
    Passed,
}

impl Verdict {
    /// Each with what a summary calls it.
    pub const ALL: [(Self, &str); 5] = [
        (Self::Passed, "passed"),
        (Self::Failed, "failed"),
        (Self::Error, "with errors"),
        (Self::Updated, "updated"),
        (Self::Pruned, "pruned"),
    ];

    pub fn status(self) -> Status {
        match self {
            Self::Failed => Status::Different,
            Self::Error => Status::Failed,
            _ => Status::Success,
        }
    }
}

/// One result of a test.
#[derive(Serialize)]
pub struct Case {
    pub name: String,
    pub verdict: Verdict,
    pub message: String,
    pub first_frame: Option<u32>,
    /// The command that accepts the change.
    pub accept: Option<String>,
    pub seconds: f64,
    pub frames: Vec<Pictures>,
}

/// One frame on both sides.
#[derive(Serialize)]
pub struct Pictures {
    number: u32,
    expected: Option<Picture>,
    /// `expected` is only a sketch.
    is_coarse: bool,
    actual: Option<Picture>,
    difference: Option<Picture>,
}

#[derive(Serialize)]
struct Picture {
    /// In Base64.
    png: String,
    size: [u32; 2],
}

impl Case {
    pub fn new(name: &Path, verdict: Verdict, message: String) -> Self {
        let (name, message) = (printable(&name.to_string_lossy()), printable(&message));
        Self { name, verdict, message, first_frame: None, accept: None, seconds: 0.0, frames: Vec::new() }
    }

    pub fn of(name: &Path, verdict: Verdict, mismatch: Mismatch, with_pictures: bool) -> Self {
        let picture = |frame: &Frame| Picture { png: BASE64_STANDARD.encode(frame.to_png()), size: frame.size() };
        let encode = |frame: &Option<Frame>| frame.as_ref().map(picture);
        let pictures = |pair: &Pair| Pictures {
            number: pair.number,
            expected: encode(&pair.expected).or_else(|| encode(&pair.sketch)),
            is_coarse: pair.sketch.is_some(),
            actual: encode(&pair.actual),
            difference: encode(&pair.difference()),
        };
        let frames = mismatch.pairs.iter().filter(|_| with_pictures).map(pictures).collect();
        Self { frames, first_frame: mismatch.first_frame, ..Self::new(name, verdict, mismatch.message) }
    }
}

fn render(name: &str, values: minijinja::Value) -> String {
    let templates = [
        ("page.html", include_str!("page.html")),
        ("gallery.html", include_str!("gallery.html")),
        ("report.html", include_str!("report.html")),
        ("preview.html", include_str!("preview.html")),
        ("gallery.js", include_str!("gallery.js")),
        ("junit.xml", include_str!("junit.xml")),
    ];
    let mut environment = Environment::new();
    let added = templates.into_iter().try_for_each(|(name, text)| environment.add_template(name, text));
    added.and_then(|()| environment.get_template(name)?.render(values)).expect("the templates are valid")
}

/// Fails unless a page may be written to `folder`.
pub fn check_index(folder: &Path, guard: &Guard) -> Result<()> {
    guard.check_side_file(&folder.join(INDEX), "page", |old| String::from_utf8_lossy(old).contains(MARK))
}

fn write_index(folder: &Path, page: &str, guard: &Guard) -> Result<PathBuf> {
    check_index(folder, guard)?;
    guard.write(&folder.join(INDEX), page.as_bytes()).map(|()| folder.join(INDEX))
}

pub fn gallery(folder: &Path, exhibits: Vec<Exhibit>, guard: &Guard) -> Result<PathBuf> {
    write_index(folder, &render("gallery.html", context! { exhibits => Serde(exhibits) }), guard)
}

pub fn report(folder: &Path, summary: &str, cases: &[Case], guard: &Guard) -> Result<PathBuf> {
    let mut cases: Vec<_> = cases.iter().collect();
    cases.sort_by_key(|case| case.verdict);
    write_index(folder, &render("report.html", context! { summary, cases => Serde(cases) }), guard)
}

pub fn preview() -> String {
    render("preview.html", context! {})
}

pub fn junit(path: &Path, cases: &[Case], guard: &Guard) -> Result<()> {
    guard.write(path, render("junit.xml", context! { cases => Serde(cases) }).as_bytes())
}
