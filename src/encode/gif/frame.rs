//! One frame of a GIF: which pixels it has to hold, and which colours they may take.
//!
//! A pixel that is the same in a neighbouring frame always gets the same colour, so it cannot flicker.

use gif::DisposalMethod;

use super::lzw::{self, Cell, Loss};
use super::palette::{Palette, Rgb, Survey};
use crate::Frame;
use crate::effect::Rect;
use crate::math::bayer;

/// A squared distance from the shared palette beyond which a pixel would gain from a colour of its own.
const MISFIT: u16 = 100;
/// One pixel this far off is enough to give its frame a palette.
const WRONG: u16 = 1500;
/// So is this much squared error in misfits for each pixel that changed.
const MISFIT_ERROR_PER_PIXEL: u64 = 8;
/// A frame's own palette has room for at least this many new colours.
const LEAST_OWN_COLORS: usize = 16;
/// Leaving fewer unchanged pixels in a row transparent breaks up more strings than it saves.
const LEAST_KEPT_RUN: usize = 12;

pub struct Coder {
    shared: Palette,
    opaque: bool,
    loss: Loss,
}

/// A frame's rectangle, matched to a palette.
#[derive(Default)]
struct Matched {
    cells: Vec<Cell>,
    /// The places in `cells` of the pixels that the palette fits badly.
    misfits: Vec<u32>,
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

/// The index after a palette's colours, if there is one.
fn clear_index(colors: &[Rgb]) -> Option<u8> {
    colors.len().try_into().ok()
}

fn table(colors: &[Rgb]) -> Vec<u8> {
    colors.iter().chain(clear_index(colors).map(|_| &colors[0])).flatten().copied().collect()
}

impl Coder {
    pub fn new(shared: Palette, opaque: bool, quality: u8) -> Self {
        Self { shared, opaque, loss: Loss::at_quality(quality) }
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
            buffer: lzw::compress(&matched.cells, rect.width as usize, colors, self.loss).into(),
            palette: own.as_deref().map(table),
            ..gif::Frame::default()
        }
    }

    fn match_to(&self, palette: &Palette, Neighbours { before, frame, after, rect }: Neighbours) -> Matched {
        let mut matched =
            Matched { cells: Vec::with_capacity(rect.width as usize * rect.height as usize), ..Matched::default() };
        let clear = clear_index(&palette.colors).map(Cell::fixed);
        let (misfit, kept) = (if palette.is_exact { 0 } else { MISFIT }, clear.filter(|_| self.opaque));
        let (mut changed, mut misfit_error, mut worst) = (0, 0, 0);
        let columns = rect.x as usize..(rect.x + rect.width) as usize;
        for y in rect.y..rect.y + rect.height {
            let (row, old, next) = (frame.row(y), before.map(|before| before.row(y)), after.map(|after| after.row(y)));
            let is_unchanged = |x: usize| old.is_some_and(|old| old[x] == row[x]);
            let mut x = columns.start;
            while x < columns.end {
                let (skipped, least) = match self.opaque {
                    true => ((x..columns.end).take_while(|&x| is_unchanged(x)).count(), LEAST_KEPT_RUN),
                    false => (row[x..columns.end].iter().take_while(|pixel| pixel[3] == 0).count(), 1),
                };
                if let Some(clear) = clear.filter(|_| skipped >= least) {
                    matched.cells.extend(std::iter::repeat_n(clear, skipped));
                    x += skipped;
                    continue;
                }
                let [r, g, b, _] = row[x];
                let found = palette.find([r, g, b]);
                let is_still = is_unchanged(x) || next.is_some_and(|next| next[x] == row[x]);
                let cell = match kept {
                    // An earlier frame may have given it a colour of its own.
                    Some(kept) if found.error > misfit && is_unchanged(x) => kept,
                    _ if palette.is_exact && found.error == 0 => {
                        Cell { color: [r, g, b], ..Cell::fixed(found.nearest) }
                    }
                    _ => {
                        if found.error > misfit {
                            matched.misfits.push(matched.cells.len() as u32);
                            (misfit_error, worst) = (misfit_error + u64::from(found.error), worst.max(found.error));
                        }
                        changed += 1;
                        let dithers = (is_still || self.loss.is_none()) && found.share > bayer(x, y as usize);
                        Cell {
                            color: [r, g, b],
                            index: if dithers { found.partner } else { found.nearest },
                            is_free: !is_still,
                            error: found.error,
                        }
                    }
                };
                matched.cells.push(cell);
                x += 1;
            }
        }
        matched.needs_own_palette =
            worst > if palette.is_exact { 0 } else { WRONG } || misfit_error > changed * MISFIT_ERROR_PER_PIXEL;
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
        let Matched { cells, misfits, .. } = matched;
        let mut colors = self.shared.colors.clone();
        let old_clear = clear_index(&colors);
        colors.resize(colors.len().max(255), [0; 3]);
        let mut uses = [0; 256];
        for cell in cells.iter_mut() {
            if Some(cell.index) == old_clear {
                cell.index = 255;
            }
            uses[usize::from(cell.index)] += 1;
        }
        misfits.iter().for_each(|&place| uses[usize::from(cells[place as usize].index)] -= 1);
        let mut spare: Vec<u8> = (0..=(colors.len() - 1) as u8).collect();
        spare.sort_by_key(|&index| uses[usize::from(index)]);
        spare.truncate(spare.iter().filter(|&&index| uses[usize::from(index)] == 0).count().max(LEAST_OWN_COLORS));

        let mut is_homeless = [false; 256];
        spare.iter().for_each(|&index| is_homeless[usize::from(index)] = true);
        misfits.retain(|&place| !is_homeless[usize::from(cells[place as usize].index)]);
        misfits.extend(
            (0..).zip(cells.iter()).filter(|(_, cell)| is_homeless[usize::from(cell.index)]).map(|(place, _)| place),
        );
        let mut survey = Survey::default();
        survey.add_colors(
            &misfits.iter().map(|&place| cells[place as usize].color).collect::<Vec<_>>(),
            100 * spare.len(),
        );
        let new = survey.exact(spare.len()).unwrap_or_else(|| survey.reduced(spare.len()));
        spare.iter().zip(new).for_each(|(&index, color)| colors[usize::from(index)] = color);

        let palette = Palette::new(colors, false);
        for &place in misfits.iter() {
            let cell = &mut cells[place as usize];
            let found = palette.find(cell.color);
            (cell.index, cell.error) = (found.nearest, found.error);
        }
        palette.colors
    }
}
