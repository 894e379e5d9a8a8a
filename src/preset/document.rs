//! A preset's sources, parsed and joined by `extends`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::DeTable;
use toml_parser::lexer::TokenKind;

use super::files::{self, Files};
use super::node::{Table, Value};
use super::{At, Diagnostics, Node, Problem, Span, Speller, gallery};
use crate::{Error, limits};

/// One text that a preset is made from: a file, a built-in preset or an option.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: Arc<str>,
    /// What the paths in it are relative to.
    pub folder: PathBuf,
}

impl Source {
    pub fn from_file(path: &Path, bytes: &[u8]) -> Self {
        let folder = path.parent().unwrap_or(Path::new("")).into();
        Self { name: path.display().to_string(), text: files::decode(bytes).into(), folder }
    }

    /// The preset that stands for another engine's file.
    pub fn translated(path: &Path, text: &str) -> Self {
        Self::from_text(&format!("{}, as a preset", path.display()), text)
    }

    pub fn from_text(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), folder: PathBuf::new() }
    }
}

/// Everything gathered while a preset loads.
pub struct Document {
    pub sources: Vec<Source>,
    pub files: Files,
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// How many of the sources are files or built-in presets. Options follow them.
    included: usize,
}

impl Document {
    pub fn new(files: Files) -> Self {
        Self { sources: Vec::new(), files, problems: Vec::new(), warnings: Vec::new(), included: 0 }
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
        let is_own = |warning: &Problem| !(1..self.included).contains(&warning.span.source);
        Diagnostics::warnings(self.sources.clone(), self.warnings.iter().cloned().chain(more).filter(is_own).collect())
    }

    /// Reads the file that `name` names, relative to the source in which it is written.
    pub fn read_file(&mut self, name: &At<String>) -> Result<Arc<[u8]>, Problem> {
        self.files.read(&self.sources[name.span.source].folder, name).map_err(|message| name.span.problem(message))
    }

    /// Parses `source` and merges it over whatever it extends. `lineage` holds the presets that extend it.
    pub fn include(&mut self, source: Source, lineage: &mut Vec<PathBuf>) -> Table {
        let (index, text) = (self.sources.len(), source.text.clone());
        if self.sources.iter().map(|source| source.text.len()).sum::<usize>() + text.len() > limits::TEXT_BYTES as usize
        {
            let message = format!("the preset's text passes the limit of {} bytes", limits::TEXT_BYTES);
            self.sources.push(Source { text: "".into(), ..source });
            self.problems.push(Span::new(index, 0..0).problem(message));
            return Table::default();
        }
        self.sources.push(source);
        self.included = self.sources.len();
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
                self.merge(&mut base, table);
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

    fn base(&mut self, extends: &Node, lineage: &mut Vec<PathBuf>) -> Result<Source, Problem> {
        let name = extends.text().ok_or_else(|| extends.expected("a `.toml` file or the name of a built-in preset"))?;
        let (identity, source) = if name.to_lowercase().ends_with(".toml") {
            let bytes = self.read_file(&At { value: name.into(), span: extends.span })?;
            let path = files::locate(&self.sources[extends.span.source].folder, name);
            (path.canonicalize().unwrap_or_default(), Source::from_file(&path, &bytes))
        } else {
            let unknown =
                || extends.span.problem(format!("no built-in preset is named `{name}`")).offer(name, gallery::names());
            let is_file = files::locate(&self.sources[extends.span.source].folder, &format!("{name}.toml")).is_file();
            let unknown = || if is_file { unknown().help(format!("did you mean `{name}.toml`?")) } else { unknown() };
            (name.into(), Source::from_text(name, gallery::find(name).ok_or_else(unknown)?.text))
        };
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

    fn merge(&mut self, base: &mut Table, over: Table) {
        merge_tables(base, over, &["vars", "canvas", "layer"], |key, old, new| match (old, new) {
            (Value::Table(old), Value::Table(new)) if key != "layer" => {
                new.keys().filter(|_| key == "canvas").for_each(|key| drop_rival(old, key));
                old.extend(new);
                None
            }
            (Value::List(old), Value::List(new)) if key == "layer" => {
                self.merge_layers(old, new);
                None
            }
            (_, new) => Some(new),
        });
    }

    fn merge_layers(&mut self, layers: &mut Vec<Node>, over: Vec<Node>) {
        let named =
            layers.iter().enumerate().rev().filter_map(|(index, layer)| Some((layer_name(layer)?.to_owned(), index)));
        let (inherited, speller): (HashMap<_, _>, _) = (named.collect(), Speller::default());
        for layer in over {
            let name = layer_name(&layer);
            let same = name.and_then(|name| inherited.get(name).copied());
            if let (None, Some(name), None) = (same, name, layer.get("type")) {
                let message = format!("no inherited layer is named `{name}`, and a new layer needs a `type`");
                let problem = layer.get("name").unwrap_or(&layer).span.problem(message);
                self.problems.push(
                    speller.improve(problem, |problem| problem.offer(name, layers.iter().filter_map(layer_name))),
                );
                continue;
            }
            match (same.map(|index| &mut layers[index].value), layer.value) {
                (Some(Value::Table(old)), Value::Table(new)) => merge_layer(old, new),
                (_, value) => layers.push(Node { value, span: layer.span }),
            }
        }
    }
}

/// Puts the keys of `over` into `base`. For those that are `nested`, `merge` may fold the new value into the old, or
/// else give it back.
fn merge_tables(
    base: &mut Table,
    over: Table,
    nested: &[&str],
    mut merge: impl FnMut(&str, &mut Value, Value) -> Option<Value>,
) {
    let replacements = over.0.into_iter().filter_map(|(key, Node { value, span })| {
        let value = match nested.contains(&key.as_str()).then(|| base.get_mut(&key)).flatten() {
            Some(old) => merge(&key, &mut old.value, value)?,
            None => value,
        };
        Some((key, Node { value, span }))
    });
    let replacements = Table(replacements.collect());
    base.extend(replacements);
}

pub fn layer_name(layer: &Node) -> Option<&str> {
    layer.get("name")?.text()
}

/// `frames` and `duration` say the same thing, so a new one replaces the other in `canvas`.
pub fn drop_rival(canvas: &mut Table, key: &str) {
    match key {
        "frames" => canvas.remove("duration"),
        "duration" => canvas.remove("frames"),
        _ => None,
    };
}

fn merge_layer(layer: &mut Table, over: Table) {
    merge_tables(layer, over, &["trail", "collide"], |_, old, new| match (old, new) {
        (Value::Table(old), Value::Table(new)) => {
            old.extend(new);
            None
        }
        (_, new) => Some(new),
    });
}

/// The first bracket that is never closed, if it lies before the byte `place`.
fn unclosed_bracket(text: &str, place: usize) -> Option<usize> {
    let mut open = Vec::new();
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => open.push(token.span().start()),
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => drop(open.pop()),
            _ => {}
        }
    }
    open.first().copied().filter(|&bracket| bracket < place)
}

fn syntax_problem(text: &str, span: Span, message: &str) -> Problem {
    if let Some(bracket) = unclosed_bracket(text, span.start)
        && text[bracket..span.start].contains('\n')
    {
        let bracket_span = Span::new(span.source, bracket..bracket + 1);
        return bracket_span.problem(format!("invalid TOML: this `{}` is never closed", &text[bracket..=bracket]));
    }
    let problem = span.problem(format!("invalid TOML: {message}"));
    let line_start = text.get(..span.start).and_then(|before| before.rfind('\n')).map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let digit = u8::is_ascii_digit;
    if line.as_bytes().windows(3).any(|three| digit(&three[0]) && three[1] == b',' && digit(&three[2]))
        && !line.contains('[')
    {
        problem.help("numbers take a decimal point and no commas: `1.5`, not `1,5`")
    } else if line.contains(['“', '”', '‘', '’']) {
        problem.help("use straight quotes, not curly ones")
    } else if line.contains('\\') {
        problem.help("in double quotes a backslash starts an escape; write a path with `/`, or in single quotes")
    } else {
        problem
    }
}
