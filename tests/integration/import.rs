//! Other engines' files, against the equations of their runtimes.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use fizgig::{Effect, Frame, Options};

use crate::support::*;

fn white_png(width: u32, height: u32) -> Vec<u8> {
    at(0.0, &format!("size = [{width}, {height}], background = 'white'"), &[]).to_png()
}

fn packed(bytes: &[u8]) -> String {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    BASE64_STANDARD.encode(gzip.finish().unwrap())
}

fn with_file(name: &str, content: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, content).write("dot.png", white_png(4, 4)).write("wide.png", white_png(8, 4));
    sandbox
}

/// The picture at `seconds`, with the first layer at the middle of a canvas 400 pixels a side.
fn imported(seconds: f64, name: &str, content: impl AsRef<[u8]>) -> Frame {
    let sandbox = with_file(name, content);
    let set = ["canvas.size=[400, 400]", "canvas.scale=1", "layer.1.position=[200, 200]"].map(String::from).to_vec();
    let import = fizgig::ImportOptions { textures: vec![sandbox.path("dot.png")], ..Default::default() };
    let effect = Effect::load(sandbox.path(name), &Options { set, import, fps: Some(100.0), ..Default::default() });
    effect.unwrap_or_else(|error| panic!("{error}")).frame((seconds * 100.0).round() as u32).unwrap()
}

#[track_caller]
fn assert_particle(frame: &Frame, [x, y]: [f64; 2], area: f64, color: [u8; 3]) {
    assert_spots(frame, &[[200.0 + x, 200.0 + y]], 0.15);
    let pixel = frame.pixel((200.0 + x) as u32, (200.0 + y) as u32);
    assert!(most_apart(&pixel[..3], &color) <= 1, "{pixel:?}, not {color:?}");
    let covered = total(frame, 0) * 255.0 / f64::from(pixel[0]);
    assert!((covered / area - 1.0).abs() < 0.03, "an area of {covered}, not {area}");
}

/// One particle, which lives 2 s, grows from 10 to 30, and fades from red to half-transparent blue.
fn pex(more: &str) -> String {
    format!(
        "<particleEmitterConfig><texture name='wide.png'/><maxParticles value='2'/><duration value='0.1'/><particleLifeSpan value='2'/>\
         <startParticleSize value='10'/><finishParticleSize value='30'/><startColor red='1' green='0' blue='0' alpha='1'/>\
         <finishColor red='0' green='0' blue='1' alpha='0.5'/><speed value='50'/><angle value='90'/><gravity x='40' y='-20'/>{more}</particleEmitterConfig>"
    )
}

#[test]
fn a_pex_follows_starling_or_with_y_up_particle_designer() {
    assert_particle(&imported(1.0, "a.pex", pex("")), [20.0, 40.0], 200.0, [96, 0, 96]);
    assert_particle(&imported(1.0, "a.pex", pex("<yCoordFlipped value='1'/>")), [20.0, -40.0], 400.0, [96, 0, 96]);
    // With these factors, Starling applies alpha twice and Particle Designer not at all.
    let blended = |source, axis| {
        imported(
            1.0,
            "a.pex",
            pex(&format!("<blendFuncSource value='{source}'/><blendFuncDestination value='1'/>{axis}")),
        )
    };
    assert_particle(&blended(770, ""), [20.0, 40.0], 200.0, [72, 0, 72]);
    assert_particle(&blended(1, "<yCoordFlipped value='1'/>"), [20.0, -40.0], 400.0, [128, 0, 128]);
}

#[test]
fn in_radius_mode_a_particle_circles_opposite_its_angle() {
    let circling = pex(
        "<yCoordFlipped value='1'/><emitterType value='1'/><maxRadius value='100'/><minRadius value='20'/><rotatePerSecond value='30'/>",
    );
    assert_particle(&imported(1.0, "a.pex", circling), [30.0, 51.96], 400.0, [96, 0, 96]);
}

#[test]
fn a_plist_in_xml_or_binary_finds_its_embedded_texture_and_honours_a_flip() {
    let numbers = [
        ("maxParticles", 1.0),
        ("duration", 0.1),
        ("particleLifespan", 2.0),
        ("startParticleSize", 12.0),
        ("finishParticleSize", -1.0),
        ("startColorRed", 1.0),
        ("finishColorRed", 1.0),
        ("finishColorGreen", 0.8),
        ("startColorAlpha", 1.0),
        ("finishColorAlpha", 1.0),
        ("speed", 30.0),
        ("radialAcceleration", 40.0),
        ("angle", 90.0),
    ];
    for flip in [1.0, -1.0] {
        let mut values: plist::Dictionary = numbers.into_iter().chain([("yCoordFlipped", flip)]).collect();
        values.extend(
            [("textureFileName", "gone.png".into()), ("textureImageData", packed(&white_png(2, 2)))]
                .map(|(key, text)| (key.to_owned(), plist::Value::from(text))),
        );
        let (mut xml, mut binary) = (Vec::new(), Vec::new());
        plist::to_writer_xml(&mut xml, &values).and(plist::to_writer_binary(&mut binary, &values)).unwrap();
        // A flip sends it down, and turns the push into a pull.
        for file in [xml, binary] {
            assert_particle(
                &imported(1.0, "a.plist", file),
                [0.0, if flip > 0.0 { -50.0 } else { 10.0 }],
                144.0,
                [255, 102, 0],
            );
        }
    }
}

fn scaled(title: &str, low: f64, high: f64, curve: &[f64]) -> String {
    let list = |key: &str, values: Vec<f64>| {
        format!("{key}Count: {}\n", values.len())
            + &values.iter().enumerate().map(|(index, value)| format!("{key}{index}: {value}\n")).collect::<String>()
    };
    let times = (0..curve.len()).map(|index| index as f64).collect();
    format!(
        "- {title} - \nlowMin: {low}\nlowMax: {low}\nhighMin: {high}\nhighMax: {high}\nrelative: false\n{}{}",
        list("scaling", curve.to_vec()),
        list("timeline", times)
    )
}

fn gdx(milliseconds: u32, continuous: bool, more: &[String]) -> String {
    let common = [scaled("Scale", 10.0, 30.0, &[0.0, 1.0]), scaled("Transparency", 0.0, 1.0, &[1.0, 0.5])].concat();
    format!(
        "spark\n- Delay -\nactive: false\n- Duration - \nlowMin: {milliseconds}\nlowMax: {milliseconds}\n- Count - \nmin: 0\nmax: 99\n- Spawn Shape - \nshape: point\n{}{common}\
         - Tint - \ncolorsCount: 6\ncolors0: 1\ncolors1: 0\ncolors2: 0\ncolors3: 1\ncolors4: 1\ncolors5: 0\ntimelineCount: 2\ntimeline0: 0\ntimeline1: 1\n\
         - Options - \ncontinuous: {continuous}\nadditive: true\n- Image Path -\nD:\\art\\Wide.tga\n",
        more.concat()
    )
    .replace('\n', "\r\n")
}

#[test]
fn a_libgdx_particle_moves_by_its_velocity_wind_and_gravity() {
    let motion = [
        scaled("Velocity", 0.0, 80.0, &[1.0, 0.0]),
        scaled("Angle", 0.0, 90.0, &[1.0]),
        scaled("Wind", 0.0, 25.0, &[1.0]),
        scaled("Gravity", 0.0, -10.0, &[1.0]),
    ];
    let file =
        gdx(100, false, &[scaled("Emission", 0.0, 1.0, &[1.0]), scaled("Life", 0.0, 2000.0, &[1.0]), motion.concat()]);
    assert_particle(&imported(1.0, "a.p", file), [25.0, -50.0], 200.0, [191, 96, 0]);
}

#[test]
fn a_continuous_libgdx_emitter_repeats_what_changes_over_its_cycle() {
    // Each second one is born that lives 1.2 s, and half way one that lives 0.6 s.
    let file = gdx(
        1000,
        true,
        &[
            scaled("Emission", 0.0, 2.0, &[1.0]),
            scaled("Life", 0.0, 1200.0, &[1.0, 0.0]),
            scaled("Velocity", 0.0, 100.0, &[1.0]),
        ],
    );
    assert_spots(&imported(3.9, "a.p", &file), &[[240.0, 200.0], [290.0, 200.0]], 0.1);
    assert_spots(&imported(0.15, "a.p", &file), &[[215.0, 200.0], [315.0, 200.0]], 0.1);
}

const PIXI: &str = r#""lifetime": { "min": 2, "max": 2 }, "frequency": 0.1, "emitterLifetime": 0.15"#;

#[test]
fn a_legacy_pixi_configuration_accelerates_or_follows_its_speed() {
    let look = r##""scale": { "start": 2, "end": 6 }, "color": { "start": "#ff0000", "end": "0000ff" }, "alpha": { "start": 1, "end": 0.5 }"##;
    let file = |more: &str| {
        format!(
            r#"{{ {PIXI}, {look}, "speed": {{ "start": 80, "end": 0 }}, "startRotation": {{ "min": 90, "max": 90 }}, {more} }} // as in a page"#
        )
    };
    assert_particle(&imported(1.0, "a.json", file("")), [0.0, 60.0], 256.0, [96, 0, 96]);
    assert_particle(
        &imported(1.0, "a.json", file(r#""acceleration": { "x": 30, "y": 0 },"#)),
        [15.0, 80.0],
        256.0,
        [96, 0, 96],
    );
}

#[test]
fn pixi_behaviours_ease_burst_and_spin() {
    let file = |more: &str, behaviors: &str| {
        format!(
            r#"{{ {PIXI}, {more} "behaviors": [{{ "type": "textureSingle", "config": {{ "texture": "wide" }} }}, {behaviors}] }}"#
        )
    };
    let fading = r#"{ "type": "alpha", "config": { "alpha": { "list": [{ "time": 0, "value": 1 }, { "time": 1, "value": 0 }] } } }"#;
    assert_particle(
        &imported(1.0, "a.json", file(r#""ease": [{ "s": 0, "cp": 0, "e": 1 }],"#, fading)),
        [0.0, 0.0],
        32.0,
        [191; 3],
    );
    let burst = r#"{ "type": "moveSpeedStatic", "config": { "min": 50, "max": 50 } }, { "type": "spawnBurst", "config": { "start": 90, "spacing": 90, "distance": 10 } }"#;
    assert_spots(
        &imported(1.0, "a.json", file(r#""particlesPerWave": 3,"#, burst)),
        &[[200.0, 260.0], [140.0, 200.0], [200.0, 140.0]],
        0.1,
    );
    let spun = imported(
        1.0,
        "a.json",
        file("", r#"{ "type": "rotation", "config": { "minSpeed": 40, "maxSpeed": 40, "accel": 100 } }"#),
    );
    assert_eq!([spun.pixel(200, 203), spun.pixel(203, 200)], [WHITE, BLACK]);
}

#[test]
fn a_pixi_texture_may_be_a_trimmed_and_turned_frame_of_a_sheet_beside_it() {
    let sandbox = with_file(
        "a.json",
        format!(r#"{{ {PIXI}, "behaviors": [{{ "type": "textureSingle", "config": {{ "texture": "leaf" }} }}] }}"#),
    );
    let frame = r#"{ "frame": { "x": 1, "y": 0, "w": 2, "h": 1 }, "rotated": true, "spriteSourceSize": { "x": 1, "y": 2 }, "sourceSize": { "w": 4, "h": 3 } }"#;
    sandbox.write(
        "sheet.json",
        format!(r#"{{ "frames": {{ "leaf.png": {frame} }}, "meta": {{ "image": "page.png" }} }}"#),
    );
    image::RgbaImage::from_fn(2, 2, |_, y| if y == 0 { RED } else { WHITE }.into())
        .save(sandbox.path("page.png"))
        .unwrap();
    sandbox.succeed("import a.json -o out/a.toml");
    assert_eq!(sandbox.image("out/a.png").into_raw(), [&[[0; 4]; 9][..], &[RED, WHITE, [0; 4]]].concat().concat());
}

#[test]
fn import_writes_a_tidy_preset_of_the_same_pixels_and_overwrites_nothing() {
    let sandbox = with_file("a.pex", pex("").replace("wide.png", "../../elsewhere/wide.png"));
    sandbox.succeed("import a.pex -o out/b.toml");
    assert_eq!(sandbox.files("out"), ["b.png", "b.toml"]);
    let keys = "rate = 0.5\nstop = 0.1\nlifetime = 2\nspeed = 50\ndirection = 90\ngravity = [40, -20]\ntexture = \"b.png\"\nsize = { from = 10, to = 30 }\n\
                color = [\"#ff0000\", \"#0000ff\"]\nopacity = { from = 1, to = 0.5 }\n";
    assert!(sandbox.text("out/b.toml").ends_with(keys), "{}", sandbox.text("out/b.toml"));
    let raw = |preset: &str| sandbox.succeed(&format!("render {preset} --format raw -o -")).bytes;
    assert!(raw("a.pex") == raw("out/b.toml"));

    std::fs::remove_file(sandbox.path("out/b.toml")).unwrap();
    sandbox.run("import a.pex -o out/b.toml").expect(2, "b.png: it exists already");
    assert_eq!(sandbox.files("out"), ["b.png"]);
}

#[test]
fn a_folder_yields_its_particle_files_and_passes_over_others() {
    let sandbox = with_file("a.pex", pex(""));
    sandbox
        .write("Info.plist", "<plist><dict/></plist>")
        .write("package.json", "{}")
        .write("hello.p", "program hello;");
    sandbox.run("test . --update").expect(0, "1 updated");
    sandbox.run("test .").expect(0, "1 passed");
}

#[test]
fn what_cannot_be_translated_is_refused_by_name() {
    let embedding = |data: &str| pex(&format!("<texture data='{data}'/>"));
    for (name, content, words) in [
        (
            "a.pex",
            pex("").replace("wide", "gone"),
            "cannot find the texture `gone.png`; give one with `--texture FILE`",
        ),
        ("a.pex", embedding(&packed(&white_png(9, 9))[..40]), "the embedded texture is corrupt"),
        ("a.pex", embedding(&packed(&vec![0; 65 << 20])), "unpacks to more than the limit"),
        ("a.pex", pex("<blendFuncSource value='776'/>"), "the blend factor 776"),
        ("a.pex", pex("<speed value='fast'/>"), "`speed` is `fast`"),
        ("a.json", format!("{{ {PIXI} }}"), "it names no texture"),
        ("a.json", format!(r#"{{ {PIXI}, "behaviors": [{{ "type": "movePath" }}] }}"#), "`movePath` is not supported"),
        (
            "a.p",
            gdx(9, true, &["Emission", "Life", "Life Offset"].map(|title| scaled(title, 5.0, 5.0, &[1.0]))),
            "`Life Offset` is not supported",
        ),
    ] {
        with_file(name, content).run(&format!("check {name}")).expect(2, words);
    }
}

/// Runs for longer with `FIZGIG_FUZZ_ROUNDS`.
#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let samples = [
        ("a.pex", pex("<emitterType value='1'/><maxRadius value='9'/><rotationEnd value='7'/><startColorVariance red='0.5'/>")),
        ("a.plist", "<plist><dict><key>maxParticles</key><real>9</real><key>particleLifespan</key><integer>1</integer><key>textureFileName</key><string>dot.png</string></dict></plist>".into()),
        ("a.p", gdx(300, true, &["Emission", "Life", "Velocity", "Angle", "Wind", "Rotation"].map(|title| scaled(title, 5.0, 90.0, &[1.0, 0.5])))),
        ("a.json", format!(r#"{{ {PIXI}, "particlesPerWave": 2, "ease": [{{ "s": 0, "cp": 1, "e": 1 }}], "behaviors": [{{ "type": "animatedRandom", "config": {{ "anims": [{{ "framerate": 5, "textures": ["dot", {{ "texture": "wide", "count": 2 }}] }}] }} }}, {{ "type": "color", "config": {{ "color": {{ "list": [{{ "time": 0, "value": "ff0000" }}, {{ "time": 0.5, "value": "00ff00" }}], "isStepped": true }} }} }}, {{ "type": "spawnShape", "config": {{ "type": "polygonalChain", "data": [{{ "x": 1, "y": 2 }}, {{ "x": 9, "y": 2 }}] }} }}] }}"#)),
        ("a.toml", everything("fps = 10")),
        ("a.toml", include_str!("../cases/trails.toml").into()),
        ("a.toml", include_str!("../cases/paints.toml").into()),
        ("a.toml", include_str!("../cases/looks.toml").into()),
        ("a.toml", include_str!("../cases/areas.toml").into()),
        ("a.toml", include_str!("../cases/collisions.toml").into()),
    ];
    let (sandbox, mut refused) = (with_file("a.pex", ""), 0);
    let rounds = std::env::var("FIZGIG_FUZZ_ROUNDS").map_or(0..400, |rounds| {
        rounds.split_once("..").map(|(from, to)| from.parse().unwrap()..to.parse().unwrap()).unwrap()
    });
    for round in rounds.clone() {
        let (mut rng, (name, sample)) = (fastrand::Rng::with_seed(round), &samples[round as usize % samples.len()]);
        let mut bytes = sample.clone().into_bytes();
        for _ in 0..rng.u32(1..4) {
            let start = rng.usize(..bytes.len());
            let number = (start..bytes.len()).find(|&at| bytes[at].is_ascii_digit()).unwrap_or(start);
            let digits = bytes[number..].iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
            let extremes = ["0", "-1", "0.001", "1e-30", "999", "1e6", "-1e6", "1e300", "nan"];
            match rng.u32(..8) {
                0 => drop(bytes.drain(start..bytes.len().min(start + rng.usize(1..12)))),
                1 => bytes[start] = rng.u8(..),
                _ => drop(bytes.splice(number..number + digits, rng.choice(extremes).unwrap().bytes())),
            }
        }
        let render = || {
            Effect::load(sandbox.write(name, &bytes).path(name), &Options::default())
                .and_then(|effect| effect.frame(1))
                .map_err(|error| error.to_string())
        };
        let outcome = std::panic::catch_unwind(render)
            .unwrap_or_else(|_| panic!("round {round}:\n{}", String::from_utf8_lossy(&bytes)));
        refused += usize::from(outcome.is_err());
    }
    assert!(refused > 0 && refused < rounds.count(), "{refused}");
}
