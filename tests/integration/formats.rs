//! The lossless formats and video, read back by decoders that are not ours.

use crate::support::*;

#[test]
fn apng_and_webp_equal_the_raw_frames_and_keep_their_duration() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0));
    for (format, background) in [("apng", "transparent"), ("apng", "navy"), ("webp", "transparent"), ("webp", "navy")] {
        // The last frames are empty and alike.
        let render = format!("render a.toml --fps 30 --frames 60 --set layer.1.stop=0.5 --background {background}");
        sandbox.succeed(&format!("{render} -o a.{format}"));
        let decoded = decode(&sandbox.read(&format!("a.{format}")));
        let pixels: Vec<u8> = decoded.iter().flat_map(|(image, _)| image.to_vec()).collect();
        assert!(pixels == sandbox.succeed(&format!("{render} --format raw -o -")).bytes, "{format} on {background}");
        assert!((decoded.iter().map(|(_, milliseconds)| milliseconds).sum::<f64>() - 2000.0).abs() < 1e-6);
    }
}

#[test]
fn apng_and_webp_have_delays_that_browsers_keep() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0));
    for (format, fps) in ["apng", "webp"].into_iter().flat_map(|format| [60, 90, 100, 240].map(|fps| (format, fps))) {
        let run = sandbox.succeed(&format!("render a.toml --fps {fps} --format {format} -o -"));
        let delays: Vec<_> = decode(&run.bytes).into_iter().map(|(_, milliseconds)| milliseconds).collect();
        assert!(delays.iter().all(|delay| *delay > 10.0 && delay.fract() == 0.0), "{format}: {delays:?}");
        assert_eq!((delays.len(), delays.iter().sum(), run.err.contains("90 fps")), (fps.min(90), 1000.0, fps > 90));
    }
}

#[test]
fn a_hidden_layer_stays_hidden_when_a_gif_is_made_smaller() {
    let noise =
        "type = 'particles', rate = 900, prewarm = 1, speed = 60, size = 3, color = { between = ['blue', 'lime'] }";
    let mut effect =
        effect(&preset("size = [128, 128], frames = 9", &[noise, "type = 'shape', circle = 30, fill = 'red'"]));
    effect.hide_layer(1);
    let mut gif = Vec::new();
    effect.write(&mut gif, &fizgig::Export { max_size: Some(9000), ..Default::default() }).unwrap();
    let (image, _) = &decode(&gif)[0];
    assert!(image.width() < 128 && image.pixels().all(|pixel| pixel[0] < 30));
}

#[test]
fn an_empty_frame_makes_a_valid_png() {
    assert_eq!(image::load_from_memory(&fizgig::Frame::default().to_png()).unwrap().into_rgba8().into_raw(), [0; 4]);
}

#[test]
fn png_frames_are_numbered_unless_there_is_one() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0));
    for arguments in [
        "out/a.png --frames 2",
        "out/b%03d.png --range 8..",
        "out/c.png --frame 9",
        "out/d.png --frames 1",
        "out/e.png --range 4..5",
    ] {
        sandbox.succeed(&format!("render a.toml -o {arguments}"));
    }
    assert_eq!(
        sandbox.files("out"),
        ["a_0000.png", "a_0001.png", "b008.png", "b009.png", "c.png", "d.png", "e_0004.png"]
    );
    assert_eq!(sandbox.image("out/c.png").into_raw(), frames(&effect(&sparks(0)))[9].bytes());
    assert_eq!(sandbox.image("out/c.png"), sandbox.image("out/b009.png"));
}

#[test]
fn a_shorter_sequence_says_that_old_frames_remain() {
    let sandbox = Sandbox::new();
    assert!(!sandbox.write("a.toml", sparks(0)).succeed("render a.toml -o a.png").err.contains("old frames"));
    sandbox
        .run("render a.toml -o a.png --frames 7")
        .expect(0, "3 old frames of an earlier sequence remain, from a_0007.png to a_0009.png");
}

#[test]
fn crop_keeps_what_any_frame_touches() {
    let sandbox = Sandbox::new();
    let square = "type = 'shape', rect = [4, 6], position = { keys = [[0, [10, 20]], [1, [30, 20]]] }";
    sandbox.write("a.toml", preset("size = [64, 64], frames = 3, fps = 2, background = { radial = [0, 0], radius = 60, stops = ['red', 'blue'] }", &[square]));
    sandbox.succeed("render a.toml --crop -o a.apng");
    assert_eq!(decode(&sandbox.read("a.apng"))[0].0.dimensions(), (24, 6));
}

#[test]
fn a_contact_sheet_holds_evenly_spaced_frames() {
    let sandbox = Sandbox::new();
    let clock = "[[post]]\ntype = 'color'\noffset = { keys = [[0, 0], [25.5, [1, 0, 0]]] }";
    sandbox
        .write("a.toml", preset("size = [200, 100], frames = 120, fps = 10, background = 'black'", &[]) + clock)
        .succeed("render a.toml --format contact");
    let sheet = sandbox.image("out/a.png");
    let reds: Vec<_> = (0..12).map(|cell| sheet[(cell % 4 * 206 + 100, cell / 4 * 120 + 50)][0]).collect();
    assert_eq!(reds, (5..120).step_by(10).collect::<Vec<_>>());
}

#[test]
fn video_without_ffmpeg_is_a_clear_error() {
    let sandbox = Sandbox::new();
    Run::of(sandbox.write("a.toml", sparks(0)).command("render a.toml -o a.mp4").env("PATH", ""))
        .expect(2, "needs `ffmpeg` on the PATH");
    assert_eq!(sandbox.files(""), ["a.toml"]);
}
