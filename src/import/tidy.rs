//! TOML as a person would write it: a table for each layer, values on one line, and short numbers.

use serde_json::{Map, Value};

/// To four significant digits, or as a whole number if it has more.
pub fn short(number: f64) -> f64 {
    let rounded =
        if number.abs() >= 1000.0 { number.round() } else { format!("{number:.3e}").parse().unwrap_or(number) };
    if rounded.abs() < 1e-9 { 0.0 } else { rounded }
}

pub fn inline(value: &Value) -> String {
    let joined = |items: Vec<String>| items.join(", ");
    match value {
        Value::Number(number) => short(number.as_f64().unwrap_or(0.0)).to_string(),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(inline).collect())),
        Value::Object(table) => {
            format!("{{ {} }}", joined(table.iter().map(|(key, value)| format!("{key} = {}", inline(value))).collect()))
        }
        Value::String(text) => toml::Value::from(text.as_str()).to_string(),
        // JSON has no infinity, and TOML's gets a clear error.
        Value::Null => "inf".into(),
        Value::Bool(flag) => flag.to_string(),
    }
}

pub fn table(header: &str, keys: &Map<String, Value>) -> String {
    keys.iter().fold(format!("{header}\n"), |text, (key, value)| format!("{text}{key} = {}\n", inline(value)))
}
