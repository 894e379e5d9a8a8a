//! The parts of a JSON Schema (draft 7), which the types that read a preset assemble.

use std::cell::RefCell;

use serde_json::{Map, Value as Json, json};

use super::bounds::{ANY, Bounds};

/// One key of a table.
pub struct KeyDoc {
    pub name: &'static str,
    pub description: &'static str,
    pub required: bool,
    pub schema: Json,
}

/// The kinds of value that many keys hold, by name.
pub type Definitions = RefCell<Map<String, Json>>;

/// Where definitions go, and the bounds on the numbers of the key being described.
#[derive(Clone, Copy)]
pub struct Describer<'a> {
    definitions: &'a Definitions,
    bounds: Bounds,
}

impl<'a> Describer<'a> {
    pub fn new(definitions: &'a Definitions) -> Self {
        Self { definitions, bounds: ANY }
    }

    pub fn within(self, bounds: Bounds) -> Self {
        Self { bounds, ..self }
    }

    /// A reference to a kind of value, which `define` spells out once for each pair of bounds.
    pub fn shared(self, kind: &str, define: impl FnOnce(Self) -> Json) -> Json {
        let Bounds { least, most } = self.bounds;
        let name = if self.bounds == ANY { kind.into() } else { format!("{kind}_{least}_{most}") };
        if !self.definitions.borrow().contains_key(&name) {
            // The name is taken first, since a kind may hold itself.
            self.definitions.borrow_mut().insert(name.clone(), Json::Null);
            let definition = define(self);
            self.definitions.borrow_mut().insert(name.clone(), definition);
        }
        json!({ "$ref": format!("#/definitions/{name}") })
    }

    /// A `"number"` or an `"integer"` within the bounds.
    pub fn number(self, kind: &str) -> Json {
        or_variable(json!({ "type": kind, "minimum": self.bounds.least, "maximum": self.bounds.most }))
    }
}

pub fn object(keys: Vec<KeyDoc>) -> Json {
    let required: Vec<_> = keys.iter().filter(|key| key.required).map(|key| key.name).collect();
    let properties = keys.into_iter().map(|KeyDoc { name, description, schema, .. }| {
        // Draft 7 ignores whatever stands beside a `$ref`.
        let mut schema = if schema.get("$ref").is_some() { json!({ "allOf": [schema] }) } else { schema };
        schema["description"] = json!(description.trim());
        (name.to_owned(), schema)
    });
    json!({ "type": "object", "properties": Map::from_iter(properties), "required": required, "additionalProperties": false })
}

pub fn object_or_variable(keys: Vec<KeyDoc>) -> Json {
    or_variable(object(keys))
}

/// A table that `extends` merges key by key, so that any key may come from the other file.
pub fn mergeable(keys: Vec<KeyDoc>) -> Vec<KeyDoc> {
    keys.into_iter().map(|key| KeyDoc { required: false, ..key }).collect()
}

/// The `type` key of a table whose other keys depend on it.
pub fn tag(name: &str, description: &'static str) -> KeyDoc {
    KeyDoc { name: "type", description, required: true, schema: json!({ "const": name }) }
}

pub fn any_of(forms: impl IntoIterator<Item = Json>) -> Json {
    let mut flat = Vec::new();
    for form in forms {
        for form in form.get("anyOf").and_then(Json::as_array).cloned().unwrap_or_else(|| vec![form]) {
            if !flat.contains(&form) {
                flat.push(form);
            }
        }
    }
    json!({ "anyOf": flat })
}

pub fn or_variable(schema: Json) -> Json {
    any_of([schema, json!({ "type": "string", "pattern": "^\\$[A-Za-z_][A-Za-z0-9_-]*$" })])
}

pub fn list(item: Json) -> Json {
    or_variable(json!({ "type": "array", "items": item }))
}

/// A list of these items, of which the first `least` are required.
pub fn tuple<const N: usize>(items: [Json; N], least: usize) -> Json {
    or_variable(json!({ "type": "array", "items": items.to_vec(), "minItems": least, "maxItems": N }))
}
