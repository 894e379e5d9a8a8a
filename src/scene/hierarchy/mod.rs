//! How layers hang together, and where that puts each.

mod graph;
mod halves;
mod holds;
mod links;
mod placement;

pub use graph::{Hierarchy, Host};
pub use halves::{Halving, PlaneOwner};
pub use holds::Holds;
pub use links::links;
pub use placement::Placement;
