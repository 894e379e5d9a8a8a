//! The first stage: TOML to a model in which every value is of the right kind and remembers its place.

mod read;
mod source;
mod survey;
mod tables;
mod values;

use serde_json::{Value as Json, json};

pub use source::{BuiltInPreset, Document, Files, Input, Node, files, gallery};
pub use survey::resembles_preset;
pub use tables::{
    Area, Attractor, Bloom, Blur, Burst, Canvas, Collide, Common, Direction, Displace, FPS, Kind, Layer, LayerType,
    LineArea, Outline, Palette, PaletteColors, Particles, RampStep, RectArea, RingArea, Shadow, Shape, Space, Sprite,
    Step, Text, Threshold, Trail, TrailSource,
};
pub use values::{
    BuiltIn, Change, ColorSpace, Coloring, Composed, Cutoff, Gradient, Grading, Linear, Map, Mask, Motion, Noise,
    OverLife, Paint, Path, Range, Texture,
};

use crate::diagnostics::{Source, Span};
use crate::error::Result;
use crate::limits;
use read::schema::{Definitions, Describer, KeyDoc, list, object};
use read::{Findings, Read, Reader};
use source::{TOP_LEVEL_KEYS, Table, Value, variables};

pub struct Preset {
    pub canvas: Canvas,
    pub layers: Vec<Layer>,
    pub post: Vec<Step>,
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
        document.problems.extend(findings.problems.into_vec());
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

/// The JSON Schema (draft 7) of a preset, with which editors complete and check one.
///
/// ```
/// assert_eq!(fizgig::schema()["title"], "fizgig preset");
/// ```
pub fn schema() -> Json {
    let definitions = Definitions::default();
    let describer = Describer::new(&definitions);
    let key = |name, description, schema| KeyDoc { name, description, required: false, schema };
    let mut root = object(vec![
        key("extends", "A `.toml` file or a built-in preset to start from.", String::schema(describer)),
        key("vars", "Named values, which `\"$name\"` then stands for.", json!({ "type": "object" })),
        key("canvas", "The size, timing and background.", Canvas::schema(describer)),
        key("layer", "What is drawn, from back to front.", list(Layer::schema(describer))),
        key("post", "Steps that run in order on each finished frame.", list(Step::schema(describer))),
    ]);
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("fizgig preset");
    root["definitions"] = Json::Object(definitions.into_inner());
    root
}
