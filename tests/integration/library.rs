//! What only a program that uses the library can do.

use fizgig::{Effect, Export, Format, Options};

use crate::support::*;

#[test]
fn textures_fonts_and_bases_come_from_memory() {
    let (red, font) = (at(0.0, "size = [4, 4], background = 'red'", &[]).to_png(), include_bytes!("../data/bars.ttf"));
    let files = [
        ("parts/red.png", &red[..]),
        (
            "parts/root.toml",
            b"canvas.size = [64, 32]\nlayer = [{ type = 'sprite', texture = 'red.png', position = [2, 2] }]",
        ),
        ("parts/base.toml", b"extends = 'root.toml'"),
        ("bars.ttf", font),
    ];
    let options =
        Options { files: files.map(|(name, bytes)| (name.into(), bytes.into())).into(), ..Options::default() };
    let text = |font: &str| format!("{{ type = 'text', text = 'AV', color = 'lime', font = '{font}' }}");
    let in_memory = effect_with(&format!("extends = 'parts/base.toml'\nlayer = [{}]", text("bars.ttf")), &options);
    let (frame, on_disk) =
        (in_memory.frame(0).unwrap(), format!("canvas.size = [64, 32]\nlayer = [{}]", text("tests/data/bars.ttf")));
    assert!(in_memory.inputs().is_empty());
    assert_eq!((frame.pixel(3, 3), total(&frame, 0)), (RED, 16.0));
    assert!(total(&frame, 1) > 20.0 && total(&frame, 1) == total(&effect(&on_disk).frame(0).unwrap(), 1));
}

#[test]
fn a_renderer_fills_the_callers_buffer_in_any_order() {
    for canvas in ["fps = 10", "fps = 10, pixel_art = true, scale = 2", "fps = 10, shutter = 0.05, shutter_samples = 2"]
    {
        let effect = effect(&everything(canvas));
        let (all, mut renderer) = (frames(&effect), effect.renderer());
        let mut rgba = vec![9; all[0].bytes().len()];
        for number in [0, 1, 2, 7, 3, 3, 9] {
            renderer.render(number, &mut rgba).unwrap();
            assert!(rgba == all[number as usize].bytes(), "{canvas}: {number}");
        }
        assert!(renderer.render(0, &mut rgba[4..]).unwrap_err().to_string().contains("bytes"));
    }
}

#[test]
fn the_library_names_its_settings_and_the_program_its_options() {
    let export = Export { format: Some(Format::Raw), max_size: Some(9), ..Export::default() };
    let refusal = effect(&sparks(0)).write(Vec::new(), &export).unwrap_err().to_string();
    assert_eq!(refusal, "`Export::max_size` is only for GIF, APNG, WebP, MP4 and WebM");
    Sandbox::new().run("render rain -o a.mov --max-size 9").expect(2, "`--max-size` is only for GIF");

    let mistake =
        Effect::load("rain", &Options { set: vec!["canvas.fsp=9".into()], ..Options::default() }).err().unwrap();
    assert!(mistake.to_string().contains("--> Options::set:1:8"), "{mistake}");
    let run = Sandbox::new().run("check rain --set canvas.fsp=9 --json").expect(2, "--> --set:1:8");
    assert_eq!(run.json()["presets"][0]["error"]["mistakes"][0]["file"], "--set");
}

/// The spots are where the first release put them.
#[test]
fn an_unnamed_layer_keeps_its_randomness() {
    let scattered = dot("area = { rect = [60, 60] }");
    assert_spots(&at(0.0, "size = [64, 64]", &[&scattered, &scattered]), &[[35.82, 27.87], [42.32, 36.93]], 0.05);
}
