//! The first stage: TOML to a model in which every value is of the right kind and remembers its place.

mod arrange;
mod assemble;
mod draft;
mod read;
mod source;
mod survey;
mod tables;
mod top;
mod values;

use serde_json::{Value as Json, json};

pub use assemble::Scope;
pub use draft::{Changes, Draft};
pub use source::{BuiltInPreset, Document, Files, Input, Node, files, gallery};
pub use survey::resembles_preset;
pub use tables::{
    Area, Attractor, Bloom, Blur, Burst, Camera, Canvas, ClipLength, Collide, Common, Direction, Displace, Export, FPS,
    Kind, Layer, LayerType, LineArea, Outline, Palette, PaletteColors, Particles, Radius, RampStep, RectArea, RingArea,
    Shadow, Shape, Space, Sprite, Step, Text, Threshold, Trail, TrailSource, parse_range, parse_size,
};
pub use values::{
    BuiltIn, Change, ColorSpace, Coloring, Composed, Cutoff, Gradient, Grading, Linear, Map, Mask, Motion, Noise,
    OverLife, Paint, Path, Range, Texture,
};

use crate::diagnostics::{At, Source};
use crate::error::Result;
use crate::limits;
use crate::math::Time;
use assemble::Assembler;
use read::schema::{Definitions, Describer, KeyDoc, list, object};
use read::{Findings, Read, Reader};

pub struct Preset {
    pub canvas: Canvas,
    pub camera: Option<At<Camera>>,
    /// In drawing order, with those of included effects.
    pub layers: Vec<Layer>,
    pub scopes: Vec<Scope>,
    pub post: Vec<Step>,
    /// What those were read from, for the places of their keys.
    pub tree: Node,
    pub exports: Vec<At<Export>>,
    /// The sources from this one on are options.
    pub first_option: usize,
}

impl Preset {
    /// Fails only if the text cannot be made sense of. Other mistakes stay in `document`, with defaults in
    /// their place, so that the next stage can add its own.
    pub fn read(document: &mut Document, source: Source, changes: Changes) -> Result<Self> {
        let (draft, findings) = (Draft::read(document, source, changes)?, Findings::default());
        let preset = Self::from_draft(draft, document, Reader::new(&findings));
        document.problems.extend(findings.problems.into_vec());
        Ok(preset)
    }

    fn from_draft<'a>(draft: Draft, document: &'a mut Document, reader: Reader<'a>) -> Self {
        let Draft { tree: root, first_option, identity: own, exports, .. } = draft;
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
        Self { canvas, camera, layers, scopes, post, tree: root, exports, first_option }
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
        key(
            "variants",
            "Lists or tables of values for variables. Every combination is rendered.",
            json!({ "type": "object" }),
        ),
        key("export", "What `render` writes when it is given no format.", list(Export::schema(describer))),
        key("post", "Steps that run in order on each finished frame.", list(Step::schema(describer))),
    ]);
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("fizgig preset");
    root["definitions"] = Json::Object(definitions.into_inner());
    root
}
