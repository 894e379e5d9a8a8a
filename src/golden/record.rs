//! What a golden says about its effect, and where in its picture each stored frame lies.

use std::ops::Range;

use super::sketch::{GRIDS, fits};
use crate::encode::spread;
use crate::error::{Result, within_limit};
use crate::limits;
use crate::picture::Rect;

const FRAMES_SHOWN: u32 = 3;
const ALL: u32 = u32::MAX;

pub const VERSION: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
pub struct Playback {
    pub fps: f64,
    pub loops: bool,
}

/// What format 2 adds. With it, digests are of all a frame's views, and without it of the preview alone.
#[derive(Clone, Copy)]
pub struct Extension {
    pub playback: Playback,
    /// The cells along a side of each frame's sketch, and the length of them all once compressed.
    pub grid: u32,
    pub sketch_bytes: u32,
}

pub struct Record {
    pub size: [u32; 2],
    pub extension: Option<Extension>,
    pub frames: Range<u32>,
    /// Of each frame's pixels.
    pub digests: Vec<u64>,
    /// How many frames were asked to be stored. All are, if there are no more than this.
    wanted: u32,
    /// The numbers of those that are.
    stored: Vec<u32>,
}

impl Record {
    fn new(size: [u32; 2], frames: Range<u32>, wanted: u32) -> Self {
        let stored = spread(frames.len() as u32, wanted).map(|index| frames.start + index).collect();
        Self { size, frames, extension: None, digests: Vec::new(), wanted, stored }
    }

    /// One that digests are yet to be added to.
    pub fn planned(size: [u32; 2], frames: Range<u32>, all: bool) -> Result<Self> {
        let record = Self::new(size, frames, if all { ALL } else { FRAMES_SHOWN });
        let pixels = u64::from(size[0]) * u64::from(size[1]) * record.stored.len() as u64;
        within_limit(pixels, limits::SHEET_PIXELS, || "the pixels in a golden".into()).map(|()| record)
    }

    pub fn holds_all(&self) -> bool {
        self.stored.len() == self.frames.len()
    }

    pub fn was_asked_for_all(&self) -> bool {
        self.wanted == ALL
    }

    pub fn digest(&self, number: u32) -> u64 {
        self.digests[(number - self.frames.start) as usize]
    }

    fn columns(&self) -> u32 {
        let count = self.stored.len() as u32;
        if count <= FRAMES_SHOWN { count } else { count.isqrt() }
    }

    /// Where the frame with this number is, if it is stored.
    pub fn place(&self, number: u32) -> Option<Rect> {
        let (index, [width, height]) = (self.stored.binary_search(&number).ok()? as u32, self.size);
        Some(Rect { x: index % self.columns() * width, y: index / self.columns() * height, width, height })
    }

    /// The size of all the stored frames together, unless it is absurd.
    pub fn grid_size(&self) -> Option<[u32; 2]> {
        let width = self.columns().checked_mul(self.size[0]).filter(|&width| width > 0)?;
        Some([width, (self.stored.len() as u32).div_ceil(self.columns()).checked_mul(self.size[1])?])
    }

    pub fn version(&self) -> u8 {
        if self.extension.is_some() { VERSION } else { 1 }
    }

    pub fn sketch_bytes(&self) -> usize {
        self.extension.map_or(0, |extension| extension.sketch_bytes as usize)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [self.size[0], self.size[1], self.frames.start, self.frames.end, self.wanted]
            .map(u32::to_le_bytes)
            .concat();
        if let Some(Extension { playback, grid, sketch_bytes }) = self.extension {
            bytes.extend(playback.fps.to_le_bytes());
            bytes.extend([u8::from(playback.loops), grid as u8]);
            bytes.extend(sketch_bytes.to_le_bytes());
        }
        bytes.extend(self.digests.iter().flat_map(|digest| digest.to_le_bytes()));
        bytes
    }

    /// Takes no more of `bytes` than it needs.
    pub fn parse(version: u8, mut bytes: impl Iterator<Item = u8>) -> Option<Self> {
        let mut take =
            |length: u32| (0..length).try_fold(0, |number, byte| Some(number | u64::from(bytes.next()?) << (8 * byte)));
        let [width, height, start, end, wanted] =
            [take(4)?, take(4)?, take(4)?, take(4)?, take(4)?].map(|number| number as u32);
        let mut extension = None;
        if version > 1 {
            let playback = Playback { fps: f64::from_bits(take(8)?), loops: take(1)? != 0 };
            let is_sound = |&grid: &u32| GRIDS.contains(&grid) && fits(grid, (start..end).len());
            extension = Some(Extension {
                playback,
                grid: Some(take(1)? as u32).filter(is_sound)?,
                sketch_bytes: take(4)? as u32,
            });
        }
        let digests = (start..end).map(|_| take(8)).collect::<Option<_>>()?;
        Some(Self { digests, extension, ..Self::new([width, height], start..end, wanted) })
    }
}
