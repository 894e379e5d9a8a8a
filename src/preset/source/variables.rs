//! `[vars]`, and the `"$name"` that stands for one.

use std::collections::{HashMap, HashSet};

use super::document::Document;
use super::node::{Node, Table, Value};
use crate::diagnostics::{Problem, Speller, closest};
use crate::limits;

/// The variables that the preset names, or that those name in turn.
pub fn used(root: &Node) -> HashSet<String> {
    let variables = root.get("vars").and_then(Node::table).into_iter().flat_map(|table| &table.0);
    let mut unvisited: HashMap<_, _> = variables.map(|(name, value)| (name.as_str(), value)).collect();
    let entries = root.table().into_iter().flat_map(|table| &table.0);
    let mut waiting: Vec<_> = entries.filter(|(key, _)| key.value != "vars").map(|(_, node)| node).collect();
    let mut used = HashSet::new();
    while let Some(node) = waiting.pop() {
        node.for_each_text(&mut |text, _| {
            if let Some((name, value)) = variable_name(text).and_then(|name| unvisited.remove_entry(name)) {
                used.insert(name.to_owned());
                waiting.push(value);
            }
        });
    }
    used
}

/// Under `extends`, a variable that nothing uses is most likely a misspelt change to one of the base's.
///
/// A base may hold variables for the presets that extend it to choose from, so its own count only if they look so.
pub fn report_unused(
    variables: &Table,
    used: &HashSet<String>,
    document: &mut Document,
    files: usize,
    has_layers: bool,
) {
    let speller = Speller::default();
    for (name, _) in variables.0.iter().filter(|(name, _)| !used.contains(name.as_str())) {
        let (source, problem) =
            (name.span.source, name.span.problem(format!("nothing uses the variable `{}`", name.value)));
        let inherited =
            variables.0.iter().filter(|(other, _)| other.span.source > source && used.contains(other.as_str()));
        let inherited = inherited.map(|(other, _)| other.as_str());
        match source {
            0 if files == 1 => document.warnings.extend(has_layers.then_some(problem)),
            0 => document.problems.push(speller.improve(problem, |problem| problem.offer(name, inherited))),
            _ if source + 1 < files && speller.is_willing() && closest(name, inherited.clone()).is_some() => {
                document.problems.push(problem.suggest(name, inherited));
            }
            _ => {}
        }
    }
}

/// Takes `[vars]` out of a preset.
pub fn take(preset: &mut Table, problems: &mut Vec<Problem>) -> Table {
    match preset.remove("vars") {
        Some(Node { value: Value::Table(variables), .. }) => variables,
        other => {
            problems.extend(other.map(|node| node.expected("a table")));
            Table::default()
        }
    }
}

/// Gives the `variables` of an included `preset` the values that are `given`, which have no variables left in them.
pub fn replace(variables: &mut Table, given: &Table, preset: &str, problems: &mut Vec<Problem>) {
    fn escape(node: &mut Node) {
        match &mut node.value {
            Value::List(items) => items.iter_mut().for_each(escape),
            Value::Table(table) => table.0.iter_mut().for_each(|(_, item)| escape(item)),
            Value::Text(text) if variable_name(text).is_some() => text.insert(0, '$'),
            _ => {}
        }
    }
    let (known, speller): (HashSet<_>, _) = (variables.keys().collect(), Speller::default());
    for (name, _) in given.0.iter().filter(|(name, _)| !known.contains(name.as_str())) {
        let problem = name.span.problem(format!("`{preset}` has no variable named `{}`", name.value));
        problems.push(speller.improve(problem, |problem| problem.offer(name, variables.keys())));
    }
    let mut given = given.clone();
    given.0.iter_mut().for_each(|(_, value)| escape(value));
    variables.extend(given);
}

/// Replaces every `"$name"` under `root` with its variable.
pub fn substitute(root: &mut Node, variables: &Table, Document { problems, values, .. }: &mut Document) {
    let by_name = variables.0.iter().map(|(name, value)| (name.as_str(), value)).collect();
    Substitution { variables, by_name, problems, open: Vec::new(), values, speller: Speller::default() }.visit(root);
}

struct Substitution<'a> {
    variables: &'a Table,
    by_name: HashMap<&'a str, &'a Node>,
    problems: &'a mut Vec<Problem>,
    /// The variables being filled in, outermost first.
    open: Vec<String>,
    values: &'a mut usize,
    speller: Speller,
}

impl Substitution<'_> {
    fn visit(&mut self, node: &mut Node) {
        *self.values += node.own_weight();
        match &mut node.value {
            Value::List(items) => items.iter_mut().for_each(|item| self.visit(item)),
            Value::Table(table) => table.0.iter_mut().for_each(|(_, item)| self.visit(item)),
            Value::Text(text) if text.strip_prefix('$').and_then(variable_name).is_some() => drop(text.remove(0)),
            Value::Text(text) => {
                if let Some(name) = variable_name(text).map(str::to_owned)
                    && let Err(problem) = self.fill_in(node, name)
                {
                    self.problems.push(problem);
                    node.value = Value::Reported;
                }
            }
            _ => {}
        }
    }

    fn fill_in(&mut self, node: &mut Node, name: String) -> Result<(), Problem> {
        let unknown = || {
            let problem = node.span.problem(format!("no variable is named `{name}`"));
            let problem = problem.help(format!("define it in `[vars]`, or write \"$${name}\" for the text itself"));
            self.speller.improve(problem, |problem| problem.suggest(&name, self.variables.keys()))
        };
        let value = *self.by_name.get(name.as_str()).ok_or_else(unknown)?;
        if self.open.contains(&name) {
            return Err(node.span.problem(format!("a cycle of variables: `{name}` stands for itself")));
        }
        if self.open.len() >= limits::NESTING {
            return Err(node
                .span
                .problem(format!("variables are nested deeper than the limit of {}", limits::NESTING)));
        }
        if *self.values > limits::VALUES {
            let first = self.problems.is_empty();
            let message =
                format!("with its variables filled in, the preset passes the limit of {} values", limits::VALUES);
            return Err(if first { node.span.problem(message) } else { Problem::reported() });
        }
        *node = value.clone();
        self.open.push(name);
        self.visit(node);
        self.open.pop();
        Ok(())
    }
}

fn variable_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix('$')?;
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    (starts_well && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))).then_some(name)
}
