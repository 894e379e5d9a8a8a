//! XML that says everything in attributes.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Outcome;

pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
}

impl Element {
    fn new(tag: &BytesStart) -> quick_xml::Result<Self> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            attributes.push((attribute.key.as_ref().into(), value.into()));
        }
        Ok(Self { name: tag.name().as_ref().into(), attributes })
    }

    /// Empty if it is missing.
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }
}

/// The root, which must be called `root`, and then all that is in it.
pub fn elements(text: &str, root: &str) -> Outcome<Vec<Element>> {
    let invalid = |cause: quick_xml::Error| format!("invalid XML: {cause}");
    let (mut reader, mut elements, mut depth) = (Reader::from_str(text), Vec::new(), 0);
    reader.config_mut().expand_empty_elements = true;
    while elements.is_empty() || depth > 0 {
        match reader.read_event().map_err(invalid)? {
            Event::Start(tag) => {
                elements.push(Element::new(&tag).map_err(invalid)?);
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::Eof => return Err("invalid XML: it is cut short".into()),
            _ => {}
        }
    }
    if elements[0].name == root { Ok(elements) } else { Err(format!("its root is not <{root}>")) }
}
