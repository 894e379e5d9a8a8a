//! Everything that is printed: results on standard output, and messages on standard error.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use fizgig::{Diagnostics, Effect, Error, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::flags::with_flags;

/// Work that is done sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub struct Console {
    quiet: bool,
    pub json: bool,
    in_github_actions: bool,
    bar: ProgressBar,
}

pub fn write_out(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(bytes)
        .and_then(|()| out.flush())
        .map_err(|cause| Error::Write { path: "standard output".into(), cause })
}

/// "1 preset" or "2 presets".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn error_json(error: &Error) -> Value {
    let mistakes: Vec<_> = if let Error::Preset(mistakes) = error { mistakes.iter().collect() } else { Vec::new() };
    json!({ "message": error.to_string(), "mistakes": mistakes })
}

/// A message in the command line's terms, with nothing left that a terminal would act on. It may quote presets and
/// file names.
pub fn printable(text: &str) -> String {
    with_flags(text).replace(
        |c: char| (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{FFFE}' | '\u{FFFF}'),
        "\u{FFFD}",
    )
}

impl Console {
    pub fn new(quiet: bool, json: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        bar.set_style(
            ProgressStyle::with_template("{bar:36} {pos}/{len} {msg}, {eta} left").expect("the template is valid"),
        );
        Self {
            quiet,
            json,
            in_github_actions: std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true"),
            bar,
        }
    }

    /// Breaks up what GitHub Actions would take for a workflow command.
    fn defused(&self, text: &str) -> String {
        if !self.in_github_actions {
            return text.into();
        }
        let line = |line: &str| if line.trim_start().starts_with("::") { format!("> {line}") } else { line.into() };
        text.replace("##[", "## [").split('\n').map(line).collect::<Vec<_>>().join("\n")
    }

    fn say(&self, line: &str) {
        // There is nowhere left to report that standard error failed.
        let _ = self.bar.suspend(|| writeln!(anstream::stderr(), "{line}"));
    }

    /// A line of the results, unless they are wanted as JSON or not at all.
    pub fn result(&self, line: &str) {
        if !self.quiet {
            self.failure(line);
        }
    }

    /// A line of the results that `--quiet` does not hide.
    pub fn failure(&self, line: &str) {
        if !self.json {
            // A reader that has seen enough, such as `head`, must not stop the work.
            let _ = self.bar.suspend(|| writeln!(std::io::stdout(), "{}", self.defused(&printable(line))));
        }
    }

    pub fn results(&self, results: impl FnOnce() -> Value) -> Result<()> {
        if !self.json {
            return Ok(());
        }
        write_out(with_flags(&format!("{:#}\n", results())).replace("##[", "#\\u0023[").as_bytes())
    }

    pub fn message(&self, line: &str) {
        if !self.quiet {
            self.say(&self.defused(&printable(line)));
        }
    }

    pub fn note(&self, subject: &str, note: &str) {
        self.message(&format!("note: {subject}: {note}"));
    }

    pub fn error(&self, preset: Option<&Path>, error: &Error) {
        if let Error::Preset(mistakes) = error {
            return self.diagnostics("error", mistakes);
        }
        let place = preset
            .filter(|_| !matches!(error, Error::Read { .. } | Error::Import { .. }))
            .map_or(String::new(), |preset| format!("{}: ", preset.display()));
        self.say(&format!("\x1b[1;91merror\x1b[0m: {}", self.defused(&printable(&format!("{place}{error}")))));
        preset.inspect(|preset| self.annotate(preset, 1, &error.to_string()));
    }

    /// Something about `file` that stops nothing.
    pub fn warning(&self, file: &Path, message: &str) {
        if !self.quiet {
            let text = self.defused(&printable(&format!("{}: {message}", file.display())));
            self.say(&format!("\x1b[1;33mwarning\x1b[0m: {text}"));
            self.annotate_as("warning", file, 1, message);
        }
    }

    pub fn warnings(&self, effect: &Effect) {
        if !self.quiet && !effect.warnings().is_empty() {
            self.diagnostics("warning", effect.warnings());
        }
    }

    fn diagnostics(&self, level: &str, diagnostics: &Diagnostics) {
        let plain = diagnostics.to_string();
        let harmless = self.defused(&printable(&plain));
        self.say(&format!(
            "{}\n",
            if harmless == with_flags(&plain) { with_flags(&diagnostics.colored()) } else { harmless }
        ));
        for diagnostic in diagnostics.iter().filter(|_| self.in_github_actions) {
            self.annotate_as(level, Path::new(&diagnostic.file), diagnostic.line, &diagnostic.message);
        }
    }

    /// In GitHub Actions, marks a line of a file as failing.
    pub fn annotate(&self, file: &Path, line: usize, message: &str) {
        self.annotate_as("error", file, line, message);
    }

    fn annotate_as(&self, level: &str, file: &Path, line: usize, message: &str) {
        if self.in_github_actions {
            let escape = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A").replace("##[", "## [");
            let file = escape(&file.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
            self.say(&format!("::{level} file={file},line={line},title=fizgig::{}", escape(message)));
        }
    }

    pub fn progress(&self, done: u64, total: u64, unit: &'static str) {
        if self.bar.elapsed() > PATIENCE {
            self.bar.update(|state| {
                state.set_len(total);
                state.set_pos(done);
            });
            self.bar.set_message(unit);
        }
    }

    pub fn end_progress(&self) {
        self.bar.finish_and_clear();
    }
}
