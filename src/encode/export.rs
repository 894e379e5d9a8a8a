//! What to write, and how.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::limits;
use crate::picture::{Color, to_byte};

/// A kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// An animated GIF.
    Gif,
    /// An animated PNG, lossless and with full alpha.
    Apng,
    /// An animated WebP, lossless and with full alpha.
    Webp,
    /// H.264 video, through ffmpeg.
    Mp4,
    /// VP9 video with alpha, through ffmpeg.
    Webm,
    /// A PNG file for each frame.
    Png,
    /// A sprite sheet, with its metadata beside it.
    Sheet,
    /// One PNG of evenly spaced, labelled frames.
    Contact,
    /// RGBA8 frames, one after another.
    Raw,
}

impl Format {
    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Gif => "gif",
            Self::Apng => "apng",
            Self::Webp => "webp",
            Self::Mp4 => "mp4",
            Self::Webm => "webm",
            Self::Png | Self::Sheet | Self::Contact => "png",
            Self::Raw => "rgba",
        }
    }

    /// The format that the extension of `path` stands for.
    pub fn of(path: &Path) -> Option<Self> {
        let all = [Self::Gif, Self::Apng, Self::Webp, Self::Mp4, Self::Webm, Self::Png, Self::Raw];
        all.into_iter()
            .find(|format| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(format.extension())))
    }
}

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
    /// For GIF and video: from 1, the smallest, to 100, the most faithful; 80 by default.
    pub quality: Option<u8>,
    /// For GIF: lower the quality, frame rate and scale as far as needed to fit in this many bytes.
    pub max_size: Option<u64>,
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
                let advice =
                    "end it in .gif, .apng, .webp, .mp4, .webm or .png, or in / for a folder, or give `Export::format`";
                return Err(Error::Usage(format!("the name {} does not tell the format; {advice}", path.display())));
            }
            _ => self.format.or(named).unwrap_or(Gif),
        };
        let sheet = SheetLayout { columns: self.sheet.columns.filter(|_| format != Contact), ..self.sheet };
        let settings = [
            (
                self.quality.is_some(),
                "`Export::quality` is",
                &[Gif, Mp4, Webm][..],
                "GIF and video; the other formats are lossless",
            ),
            (self.max_size.is_some(), "`Export::max_size` is", &[Gif], "GIF"),
            (self.matte.is_some(), "`Export::matte` is", &[Gif, Mp4], "GIF and MP4; the other formats keep alpha"),
            (
                self.premultiplied,
                "`Export::premultiplied` is",
                &[Sheet, Png, Apng, Raw],
                "sheets, PNG, APNG and raw frames",
            ),
            (self.cells.is_some(), "`Export::cells` is", &[Contact], "`Format::Contact`"),
            (sheet != SheetLayout::default(), "the options for a sprite sheet are", &[Sheet], "`Format::Sheet`"),
        ];
        if let Some((_, setting, _, suited)) =
            settings.iter().find(|(given, _, formats, _)| *given && !formats.contains(&format))
        {
            return Err(Error::Usage(format!("{setting} only for {suited}")));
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
