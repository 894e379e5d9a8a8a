//! Sheets of several animations.

use image::{GenericImageView, RgbaImage};
use serde_json::Value;

use crate::support::*;

fn project() -> Sandbox {
    let stream =
        "type = 'particles', rate = 30, lifetime = 0.4, speed = [5, 40], size = 9, texture = 'star', color = '$hue'";
    let looped = preset(
        "size = [40, 50], duration = 1, fps = 8, loop = true, intro = true, outro = true, anchor = [20, 45]",
        &[stream],
    );
    let sandbox = Sandbox::new();
    sandbox
        .write("fx/bolt.toml", looped + "vars.hue = 'red'\nvariants.hue = ['red', 'lime']")
        .write("fx/more/sparks.toml", sparks(1));
    sandbox
}

fn json(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str(&sandbox.text(name)).unwrap()
}

/// The frames of an animation, each put back on its canvas, by the metadata that Phaser reads.
fn played(sandbox: &Sandbox, sheet: &Value, name: &str) -> Vec<u8> {
    let frame = |name: &Value| {
        let pages = sheet["textures"].as_array().unwrap().iter();
        let mut frames =
            pages.flat_map(|page| page["frames"].as_array().unwrap().iter().map(move |frame| (page, frame)));
        let (page, frame) = frames.find(|(_, frame)| frame["filename"] == *name).unwrap();
        let numbers = |key: &str| ["x", "y", "w", "h"].map(|part| frame[key][part].as_u64().unwrap_or(0) as u32);
        let ([x, y, width, height], [left, top, ..], [.., whole_width, whole_height]) =
            (numbers("frame"), numbers("spriteSourceSize"), numbers("sourceSize"));
        let (mut whole, image) =
            (RgbaImage::new(whole_width, whole_height), sandbox.image(page["image"].as_str().unwrap()));
        image::imageops::replace(&mut whole, &*image.view(x, y, width, height), left.into(), top.into());
        whole.into_raw()
    };
    sheet["meta"]["animations"][name]["frames"].as_array().expect(name).iter().flat_map(frame).collect()
}

#[test]
fn each_animation_keeps_its_frames_rate_loop_and_anchor_in_any_layout() {
    let sandbox = project();
    let raw =
        |words: &str| sandbox.succeed(&format!("render {words} --format raw -o - --background transparent")).bytes;
    for layout in [
        "--pack --max-page 100 --padding 2 --extrude 1",
        "--pack --power-of-two --max-page 200",
        "--columns 5",
        "--trim",
        "",
    ] {
        sandbox.succeed(&format!("render fx -o all.png --format sheet {layout}"));
        let sheet = json(&sandbox, "all.json");
        let animations = &sheet["meta"]["animations"];
        assert_eq!(animations.as_object().unwrap().len(), 7);
        for clip in ["intro", "loop", "outro"] {
            let name = format!("bolt-lime-{clip}");
            assert!(
                played(&sandbox, &sheet, &name) == raw(&format!("fx/bolt.toml --variant lime --clip {clip}")),
                "{name} {layout}"
            );
            assert_eq!(
                (&animations[&name]["fps"], &animations[&name]["loop"]),
                (&8.0.into(), &(clip == "loop").into())
            );
        }
        assert!(
            played(&sandbox, &sheet, "more/sparks") == raw("fx/more/sparks.toml")
                && animations["more/sparks"]["fps"] == 10.0
        );
        assert_eq!(sheet["frames"]["0"]["anchor"], serde_json::json!({ "x": 0.5, "y": 0.9 }));
        let pages = sheet["textures"].as_array().unwrap();
        assert_eq!(pages.len() > 1, layout.contains("max-page"), "{layout}");
        assert_eq!(sandbox.files("").iter().filter(|name| name.starts_with("all")).count(), 2 * pages.len());
        let is_rounded =
            |page: &Value| ["w", "h"].iter().all(|side| page["size"][side].as_u64().unwrap().is_power_of_two());
        assert!(!layout.contains("power") || pages.iter().all(is_rounded));
    }
}

#[test]
fn an_atlas_is_full_stores_equal_frames_once_and_is_the_same_every_time() {
    let sandbox = Sandbox::new();
    let render = |jobs: u32| {
        sandbox.succeed(&format!("render fireball splash hit-impact smoke-puff beam --scale 0.4 --format sheet --pack -o {jobs}/a.png -j {jobs}"))
    };
    drop([1, 2].map(render));
    assert!(sandbox.read("1/a.png") == sandbox.read("2/a.png") && sandbox.read("1/a.json") == sandbox.read("2/a.json"));
    let sheet = json(&sandbox, "1/a.json");
    let frames = sheet["frames"].as_object().unwrap();
    let places: std::collections::BTreeSet<_> =
        frames.values().map(|frame| ["x", "y", "w", "h"].map(|part| frame["frame"][part].as_u64().unwrap())).collect();
    let ((width, height), used) =
        (sandbox.image("1/a.png").dimensions(), places.iter().map(|[.., width, height]| width * height).sum::<u64>());
    assert!(
        used as f64 > 0.87 * f64::from(width * height) && places.len() < frames.len(),
        "{used} of {width}x{height}"
    );
}

#[test]
fn the_godot_resource_has_every_animation_about_its_anchor() {
    let sandbox = project();
    for _ in 0..2 {
        sandbox.succeed("render fx -o all.png --format sheet --godot");
    }
    let resource = sandbox.text("all.tres");
    assert!(resource.contains("\"loop\": true,\n\"name\": &\"bolt-red-loop\",\n\"speed\": 8.0"));
    assert!(resource.contains("\"loop\": false,\n\"name\": &\"more/sparks\",\n\"speed\": 10.0"));
    // The anchor is 45 pixels down, so a frame of 50 needs 40 more beneath it.
    assert!(resource.contains("40, 50)\nmargin = Rect2(0, 0, 0, 40)"));
    sandbox.write("all.tres", resource.replace("}]\n", "}, {\n\"name\": &\"mine\"}]\n"));
    sandbox.run("render fx -o all.png --format sheet --godot").expect(2, "fizgig did not write");
}

#[test]
fn a_loop_with_no_intro_or_outro_is_named_after_its_sheet() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0));
    sandbox.succeed("render a.toml --set canvas.loop=true --format sheet -o hero.png");
    assert_eq!(json(&sandbox, "hero.json")["meta"]["frameTags"][0]["name"], "hero");
}

#[test]
fn a_mistake_in_one_preset_leaves_no_atlas() {
    let sandbox = project();
    sandbox.write("fx/z.toml", "canvas.sise = 1").run("render fx -o all.png --format sheet").expect(2, "sise");
    assert!(!sandbox.path("all.png").exists());
}
