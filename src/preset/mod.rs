//! The first stage: TOML to a model in which every value is of the right kind and remembers its place.

pub mod area;
pub mod canvas;
pub mod color;
mod diagnostics;
mod document;
pub mod figure;
pub mod files;
pub mod gallery;
pub mod gradient;
pub mod layer;
pub mod motion;
mod node;
pub mod number;
pub mod over;
mod overrides;
pub mod particles;
pub mod post;
mod read;
pub mod schema;
mod survey;
pub mod texture;
pub mod trail;
mod variables;

pub use canvas::Canvas;
pub use diagnostics::{Diagnostic, Diagnostics, Problem, Speller, closest};
pub use document::{Document, Source};
pub use layer::Layer;
pub use node::{At, Node, Span};
pub use post::PostStep;
pub use survey::resembles_preset;

use crate::{Result, limits};
use node::{Table, Value};
use read::{Findings, Read, Reader};

/// The keys at the top of a preset.
pub const TOP_LEVEL_KEYS: [&str; 5] = ["extends", "vars", "canvas", "layer", "post"];

pub struct Preset {
    pub canvas: Canvas,
    pub layers: Vec<Layer>,
    pub post: Vec<PostStep>,
    /// What those were read from, for the places of their keys.
    pub tree: Node,
    /// The sources from this one on are options.
    pub first_option: usize,
}

impl Preset {
    /// Reads `source`, changed by `assignments`: pairs of an option's name and a `path=value`.
    ///
    /// Fails only if the text cannot be made sense of. Other mistakes stay in `document`, with defaults in
    /// their place, so that the next stage can add its own.
    pub fn read(document: &mut Document, source: Source, assignments: &[(&str, String)]) -> Result<Self> {
        let mut lineage = document.files.inputs.iter().map(|input| input.path.clone()).collect();
        let mut root = Node { value: Value::Table(document.include(source, &mut lineage)), span: Span::default() };
        if document.problems.is_empty() && root.table().is_some_and(|table| table.0.is_empty()) {
            document
                .problems
                .push(root.span.problem("this preset is empty").help("start with `[canvas]` or `[[layer]]`"));
        }
        document.verdict()?;
        // An option that replaces the one use of a var is no fault of the file's.
        let (first_option, mut used) = (document.sources.len(), variables::used(&root));
        for (option, assignment) in assignments {
            document.set(&mut root, option, assignment);
        }
        used.extend(variables::used(&root));

        let variables = if let Value::Table(table) = &mut root.value { table.remove("vars") } else { None };
        let no_variables = Table::default();
        let variables = variables.as_ref().map_or(&no_variables, |variables| {
            variables.table().unwrap_or_else(|| {
                document.problems.push(variables.expected("a table"));
                &no_variables
            })
        });
        variables::report_unused(variables, &used, document, first_option, root.get("layer").is_some());
        variables::substitute(&mut root, variables, &mut document.problems);

        let findings = Findings::default();
        let preset = Self::from_tree(root, first_option, Reader::new(&findings));
        document.problems.extend(findings.problems.into_inner());
        Ok(preset)
    }

    fn from_tree(root: Node, first_option: usize, reader: Reader) -> Self {
        for (key, _) in
            root.table().iter().flat_map(|table| &table.0).filter(|(key, _)| !TOP_LEVEL_KEYS.contains(&key.as_str()))
        {
            let problem = key.span.problem(format!("unknown key `{}`", key.value));
            reader.report(reader.speller().improve(problem, |problem| problem.offer(key, TOP_LEVEL_KEYS)));
        }
        let empty = Node { value: Value::Table(Table::default()), span: Span::default() };
        let canvas = reader.read(root.get("canvas").unwrap_or(&empty)).or_else(|problem| {
            reader.report(problem);
            reader.read(&empty)
        });
        let canvas = canvas.expect("every key of the canvas has a default");
        Self {
            canvas,
            layers: read_all(&root, "layer", limits::LAYERS, reader),
            post: read_all(&root, "post", limits::POST_STEPS, reader),
            tree: root,
            first_option,
        }
    }
}

/// The tables of `[[key]]` that can be read.
fn read_all<T: Read>(root: &Node, key: &str, most: usize, reader: Reader) -> Vec<T> {
    let Some(node) = root.get(key) else { return Vec::new() };
    let problem = match node.list() {
        Some(items) if items.len() > most => node.span.problem(format!("`{key}` passes the limit of {most} entries")),
        Some(items) => {
            return items
                .iter()
                .filter_map(|item| reader.read(item).map_err(|problem| reader.report(problem)).ok())
                .collect();
        }
        None => node.expected("a list of tables").help(format!("start each one with `[[{key}]]`, in double brackets")),
    };
    reader.report(problem);
    Vec::new()
}
