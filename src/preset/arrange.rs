//! One preset's list of layers, with `like` filled in and `before` obeyed.

use std::collections::{HashMap, HashSet};

use super::source::{Document, Node, Table, Value, layer_name, merge_layer};
use super::tables::LayerType;
use crate::diagnostics::Speller;
use crate::limits;

pub struct Entry {
    pub node: Node,
    /// The text that seeds its randomness. Changing its form changes users' pictures.
    pub identity: String,
    /// Some of its keys are another layer's.
    pub is_like: bool,
}

pub fn arrange(nodes: &[Node], document: &mut Document) -> Vec<Entry> {
    let names = nodes.iter().enumerate().rev().filter_map(|(place, node)| Some((layer_name(node)?, place)));
    let mut arranger = Arranger { nodes, places: names.collect(), speller: Speller::default(), document };
    let (models, anchors) = (arranger.links("like"), arranger.links("before"));
    let mut entries: Vec<_> = (0..nodes.len()).map(|place| arranger.entry(place, &models)).collect();
    name_identities(&mut entries, &models);
    fire_together(&mut entries, &models, document);

    let mut beneath = vec![Vec::new(); nodes.len()];
    anchors
        .iter()
        .enumerate()
        .for_each(|(place, anchor)| anchor.iter().for_each(|&anchor| beneath[anchor].push(place)));
    let (mut entries, mut ordered): (Vec<_>, _) = (entries.into_iter().map(Some).collect(), Vec::new());
    (0..nodes.len())
        .filter(|&place| anchors[place].is_none())
        .for_each(|place| in_order(place, &beneath, &mut ordered));
    ordered.into_iter().filter_map(|place| entries[place].take()).collect()
}

fn in_order(place: usize, beneath: &[Vec<usize>], ordered: &mut Vec<usize>) {
    beneath[place].iter().for_each(|&lower| in_order(lower, beneath, ordered));
    ordered.push(place);
}

/// The layer at `place`, and each that `links` lead to from it.
fn chain(place: usize, links: &[Option<usize>]) -> impl Iterator<Item = usize> + '_ {
    std::iter::successors(Some(place), |&place| links[place])
}

struct Arranger<'a> {
    nodes: &'a [Node],
    places: HashMap<&'a str, usize>,
    speller: Speller,
    document: &'a mut Document,
}

impl Arranger<'_> {
    /// The layer that each names by `key`. Links that are at fault are left out.
    fn links(&mut self, key: &str) -> Vec<Option<usize>> {
        let mut links: Vec<_> = self.nodes.iter().map(|node| self.find(node.get(key)?)).collect();
        for (place, node) in self.nodes.iter().enumerate() {
            let met: Vec<_> = chain(place, &links).take(limits::NESTING + 2).collect();
            let message = match met[1..].iter().position(|&other| other == place) {
                Some(last) => {
                    let names = met[..last + 2].iter().filter_map(|&other| layer_name(&self.nodes[other]));
                    format!("a cycle: `{}`", names.collect::<Vec<_>>().join(&format!("` is {key} `")))
                }
                None if met.len() > limits::NESTING + 1 && !has_repeat(&met) => {
                    format!("`{key}` is nested deeper than the limit of {}", limits::NESTING)
                }
                None => continue,
            };
            self.document.problems.push(node.get(key).unwrap_or(node).span.problem(message));
            links[place] = None;
        }
        links
    }

    fn find(&mut self, name: &Node) -> Option<usize> {
        let text = name.text()?;
        let unknown = || {
            let problem = name.span.problem(format!("no layer is named `{text}`"));
            self.speller.improve(problem, |problem| problem.suggest(text, self.nodes.iter().filter_map(layer_name)))
        };
        self.places.get(text).copied().ok_or_else(unknown).map_err(|problem| self.document.problems.push(problem)).ok()
    }

    fn entry(&mut self, place: usize, models: &[Option<usize>]) -> Entry {
        let (own, mut table) = (&self.nodes[place], Table::default());
        let lineage: Vec<_> = chain(place, models).filter_map(|place| self.nodes[place].table()).collect();
        let is_affordable =
            chain(place, models).skip(1).all(|model| self.document.count_values(&self.nodes[model], own.span));
        if lineage.len() < 2 || !is_affordable {
            return Entry { node: own.clone(), identity: String::new(), is_like: false };
        }
        for keys in lineage.into_iter().rev() {
            table.0.retain(|(key, _)| !matches!(key.as_str(), "name" | "before"));
            merge_layer(&mut table, keys.clone());
        }
        Entry { node: Node { value: Value::Table(table), span: own.span }, identity: String::new(), is_like: true }
    }
}

/// Whether a chain runs into a cycle, which one of that cycle's layers will report.
fn has_repeat(places: &[usize]) -> bool {
    places.split_last().is_some_and(|(last, others)| others.contains(last))
}

/// A layer's randomness comes from its seed, else from the layer that it is like, else from its name, else from its
/// place among the unnamed layers of its type.
fn name_identities(entries: &mut [Entry], models: &[Option<usize>]) {
    let mut unnamed = HashMap::new();
    for place in 0..entries.len() {
        let (node, original) = (&entries[place].node, chain(place, models).last().unwrap_or(place));
        entries[place].identity = match (node.get("seed").and_then(Node::number), layer_name(&entries[original].node)) {
            (Some(seed), _) => format!("seed {}", seed as u32),
            (None, Some(name)) => format!("name {name}"),
            (None, None) => {
                let named =
                    LayerType::NAMED.iter().find(|(name, _)| node.get("type").and_then(Node::text) == Some(name));
                let word = named.map_or("", |(_, layer_type)| layer_type.seed_word());
                format!("{word} {}", unnamed.entry(word).and_modify(|count| *count += 1).or_insert(0))
            }
        };
    }
}

/// What fires a layer also fires those that are like it, unless something fires them by name.
fn fire_together(entries: &mut [Entry], models: &[Option<usize>], document: &mut Document) {
    const TRIGGERS: [&str; 2] = ["on_death", "on_collide"];
    let mut fired = HashSet::new();
    for triggers in entries.iter().flat_map(|entry| TRIGGERS.map(|key| entry.node.get(key))).flatten() {
        triggers.for_each_text(&mut |name, _| _ = fired.insert(name.to_owned()));
    }
    let mut followers: HashMap<String, Vec<Node>> = HashMap::new();
    for (place, Entry { node, .. }) in entries.iter().enumerate() {
        let mut names = chain(place, models).map(|place| layer_name(&entries[place].node));
        let Some(model) = names.find_map(|name| name.filter(|name| fired.contains(*name))) else { continue };
        match node.get("name") {
            Some(name) if name.text() == Some(model) => {}
            Some(name) => followers.entry(model.into()).or_default().push(name.clone()),
            None => document
                .problems
                .push(node.span.problem(format!("`{model}` is fired, so a layer like it needs a `name`"))),
        }
    }
    for entry in entries.iter_mut().filter(|_| !followers.is_empty()) {
        let Value::Table(table) = &mut entry.node.value else { continue };
        for (_, triggers) in table.0.iter_mut().filter(|(key, _)| TRIGGERS.contains(&key.as_str())) {
            let named = triggers.list().map_or_else(|| vec![triggers.clone()], <[_]>::to_vec);
            let more = named.iter().filter_map(|name| followers.get(name.text()?)).flatten();
            let more: Vec<_> = more.take_while(|name| document.count_values(name, name.span)).cloned().collect();
            triggers.value = Value::List([named, more].concat());
        }
    }
}
