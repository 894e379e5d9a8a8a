//! The property lists of cocos2d, in XML or binary.

use std::collections::BTreeMap;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{Deserialize, Deserializer, Visitor};

use super::designer::{Emitter, Runtime};
use super::{Outcome, YAxis};
use crate::disk::decode_text;

pub fn read(bytes: &[u8], y_axis: Option<YAxis>) -> Outcome<Emitter> {
    let values: Result<BTreeMap<String, Scalar>, _> = if bytes.starts_with(b"bplist") {
        plist::from_bytes(bytes)
    } else {
        plist::from_reader_xml(decode_text(bytes).trim_start().as_bytes())
    };
    let values = values.map_err(|cause| format!("it is not a flat property list: {cause}"))?;
    let runtime = if y_axis == Some(YAxis::Down) { Runtime::Starling } else { Runtime::Cocos };
    Ok(Emitter::new(values.into_iter().map(|(key, Scalar(value))| (key, value)), runtime))
}

/// Any plain value, as text. Refusing lists and tables keeps a file from unfolding without end.
struct Scalar(String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(String::new()))
    }
}

macro_rules! visit {
    ($($method:ident($value:ident: $kind:ty) => $text:expr;)*) => {
        $(fn $method<E>(self, $value: $kind) -> Result<Self, E> {
            Ok(Self($text.to_string()))
        })*
    };
}

impl Visitor<'_> for Scalar {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number or a string")
    }

    visit! {
        visit_bool(flag: bool) => u8::from(flag);
        visit_i64(number: i64) => number;
        visit_u64(number: u64) => number;
        visit_f64(number: f64) => number;
        visit_str(text: &str) => text;
        visit_bytes(bytes: &[u8]) => BASE64_STANDARD.encode(bytes);
    }
}
