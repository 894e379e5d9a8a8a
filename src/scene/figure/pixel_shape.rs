//! A shape in pixel art whose stroke is too thin to be drawn as an area. It is drawn anew for each pose.

use glam::Vec2;
use kurbo::{Affine, Shape as _};

use super::shape::Shape;
use crate::math::{HAIRLINE_WIDTH, NoiseClock, Pose, hairline};
use crate::picture::Bitmap;
use crate::scene::paint::paint_over;
use crate::scene::path::FlatPath;

/// Pixels of the canvas.
pub struct Patch {
    pub corner: Vec2,
    pub bitmap: Bitmap,
}

impl Shape {
    /// Whether the stroke would break up or double its corners, if it were drawn as an area without smoothing.
    pub fn needs_hairline(&self, seconds: f64, pose: &Pose) -> bool {
        let narrowest = self.stroke_width(seconds) * pose.stretch_range()[0];
        let is_upright = self.is_rect() && pose.axis.abs().min_element() == 0.0 && pose.shear == 0.0;
        narrowest > 0.0 && narrowest < if is_upright { 0.999 } else { HAIRLINE_WIDTH }
    }

    /// The part of it that lies on a canvas of this `size`, if any.
    pub fn patch(&self, clock: NoiseClock, pose: &Pose, size: Vec2) -> Option<Patch> {
        let (seconds, paints) = (clock.seconds, self.paints_at(clock));
        let (path, to_canvas) = (self.path(seconds), self.snapped(seconds, pose)?);
        let middle = FlatPath::new(to_canvas * path);
        let widest = self.stroke_width(seconds) * pose.stretch_range()[1];
        let [low, high] = middle.bounds()?;
        let (corner, end) = ((low - widest).floor().max(Vec2::ZERO), (high + widest + 1.0).ceil().min(size));
        let [width, height] =
            Some(end - corner).filter(|sides| sides.min_element() >= 1.0)?.to_array().map(|side| side as u32);

        let area = |outline: &FlatPath| outline.coverage(corner, 1.0, [width, height], false);
        let mut stroke = match widest < HAIRLINE_WIDTH {
            true => vec![0; width as usize * height as usize],
            false => area(&FlatPath::new(to_canvas * self.stroked(seconds))),
        };
        for dot in middle.contours.iter().flat_map(|points| hairline(points, size)) {
            let [x, y] = [0, 1].map(|axis| (dot.pixel[axis] - corner[axis] as i32) as u32);
            if x < width && y < height {
                stroke[(y * width + x) as usize] = 255;
            }
        }

        let mut bitmap = Bitmap { width, height, texels: vec![[0; 4]; stroke.len()] };
        let to_paint = to_canvas.inverse() * Affine::translate((f64::from(corner.x), f64::from(corner.y)));
        let [a, b, c, d, e, f] = to_paint.as_coeffs().map(|coefficient| coefficient as f32);
        let grid = [Vec2::new(e, f), Vec2::new(a, b), Vec2::new(c, d)];
        paints.fill.iter().for_each(|paint| paint_over(&mut bitmap, &area(&middle), paint, grid));
        paints.stroke.iter().for_each(|paint| paint_over(&mut bitmap, &stroke, paint, grid));
        Some(Patch { corner, bitmap })
    }

    /// From its own units to the canvas's. A circle or a rectangle is fitted so that its outermost points lie on the
    /// centres of pixels, which makes it symmetrical.
    fn snapped(&self, seconds: f64, pose: &Pose) -> Option<Affine> {
        let [right, down] = [Vec2::X, Vec2::Y].map(|axis| pose.vector(axis));
        let linear = Affine::new([right.x, right.y, down.x, down.y, 0.0, 0.0].map(f64::from));
        let moved = |to: Vec2| Affine::translate((f64::from(to.x), f64::from(to.y)));
        let nearest = |at: Vec2| (at + 0.5).floor();
        if self.is_path() {
            return Some(moved(nearest(pose.position)) * linear);
        }
        let bounds = (linear * self.path(seconds)).bounding_box();
        let own =
            Some(Vec2::new(bounds.width() as f32, bounds.height() as f32)).filter(|own| own.min_element() > 0.0)?;
        let (whole, half_outside) = (nearest(own), (nearest(own) + 1.0) / 2.0);
        let fit = Affine::scale_non_uniform(f64::from(whole.x / own.x).max(1e-3), f64::from(whole.y / own.y).max(1e-3));
        Some(moved(nearest(pose.position - half_outside) + half_outside) * fit * linear)
    }
}
