//! All of a preset's mistakes, shown as a compiler would.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::problem::{MOST_SHOWN, Problem, Span};

/// In bytes. For more, only the place is given.
const LONGEST_SNIPPET: usize = 10_000;

/// One text that a preset is made from: a file, a built-in preset or an option.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: Arc<str>,
    /// What the paths in it are relative to.
    pub folder: PathBuf,
}

impl Source {
    pub fn from_file(path: &Path, text: &str) -> Self {
        let folder = path.parent().unwrap_or(Path::new("")).into();
        Self { name: path.display().to_string(), text: text.into(), folder }
    }

    /// The preset that stands for another engine's file.
    pub fn translated(path: &Path, text: &str) -> Self {
        Self::from_text(&format!("{}, as a preset", path.display()), text)
    }

    pub fn from_text(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), folder: PathBuf::new() }
    }
}

/// Every mistake in a preset, or every warning about one. Displays as a compiler's do.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    sources: Vec<Source>,
    problems: Vec<Problem>,
    level: Level<'static>,
}

/// One mistake in a preset, for tools that show it in their own way.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file, or the option, that holds the mistake.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// What would mend it.
    pub help: Option<String>,
}

impl Diagnostics {
    pub(crate) fn new(sources: Vec<Source>, mut problems: Vec<Problem>) -> Self {
        problems.retain(|problem| !problem.message.is_empty());
        problems.sort();
        problems.dedup();
        Self { sources, problems, level: Level::ERROR }
    }

    pub(crate) fn warnings(sources: Vec<Source>, problems: Vec<Problem>) -> Self {
        Self { level: Level::WARNING, ..Self::new(sources, problems) }
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    /// The mistakes, in the order of their places.
    pub fn iter(&self) -> impl Iterator<Item = Diagnostic> + '_ {
        // Each place is found from the one before.
        let (mut last, mut line, mut column) = (Span::default(), 1, 1);
        self.problems.iter().map(move |Problem { span, message, help }| {
            let source = &self.sources[span.source];
            if span.source != last.source {
                (last.start, line, column) = (0, 1, 1);
            }
            for letter in source.text.get(last.start..span.start).unwrap_or_default().chars() {
                (line, column) = if letter == '\n' { (line + 1, 1) } else { (line, column + 1) };
            }
            last = *span;
            Diagnostic { file: source.name.clone(), line, column, message: message.clone(), help: help.clone() }
        })
    }

    /// The report, coloured with ANSI escape codes.
    pub fn colored(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let reports =
            self.problems.iter().zip(self.iter()).take(MOST_SHOWN).map(|(Problem { span, message, help }, place)| {
                let (text, title) = (&self.sources[span.source].text, self.level.clone().primary_title(message));
                let [start, end] = [span.start, span.end].map(|byte| text.floor_char_boundary(byte));
                // The renderer takes time for all the text that it is given.
                let from = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
                let to = text[end..].find('\n').map_or(text.len(), |newline| end + newline + 1);
                let report = if to - from <= LONGEST_SNIPPET {
                    let snippet = Snippet::source(&text[from..to]).line_start(place.line).path(&place.file);
                    title.element(snippet.annotation(AnnotationKind::Primary.span(start - from..end - from)))
                } else {
                    title.element(Origin::path(&place.file).line(place.line).char_column(place.column))
                };
                renderer.render(&[report.elements(help.iter().map(|help| Level::HELP.message(help)))])
            });
        let hidden = self.problems.len().saturating_sub(MOST_SHOWN);
        let rest = (hidden > 0).then(|| format!("and {hidden} more"));
        reports.chain(rest).collect::<Vec<_>>().join("\n\n")
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}
