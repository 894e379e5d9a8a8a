//! Turns the TOML tree into the model, carrying on past mistakes so that all of them are found.

use std::cell::{Cell, RefCell};

use serde_json::{Value as Json, json};

use super::node::{At, Node, Table, Value};
use super::number::{ANY, Bounds};
use super::schema::{self, KeyDoc};
use super::{Problem, Span, Speller};

pub type Reading<T> = Result<T, Problem>;

/// A kind of value that a preset can hold.
pub trait Read: Sized {
    fn read(node: &Node, reader: Reader) -> Reading<Self>;

    /// The JSON Schema of the forms that `read` accepts.
    fn schema() -> Json;
}

/// What is gathered while a preset is read.
#[derive(Default)]
pub struct Findings {
    pub problems: RefCell<Vec<Problem>>,
    eases: Cell<usize>,
    speller: Speller,
}

/// Where findings go, and the bounds on the numbers of the key being read.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    findings: &'a Findings,
    pub bounds: Bounds,
}

impl<'a> Reader<'a> {
    pub fn new(findings: &'a Findings) -> Self {
        Self { findings, bounds: ANY }
    }

    pub fn within(self, bounds: Bounds) -> Self {
        Self { bounds, ..self }
    }

    pub fn read<T: Read>(self, node: &Node) -> Reading<T> {
        T::read(node, self)
    }

    pub fn report(self, problem: Problem) {
        self.findings.problems.borrow_mut().push(problem);
    }

    pub fn speller(self) -> &'a Speller {
        &self.findings.speller
    }

    pub fn problem_count(self) -> usize {
        self.findings.problems.borrow().len()
    }

    /// Counts one more ease, and returns how many there have been.
    pub fn count_ease(self) -> usize {
        self.findings.eases.update(|count| count + 1);
        self.findings.eases.get()
    }

    /// Reads every item, reporting each one that is wrong.
    pub fn each<T>(self, items: &[Node], read: impl Fn(&Node) -> Reading<T>) -> Reading<Vec<T>> {
        let read: Vec<_> =
            items.iter().filter_map(|item| read(item).map_err(|problem| self.report(problem)).ok()).collect();
        if read.len() == items.len() { Ok(read) } else { Err(Problem::reported()) }
    }
}

/// A table being read. Remembers the keys asked for, to tell which of its own are unknown.
pub struct Fields<'a> {
    table: &'a Table,
    span: Span,
    reader: Reader<'a>,
    known: Vec<&'static str>,
    missing: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub fn new(node: &'a Node, reader: Reader<'a>) -> Reading<Self> {
        let table = node.table().ok_or_else(|| node.expected("a table"))?;
        Ok(Self { table, span: node.span, reader, known: Vec::new(), missing: Vec::new() })
    }

    /// The value of `key`, unless it is absent or wrong.
    pub fn optional<T: Read>(&mut self, key: &'static str, bounds: Option<Bounds>) -> Option<T> {
        self.known.push(key);
        let reader = bounds.map_or(self.reader, |bounds| self.reader.within(bounds));
        reader.read(self.table.get(key)?).map_err(|problem| reader.report(problem)).ok()
    }

    pub fn required<T: Read>(&mut self, key: &'static str, bounds: Option<Bounds>) -> Option<T> {
        if self.table.get(key).is_none() {
            self.missing.push(key);
        }
        self.optional(key, bounds)
    }

    /// Reports the keys that nothing asked for, and those that are missing.
    pub fn finish(self) {
        let unknown = || self.table.0.iter().map(|(key, _)| key).filter(|key| !self.known.contains(&key.as_str()));
        for key in unknown() {
            let problem = key.span.problem(format!("unknown key `{}`", key.value));
            self.reader.report(match key.as_str() {
                "extends" => problem.help("it belongs at the top of the file, above any table"),
                "color" if self.known.contains(&"fill") => problem.help("did you mean `fill`?"),
                _ => self.reader.speller().improve(problem, |problem| problem.offer(key, self.known.iter().copied())),
            });
        }
        // A key that is missing because it is misspelt is one mistake, not two.
        for key in self.missing.iter().filter(|key| super::closest(key, unknown().map(|key| key.as_str())).is_none()) {
            self.reader.report(self.span.problem(format!("`{key}` is missing")));
        }
    }
}

/// A struct made by [`table!`].
pub trait Keyed: Sized {
    /// `None` if a key that has no default is absent or wrong.
    fn take(fields: &mut Fields) -> Option<Self>;

    fn keys() -> Vec<KeyDoc>;
}

/// Defines a table of a preset once, for the struct, its reader and its JSON Schema.
///
/// Each line is `key: Type = default => BOUNDS;`. A key with no default is required, and one with no
/// bounds has those of the key that holds the table.
macro_rules! table {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[doc = $doc:literal])+ $field:ident: $kind:ty $(= $default:expr)? $(=> $bounds:expr)?;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $($(#[doc = $doc])+ pub $field: $kind,)*
        }

        impl $crate::preset::read::Keyed for $name {
            fn take(fields: &mut $crate::preset::read::Fields) -> Option<Self> {
                $(let $field: Option<$kind> = table!(@take fields, $field, None$(.or(Some($bounds)))? $(, $default)?);)*
                Some(Self { $($field: $field?,)* })
            }

            fn keys() -> Vec<$crate::preset::schema::KeyDoc> {
                vec![$($crate::preset::schema::KeyDoc {
                    name: table!(@name $field),
                    description: concat!($($doc),+),
                    required: table!(@required $($default)?),
                    schema: <$kind as $crate::preset::read::Read>::schema(),
                }),*]
            }
        }

        impl $crate::preset::read::Read for $name {
            fn read(node: &$crate::preset::Node, reader: $crate::preset::read::Reader) -> $crate::preset::read::Reading<Self> {
                $crate::preset::read::read_table(node, reader)
            }

            fn schema() -> serde_json::Value {
                $crate::preset::schema::table(<Self as $crate::preset::read::Keyed>::keys())
            }
        }
    };
    (@name $field:ident) => { stringify!($field).trim_start_matches("r#") };
    (@take $fields:ident, $field:ident, $bounds:expr) => { $fields.required(table!(@name $field), $bounds) };
    (@take $fields:ident, $field:ident, $bounds:expr, $default:expr) => {
        match $fields.optional(table!(@name $field), $bounds) {
            None => Some($default),
            given => given,
        }
    };
    (@required) => { true };
    (@required $default:expr) => { false };
}
pub(super) use table;

pub fn read_table<T: Keyed>(node: &Node, reader: Reader) -> Reading<T> {
    let mut fields = Fields::new(node, reader)?;
    let value = T::take(&mut fields);
    fields.finish();
    value.ok_or_else(Problem::reported)
}

/// Defines a value that is one of a few words.
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $name:ident as $what:literal { $($variant:ident = $word:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const NAMED: &[(&str, Self)] = &[$(($word, Self::$variant)),*];
        }

        impl $crate::preset::read::Read for $name {
            fn read(node: &$crate::preset::Node, reader: $crate::preset::read::Reader) -> $crate::preset::read::Reading<Self> {
                $crate::preset::read::read_choice(node, reader, $what, Self::NAMED)
            }

            fn schema() -> serde_json::Value {
                $crate::preset::schema::or_variable(serde_json::json!({ "enum": [$($word),*] }))
            }
        }
    };
}
pub(super) use choice;

pub fn read_choice<T: Copy>(node: &Node, reader: Reader, what: &str, named: &[(impl AsRef<str>, T)]) -> Reading<T> {
    let word = node.text().ok_or_else(|| node.expected(&format!("the name of a {what}")))?;
    let unknown = || {
        let problem = node.span.problem(format!("unknown {what} `{word}`"));
        reader.speller().improve(problem, |problem| problem.offer(word, named.iter().map(|(name, _)| name.as_ref())))
    };
    named.iter().find(|(name, _)| name.as_ref() == word).map(|(_, value)| *value).ok_or_else(unknown)
}

impl Read for bool {
    fn read(node: &Node, _: Reader) -> Reading<Self> {
        if let Value::Bool(flag) = node.value { Ok(flag) } else { Err(node.expected("`true` or `false`")) }
    }

    fn schema() -> Json {
        schema::or_variable(json!({ "type": "boolean" }))
    }
}

impl Read for String {
    fn read(node: &Node, _: Reader) -> Reading<Self> {
        node.text().map(Into::into).ok_or_else(|| node.expected("text in quotes"))
    }

    fn schema() -> Json {
        json!({ "type": "string" })
    }
}

impl<T: Read> Read for Option<T> {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        reader.read(node).map(Some)
    }

    fn schema() -> Json {
        T::schema()
    }
}

impl<T: Read> Read for At<T> {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        Ok(Self { value: reader.read(node)?, span: node.span })
    }

    fn schema() -> Json {
        T::schema()
    }
}

/// A list, in which a single item needs no brackets.
impl<T: Read> Read for Vec<T> {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        reader.each(node.list().unwrap_or(std::slice::from_ref(node)), |item| reader.read(item))
    }

    fn schema() -> Json {
        schema::any_of([T::schema(), schema::list(T::schema())])
    }
}

impl<T: Read> Read for [T; 2] {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        match node.list() {
            Some([first, second]) => Ok([reader.read(first)?, reader.read(second)?]),
            _ => Err(node.expected("a list of 2")),
        }
    }

    fn schema() -> Json {
        schema::tuple([T::schema(), T::schema()], 2)
    }
}
