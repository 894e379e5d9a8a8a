//! How any kind of value is read from the tree, and described in the schema.

mod bounds;
mod fields;
mod reader;
pub mod schema;

pub use bounds::{ANY, Bounds, NOT_NEGATIVE, POSITIVE, SEED, SHARE};
pub use fields::{Fields, Keyed, read_choice, read_table};
pub(crate) use fields::{choice, table};
pub use reader::{Findings, Read, Reader, Reading, Wiggles};
pub use schema::Describer;
