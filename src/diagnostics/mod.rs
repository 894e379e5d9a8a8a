//! Mistakes in a preset: where they are, what would mend them, and how they are shown.

mod problem;
mod report;
mod spelling;

pub use problem::{At, Problem, Problems, Span, Speller};
pub use report::{Diagnostic, Diagnostics, Source};
pub use spelling::closest;
