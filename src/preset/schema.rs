//! The JSON Schema (draft 7) of a preset, assembled from the types that read one.

use serde_json::{Map, Value as Json, json};

use super::color::Color;
use super::gradient::{Gradient, Paint};
use super::motion::Motion;
use super::number::Range;
use super::over::{Curve, OverLife};
use super::read::Read;
use super::texture::Texture;
use super::{Canvas, Layer, PostStep};
use crate::math::Ease;

/// One key of a table.
pub struct KeyDoc {
    pub name: &'static str,
    pub description: &'static str,
    pub required: bool,
    pub schema: Json,
}

/// A kind of value that many keys hold, so the schema spells it out once.
pub trait Shared {
    const NAME: &str;

    fn definition() -> Json;

    fn reference() -> Json {
        json!({ "$ref": format!("#/definitions/{}", Self::NAME) })
    }
}

/// The JSON Schema of a preset, with which editors complete and check one.
pub fn schema() -> Json {
    fn entry<T: Shared>() -> (String, Json) {
        (T::NAME.into(), T::definition())
    }
    let definitions = [
        entry::<f64>(),
        entry::<Range>(),
        entry::<Ease>(),
        entry::<Curve>(),
        entry::<OverLife>(),
        entry::<Color>(),
        entry::<Gradient>(),
        entry::<Paint>(),
        entry::<Motion>(),
        entry::<Texture>(),
    ];
    let key = |name, description, schema| KeyDoc { name, description, required: false, schema };
    let mut root = object(vec![
        key("extends", "A `.toml` file or a built-in preset to start from.", String::schema()),
        key("vars", "Named values, which `\"$name\"` then stands for.", json!({ "type": "object" })),
        key("canvas", "The size, timing and background.", Canvas::schema()),
        key("layer", "What is drawn, from back to front.", list(Layer::schema())),
        key("post", "Steps that run in order on each finished frame.", list(PostStep::schema())),
    ]);
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("fizgig preset");
    root["definitions"] = Json::Object(definitions.into_iter().collect());
    root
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

pub fn table(keys: Vec<KeyDoc>) -> Json {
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
