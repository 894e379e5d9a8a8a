//! Animated WebP. Each frame is compressed as a still of its own, so that all cores can take part.

use std::io::{Seek, SeekFrom, Write};

use image_webp::{ColorType, WebPEncoder};

use super::animation::Animation;
use super::budget::{self, Attempt, LOSSLESS, Lossy};
use super::export::Export;
use super::timing::{FASTEST_LOSSLESS, delay};
use crate::disk::Output;
use crate::error::{Error, Result, within_limit};
use crate::picture::png::channels;
use crate::picture::{Frame, Rect};

const LONGEST_SIDE: u64 = 16_383;
/// `RIFF`, a length and `WEBP`.
const FILE_HEADER: usize = 12;
const EXTENDED_HEADER: usize = 18;
const HAS_ANIMATION: u8 = 0x02;
const HAS_ALPHA: u8 = 0x10;
const REPLACES_WHAT_IS_BENEATH: u8 = 0x02;

fn three_bytes(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes().into_iter().take(3)).collect()
}

/// The `parts` must have an even length in all.
fn chunk(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    [&[name, &(length as u32).to_le_bytes()[..]], parts].concat().concat()
}

/// Returns notes.
pub fn write(
    animation: &Animation,
    export: &Export,
    output: &mut Output<impl Write + Seek + Send>,
) -> Result<Vec<String>> {
    let ((playable, slowed), webp) =
        (animation.for_browsers(FASTEST_LOSSLESS, "a WebP"), Webp { plays: export.plays.unwrap_or(0) });
    let Some(most) = export.max_size else {
        let quality = export.quality.unwrap_or(LOSSLESS);
        return webp
            .encode(&playable, animation.timing.seconds(), quality, output)
            .map(|()| slowed.into_iter().collect());
    };
    let (bytes, fitted) = budget::fit(&webp, [animation, &playable], export, most)?;
    output.put(&bytes)?;
    output.with(Write::flush).map(|()| slowed.into_iter().chain(fitted).collect())
}

struct Webp {
    plays: u16,
}

impl Lossy for Webp {
    fn name(&self) -> &str {
        "the WebP"
    }

    fn best_quality(&self) -> u8 {
        LOSSLESS
    }

    fn prepare<'a>(&'a self, animation: Animation<'a>, seconds: f64) -> Result<Attempt<'a>> {
        Ok(Box::new(move |quality, output| self.encode(&animation, seconds, quality, output)))
    }
}

/// The chunks that hold part of a frame, unless it is more than the format can.
fn still(frame: &Frame, rect: Rect, opaque: bool, quality: u8) -> Option<Vec<u8>> {
    let (bytes, Rect { width, height, .. }) = (channels(frame, rect, opaque), rect);
    if quality == LOSSLESS {
        let (mut file, color) = (Vec::new(), if opaque { ColorType::Rgb8 } else { ColorType::Rgba8 });
        WebPEncoder::new(&mut file).encode(&bytes, width, height, color).ok()?;
        return Some(file.split_off(FILE_HEADER));
    }
    let layout = if opaque { webp::PixelLayout::Rgb } else { webp::PixelLayout::Rgba };
    let config = webp::WebPConfig { quality: quality.into(), ..webp::WebPConfig::new().ok()? };
    let file = webp::Encoder::new(&bytes, layout, width, height).encode_advanced(&config).ok()?;
    // With alpha it has an extended header, which a frame has no use for.
    let chunks = &file[FILE_HEADER..];
    Some(chunks[if chunks.starts_with(b"VP8X") { EXTENDED_HEADER } else { 0 }..].into())
}

impl Webp {
    fn encode(
        &self,
        animation: &Animation,
        seconds: f64,
        quality: u8,
        output: &mut Output<impl Write + Seek + Send>,
    ) -> Result<()> {
        let ([width, height], count, opaque) = (animation.size(), animation.timing.count(), animation.is_opaque());
        within_limit(width.max(height).into(), LONGEST_SIDE, || "the side of a WebP image".into())?;
        let flags = if opaque { HAS_ANIMATION } else { HAS_ANIMATION | HAS_ALPHA };
        output.put(b"RIFF\0\0\0\0WEBP")?;
        output.put(&chunk(b"VP8X", &[&[flags, 0, 0, 0], &three_bytes(&[width - 1, height - 1])]))?;
        // The zeros are a transparent backdrop.
        output.put(&chunk(b"ANIM", &[&[0; 4], &self.plays.to_le_bytes()]))?;

        let compress = |frame: &Frame, changed: Rect| {
            // A frame starts at even coordinates.
            let rect = changed.union(Rect { x: changed.x & !1, y: changed.y & !1, ..Rect::DOT });
            (rect, still(frame, rect, opaque, quality))
        };
        animation.encode_changes(compress, |index, (rect, still)| {
            let still = still.ok_or_else(|| {
                Error::Usage("a frame is more than WebP can hold; lower the scale or the quality".into())
            })?;
            let milliseconds = delay(index, count, seconds * 1000.0);
            let place = three_bytes(&[rect.x / 2, rect.y / 2, rect.width - 1, rect.height - 1, milliseconds]);
            output.put(&chunk(b"ANMF", &[&place, &[REPLACES_WHAT_IS_BENEATH], &still]))
        })?;

        let length = output.with(Seek::stream_position)? - 8;
        within_limit(length, u32::MAX.into(), || "the bytes in a WebP file".into())?;
        output.with(|file| file.seek(SeekFrom::Start(4)))?;
        output.put(&(length as u32).to_le_bytes())?;
        output.with(Write::flush)
    }
}
