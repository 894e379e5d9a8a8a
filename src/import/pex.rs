//! The XML of Particle Designer and Starling.

use super::designer::{Emitter, Runtime};
use super::{Outcome, YAxis, xml};

/// Names each value as a plist would.
pub fn read(text: &str, y_axis: Option<YAxis>) -> Outcome<Emitter> {
    let elements = xml::elements(text, "particleEmitterConfig")?;
    let attributes = elements.iter().flat_map(|element| element.attributes.iter().map(move |pair| (element, pair)));
    let values = attributes.map(|(element, (name, value))| {
        let key = match (element.name.as_str(), name.as_str()) {
            ("texture", "name") => "textureFileName".into(),
            ("texture", "data") => "textureImageData".into(),
            (tag, "value") => tag.into(),
            (tag, part) => format!("{tag}{part}"),
        };
        (key, value.clone())
    });
    let is_from_designer = elements.iter().any(|element| element.name.eq_ignore_ascii_case("yCoordFlipped"));
    Ok(match y_axis.unwrap_or(if is_from_designer { YAxis::Up } else { YAxis::Down }) {
        YAxis::Up => Emitter::new(values, Runtime::Designer, YAxis::Up),
        YAxis::Down => Emitter::new(values, Runtime::Starling, YAxis::Down),
    })
}
