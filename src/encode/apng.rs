//! Animated PNG.

use std::io::{self, Write};

use png::chunk::{self, ChunkType};
use png::{Compression, Encoder};

use super::animation::Animation;
use super::budget::{self, Attempt, LOSSLESS, Lossy};
use super::export::Export;
use super::indexed::{IndexedPalette, Sample};
use super::timing::{FASTEST_LOSSLESS, delay};
use crate::disk::Output;
use crate::error::{Error, Result};
use crate::picture::Frame;
use crate::picture::png::{encoder, image_data};

/// The compressed pixels of a PNG file.
fn data_of(png: &[u8]) -> Vec<u8> {
    let (mut rest, mut data) = (&png[8..], Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let (chunk, after) = after.split_at(4 + u32::from_be_bytes(*length) as usize);
        data.extend(chunk.strip_prefix(b"IDAT").unwrap_or_default());
        rest = &after[4..];
    }
    data
}

/// Returns notes.
pub fn write(animation: &Animation, export: &Export, output: &mut Output<impl Write + Send>) -> Result<Vec<String>> {
    let ((playable, slowed), apng) =
        (animation.for_browsers(FASTEST_LOSSLESS, "an APNG"), Apng { plays: export.plays.unwrap_or(0) });
    let Some(most) = export.max_size else {
        let palette = export.quality.map(|quality| Ok(Sample::new(&playable)?.palette(quality))).transpose()?;
        return apng
            .encode(&playable, animation.timing.seconds(), palette.as_ref(), output)
            .map(|()| slowed.into_iter().collect());
    };
    let (bytes, fitted) = budget::fit(&apng, [animation, &playable], export, most)?;
    output.put(&bytes).map(|()| slowed.into_iter().chain(fitted).collect())
}

struct Apng {
    plays: u16,
}

impl Lossy for Apng {
    fn name(&self) -> &str {
        "the APNG"
    }

    fn best_quality(&self) -> u8 {
        LOSSLESS
    }

    fn prepare<'a>(&'a self, animation: Animation<'a>, seconds: f64) -> Result<Attempt<'a>> {
        let sample = Sample::new(&animation)?;
        Ok(Box::new(move |quality, output| {
            self.encode(&animation, seconds, (quality < LOSSLESS).then(|| sample.palette(quality)).as_ref(), output)
        }))
    }
}

/// An encoder of pixels that are indices into `palette`.
fn indexed<'p, W: Write>(writer: W, [width, height]: [u32; 2], palette: &IndexedPalette) -> Encoder<'p, W> {
    let mut encoder = Encoder::new(writer, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.colors.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>());
    if palette.colors.iter().any(|color| color[3] < 255) {
        encoder.set_trns(palette.colors.iter().map(|color| color[3]).collect::<Vec<_>>());
    }
    encoder
}

fn indexed_bytes(frame: &Frame, palette: &IndexedPalette) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = indexed(&mut bytes, frame.size(), palette);
    encoder.set_compression(Compression::Balanced);
    // Neighbouring indices are not near in colour, so their differences would only be noise.
    encoder.set_filter(png::Filter::NoFilter);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&palette.indices(frame)));
    written.expect("a frame has pixels, and memory takes any write");
    bytes
}

impl Apng {
    /// Each frame is compressed on its own, so that all cores can take part.
    fn encode(
        &self,
        animation: &Animation,
        seconds: f64,
        palette: Option<&IndexedPalette>,
        output: &mut Output<impl Write + Send>,
    ) -> Result<()> {
        let (count, opaque, name) = (animation.timing.count(), animation.is_opaque(), &output.name);
        let failed = |cause| match cause {
            png::EncodingError::IoError(cause) => Error::write(name, cause),
            other => Error::write(name, io::Error::other(other)),
        };
        let encoder = match palette {
            Some(palette) => indexed(&mut output.writer, animation.size(), palette),
            None => encoder(&mut output.writer, animation.size(), opaque),
        };
        let mut writer = encoder.write_header().map_err(failed)?;
        let mut put = |kind: ChunkType, parts: &[&[u8]]| writer.write_chunk(kind, &parts.concat()).map_err(failed);
        put(chunk::acTL, &[&count.to_be_bytes(), &u32::from(self.plays).to_be_bytes()])?;

        // Browsers cut a delay to whole milliseconds. It is a fraction of 16-bit numbers, so over a minute needs less.
        let units_a_second = if animation.timing.fps * 60.0 < 1.0 { 100.0 } else { 1000.0 };
        let compress = |frame: &Frame, rect| match palette {
            Some(palette) => (rect, data_of(&indexed_bytes(&frame.crop(rect), palette))),
            None => (rect, image_data(frame, rect, opaque)),
        };
        animation.encode_changes(compress, |index, (rect, data)| {
            let place = [(2 * index).saturating_sub(1), rect.width, rect.height, rect.x, rect.y].map(u32::to_be_bytes);
            let delay =
                [delay(index, count, seconds * units_a_second) as u16, units_a_second as u16].map(u16::to_be_bytes);
            // The two zeros say that the frame stays, and that it replaces what is beneath it.
            put(chunk::fcTL, &[place.as_flattened(), delay.as_flattened(), &[0, 0]])?;
            if index == 0 { put(chunk::IDAT, &[&data]) } else { put(chunk::fdAT, &[&(2 * index).to_be_bytes(), &data]) }
        })?;
        writer.finish().map_err(failed)
    }
}
