//! Paths cut into straight lines, to travel along, fill and hit.

use glam::Vec2;
use kurbo::{PathEl, Point};

use super::Resolver;
use crate::limits;
use crate::preset::motion::Path;
use crate::preset::{Problem, Span};

/// How far a line may stray from the curve that it stands for, in canvas units.
pub const TOLERANCE: f64 = 0.01;

#[derive(Clone, Default)]
pub struct Outline {
    /// Runs of joined points.
    pub contours: Vec<Vec<Vec2>>,
}

impl Outline {
    /// Stops well past the limit on points, which [`Resolver::outline`] makes an error.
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

impl Resolver<'_> {
    pub(super) fn outline(&mut self, path: &Path, span: Span) -> Result<Outline, Problem> {
        if self.path_points > limits::PATH_POINTS {
            return Err(Problem::reported());
        }
        let outline = Outline::new(&path.0);
        self.path_points += outline.points().count();
        if self.path_points > limits::PATH_POINTS {
            return Err(span.problem(format!("together the paths pass the limit of {} points", limits::PATH_POINTS)));
        }
        if outline.contours.is_empty() { Err(span.problem("this path goes nowhere")) } else { Ok(outline) }
    }
}

/// An outline measured along its length.
#[derive(Clone)]
pub struct Route {
    pub(super) points: Vec<Vec2>,
    /// The share of the whole length at which each point lies. The gap between contours has no length.
    pub(super) shares: Vec<f64>,
    /// The shares at which a new contour starts.
    pub gaps: Vec<f64>,
    /// One contour that ends where it starts.
    pub is_loop: bool,
    /// 1 if the enclosed area lies to the right of the way round, otherwise −1.
    pub winding: f32,
}

impl Route {
    /// `outline` must have a length.
    pub fn new(outline: &Outline) -> Self {
        let (mut shares, mut gaps, mut length, mut area) = (Vec::new(), Vec::new(), 0.0, 0.0);
        for contour in &outline.contours {
            gaps.extend((length > 0.0).then_some(length));
            shares.push(length);
            for pair in contour.windows(2) {
                length += f64::from(pair[0].distance(pair[1]));
                area += pair[0].perp_dot(pair[1]);
                shares.push(length);
            }
        }
        shares.iter_mut().chain(&mut gaps).for_each(|distance| *distance /= length.max(1e-30));
        let is_loop = gaps.is_empty() && outline.is_closed();
        Self { points: outline.points().collect(), shares, gaps, is_loop, winding: if area < 0.0 { -1.0 } else { 1.0 } }
    }

    /// The point and the direction of travel at `share` of the way.
    pub fn at(&self, share: f64) -> (Vec2, Vec2) {
        let share = if self.is_loop { share - share.floor() } else { share.clamp(0.0, 1.0) };
        let end = self.shares.partition_point(|&at| at <= share).clamp(1, self.points.len() - 1);
        let along = (share - self.shares[end - 1]) / (self.shares[end] - self.shares[end - 1]).max(1e-30);
        let line = self.points[end] - self.points[end - 1];
        (self.points[end - 1] + line * along as f32, line.normalize_or(Vec2::X))
    }

    /// The shares at which the route turns sharply or jumps.
    pub fn corners(&self) -> impl Iterator<Item = f64> + '_ {
        let sharp = |three: &[Vec2]| {
            (three[1] - three[0]).normalize_or_zero().dot((three[2] - three[1]).normalize_or_zero()) < 0.97
        };
        let turns = self.points.windows(3).zip(&self.shares[1..]).filter(move |(three, _)| sharp(three));
        turns.map(|(_, share)| *share).chain(self.gaps.iter().copied())
    }
}
