//! What only the `fizgig` program needs of the library. It is no part of the library's API, and may change at any time.

use std::path::{Path, PathBuf};

pub use crate::disk::{Guard, discard_unfinished_files, real_path};
pub use crate::effect::inspect;
pub use crate::encode::{numbered_stem, sheet_on_disk};
pub use crate::preset::{parse_range, parse_size};
pub use crate::scene::Focus;

use crate::effect::{Atlas, Effect, Options, Origin};
use crate::encode::Export;
use crate::error::Result;
use crate::golden::check_replaceable;
use crate::preset::Files;

/// The files that loading `preset` would read. It is quick, and goes on past mistakes.
pub fn named_files(preset: &Path, options: &Options) -> Vec<PathBuf> {
    Origin::named(preset).and_then(|origin| origin.named_files(options)).unwrap_or_else(|_| vec![preset.into()])
}

/// Whether a preset in `folder` may read `path`, once its links are resolved.
pub fn may_read(options: &Options, folder: &Path, path: &Path) -> bool {
    Files::new(Some(folder), &options.roots).allows(path)
}

/// Makes saving `effect`, or updating its golden, spare what `guard` protects as well as its own inputs.
pub fn set_guard(effect: &mut Effect, guard: &Guard) {
    effect.set_guard(guard);
}

/// An atlas that spares what `guard` protects. With `is_mixed`, it is packed even if its frames are all of one size.
pub fn guarded_atlas(path: &Path, export: &Export, guard: &Guard, is_mixed: bool) -> Result<Atlas> {
    let mut atlas = Atlas::new(path, export)?;
    (atlas.guard, atlas.sheet.is_atlas) = (guard.clone(), is_mixed);
    atlas.check().map(|()| atlas)
}

/// The files that saving `effect` is sure to write. Fails if one of them may not be replaced.
pub fn planned_files(effect: &Effect, path: &Path, export: &Export, guard: &Guard) -> Result<Vec<PathBuf>> {
    effect.planned_files(path, export, guard)
}

/// Fails if the file at `path` is protected, or is something other than a golden.
pub fn check_golden_replaceable(path: &Path, guard: &Guard) -> Result<()> {
    check_replaceable(path, guard)
}
