//! GIF's compression, which can also continue a string that it knows in a colour that is only near the one wanted.

use super::nearest::{Rgb, distance};

const MOST_CODES: usize = 4096;
/// A pixel tries this many of the newest strings. Trying all takes longer, and gains little.
const MOST_CANDIDATES: usize = 20;
/// No string has this code as its child.
const NONE: u16 = 0;

/// A known string: its last pixel, and where to find the strings that continue it.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Node {
    color: Rgb,
    index: u8,
    first_child: u16,
    next_sibling: u16,
}

/// A string that a pixel could continue, packed so that the least number is the best and choosing needs no branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate(u32);

impl Candidate {
    const NONE: Self = Self(u32::MAX);

    /// The squared distance from the wanted colour. With no string to continue, it is more than any can be.
    pub fn error(self) -> u32 {
        self.0 / MOST_CODES as u32
    }
}

/// Writes codes, and learns strings as the decoder will.
pub struct Lzw {
    nodes: Box<[Node; MOST_CODES]>,
    /// The next code to be given out. It counts on when there are none left.
    next: usize,
    /// The code that empties the dictionary. Those below it are single pixels.
    reset: usize,
    /// The string so far.
    code: usize,
    /// For each string, the one that continues it with a transparent pixel. No colour may stand in for that.
    clear_children: Box<[u16; MOST_CODES]>,
    /// The codes for 1, 2, 3 and so on transparent pixels.
    clear_runs: Vec<u16>,
    clear: u8,
    bytes: Vec<u8>,
    pending_bits: u64,
    pending_count: u32,
}

impl Lzw {
    /// The index after `colors` is transparent.
    pub fn new(colors: &[Rgb]) -> Self {
        let (code_size, clear) = (colors.len().clamp(2, 255).ilog2() + 1, colors.len().min(255) as u8);
        let (mut nodes, reset) = (Box::new([Node::default(); MOST_CODES]), 1 << code_size);
        nodes.iter_mut().zip(colors).for_each(|(node, &color)| node.color = color);
        Self {
            nodes,
            // The codes open with a reset. As the first string, it is written like any other.
            code: reset,
            next: reset + 1,
            reset,
            clear_children: Box::new([NONE; _]),
            clear_runs: vec![clear.into()],
            clear,
            bytes: vec![code_size as u8],
            pending_bits: 0,
            pending_count: 0,
        }
    }

    #[inline(always)]
    fn put(&mut self, code: usize) {
        self.pending_bits |= (code as u64) << self.pending_count;
        self.pending_count += (self.next - 1).min(MOST_CODES - 1).ilog2() + 1;
        if self.pending_count >= 32 {
            self.bytes.extend((self.pending_bits as u32).to_le_bytes());
            (self.pending_bits, self.pending_count) = (self.pending_bits >> 32, self.pending_count - 32);
        }
    }

    #[cold]
    fn empty(&mut self) {
        self.put(self.reset);
        self.nodes[..self.reset].iter_mut().for_each(|node| node.first_child = NONE);
        self.clear_children.fill(NONE);
        self.clear_runs.truncate(1);
        self.next = self.reset + 2;
    }

    /// Ends the string so far, learns it with one more pixel, and starts the next with that pixel.
    #[inline(always)]
    pub fn restart(&mut self, index: u8) {
        if self.next < MOST_CODES {
            let next_sibling = std::mem::replace(&mut self.nodes[self.code % MOST_CODES].first_child, self.next as u16);
            let color = self.nodes[usize::from(index)].color;
            self.nodes[self.next] = Node { color, index, first_child: NONE, next_sibling };
        }
        self.start_with(index);
    }

    /// The same for a transparent pixel.
    fn restart_clear(&mut self) {
        if self.next < MOST_CODES {
            (self.clear_children[self.code], self.nodes[self.next]) = (self.next as u16, Node::default());
            if self.clear_runs.last() == Some(&(self.code as u16)) {
                self.clear_runs.push(self.next as u16);
            }
        }
        self.start_with(self.clear);
    }

    #[inline(always)]
    fn start_with(&mut self, index: u8) {
        self.put(self.code);
        self.next += 1;
        if self.next > MOST_CODES {
            self.empty();
        }
        self.code = index.into();
    }

    /// The strings that continue the one so far, from the newest, each after its code.
    #[inline(always)]
    fn children(&self) -> impl Iterator<Item = (u16, &Node)> {
        let mut next = self.nodes[self.code % MOST_CODES].first_child;
        std::iter::from_fn(move || {
            let node = (next != NONE).then(|| &self.nodes[usize::from(next) % MOST_CODES])?;
            Some((std::mem::replace(&mut next, node.next_sibling), node))
        })
    }

    /// Returns whether it continued the string so far.
    #[inline(always)]
    pub fn add(&mut self, index: u8) -> bool {
        let known = self.children().find(|(_, node)| node.index == index).map(|(code, _)| code);
        match known {
            Some(code) => self.code = code.into(),
            None => self.restart(index),
        }
        known.is_some()
    }

    /// The known string whose next colour is nearest to `wanted`.
    #[inline(always)]
    pub fn nearest(&self, wanted: [i32; 3]) -> Candidate {
        let mut best = Candidate::NONE;
        for (code, node) in self.children().take(MOST_CANDIDATES) {
            best = best.min(Candidate(distance(node.color, wanted) * MOST_CODES as u32 + u32::from(code)));
        }
        best
    }

    /// Returns the colour that it shows.
    #[inline(always)]
    pub fn follow(&mut self, candidate: Candidate) -> Rgb {
        self.code = candidate.0 as usize % MOST_CODES;
        self.nodes[self.code].color
    }

    pub fn add_clear(&mut self, mut count: usize) {
        while count > 0 {
            if self.code == usize::from(self.clear) && self.clear_runs.len() > 1 {
                // It leaps along the known runs rather than walking them.
                let leap = count.min(self.clear_runs.len() - 1);
                (self.code, count) = (self.clear_runs[leap].into(), count - leap);
                continue;
            }
            match self.clear_children[self.code] {
                NONE => self.restart_clear(),
                child => self.code = child.into(),
            }
            count -= 1;
        }
    }

    /// Returns the least code size, and then the codes.
    pub fn finish(mut self) -> Vec<u8> {
        self.put(self.code);
        // A decoder learns one more string from that code, which may widen the next.
        self.next += 1;
        self.put(self.reset + 1);
        self.bytes.extend(&self.pending_bits.to_le_bytes()[..self.pending_count.div_ceil(8) as usize]);
        self.bytes
    }
}
