//! Rectangles, circles and paths, with their fills and strokes.

use std::sync::{Arc, OnceLock};

use glam::Vec2;
use kurbo::{Affine, BezPath, Circle, Join, Rect, Shape as _, StrokeOpts};

use super::collider::Collider;
use super::growth::Extent;
use crate::diagnostics::Problem;
use crate::math::{Keys, NoiseClock};
use crate::picture::Bitmap;
use crate::preset;
use crate::preset::Radius;
use crate::scene::context::LayerContext;
use crate::scene::paint::{Paint, PaintedShape, Shader, ShapePaints, Texture, paint_over, upright_grid};
use crate::scene::path::{FlatPath, TOLERANCE};

/// A path larger than this is drawn coarser and magnified.
const LARGEST_SIDE: f32 = 4096.0;

pub struct Shape {
    geometry: Geometry,
    paints: Arc<ShapePaints>,
    /// 0 if there is no stroke.
    stroke_width: Keys<f64>,
    resolution: f32,
    antialias: bool,
    /// Filled in on first use, if no dimension changes.
    still: Option<Still>,
}

#[derive(Default)]
struct Still {
    drawing: OnceLock<Option<Drawing>>,
    collider: OnceLock<Arc<Collider>>,
}

enum Geometry {
    Rect(Keys<Vec2>),
    Circle(Keys<f64>),
    /// Its two radii.
    Ellipse(Keys<Vec2>),
    /// Also as straight lines.
    Path(BezPath, Arc<FlatPath>),
}

/// A shape at one instant, as a sprite about the layer's position.
#[derive(Clone)]
pub struct Drawing {
    pub shader: Shader,
    pub corner: Vec2,
    pub size: Vec2,
    pub color: [f32; 4],
}

impl Shape {
    /// `outline` is that of its path, if it has one.
    pub(super) fn new(
        shape: &preset::Shape,
        outline: Option<FlatPath>,
        resolution: f32,
        antialias: bool,
        context: &LayerContext,
    ) -> Result<Self, Problem> {
        let (geometry, is_still) = match (&shape.rect, &shape.circle, shape.path.as_ref().zip(outline)) {
            (Some(size), None, None) => (Geometry::Rect(size.clone()), size.is_constant()),
            (None, Some(Radius::Round(radius)), None) => (Geometry::Circle(radius.clone()), radius.is_constant()),
            (None, Some(Radius::Axes(radii)), None) => {
                let radii = radii.map(|axes| axes.0);
                (Geometry::Ellipse(radii.clone()), radii.is_constant())
            }
            (None, None, Some((path, outline))) => (Geometry::Path(path.0.clone(), outline.into()), true),
            _ if context.flawed => return Err(Problem::reported()),
            _ => return Err(context.span.problem("a shape needs exactly one of `rect`, `circle` and `path`")),
        };
        let is_still = is_still && shape.stroke.iter().all(|stroke| stroke.width.is_constant());
        let paints = ShapePaints {
            fill: shape
                .fill
                .as_ref()
                .map(|fill| Paint::new(fill, context.seeds))
                .or(shape.stroke.is_none().then_some(Paint::Flat([1.0; 4]))),
            stroke: shape.stroke.as_ref().map(|stroke| Paint::new(&stroke.color, context.seeds)),
        };
        Ok(Self {
            geometry,
            paints: Arc::new(paints),
            stroke_width: shape.stroke.as_ref().map_or(Keys::constant(0.0), |stroke| stroke.width.clone()),
            resolution,
            antialias,
            still: is_still.then(Default::default),
        })
    }

    /// `None` if there is nothing to see.
    pub fn drawing(&self, clock: NoiseClock) -> Option<Drawing> {
        let seconds = clock.seconds;
        if self.is_empty(seconds) {
            return None;
        }
        let draw = || {
            let paints = self.paints_at(clock);
            self.computed(seconds, &paints).or_else(|| self.painted(seconds, &paints))
        };
        let kept = self.still.as_ref().filter(|_| !self.paints.moves());
        kept.map_or_else(draw, |still| still.drawing.get_or_init(draw).clone())
    }

    /// Whether its drawing differs from one instant to the next.
    pub fn changes(&self) -> bool {
        !self.is_still() || self.paints.moves()
    }

    pub(super) fn paints_at(&self, clock: NoiseClock) -> Arc<ShapePaints> {
        if self.paints.moves() { Arc::new(self.paints.at_instant(clock)) } else { self.paints.clone() }
    }

    /// The top left corner and the size of the box round it, with its stroke.
    pub fn frame(&self, seconds: f64) -> [Vec2; 2] {
        let (bounds, stroke) = (self.path(seconds).bounding_box(), self.stroke_width(seconds));
        let corner = Vec2::new(bounds.x0 as f32, bounds.y0 as f32) - stroke / 2.0;
        [corner, Vec2::new(bounds.width() as f32, bounds.height() as f32) + stroke]
    }

    pub fn collider(&self, seconds: f64) -> Arc<Collider> {
        let build = || {
            Arc::new(match self.extent(seconds) {
                _ if self.is_empty(seconds) => Collider::Polygons(Vec::new()),
                // The lines that stand for a circle would differ from step to step, by more than a particle's gap.
                Extent::Ring(radii) if self.paints.fill.is_some() || !self.is_still() => Collider::Ring(radii),
                _ => Collider::polygons(self.parts(seconds, &self.paints).map(|(outline, _)| outline)),
            })
        };
        self.still.as_ref().map_or_else(build, |still| still.collider.get_or_init(build).clone())
    }

    pub fn extent(&self, seconds: f64) -> Extent {
        let half_width = self.stroke_width(seconds) / 2.0;
        let hole = |half: f32| if self.paints.fill.is_some() { 0.0 } else { (half - half_width).max(0.0) };
        match &self.geometry {
            Geometry::Circle(radius) => {
                let radius = radius.at(seconds).max(0.0) as f32;
                Extent::Ring([hole(radius), radius + half_width])
            }
            Geometry::Rect(size) | Geometry::Ellipse(size) => {
                let half = size.at(seconds).max(Vec2::ZERO) / if self.is_rect() { 2.0 } else { 1.0 };
                Extent::Frame([-half - half_width, -half.map(hole), half.map(hole), half + half_width])
            }
            Geometry::Path(_, outline) => Extent::Stroke { path: outline.clone(), half_width },
        }
    }

    /// The seconds at which a dimension has a key.
    pub fn size_keys(&self) -> Vec<f64> {
        let own: Vec<_> = match &self.geometry {
            Geometry::Circle(radius) => radius.places().collect(),
            Geometry::Rect(size) | Geometry::Ellipse(size) => size.places().collect(),
            Geometry::Path(..) => Vec::new(),
        };
        own.into_iter().chain(self.stroke_width.places()).collect()
    }

    /// As in SVG, a circle or a rectangle with no area has no stroke either.
    pub fn is_empty(&self, seconds: f64) -> bool {
        match &self.geometry {
            Geometry::Circle(radius) => radius.at(seconds) <= 0.0,
            Geometry::Rect(size) | Geometry::Ellipse(size) => size.at(seconds).min_element() <= 0.0,
            Geometry::Path(..) => false,
        }
    }

    pub fn is_still(&self) -> bool {
        self.still.is_some()
    }

    pub(super) fn is_rect(&self) -> bool {
        matches!(self.geometry, Geometry::Rect(_))
    }

    pub(super) fn is_path(&self) -> bool {
        matches!(self.geometry, Geometry::Path(..))
    }

    /// The edges of such a stroke are no ellipses, so it is painted as a path is.
    fn is_stroked_ellipse(&self) -> bool {
        matches!(self.geometry, Geometry::Ellipse(_)) && self.paints.stroke.is_some()
    }

    /// About how many texels its drawing takes.
    pub fn texture_pixels(&self, seconds: f64) -> u64 {
        if !self.is_path() && !self.is_stroked_ellipse() {
            return 0;
        }
        let (bounds, stroke) = (self.path(seconds).bounding_box(), self.stroke_width(seconds));
        let side = |length: f64| ((length as f32 + stroke) * self.resolution + 2.0).min(LARGEST_SIDE) as u64;
        side(bounds.width()) * side(bounds.height())
    }

    pub(super) fn stroke_width(&self, seconds: f64) -> f32 {
        self.stroke_width.at(seconds).max(0.0) as f32
    }

    /// A rectangle or circle needs no texture, and is exact at any size.
    fn computed(&self, seconds: f64, paints: &Arc<ShapePaints>) -> Option<Drawing> {
        let (size, is_round) = match &self.geometry {
            Geometry::Rect(size) => (size.at(seconds), false),
            Geometry::Circle(radius) => (Vec2::splat(2.0 * radius.at(seconds) as f32), true),
            Geometry::Ellipse(radii) if !self.is_stroked_ellipse() => (2.0 * radii.at(seconds), true),
            Geometry::Ellipse(_) | Geometry::Path(..) => return None,
        };
        let width = self.stroke_width(seconds);
        let outer = (size + width).max(Vec2::ZERO);
        let share = |size: Vec2| size.max(Vec2::ZERO) / outer.max(Vec2::splat(1e-9));
        let plain = |hole: Vec2| if is_round { Shader::Disc { hole: hole.x } } else { Shader::Box { hole } };
        let (shader, color) = match **paints {
            ShapePaints { fill: Some(Paint::Flat(color)), stroke: None } => (plain(Vec2::ZERO), color),
            ShapePaints { fill: None, stroke: Some(Paint::Flat(color)) } => (plain(share(size - width)), color),
            _ => {
                let (paints, filled, hole) = (paints.clone(), share(size), share(size - width));
                (Shader::PaintedShape(PaintedShape { paints, is_round, half: outer / 2.0, filled, hole }), [1.0; 4])
            }
        };
        Some(Drawing { shader, corner: outer * -0.5, size: outer, color })
    }

    pub(super) fn path(&self, seconds: f64) -> BezPath {
        match &self.geometry {
            Geometry::Rect(size) => {
                let [width, height] = size.at(seconds).to_array().map(|side| f64::from(side.max(0.0)));
                Rect::from_center_size((0.0, 0.0), (width, height)).to_path(TOLERANCE)
            }
            Geometry::Circle(radius) => Circle::new((0.0, 0.0), radius.at(seconds).max(0.0)).to_path(TOLERANCE),
            Geometry::Ellipse(radii) => {
                let [x, y] = radii.at(seconds).to_array().map(|radius| f64::from(radius.max(1e-6)));
                Affine::scale_non_uniform(x, y) * Circle::new((0.0, 0.0), 1.0).to_path(TOLERANCE / x.max(y))
            }
            Geometry::Path(path, _) => path.clone(),
        }
    }

    /// The area that the stroke covers.
    pub(super) fn stroked(&self, seconds: f64) -> BezPath {
        let join = if self.is_rect() { Join::Miter } else { Join::Round };
        let style = kurbo::Stroke::new(self.stroke_width(seconds).into()).with_join(join);
        kurbo::stroke(self.path(seconds), &style, &StrokeOpts::default(), TOLERANCE)
    }

    /// The fill and then the stroke, each as an area.
    fn parts<'p>(&self, seconds: f64, paints: &'p ShapePaints) -> impl Iterator<Item = (FlatPath, &'p Paint)> {
        let stroke = paints.stroke.as_ref().filter(|_| self.stroke_width(seconds) > 0.0);
        let fill = paints.fill.as_ref().map(|paint| (FlatPath::new(self.path(seconds)), paint));
        fill.into_iter().chain(stroke.map(|paint| (FlatPath::new(self.stroked(seconds)), paint)))
    }

    fn painted(&self, seconds: f64, paints: &ShapePaints) -> Option<Drawing> {
        let parts: Vec<_> = self.parts(seconds, paints).collect();
        let [low, high] =
            parts.iter().filter_map(|(outline, _)| outline.bounds()).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let resolution = self.resolution.min(LARGEST_SIDE / (high - low).max_element());
        // Texels line up with pixels, so a shape at a whole position is drawn as it was painted.
        let (low, high) = ((low * resolution).floor(), (high * resolution).ceil());
        let (corner, [width, height]) = (low / resolution, (high - low).to_array().map(|side| (side as u32).max(1)));
        let mut bitmap = Bitmap { width, height, texels: vec![[0; 4]; width as usize * height as usize] };
        for (outline, paint) in parts {
            paint_over(
                &mut bitmap,
                &outline.coverage(corner, resolution, [width, height], self.antialias),
                paint,
                upright_grid(corner, 1.0 / resolution),
            );
        }
        let size = bitmap.size() / resolution;
        Some(Drawing { shader: Shader::Image(Arc::new(Texture::new(bitmap, false))), corner, size, color: [1.0; 4] })
    }
}
