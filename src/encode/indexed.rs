//! One palette with alpha for a whole animation.

use std::collections::BTreeSet;

use quantette::color_map::{IndexedColorMap, NearestNeighborColorMap};
use quantette::deps::palette::Srgba;
use quantette::kmeans::{Kmeans, KmeansOptions};

use super::animation::Animation;
use crate::error::Result;
use crate::picture::Frame;

/// The palette is chosen from about so many pixels of so many frames.
const SAMPLED_PIXELS: usize = 100_000;
const SAMPLED_FRAMES: u32 = 24;

type Rgba = [u8; 4];

/// Premultiplied pixels of an animation. In that form, a faint pixel's colour counts for as little as it shows.
pub struct Sample {
    pixels: Vec<Rgba>,
    /// It has no transparent pixel.
    is_opaque: bool,
}

pub struct IndexedPalette {
    /// With straight alpha.
    pub colors: Vec<Rgba>,
    nearest: NearestNeighborColorMap<Srgba<u8>, u8, 4>,
}

fn premultiplied([r, g, b, a]: Rgba) -> Rgba {
    let scaled = |channel: u8| ((u32::from(channel) * u32::from(a) + 127) / 255) as u8;
    [scaled(r), scaled(g), scaled(b), a]
}

fn straight([r, g, b, a]: Rgba) -> Rgba {
    let scaled = |channel: u8| ((u32::from(channel) * 255 + u32::from(a) / 2) / u32::from(a).max(1)).min(255) as u8;
    [scaled(r), scaled(g), scaled(b), a]
}

fn distance(a: Rgba, b: Rgba) -> u32 {
    a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

impl Sample {
    pub fn new(animation: &Animation) -> Result<Self> {
        let (numbers, mut pixels) = (animation.timing.spread(SAMPLED_FRAMES), Vec::new());
        let per_frame = SAMPLED_PIXELS / numbers.len();
        animation.stream_some(numbers.into_iter(), |frames| {
            for frame in frames {
                // A long run counts as a few pixels, so that flat areas do not crowd out the detail.
                let runs = frame.pixels.chunk_by(PartialEq::eq).flat_map(|run| run.iter().take(4));
                let shown: Vec<_> = runs.filter(|pixel| pixel[3] > 0).collect();
                pixels.extend(
                    shown.iter().step_by(shown.len().div_ceil(per_frame).max(1)).map(|&&pixel| premultiplied(pixel)),
                );
            }
            Ok(())
        })?;
        Ok(Self { pixels, is_opaque: animation.is_opaque() })
    }

    /// From 8 colours at the lowest `quality` to 256 at 100.
    pub fn palette(&self, quality: u8) -> IndexedPalette {
        let count = libm::exp2(3.0 + f64::from(quality) / 20.0) as usize - usize::from(!self.is_opaque);
        let mut colors = Vec::from_iter(BTreeSet::from_iter(self.pixels.iter().copied()));
        if colors.len() > count {
            let seeds: Vec<_> = self.spread(count).into_iter().map(Srgba::from).collect();
            let (pixels, seeds): (Vec<_>, _) =
                (self.pixels.iter().map(|&pixel| Srgba::from(pixel)).collect(), seeds.try_into());
            let means =
                Kmeans::run_slice(&pixels, seeds.expect("there are from 1 to 256 colours"), KmeansOptions::new());
            colors = means.expect("a sample is small").into_palette().into_iter().map(Rgba::from).collect();
        }
        // What is nearly opaque is meant to be opaque.
        colors.iter_mut().filter(|color| color[3] >= 252).for_each(|color| color[3] = 255);
        colors.extend((!self.is_opaque || colors.is_empty()).then_some([0; 4]));
        let entries: Vec<_> = colors.iter().map(|&color| Srgba::from(color)).collect();
        let nearest = NearestNeighborColorMap::new(entries.try_into().expect("there are from 1 to 256 colours"));
        IndexedPalette { colors: colors.into_iter().map(straight).collect(), nearest }
    }

    /// Colours to start from. As in k-means++, each is likeliest where those before it leave the most error.
    fn spread(&self, count: usize) -> Vec<Rgba> {
        let pixels: Vec<_> = self.pixels.iter().copied().step_by(self.pixels.len().div_ceil(8192)).collect();
        let (mut errors, mut seeds) = (vec![u32::from(u16::MAX); pixels.len()], Vec::new());
        for nth in 0..count {
            let (total, mut so_far) = (errors.iter().map(|&error| u64::from(error)).sum::<u64>(), 0);
            let share = (nth as f64 * 0.618 + 0.5).fract();
            let is_reached = |&error: &u32| {
                so_far += u64::from(error);
                so_far as f64 > share * total as f64
            };
            let seed = pixels[errors.iter().position(is_reached).unwrap_or(0)];
            errors.iter_mut().zip(&pixels).for_each(|(error, &pixel)| *error = distance(pixel, seed).min(*error));
            seeds.push(seed);
        }
        seeds
    }
}

impl IndexedPalette {
    /// The index of each pixel of `frame`.
    pub fn indices(&self, frame: &Frame) -> Vec<u8> {
        let runs = frame.pixels.chunk_by(PartialEq::eq);
        let colors: Vec<_> = runs.clone().map(|run| Srgba::from(premultiplied(run[0]))).collect();
        runs.zip(self.nearest.map_to_indices(&colors))
            .flat_map(|(run, index)| std::iter::repeat_n(index, run.len()))
            .collect()
    }
}
