//! What the encoders take their frames from.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::timing::Timing;
use crate::error::{Error, Result};
use crate::math::Time;
use crate::picture::{Frame, Rect};

/// Takes the next few frames. It may change them, or swap them for others.
pub type Sink<'a> = dyn FnMut(&mut [Frame]) -> Result<()> + Send + 'a;

/// Something that renders frames, as often as it is asked.
pub trait FrameSource: Sync {
    fn size(&self) -> [u32; 2];

    /// Whether every pixel is known to be.
    fn is_opaque(&self) -> bool;

    /// Hands `sink` the frames at these rising `times`, in order and a few at a time.
    fn stream(&self, times: &[Time], sink: &mut Sink) -> Result<()>;

    /// The frame as it would be with nothing in it.
    fn empty_frame(&self, time: Time) -> Result<Frame>;

    /// The same at `factor` times the size.
    fn rescaled(&self, factor: f64) -> Result<Box<dyn FrameSource>>;

    /// Why the frames so far were all empty, if they were.
    fn blank_note(&self) -> Option<String>;
}

/// The frames of a source that one output holds.
#[derive(Clone)]
pub struct Animation<'a> {
    pub source: &'a dyn FrameSource,
    pub timing: Timing,
    /// The part of each frame that is kept.
    pub crop: Option<Rect>,
    pub premultiplied: bool,
    /// For pixel art: the side of the square that each of its pixels is.
    pub pixel_side: Option<u32>,
    /// The pixel of the canvas that an engine places it by, if that is not the centre.
    pub anchor: Option<[i32; 2]>,
    /// It is meant to run off the canvas.
    pub bleeds: bool,
    /// It is one of the ranges that a longer animation is split into.
    pub is_part: bool,
}

impl Animation<'_> {
    pub fn size(&self) -> [u32; 2] {
        self.crop.map_or(self.source.size(), |crop| [crop.width, crop.height])
    }

    pub fn is_opaque(&self) -> bool {
        self.source.is_opaque()
    }

    /// The same stretch of time at no more than `fps`, and a note if that is slower. `format` is as in "a GIF".
    pub fn for_browsers(&self, fps: f64, format: &str) -> (Self, Option<String>) {
        let timing = self.timing.at_most(fps);
        let note = (timing.fps < self.timing.fps).then(|| {
            format!("browsers play {format} at no more than {fps} fps, so it is rendered at that rate and keeps its duration")
        });
        (Self { timing, ..self.clone() }, note)
    }

    /// If `is_wanted`, cut to the box round every pixel that ever differs from the background.
    pub fn cropped(self, is_wanted: bool) -> Result<Self> {
        if !is_wanted {
            return Ok(self);
        }
        let (empty, mut touched) = (self.empty_frame()?, None);
        self.stream(|frames| {
            let boxes = frames.par_iter().filter_map(|frame| frame.changes_from(Some(&empty)));
            touched = boxes.chain(touched).reduce_with(Rect::union);
            Ok(())
        })?;
        if touched.is_none() {
            let why = self.source.blank_note().unwrap_or("the effect shows nothing".into());
            return Err(Error::Usage(format!("there is nothing to crop to, since {why}")));
        }
        Ok(Self { crop: touched, ..self })
    }

    /// The first frame as it would be with nothing in it.
    pub fn empty_frame(&self) -> Result<Frame> {
        let frame = self.source.empty_frame(self.timing.time(self.timing.frames.start))?;
        Ok(self.crop.map(|crop| frame.crop(crop)).unwrap_or(frame))
    }

    /// Hands all the frames to `sink`, in order and a few at a time.
    pub fn stream(&self, sink: impl FnMut(&mut [Frame]) -> Result<()> + Send) -> Result<()> {
        self.stream_some(self.timing.frames.clone(), sink)
    }

    /// Like [`Self::stream`], without rendering the frames that are `ready`, which go by their numbers.
    pub fn stream_with(
        &self,
        mut ready: BTreeMap<u32, Frame>,
        mut sink: impl FnMut(&mut [Frame]) -> Result<()> + Send,
    ) -> Result<()> {
        let missing: Vec<_> = self.timing.frames.clone().filter(|number| !ready.contains_key(number)).collect();
        let mut numbers = missing.iter();
        if !missing.is_empty() {
            self.stream_some(missing.iter().copied(), |frames| {
                ready.extend(
                    frames.iter_mut().zip(&mut numbers).map(|(frame, &number)| (number, std::mem::take(frame))),
                );
                let later = ready.split_off(numbers.as_slice().first().unwrap_or(&u32::MAX));
                let mut due: Vec<_> = std::mem::replace(&mut ready, later).into_values().collect();
                sink(&mut due)?;
                // The source draws the next frames in the same memory.
                frames.iter_mut().zip(due).for_each(|(frame, used)| *frame = used);
                Ok(())
            })?;
        }
        if ready.is_empty() { Ok(()) } else { sink(&mut ready.into_values().collect::<Vec<_>>()) }
    }

    /// Like [`Self::stream`], for the frames with these rising `numbers`.
    pub fn stream_some(
        &self,
        numbers: impl Iterator<Item = u32>,
        mut sink: impl FnMut(&mut [Frame]) -> Result<()> + Send,
    ) -> Result<()> {
        let times: Vec<_> = numbers.map(|number| self.timing.time(number)).collect();
        self.source.stream(&times, &mut |frames| {
            if let Some(crop) = self.crop {
                frames.par_iter_mut().for_each(|frame| *frame = frame.crop(crop));
            }
            sink(frames)
        })
    }

    /// Streams the frames to `encode` on all cores, with the box round what changed since the frame before, and then
    /// to `write` in order.
    pub fn encode_changes<T: Send>(
        &self,
        encode: impl Fn(&Frame, Rect) -> T + Sync,
        mut write: impl FnMut(u32, T) -> Result<()> + Send,
    ) -> Result<()> {
        let (mut last, mut indices): (Option<Frame>, _) = (None, 0..);
        self.stream(|frames| {
            let encoded = frames.par_iter().enumerate().map(|(index, frame)| {
                let changed = match index.checked_sub(1).map(|index| &frames[index]).or(last.as_ref()) {
                    Some(before) => frame.changes_from(Some(before)).unwrap_or(Rect::DOT),
                    None => Rect::of_size(frame.size()),
                };
                encode(frame, changed)
            });
            let encoded: Vec<_> = encoded.collect();
            std::mem::swap(last.get_or_insert_default(), &mut frames[frames.len() - 1]);
            encoded.into_iter().zip(&mut indices).try_for_each(|(encoded, index)| write(index, encoded))
        })
    }
}
