//! The steps that give an effect edges.

use std::f64::consts::PI;

use fizgig::Frame;

use crate::support::*;

/// Its alpha falls evenly from 1 at its centre to 0 at 40 pixels.
const CONE: &str =
    "type = 'shape', rect = [99, 99], fill = { radial = [0, 0], radius = 40, stops = ['white', 'transparent'] }";

fn stepped(canvas: &str, layer: &str, steps: &str) -> Frame {
    at(0.0, canvas, &[&format!("{layer}, post = [{steps}]")])
}

/// Checks the red of each pixel against what `expected` makes of its distance from the centre, in pixels.
#[track_caller]
fn assert_round(frame: &Frame, within: f64, expected: impl Fn(f64) -> f64) {
    let [right, down] = frame.size().map(|side| f64::from(side) / 2.0 - 0.5);
    for (x, y, pixel) in places(frame) {
        let wanted = 255.0 * expected(libm::hypot(f64::from(x) - right, f64::from(y) - down));
        assert!((f64::from(pixel[0]) - wanted).abs() <= within, "{pixel:?} at {x}, {y}, for {wanted}");
    }
}

/// The share of a pixel that lies within an edge which is `ahead` of its centre.
fn covered(ahead: f64) -> f64 {
    (ahead + 0.5).clamp(0.0, 1.0)
}

fn as_text(frame: &Frame) -> String {
    let letter = |pixel: &[u8; 4]| {
        [(BLACK, '.'), (WHITE, '#'), (RED, 'o')].iter().find(|(color, _)| color == pixel).map_or('?', |found| found.1)
    };
    frame
        .pixels()
        .chunks(frame.size()[0] as usize)
        .map(|row| row.iter().map(letter).collect::<String>())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_level_is_crossed_at_its_radius_and_smoothed_over_one_pixel_at_any_scale() {
    for step in [
        "{ type = 'threshold', level = 0.3 }",
        "{ type = 'ramp', stops = [[0, 'transparent'], [0.3, 'white', 'step']] }",
    ] {
        for scale in [0.5, 1.0, 4.0] {
            let frame = stepped(&format!("size = [100, 100], scale = {scale}"), CONE, step);
            assert_round(&frame, 6.0, |distance| covered(28.0 * scale - distance));
        }
    }
}

#[test]
fn a_soft_threshold_fades_over_its_softness() {
    let frame = stepped("size = [100, 100]", CONE, "{ type = 'threshold', softness = 0.25 }");
    assert_round(&frame, 2.0, |distance| covered((20.0 - distance) / 10.0));
}

#[test]
fn edges_keep_their_colour_as_they_fade() {
    let (canvas, lamp) = (
        "size = [60, 60], background = 'transparent'",
        "type = 'sprite', texture = 'glow', size = 50, tint = '#ff8000'",
    );
    for steps in [
        "{ type = 'threshold' }",
        "{ type = 'threshold' }, { type = 'ramp', by = 'brightness', stops = [[0, 'black'], [0.3, '#ff8000', 'step']] }",
    ] {
        let frame = stepped(canvas, lamp, steps);
        let edge: Vec<_> = frame.pixels().iter().filter(|pixel| (9..255).contains(&pixel[3])).collect();
        assert!(edge.len() > 30 && edge.iter().all(|pixel| most_apart(&pixel[..3], &[255, 128, 0]) <= 1), "{steps}");
    }
}

#[test]
fn a_ramp_reads_alpha_with_light_counted_or_brightness_and_leaves_empty_pixels() {
    let (canvas, ramp) = ("size = [20, 20], background = 'transparent'", "type = 'ramp', stops = ['blue', 'red']");
    let group = format!("name = 'all', type = 'group', post = [{{ {ramp} }}]");
    let light = at(
        0.0,
        canvas,
        &[&group, "type = 'shape', parent = 'all', rect = [10, 10], fill = [0, 0.4, 0], blend = 'add'"],
    );
    assert_eq!([light.pixel(10, 10), light.pixel(1, 1)], [[102, 0, 153, 255], [0; 4]]);
    let paint = stepped(
        canvas,
        "type = 'shape', rect = [10, 10], fill = [0, 1, 0, 0.6]",
        &format!("{{ {ramp}, by = 'brightness' }}"),
    );
    assert_eq!([paint.pixel(10, 10), paint.pixel(1, 1)], [[182, 0, 73, 153], [0; 4]]);
}

#[test]
fn an_outline_is_a_ring_of_its_width() {
    for (width, scale) in [(1.0, 1.0), (2.5, 1.0), (12.0, 1.0), (3.0, 3.0)] {
        let canvas = format!("size = [100, 100], scale = {scale}");
        let outlined = |side: &str| {
            stepped(
                &canvas,
                "type = 'shape', circle = 25.3, fill = 'blue'",
                &format!("{{ type = 'outline', width = {width}, color = 'red', side = '{side}' }}"),
            )
        };
        let ring = |inner: f64| {
            move |distance: f64| covered((inner + width) * scale - distance) - covered(inner * scale - distance)
        };
        assert_round(&outlined("outside"), 45.0, ring(25.3));
        assert_round(&outlined("inside"), 45.0, ring(25.3 - width));
        let area = PI * width * (2.0 * 25.3 + width) * scale * scale;
        assert!((total(&outlined("outside"), 0) - area).abs() < 0.06 * 2.0 * PI * 25.3 * scale);
    }
}

#[test]
fn an_outline_has_round_corners_and_leaves_no_gap() {
    let frame = stepped(
        "size = [80, 80]",
        "type = 'shape', rect = [30, 30], angle = 20",
        "{ type = 'outline', width = 14, color = 'white' }",
    );
    assert!((total(&frame, 0) / (900.0 + 4.0 * 30.0 * 14.0 + PI * 196.0) - 1.0).abs() < 0.01);
    assert!(places(&frame).all(|(x, y, pixel)| x.abs_diff(40).max(y.abs_diff(40)) > 19 || pixel == WHITE));
}

#[test]
fn an_inside_outline_covers_sharp_tips() {
    let spike = "type = 'shape', path = 'M -28 -3 L 29 0.3 L -28 3 Z', fill = 'lime'";
    let frame = stepped("size = [60, 20]", spike, "{ type = 'outline', width = 4, color = 'red', side = 'inside' }");
    assert!(total(&frame, 0) > 150.0 && total(&frame, 1) < 0.2, "{}", total(&frame, 1));
}

#[test]
fn in_pixel_art_outlines_and_shadows_are_exact() {
    let (canvas, dot) = ("size = [5, 5], pixel_art = true", "type = 'sprite', texture = { pixels = '#' }");
    let outlined = |keys: &str| as_text(&stepped(canvas, dot, &format!("{{ color = 'red', {keys} }}")));
    assert_eq!(outlined("type = 'outline'"), "..... ..o.. .o#o. ..o.. .....");
    assert_eq!(outlined("type = 'outline', corners = true"), "..... .ooo. .o#o. .ooo. .....");
    assert_eq!(outlined("type = 'outline', width = 2"), "..o.. .ooo. oo#oo .ooo. ..o..");
    assert_eq!(outlined("type = 'shadow', shift = [1.2, 1.7]"), "..... ..... ..#.. ..... ...o.");
    let cut = stepped(
        "size = [99, 99], pixel_art = true",
        CONE,
        "{ type = 'threshold' }, { type = 'outline', color = 'red', side = 'inside' }",
    );
    assert!(!as_text(&cut).contains('?') && as_text(&cut).contains(".o##"));
}

#[test]
fn a_shadow_is_the_shifted_shape_or_what_that_leaves_uncovered() {
    let shaded = |keys: &str| {
        stepped(
            "size = [5, 5]",
            "type = 'shape', rect = [3, 3]",
            &format!("{{ type = 'shadow', color = 'red', {keys} }}"),
        )
    };
    assert_eq!(as_text(&shaded("shift = [1, 1]")), "..... .###. .###o .###o ..ooo");
    assert_eq!(as_text(&shaded("shift = [1, 1], side = 'inside'")), "..... .ooo. .o##. .o##. .....");
    let wall = "type = 'shape', rect = [200, 200], position = [-90, 4], fill = 'blue'";
    let soft = stepped("size = [60, 8]", wall, "{ type = 'shadow', shift = [20, 0], radius = 4.5, color = 'red' }");
    // One deviation beyond the edge, 16% is left.
    assert!(soft.pixel(34, 4)[0].abs_diff(40) <= 2);
}

#[test]
fn a_displacement_moves_the_picture_by_amount_times_value() {
    let moved = |canvas: &str, keys: &str| {
        let map = "name = 'map', type = 'shape', rect = [999, 999], position = [0, 0], opacity = 0.5, visible = false";
        let square =
            format!("type = 'shape', rect = [2, 2], position = [30, 40], post = [{{ type = 'displace', {keys} }}]");
        at(0.0, canvas, &[map, &square])
    };
    let canvas = "size = [80, 80]";
    assert_spots(&moved(canvas, "map = [0.25, 0.25, 0.25], amount = 30, direction = 90"), &[[30.0, 47.5]], 0.02);
    assert_spots(&moved(canvas, "map = { layer = 'map' }, amount = 20 }, { type = 'outline'"), &[[36.0, 48.0]], 0.05);
    assert_spots(
        &moved("size = [80, 80], scale = 2", "map = 'white', amount = -9, direction = 0"),
        &[[42.0, 80.0]],
        0.02,
    );
}

#[test]
fn noise_displaces_either_way_within_the_amount() {
    let line = "type = 'shape', rect = [999, 2]";
    let frame = stepped(
        "size = [900, 40]",
        line,
        "{ type = 'displace', map = { noise = 'clouds', size = 40 }, amount = { x = 0, y = 6 } }",
    );
    let rows: Vec<_> = places(&frame).filter(|(.., pixel)| pixel[0] > 0).map(|(_, y, _)| y).collect();
    let (top, bottom) = (*rows.iter().min().unwrap(), *rows.iter().max().unwrap());
    assert!((12..=14).contains(&top) && (25..=27).contains(&bottom), "{top}, {bottom}");
}

/// A picture that is moved against the tiles, the patches and the canvas's border stays the same.
#[test]
fn no_seam_shows_and_the_border_leaves_no_mark() {
    let steps = "{ type = 'displace', map = { noise = 'cells', size = 17 }, amount = 6 }, { type = 'ramp', stops = ['transparent', 'red', 'white'] }, \
                 { type = 'threshold', level = 0.6 }, { type = 'outline', width = 7, color = 'blue' }, { type = 'shadow', shift = [9, -5], color = 'lime' }";
    let picture = |size: &str, position: &str| {
        let puffs = format!(
            "type = 'particles', position = {position}, bursts = [{{ count = 150 }}], area = {{ rect = [700, 400] }}, size = [20, 70]"
        );
        stepped(&format!("size = {size}"), &puffs, steps)
    };
    let (large, small) = (picture("[760, 460]", "[380, 230]"), picture("[400, 250]", "[243, 129]"));
    assert!(total(&small, 2) > 5000.0);
    for (x, y, pixel) in places(&small) {
        assert!(most_apart(&pixel, &large.pixel(x + 137, y + 101)) <= 2, "{x}, {y}");
    }
}

#[test]
fn an_edge_that_moves_slowly_does_not_shimmer() {
    let drifting = format!(
        "{CONE}, position = {{ keys = [[0, [40, 40]], [2, [43, 41.3]]] }}, post = [{{ type = 'threshold' }}, {{ type = 'outline', width = 2, color = 'red' }}]"
    );
    let all = frames(&effect(&preset("size = [80, 80]", &[&drifting])));
    assert!(all.iter().all(|frame| (total(frame, 0) / (PI * 22.0 * 22.0) - 1.0).abs() < 0.005));
    let worst = all.windows(2).map(|pair| most_apart(pair[0].bytes(), pair[1].bytes())).max().unwrap();
    assert!(worst <= 24, "{worst}");
}

#[test]
fn the_canvas_takes_the_same_steps_as_a_layer() {
    let steps = "{ type = 'threshold', level = 0.2 }, { type = 'outline', width = 3, color = 'red' }, { type = 'shadow', color = 'blue' }";
    let whole = effect(&format!("{}post = [{steps}]", preset("size = [70, 50]", &[CONE]))).frame(0).unwrap();
    assert!(most_apart(whole.bytes(), stepped("size = [70, 50]", CONE, steps).bytes()) <= 1);
}

#[test]
fn a_ball_is_lit_from_the_upper_left() {
    let frame =
        at(0.0, "size = [60, 60], background = 'transparent'", &["type = 'sprite', texture = 'ball', size = 60"]);
    let [lit, middle, shaded, corner] = [20, 30, 42, 2].map(|along| frame.pixel(along, along));
    assert!(lit[0] > middle[0] && middle[0] > shaded[0] + 50 && shaded[3] == 255 && corner[3] == 0);
}
