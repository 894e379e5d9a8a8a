//! `[variants]`: every combination of some values of variables.

use std::collections::HashSet;

use super::node::{Node, Table, Value};
use crate::diagnostics::{At, Problem, Span, Speller};
use crate::limits;

/// The values that one variable takes, each with its name.
struct Axis {
    variable: At<String>,
    values: Vec<(String, Node)>,
}

#[derive(Default)]
pub struct Variants {
    axes: Vec<Axis>,
    /// Of the combinations, in which the last axis changes fastest.
    pub names: Vec<String>,
}

/// Fails if `text` could not be part of a file's name on every system, or could lead to another folder.
pub fn check_name_part(text: &str, span: Span) -> Result<(), Problem> {
    match text.chars().find(|&c| c.is_control() || r#"/\:*?"<>|"#.contains(c)) {
        Some(c) => Err(span.problem(format!("this becomes part of a file's name, which cannot hold {c:?}"))),
        None if text.len() > limits::NAME_PART_BYTES => Err(span.problem(format!(
            "this becomes part of a file's name, and passes the limit of {} bytes",
            limits::NAME_PART_BYTES
        ))),
        None => Ok(()),
    }
}

impl Variants {
    pub fn read(node: Option<Node>, variables: &Table) -> Result<Self, Problem> {
        let Some(node) = node else { return Ok(Self::default()) };
        let table = node.table().ok_or_else(|| node.expected("a table"))?;
        let count = table.0.iter().map(|(_, values)| values.children().count()).fold(1, usize::saturating_mul);
        if count > limits::VARIANTS || table.0.len() > limits::NESTING {
            let message =
                format!("these pass the limit of {} combinations of {} variables", limits::VARIANTS, limits::NESTING);
            return Err(node.span.problem(message));
        }
        let axes = table
            .0
            .iter()
            .map(|(variable, values)| Axis::read(variable, values, variables))
            .collect::<Result<_, _>>()?;
        let (mut variants, mut seen) = (Self { axes, names: Vec::new() }, HashSet::new());
        for nth in (0..count).filter(|_| !table.0.is_empty()) {
            let name = variants.choices(nth).map(|(_, (name, _))| name.as_str()).collect::<Vec<_>>().join("-");
            // Some disks ignore letter case.
            if !seen.insert(name.to_lowercase()) {
                return Err(node.span.problem(format!("two variants would be named `{name}`")));
            }
            variants.names.push(name);
        }
        Ok(variants)
    }

    /// What the `nth` combination takes of each axis.
    fn choices(&self, nth: usize) -> impl Iterator<Item = (&Axis, &(String, Node))> {
        let count: usize = self.axes.iter().map(|axis| axis.values.len()).product();
        self.axes.iter().scan(count, move |run, axis| {
            *run /= axis.values.len();
            Some((axis, &axis.values[nth / *run % axis.values.len()]))
        })
    }

    /// Gives `variables` the values of the variant with this `name`, unless an option, from source `first_option` on,
    /// has. The error is for the user.
    pub fn apply(&self, name: &str, variables: &mut Table, first_option: usize) -> Result<(), String> {
        let nth = self.names.iter().position(|known| known == name).ok_or_else(|| self.unknown(name))?;
        for (axis, (_, value)) in self.choices(nth) {
            variables
                .get_mut(&axis.variable)
                .filter(|old| old.span.source < first_option)
                .into_iter()
                .for_each(|old| *old = value.clone());
        }
        Ok(())
    }

    pub fn unknown(&self, name: &str) -> String {
        const MOST_LISTED: usize = 8;
        match &self.names[..] {
            [] => format!("no variant is named `{name}`: the preset has no `[variants]`"),
            names => {
                let more = if names.len() > MOST_LISTED { ", …" } else { "" };
                format!(
                    "no variant is named `{name}`; there are `{}`{more}",
                    names[..names.len().min(MOST_LISTED)].join("`, `")
                )
            }
        }
    }
}

impl Axis {
    fn read(variable: &At<String>, node: &Node, variables: &Table) -> Result<Self, Problem> {
        if variables.get(variable).is_none() {
            let problem = variable
                .span
                .problem(format!("no variable is named `{}`", variable.value))
                .help("define it in `[vars]`");
            return Err(Speller::default().improve(problem, |problem| problem.suggest(variable, variables.keys())));
        }
        let needs_name =
            |problem: Problem| problem.help("name each value, as in `{ fire = \"orange\", ice = \"cyan\" }`");
        let of_value = |value: &Node| {
            let name = match &value.value {
                Value::Bool(flag) => flag.to_string(),
                Value::Number(number) => number.to_string(),
                Value::Text(text) => text.trim_start_matches(['#', '$']).into(),
                _ => return Err(needs_name(value.span.problem("this value cannot name its variant"))),
            };
            check_name_part(&name, value.span).map_err(needs_name).map(|()| (name, value.clone()))
        };
        let of_key = |(key, value): &(At<String>, Node)| {
            check_name_part(key, key.span).map(|()| (key.value.clone(), value.clone()))
        };
        let values = match &node.value {
            Value::List(values) if !values.is_empty() => values.iter().map(of_value).collect::<Result<_, _>>(),
            Value::Table(table) if !table.0.is_empty() => table.0.iter().map(of_key).collect(),
            _ => Err(node.expected("a list or a table of at least one value")),
        };
        Ok(Self { variable: variable.clone(), values: values? })
    }
}
