//! Lines one pixel wide, as a pixel artist draws them: unbroken, and with no doubled corners.

use glam::Vec2;

/// A stroke or a trail that is narrower than this many pixels becomes a hairline in pixel art.
pub const HAIRLINE_WIDTH: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct Dot {
    pub pixel: [i32; 2],
    /// The line that it lies on, by its first point, and how far along that it is.
    pub line: usize,
    pub share: f32,
    /// From its centre to the line. Of a doubled corner, the further pixel goes.
    distance: f32,
}

/// The pixels of the lines through `points`, in order. Only those near a picture of this `size` are found.
pub fn hairline(points: &[Vec2], size: Vec2) -> Vec<Dot> {
    let mut dots: Vec<Dot> = Vec::new();
    let is_closed = points.len() > 2 && points[0] == points[points.len() - 1];
    let corners = square_corners(points, is_closed);
    for (line, pair) in points.windows(2).enumerate() {
        let (from, way) = (pair[0], pair[1] - pair[0]);
        let mut shares = crossings(from, way, size);
        let starts_at_corner = corners.binary_search(&pixel_at(from)).is_ok();
        shares.extend((starts_at_corner || (line == 0 && !is_closed)).then_some(0.0));
        shares.extend((line + 2 == points.len() && !is_closed).then_some(1.0));
        shares.sort_by(f32::total_cmp);
        for share in shares {
            let corner = (from + way * share).floor();
            let distance = (corner + 0.5 - from).perp_dot(way.normalize_or_zero()).abs();
            let dot = Dot { pixel: pixel_at(corner), line, share, distance };
            match dots.last_mut().filter(|last| last.pixel == dot.pixel) {
                Some(last) => last.distance = last.distance.min(distance),
                None => dots.push(dot),
            }
        }
    }
    if is_closed && dots.len() > 1 && dots[0].pixel == dots[dots.len() - 1].pixel {
        dots.pop();
    }
    without_doubles(dots, is_closed, &corners)
}

fn pixel_at(point: Vec2) -> [i32; 2] {
    point.floor().to_array().map(|at| at as i32)
}

/// The shares of `way` at which it crosses the middle of a row or a column of pixels.
fn crossings(from: Vec2, way: Vec2, size: Vec2) -> Vec<f32> {
    let along = |axis: usize| {
        let (low, high) = (from[axis].min(from[axis] + way[axis]), from[axis].max(from[axis] + way[axis]));
        let middles = (low - 0.5).ceil().max(-2.0) as i32..=(high - 0.5).floor().min(size[axis] + 1.0) as i32;
        middles.map(move |pixel| (pixel as f32 + 0.5 - from[axis]) / way[axis])
    };
    (0..2).filter(|&axis| way[axis] != 0.0).flat_map(along).collect()
}

/// The pixels at which a level line meets an upright one, in order. Such a corner is meant.
fn square_corners(points: &[Vec2], is_closed: bool) -> Vec<[i32; 2]> {
    let is_straight = |way: Vec2| way.abs().min_element() < 1e-3 && way.abs().max_element() >= 1.0;
    let seam = is_closed.then(|| [points[points.len() - 2], points[0], points[1]]);
    let turns = points.windows(3).map(|three| [three[0], three[1], three[2]]).chain(seam);
    let square = turns.filter(|[a, b, c]| is_straight(b - a) && is_straight(c - b));
    let mut corners: Vec<_> = square.map(|[_, corner, _]| pixel_at(corner)).collect();
    corners.sort();
    corners
}

/// Drops each dot whose neighbours touch at their corners, unless it is to be `kept`.
fn without_doubles(dots: Vec<Dot>, is_closed: bool, kept: &[[i32; 2]]) -> Vec<Dot> {
    let count = dots.len();
    let mut neighbours: Vec<_> = (0..count).map(|dot| Some([(dot + count - 1) % count, (dot + 1) % count])).collect();
    let mut order: Vec<_> = (0..count).filter(|&dot| is_closed || (dot > 0 && dot + 1 < count)).collect();
    // Ties go by the way out of a corner, and not by the way round, so that a circle stays symmetrical.
    let runs_level = |dot: usize| {
        let [before, after] = [(dot + count - 2 % count) % count, (dot + 2) % count].map(|other| dots[other].pixel);
        before[0].abs_diff(after[0]) > before[1].abs_diff(after[1])
    };
    order.sort_by_key(|&dot| (std::cmp::Reverse((dots[dot].distance * 16.0).round() as u32), runs_level(dot)));
    for dot in order {
        let Some([before, after]) = neighbours[dot] else { continue };
        let is_diagonal = (0..2).all(|axis| dots[before].pixel[axis].abs_diff(dots[after].pixel[axis]) == 1);
        if is_diagonal && kept.binary_search(&dots[dot].pixel).is_err() {
            neighbours[dot] = None;
            neighbours[before].iter_mut().for_each(|[_, next]| *next = after);
            neighbours[after].iter_mut().for_each(|[last, _]| *last = before);
        }
    }
    dots.into_iter().zip(neighbours).filter_map(|(dot, neighbours)| neighbours.map(|_| dot)).collect()
}
