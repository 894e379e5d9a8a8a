//! One frame of a GIF: its rectangle, its palette and its codes.

use gif::DisposalMethod;

use super::loss::Loss;
use super::lossy::PixelCoder;
use super::nearest::Rgb;
use super::palette::{Fit, Palette};
use super::row::{Pictures, Row};
use super::survey::Survey;
use crate::math::simd::vectorized;
use crate::picture::{Frame, Rect};

/// Leaving fewer unchanged pixels of flat colours transparent tends to break up more strings than it saves.
const LEAST_CLEAR_RUN: usize = 256;
/// Pixel art that changes only here and there does better with this, so an exact palette tries both.
const SHORT_CLEAR_RUN: usize = 13;

pub struct FrameCoder<'a> {
    pub shared: &'a Palette,
    pub loss: Loss,
    /// The picture with nothing in it, if the animation is opaque.
    pub empty: Option<&'a Frame>,
}

/// The index after a palette's colours, if there is one.
fn clear_index(colors: &[Rgb]) -> Option<u8> {
    colors.len().try_into().ok()
}

pub fn table(colors: &[Rgb]) -> Vec<u8> {
    colors.iter().chain(clear_index(colors).map(|_| &colors[0])).flatten().copied().collect()
}

impl FrameCoder<'_> {
    pub fn encode(&self, before: Option<&Frame>, frame: &Frame, after: Option<&Frame>) -> gif::Frame<'static> {
        // A transparent frame is cleared away when its time is up, so the next starts from nothing.
        let (is_opaque, beneath) = (self.empty.is_some(), self.empty.and(before));
        let rect = before.map_or(Rect::of_size(frame.size()), |_| frame.changes_from(beneath).unwrap_or(Rect::DOT));
        let pictures = Pictures::new(frame, beneath, self.empty.or(before), after);
        let (mut codes, fit) = self.compress(pictures, rect, None, LEAST_CLEAR_RUN);
        let own = fit.is_poor(self.shared).then(|| self.own_palette(&frame.crop(rect), fit));
        if let Some(own) = &own {
            codes = self.compress(pictures, rect, Some(own), LEAST_CLEAR_RUN).0;
        } else if self.shared.is_exact && beneath.is_some() {
            codes = std::cmp::min_by_key(codes, self.compress(pictures, rect, None, SHORT_CLEAR_RUN).0, Vec::len);
        }
        let colors = &own.as_ref().unwrap_or(self.shared).colors;
        gif::Frame {
            dispose: if is_opaque { DisposalMethod::Keep } else { DisposalMethod::Background },
            transparent: clear_index(colors).filter(|_| before.is_some() || !is_opaque),
            left: rect.x as u16,
            top: rect.y as u16,
            width: rect.width as u16,
            height: rect.height as u16,
            buffer: codes.into(),
            palette: own.is_some().then(|| table(colors)),
            ..gif::Frame::default()
        }
    }

    fn own_palette(&self, picture: &Frame, fit: Fit) -> Palette {
        let exact = self.shared.is_exact.then(|| Survey::of(picture, 1).exact(255 + usize::from(self.empty.is_some())));
        exact.flatten().map_or_else(|| self.shared.adapted(fit), Palette::exact)
    }

    fn compress(&self, pictures: Pictures, rect: Rect, own: Option<&Palette>, least_clear: usize) -> (Vec<u8>, Fit) {
        let (palette, [left, top, width, height]) =
            (own.unwrap_or(self.shared), [rect.x, rect.y, rect.width, rect.height].map(|number| number as usize));
        let pictures = if clear_index(&palette.colors).is_some() { pictures } else { pictures.with_nothing_beneath() };
        let (mut coder, mut row) = (PixelCoder::new(self.shared, own), Row::new(width, self.loss));
        // Transparent pixels are gathered over the ends of rows.
        let mut clear = 0;
        vectorized!(simd => for y in top..top + height {
            row.aim(simd, pictures, [left, y], palette);
            let mut x = 0;
            while let Some(written) = row.next_written(x, least_clear) {
                coder.add_clear(clear + written.start - x);
                (clear, x) = (0, written.end);
                coder.add(simd, row.aims(written.clone()), row.error_per_code(written));
            }
            clear += width - x;
        });
        coder.add_clear(clear);
        coder.finish()
    }
}
