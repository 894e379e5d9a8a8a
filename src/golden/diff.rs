//! Comparing image files from anywhere.

use std::io;
use std::path::{Path, PathBuf};

use super::compare::{Mismatch, Pair, Tally, Tolerance};
use super::{normalized, read_image_file};
use crate::error::{Error, Result};
use crate::limits;
use crate::picture::Frame;

type Frames = Box<dyn Iterator<Item = Result<Frame>>>;

/// Compares two images or animations frame by frame, and returns how they differ, if they do.
///
/// Each is an image file of a kind that textures may be, or a folder whose PNG files are its frames. How long each
/// frame shows is not compared.
pub fn diff(expected: impl AsRef<Path>, actual: impl AsRef<Path>, tolerance: Tolerance) -> Result<Option<Mismatch>> {
    let (mut expected, mut actual) = (frames(expected.as_ref())?, frames(actual.as_ref())?);
    let (mut tally, mut fault) = (Tally::new(tolerance), None);
    for number in 0.. {
        let (old, new) = (expected.next().transpose()?, actual.next().transpose()?);
        fault = match (&old, &new) {
            (None, None) => break,
            (Some(old), Some(new)) if old.size() == new.size() => {
                match tally.excess(old, new) {
                    Some(how) => {
                        tally.fail(number, how);
                        tally.show(|| Pair::new(number, Some(old), Some(new)));
                    }
                    None => tally.pass(),
                }
                continue;
            }
            (Some(old), Some(new)) => {
                Some(format!("the sizes are {}x{} and {}x{}", old.width, old.height, new.width, new.height))
            }
            _ => {
                let total = |current: &Option<Frame>, rest: Frames| {
                    number as usize + current.iter().count() + rest.take_while(Result::is_ok).count()
                };
                Some(format!("there are {} frames and {}", total(&old, expected), total(&new, actual)))
            }
        };
        tally.show(|| Pair::new(number, old.as_ref(), new.as_ref()));
        break;
    }
    Ok(tally.verdict(fault))
}

fn frames(path: &Path) -> Result<Frames> {
    if path.is_dir() {
        let stills = numbered_files(path).map_err(|cause| Error::read(path, cause))?.into_iter();
        return Ok(Box::new(
            stills.flat_map(|file| frames(&file).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))),
        ));
    }
    let name = path.to_owned();
    let failed = move |cause| Error::read(&name, io::Error::other(cause));
    let images = decode::open(read_image_file(path)?.into(), limits::CANVAS_SIDE).map_err(&failed)?.frames;
    Ok(Box::new(images.map(move |frame| frame.map(|(image, _)| normalized(image)).map_err(&failed))))
}

/// The PNG files in `folder`, with `9.png` before `10.png`.
fn numbered_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")));
    files.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
    if files.is_empty() { Err(io::Error::other("it holds no PNG files")) } else { Ok(files) }
}

use crate::picture::decode;
