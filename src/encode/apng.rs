//! Animated PNG.

use std::io::{self, Write};

use png::Compression;
use png::chunk::{self, ChunkType};

use super::animation::Animation;
use super::timing::{FASTEST_LOSSLESS, delay};
use crate::disk::Output;
use crate::error::{Error, Result};
use crate::picture::Frame;
use crate::picture::png::{encoder, rect_bytes};

/// The compressed pixels of a PNG file.
fn image_data(png: &[u8]) -> Vec<u8> {
    let (mut rest, mut data) = (&png[8..], Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let (chunk, after) = after.split_at(4 + u32::from_be_bytes(*length) as usize);
        data.extend(chunk.strip_prefix(b"IDAT").unwrap_or_default());
        rest = &after[4..];
    }
    data
}

/// Each frame is compressed as a PNG of its own, so that all cores can take part. Returns notes.
pub fn write(animation: &Animation, output: &mut Output<impl Write + Send>) -> Result<Vec<String>> {
    let (seconds, (animation, slowed)) =
        (animation.timing.seconds(), &animation.for_browsers(FASTEST_LOSSLESS, "an APNG"));
    let (count, opaque, name) = (animation.timing.count(), animation.is_opaque(), &output.name);
    let failed = |cause| match cause {
        png::EncodingError::IoError(cause) => Error::write(name, cause),
        other => Error::write(name, io::Error::other(other)),
    };
    let mut writer = encoder(&mut output.writer, animation.size(), opaque).write_header().map_err(failed)?;
    let mut put = |kind: ChunkType, parts: &[&[u8]]| writer.write_chunk(kind, &parts.concat()).map_err(failed);
    put(chunk::acTL, &[&count.to_be_bytes(), &0u32.to_be_bytes()])?;

    // Browsers cut a delay to whole milliseconds. It is a fraction of 16-bit numbers, so over a minute needs less.
    let units_a_second = if animation.timing.fps * 60.0 < 1.0 { 100.0 } else { 1000.0 };
    let compress = |frame: &Frame, rect| (rect, image_data(&rect_bytes(frame, rect, opaque, Compression::Fast)));
    animation.encode_changes(compress, |index, (rect, data)| {
        let place = [(2 * index).saturating_sub(1), rect.width, rect.height, rect.x, rect.y].map(u32::to_be_bytes);
        let delay = [delay(index, count, seconds * units_a_second) as u16, units_a_second as u16].map(u16::to_be_bytes);
        // The two zeros say that the frame stays, and that it replaces what is beneath it.
        put(chunk::fcTL, &[place.as_flattened(), delay.as_flattened(), &[0, 0]])?;
        if index == 0 { put(chunk::IDAT, &[&data]) } else { put(chunk::fdAT, &[&(2 * index).to_be_bytes(), &data]) }
    })?;
    writer.finish().map_err(failed)?;
    Ok(slowed.iter().cloned().collect())
}
