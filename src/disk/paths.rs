//! Paths that can be compared, and that people can read.

use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

/// Absolute, with links resolved, and without the `\\?\` that Windows puts before such a path.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    #[allow(clippy::disallowed_methods, reason = "this is the one place that calls it")]
    let real = path.canonicalize()?;
    let mut parts = real.components();
    let Some(Component::Prefix(prefix)) = parts.next() else { return Ok(real) };
    let plain: PathBuf = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)).into(),
        Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}", server.display(), share.display()).into(),
        _ => return Ok(real),
    };
    Ok(plain.join(parts.as_path()))
}
