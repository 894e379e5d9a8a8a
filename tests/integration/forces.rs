//! Motion against closed forms.

use crate::support::*;

fn assert_ends_at(seconds: f64, keys: &str, place: [f64; 2]) {
    assert_spots(
        &at(seconds, "size = [300, 300], fps = 100", &[&dot(&format!("position = [100, 100], {keys}"))]),
        &[place],
        0.1,
    );
}

#[test]
fn gravity_and_drag_follow_the_closed_form_whether_or_not_they_are_stepped() {
    let (drag, decay) = (1.5, libm::exp(-1.5 * 2.0));
    let travel = |speed: f64, gravity: f64| gravity / drag * 2.0 + (speed - gravity / drag) * (1.0 - decay) / drag;
    let end = [100.0 + travel(120.0 * libm::cos(-0.5), -20.0), 100.0 + travel(120.0 * libm::sin(-0.5), 150.0)];
    let keys = format!("speed = 120, direction = {}, gravity = [-20, 150], drag = 1.5", -0.5f64.to_degrees());
    assert_ends_at(2.0, &keys, end);
    assert_ends_at(2.0, &format!("{keys}, max_speed = 9999"), end);
}

#[test]
fn radial_acceleration_pushes_away_from_the_emitter() {
    assert_ends_at(1.0, "speed = 20, direction = 90, radial = 100", [100.0, 170.0]);
}

#[test]
fn tangential_acceleration_turns_clockwise() {
    assert_ends_at(0.2, "area = { circle = 150, edge = true, arc = 0 }, tangential = 200", [250.0, 104.0]);
}

#[test]
fn an_orbit_turns_and_shrinks() {
    assert_ends_at(
        1.0,
        "direction = 0, lifetime = 2, orbit = { speed = 90, radius = { from = 80, to = 0 } }",
        [100.0, 140.0],
    );
}

#[test]
fn an_attractor_pulls_and_absorbs() {
    assert_ends_at(1.0, "attractors = [{ position = [280, 100], strength = 100 }]", [150.0, 100.0]);
    let layers =
        [&dot("position = [100, 100], attractors = [{ position = [200, 100], strength = 5000, absorb = 1 }]")[..]];
    assert_spots(&at(0.5, "size = [300, 300]", &layers), &[], 0.0);
}

#[test]
fn speed_over_life_wind_and_the_speed_limit() {
    assert_ends_at(0.5, "direction = 0, speed = { from = 200, to = 0 }, lifetime = 1", [175.0, 100.0]);
    assert_ends_at(1.0, "wind = { x = 30, y = -10 }, drag = 5", [130.0, 90.0]);
    // Half a second to reach the limit, then half a second at it.
    assert_ends_at(1.0, "gravity = [0, 200], max_speed = 100", [100.0, 175.0]);
}

#[test]
fn turbulence_carries_particles_at_about_its_strength() {
    let layer = "type = 'particles', bursts = [{ count = 40 }], even = true, area = { line = [[-780, 0], [780, 0]] }, texture = 'square', size = 2, \
                 turbulence = { strength = 50, size = 60 }";
    let [before, after] = [0.0, 0.1].map(|seconds| spots(&at(seconds, "size = [1600, 60]", &[layer])));
    let mean = before.iter().zip(&after).map(|(a, b)| libm::hypot(a[0] - b[0], a[1] - b[1])).sum::<f64>() / 40.0;
    assert!((3.5..6.5).contains(&mean), "{mean}");
}

#[test]
fn a_pull_fades_evenly_to_its_radius() {
    // Half way out, it has half its strength: 20 px/s², which gives 10 px in a second.
    let pulled = dot("attractors = [{ position = [10032, 32], strength = 40, radius = 20000 }]");
    assert_spots(&at(1.0, "size = [64, 64]", &[&pulled]), &[[42.0, 32.0]], 0.05);
}

#[test]
fn a_direction_that_changes_over_life_bends_the_way() {
    // Half of a half circle of radius 20.
    let bent = dot("lifetime = 2, speed = 31.416, direction = { from = 0, to = 180 }");
    assert_spots(&at(1.0, "size = [64, 64]", &[&bent]), &[[52.0, 52.0]], 0.3);
}

#[test]
fn turbulence_renews_itself_at_its_rate() {
    // In one huge eddy, the current turns right round in each renewal, and brings a particle back.
    let carried = |rate: u32, seconds: f64| {
        let layer = dot(&format!("turbulence = {{ strength = 20, size = 1e5, rate = {rate} }}"));
        let [x, y] = spots(&at(seconds, "size = [128, 128]", &[&layer]))[0];
        ((x - 64.0) * (x - 64.0) + (y - 64.0) * (y - 64.0)).sqrt()
    };
    assert!(carried(1, 1.0) < 0.1 && carried(1, 0.5) > 1.0 && carried(0, 1.0) > 2.0);
}
