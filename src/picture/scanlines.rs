//! The pixels of a PNG file, compressed for speed, a row at a time.
//!
//! The `png` crate would do the same, but it filters without wide vectors, which then takes as long as compressing.

use std::io::{self, Write};

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u8x64, u16x32};

use crate::math::simd::{channelwise, vectorized};

/// The bytes of a vector. Rows have so many zeros before them, and are padded to a multiple of it.
const STEP: usize = 64;
/// The compressor is handed about so many bytes at once, since a run of zeros ends where they do.
const BYTES_AT_ONCE: usize = 1 << 16;

pub struct Scanlines<W: Write> {
    compressor: fdeflate::Compressor<W>,
    /// Bytes for each pixel, and for each row.
    depth: usize,
    length: usize,
    row: Vec<u8>,
    above: Vec<u8>,
    filtered: Vec<u8>,
}

impl<W: Write> Scanlines<W> {
    /// Rows that are `opaque` lose their alpha.
    pub fn new(writer: W, width: u32, opaque: bool) -> io::Result<Self> {
        let depth = if opaque { 3 } else { 4 };
        let length = depth * width as usize;
        let row = vec![0; STEP + length.next_multiple_of(STEP)];
        let filtered = Vec::with_capacity(BYTES_AT_ONCE + row.len());
        Ok(Self { compressor: fdeflate::Compressor::new(writer)?, depth, length, above: row.clone(), row, filtered })
    }

    pub fn push(&mut self, pixels: &[[u8; 4]]) -> io::Result<()> {
        std::mem::swap(&mut self.row, &mut self.above);
        let row = &mut self.row[STEP..][..self.length];
        if self.depth == 3 {
            drop_alpha(pixels, row.as_chunks_mut().0)
        } else {
            row.copy_from_slice(pixels.as_flattened())
        }
        vectorized!(simd => self.filter(simd));
        if self.filtered.len() >= BYTES_AT_ONCE {
            self.compressor.write_data(&self.filtered)?;
            self.filtered.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.compressor.write_data(&self.filtered)?;
        self.compressor.finish()
    }

    /// Takes the filter that leaves the smallest numbers.
    #[inline(always)]
    fn filter<S: Simd>(&mut self, simd: S) {
        let [own, left] = [0, self.depth].map(|back| self.row[STEP - back..].as_chunks::<STEP>().0);
        let [up, corner] = [0, self.depth].map(|back| self.above[STEP - back..].as_chunks::<STEP>().0);
        let vectors =
            || own.iter().zip(left).zip(up).zip(corner).map(|(((own, left), up), corner)| [own, left, up, corner]);
        let mut costs = [i32x16::splat(simd, 0); 4];
        for bytes in vectors() {
            let left_over = residuals(channelwise!(nth => u8x64::load_array_ref(simd, bytes[nth])));
            costs = channelwise!(filter => costs[filter] + magnitudes(left_over[filter]));
        }
        let costs = channelwise!(filter => costs[filter].reduce_sum());
        let best = (0..4).rev().min_by_key(|&filter| costs[filter]).unwrap_or_default();
        let end = self.filtered.len() + 1 + self.length;
        self.filtered.push(1 + best as u8);
        for bytes in vectors() {
            self.filtered
                .extend(residuals(channelwise!(nth => u8x64::load_array_ref(simd, bytes[nth])))[best].to_array());
        }
        self.filtered.truncate(end);
    }
}

/// What the filters Sub, Up, Average and Paeth leave of some bytes.
#[inline(always)]
fn residuals<S: Simd>([own, left, up, corner]: [u8x64<S>; 4]) -> [u8x64<S>; 4] {
    let mean = (left & up) + ((left ^ up) >> 1);
    let (to_left, to_up) = (up.max(corner) - up.min(corner), left.max(corner) - left.min(corner));
    // The corner can be nearest only if it lies between the other two.
    let is_outside = left.simd_lt(corner) ^ corner.simd_lt(up);
    let to_corner = is_outside.select(u8x64::splat(own.simd, u8::MAX), to_left.max(to_up) - to_left.min(to_up));
    let paeth = to_left.simd_le(to_up.min(to_corner)).select(left, to_up.simd_le(to_corner).select(up, corner));
    [own - left, own - up, own - mean, own - paeth]
}

/// The sums of each four, taken as signed and then without their signs.
#[inline(always)]
fn magnitudes<S: Simd>(bytes: u8x64<S>) -> i32x16<S> {
    let pairs: u16x32<S> = bytes.min(u8x64::splat(bytes.simd, 0) - bytes).bitcast();
    ((pairs & 0xFF) + (pairs >> 8)).bitcast::<i16x32<S>>().pairwise_dot_product(i16x32::splat(bytes.simd, 1))
}

pub fn drop_alpha(pixels: &[[u8; 4]], opaque: &mut [[u8; 3]]) {
    vectorized!(_ => for (&[r, g, b, _], opaque) in pixels.iter().zip(opaque) {
        *opaque = [r, g, b];
    });
}

#[cfg(test)]
mod tests {
    use crate::picture::Frame;

    /// Each kind of picture suits another filter, and the widths lie round whole vectors.
    #[test]
    fn a_decoder_reads_back_every_filter() {
        let mut random = fastrand::Rng::with_seed(1);
        let kinds: [fn(usize, usize, u8) -> usize; 5] = [
            |x, y, _| x * 3 + y * y * 41,
            |x, y, _| x * x * 41 + y,
            |x, y, noise| x + y + usize::from(noise % 8),
            |x, y, _| x / 3 * (y / 2) * 29,
            |_, _, noise| noise.into(),
        ];
        for (width, kind, opaque) in [1, 15, 16, 17, 21, 22, 700]
            .into_iter()
            .flat_map(|width| kinds.into_iter().flat_map(move |kind| [(width, kind, true), (width, kind, false)]))
        {
            let mut frame = Frame::filled([width as u32, 40], [255; 4]);
            for (nth, pixel) in frame.pixels.iter_mut().enumerate() {
                for (channel, value) in pixel.iter_mut().enumerate().take(if opaque { 3 } else { 4 }) {
                    *value = (kind(nth % width, nth / width, random.u8(..)) + 70 * channel) as u8;
                }
            }
            assert_eq!(image::load_from_memory(&frame.to_png()).unwrap().into_rgba8().as_raw(), frame.bytes());
        }
    }
}
