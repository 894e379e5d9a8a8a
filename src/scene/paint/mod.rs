//! What things are filled with: colours, gradients and textures.

mod builtin;
mod flipbook;
mod gradient;
mod grading;
mod loader;
mod mipmap;
mod shader;
mod texture_set;

pub use gradient::{Coloring, Paint, ramp};
pub use grading::Grading;
pub use loader::{TextureLoader, Use};
pub use mipmap::{Texture, WINDOW};
pub use shader::{PaintedShape, Shader, ShapePaints};
pub use texture_set::TextureSet;
