//! A coarse picture of a frame, which tells where a frame has changed though its pixels are not stored.
//!
//! The frame is cut into a square grid of cells. Each has its mean colour, and a byte of a digest of its pixels.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use twox_hash::XxHash3_64;

use super::compare::Tolerance;
use super::views::Views;
use crate::picture::{Frame, Rect};

/// The numbers of cells along a side that a sketch may have. Each grid's cells are four of the one before.
pub const GRIDS: [u32; 6] = [32, 16, 8, 4, 2, 1];
/// In the sketches of all a golden's frames.
const MOST_CELLS: u64 = 1 << 22;
/// Red, green and blue lose this many low bits, which would not compress.
const DROPPED_BITS: u32 = 3;

/// Premultiplied red, green, blue and alpha, and the digest.
type Cell = [u8; 5];

#[derive(Clone)]
pub struct Sketch {
    grid: u32,
    cells: Vec<Cell>,
}

/// A cell before it is rounded, so that it can still be merged with others.
#[derive(Clone, Copy, Default)]
struct Sums {
    channels: [u64; 4],
    pixels: u64,
    digest: u64,
}

impl Sums {
    fn merged(self, other: Self) -> Self {
        Self {
            channels: std::array::from_fn(|c| self.channels[c] + other.channels[c]),
            pixels: self.pixels + other.pixels,
            digest: XxHash3_64::oneshot_with_seed(self.digest, &other.digest.to_le_bytes()),
        }
    }

    fn rounded(self) -> Cell {
        let [r, g, b, a] = self.channels.map(|sum| (sum / self.pixels.max(1)) as u8);
        [r >> DROPPED_BITS, g >> DROPPED_BITS, b >> DROPPED_BITS, a, self.digest as u8]
    }
}

/// Whether so many `frames` may each have a sketch on this `grid`.
pub fn fits(grid: u32, frames: usize) -> bool {
    u64::from(grid * grid) * frames as u64 <= MOST_CELLS
}

/// The pixels of each cell, row by row. In a frame narrower than the grid, some have none.
fn cell_rects(grid: u32, [width, height]: [u32; 2]) -> impl Iterator<Item = Rect> {
    (0..grid * grid).map(move |cell| {
        let [x, right] = [0, 1].map(|next| (cell % grid + next) * width / grid);
        let [y, bottom] = [0, 1].map(|next| (cell / grid + next) * height / grid);
        Rect { x, y, width: right - x, height: bottom - y }
    })
}

impl Sketch {
    /// The sketches of `frame` on each of the [`GRIDS`].
    pub fn all(frame: &Frame, views: &Views) -> [Self; GRIDS.len()] {
        let sum = |rect: Rect| {
            let mut sums = Sums { pixels: u64::from(rect.width * rect.height), ..Sums::default() };
            for row in views.all_of(rect).flat_map(|rect| frame.rows_in(rect)) {
                sums.digest = XxHash3_64::oneshot_with_seed(sums.digest, row.as_flattened());
            }
            for pixel in frame.rows_in(views.premultiplied(rect)).flatten() {
                (0..4).for_each(|c| sums.channels[c] += u64::from(pixel[c]));
            }
            sums
        };
        let mut sums: Vec<_> = cell_rects(GRIDS[0], views.size).map(sum).collect();
        GRIDS.map(|grid| {
            if grid < GRIDS[0] {
                let (coarse, fine) = (grid as usize, 2 * grid as usize);
                let merge = |cell: usize| {
                    let first = 2 * (cell / coarse * fine + cell % coarse);
                    [1, fine, fine + 1].iter().fold(sums[first], |all, next| all.merged(sums[first + next]))
                };
                sums = (0..coarse * coarse).map(merge).collect();
            }
            Self { grid, cells: sums.iter().map(|sums| sums.rounded()).collect() }
        })
    }

    /// The sketch of `frame` that can be compared with this one.
    pub fn alike_of(&self, frame: &Frame, views: &Views) -> Self {
        Self::all(frame, views).into_iter().find(|sketch| sketch.grid == self.grid).expect("it has one of the grids")
    }

    /// Where it differs from `other`, in a frame of this `size`.
    pub fn changes_from(&self, other: &Self, size: [u32; 2]) -> Vec<Rect> {
        let cells = self.cells.iter().zip(&other.cells).zip(cell_rects(self.grid, size));
        cells.filter(|((own, other), _)| own != other).map(|(_, rect)| rect).collect()
    }

    /// Whether the mean alphas prove that more pixels differ than `tolerance` allows.
    pub fn alpha_exceeds(&self, other: &Self, size: [u32; 2], tolerance: Tolerance) -> bool {
        let cells = self.cells.iter().zip(&other.cells).zip(cell_rects(self.grid, size));
        let fewest_pixels = cells.map(|((own, other), rect)| {
            // Rounding accounts for one level.
            let excess = own[3].abs_diff(other[3]).saturating_sub(tolerance.levels).saturating_sub(1);
            f64::from(excess) / 255.0 * f64::from(rect.width * rect.height)
        });
        fewest_pixels.sum::<f64>() > tolerance.share * f64::from(size[0] * size[1])
    }

    pub fn picture(&self, size: [u32; 2]) -> Frame {
        let mut picture = Frame::filled(size, [0; 4]);
        for (&[r, g, b, alpha, _], rect) in self.cells.iter().zip(cell_rects(self.grid, size)) {
            let color = [r, g, b].map(|channel| u32::from(channel) * 255 / (255 >> DROPPED_BITS));
            let alpha = color.into_iter().fold(u32::from(alpha), u32::max);
            let [r, g, b] = color.map(|channel| (channel * 255 / alpha.max(1)) as u8);
            picture.fill(rect, [r, g, b, alpha as u8]);
        }
        picture
    }
}

/// Each sketch's reds, then its greens and so on, since those are alike.
pub fn compress(sketches: &[Sketch]) -> Vec<u8> {
    let plane = |sketch: &Sketch, part: usize| sketch.cells.iter().map(|cell| cell[part]).collect::<Vec<_>>();
    let planes = sketches.iter().flat_map(|sketch| (0..size_of::<Cell>()).flat_map(|part| plane(sketch, part)));
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&planes.collect::<Vec<_>>()).and_then(|()| encoder.finish()).expect("memory takes any write")
}

pub fn decompress(bytes: &[u8], grid: u32, count: usize) -> Option<Vec<Sketch>> {
    let cells = (grid * grid) as usize;
    let mut planes = vec![0; count * cells * size_of::<Cell>()];
    DeflateDecoder::new(bytes).read_exact(&mut planes).ok()?;
    let sketch = |planes: &[u8]| Sketch {
        grid,
        cells: (0..cells).map(|cell| std::array::from_fn(|part| planes[part * cells + cell])).collect(),
    };
    Some(planes.chunks(cells * size_of::<Cell>()).map(sketch).collect())
}
