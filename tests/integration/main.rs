//! Tests of the library and the program as their users see them. One binary links faster than many.

mod architecture;
mod atlases;
mod batch;
mod budgets;
mod clips;
mod collisions;
mod colors;
mod docs;
mod effects;
mod errors;
mod forces;
mod formats;
mod gif;
mod goldens;
mod import;
mod kernels;
mod library;
#[cfg(unix)]
mod limits;
mod masks;
mod noise;
mod palettes;
mod particles;
mod planes;
mod post;
mod presets;
mod preview;
mod promises;
mod properties;
mod random_presets;
mod shapes;
mod sheets;
mod staging;
mod steps;
mod support;
mod surfaces;
mod textures;
mod trails;
mod variants;
mod warnings;
#[cfg(windows)]
mod windows;
mod writes;
