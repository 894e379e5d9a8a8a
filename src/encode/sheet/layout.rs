//! Where each frame goes on a sheet.

use std::ops::Range;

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

pub fn within_sheet(pixels: u64) -> Result<()> {
    within_limit(pixels, limits::SHEET_PIXELS, || "the pixels in a sprite sheet".into())
}

/// Lays frames of these `sizes` out in rows, in order. Neighbours are alike in height, so little is wasted.
pub fn pages(sizes: &[[u32; 2]], layout: &SheetLayout) -> Result<Vec<Page>> {
    let (extrude, padding) = (u32::from(layout.extrude), u32::from(layout.padding));
    let side = layout.max_page.unwrap_or(DEFAULT_PAGE_SIDE);
    within_limit(side.into(), limits::CANVAS_SIDE.into(), || format!("a page of {side} pixels a side"))?;
    let largest = sizes.iter().fold([0; 2], |[width, height], size| [width.max(size[0]), height.max(size[1])]);
    // Each slot has padding on its right and below, which the page's last ones do not need.
    let slot = |size: [u32; 2]| if layout.pack { size } else { largest }.map(|length| length + 2 * extrude + padding);
    let ([widest, tallest], room) = (slot(largest), side + padding);
    let area: u64 = sizes.iter().map(|&size| slot(size).map(u64::from)).map(|[width, height]| width * height).sum();
    within_sheet(area)?;
    let row_width = match layout.columns {
        Some(0) => return Err(Error::Usage("a sheet needs at least 1 column".into())),
        Some(columns) => columns.min(sizes.len() as u32).saturating_mul(widest),
        None => (area.isqrt() as u32).next_multiple_of(widest).min(room).max(widest),
    };
    if row_width.max(tallest) > room {
        let needed = row_width.max(tallest) - padding;
        return Err(Error::Usage(format!(
            "this sheet needs pages of {needed} pixels a side, and `SheetLayout::max_page` is {side}"
        )));
    }

    let mut pages = vec![Page::default()];
    let (mut x, mut y, mut bottom) = (0, 0, 0);
    for (index, [width, height]) in sizes.iter().map(|&size| slot(size)).enumerate() {
        if x + width > row_width {
            (x, y) = (0, bottom);
        }
        if y + height > room {
            pages.push(Page { frames: index..index, ..Page::default() });
            (x, y, bottom) = (0, 0, 0);
        }
        let page = pages.last_mut().expect("there is always a page");
        page.frames.end += 1;
        page.corners.push([x + extrude, y + extrude]);
        (x, bottom) = (x + width, bottom.max(y + height));
        page.size = [page.size[0].max(x - padding), bottom - padding];
    }
    Ok(pages)
}
