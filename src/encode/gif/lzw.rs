//! GIF's compression, free to take a nearby colour wherever that continues a string it already knows.
//!
//! What a pixel loses that way is passed on to its neighbours, so the result looks dithered, not streaked.

use super::packed::PackedRgb;
use super::palette::Rgb;

const MOST_CODES: usize = 4096;
/// A free pixel tries this many of the newest strings. Trying all takes longer, and gains little.
const MOST_CANDIDATES: usize = 12;
/// The sixteenths of its error that a pixel passes to each of two neighbours. More hides bands, and costs bytes.
const PASSED_ON: u64 = 3;
/// Colours are raised by this, which is more than any shortfall can take from them.
const BIAS: u64 = 192;
/// No string has this code as its child.
const NONE: u16 = 0;

/// A pixel to be coded.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub struct Cell {
    pub color: Rgb,
    pub index: u8,
    /// It may take another index.
    pub is_free: bool,
    /// The squared distance from `color` to the nearest of the palette.
    pub error: u16,
}

/// Pixels in a row: some that are transparent, and then some that each have a cell.
#[derive(Clone, Copy)]
pub struct Run {
    pub clear: u32,
    pub cells: u32,
}

/// What may be given up for a smaller file.
#[derive(Clone, Copy)]
pub struct Loss {
    /// How much further than its nearest colour a free pixel may stray, as a squared distance.
    slack: i32,
    /// How fully the other pixels are dithered, out of 32.
    dither: i32,
}

impl Loss {
    pub fn at_quality(quality: u8) -> Self {
        let given_up = 100 - i32::from(quality);
        Self { slack: given_up + given_up * given_up / 10, dither: (32 - given_up).max(0) }
    }

    pub fn is_none(self) -> bool {
        self.slack == 0
    }

    /// The share from which a pixel takes its second colour, where a full dither's would be `pattern`.
    pub fn dither_threshold(self, pattern: u8) -> u8 {
        (128 + (i32::from(pattern) - 128) * self.dither / 32) as u8
    }
}

/// A known string: its last pixel, and where to find the strings that continue it.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Node {
    index: u8,
    first_child: u16,
    next_sibling: u16,
}

/// Shortfalls are raised by this, so that two of them pass on the bias.
const NO_SHORTFALL: PackedRgb = PackedRgb::splat(BIAS * 16 / (2 * PASSED_ON));

/// A colour of the palette.
#[derive(Clone, Copy)]
struct Ink {
    /// Raised by the bias.
    color: PackedRgb,
    /// Its dot product with itself.
    square: i64,
}

/// A string that a pixel could continue, packed so that the least number is the best and choosing needs no branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(i64);

impl Candidate {
    const NONE: Self = Self(i64::MAX);
    const CODE_SHIFT: u32 = u8::BITS;
    const MISS_SHIFT: u32 = Self::CODE_SHIFT + MOST_CODES.ilog2();

    #[inline(always)]
    fn new(miss: i64, code: usize, index: u8) -> Self {
        Self(miss << Self::MISS_SHIFT | (code as i64) << Self::CODE_SHIFT | i64::from(index))
    }

    /// The squared distance from the wanted colour, less a term that all candidates share.
    fn miss(self) -> i64 {
        self.0 >> Self::MISS_SHIFT
    }

    fn code(self) -> usize {
        (self.0 >> Self::CODE_SHIFT) as usize % MOST_CODES
    }

    fn index(self) -> u8 {
        self.0 as u8
    }
}

/// Writes codes, and learns strings as the decoder will.
struct Coder {
    nodes: Box<[Node; MOST_CODES]>,
    inks: [Ink; 256],
    /// The next code to be given out. It counts on when there are none left.
    next: usize,
    /// The code that empties the dictionary. Those below it are single pixels.
    reset: usize,
    /// The string so far.
    code: usize,
    /// The codes for 1, 2, 3 and so on transparent pixels.
    clear_runs: Vec<u16>,
    clear: u8,
    bytes: Vec<u8>,
    pending_bits: u64,
    pending_count: u32,
}

impl Coder {
    #[inline(always)]
    fn put(&mut self, code: usize) {
        self.pending_bits |= (code as u64) << self.pending_count;
        self.pending_count += (self.next - 1).min(MOST_CODES - 1).ilog2() + 1;
        if self.pending_count >= 32 {
            self.bytes.extend((self.pending_bits as u32).to_le_bytes());
            (self.pending_bits, self.pending_count) = (self.pending_bits >> 32, self.pending_count - 32);
        }
    }

    fn empty(&mut self) {
        self.put(self.reset);
        self.nodes[..self.reset].fill(Node::default());
        self.clear_runs.truncate(1);
        self.next = self.reset + 2;
    }

    /// Ends the string so far, learns it with one more pixel, and starts the next with that pixel.
    #[inline(always)]
    fn restart(&mut self, index: u8) {
        self.put(self.code);
        if self.next < MOST_CODES {
            let next_sibling = std::mem::replace(&mut self.nodes[self.code % MOST_CODES].first_child, self.next as u16);
            self.nodes[self.next] = Node { index, first_child: NONE, next_sibling };
            if index == self.clear && self.clear_runs.last() == Some(&(self.code as u16)) {
                self.clear_runs.push(self.next as u16);
            }
        }
        self.next += 1;
        if self.next > MOST_CODES {
            self.empty();
        }
        self.code = index.into();
    }

    /// The code and the node of a string, if `code` stands for one.
    #[inline(always)]
    fn node(&self, code: u16) -> Option<(usize, Node)> {
        (code != NONE).then(|| (usize::from(code), self.nodes[usize::from(code) % MOST_CODES]))
    }

    #[inline(always)]
    fn add_exactly(&mut self, index: u8) {
        let mut child = self.nodes[self.code % MOST_CODES].first_child;
        while let Some((code, node)) = self.node(child) {
            if node.index == index {
                self.code = code;
                return;
            }
            child = node.next_sibling;
        }
        self.restart(index);
    }

    /// Adds `cell` in the colour nearest to `wanted` that continues the string, if one is near enough. Returns the
    /// index that is shown.
    #[inline(always)]
    fn add_roughly(&mut self, cell: &Cell, wanted: PackedRgb, loss: Loss) -> u8 {
        // Where the palette is coarse anyway, more can be hidden.
        let most = i32::from(cell.error) + loss.slack + i32::from(cell.error).min(4 * loss.slack);
        let (reversed, mut child) = (wanted.reversed(), self.nodes[self.code % MOST_CODES].first_child);
        let (most, mut best) = (i64::from(most) - wanted.dot(reversed), Candidate::NONE);
        for _ in 0..MOST_CANDIDATES {
            let Some((code, Node { index, next_sibling, .. })) = self.node(child) else { break };
            let Ink { color, square } = self.inks[usize::from(index)];
            let miss = square - 2 * color.dot(reversed);
            // The pixel's own colour is always near enough.
            let miss = miss.min(if index == cell.index { most } else { i64::MAX });
            (best, child) = (best.min(Candidate::new(miss, code, index)), next_sibling);
        }
        if best.miss() > most {
            self.restart(cell.index);
            return cell.index;
        }
        self.code = best.code();
        best.index()
    }

    /// Leaps along known runs rather than walking them.
    fn add_clear(&mut self, mut count: usize) {
        while count > 0 {
            if let Ok(place) = self.clear_runs.binary_search(&(self.code as u16)) {
                let leap = (self.clear_runs.len() - 1 - place).min(count);
                (self.code, count) = (self.clear_runs[place + leap].into(), count - leap);
            }
            if count > 0 {
                self.add_exactly(self.clear);
                count -= 1;
            }
        }
    }

    fn finish(mut self) -> Vec<u8> {
        self.put(self.code);
        // A decoder learns one more string from that code, which may widen the next.
        self.next += 1;
        self.put(self.reset + 1);
        self.bytes.extend(&self.pending_bits.to_le_bytes()[..self.pending_count.div_ceil(8) as usize]);
        self.bytes
    }
}

/// Returns the least code size and then the codes. The index after `colors` is transparent.
pub fn compress(runs: &[Run], mut cells: &[Cell], width: usize, colors: &[Rgb], loss: Loss) -> Vec<u8> {
    let (code_size, clear) = (colors.len().clamp(2, 255).ilog2() + 1, colors.len().min(255) as u8);
    let ink = |&color: &Rgb| {
        let color = PackedRgb::of(color) + PackedRgb::splat(BIAS);
        Ink { color, square: color.dot(color.reversed()) }
    };
    let mut coder = Coder {
        // Transparency is too far from any colour to stand in for it.
        inks: std::array::from_fn(|index| {
            colors.get(index).map_or(Ink { color: PackedRgb::splat(0), square: 1 << 30 }, ink)
        }),
        nodes: Box::new([Node::default(); MOST_CODES]),
        next: (1 << code_size) + 2,
        reset: 1 << code_size,
        code: if runs[0].clear > 0 { clear } else { cells[0].index }.into(),
        clear_runs: vec![clear.into()],
        clear,
        bytes: vec![code_size as u8],
        pending_bits: 0,
        pending_count: 0,
    };
    coder.empty();
    // What the pixel above each column fell short by.
    let (mut shortfalls, mut x) = (vec![NO_SHORTFALL; width], 0);
    for (number, run) in runs.iter().enumerate() {
        // The first pixel of all is the string so far.
        let (begun_clear, begun_cell) = (number == 0 && run.clear > 0, number == 0 && run.clear == 0);
        coder.add_clear(run.clear as usize - usize::from(begun_clear));
        x = (x + run.clear as usize) % width;
        let (cells, mut left) = (cells.split_off(..run.cells as usize).unwrap_or_default(), NO_SHORTFALL);
        for (cell, above) in cells.iter().zip(&mut shortfalls[x..]).skip(begun_cell.into()) {
            left = if cell.is_free {
                let wanted = PackedRgb::of(cell.color) + (left + *above).sixteenths(PASSED_ON);
                let shown = coder.add_roughly(cell, wanted, loss);
                wanted + NO_SHORTFALL - coder.inks[usize::from(shown)].color
            } else {
                coder.add_exactly(cell.index);
                NO_SHORTFALL
            };
            *above = left;
        }
        x += cells.len();
    }
    coder.finish()
}
