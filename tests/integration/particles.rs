//! Births, areas and looks, against values worked out by hand.

use fizgig::Options;

use crate::support::*;

const CANVAS: &str = "size = [200, 200], fps = 100";
const DOTS: &str = "type = 'particles', texture = 'square', size = 2, lifetime = 9";

fn dots(seconds: f64, keys: &str) -> fizgig::Frame {
    at(seconds, CANVAS, &[&format!("{DOTS}, {keys}")])
}

fn row(xs: impl IntoIterator<Item = u32>, y: f64) -> Vec<[f64; 2]> {
    xs.into_iter().map(|x| [x.into(), y]).collect()
}

#[test]
fn a_fast_emitter_leaves_particles_evenly_and_not_in_clumps() {
    let layer = format!("{DOTS}, rate = 600, position = {{ keys = [[0, [10, 5]], [1, [6010, 5]]] }}");
    assert_spots(&at(0.2, "size = [1300, 10], fps = 10", &[&layer]), &row((10..=1210).step_by(10), 5.0), 0.02);
}

#[test]
fn birth_k_happens_when_the_integral_of_the_rate_reaches_k() {
    // The rate is 8t, so birth k is at t = √k / 2.
    let frame = dots(1.0, "rate = { keys = [[0, 0], [2, 16]] }, position = [20, 50], speed = 100, direction = 0");
    assert_spots(&frame, &[0.0f64, 1.0, 2.0, 3.0, 4.0].map(|k| [120.0 - 50.0 * k.sqrt(), 50.0]), 0.02);
}

#[test]
fn prewarm_start_stop_and_delay_bound_the_births() {
    let stream =
        |seconds, keys| dots(seconds, &format!("rate = 10, position = [20, 50], speed = 100, direction = 0, {keys}"));
    assert_spots(&stream(0.0, "prewarm = 0.3"), &row([20, 30, 40, 50], 50.0), 0.02);
    assert_spots(&stream(1.0, "start = 0.2, stop = 0.5"), &row([80, 90, 100], 50.0), 0.02);
    assert_spots(&stream(1.0, "delay = 0.8"), &row([20, 30, 40], 50.0), 0.02);
}

#[test]
fn spacing_follows_distance_and_skips_a_jump() {
    let position =
        "position = { keys = [[0, [10, 50]], [0.5, [55, 50], 'in-quad'], [0.6, [150, 50], 'step'], [1, [180, 50]]] }";
    assert_spots(
        &dots(1.0, &format!("spacing = 10, {position}")),
        &row([10, 20, 30, 40, 50, 155, 165, 175], 50.0),
        0.05,
    );
}

#[test]
fn bursts_repeat_and_a_cap_skips_births() {
    let moving = "position = [20, 50], speed = 100, direction = 0";
    assert_spots(
        &dots(1.0, &format!("{moving}, bursts = [{{ time = 0.1, count = 1, every = 0.2, times = 3 }}]")),
        &row([70, 90, 110], 50.0),
        0.02,
    );
    assert_spots(&dots(1.0, &format!("{moving}, rate = 10, max_particles = 2")), &row([110, 120], 50.0), 0.02);
}

#[test]
fn local_particles_follow_their_emitter_and_world_ones_stay() {
    let keys = "position = { keys = [[0, [20, 20]], [1, [120, 20]]] }, angle = { keys = [[0, 0], [1, 90]] }, speed = 30, direction = 0, gravity = [0, 20]";
    assert_spots(&at(1.0, CANVAS, &[&dot(keys)]), &[[50.0, 30.0]], 0.02);
    assert_spots(&at(1.0, CANVAS, &[&dot(&format!("{keys}, space = 'local'"))]), &[[120.0, 60.0]], 0.02);
    assert_spots(&at(1.0, CANVAS, &[&dot(&format!("{keys}, inherit_velocity = 0.5"))]), &[[100.0, 30.0]], 0.05);
}

#[test]
fn a_child_takes_its_parents_position_angle_scale_and_delay() {
    let parent = "type = 'group', name = 'arm', position = [100, 40], angle = 90, scale = 2, delay = 0.5";
    let child = dot("parent = 'arm', position = [10, 0], speed = 20, direction = 0");
    assert_spots(&at(0.4, CANVAS, &[parent, &child]), &[], 0.0);
    assert_spots(&at(1.0, CANVAS, &[parent, &child]), &[[100.0, 80.0]], 0.02);
}

#[test]
fn directions_can_be_even_outward_or_along_the_motion() {
    let cross = |radius: f64| {
        [[100.0 + radius, 100.0], [100.0, 100.0 + radius], [100.0 - radius, 100.0], [100.0, 100.0 - radius]]
    };
    assert_spots(&dots(1.0, "bursts = [{ count = 4 }], even = true, speed = 50"), &cross(50.0), 0.02);
    let ring =
        "bursts = [{ count = 4 }], even = true, area = { circle = 20, edge = true }, aim = 'outward', speed = 10";
    assert_spots(&dots(1.0, ring), &cross(30.0), 0.02);
    let behind =
        dot("position = { keys = [[0, [100, 100]], [1, [100, 150]]] }, aim = 'motion', direction = 180, speed = 30");
    assert_spots(&at(1.0, CANVAS, &[&behind]), &[[100.0, 70.0]], 0.02);
}

#[test]
fn areas_are_filled_evenly_and_not_beyond_their_bounds() {
    type Region = fn(f64, f64) -> bool;
    // Each has a bound with a margin for the particles' size, and a part that should hold the given share.
    let areas: [(&str, Region, Region, f64); 7] = [
        ("{ circle = 80 }", |x, y| libm::hypot(x, y) < 83.0, |x, y| libm::hypot(x, y) < 40.0, 0.25),
        ("{ rect = [120, 40] }", |x, y| x.abs() < 62.0 && y.abs() < 22.0, |x, _| x > 30.0, 0.25),
        (
            "{ ring = [40, 80], arc = [0, 90] }",
            |x, y| x.min(y) > -2.0 && (37.0..83.0).contains(&libm::hypot(x, y)),
            |x, y| libm::hypot(x, y) < 60.0,
            5.0 / 12.0,
        ),
        ("{ line = [[-80, -80], [80, 80]] }", |x, y| (x - y).abs() < 3.0, |x, _| x > 40.0, 0.25),
        ("{ rect = [120, 40], edge = true }", |x, y| x.abs() > 58.0 || y.abs() > 18.0, |x, _| x > 30.0, 100.0 / 320.0),
        ("{ path = 'M 0 0 H 80 L 0 80 Z' }", |x, y| x.min(y) > -2.0 && x + y < 83.0, |x, _| x > 40.0, 0.25),
        ("{ image = { pixels = \"#.\\n##\" }, size = 120 }", |x, y| x < 2.0 || y > -2.0, |_, y| y < 0.0, 1.0 / 3.0),
    ];
    for (area, bound, part, share) in areas {
        let frame = dots(0.0, &format!("bursts = [{{ count = 4000 }}], opacity = 0.04, blend = 'add', area = {area}"));
        let lit = || {
            places(&frame)
                .filter(|(.., pixel)| pixel[0] > 0)
                .map(|(x, y, pixel)| (f64::from(x) - 99.5, f64::from(y) - 99.5, f64::from(pixel[0])))
        };
        assert!(lit().all(|(x, y, _)| bound(x, y)), "{area}");
        let found = lit().filter(|&(x, y, _)| part(x, y)).map(|(.., red)| red).sum::<f64>()
            / lit().map(|(.., red)| red).sum::<f64>();
        assert!((found - share).abs() < 0.03, "{area}: {found}");
    }
}

#[test]
fn values_over_life_take_each_form() {
    for (size, side) in [
        ("{ from = 10, to = 30 }", 15.0),
        ("{ from = 10, to = 26, ease = 'in-quad' }", 11.0),
        ("{ value = 40, curve = [1, 0, 1] }", 20.0),
    ] {
        let layer = format!("type = 'particles', bursts = [{{ count = 1 }}], texture = 'square', size = {size}");
        assert!((total(&at(0.25, CANVAS, &[&layer]), 0).sqrt() - side).abs() < 0.03, "{size}");
    }
}

#[test]
fn stretch_adds_travel_behind_the_particle() {
    let frame = at(1.0, CANVAS, &[&dot("position = [50, 20], speed = 100, direction = 90, stretch = 0.2")]);
    assert_spots(&frame, &[[50.0, 110.0]], 0.02);
    assert_eq!([98, 99, 120, 121].map(|y| frame.pixel(50, y)), [BLACK, WHITE, WHITE, BLACK]);
}

#[test]
fn a_flipbook_never_shows_its_other_cells() {
    let texture =
        "{ pixels = \"rrrrrrrrgggggggg\\nrrrrrrrrgggggggg\", palette = { r = 'red', g = 'lime' }, grid = [2, 1] }";
    for size in [8.0 * 3.3, 2.0] {
        let layer = format!(
            "type = 'particles', bursts = [{{ count = 1 }}], position = [50.3, 50.7], rotation = 20, size = {size}, texture = {texture}"
        );
        let (first, second) = (at(0.49, CANVAS, &[&layer]), at(0.5, CANVAS, &[&layer]));
        assert!(
            total(&first, 0) > 0.5 && total(&first, 1) == 0.0 && total(&second, 0) == 0.0 && total(&second, 1) > 0.5
        );
    }
}

#[test]
fn a_flipbook_at_its_own_rate_loops_over_its_filled_cells_or_holds_the_last() {
    let shown = |keys: &str| {
        let texture = format!(
            "{{ pixels = \"ab\\nc.\", palette = {{ a = '#100', b = '#200', c = '#300' }}, grid = [2, 2], cells = 3, fps = 10, {keys} }}"
        );
        let layer = format!("type = 'sprite', size = 8, texture = {texture}");
        frames(&effect(&preset("size = [8, 8], frames = 5, fps = 10", &[&layer])))
            .iter()
            .map(|frame| frame.pixel(4, 4)[0] / 17)
            .collect::<Vec<_>>()
    };
    assert_eq!(shown("loop = true"), [1, 2, 3, 1, 2]);
    assert_eq!(shown("loop = false"), [1, 2, 3, 3, 3]);
}

#[test]
fn a_cutoff_removes_the_faint_part_of_a_texture() {
    let frame = at(0.0, CANVAS, &["type = 'particles', bursts = [{ count = 1 }], size = 100, cutoff = 0.5625"]);
    // A glow's alpha is 0.5625 at half its radius.
    assert!(frame.pixel(123, 100)[0] > 150 && frame.pixel(128, 100) == BLACK);
}

#[test]
fn sub_emitters_fire_at_deaths_nest_and_inherit() {
    let rocket = dot(
        "name = 'rocket', position = [20, 100], speed = 100, direction = 0, lifetime = 0.5, color = ['red', 'transparent'], on_death = ['a', 'b']",
    );
    let first = dot("name = 'a', speed = 40, direction = 90, inherit_color = true");
    let second = dot("name = 'b', inherit_velocity = 1, lifetime = 0.25, on_death = 'c'");
    let frame = at(1.0, CANVAS, &[&rocket, &first, &second, &dot("name = 'c'")]);
    assert_spots(&frame, &[[70.0, 120.0], [95.0, 100.0]], 0.02);
    assert_eq!([frame.pixel(70, 120), frame.pixel(95, 100)], [RED, WHITE]);
}

#[test]
fn chance_decides_how_many_particles_carry_a_layer() {
    let layers = [
        "type = 'particles', name = 'host', bursts = [{ count = 2000 }], size = 0",
        &dot("parent = 'host', chance = 0.25"),
    ];
    let effect = effect(&preset(CANVAS, &layers));
    effect.frame(1).unwrap();
    assert!((2440..2560).contains(&effect.peak_particles()), "{}", effect.peak_particles());
}

#[test]
fn a_sub_emitter_that_triggers_itself_is_refused() {
    let layers = [&dot("name = 'a', on_death = 'b'")[..], &dot("name = 'b', on_death = 'a'")];
    assert!(refusal(&preset(CANVAS, &layers)).contains("would trigger itself without end"));
}

#[test]
fn pixel_art_keeps_its_colours_and_resting_particles_keep_still() {
    let layers = [
        "type = 'particles', position = { keys = [[0, [8, 8]], [1, [23, 8]]] }, bursts = [{ count = 9 }], area = { circle = 7 }, \
         lifetime = 9, size = [1, 4], rotation = [0, 90], texture = ['circle', 'square'], color = 'red'",
        "type = 'trail', position = { orbit = [40, 30], radius = 8, period = 1 }, width = 2.5, cap = 'round', color = 'blue'",
        "type = 'text', text = 'Hi', size = 10, position = [10.3, 30.6], angle = { keys = [[0, 0], [1, 40]] }",
    ];
    let pixel_art = preset("size = [60, 44], duration = 1, pixel_art = true", &layers);
    let all = frames(&effect(&pixel_art));
    assert!(
        all.iter().flat_map(|frame| frame.pixels()).all(|pixel| [BLACK, WHITE, RED, [0, 0, 255, 255]].contains(pixel))
    );
    let reds = |frame| places(frame).filter(|(.., pixel)| *pixel == RED).collect::<Vec<_>>();
    assert!(reds(&all[0]).len() > 9 && all.iter().all(|frame| reds(frame) == reds(&all[0])));

    let large = effect_with(&pixel_art, &Options { scale: Some(3.0), ..Default::default() }).frame(20).unwrap();
    assert!(large.size() == [180, 132] && places(&large).all(|(x, y, pixel)| pixel == all[20].pixel(x / 3, y / 3)));
}

#[test]
fn a_negative_scale_gives_a_mirror_image() {
    for keys in ["face = 'fixed'", "face = 'velocity'", "face = 'direction', space = 'local'"] {
        let flag = "texture = { pixels = \"#...\\n####\" }";
        let layers = |x: i32| {
            let own = format!(
                "type = 'particles', name = 'a', scale = {{ x = {x}, y = 1 }}, rate = 3, speed = 60, direction = [0, 40], spin = 50, lifetime = 0.7, {flag}, size = 30, on_death = 'b', {keys}"
            );
            let (carried, fired) = (
                format!("type = 'sprite', parent = 'a', position = [9, 20], size = 16, {flag}"),
                dot("name = 'b', speed = 50, direction = 30"),
            );
            at(0.9, CANVAS, &[&own, &carried, &fired])
        };
        let (plain, mirrored) = (layers(1), layers(-1));
        assert!(places(&plain).all(|(x, y, pixel)| most_apart(&pixel, &mirrored.pixel(199 - x, y)) <= 3), "{keys}");
    }
}

#[test]
fn particles_take_the_colour_of_the_pixel_they_are_born_in() {
    let area = "area = { image = { pixels = 'rb', palette = { r = 'red', b = 'blue' } }, size = 40, colors = true }";
    let frame = at(
        0.0,
        "size = [64, 64]",
        &[&format!("type = 'particles', bursts = [{{ count = 2000 }}], texture = 'square', size = 2, {area}")],
    );
    assert_eq!((frame.pixel(20, 32), frame.pixel(44, 32)), (RED, [0, 0, 255, 255]));
}

#[test]
fn what_a_particle_carries_turns_with_it() {
    let carried = "type = 'sprite', parent = 'host', texture = 'square', size = 2, position = [20, 0]";
    for keys in
        ["face = 'direction', direction = 90", "rotation = 90", "spin = 45, rotation = 45", "spin_acceleration = 180"]
    {
        assert_spots(
            &at(1.0, "size = [64, 64]", &[&dot(&format!("name = 'host', opacity = 0, {keys}")), carried]),
            &[[32.0, 52.0]],
            0.05,
        );
    }
}

#[test]
fn what_a_particle_carries_may_inherit_its_opacity() {
    let host = "type = 'particles', name = 'host', bursts = [{ count = 1 }], size = 0, color = 'red', opacity = 0.4";
    let carried = "type = 'sprite', parent = 'host', texture = 'square', inherit_color = true";
    assert_eq!(at(0.0, "size = [64, 64]", &[host, carried]).pixel(32, 32), [102, 0, 0, 255]);
}

#[test]
fn a_delay_counts_from_the_birth_or_the_death_that_starts_the_layer() {
    let late = |keys: &str| dot(&format!("name = 'late', delay = 0.2, speed = 20, direction = 0, {keys}"));
    let host = |keys: &str| {
        format!("type = 'particles', name = 'host', bursts = [{{ time = 0.1, count = 1 }}], size = 0, {keys}")
    };
    assert_spots(
        &at(1.0, "size = [64, 64]", &[&host("lifetime = 9"), &late("parent = 'host'")]),
        &[[46.0, 32.0]],
        0.05,
    );
    let fired = [&host("lifetime = 0.3, on_death = 'late'")[..], &late("seed = 1")];
    assert_spots(&at(1.0, "size = [64, 64]", &fired), &[[40.0, 32.0]], 0.05);
}

#[test]
fn in_a_loop_spacing_stretches_to_close_evenly() {
    // 160 pixels round hold 4.3 spacings, so there are four, at the corners.
    let layer = "type = 'particles', spacing = 37, lifetime = 1, texture = 'square', size = 2, \
                 position = { path = 'M 10 10 H 50 V 50 H 10 Z', duration = 1 }";
    let corners = [[10.0, 10.0], [50.0, 10.0], [50.0, 50.0], [10.0, 50.0]];
    assert_spots(&at(0.1, "size = [64, 64], loop = true, duration = 1", &[layer]), &corners, 0.1);
}

#[test]
fn a_particle_with_an_initial_age_appears_part_way_and_dies_sooner() {
    let aged = |seconds, more: &str| {
        let keys = format!("position = [10, 20], lifetime = 2, initial_age = 0.5, speed = 20, direction = 0, {more}");
        at(seconds, "size = [64, 64]", &[&dot(&keys)])
    };
    assert_spots(&aged(0.0, "gravity = [0, 40]"), &[[20.0, 20.0]], 0.05);
    assert_spots(&aged(1.0, "gravity = [0, 40]"), &[[40.0, 40.0]], 0.05);
    assert_spots(&aged(1.0, "wind = { y = 10 }"), &[[40.0, 35.0]], 0.05);
    let fading =
        |seconds| total(&aged(seconds, "opacity = { from = 1, to = 0 }"), 0) / total(&aged(0.0, "opacity = 1"), 0);
    assert!((fading(0.0) - 0.75).abs() < 0.02 && (fading(1.0) - 0.25).abs() < 0.02 && fading(1.5) == 0.0);
}

#[test]
fn an_area_is_scaled_at_each_birth_and_scatter_adds_to_it() {
    let growing = "bursts = [{ count = 1 }, { time = 0.5, count = 1 }], area = { line = [[8, 4], [8, 4.01]] }, \
                   area_scale = { keys = [[0, 1], [1, { x = 5, y = -9 }]] }";
    assert_spots(&at(0.8, "size = [64, 64]", &[&dot(growing)]), &[[40.0, 36.0], [56.0, 16.0]], 0.1);
    let scattered = at(
        0.0,
        "size = [64, 64]",
        &[&dot("bursts = [{ count = 900 }], area = { line = [[0, -9], [0, 9]] }, scatter = [40, 0]")],
    );
    let is_lit = |[x, y]: [u32; 2]| scattered.pixel(x, y) != BLACK;
    assert!([[13, 24], [50, 39]].into_iter().all(is_lit) && ![[8, 32], [56, 32], [32, 18]].into_iter().any(is_lit));
}

#[test]
fn a_particle_that_faces_its_course_turns_with_its_direction_and_not_with_the_wind() {
    let keys = "name = 'a', position = [10, 32], lifetime = 2, direction = { from = 0, to = 180 }, wind = { x = 22 }, face = 'course'";
    let bar = at(1.0, "size = [64, 64]", &[&dot(keys).replace("size = 2", "size = 20, height = 4")]);
    assert_eq!([bar.pixel(32, 40), bar.pixel(40, 32)], [WHITE, BLACK]);
    let carried = "type = 'shape', parent = 'a', position = [20, 0], circle = 2";
    assert_spots(&at(1.0, "size = [64, 64]", &[&dot(keys), carried]), &[[32.0, 32.0], [32.0, 52.0]], 0.1);
}
