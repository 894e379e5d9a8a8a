//! MP4, WebM and ProRes, through the user's ffmpeg.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use rayon::prelude::*;

use super::animation::Animation;
use super::budget::{self, Attempt, Lossy};
use super::export::Export;
use crate::disk::Output;
use crate::error::{Error, Result};
use crate::picture::Format;
use crate::picture::over;

/// Writes the video for `target` to `draft`, and returns notes.
pub fn write(
    animation: &Animation,
    format: Format,
    export: &Export,
    draft: &Path,
    target: &Path,
) -> Result<Vec<String>> {
    let video = Video { format, export, draft, target };
    let Some(most) = export.max_size else { return video.encode(animation, export.quality()) };
    let (bytes, fitted) = budget::fit(&video, [animation, animation], export, most)?;
    fs::write(draft, bytes).map_err(|cause| Error::write(target, cause))?;
    Ok(fitted.into_iter().collect())
}

#[derive(Clone, Copy)]
struct Video<'a> {
    format: Format,
    export: &'a Export,
    draft: &'a Path,
    target: &'a Path,
}

impl Lossy for Video<'_> {
    fn name(&self) -> &str {
        "the video"
    }

    fn prepare<'a>(&'a self, animation: Animation<'a>, _: f64) -> Result<Attempt<'a>> {
        Ok(Box::new(move |quality, output| {
            self.encode(&animation, quality)?;
            output.put(&fs::read(self.draft).map_err(|cause| Error::read(self.draft, cause))?)
        }))
    }
}

impl Video<'_> {
    /// Returns notes.
    fn encode(&self, animation: &Animation, quality: u8) -> Result<Vec<String>> {
        let Self { format, export, draft, target } = *self;
        let failed = |cause| Error::write(target, cause);
        let mut ffmpeg = command(animation, format, quality, &std::path::absolute(draft).map_err(failed)?)
            .spawn()
            .map_err(|cause| match cause.kind() {
                io::ErrorKind::NotFound => {
                    Error::Usage("video needs `ffmpeg` on the PATH; install it, or write .webp, .apng or .gif".into())
                }
                _ => failed(io::Error::other(format!("cannot run ffmpeg: {cause}"))),
            })?;
        let (stdin, mut stderr) = ffmpeg.stdin.take().zip(ffmpeg.stderr.take()).expect("both are piped");
        let matte =
            (format == Format::Mp4 && !animation.is_opaque()).then_some(export.matte_color()?.unwrap_or_default());

        let mut complaints = Vec::new();
        let fed = std::thread::scope(|scope| {
            scope.spawn(|| stderr.read_to_end(&mut complaints));
            let mut input = Output { writer: stdin, name: target.into() };
            animation.stream(|frames| {
                if let Some(matte) = matte {
                    frames
                        .par_iter_mut()
                        .for_each(|frame| frame.pixels.iter_mut().for_each(|pixel| *pixel = over(*pixel, matte)));
                }
                frames.iter().try_for_each(|frame| input.put(frame.bytes()))
            })
        });
        let status = ffmpeg.wait().map_err(failed)?;
        // ffmpeg 5 exits with 0 when the disk is full, and only logs it.
        let complaints = String::from_utf8_lossy(&complaints);
        let has_failed = !status.success() || complaints.contains("[error]") || complaints.contains("[fatal]");
        if matches!(fed, Ok(()) | Err(Error::Write { .. })) && has_failed {
            return Err(failed(io::Error::other(format!("ffmpeg failed ({status}): {}", complaints.trim()))));
        }
        let [width, height] = animation.size();
        let is_padded = format == Format::Mp4 && (width % 2 == 1 || height % 2 == 1);
        let (width, height) = (width.next_multiple_of(2), height.next_multiple_of(2));
        fed.map(|()| {
            is_padded
                .then(|| {
                    format!("MP4 needs even sides, so the last row or column is repeated to make {width}x{height}")
                })
                .into_iter()
                .collect()
        })
    }
}

fn command(animation: &Animation, format: Format, quality: u8, draft: &Path) -> Command {
    let ([width, height], loss) = (animation.size(), 100 - u32::from(quality));
    // Newer ffmpegs take the colour tags from the frames, and older ones from the options.
    let convert = "scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,\
               setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
    let codec = if format == Format::Mp4 {
        let (right, bottom) = (width % 2, height % 2);
        let even = format!(
            "format=gbrp,pad={}:{},fillborders=right={right}:bottom={bottom}:mode=smear",
            width + right,
            height + bottom
        );
        format!(
            "-vf {even},{convert} -pix_fmt yuv420p -c:v libx264 -crf {} -movflags +faststart -f mp4",
            12 + loss * 3 / 10
        )
    } else if format == Format::Mov {
        format!("-vf {convert} -pix_fmt yuva444p10le -c:v prores_ks -profile:v 4444 -vendor apl0 -f mov")
    } else {
        let pixels = if animation.is_opaque() { "yuv420p" } else { "yuva420p" };
        format!(
            "-vf {convert} -pix_fmt {pixels} -c:v libvpx-vp9 -b:v 0 -crf {} -cpu-used 5 -row-mt 1 -f webm",
            16 + loss * 4 / 10
        )
    };
    let input = format!(
        "-v level+error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {} -i pipe:0",
        animation.timing.fps
    );
    let tags = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
    let mut command = Command::new("ffmpeg");
    command.args([&input, tags, &codec].iter().flat_map(|words| words.split(' '))).arg(draft);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}
