//! GIFs, read back by a decoder that is not ours.

use std::collections::HashSet;

use fizgig::{Export, Frame};
use image::RgbaImage;

use crate::support::*;

const SKY: &str = "background = { linear = [[0, 0], [20, 93]], stops = ['#102', '#246'] }";

fn gif(preset: &str, export: &Export) -> Vec<u8> {
    let mut bytes = Vec::new();
    effect(preset).write(&mut bytes, export).unwrap();
    bytes
}

/// Each frame as it was rendered and as the GIF shows it.
fn round_trip(preset: &str, export: &Export) -> Vec<(Frame, RgbaImage)> {
    let (rendered, shown) = (frames(&effect(preset)), decode(&gif(preset, export)));
    assert_eq!(rendered.len(), shown.len());
    rendered.into_iter().zip(shown.into_iter().map(|(image, _)| image)).collect()
}

fn at_quality(quality: u8) -> Export {
    Export { quality: Some(quality), ..Default::default() }
}

fn decibels(pairs: &[(Frame, RgbaImage)]) -> f64 {
    let errors = || {
        pairs
            .iter()
            .flat_map(|(frame, image)| frame.bytes().iter().zip(image.iter()))
            .map(|(a, b)| f64::from(a.abs_diff(*b)))
    };
    10.0 * libm::log10(
        255.0 * 255.0 * 0.75 * errors().count() as f64 / errors().map(|error| error * error).sum::<f64>(),
    )
}

#[test]
fn quality_trades_size_for_fidelity() {
    let preset = everything(&format!("fps = 20, {SKY}"));
    let [low, usual, high] = [10, 80, 100].map(|quality| {
        (gif(&preset, &at_quality(quality)).len(), decibels(&round_trip(&preset, &at_quality(quality))))
    });
    assert!(low.0 < usual.0 && usual.0 < high.0 && low.1 < usual.1 && usual.1 > 34.0, "{low:?} {usual:?} {high:?}");
}

#[test]
fn at_most_256_colours_are_lossless_even_if_some_appear_late() {
    // All 256 greys; and a few colours, with a red dot in one frame that the palette's survey passes over.
    let greys = preset(
        "size = [256, 9], frames = 3, background = { linear = [[0.5, 0], [255.5, 0]], stops = ['black', 'white'] }",
        &["type = 'shape', rect = [3, 3], delay = 0.02"],
    );
    let late = [
        "type = 'particles', rate = 40, speed = 30, size = 3, texture = 'square', color = { pick = ['teal', 'gold', 'gray'] }",
        &dot("delay = 1.96, lifetime = 0.02, color = 'red'"),
    ];
    for preset in [
        greys,
        preset("size = [40, 30], pixel_art = true", &late),
        preset("size = [40, 30], pixel_art = true, background = 'transparent'", &late),
    ] {
        assert!(
            round_trip(&preset, &Export::default()).iter().all(|(frame, image)| frame.bytes() == image.as_raw()),
            "{preset}"
        );
    }
}

#[test]
fn a_colour_in_one_late_frame_is_still_right() {
    let fire = "type = 'particles', rate = 200, speed = [5, 40], size = 25, color = ['#fa4', '#a12', 'transparent']";
    let pairs = round_trip(
        &preset(
            "size = [90, 90]",
            &[fire, &dot("position = [6, 6], delay = 1.96, lifetime = 0.02, color = '#00e5a0'")],
        ),
        &Export::default(),
    );
    assert_eq!([97, 98, 99].map(|index| pairs[index].1[(5, 5)].0), [BLACK, [0, 0xE5, 0xA0, 255], BLACK]);
}

#[test]
fn pixels_that_do_not_change_do_not_flicker() {
    for (background, quality) in [(SKY, 20), (SKY, 80), (SKY, 100), ("background = 'transparent'", 80)] {
        let pairs = round_trip(&everything(&format!("fps = 25, {background}")), &at_quality(quality));
        for (number, two) in pairs.windows(2).enumerate() {
            let flickers = |&(x, y, pixel): &(u32, u32, [u8; 4])| {
                pixel == two[1].0.pixel(x, y) && two[0].1[(x, y)] != two[1].1[(x, y)]
            };
            assert_eq!(
                places(&two[0].0).filter(flickers).count(),
                0,
                "after frame {number} at quality {quality} with {background}"
            );
        }
    }
}

#[test]
fn a_slow_glow_is_rewritten_only_now_and_then_and_leaves_no_ghost() {
    let glow =
        "type = 'sprite', texture = 'glow', size = 150, tint = '#fa6', opacity = { keys = [[0, 0.2], [1.9, 0]] }";
    let pairs = round_trip(&preset(&format!("size = [128, 64], {SKY}"), &[glow]), &Export::default());
    let rewrites = |two: &[(Frame, RgbaImage)]| (32..64).filter(|&x| two[0].1[(x, 32)] != two[1].1[(x, 32)]).count();
    // Each of these pixels changes in about 58 of the frames.
    assert!(pairs.windows(2).map(rewrites).sum::<usize>() < 32 * 14);
    assert!(pairs.iter().all(|(frame, image)| most_apart(frame.bytes(), image.as_raw()) <= 12));

    let other = glow.replace("'#fa6'", "'#4af', position = [20, 9], blend = 'add'");
    let pairs = round_trip(&preset("size = [128, 64]", &[glow, &other]), &Export::default());
    assert!(pairs[99].1.pixels().all(|pixel| pixel.0 == BLACK));
}

#[test]
fn flat_areas_are_exact_beside_more_colours_than_fit() {
    let discs = |color: &str, delay: f64| {
        format!(
            "type = 'particles', rate = 6, delay = {delay}, speed = 40, size = 44, texture = 'circle', color = '{color}'"
        )
    };
    let wheel = "type = 'shape', circle = 24, position = [20, 20], fill = { conic = [0, 0], stops = ['red', 'lime', 'blue', 'red'] }";
    let layers = [&discs("#e8590c", 0.0), &discs("#ffd43b", 0.1), wheel];
    let pairs = round_trip(&preset("size = [160, 120], fps = 20, background = '#223'", &layers), &Export::default());
    let flat = [[0xE8, 0x59, 0x0C, 255], [0xFF, 0xD4, 0x3B, 255], [0x22, 0x22, 0x33, 255]];
    for (number, (frame, image)) in pairs.iter().enumerate() {
        let is_wrong = |&(x, y, pixel): &(u32, u32, [u8; 4])| flat.contains(&pixel) && image[(x, y)].0 != pixel;
        assert_eq!(places(frame).find(is_wrong), None, "in frame {number}");
    }
}

/// A streak is an error that keeps its sign along a row, and not down a column.
#[test]
fn smoke_has_no_streaks() {
    let pairs = round_trip("extends = 'smoke-plume'\ncanvas = { fps = 10 }", &Export::default());
    let (frame, image) = &pairs[pairs.len() / 2];
    let error = |x, y, c: usize| f64::from(image[(x, y)][c]) - f64::from(frame.pixel(x, y)[c]);
    // How much runs of eight pixels that go this way differ from those beside them.
    let contrast = |[right, down]: [u32; 2]| {
        let run = |x, y, c| (0..8).map(|nth| error(x + nth * right, y + nth * down, c)).sum::<f64>();
        let smoke = (208..336).flat_map(|x| (96..288).flat_map(move |y| (0..3).map(move |c| (x, y, c))));
        smoke.map(|(x, y, c)| run(x, y, c) - run(x + down, y + right, c)).map(|by| by * by).sum::<f64>()
    };
    let ratio = contrast([1, 0]) / contrast([0, 1]);
    assert!(ratio < 1.7, "{ratio}");
}

/// Some are kept from the palette's survey, and the rest are rendered afterwards.
#[test]
fn large_frames_stay_in_order() {
    let mover = "type = 'shape', rect = [8, 8], position = { keys = [[0, [8, 8]], [1, [908, 908]]] }";
    let pairs = round_trip(&preset("size = [1024, 1024], fps = 10, frames = 10", &[mover]), &Export::default());
    assert!(pairs.iter().all(|(frame, image)| frame.bytes() == image.as_raw()));
}

#[test]
fn at_full_quality_a_gradient_has_no_bands() {
    let wheel = "type = 'shape', circle = 60, position = [64, 0], fill = { conic = [0, 0], stops = ['red', 'lime', 'blue', 'red'] }";
    let canvas =
        "size = [512, 128], frames = 1, background = { linear = [[0, 0], [512, 0]], stops = ['#000', '#fed'] }";
    let (frame, image) = &round_trip(&preset(canvas, &[wheel]), &at_quality(100))[0];
    for left in (16..496).step_by(8) {
        let errors = (0..64)
            .map(|place| (left + place % 8, 96 + place / 8))
            .map(|(x, y)| f64::from(image[(x, y)][0]) - f64::from(frame.pixel(x, y)[0]));
        assert!((errors.sum::<f64>() / 64.0).abs() < 0.6, "at {left}");
    }
}

#[test]
fn delays_add_up_to_the_duration_and_none_is_too_short_for_browsers() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0));
    for (arguments, count) in [("--fps 30", 30), ("--fps 60", 50), ("--fps 144 --set canvas.loop=true", 50)] {
        let run = sandbox.succeed(&format!("render a.toml -o a.gif {arguments}"));
        let delays: Vec<_> = decode(&sandbox.read("a.gif")).iter().map(|(_, milliseconds)| *milliseconds).collect();
        assert!(
            delays.len() == count && delays.iter().sum::<f64>() == 1000.0 && delays.iter().all(|&delay| delay >= 20.0),
            "{delays:?}"
        );
        assert_eq!(run.err.contains("no more than 50 fps"), count == 50);
    }
}

#[test]
fn on_a_transparent_canvas_nothing_remains_and_soft_edges_keep_their_cover() {
    let puff = "type = 'shape', rect = [32, 32], opacity = 0.25, fill = 'red', position = { keys = [[0, [16, 16]], [1, [80, 16]]] }";
    let moving = preset("size = [96, 32], frames = 3, fps = 2, background = 'transparent'", &[puff]);
    for (matte, count, color) in [(None, 256, RED), (Some("blue".into()), 1024, [64, 0, 191, 255])] {
        for (frame, image) in round_trip(&moving, &Export { matte, ..Default::default() }) {
            let shown: Vec<_> = image.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).collect();
            assert!(
                shown.len() == count
                    && shown.iter().all(|(x, y, pixel)| frame.pixel(*x, *y)[3] > 0 && pixel.0 == color)
            );
        }
    }
}

#[test]
fn max_size_gives_up_only_what_it_must() {
    let preset = everything("fps = 50");
    let whole = gif(&preset, &at_quality(100)).len();
    let mut widths = HashSet::new();
    for most in [whole, whole * 7 / 10, whole / 12] {
        let bytes = gif(&preset, &Export { max_size: Some(most as u64), ..Default::default() });
        assert!((most * 8 / 10..=most).contains(&bytes.len()), "{} for {most}", bytes.len());
        assert_eq!(decode(&bytes).iter().map(|(_, milliseconds)| milliseconds).sum::<f64>(), 1000.0);
        widths.insert(decode(&bytes)[0].0.width());
    }
    assert_eq!(widths.len(), 2);
    let impossible = effect(&preset).write(Vec::new(), &Export { max_size: Some(100), ..Default::default() });
    assert!(impossible.unwrap_err().to_string().contains("does not fit in 100 bytes"));
}

#[test]
fn a_range_keeps_its_place_in_time_when_it_is_slowed() {
    let layer = "type = 'shape', rect = [4, 4], opacity = { keys = [[0, 0], [1, 1]] }";
    let options = fizgig::Options { range: Some(40..60), ..Default::default() };
    let mut gif = Vec::new();
    effect_with(&preset("size = [4, 4], fps = 100", &[layer]), &options).write(&mut gif, &Default::default()).unwrap();
    let shown = decode(&gif);
    assert_eq!((shown.len(), shown[0].0[(1, 1)][0]), (10, 102));
}
