//! The blocks that sprites and quads touch, on their way to being blended.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use super::tile::{BLOCK_REACH, BLOCKS, Block, COLUMNS, CORNERS, SQUARE};
use crate::math::simd::{Colors, LANES, Lanes, channelwise, load, vectorized};
use crate::math::vectors::Vectors;

/// How many fragments go through the passes together.
pub const CHUNK: usize = 16;
/// How many sprites or quads are listed before their fragments are shaded.
pub const MOST_ITEMS: usize = 32;
const MOST_GROUPS: usize = MOST_ITEMS * BLOCKS / LANES;

/// The first and last columns and rows of blocks that something touches in a tile.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: [usize; 2],
    pub last: [usize; 2],
}

impl Span {
    /// Its blocks, each as a fragment of the first item.
    pub fn blocks(self) -> impl Iterator<Item = u32> {
        let Self { first, last } = self;
        (first[1]..=last[1])
            .flat_map(move |row| (first[0]..=last[0]).map(move |column| (row * COLUMNS + column) as u32))
    }
}

/// Something that can tell which blocks it may touch.
pub trait BlockTest {
    /// For blocks about these `centres`.
    fn touches<S: Simd>(&self, centres: Vectors<S>) -> mask32x16<S>;
}

/// A block, and the place of the sprite or quad among those that are being drawn.
#[derive(Clone, Copy)]
pub struct Fragment(u32);

impl Fragment {
    #[inline(always)]
    pub fn block(self) -> usize {
        self.0 as usize % BLOCKS
    }

    #[inline(always)]
    pub fn item(self) -> usize {
        self.0 as usize / BLOCKS
    }
}

/// Up to 4 by 4 blocks, so that one vector can decide on them all.
#[derive(Clone, Copy, Default)]
struct Group {
    /// The fragment at its top left.
    first: u32,
    /// A bit for each block that is touched.
    touched: u16,
}

/// The bits of a group's first `columns` and `rows`. A row takes four bits.
#[inline(always)]
fn top_left_bits(columns: usize, rows: usize) -> u64 {
    const FIRST_OF_EACH_ROW: u64 = 0x1111;
    let lowest = |count: usize| (1 << count) - 1;
    (lowest(columns) * FIRST_OF_EACH_ROW) & lowest(4 * rows)
}

pub struct Fragments {
    groups: [Group; MOST_GROUPS],
    count: usize,
    listed: [u32; (MOST_GROUPS + 1) * LANES],
}

impl Default for Fragments {
    fn default() -> Self {
        Self { groups: [Group::default(); _], count: 0, listed: [0; _] }
    }
}

impl Fragments {
    /// Notes the blocks in `span` that `outline` touches. It may be called [`MOST_ITEMS`] times in a row.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, item: usize, outline: &impl BlockTest, Span { first, last }: Span) {
        let (square, [mut column, mut row]) = (SQUARE.load(simd), first);
        // Shading a corner that is missed costs less than asking.
        let (columns, rows) = (last[0] - column + 1, last[1] - row + 1);
        if columns.max(rows) <= 2 {
            let touched = top_left_bits(columns, rows) as u16;
            return self.push(Group { first: (item * BLOCKS + row * COLUMNS + column) as u32, touched });
        }
        while row <= last[1] {
            let (columns, rows) = ((last[0] - column).min(3) + 1, (last[1] - row).min(3) + 1);
            let in_span = top_left_bits(columns, rows);
            let block = (row * COLUMNS + column) % BLOCKS;
            let centres = Vectors { x: square.x * 4.0 + BLOCK_REACH, y: square.y * 4.0 + BLOCK_REACH }
                + Vectors::splat(simd, CORNERS[block]);
            let touched = (in_span & outline.touches(centres).to_bitmask()) as u16;
            self.push(Group { first: (item * BLOCKS + block) as u32, touched });
            (column, row) = if column + 4 <= last[0] { (column + 4, row) } else { (first[0], row + 4) };
        }
    }

    #[inline(always)]
    fn push(&mut self, group: Group) {
        self.groups[self.count] = group;
        self.count += 1;
    }

    /// Empties the list, a chunk at a time.
    pub fn take(&mut self) -> impl Iterator<Item = Chunk<'_>> {
        let mut count = 0;
        vectorized!(simd => {
            let offsets: u32x16<_> = (SQUARE.load(simd).y * COLUMNS as f32 + SQUARE.load(simd).x).to_int();
            for &Group { first, touched } in &self.groups[..std::mem::take(&mut self.count)] {
                let fragments = (offsets + first).compress(mask32x16::from_bitmask(simd, touched.into()));
                fragments.store_slice(&mut self.listed[count..][..LANES]);
                count += touched.count_ones() as usize;
            }
        });
        self.listed[..count].chunks(CHUNK).map(Chunk)
    }
}

#[derive(Clone, Copy)]
pub struct Chunk<'a>(pub &'a [u32]);

impl Chunk<'_> {
    /// The sprite or quad that all its fragments belong to, if there is only one.
    #[inline(always)]
    pub fn sole_item(self) -> Option<usize> {
        Some(self.get(0).item()).filter(|&item| item == self.get(self.0.len() - 1).item())
    }

    #[inline(always)]
    pub fn get(self, slot: usize) -> Fragment {
        Fragment(self.0[slot])
    }

    /// Each fragment with its place in the chunk.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, Fragment)> {
        (0..CHUNK).zip(self.0.iter().copied().map(Fragment))
    }
}

/// The pixels of a chunk's fragments.
#[derive(Default)]
#[repr(C)]
pub struct Shaded {
    /// Premultiplied, and multiplied by the coverage.
    pub sources: [Block; CHUNK],
    /// How much of each pixel lies within the outline.
    pub coverage: [[f32; LANES]; CHUNK],
    /// A factor on each of the sources.
    pub colors: [[f32; 4]; CHUNK],
    /// Only the sources' alpha is filled in, and stands for every channel.
    pub is_white: bool,
}

impl Shaded {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, slot: usize, source: Colors<S>, coverage: Lanes<S>) {
        self.sources[slot].store(source);
        self.coverage[slot] = coverage.to_array();
    }

    /// What is to be blended.
    #[inline(always)]
    pub fn source<S: Simd>(&self, simd: S, slot: usize) -> Colors<S> {
        let alpha_only = if self.is_white { 3 } else { 0 };
        channelwise!(c => load(simd, &self.sources[slot].0[c | alpha_only]) * self.colors[slot][c])
    }
}
