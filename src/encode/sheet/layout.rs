//! Where each frame goes on a sheet.

use std::collections::HashMap;
use std::ops::Range;

use super::skyline;
use crate::encode::export::SheetLayout;
use crate::error::{Error, Result, within_limit};
use crate::limits;

/// Most GPUs take a texture of this side.
const DEFAULT_PAGE_SIDE: u32 = 8192;

#[derive(Default)]
pub struct Page {
    pub size: [u32; 2],
    /// The frames on it, which follow each other.
    pub frames: Range<usize>,
    /// The top left corner of each.
    pub corners: Vec<[u32; 2]>,
}

/// What a frame needs on a page.
#[derive(Clone, Copy)]
pub struct Cell {
    pub size: [u32; 2],
    /// Frames with the same one are equal.
    pub image: usize,
}

pub fn within_sheet(pixels: u64) -> Result<()> {
    within_limit(pixels, limits::SHEET_PIXELS, || "the pixels in a sprite sheet".into())
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

/// Lays frames out, `is_packed` or else in a grid.
pub fn pages(cells: &[Cell], layout: &SheetLayout, is_packed: bool) -> Result<Vec<Page>> {
    let side = layout.max_page.unwrap_or(DEFAULT_PAGE_SIDE);
    within_limit(side.into(), limits::CANVAS_SIDE.into(), || format!("a page of {side} pixels a side"))?;
    let side = if layout.power_of_two { 1 << side.max(1).ilog2() } else { side };
    let paper = Paper { layout, side };
    let largest = paper
        .slot(cells.iter().fold([0; 2], |[width, height], cell| [width.max(cell.size[0]), height.max(cell.size[1])]));
    let pages = if is_packed { paper.packed(cells, largest)? } else { paper.grid(cells.len(), largest)? };
    // The gaps that packing leaves do not count against the limit.
    within_sheet(pages.iter().map(|page| area(page.size)).sum::<u64>() / 4)?;
    Ok(pages)
}

struct Paper<'a> {
    layout: &'a SheetLayout,
    side: u32,
}

impl Paper<'_> {
    /// Each slot has padding on its right and below, which a page's last ones do not need.
    fn slot(&self, size: [u32; 2]) -> [u32; 2] {
        size.map(|length| length + 2 * u32::from(self.layout.extrude) + u32::from(self.layout.padding))
    }

    fn room(&self) -> u32 {
        self.side + u32::from(self.layout.padding)
    }

    fn hold(&self, [width, height]: [u32; 2]) -> Result<()> {
        if width.max(height) <= self.room() {
            return Ok(());
        }
        let (needed, side) = (width.max(height) - u32::from(self.layout.padding), self.side);
        Err(Error::Usage(format!(
            "this sheet needs pages of {needed} pixels a side, and `SheetLayout::max_page` is {side}"
        )))
    }

    /// The page of the `frames` that have these slots, each a corner and a size.
    fn page(&self, frames: Range<usize>, slots: impl Iterator<Item = [[u32; 2]; 2]> + Clone) -> Page {
        let reach = |axis: usize| {
            slots.clone().map(|[corner, size]| corner[axis] + size[axis]).max().unwrap_or(0)
                - u32::from(self.layout.padding)
        };
        let size =
            [0, 1].map(|axis| if self.layout.power_of_two { reach(axis).next_power_of_two() } else { reach(axis) });
        Page {
            size,
            frames,
            corners: slots.map(|[corner, _]| corner.map(|at| at + u32::from(self.layout.extrude))).collect(),
        }
    }

    fn grid(&self, count: usize, slot @ [width, height]: [u32; 2]) -> Result<Vec<Page>> {
        within_sheet(area(slot) * count as u64)?;
        let columns = match self.layout.columns {
            Some(0) => return Err(Error::Usage("a sheet needs at least 1 column".into())),
            Some(columns) => columns.min(count as u32),
            None => ((area(slot) * count as u64).isqrt() as u32).div_ceil(width).min(self.room() / width).max(1),
        };
        self.hold([columns.saturating_mul(width), height])?;
        let per_page = (columns * (self.room() / height)) as usize;
        let page = |first: usize| {
            let frames = first..count.min(first + per_page);
            self.page(
                frames.clone(),
                (0..frames.len() as u32).map(|nth| [[nth % columns * width, nth / columns * height], slot]),
            )
        };
        Ok((0..count).step_by(per_page).map(page).collect())
    }

    /// Each page takes as many of the next frames as fit, so that an animation is on few pages.
    fn packed(&self, cells: &[Cell], largest: [u32; 2]) -> Result<Vec<Page>> {
        self.hold(largest)?;
        let (mut pages, mut first) = (Vec::new(), 0);
        while first < cells.len() {
            let fits = |count: usize| self.strip(cells, first..first + count, self.room()).size[1] <= self.side;
            let (mut fitting, mut too_many) = (1, 2);
            while fitting < cells.len() - first && fits(too_many.min(cells.len() - first)) {
                (fitting, too_many) = (too_many.min(cells.len() - first), 2 * too_many);
            }
            too_many = too_many.min(cells.len() - first + usize::from(fitting == cells.len() - first));
            while fitting + 1 < too_many {
                let middle = fitting.midpoint(too_many);
                *(if fits(middle) { &mut fitting } else { &mut too_many }) = middle;
            }
            pages.push(self.tightest(cells, first..first + fitting));
            first += fitting;
        }
        Ok(pages)
    }

    /// The smallest of a few pages that hold `frames`, about as wide as they are high.
    fn tightest(&self, cells: &[Cell], frames: Range<usize>) -> Page {
        let (slots, _) = self.distinct(&cells[frames.clone()]);
        let square = slots.iter().map(|&slot| area(slot)).sum::<u64>().isqrt() as u32;
        let widest = slots.iter().map(|slot| slot[0]).max().unwrap_or(1);
        let width = |twentieths: u32| match (square * twentieths / 20).max(widest) {
            width if self.layout.power_of_two => {
                (width.next_power_of_two() + u32::from(self.layout.padding)).min(self.room())
            }
            width => width.min(self.room()),
        };
        let mut widths: Vec<_> = (15..=30).map(width).chain([self.room()]).collect();
        widths.dedup();
        let fitting = widths
            .into_iter()
            .map(|width| self.strip(cells, frames.clone(), width))
            .filter(|page| page.size[1] <= self.side);
        // The full width is there only for when nothing else fits.
        fitting
            .min_by_key(|page| (page.size[0] > 2 * square.max(widest), area(page.size)))
            .expect("the full width holds them")
    }

    fn strip(&self, cells: &[Cell], frames: Range<usize>, width: u32) -> Page {
        let (slots, of_cells) = self.distinct(&cells[frames.clone()]);
        let corners = skyline::pack(&slots, width);
        self.page(frames, of_cells.iter().map(|&nth| [corners[nth], slots[nth]]))
    }

    /// The slots of the different images among `cells`, and which of them each cell has.
    fn distinct(&self, cells: &[Cell]) -> (Vec<[u32; 2]>, Vec<usize>) {
        let (mut slots, mut seen) = (Vec::new(), HashMap::new());
        let place = |cell: &Cell| {
            *seen.entry(cell.image).or_insert_with(|| {
                slots.push(self.slot(cell.size));
                slots.len() - 1
            })
        };
        let of_cells = cells.iter().map(place).collect();
        (slots, of_cells)
    }
}
