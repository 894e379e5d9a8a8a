//! Presets that include others.

use fizgig::{Effect, Options};

use crate::support::*;

/// A square whose side is a variable, at the centre of its canvas.
const PART: &str = "canvas = { size = [30, 50], background = 'blue' }\nvars = { side = 2 }\n\
                    layer = [{ name = 'a', type = 'shape', rect = ['$side', '$side'] }]";

fn with_parts(text: &str, parts: &[(&str, &str)]) -> fizgig::Result<Effect> {
    let files = parts.iter().map(|(name, text)| (name.to_string(), text.as_bytes().into())).collect();
    Effect::from_toml(text, &Options { files, ..Options::default() })
}

#[test]
fn at_the_centre_an_effect_is_the_preset_itself() {
    let part = composited("seed = 7, fps = 5")
        .replace("{ type = 'bloom', radius = 14 }", "{ type = 'outline', color = 'red' }");
    let whole = preset("size = [121, 93], duration = 1, fps = 5", &["type = 'effect', preset = 'part.toml'"]);
    let included = frames(&with_parts(&whole, &[("part.toml", &part)]).unwrap());
    assert!(
        included
            .iter()
            .zip(frames(&effect(&part)))
            .all(|(included, own)| most_apart(included.bytes(), own.bytes()) <= 1)
    );
}

#[test]
fn it_takes_vars_and_a_groups_keys_and_keeps_its_names_to_itself() {
    let layers = [
        "name = 'a', type = 'effect', preset = 'part.toml', position = [10, 20], scale = 2",
        "type = 'effect', preset = 'part.toml', position = [50, 40], vars = { side = 6 }, tint = 'red', delay = 0.5",
    ];
    let mut effect = with_parts(&preset("size = [80, 60]", &layers), &[("part.toml", PART)]).unwrap();
    let frame = effect.frame(30).unwrap();
    assert_spots(&frame, &[[10.0, 20.0], [50.0, 40.0]], 0.01);
    assert_eq!([total(&frame, 0), total(&frame, 2), total(&effect.frame(20).unwrap(), 0)], [52.0, 16.0, 16.0]);
    assert_eq!(effect.layer_names(), ["a", "effect 2"]);
    effect.hide_layer(0);
    assert_spots(&effect.frame(30).unwrap(), &[[50.0, 40.0]], 0.01);
}

#[test]
fn each_particle_carries_a_copy() {
    let shells =
        "name = 'shell', type = 'particles', bursts = [{ count = 2 }], even = true, speed = 40, visible = false";
    let whole = preset("size = [80, 60]", &[shells, "type = 'effect', preset = 'part.toml', parent = 'shell'"]);
    assert_spots(
        &with_parts(&whole, &[("part.toml", PART)]).unwrap().frame(25).unwrap(),
        &[[20.0, 30.0], [60.0, 30.0]],
        0.01,
    );
}

#[test]
fn what_a_carried_effect_cannot_do_is_said_at_the_users_layer() {
    let carrying = |name: &str| {
        preset("", &[&dot("name = 'shell'"), &format!("type = 'effect', preset = '{name}', parent = 'shell'")])
    };
    assert!(refusal(&carrying("fountain")).contains("particles cannot carry this effect"));
    assert!(effect(&carrying("burn-away")).warnings().to_string().contains("share one surface"));
}

#[test]
fn its_attractors_move_with_it() {
    let part = preset(
        "size = [40, 40]",
        &[&dot("position = [5, 20], drag = 9, attractors = [{ strength = 300, position = [30, 20] }]")],
    );
    let whole =
        preset("size = [200, 200], duration = 9", &["type = 'effect', preset = 'part.toml', position = [150, 60]"]);
    assert_spots(&with_parts(&whole, &[("part.toml", &part)]).unwrap().frame(400).unwrap(), &[[160.0, 60.0]], 0.2);
}

#[test]
fn mistakes_name_the_chain_the_variable_or_the_limit() {
    let includes =
        |name: &str, count: usize| preset("", &vec![&format!("type = 'effect', preset = '{name}'")[..]; count]);
    let misspelt = preset("", &["type = 'effect', preset = 'b.toml', vars = { sidde = 1 }"]);
    for (a, b, words) in [
        (
            includes("b.toml", 1),
            includes("a.toml", 1),
            "a preset includes itself: `a.toml` includes `b.toml` includes `a.toml`",
        ),
        (misspelt, PART.into(), "did you mean `side`?"),
        (includes("b.toml", 300), includes("meteor", 300), "limit of 10000 layers"),
        (includes("meteer", 1), String::new(), "did you mean `meteor`?"),
    ] {
        let Err(error) = with_parts(&includes("a.toml", 1), &[("a.toml", &a), ("b.toml", &b)]) else {
            panic!("{words}")
        };
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn an_included_file_is_an_input_like_any_other() {
    let (sandbox, outside) = (Sandbox::new(), Sandbox::new());
    let includes = |name: &str| preset("size = [9, 9], frames = 1", &[&format!("type = 'effect', preset = '{name}'")]);
    sandbox.write("fx/a.toml", includes("../parts/part.toml")).write("parts/part.toml", PART);
    sandbox.succeed("render fx -o out/ --format png");
    let first = sandbox.files("out").iter().map(|name| sandbox.read(&format!("out/{name}"))).collect::<Vec<_>>();
    sandbox.write("parts/part.toml", PART.replace("side = 2", "side = 4")).succeed("render fx -o out/ --format png");
    assert_ne!(sandbox.files("out").iter().map(|name| sandbox.read(&format!("out/{name}"))).collect::<Vec<_>>(), first);

    sandbox.write("parts/dot.png", at(0.0, "size = [2, 2]", &[]).to_png());
    sandbox
        .write("parts/part.toml", preset("", &["type = 'sprite', texture = 'dot.png'"]))
        .write("fx/dot.toml", sparks(1));
    sandbox.run("render fx -o parts --format sheet").expect(2, "parts/dot.png");

    outside.write("secret.toml", PART);
    sandbox.write("b.toml", includes(&outside.path("secret.toml").to_string_lossy()));
    sandbox.run("check b.toml").expect(2, "outside the folders");
}
