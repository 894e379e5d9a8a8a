//! Variables, `extends`, `--set`, and files as people really save them.

use fizgig::{Effect, Options};

use crate::support::*;

const BASE: &str = "
[vars]
hue = 'red'
[canvas]
size = [8, 8]
frames = 1
[[layer]]
name = 'box'
type = 'shape'
rect = [4, 4]
fill = '$hue'
";

fn load(sandbox: &Sandbox, name: &str) -> Effect {
    Effect::load(sandbox.path(name), &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn extends_merges_key_by_key_and_finds_files_beside_the_preset_that_names_them() {
    let sandbox = Sandbox::new();
    let sprite = "[[layer]]\ntype = 'sprite'\ntexture = 'dot.png'\nposition = [0.5, 0.5]";
    sandbox
        .write("lib/base.toml", format!("{BASE}{sprite}"))
        .write("lib/dot.png", at(0.0, "size = [1, 1], background = 'white'", &[]).to_png());
    sandbox.write("child.toml", "extends = 'lib/base.toml'\nvars.hue = 'blue'\ncanvas.background = 'red'\n[[layer]]\nname = 'box'\nopacity = 0.2");
    let frame = load(&sandbox, "child.toml").frame(0).unwrap();
    assert_eq!([(0, 0), (4, 4), (7, 7)].map(|(x, y)| frame.pixel(x, y)), [WHITE, [204, 0, 51, 255], RED]);
}

#[test]
fn options_change_the_preset() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", BASE).succeed(
        "render a.toml -o a.png --set vars.hue=#00f --set 'layer.box.rect=[2, 2]' --background white --scale 2",
    );
    let image = sandbox.image("a.png");
    assert_eq!((image.dimensions(), image[(6, 6)].0, image[(5, 5)].0), ((16, 16), [0, 0, 255, 255], WHITE));
    sandbox.write("b.toml", sparks(0)).write("c.toml", sparks(7));
    assert_eq!(
        sandbox.succeed("render b.toml --seed 7 --format raw -o -").bytes,
        sandbox.succeed("render c.toml --format raw -o -").bytes
    );
}

#[test]
fn frame_counts_round_to_nearest_and_fps_keeps_the_duration() {
    assert_eq!(effect(&preset("duration = 0.29, fps = 100", &[])).frames(), 0..29);
    assert_eq!(
        effect_with(&preset("frames = 30, fps = 30", &[]), &Options { fps: Some(12.0), ..Default::default() }).frames(),
        0..12
    );
}

#[test]
fn presets_as_people_save_them_give_the_same_pixels() {
    let sandbox = Sandbox::new();
    let texture = at(0.0, "size = [5, 5], background = 'transparent'", &["type = 'shape', circle = 2"]).to_png();
    let clean = "[canvas]\nsize = [16, 16]\nframes = 2\nfps = 60\nbackground = '#0a0b2c'\n[[layer]]\ntype = 'sprite'\ntexture = 'mes images/é.png'\nsize = 9.0\ntint = 'hotpink'\n\
                 [[layer]]\ntype = 'sprite'\ntexture = { pixels = '''\n#.\n.#\n''' }\n";
    sandbox.write("mes images/é.png", texture).write("clean.toml", clean);
    let utf16: Vec<u8> =
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{FEFF}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        utf16,
        clean
            .replace("= 2", "= 2.0")
            .replace("= 60", "= 60.0")
            .replace("9.0", "9")
            .replace("16]", "16.0]")
            .into_bytes(),
        clean.replace("hotpink", "HotPink").replace("0a0b2c", "0A0B2C").into_bytes(),
        clean.replace('/', "\\").into_bytes(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        sandbox.write("variant.toml", variant);
        assert_eq!(frames(&load(&sandbox, "variant.toml")), frames(&load(&sandbox, "clean.toml")), "variant {index}");
    }
}

#[test]
fn textures_as_people_export_them_load() {
    use png::{BitDepth::*, ColorType::*};
    let png = |color, depth, data: &[u8]| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == Indexed {
            encoder.set_palette(vec![0, 0, 0, 255, 0, 0]);
            encoder.set_trns(vec![255, 51]);
        }
        encoder.write_header().unwrap().write_image_data(data).unwrap();
        bytes
    };
    let other = |format| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image::RgbImage::from_pixel(8, 8, [200, 100, 50].into()).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    };
    let cases = [
        (png(Indexed, One, &[0x80]), [255, 0, 0, 51]),
        (png(GrayscaleAlpha, Eight, &[255, 102]), [255, 255, 255, 102]),
        (png(Rgba, Sixteen, &[0xFF, 0xFF, 0x80, 0x80, 0, 0, 0xFF, 0xFF]), [255, 128, 0, 255]),
        (include_bytes!("../cases/interlaced.png").to_vec(), [0, 0, 255, 255]),
        (other(image::ImageFormat::Jpeg), [200, 100, 50, 255]),
        (other(image::ImageFormat::WebP), [200, 100, 50, 255]),
        (other(image::ImageFormat::Tga), [200, 100, 50, 255]),
    ];
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.toml",
        preset("size = [8, 8], background = 'transparent'", &["type = 'sprite', texture = 'named.png', size = 8"]),
    );
    for (bytes, expected) in cases {
        let pixel = load(sandbox.write("named.png", bytes), "a.toml").frame(0).unwrap().pixel(6, 5);
        assert!(most_apart(&pixel, &expected) <= 1, "{pixel:?}, not {expected:?}");
    }
}

#[test]
fn a_font_file_gives_letters_of_the_right_area_smooth_or_strictly_aliased() {
    // In this font, A is a triangle whose base and height are 0.8 of the size.
    let letter = |antialias| {
        at(
            0.0,
            "size = [80, 80]",
            &[&format!(
                "type = 'text', text = 'A', font = 'tests/cases/shapes.ttf', size = 50, antialias = {antialias}"
            )],
        )
    };
    assert!([true, false].iter().all(|&antialias| (total(&letter(antialias), 0) - 800.0).abs() < 12.0));
    assert_eq!(
        [true, false].map(|antialias| letter(antialias).pixels().iter().all(|pixel| [BLACK, WHITE].contains(pixel))),
        [false, true]
    );
}

#[test]
fn new_copies_a_built_in_preset_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    assert!(sandbox.succeed("list").out.contains("campfire"));
    sandbox.succeed("new fx/mine --from campfire");
    let first_frame = |preset: &str| sandbox.succeed(&format!("render {preset} --frames 1 --format raw -o -")).bytes;
    assert!(first_frame("fx/mine.toml") == first_frame("campfire"));
    sandbox.write("fx/mine.toml", "edited").run("new fx/mine.toml").expect(2, "exists already");
    assert_eq!(sandbox.text("fx/mine.toml"), "edited");
    sandbox.succeed("new plain");
    sandbox.succeed("check plain.toml");
}
