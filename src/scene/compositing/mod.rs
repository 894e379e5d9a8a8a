//! What is done to a layer once it is drawn: masks and steps, and the maps that they read.

mod mask;
mod palette_file;
mod step;

pub use mask::{Cutoff, Map, MapContext, Mask};
pub use step::{ColorRamp, Direction, Palette, Step};
