//! The names of images, which change on their way from an editor into a game.

use std::path::{Path, PathBuf};

/// A name without its folders, which are usually those of its author's machine.
pub fn base_name(name: &str) -> &str {
    name.trim().rsplit(['/', '\\']).next().unwrap_or_default()
}

/// The same for names that differ only in letter case or extension.
pub fn loose_name(name: &str) -> String {
    let name = base_name(name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase()
}

pub fn is_image(path: &Path) -> bool {
    image::ImageFormat::from_path(path).is_ok()
}

/// The way from `folder` to `file`, as a preset would write it. Both are absolute, with no links in their folders.
pub fn relative(file: &Path, folder: &Path) -> String {
    let from = |(steps, above): (usize, &Path)| {
        Some(std::iter::repeat_n("..", steps).collect::<PathBuf>().join(file.strip_prefix(above).ok()?))
    };
    let way = folder.ancestors().enumerate().find_map(from).unwrap_or_else(|| file.into());
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
