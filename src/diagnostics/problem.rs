//! One mistake, and where it was written.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, Range};

use super::spelling::closest;

/// More than this are counted but not shown.
pub const MOST_SHOWN: usize = 100;

/// No list of choices is longer.
const MOST_CHOICES: usize = 80;

/// A range of bytes in one of a preset's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub source: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(source: usize, bytes: Range<usize>) -> Self {
        Self { source, start: bytes.start, end: bytes.end }
    }

    pub fn problem(self, message: impl Into<String>) -> Problem {
        Problem::new(self, message)
    }
}

/// A value and where it was written.
#[derive(Clone, Debug, Default)]
pub struct At<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Deref for At<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub span: Span,
    pub(super) message: String,
    pub(super) help: Option<String>,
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

/// Where mistakes are gathered, so that work can go on and find them all.
#[derive(Default)]
pub struct Problems(RefCell<Vec<Problem>>);

impl Problems {
    pub fn report(&self, problem: Problem) {
        self.0.borrow_mut().push(problem);
    }

    /// Reports a failure, and carries on without the value.
    pub fn attempt<T>(&self, outcome: Result<T, Problem>) -> Option<T> {
        outcome.map_err(|problem| self.report(problem)).ok()
    }

    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn into_vec(self) -> Vec<Problem> {
        self.0.into_inner()
    }
}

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
