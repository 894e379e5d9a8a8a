//! One frame of a GIF: which pixels it has to hold, and which colours they may take.
//!
//! A pixel that is the same in a neighbouring frame always gets the same colour, so it cannot flicker.

use gif::DisposalMethod;

use super::lzw;
use super::lzw::{Cell, Loss, Run};
use super::palette::{Match, Palette, Rgb, Survey};
use crate::math::bayer;
use crate::math::simd::vectorized;
use crate::picture::{Frame, Rect, common_length};

/// A squared distance from the shared palette beyond which a pixel would gain from a colour of its own.
const MISFIT: u16 = 100;
/// One pixel this far off is enough to give its frame a palette.
const WRONG: u16 = 5000;
/// So is this much squared error in misfits for each pixel that changed.
const MISFIT_ERROR_PER_PIXEL: u64 = 30;
/// A frame's own palette has room for at least this many new colours.
const LEAST_OWN_COLORS: usize = 16;
/// Leaving fewer unchanged pixels in a row transparent breaks up more strings than it saves.
pub const LEAST_KEPT_RUN: usize = 32;
/// In place of a dither threshold: the pixel differs from both neighbouring frames', so it may take any colour.
const FREE: u8 = u8::MAX;

pub struct Coder {
    shared: Palette,
    opaque: bool,
    loss: Loss,
    /// For eight rows of the picture: the share from which each pixel takes its second colour.
    thresholds: [Vec<u8>; 8],
}

/// A frame's rectangle, matched to a palette.
#[derive(Default)]
struct Matched {
    runs: Vec<Run>,
    cells: Vec<Cell>,
    needs_own_palette: bool,
}

/// A frame, and those before and after it if they exist.
#[derive(Clone, Copy)]
struct Neighbours<'a> {
    before: Option<&'a Frame>,
    frame: &'a Frame,
    after: Option<&'a Frame>,
    rect: Rect,
}

fn misfit_beyond(palette: &Palette) -> u16 {
    if palette.is_exact { 0 } else { MISFIT }
}

/// The index after a palette's colours, if there is one.
fn clear_index(colors: &[Rgb]) -> Option<u8> {
    colors.len().try_into().ok()
}

fn table(colors: &[Rgb]) -> Vec<u8> {
    colors.iter().chain(clear_index(colors).map(|_| &colors[0])).flatten().copied().collect()
}

fn free_what_changes(thresholds: &mut [u8], row: &[[u8; 4]], old: &[[u8; 4]], next: &[[u8; 4]]) {
    vectorized!(_ => for (((threshold, pixel), old), next) in thresholds.iter_mut().zip(row).zip(old).zip(next) {
        *threshold |= u8::from((pixel != old) & (pixel != next)) * FREE;
    });
}

#[inline(always)]
fn cell(palette: &Palette, color: Rgb, threshold: u8) -> Cell {
    let Match { share, nearest, partner, error, .. } = palette.find(color);
    let is_free = (threshold == FREE) & !(palette.is_exact & (error == 0));
    Cell { color, index: if share > threshold { partner } else { nearest }, is_free, error }
}

impl Coder {
    pub fn new(shared: Palette, width: u32, opaque: bool, quality: u8) -> Self {
        let loss = Loss::at_quality(quality);
        let row = |y| (0..width as usize).map(|x| loss.dither_threshold(bayer(x, y))).collect();
        Self { shared, opaque, loss, thresholds: std::array::from_fn(row) }
    }

    pub fn shared_table(&self) -> Vec<u8> {
        table(&self.shared.colors)
    }

    pub fn encode(&self, before: Option<&Frame>, frame: &Frame, after: Option<&Frame>) -> gif::Frame<'static> {
        // A transparent frame is cleared away when its time is up, so the next starts from nothing.
        let rect = match before {
            None => Rect::of_size(frame.size()),
            Some(_) => frame.changes_from(before.filter(|_| self.opaque)).unwrap_or(Rect::DOT),
        };
        let frames = Neighbours { before, frame, after, rect };
        let mut matched = self.match_to(&self.shared, frames);
        let own = matched.needs_own_palette.then(|| self.own_palette(frames, &mut matched));
        let colors = own.as_ref().unwrap_or(&self.shared.colors);
        gif::Frame {
            dispose: if self.opaque { DisposalMethod::Keep } else { DisposalMethod::Background },
            transparent: clear_index(colors).filter(|_| before.is_some() || !self.opaque),
            left: rect.x as u16,
            top: rect.y as u16,
            width: rect.width as u16,
            height: rect.height as u16,
            buffer: lzw::compress(&matched.runs, &matched.cells, rect.width as usize, colors, self.loss).into(),
            palette: own.as_deref().map(table),
            ..gif::Frame::default()
        }
    }

    /// Sorts the pixels into those that are left transparent and those that need a cell.
    fn select(&self, palette: &Palette, Neighbours { before, frame, after, rect }: Neighbours) -> Matched {
        let (mut matched, can_skip) = (Matched::default(), clear_index(&palette.colors).is_some());
        let (blank, columns) = (vec![[0; 4]; rect.width as usize], rect.x as usize..(rect.x + rect.width) as usize);
        let mut thresholds = vec![0; rect.width as usize];
        // An earlier frame may have given a misfit a colour of its own.
        let is_misfit =
            |run: &[[u8; 4]]| palette.find([run[0][0], run[0][1], run[0][2]]).error > misfit_beyond(palette);
        matched.cells.reserve(rect.width as usize * rect.height as usize);
        for y in rect.y..rect.y + rect.height {
            let [row, old, next] = [Some(frame), before, after]
                .map(|frame| frame.map_or(&blank[..], |frame| &frame.row(y)[columns.clone()]));
            thresholds.copy_from_slice(&self.thresholds[y as usize % 8][columns.clone()]);
            if !self.loss.is_none() {
                free_what_changes(&mut thresholds, row, old, next);
            }
            // What shows through a transparent index, and how many such pixels in a row are worth one.
            let (beneath, least) = if self.opaque { (old, LEAST_KEPT_RUN) } else { (&blank[..], 1) };
            let mut x = 0;
            while x < row.len() {
                let same = if can_skip { common_length(&row[x..], &beneath[x..]) } else { 0 };
                if same >= least || row[x..x + same].chunk_by(PartialEq::eq).any(is_misfit) {
                    matched.runs.push(Run { clear: same as u32, cells: 0 });
                    x += same;
                    continue;
                }
                let rest = row[x + same..].iter().zip(&beneath[x + same..]);
                let run = x..x + same + rest.take_while(|(new, old)| new != old || !can_skip).count();
                if x == 0 {
                    matched.runs.push(Run { clear: 0, cells: 0 });
                }
                let pixels = row[run.clone()].iter().zip(&thresholds[run.clone()]);
                matched.cells.extend(pixels.map(|(&[r, g, b, _], &threshold)| cell(palette, [r, g, b], threshold)));
                matched.runs.last_mut().expect("each row starts one").cells += run.len() as u32;
                x = run.end;
            }
        }
        matched
    }

    fn match_to(&self, palette: &Palette, frames: Neighbours) -> Matched {
        let mut matched = self.select(palette, frames);
        let misfit_errors =
            matched.cells.iter().map(|cell| if cell.error > misfit_beyond(palette) { cell.error } else { 0 });
        let (total, worst) =
            misfit_errors.fold((0, 0), |(total, worst), error| (total + u64::from(error), error.max(worst)));
        let wrong = if palette.is_exact { 0 } else { WRONG };
        matched.needs_own_palette = worst > wrong || total > matched.cells.len() as u64 * MISFIT_ERROR_PER_PIXEL;
        matched
    }

    /// The shared palette, with the places that this frame does not use given to its misfits.
    fn own_palette(&self, frames: Neighbours, matched: &mut Matched) -> Vec<Rgb> {
        if self.shared.is_exact {
            let mut survey = Survey::default();
            survey.add(&frames.frame.crop(frames.rect), 1);
            if let Some(colors) = survey.exact(255 + usize::from(self.opaque)) {
                let palette = Palette::new(colors, true);
                *matched = self.match_to(&palette, frames);
                return palette.colors;
            }
        }
        let mut colors = self.shared.colors.clone();
        colors.resize(colors.len().max(255), [0; 3]);
        let (mut uses, fits) = ([0; 256], |cell: &Cell| cell.error <= misfit_beyond(&self.shared));
        matched.cells.iter().filter(|cell| fits(cell)).for_each(|cell| uses[usize::from(cell.index)] += 1);
        let mut spare: Vec<usize> = (0..colors.len()).collect();
        spare.sort_by_key(|&index| uses[index]);
        spare.truncate(spare.iter().filter(|&&index| uses[index] == 0).count().max(LEAST_OWN_COLORS));

        spare.iter().for_each(|&index| uses[index] = 0);
        let homeless: Vec<_> =
            matched.cells.iter_mut().filter(|cell| !fits(cell) || uses[usize::from(cell.index)] == 0).collect();
        let mut survey = Survey::default();
        survey.add_colors(&homeless.iter().map(|cell| cell.color).collect::<Vec<_>>(), 100 * spare.len());
        let new = survey.exact(spare.len()).unwrap_or_else(|| survey.reduced(spare.len()));
        spare.iter().zip(new).for_each(|(&index, color)| colors[index] = color);
        let palette = Palette::new(colors, false);
        for cell in homeless {
            Match { nearest: cell.index, error: cell.error, .. } = palette.find(cell.color);
        }
        palette.colors
    }
}
