//! The options that say what is written.

use clap::{Args, ValueEnum};
use fizgig::cli_support::parse_size;
use fizgig::{Export, Format, SheetLayout};

#[derive(Args, Clone)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// The kind of output; by default what the file's extension says, or else gif
    #[arg(long)]
    format: Option<FormatName>,
    /// Write only this frame, counted from 0
    #[arg(long, value_name = "N", conflicts_with_all = ["frames", "range"])]
    frame: Option<u32>,
    /// From 1, the smallest, to 100, the most faithful; by default 80, or for APNG and WebP lossless
    #[arg(long, value_name = "1..100")]
    quality: Option<u8>,
    /// Lower the quality, frame rate and scale as far as needed to fit, as in 2MB or 500kB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
    /// For GIF, APNG and WebP: play this many times; by default without end
    #[arg(long, value_name = "N")]
    plays: Option<u16>,
    /// For a transparent GIF or MP4: the colour that soft edges are blended with
    #[arg(long, value_name = "COLOR")]
    matte: Option<String>,
    /// Write premultiplied alpha, which keeps additive light apart from cover
    #[arg(long)]
    premultiplied: bool,
    /// Shrink the canvas to what the animation touches
    #[arg(long)]
    crop: bool,
    /// How many frames a contact sheet shows; 12 by default
    #[arg(long, value_name = "N")]
    cells: Option<u32>,
    #[command(flatten)]
    sheet: SheetFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Sprite sheet")]
pub struct SheetFlags {
    /// Frames in each row of the grid, or of a contact sheet
    #[arg(long, value_name = "N", conflicts_with = "pack")]
    columns: Option<u32>,
    /// Cut the empty border off each frame
    #[arg(long)]
    trim: bool,
    /// Trim the frames and pack them tightly, not in a grid
    #[arg(long)]
    pack: bool,
    /// Empty pixels between frames
    #[arg(long, value_name = "PIXELS", default_value_t, hide_default_value = true)]
    padding: u8,
    /// Repeat each frame's edge this far outwards, against bleeding when it is filtered
    #[arg(long, value_name = "PIXELS", default_value_t, hide_default_value = true)]
    extrude: u8,
    /// The longest side of a page; frames that do not fit go on further pages; 8192 by default
    #[arg(long, value_name = "PIXELS")]
    max_page: Option<u32>,
    /// Round each page's sides up to powers of two
    #[arg(long)]
    power_of_two: bool,
    /// Write a Godot 4 SpriteFrames resource (.tres) in place of the JSON
    #[arg(long)]
    godot: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FormatName {
    /// An animated GIF
    Gif,
    /// An animated PNG, with full alpha
    Apng,
    /// An animated WebP, with full alpha
    Webp,
    /// H.264 video, through ffmpeg
    Mp4,
    /// VP9 video with alpha, through ffmpeg
    Webm,
    /// ProRes 4444 video with alpha, through ffmpeg
    Mov,
    /// A PNG file for each frame
    Png,
    /// A sprite sheet, with its metadata beside it
    Sheet,
    /// One PNG of evenly spaced, labelled frames
    Contact,
    /// RGBA8 frames, one after another
    Raw,
}

impl OutputFlags {
    pub fn export(&self) -> Export {
        let Self { format, frame, quality, max_size, plays, matte, premultiplied, crop, cells, sheet } = self.clone();
        let SheetFlags { columns, trim, pack, padding, extrude, max_page, power_of_two, godot } = sheet;
        let sheet = SheetLayout { columns, trim, pack, padding, extrude, max_page, power_of_two, godot };
        let format = format.map(Format::from);
        Export {
            format,
            frame,
            quality,
            max_size,
            plays,
            matte,
            premultiplied,
            crop,
            literal_name: false,
            cells,
            sheet,
        }
    }
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Gif => Self::Gif,
            FormatName::Apng => Self::Apng,
            FormatName::Webp => Self::Webp,
            FormatName::Mp4 => Self::Mp4,
            FormatName::Webm => Self::Webm,
            FormatName::Mov => Self::Mov,
            FormatName::Png => Self::Png,
            FormatName::Sheet => Self::Sheet,
            FormatName::Contact => Self::Contact,
            FormatName::Raw => Self::Raw,
        }
    }
}
