//! What can be told of a preset without reading it in full, and in spite of its mistakes.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use toml::de::DeTable;

use super::read::Keyed;
use super::read::schema::{Definitions, Describer};
use super::source::{Document, Node, TOP_LEVEL_KEYS, Table, Value, files, gallery};
use super::tables::{Canvas, LayerType, StepType};
use crate::diagnostics::{At, Source, Span, closest};

/// Whether `text` is meant as a preset, if there is anything in it to tell by. Broken TOML is taken for one.
pub fn resembles_preset(text: &str) -> Option<bool> {
    let Ok(parsed) = DeTable::parse(text) else { return Some(true) };
    // Many a game's own settings have the other keys too.
    if ["extends", "vars", "canvas", "layer", "post"].iter().any(|key| parsed.get_ref().contains_key(*key)) {
        return Some(true);
    }
    let table = Table::from_toml(parsed.get_ref(), 0, &mut Vec::new());
    (!table.0.is_empty()).then(|| table.0.iter().any(|(key, node)| is_misspelt(key, node)))
}

/// A near name is not enough: `[player]` and `[host]` are one letter from ours.
fn is_misspelt(key: &str, node: &Node) -> bool {
    let first_type = || node.list().and_then(<[_]>::first).unwrap_or(node).get("type")?.text();
    let is_of_canvas =
        |key: &str| Canvas::keys(Describer::new(&Definitions::default())).iter().any(|known| known.name == key);
    match closest(key, TOP_LEVEL_KEYS) {
        Some("canvas") => node.table().is_some_and(|table| table.keys().all(is_of_canvas)),
        Some("layer") => LayerType::NAMED.iter().any(|(name, _)| first_type() == Some(name)),
        Some("post") => StepType::NAMED.iter().any(|(name, _)| first_type() == Some(name)),
        Some("extends") => node.text().is_some_and(|base| gallery::find(base).is_some()),
        _ => false,
    }
}

impl Document {
    /// The files that any text in the preset could be the name of.
    pub fn named_files(&mut self, source: Source, assignments: &[(&str, String)]) -> Vec<PathBuf> {
        let mut root = Node { value: Value::Table(self.include(source, &mut Vec::new())), span: Span::default() };
        for (option, assignment) in assignments {
            self.set(&mut root, option, assignment);
        }
        let (mut named, mut opened, mut waiting) = (BTreeSet::new(), HashSet::new(), vec![root]);
        while let Some(root) = waiting.pop() {
            let mut texts = Vec::new();
            root.for_each_text(&mut |text, span| texts.push(At { value: text.to_owned(), span }));
            for text in texts {
                let path = files::locate(&self.sources[text.span.source].folder, &text);
                // It may be an effect that is included.
                let is_new_preset =
                    named.insert(path) && text.to_lowercase().ends_with(".toml") && !self.is_over_limit();
                if let Some(Ok((identity, source))) = is_new_preset.then(|| self.find_preset(&text))
                    && opened.insert(identity.clone())
                {
                    waiting
                        .push(Node { value: Value::Table(self.include(source, &mut vec![identity])), span: text.span });
                }
            }
        }
        named.into_iter().filter(|path| path.is_file()).collect()
    }
}
