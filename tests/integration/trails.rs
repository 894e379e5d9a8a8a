//! Trails, and the faults that other engines' have.

use fizgig::Frame;

use crate::support::*;

/// A half-transparent white trail that has visited `points` at even times during one second.
fn through(points: &[[f64; 2]], keys: &str) -> Frame {
    let times = (0..).map(|index| f64::from(index) / (points.len() - 1) as f64);
    let path: Vec<_> = times.zip(points).map(|(time, point)| format!("[{time}, {point:?}]")).collect();
    let layer =
        format!("type = 'trail', position = {{ keys = [{}] }}, lifetime = 1, opacity = 0.5, {keys}", path.join(", "));
    at(1.0, "size = [200, 200]", &[&layer])
}

fn brightest(frame: &Frame) -> u8 {
    frame.pixels().iter().map(|pixel| pixel[0]).max().unwrap()
}

fn distance_to_line([x, y]: [f64; 2], points: &[[f64; 2]]) -> f64 {
    let to_segment = |pair: &[[f64; 2]]| {
        let ([ax, ay], (dx, dy)) = (pair[0], (pair[1][0] - pair[0][0], pair[1][1] - pair[0][1]));
        let share = (((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
        libm::hypot(x - ax - dx * share, y - ay - dy * share)
    };
    points.windows(2).map(to_segment).fold(f64::MAX, f64::min)
}

#[test]
fn a_sharp_corner_or_a_reversal_keeps_its_width_and_has_one_alpha() {
    let corners: [&[[f64; 2]]; 3] = [
        &[[70.0, 20.0], [100.0, 170.0], [130.0, 20.0]],
        &[[30.0, 100.0], [160.0, 100.0], [60.0, 100.0]],
        &[[20.0, 30.0], [170.0, 40.0], [30.0, 90.0], [150.0, 180.0]],
    ];
    for points in corners {
        for (x, y, pixel) in places(&through(points, "width = 24, cap = 'round'")) {
            let distance = distance_to_line([f64::from(x) + 0.5, f64::from(y) + 0.5], points);
            let expected = 127.5 * (12.5 - distance).clamp(0.0, 1.0);
            assert!(
                (f64::from(pixel[0]) - expected).abs() <= if (11.0..13.0).contains(&distance) { 28.0 } else { 0.5 },
                "{points:?} at {x}, {y}: {pixel:?}"
            );
        }
        assert_eq!(brightest(&through(points, "width = 24, joint = 'miter'")), 128);
    }
}

#[test]
fn no_joint_draws_a_spike_when_it_reverses_or_stands_still() {
    for joint in ["smooth", "miter", "extend", "stretch", "edge", "snap"] {
        let keys = format!("width = 20, joint = '{joint}'");
        let reversed = through(&[[40.0, 100.0], [150.0, 100.0], [150.0, 100.0], [60.0, 100.0]], &keys);
        assert!(total(&reversed, 0) > 1000.0, "{joint}");
        assert!(
            places(&reversed).all(|(x, y, pixel)| pixel == BLACK || ((39..161).contains(&x) && (89..111).contains(&y))),
            "{joint}"
        );
        assert_eq!(total(&through(&[[50.0, 50.0]; 2], &keys), 0), 0.0, "{joint}");
    }
}

#[test]
fn a_mitre_reaches_its_point() {
    let corner = [[20.0, 50.0], [150.0, 50.0], [150.0, 180.0]];
    assert_eq!(
        ["miter", "smooth"].map(|joint| through(&corner, &format!("width = 40, joint = '{joint}'")).pixel(168, 31)[0]),
        [128, 0]
    );
}

#[test]
fn a_trail_blends_twice_where_it_really_crosses_itself() {
    let frame = through(&[[20.0, 100.0], [150.0, 100.0], [150.0, 30.0], [80.0, 30.0], [80.0, 180.0]], "width = 16");
    assert_eq!([(80, 100), (150, 100), (40, 100)].map(|(x, y)| frame.pixel(x, y)[0]), [191, 128, 128]);
}

#[test]
fn at_a_turn_of_60_degrees_edge_folds_over_and_snap_does_not() {
    let points = [[40.0, 60.0], [100.0, 60.0], [130.0, 60.0 + 30.0 * 3f64.sqrt()]];
    let with = |joint: &str| brightest(&through(&points, &format!("width = 40, segments = 12, joint = '{joint}'")));
    assert!(with("edge") >= 191, "{}", with("edge"));
    assert_eq!(with("snap"), 128);
}

#[test]
fn stretched_quads_part_at_a_turn_and_extended_ones_keep_their_edge_upright() {
    let corner = [[20.0, 50.0], [150.0, 50.0], [150.0, 180.0]];
    let stretched = through(&corner, "width = 40, segments = 2, joint = 'stretch'");
    assert_eq!([(160, 40), (140, 60)].map(|(x, y)| stretched.pixel(x, y)[0]), [0, 191]);
    // A parallelogram with upright sides 40 high and 100 apart.
    assert!(
        (total(&through(&[[50.0, 50.0], [150.0, 130.0]], "width = 40, joint = 'extend'"), 0) - 2000.0).abs() < 12.0
    );
}

#[test]
fn a_narrow_stop_between_two_vertices_shows() {
    let frame = through(
        &[[200.0, 100.0], [0.0, 100.0]],
        "segments = 5, color = [[0.28, 'blue'], [0.29, 'red'], [0.31, 'red'], [0.32, 'blue']]",
    );
    assert_eq!([50, 60, 70].map(|x| frame.pixel(x, 100)), [[0, 0, 128, 255], [128, 0, 0, 255], [0, 0, 128, 255]]);
}

#[test]
fn a_checkerboard_on_a_tapering_trail_has_no_kinks_or_seams() {
    let texture = "{ pixels = \"rbrb\\nbrbr\\nrbrb\\nbrbr\", palette = { r = 'red', b = 'blue' } }";
    let frame = through(
        &[[180.0, 100.0], [20.0, 100.0]],
        &format!("segments = 3, width = {{ from = 40, to = 4 }}, texture = {texture}"),
    );
    for (x, y, pixel) in places(&frame).filter(|(x, ..)| (20..180).contains(x)) {
        let along = (f64::from(x) - 19.5) / 160.0;
        let (width, side) = (40.0 - 36.0 * along, f64::from(y) - 99.5);
        let (column, row) = (along * 4.0, (side / width + 0.5) * 4.0);
        if side.abs() < width / 2.0 - 0.5 {
            assert!(
                (127..=129).contains(&(u32::from(pixel[0]) + u32::from(pixel[2]))),
                "a seam at {x}, {y}: {pixel:?}"
            );
            let is_clear_of_lines = (row - row.round()).abs() * width / 4.0 > 0.6;
            assert!(
                !is_clear_of_lines || (pixel[0] > 120) == (column as u32 + row as u32).is_multiple_of(2),
                "a kink at {x}, {y}: {pixel:?}"
            );
        }
    }
}

#[test]
fn a_step_key_breaks_the_trail() {
    let position = "{ keys = [[0, [10, 50]], [0.4, [60, 50]], [0.5, [140, 150], 'step'], [1, [190, 150]]] }";
    for joint in ["smooth", "edge"] {
        let frame = at(
            1.0,
            "size = [200, 200]",
            &[&format!(
                "type = 'trail', position = {position}, lifetime = 1, segments = 7, width = 10, joint = '{joint}'"
            )],
        );
        assert_spots(&frame, &[[35.0, 50.0], [165.0, 150.0]], 0.05);
    }
}

#[test]
fn each_particle_has_a_trail_of_its_own_that_runs_out_after_it_dies() {
    let layer = "type = 'particles', bursts = [{ count = 2 }], even = true, area = { line = [[-80, -50], [-80, 50]] }, speed = 100, direction = 0, size = 0, \
                 trail = { lifetime = 0.4, width = 4 }";
    assert_spots(&at(0.8, "size = [200, 200]", &[layer]), &[[80.0, 50.0], [80.0, 150.0]], 0.05);
    assert_spots(&at(1.2, "size = [200, 200]", &[layer]), &[[110.0, 50.0], [110.0, 150.0]], 0.05);
    assert_spots(&at(1.4, "size = [200, 200]", &[layer]), &[], 0.0);
}

#[test]
fn taper_side_and_caps_give_the_areas_that_geometry_does() {
    let line = [[50.0, 100.0], [150.0, 100.0]];
    let area = |keys: &str| total(&through(&line, keys), 0) * 255.0 / 128.0;
    assert!((area("width = 40, taper = 0.5, segments = 2, joint = 'edge'") - 50.0 * (30.0 + 15.0)).abs() < 3.0);
    assert!((area("width = 20, cap = 'round'") - 2314.2).abs() < 3.0);
    assert!((area("width = { value = 40, curve = [[0, 0], [0.3, 1], [1, 0]] }, segments = 2") - 2000.0).abs() < 5.0);
    assert_spots(&through(&line, "width = 20, side = 'left'"), &[[100.0, 90.0]], 0.02);
}

#[test]
fn a_texture_tiles_from_the_head_and_scrolls_towards_the_tail() {
    let reds = |keys: &str| {
        let frame =
            through(&[[200.0, 100.0], [0.0, 100.0]], &format!("texture = {{ pixels = '#...' }}, tile = 80, {keys}"));
        (10..200).step_by(20).filter(|&x| frame.pixel(x, 100)[0] > 0).collect::<Vec<_>>()
    };
    assert_eq!(reds("scroll = 0"), [10, 90, 170]);
    assert_eq!(reds("scroll = 0.25"), [30, 110, 190]);
}

#[test]
fn a_jittered_path_keeps_its_ends_and_stays_within_its_amount() {
    let layer =
        "type = 'trail', path = 'M -90 0 H 90', width = 2, joint = 'miter', jitter = { amount = 20, rate = 10 }";
    let [first, same, next] = [0.0, 0.08, 0.1].map(|seconds| at(seconds, "size = [200, 200]", &[layer]));
    assert!(first == same && first != next);
    for frame in [first, next] {
        let furthest =
            places(&frame).filter(|(.., pixel)| pixel[0] > 0).map(|(_, y, _)| y.abs_diff(100)).max().unwrap();
        assert!((6..=24).contains(&furthest) && spots(&frame).len() == 1, "{furthest}");
        assert!([10, 189].iter().all(|&x| (99..=100).any(|y| frame.pixel(x, y)[0] > 100)));
    }
}

#[test]
fn fade_side_is_strong_on_the_left() {
    let layer = "type = 'trail', width = 20, lifetime = 1, texture = 'fade-side', position = { keys = [[0, [0, 32]], [1, [64, 32]]] }";
    let frame = at(1.0, "size = [64, 64]", &[layer]);
    // Travelling right, the left is above. Pixel centres lie 7.5 of 10 out.
    assert_eq!((frame.pixel(32, 24)[0], frame.pixel(32, 39)[0]), (223, 32));
}

#[test]
fn a_quad_that_twists_shows_its_back() {
    // The second quad goes from an upright rib to a level one that crosses it.
    let layer = "type = 'trail', joint = 'edge', width = 40, lifetime = 2, segments = 2, opacity = 0.5, \
                 position = { keys = [[0, [2, 30]], [1, [32, 30]], [2, [32, 34]]] }";
    let frame = at(2.0, "size = [64, 64], duration = 3", &[layer]);
    assert_eq!((frame.pixel(36, 26)[0], frame.pixel(28, 38)[0]), (128, 191));
}
