//! Mistakes in a preset, and how they are shown.

use std::cmp::Reverse;
use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::{Source, Span};

/// More than this are counted but not shown.
const MOST_SHOWN: usize = 100;

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    span: Span,
    message: String,
    help: Option<String>,
}

impl Problem {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    /// Stands for a mistake whose cause has been reported already.
    pub fn reported() -> Self {
        Self::new(Span::default(), "")
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Offers the one of `known` that `word` is probably a misspelling of.
    pub fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, known) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    /// Like [`Self::suggest`], but lists all of `known` if none is close.
    pub fn offer<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> Self {
        let all: Vec<_> = known.clone().into_iter().map(|name| format!("`{name}`")).collect();
        if all.is_empty() {
            self
        } else {
            self.help(format!("the choices are {}", all.join(", "))).suggest(word, known)
        }
    }
}

/// The one of `known` that `word` is probably a misspelling of.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let known: Vec<_> = known.into_iter().filter(|name| name.len().abs_diff(word.len()) <= 8).collect();
    // Of two that are equally far, a dropped letter is the likelier slip.
    let distances =
        known.iter().map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), Reverse(name.len()), *name));
    let misspelt = distances.min().filter(|(distance, _, name)| *distance <= word.len().max(name.len()).div_ceil(3));
    // As in `additive` or `easeOutQuad`.
    let within = known
        .iter()
        .filter(|name| name.len() >= 3 && word.replace(['-', '_'], "").contains(&name.replace(['-', '_'], "")));
    misspelt.map(|(.., name)| name).or(within.copied().max_by_key(|name| name.len()))
}

/// Every mistake in a preset. Displays as a compiler's errors do.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    sources: Vec<Source>,
    problems: Vec<Problem>,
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
        Self { sources, problems }
    }

    /// The mistakes, in the order of their places.
    pub fn iter(&self) -> impl Iterator<Item = Diagnostic> + '_ {
        self.problems.iter().map(|Problem { span, message, help }| {
            let source = &self.sources[span.source];
            let before = source.text.get(..span.start).unwrap_or_default();
            Diagnostic {
                file: source.name.clone(),
                line: before.matches('\n').count() + 1,
                column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
                message: message.clone(),
                help: help.clone(),
            }
        })
    }

    /// The report, coloured with ANSI escape codes.
    pub fn colored(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let reports = self.problems.iter().take(MOST_SHOWN).map(|Problem { span, message, help }| {
            let source = &self.sources[span.source];
            let bytes = span.start.min(source.text.len())..span.end.min(source.text.len());
            let snippet = Snippet::source(&*source.text).path(&*source.name);
            let report =
                Level::ERROR.primary_title(message).element(snippet.annotation(AnnotationKind::Primary.span(bytes)));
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
