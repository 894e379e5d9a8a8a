//! Changes to a preset from outside it, each written `path=value`.

use toml::de::DeValue;

use super::document::{Document, TOP_LEVEL_KEYS};
use super::merge::{drop_rival, layer_name};
use super::node::{Node, Table, Value};
use crate::diagnostics::{At, Problem, Source, Span};

impl Document {
    /// Applies one `path=value` to `root`. Messages call its source `option`.
    pub fn set(&mut self, root: &mut Node, option: &str, assignment: &str) {
        let source = self.sources.len();
        self.sources.push(Source::from_text(option, assignment));
        let Some((path, value)) = assignment.split_once('=') else {
            let problem = Span::new(source, 0..assignment.len()).problem("expected `path=value`");
            return self.problems.push(problem.help("for example `layer.flames.rate=800`"));
        };
        let mut start = 0;
        let steps = path.split('.').map(|step| {
            let span = Span::new(source, start..start + step.len());
            start = span.end + 1;
            At { value: step.trim().to_owned(), span }
        });
        let steps: Vec<_> = steps.collect();
        if !TOP_LEVEL_KEYS.contains(&steps[0].as_str()) {
            let problem = steps[0]
                .span
                .problem("a path starts with `layer`, `post`, `canvas`, `camera`, `vars`, `variants` or `export`");
            return self.problems.push(problem.help(format!("did you mean `layer.{path}`?")));
        }
        let span = Span::new(source, path.len() + 1..assignment.len());
        let outcome = self
            .parse_value(value.trim(), span)
            .and_then(|value| assign(root, &steps, value, "", steps[0].value == "vars"));
        self.problems.extend(outcome.err());
    }

    /// Shells strip quotes, so what is not TOML counts as text unless it starts like a list or table.
    fn parse_value(&mut self, text: &str, span: Span) -> Result<Node, Problem> {
        match DeValue::parse(text) {
            Ok(value) => {
                let mut node = Node::from_toml(&value, span.source, &mut self.problems);
                relocate(&mut node, span);
                Ok(node)
            }
            Err(error) if text.starts_with(['[', '{', '"', '\'']) => {
                Err(span.problem(format!("invalid TOML: {}", error.message())))
            }
            Err(_) => Ok(Node { value: Value::Text(text.into()), span }),
        }
    }
}

fn relocate(node: &mut Node, span: Span) {
    node.span = span;
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| relocate(item, span)),
        Value::Table(table) => table.0.iter_mut().for_each(|(key, item)| {
            key.span = span;
            relocate(item, span);
        }),
        _ => {}
    }
}

/// Follows `path` from `node`, which is the value of the key `within`, and puts `value` at its end. The preset's
/// own variables, which are at its top, cannot be added to.
fn assign(node: &mut Node, path: &[At<String>], value: Node, within: &str, is_top: bool) -> Result<(), Problem> {
    let [step, rest @ ..] = path else {
        *node = value;
        return Ok(());
    };
    match &mut node.value {
        Value::Table(table) => {
            if within == "canvas" {
                drop_rival(table, step);
            }
            if table.get(step).is_none() {
                if within == "vars" && is_top {
                    return Err(step
                        .span
                        .problem(format!("no variable is named `{}`", step.value))
                        .offer(step, table.keys()));
                }
                let is_list = within.is_empty() && matches!(step.as_str(), "layer" | "post");
                let empty = if is_list { Value::List(Vec::new()) } else { Value::Table(Table::default()) };
                table.insert(step.clone(), Node { value: empty, span: step.span });
            }
            table.get_mut(step).map_or(Ok(()), |inner| assign(inner, rest, value, step, is_top))
        }
        Value::List(items) => {
            // A layer goes by its name, a post step by its type, and anything by its place from 1.
            fn label<'a>(item: &'a Node, within: &str) -> Option<&'a str> {
                if within == "post" { item.get("type")?.text() } else { layer_name(item) }
            }
            let by_place = || step.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < items.len());
            match items.iter().position(|item| label(item, within) == Some(step)).or_else(by_place) {
                Some(index) => assign(&mut items[index], rest, value, step, is_top),
                None => {
                    let problem =
                        step.span.problem(format!("`{within}` has nothing named or numbered `{}`", step.value));
                    Err(problem.offer(step, items.iter().filter_map(|item| label(item, within))))
                }
            }
        }
        _ => Err(step
            .span
            .problem(format!("`{within}` is not a table, so it has no `{}`", step.value))
            .help(format!("set `{within}` as a whole"))),
    }
}
