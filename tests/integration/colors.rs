//! Tint, offset, gradients and alpha.

use fizgig::{Effect, Options};

use crate::support::*;

const CLEAR: &str = "size = [8, 8], background = 'transparent'";

fn square(color: &str, keys: &str) -> fizgig::Frame {
    at(
        0.0,
        CLEAR,
        &[&format!(
            "type = 'sprite', size = 8, texture = {{ pixels = \"#.\\n..\", palette = {{ '#' = '{color}' }} }}, {keys}"
        )],
    )
}

#[test]
fn tint_multiplies_and_offset_adds() {
    assert_eq!(square("red", "tint = 'lime'").pixel(1, 1), BLACK);
    assert_eq!(square("white", "tint = 0.5, offset = 0.25").pixel(1, 1), [191, 191, 191, 255]);
    assert_eq!(square("#204080", "tint = -1, offset = 1").pixel(1, 1), [0xDF, 0xBF, 0x7F, 255]);
    assert_eq!(square("red", "tint = [1, 1, 1, 0.2]").pixel(1, 1), [255, 0, 0, 51]);
}

#[test]
fn an_offset_changes_alpha_only_in_its_four_number_form() {
    let flashed = square("black", "offset = 'red'");
    assert_eq!([flashed.pixel(1, 1), flashed.pixel(6, 6)], [RED, [0; 4]]);
    assert_eq!(square("black", "offset = [1, 0, 0, 0.2]").pixel(7, 7), [255, 0, 0, 51]);
}

#[test]
fn half_transparent_white_is_saved_straight() {
    assert_eq!(square("white", "opacity = 0.5").pixel(1, 1), [255, 255, 255, 128]);
}

#[test]
fn the_colour_of_transparent_texels_never_bleeds_in() {
    let sandbox = Sandbox::new();
    let inside = |x: u32, y: u32| libm::hypot(f64::from(x) - 15.5, f64::from(y) - 15.5) < 12.0;
    image::RgbaImage::from_fn(32, 32, |x, y| if inside(x, y) { RED } else { [0, 255, 0, 0] }.into())
        .save(sandbox.path("disc.png"))
        .unwrap();
    for size in [3.0, 11.0, 32.0, 77.7] {
        let layer = format!("type = 'sprite', texture = 'disc.png', size = {size}, angle = 17");
        sandbox.write("disc.toml", preset("size = [90, 90], background = 'transparent'", &[&layer]));
        let frame = Effect::load(sandbox.path("disc.toml"), &Options::default()).unwrap().frame(0).unwrap();
        assert!(frame.pixels().iter().all(|pixel| pixel[3] == 0 || pixel[..3] == RED[..3]), "{size}");
        let area = std::f64::consts::PI * (size * 12.0 / 32.0) * (size * 12.0 / 32.0);
        assert!((total(&frame, 3) / area - 1.0).abs() < 0.08, "{size}: {}", total(&frame, 3));
    }
}

#[test]
fn faint_light_adds_up_without_rounding() {
    let layer = "type = 'particles', bursts = [{ count = 200 }], texture = 'square', opacity = 0.002, blend = 'add'";
    assert!(at(0.0, "size = [8, 8]", &[layer]).pixel(4, 4)[0].abs_diff(102) <= 1);
}

#[test]
fn paints_run_along_a_line_out_from_a_centre_and_round_it() {
    let red_at = |paint: &str, x, y| {
        at(0.0, &format!("size = [101, 101], background = {{ {paint}, stops = ['black', 'red'] }}"), &[]).pixel(x, y)[0]
    };
    assert_eq!(red_at("linear = [[0.5, 0], [100.5, 0]]", 20, 7), 51);
    assert_eq!(red_at("radial = [50.5, 50.5], radius = 25", 53, 54), 51);
    assert_eq!(red_at("conic = [50.5, 50.5]", 50, 90), 64);
}

#[test]
fn fading_to_transparent_does_not_darken_and_oklab_is_even_in_lightness() {
    let middle = |stops: &str| {
        at(0.0, &format!("size = [1, 1], background = {{ linear = [[0, 0], [1, 0]], stops = {stops} }}"), &[])
            .pixel(0, 0)
    };
    assert_eq!(middle("['orange', 'transparent']"), [255, 165, 0, 128]);
    // Oklab's lightness 0.5 is 0.125 in linear light, which is 99 in sRGB.
    assert_eq!(middle("{ stops = ['black', 'white'], space = 'oklab' }"), [99, 99, 99, 255]);
}

#[test]
fn small_particles_keep_their_light_wherever_they_fall_between_pixels() {
    for (texture, area) in [("square", 1.0), ("circle", 0.785), ("glow", 0.262), ("diamond", 0.5)] {
        for (size, step) in
            [0.7, 1.5, 3.0].into_iter().flat_map(|size| (0..5).map(move |step| (size, f64::from(step) / 5.0)))
        {
            let layer = format!(
                "type = 'particles', bursts = [{{ count = 1 }}], texture = '{texture}', size = {size}, position = [{0}, {0}]",
                4.0 + step
            );
            let light = total(&at(0.0, "size = [9, 9]", &[&layer]), 0) / (area * size * size);
            assert!((0.85..1.15).contains(&light), "{texture} of size {size} at {step}: {light}");
        }
    }
}

#[test]
fn a_stroke_lies_over_the_edge_of_its_fill_and_the_two_fade_as_one() {
    use std::f64::consts::PI;
    let circle = "circle = { keys = [[0, 2], [2, 18]] }";
    for (keys, red, blue) in [
        (format!("{circle}, stroke = {{ color = 'blue', width = 4 }}"), PI * 64.0, PI * 80.0),
        (format!("{circle}, stroke = {{ color = 'blue', width = 4 }}, opacity = 0.5"), PI * 32.0, PI * 40.0),
        (format!("{circle}, stroke = {{ color = [0, 0, 1, 0.5], width = 4 }}"), PI * (64.0 + 18.0), PI * 40.0),
        ("rect = [20, 10], angle = 25, stroke = { color = 'blue', width = 2 }".into(), 144.0, 120.0),
    ] {
        let frame = at(1.0, "size = [40, 40]", &[&format!("type = 'shape', fill = 'red', {keys}")]);
        let (found_red, found_blue) = (total(&frame, 0), total(&frame, 2));
        assert!((found_red - red).abs() < 1.5 && (found_blue - blue).abs() < 1.5, "{keys}: {found_red} {found_blue}");
    }
}

#[test]
fn every_blend_factor_has_its_opengl_meaning() {
    let (source, alpha, under) = (0.4, 0.5, 0.2);
    let factors = [
        ("zero", 0.0),
        ("one", 1.0),
        ("src-color", source),
        ("one-minus-src-color", 1.0 - source),
        ("src-alpha", alpha),
        ("one-minus-src-alpha", 1.0 - alpha),
        ("dst-color", under),
        ("one-minus-dst-color", 1.0 - under),
        ("dst-alpha", 1.0),
        ("one-minus-dst-alpha", 0.0),
    ];
    for (name, factor) in factors {
        let layer = format!(
            "type = 'shape', rect = [8, 8], fill = [0.8, 0.8, 0.8, 0.5], blend = {{ src = '{name}', dst = 'one' }}"
        );
        let red = at(0.0, "size = [4, 4], background = [0.2, 0.2, 0.2]", &[&layer]).pixel(1, 1)[0];
        assert!((f64::from(red) - 255.0 * (source * factor + under)).abs() <= 0.51, "{name}: {red}");
    }
}
