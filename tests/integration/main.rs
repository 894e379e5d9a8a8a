//! Tests of the library and the program as their users see them. One binary links faster than many.

mod batch;
mod collisions;
mod colors;
mod errors;
mod forces;
mod formats;
mod gif;
mod goldens;
mod kernels;
mod particles;
mod post;
mod presets;
mod promises;
mod sheets;
mod support;
mod trails;
