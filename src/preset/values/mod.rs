//! The kinds of value that keys hold.

mod animated;
mod color;
mod gradient;
mod mask;
mod motion;
mod noise;
mod number;
mod paint;
mod texture;

pub use animated::{Change, OverLife, OverTime, has_axes};
pub use color::Grading;
pub use gradient::{ColorSpace, Coloring, Gradient};
pub use mask::{Cutoff, Map, Mask};
pub use motion::{Motion, Path};
pub use noise::Noise;
pub use number::{Axes, Range};
pub use paint::{Linear, Paint};
pub use texture::{BuiltIn, Composed, Texture};
