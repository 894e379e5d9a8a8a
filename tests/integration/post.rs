//! Post steps and motion blur.

use fizgig::{Frame, Options};

use crate::support::*;

fn with_post(canvas: &str, layers: &[&str], steps: &str) -> Frame {
    effect(&format!("{}post = [{steps}]", preset(canvas, layers))).frame(0).unwrap()
}

#[test]
fn colour_steps_run_in_order() {
    let steps =
        "{ type = 'color', tint = 0.5, offset = 0.25 }, { type = 'color', tint = [1, 0, -1], offset = [0, 0, 1] }";
    assert_eq!(with_post("size = [3, 3], background = 'white'", &[], steps).pixel(1, 1), [191, 0, 64, 255]);
}

#[test]
fn a_blurred_edge_follows_the_error_function() {
    for sigma in [1.5, 4.0, 11.0, 30.0] {
        let half = "type = 'shape', rect = [1000, 1000], position = [651, 20]";
        let frame = with_post("size = [301, 37]", &[half], &format!("{{ type = 'blur', radius = {sigma} }}"));
        for (x, y, pixel) in places(&frame) {
            let expected = 127.5 * (1.0 + libm::erf((f64::from(x) - 150.5) / (sigma * 2f64.sqrt())));
            assert!((f64::from(pixel[0]) - expected).abs() < 2.5, "{sigma} at {x}, {y}: {} for {expected}", pixel[0]);
        }
    }
}

#[test]
fn bloom_spreads_the_light_above_its_threshold() {
    let (canvas, lamp) = ("size = [120, 120]", "type = 'shape', rect = [10, 10], fill = [0.5, 0.25, 0]");
    let plain = with_post(canvas, &[lamp], "");
    let screened_on = |threshold: f64| {
        let frame = with_post(
            canvas,
            &[lamp],
            &format!("{{ type = 'bloom', radius = 12, strength = 0.8, threshold = {threshold} }}"),
        );
        frame
            .pixels()
            .iter()
            .zip(plain.pixels())
            .map(|(new, old)| f64::from(new[0] - old[0]) / f64::from(255 - old[0]))
            .sum::<f64>()
    };
    assert!((screened_on(0.0) - 50.0 * 0.8).abs() < 1.5, "{}", screened_on(0.0));
    assert_eq!(screened_on(0.6), 0.0);
}

/// One bloom skips the empty parts of a picture. With a second, even one that adds nothing, they are all worked on.
#[test]
fn skipping_what_is_empty_changes_no_pixel() {
    let lamps = [
        "type = 'shape', circle = 9, position = [3, 2]",
        "type = 'sprite', texture = 'glow', size = 30, position = [257, 97], tint = 'orange', blend = 'add'",
        "type = 'shape', rect = [2, 2], position = [332, 130], fill = 'aqua'",
    ];
    let gradient = "{ linear = [[0, 0], [333, 0]], stops = ['black', '#abc'] }";
    for background in ["'transparent'", "'#102'", "'#ccc'", gradient] {
        for before in ["", "{ type = 'color', tint = 0.6, offset = 0.4 },"] {
            let canvas = format!("size = [333, 131], background = {background}");
            let steps = format!("{before} {{ type = 'bloom', radius = 40, threshold = 0.3 }}");
            let whole = with_post(&canvas, &lamps, &format!("{steps}, {{ type = 'bloom', strength = 1e-9 }}"));
            assert!(with_post(&canvas, &lamps, &steps) == whole, "{canvas}, {steps}");
        }
    }
}

#[test]
fn twice_the_scale_looks_the_same_when_halved() {
    let render = |scale| {
        effect_with(&everything("fps = 10"), &Options { scale: Some(scale), ..Default::default() }).frame(9).unwrap()
    };
    let (small, large) = (render(1.0), render(2.0));
    let errors = places(&small).flat_map(|(x, y, pixel)| {
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| large.pixel(2 * x + right, 2 * y + down));
        (0..3)
            .map(move |c| (four.iter().map(|pixel| f64::from(pixel[c])).sum::<f64>() / 4.0 - f64::from(pixel[c])).abs())
    });
    let mean = errors.sum::<f64>() / (3.0 * small.pixels().len() as f64);
    assert!(mean < 1.0 && (total(&large, 2) / total(&small, 2) / 4.0 - 1.0).abs() < 0.02, "{mean}");
}

#[test]
fn a_palette_takes_the_nearest_colour_or_dithers_to_the_right_mean() {
    let reduced = |dither: f64| {
        with_post(
            "size = [32, 32], background = '#404040'",
            &[],
            &format!("{{ type = 'palette', colors = ['red', 'black', 'white'], dither = {dither} }}"),
        )
    };
    assert!(reduced(0.0).pixels().iter().all(|pixel| *pixel == BLACK));
    assert!(reduced(1.0).pixels().iter().all(|pixel| [BLACK, WHITE].contains(pixel)));
    assert_eq!(total(&reduced(1.0), 1), 256.0);
}

#[test]
fn motion_blur_averages_over_the_shutter() {
    let bar = "type = 'shape', rect = [10, 20], position = { keys = [[0, [0, 10]], [1, [200, 10]]] }";
    let frame = at(0.5, "size = [120, 20], shutter = 0.2, shutter_samples = 40", &[bar]);
    assert_eq!([50, 70, 90, 106].map(|x| frame.pixel(x, 10)[0]), [0, 64, 64, 0]);
}

fn after(step: &str, canvas: &str, layers: &[&str]) -> fizgig::Effect {
    effect(&format!("{}post = [{{ {step} }}]", preset(canvas, layers)))
}

#[test]
fn a_palette_shows_a_pixel_from_half_alpha() {
    let shown = |alpha: f32| {
        let canvas = format!("size = [4, 4], background = [1, 0, 0, {alpha}]");
        after("type = 'palette', colors = ['red']", &canvas, &[]).frame(0).unwrap().pixel(1, 1)
    };
    assert_eq!((shown(0.49), shown(0.51)), ([0; 4], RED));
}

#[test]
fn a_dither_only_gains_light_pixels_as_its_grey_brightens() {
    let dithered = |grey: f32| {
        let canvas = format!("size = [8, 8], background = [{grey}, {grey}, {grey}]");
        after("type = 'palette', colors = ['black', 'white'], dither = 1", &canvas, &[]).frame(0).unwrap()
    };
    for [darker, lighter] in [[0.2, 0.45], [0.45, 0.55], [0.55, 0.8]].map(|greys| greys.map(dithered)) {
        assert!(darker.pixels().iter().zip(lighter.pixels()).all(|(darker, lighter)| darker[0] <= lighter[0]));
    }
}

#[test]
fn a_blur_grows_with_the_scale() {
    // One deviation beyond an edge, 16% is left.
    let canvas = "size = [64, 8], scale = 3";
    let frame = after("type = 'blur', radius = 4.5", canvas, &["type = 'shape', rect = [64, 99], position = [0, 4]"])
        .frame(0)
        .unwrap();
    assert!(frame.pixel(96 + 13, 12)[0].abs_diff(40) <= 2, "{:?}", frame.pixel(96 + 13, 12));
}

#[test]
fn a_steps_keys_repeat_with_a_loop() {
    let canvas = "size = [4, 4], background = 'white', loop = true, duration = 1, fps = 5";
    let fading = after("type = 'color', tint = { keys = [[0, 1], [1, 0]] }", canvas, &[]);
    assert_eq!([1, 6].map(|number| fading.frame(number).unwrap().pixel(0, 0)[0]), [204, 204]);
}
