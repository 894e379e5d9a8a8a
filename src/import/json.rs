//! JSON, read as leniently as a page's script would read it.

use serde_json::Value;

use super::Outcome;

pub fn parse(text: &str) -> Outcome<Value> {
    serde_json_lenient::from_str(text).map_err(|cause| format!("invalid JSON: {cause}"))
}

/// 0 if it is missing, as in JavaScript's arithmetic.
pub fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok().filter(|number: &f64| number.is_finite()))
        .unwrap_or(0.0)
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, member)| (key.as_str(), member))
}
