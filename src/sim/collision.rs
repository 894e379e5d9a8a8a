//! How a particle's move through one step is changed by what it runs into.

use glam::Vec2;
use smallvec::SmallVec;

use super::obstacle::Obstacle;
use crate::math::Time;
use crate::scene::{Collide, Contact};

/// A particle is put back this far from a surface, so that rounding cannot leave it inside.
const SURFACE_GAP: f32 = 0.004;
const MOST_HITS_A_STEP: usize = 4;
/// A particle has come to rest when it meets a surface no faster than this many steps of falling make it.
const RESTING_STEPS: f32 = 3.0;

/// How often a particle that has no hits left is pushed off a wall, before it is put back where it was.
const MOST_PUSHES: usize = 6;

#[derive(Clone, Copy, Default)]
pub struct Hit {
    /// The particle's serial number, and how many hits it has had before.
    pub serial: u64,
    pub nth: u32,
    pub time: Time,
    pub position: Vec2,
    pub normal: Vec2,
    /// On the rebound.
    pub velocity: Vec2,
    /// The layer that was hit.
    pub layer: usize,
}

/// A straight move, with the velocities at its two ends.
pub struct Move {
    pub from: Vec2,
    pub to: Vec2,
    pub velocities: [Vec2; 2],
    /// The launch direction, which rebounds as a velocity does.
    pub course: Vec2,
    pub seconds: f32,
}

/// Where a move meets an obstacle, all as it stands at the end of the step.
struct Meeting {
    layer: usize,
    share: f32,
    start: Vec2,
    point: Vec2,
    normal: Vec2,
    surface_velocity: Vec2,
}

/// An obstacle, and the last place from which a particle is known to be on the right side of it. Each part of a move
/// is tested from there, so neither a corner nor a moving wall can come between two parts.
#[derive(Clone, Copy)]
struct Barrier<'a> {
    obstacle: &'a Obstacle<'a>,
    /// In the collider's own coordinates.
    place: Vec2,
}

impl Barrier<'_> {
    fn meeting(&self, to: Vec2) -> Option<Meeting> {
        let (Obstacle { layer, collider, after, .. }, from) = (self.obstacle, self.place);
        let to = after.local_point(to);
        let Contact { share, normal } = collider.contact(from, to, self.obstacle.mask)?;
        let point = from + (to - from) * share;
        Some(Meeting {
            layer: *layer,
            share,
            start: after.point(from),
            point: after.point(point),
            normal: after.normal(normal).try_normalize()?,
            surface_velocity: self.obstacle.velocity(point, normal.normalize_or_zero()),
        })
    }

    /// Whether a move that meets no surface still ends inside, as rounding can have it.
    fn swallows(&self, to: Vec2) -> bool {
        let Obstacle { collider, after, .. } = self.obstacle;
        collider.contains(after.local_point(to), self.obstacle.mask)
            && !collider.contains(self.place, self.obstacle.mask)
    }

    fn admits(&self, to: Vec2) -> bool {
        let Obstacle { collider, after, .. } = self.obstacle;
        collider.contact(self.place, after.local_point(to), self.obstacle.mask).is_none() && !self.swallows(to)
    }
}

fn first_meeting(barriers: &[Barrier], to: Vec2) -> Option<Meeting> {
    barriers.iter().filter_map(|barrier| barrier.meeting(to)).min_by(|a, b| a.share.total_cmp(&b.share))
}

/// The point that is just clear of two walls, unless they are nearly parallel.
fn corner(a: &Meeting, b: &Meeting) -> Option<Vec2> {
    let sine = Some(a.normal.perp_dot(b.normal)).filter(|sine| sine.abs() > 0.02)?;
    let on_first = a.point + a.normal * SURFACE_GAP;
    Some(on_first + a.normal.perp() * ((b.point - on_first).dot(b.normal) + SURFACE_GAP) / sine)
}

impl Move {
    /// Bends the move round `obstacles`. `on_hit` learns how much of the step had passed at each hit.
    pub fn resolve(&mut self, obstacles: &[Obstacle], collide: &Collide, mut on_hit: impl FnMut(f32, Hit)) {
        let (start, mut passed, gained) = (self.from, 0.0, self.velocities[1] - self.velocities[0]);
        let barrier = |obstacle| Barrier { obstacle, place: obstacle.carried(start) };
        let mut barriers: SmallVec<[Barrier; 4]> = obstacles.iter().map(barrier).collect();
        let mut last_slide: Option<Meeting> = None;
        for _ in 0..MOST_HITS_A_STEP {
            let Some(meeting) = first_meeting(&barriers, self.to) else {
                if barriers.iter().any(|barrier| barrier.swallows(self.to)) {
                    self.retreat(start, &barriers);
                }
                return;
            };
            passed += (1.0 - passed) * meeting.share;
            let arrival = self.velocities[0].lerp(self.velocities[1], meeting.share);
            let approach = (meeting.surface_velocity - arrival).dot(meeting.normal);
            if approach < RESTING_STEPS * -gained.dot(meeting.normal) && !collide.die {
                if let Some(other) = last_slide.take()
                    && self.settle(&other, &meeting, gained, &barriers)
                {
                    return;
                }
                self.slide(&meeting, collide.friction);
                last_slide = Some(meeting);
            } else {
                self.rebound(&meeting, arrival, collide);
                let Meeting { normal, layer, .. } = meeting;
                on_hit(
                    passed,
                    Hit { position: self.from, normal, velocity: self.velocities[0], layer, ..Hit::default() },
                );
                if collide.die {
                    self.to = self.from;
                    return;
                }
            }
            for barrier in barriers.iter_mut().filter(|barrier| barrier.admits(self.from)) {
                barrier.place = barrier.obstacle.after.local_point(self.from);
            }
        }
        self.to = self.from;
        self.push_clear(start, &barriers);
    }

    /// Comes to rest between two walls that it slides on, if the velocity that it has `gained` presses it into their
    /// corner. Returns whether it has.
    fn settle(&mut self, a: &Meeting, b: &Meeting, gained: Vec2, barriers: &[Barrier]) -> bool {
        let is_led_into =
            |wall: &Meeting, other: &Meeting| gained.reject_from_normalized(wall.normal).dot(other.normal) < 0.0;
        let place = corner(a, b).filter(|&place| {
            is_led_into(a, b) && is_led_into(b, a) && barriers.iter().all(|barrier| barrier.admits(place))
        });
        place.inspect(|&place| self.stop_at(place, b.surface_velocity)).is_some()
    }

    /// Moves the end off any wall that it lies beyond.
    fn push_clear(&mut self, start: Vec2, barriers: &[Barrier]) {
        let mut last_wall = None;
        for _ in 0..MOST_PUSHES {
            let Some(wall) = first_meeting(barriers, self.to) else { break };
            match last_wall.as_ref().and_then(|other| corner(other, &wall)) {
                Some(place) => self.stop_at(place, wall.surface_velocity),
                None => self.to += wall.normal * ((wall.point - self.to).dot(wall.normal) + SURFACE_GAP),
            }
            last_wall = Some(wall);
        }
        if !barriers.iter().all(|barrier| barrier.admits(self.to)) {
            self.retreat(start, barriers);
        }
    }

    /// Ends at an earlier place that every obstacle admits. A particle that is crushed has none, and stays at its `start`.
    fn retreat(&mut self, start: Vec2, barriers: &[Barrier]) {
        let mut places = barriers.iter().map(|barrier| barrier.obstacle.after.point(barrier.place));
        self.to = places.find(|&place| barriers.iter().all(|barrier| barrier.admits(place))).unwrap_or(start);
    }

    fn stop_at(&mut self, place: Vec2, velocity: Vec2) {
        (self.to, self.velocities, self.course) = (place, [velocity; 2], Vec2::ZERO);
    }

    fn rebound(&mut self, meeting: &Meeting, arrival: Vec2, collide: &Collide) {
        let reflect = |vector: Vec2| {
            let inward = meeting.normal * vector.dot(meeting.normal);
            (vector - inward) * (1.0 - collide.friction) - inward * collide.bounce
        };
        // What forces add after the hit is not reflected.
        self.seconds *= 1.0 - meeting.share;
        let gained = self.velocities[1] - arrival;
        let fallen = gained * (self.seconds / 2.0);
        let departure = reflect(arrival - meeting.surface_velocity) + meeting.surface_velocity;
        self.from = meeting.point + meeting.normal * SURFACE_GAP;
        self.to = self.from + reflect(self.to - meeting.point - fallen) + fallen;
        self.velocities = [departure, departure + gained];
        self.course = reflect(self.course);
    }

    /// Rests on the surface, where friction takes speed in proportion to how hard the particle presses.
    fn slide(&mut self, meeting: &Meeting, friction: f32) {
        let along = |vector: Vec2| vector.reject_from_normalized(meeting.normal);
        let relative = self.velocities[1] - meeting.surface_velocity;
        let kept = (1.0 - friction * relative.dot(meeting.normal).abs() / along(relative).length().max(1e-9)).max(0.0);
        // Keeping its own gap lets it lie perfectly still.
        let height = (meeting.start - meeting.point).dot(meeting.normal);
        let rest = meeting.start + meeting.normal * (height.clamp(SURFACE_GAP / 4.0, SURFACE_GAP) - height);
        self.from = rest + along(meeting.point - meeting.start) * kept;
        self.to = rest + along(self.to - meeting.start) * kept;
        self.velocities = [along(relative) * kept + meeting.surface_velocity; 2];
        self.course = along(self.course) * kept;
    }
}
