//! Image and font files, as people save them.

use std::io::Cursor;

use fizgig::{Effect, Frame, Options};
use image::{ImageFormat, Rgba, RgbaImage};

use crate::support::*;

fn shown(file: &str, [width, height]: [u32; 2]) -> Frame {
    let canvas = format!("size = [{width}, {height}], background = 'transparent'");
    at(0.0, &canvas, &[&format!("type = 'sprite', texture = 'tests/data/textures/{file}'")])
}

fn load(sandbox: &Sandbox, canvas: &str, layer: &str) -> fizgig::Result<Effect> {
    Effect::load(sandbox.write("a.toml", preset(canvas, &[layer])).path("a.toml"), &Options::default())
}

fn encoded(image: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let (image, mut file) = (image::DynamicImage::from(image.clone()), Cursor::new(Vec::new()));
    if format == ImageFormat::Jpeg { image.into_rgb8().into() } else { image }.write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn photographs_stand_upright() {
    let upright = RgbaImage::from_raw(32, 24, shown("a.bmp", [32, 24]).bytes().into()).unwrap();
    assert_eq!(upright[(0, 0)].0, [220, 30, 30, 255]);
    for file in ["exif3.tif", "exif3.webp"] {
        assert_eq!(shown(file, [32, 24]).bytes(), image::imageops::rotate180(&upright).into_raw(), "{file}");
    }
    let (turned, expected) = (shown("exif6.jpg", [24, 32]), image::imageops::rotate90(&upright));
    for (x, y) in [(3, 3), (20, 3), (3, 28), (20, 28)] {
        assert!(most_apart(&turned.pixel(x, y), &expected[(x, y)].0) < 9);
    }
}

#[test]
fn premultiplied_files_are_not_multiplied_again() {
    for file in ["pm.tga", "pm.tif"] {
        let stored = image::open(format!("tests/data/textures/{file}")).unwrap().into_rgba8();
        let expected: Vec<_> = stored.pixels().flat_map(|&Rgba([r, g, b, _])| [r, g, b, 255]).collect();
        assert!(stored.pixels().any(|pixel| pixel[0] > 50 && pixel[3] < 200));
        assert!(most_apart(&over_black(&shown(file, [32, 24])), &expected) <= 1, "{file}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_an_error_in_every_format() {
    use ImageFormat::*;
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let image = RgbaImage::from_fn(40, 40, |_, _| Rgba([rng.u8(..4) * 60, rng.u8(..4) * 60, 9, 255]));
    for format in [Png, Jpeg, WebP, Gif, Bmp, Tiff, Tga] {
        let file = encoded(&image, format);
        for tenths in [3, 6, 9, 10] {
            sandbox.write("t.img", &file[..file.len() * tenths / 10]);
            let outcome = load(&sandbox, "", "type = 'sprite', texture = 't.img'");
            assert_eq!(outcome.is_ok(), tenths == 10, "{tenths} tenths of a {format:?}");
        }
    }
}

#[test]
fn every_texel_is_in_its_place_at_any_size() {
    let sandbox = Sandbox::new();
    for (width, height) in [(198, 331), (256, 256), (255, 257), (128, 128), (129, 127), (1, 4096), (3, 5462)] {
        for is_white in [true, false] {
            let level = |x: u32, y: u32| (1 + (x * 7 + y * 13) % 250) as u8;
            let texel = |x, y| if is_white { [255, 255, 255, level(x, y)] } else { [level(x, y), 9, 9, 255] };
            sandbox.write(
                "t.png",
                encoded(&RgbaImage::from_fn(width, height, |x, y| Rgba(texel(x, y))), ImageFormat::Png),
            );
            let effect = load(&sandbox, &format!("size = [{width}, {height}]"), "type = 'sprite', texture = 't.png'");
            let frame = effect.unwrap().frame(0).unwrap();
            assert!(places(&frame).all(|(x, y, pixel)| pixel[0] == level(x, y)), "{width}x{height}");
        }
    }
}

#[test]
fn a_texture_too_large_to_lay_out_for_speed_is_sampled_alike() {
    let sandbox = Sandbox::new();
    let pattern = |side: u32| {
        RgbaImage::from_fn(side, side, |x, y| {
            Rgba([(side - x) as u8, (side - y) as u8, ((side - x) * (side - y)) as u8, 255])
        })
    };
    let [small, large] = [64, 3000].map(|side| {
        sandbox.write("t.png", encoded(&pattern(side), ImageFormat::Png));
        let corner = "type = 'sprite', texture = 't.png', anchor = [1, 1], position = [30.25, 30.5]";
        load(&sandbox, "size = [32, 32]", corner).unwrap().frame(0).unwrap()
    });
    assert!(most_apart(small.bytes(), large.bytes()) <= 1 && total(&large, 2) > 100.0);
}

#[test]
fn an_animated_file_plays_with_its_own_timing() {
    let sandbox = Sandbox::new();
    let mut gif = Vec::new();
    let mut encoder = image::codecs::gif::GifEncoder::new(&mut gif);
    encoder.set_repeat(image::codecs::gif::Repeat::Infinite).unwrap();
    // Browsers show a frame with no delay for a tenth of a second.
    for (red, milliseconds) in [(10, 200), (20, 0), (30, 300)] {
        let (image, delay) =
            (RgbaImage::from_pixel(2, 2, Rgba([red, 0, 0, 255])), image::Delay::from_numer_denom_ms(milliseconds, 1));
        encoder.encode_frame(image::Frame::from_parts(image, 0, 0, delay)).unwrap();
    }
    drop(encoder);
    sandbox.write("t.gif", gif);
    let reds = |texture: &str| {
        let effect =
            load(&sandbox, "size = [2, 2], frames = 9, fps = 10", &format!("type = 'sprite', texture = {texture}"));
        frames(&effect.unwrap()).iter().map(|frame| frame.pixel(0, 0)[0]).collect::<Vec<_>>()
    };
    let expected = [10, 10, 20, 30, 30, 30, 10, 10, 20];
    assert_eq!(reds("'t.gif'"), expected);
    for format in ["apng", "webp"] {
        sandbox.succeed(&format!("render a.toml -o copy.{format}"));
        assert_eq!(reds(&format!("'copy.{format}'")), expected, "{format}");
    }
    assert_eq!(reds("{ file = 't.gif', loop = false }"), [10, 10, 20, 30, 30, 30, 30, 30, 30]);
    assert_eq!(reds("{ file = 't.gif', fps = 10 }"), [10, 20, 30, 10, 20, 30, 10, 20, 30]);
    let misfit = load(&sandbox, "loop = true, duration = 1", "type = 'sprite', texture = 't.gif'").err().unwrap();
    assert!(misfit.to_string().contains("`fps = 6` or `fps = 3` would"), "{misfit}");
}

/// In `bars.ttf`, each glyph is a bar 0.4 em wide that advances by 1 em, and its height in tenths of an em tells it
/// from the others: A 1, V 2, alef 3, bet 4, beh 5 (initial 6, medial 7, final 8), and the digit one 9. A and V kern
/// by −0.3 em.
#[test]
fn text_is_kerned_joined_and_ordered() {
    let bars = |text: &str| {
        let layer = format!(
            "type = 'text', text = '{text}', font = 'tests/data/bars.ttf', size = 10, anchor = [0, 0], position = [0, 0]"
        );
        let frame = at(0.0, "size = [80, 10]", &[&layer]);
        let height = |x: u32| (0..10).filter(|&y| frame.pixel(x, y)[0] > 128).count();
        let starts: Vec<_> = (0..80).filter(|&x| height(x) > 0 && (x == 0 || height(x - 1) == 0)).collect();
        starts.iter().map(|&x| (x - starts[0], height(x))).collect::<Vec<_>>()
    };
    assert_eq!(bars("VAV"), [(0, 2), (10, 1), (17, 2)]);
    assert_eq!(bars("אב"), [(0, 4), (10, 3)]);
    assert_eq!(bars("ببب ب"), [(0, 5), (20, 8), (30, 7), (40, 6)]);
    assert_eq!(bars("A אב1"), [(0, 1), (20, 9), (30, 4), (40, 3)]);
    assert_eq!(bars("אבב\u{200f}بب"), [(0, 8), (10, 6), (20, 4), (30, 4), (40, 3)]);
    assert!(refusal(&preset("", &["type = 'text', text = 'AZ', font = 'tests/data/bars.ttf'"])).contains("has no `Z`"));
}
