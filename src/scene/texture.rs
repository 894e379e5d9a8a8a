//! A bitmap with the smaller copies that let it shrink without shimmer.
//!
//! Each axis has its own ladder of sizes, so a stretched spark stays sharp along its length. The rungs are
//! close enough that one sample serves where mipmaps need two. A copy is made when it is first drawn.

use std::sync::OnceLock;

use glam::Vec2;

use super::Bitmap;

/// Copies are shrunk from every sixth rung, about four times their size, so that errors do not pile up.
const SOURCE_RUNGS: usize = 6;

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
    levels: Vec<OnceLock<Box<Level>>>,
}

/// One size of a texture, laid out so that one load fetches all that a bilinear sample needs.
pub struct Level {
    pub size: Vec2,
    /// For each texel, a number for each channel, or for alpha alone if the texture is white: its value, and its
    /// neighbours' below, right and diagonal, a byte apiece. Padded to a [`WINDOW`], unless that would waste much.
    pub squares: Vec<u32>,
}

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
            levels: (0..count).map(|_| OnceLock::new()).collect(),
            bitmap,
            crisp,
            ladders,
        }
    }

    /// The largest copy whose texels are at least a pixel wide when the texture is drawn at `size`.
    #[inline]
    pub fn level(&self, size: Vec2) -> &Level {
        let rung = |ladder: &[u32], drawn: f32| {
            let drawn = (drawn + 0.01) as u32;
            if drawn >= ladder[0] { 0 } else { ladder.partition_point(|&side| side > drawn).min(ladder.len() - 1) }
        };
        let rungs = [rung(&self.ladders[0], size.x), rung(&self.ladders[1], size.y)];
        self.levels[self.index(rungs)].get_or_init(|| Box::new(Level::new(self.shrunk(rungs), self.white)))
    }

    fn index(&self, [x, y]: [usize; 2]) -> usize {
        y * self.ladders[0].len() + x
    }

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

impl Level {
    fn new(bitmap: &Bitmap, white: bool) -> Self {
        let last = bitmap.width as usize - 1;
        let channels = if white { 1 } else { 4 };
        let length = channels * bitmap.texels.len();
        let mut squares = vec![0; if length >= WINDOW / 16 { length.max(WINDOW) } else { length }];
        let rows = bitmap.rows().zip(bitmap.rows().skip(1).chain(bitmap.rows().next_back()));
        for (squares, (row, below)) in squares.chunks_mut(channels * (last + 1)).zip(rows) {
            for (x, squares) in squares.chunks_mut(channels).enumerate() {
                let right = last.min(x + 1);
                for (square, c) in squares.iter_mut().zip(4 - channels..) {
                    *square = u32::from_le_bytes([row[x][c], below[x][c], row[right][c], below[right][c]]);
                }
            }
        }
        Self { size: bitmap.size(), squares }
    }
}
