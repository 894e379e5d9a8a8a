//! A finished picture.

use super::rect::Rect;

/// A picture in 8-bit sRGB with straight alpha.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Frame {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Frame {
    pub(crate) fn filled([width, height]: [u32; 2], color: [u8; 4]) -> Self {
        Self { width, height, pixels: vec![color; width as usize * height as usize] }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Red, green, blue and alpha of each pixel, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The same as [`Self::pixels`], as one run of bytes.
    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// Red, green, blue and alpha.
    ///
    /// # Panics
    ///
    /// If the pixel lies outside the frame.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.row(y)[x as usize]
    }

    pub(crate) fn row(&self, y: u32) -> &[[u8; 4]] {
        &self.pixels[y as usize * self.width as usize..][..self.width as usize]
    }

    pub(crate) fn rows_in(&self, rect: Rect) -> impl Iterator<Item = &[[u8; 4]]> {
        (rect.y..rect.y + rect.height).map(move |y| &self.row(y)[rect.x as usize..][..rect.width as usize])
    }

    pub(crate) fn crop(&self, rect: Rect) -> Self {
        Self { width: rect.width, height: rect.height, pixels: self.rows_in(rect).collect::<Vec<_>>().concat() }
    }

    pub(crate) fn fill(&mut self, rect: Rect, color: [u8; 4]) {
        let rows = self.pixels.chunks_mut(self.width as usize).skip(rect.y as usize).take(rect.height as usize);
        rows.for_each(|row| row[rect.x as usize..][..rect.width as usize].fill(color));
    }

    pub(crate) fn paste(&mut self, other: &Self, [x, y]: [u32; 2]) {
        let rows = self.pixels.chunks_mut(self.width as usize).skip(y as usize);
        for (row, pixels) in rows.zip(other.pixels.chunks(other.width as usize)) {
            row[x as usize..][..pixels.len()].copy_from_slice(pixels);
        }
    }

    /// Gives it this size, with whatever pixels.
    pub(crate) fn resize(&mut self, [width, height]: [u32; 2]) {
        (self.width, self.height) = (width, height);
        self.pixels.resize(width as usize * height as usize, [0; 4]);
    }

    /// Writes each pixel to `large` as a square of `side`.
    pub(crate) fn enlarge_into(&self, side: u32, large: &mut [[u8; 4]]) {
        let (width, side) = (self.width as usize, side as usize);
        for (row, band) in self.pixels.chunks(width).zip(large.chunks_mut(width * side * side)) {
            let (first, others) = band.split_at_mut(width * side);
            first.chunks_mut(side).zip(row).for_each(|(run, pixel)| run.fill(*pixel));
            others.chunks_mut(width * side).for_each(|other| other.copy_from_slice(first));
        }
    }

    /// The box round the pixels that differ from those of `other`, or from transparency.
    pub(crate) fn changes_from(&self, other: Option<&Self>) -> Option<Rect> {
        let blank = vec![[0; 4]; if other.is_none() { self.width as usize } else { 0 }];
        let rows = |y| (self.row(y), other.map_or(&blank[..], |other| other.row(y)));
        let differs = |&y: &u32| rows(y).0.as_flattened() != rows(y).1.as_flattened();
        let (top, bottom) = ((0..self.height).find(differs)?, (0..self.height).rfind(differs)?);
        // What lies between the sides that have been found so far need not be looked at.
        let (mut left, mut right) = (self.width as usize, 0);
        for (new, old) in (top..=bottom).map(rows) {
            if new[..left].as_flattened() != old[..left].as_flattened() {
                left = common_length(new, old);
            }
            if new[right..].as_flattened() != old[right..].as_flattened() {
                right = new.len() - common_end(new, old);
            }
        }
        Some(Rect { x: left as u32, y: top, width: (right - left) as u32, height: bottom + 1 - top })
    }
}

/// Pixels that are compared at once.
const CHUNK: usize = 16;

#[inline(always)]
fn are_same(a: &[[u8; 4]; CHUNK], b: &[[u8; 4]; CHUNK]) -> bool {
    a.iter().zip(b).fold(0, |differences, (a, b)| differences | (u32::from_ne_bytes(*a) ^ u32::from_ne_bytes(*b))) == 0
}

/// How many pixels two rows have in common at their start.
#[inline]
pub fn common_length(a: &[[u8; 4]], b: &[[u8; 4]]) -> usize {
    let skipped = CHUNK * a.as_chunks().0.iter().zip(b.as_chunks().0).take_while(|(a, b)| are_same(a, b)).count();
    skipped + a[skipped..].iter().zip(&b[skipped..]).take_while(|(a, b)| a == b).count()
}

/// The same at their end.
fn common_end(a: &[[u8; 4]], b: &[[u8; 4]]) -> usize {
    let chunks = a.as_rchunks().1.iter().rev().zip(b.as_rchunks().1.iter().rev());
    let skipped = CHUNK * chunks.take_while(|(a, b)| are_same(a, b)).count();
    skipped + a.iter().zip(b).rev().skip(skipped).take_while(|(a, b)| a == b).count()
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Frame({}x{}, digest {:016x})", self.width, self.height, twox_hash::XxHash3_64::oneshot(self.bytes()))
    }
}
