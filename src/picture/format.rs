//! The kinds of file that frames are saved as.

use std::path::Path;

/// A kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// An animated GIF.
    Gif,
    /// An animated PNG, with full alpha.
    Apng,
    /// An animated WebP, with full alpha.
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
    /// ProRes 4444 video with alpha, through ffmpeg.
    Mov,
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
            Self::Mov => "mov",
            Self::Png | Self::Sheet | Self::Contact => "png",
            Self::Raw => "rgba",
        }
    }

    /// The format that the extension of `path` stands for.
    pub fn of(path: &Path) -> Option<Self> {
        let all = [Self::Gif, Self::Apng, Self::Webp, Self::Mp4, Self::Webm, Self::Mov, Self::Png, Self::Raw];
        all.into_iter()
            .find(|format| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(format.extension())))
    }
}
