//! A preset's sources, parsed and joined by `extends`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use toml::de::DeTable;

use super::files::Files;
use super::merge::merge;
use super::node::{Node, Table};
use super::syntax::syntax_problem;
use super::{files, gallery};
use crate::diagnostics::{At, Diagnostics, Problem, Source, Span};
use crate::disk::decode_text;
use crate::error::Error;
use crate::limits;

/// The keys at the top of a preset.
pub const TOP_LEVEL_KEYS: [&str; 8] = ["extends", "vars", "canvas", "layer", "post", "camera", "variants", "export"];

/// Everything gathered while a preset loads.
pub struct Document {
    pub sources: Vec<Source>,
    pub files: Files,
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// The sources that are extended or included.
    borrowed: HashSet<usize>,
    /// Of all the presets' texts.
    text_bytes: u64,
    /// How many have come of variables and of `like`.
    pub(super) values: usize,
}

impl Document {
    pub fn new(files: Files) -> Self {
        Self {
            sources: Vec::new(),
            files,
            problems: Vec::new(),
            warnings: Vec::new(),
            borrowed: HashSet::new(),
            text_bytes: 0,
            values: 0,
        }
    }

    /// Whether it has been refused for its size.
    pub fn is_over_limit(&self) -> bool {
        self.text_bytes > limits::TEXT_BYTES || self.values > limits::VALUES && !self.problems.is_empty()
    }

    /// Counts a copy of `node` that is asked for at `span`. Returns whether it is within the limit.
    pub fn count_values(&mut self, node: &Node, span: Span) -> bool {
        if self.is_over_limit() {
            return false;
        }
        self.values += node.weight();
        if self.values > limits::VALUES {
            self.problems.push(
                span.problem(format!(
                    "with `like` filled in, the preset passes the limit of {} values",
                    limits::VALUES
                )),
            );
        }
        !self.is_over_limit()
    }

    /// Fails with every problem so far, if there is any.
    pub fn verdict(&self) -> Result<(), Error> {
        if self.problems.is_empty() {
            Ok(())
        } else {
            Err(Error::Preset(Diagnostics::new(self.sources.clone(), self.problems.clone())))
        }
    }

    /// The warnings so far, and `more`. Those about a base are left out, since the user cannot take its keys away.
    pub fn warnings(&self, more: Vec<Problem>) -> Diagnostics {
        let is_own = |warning: &Problem| !self.borrowed.contains(&warning.span.source);
        Diagnostics::warnings(self.sources.clone(), self.warnings.iter().cloned().chain(more).filter(is_own).collect())
    }

    /// Reads the file that `name` names, relative to the source in which it is written.
    fn read_file(&mut self, name: &At<String>) -> Result<Arc<[u8]>, Problem> {
        self.files.read_named(&self.sources, name)
    }

    /// Parses `source` and merges it over whatever it extends. `lineage` holds the presets that extend it.
    pub fn include(&mut self, source: Source, lineage: &mut Vec<PathBuf>) -> Table {
        let (index, text) = (self.sources.len(), source.text.clone());
        self.text_bytes += text.len() as u64;
        if self.text_bytes > limits::TEXT_BYTES {
            let message = format!("the preset's text passes the limit of {} bytes", limits::TEXT_BYTES);
            self.sources.push(Source { text: "".into(), ..source });
            self.problems.push(Span::new(index, 0..0).problem(message));
            return Table::default();
        }
        self.sources.push(source);
        self.borrowed.extend((index > 0).then_some(index));
        let (parsed, errors) = DeTable::parse_recoverable(&text);
        // The first error leaves the parser lost, so any others are likely its echoes.
        let first = errors
            .iter()
            .map(|error| (error.span().unwrap_or(0..0), error.message()))
            .min_by_key(|(bytes, _)| bytes.start);
        self.problems.extend(first.map(|(bytes, message)| syntax_problem(&text, Span::new(index, bytes), message)));

        let mut table = Table::from_toml(parsed.get_ref(), index, &mut self.problems);
        let Some(extends) = table.remove("extends") else { return table };
        match self.base(&extends, lineage) {
            Ok(source) => {
                let mut base = self.include(source, lineage);
                let mistakes = self.problems.len();
                merge(&mut base, table, &mut self.problems);
                // Names may be missing only because their text could not be read.
                self.problems.truncate(if mistakes > 0 { mistakes } else { usize::MAX });
                base
            }
            Err(problem) => {
                self.problems.push(problem);
                table
            }
        }
    }

    /// The `.toml` file or the built-in preset that `name` names, after what tells it from any other.
    pub fn find_preset(&mut self, name: &At<String>) -> Result<(PathBuf, Source), Problem> {
        if name.to_lowercase().ends_with(".toml") {
            let bytes = self.read_file(name)?;
            let path = files::locate(&self.sources[name.span.source].folder, name);
            return Ok((
                crate::disk::real_path(&path).unwrap_or_else(|_| path.clone()),
                Source::from_file(&path, &decode_text(&bytes)),
            ));
        }
        let At { value: name, span } = name;
        let unknown = || span.problem(format!("no built-in preset is named `{name}`")).offer(name, gallery::names());
        let is_file = || files::locate(&self.sources[span.source].folder, &format!("{name}.toml")).is_file();
        let unknown = || if is_file() { unknown().help(format!("did you mean `{name}.toml`?")) } else { unknown() };
        Ok((name.into(), Source::from_text(name, gallery::find(name).ok_or_else(unknown)?.text)))
    }

    fn base(&mut self, extends: &Node, lineage: &mut Vec<PathBuf>) -> Result<Source, Problem> {
        let name = extends.text().ok_or_else(|| extends.expected("a `.toml` file or the name of a built-in preset"))?;
        let (identity, source) = self.find_preset(&At { value: name.into(), span: extends.span })?;
        if lineage.contains(&identity) {
            return Err(extends.span.problem(format!("a cycle of `extends`: `{name}` is already being extended")));
        }
        if lineage.len() > limits::NESTING {
            return Err(extends
                .span
                .problem(format!("`extends` is nested deeper than the limit of {}", limits::NESTING)));
        }
        lineage.push(identity);
        Ok(source)
    }
}
