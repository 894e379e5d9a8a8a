//! The XML of Particle Designer and Starling.

use super::designer::{Emitter, Runtime};
use super::{Outcome, YAxis};

/// Deeper XML is no particle file, and could exhaust the parser's stack.
const MOST_ELEMENTS: usize = 500;

/// Names each value as a plist would.
pub fn read(text: &str, y_axis: Option<YAxis>) -> Outcome<Emitter> {
    if text.matches('<').count() > MOST_ELEMENTS {
        return Err(format!("it has more than the limit of {MOST_ELEMENTS} tags"));
    }
    let document = roxmltree::Document::parse(text.trim_start()).map_err(|cause| format!("invalid XML: {cause}"))?;
    if !document.root_element().has_tag_name("particleEmitterConfig") {
        return Err("its root is not <particleEmitterConfig>".into());
    }
    let attributes = document
        .root_element()
        .children()
        .flat_map(|element| element.attributes().map(move |attribute| (element, attribute)));
    let values = attributes.map(|(element, attribute)| {
        let key = match (element.tag_name().name(), attribute.name()) {
            ("texture", "name") => "textureFileName".into(),
            ("texture", "data") => "textureImageData".into(),
            (tag, "value") => tag.into(),
            (tag, part) => format!("{tag}{part}"),
        };
        (key, attribute.value().to_owned())
    });
    let mut emitter = Emitter::new(values, Runtime::Designer);
    if y_axis.map_or(emitter.text("yCoordFlipped").is_empty(), |axis| axis == YAxis::Down) {
        emitter.runtime = Runtime::Starling;
    }
    Ok(emitter)
}
