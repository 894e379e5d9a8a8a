//! The line that a trail follows, as points from tail to head.

use glam::Vec2;

use crate::math::random::Purpose;
use crate::math::{Grid, Pose, Time, zigzag_noise};
use crate::scene::Viewpoint;
use crate::scene::{Jitter, PathMeasure, Trail};
use crate::sim::Instance;
use crate::style::Joint;

/// How far a smooth trail's edge may stray from the true curve, in pixels.
pub const TOLERANCE: f32 = 0.1;
const MOST_PARTS: f32 = 32.0;

#[derive(Clone, Copy)]
pub struct Point {
    /// In pixels.
    pub position: Vec2,
    /// 0 at the head, and 1 a lifetime ago.
    pub life: f32,
    /// A pattern's x.
    pub laid: f32,
    /// Negative in the far half of its plane.
    pub depth: f32,
    /// The line may turn sharply here, so it must not be thinned out.
    pub is_corner: bool,
    time: Time,
}

impl Point {
    /// The point at `life` on the straight line to `other`.
    pub fn towards(&self, other: &Self, life: f32) -> Self {
        let share = (life - self.life) / (other.life - self.life);
        Self {
            position: self.position.lerp(other.position, share),
            life,
            laid: self.laid + (other.laid - self.laid) * share,
            depth: self.depth + (other.depth - self.depth) * share,
            is_corner: false,
            time: self.time,
        }
    }
}

/// One copy of a trail at one instant.
pub struct Track<'a> {
    trail: &'a Trail,
    instance: &'a Instance<'a>,
    /// A fixed path counts as having been travelled from its end to its start in one lifetime.
    fixed: Option<(&'a PathMeasure, Pose)>,
    /// When points are laid, counted from `origin`.
    laying: Grid,
    origin: Time,
    now: Time,
    /// Pixels for each canvas unit, and the pixel that they are counted from.
    scale: f32,
    corner: Vec2,
    viewpoint: Viewpoint,
}

impl<'a> Track<'a> {
    pub fn new(
        trail: &'a Trail,
        instance: &'a Instance<'a>,
        now: Time,
        viewpoint: Viewpoint,
        scale: f32,
        corner: Vec2,
    ) -> Self {
        let fixed = trail.route.as_ref().map(|route| (route, instance.pose(now)));
        let (laying, origin) = match fixed {
            Some(_) => (Grid { period: trail.lifetime, count: trail.segments.into() }, now - trail.lifetime),
            None => (trail.laying, instance.start),
        };
        Self { trail, instance, fixed, laying, origin, now, scale, corner, viewpoint }
    }

    /// Gives `points` their places along a pattern, in canvas units. A place stays with the spot where it was laid.
    pub fn mark_places(&self, points: &mut [Point]) {
        let (seconds, lifetime, pace) =
            (self.instance.seconds(self.now), self.trail.lifetime.seconds(), self.instance.host_pace());
        for point in points {
            let then = seconds - f64::from(point.life) * lifetime;
            point.laid = match (self.fixed, &self.trail.mileage) {
                (Some((route, _)), _) => point.life * route.length,
                (None, Some(mileage)) => mileage.at(then),
                // A particle's way is soon forgotten, so its time stands in for its distance.
                (None, None) => then as f32 * pace,
            };
        }
    }

    /// The stretches of time that were laid without a break, each reaching back to the point before the tail.
    pub fn spans(&self, period: Option<Time>, [earliest, latest]: [Time; 2]) -> Vec<[Time; 2]> {
        let Self { trail, instance, now, .. } = *self;
        let mut spans = Vec::new();
        let mut split = |from: Time, to: Time| {
            let mut start = from;
            for jump in self.corners(from, to).into_iter().filter(|&corner| self.jumps_at(corner)) {
                spans.push([std::mem::replace(&mut start, jump), jump - Time::TICK]);
            }
            spans.push([start, to]);
        };
        let from = self.origin + self.laying.time(self.laying.index(now - trail.lifetime - self.origin));
        match period.filter(|&period| trail.stop - trail.start < period) {
            _ if self.fixed.is_some() => {
                if instance.is_present(now) && (trail.start..trail.stop).contains(&(now - instance.start).phase(period))
                {
                    split(from, now);
                }
            }
            None if period.is_some() => split(from, now),
            None => {
                split(from.max(instance.start + trail.start), now.min(instance.start + trail.stop).min(instance.end))
            }
            Some(period) => {
                for lap in (from - instance.start).laps(period).0..=(now - instance.start).laps(period).0 {
                    let base = instance.start + period * lap;
                    split(from.max(base + trail.start), now.min(base + trail.stop - Time::TICK));
                }
            }
        }
        if self.fixed.is_none() {
            spans.iter_mut().for_each(|[from, to]| (*from, *to) = (earliest.max(*from), latest.min(*to)));
        }
        spans.retain(|[from, to]| from < to && *to > now - trail.lifetime);
        spans
    }

    fn share(&self, time: Time) -> f64 {
        (self.now - time).seconds() / self.trail.lifetime.seconds()
    }

    #[inline]
    fn point(&self, time: Time) -> Point {
        let position = match &self.fixed {
            Some((route, pose)) => pose.point(route.at(self.share(time)).0),
            None => self.instance.position(time),
        };
        let placed = if self.fixed.is_some() { self.now } else { time };
        Point {
            position: self.viewpoint.point(position) * self.scale - self.corner,
            depth: if self.instance.half().is_some() { self.instance.horizon(placed).depth(position) } else { 0.0 },
            laid: 0.0,
            life: (self.now - time).age() / self.trail.lifetime.age(),
            is_corner: false,
            time,
        }
    }

    fn corners(&self, from: Time, to: Time) -> Vec<Time> {
        let Some((route, _)) = self.fixed else { return self.instance.corners(from, to) };
        let just_short_of = |share: f64| {
            let time = self.now - self.trail.lifetime.scaled(share);
            if self.share(time) < share { time } else { time + Time::TICK }
        };
        let mut corners: Vec<_> =
            route.corners().map(just_short_of).filter(|&time| from < time && time <= to).collect();
        corners.sort();
        corners.dedup();
        corners
    }

    fn jumps_at(&self, corner: Time) -> bool {
        match self.fixed {
            Some((route, _)) => {
                route.gaps.iter().any(|&gap| self.share(corner) < gap && gap <= self.share(corner - Time::TICK))
            }
            None => self.instance.jumps_at(corner),
        }
    }

    /// Fills `points` with one span of a trail that is about `width` wide. `spare` is working space.
    pub fn lay(&self, [from, to]: [Time; 2], width: f32, points: &mut Vec<Point>, spare: &mut Vec<Point>) {
        let laid = self.laying.index(from - self.origin) + 1..=self.laying.index(to - Time::TICK - self.origin);
        points.clear();
        points.push(self.point(from));
        points.extend(laid.map(|number| self.point(self.origin + self.laying.time(number))));
        points.push(self.point(to));
        if matches!(self.trail.joint, Joint::Smooth | Joint::Miter) {
            for corner in self.corners(from, to) {
                match points.binary_search_by_key(&corner, |point| point.time) {
                    Ok(place) => points[place].is_corner = true,
                    Err(place) => points.insert(place, Point { is_corner: true, ..self.point(corner) }),
                }
            }
        }
        if let Some(jitter) = &self.trail.jitter {
            self.shake(jitter, points);
        }
        if self.trail.joint == Joint::Smooth {
            self.refine(points, width, spare);
            std::mem::swap(points, spare);
        }
        let expired = points.partition_point(|point| point.life > 1.0).min(points.len() - 1);
        if expired > 0 {
            points[expired - 1] = points[expired - 1].towards(&points[expired], 1.0);
            points.drain(..expired - 1);
        }
    }

    /// Adds points wherever the line bends enough for straight quads to show.
    fn refine(&self, coarse: &[Point], width: f32, fine: &mut Vec<Point>) {
        let place = |index: usize| coarse[index.min(coarse.len() - 1)].position;
        let (mut length, mut direction) = (place(0).distance(place(1)), (place(1) - place(0)).normalize_or_zero());
        // With no neighbour to compare with, a lone quad is taken to be curved.
        let mut bend_behind = if coarse.len() == 2 { 4.0 } else { 0.0f32 };
        fine.clear();
        for (index, pair) in coarse.windows(2).enumerate() {
            let (next_direction, next_length) = (place(index + 2) - place(index + 1)).normalize_and_length();
            let bend_ahead = if next_length > 0.0 && length > 0.0 { direction.distance(next_direction) } else { 0.0 };
            let bend = bend_behind.max(bend_ahead);
            let sag = (length + width * 0.5 * bend) * bend / 8.0;
            fine.push(pair[0]);
            if sag > TOLERANCE {
                let parts = (sag / TOLERANCE).sqrt().ceil().min(MOST_PARTS);
                fine.extend((1..parts as u32).map(|part| part as f32 / parts).map(|share| match self.trail.jitter {
                    None => self.point(pair[0].time + (pair[1].time - pair[0].time).scaled(share.into())),
                    Some(_) => Point {
                        position: catmull_rom([index.saturating_sub(1), index, index + 1, index + 2].map(place), share),
                        life: pair[0].life + (pair[1].life - pair[0].life) * share,
                        laid: 0.0,
                        depth: pair[0].depth + (pair[1].depth - pair[0].depth) * share,
                        is_corner: false,
                        time: pair[0].time,
                    },
                }));
            }
            (length, direction, bend_behind) = (next_length, next_direction, bend_ahead);
        }
        fine.extend(coarse.last());
    }

    /// Pushes points sideways by noise of several wavelengths, so that large kinks carry small ones.
    fn shake(&self, jitter: &Jitter, points: &mut [Point]) {
        const WAVES: [(i64, f32); 3] = [(7, 0.5), (3, 0.3), (1, 0.2)];
        let shape = (self.instance.seconds(self.now) * jitter.rate + 1e-6).floor() as i64;
        let id = self.instance.id.of(Purpose::Jitter).child(shape as u32);
        let amount =
            jitter.amount * self.scale * self.instance.upright(self.now).magnification() * self.viewpoint.zoom();
        let mut behind = 2.0 * points[0].position - points[1].position;
        for point in points {
            let number = self.laying.index(point.time - self.origin);
            let number = if self.instance.repeats() { number.rem_euclid(self.laying.count) } else { number };
            let wave = |(wavelength, weight): (i64, f32)| weight * zigzag_noise(number, wavelength, id);
            // The head stays on its source, and a fixed path's tail on its target.
            let from_end = if self.fixed.is_some() { point.life.min(1.0 - point.life) } else { point.life };
            let freedom = (from_end * self.trail.segments as f32 / 2.0).clamp(0.0, 1.0);
            let sideways = (point.position - std::mem::replace(&mut behind, point.position)).perp().normalize_or_zero();
            point.position +=
                sideways * amount * freedom * (1.5 * WAVES.into_iter().map(wave).sum::<f32>()).clamp(-1.0, 1.0);
        }
    }
}

/// The spline through four points, `t` of the way between the middle two.
fn catmull_rom([a, b, c, d]: [Vec2; 4], t: f32) -> Vec2 {
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
