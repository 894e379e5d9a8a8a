//! Shapes under nested transforms, and thin lines in pixel art.

use std::collections::BTreeSet;

use fizgig::Frame;
use kurbo::{Affine, Point, Vec2};

use crate::support::*;

const GROUND: &str = "name = 'ground', type = 'group', scale = { x = 1, y = 0.4 }, angle = 10";

/// From the canvas to a layer that is turned by `degrees` on the ground.
fn to_layer(degrees: f64) -> Affine {
    let ground =
        Affine::translate((100.0, 100.0)) * Affine::rotate(10f64.to_radians()) * Affine::scale_non_uniform(1.0, 0.4);
    (ground * Affine::rotate(degrees.to_radians())).inverse()
}

#[test]
fn a_turned_layer_is_squashed_along_its_parents_axes() {
    let square: fn(Point) -> bool = |at| at.x.abs() < 60.0 && at.y.abs() < 30.0;
    let ring: fn(Point) -> bool = |at| (at.to_vec2().length() - 70.0).abs() < 8.0;
    for (keys, covers) in [
        ("type = 'shape', rect = [120, 60]", square),
        ("type = 'shape', path = 'M -60 -30 H 60 V 30 H -60 Z'", square),
        ("type = 'sprite', size = 120, texture = { pixels = '##' }", square),
        ("type = 'shape', circle = 70, stroke = { width = 16 }", ring),
    ] {
        for degrees in [45.0, 90.0, -160.0] {
            let frame =
                at(0.0, "size = [200, 200]", &[GROUND, &format!("parent = 'ground', angle = {degrees}, {keys}")]);
            for (x, y, pixel) in places(&frame) {
                let sample = |nth: u32| {
                    Point::new(f64::from(x), f64::from(y))
                        + Vec2::new(f64::from(nth % 6) + 0.5, f64::from(nth / 6) + 0.5) / 6.0
                };
                let share = (0..36).filter(|&nth| covers(to_layer(degrees) * sample(nth))).count() as f64 / 36.0;
                assert!((f64::from(pixel[0]) / 255.0 - share).abs() < 0.3, "{keys} at {degrees}°: {x}, {y}");
            }
        }
    }
}

#[test]
fn areas_children_and_colliders_are_squashed_alike() {
    let (turned, place) = ("parent = 'ground', angle = 45", to_layer(45.0).inverse() * Point::new(50.0, 20.0));
    let in_area = dot(&format!("{turned}, area = {{ line = [[50, 20], [50, 20.001]] }}"));
    assert_spots(&at(0.0, "size = [200, 200]", &[GROUND, &in_area]), &[[place.x, place.y]], 0.15);
    let (arm, child) = (format!("type = 'group', name = 'arm', {turned}"), dot("parent = 'arm', position = [50, 20]"));
    assert_spots(&at(0.0, "size = [200, 200]", &[GROUND, &arm, &child]), &[[place.x, place.y]], 0.15);

    // The top of the level ellipse lies at y = 80, and sends a ball straight back.
    let layers = [
        "name = 'ground', type = 'group', scale = { x = 1, y = 0.4 }",
        &format!("type = 'shape', name = 'wall', {turned}, circle = 50, opacity = 0"),
        &dot("position = [100, 30], direction = 90, speed = 100, collide = { with = ['wall'], bounce = 1 }"),
    ];
    assert_spots(&at(0.8, "size = [200, 200]", &layers), &[[100.0, 50.0]], 0.1);
}

#[test]
fn a_shape_with_no_area_has_no_stroke() {
    for canvas in ["size = [20, 20]", "size = [20, 20], pixel_art = true"] {
        for shape in ["circle = 0", "rect = [0, 0]", "rect = [9, 0]"] {
            assert_eq!(
                total(&at(0.0, canvas, &[&format!("type = 'shape', {shape}, stroke = {{ width = 4 }}")]), 0),
                0.0
            );
        }
    }
}

const PIXEL_ART: &str = "size = [64, 64], pixel_art = true";

fn lit(frame: &Frame) -> BTreeSet<(i32, i32)> {
    places(frame).filter(|(.., pixel)| pixel[0] > 0).map(|(x, y, _)| (x as i32, y as i32)).collect()
}

/// How many lit neighbours each lit pixel has, fewest first. Two each make a closed line with no doubled corner.
fn neighbour_counts(pixels: &BTreeSet<(i32, i32)>) -> Vec<usize> {
    let around =
        |&(x, y): &(i32, i32)| (0..9).filter(|n| *n != 4 && pixels.contains(&(x + n % 3 - 1, y + n / 3 - 1))).count();
    let mut counts: Vec<_> = pixels.iter().map(around).collect();
    counts.sort();
    counts
}

fn is_connected(pixels: &BTreeSet<(i32, i32)>) -> bool {
    let mut left = pixels.clone();
    let mut open: Vec<_> = left.pop_first().into_iter().collect();
    while let Some((x, y)) = open.pop() {
        open.extend((0..9).filter_map(|n| left.take(&(x + n % 3 - 1, y + n / 3 - 1))));
    }
    left.is_empty() && !pixels.is_empty()
}

#[test]
fn a_thin_ring_in_pixel_art_is_one_clean_symmetrical_line() {
    for tenths in (30..300).step_by(7) {
        for (squash, width) in [(1.0, 1.0), (1.0, 0.3), (0.6, 1.0), (0.35, 1.0)] {
            let radius = f64::from(tenths) / 10.0;
            let keys = format!(
                "type = 'shape', circle = {radius}, scale = {{ x = 1, y = {squash} }}, stroke = {{ width = {width} }}"
            );
            let ring = lit(&at(0.0, PIXEL_ART, &[&keys]));
            assert!(is_connected(&ring), "{keys}");
            if radius * squash * squash >= 1.5 {
                assert!(neighbour_counts(&ring).iter().all(|&count| count == 2), "{keys}");
            }
            let (left, right) = (ring.first().unwrap().0, ring.last().unwrap().0);
            assert_eq!(f64::from(right - left), (2.0 * radius).round(), "{keys}");
            assert!(ring.iter().all(|&(x, y)| ring.contains(&(left + right - x, y))), "{keys}");
        }
    }
}

#[test]
fn thin_lines_and_trails_in_pixel_art_are_unbroken_and_blend_once() {
    for degrees in (0..360).step_by(13) {
        for keys in [
            "type = 'shape', path = 'M -25 0 L 25 0', stroke = { width = 1 }",
            "type = 'shape', path = 'M -25 0 Q 0 30 25 0', stroke = { width = 1 }",
            "type = 'trail', path = 'M -25 0 Q 0 30 25 0', width = 1, cap = 'round'",
            "type = 'trail', path = 'M -25 0 L 25 0', width = { from = 1, to = 0.1 }, joint = 'edge'",
        ] {
            let frame = at(0.0, PIXEL_ART, &[&format!("{keys}, angle = {degrees}, opacity = 0.5")]);
            let (line, counts) = (lit(&frame), neighbour_counts(&lit(&frame)));
            assert!(is_connected(&line) && line.len() > 33, "{keys} at {degrees}°");
            assert!(counts[..2] == [1, 1] && counts[2..].iter().all(|&count| count == 2), "{keys} at {degrees}°");
            assert!(frame.pixels().iter().all(|pixel| matches!(pixel[0], 0 | 128)), "{keys} at {degrees}°");
        }
        let tapered =
            format!("type = 'trail', path = 'M -25 0 Q 0 30 25 0', width = {{ from = 5, to = 0 }}, angle = {degrees}");
        assert!(is_connected(&lit(&at(0.0, PIXEL_ART, &[&tapered]))), "{tapered}");
    }
}

#[test]
fn a_pixel_art_box_keeps_its_corners_and_a_fill_stays_within_its_line() {
    for shape in ["rect = [10, 6]", "path = 'M -5 -3 H 5 V 3 H -5 Z'"] {
        let frame = at(0.0, PIXEL_ART, &[&format!("type = 'shape', {shape}, stroke = {{ width = 0.6 }}")]);
        assert_eq!(lit(&frame).len(), 2 * (10 + 6), "{shape}");
    }
    for radius in 4..28 {
        let frame = at(
            0.0,
            PIXEL_ART,
            &[&format!("type = 'shape', circle = {radius}, fill = 'blue', stroke = {{ color = 'red' }}")],
        );
        for (x, y, _) in places(&frame).filter(|(.., pixel)| pixel[2] > 0) {
            assert!(
                [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)].iter().all(|&(x, y)| frame.pixel(x, y) != BLACK),
                "{radius}"
            );
        }
    }
}
