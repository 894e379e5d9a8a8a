//! Sprite sheets, cut up again by their metadata.

use image::{RgbaImage, imageops};
use serde_json::Value;

use crate::support::*;

const BURST: &str = "type = 'particles', bursts = [{ count = 12 }], position = [30, 22], speed = [5, 22], lifetime = 0.7, size = 8, color = ['gold', 'red']";

fn burst() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", preset("size = [70, 50], frames = 10, fps = 10", &[BURST]));
    sandbox
}

fn numbers<const N: usize>(value: &Value, keys: [&str; N]) -> [u32; N] {
    keys.map(|key| value[key].as_u64().unwrap() as u32)
}

/// The frames of all pages, each put on the canvas by its anchor.
fn cut(sandbox: &Sandbox, name: &str) -> Vec<RgbaImage> {
    let json: Value = serde_json::from_slice(&sandbox.read(name)).unwrap();
    let page = sandbox.image(json["meta"]["image"].as_str().unwrap());
    assert_eq!(numbers(&json["meta"]["size"], ["w", "h"]), [page.width(), page.height()]);
    let own = json["animations"]["s"].as_array().unwrap().iter().map(|name| {
        let frame = &json["frames"][name.as_str().unwrap()];
        let [x, y, width, height] = numbers(&frame["frame"], ["x", "y", "w", "h"]);
        let place = |axis: &str, side: &str, centre: f64| {
            let pivot = frame["anchor"][axis].as_f64().unwrap() * frame["sourceSize"][side].as_f64().unwrap();
            (centre - pivot + frame["spriteSourceSize"][axis].as_f64().unwrap()).round() as i64
        };
        let mut whole = RgbaImage::new(70, 50);
        imageops::replace(
            &mut whole,
            &*imageops::crop_imm(&page, x, y, width, height),
            place("x", "w", 35.0),
            place("y", "h", 25.0),
        );
        whole
    });
    let further = json["meta"]["related_multi_packs"].as_array().into_iter().flatten();
    own.chain(further.flat_map(|name| cut(sandbox, name.as_str().unwrap()))).collect()
}

#[test]
fn frames_cut_by_the_metadata_equal_the_rendered_frames() {
    let sandbox = burst();
    let raw = sandbox.succeed("render a.toml --background transparent --format raw -o -").bytes;
    for layout in [
        "",
        "--columns 3 --padding 2",
        "--trim --extrude 2",
        "--pack --padding 1",
        "--crop",
        "--crop --pack --max-page 64",
        "--max-page 150",
    ] {
        sandbox.succeed(&format!("render a.toml --format sheet -o s.png {layout}"));
        assert!(cut(&sandbox, "s.json").iter().flat_map(|image| image.to_vec()).eq(raw.iter().copied()), "{layout}");
    }
    assert_eq!(sandbox.image("s.png").dimensions(), (140, 150));
}

#[test]
fn extrusion_repeats_each_edge_and_padding_lies_between() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.toml", preset("size = [4, 4], frames = 2, background = 'red'", &[]))
        .succeed("render a.toml --format sheet -o s.png --columns 2 --extrude 1 --padding 3");
    let sheet = sandbox.image("s.png");
    assert!(
        sheet.dimensions() == (15, 6)
            && sheet.enumerate_pixels().all(|(x, _, pixel)| pixel.0 == if (6..9).contains(&x) { [0; 4] } else { RED })
    );
}

#[test]
fn a_premultiplied_sheet_matches_a_direct_render_on_any_background() {
    let sandbox = Sandbox::new();
    let layers = [
        "type = 'sprite', texture = 'smoke', size = 60, tint = 'gray'",
        &format!("{BURST}, prewarm = 1, blend = 'add'"),
    ];
    sandbox
        .write("a.toml", preset("size = [70, 50], frames = 4, fps = 10", &layers))
        .succeed("render a.toml --format sheet --premultiplied -o s.png");
    for level in [0, 128, 255] {
        let blend = |channel: u8, alpha: u8| {
            (f64::from(channel) + f64::from(level) * (1.0 - f64::from(alpha) / 255.0)).round() as u8
        };
        let drawn = cut(&sandbox, "s.json")
            .into_iter()
            .flat_map(|image| image.pixels().map(|pixel| pixel.0).collect::<Vec<_>>());
        let drawn: Vec<_> = drawn.flat_map(|[r, g, b, a]| [blend(r, a), blend(g, a), blend(b, a), 255]).collect();
        let direct = sandbox
            .succeed(&format!("render a.toml --background 'rgb({level} {level} {level})' --format raw -o -"))
            .bytes;
        assert!(most_apart(&drawn, &direct) <= 1, "on {level}");
    }
}

#[test]
fn a_preview_is_the_premultiplied_sheet_over_the_backdrop() {
    let sandbox = Sandbox::new();
    let layers = ["type = 'sprite', texture = 'glow', size = 60, tint = 'gray'", &format!("{BURST}, blend = 'add'")];
    let canvas =
        "size = [70, 50], frames = 4, fps = 10, backdrop = { linear = [[0, 0], [70, 0]], stops = ['black', 'white'] }";
    for post in
        ["", "{ type = 'palette', colors = ['navy', 'white'] }", "{ type = 'color', offset = 0.3 }, { type = 'bloom' }"]
    {
        sandbox.write("a.toml", preset(canvas, &layers) + &format!("post = [{post}]"));
        sandbox.succeed("render a.toml --format sheet --premultiplied -o s.png");
        let over = |(x, _, &image::Rgba([r, g, b, a])): (u32, u32, &image::Rgba<u8>)| {
            let [r, g, b] = [r, g, b]
                .map(|channel| (f64::from(channel) + (f64::from(x) + 0.5) / 70.0 * f64::from(255 - a)).round() as u8);
            [r, g, b, 255]
        };
        let expected: Vec<_> =
            cut(&sandbox, "s.json").iter().flat_map(|image| image.enumerate_pixels().flat_map(over)).collect();
        assert!(most_apart(&expected, &sandbox.succeed("render a.toml --format raw -o -").bytes) <= 1, "{post}");
        assert_eq!(sandbox.image("s.png")[(0, 0)][3], 0);
    }
}

#[test]
fn darkening_survives_as_black_with_alpha() {
    for (blend, fill, alpha) in [
        ("'multiply'", "#404040", 191),
        ("'multiply'", "white", 0),
        // Green is 0.7152 of the luma.
        ("'multiply'", "magenta", 182),
        ("'subtract'", "#404040", 64),
        ("{ src = 'dst-color', dst = 'zero' }", "#404040", 191),
        ("{ src = 'zero', dst = 'src-color' }", "#404040", 191),
        ("{ src = 'zero', dst = 'one-minus-src-color' }", "#404040", 64),
    ] {
        let (sandbox, layer) =
            (Sandbox::new(), format!("type = 'shape', circle = 3, fill = '{fill}', blend = {blend}"));
        sandbox.write("a.toml", preset("size = [9, 9], frames = 1", &[&layer])).succeed("render a.toml --format sheet");
        let sheet = sandbox.image("out/a.png");
        assert_eq!([sheet[(4, 4)].0, sheet[(0, 0)].0], [[0, 0, 0, alpha], [0; 4]], "{layer}");
    }
}

#[test]
fn baking_says_when_the_effect_is_cut_off() {
    let bake = |arguments: &str| burst().succeed(&format!("render a.toml --format sheet {arguments}")).err;
    assert!(!bake("").contains("note"));
    assert!(bake("--frames 5").contains("still shows in the last frame"));
    assert!(bake("--crop --set 'layer.1.position=[8, 25]'").contains("the edge of the canvas cuts the effect off"));
}

#[test]
fn a_godot_resource_has_a_region_and_margin_for_each_frame() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.toml", preset("size = [20, 10], frames = 2", &["type = 'shape', rect = [4, 2], position = [5, 4]"]));
    sandbox.succeed("render a.toml --format sheet --godot --trim --columns 2 -o s.png");
    let resource = sandbox.text("s.tres");
    assert!(
        resource.contains("region = Rect2(4, 0, 4, 2)\nmargin = Rect2(3, 3, 16, 8)")
            && resource.contains("path=\"s.png\""),
        "{resource}"
    );
}

#[test]
fn extrusion_repeats_each_edge_and_godots_margins_undo_a_crop() {
    let sandbox = Sandbox::new();
    let layer = "type = 'sprite', position = [12, 9], texture = { pixels = \"rg\\nbw\", palette = { r = 'red', g = 'lime', b = 'blue', w = 'white' } }";
    sandbox.write("a.toml", preset("size = [32, 32], frames = 1", &[layer]));
    sandbox.succeed("render a.toml -o a.png --format sheet --crop --extrude 1 --godot");
    let corners = [(0, 0), (3, 0), (0, 3), (3, 3)].map(|corner| sandbox.image("a.png")[corner].0);
    assert_eq!(corners, [RED, [0, 255, 0, 255], [0, 0, 255, 255], WHITE]);
    assert!(sandbox.text("a.tres").contains("region = Rect2(1, 1, 2, 2)\nmargin = Rect2(11, 8, 30, 30)"));
}

#[test]
fn a_contact_sheet_takes_its_columns_and_cells_and_skips_an_empty_start() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.toml",
        preset("size = [200, 160], frames = 7", &["type = 'shape', rect = [999, 999], fill = 'red', delay = 0.01"]),
    );
    sandbox.succeed("render a.toml --format contact --columns 3 --cells 6 -o a.png");
    let sheet = sandbox.image("a.png");
    assert_eq!((sheet.dimensions(), sheet[(50, 50)].0), ((3 * 206 + 6, 2 * 180 + 6), RED));
    sandbox.run("render a.toml --cells 6").expect(2, "`--cells` is only for `--format contact`");
}

#[test]
fn an_effect_that_bleeds_gets_no_note_about_the_edge() {
    let sandbox = Sandbox::new();
    for (bleed, is_noted) in [(false, true), (true, false)] {
        sandbox.write(
            "a.toml",
            preset(&format!("size = [9, 9], frames = 1, bleed = {bleed}"), &["type = 'shape', rect = [99, 2]"]),
        );
        assert_eq!(sandbox.succeed("render a.toml --format sheet").err.contains("cuts the effect off"), is_noted);
    }
}
