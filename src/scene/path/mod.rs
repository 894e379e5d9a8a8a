//! SVG paths as straight lines: to fill, to hit and to travel along.

mod flat;
mod measure;

pub use flat::{FlatPath, PathLoader, TOLERANCE};
pub use measure::PathMeasure;
