//! A bitmap with the smaller copies that let it shrink without shimmer.
//!
//! Each axis has its own ladder of sizes, so a stretched spark stays sharp along its length. The rungs are
//! close enough that one sample serves where mipmaps need two. A copy is made when it is first drawn.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec2;

use crate::picture::Bitmap;

/// Copies are shrunk from every sixth rung, about four times their size, so that errors do not pile up.
const SOURCE_RUNGS: usize = 6;

/// A sparse ladder has only every third rung, so each is about half the one before.
const SPARSE_RUNGS: usize = 3;
/// Footprints are up to four times the size of their bitmap, and only make sampling faster. Once all of them together
/// take this much, further levels do without.
const MOST_FOOTPRINT_BYTES: usize = 128 << 20;
static FOOTPRINT_BYTES: AtomicUsize = AtomicUsize::new(0);
/// Any 16-bit index finds a whole texel among this many numbers.
pub const WINDOW: usize = (1 << 16) + 3;

pub struct Texture {
    pub bitmap: Bitmap,
    /// Magnified texels stay squares rather than blur.
    pub crisp: bool,
    /// Every texel is white, so alpha says it all.
    pub white: bool,
    /// How far from the centre anything shows, where the middle of a side is 1.
    pub reach: f32,
    ladders: [Vec<u32>; 2],
    shrunk: Vec<OnceLock<Box<Bitmap>>>,
    footprints: Vec<OnceLock<Footprints>>,
}

/// One size of a texture.
pub struct Level<'a> {
    pub bitmap: &'a Bitmap,
    /// The same laid out so that one load fetches all that a bilinear sample needs, or else empty.
    ///
    /// For each texel, a number for each channel, or for alpha alone if the texture is white: its value, and its
    /// neighbours' below, right and diagonal, a byte apiece. Padded to a [`WINDOW`] if 16 bits reach them all, unless
    /// that would waste much.
    pub footprints: &'a [u32],
}

struct Footprints(Box<[u32]>);

impl Texture {
    pub fn new(bitmap: Bitmap, crisp: bool) -> Self {
        let ladder =
            |side: u32| std::iter::successors(Some(side), |&side| (side > 1).then(|| side * 4 / 5)).collect::<Vec<_>>();
        let ladders = [ladder(bitmap.width), ladder(bitmap.height)];
        let count = ladders[0].len() * ladders[1].len();
        Self {
            white: bitmap.texels.iter().all(|&[r, g, b, a]| [r, g, b] == [a; 3]),
            reach: reach(&bitmap),
            shrunk: (0..count).map(|_| OnceLock::new()).collect(),
            footprints: (0..count).map(|_| OnceLock::new()).collect(),
            bitmap,
            crisp,
            ladders,
        }
    }

    /// The largest copy whose texels are at least a pixel wide when the texture is drawn at `size`.
    /// On a `sparse` ladder, it is the nearest to that.
    #[inline]
    pub fn level(&self, size: Vec2, sparse: bool) -> Level<'_> {
        let rung = |ladder: &[u32], drawn: f32| {
            let drawn = (drawn + 0.01) as u32;
            let rung = if drawn >= ladder[0] { 0 } else { ladder.partition_point(|&side| side > drawn) };
            if sparse { (rung + 1) / SPARSE_RUNGS * SPARSE_RUNGS } else { rung }.min(ladder.len() - 1)
        };
        let rungs = [rung(&self.ladders[0], size.x), rung(&self.ladders[1], size.y)];
        let bitmap = self.shrunk(rungs);
        Level {
            bitmap,
            footprints: &self.footprints[self.index(rungs)].get_or_init(|| Footprints::new(bitmap, self.white)).0,
        }
    }

    fn index(&self, [x, y]: [usize; 2]) -> usize {
        y * self.ladders[0].len() + x
    }

    #[inline]
    fn shrunk(&self, rungs: [usize; 2]) -> &Bitmap {
        if rungs == [0, 0] {
            return &self.bitmap;
        }
        self.shrunk[self.index(rungs)].get_or_init(|| {
            let source =
                self.shrunk(rungs.map(|rung| rung.saturating_sub(SOURCE_RUNGS - 2) / SOURCE_RUNGS * SOURCE_RUNGS));
            Box::new(source.shrink(self.ladders[0][rungs[0]], self.ladders[1][rungs[1]]))
        })
    }
}

fn reach(bitmap: &Bitmap) -> f32 {
    let half = bitmap.size() / 2.0;
    let row_reach = |(y, row): (usize, &[[u8; 4]])| {
        let shows = |texel: &[u8; 4]| texel[3] > 0;
        let (left, right) = (row.iter().position(shows)?, row.iter().rposition(shows)?);
        let furthest =
            Vec2::new((half.x - left as f32).max(right as f32 + 1.0 - half.x), (y as f32 + 0.5 - half.y).abs() + 0.5);
        // Bilinear filtering spreads a texel by half its width.
        Some(((furthest + 0.5) / half).length())
    };
    bitmap.rows().enumerate().filter_map(row_reach).fold(0.0, f32::max)
}

impl Bitmap {
    /// One channel of the texel with this `index` and of its neighbours, as [`Level::footprints`] has it.
    #[inline(always)]
    pub fn footprint(&self, index: usize, is_last_column: bool, channel: usize) -> u32 {
        let below = Some(index + self.width as usize).filter(|&below| below < self.texels.len()).unwrap_or(index);
        let right = usize::from(!is_last_column);
        u32::from_le_bytes([index, below, index + right, below + right].map(|texel| self.texels[texel][channel]))
    }
}

impl Footprints {
    fn new(bitmap: &Bitmap, white: bool) -> Self {
        let (width, channels) = (bitmap.width as usize, if white { 1 } else { 4 });
        let length = channels * bitmap.texels.len();
        let padded = if (WINDOW / 16..=1 << 16).contains(&length) { WINDOW } else { length };
        let reserve =
            |bytes: usize| Some(bytes + padded * size_of::<u32>()).filter(|&bytes| bytes <= MOST_FOOTPRINT_BYTES);
        if FOOTPRINT_BYTES.fetch_update(Ordering::Relaxed, Ordering::Relaxed, reserve).is_err() {
            return Self(Box::default());
        }
        let mut footprints = vec![0; padded];
        for (y, row) in footprints[..length].chunks_mut(channels * width).enumerate() {
            for (x, footprints) in row.chunks_mut(channels).enumerate() {
                for (footprint, channel) in footprints.iter_mut().zip(4 - channels..) {
                    *footprint = bitmap.footprint(y * width + x, x + 1 == width, channel);
                }
            }
        }
        Self(footprints.into())
    }
}

impl Drop for Footprints {
    fn drop(&mut self) {
        FOOTPRINT_BYTES.fetch_sub(size_of_val(&*self.0), Ordering::Relaxed);
    }
}
