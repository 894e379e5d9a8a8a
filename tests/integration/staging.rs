//! A layer's `fps`, `like` and `before`; wiggles; the camera.

use fizgig::{Frame, Options};

use crate::support::*;

const CANVAS: &str = "size = [120, 80]";
/// It is at x = 10 + 100 t.
const RUNNER: &str = "type = 'shape', rect = [2, 2], position = { keys = [[0, [10, 40]], [1, [110, 40]]] }";
const SPRAY: &str =
    "type = 'particles', rate = 40, speed = [10, 50], turbulence = { strength = 20 }, size = 5, trail = { width = 1 }";

#[test]
fn a_layer_with_fps_shows_the_last_instant_of_its_own_clock() {
    assert_spots(&at(0.38, CANVAS, &[&format!("{RUNNER}, fps = 5")]), &[[30.0, 40.0]], 0.01);
    assert_spots(&at(0.4, CANVAS, &[&format!("{RUNNER}, fps = 5")]), &[[50.0, 40.0]], 0.01);
    assert_spots(&at(0.54, CANVAS, &[&format!("{RUNNER}, fps = 5, delay = 0.12")]), &[[50.0, 40.0]], 0.01);
}

#[test]
fn all_that_is_under_it_holds_too_and_nothing_else() {
    let layers = |fps: &str| {
        let group = format!(
            "name = 'all', type = 'group', {fps} post = [{{ type = 'outline', color = {{ keys = [[0, 'red'], [1, 'blue']] }} }}]"
        );
        let source = format!("{SPRAY}, parent = 'all', lifetime = 0.3, on_death = 'pop'");
        preset(
            CANVAS,
            &[
                &group,
                &source,
                "name = 'pop', type = 'particles', bursts = [{ count = 2 }], speed = 30, lifetime = 0.2",
            ],
        )
    };
    let (smooth, held) = (frames(&effect(&layers(""))), frames(&effect(&layers("fps = 5,"))));
    assert!((0..100).all(|number| held[number] == smooth[number / 10 * 10]));
    assert_spots(&at(0.38, CANVAS, &[&format!("{RUNNER}, fps = 1"), RUNNER]), &[[10.0, 40.0], [48.0, 40.0]], 0.01);
}

#[test]
fn what_a_held_layer_fires_is_held() {
    let layers =
        [&dot("fps = 5, lifetime = 0.1, on_death = 'pop'")[..], &dot("name = 'pop', speed = 100, direction = 0")];
    assert_spots(&at(0.38, CANVAS, &layers), &[[70.0, 40.0]], 0.01);
}

#[test]
fn a_held_picture_keeps_its_motion_blur_and_gains_no_ghost() {
    let canvas = format!("{CANVAS}, shutter = 0.05");
    let blurred = at(0.4, &canvas, &[RUNNER]);
    assert!([0.4, 0.42, 0.58].iter().all(|&seconds| at(seconds, &canvas, &[&format!("{RUNNER}, fps = 5")]) == blurred));
}

#[test]
fn a_layer_that_is_like_another_has_its_keys_and_its_randomness() {
    let core = format!("name = 'core', {SPRAY}");
    let changed =
        at(0.8, CANVAS, &[&format!("{}, color = 'red'", core.replace("width = 1", "width = 1, lifetime = 0.2"))]);
    let like = "like = 'core', visible = true, color = 'red', trail = { lifetime = 0.2 }";
    assert_eq!(at(0.8, CANVAS, &[like, &format!("{core}, visible = false")]), changed);
    assert_ne!(at(0.8, CANVAS, &[&format!("{like}, seed = 1"), &format!("{core}, visible = false")]), changed);
}

#[test]
fn what_fires_a_layer_fires_those_that_are_like_it() {
    let layers = [
        &dot("position = [20, 30], lifetime = 0.1, on_death = 'pop'")[..],
        &dot("name = 'pop'"),
        "name = 'halo', like = 'pop', size = 4",
    ];
    let frame = at(0.5, CANVAS, &layers);
    assert_spots(&frame, &[[20.0, 30.0]], 0.01);
    assert_eq!(total(&frame, 0), 16.0);
}

#[test]
fn before_slips_a_layer_beneath_an_inherited_one() {
    let slipped = "extends = 'meteor'\nlayer = [{ name = 'c', like = 'b', before = 'b' }, { name = 'b', type = 'group', before = '@' }]";
    let mut names = effect("extends = 'meteor'").layer_names().to_vec();
    let second = names[1].clone();
    names.splice(1..1, ["c".into(), "b".into()]);
    assert_eq!(effect(&slipped.replace('@', &second)).layer_names(), names);
    let square = |keys: &str| format!("type = 'shape', rect = [9, 9], {keys}");
    assert_eq!(
        at(0.0, CANVAS, &[&square("name = 'top'"), &square("fill = 'red', before = 'top'")]).pixel(60, 40),
        WHITE
    );
}

#[test]
fn mistakes_in_like_and_before_are_named() {
    for (layers, words) in [
        (["name = 'a', like = 'b'", "name = 'b', like = 'a'"], "a cycle: `a` is like `b` is like `a`"),
        (["name = 'a', type = 'group', before = 'a'", "type = 'group'"], "a cycle: `a` is before `a`"),
        (["name = 'core', type = 'group'", "like = 'cor'"], "did you mean `core`?"),
    ] {
        assert!(refusal(&preset("", &layers)).contains(words), "{words}");
    }
}

/// The place of the one spot in each frame.
fn way(canvas: &str, layers: &[&str]) -> Vec<[f64; 2]> {
    frames(&effect(&preset(canvas, layers))).iter().map(|frame| spots(frame)[0]).collect()
}

#[test]
fn a_wiggle_is_smooth_keeps_within_its_amount_and_has_its_rate() {
    let way = way(
        "size = [60, 60], duration = 10, fps = 100",
        &["type = 'shape', rect = [2, 2], position = { wiggle = { x = 20, y = 5 } }"],
    );
    for (axis, amount) in [(0, 20.0), (1, 5.0)] {
        let offsets: Vec<_> = way.iter().map(|spot| (spot[axis] - 30.0) / amount).collect();
        assert!(offsets.iter().all(|offset| offset.abs() <= 1.002));
        assert!(offsets.iter().any(|&offset| offset > 0.8) && offsets.iter().any(|&offset| offset < -0.8));
        assert!(offsets.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.25));
        // Of 80 random values, half lie on the other side from the one before.
        let crossings = offsets.windows(2).filter(|pair| (pair[0] < 0.0) != (pair[1] < 0.0)).count();
        assert!((28..=52).contains(&crossings), "{crossings}");
    }
}

#[test]
fn a_wiggle_goes_round_a_motion_dies_down_and_closes_in_a_loop() {
    let fading = RUNNER.replace("position = ", "position = { wiggle = { keys = [[0, 9], [0.5, 0]] }, around = ") + " }";
    assert_ne!(at(0.2, CANVAS, &[&fading]), at(0.2, CANVAS, &[RUNNER]));
    assert_eq!(at(0.6, CANVAS, &[&fading]), at(0.6, CANVAS, &[RUNNER]));
    let way = way(
        "size = [60, 60], duration = 1.3, fps = 100, loop = true",
        &["type = 'shape', rect = [2, 2], position = { wiggle = 20, rate = 3.3 }"],
    );
    assert!((0..2).all(|axis| (way[0][axis] - way[129][axis]).abs() < 2.0));
}

#[test]
fn numbers_wiggle_about_their_default_and_within_their_bounds() {
    let reds = |keys: &str| {
        let all = frames(&effect(&preset(
            "size = [4, 4], duration = 5",
            &[&format!("type = 'shape', rect = [9, 9], {keys}")],
        )));
        let reds = all.iter().map(|frame| frame.pixel(1, 1)[0]);
        (reds.clone().min().unwrap(), reds.max().unwrap())
    };
    assert!(matches!(reds("opacity = { wiggle = 0.4 }"), (153..=175, 255)));
    assert!(matches!(reds("tint = { wiggle = 0.2, around = 0.5 }"), (76..=90, 165..=179)));
    assert!(refusal(&preset("", &["type = 'shape', circle = { wiggle = 3 }"])).contains("needs `around`"));
}

#[test]
fn a_rate_wiggles_and_each_carried_copy_has_its_own_wiggle() {
    let steady = "type = 'particles', name = 'a', rate = 30, lifetime = 9, speed = 10, direction = 0, size = 1";
    assert_ne!(at(1.0, CANVAS, &[steady]), at(1.0, CANVAS, &[&steady.replace("30", "{ wiggle = 30, around = 30 }")]));
    let hosts = "name = 'a', type = 'particles', bursts = [{ count = 3 }], visible = false";
    assert_eq!(
        spots(&at(0.5, CANVAS, &[hosts, "type = 'shape', rect = [1, 1], parent = 'a', position = { wiggle = 35 }"]))
            .len(),
        3
    );
}

fn filmed(camera: &str, canvas: &str, layers: &[&str], options: &Options) -> Frame {
    effect_with(&format!("{}camera = {{ {camera} }}", preset(canvas, layers)), options).frame(40).unwrap()
}

#[test]
fn the_camera_shows_its_position_at_the_centre_turned_and_zoomed() {
    let left_behind = dot("position = { keys = [[0, [30, 10]], [1, [99, 99]]] }");
    let frame = filmed("position = [20, 10], angle = 90, zoom = 3", CANVAS, &[&left_behind], &Options::default());
    assert_spots(&frame, &[[60.0, 10.0]], 0.01);
    assert_eq!(total(&frame, 0), 36.0);
}

#[test]
fn a_zoom_is_as_sharp_as_a_scale_and_leaves_the_background() {
    let layers = [
        &format!(
            "{SPRAY}, post = [{{ type = 'outline', color = 'red' }}, {{ type = 'displace', map = {{ noise = 'clouds' }} }}]"
        )[..],
        "type = 'shape', path = 'M 0 0 L 20 5 L 3 15 Z', mask = { map = { noise = 'cells', size = 6 } }",
    ];
    let zoomed = filmed("zoom = 2", CANVAS, &layers, &Options::default());
    let scaled = filmed("", CANVAS, &layers, &Options { scale: Some(2.0), ..Options::default() });
    let errors = places(&zoomed).filter(|&(x, y, pixel)| most_apart(&pixel, &scaled.pixel(x + 60, y + 40)) > 8);
    assert!(errors.count() < 20 && total(&zoomed, 0) > 300.0);
    let sky = "size = [30, 30], background = { radial = [9, 9], radius = 20, stops = ['red', 'blue'] }";
    assert_eq!(filmed("position = { wiggle = 9 }, zoom = 2", sky, &[], &Options::default()), at(0.0, sky, &[]));
}
