//! The first stage: TOML to a model in which every value is of the right kind and remembers its place.

mod arrange;
mod assemble;
mod read;
mod source;
mod survey;
mod tables;
mod top;
mod values;

use std::path::PathBuf;

use serde_json::{Value as Json, json};

pub use assemble::Scope;
pub use source::{BuiltInPreset, Document, Files, Input, Node, files, gallery};
pub use survey::resembles_preset;
pub use tables::{
    Area, Attractor, Bloom, Blur, Burst, Camera, Canvas, Collide, Common, Direction, Displace, FPS, Kind, Layer,
    LayerType, LineArea, Outline, Palette, PaletteColors, Particles, Radius, RampStep, RectArea, RingArea, Shadow,
    Shape, Space, Sprite, Step, Text, Threshold, Trail, TrailSource,
};
pub use values::{
    BuiltIn, Change, ColorSpace, Coloring, Composed, Cutoff, Gradient, Grading, Linear, Map, Mask, Motion, Noise,
    OverLife, Paint, Path, Range, Texture,
};

use crate::diagnostics::{At, Source, Span};
use crate::error::Result;
use crate::limits;
use crate::math::Time;
use assemble::Assembler;
use read::schema::{Definitions, Describer, KeyDoc, list, object};
use read::{Findings, Read, Reader};
use source::{Value, variables};

pub struct Preset {
    pub canvas: Canvas,
    pub camera: Option<At<Camera>>,
    /// In drawing order, with those of included effects.
    pub layers: Vec<Layer>,
    pub scopes: Vec<Scope>,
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
        let mut lineage: Vec<_> = document.files.inputs.iter().map(|input| input.path.clone()).collect();
        let own = (lineage.first().cloned().unwrap_or_else(|| source.name.clone().into()), source.name.clone());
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

        let variables = match &mut root.value {
            Value::Table(table) => variables::take(table, &mut document.problems),
            _ => Default::default(),
        };
        variables::report_unused(&variables, &used, document, first_option, root.get("layer").is_some());
        variables::substitute(&mut root, &variables, document);

        let findings = Findings::default();
        let preset = Self::from_tree(root, first_option, own, document, Reader::new(&findings));
        document.problems.extend(findings.problems.into_vec());
        Ok(preset)
    }

    /// `own` tells the preset from those that it includes, and says what it is called.
    fn from_tree<'a>(
        root: Node,
        first_option: usize,
        own: (PathBuf, String),
        document: &'a mut Document,
        reader: Reader<'a>,
    ) -> Self {
        top::report_unknown_keys(&root, reader);
        let canvas = top::canvas(&root, reader);
        let scope = Scope::new(&canvas);
        let reader =
            reader.looping(canvas.r#loop.then(|| Time::from_seconds(scope.duration))).seeded(scope.id("canvas"));
        let report = |problem| reader.report(problem);
        let camera = root.get("camera").and_then(|node| reader.at_key("camera").read(node).map_err(report).ok());
        let steps = (0..).zip(top::entries(&root, "post", limits::POST_STEPS, reader));
        let post = steps
            .filter_map(|(nth, node)| reader.at_key("post").at_item(nth).read(node).map_err(report).ok())
            .collect();

        let mut assembler = Assembler { document, reader, layers: Vec::new(), scopes: vec![scope], open: vec![own] };
        assembler.add_layers(&root, 0, None);
        let Assembler { mut layers, scopes, .. } = assembler;
        if let Some(layer) = layers.get(limits::LAYERS) {
            report(
                layer
                    .span
                    .problem(format!("with its effects, the preset passes the limit of {} layers", limits::LAYERS)),
            );
            layers.clear();
        }
        Self { canvas, camera, layers, scopes, post, tree: root, first_option }
    }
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
        key("camera", "Moves all but the background.", Camera::schema(describer)),
        key("layer", "What is drawn, from back to front.", list(Layer::schema(describer))),
        key("post", "Steps that run in order on each finished frame.", list(Step::schema(describer))),
    ]);
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("fizgig preset");
    root["definitions"] = Json::Object(definitions.into_inner());
    root
}
