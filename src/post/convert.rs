//! Premultiplied light to 8-bit pixels.

use std::ops::Range;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::planes::centres;
use crate::math::color::solidity;
use crate::math::simd::{Colors, LANES, Lanes, channelwise, load, rows_of, saturate, splat, vectorized};
use crate::math::vectors::Vectors;
use crate::raster::{Background, Band, Blocks, SQUARE, TILE_HEIGHT, runs};
use crate::scene::{Paint, Scene, Step};

/// What an output wants of a finished picture.
#[derive(Clone, Copy)]
pub struct OutputMode {
    pub has_backdrop: bool,
    pub premultiplied: bool,
}

impl OutputMode {
    pub const PREVIEW: Self = Self { has_backdrop: true, premultiplied: false };
    pub const SHEET: Self = Self { has_backdrop: false, premultiplied: false };

    pub fn backdrop(self, scene: &Scene) -> Option<&Paint> {
        scene.backdrop().filter(|_| self.has_backdrop)
    }

    pub fn is_opaque(self, scene: &Scene) -> bool {
        let has_opaque_background = scene.background.as_ref().is_some_and(Paint::is_opaque);
        self.backdrop(scene).is_some_and(Paint::is_opaque)
            || (has_opaque_background && !scene.post.iter().any(Step::changes_alpha))
    }

    /// The backdrop that a conversion has to add. Black needs none, since dropping the alpha does the same.
    pub fn visible_backdrop(self, scene: &Scene) -> Option<&Paint> {
        self.backdrop(scene).filter(|paint| !matches!(paint, Paint::Flat([0.0, 0.0, 0.0, 1.0])))
    }

    /// `backdrop` is the scene's, at the frame's instant.
    pub fn conversion<'a>(self, scene: &Scene, backdrop: &'a Paint) -> Conversion<'a> {
        let alpha = match (self.is_opaque(scene), self.premultiplied) {
            (true, _) => Alpha::Opaque,
            (false, true) => Alpha::Premultiplied,
            (false, false) => Alpha::Straight,
        };
        Conversion {
            alpha,
            backdrop: self.visible_backdrop(scene).map(|_| Background { paint: backdrop, scale: scene.scale }),
        }
    }
}

/// How a finished picture becomes bytes.
#[derive(Clone, Copy)]
pub struct Conversion<'a> {
    pub alpha: Alpha,
    /// What goes beneath it.
    pub backdrop: Option<Background<'a>>,
}

impl Conversion<'_> {
    /// For the pixels with these `centres`. Each lane holds the four bytes of one.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, mut colors: Colors<S>, centres: Vectors<S>) -> Lanes<S> {
        if let Some(backdrop) = &self.backdrop {
            let (beneath, uncovered) = (backdrop.at(centres), 1.0 - colors[3]);
            colors = channelwise!(c => saturate(colors[c] + beneath[c] * uncovered));
        }
        self.alpha.export(colors)
    }

    #[inline(always)]
    fn of_row<S: Simd>(&self, simd: S, (row, left): (&[f32], usize), y: usize, pixels: &mut [[u8; 4]]) {
        let [r, g, b, a] = channelwise!(c => row[c * (row.len() / 4) + left..].as_chunks().0);
        for (nth, ((((pixels, r), g), b), a)) in pixels.chunks_mut(LANES).zip(r).zip(g).zip(b).zip(a).enumerate() {
            let colors = channelwise!(c => load(simd, [r, g, b, a][c]));
            store(self.apply(colors, centres(simd, nth * LANES, y)), pixels);
        }
    }
}

/// How a frame's bytes hold alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// It is known to be 255 everywhere.
    Opaque,
    Straight,
    Premultiplied,
}

impl Alpha {
    /// Each lane holds the four bytes of a pixel.
    #[inline(always)]
    fn export<S: Simd>(self, colors: Colors<S>) -> Lanes<S> {
        let simd = colors[0].simd;
        let colors = match self {
            Self::Opaque => [colors[0], colors[1], colors[2], splat(simd, 1.0)],
            Self::Premultiplied => colors,
            Self::Straight => {
                let alpha = solidity(colors);
                let straighten = (alpha * 255.0).simd_ge(0.5).select(1.0 / alpha.max(1e-9), splat(simd, 0.0));
                channelwise!(c => if c == 3 { alpha } else { colors[c] * straighten })
            }
        };
        let [r, g, b, a] = channelwise!(c => (saturate(colors[c]) * 255.0 + 0.5).to_int::<i32x16<S>>());
        (r | (g << 8) | (b << 16) | (a << 24)).bitcast()
    }
}

/// Writes `row` from `left` on, which is row `y` of the canvas, to `pixels`: once for each of the `conversions`.
pub fn convert_row((row, left): (&[f32], usize), y: usize, conversions: &[Conversion], pixels: &mut [[u8; 4]]) {
    let width = pixels.len() / conversions.len();
    for (&conversion, pixels) in conversions.iter().zip(pixels.chunks_mut(width)) {
        // With no paint to evaluate, the loop keeps its pixels in registers.
        if conversion.backdrop.is_none() {
            vectorized!(simd => Conversion { backdrop: None, ..conversion }.of_row(simd, (row, left), y, pixels));
        } else {
            vectorized!(simd => conversion.of_row(simd, (row, left), y, pixels));
        }
    }
}

/// Writes what [`Conversion::apply`] made to the start of `pixels`, as far as they go.
#[inline(always)]
fn store<S: Simd>(exported: Lanes<S>, pixels: &mut [[u8; 4]]) {
    let bytes: [[u8; 4]; LANES] = bytemuck::cast(exported.bitcast::<i32x16<S>>().to_array().map(i32::to_le));
    match pixels.first_chunk_mut() {
        Some(whole) => *whole = bytes,
        None => store_part(bytes, pixels),
    }
}

/// Inlined, it would turn every store into a call to `memcpy`.
#[inline(never)]
fn store_part(bytes: [[u8; 4]; LANES], pixels: &mut [[u8; 4]]) {
    pixels.copy_from_slice(&bytes[..pixels.len()]);
}

/// Rows of a finished frame, for a picture that needs no post step.
pub struct ByteBand<'a> {
    pub pixels: &'a mut [[u8; 4]],
    /// Of the picture. A row holds that many pixels for each conversion.
    pub width: usize,
    pub top: usize,
    pub conversions: &'a [Conversion<'a>],
}

impl ByteBand<'_> {
    /// The pixels of row `y` in these `columns` of the `view`th conversion, unless that lies beyond the picture.
    #[inline(always)]
    fn row(&mut self, view: usize, y: usize, columns: Range<usize>) -> Option<&mut [[u8; 4]]> {
        let start = (y * self.conversions.len() + view) * self.width;
        self.pixels.get_mut(start + columns.start..start + columns.end)
    }

    #[inline(always)]
    fn convert<S: Simd>(
        &mut self,
        simd: S,
        view: usize,
        conversion: Conversion,
        columns: Range<usize>,
        blocks: &Blocks,
    ) {
        for ([x, y], run) in runs(blocks, columns.len()) {
            let bytes = channelwise!(block => {
                let corner = Vec2::new((columns.start + x + 4 * block) as f32, (self.top + y) as f32) + 0.5;
                conversion.apply(run[block].load(simd), SQUARE.load(simd) + Vectors::splat(simd, corner))
            });
            let rows = rows_of(bytes);
            channelwise!(below => if let Some(pixels) = self.row(view, y + below, columns.start + x..columns.end) {
                store(rows[below], pixels);
            });
        }
    }
}

impl Band for ByteBand<'_> {
    fn put(&mut self, columns: Range<usize>, blocks: &Blocks) {
        for (view, &conversion) in self.conversions.iter().enumerate() {
            // With no paint to evaluate, the loop keeps its pixels in registers.
            if conversion.backdrop.is_none() {
                vectorized!(simd => self.convert(simd, view, Conversion { backdrop: None, ..conversion }, columns.clone(), blocks));
            } else {
                vectorized!(simd => self.convert(simd, view, conversion, columns.clone(), blocks));
            }
        }
    }

    fn put_empty(&mut self, columns: Range<usize>, background: &Background) -> bool {
        let Paint::Flat(color) = background.paint else { return false };
        if !self
            .conversions
            .iter()
            .flat_map(|conversion| conversion.backdrop)
            .all(|backdrop| matches!(backdrop.paint, Paint::Flat(_)))
        {
            return false;
        }
        for (view, conversion) in self.conversions.iter().enumerate() {
            vectorized!(simd => {
                let mut pixel = [[0; 4]; LANES];
                store(conversion.apply(channelwise!(c => splat(simd, color[c])), SQUARE.load(simd)), &mut pixel);
                (0..TILE_HEIGHT).for_each(|y| self.row(view, y, columns.clone()).unwrap_or_default().fill(pixel[0]));
            });
        }
        true
    }
}
