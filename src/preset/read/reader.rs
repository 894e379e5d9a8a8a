//! Turns the TOML tree into the model, carrying on past mistakes so that all of them are found.

use std::cell::Cell;

use serde_json::{Value as Json, json};

use super::bounds::{ANY, Bounds};
use super::schema;
use super::schema::Describer;
use crate::diagnostics::{At, Problem, Problems, Speller};
use crate::math::Time;
use crate::math::random::Id;
use crate::preset::source::{Node, Value};

pub type Reading<T> = Result<T, Problem>;

/// A kind of value that a preset can hold.
pub trait Read: Sized {
    fn read(node: &Node, reader: Reader) -> Reading<Self>;

    /// Like [`Self::read`], for a key that has a `default`, which the value may build on.
    fn read_over(node: &Node, reader: Reader, _default: impl Fn() -> Self) -> Reading<Self> {
        Self::read(node, reader)
    }

    /// Whether it can wiggle over time, and along which axes.
    const WIGGLES: Wiggles = Wiggles::Never;

    /// The JSON Schema of the forms that `read` accepts.
    fn schema(describer: Describer) -> Json;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wiggles {
    Never,
    /// It is one number.
    AsOne,
    /// Its axes wiggle as one, unless the amount has axes too.
    AsAmount,
    /// It is a point.
    EachAxis,
}

/// What is gathered while a preset is read.
#[derive(Default)]
pub struct Findings {
    pub problems: Problems,
    eases: Cell<usize>,
    speller: Speller,
}

/// Where findings go, and the bounds on the numbers of the key being read.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    findings: &'a Findings,
    pub bounds: Bounds,
    /// Differs from key to key and from layer to layer.
    pub id: Id,
    /// Of the preset's loop.
    pub period: Option<Time>,
}

impl<'a> Reader<'a> {
    pub fn new(findings: &'a Findings) -> Self {
        Self { findings, bounds: ANY, id: Id::default(), period: None }
    }

    pub fn looping(self, period: Option<Time>) -> Self {
        Self { period, ..self }
    }

    pub fn seeded(self, id: Id) -> Self {
        Self { id, ..self }
    }

    pub fn at_key(self, key: &str) -> Self {
        self.seeded(self.id.join(Id::from_bytes(key.as_bytes())))
    }

    pub fn at_item(self, nth: u32) -> Self {
        self.seeded(self.id.child(nth))
    }

    pub fn within(self, bounds: Bounds) -> Self {
        Self { bounds, ..self }
    }

    pub fn read<T: Read>(self, node: &Node) -> Reading<T> {
        T::read(node, self)
    }

    pub fn report(self, problem: Problem) {
        self.findings.problems.report(problem);
    }

    pub fn speller(self) -> &'a Speller {
        &self.findings.speller
    }

    pub fn problem_count(self) -> usize {
        self.findings.problems.count()
    }

    /// Counts one more ease, and returns how many there have been.
    pub fn count_ease(self) -> usize {
        self.findings.eases.update(|count| count + 1);
        self.findings.eases.get()
    }

    /// Reads every item, reporting each one that is wrong.
    pub fn each<T>(self, items: &[Node], mut read: impl FnMut(&Node) -> Reading<T>) -> Reading<Vec<T>> {
        let read: Vec<_> =
            items.iter().filter_map(|item| read(item).map_err(|problem| self.report(problem)).ok()).collect();
        if read.len() == items.len() { Ok(read) } else { Err(Problem::reported()) }
    }
}

impl Read for bool {
    fn read(node: &Node, _: Reader) -> Reading<Self> {
        if let Value::Bool(flag) = node.value { Ok(flag) } else { Err(node.expected("`true` or `false`")) }
    }

    fn schema(_: Describer) -> Json {
        schema::or_variable(json!({ "type": "boolean" }))
    }
}

impl Read for String {
    fn read(node: &Node, _: Reader) -> Reading<Self> {
        node.text().map(Into::into).ok_or_else(|| node.expected("text in quotes"))
    }

    fn schema(_: Describer) -> Json {
        json!({ "type": "string" })
    }
}

impl<T: Read> Read for Option<T> {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        reader.read(node).map(Some)
    }

    fn schema(describer: Describer) -> Json {
        T::schema(describer)
    }
}

impl<T: Read> Read for At<T> {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        Ok(Self { value: reader.read(node)?, span: node.span })
    }

    fn schema(describer: Describer) -> Json {
        T::schema(describer)
    }
}

/// A list, in which a single item needs no brackets.
impl<T: Read> Read for Vec<T> {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let mut count = 0;
        reader.each(node.list().unwrap_or(std::slice::from_ref(node)), |item| {
            count += 1;
            reader.at_item(count - 1).read(item)
        })
    }

    fn schema(describer: Describer) -> Json {
        schema::any_of([T::schema(describer), schema::list(T::schema(describer))])
    }
}

impl<T: Read> Read for [T; 2] {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        match node.list() {
            Some([first, second]) => Ok([reader.read(first)?, reader.read(second)?]),
            _ => Err(node.expected("a list of 2")),
        }
    }

    fn schema(describer: Describer) -> Json {
        schema::tuple([T::schema(describer), T::schema(describer)], 2)
    }
}
