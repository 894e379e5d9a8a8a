//! The kinds of value that keys hold.

mod animated;
mod color;
mod gradient;
mod motion;
mod number;
mod texture;

pub use animated::{Change, OverLife, OverTime};
pub use color::Grading;
pub use gradient::{ColorSpace, Coloring, Gradient, Linear, Paint};
pub use motion::{Motion, Path};
pub use number::{Axes, Range};
pub use texture::{BuiltIn, Composed, Texture};
