//! Values and places that change, over time or over a life.

mod camera;
mod looping;
mod motion;
mod particle_value;
mod transform;

pub use camera::{Camera, Viewpoint};
pub use looping::{cannot_loop, laps_in, whole_in_loop};
pub use motion::Motion;
pub use particle_value::{Ordinal, ParticleValue};
pub use transform::Transform;
