//! All of a preset's layers, with those of the effects that it includes.

use std::path::PathBuf;

use glam::Vec2;

use super::arrange::{Entry, arrange};
use super::read::Reader;
use super::source::{Document, Node, Table, Value, variables};
use super::tables::{Canvas, Inclusion, Layer};
use super::top::{canvas, entries, report_unknown_keys};
use crate::diagnostics::{At, Problem, Span};
use crate::limits;
use crate::math::random::Id;

/// The preset itself, which comes first, or one inclusion of another. A layer's name holds within its own.
pub struct Scope {
    /// The layer whose units are those of its canvas.
    pub group: Option<usize>,
    pub center: Vec2,
    pub seed: u32,
    pub duration: f64,
}

impl Scope {
    pub fn new(canvas: &Canvas) -> Self {
        let center = Vec2::from(canvas.size.map(|side| side as f32)) / 2.0;
        Self { group: None, center, seed: canvas.seed, duration: canvas.seconds() }
    }

    /// What the randomness of the layer with this `identity` comes from.
    pub fn id(&self, identity: &str) -> Id {
        Id::from_bytes(format!("{} {identity}", self.seed).as_bytes())
    }
}

pub struct Assembler<'a> {
    pub document: &'a mut Document,
    pub reader: Reader<'a>,
    pub layers: Vec<Layer>,
    pub scopes: Vec<Scope>,
    /// The presets whose layers are being added, outermost first, each with what it is called.
    pub open: Vec<(PathBuf, String)>,
}

impl Assembler<'_> {
    /// Adds the layers of the preset `root`. An included one's all belong to one `entry` of the outermost's.
    pub fn add_layers(&mut self, root: &Node, scope: usize, entry: Option<usize>) {
        let nodes = entries(root, "layer", limits::LAYERS, self.reader);
        for (nth, Entry { node, identity, is_like }) in arrange(nodes, self.document).into_iter().enumerate() {
            let Some(layer) = self.read(&node, scope, &identity) else { continue };
            let (inclusion, seed, entry) = (layer.inclusion.clone(), layer.common.seed, entry.unwrap_or(nth));
            let written = (scope == 0 && !is_like).then_some(node);
            self.layers.push(Layer { entry, written, implied_parent: self.scopes[scope].group, ..layer });
            if let Some(Err(problem)) = inclusion.map(|inclusion| self.include(&inclusion, seed, scope, entry)) {
                self.reader.report(problem);
            }
        }
    }

    fn read(&self, node: &Node, scope: usize, identity: &str) -> Option<Layer> {
        let id = self.scopes[scope].id(identity);
        let layer = self.reader.seeded(id).read(node).map_err(|problem| self.reader.report(problem)).ok()?;
        Some(Layer { scope, ..layer })
    }

    /// Adds what the last layer includes: a group for that preset's canvas, and then its layers.
    fn include(&mut self, inclusion: &Inclusion, seed: Option<u32>, outer: usize, entry: usize) -> Result<(), Problem> {
        let (identity, root) = self.open(inclusion)?;
        let own = Scope::new(&canvas(&root, self.reader));
        let (scope, group) = (self.scopes.len(), self.layers.len());
        let seed = seed.unwrap_or(own.seed).wrapping_add(self.scopes[outer].seed);
        let frame = canvas_group(&root, own.center, inclusion.preset.span);
        self.scopes.push(Scope { group: Some(group), seed, ..own });
        let frame = self.read(&frame, scope, "canvas").ok_or_else(Problem::reported)?;
        self.layers.push(Layer { entry, implied_parent: Some(group - 1), ..frame });
        self.open.push((identity, inclusion.preset.value.clone()));
        self.add_layers(&root, scope, Some(entry));
        self.open.pop();
        Ok(())
    }

    /// What tells the included preset from others, and its tree with its variables filled in.
    fn open(&mut self, Inclusion { preset, vars }: &Inclusion) -> Result<(PathBuf, Node), Problem> {
        if self.layers.len() > limits::LAYERS || self.document.is_over_limit() {
            return Err(Problem::reported());
        }
        let (identity, source) = self.document.find_preset(preset)?;
        if let Some(start) = self.open.iter().position(|(open, _)| *open == identity) {
            let names: Vec<_> =
                self.open[start..].iter().map(|(_, name)| name.as_str()).chain([preset.as_str()]).collect();
            return Err(preset.span.problem(format!("a preset includes itself: `{}`", names.join("` includes `"))));
        }
        if 2 * self.open.len() > limits::NESTING {
            return Err(preset
                .span
                .problem(format!("effects are nested deeper than the limit of {}", limits::NESTING / 2)));
        }
        let mistakes = self.document.problems.len();
        let mut table = self.document.include(source, &mut vec![identity.clone()]);
        if self.document.problems.len() > mistakes {
            return Err(Problem::reported());
        }
        table.0.retain(|(key, _)| !matches!(key.as_str(), "variants" | "export"));
        let mut own = variables::take(&mut table, &mut self.document.problems);
        vars.iter().for_each(|given| variables::replace(&mut own, &given.0, preset, &mut self.document.problems));
        let mut root = Node { value: Value::Table(table), span: preset.span };
        variables::substitute(&mut root, &own, self.document);
        report_unknown_keys(&root, self.reader);
        Ok((identity, root))
    }
}

/// A group that has the post steps of the preset `root`, and puts the `center` of its canvas at its parent.
fn canvas_group(root: &Node, center: Vec2, span: Span) -> Node {
    let node = |value| Node { value, span };
    let corner = node(Value::List((-center).to_array().map(|at| node(Value::Number(at.into()))).into()));
    let post = root.get("post").filter(|post| post.list().is_none_or(|steps| !steps.is_empty()));
    let keys = [("type", node(Value::Text("group".into()))), ("position", corner)]
        .into_iter()
        .chain(post.map(|post| ("post", post.clone())));
    node(Value::Table(Table(keys.map(|(key, value)| (At { value: key.into(), span }, value)).collect())))
}
