//! One step of the particles that are under forces.

use fearless_simd::prelude::*;
use glam::Vec2;
use rayon::prelude::*;

use super::collision::{Hit, Move};
use super::erosion::Erosions;
use super::instance::Instance;
use super::obstacle::Obstacle;
use super::pack::Pack;
use super::plane::{Plane, squashed, turned, unsquashed};
use super::trajectory::{Trajectory, Waypoint};
use super::view::emitter_poses;
use super::world::{Window, World};
use crate::math::simd::{LANES, Lanes, saturate, set_bits, splat, vectorized};
use crate::math::vectors::{Vectors, vectorwise};
use crate::math::{CurlField, Drag, Pose, Time};
use crate::scene::{Emitter, Forces, Scene};

const PACKS_PER_TASK: usize = 16;

/// What one step is like for all of a layer's particles.
struct Step<'a> {
    from: Time,
    to: Time,
    /// The position and strength of each attractor.
    pulls: Vec<(Vec2, f32)>,
    current: Option<CurlField>,
    obstacles: Vec<Obstacle<'a>>,
}

/// Moves the particles of `layer` through `window`. Returns what they hit, in order of birth, and the steps taken.
pub fn fly(world: &mut World, erosions: &Erosions, layer: usize, window: &Window) -> (Vec<Hit>, u64) {
    let (scene, emitter) = (world.scene, world.scene.emitter(layer));
    let Some(forces) = emitter.forces.as_ref().filter(|_| !world.packs(layer).is_empty()) else {
        return (Vec::new(), 0);
    };
    let steps: Vec<_> = window.steps.clone().map(|step| Step::new(scene, erosions, layer, forces, step)).collect();
    let mut packs = std::mem::take(&mut world.populations[layer].packs);
    let is_flying = |pack: &Pack| pack.last_death >= window.from;
    let work = packs.iter().filter(|pack| is_flying(pack)).count() * LANES * steps.len();
    let flying = packs.par_iter_mut().with_min_len(PACKS_PER_TASK).filter(|pack| is_flying(pack));
    let hits = flying.flat_map_iter(|pack| {
        let mut hits = Vec::new();
        let mut trajectory = pack.trajectory.take().expect("a pack under forces has a trajectory");
        // Paths are most of a swarm's memory, and doubling would waste up to half of it.
        trajectory.path.reserve_exact(steps.len());
        vectorized!(simd => for step in &steps {
            let frames = emitter.local.then(|| emitter_poses(world, layer, pack, |particle| particle.frame(step.from)));
            Stepper { emitter, forces, step, frames: frames.as_ref() }.advance(simd, pack, &mut trajectory, &mut hits);
        });
        pack.trajectory = Some(trajectory);
        pack.note_deaths();
        hits
    });
    let hits = hits.collect();
    world.populations[layer].packs = packs;
    (hits, work as u64)
}

impl<'a> Step<'a> {
    fn new(scene: &Scene, erosions: &'a Erosions, index: usize, forces: &Forces, step: i64) -> Self {
        let layer = &scene.layers[index];
        let (from, to) = (scene.steps.time(step), scene.steps.time(step + 1));
        let middle = from + (to - from).scaled(0.5);
        let seconds = layer.shared_clock.expect("particle layers have one").seconds(middle);
        let pulls = forces.attractors.iter().map(|attractor| {
            let followed = attractor.layer.map(|layer| Instance::on_canvas(&scene.layers[layer]).pose(middle));
            (
                followed.unwrap_or(Pose::IDENTITY).point(attractor.motion.at(seconds)),
                attractor.strength.at(seconds) as f32,
            )
        });
        let obstacles = forces.collide.iter().flat_map(|collide| &collide.with);
        Step {
            from,
            to,
            pulls: pulls.collect(),
            current: forces
                .turbulence
                .as_ref()
                .map(|turbulence| CurlField::new(layer.id, turbulence.size, seconds * turbulence.rate)),
            obstacles: obstacles
                .filter_map(|&layer| Obstacle::new(scene, layer, erosions.mask(layer), from, to))
                .collect(),
        }
    }
}

/// One step of one pack.
struct Stepper<'a> {
    emitter: &'a Emitter,
    forces: &'a Forces,
    step: &'a Step<'a>,
    /// The emitter's pose for each local particle.
    frames: Option<&'a [Pose; LANES]>,
}

impl Stepper<'_> {
    #[inline(always)]
    fn advance<S: Simd>(&self, simd: S, pack: &mut Pack, trajectory: &mut Trajectory, hits: &mut Vec<Hit>) {
        let (Self { emitter, forces, step, .. }, ids) = (self, &pack.ids);
        let (age_before, age_after) = (pack.ages(simd, step.from), pack.ages(simd, step.to));
        let (life_before, life_after) = (pack.lives(age_before), pack.lives(age_after));
        let (seconds, life) = (age_after - age_before, (life_before + life_after) * 0.5);
        let (before, plane) = (trajectory.last(), pack.plane.as_deref().filter(|_| trajectory.lift.is_some()));
        let (start, origin) = (before.position.load(simd), trajectory.origin.load(simd));
        let (mut course, mut drift) = (trajectory.course.load(simd), trajectory.drift.load(simd));

        // Forces are felt half a step on, which keeps orbits from gaining energy.
        let middle = start + before.velocity.load(simd) * (seconds * 0.5);
        let (drags, zero) = (pack.drags(emitter, seconds), Vectors::splat(simd, Vec2::ZERO));
        let mut lifted = None;
        let (gravity, mut carried, height) = match &mut trajectory.lift {
            Some(lift) => {
                lifted = Some(self.rise(lift, pack, (life, seconds), &drags, middle));
                (zero, zero, Some(self.own_vectors(lift.last().position.load(simd))))
            }
            None => (self.own_vectors(Vectors::splat(simd, emitter.gravity)), self.carried(pack, life, middle), None),
        };
        let acceleration = self.about_origin(gravity, (pack, plane), life, middle - origin);
        let acceleration =
            self.attracted(acceleration, if let Some(height) = height { middle + height } else { middle });
        if emitter.direction.changes() {
            let degrees = emitter.direction.at_lanes(ids, life_after) - emitter.direction.at_lanes(ids, life_before);
            course = turned(plane, course, Vectors::unit(degrees));
        }
        let mut shift = (course * emitter.speed.at_lanes(ids, life) + drift) * drags.coast + acceleration * drags.fall;
        (course, drift) = (course * drags.decay, drift * drags.decay + acceleration * drags.coast);
        let speed = emitter.speed.at_lanes(ids, life_after);
        if let Some(most) = forces.max_speed {
            shift = shift.at_most(seconds * most);
            drift = (course * speed + drift).at_most(splat(simd, most)) - course * speed;
        }
        let mut end = start + shift + carried * seconds;
        if let Some([degrees_a_second, radius]) = &forces.orbit {
            let turn = Vectors::unit(degrees_a_second.at_lanes(ids, life) * seconds);
            let (spoke, arm) = (turned(plane, trajectory.spoke.load(simd), turn), end - origin);
            let swing = turned(plane, arm, turn) - arm
                + spoke * (radius.at_lanes(ids, life_after) - radius.at_lanes(ids, life_before));
            (end, carried) = (end + swing, carried + swing * (1.0 / seconds.max(1e-6)));
            (course, trajectory.spoke) = (turned(plane, course, turn), spoke.store());
        }

        let moving = seconds.simd_gt(0.0);
        let velocity = (course * speed + drift + carried).chosen(moving, before.velocity.load(simd));
        let mut after = Waypoint { position: end.store(), velocity: velocity.store() };
        (trajectory.course, trajectory.drift) =
            (course.store(), drift.chosen(moving, trajectory.drift.load(simd)).store());
        if let (Some(lift), Some(lifted)) = (&mut trajectory.lift, lifted) {
            // A collision changes only the lift.
            let (from, mut to) = (before.plus(&lift.last(), splat(simd, 1.0)), after.plus(&lifted, splat(simd, 1.0)));
            let has_hit = self.collide(pack, lift, (&from, &mut to), (moving.to_bitmask(), zero.x), hits);
            lift.path.push_back(if has_hit { to.plus(&after, splat(simd, -1.0)) } else { lifted });
        } else {
            self.collide(pack, trajectory, (&before, &mut after), (moving.to_bitmask(), speed), hits);
        }
        self.absorb(pack, (start, height.unwrap_or(zero)), &mut after, moving.to_bitmask());
        trajectory.path.push_back(after);
    }

    /// Where gravity and the air take the `lift` of particles that are at `middle` in their plane.
    #[inline(always)]
    fn rise<S: Simd>(
        &self,
        lift: &mut Trajectory,
        pack: &Pack,
        (life, seconds): (Lanes<S>, Lanes<S>),
        drags: &Drag<Lanes<S>>,
        middle: Vectors<S>,
    ) -> Waypoint {
        let (simd, before) = (life.simd, lift.last());
        let (gravity, height, fall) =
            (Vectors::splat(simd, self.emitter.gravity), before.position.load(simd), lift.drift.load(simd));
        let air = Self { frames: None, ..*self }.carried(pack, life, middle + height);
        let (mut shift, mut fall) =
            (fall * drags.coast + gravity * drags.fall, fall * drags.decay + gravity * drags.coast);
        if let Some(most) = self.forces.max_speed {
            (shift, fall) = (shift.at_most(seconds * most), fall.at_most(splat(simd, most)));
        }
        lift.drift = fall.store();
        let velocity = (fall + air).chosen(seconds.simd_gt(0.0), before.velocity.load(simd));
        Waypoint { position: (height + shift + air * seconds).store(), velocity: velocity.store() }
    }

    /// A point of the canvas in the particles' own coordinates.
    #[inline(always)]
    fn own_point<S: Simd>(&self, simd: S, point: Vec2) -> Vectors<S> {
        match self.frames {
            Some(frames) => vectorwise!(simd, lane => frames[lane].local_point(point)),
            None => Vectors::splat(simd, point),
        }
    }

    #[inline(always)]
    fn own_vectors<S: Simd>(&self, vectors: Vectors<S>) -> Vectors<S> {
        let Some(frames) = self.frames else { return vectors };
        let stored = vectors.store();
        vectorwise!(vectors.x.simd, lane => frames[lane].local_vector(stored.get(lane)))
    }

    /// `total`, with the accelerations of particles that lie `arm` from where their emitter was.
    #[inline(always)]
    fn about_origin<S: Simd>(
        &self,
        mut total: Vectors<S>,
        (pack, plane): (&Pack, Option<&Plane>),
        life: Lanes<S>,
        arm: Vectors<S>,
    ) -> Vectors<S> {
        if let Some(radial) = &self.forces.radial {
            total = total + squashed(plane, unsquashed(plane, arm).normalized()) * radial.at_lanes(&pack.ids, life);
        }
        if let Some(tangential) = &self.forces.tangential {
            total = total
                + squashed(plane, unsquashed(plane, arm).normalized().perp()) * tangential.at_lanes(&pack.ids, life);
        }
        total
    }

    /// `total`, with the pulls of the attractors.
    #[inline(always)]
    fn attracted<S: Simd>(&self, mut total: Vectors<S>, position: Vectors<S>) -> Vectors<S> {
        for (attractor, &(centre, strength)) in self.forces.attractors.iter().zip(&self.step.pulls) {
            let towards = self.own_point(position.x.simd, centre) - position;
            total = total + towards.normalized() * ((1.0 - towards.length() * attractor.fade).max(0.0) * strength);
        }
        total
    }

    /// The velocity of the air, which adds to a particle's own.
    #[inline(always)]
    fn carried<S: Simd>(&self, pack: &Pack, life: Lanes<S>, position: Vectors<S>) -> Vectors<S> {
        let mut total = Vectors::splat(life.simd, Vec2::ZERO);
        if let Some([x, y]) = &self.forces.wind {
            total = self.own_vectors(Vectors { x: x.at_lanes(&pack.ids, life), y: y.at_lanes(&pack.ids, life) });
        }
        if let (Some(turbulence), Some(current)) = (&self.forces.turbulence, self.step.current) {
            let places = position.store();
            total = total
                + vectorwise!(life.simd, lane => current.at(places.get(lane)))
                    * turbulence.strength.at_lanes(&pack.ids, life);
        }
        total
    }

    /// When `lane` has made `share` of its move.
    fn time_at(&self, pack: &Pack, lane: usize, share: f32) -> Time {
        let (from, to) = (self.step.from.max(pack.born[lane]), self.step.to.min(pack.dies[lane]));
        (from + (to - from).scaled(share.into())).min(to - Time::TICK).max(from)
    }

    /// Bounces those of the `moving` particles that hit something on their way, and returns whether any came near.
    #[inline(always)]
    fn collide<S: Simd>(
        &self,
        pack: &mut Pack,
        trajectory: &mut Trajectory,
        (before, after): (&Waypoint, &mut Waypoint),
        (moving, speed): (u64, Lanes<S>),
        hits: &mut Vec<Hit>,
    ) -> bool {
        let (start, end) = (before.position.load(speed.simd), after.position.load(speed.simd));
        let near = moving & self.step.obstacles.iter().fold(0, |near, obstacle| near | obstacle.may_touch(start, end));
        set_bits(near).for_each(|lane| self.bounce(pack, trajectory, lane, (before, after), speed[lane], hits));
        near != 0
    }

    fn bounce(
        &self,
        pack: &mut Pack,
        trajectory: &mut Trajectory,
        lane: usize,
        (before, after): (&Waypoint, &mut Waypoint),
        speed: f32,
        hits: &mut Vec<Hit>,
    ) {
        let Some(collide) = &self.forces.collide else { return };
        let (course, velocity) = (trajectory.course.get(lane), after.velocity.get(lane));
        let mut motion = Move {
            from: before.position.get(lane),
            to: after.position.get(lane),
            velocities: [before.velocity.get(lane), velocity],
            course,
            seconds: pack.age(lane, self.step.to) - pack.age(lane, self.step.from),
        };
        motion.resolve(&self.step.obstacles, collide, |share, hit| {
            let time = self.time_at(pack, lane, share);
            hits.push(Hit { serial: pack.serial + lane as u64, nth: trajectory.hits[lane], time, ..hit });
            trajectory.hits[lane] += 1;
            if collide.die {
                pack.dies[lane] = time;
            }
        });
        after.position.set(lane, motion.to);
        after.velocity.set(lane, motion.velocities[1]);
        trajectory.course.set(lane, motion.course);
        trajectory.drift.set(
            lane,
            trajectory.drift.get(lane) + (motion.velocities[1] - velocity) - (motion.course - course) * speed,
        );
    }

    /// Ends the `moving` particles that pass too near an attractor, at this `height` above their plane.
    #[inline(always)]
    fn absorb<S: Simd>(
        &self,
        pack: &mut Pack,
        (start, height): (Vectors<S>, Vectors<S>),
        after: &mut Waypoint,
        moving: u64,
    ) {
        let simd = start.x.simd;
        for (attractor, &(centre, _)) in self.forces.attractors.iter().zip(&self.step.pulls) {
            if attractor.absorb > 0.0 {
                let (way, towards) = (after.position.load(simd) - start, self.own_point(simd, centre) - height - start);
                let share = saturate(towards.dot(way) / way.dot(way).max(1e-12));
                let nearest = (start + way * share).store();
                for lane in set_bits((towards - way * share).length().simd_le(attractor.absorb).to_bitmask() & moving) {
                    pack.dies[lane] = self.time_at(pack, lane, share[lane]);
                    after.position.set(lane, nearest.get(lane));
                }
            }
        }
    }
}
