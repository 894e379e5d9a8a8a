//! Text in a font file: kerned, joined, and in the order in which it is read.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use harfrust::{Buffer, Direction, ShapeOptions, ShaperFont};
use kurbo::{Affine, BezPath};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use unicode_bidi::ParagraphBidiInfo;
use unicode_script::{Script, UnicodeScript};

use crate::scene::path::FlatPath;

pub struct Font<'a> {
    outlines: FontRef<'a>,
    layout: harfrust::Font,
}

impl<'a> Font<'a> {
    /// `None` unless it is a TTF or OTF file.
    pub fn new(bytes: &'a Arc<[u8]>) -> Option<Self> {
        let shared: Arc<dyn AsRef<[u8]> + Send + Sync> = Arc::new(bytes.clone());
        Some(Self { outlines: FontRef::from_index(bytes, 0).ok()?, layout: harfrust::Font::new(shared, 0)? })
    }

    /// The outlines of `text` about its centre, and its extent. `indent` is the share of the room left over that goes
    /// before a line. Fails with a letter that the font lacks.
    pub fn typeset(&self, text: &str, size: f32, indent: f64) -> Result<(FlatPath, Vec2), char> {
        let shaper = ShaperFont::new(&self.layout);
        let lines = text.lines().map(|line| self.set_line(&shaper, line, size)).collect::<Result<Vec<_>, _>>()?;
        let metrics = self.outlines.metrics(Size::new(size), LocationRef::default());
        let pitch = metrics.ascent - metrics.descent + metrics.leading;
        let width = lines.iter().map(|(_, width)| *width).fold(0.0, f32::max);
        let extent = Vec2::new(width, pitch * lines.len() as f32 - metrics.leading);
        let placed = lines.into_iter().enumerate().flat_map(|(row, (path, width))| {
            let left = f64::from(extent.x - width) * indent - f64::from(extent.x) / 2.0;
            let baseline = f64::from(metrics.ascent + pitch * row as f32 - extent.y / 2.0);
            Affine::translate((left.round(), baseline.round())) * path
        });
        Ok((FlatPath::new(placed), extent))
    }

    /// The line's outlines from the left end of its baseline, and its width.
    fn set_line(&self, shaper: &ShaperFont, line: &str, pixels: f32) -> Result<(BezPath, f32), char> {
        let (size, location) = (Size::new(pixels), LocationRef::default());
        let (advances, glyphs) = (self.outlines.glyph_metrics(size, location), self.outlines.outline_glyphs());
        let per_unit = pixels / f32::from(self.outlines.metrics(size, location).units_per_em.max(1));
        let (mut pen, mut width) = (Pen::default(), 0.0);
        for (range, direction) in runs(line) {
            let (run, mut buffer) = (&line[range], Buffer::new());
            let letter_at = |cluster: u32| run[cluster as usize..].chars().next().unwrap_or(' ');
            buffer.push_str(run);
            buffer.set_direction(direction);
            buffer.guess_segment_properties();
            harfrust::shape(shaper, &mut buffer, ShapeOptions::default()).map_err(|_| letter_at(0))?;
            for (info, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
                let glyph = GlyphId::new(info.glyph_id);
                pen.origin = Vec2::new(width + place.x_offset as f32 * per_unit, place.y_offset as f32 * per_unit);
                let outline = glyphs.get(glyph).filter(|_| glyph != GlyphId::NOTDEF);
                let drawn =
                    outline.and_then(|outline| outline.draw(DrawSettings::unhinted(size, location), &mut pen).ok());
                drawn.ok_or_else(|| letter_at(info.cluster))?;
                // The advance is scaled as the outline is, and the shaper only adjusts it.
                let adjustment = (place.x_advance - shaper.glyph_h_advance(glyph)) as f32 * per_unit;
                width += advances.advance_width(glyph).unwrap_or(0.0) + adjustment;
            }
        }
        Ok((pen.path, width))
    }
}

/// The parts of `line` that each have one direction and one script, from left to right.
fn runs(line: &str) -> Vec<(Range<usize>, Direction)> {
    if line.is_empty() {
        return Vec::new();
    }
    let (levels, directed) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    let split = |range: Range<usize>| {
        let (mut parts, mut start, mut script) = (Vec::new(), range.start, None);
        for (place, letter) in line[range.clone()].char_indices() {
            let own = letter.script();
            let is_shared = matches!(own, Script::Common | Script::Inherited | Script::Unknown);
            if !is_shared && script.replace(own).is_some_and(|before| before != own) {
                parts.push(std::mem::replace(&mut start, range.start + place)..start);
            }
        }
        parts.push(start..range.end);
        let direction = if levels[range.start].is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };
        if direction == Direction::RightToLeft {
            parts.reverse();
        }
        parts.into_iter().map(move |part| (part, direction))
    };
    directed.into_iter().flat_map(split).collect()
}

/// Collects a line's glyphs, turning the font's upward y down.
#[derive(Default)]
struct Pen {
    path: BezPath,
    /// Of the glyph being drawn.
    origin: Vec2,
}

impl Pen {
    fn point(&self, x: f32, y: f32) -> kurbo::Point {
        (f64::from(self.origin.x + x), f64::from(-(self.origin.y + y))).into()
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.point(x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.path.quad_to(self.point(cx, cy), self.point(x, y));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.path.curve_to(self.point(cx0, cy0), self.point(cx1, cy1), self.point(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}
