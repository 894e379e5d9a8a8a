//! Paths cut into straight lines, to travel along, fill and hit.

use glam::Vec2;
use kurbo::{PathEl, Point};

use crate::diagnostics::{Problem, Span};
use crate::{limits, preset};

/// How far a line may stray from the curve that it stands for, in canvas units.
pub const TOLERANCE: f64 = 0.01;

#[derive(Clone, Default)]
pub struct FlatPath {
    /// Runs of joined points.
    pub contours: Vec<Vec<Vec2>>,
}

impl FlatPath {
    /// Stops well past the limit on points, which [`PathLoader`] makes an error.
    pub fn new(path: impl IntoIterator<Item = PathEl>) -> Self {
        let mut contours: Vec<Vec<Vec2>> = Vec::new();
        let points = std::cell::Cell::new(0);
        let vector = |point: Point| Vec2::new(point.x as f32, point.y as f32);
        kurbo::flatten(
            path.into_iter().take_while(|_| points.get() <= 2 * limits::PATH_POINTS),
            TOLERANCE,
            |element| {
                points.set(points.get() + 1);
                match (element, contours.last_mut()) {
                    (PathEl::MoveTo(point), _) => contours.push(vec![vector(point)]),
                    (PathEl::LineTo(point), Some(contour)) => contour.push(vector(point)),
                    (PathEl::ClosePath, Some(contour)) => contour.push(contour[0]),
                    _ => {}
                }
            },
        );
        contours.iter_mut().for_each(Vec::dedup);
        contours.retain(|contour| contour.len() > 1);
        Self { contours }
    }

    pub fn points(&self) -> impl Iterator<Item = Vec2> + '_ {
        self.contours.iter().flatten().copied()
    }

    /// The point on it that is nearest to `point`.
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let on_line = |pair: &[Vec2]| {
            let way = pair[1] - pair[0];
            pair[0] + way * ((point - pair[0]).dot(way) / way.length_squared()).clamp(0.0, 1.0)
        };
        let candidates = self.contours.iter().flat_map(|contour| contour.windows(2)).map(on_line);
        candidates.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
    }

    pub fn is_closed(&self) -> bool {
        self.contours.iter().all(|contour| contour[0].distance(contour[contour.len() - 1]) < 1e-3)
    }

    /// The top left and bottom right corners, unless the outline is empty.
    pub fn bounds(&self) -> Option<[Vec2; 2]> {
        self.points().map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
    }

    /// The share of each pixel that the filled outline covers, from 0 to 255, row by row.
    pub fn coverage(&self, origin: Vec2, resolution: f32, [width, height]: [u32; 2], antialias: bool) -> Vec<u8> {
        let mut builder = tiny_skia::PathBuilder::new();
        for contour in &self.contours {
            for (index, point) in contour.iter().map(|&point| (point - origin) * resolution).enumerate() {
                if index == 0 { builder.move_to(point.x, point.y) } else { builder.line_to(point.x, point.y) }
            }
            builder.close();
        }
        let mut mask = tiny_skia::Mask::new(width, height).expect("callers ask for at least one pixel");
        if let Some(path) = builder.finish() {
            mask.fill_path(&path, tiny_skia::FillRule::Winding, antialias, tiny_skia::Transform::identity());
        }
        mask.take()
    }
}

/// Flattens a preset's paths, within the limit on their points.
#[derive(Default)]
pub struct PathLoader {
    points: usize,
}

impl PathLoader {
    pub fn flatten(&mut self, path: &preset::Path, span: Span) -> Result<FlatPath, Problem> {
        if self.points > limits::PATH_POINTS {
            return Err(Problem::reported());
        }
        let outline = FlatPath::new(&path.0);
        self.points += outline.points().count();
        if self.points > limits::PATH_POINTS {
            return Err(span.problem(format!("together the paths pass the limit of {} points", limits::PATH_POINTS)));
        }
        if outline.contours.is_empty() { Err(span.problem("this path goes nowhere")) } else { Ok(outline) }
    }
}
