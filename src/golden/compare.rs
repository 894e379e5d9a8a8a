//! Whether two runs of frames are alike, and if not, how.

use crate::picture::{Frame, Rect};

/// A mismatch keeps the pictures of at most this many frames.
const MOST_PAIRS: usize = 12;

/// How much two frames may differ and still match. The default is not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// A pixel matches if no channel differs by more than this many levels out of 255.
    pub levels: u8,
    /// A frame matches if no more than this share of its pixels differ, from 0 to 1.
    pub share: f64,
}

/// How what was rendered differs from what was expected.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mismatch {
    /// What differs, in a sentence.
    pub message: String,
    /// The first frame that differs, if the frames could be compared at all.
    pub first_frame: Option<u32>,
    /// Some of the frames that differ.
    pub pairs: Vec<Pair>,
}

/// One frame on both sides, as far as each has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// Counted from 0.
    pub number: u32,
    /// Absent if the golden holds only this frame's digest.
    pub expected: Option<Frame>,
    /// Absent if there are fewer frames than expected.
    pub actual: Option<Frame>,
    /// In place of `expected`: its mean colour in each region of a coarse grid. Both it and `actual` are then as a
    /// sheet has them.
    pub sketch: Option<Frame>,
    /// The regions of the sketch in which any pixel differs.
    changed: Vec<Rect>,
}

fn levels_apart(a: &[u8; 4], b: &[u8; 4]) -> u8 {
    (0..4).map(|c| a[c].abs_diff(b[c])).fold(0, u8::max)
}

fn dimmed(pixel: &[u8; 4]) -> [u8; 4] {
    let sum: u32 = pixel[..3].iter().map(|&channel| u32::from(channel)).sum();
    let grey = (sum * u32::from(pixel[3]) / (255 * 10)) as u8;
    [grey, grey, grey, 255]
}

/// Each in the middle of a transparent frame that holds either.
fn on_one_canvas(frames: [&Frame; 2]) -> [Frame; 2] {
    let size = [0, 1].map(|axis| frames[0].size()[axis].max(frames[1].size()[axis]));
    frames.map(|frame| {
        let mut canvas = Frame::filled(size, [0; 4]);
        canvas.paste(frame, [0, 1].map(|axis| (size[axis] - frame.size()[axis]) / 2));
        canvas
    })
}

impl Pair {
    pub(super) fn new(number: u32, expected: Option<&Frame>, actual: Option<&Frame>) -> Self {
        Self { number, expected: expected.cloned(), actual: actual.cloned(), sketch: None, changed: Vec::new() }
    }

    pub(super) fn sketched(number: u32, sketch: Frame, actual: Frame, changed: Vec<Rect>) -> Self {
        Self { number, expected: None, actual: Some(actual), sketch: Some(sketch), changed }
    }

    /// The expected frame in dim grey, with the pixels that differ from yellow, for slightly, to red. With only a
    /// sketch, it is the actual frame, and the regions that differ are red. Frames of two sizes are compared with their
    /// centres together.
    pub fn difference(&self) -> Option<Frame> {
        let actual = self.actual.as_ref()?;
        if self.sketch.is_some() {
            let mut marked = Frame { pixels: actual.pixels.iter().map(dimmed).collect(), ..*actual };
            for &region in &self.changed {
                let mut part = marked.crop(region);
                part.pixels.iter_mut().for_each(|[r, g, ..]| (*r, *g) = (*r + 170, *g + *g / 2));
                marked.paste(&part, [region.x, region.y]);
            }
            return Some(marked);
        }
        let [expected, actual] = &on_one_canvas([self.expected.as_ref()?, actual]);
        let mark = |(old, new): (&[u8; 4], &[u8; 4])| match levels_apart(old, new) {
            0 => dimmed(old),
            levels => [255, 230u8.saturating_sub(levels.saturating_mul(6)), 40, 255],
        };
        Some(Frame { pixels: expected.pixels.iter().zip(&actual.pixels).map(mark).collect(), ..*expected })
    }
}

impl Mismatch {
    pub(super) fn plain(message: impl Into<String>) -> Self {
        Self { message: message.into(), first_frame: None, pairs: Vec::new() }
    }
}

/// A comparison under way.
pub struct Tally {
    tolerance: Tolerance,
    frames: u32,
    failures: u32,
    /// The first frame that failed, and how.
    first: Option<(u32, String)>,
    pairs: Vec<Pair>,
}

impl Tally {
    pub fn new(tolerance: Tolerance) -> Self {
        Self { tolerance, frames: 0, failures: 0, first: None, pairs: Vec::new() }
    }

    pub fn pass(&mut self) {
        self.frames += 1;
    }

    /// How far `actual` strays from `expected`, if that is beyond the tolerance.
    pub fn excess(&self, expected: &Frame, actual: &Frame) -> Option<String> {
        let apart = expected.pixels.iter().zip(&actual.pixels).map(|(old, new)| levels_apart(old, new));
        let (count, most) = apart.fold((0u64, 0), |(count, most), levels| {
            (count + u64::from(levels > self.tolerance.levels), most.max(levels))
        });
        (count as f64 > self.tolerance.share * actual.pixels.len() as f64)
            .then(|| format!(", in {count} of {} pixels and by up to {most} levels", actual.pixels.len()))
    }

    pub fn has_failed(&self) -> bool {
        self.first.is_some()
    }

    /// `how` continues "frame 4 differs".
    pub fn fail(&mut self, number: u32, how: String) {
        (self.frames, self.failures) = (self.frames + 1, self.failures + 1);
        self.first.get_or_insert((number, how));
    }

    pub fn show(&mut self, pair: impl FnOnce() -> Pair) {
        if self.pairs.len() < MOST_PAIRS {
            self.pairs.push(pair());
        }
    }

    /// A `fault` is something that kept frames from being compared.
    pub fn verdict(self, fault: Option<String>) -> Option<Mismatch> {
        let first_frame = self.first.as_ref().map(|(number, _)| *number);
        let differing = self.first.map(|(number, how)| match self.failures {
            1 => format!("frame {number} differs{how}"),
            failures => format!("{failures} of {} frames differ, first frame {number}{how}", self.frames),
        });
        let message =
            [fault, differing].into_iter().flatten().reduce(|fault, differing| format!("{fault}; {differing}"))?;
        Some(Mismatch { message, first_frame, pairs: self.pairs })
    }
}
