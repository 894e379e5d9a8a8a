//! Renders particle effects and trails from TOML presets, with no GPU and the same pixels everywhere.
//!
//! Load an [`Effect`], then take [`Frame`]s from it or [save](Effect::save) it:
//!
//! ```
//! use fizgig::{Effect, Export, Options};
//!
//! let preset = r#"
//!     canvas = { size = [64, 64], duration = 0.5 }
//!
//!     [[layer]]
//!     type = "particles"
//!     rate = 200
//!     speed = [20, 60]
//!     color = ["white", "gold", "transparent"]
//!     blend = "add"
//! "#;
//! let effect = Effect::from_toml(preset, &Options::default())?;
//! assert_eq!(effect.frame(10)?.pixel(32, 32), [255, 255, 255, 255]);
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("sparks.gif");
//! effect.save(&path, &Export::default())?;
//! # Ok::<(), fizgig::Error>(())
//! ```
//!
//! With [`Options::files`] and a [`Renderer`], an effect needs no file system, and draws into your own buffer.
//! A [`Manifest`] lists a preset's variants, clips and exports, and an [`Atlas`] puts many effects on one sheet.
//! [`golden`] checks an effect against a stored image in a `#[test]`. Work runs on the current `rayon` thread pool,
//! and nothing is ever printed. With `default-features = false`, the command line's dependencies are left out.

#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "only `cli_support` needs some items"))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli_support;
mod composite;
mod diagnostics;
mod disk;
mod draw;
mod effect;
mod encode;
mod error;
pub mod golden;
mod import;
mod limits;
mod math;
mod picture;
mod post;
mod preset;
mod raster;
mod scene;
mod sim;
mod style;

pub use diagnostics::{Diagnostic, Diagnostics};
pub use disk::{create_files, write_file};
pub use effect::{
    Atlas, Effect, Manifest, Options, PresetExport, Progress, Renderer, has_preset_extension, import, is_preset,
};
pub use encode::{Export, Saved, SheetLayout};
pub use error::{Error, Result};
pub use import::{ImportOptions, YAxis};
pub use picture::{Format, Frame};
pub use preset::files::Input;
pub use preset::gallery::{BuiltInPreset, GALLERY};
pub use preset::schema;
pub use style::Clip;
