//! Mistakes in a preset, and how they are shown.

use std::cell::Cell;
use std::cmp::Reverse;
use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::{Source, Span};

/// More than this are counted but not shown.
const MOST_SHOWN: usize = 100;
/// In bytes. For more, only the place is given.
const LONGEST_SNIPPET: usize = 10_000;

/// No list of choices is longer, and no longer word is taken for a misspelling.
const MOST_CHOICES: usize = 80;
const LONGEST_WORD: usize = 64;

/// Rations suggestions. Each compares a word with every known one, which for many mistakes would be quadratic.
#[derive(Default)]
pub struct Speller {
    asked: Cell<usize>,
}

impl Speller {
    pub fn is_willing(&self) -> bool {
        self.asked.replace(self.asked.get() + 1) < MOST_SHOWN
    }

    pub fn improve(&self, problem: Problem, suggest: impl FnOnce(Problem) -> Problem) -> Problem {
        if self.is_willing() { suggest(problem) } else { problem }
    }
}

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub span: Span,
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
        let all: Vec<_> = known.clone().into_iter().take(MOST_CHOICES + 1).map(|name| format!("`{name}`")).collect();
        if all.is_empty() || all.len() > MOST_CHOICES {
            self.suggest(word, known)
        } else {
            self.help(format!("the choices are {}", all.join(", "))).suggest(word, known)
        }
    }
}

/// The one of `known` that `word` is probably a misspelling of.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = Some(word).filter(|word| word.len() <= LONGEST_WORD)?.to_lowercase();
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
