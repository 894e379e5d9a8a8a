//! How a particle's move through one step is changed by what it runs into.

use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::Vec2;

use super::{Instance, Sim};
use crate::math::vectors::Vectors;
use crate::math::{Pose, Time};
use crate::scene::{Collide, Contact, Content, Scene, Solid};

/// A particle is put back this far from a surface, so that rounding cannot leave it inside.
const SKIN: f32 = 0.004;
const MOST_HITS_A_STEP: usize = 4;
/// A particle has come to rest when it meets a surface no faster than this many steps of falling make it.
const RESTING_STEPS: f32 = 3.0;

/// A solid layer during one step.
pub struct Obstacle {
    layer: usize,
    solid: Arc<Solid>,
    before: Pose,
    after: Pose,
    seconds: f32,
    /// All that it covers on the canvas.
    bounds: [Vec2; 2],
}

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

impl Obstacle {
    pub fn new(scene: &Scene, layer: usize, from: Time, to: Time) -> Option<Self> {
        let Content::Figure(figure) = &scene.layers[layer].content else { return None };
        let instance = Some(Instance::on_canvas(&scene.layers[layer])).filter(|instance| instance.is_present(from))?;
        let (solid, after) = (figure.solid(instance.seconds(to)), instance.pose(to));
        // What jumps does not sweep the space between.
        let jumps = instance.corners(from, to).into_iter().any(|corner| instance.jumps_at(corner));
        let before = if jumps { after } else { instance.pose(from) };
        let [low, high] = solid.bounds();
        let corners = [low, high, Vec2::new(low.x, high.y), Vec2::new(high.x, low.y)];
        let swept = [before, after].into_iter().flat_map(|pose| corners.map(|corner| pose.point(corner)));
        let bounds =
            swept.fold([Vec2::MAX, Vec2::MIN], |[low, high], point| [low.min(point - 1.0), high.max(point + 1.0)]);
        Some(Self { layer, solid, before, after, seconds: (to - from).age(), bounds })
    }

    /// A bit for each move that comes near.
    #[inline(always)]
    pub fn may_touch<S: Simd>(&self, from: Vectors<S>, to: Vectors<S>) -> u64 {
        let [low, high] = self.bounds;
        let across = from.x.max(to.x).simd_ge(low.x) & from.x.min(to.x).simd_le(high.x);
        (across & from.y.max(to.y).simd_ge(low.y) & from.y.min(to.y).simd_le(high.y)).to_bitmask()
    }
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

impl Move {
    /// Bends the move round `obstacles`. `on_hit` learns how much of the step had passed at each hit.
    pub fn resolve(&mut self, sim: &Sim, obstacles: &[Obstacle], collide: &Collide, mut on_hit: impl FnMut(f32, Hit)) {
        let (mut passed, gained) = (0.0, self.velocities[1] - self.velocities[0]);
        for nth in 0..MOST_HITS_A_STEP {
            let meetings = obstacles.iter().filter_map(|obstacle| self.meeting(sim, obstacle, nth == 0));
            let Some(meeting) = meetings.min_by(|a, b| a.share.total_cmp(&b.share)) else { return };
            passed += (1.0 - passed) * meeting.share;
            let arrival = self.velocities[0].lerp(self.velocities[1], meeting.share);
            let approach = (meeting.surface_velocity - arrival).dot(meeting.normal);
            if approach < RESTING_STEPS * -gained.dot(meeting.normal) && !collide.die {
                self.slide(&meeting, collide.friction);
                continue;
            }
            self.rebound(&meeting, arrival, collide);
            let Meeting { normal, layer, .. } = meeting;
            on_hit(passed, Hit { position: self.from, normal, velocity: self.velocities[0], layer, ..Hit::default() });
            if collide.die {
                break;
            }
        }
        self.to = self.from;
    }

    /// Only a move that starts with the step sees the obstacle move. Later ones have been carried along by it.
    fn meeting(&self, sim: &Sim, obstacle: &Obstacle, is_first: bool) -> Option<Meeting> {
        let Obstacle { layer, solid, before, after, seconds, .. } = obstacle;
        let (from, to) = (if is_first { before } else { after }.local_point(self.from), after.local_point(self.to));
        let Contact { share, normal } = solid.contact(from, to, sim.mask(*layer))?;
        let point = from + (to - from) * share;
        Some(Meeting {
            layer: *layer,
            share,
            start: after.point(from),
            point: after.point(point),
            normal: after.axis.rotate(normal / after.scale).try_normalize()?,
            surface_velocity: (after.point(point) - before.point(point)) / *seconds,
        })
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
        self.from = meeting.point + meeting.normal * SKIN;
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
        let rest = meeting.start + meeting.normal * (height.clamp(SKIN / 4.0, SKIN) - height);
        self.from = rest + along(meeting.point - meeting.start) * kept;
        self.to = rest + along(self.to - meeting.start) * kept;
        self.velocities = [along(relative) * kept + meeting.surface_velocity; 2];
        self.course = along(self.course) * kept;
    }
}
