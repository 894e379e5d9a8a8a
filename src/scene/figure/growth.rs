//! How a collider that changes size carries the space around it, so that it pushes particles and does not swallow them.

use std::sync::Arc;

use glam::Vec2;

use crate::scene::path::{FlatPath, TOLERANCE};

/// Where the surfaces of a collider are at one instant, about the layer's position.
#[derive(Clone)]
pub enum Extent {
    /// The inner and outer radius.
    Ring([f32; 2]),
    /// The top left and bottom right corners of the outline, and between them those of any hole.
    Frame([Vec2; 4]),
    Stroke {
        path: Arc<FlatPath>,
        half_width: f32,
    },
}

impl Extent {
    /// The place among the surfaces of `later` that `point` has among these.
    pub fn carry(&self, later: &Self, point: Vec2) -> Vec2 {
        match (self, later) {
            (Self::Ring([inner, outer]), Self::Ring([new_inner, new_outer])) => {
                let radius = remap(point.length(), [0.0, *inner, *outer], [0.0, *new_inner, *new_outer]);
                point.normalize_or(Vec2::X) * radius
            }
            (Self::Frame(old), Self::Frame(new)) => {
                let along = |axis: usize| remap(point[axis], old.map(|at| at[axis]), new.map(|at| at[axis]));
                Vec2::new(along(0), along(1))
            }
            (Self::Stroke { path, half_width }, Self::Stroke { half_width: new, .. }) => {
                push_from(path, point, *half_width, *new)
            }
            _ => point,
        }
    }

    /// The furthest that a surface moves on the way to `later`.
    pub fn distance(&self, later: &Self) -> f32 {
        match (self, later) {
            (Self::Ring(old), Self::Ring(new)) => (Vec2::from(*old) - Vec2::from(*new)).abs().max_element(),
            (Self::Frame(old), Self::Frame(new)) => {
                old.iter().zip(new).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
            }
            (Self::Stroke { half_width: old, .. }, Self::Stroke { half_width: new, .. }) => (old - new).abs(),
            _ => 0.0,
        }
    }
}

/// Stretches the line so that each of the rising `old` marks falls on its `new` one.
fn remap<const N: usize>(value: f32, old: [f32; N], new: [f32; N]) -> f32 {
    // Rounding must not carry a value across a mark that it is close to.
    let gap = 2e-4 + value.abs() * 1e-6;
    match old.partition_point(|&mark| mark <= value) {
        0 => new[0] - (old[0] - value).max(gap),
        next if next == N => new[N - 1] + (value - old[N - 1]).max(gap),
        next => {
            let (share, room) = ((value - old[next - 1]) / (old[next] - old[next - 1]), new[next] - new[next - 1]);
            new[next - 1] + (room * share).max(gap).min(room - gap.min(room / 2.0))
        }
    }
}

/// Moves `point` out of the way of a stroke whose half width goes from `old` to `new`.
fn push_from(path: &FlatPath, mut point: Vec2, old: f32, new: f32) -> Vec2 {
    // In a corner, leaving one side leads into the other.
    const MOST_PUSHES: usize = 24;
    let slack = 3.0 * TOLERANCE as f32;
    for push in 0..MOST_PUSHES {
        let (away, distance) = (point - path.nearest(point)).normalize_and_length();
        let is_inside_already = push == 0 && distance < old - slack;
        if is_inside_already || distance >= new + slack {
            break;
        }
        point += away
            * if push == 0 { (new - old).max(new + slack - distance) } else { 1.5 * (new + slack - distance) + 1e-3 };
    }
    point
}
