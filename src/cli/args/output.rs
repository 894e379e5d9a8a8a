//! The options that say what is written.

use clap::{Args, ValueEnum};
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
    /// For GIF and video: from 1, the smallest, to 100, the most faithful; 80 by default
    #[arg(long, value_name = "1..100")]
    quality: Option<u8>,
    /// For GIF: lower the quality, frame rate and scale as far as needed to fit, as in 2MB or 500kB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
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
    /// Write a Godot 4 SpriteFrames resource (.tres) in place of the JSON
    #[arg(long)]
    godot: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FormatName {
    /// An animated GIF
    Gif,
    /// An animated PNG, lossless and with full alpha
    Apng,
    /// An animated WebP, lossless and with full alpha
    Webp,
    /// H.264 video, through ffmpeg
    Mp4,
    /// VP9 video with alpha, through ffmpeg
    Webm,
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
        let Self { format, frame, quality, max_size, matte, premultiplied, crop, cells, sheet } = self.clone();
        let SheetFlags { columns, trim, pack, padding, extrude, max_page, godot } = sheet;
        let sheet = SheetLayout { columns, trim, pack, padding, extrude, max_page, godot };
        let format = format.map(Format::from);
        Export { format, frame, quality, max_size, matte, premultiplied, crop, literal_name: false, cells, sheet }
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
            FormatName::Png => Self::Png,
            FormatName::Sheet => Self::Sheet,
            FormatName::Contact => Self::Contact,
            FormatName::Raw => Self::Raw,
        }
    }
}

fn parse_size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit.to_lowercase().as_str() {
        "" | "b" => Some(1.0),
        "k" | "kb" => Some(1e3),
        "m" | "mb" => Some(1e6),
        "kib" => Some(1024.0),
        "mib" => Some(1024.0 * 1024.0),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit);
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected a size such as 2MB or 500kB".into())
}
