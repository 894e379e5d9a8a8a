//! What can have no effect does not pass in silence.

use fizgig::{Effect, Export, Options};

use crate::support::*;

fn warnings(preset: &str) -> Vec<String> {
    effect(preset).warnings().iter().map(|warning| warning.message).collect()
}

const WALL: &str = "name = 'wall', type = 'shape', rect = [60, 4], position = [32, 50]";

fn scene(canvas: &str, layer: &str) -> String {
    preset(&format!("size = [64, 64], duration = 1, fps = 5, {canvas}"), &[WALL, layer])
}

#[test]
fn a_key_that_changes_nothing_gets_a_warning() {
    let (still, flying) = ("type = 'particles', rate = 20, #", "type = 'particles', rate = 20, speed = 40, #");
    let (hitting, trail) =
        (flying.replace('#', "collide = { with = ['wall'], die = true, # }"), "type = 'trail', path = 'M 0 0 H 30', #");
    for (layer, key) in [
        (flying, "chance = 0.5"),
        (flying, "inherit_color = true"),
        (flying, "inherit_velocity = 1"),
        (flying, "spin = 90"),
        (&flying.replace('#', "stretch = 0.2, #"), "face = 'direction'"),
        (&flying.replace('#', "texture = 'circle', #"), "cutoff = 0.5"),
        (&flying.replace('#', "blend = 'add', #"), "front = 'oldest'"),
        (&flying.replace('#', "texture = { frames = ['star'], # }"), "fps = 5"),
        (&flying.replace('#', "area = { path = 'M 0 0 H 9', # }"), "edge = true"),
        (&hitting, "bounce = 1"),
        (&hitting, "friction = 1"),
        (still, "direction = 90"),
        (still, "drag = 2"),
        (trail, "scroll = 2"),
        (trail, "prewarm = 2"),
        ("type = 'text', text = 'a', #", "align = 'left'"),
        ("type = 'text', text = 'a', #", "seed = 4"),
        ("type = 'group', #", "angle = 4"),
    ] {
        let (with, without) = (scene("", &layer.replace('#', key)), scene("", &layer.replace(", #", "")));
        let expected = format!("`{}` has no effect", key.split(' ').next().unwrap());
        assert!(
            matches!(&warnings(&with)[..], [warning] if warning.starts_with(&expected)),
            "{with}{:?}",
            warnings(&with)
        );
        assert!(warnings(&without).is_empty(), "{without}");
        for (with, without) in frames(&effect(&with)).iter().zip(frames(&effect(&without))) {
            assert!(most_apart(with.bytes(), without.bytes()) <= 1, "{key}");
        }
    }
    for (preset, words) in [
        (scene("", &flying.replace('#', "spacing = 5")), "the emitter does not move"),
        (scene("shutter_samples = 4", "type = 'group'"), "there is no `shutter`"),
        (scene("backdrop = 'red', background = 'blue'", "type = 'group'"), "a `background` is set"),
        (scene("loop = true", &flying.replace('#', "prewarm = 1")), "a loop prewarms itself"),
        (
            scene("", &flying.replace('#', "stop = 0.5, bursts = [{ time = 0.7, count = 9 }]")),
            "this burst has no effect",
        ),
        (scene("", &flying.replace('#', "color = [[0, 'red', 'out-quad'], [1, 'blue']]")), "this ease has no effect"),
        (scene("", "type = 'group'") + "vars.spare = 1", "nothing uses the variable `spare`"),
    ] {
        assert!(matches!(&warnings(&preset)[..], [warning] if warning.contains(words)), "{preset}");
    }
}

#[test]
fn keys_that_work_and_those_of_a_base_get_no_warning() {
    let rebound = "type = 'particles', rate = 9, speed = 40, collide = { with = ['wall'], die = true, bounce = 1 }, on_collide = 'a' }, \
        { name = 'a', type = 'particles', bursts = [{ count = 1 }], inherit_velocity = 1, chance = 0.5, inherit_color = true";
    assert!(warnings(&scene("", rebound)).is_empty());
    assert!(warnings("extends = 'campfire'\n[[layer]]\nname = 'flames'\ntexture = 'circle'").is_empty());
    for preset in fizgig::GALLERY {
        assert!(warnings(preset.text).is_empty(), "{}", preset.name);
    }
}

#[test]
fn the_program_shows_a_warning_in_its_place_and_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "[canvas]\nsize = [8, 8]\nshutter_samples = 4");
    let run = sandbox
        .run("check a.toml --json")
        .expect(0, "warning: `shutter_samples` has no effect: there is no `shutter`\n --> a.toml:3:1");
    assert_eq!(run.json()["presets"][0]["warnings"][0]["line"], 3);
    assert_eq!(sandbox.succeed("render a.toml --quiet").err, "");
}

#[test]
fn a_misspelt_var_under_extends_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("base.toml", "vars = { tone = 'red', spare = 1 }\ncanvas.background = '$tone'");
    sandbox.write("a.toml", "extends = 'base.toml'\nvars.tnoe = 'blue'").write("b.toml", "extends = 'a.toml'");
    for preset in ["a.toml", "b.toml"] {
        sandbox
            .run(&format!("check {preset}"))
            .expect(2, "nothing uses the variable `tnoe`")
            .expect(2, "did you mean `tone`?");
    }
    sandbox.write("a.toml", "extends = 'base.toml'\nvars = { tone = '$deep', deep = 'blue' }");
    assert_eq!(sandbox.succeed("check a.toml b.toml --background white").err, "2 valid\n");
}

#[test]
fn a_render_in_which_nothing_shows_says_why() {
    let notes = |canvas: &str, layer: &str| {
        let effect = Effect::from_toml(
            &preset(&format!("size = [32, 32], frames = 5, {canvas}"), &[layer]),
            &Options::default(),
        );
        effect.unwrap().write(Vec::new(), &Export::default()).unwrap().join("\n")
    };
    for canvas in ["", "background = { radial = [0, 0], radius = 30, stops = ['red', 'blue'] }"] {
        for (keys, words) in [
            ("type = 'particles', rate = 9, delay = 5", "nothing is born"),
            ("type = 'particles', rate = 9, position = [256, 256]", "off the canvas"),
            ("type = 'trail', path = 'M 90 0 H 99'", "off the canvas"),
            ("type = 'particles', rate = 9, size = 0", "has no size"),
            ("type = 'trail'", "a trail that does not move"),
            ("type = 'sprite', texture = 'star', opacity = 0", "is transparent"),
            ("type = 'shape', circle = 9, blend = 'multiply'", "does not change what is behind it"),
            ("type = 'shape', circle = 9, enabled = false", "no layer that draws"),
        ] {
            assert!(notes(canvas, keys).contains(words), "{keys}: {}", notes(canvas, keys));
        }
        assert_eq!(notes(canvas, &dot("delay = 0.08")), "");
        assert_eq!(notes(canvas, "type = 'shape', rect = [99, 99]"), "");
    }
}

#[test]
fn one_unclosed_bracket_is_one_error_at_that_bracket() {
    let campfire = fizgig::BuiltInPreset::named("campfire").unwrap().text;
    for (place, closing) in campfire.match_indices([']', '}']) {
        let broken = format!("{}{}", &campfire[..place], &campfire[place + closing.len()..]);
        let Err(fizgig::Error::Preset(mistakes)) = Effect::from_toml(&broken, &Options::default()) else {
            panic!("{broken}")
        };
        let lines: Vec<_> = mistakes.iter().map(|mistake| mistake.line).collect();
        assert_eq!(lines, [campfire[..place].lines().count()], "{mistakes}");
    }
}
