//! Layers that are drawn apart, and groups that gather.

use crate::support::*;

const CANVAS: &str = "size = [40, 20]";
const LEFT: &str = "type = 'shape', rect = [20, 40], position = [-5, 0], parent = 'all', fill = 'red'";
const RIGHT: &str = "type = 'shape', rect = [20, 40], position = [5, 0], parent = 'all', fill = 'lime'";

fn group(keys: &str) -> String {
    format!("name = 'all', type = 'group', {keys}")
}

/// Where only the left shape is, where both are, where only the right one is, and outside.
fn samples(canvas: &str, layers: &[&str]) -> [[u8; 4]; 4] {
    let frame = at(0.0, canvas, layers);
    [8, 20, 32, 38].map(|x| frame.pixel(x, 10))
}

#[test]
fn a_group_fades_as_one_picture() {
    let green = [0, 102, 0, 255];
    assert_eq!(samples(CANVAS, &[&group("opacity = 0.4"), LEFT, RIGHT]), [[102, 0, 0, 255], green, green, BLACK]);
}

#[test]
fn a_group_is_laid_down_at_its_own_place_by_its_own_blend() {
    let blue = "type = 'shape', rect = [99, 99], fill = 'blue'";
    assert_eq!(samples(CANVAS, &[&group("opacity = 1"), blue, LEFT])[0], [0, 0, 255, 255]);
    assert_eq!(
        samples(CANVAS, &[LEFT, RIGHT, blue, &group("blend = 'add'")])[..2],
        [[255, 0, 255, 255], [0, 255, 255, 255]]
    );
}

#[test]
fn the_order_is_mask_steps_tint_and_opacity() {
    let mask = "mask = { map = [0.6, 0.6, 0.6] }";
    let keys = format!(
        "{mask}, post = [{{ type = 'ramp', stops = ['blue', 'yellow'] }}], tint = [1, 0.5, 1], offset = [0.2, 0, 0], opacity = 0.5"
    );
    assert!(most_apart(&samples(CANVAS, &[&group(&keys), LEFT])[0], &[102, 38, 51, 255]) <= 1);
}

#[test]
fn groups_nest_and_erase_cuts_only_its_own_surface() {
    let outer = "name = 'outer', type = 'group', tint = [1, 1, 0.2]";
    let under = "type = 'shape', rect = [99, 99], parent = 'outer'";
    let eraser = format!("{RIGHT}, blend = 'erase'");
    let found = samples(CANVAS, &[outer, under, &group("parent = 'outer', opacity = 1"), LEFT, &eraser]);
    assert_eq!(found[..2], [RED, [255, 255, 51, 255]]);
}

#[test]
fn dst_alpha_reads_the_surfaces_own() {
    let atop = format!("{RIGHT}, blend = {{ src = 'dst-alpha', dst = 'one-minus-src-alpha' }}");
    let (found, blue) =
        (samples("size = [40, 20], background = 'blue'", &[&group("opacity = 1"), LEFT, &atop]), [0, 0, 255, 255]);
    assert_eq!(found, [RED, [0, 255, 0, 255], blue, blue]);
}

#[test]
fn a_layer_with_steps_mixes_its_own_particles_and_is_then_blended() {
    let twins = |blend: &str| {
        let layer = format!(
            "type = 'particles', bursts = [{{ count = 2 }}], texture = 'square', opacity = 0.4, blend = '{blend}', post = [{{ type = 'color' }}]"
        );
        samples("size = [40, 20], background = [0.5, 0.5, 0.5]", &[&layer])[1][0]
    };
    // They add up to 0.8, or cover 0.64.
    assert_eq!(["screen", "subtract", "normal"].map(twins), [230, 0, 209]);
}

#[test]
fn what_a_gathered_layer_carries_or_fires_is_gathered_too() {
    let source = dot("name = 'a', parent = 'all', lifetime = 0.1, on_death = 'b'");
    let fired = dot("name = 'b'");
    let carried = "type = 'shape', rect = [4, 4], parent = 'b', position = [10, 0]";
    let frame = at(0.5, CANVAS, &[&group("tint = 'red'"), &source, &fired, carried]);
    assert_eq!((total(&frame, 0), total(&frame, 1)), (20.0, 0.0));
}

#[test]
fn an_invisible_layer_still_carries_and_is_still_hit() {
    let floor = "name = 'floor', type = 'shape', rect = [99, 4], position = [20, 16], visible = false";
    let ball = dot(
        "name = 'ball', visible = false, position = [20, 2], gravity = [0, 300], collide = { with = ['floor'], bounce = 0 }",
    );
    assert_spots(
        &at(1.0, CANVAS, &[floor, &ball, "type = 'shape', rect = [2, 2], parent = 'ball'"]),
        &[[20.0, 14.0]],
        0.1,
    );
    assert_eq!(samples(CANVAS, &[&group("visible = false"), LEFT]), [BLACK; 4]);
}

#[test]
fn gathering_alone_changes_no_pixel() {
    let layers = [
        "type = 'particles', name = 'a', parent = 'all', rate = 99, speed = [0, 300], texture = 'smoke', size = 40, color = ['red', 'blue']",
        "type = 'trail', parent = 'all', position = { orbit = [0, 0], radius = 90, period = 1 }, width = 20, color = '#0f08'",
    ];
    let [plain, gathered] = ["angle = 9", "angle = 9, opacity = 1"]
        .map(|keys| at(0.9, "size = [333, 201]", &[&group(keys), layers[0], layers[1]]));
    assert!(most_apart(plain.bytes(), gathered.bytes()) <= 1 && total(&plain, 0) > 1000.0);
}
