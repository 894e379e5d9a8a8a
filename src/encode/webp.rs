//! Animated lossless WebP.

use std::io::{Seek, SeekFrom, Write};

use image_webp::{ColorType, WebPEncoder};

use super::animation::Animation;
use super::timing::{FASTEST_LOSSLESS, delay};
use crate::disk::Output;
use crate::error::{Result, within_limit};
use crate::picture::png::channels;
use crate::picture::{Frame, Rect};

const LONGEST_SIDE: u64 = 16_383;
/// `RIFF`, a length and `WEBP`.
const FILE_HEADER: usize = 12;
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
pub fn write(animation: &Animation, output: &mut Output<impl Write + Seek + Send>) -> Result<Vec<String>> {
    let (seconds, (animation, slowed)) =
        (animation.timing.seconds(), &animation.for_browsers(FASTEST_LOSSLESS, "a WebP"));
    let ([width, height], count, opaque) = (animation.size(), animation.timing.count(), animation.is_opaque());
    within_limit(width.max(height).into(), LONGEST_SIDE, || "the side of a WebP image".into())?;
    let flags = if opaque { HAS_ANIMATION } else { HAS_ANIMATION | HAS_ALPHA };
    output.put(b"RIFF\0\0\0\0WEBP")?;
    output.put(&chunk(b"VP8X", &[&[flags, 0, 0, 0], &three_bytes(&[width - 1, height - 1])]))?;
    // A transparent backdrop, and no end of repeats.
    output.put(&chunk(b"ANIM", &[&[0; 6]]))?;

    let compress = |frame: &Frame, changed: Rect| {
        // A frame starts at even coordinates.
        let rect = changed.union(Rect { x: changed.x & !1, y: changed.y & !1, ..Rect::DOT });
        let (mut still, color) = (Vec::new(), if opaque { ColorType::Rgb8 } else { ColorType::Rgba8 });
        let encoded =
            WebPEncoder::new(&mut still).encode(&channels(frame, rect, opaque), rect.width, rect.height, color);
        encoded.expect("the size is within WebP's, and memory takes any write");
        (rect, still)
    };
    animation.encode_changes(compress, |index, (rect, still)| {
        let milliseconds = delay(index, count, seconds * 1000.0);
        let place = three_bytes(&[rect.x / 2, rect.y / 2, rect.width - 1, rect.height - 1, milliseconds]);
        output.put(&chunk(b"ANMF", &[&place, &[REPLACES_WHAT_IS_BENEATH], &still[FILE_HEADER..]]))
    })?;

    let length = output.with(Seek::stream_position)? - 8;
    within_limit(length, u32::MAX.into(), || "the bytes in a WebP file".into())?;
    output.with(|file| file.seek(SeekFrom::Start(4)))?;
    output.put(&(length as u32).to_le_bytes())?;
    output.with(Write::flush)?;
    Ok(slowed.iter().cloned().collect())
}
