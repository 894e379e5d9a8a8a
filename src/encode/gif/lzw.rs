//! GIF's compression, free to take a nearby colour wherever that continues a string it already knows.
//!
//! What a pixel loses that way is passed on to its neighbours, so the result looks dithered, not streaked.

use super::palette::Rgb;

const MOST_CODES: usize = 4096;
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

impl Cell {
    pub fn fixed(index: u8) -> Self {
        Self { index, ..Self::default() }
    }
}

/// How much further than its nearest colour a free pixel may stray, as a squared distance.
#[derive(Clone, Copy)]
pub struct Loss(i32);

impl Loss {
    pub fn at_quality(quality: u8) -> Self {
        let given_up = 100 - i32::from(quality);
        Self(std::env::var("LOSS").map_or(given_up + given_up * given_up / 16, |v| v.parse().unwrap()))
    }

    pub fn is_none(self) -> bool {
        self.0 == 0
    }
}

/// A known string: its last pixel, and where to find the strings that continue it.
#[derive(Clone, Copy, Default)]
struct Node {
    color: Rgb,
    index: u8,
    first_child: u16,
    next_sibling: u16,
}

struct Dictionary {
    nodes: Box<[Node; MOST_CODES]>,
    /// The next code to be given out.
    next: usize,
    /// The code that empties the dictionary. Those below it are single pixels.
    reset: usize,
    bits: Bits,
}

#[derive(Default)]
struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    count: u32,
}

impl Dictionary {
    #[inline(always)]
    fn put(&mut self, code: usize) {
        let bits = &mut self.bits;
        bits.pending |= (code as u64) << bits.count;
        bits.count += (self.next - 1).min(MOST_CODES - 1).ilog2() + 1;
        if bits.count >= 32 {
            bits.bytes.extend((bits.pending as u32).to_le_bytes());
            (bits.pending, bits.count) = (bits.pending >> 32, bits.count - 32);
        }
    }

    fn empty(&mut self) {
        self.put(self.reset);
        self.nodes[..self.reset].fill(Node::default());
        self.next = self.reset + 2;
    }

    /// Ends the string `code`, and learns it with one more pixel.
    #[inline(always)]
    fn end_string(&mut self, code: usize, index: u8, color: Rgb) {
        self.put(code);
        if self.next == MOST_CODES {
            return self.empty();
        }
        let next_sibling = std::mem::replace(&mut self.nodes[code % MOST_CODES].first_child, self.next as u16);
        self.nodes[self.next % MOST_CODES] = Node { color, index, first_child: NONE, next_sibling };
        self.next += 1;
    }

    #[inline(always)]
    fn children(&self, code: usize) -> impl Iterator<Item = (usize, &Node)> {
        let mut child = self.nodes[code % MOST_CODES].first_child;
        std::iter::from_fn(move || {
            let code = (child != NONE).then_some(usize::from(child) % MOST_CODES)?;
            child = self.nodes[code].next_sibling;
            Some((code, &self.nodes[code]))
        })
    }
}

/// Returns the least code size and then the codes. An index beyond `colors` is transparent.
pub fn compress(cells: &[Cell], width: usize, colors: &[Rgb], loss: Loss) -> Vec<u8> {
    let code_size = colors.len().clamp(2, 255).ilog2() + 1;
    let bits = Bits { bytes: vec![code_size as u8], ..Bits::default() };
    let mut dictionary = Dictionary {
        nodes: Box::new([Node::default(); MOST_CODES]),
        next: (1 << code_size) + 2,
        reset: 1 << code_size,
        bits,
    };
    dictionary.empty();
    let color_of = |index: u8| colors.get(usize::from(index)).copied().unwrap_or_default();
    let feedback: i32 = std::env::var("FB").map_or(5, |v| v.parse().unwrap());

    let mut code = usize::from(cells[0].index);
    // What the pixel above each column, and the one to the left, fell short by.
    let (mut above, mut left) = (vec![[0i16; 3]; width], [0i16; 3]);
    for (row, cells) in cells.chunks(width).enumerate() {
        for (cell, above) in cells.iter().zip(&mut above).skip(usize::from(row == 0)) {
            let is_free = cell.is_free && !loss.is_none();
            let wanted =
                [0, 1, 2].map(|c| i32::from(cell.color[c]) + (i32::from(left[c] + above[c]) * feedback + 8 >> 4));
            let longer = if is_free {
                let miss = |node: &Node| (0..3).map(|c| (wanted[c] - i32::from(node.color[c])).pow(2)).sum::<i32>();
                let usable = dictionary.children(code).filter(|(_, node)| usize::from(node.index) < colors.len());
                let best = usable.map(|(code, node)| (miss(node) << 12) + code as i32).min();
                best.filter(|best| best >> 12 <= i32::from(cell.error) + loss.0)
                    .map(|best| best as usize % MOST_CODES)
                    .or_else(|| {
                        dictionary.children(code).find(|(_, node)| node.index == cell.index).map(|(code, _)| code)
                    })
            } else {
                dictionary.children(code).find(|(_, node)| node.index == cell.index).map(|(code, _)| code)
            };
            let shown = longer.map_or(color_of(cell.index), |longer| dictionary.nodes[longer].color);
            code = longer.unwrap_or_else(|| {
                dictionary.end_string(code, cell.index, shown);
                cell.index.into()
            });
            left = if is_free { [0, 1, 2].map(|c| (wanted[c] - i32::from(shown[c])) as i16) } else { [0; 3] };
            *above = left;
        }
    }
    dictionary.put(code);
    // A decoder learns one more string from that code, which may widen the next.
    dictionary.next += 1;
    dictionary.put(dictionary.reset + 1);
    let Bits { mut bytes, pending, count } = dictionary.bits;
    bytes.extend(&pending.to_le_bytes()[..count.div_ceil(8) as usize]);
    bytes
}
