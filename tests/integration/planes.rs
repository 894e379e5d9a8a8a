//! `tilt` and `half`.

use std::f64::consts::PI;

use crate::support::*;

const CANVAS: &str = "size = [120, 120]";

#[test]
fn y_shrinks_after_the_layers_own_angle_and_children_lie_in_the_plane() {
    let ground = "name = 'ground', type = 'group', tilt = 60, angle = 90";
    let frame = at(0.0, CANVAS, &[ground, "type = 'shape', parent = 'ground', rect = [8, 4], position = [40, 10]"]);
    assert_spots(&frame, &[[50.0, 80.0]], 0.01);
    assert!((total(&frame, 0) - 16.0).abs() < 0.1);
}

#[test]
fn particles_move_in_the_plane_under_upright_gravity_and_keep_their_size() {
    for space in ["world", "local"] {
        for (keys, expected) in [
            ("speed = 40, direction = 90, gravity = [0, -20]", [60.0, 70.0]),
            ("speed = 40, direction = 90, gravity = [0, -20], wind = { x = 5, y = -8 }", [65.0, 62.0]),
            ("area = { line = [[12, 16], [12, 16]] }, radial = 40", [84.0, 76.0]),
            // A quarter of a lap, and then upwards.
            ("direction = 0, orbit = { speed = 90, radius = 40 }, wind = { y = -30 }", [60.0, 50.0]),
        ] {
            let frame = at(1.0, CANVAS, &[&dot(&format!("tilt = 60, space = '{space}', {keys}"))]);
            assert_spots(&frame, &[expected], 0.05);
            assert!((total(&frame, 0) - 4.0).abs() < 0.05, "{keys}");
        }
    }
}

#[test]
fn a_tangential_force_is_the_upright_one_squashed() {
    let place = |tilt: u32| {
        spots(&at(1.0, CANVAS, &[&dot(&format!("tilt = {tilt}, speed = 20, direction = 30, tangential = 50"))]))[0]
    };
    let ([x, y], tilted) = (place(0), place(60));
    assert!((tilted[0] - x).abs() < 0.05 && (tilted[1] - 60.0 - (y - 60.0) / 2.0).abs() < 0.05);
}

#[test]
fn tilted_particles_still_collide() {
    let floor = "name = 'floor', type = 'shape', rect = [200, 10], position = [60, 105], visible = false";
    let falling =
        dot("tilt = 70, speed = 20, direction = 0, gravity = [0, 400], collide = { with = ['floor'], bounce = 0 }");
    assert_spots(&at(1.5, CANVAS, &[floor, &falling]), &[[90.0, 100.0]], 0.1);
}

#[test]
fn a_trail_faces_the_viewer_at_its_full_width() {
    let frame = at(0.0, CANVAS, &["type = 'trail', tilt = 75, path = 'M -50 0 H 50', width = 10"]);
    assert!((total(&frame, 0) - 1000.0).abs() < 2.0);
}

#[test]
fn a_particles_half_is_that_of_its_place_in_the_plane_however_high_it_rises() {
    let rising = |half: &str| {
        let keys = format!(
            "tilt = 60, half = '{half}', name = 'a', direction = 0, orbit = {{ speed = 180, radius = 30 }}, wind = {{ y = -25 }}"
        );
        let carried = "type = 'shape', rect = [2, 2], parent = 'a', position = [0, 10]";
        [0.5, 0.9, 1.1, 1.5].map(|seconds| spots(&at(seconds, CANVAS, &[&dot(&keys), carried])).len())
    };
    assert_eq!([rising("near"), rising("far")], [[2, 2, 0, 0], [0, 0, 2, 2]]);
}

#[test]
fn what_is_fired_lies_in_the_half_of_what_fires_it() {
    let source = "type = 'particles', parent = 'ground', bursts = [{ count = 2 }], even = true, direction = [90, 450], speed = 400, lifetime = 0.1, on_death = 'pop'";
    let layers = [
        "name = 'ground', type = 'group', tilt = 60, half = 'far'",
        source,
        &dot("name = 'pop', speed = 40, direction = 90"),
    ];
    assert_spots(&at(1.1, CANVAS, &layers), &[[60.0, 80.0]], 0.01);
}

#[test]
fn the_two_halves_of_anything_make_the_whole_with_no_seam() {
    let ground = "name = 'ground', type = 'group', tilt = 55, angle = 20, position = [60, 60.3]";
    for keys in [
        "type = 'shape', circle = 45, stroke = { width = 9, color = '#fff8' }",
        "type = 'sprite', texture = 'star', size = 100",
        "type = 'trail', position = { orbit = [0, 0], radius = 45, period = 1 }, lifetime = 0.9, cap = 'round', color = '#fff8'",
        "type = 'particles', rate = 30, speed = 40, size = 4, blend = 'add', trail = { width = 2 }",
    ] {
        let layer = format!("name = 'a', parent = 'ground', {keys}");
        let [far, near] = ["far", "near"].map(|half| format!("{layer}, half = '{half}'"));
        let [whole, both, far] = [&[ground, &layer][..], &[ground, &far, "like = 'a', half = 'near'"], &[ground, &far]]
            .map(|layers| at(1.0, CANVAS, layers));
        assert!(most_apart(whole.bytes(), both.bytes()) <= 1, "{keys}");
        assert!((total(&far, 0) / total(&whole, 0) - 0.5).abs() < 0.2, "{keys}");
        assert!(
            places(&far).all(|(_, y, pixel)| y < 64 || pixel == BLACK)
                && places(&at(1.0, CANVAS, &[ground, &near])).all(|(_, y, pixel)| y > 55 || pixel == BLACK)
        );
    }
}

#[test]
fn an_ellipse_has_its_area_and_an_even_stroke() {
    let filled = at(0.0, CANVAS, &["type = 'shape', circle = { x = 50, y = 20 }"]);
    assert!((total(&filled, 0) - PI * 1000.0).abs() < 3.0);
    // A stroke's area is its width times the perimeter, which is 230.13.
    let stroked = at(0.0, CANVAS, &["type = 'shape', circle = { x = 50, y = 20 }, stroke = { width = 6 }"]);
    assert!((total(&stroked, 0) / (6.0 * 230.13) - 1.0).abs() < 0.01);
    let egg = "name = 'egg', type = 'shape', circle = { x = 50, y = 20 }, visible = false";
    let dropped =
        dot("position = [60, 10], speed = 60, direction = 90, collide = { with = ['egg'], bounce = 0, friction = 1 }");
    assert_spots(&at(1.0, CANVAS, &[egg, &dropped]), &[[60.0, 40.0]], 0.2);
}
