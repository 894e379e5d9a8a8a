//! What things are filled with: colours, gradients and textures.

mod builtin;
mod flipbook;
mod gradient;
mod grading;
mod loader;
mod mipmap;
mod plane;
mod shader;
mod texture_set;

pub use gradient::{Coloring, ramp};
pub use grading::Grading;
pub use loader::{TextureLoader, Use};
pub use mipmap::{Texture, WINDOW};
pub use plane::{Paint, Seeds, paint_over, upright_grid};
pub use shader::{PaintedShape, Shader, ShapePaints};
pub use texture_set::TextureSet;
