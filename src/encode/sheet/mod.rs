//! Sprite sheets.

mod cuts;
mod files;
mod godot;
mod json;
mod layout;
mod painter;
mod reel;
mod skyline;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use twox_hash::XxHash3_128;

pub use files::{sheet_on_disk, stem_of};

use super::animation::Animation;
use super::export::{Export, Saved, SheetLayout};
use crate::disk::{Guard, Staging};
use crate::error::{Error, Result, within_limit};
use crate::limits;
use crate::picture::{Frame, Rect};
use cuts::Cuts;
use files::SheetFiles;
use layout::{Cell, Page, within_sheet};
use painter::Placed;
use reel::{Contents, Piece, Reel};

/// The animations that have been rendered for a sheet.
pub struct Sheet {
    layout: SheetLayout,
    /// Frames are packed even if they are not trimmed. It is for frames of different sizes, which would waste a grid.
    pub is_atlas: bool,
    reels: Vec<Reel>,
    names: HashSet<String>,
    pieces: Vec<Piece>,
    /// Each differs from all the others.
    images: Vec<Frame>,
    by_digest: HashMap<(u128, u32), usize>,
    pixels: u64,
    is_opaque: bool,
    /// Each with the animation that it is about.
    notes: Vec<(String, String)>,
}

impl SheetLayout {
    fn is_trimmed(&self) -> bool {
        self.trim || self.pack
    }
}

/// The files that the sheet of one animation is sure to have. Fails if one of them may not be replaced.
pub fn planned_files(animation: &Animation, export: &Export, path: &Path, guard: &Guard) -> Result<Vec<PathBuf>> {
    let layout = &export.sheet;
    let pages = if layout.is_trimmed() || export.crop { 1 } else { whole_frames(animation, layout)?.len() };
    SheetFiles { path, godot: layout.godot }.checked(pages, guard)
}

/// The pages of an animation whose frames are not trimmed.
fn whole_frames(animation: &Animation, layout: &SheetLayout) -> Result<Vec<Page>> {
    layout::pages(&vec![Cell { size: animation.size(), image: 0 }; animation.timing.count() as usize], layout, false)
}

/// Writes the sheet of one animation, which is named after its file.
pub fn save(animation: &Animation, layout: &SheetLayout, path: &Path, guard: &Guard) -> Result<Saved> {
    let (mut sheet, name) = (Sheet::new(layout), SheetFiles { path, godot: layout.godot }.name());
    if layout.is_trimmed() {
        sheet.add(&name, animation)?;
        return sheet.save(path, guard);
    }
    // The grid is known beforehand, so each of its rows is compressed while the next is rendered.
    let (pages, whole, mut cuts) =
        (whole_frames(animation, layout)?, Rect::of_size(animation.size()), Cuts::new(animation));
    sheet.reels = Reel::all(&name, animation, 0);
    sheet.pieces = animation.timing.frames.clone().map(|_| Piece { image: 0, source: whole }).collect();
    let mut saved = sheet.write(&pages, path, guard, |files, staging| {
        pages.iter().zip(files).try_for_each(|(page, file)| stream(animation, page, layout, &mut cuts, (file, staging)))
    })?;
    saved.notes.splice(..0, cuts.notes());
    Ok(saved)
}

/// Renders the frames of one `page` of a grid to a `file`.
fn stream(
    animation: &Animation,
    page: &Page,
    layout: &SheetLayout,
    cuts: &mut Cuts,
    file: (&Path, &Staging),
) -> Result<()> {
    let numbers = page.frames.clone().map(|index| animation.timing.frames.start + index as u32);
    let sizes = animation.is_opaque().then(|| vec![animation.size(); page.corners.len()]);
    let mut rows = page.corners.chunk_by(|a, b| a[1] == b[1]).peekable();
    let (mut drawn, mut due, mut spare) = (Vec::new(), Vec::new(), Vec::new());
    painter::write(page, layout.extrude.into(), sizes.as_deref(), file, |painter| {
        animation.stream_some(numbers, |frames| {
            for frame in frames {
                let corners = rows.peek().expect("each frame has a place");
                cuts.look_at(Rect::of_size(frame.size()), frame);
                drawn.push((std::mem::replace(frame, spare.pop().unwrap_or_default()), corners[drawn.len()]));
                // Each frame brings a share of the row before, so that rendering never waits for a whole one.
                painter.paint_share(&placed(&due), [drawn.len(), corners.len()])?;
                if drawn.len() == corners.len() {
                    spare.extend(
                        std::mem::replace(&mut due, std::mem::take(&mut drawn)).into_iter().map(|(frame, _)| frame),
                    );
                    rows.next();
                }
            }
            Ok(())
        })?;
        painter.paint(&placed(&due))
    })
}

fn placed(frames: &[(Frame, [u32; 2])]) -> Vec<Placed<'_>> {
    frames.iter().map(|(frame, corner)| (frame, *corner)).collect()
}

impl Sheet {
    pub fn new(layout: &SheetLayout) -> Self {
        let (reels, names, pieces, images, by_digest, notes) = Default::default();
        Self {
            layout: layout.clone(),
            is_atlas: false,
            reels,
            names,
            pieces,
            images,
            by_digest,
            pixels: 0,
            is_opaque: true,
            notes,
        }
    }

    pub fn check_first_page(&self, path: &Path, guard: &Guard) -> Result<()> {
        SheetFiles { path, godot: self.layout.godot }.checked(1, guard).map(drop)
    }

    /// Like [`Self::check_first_page`], without reading the old files, which would be slow to do for each animation.
    pub fn check_unprotected(&self, path: &Path, guard: &Guard) -> Result<()> {
        SheetFiles { path, godot: self.layout.godot }.all(1).iter().try_for_each(|file| guard.check(file))
    }

    /// Renders `animation`, and adds each of its clips. On failure, the sheet has no more animations than before.
    pub fn add(&mut self, name: &str, animation: &Animation) -> Result<()> {
        let (first, is_trimmed) = (self.pieces.len(), self.layout.is_trimmed());
        let reels = Reel::all(name, animation, first);
        if let Some(reel) = reels.iter().find(|reel| self.names.contains(&reel.name)) {
            return Err(Error::Usage(format!(
                "two animations of the sheet would be named `{}`; rename one",
                reel.name
            )));
        }
        within_limit(first as u64 + u64::from(animation.timing.count()), limits::FRAMES.into(), || {
            "the frames of a sheet".into()
        })?;
        let keep = |frame: &Frame| {
            if is_trimmed { frame.changes_from(None).unwrap_or(Rect::DOT) } else { Rect::of_size(frame.size()) }
        };
        refuse_early(animation, is_trimmed.then_some(keep))?;
        let cut = |frame: &Frame| {
            let source = keep(frame);
            let image = frame.crop(source);
            (source, XxHash3_128::oneshot(image.bytes()), image)
        };
        let earlier_pixels = self.pixels;
        let streamed = animation.stream(|frames| {
            let cut: Vec<_> = frames.par_iter().map(cut).collect();
            cut.into_iter().for_each(|(source, digest, image)| self.add_piece(source, digest, image));
            within_sheet(self.pixels - earlier_pixels)?;
            within_limit(self.pixels, limits::ATLAS_PIXELS, || "the pixels in an atlas".into())
        });
        streamed.inspect_err(|_| self.pieces.truncate(first))?;

        let mut cuts = Cuts::new(animation);
        self.pieces[first..].iter().for_each(|piece| cuts.look_at(piece.source, &self.images[piece.image]));
        self.is_opaque &= animation.is_opaque();
        self.notes.extend(cuts.notes().map(|note| (name.into(), note)));
        self.is_atlas |= self.reels.first().is_some_and(|reel| reel.canvas != reels[0].canvas);
        self.names.extend(reels.iter().map(|reel| reel.name.clone()));
        self.reels.extend(reels);
        Ok(())
    }

    fn add_piece(&mut self, source: Rect, digest: u128, image: Frame) {
        let image = *self.by_digest.entry((digest, image.width)).or_insert_with(|| {
            self.pixels += image.pixels.len() as u64;
            self.images.push(image);
            self.images.len() - 1
        });
        self.pieces.push(Piece { image, source });
    }

    /// Writes all its files or none, and then removes the pages of an earlier, larger sheet.
    pub fn save(&self, path: &Path, guard: &Guard) -> Result<Saved> {
        let Self { layout, reels, pieces, .. } = self;
        if reels.is_empty() {
            return Err(Error::Usage("a sheet needs at least one effect".into()));
        }
        let cells: Vec<_> =
            pieces.iter().map(|&Piece { image, .. }| Cell { size: self.images[image].size(), image }).collect();
        let pages = layout::pages(&cells, layout, layout.pack || (self.is_atlas && layout.columns.is_none()))?;
        self.write(&pages, path, guard, |files, staging| {
            pages.par_iter().zip(files).try_for_each(|(page, file)| self.paint(page, (file, staging)))
        })
    }

    /// `write_images` writes the `pages` to the files that it is given.
    fn write(
        &self,
        pages: &[Page],
        path: &Path,
        guard: &Guard,
        write_images: impl FnOnce(&[PathBuf], &Staging) -> Result<()>,
    ) -> Result<Saved> {
        let Self { layout, reels, pieces, .. } = self;
        let sheet_files = SheetFiles { path, godot: layout.godot };
        let (files, staging) = (sheet_files.checked(pages.len(), guard)?, Staging::beside(path, guard)?);
        let (images, metadata_files) = files.split_at(pages.len());
        write_images(images, &staging)?;
        let contents = Contents { name: &sheet_files.name(), reels, pieces, pages, images };
        let texts =
            if layout.godot { vec![godot::resource(&contents)] } else { json::pages(&contents, metadata_files) };
        metadata_files.iter().zip(texts).try_for_each(|(file, text)| staging.write(file, text.as_bytes()))?;
        let left_over = sheet_files.left_over(pages.len());
        staging.commit(&files)?;

        let mut notes = self.notes();
        notes.extend((pages.len() > 1).then(|| {
            let tighter = if layout.pack { "" } else { "`Export::crop`, `SheetLayout::pack` or " };
            format!("the frames take {} pages; {tighter}a smaller `Options::scale` would take fewer", pages.len())
        }));
        let remaining = left_over.iter().filter(|file| file.exists()).filter_map(|file| guard.remove(file).err());
        notes.extend(remaining.map(|why| format!("an old page remains: {why}")));
        Ok(Saved { files, notes })
    }

    /// Among several effects, each note says which it is about.
    fn notes(&self) -> Vec<String> {
        let is_alone = self.reels.iter().all(|reel| reel.effect == self.reels[0].effect);
        self.notes
            .iter()
            .map(|(name, note)| if is_alone { note.clone() } else { format!("`{name}`: {note}") })
            .collect()
    }

    fn paint(&self, page: &Page, file: (&Path, &Staging)) -> Result<()> {
        let images = self.pieces[page.frames.clone()].iter().map(|piece| &self.images[piece.image]);
        let sizes = self.is_opaque.then(|| images.clone().map(Frame::size).collect::<Vec<_>>());
        painter::write(page, self.layout.extrude.into(), sizes.as_deref(), file, |painter| {
            painter.paint(&images.zip(page.corners.iter().copied()).collect::<Vec<_>>())
        })
    }
}

/// Refuses a sheet that is plainly too large before all its frames are rendered. `trim` gives what is kept of one.
fn refuse_early(animation: &Animation, trim: Option<impl Fn(&Frame) -> Rect + Sync>) -> Result<()> {
    const SAMPLES: u32 = 24;
    let count = u64::from(animation.timing.count());
    let untrimmed = within_sheet(animation.size().into_iter().map(u64::from).product::<u64>() * count);
    let (Err(_), Some(trim)) = (&untrimmed, trim) else { return untrimmed };
    let (numbers, mut areas) = (animation.timing.spread(SAMPLES), Vec::new());
    animation.stream_some(numbers.into_iter(), |frames| {
        areas.extend(frames.iter().map(&trim).map(|kept| u64::from(kept.width) * u64::from(kept.height)));
        Ok(())
    })?;
    // The frames between two samples are taken to be no smaller than the smaller of them.
    let shares: u64 = areas.windows(2).map(|pair| pair[0].min(pair[1])).sum();
    within_sheet(shares * count / areas.len() as u64)
}
