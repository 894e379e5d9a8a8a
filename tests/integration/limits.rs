//! Work beyond a limit is refused by name, before it can take much memory or time.

use std::process::Command;

use crate::support::*;

/// Runs the program after the shell commands `caps`.
fn capped(sandbox: &Sandbox, caps: &str, arguments: &str) -> Run {
    let (fizgig, mut shell) = (sandbox.command(arguments), Command::new("sh"));
    shell.args(["-c", &format!("{caps} exec \"$@\""), "sh"]).arg(fizgig.get_program()).args(fizgig.get_args());
    Run::of(shell.current_dir(sandbox.path("")))
}

/// Renders each preset with its memory and CPU time capped, where the system can do that.
fn assert_refused(sandbox: &Sandbox, cases: &[(String, &str)]) {
    let caps = if cfg!(target_os = "linux") { "ulimit -d 2000000; ulimit -t 120;" } else { "" };
    for (text, words) in cases {
        capped(sandbox.write("a.toml", text), caps, "render a.toml --jobs 2 -o a.gif")
            .expect(2, "limit")
            .expect(2, words);
        assert!(!sandbox.path("a.gif").exists());
    }
}

fn particles(keys: &str) -> String {
    preset("size = [64, 64]", &[&format!("type = 'particles', {keys}")])
}

/// `count` layers, in which `#` stands for each one's number.
fn many(count: usize, keys: &str) -> String {
    (0..count).map(|number| format!("[[layer]]\n{}\n", keys.replace('#', &number.to_string()))).collect()
}

#[test]
fn absurd_numbers() {
    assert_refused(
        &Sandbox::new(),
        &[
            (particles("rate = 1e30"), "10000000"),
            (particles("rate = 1, lifetime = inf"), "1000000"),
            (particles("rate = 1, prewarm = 1e9"), "1000000"),
            (particles("rate = 1, size = 1e20"), "1000000"),
            (particles("rate = 1, trail = { segments = 1e9 }"), "4096"),
            (particles("spacing = 1e-9"), "0.01"),
            (particles("rate = 1, position = { orbit = [0, 0], radius = 1, period = 0 }"), "0.001"),
            ("canvas.size = [16385, 1]".into(), "16384"),
            ("canvas.size = [16000, 16000]".into(), "37748736"),
            ("canvas = { duration = 1e6 }".into(), "1000000 frames"),
            ("post = [{ type = 'blur', radius = 1e5 }]".into(), "2000"),
        ],
    );
}

#[test]
fn too_much_to_simulate() {
    let dying = "[[layer]]\ntype = 'particles'\nbursts = [{ count = 500000 }]\nlifetime = 0\n";
    let targets: Vec<_> = (0..99).map(|number| format!("pop{number}")).collect();
    let pops = many(99, "name = 'pop#'\ntype = 'particles'\nbursts = [{ time = 1, count = 1 }]");
    assert_refused(
        &Sandbox::new(),
        &[
            (particles("rate = 1, prewarm = 1e6, lifetime = 1e6"), "simulation steps"),
            (particles("rate = 100, prewarm = 3500, lifetime = 3500, radial = 1"), "particle steps"),
            (particles("bursts = [{ count = 4000000 }, { count = 4000000 }]"), "live particles"),
            (
                particles("rate = 1e6, prewarm = 12, lifetime = [0, 14], turbulence = { strength = 5 }"),
                "live particles",
            ),
            (particles("bursts = [{ time = [-1000000, 0], every = 0.0001, count = 1 }]"), "bursts that could fall due"),
            (
                particles(
                    "rate = 100, prewarm = 3500, lifetime = 3500, attractors = [{ strength = 1, absorb = 1, position = [1e5, 0] }]",
                ),
                "particle steps",
            ),
            (format!("{dying}on_death = {targets:?}\n{pops}"), "bytes that particles"),
        ],
    );
}

#[test]
fn too_much_to_draw() {
    let trails = "speed = 9999, trail = { segments = 4096, joint = 'edge', lifetime = 0.1 }";
    let carried = |count: u32, keys: &str| {
        let host = format!("name = 'host', type = 'particles', bursts = [{{ count = {count} }}], size = 0");
        preset("size = [64, 64]", &[&host, &format!("parent = 'host', {keys}")])
    };
    let growing = "type = 'shape', path = 'M 0 0 L 200 200', stroke = { width = { keys = [[0, 1], [1, 9]] } }";
    let blurred = "size = [64, 64], shutter = 1e-9, shutter_samples = 256";
    assert_refused(
        &Sandbox::new(),
        &[
            (particles("bursts = [{ count = 1000000 }], size = 64"), "pixels drawn in one frame"),
            (
                preset(
                    blurred,
                    &[
                        "type = 'particles', bursts = [{ time = -1, count = 50000 }], prewarm = 1, lifetime = 9, size = 64",
                    ],
                ),
                "motion blur",
            ),
            (particles(&format!("bursts = [{{ count = 2000 }}], lifetime = 3, {trails}")), "trail quads"),
            (carried(2_000_000, "type = 'sprite', texture = 'glow'"), "copies of layers"),
            (carried(100_000, growing), "painted anew"),
        ],
    );
}

#[test]
fn too_much_to_composite() {
    let stepped = |steps: &str| format!("type = 'shape'\nrect = [9000, 9000]\npost = [{steps}]");
    let nested: String = (0..40)
        .map(|own| format!("[[layer]]\ntype = 'shape'\ncircle = 9\nname = 'l{own}'\nmask = 'l{}'\n", own + 1))
        .collect();
    let large = "canvas.size = [8192, 4608]\n";
    assert_refused(
        &Sandbox::new(),
        &[
            (many(1001, "type = 'group'\nopacity = 1"), "drawn apart or read as maps"),
            (nested + "[[layer]]\ntype = 'group'\nname = 'l40'", "surfaces are nested deeper"),
            ("post = [{ type = 'outline', width = 257 }]".into(), "256"),
            ("canvas.background = { noise = 'clouds', octaves = 9 }".into(), "8"),
            (many(1, &stepped(&"{ type = 'shadow', shift = [2000, 0] },".repeat(5))), "beyond the canvas"),
            (large.to_owned() + &many(1, &stepped(&"{ type = 'threshold' },".repeat(99))), "steps work on"),
            (large.to_owned() + &many(9, &stepped("{ type = 'color' }")), "surfaces hold at once"),
        ],
    );
}

#[test]
fn too_much_to_load() {
    let sandbox = Sandbox::new();
    sandbox.write("wide.png", at(0.0, "size = [8193, 1]", &[]).to_png());
    sandbox.write("large.png", at(0.0, "size = [2048, 2048]", &[]).to_png());
    std::fs::File::create(sandbox.path("huge.png")).unwrap().set_len(1 << 26 | 1).unwrap();
    let padding = format!("# {}\n", "x".repeat(5 << 20));
    sandbox.write("padded.toml", format!("{padding}canvas = {{}}"));
    let sprite = |file: &str| preset("", &[&format!("type = 'sprite', texture = '{file}'")]);
    let loops = format!("[vars]\nloops = 'M 0 0 {}'\n", "C 1e6 0 0 1e6 0 0 ".repeat(20));
    let eased = format!("[vars]\neased = {{ keys = [{}] }}\n", "[0, 1, 'out-elastic'], ".repeat(1000));
    assert_refused(
        &sandbox,
        &[
            (sprite("wide.png"), "8192 pixels a side"),
            (sprite("huge.png"), "67108864 bytes"),
            (format!("{padding}{padding}"), "8388608 bytes"),
            (format!("extends = 'padded.toml'\n{padding}"), "8388608 bytes"),
            (many(999, "type = 'particles'\nrate = 1\narea = { image = 'large.png' }"), "textures, areas and masks"),
            (loops + &many(999, "type = 'trail'\npath = '$loops'"), "5000000 points"),
            (eased + &many(99, "type = 'group'\nangle = '$eased'"), "50000 eases"),
            (many(10_001, "type = 'group'"), "10000 entries"),
            ("[[post]]\ntype = 'blur'\n".repeat(101), "100 entries"),
        ],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_large_texture_in_many_shapes_takes_little_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("large.png", at(0.0, "size = [2048, 2048], background = 'teal'", &[]).to_png());
    let layer =
        "type = 'particles', bursts = [{ count = 5000 }], texture = 'large.png', size = [1, 2048], height = [1, 2048]";
    sandbox.write("a.toml", preset("size = [64, 64], frames = 1", &[layer]));
    capped(&sandbox, "ulimit -d 400000;", "render a.toml --jobs 2 -o a.png").expect(0, "");
    assert_eq!(sandbox.image("a.png")[(9, 9)].0, [0, 128, 128, 255]);
}

#[test]
fn too_deep() {
    let sandbox = Sandbox::new();
    let chain = |line: fn(usize, usize) -> String| (0..40).map(|depth| line(depth, depth + 1)).collect::<String>();
    (0..40).for_each(|depth| _ = sandbox.write(&format!("{depth}.toml"), format!("extends = '{}.toml'", depth + 1)));
    let parents = chain(|own, next| format!("[[layer]]\ntype = 'group'\nname = 'l{own}'\nparent = 'l{next}'\n"));
    let doubling =
        chain(
            |own, next| if own < 30 { format!("v{own} = ['$v{next}', '$v{next}']\n") } else { format!("v{own} = 1\n") },
        );
    assert_refused(
        &sandbox,
        &[
            ("extends = '0.toml'".into(), "`extends` is nested deeper"),
            (parents, "layers are nested deeper"),
            (
                format!("canvas.fps = '$v0'\n[vars]\n{}", chain(|own, next| format!("v{own} = '$v{next}'\n"))),
                "variables are nested",
            ),
            (format!("canvas.fps = '$v0'\n[vars]\n{doubling}"), "2000000 values"),
        ],
    );
}

#[test]
fn too_much_for_one_image() {
    for command in ["render meteor --format sheet", "test meteor --update --all-frames"] {
        Sandbox::new().run(&format!("{command} --frames 5000")).expect(2, "limit of 268435456");
    }
}
