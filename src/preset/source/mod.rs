//! From files and options to one tree of values: parsing, `extends`, overrides and variables.

mod document;
pub mod files;
pub mod gallery;
mod merge;
mod node;
mod overrides;
mod syntax;
pub mod variables;
mod variants;

pub use document::{Document, TOP_LEVEL_KEYS};
pub use files::{Files, Input};
pub use gallery::BuiltInPreset;
pub use merge::{layer_name, merge_layer};
pub use node::{Node, Table, Value};
pub use variants::{Variants, check_name_part};
