//! Masks on figures, particles, trails and groups.

use fizgig::Frame;

use crate::support::*;

const CANVAS: &str = "size = [100, 40]";
/// From 0 at the left of the canvas to 1 at its right, about the canvas's centre.
const SLOPE: &str = "{ linear = [[-50, 0], [50, 0]], stops = ['black', 'white'] }";

fn masked(keys: &str) -> Frame {
    at(0.0, CANVAS, &[&format!("type = 'shape', rect = [200, 200], mask = {{ map = {SLOPE}, {keys} }}")])
}

fn row(frame: &Frame, y: u32) -> Vec<u8> {
    (0..frame.size()[0]).map(|x| frame.pixel(x, y)[0]).collect()
}

#[test]
fn without_a_cutoff_the_layer_is_multiplied() {
    for (x, (plain, inverted)) in
        (0..).zip(row(&masked("invert = false"), 9).iter().zip(row(&masked("invert = true"), 9)))
    {
        let value = 2.55 * (f64::from(x) + 0.5);
        assert!((f64::from(*plain) - value).abs() <= 1.0 && (f64::from(inverted) - (255.0 - value)).abs() <= 1.0);
    }
}

#[test]
fn a_cut_is_smoothed_over_one_pixel_or_over_its_softness() {
    assert_eq!(row(&masked("cutoff = 0.3025"), 9)[28..33], [0, 0, 191, 255, 255]);
    assert!(masked("cutoff = 0").pixels().iter().all(|pixel| *pixel == WHITE));
    assert!(masked("cutoff = 1").pixels().iter().all(|pixel| *pixel == BLACK));
    let soft = row(&masked("cutoff = 0.5, softness = 0.2"), 9);
    assert_eq!((soft[39], soft[44], soft[54], soft[60]), (0, 57, 185, 255));
}

#[test]
fn an_edge_colours_the_band_above_the_cut() {
    let edge = "edge = { width = 0.2, color = ['red', 'blue'] }";
    let frame = masked(&format!("cutoff = 0.5, {edge}"));
    assert_eq!([49, 50, 69, 70].map(|x| frame.pixel(x, 9)), [BLACK, [249, 0, 6, 255], [6, 0, 249, 255], WHITE]);
    assert!(masked(&format!("cutoff = 0, {edge}")).pixels().iter().all(|pixel| *pixel == WHITE));
}

#[test]
fn a_cutoff_takes_its_share_of_a_noise_over_time() {
    let mask = "mask = { map = { noise = 'clouds', size = 8 }, cutoff = { keys = [[0, 0], [1, 1]] } }";
    let shape = "type = 'shape', rect = [999, 999]";
    for seconds in [0.3, 0.8] {
        let alone = at(seconds, "size = [300, 300]", &[&format!("{shape}, {mask}")]);
        let group = format!("type = 'group', name = 'all', {mask}");
        let gathered = at(seconds, "size = [300, 300]", &[&group, &format!("{shape}, parent = 'all'")]);
        assert!([alone, gathered].iter().all(|frame| (total(frame, 0) / 90_000.0 - (1.0 - seconds)).abs() < 0.035));
    }
}

#[test]
fn a_layer_is_a_map_as_it_is_finally_drawn_and_stays_where_it_is() {
    let coin = "name = 'coin', type = 'shape', circle = 10, position = [30, 20], visible = false";
    let sheet = "type = 'shape', rect = [300, 300], position = [70, 5], angle = 30, mask = 'coin'";
    let frame = at(0.0, CANVAS, &[sheet, coin]);
    assert_spots(&frame, &[[30.0, 20.0]], 0.02);
    assert!((total(&frame, 0) - 314.16).abs() < 1.5);
    let grown = format!("{coin}, post = [{{ type = 'outline', width = 5 }}]");
    assert!((total(&at(0.0, CANVAS, &[sheet, &grown]), 0) - 706.86).abs() < 6.0);
}

#[test]
fn any_other_map_moves_turns_and_scales_with_what_it_masks() {
    let half = "mask = { map = { pixels = '.#' }, cutoff = 0.5 }";
    let sprite =
        format!("type = 'sprite', texture = 'square', size = 8, position = [20, 20], angle = 90, scale = 2, {half}");
    assert_spots(&at(0.0, CANVAS, &[&sprite]), &[[20.0, 24.0]], 0.1);
    let flying = format!(
        "type = 'particles', bursts = [{{ count = 1 }}], texture = 'square', size = 16, speed = 40, direction = 0, rotation = 180, {half}"
    );
    assert_spots(&at(0.5, CANVAS, &[&flying]), &[[66.0, 20.0]], 0.1);
}

#[test]
fn each_particle_has_its_own_patch_and_a_cutoff_over_its_life() {
    let pair = "type = 'particles', bursts = [{ count = 2 }], texture = 'square', size = 100, even = true,  \
                speed = 1000, drag = 20, mask = { map = { noise = 'clouds', size = 4 }, cutoff = { from = 0, to = 1 } }";
    let frame = at(0.6, "size = [200, 100]", &[pair]);
    assert!((total(&frame, 0) / 20_000.0 - 0.4).abs() < 0.04, "{}", total(&frame, 0));
    assert_ne!(row(&frame, 50)[..100], row(&frame, 50)[100..]);
}

#[test]
fn a_trails_pattern_stays_where_it_was_laid() {
    let trail = "type = 'trail', position = { keys = [[0, [0, 20]], [1, [100, 20]]] }, lifetime = 5, width = 30, \
                 mask = { map = { noise = 'clouds', size = 9 } }";
    let [early, late] = [0.5, 0.9].map(|seconds| row(&at(seconds, CANVAS, &[trail]), 14));
    assert!(most_apart(&early[2..48], &late[2..48]) <= 1);
    assert!(early[2..48].iter().any(|&red| red < 80) && early[2..48].iter().any(|&red| red > 170));
}

#[test]
fn a_trails_cutoff_narrows_it_towards_its_tail() {
    let trail = "type = 'trail', position = [0, 20], path = 'M 0 0 H 100', width = 40, texture = 'fade-side', cutoff = { from = 0, to = 1 }";
    let frame = at(0.0, CANVAS, &[trail]);
    let lit = |x: u32| (0..40).filter(|&y| f64::from(frame.pixel(x, y)[0]) > 2.5 * f64::from(x)).count();
    assert!(lit(25).abs_diff(30) <= 1 && lit(75).abs_diff(10) <= 1, "{}, {}", lit(25), lit(75));
}

#[test]
fn an_opaque_image_gives_its_brightness() {
    let sandbox = Sandbox::new();
    sandbox.write("green.png", at(0.0, "size = [4, 4], background = 'lime'", &[]).to_png());
    for keys in
        ["texture = 'square', mask = { map = 'green.png' }", "texture = { file = 'green.png', alpha = 'brightness' }"]
    {
        sandbox.write("a.toml", preset("size = [8, 8], frames = 1", &[&format!("type = 'sprite', size = 20, {keys}")]));
        sandbox.succeed("render a.toml -o a.png");
        assert_eq!(sandbox.image("a.png")[(4, 4)].0, [182, 182, 182, 255], "{keys}");
    }
}

#[test]
fn layers_that_read_each_other_are_refused_by_name() {
    let layer = |name: &str, keys: &str| format!("name = '{name}', type = 'shape', circle = 9, {keys}");
    let bent = layer("b", "post = [{ type = 'displace', map = { layer = 'a' } }]");
    assert!(
        refusal(&preset("", &[&layer("a", "mask = 'b'"), &bent])).contains("layer `a` needs layer `b` needs layer `a`")
    );
    let inside = layer("a", "parent = 'all', mask = 'all'");
    assert!(refusal(&preset("", &["name = 'all', type = 'group'", &inside])).contains("a cycle of layers"));
}
