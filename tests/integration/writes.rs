//! No write loses a file, and none leaves anything stale behind.

use crate::support::*;

fn picture() -> Vec<u8> {
    at(0.0, "size = [3, 3], background = 'teal'", &[]).to_png()
}

fn textured(file: &str) -> String {
    preset("size = [9, 9], frames = 2", &[&format!("type = 'sprite', texture = '{file}'")])
}

/// Checks that the command is refused with `words`, and that no file comes, goes or changes.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, command: &str, words: &str) {
    let contents = || sandbox.files("").into_iter().map(|file| (sandbox.read(&file), file)).collect::<Vec<_>>();
    let before = contents();
    sandbox.run(command).expect(2, words);
    assert!(contents() == before, "{command}");
}

#[test]
fn no_presets_input_is_replaced_by_anothers_output() {
    let users = [
        textured("smoke.png"),
        textured("smoke.png").replace("frames", "frams"),
        textured("smoke.png").replace("[9, 9]", "[9, 9"),
        format!("vars.puff = './smoke.png'\n{}", textured("$puff")),
        "extends = 'parts/.base.toml'".into(),
    ];
    for user in users {
        let sandbox = Sandbox::new();
        sandbox.write("c/parts/.base.toml", textured("../smoke.png"));
        sandbox.write("c/smoke.toml", sparks(0)).write("c/fire.toml", user).write("c/smoke.png", picture());
        for options in ["sheet", "contact", "png --frame 0", "sheet --shard 2/2"] {
            assert_refused(
                &sandbox,
                &format!("render c -o c --format {options}"),
                "c/smoke.png: it is one of this run's",
            );
        }
    }
}

#[test]
fn no_command_writes_over_an_input() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0)).write("b.toml", textured("a_0003.png")).write("a_0003.png", picture());
    assert_refused(&sandbox, "render . -o . --format png", "a_0003.png");
    sandbox.succeed("render . -o . --format png --frames 3");
    sandbox.succeed("test a.toml b.toml --update");
    for file in ["a.toml", "a_0003.png", "tests/golden/a.png"] {
        assert_refused(&sandbox, &format!("test a.toml b.toml --junit {file}"), "inputs");
    }
    sandbox.write("b.toml", textured("tests/golden/a.png"));
    assert_refused(&sandbox, "test a.toml b.toml --update --seed 1", "inputs");
    std::fs::remove_file(sandbox.path("a.toml")).unwrap();
    assert_refused(&sandbox, "test b.toml --prune", "inputs");
}

#[test]
fn a_file_that_is_not_ours_is_not_replaced_by_a_golden_or_a_side_file() {
    let sheet = "render a.toml -o a.png --format sheet --max-page 100";
    let godot = format!("{sheet} --godot");
    for (file, content, command) in [
        ("a.png", picture(), "test . --golden . --update"),
        ("a.png", b"no image at all".to_vec(), "test a.toml --golden . --update"),
        ("a.json", br#"{ "frames": {}, "meta": { "app": "aseprite" } }"#.to_vec(), sheet),
        ("a.json", b"{}".to_vec(), "render . -o . --format sheet"),
        ("a.1.json", b"[1]".to_vec(), sheet),
        ("a.1.png", picture(), sheet),
        ("a.1.png", picture(), "render a.toml -o a.png --format sheet --pack --max-page 50"),
        ("a.tres", b"[gd_resource type=\"SpriteFrames\" format=3]".to_vec(), &godot),
        ("index.html", b"mine".to_vec(), "render . -o . --gallery"),
        ("index.html", b"mine".to_vec(), "test . --update --report ."),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.toml", sparks(0)).write("b.toml", sparks(1)).write(file, content);
        assert_refused(&sandbox, command, "fizgig did not write");
    }
}

#[test]
fn a_damaged_golden_is_ours_to_rewrite() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0)).succeed("test a.toml --update");
    let whole = sandbox.read("tests/golden/a.png");
    for damaged in [&whole[..99], b"", b"version https://git-lfs.github.com/spec/v1"] {
        sandbox.write("tests/golden/a.png", damaged).succeed("test a.toml --update");
        assert!(sandbox.read("tests/golden/a.png") == whole);
    }
}

#[test]
fn a_sheet_that_shrinks_takes_its_old_pages_away_and_nothing_else() {
    for (metadata, two_pages) in
        [("", &["s.1.json", "s.1.png", "s.json", "s.png"][..]), ("--godot", &["s.1.png", "s.png", "s.tres"])]
    {
        let sandbox = Sandbox::new();
        let render = |side: u32| {
            sandbox.succeed(&format!("render a.toml -o out/s.png --format sheet {metadata} --max-page {side}"));
            sandbox.files("out")
        };
        sandbox.write("a.toml", sparks(0));
        assert!(render(45).contains(&"s.9.png".into()) && render(45).len() > 10);
        assert_eq!(render(100), two_pages);

        sandbox.write("out/s.3.png", picture()).succeed("render a.toml -o out/s.2.png --format sheet");
        let left: Vec<_> = render(999).into_iter().filter(|file| file.matches('.').count() == 2).collect();
        assert_eq!(left, ["s.2.json", "s.2.png", "s.3.png"]);
    }
}

#[test]
fn only_a_typed_name_is_a_pattern() {
    let sandbox = Sandbox::new();
    sandbox.write("9%dmg.toml", sparks(0)).succeed("render 9%dmg.toml --format png --frames 2");
    sandbox.succeed("render 9%dmg.toml --frame 1");
    assert_eq!(sandbox.files("out"), ["9%dmg.png", "9%dmg_0000.png", "9%dmg_0001.png"]);
}

#[cfg(unix)]
#[test]
fn pointing_a_link_at_another_input_renews_the_output() {
    let sandbox = Sandbox::new();
    let sprites = ["a", "b", "link"].map(|name| format!("type = 'sprite', texture = '{name}.png'"));
    sandbox.write("a.png", picture()).write("b.png", at(0.0, "size = [3, 3], background = 'red'", &[]).to_png());
    sandbox.write("p.toml", preset("size = [9, 9], frames = 1", &sprites.each_ref().map(String::as_str)));
    for target in ["a.png", "b.png"] {
        let _ = std::fs::remove_file(sandbox.path("link.png"));
        std::os::unix::fs::symlink(target, sandbox.path("link.png")).unwrap();
        sandbox.run("render p.toml --frame 0").expect(0, "1 rendered");
    }
    assert_eq!(sandbox.image("out/p.png")[(4, 4)].0, RED);
}

#[test]
fn what_a_killed_run_leaves_goes_with_the_next_write_but_a_running_ones_stays() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0)).write("out/.fizgig-backup/mine", "mine");
    let has_draft = || sandbox.files("out").iter().any(|file| file.ends_with("/slow.gif"));
    let mut slow = sandbox.command("render a.toml --frames 900000 -o out/slow.gif --jobs 1").spawn().unwrap();
    while !has_draft() {
        assert!(slow.try_wait().unwrap().is_none());
    }
    sandbox.succeed("render a.toml --force");
    assert!(has_draft());
    slow.kill().and_then(|()| slow.wait()).unwrap();
    sandbox.succeed("render a.toml --force");
    assert_eq!(sandbox.files("out"), [".fizgig-backup", ".fizgig-backup/mine", "a.gif"]);
}
