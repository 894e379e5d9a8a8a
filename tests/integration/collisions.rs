//! Particles against solids.

use fizgig::Options;

use crate::support::*;

const CANVAS: &str = "size = [200, 200], fps = 60";
const HIDDEN: &str = "name = 'wall', opacity = 0";

#[test]
fn a_fast_particle_does_not_pass_through_a_thin_wall() {
    let walls = [
        "type = 'shape', rect = [1, 200]",
        "type = 'shape', path = 'M 0 -99 V 99', stroke = { width = 1 }",
        "type = 'sprite', texture = { pixels = \"#\\n#\" }",
    ];
    for wall in walls {
        let wall = format!("{wall}, {HIDDEN}, position = [150.5, 100]");
        let bullet =
            dot("position = [20, 100.3], speed = 5000, direction = 0, collide = { with = ['wall'], bounce = 0.01 }");
        // It arrives after 0.026 s, and comes back at 50 px/s.
        assert_spots(&at(1.0, CANVAS, &[&wall, &bullet]), &[[150.0 - 50.0 * 0.974, 100.3]], 0.05);
    }
}

#[test]
fn a_bounce_keeps_its_share_of_speed_and_friction_takes_its_own() {
    let floor = format!("type = 'shape', {HIDDEN}, rect = [400, 20], position = [100, 160]");
    let ball = dot(
        "position = [20, 50], speed = 40, direction = 0, gravity = [0, 200], collide = { with = ['wall'], bounce = 0.5, friction = 0.25 }",
    );
    // It lands after 1 s at 200 px/s, and is at the top of its bounce half a second later.
    assert_spots(&at(1.5, CANVAS, &[&floor, &ball]), &[[75.0, 125.0]], 0.1);
}

#[test]
fn a_circle_reflects_about_its_normal() {
    let post = format!("type = 'shape', {HIDDEN}, circle = {}", 50.0 * 2f64.sqrt());
    let ball = dot("position = [10, 50], speed = 40, direction = 0, collide = { with = ['wall'], bounce = 1 }");
    assert_spots(&at(2.0, CANVAS, &[&post, &ball]), &[[50.0, 10.0]], 0.1);
}

#[test]
fn a_particle_at_rest_neither_sinks_nor_jitters() {
    for (angle, gravity) in [(0, 900), (0, 60), (10, 500)] {
        let floor = format!("type = 'shape', {HIDDEN}, rect = [400, 20], position = [100, 160], angle = {angle}");
        let ball = dot(&format!(
            "position = [100, 140], gravity = [0, {gravity}], collide = {{ with = ['wall'], friction = 0.6 }}"
        ));
        let options = Options { frames: Some(400), range: Some(300..400), ..Default::default() };
        let all = frames(&effect_with(&preset(CANVAS, &[&floor, &ball]), &options));
        assert!(all.iter().all(|frame| *frame == all[0]), "{angle}°, gravity {gravity}");
        let ([x, y], (sin, cos)) = (spots(&all[0])[0], libm::sincos(f64::from(angle).to_radians()));
        assert!(((160.0 - y) * cos + (x - 100.0) * sin - 10.0).abs() < 0.05, "{x}, {y}");
    }
}

#[test]
fn a_moving_wall_pushes() {
    let bat =
        format!("type = 'shape', {HIDDEN}, rect = [10, 100], position = {{ keys = [[0, [15, 100]], [1, [75, 100]]] }}");
    let ball = dot("position = [50, 100], collide = { with = ['wall'], bounce = 1 }");
    assert_spots(&at(1.0, CANVAS, &[&bat, &ball]), &[[110.0, 100.0]], 0.6);
}

#[test]
fn bounces_are_the_same_at_any_frame_rate() {
    let floor = "type = 'shape', name = 'wall', path = 'M -90 0 Q 0 90 90 0 V 80 H -90 Z', position = [100, 110]";
    let balls = "type = 'particles', position = [90, 20], rate = 30, lifetime = 3, speed = [0, 90], gravity = [0, 600], size = 5, collide = { with = ['wall'], bounce = 0.7 }";
    let halves = |fps: usize| {
        frames(&effect(&preset(&format!("size = [200, 200], duration = 3, fps = {fps}"), &[floor, balls])))
            .into_iter()
            .step_by(fps / 6)
    };
    assert!(halves(12).eq(halves(30)) && halves(12).eq(halves(60)));
}

#[test]
fn a_sprites_first_and_last_rows_and_columns_hit_and_those_beside_them_miss() {
    let wall = format!("type = 'sprite', {HIDDEN}, texture = {{ pixels = \"####\\n####\\n####\\n####\" }}");
    for (across, hits) in [(97.5, false), (98.5, true), (101.5, true), (102.5, false)] {
        for (position, direction) in
            [([50.0, across], 0), ([150.0, across], 180), ([across, 50.0], 90), ([across, 150.0], 270)]
        {
            let bullet = dot(&format!(
                "position = {position:?}, direction = {direction}, speed = 100, collide = {{ with = ['wall'], die = true }}"
            ));
            assert_eq!(spots(&at(1.0, CANVAS, &[&wall, &bullet])).is_empty(), hits, "{position:?}");
        }
    }
}

#[test]
fn erosion_opens_a_hole_that_later_particles_pass_through() {
    let shield =
        "type = 'sprite', name = 'wall', size = 30, texture = { pixels = \"###\\n###\", palette = { '#' = 'blue' } }";
    let bombs = "type = 'particles', position = [100, 40], bursts = [{ count = 1, every = 0.2, times = 3 }], speed = 100, direction = 90, lifetime = 9, \
                 size = 2, texture = 'square', collide = { with = ['wall'], die = true, erode = 1 }";
    let [before, between, after] = [0.45, 0.6, 1.5].map(|seconds| at(seconds, CANVAS, &[shield, bombs]));
    assert_eq!(
        [&before, &between, &after].map(|frame| (total(frame, 2) - total(frame, 0)).round()),
        [600.0, 500.0, 400.0]
    );
    assert_spots(&after, &[[100.0, 150.0]], 0.05);
}

#[test]
fn particles_settle_in_a_corner() {
    for (walls, corner) in [
        ("path = 'M -55 -25 L 0 30 L 55 -25 V 45 H -55 Z'", 130.0),
        // The stroke's inner corner lies 1 / sin(atan(1 / 2)) above the path's.
        ("path = 'M -35 -30 L 35 -30 L 0 40 Z', stroke = { width = 2 }", 140.0 - 5f64.sqrt()),
        ("path = 'M -9 -40 L 0 40 L 9 -40 H 50 V 60 H -50 V -40 Z'", 140.0),
    ] {
        let balls = "type = 'particles', bursts = [{ count = 250 }], lifetime = 99, speed = 50, gravity = [0, 500], size = 2, \
            texture = 'square', blend = 'add', color = 'rgb(1 0 0)', collide = { with = ['wall'], friction = 0.05 }";
        let effect = effect(&preset(CANVAS, &[&format!("type = 'shape', {HIDDEN}, {walls}"), balls]));
        let frame = effect.frame(600).unwrap();
        assert_spots(&frame, &[[100.0, corner]], 0.05);
        assert!((total(&frame, 0) * 255.0 / 4.0 - 250.0).abs() < 1.0 && frame == effect.frame(607).unwrap(), "{walls}");
    }
}

/// Each cage lies within 60 pixels of the centre. A fence further out keeps in sight whatever gets through.
#[test]
fn nothing_gets_out_of_a_cage_that_moves_spins_or_changes_size() {
    let pulse = |small: &str, large: &str| {
        format!("{{ keys = [[0, {large}], [0.2, {small}], [0.4, {large}], [1.5, {small}], [1.6, {large}]] }}")
    };
    let cages = [
        "type = 'shape', path = 'M -30 -25 L 30 -25 L 0 35 Z', stroke = { width = 0.5 }".to_owned(),
        format!("type = 'shape', path = 'M -30 -25 L 30 -25 L 0 35 Z', stroke = {{ width = {} }}", pulse("1", "14")),
        format!("type = 'shape', rect = {}, stroke = {{ width = 1 }}", pulse("[8, 20]", "[56, 50]")),
        format!("type = 'shape', circle = {}, stroke = {{ width = 1 }}", pulse("6", "38")),
        format!(
            "type = 'sprite', size = {}, texture = {{ pixels = \"#####\\n#...#\\n#...#\\n##..#\\n#####\" }}",
            pulse("20", "56")
        ),
    ];
    let spin = "angle = { keys = [[0, 0], [2, 1500]] }";
    let motions = [
        "",
        spin,
        &format!("parent = 'ground', {spin}"),
        &format!("scale = {}", pulse("0.3", "1")),
        "position = { orbit = [100, 100], radius = 3, period = 0.2 }",
    ];
    for (seed, (cage, motion)) in
        cages.iter().flat_map(|cage| motions.iter().map(move |motion| (cage, motion))).enumerate()
    {
        let layers = [
            "type = 'group', name = 'ground', scale = { x = 1, y = 0.6 }",
            &format!("{cage}, {HIDDEN}, {motion}"),
            "type = 'shape', name = 'fence', rect = [180, 180], stroke = { width = 9 }, opacity = 0",
            &format!(
                "type = 'particles', bursts = [{{ count = 400 }}], lifetime = 9, speed = [0, 300], gravity = [0, 500], size = 2, \
                 texture = 'square', collide = {{ with = ['wall', 'fence'], bounce = {} }}",
                [0.0, 0.5, 0.9][seed % 3]
            ),
        ];
        for seconds in [1.0, 2.0, 3.0] {
            let found = spots(&at(seconds, CANVAS, &layers));
            let is_inside = |[x, y]: &[f64; 2]| libm::hypot(x - 100.0, y - 100.0) < 60.0;
            assert!(!found.is_empty() && found.iter().all(is_inside), "{cage}, {motion}: {found:?}");
        }
    }
}

#[test]
fn a_growing_solid_bats_particles_but_one_that_jumps_does_not() {
    let ball = dot("position = [130, 100], collide = { with = ['wall'], bounce = 1 }");
    for keys in ["circle = #", "circle = #, stroke = { width = 0.01 }", "circle = 1, scale = #"] {
        let wall = |size: &str| format!("type = 'shape', {HIDDEN}, {}", keys.replace('#', size));
        // It is reached after 0.75 s, and leaves at twice the surface's 40 px/s.
        assert_spots(&at(1.0, CANVAS, &[&wall("{ keys = [[0, 0], [2, 80]] }"), &ball]), &[[150.0, 100.0]], 0.3);
    }
    let jumping = format!("type = 'shape', {HIDDEN}, circle = {{ keys = [[0, 9], [0.5, 60, 'step']] }}");
    assert_spots(&at(1.0, CANVAS, &[&jumping, &ball]), &[[130.0, 100.0]], 0.01);
}

#[test]
fn a_paddle_does_not_press_particles_through_the_floor() {
    let layers = [
        &format!("type = 'shape', {HIDDEN}, rect = [180, 100], stroke = {{ width = 1 }}"),
        "type = 'shape', name = 'paddle', opacity = 0, rect = [2, 300], angle = -30, position = { keys = [[0, [-30, 100]], [2, [130, 100]]] }",
        "type = 'particles', bursts = [{ count = 300 }], lifetime = 9, speed = [0, 60], gravity = [0, 500], size = 2, \
         texture = 'square', collide = { with = ['wall', 'paddle'], bounce = 0.2 }",
    ];
    let found = spots(&at(2.0, CANVAS, &layers));
    let is_ahead = |[x, y]: &[f64; 2]| *y < 150.0 && x - 130.0 > (y - 100.0) * libm::tan(30f64.to_radians());
    assert!(!found.is_empty() && found.iter().all(is_ahead), "{found:?}");
}

#[test]
fn erosion_leaves_no_ghost_of_a_soft_sprite() {
    let glow = "type = 'sprite', name = 'wall', texture = 'glow', size = 128";
    let eroded = |keys: &str| {
        let rain = format!(
            "type = 'particles', position = [100, 20], direction = 90, speed = 300, size = 0, {keys}, collide = {{ with = ['wall'], die = true, erode = 9 }}"
        );
        at(3.0, CANVAS, &[glow, &rain])
    };
    assert_eq!(total(&eroded("rate = 300, area = { rect = [140, 0] }"), 0), 0.0);
    // The glow is half opaque at 0.541 of its radius.
    let (bitten, whole) = (eroded("bursts = [{ count = 1 }]"), at(0.0, CANVAS, &[glow]));
    for (x, y, pixel) in places(&bitten) {
        match libm::hypot(f64::from(x) + 0.5 - 100.0, f64::from(y) + 0.5 - (100.0 - 0.541 * 64.0)) {
            ..8.4 => assert_eq!(pixel, BLACK),
            9.6.. => assert!(pixel[0].abs_diff(whole.pixel(x, y)[0]) <= 1, "{x}, {y}"),
            _ => {}
        }
    }
}

#[test]
fn a_collision_fires_its_layer_away_from_the_surface() {
    let floor = format!("type = 'shape', {HIDDEN}, rect = [400, 20], position = [100, 160]");
    for trigger in ["on_collide", "on_death"] {
        let drop = dot(&format!(
            "position = [60, 100], speed = 100, direction = 90, collide = {{ with = ['wall'], die = true }}, {trigger} = 'splash'"
        ));
        assert_spots(
            &at(1.0, CANVAS, &[&floor, &drop, &dot("name = 'splash', aim = 'outward', speed = 40")]),
            &[[60.0, 130.0]],
            0.05,
        );
    }
}
