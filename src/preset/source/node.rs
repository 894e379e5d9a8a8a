//! A TOML tree in which every key and value knows where it was written.

use std::collections::HashSet;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostics::{At, Problem, Span};

pub type Node = At<Value>;

#[derive(Clone, Debug)]
pub enum Value {
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Table(Table),
    /// A mistake that has been reported already, and should cause no further reports.
    Reported,
}

/// Keys and values in the order of the file.
#[derive(Clone, Debug, Default)]
pub struct Table(pub Vec<(At<String>, Node)>);

impl Table {
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.0.iter().find(|(name, _)| name.value == key).map(|(_, node)| node)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.0.iter_mut().find(|(name, _)| name.value == key).map(|(_, node)| node)
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let index = self.0.iter().position(|(name, _)| name.value == key)?;
        Some(self.0.remove(index).1)
    }

    pub fn insert(&mut self, key: At<String>, node: Node) {
        self.remove(&key);
        self.0.push((key, node));
    }

    /// Inserts all of `other`, in linear time.
    pub fn extend(&mut self, other: Self) {
        let replaced: HashSet<_> = other.keys().collect();
        self.0.retain(|(key, _)| !replaced.contains(key.as_str()));
        self.0.extend(other.0);
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    pub fn from_toml(table: &DeTable, source: usize, problems: &mut Vec<Problem>) -> Self {
        let entries = table.iter().map(|(key, value)| {
            let key = At { value: key.get_ref().to_string(), span: Span::new(source, key.span()) };
            (key, Node::from_toml(value, source, problems))
        });
        Self(entries.collect())
    }
}

impl Node {
    pub fn from_toml(value: &Spanned<DeValue>, source: usize, problems: &mut Vec<Problem>) -> Self {
        let span = Span::new(source, value.span());
        let number = |parsed: Option<f64>| Value::Number(parsed.unwrap_or(f64::INFINITY));
        let value = match value.get_ref() {
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Integer(int) => number(i128::from_str_radix(int.as_str(), int.radix()).ok().map(|int| int as f64)),
            DeValue::Float(float) => number(float.as_str().parse().ok()),
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Array(items) => {
                Value::List(items.iter().map(|item| Self::from_toml(item, source, problems)).collect())
            }
            DeValue::Table(table) => Value::Table(Table::from_toml(table, source, problems)),
            DeValue::Datetime(_) => {
                problems
                    .push(span.problem("a preset has no use for dates or times of day").help("write times in seconds"));
                Value::Reported
            }
        };
        Self { value, span }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Bool(flag) => (*flag).into(),
            Value::Number(number) => (*number).into(),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(table) => table.0.iter().map(|(key, value)| (key.as_str(), value.to_json())).collect(),
            Value::Reported => serde_json::Value::Null,
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Value::Number(number) = self.value { Some(number) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn list(&self) -> Option<&[Self]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    pub fn table(&self) -> Option<&Table> {
        if let Value::Table(table) = &self.value { Some(table) } else { None }
    }

    /// The value of `key`, if this is a table that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.table()?.get(key)
    }

    /// Visits every piece of text in it, at any depth.
    pub fn for_each_text<'a>(&'a self, visit: &mut impl FnMut(&'a str, Span)) {
        self.text().inspect(|text| visit(text, self.span));
        self.children().for_each(|child| child.for_each_text(visit));
    }

    /// The items of a list, or the values of a table.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let values = self.table().into_iter().flat_map(|table| &table.0).map(|(_, value)| value);
        self.list().into_iter().flatten().chain(values)
    }

    /// How many values it counts as against the limit, without those in it. Long text weighs as much as would fit in its place.
    pub fn own_weight(&self) -> usize {
        1 + self.text().map_or(0, |text| text.len() / 64)
    }

    pub fn weight(&self) -> usize {
        self.own_weight() + self.children().map(Self::weight).sum::<usize>()
    }

    /// Whether it is 0 or `false`.
    pub fn is_off(&self) -> bool {
        matches!(self.value, Value::Number(0.0) | Value::Bool(false))
    }

    /// The complaint that this is not `what`.
    pub fn expected(&self, what: &str) -> Problem {
        let found = match &self.value {
            Value::Bool(flag) => format!("`{flag}`"),
            Value::Number(_) => "a number".into(),
            Value::Text(_) => "text".into(),
            Value::List(items) if items.is_empty() => "an empty list".into(),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
            Value::Reported => return Problem::reported(),
        };
        let problem = self.span.problem(format!("expected {what}, found {found}"));
        match self.text().map(|text| text.trim().replace(',', ".")) {
            Some(bare) if bare.parse::<f64>().is_ok() => {
                problem.help(format!("write a number without quotes: `{bare}`"))
            }
            Some(bare) if bare.parse::<bool>().is_ok() => problem.help(format!("write it without quotes: `{bare}`")),
            _ => problem,
        }
    }

    /// Which of `forms` this table is, going by the key that it has.
    pub fn form<'a>(&self, forms: &[&'a str], what: &str) -> Result<&'a str, Problem> {
        let table = self.table().ok_or_else(|| self.expected(what))?;
        forms.iter().copied().find(|form| table.get(form).is_some()).ok_or_else(|| {
            let problem = self.span.problem(format!("expected {what}, found a table with none of those keys"));
            table.keys().fold(problem, |problem, key| problem.suggest(key, forms.iter().copied()))
        })
    }
}
