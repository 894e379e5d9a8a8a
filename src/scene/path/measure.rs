//! A path measured along its length.

use glam::Vec2;

use super::flat::FlatPath;

#[derive(Clone)]
pub struct PathMeasure {
    points: Vec<Vec2>,
    /// The share of the whole length at which each point lies. The gap between contours has no length.
    shares: Vec<f64>,
    /// The shares at which a new contour starts.
    pub gaps: Vec<f64>,
    pub length: f32,
    /// One contour that ends where it starts.
    pub is_loop: bool,
    /// 1 if the enclosed area lies to the right of the way round, otherwise −1.
    pub winding: f32,
}

impl PathMeasure {
    /// `path` must have a length.
    pub fn new(path: &FlatPath) -> Self {
        let (mut shares, mut gaps, mut length, mut area) = (Vec::new(), Vec::new(), 0.0, 0.0);
        for contour in &path.contours {
            gaps.extend((length > 0.0).then_some(length));
            shares.push(length);
            for pair in contour.windows(2) {
                length += f64::from(pair[0].distance(pair[1]));
                area += pair[0].perp_dot(pair[1]);
                shares.push(length);
            }
        }
        shares.iter_mut().chain(&mut gaps).for_each(|distance| *distance /= length.max(1e-30));
        let is_loop = gaps.is_empty() && path.is_closed();
        Self {
            points: path.points().collect(),
            shares,
            gaps,
            length: length as f32,
            is_loop,
            winding: if area < 0.0 { -1.0 } else { 1.0 },
        }
    }

    /// The point and the direction of travel at `share` of the way.
    pub fn at(&self, share: f64) -> (Vec2, Vec2) {
        let share = if self.is_loop { share - share.floor() } else { share.clamp(0.0, 1.0) };
        let end = self.shares.partition_point(|&at| at <= share).clamp(1, self.points.len() - 1);
        let along = (share - self.shares[end - 1]) / (self.shares[end] - self.shares[end - 1]).max(1e-30);
        let line = self.points[end] - self.points[end - 1];
        (self.points[end - 1] + line * along as f32, line.normalize_or(Vec2::X))
    }

    /// The shares at which the path turns sharply or jumps.
    pub fn corners(&self) -> impl Iterator<Item = f64> + '_ {
        let sharp = |three: &[Vec2]| {
            (three[1] - three[0]).normalize_or_zero().dot((three[2] - three[1]).normalize_or_zero()) < 0.97
        };
        let turns = self.points.windows(3).zip(&self.shares[1..]).filter(move |(three, _)| sharp(three));
        turns.map(|(_, share)| *share).chain(self.gaps.iter().copied())
    }
}
