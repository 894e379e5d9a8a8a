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

fn translated(name: &str, content: impl AsRef<[u8]>) -> String {
    let sandbox = with_file(name, content);
    sandbox.succeed(&format!("import {name} -o out/a.toml"));
    sandbox.text("out/a.toml")
}

fn framed(name: &str, content: impl AsRef<[u8]>) -> Effect {
    Effect::load(with_file(name, content).path(name), &Options::default()).unwrap()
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

/// As cocos2d's flat JSON: one white particle of 20 pixels that lives 2 s, and sets out upwards at 30 pixels a second.
fn flat(more: &str) -> String {
    let white = ["start", "finish"]
        .map(|end| ["Red", "Green", "Blue", "Alpha"].map(|part| format!(r#""{end}Color{part}": 1,"#)));
    format!(
        r#"{{ "maxParticles": 1, "particleLifespan": 2, "duration": 0.1, "speed": 30, "angle": 90, "startParticleSize": 20,
        "finishParticleSize": -1, {} "textureFileName": "dot.png", {more} }}"#,
        white.concat().concat()
    )
}

#[test]
fn particle_designers_keys_may_be_json_or_a_sloppy_plist() {
    assert_particle(&imported(1.0, "a.json", flat(r#""emissionRate": 500"#)), [0.0, -30.0], 400.0, [255; 3]);
    assert_spots(&imported(1.0, "a.json", format!(r#"{{ "spark": {} }}"#, flat(""))), &[[200.0, 170.0]], 0.1);
    let y_down = flat(r#""yCoordFlipped": -1, "angle": -90, "gravityx": 20, "finishParticleSize": 20"#);
    assert_spots(&imported(1.0, "a.json", y_down), &[[210.0, 170.0]], 0.1);

    let values: serde_json::Map<_, _> = serde_json::from_str(&flat(r#""speed": 30.5"#)).unwrap();
    let entry = |(key, value): (String, serde_json::Value)| match value.as_str() {
        Some(text) => format!("<key>{key}</key><string>{text}</string>"),
        None => format!("<key>{key}</key><integer>{value}</integer>"),
    };
    let entries: String = values.into_iter().map(entry).collect();
    let plist = format!("<plist><dict><key>tags</key><array><real/></array>{entries}</dict></plist>");
    assert_spots(&imported(1.0, "a.xml", plist), &[[200.0, 169.5]], 0.1);
}

#[test]
fn in_cocos2d_the_direction_replaces_the_start_rotation_and_keeps_the_change() {
    let text = translated("a.json", flat(r#""rotationIsDir": true, "rotationStart": 40, "rotationEnd": 100"#));
    assert!(text.contains("face = \"direction\"\nrotation = { from = 0, to = 60 }"), "{text}");
    assert!(!translated("a.json", flat(r#""rotationIsDir": true, "emitterType": 1"#)).contains("face"));
}

#[test]
fn colour_that_never_has_alpha_is_light() {
    let file =
        flat(r#""startColorAlpha": 0, "finishColorAlpha": 0, "blendFuncSource": 1, "blendFuncDestination": 771"#);
    assert_particle(&imported(1.0, "a.json", file), [0.0, -30.0], 400.0, [255; 3]);
}

#[test]
fn framing_holds_turned_corners_and_suits_what_shows() {
    let turned =
        framed("a.json", flat(r#""speed": 0, "startParticleSize": 300, "rotationStart": 45, "rotationEnd": 45"#));
    assert!((total(&turned.frame(5).unwrap(), 0) / 300.0 / 300.0 - 1.0).abs() < 0.001);
    assert_eq!(turned.frame(5).unwrap().pixel(0, 0), BLACK);

    let black = ["Red", "Green", "Blue"].map(|part| format!(r#""startColor{part}": 0, "finishColor{part}": 0,"#));
    assert!(framed("a.json", flat(&black.concat())).frame(5).unwrap().pixel(0, 0)[0] > 100);

    let endless = |life: u32| {
        translated("a.json", flat(&format!(r#""duration": -1, "maxParticles": 50, "particleLifespan": {life}"#)))
    };
    assert!(endless(3).contains("loop = true") && endless(30).contains("prewarm = 60"));

    // It emits for a twentieth of its 3 s, and each lives 0.5 s.
    let emission = scaled("Emission", 0.0, 100.0, &[1.0, 0.0]).replace("timeline1: 1", "timeline1: 0.05");
    let brief = framed("a.p", gdx(3000, false, &[emission, scaled("Life", 0.0, 500.0, &[1.0])]));
    let last_shown = brief.frames().rev().find(|&number| total(&brief.frame(number).unwrap(), 0) > 0.0).unwrap();
    assert!((28..33).contains(&last_shown) && (2..5).contains(&(brief.frames().end - last_shown)), "{last_shown}");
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

/// An emitter with no emission, whose first particle lives 2 s.
fn lone(more: &[String]) -> String {
    gdx(100, false, &[more, &[scaled("Emission", 0.0, 0.0, &[1.0]), scaled("Life", 0.0, 2000.0, &[1.0])]].concat())
}

#[test]
fn a_libgdx_particle_may_start_part_way_through_its_life() {
    let file = lone(&[scaled("Life Offset", 0.0, 500.0, &[1.0]), scaled("Velocity", 0.0, 80.0, &[1.0, 0.0])]);
    // libGDX takes one stride, of 0.5 s at the speed that the particle then has.
    assert_particle(&imported(0.0, "a.party", &file), [30.0, 0.0], 112.5, [223, 56, 0]);
    assert_particle(&imported(0.5, "a", &file), [55.0, 0.0], 200.0, [191, 96, 0]);
}

#[test]
fn a_libgdx_spawn_shape_may_grow_and_be_offset_at_random() {
    let shaped = |shape: &str, more: &[String]| {
        let timing = [scaled("Emission", 0.0, 2.0, &[1.0]), scaled("Life", 0.0, 2000.0, &[1.0])];
        gdx(1000, false, &[more, &timing].concat()).replace("shape: point", shape)
    };
    let sides = [scaled("Spawn Width", 100.0, 300.0, &[0.0, 1.0]), scaled("Spawn Height", 100.0, 300.0, &[0.0, 1.0])];
    let frame = imported(0.6, "a.p", shaped("shape: ellipse\nedges: true\nside: both", &sides));
    let mut radii: Vec<_> = spots(&frame)
        .iter()
        .map(|[x, y]| ((x - 200.0) * (x - 200.0) + (y - 200.0) * (y - 200.0)).sqrt().round())
        .collect();
    radii.sort_by(f64::total_cmp);
    assert_eq!(radii, [50.0, 100.0]);

    let flat_ellipse = shaped("shape: ellipse\nedges: false", &sides[..1]);
    assert_spots(&imported(0.6, "a.p", flat_ellipse), &[[200.0, 200.0]], 0.1);
    let offset = "- X Offset -\nactive: true\nlowMin: -5\nlowMax: 25\n".into();
    assert!(translated("a.p", shaped("shape: square", &[offset, sides.concat()])).contains("scatter = [30, 0]"));
}

#[test]
fn libgdx_aligns_a_particle_only_where_it_sets_its_rotation() {
    let [moving, steady, steered] = [("Velocity", &[1.0][..]), ("Angle", &[1.0]), ("Angle", &[0.0, 1.0])]
        .map(|(title, curve)| scaled(title, 0.0, 180.0, curve));
    let [held, turning] = [&[1.0][..], &[1.0, 1.0]].map(|curve| scaled("Rotation", 0.0, 0.0, curve));
    let wind = scaled("Wind", 0.0, 500.0, &[1.0]);
    for (sections, face) in [
        (vec![&moving, &steady], "direction"),
        (vec![&moving, &steered, &turning, &wind], "course"),
        (vec![&moving, &steered, &held], ""),
        (vec![&steady, &held], "direction"),
        (vec![&steady, &turning], ""),
        (vec![&steady], ""),
    ] {
        let file =
            lone(&sections.into_iter().cloned().collect::<Vec<_>>()).replace("additive", "aligned: true\nadditive");
        let text = translated("a.p", file);
        assert_eq!(
            text.lines().find_map(|line| line.strip_prefix("face = ")).unwrap_or_default().trim_matches('"'),
            face
        );
    }
}

#[test]
fn a_pause_in_libgdxs_emission_ends_in_a_burst() {
    let jump = scaled("Emission", 0.0, 60.0, &[0.0, 0.0, 1.0])
        .replace("timeline1: 1", "timeline1: 0.51")
        .replace("timeline2: 2", "timeline2: 0.51");
    let text = translated("a.p", gdx(1000, false, &[jump, scaled("Life", 0.0, 900.0, &[1.0])]));
    assert!(
        text.contains("bursts = [{ count = 1 }, { time = 0.5, count = 30 }]") || text.contains("count = 29 }]"),
        "{text}"
    );
}

#[test]
fn a_premultiplied_libgdx_image_is_not_darkened_twice() {
    for (stored, straight) in [([64, 0, 128, 128], [128, 0, 255, 128]), ([255, 0, 0, 128], [255, 0, 0, 128])] {
        let sandbox = with_file("a.p", lone(&[]).replace("additive", "premultipliedAlpha: true\nadditive"));
        image::RgbaImage::from_pixel(1, 1, stored.into()).save(sandbox.path("wide.png")).unwrap();
        sandbox.succeed("import a.p -o out/a.toml");
        assert_eq!(sandbox.image("out/a.png").into_raw(), straight);
    }
}

/// A game whose one effect names `D:\art\Leaf_2.tga`.
fn game() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("game/.git/HEAD", "").write("game/fx/a.p", lone(&[]).replace("Wide", "Leaf_2"));
    sandbox
}

#[test]
fn a_texture_may_be_a_trimmed_and_turned_region_of_any_sheet_in_the_project() {
    let cocos = |frame: &str| {
        format!("<plist><dict><key>frames</key><dict><key>leaf_2.png</key><dict>{frame}</dict></dict></dict></plist>")
    };
    let strings = |pairs: &[(&str, &str)]| -> String {
        pairs.iter().map(|(key, text)| format!("<key>{key}</key><string>{text}</string>")).collect()
    };
    let older = strings(&[("frame", "{{1,0},{2,1}}"), ("offset", "{0,-1}"), ("sourceSize", "{4,3}")]);
    let newer = strings(&[("textureRect", "{{1,0},{2,1}}"), ("spriteOffset", "{0,-1}"), ("spriteSourceSize", "{4,3}")]);
    let other = "leaf\n  xy: 0, 0\n  size: 1, 1\n  index: 1";
    // libGDX turns a region to the left to pack it, and the others to the right.
    for (name, top, text) in [
        ("all.atlas", WHITE, format!("\npage.png\nsize: 2,2\n{other}\nleaf\n  rotate: true\n  xy: 1, 0\n  size: 2, 1\n  orig: 4, 3\n  offset: 1, 0\n  index: 2\n")),
        ("page.txt", WHITE, "gone.png\nsize:2,2\nrock\nbounds:0,0,1,1\n\npage.png\nfx/leaf_2\nbounds:1,0,2,1\noffsets:1,0,4,3\nrotate:90\n".into()),
        ("page.plist", RED, cocos(&format!("{older}<key>rotated</key><true/>"))),
        ("page.plist", RED, cocos(&format!("{newer}<key>textureRotated</key><true/>"))),
        ("page.xml", RED, "<TextureAtlas imagePath='page.png'><SubTexture name='leaf_2' x='1' y='0' width='1' height='2' rotated='true' frameX='-1' frameY='-2' frameWidth='4' frameHeight='3'/></TextureAtlas>".into()),
    ] {
        let sandbox = game();
        sandbox.write(&format!("game/art/{name}"), text);
        let page = image::RgbaImage::from_fn(2, 2, |_, y| if (y == 0) == (top == RED) { RED } else { WHITE }.into());
        page.save(sandbox.path("game/art/page.png")).unwrap();
        sandbox.run("import game/fx/a.p -o out/a.toml").expect(0, &format!("`Leaf_2.tga` is taken from ../art/{name}"));
        assert_eq!(sandbox.image("out/a.png").into_raw(), [&[[0; 4]; 9][..], &[RED, WHITE, [0; 4]]].concat().concat(), "{name}");
    }
}

#[test]
fn the_search_goes_from_near_to_far_and_stays_in_the_game() {
    let sandbox = game();
    sandbox.write("other/leaf_2.png", white_png(1, 1));
    sandbox.run("check game/fx/a.p").expect(2, "cannot find the texture");
    sandbox.run("check game/fx/a.p --root other").expect(0, "taken from ../../other/leaf_2.png");
    sandbox.succeed("import game/fx/a.p --texture circle -o a.toml");
    assert!(sandbox.text("a.toml").contains("texture = \"circle\""));
    for (side, folder) in (2..).zip(["../art/old", "../art", "..", "deep/down"]) {
        sandbox.write(&format!("game/fx/{folder}/leaf_2.png"), white_png(side, 1));
        let run = sandbox.run("render game/fx -o out/ --texture circle");
        run.expect(0, &format!("taken from {folder}/leaf_2.png")).expect(0, "1 rendered");
    }
    sandbox.write("game/fx/leaf_2.png", "cut short").run("check game/fx/a.p").expect(0, "taken from deep/down");
    sandbox.run("render game/fx/a.p --frame 0 -o game/fx/deep/down/leaf_2.png").expect(2, "input");
}

#[test]
fn a_file_whose_texture_is_left_to_the_game_takes_its_namesake_or_a_glow() {
    with_file("wide.json", format!("{{ {PIXI} }}"))
        .run("check wide.json")
        .expect(0, "the texture is taken from wide.png");
    with_file("wide.pex", pex("").replace("wide", "texture")).run("check wide.pex").expect(0, "taken from wide.png");
    with_file("a.json", format!("{{ {PIXI} }}")).run("check a.json").expect(0, "it names no texture, so it has `glow`");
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

/// Later behaviours may replace its texture, which is 8 by 4.
fn behaving(more: &str, behaviors: &str) -> String {
    format!(
        r#"{{ {PIXI}, {more} "behaviors": [{{ "type": "textureSingle", "config": {{ "texture": "wide" }} }}, {behaviors}] }}"#
    )
}

#[test]
fn a_pixi_path_lies_to_the_side_of_the_way_ahead() {
    let path = r#"{ "type": "rotationStatic", "config": { "min": 90, "max": 90 } },
        { "type": "movePath", "config": { "path": "Math.sin(x / 20) * -30 + pow(x, 2)/100", "speed": { "list": [{ "time": 0, "value": 60 }] } } }"#;
    for (seconds, [x, y]) in [(0.5, [20.92, 30.0]), (1.5, [-110.33, 90.0])] {
        assert_spots(&imported(seconds, "a.json", behaving("", path)), &[[200.0 + x, 200.0 + y]], 0.5);
    }
}

#[test]
fn pixi_particles_take_textures_and_directions_in_turn() {
    let behaviors = r#"{ "type": "moveSpeedStatic", "config": { "min": 50, "max": 50 } },
        { "type": "spawnBurst", "config": { "start": 0, "spacing": 90, "distance": 10 } },
        { "type": "rotationStatic", "config": { "min": 0, "max": 0.01 } },
        { "type": "textureOrdered", "config": { "textures": ["dot", "wide"] } }"#;
    let two_waves = behaving(r#""particlesPerWave": 3,"#, behaviors).replace("0.1,", "0.5,").replace("0.15", "1.2");
    let sandbox = with_file("a.json", two_waves);
    sandbox.succeed("import a.json -o out/a.toml");
    let mut preset: toml::Table = sandbox.text("out/a.toml").parse().unwrap();
    // The first layer sets out 10 pixels right of the origin.
    let first: [f64; 2] = preset["layer"][0]["position"].clone().try_into().unwrap();
    preset.insert("canvas".into(), toml::toml! { size = [400, 400] }.into());
    preset.insert("camera".into(), toml::toml! { position = [(first[0] - 10.0), (first[1])] }.into());
    let path = sandbox.write("out/a.toml", preset.to_string()).path("out/a.toml");
    let frame = Effect::load(path, &Options::default()).unwrap().frame(50).unwrap();
    // The second wave starts with the second texture.
    for ([x, y], area) in [([60, 0], 16), ([0, 60], 32), ([-60, 0], 16), ([35, 0], 32), ([0, 35], 16), ([-35, 0], 32)] {
        let around = (0..144).map(|nth| frame.pixel((194 + x + nth % 12) as u32, (194 + y + nth / 12) as u32)[0]);
        assert_eq!((around.map(f64::from).sum::<f64>() / 255.0).round(), f64::from(area), "at {x}, {y}");
    }
}

#[test]
fn pixi_blend_modes_are_those_of_its_webgl_renderer() {
    for (mode, key) in [("ADD_NPM", "blend = \"add\""), ("dst out", "blend = \"erase\""), ("overlay", "")] {
        let text = translated(
            "a.json",
            behaving("", &format!(r#"{{ "type": "blendMode", "config": {{ "blendMode": "{mode}" }} }}"#)),
        );
        assert_eq!(text.lines().find(|line| line.starts_with("blend")).unwrap_or_default(), key);
    }
}

#[test]
fn pixi_behaviours_ease_burst_and_spin() {
    let file = behaving;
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
        .write("hello.p", "program hello;")
        .write("b.party", lone(&[]))
        .write("b.party~", lone(&[]))
        .write("c", lone(&[]))
        .write("d.json", flat(""))
        .write("notes.txt", "- Emission -");
    sandbox.run("test . --update").expect(0, "4 updated");
    sandbox.run("test .").expect(0, "4 passed");
}

#[test]
fn what_cannot_be_translated_is_refused_by_name() {
    let embedding = |data: &str| pex(&format!("<texture data='{data}'/>")).replace("wide.png", "");
    for (name, content, words) in [
        (
            "a.pex",
            pex("").replace("wide", "gone"),
            "cannot find the texture `gone.png`; give an image, or a built-in texture",
        ),
        ("a.pex", embedding(&packed(&white_png(9, 9))[..40]), "the embedded texture is corrupt"),
        ("a.pex", embedding(&packed(&vec![0; 65 << 20])), "unpacks to more than the limit"),
        ("a.pex", pex("<blendFuncSource value='777'/>"), "777 in `blendFuncSource` is no blend factor"),
        ("a.pex", pex("").replace("</particleEmitterConfig>", ""), "it is cut short"),
        ("a.plist", format!("<plist>{}", "<array>".repeat(100_000)), "it passes the limit of 6 levels"),
        ("a.pex", pex("<speed value='fast'/>"), "`speed` is `fast`"),
        ("a.json", behaving("", r#"{ "type": "wobble" }"#), "`wobble` is the game's own code"),
        ("a.json", behaving("", r#"{ "type": "movePath", "config": { "path": "random()" } }"#), "cannot be worked out"),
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
        ("a.json", flat(r#""rotationIsDir": 1, "rotationEnd": 30, "speedVariance": 9"#)),
        ("a.json", behaving(r#""particlesPerWave": 3,"#, r#"{ "type": "movePath", "config": { "path": "sin(x / 9) * 5", "speed": 40 } }, { "type": "spawnBurst", "config": { "spacing": 9 } }, { "type": "textureOrdered", "config": { "textures": ["dot", "wide"] } }"#)),
        ("a.p", lone(&["Life Offset", "Spawn Width", "Spawn Height"].map(|title| scaled(title, 5.0, 90.0, &[1.0, 0.5]))).replace("point", "square")),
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
