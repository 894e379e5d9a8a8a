//! Bad input exits with 2, names its cause, and damages nothing.

use crate::support::*;

fn particles(keys: &str) -> String {
    format!("[canvas]\nsize = [64, 64]\n\n[[layer]]\nname = 'sparks'\ntype = 'particles'\n{keys}\n")
}

fn assert_refused(cases: &[(String, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.write("secret.png", "").write("project/old.gif", "precious").write("project/b.toml", "extends = 'a.toml'");
    for (text, words) in cases {
        sandbox.write("project/a.toml", text);
        Run::of(&mut command_in(&sandbox.path("project"), "render a.toml -o old.gif")).expect(2, words);
        assert_eq!((sandbox.text("project/old.gif"), sandbox.files("project").len()), ("precious".into(), 3));
    }
}

#[test]
fn bad_presets_are_refused_by_cause() {
    assert_refused(&[
        (particles("rate = = 3"), "invalid TOML"),
        (particles("rate = 1,5"), "`1.5`, not `1,5`"),
        (particles("rate = '15'"), "quotes"),
        (particles("rate = 1\ntexture = 'gone.png'"), "cannot find `gone.png`"),
        (particles("rate = 1\ntexture = 'old.gif'"), "cannot use `old.gif` as a texture"),
        (particles("rate = 1\ntexture = '../secret.png'"), "outside the folders"),
        (particles("rate = nan"), "nan"),
        (particles("rate = 1\nlifetime = -1"), "negative"),
        (particles("rate = 1\nsize = [1, 0]"), "from = 1, to = 0"),
        (particles("rate = 1\nparent = 'sparks'"), "a cycle of parents"),
        (particles("rate = 1\nparent = 'spraks'"), "did you mean `sparks`?"),
        (particles("rate = 1\ncolor = 'ornage'"), "did you mean `orange`?"),
        (particles("rate = 1\nsped = 2"), "did you mean `speed`?"),
        (particles("rate = 1\nblend = 'additive'"), "did you mean `add`?"),
        (particles("rate = 1\ncolor = [255, 128, 0]"), "rgb(255, 128, 0)"),
        (particles("rate = 1\nopacity = 50"), "limit of 1"),
        (particles("rate = 1\nextends = 'rain'"), "at the top of the file"),
        (preset("loop = true", &["type = 'trail', start = 1.5, stop = 2.5"]), "lie within the duration"),
        (String::new(), "this preset is empty"),
        (particles(""), "nothing is born"),
        ("extends = 'b.toml'".into(), "a cycle of `extends`"),
        ("extends = 'meteor'\n[[layer]]\nname = 'flame'\nrate = 1".into(), "a new layer needs a `type`"),
    ]);
}

#[test]
fn check_shows_every_mistake_in_its_place() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .write("a.toml", particles("rate = 5\nlifetme = 2\nblend = 'ad'\ntexture = 'gone.png'"))
        .run("check a.toml --json")
        .expect(2, "");
    let first = "error: unknown key `lifetme`\n --> a.toml:8:1\n  |\n8 | lifetme = 2\n  | ^^^^^^^\n  |\n  = help: did you mean `lifetime`?";
    assert!(run.err.starts_with(first), "{}", run.err);
    let lines: Vec<_> = run.json()["presets"][0]["error"]["mistakes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|mistake| mistake["line"].clone())
        .collect();
    assert_eq!(lines, [8, 9, 10]);
}

#[test]
fn bad_options_and_outputs_are_refused_by_cause() {
    let sandbox = Sandbox::new();
    let texture = at(0.0, "size = [2, 2]", &[]).to_png();
    sandbox
        .write("a.toml", sparks(0))
        .write("t.png", &texture)
        .write("b.toml", preset("frames = 1", &["type = 'sprite', texture = 't.png'"]));
    for (arguments, words) in [
        ("a.toml -o a.toml/x.gif", "is a file, not a folder"),
        ("a.toml -o x.jpg", "does not tell the format"),
        ("a.toml -o x.gif --format sheet", "wrong name"),
        ("a.toml -o x.png --quality 5", "`--quality` is only for"),
        ("a.toml --range 20..30", "none of the effect's frames"),
        ("a.toml --fps 0", "frame rate"),
        ("a.toml --set layer.nope.rate=1", "nothing named or numbered `nope`"),
        ("a.toml b.toml -o x.gif", "cannot go to one file"),
        ("b.toml -o t.png", "the preset's own inputs"),
        ("meteer", "did you mean `meteor`?"),
        ("gone.toml", "cannot read gone.toml"),
    ] {
        sandbox.run(&format!("render {arguments}")).expect(2, words);
    }
    assert_eq!(
        (sandbox.files(""), sandbox.read("t.png")),
        (vec!["a.toml".into(), "b.toml".into(), "t.png".into()], texture)
    );
}

#[cfg(unix)]
#[test]
fn links_lead_neither_reads_nor_writes_outside() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.txt", "hunter2").write("project/a.toml", sparks(0));
    for link in ["project/b.toml", "project/out.gif"] {
        std::os::unix::fs::symlink("../secret.txt", sandbox.path(link)).unwrap();
    }
    let run = |arguments| Run::of(&mut command_in(&sandbox.path("project"), arguments));
    assert!(!run("check .").expect(2, "links outside").err.contains("hunter2"));
    run("render a.toml -o out.gif").expect(2, "not a regular file");
    assert_eq!(sandbox.text("secret.txt"), "hunter2");
}

#[cfg(unix)]
#[test]
fn a_full_disk_a_closed_pipe_or_an_interrupt_leaves_no_partial_file() {
    use std::process::{Command, Stdio};
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0)).write("a.gif", "precious");
    let assert_untouched = || {
        assert_eq!(
            (sandbox.files(""), sandbox.text("a.gif")),
            (vec!["a.gif".into(), "a.toml".into()], "precious".into())
        )
    };

    // A limit on file size fails a write as a full disk does.
    let fizgig = sandbox.command("render a.toml --frames 900 -o a.gif");
    let mut limited = Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$@\"", "sh"])
        .arg(fizgig.get_program())
        .args(fizgig.get_args());
    Run::of(limited.current_dir(sandbox.path(""))).expect(2, "cannot write a.gif");
    assert_untouched();

    let mut piped = sandbox
        .command("render a.toml --frames 9000 --format raw -o -")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    drop(piped.stdout.take());
    assert_eq!(piped.wait().unwrap().code(), Some(2));

    for output in ["a.gif", "a.png"] {
        let mut slow = sandbox
            .command(&format!("render a.toml --frames 900000 -o {output}"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while sandbox.files("").len() < 5 {
            assert!(slow.try_wait().unwrap().is_none());
        }
        Command::new("sh").args(["-c", &format!("kill -INT {}", slow.id())]).status().unwrap();
        assert_eq!(slow.wait().unwrap().code(), Some(2));
        assert_untouched();
    }
}
