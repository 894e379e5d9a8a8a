//! How layers hang together, and where that puts each.

mod graph;
mod links;
mod placement;

pub use graph::{Hierarchy, Host};
pub use links::links;
pub use placement::Placement;
