//! The property lists of cocos2d, in XML or binary.

use std::cell::Cell;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::Outcome;
use crate::disk::decode_text;
use crate::limits;

/// A sprite sheet's frames are the deepest.
const MOST_DEPTH: u32 = 6;
/// A binary list can name one value any number of times, so what it unfolds to is counted.
const MOST_BYTES: usize = 8 * limits::TEXT_BYTES as usize;

/// In XML, numbers come as their text: editors write `<integer>1.5</integer>`, and decimal commas.
pub fn parse(bytes: &[u8]) -> Outcome<Value> {
    let root: Result<Root, _> = if bytes.starts_with(b"bplist") {
        plist::from_bytes(bytes)
    } else {
        let as_text =
            |xml: String, tag: &str| xml.replace(tag, &tag.replace(tag.trim_matches(['<', '/', '>']), "string"));
        let tags = ["<integer>", "</integer>", "<integer/>", "<real>", "</real>", "<real/>"];
        plist::from_reader_xml(tags.into_iter().fold(decode_text(bytes), as_text).trim_start().as_bytes())
    };
    root.map(|Root(value)| value).map_err(|cause| format!("it is not a property list: {cause}"))
}

struct Root(Value);

impl<'de> Deserialize<'de> for Root {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Bounded { depth: 0, bytes: &Cell::new(0) }.deserialize(deserializer).map(Self)
    }
}

/// Reads a value within the limits.
#[derive(Clone, Copy)]
struct Bounded<'a> {
    depth: u32,
    bytes: &'a Cell<usize>,
}

impl Bounded<'_> {
    fn count<E: Error>(self, bytes: usize) -> Result<(), E> {
        self.bytes.set(self.bytes.get() + bytes);
        let fits = self.depth <= MOST_DEPTH && self.bytes.get() <= MOST_BYTES;
        fits.then_some(())
            .ok_or_else(|| E::custom(format!("it passes the limit of {MOST_DEPTH} levels or {MOST_BYTES} bytes")))
    }

    fn inner(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.count(size_of::<Value>()).and_then(|()| deserializer.deserialize_any(self))
    }
}

macro_rules! visit_plain {
    ($($method:ident($kind:ty)),*) => {
        $(fn $method<E>(self, value: $kind) -> Result<Value, E> {
            Ok(value.into())
        })*
    };
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    visit_plain!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.count(text.len()).map(|()| text.into())
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Value, E> {
        self.visit_str(&BASE64_STANDARD.encode(bytes))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self.inner()).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut table = Map::new();
        while let Some((key, value)) = entries.next_entry_seed(self.inner(), self.inner())? {
            table.insert(key.as_str().unwrap_or_default().into(), value);
        }
        Ok(table.into())
    }
}
