//! `[variants]` and `[[export]]`, through the library and every command.

use fizgig::{Manifest, Options};

use crate::support::*;

const SQUARES: &str = "canvas = { size = [12, 12], frames = 2 }\nvars = { hue = 'white', side = 1 }\n\
                       layer = [{ type = 'shape', rect = ['$side', '$side'], fill = '$hue' }]\n\
                       variants = { hue = { fire = 'red', ice = 'blue' }, side = [2, 4] }\n";
const NAMES: [&str; 4] = ["fire-2", "fire-4", "ice-2", "ice-4"];

fn project(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("fx/a.toml", format!("{SQUARES}{more}"));
    sandbox
}

#[test]
fn every_combination_has_its_name_and_its_values() {
    assert_eq!(Manifest::from_toml(SQUARES, &Options::default()).unwrap().variants, NAMES);
    let light = |variant: Option<&str>, set: &[&str]| {
        let options = Options {
            variant: variant.map(Into::into),
            set: set.iter().map(|&set| set.into()).collect(),
            ..Options::default()
        };
        let frame = effect_with(SQUARES, &options).frame(0).unwrap();
        [total(&frame, 0), total(&frame, 2)].map(f64::round)
    };
    assert_eq!(
        [light(Some("fire-4"), &[]), light(Some("ice-2"), &[]), light(None, &[])],
        [[16.0, 0.0], [0.0, 4.0], [1.0, 1.0]]
    );
    assert_eq!(light(Some("ice-2"), &["vars.side=6"]), [0.0, 36.0]);
}

#[test]
fn an_animation_gets_a_file_for_each_and_one_can_be_picked() {
    let sandbox = project("");
    sandbox.write("fx/b.toml", sparks(1)).succeed("render fx -o all/ --gallery");
    assert_eq!(sandbox.files("all")[..5], [&NAMES.map(|name| format!("a-{name}.gif"))[..], &["b.gif".into()]].concat());
    assert!(sandbox.text("all/index.html").contains("a-ice-4.gif"));
    sandbox.run("render fx -o all/").expect(0, "5 up to date");
    sandbox.succeed("render fx/a.toml -o each/x.png --frame 0");
    assert_eq!(sandbox.image("each/x-ice-2.png")[(6, 6)].0, [0, 0, 255, 255]);
    sandbox.succeed("render fx -o one/ --variant ice-2");
    sandbox.succeed("render fx/a.toml -o one/x.gif --variant ice-2");
    assert_eq!(sandbox.files("one"), ["a-ice-2.gif", "x.gif"]);
    sandbox.run("render fx/a.toml --variant ice").expect(2, "there are `fire-2`, `fire-4`");
    sandbox.run("render fx/a.toml -o -").expect(2, "choose one with `--variant`");
    let shard = sandbox.succeed("render fx -o part/ --shard 2/2 --json").json();
    assert_eq!([0, 1].map(|nth| shard["presets"][nth]["variant"].clone()), ["fire-4", "ice-4"]);
}

#[test]
fn check_and_test_cover_them_all() {
    let sandbox = project("");
    sandbox.run("test fx --update").expect(0, "4 updated");
    sandbox.run("test fx --variant ice-2").expect(0, "1 passed");
    sandbox.write("fx/a.toml", SQUARES.replace("'blue'", "'lime'"));
    sandbox.run("test fx").expect(1, "2 passed, 2 failed").expect(1, "--update --variant ice-4");
    sandbox.write("fx/a.toml", SQUARES.replace("[2, 4]", "[2]"));
    sandbox.run("test fx --prune").expect(0, "2 passed, 2 pruned");
    sandbox.write("fx/a.toml", SQUARES.replace("'blue'", "'bleu'"));
    sandbox.run("check fx").expect(2, "2 valid, 2 with mistakes");
    sandbox.run("test fx --prune").expect(2, "bleu");
    assert_eq!(sandbox.files("tests/golden"), ["fx/a-fire-2.png", "fx/a-ice-2.png"]);
}

#[test]
fn exports_are_used_unless_a_format_is_named_and_options_win() {
    let sandbox = project(
        "export = [{ format = 'sheet', columns = 2 }, { format = 'apng', scale = 2, suffix = '-big', variant = 'ice-4' }]",
    );
    sandbox.succeed("render fx");
    assert_eq!(sandbox.files("out"), ["a-ice-4-big.apng", "a.json", "a.png"]);
    assert_eq!(
        [sandbox.image("out/a.png").dimensions(), sandbox.image("out/a-ice-4-big.apng").dimensions()],
        [(24, 48), (24, 24)]
    );
    sandbox.run("render fx").expect(0, "2 up to date");
    sandbox.succeed("render fx --scale 3 --columns 8 --quality 50");
    assert_eq!(
        [sandbox.image("out/a.png").dimensions(), sandbox.image("out/a-ice-4-big.apng").dimensions()],
        [(288, 36), (36, 36)]
    );
    sandbox.succeed("render fx -o gifs/ --format gif");
    assert_eq!(sandbox.files("gifs").len(), 4);
    sandbox
        .write("b.toml", "extends = 'fx/a.toml'\nvariants = { side = [3] }\nexport = [{ suffix = '.x' }]")
        .succeed("render b.toml -o b/");
    assert_eq!(sandbox.files("b"), ["b-3.x.gif"]);
}

#[test]
fn names_that_escape_or_collide_are_refused_before_anything_is_written() {
    let many = format!("[{}]", (0..100).map(|nth| nth.to_string()).collect::<Vec<_>>().join(", "));
    for (text, words) in [
        (SQUARES.replace("fire =", "'../fire' ="), "cannot hold '/'"),
        (SQUARES.replace("[2, 4]", "['..\\x']"), "cannot hold '\\\\'"),
        (format!("{SQUARES}export = [{{ suffix = '/../../x' }}]"), "cannot hold '/'"),
        (format!("{SQUARES}export = [{{ output = '/tmp' }}]"), "unknown key `output`"),
        (format!("{SQUARES}export = [{{ format = 'gif', pack = true }}]"), "only for `--format sheet`"),
        (format!("{SQUARES}export = [{{ variant = 'x' }}]"), "no variant is named `x`"),
        (format!("{SQUARES}export = [{{ scale = 1 }}, {{ scale = 2 }}]"), "give one a `suffix`"),
        (SQUARES.replace("ice =", "Fire ="), "two variants would be named `Fire-2`"),
        (SQUARES.replace("side = [2", "sid = [2"), "did you mean `side`?"),
        (SQUARES.replace("[2, 4]", &many).replace("{ fire = 'red', ice = 'blue' }", &many), "limit of 4096"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.toml", text).run("render a.toml").expect(2, words);
        assert_eq!(sandbox.files(""), ["a.toml"], "{words}");
    }
    let sandbox = project("");
    sandbox.write("fx/a-ice-2.toml", sparks(1));
    sandbox.run("render fx").expect(2, "would be written to the same file");
    sandbox.run("render fx -o out/all.png --format sheet").expect(2, "would be named `a-ice-2`");
    assert!(sandbox.files("out").is_empty());
}
