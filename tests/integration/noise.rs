//! Noise as a paint, a texture and a map.

use fizgig::{Frame, Options};

use crate::support::*;

const KINDS: [&str; 3] = ["clouds", "cells", "ridges"];

/// A canvas that a noise with these `keys` fills, white on black.
fn field(canvas: &str, keys: &str) -> fizgig::Effect {
    let shape = format!("type = 'shape', rect = [9000, 9000], fill = {{ {keys} }}");
    effect(&preset(canvas, &[&shape]))
}

/// Of the red of two frames, where `second` is read `shift` further on.
fn correlation(first: &Frame, second: &Frame, [right, down]: [u32; 2]) -> f64 {
    let [width, height] = first.size();
    let pairs: Vec<_> = places(first)
        .filter(|(x, y, _)| x + right < width && y + down < height)
        .map(|(x, y, pixel)| [pixel[0], second.pixel(x + right, y + down)[0]].map(|red| f64::from(red) - 127.5))
        .collect();
    let sum = |i: usize, j: usize| pairs.iter().map(|pair| pair[i] * pair[j]).sum::<f64>();
    sum(0, 1) / (sum(0, 0) * sum(1, 1)).sqrt()
}

#[test]
fn values_spread_evenly_even_halfway_through_a_renewal() {
    for kind in KINDS {
        for keys in ["octaves = 1", "octaves = 4", "rate = 1"] {
            let frame = field("size = [400, 400]", &format!("noise = '{kind}', size = 9, {keys}")).frame(25).unwrap();
            for level in [0.1, 0.3, 0.5, 0.7, 0.9] {
                let below = frame.pixels().iter().filter(|pixel| f64::from(pixel[0]) < 255.0 * level).count();
                let share = below as f64 / 160_000.0;
                assert!((share - level).abs() < 0.045, "{kind}, {keys}: {share} is below {level}");
            }
        }
    }
}

#[test]
fn features_have_their_size_along_each_axis_and_at_any_scale() {
    let keys = "noise = 'clouds', size = { x = 40, y = 8 }, octaves = 1";
    let frame = field("size = [600, 300]", keys).frame(0).unwrap();
    let [across, down, far] = [[10, 0], [0, 2], [0, 16]].map(|shift| correlation(&frame, &frame, shift));
    assert!((across - down).abs() < 0.06 && across > 0.4 && far.abs() < 0.1, "{across}, {down}, {far}");
    let tripled = field("size = [600, 300], scale = 3", keys).frame(0).unwrap();
    assert!(places(&frame).all(|(x, y, pixel)| pixel[0].abs_diff(tripled.pixel(3 * x + 1, 3 * y + 1)[0]) <= 1));
}

#[test]
fn scrolling_moves_the_pattern_and_a_renewal_replaces_it() {
    for kind in KINDS {
        let scrolling = field("size = [200, 200]", &format!("noise = '{kind}', size = 9, scroll = [10, 30]"));
        let [before, after] = [0, 25].map(|number| scrolling.frame(number).unwrap());
        assert!(correlation(&before, &after, [5, 15]) > 0.999, "{kind}");
        let renewing = field("size = [200, 200]", &format!("noise = '{kind}', size = 9, rate = 2"));
        let [first, next, renewed] = [0, 1, 50].map(|number| renewing.frame(number).unwrap());
        assert!(correlation(&first, &next, [0, 0]) > 0.95 && correlation(&first, &renewed, [0, 0]) < 0.15, "{kind}");
    }
}

#[test]
fn any_scroll_and_rate_close_in_a_loop_with_no_jump() {
    for kind in KINDS {
        let keys = format!("noise = '{kind}', size = 14, scroll = [7.3, -11], rate = 0.37");
        let looped = field("size = [90, 90], loop = true, duration = 1.3, fps = 30", &keys);
        let all: Vec<_> = (0..=39).map(|number| looped.frame(number).unwrap()).collect();
        assert_eq!(all[0], all[39]);
        assert!(all.windows(2).all(|pair| pair[0] != pair[1] && correlation(&pair[0], &pair[1], [0, 0]) > 0.85));
    }
}

#[test]
fn it_differs_from_layer_to_layer_unless_it_has_a_seed() {
    let frame = |name: &str, keys: &str| {
        let layer = format!("name = '{name}', type = 'shape', rect = [99, 99], fill = {{ noise = 'clouds', {keys} }}");
        at(0.0, "size = [40, 40]", &[&layer])
    };
    assert_ne!(frame("a", "size = 9"), frame("b", "size = 9"));
    assert_eq!(frame("a", "seed = 3"), frame("b", "seed = 3"));
}

#[test]
fn a_paint_a_texture_and_a_map_are_the_same_noise() {
    let noise = "{ noise = 'ridges', size = 11, seed = 5 }";
    let [paint, texture, map] = [
        format!("type = 'shape', rect = [99, 99], fill = {noise}"),
        format!("type = 'sprite', size = 99, texture = {noise}"),
        format!("type = 'shape', rect = [99, 99], mask = {{ map = {noise} }}"),
    ]
    .map(|layer| at(0.0, "size = [50, 50]", &[&layer]));
    assert!(most_apart(paint.bytes(), texture.bytes()) <= 1 && most_apart(paint.bytes(), map.bytes()) <= 1);
    assert!((total(&paint, 0) / 2500.0 - 0.5).abs() < 0.1);
}

#[test]
fn stops_colour_it_and_an_option_changes_it() {
    let text = preset("size = [40, 40], background = { noise = 'cells', stops = ['red', 'blue'] }", &[]);
    let frame = effect(&text).frame(0).unwrap();
    assert!(
        frame.pixels().iter().all(|&[r, g, b, a]| (254..=256).contains(&(r as u32 + b as u32)) && [g, a] == [0, 255])
    );
    let finer = Options { set: vec!["canvas.background.size=5".into()], ..Options::default() };
    assert_ne!(effect_with(&text, &finer).frame(0).unwrap(), frame);
}
