//! The last stage: frames to files.

mod animation;
mod apng;
mod budget;
mod contact;
mod export;
mod gif;
mod indexed;
mod sequence;
mod sheet;
mod timing;
mod video;
mod webp;

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

pub use animation::{Animation, FrameSource, Sink};
pub use export::{Export, Saved, SheetLayout};
pub use sheet::{Sheet, sheet_on_disk};
pub use timing::{Timing, frames_in, spread};

use crate::disk::{Guard, Output, Staging};
use crate::error::{Error, Result};
use crate::picture::Format;

/// Writes the files of `animation`, or on failure none.
pub fn save(animation: Animation, format: Format, export: &Export, path: &Path, guard: &Guard) -> Result<Saved> {
    let mut saved = Saved { files: planned_files(&animation, format, export, path, guard)?, notes: Vec::new() };
    let staging = Staging::beside(path, guard)?;
    let animation = &animation.cropped(export.crop)?;
    saved.notes = match format {
        Format::Sheet => return sheet::save(animation, &export.sheet, path, guard),
        Format::Png => sequence::write(animation, export, path, &saved.files, &staging)?,
        Format::Mp4 | Format::Webm | Format::Mov => {
            video::write(animation, format, export, &staging.draft(path)?, path)?
        }
        Format::Webp => webp::write(animation, export, &mut staging.create(path)?)?,
        _ => stream(animation, format, export, &mut staging.create(path)?)?,
    };
    saved.notes.extend(animation.source.blank_note());
    staging.commit(&saved.files).map(|()| saved)
}

/// The files that [`save`] would write, found without rendering. Fails if one of them may not be replaced.
///
/// A sheet that is trimmed, packed or cropped may turn out to need further pages.
pub fn planned_files(
    animation: &Animation,
    format: Format,
    export: &Export,
    path: &Path,
    guard: &Guard,
) -> Result<Vec<PathBuf>> {
    let files = match format {
        Format::Sheet => return sheet::planned_files(animation, export, path, guard),
        Format::Png => sequence::files(animation, export, path),
        _ => vec![path.into()],
    };
    files.iter().try_for_each(|file| guard.check(file))?;
    Ok(files)
}

/// If `name` is one that this format gives a frame or a further page, the name that it is made from. Neither has an
/// extension.
pub fn numbered_stem(format: Format, name: &str) -> Option<&str> {
    match format {
        Format::Png => sequence::stem_of(name),
        Format::Sheet => sheet::stem_of(name),
        _ => None,
    }
}

/// Writes `animation` to a stream. Returns notes.
pub fn write(animation: Animation, format: Format, export: &Export, writer: impl Write + Send) -> Result<Vec<String>> {
    let animation = animation.cropped(export.crop)?;
    let notes = stream(&animation, format, export, &mut Output { writer, name: "the output".into() })?;
    Ok(notes.into_iter().chain(animation.source.blank_note()).collect())
}

fn stream(
    animation: &Animation,
    format: Format,
    export: &Export,
    output: &mut Output<impl Write + Send>,
) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    match format {
        Format::Gif => notes = gif::write(animation, export, output)?,
        Format::Apng => notes = apng::write(animation, export, output)?,
        Format::Contact => output.put(&contact::draw(animation, export)?.to_png())?,
        Format::Raw => animation.stream(|frames| frames.iter().try_for_each(|frame| output.put(frame.bytes())))?,
        Format::Png if animation.timing.count() == 1 => animation.stream(|frames| output.put(&frames[0].to_png()))?,
        Format::Webp => {
            // Its header holds its length, which a stream cannot go back to fill in.
            let mut whole = Output { writer: Cursor::new(Vec::new()), name: output.name.clone() };
            notes = webp::write(animation, export, &mut whole)?;
            output.put(whole.writer.get_ref())?;
        }
        _ => {
            return Err(Error::Usage(
                "videos, sheets and PNG sequences need a file name, and cannot go to a stream".into(),
            ));
        }
    }
    output.with(Write::flush)?;
    Ok(notes)
}
