mod error; mod limits; mod math; mod preset;
pub use error::{Error, Result};
mod scene;
mod sim;
mod draw;
mod raster;
mod post;
