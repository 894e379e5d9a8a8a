//! What to write, and how.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::limits;
use crate::picture::{Color, Format, to_byte};

/// How to save an effect. Set what you need, and fill in the rest with `..Default::default()`.
///
/// ```
/// use fizgig::{Export, Format, SheetLayout};
///
/// let small_gif = Export { max_size: Some(500_000), ..Default::default() };
/// let sheet = SheetLayout { pack: true, padding: 2, ..Default::default() };
/// let packed_sheet = Export { format: Some(Format::Sheet), sheet, ..Default::default() };
/// ```
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// The kind of output; by default what the file's extension says, or else gif.
    pub format: Option<Format>,
    /// Write only this frame, counted from 0.
    pub frame: Option<u32>,
    /// From 1, the smallest, to 100, the most faithful. Without it, GIF, MP4 and WebM have 80, and APNG and WebP are
    /// lossless.
    pub quality: Option<u8>,
    /// Lower the quality, frame rate and scale as far as needed to fit in this many bytes.
    pub max_size: Option<u64>,
    /// For GIF, APNG and WebP: how many times it plays; by default, or with 0, without end.
    pub plays: Option<u16>,
    /// For a transparent GIF or MP4: the colour that soft edges are blended with.
    pub matte: Option<String>,
    /// Write premultiplied alpha, which keeps additive light apart from cover.
    pub premultiplied: bool,
    /// Shrink the canvas to what the animation touches.
    pub crop: bool,
    /// Take a `%d` in the file's name as it is, and not as the place of a frame's number.
    pub literal_name: bool,
    /// How many frames a contact sheet shows, up to 400; 12 by default.
    pub cells: Option<u32>,
    /// How a sprite sheet is laid out. A contact sheet takes its `columns`.
    pub sheet: SheetLayout,
}

/// How a sprite sheet is laid out. The default is a plain grid, about as wide as it is high.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SheetLayout {
    /// Frames in each row of the grid.
    pub columns: Option<u32>,
    /// Cut the empty border off each frame.
    pub trim: bool,
    /// Trim the frames and pack them tightly, not in a grid.
    pub pack: bool,
    /// Empty pixels between frames.
    pub padding: u8,
    /// Repeat each frame's edge this far outwards, against bleeding when it is filtered.
    pub extrude: u8,
    /// The longest side of a page; frames that do not fit go on further pages; 8192 by default.
    pub max_page: Option<u32>,
    /// Round each page's sides up to powers of two.
    pub power_of_two: bool,
    /// Write a Godot 4 SpriteFrames resource (.tres) in place of the JSON.
    pub godot: bool,
}

impl Export {
    /// The format for `path`, or for a stream, once every setting is known to suit it.
    pub(crate) fn format_for(&self, path: Option<&Path>) -> Result<Format> {
        use Format::*;
        let named = path.and_then(Format::of);
        let format = match (self.format, named, path) {
            (Some(format), Some(named), Some(path))
                if format.extension() != named.extension() && (format, named) != (Apng, Png) =>
            {
                return Err(Error::Usage(format!(
                    "{} is the wrong name for this format, whose files end in .{}",
                    path.display(),
                    format.extension()
                )));
            }
            (Some(Sheet), None, Some(path)) => {
                return Err(Error::Usage(format!("a sheet's name ends in .png, unlike {}", path.display())));
            }
            (None, None, Some(path)) => {
                let advice = "end it in .gif, .apng, .webp, .mp4, .webm, .mov or .png, or in / for a folder, or give `Export::format`";
                return Err(Error::Usage(format!("the name {} does not tell the format; {advice}", path.display())));
            }
            _ => self.format.or(named).unwrap_or(Gif),
        };
        let suited = self.suited_to(format);
        let settings = [
            (self.quality != suited.quality, "`Export::quality` is", "GIF, APNG, WebP, MP4 and WebM"),
            (self.max_size != suited.max_size, "`Export::max_size` is", "GIF, APNG, WebP, MP4 and WebM"),
            (self.plays != suited.plays, "`Export::plays` is", "GIF, APNG and WebP"),
            (self.matte != suited.matte, "`Export::matte` is", "GIF and MP4; the other formats keep alpha"),
            (
                self.premultiplied != suited.premultiplied,
                "`Export::premultiplied` is",
                "sheets, PNG, lossless APNG and raw frames",
            ),
            (self.cells != suited.cells, "`Export::cells` is", "`Format::Contact`"),
            (self.sheet != suited.sheet, "the options for a sprite sheet are", "`Format::Sheet`"),
        ];
        if let Some((_, setting, formats)) = settings.iter().find(|(is_unsuited, ..)| *is_unsuited) {
            return Err(Error::Usage(format!("{setting} only for {formats}")));
        }
        if let Some(cells) = self.cells.filter(|cells| !(1..=limits::CONTACT_CELLS).contains(cells)) {
            return Err(Error::Usage(format!(
                "a contact sheet shows from 1 to {} frames, not {cells}",
                limits::CONTACT_CELLS
            )));
        }
        match self.quality {
            Some(quality @ (0 | 101..)) => {
                Err(Error::Usage(format!("the quality must be from 1 to 100, not {quality}")))
            }
            _ => self.matte_color().map(|_| format),
        }
    }

    /// Without the settings that `format` has no use for.
    fn suited_to(&self, format: Format) -> Self {
        use Format::*;
        let can_be_lossy = matches!(format, Gif | Apng | Webp | Mp4 | Webm);
        let is_lossless = self.quality.is_none() && self.max_size.is_none();
        Self {
            quality: self.quality.filter(|_| can_be_lossy),
            max_size: self.max_size.filter(|_| can_be_lossy),
            plays: self.plays.filter(|_| matches!(format, Gif | Apng | Webp)),
            matte: self.matte.clone().filter(|_| matches!(format, Gif | Mp4)),
            premultiplied: self.premultiplied
                && (matches!(format, Sheet | Png | Raw) || (format == Apng && is_lossless)),
            cells: self.cells.filter(|_| format == Contact),
            sheet: match format {
                Sheet => self.sheet.clone(),
                _ => {
                    SheetLayout { columns: self.sheet.columns.filter(|_| format == Contact), ..SheetLayout::default() }
                }
            },
            ..self.clone()
        }
    }

    /// These settings where they are set and suit the format of a preset's `export`, and otherwise that one's.
    pub(crate) fn over(&self, export: &Self) -> Self {
        let own = self.suited_to(export.format.unwrap_or(Format::Gif));
        let (sheet, old) = (&own.sheet, &export.sheet);
        let or_old = |pixels: u8, old: u8| if pixels > 0 { pixels } else { old };
        Self {
            quality: own.quality.or(export.quality),
            max_size: own.max_size.or(export.max_size),
            plays: own.plays.or(export.plays),
            matte: own.matte.or(export.matte.clone()),
            premultiplied: own.premultiplied || export.premultiplied,
            crop: own.crop || export.crop,
            cells: own.cells.or(export.cells),
            sheet: SheetLayout {
                columns: sheet.columns.or(old.columns.filter(|_| !sheet.pack)),
                trim: sheet.trim || old.trim,
                pack: sheet.pack || (old.pack && sheet.columns.is_none()),
                padding: or_old(sheet.padding, old.padding),
                extrude: or_old(sheet.extrude, old.extrude),
                max_page: sheet.max_page.or(old.max_page),
                power_of_two: sheet.power_of_two || old.power_of_two,
                godot: sheet.godot || old.godot,
            },
            ..export.clone()
        }
    }

    pub(super) fn quality(&self) -> u8 {
        self.quality.unwrap_or(80)
    }

    pub(super) fn matte_color(&self) -> Result<Option<[u8; 3]>> {
        let parse = |text: &String| match Color::from_css(text) {
            Some(Color([r, g, b, 1.0])) => Ok([r, g, b].map(to_byte)),
            _ => Err(Error::Usage(format!("the matte must be an opaque CSS colour, not `{text}`"))),
        };
        self.matte.as_ref().map(parse).transpose()
    }
}

/// What saving an effect did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Saved {
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// What the user should know about them, such as that the frame rate had to be lowered.
    pub notes: Vec<String>,
}
