//! Whether two runs of frames are alike, and if not, how.

use crate::Frame;

/// A mismatch keeps the pictures of at most this many frames.
const MOST_PAIRS: usize = 12;

/// How much two frames may differ and still match. The default is not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct Tolerance {
    /// A pixel matches if no channel differs by more than this many levels out of 255
    #[cfg_attr(feature = "cli", arg(long = "tolerance", value_name = "LEVELS", default_value_t))]
    pub levels: u8,
    /// A frame matches if no more than this share of its pixels differ, as in 0.001 or 0.1%
    #[cfg_attr(feature = "cli", arg(long = "max-share", value_name = "SHARE", default_value_t, value_parser = parse_share))]
    pub share: f64,
}

#[cfg(feature = "cli")]
fn parse_share(text: &str) -> Result<f64, String> {
    let share = text
        .strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| percent.parse().map(|percent: f64| percent / 100.0));
    share
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "expected a share from 0 to 1, or from 0% to 100%".into())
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
}

fn levels_apart(a: &[u8; 4], b: &[u8; 4]) -> u8 {
    (0..4).map(|c| a[c].abs_diff(b[c])).fold(0, u8::max)
}

impl Pair {
    /// The expected frame in dim grey, with the pixels that differ from yellow, for slightly, to red.
    pub fn difference(&self) -> Option<Frame> {
        let (expected, actual) =
            self.expected.as_ref().zip(self.actual.as_ref()).filter(|(a, b)| a.size() == b.size())?;
        let mark = |(old, new): (&[u8; 4], &[u8; 4])| match levels_apart(old, new) {
            0 => {
                let grey = (old[..3].iter().map(|&channel| u32::from(channel)).sum::<u32>() * u32::from(old[3])
                    / (255 * 10)) as u8;
                [grey, grey, grey, 255]
            }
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

    /// Without the `expected` pixels, all that is known is that they are not the same.
    pub fn compare(&mut self, number: u32, expected: Option<&Frame>, actual: &Frame) {
        self.frames += 1;
        let how = match expected {
            None if self.tolerance == Tolerance::default() => String::new(),
            None => ", whose pixels a tolerance needs and the golden lacks; `--update --all-frames` stores them".into(),
            Some(expected) => {
                let apart = expected.pixels.iter().zip(&actual.pixels).map(|(old, new)| levels_apart(old, new));
                let (count, most) = apart.fold((0u64, 0), |(count, most), levels| {
                    (count + u64::from(levels > self.tolerance.levels), most.max(levels))
                });
                if count as f64 <= self.tolerance.share * actual.pixels.len() as f64 {
                    return;
                }
                format!(", in {count} of {} pixels and by up to {most} levels", actual.pixels.len())
            }
        };
        if expected.is_some() || self.first.is_none() {
            self.show(number, expected, Some(actual));
        }
        self.failures += 1;
        self.first.get_or_insert((number, how));
    }

    pub fn show(&mut self, number: u32, expected: Option<&Frame>, actual: Option<&Frame>) {
        if self.pairs.len() < MOST_PAIRS {
            self.pairs.push(Pair { number, expected: expected.cloned(), actual: actual.cloned() });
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
