//! `movePath`, as a speed and a direction that change over life.

use super::curve::Curve;
use super::formula::evaluate;
use crate::import::Outcome;

const PIECES: usize = 96;

/// Both are evenly spaced over a life.
pub struct Course {
    pub speeds: Vec<f64>,
    /// From the launch direction.
    pub degrees: Vec<f64>,
}

/// That of a particle which lives `seconds`, moves ahead at `factor` times `speed`, and lies as far to the side as
/// `formula` says of that distance.
pub fn course(formula: &str, speed: &Curve, factor: f64, seconds: f64) -> Outcome<Course> {
    let (step, mut ahead) = (seconds.max(1e-3) / PIECES as f64, 0.0);
    let mut points = vec![[0.0; 2]];
    for piece in 0..PIECES {
        ahead += speed.at((piece as f64 + 0.5) / PIECES as f64)[0] * factor * step;
        let aside = evaluate(formula, ahead).filter(|aside| aside.is_finite());
        points.push([ahead, aside.ok_or_else(|| format!("the path `{formula}` cannot be worked out"))?]);
    }
    let mut course = Course { speeds: Vec::new(), degrees: Vec::new() };
    for index in 0..=PIECES {
        let (before, after) = (index.saturating_sub(1), PIECES.min(index + 1));
        let [x, y] = [0, 1].map(|axis| (points[after][axis] - points[before][axis]) / ((after - before) as f64 * step));
        // A particle that moves backwards keeps its direction, so that the angle never wraps round.
        let way = x.signum();
        course.speeds.push(way * libm::hypot(x, y) / factor.max(1e-3));
        course.degrees.push(libm::atan2(y * way, x * way).to_degrees());
    }
    Ok(course)
}
