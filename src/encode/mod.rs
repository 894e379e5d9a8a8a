//! The last stage: frames to files.

mod apng;
mod contact;
mod export;
mod gif;
mod sequence;
mod sheet;
mod still;
mod video;
mod webp;

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use export::{Export, Format, SheetLayout};
pub use still::png_bytes;

use crate::disk::{Output, Staging};
use crate::effect::{Clip, Rect};
use crate::error::within_limit;
use crate::{Effect, Error, Frame, Result, limits};

/// The highest frame rate of an APNG or WebP. Browsers slow down a frame that lasts 10 ms or less.
const FASTEST_LOSSLESS: f64 = 90.0;

/// What saving an effect did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Saved {
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// What the user should know about them, such as that the frame rate had to be lowered.
    pub notes: Vec<String>,
}

impl Effect {
    /// Renders the effect to `path`. On failure, no file is created or changed.
    ///
    /// A PNG sequence and a sprite sheet write several files, whose names are made from `path`.
    pub fn save(&self, path: impl AsRef<Path>, export: &Export) -> Result<Saved> {
        let path = path.as_ref();
        let format = export.format_for(Some(path))?;
        let mut saved = Saved { files: self.planned_files(path, export)?, notes: Vec::new() };
        let staging = Staging::beside(path, &self.guard)?;
        let (clip, mut left_over) = (self.clip(format, export)?, Vec::new());
        match format {
            Format::Png => saved.notes = sequence::write(&clip, export, path, &saved.files, &staging)?,
            Format::Sheet => (saved, left_over) = sheet::write(&clip, &export.sheet, path, &staging)?,
            Format::Mp4 | Format::Webm => {
                saved.notes = video::write(&clip, format, export, &staging.draft(path)?, path)?
            }
            Format::Webp => saved.notes = webp::write(&clip, &mut staging.create(path)?)?,
            _ => saved.notes = stream(&clip, format, export, &mut staging.create(path)?)?,
        }
        saved.notes.extend(blank_note(&clip));
        if let Some(frame) = export.frame.filter(|frame| self.scene.period.is_none() && !self.frames().contains(frame))
        {
            saved.notes.push(format!("frame {frame} lies beyond the duration, whose frames are {:?}", self.frames()));
        }
        staging.commit(&saved.files)?;
        for file in left_over.iter().filter(|file| file.exists()) {
            saved.notes.extend(self.guard.remove(file).err().map(|why| format!("an old page remains: {why}")));
        }
        Ok(saved)
    }

    /// The files that [`Self::save`] would write, found without rendering. Fails if one of them may not be replaced.
    ///
    /// A sheet that is trimmed, packed or cropped may turn out to need further pages.
    pub fn planned_files(&self, path: impl AsRef<Path>, export: &Export) -> Result<Vec<PathBuf>> {
        let (path, format) = (path.as_ref(), export.format_for(Some(path.as_ref()))?);
        let clip = self.uncropped_clip(format, export)?;
        let files = match format {
            Format::Sheet => return sheet::planned_files(&clip, export, path),
            Format::Png => sequence::files(&clip, export, path),
            _ => vec![path.into()],
        };
        files.iter().try_for_each(|file| self.guard.check(file))?;
        Ok(files)
    }

    /// Renders the effect to a stream, in a format that is one file and needs no other program. Returns notes, as
    /// in [`Saved`].
    pub fn write(&self, writer: impl Write + Send, export: &Export) -> Result<Vec<String>> {
        let format = export.format_for(None)?;
        let clip = self.clip(format, export)?;
        let notes = stream(&clip, format, export, &mut Output { writer, name: "the output".into() })?;
        Ok(notes.into_iter().chain(blank_note(&clip)).collect())
    }

    fn clip(&self, format: Format, export: &Export) -> Result<Clip<'_>> {
        let mut clip = self.uncropped_clip(format, export)?;
        clip.crop = export.crop.then(|| touched(&clip)).transpose()?;
        Ok(clip)
    }

    fn uncropped_clip(&self, format: Format, export: &Export) -> Result<Clip<'_>> {
        let mut clip = if format == Format::Sheet { Clip::cut_out(self) } else { Clip::new(self) };
        (clip.premultiplied, clip.visibility) = (export.premultiplied, Some(Default::default()));
        if let Some(frame) = export.frame {
            within_limit(frame.into(), limits::FRAMES.into(), || format!("frame {frame}"))?;
            clip.timing.frames = frame..frame + 1;
        }
        Ok(clip)
    }
}

fn stream(clip: &Clip, format: Format, export: &Export, output: &mut Output<impl Write + Send>) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    match format {
        Format::Gif => notes = gif::write(clip, export, output)?,
        Format::Apng => notes = apng::write(clip, output)?,
        Format::Contact => output.put(&contact::draw(clip)?.to_png())?,
        Format::Raw => clip.stream(|frames| frames.iter().try_for_each(|frame| output.put(frame.bytes())))?,
        Format::Png if clip.timing.count() == 1 => clip.stream(|frames| output.put(&frames[0].to_png()))?,
        Format::Webp => {
            // Its header holds its length, which a stream cannot go back to fill in.
            let mut whole = Output { writer: Cursor::new(Vec::new()), name: output.name.clone() };
            notes = webp::write(clip, &mut whole)?;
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

/// For a clip that has been rendered.
fn blank_note(clip: &Clip) -> Option<String> {
    clip.visibility.as_ref()?.note(&clip.effect.scene)
}

/// The box round every pixel that ever differs from the background.
fn touched(clip: &Clip) -> Result<Rect> {
    let (bare, mut all) = (clip.bare_frame()?, None);
    clip.stream(|frames| {
        all = frames.par_iter().filter_map(|frame| frame.changes_from(Some(&bare))).chain(all).reduce_with(Rect::union);
        Ok(())
    })?;
    let why = || blank_note(clip).unwrap_or("the effect shows nothing".into());
    all.ok_or_else(|| Error::Usage(format!("there is nothing to crop to, since {}", why())))
}

/// Streams `clip` to `encode` on all cores, with the box round what changed since the frame before, and then to
/// `write` in order.
fn encode_changes<T: Send>(
    clip: &Clip,
    encode: impl Fn(&Frame, Rect) -> T + Sync,
    mut write: impl FnMut(u32, T) -> Result<()> + Send,
) -> Result<()> {
    let (mut last, mut indices): (Option<Frame>, _) = (None, 0..);
    clip.stream(|frames| {
        let encoded = frames.par_iter().enumerate().map(|(index, frame)| {
            let before = index.checked_sub(1).map(|index| &frames[index]).or(last.as_ref());
            encode(
                frame,
                before.map_or(Rect::of_size(frame.size()), |before| {
                    frame.changes_from(Some(before)).unwrap_or(Rect::DOT)
                }),
            )
        });
        let encoded: Vec<_> = encoded.collect();
        std::mem::swap(last.get_or_insert_default(), &mut frames[frames.len() - 1]);
        encoded.into_iter().zip(&mut indices).try_for_each(|(encoded, index)| write(index, encoded))
    })
}

/// A straight-alpha pixel over an opaque colour.
fn over([r, g, b, alpha]: [u8; 4], under: [u8; 3]) -> [u8; 4] {
    let mix = |top: u8, under: u8| {
        ((u32::from(top) * u32::from(alpha) + u32::from(under) * u32::from(255 - alpha) + 127) / 255) as u8
    };
    [mix(r, under[0]), mix(g, under[1]), mix(b, under[2]), 255]
}
