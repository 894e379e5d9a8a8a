//! Times each feature through the library and the command line, at a usual size and at ten times that.
//!
//!     cargo bench [-- PART_OF_A_NAME]

use std::process::{Command, Stdio};
use std::time::Instant;

use fizgig::{Effect, Export, Format, Options};

const ROUNDS: usize = 2;
const CANVAS: &str = "size = [1280, 720], frames = 16";
/// `N` stands for the number of live particles.
const FIELD: &str = "type = 'particles', name = 'field', rate = N, prewarm = 1, area = { rect = [1100, 560] }, speed = [20, 80], \
                     color = ['gold', 'crimson'], opacity = { from = 0.6, to = 0.1 }";

struct Case {
    name: String,
    /// The usual number of particles or layers.
    count: u32,
    preset: Box<dyn Fn(u32) -> String>,
    export: Export,
}

fn case(name: &str, count: u32, canvas: &str, layers: &str, post: &str) -> Case {
    let text = format!("canvas = {{ {canvas} }}\nlayer = [{layers}]\npost = [{post}]");
    let preset = move |count: u32| text.replace("= N", &format!("= {count}"));
    Case {
        name: name.into(),
        count,
        preset: Box::new(preset),
        export: Export { format: Some(Format::Raw), ..Export::default() },
    }
}

fn field(name: &str, keys: &str) -> Case {
    case(name, 5000, CANVAS, &format!("{{ {FIELD}, {keys} }}"), "")
}

fn cases() -> Vec<Case> {
    let plain = format!("{{ {FIELD} }}");
    let mut all = vec![field("plain", "size = 16")];
    all.extend(
        ["add", "screen", "multiply", "subtract", "erase"].map(|blend| field(blend, &format!("blend = '{blend}'"))),
    );
    all.extend(
        ["circle", "square", "ring", "diamond", "star", "spark", "smoke", "flare", "flame"]
            .map(|texture| field(texture, &format!("texture = '{texture}'"))),
    );
    all.extend(
        [
            ("blend factors", "blend = { src = 'src-alpha', dst = 'one' }"),
            ("tint and offset", "tint = 1.5, offset = 0.1"),
            ("mixed textures", "texture = ['circle', 'star', 'glow']"),
            (
                "flipbook and cutoff",
                "texture = { frames = ['smoke', 'star', 'flame'] }, cutoff = { from = 0, to = 0.8 }",
            ),
            ("1024 px texture at 8 px", "texture = 'large.png', size = 8"),
            ("stretched sparks", "texture = 'spark', size = 4, stretch = 0.8"),
            ("radial and orbit", "radial = 40, tangential = 30, orbit = { speed = 40 }"),
            ("attractor", "attractors = [{ strength = 90, absorb = 5 }]"),
            ("turbulence", "turbulence = { strength = 60 }"),
            ("clouds as a texture", "texture = { noise = 'clouds', size = 6 }"),
            ("cells as a texture", "texture = { noise = 'cells', size = 6 }"),
            ("ridges as a texture", "texture = { noise = 'ridges', size = 6 }"),
            (
                "a mask on each",
                "mask = { map = { noise = 'clouds', size = 6 }, cutoff = { from = 0, to = 1 }, edge = {} }",
            ),
            ("ramp", "post = [{ type = 'ramp', stops = [[0, 'transparent'], [0.3, 'red', 'step']] }]"),
            ("threshold", "post = [{ type = 'threshold', level = 0.2 }]"),
            ("outline of 2 px", "post = [{ type = 'outline', width = 2 }]"),
            ("outline of 100 px", "post = [{ type = 'outline', width = 100 }]"),
            ("shadow", "post = [{ type = 'shadow', radius = 3 }]"),
            ("displace", "post = [{ type = 'displace', map = { noise = 'clouds' } }]"),
            ("population cap", "max_particles = N, lifetime = 1.2"),
        ]
        .map(|(name, keys)| field(name, keys)),
    );
    let walls = "{ type = 'shape', name = 'a', circle = 150 }, { type = 'text', name = 'b', text = 'WALLS', size = 300, position = [640, 580] }";
    let falling =
        |more: &str| format!("{walls}, {{ {FIELD}, gravity = [0, 500], collide = {{ with = ['a', 'b']{more} }} }}");
    let popping = format!(
        "{{ {FIELD}, on_death = 'pop' }}, {{ type = 'particles', name = 'pop', bursts = [{{ count = 2 }}], speed = 50, lifetime = 0.25 }}"
    );
    let growing = "circle = { keys = [[0, 2], [1, 12]] }, fill = 'red', stroke = {}";
    all.extend([
        case("collisions", 5000, CANVAS, &falling(""), ""),
        case("erosion", 5000, CANVAS, &falling(", erode = 1"), ""),
        case("sub-emitters", 5000, CANVAS, &popping, ""),
        case("carried sprites", 5000, CANVAS, &format!("{{ {FIELD}, size = 0 }}, {{ type = 'sprite', parent = 'field', texture = 'glow' }}"), ""),
        case("carried shapes", 5000, CANVAS, &format!("{{ {FIELD}, size = 0 }}, {{ type = 'shape', parent = 'field', {growing} }}"), ""),
        case("pixel art", 5000, &format!("{CANVAS}, pixel_art = true"), &plain, ""),
        case("transparent canvas", 5000, &format!("{CANVAS}, background = 'transparent'"), &plain, ""),
        case("motion blur, 12 samples", 5000, &format!("{CANVAS}, shutter = 0.02"), &plain, ""),
        case("bloom", 5000, CANVAS, &plain, "{ type = 'bloom' }"),
        case("blur", 5000, CANVAS, &plain, "{ type = 'blur', radius = 9 }"),
        case("colour step", 5000, CANVAS, &plain, "{ type = 'color', tint = 0.8 }"),
        case("palette", 5000, CANVAS, &plain, "{ type = 'palette', colors = ['black', 'maroon', 'red', 'orange', 'gold', 'tan', 'gray', 'white'], dither = 1 }"),
        case("4K", 5000, &format!("{CANVAS}, scale = 3"), &plain, ""),
        case("tiny particles", 100_000, CANVAS, &format!("{{ {FIELD}, size = 3 }}"), ""),
    ]);
    for joint in ["smooth", "miter", "extend", "stretch", "edge", "snap"] {
        let trails = format!(
            "{{ {FIELD}, size = 4, gravity = [0, 200], trail = {{ joint = '{joint}', segments = 16, width = {{ from = 5, to = 0 }} }} }}"
        );
        all.push(case(&format!("{joint} trails"), 1000, CANVAS, &trails, ""));
    }
    let layers = move |count: u32| {
        format!(
            "canvas = {{ {CANVAS} }}\nlayer = [{}]",
            vec![plain.replace("name = 'field', rate = N", "rate = 10"); count as usize].join(", ")
        )
    };
    all.push(Case { preset: Box::new(layers), ..case("layers of 10 particles", 50, "", "", "") });
    all.extend(staged());
    let mut late = field("frame 100,000 alone", "turbulence = { strength = 60 }");
    late.export.frame = Some(100_000);
    all.push(late);
    for format in [Format::Gif, Format::Apng, Format::Webp, Format::Png, Format::Sheet] {
        all.push(Case {
            export: Export { format: Some(format), ..Export::default() },
            ..field(&format!("as {format:?}").to_lowercase(), "size = 16")
        });
    }
    all
}

/// Surfaces and included effects. The count is of those.
fn staged() -> [Case; 4] {
    let repeated = |name: &str, count: u32, layer: fn(u32) -> String| {
        let layers = move |count: u32| (0..count).map(layer).collect::<Vec<_>>().join(", ");
        let preset = move |count| format!("canvas = {{ {CANVAS} }}\nlayer = [{}]", layers(count));
        Case { preset: Box::new(preset), ..case(name, count, "", "", "") }
    };
    fn place(nth: u32) -> String {
        format!("position = [{}, {}]", 100 + nth * 379 % 1080, 100 + nth * 211 % 520)
    }
    let carried = "{ type = 'particles', name = 'p', rate = N, prewarm = 1, area = { rect = [1100, 560] }, visible = false }, \
                   { type = 'effect', preset = 'hit-flash', parent = 'p', scale = 0.3 }";
    [
        repeated("outlined layers", 20, |nth| {
            format!(
                "{{ type = 'sprite', texture = 'star', size = 90, {}, post = [{{ type = 'outline' }}] }}",
                place(nth)
            )
        }),
        repeated("nested groups", 3, |nth| {
            let parent = nth.checked_sub(1).map(|outer| format!(", parent = 'g{outer}'")).unwrap_or_default();
            format!(
                "{{ type = 'group', name = 'g{nth}', opacity = 0.95{parent} }}, \
                 {{ type = 'sprite', parent = 'g{nth}', texture = 'smoke', size = 500 }}"
            )
        }),
        repeated("included effects", 2, |nth| format!("{{ type = 'effect', preset = 'toon-flame', {} }}", place(nth))),
        case("carried effects", 20, CANVAS, carried, ""),
    ]
}

/// The best of a few runs, in milliseconds.
fn time(mut work: impl FnMut()) -> f64 {
    let mut once = || {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..ROUNDS).map(|_| once()).fold(f64::MAX, f64::min)
}

/// Milliseconds a frame through the library and through the command line.
fn measure(case: &Case, count: u32) -> [f64; 2] {
    std::fs::write("case.toml", (case.preset)(count)).unwrap();
    let format = case.export.format.unwrap();
    let output = if format == Format::Raw { "-".into() } else { format!("case.{}", format.extension()) };
    let library = time(|| {
        let effect = Effect::load("case.toml", &Options::default()).unwrap_or_else(|error| panic!("{error}"));
        if format == Format::Raw {
            effect.write(std::io::sink(), &case.export).map(drop)
        } else {
            effect.save(&output, &case.export).map(drop)
        }
        .unwrap();
    });
    let mut command = Command::new(env!("CARGO_BIN_EXE_fizgig"));
    command
        .args(["render", "case.toml", "--quiet", "-o", &output, "--format", &format!("{format:?}").to_lowercase()])
        .stdout(Stdio::null());
    command.args(case.export.frame.map(|frame| format!("--frame={frame}")));
    [library, time(|| assert!(command.status().unwrap().success()))]
        .map(|total| total / if case.export.frame.is_some() { 1.0 } else { 16.0 })
}

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    let large = "canvas = { size = [1024, 1024], background = 'transparent' }\nlayer = [{ type = 'sprite', texture = 'smoke', size = 1024, tint = 'pink' }]";
    Effect::from_toml(large, &Options::default())
        .and_then(|effect| effect.frame(0))
        .and_then(|frame| frame.save_png("large.png"))
        .unwrap();

    println!(
        "| Feature | Count | Library, ms a frame | Command, ms a frame | Against plain | Ten times the count |\n|---|--:|--:|--:|--:|--:|"
    );
    let mut plain = None;
    for case in cases().iter().filter(|case| case.name == "plain" || case.name.contains(&wanted)) {
        let ([library, command], [_, larger]) = (measure(case, case.count), measure(case, 10 * case.count));
        let ratio = command / *plain.get_or_insert(command);
        println!(
            "| {} | {} | {library:.2} | {command:.2} | {ratio:.1}x | {:.1}x |",
            case.name,
            case.count,
            larger / command
        );
    }
}
