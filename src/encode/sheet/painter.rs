//! A page as a PNG file. Each row is compressed as soon as it is painted, so the page is never whole in memory.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::layout::Page;
use crate::disk::Staging;
use crate::error::{Error, Result};
use crate::picture::png::encoder;
use crate::picture::{Frame, Scanlines};

const CHUNK_BYTES: usize = 1 << 18;

/// An image, and the place of its top left corner on a page.
pub type Placed<'a> = (&'a Frame, [u32; 2]);

pub struct Painter<'a> {
    scanlines: Scanlines<BufWriter<Chunks>>,
    path: &'a Path,
    extrude: u32,
    /// The next to be painted.
    y: u32,
    row: Vec<[u8; 4]>,
}

/// Makes a chunk of image data of each write.
struct Chunks(png::Writer<BufWriter<File>>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self.0.write_chunk(png::chunk::IDAT, bytes).map(|()| bytes.len())?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes `page`, whose frames `paint` hands over. If those are opaque, `opaque_sizes` has their sizes.
pub fn write(
    page: &Page,
    extrude: u32,
    opaque_sizes: Option<&[[u32; 2]]>,
    (path, staging): (&Path, &Staging),
    paint: impl FnOnce(&mut Painter) -> Result<()>,
) -> Result<()> {
    let is_opaque = opaque_sizes.is_some_and(|sizes| is_filled(page, sizes, extrude));
    let (failed, [width, height]) = (|cause: io::Error| Error::write(path, cause), page.size);
    let header = encoder(staging.create(path)?.writer, page.size, is_opaque).write_header();
    let buffer = BufWriter::with_capacity(CHUNK_BYTES, Chunks(header.map_err(|cause| failed(cause.into()))?));
    let scanlines = Scanlines::new(buffer, width, is_opaque).map_err(failed)?;
    let mut painter = Painter { scanlines, path, extrude, y: 0, row: vec![[0; 4]; width as usize] };
    paint(&mut painter)?;
    painter.paint_down_to(height, &[])?;
    painter.scanlines.finish().and_then(|buffer| Ok(buffer.into_inner()?.0.finish()?)).map_err(failed)
}

/// Whether frames of these `sizes` leave no gap on `page`.
fn is_filled(page: &Page, sizes: &[[u32; 2]], extrude: u32) -> bool {
    let area = |size: &[u32; 2], margin: u32| size.iter().map(|side| u64::from(side + 2 * margin)).product::<u64>();
    let distinct: HashSet<_> = page.corners.iter().zip(sizes).collect();
    distinct.into_iter().map(|(_, size)| area(size, extrude)).sum::<u64>() == area(&page.size, 0)
}

impl Painter<'_> {
    /// Paints `images`, and all above them. Nothing can be added beside or above them after that.
    pub fn paint(&mut self, images: &[Placed]) -> Result<()> {
        self.paint_share(images, [1, 1])
    }

    /// Like [`Self::paint`], down to so many `parts` of `all` of their height.
    pub fn paint_share(&mut self, images: &[Placed], [parts, all]: [usize; 2]) -> Result<()> {
        let top = images.iter().map(|(_, [_, top])| *top).min().unwrap_or(0);
        let bottom = images.iter().map(|(image, [_, top])| top + image.height + self.extrude).max().unwrap_or(0);
        self.paint_down_to(top + ((bottom - top) as usize * parts / all) as u32, images)
    }

    fn paint_down_to(&mut self, bottom: u32, images: &[Placed]) -> Result<()> {
        let (mut waiting, mut crossed) = (images.to_vec(), Vec::new());
        waiting.sort_by_key(|(_, [_, top])| std::cmp::Reverse(*top));
        // An image's place stays its own until it ends, so only then is there anything to wipe.
        let mut is_stale = true;
        for y in self.y..bottom {
            crossed.extend(waiting.drain(waiting.partition_point(|(_, [_, top])| top - self.extrude > y)..));
            is_stale |= crossed.extract_if(.., |(image, [_, top])| y >= *top + image.height + self.extrude).count() > 0;
            if std::mem::take(&mut is_stale) {
                self.row.fill([0; 4]);
            }
            for &(image, [left, top]) in &crossed {
                let (source, margin) = (image.row(y.saturating_sub(top).min(image.height - 1)), self.extrude as usize);
                let target = &mut self.row[left as usize - margin..][..source.len() + 2 * margin];
                target[..margin].fill(source[0]);
                target[margin..][..source.len()].copy_from_slice(source);
                target[margin + source.len()..].fill(source[source.len() - 1]);
            }
            self.scanlines.push(&self.row).map_err(|cause| Error::write(self.path, cause))?;
        }
        self.y = self.y.max(bottom);
        Ok(())
    }
}
