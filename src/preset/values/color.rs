//! Colours, tints and offsets.

use serde_json::Value as Json;

use super::animated::OverTime;
use crate::diagnostics::Problem;
use crate::picture::Color;
use crate::preset::read::schema::Describer;
use crate::preset::read::{ANY, Bounds, Read, Reader, Reading, SHARE, Wiggles, schema, table};
use crate::preset::source::Node;

/// The names that a misspelling is compared with. Every CSS name is accepted.
const COMMON_NAMES: &str = "transparent black white gray grey silver red darkred crimson tomato orangered coral orange \
    darkorange gold yellow khaki lime green limegreen springgreen olive teal cyan aqua turquoise skyblue deepskyblue \
    dodgerblue royalblue blue navy indigo purple violet magenta fuchsia pink hotpink deeppink brown maroon ivory";

fn unknown_color(node: &Node, reader: Reader, text: &str) -> Problem {
    let problem = node.span.problem(format!("unknown colour `{text}`"));
    if Color::from_css(&format!("#{text}")).is_some() {
        return problem.help(format!("did you mean `#{text}`?"));
    }
    let problem = problem.help("use a CSS colour such as \"gold\" or \"#ff8800\", or `[r, g, b]`");
    reader.speller().improve(problem, |problem| problem.suggest(text, COMMON_NAMES.split_whitespace()))
}

/// Reads three or four numbers, with `alpha` standing for a missing fourth.
fn read_channels(node: &Node, reader: Reader, alpha: f32) -> Reading<[f32; 4]> {
    match node.list() {
        Some([r, g, b]) => Ok([reader.read(r)?, reader.read(g)?, reader.read(b)?, alpha]),
        Some([r, g, b, a]) => Ok([reader.read(r)?, reader.read(g)?, reader.read(b)?, reader.read(a)?]),
        _ => Err(node.expected("a colour: a CSS colour in quotes, `[r, g, b]` or `[r, g, b, a]`")),
    }
}

/// A CSS colour, or three or four numbers.
fn channels_schema(describer: Describer) -> Json {
    schema::any_of([String::schema(describer), schema::tuple([(); 4].map(|()| f64::schema(describer)), 3)])
}

impl Read for Color {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        match node.text() {
            Some(text) => Self::from_css(text).ok_or_else(|| unknown_color(node, reader, text)),
            None if node.list().is_some_and(|channels| {
                channels.iter().any(|channel| channel.number().is_some_and(|level| level > 1.0))
            }) =>
            {
                Err(node
                    .span
                    .problem("a colour's numbers run from 0 to 1")
                    .help("for levels up to 255, write \"rgb(255, 128, 0)\""))
            }
            None => read_channels(node, reader.within(SHARE), 1.0).map(Self),
        }
    }

    fn schema(describer: Describer) -> Json {
        describer.within(ANY).shared("color", |describer| channels_schema(describer.within(SHARE)))
    }
}

const GRADE: Bounds = Bounds::new(-1000.0, 1000.0);

/// A factor on each channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tint(pub [f32; 4]);

/// An amount added to each channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offset(pub [f32; 4]);

fn read_grade(node: &Node, reader: Reader, alpha: f32) -> Reading<[f32; 4]> {
    let reader = reader.within(GRADE);
    if node.number().is_some() {
        reader.read(node).map(|all| [all, all, all, alpha])
    } else {
        read_channels(node, reader, alpha)
    }
}

impl Read for Tint {
    const WIGGLES: Wiggles = Wiggles::AsOne;

    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.text().is_some() { reader.read(node).map(|Color(color)| color) } else { read_grade(node, reader, 1.0) }
            .map(Self)
    }

    fn schema(describer: Describer) -> Json {
        describer
            .within(GRADE)
            .shared("tint", |describer| schema::any_of([f64::schema(describer), channels_schema(describer)]))
    }
}

impl Read for Offset {
    const WIGGLES: Wiggles = Wiggles::AsOne;

    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.text().is_none() {
            return read_grade(node, reader, 0.0).map(Self);
        }
        let [r, g, b, _] = reader.read::<Color>(node)?.premultiplied();
        Ok(Self([r, g, b, 0.0]))
    }

    fn schema(describer: Describer) -> Json {
        Tint::schema(describer)
    }
}

table! {
    /// What layers and the `color` step do to each pixel.
    pub struct Grading {
        /// Multiplies each pixel, over time. Its alpha fades the whole. Default `white`.
        tint: OverTime<Tint> = OverTime::constant(Tint([1.0; 4]));
        /// Is added to each pixel after the tint, over time. Changes alpha only in its four-number form.
        offset: OverTime<Offset> = OverTime::constant(Offset([0.0; 4]));
    }
}
