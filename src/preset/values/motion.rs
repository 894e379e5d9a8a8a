//! Positions over time, and SVG paths.

use glam::Vec2;
use kurbo::{BezPath, PathEl, Shape};
use serde_json::Value as Json;

use super::animated::{OverTime, read_wiggle};
use super::number::Axes;
use crate::diagnostics::{At, Problem};
use crate::math::Wiggle;
use crate::preset::read::schema::Describer;
use crate::preset::read::{ANY, NOT_NEGATIVE, POSITIVE, Read, Reader, Reading, Wiggles, schema, table};
use crate::preset::source::Node;

/// SVG path data with at least one segment.
#[derive(Clone, Debug)]
pub struct Path(pub BezPath);

impl Read for Path {
    fn read(node: &Node, _: Reader) -> Reading<Self> {
        let example = "path data looks like \"M 0 0 L 100 0 Q 150 0 150 50\"";
        let text = node.text().ok_or_else(|| node.expected("SVG path data in quotes"))?.trim();
        // Arcs are cut into curves as they are parsed, so their numbers are checked first.
        let magnitudes = text.split(|c: char| !(c.is_ascii_digit() || matches!(c, '.' | 'e' | 'E' | '+')));
        let too_far = || node.span.problem(format!("this path reaches beyond the limit of {}", ANY.most));
        if magnitudes.filter_map(|number| number.parse::<f64>().ok()).any(|number| number > 1e12) {
            return Err(too_far());
        }
        let path = BezPath::from_svg(text)
            .map_err(|error| node.span.problem(format!("cannot read this path: {error}")).help(example))?;
        if !matches!(path.elements().first(), Some(PathEl::MoveTo(_))) || path.segments().next().is_none() {
            return Err(node.span.problem("this path goes nowhere").help(example));
        }
        let bounds = path.bounding_box();
        let near = [bounds.x0, bounds.y0, bounds.x1, bounds.y1].iter().all(|edge| edge.abs() <= ANY.most);
        if path.is_finite() && near { Ok(Self(path)) } else { Err(too_far()) }
    }

    fn schema(describer: Describer) -> Json {
        String::schema(describer)
    }
}

#[derive(Clone, Debug)]
pub enum Motion {
    Keys(OverTime<Vec2>),
    Orbit(Orbit),
    Path(Travel),
    /// About a motion, or else about the default position.
    Wiggle(Option<Box<Motion>>, Wiggle),
}

table! {
    pub struct Orbit {
        /// The centre.
        orbit: Vec2 => ANY;
        /// The radius, or `{ x, y }` for an ellipse. Over time.
        radius: OverTime<Axes> => NOT_NEGATIVE;
        /// Seconds for one clockwise turn. Negative turns the other way.
        period: Option<At<f64>> = None => ANY;
        /// The angle at time 0. Default 0.
        phase: f64 = 0.0 => ANY;
        /// In place of `period`: turns made, over time.
        progress: Option<OverTime<f64>> = None => ANY;
    }
}

table! {
    pub struct Travel {
        /// SVG path data, followed at even speed. A closed path repeats; an open one stops at its end.
        path: Path;
        /// Seconds from one end to the other.
        duration: Option<At<f64>> = None => POSITIVE;
        /// In place of `duration`: the share of the path travelled, over time.
        progress: Option<OverTime<f64>> = None => ANY;
    }
}

impl Read for Motion {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let (forms, what) = (["keys", "orbit", "path", "wiggle"], "`[x, y]`, `keys`, `orbit`, `path` or `wiggle`");
        let form = node.table().map(|_| node.form(&forms, what));
        let mistakes = reader.problem_count();
        let timed = |timing: &str, motion: Self| match (node.get(timing), node.get("progress")) {
            _ if reader.problem_count() > mistakes => Err(Problem::reported()),
            (Some(_), None) | (None, Some(_)) => Ok(motion),
            _ => Err(node.span.problem(format!("this motion needs either `{timing}` or `progress`"))),
        };
        match form.transpose()? {
            Some("orbit") => match reader.read::<Orbit>(node)? {
                Orbit { period: Some(period), .. } if period.abs() < POSITIVE.least => {
                    Err(period.span.problem(format!("this period is below the limit of {} seconds", POSITIVE.least)))
                }
                orbit => timed("period", Self::Orbit(orbit)),
            },
            Some("path") => timed("duration", Self::Path(reader.read(node)?)),
            Some("wiggle") => {
                let wiggle = read_wiggle(node, reader, Wiggles::EachAxis)?;
                let around = node.get("around").map(|around| reader.at_key("around").read(around)).transpose()?;
                Ok(Self::Wiggle(around.map(Box::new), wiggle))
            }
            _ => reader.within(ANY).read(node).map(Self::Keys),
        }
    }

    fn schema(describer: Describer) -> Json {
        describer.within(ANY).shared("motion", |describer| {
            schema::any_of([OverTime::<Vec2>::schema(describer), Orbit::schema(describer), Travel::schema(describer)])
        })
    }
}
