//! A preset's sources, parsed and joined by `extends`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::DeTable;

use super::files::{self, Files};
use super::node::{Table, Value};
use super::{At, Diagnostics, Node, Problem, Span, gallery};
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
}

impl Document {
    pub fn new(files: Files) -> Self {
        Self { sources: Vec::new(), files, problems: Vec::new() }
    }

    /// Fails with every problem so far, if there is any.
    pub fn verdict(&self) -> Result<(), Error> {
        if self.problems.is_empty() {
            Ok(())
        } else {
            Err(Error::Preset(Diagnostics::new(self.sources.clone(), self.problems.clone())))
        }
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
        let (parsed, errors) = DeTable::parse_recoverable(&text);
        let mut syntax: Vec<_> = errors.iter().map(|error| (error.span().unwrap_or(0..0), error.message())).collect();
        syntax.sort_by_key(|(bytes, _)| bytes.start);
        // The first error on a line causes the others there.
        syntax.dedup_by(|later, first| !text.get(first.0.start..later.0.start).is_some_and(|gap| gap.contains('\n')));
        self.problems
            .extend(syntax.into_iter().map(|(bytes, message)| syntax_problem(&text, Span::new(index, bytes), message)));

        let mut table = Table::from_toml(parsed.get_ref(), index, &mut self.problems);
        let Some(extends) = table.remove("extends") else { return table };
        match self.base(&extends, lineage) {
            Ok(source) => {
                let mut base = self.include(source, lineage);
                self.merge(&mut base, table);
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
        for (key, node) in over.0 {
            match (key.as_str(), base.get_mut(&key).map(|old| &mut old.value), node.value) {
                ("vars" | "canvas", Some(Value::Table(old)), Value::Table(new)) => {
                    if key.value == "canvas" {
                        new.keys().for_each(|key| drop_rival(old, key));
                    }
                    new.0.into_iter().for_each(|(key, node)| old.insert(key, node));
                }
                ("layer", Some(Value::List(old)), Value::List(new)) => self.merge_layers(old, new),
                (_, _, value) => base.insert(key, Node { value, span: node.span }),
            }
        }
    }

    fn merge_layers(&mut self, layers: &mut Vec<Node>, over: Vec<Node>) {
        let inherited = layers.len();
        for layer in over {
            let name = layer_name(&layer);
            let same = layers[..inherited].iter().position(|old| name.is_some() && layer_name(old) == name);
            if let (None, Some(name), None) = (same, name, layer.get("type")) {
                let message = format!("no inherited layer is named `{name}`, and a new layer needs a `type`");
                let span = layer.get("name").unwrap_or(&layer).span;
                self.problems.push(span.problem(message).offer(name, layers.iter().filter_map(layer_name)));
                continue;
            }
            match (same.map(|index| &mut layers[index].value), layer.value) {
                (Some(Value::Table(old)), Value::Table(new)) => merge_layer(old, new),
                (_, value) => layers.push(Node { value, span: layer.span }),
            }
        }
    }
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
    for (key, node) in over.0 {
        match (key.as_str(), layer.get_mut(&key).map(|old| &mut old.value), node.value) {
            ("trail" | "collide", Some(Value::Table(old)), Value::Table(new)) => merge_layer(old, new),
            (_, _, value) => layer.insert(key, Node { value, span: node.span }),
        }
    }
}

fn syntax_problem(text: &str, span: Span, message: &str) -> Problem {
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
