//! Declaring a table, or a choice of words, once: for its type, its reader and its schema.

use super::bounds::Bounds;
use super::reader::{Read, Reader, Reading};
use super::schema::{Describer, KeyDoc};
use crate::diagnostics::{Problem, Span, closest};
use crate::preset::source::{Node, Table};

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
        self.value(key, bounds, T::read)
    }

    /// The value of `key`, or its `default` if it is absent or wrong.
    pub fn or_default<T: Read>(&mut self, key: &'static str, bounds: Option<Bounds>, default: impl Fn() -> T) -> T {
        self.value(key, bounds, |node, reader| T::read_over(node, reader, &default)).unwrap_or_else(&default)
    }

    fn value<T>(
        &mut self,
        key: &'static str,
        bounds: Option<Bounds>,
        read: impl FnOnce(&Node, Reader) -> Reading<T>,
    ) -> Option<T> {
        self.known.push(key);
        let reader = bounds.map_or(self.reader, |bounds| self.reader.within(bounds));
        read(self.table.get(key)?, reader.at_key(key)).map_err(|problem| reader.report(problem)).ok()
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
        for key in self.missing.iter().filter(|key| closest(key, unknown().map(|key| key.as_str())).is_none()) {
            self.reader.report(self.span.problem(format!("`{key}` is missing")));
        }
    }
}

/// A struct made by [`table!`].
pub trait Keyed: Sized {
    /// `None` if a key that has no default is absent or wrong.
    fn take(fields: &mut Fields) -> Option<Self>;

    fn keys(describer: Describer) -> Vec<KeyDoc>;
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

            fn keys(describer: $crate::preset::read::Describer) -> Vec<$crate::preset::read::schema::KeyDoc> {
                vec![$($crate::preset::read::schema::KeyDoc {
                    name: table!(@name $field),
                    description: concat!($($doc),+),
                    required: table!(@required $($default)?),
                    schema: <$kind as $crate::preset::read::Read>::schema(describer$(.within($bounds))?),
                }),*]
            }
        }

        impl $crate::preset::read::Read for $name {
            fn read(node: &$crate::preset::Node, reader: $crate::preset::read::Reader) -> $crate::preset::read::Reading<Self> {
                $crate::preset::read::read_table(node, reader)
            }

            fn schema(describer: $crate::preset::read::Describer) -> serde_json::Value {
                $crate::preset::read::schema::object_or_variable(<Self as $crate::preset::read::Keyed>::keys(describer))
            }
        }
    };
    (@name $field:ident) => { stringify!($field).trim_start_matches("r#") };
    (@take $fields:ident, $field:ident, $bounds:expr) => { $fields.required(table!(@name $field), $bounds) };
    (@take $fields:ident, $field:ident, $bounds:expr, $default:expr) => {
        Some($fields.or_default(table!(@name $field), $bounds, || $default))
    };
    (@required) => { true };
    (@required $default:expr) => { false };
}
pub(crate) use table;

pub fn read_table<T: Keyed>(node: &Node, reader: Reader) -> Reading<T> {
    let mut fields = Fields::new(node, reader)?;
    let value = T::take(&mut fields);
    fields.finish();
    value.ok_or_else(Problem::reported)
}

/// Gives the variants of an enum their words in a preset. After `pub enum`, it defines the enum too.
macro_rules! choice {
    (pub enum $name:ident as $what:literal { $($variant:ident = $word:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        choice! { $name as $what { $($variant = $word),* } }
    };
    ($name:ident as $what:literal { $($variant:ident = $word:literal),* $(,)? }) => {
        impl $name {
            pub(crate) const NAMED: &[(&str, Self)] = &[$(($word, Self::$variant)),*];
        }

        impl $crate::preset::read::Read for $name {
            fn read(node: &$crate::preset::Node, reader: $crate::preset::read::Reader) -> $crate::preset::read::Reading<Self> {
                $crate::preset::read::read_choice(node, reader, $what, Self::NAMED)
            }

            fn schema(_: $crate::preset::read::Describer) -> serde_json::Value {
                $crate::preset::read::schema::or_variable(serde_json::json!({ "enum": [$($word),*] }))
            }
        }
    };
}
pub(crate) use choice;

pub fn read_choice<T: Copy>(node: &Node, reader: Reader, what: &str, named: &[(impl AsRef<str>, T)]) -> Reading<T> {
    let word = node.text().ok_or_else(|| node.expected(&format!("the name of a {what}")))?;
    let unknown = || {
        let problem = node.span.problem(format!("unknown {what} `{word}`"));
        reader.speller().improve(problem, |problem| problem.offer(word, named.iter().map(|(name, _)| name.as_ref())))
    };
    named.iter().find(|(name, _)| name.as_ref() == word).map(|(_, value)| *value).ok_or_else(unknown)
}
