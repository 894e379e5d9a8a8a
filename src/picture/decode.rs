//! Image files as their makers meant them: upright, whole, with straight alpha, and with every frame.

use std::io::Cursor;
use std::sync::Arc;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::{LoopCount, Orientation};
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits, RgbaImage};

use crate::limits;

/// What browsers show a frame for when its delay is too short to be meant.
const DEFAULT_DELAY: f32 = 0.1;

pub struct ImageFile {
    /// Each with the seconds that it shows for. They are decoded as they are taken.
    pub frames: Box<dyn Iterator<Item = Result<(RgbaImage, f32), String>>>,
    pub loops: bool,
}

/// The first frame of an image file, for a texture.
pub fn still(bytes: &[u8]) -> Result<RgbaImage, String> {
    let first = open(bytes.into(), limits::TEXTURE_SIDE)?.frames.next().ok_or("it has no frames")?;
    first.map(|(image, _)| image)
}

/// Goes by the file's content, whatever its name says. Errors name the cause.
pub fn open(bytes: Arc<[u8]>, longest_side: u32) -> Result<ImageFile, String> {
    // TGA is the one format that has no signature.
    let format = image::guess_format(&bytes).unwrap_or(ImageFormat::Tga);
    let explain = move |error: image::ImageError| match format {
        ImageFormat::Tga => "it is not a whole PNG, JPEG, WebP, GIF, BMP, TIFF or TGA image".to_owned(),
        _ => error.to_string(),
    };
    let mut decoder = ImageReader::with_format(Cursor::new(&bytes), format).into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > longest_side || width.min(height) == 0 {
        return Err(format!("at {width}x{height} it is outside the limit of 1 to {longest_side} pixels a side"));
    }
    if format == ImageFormat::Jpeg && !is_whole_jpeg(&bytes) {
        return Err("the JPEG is cut short".into());
    }
    Limits::default().reserve(decoder.total_bytes()).map_err(explain)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let upright = move |mut image: DynamicImage| {
        image.apply_orientation(orientation);
        image.into_rgba8()
    };

    let Some((frames, loops)) = animation(&bytes, format).map_err(explain)? else {
        let mut image = upright(DynamicImage::from_decoder(decoder).map_err(explain)?);
        if is_premultiplied(&bytes, format) {
            image.pixels_mut().for_each(|pixel| pixel.0 = straightened(pixel.0));
        }
        return Ok(ImageFile { frames: Box::new(std::iter::once(Ok((image, DEFAULT_DELAY)))), loops: false });
    };
    let least_delay = if format == ImageFormat::Gif { 0.015 } else { 1e-4 };
    let timed = move |frame: image::Frame| {
        let seconds = std::time::Duration::from(frame.delay()).as_secs_f32();
        (upright(frame.into_buffer().into()), if seconds < least_delay { DEFAULT_DELAY } else { seconds })
    };
    Ok(ImageFile { frames: Box::new(frames.map(move |frame| frame.map(timed).map_err(explain))), loops })
}

/// The frames of an animated file, and whether it repeats without end.
fn animation(bytes: &Arc<[u8]>, format: ImageFormat) -> ImageResult<Option<(image::Frames<'static>, bool)>> {
    fn play(decoder: impl AnimationDecoder<'static>) -> Option<(image::Frames<'static>, bool)> {
        let loops = matches!(decoder.loop_count(), LoopCount::Infinite);
        Some((decoder.into_frames(), loops))
    }
    let reader = || Cursor::new(bytes.clone());
    Ok(match format {
        ImageFormat::Gif => {
            let mut decoder = GifDecoder::new(reader())?;
            decoder.set_limits(Limits::default())?;
            play(decoder)
        }
        ImageFormat::Png if PngDecoder::new(reader())?.is_apng()? => play(PngDecoder::new(reader())?.apng()?),
        ImageFormat::WebP if WebPDecoder::new(reader())?.has_animation() => play(WebPDecoder::new(reader())?),
        _ => None,
    })
}

/// The decoder fills what is missing with grey, and says nothing.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    // A header may hold a thumbnail with an end of its own.
    let mut rest = &bytes[2..];
    while let [0xFF, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xFF { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}

fn is_premultiplied(bytes: &[u8], format: ImageFormat) -> bool {
    match format {
        ImageFormat::Tiff => {
            const ASSOCIATED_ALPHA: u16 = 1;
            let extra_samples = tiff::decoder::Decoder::new(Cursor::new(bytes))
                .and_then(|mut decoder| decoder.get_tag_u16_vec(tiff::tags::Tag::ExtraSamples));
            extra_samples.is_ok_and(|samples| samples.first() == Some(&ASSOCIATED_ALPHA))
        }
        ImageFormat::Tga => {
            // The footer points at the extension area, whose last byte says what alpha means.
            const ALPHA_TYPE_PLACE: usize = 494;
            const PREMULTIPLIED: u8 = 4;
            let footer = bytes.strip_suffix(b"TRUEVISION-XFILE.\0").and_then(<[u8]>::last_chunk::<8>);
            let area = footer.map_or(0, |&[a, b, c, d, ..]| u32::from_le_bytes([a, b, c, d]) as usize);
            area > 0 && bytes.get(area + ALPHA_TYPE_PLACE) == Some(&PREMULTIPLIED)
        }
        _ => false,
    }
}

pub fn straightened([r, g, b, alpha]: [u8; 4]) -> [u8; 4] {
    let cover = u32::from(alpha).max(1);
    let [r, g, b] = [r, g, b].map(|channel| ((u32::from(channel) * 255 + cover / 2) / cover).min(255) as u8);
    [r, g, b, alpha]
}
