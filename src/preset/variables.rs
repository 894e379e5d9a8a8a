//! `[vars]`, and the `"$name"` that stands for one.

use std::collections::HashMap;

use super::node::{Table, Value};
use super::{Node, Problem};
use crate::limits;

/// Replaces every `"$name"` under `root` with its variable.
pub fn substitute(root: &mut Node, variables: &Table, problems: &mut Vec<Problem>) {
    let by_name = variables.0.iter().map(|(name, value)| (name.as_str(), value)).collect();
    Substitution { variables, by_name, problems, open: Vec::new(), values: 0 }.visit(root);
}

struct Substitution<'a> {
    variables: &'a Table,
    by_name: HashMap<&'a str, &'a Node>,
    problems: &'a mut Vec<Problem>,
    /// The variables being filled in, outermost first.
    open: Vec<String>,
    values: usize,
}

impl Substitution<'_> {
    fn visit(&mut self, node: &mut Node) {
        // Long text weighs as much as the values that would fit in its place.
        self.values += 1 + node.text().map_or(0, |text| text.len() / 64);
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
            problem
                .help(format!("define it in `[vars]`, or write \"$${name}\" for the text itself"))
                .suggest(&name, self.variables.keys())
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
        if self.values > limits::VALUES {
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
