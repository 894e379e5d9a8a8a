//! Laying a preset over the one that it extends.

use std::collections::HashMap;

use super::node::{Node, Table, Value};
use crate::diagnostics::{Problem, Speller};

pub fn merge(base: &mut Table, over: Table, problems: &mut Vec<Problem>) {
    merge_tables(base, over, &["vars", "canvas", "camera", "layer"], |key, old, new| match (old, new) {
        (Value::Table(old), Value::Table(new)) if key != "layer" => {
            new.keys().filter(|_| key == "canvas").for_each(|key| drop_rival(old, key));
            old.extend(new);
            None
        }
        (Value::List(old), Value::List(new)) if key == "layer" => {
            merge_layers(old, new, problems);
            None
        }
        (_, new) => Some(new),
    });
}

fn merge_layers(layers: &mut Vec<Node>, over: Vec<Node>, problems: &mut Vec<Problem>) {
    let named =
        layers.iter().enumerate().rev().filter_map(|(index, layer)| Some((layer_name(layer)?.to_owned(), index)));
    let (inherited, speller): (HashMap<_, _>, _) = (named.collect(), Speller::default());
    for layer in over {
        let name = layer_name(&layer);
        let same = name.and_then(|name| inherited.get(name).copied());
        if let (None, Some(name), None) = (same, name, layer.get("type").or(layer.get("like"))) {
            let message = format!("no inherited layer is named `{name}`, and a new layer needs a `type`");
            let problem = layer.get("name").unwrap_or(&layer).span.problem(message);
            problems
                .push(speller.improve(problem, |problem| problem.offer(name, layers.iter().filter_map(layer_name))));
            continue;
        }
        match (same.map(|index| &mut layers[index].value), layer.value) {
            (Some(Value::Table(old)), Value::Table(new)) => merge_layer(old, new),
            (_, value) => layers.push(Node { value, span: layer.span }),
        }
    }
}

/// Puts the keys of `over` into `base`. For those that are `nested`, `merge` may fold the new value into the old, or
/// else give it back.
fn merge_tables(
    base: &mut Table,
    over: Table,
    nested: &[&str],
    mut merge: impl FnMut(&str, &mut Value, Value) -> Option<Value>,
) {
    let replacements = over.0.into_iter().filter_map(|(key, Node { value, span })| {
        let value = match nested.contains(&key.as_str()).then(|| base.get_mut(&key)).flatten() {
            Some(old) => merge(&key, &mut old.value, value)?,
            None => value,
        };
        Some((key, Node { value, span }))
    });
    let replacements = Table(replacements.collect());
    base.extend(replacements);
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

pub fn merge_layer(layer: &mut Table, over: Table) {
    merge_tables(layer, over, &["trail", "collide", "vars"], |_, old, new| match (old, new) {
        (Value::Table(old), Value::Table(new)) => {
            old.extend(new);
            None
        }
        (_, new) => Some(new),
    });
}
