//! The keys at the top of a preset.

use super::read::Reader;
use super::source::{Node, TOP_LEVEL_KEYS, Table, Value};
use super::tables::Canvas;
use crate::diagnostics::Span;

pub fn report_unknown_keys(root: &Node, reader: Reader) {
    for (key, _) in
        root.table().iter().flat_map(|table| &table.0).filter(|(key, _)| !TOP_LEVEL_KEYS.contains(&key.as_str()))
    {
        let problem = key.span.problem(format!("unknown key `{}`", key.value));
        reader.report(reader.speller().improve(problem, |problem| problem.offer(key, TOP_LEVEL_KEYS)));
    }
}

pub fn canvas(root: &Node, reader: Reader) -> Canvas {
    let empty = Node { value: Value::Table(Table::default()), span: Span::default() };
    let canvas = reader.read(root.get("canvas").unwrap_or(&empty)).or_else(|problem| {
        reader.report(problem);
        reader.read(&empty)
    });
    canvas.expect("every key of the canvas has a default")
}

/// The tables of `[[key]]`.
pub fn entries<'a>(root: &'a Node, key: &str, most: usize, reader: Reader) -> &'a [Node] {
    let Some(node) = root.get(key) else { return &[] };
    reader.report(match node.list() {
        Some(items) if items.len() > most => node.span.problem(format!("`{key}` passes the limit of {most} entries")),
        Some(items) => return items,
        None => node.expected("a list of tables").help(format!("start each one with `[[{key}]]`, in double brackets")),
    });
    &[]
}
