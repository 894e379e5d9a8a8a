//! Which layers are drawn on which surface, and in what order the surfaces are made.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::compositing::{Map, Step};
use super::hierarchy::Hierarchy;
use super::layer::{Content, Layer};
use crate::diagnostics::Problems;
use crate::limits;

/// Something that is drawn, by the index of its layer.
#[derive(Clone, Copy)]
pub enum Item {
    Layer(usize),
    /// The layer's own surface, laid down.
    Surface(usize),
}

impl Item {
    /// What puts the layer at `index` into the picture that it is part of.
    pub fn of(layers: &[Layer], index: usize) -> Option<Self> {
        // A dragged trail is on the surface of its particles, which come next.
        let is_dragged = layers.get(index + 1).is_some_and(|next| next.place == layers[index].place);
        match &layers[index] {
            Layer { content: Content::Nothing, .. } => None,
            Layer { is_apart: true, .. } => (!is_dragged).then_some(Self::Surface(index)),
            Layer { content: Content::Group { .. }, .. } => None,
            _ => Some(Self::Layer(index)),
        }
    }
}

/// What goes on one surface, or on the canvas.
#[derive(Default)]
pub struct Pass {
    /// In drawing order.
    pub items: Vec<Item>,
    /// The layers whose surfaces it lays down or reads as maps.
    pub inputs: Vec<usize>,
    /// All that happens to its surface is that it is laid on the canvas, and its steps read no other.
    pub is_last: bool,
}

impl Pass {
    /// `maps` are read by other things than its `items`.
    pub fn of_canvas<'a>(items: Vec<Item>, maps: impl Iterator<Item = &'a Map>, layers: &[Layer]) -> Self {
        Self { inputs: inputs(&items, maps, layers), items, is_last: false }
    }
}

pub struct Passes {
    /// Each with its layer, and after all its inputs.
    pub surfaces: Vec<(usize, Pass)>,
    pub canvas: Pass,
}

impl Passes {
    /// `post` holds the canvas's steps.
    pub fn new(layers: &[Layer], post: &[Step], hierarchy: &Hierarchy, problems: &Problems) -> Self {
        let maps = layers.iter().flat_map(Layer::maps).chain(post.iter().filter_map(Step::map));
        let apart = hierarchy.slots.iter().copied().filter(|&slot| hierarchy.layers[layers[slot].place].is_apart);
        let mut read: HashSet<_> = maps.filter_map(Map::layer).map(|(slot, _)| slot).collect();
        let wanted = apart.chain(read.iter().copied());
        let mut surfaces: BTreeMap<_, _> = wanted.map(|slot| (slot, Pass::default())).collect();
        if let Some(&slot) = surfaces.keys().nth(limits::SURFACES) {
            let message = format!("layers that are drawn apart or read as maps pass the limit of {}", limits::SURFACES);
            problems.report(hierarchy.layers[layers[slot].place].span.problem(message));
            return Self { surfaces: Vec::new(), canvas: Pass::default() };
        }
        let on_canvas = distribute(layers, hierarchy, &mut surfaces);
        let canvas = Pass::of_canvas(on_canvas, post.iter().filter_map(Step::map), layers);
        for (&slot, pass) in &mut surfaces {
            pass.inputs = inputs(&pass.items, layers[slot].maps(), layers);
            read.extend(&pass.inputs);
        }
        for (slot, pass) in &mut surfaces {
            pass.is_last = !read.contains(slot) && layers[*slot].maps().all(|map| map.layer().is_none());
        }
        let mut sorter = Sorter {
            layers,
            hierarchy,
            problems,
            surfaces,
            open: Vec::new(),
            depths: HashMap::new(),
            sorted: Vec::new(),
        };
        while let Some(&slot) = sorter.surfaces.keys().next() {
            sorter.visit(slot);
        }
        Self { surfaces: sorter.sorted, canvas }
    }
}

/// Puts each layer on its own surface, and on those of the groups above it up to the first that gathers or hides it.
/// Returns what reaches the canvas.
fn distribute(layers: &[Layer], hierarchy: &Hierarchy, surfaces: &mut BTreeMap<usize, Pass>) -> Vec<Item> {
    let mut canvas = Vec::new();
    'layers: for (index, layer) in layers.iter().enumerate() {
        if !matches!(layer.content, Content::Nothing | Content::Group { .. }) {
            surfaces.entry(hierarchy.slots[layer.place]).and_modify(|pass| pass.items.push(Item::Layer(index)));
        }
        let Some(shown) = Item::of(layers, index).filter(|_| layer.is_visible) else { continue };
        for group in std::iter::successors(layer.group, |&group| layers[group].group) {
            surfaces.entry(group).and_modify(|pass| pass.items.push(shown));
            if layers[group].is_apart || !layers[group].is_visible {
                continue 'layers;
            }
        }
        canvas.push(shown);
    }
    canvas
}

fn inputs<'a>(items: &[Item], own_maps: impl Iterator<Item = &'a Map>, layers: &[Layer]) -> Vec<usize> {
    let of_items = items.iter().filter_map(|item| match *item {
        Item::Surface(slot) => Some(slot),
        Item::Layer(slot) => Some(layers[slot].mask.as_ref()?.map.layer()?.0),
    });
    let mut inputs: Vec<_> = own_maps.filter_map(Map::layer).map(|(slot, _)| slot).chain(of_items).collect();
    inputs.sort();
    inputs.dedup();
    inputs
}

/// Orders surfaces after their inputs.
struct Sorter<'a> {
    layers: &'a [Layer],
    hierarchy: &'a Hierarchy<'a>,
    problems: &'a Problems,
    /// Those that have not been reached.
    surfaces: BTreeMap<usize, Pass>,
    /// Those whose inputs are being visited, each needed by the one before.
    open: Vec<usize>,
    /// How deeply the inputs of each sorted surface are nested.
    depths: HashMap<usize, usize>,
    sorted: Vec<(usize, Pass)>,
}

impl Sorter<'_> {
    fn visit(&mut self, slot: usize) {
        let span = self.hierarchy.layers[self.layers[slot].place].span;
        if let Some(start) = self.open.iter().position(|&open| open == slot) {
            let names: Vec<_> =
                self.open[start..].iter().chain([&slot]).map(|&open| self.layers[open].label.as_str()).collect();
            let mut maps = self.layers.iter().flat_map(Layer::maps).filter_map(Map::layer);
            let span = maps.find(|(read, _)| self.open[start..].contains(read)).map_or(span, |(_, name)| name.span);
            let problem = span.problem(format!("a cycle of layers that read each other: {}", names.join(" needs ")));
            return self.problems.report(problem);
        }
        let Some(pass) = self.surfaces.remove(&slot) else { return };
        self.open.push(slot);
        pass.inputs.iter().for_each(|&input| self.visit(input));
        self.open.pop();
        let depth = 1 + pass.inputs.iter().filter_map(|input| self.depths.get(input)).max().unwrap_or(&0);
        if depth == limits::NESTING + 1 {
            self.problems
                .report(span.problem(format!("surfaces are nested deeper than the limit of {}", limits::NESTING)));
        }
        self.depths.insert(slot, depth);
        self.sorted.push((slot, pass));
    }
}
