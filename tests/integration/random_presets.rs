//! Valid presets that mix every feature at random.

use fastrand::Rng;

use crate::support::preset;

/// Some of `groups`, and of each one of its alternatives, which `|` separates.
fn some(rng: &mut Rng, groups: &[&str]) -> String {
    let given: Vec<_> = groups.iter().filter(|_| rng.bool()).collect();
    given
        .iter()
        .map(|group| format!(", {}", rng.choice(group.split('|').collect::<Vec<_>>()).unwrap().trim()))
        .collect()
}

const COMMON: &[&str] = &[
    "position = [9, 12] | position = { wiggle = 9 } | position = { orbit = [20, 15], radius = 11, period = -0.5 } | position = { path = 'M 3 3 L 40 9 L 9 30 Z', duration = 1 } \
     | position = { keys = [[0.1, [5, 5]], [0.4, [30, 9], 'out-back'], [0.5, [2, 25], 'step'], [0.9, [5, 5]]] }",
    "angle = 33 | angle = { wiggle = 40, rate = 3.3 } | angle = { keys = [[0, 0], [1, 360]] }",
    "scale = { x = -1, y = 0.5 } | scale = { keys = [[0, 0], [0.5, 2], [1, 0]] }",
    "delay = 0.23",
    "tilt = 60 | tilt = { keys = [[0, 0], [1, 180]] }, half = 'near' | half = 'far' | fps = 3.7",
    "blend = 'add' | blend = 'screen' | blend = 'multiply' | blend = 'subtract' | blend = 'erase' | blend = { src = 'src-alpha', dst = 'one-minus-src-color' }",
    "tint = '#f80c' | tint = 2 | offset = { keys = [[0, 0], [1, 'blue']] }",
    "inherit_color = true",
    "mask = { map = { noise = 'cells', size = 6, scroll = [9, -4] }, cutoff = { from = 0, to = 1 }, edge = {} } \
     | mask = { map = 'star', invert = true } | mask = { map = { noise = 'ridges', rate = 2.4 }, cutoff = 0.4, softness = 0.3 }",
    STEPS,
];
const GATHERING: &[&str] = &[
    "mask = 'wall' | mask = { map = { noise = 'clouds' }, cutoff = { keys = [[0, 0], [1, 1]] } } | visible = false",
    "opacity = 0.6 | offset = 0.2 | blend = 'add' | blend = 'multiply'",
    "post = [{ type = 'displace', map = { layer = 'wall' }, amount = 3 }, { type = 'outline' }] | post = [{ type = 'threshold' }]",
];
const STEPS: &str = "post = [{ type = 'ramp', stops = [[0, 'transparent'], [0.3, 'red', 'step'], [1, 'white']] }, { type = 'outline' }] \
     | post = [{ type = 'displace', map = { noise = 'clouds', size = 9, scroll = [3, 20] }, amount = 3 }, { type = 'threshold' }] \
     | post = [{ type = 'shadow', radius = 2, color = 'navy' }, { type = 'ramp', by = 'brightness', stops = ['blue', 'gold'] }] \
     | post = [{ type = 'blur', radius = 3 }, { type = 'outline', side = 'inside', width = { keys = [[0, 0], [1, 9]] } }]";
const WALLS: [&str; 5] = [
    "circle = { wiggle = 4, around = { x = 20, y = 6 } }, stroke = { width = 2 }",
    "rect = [30, 3], fill = { noise = 'clouds', size = 5, rate = 1, stops = ['red', 'blue'] }",
    "circle = { keys = [[0, 0], [0.7, 25]] }, stroke = { width = 1 }",
    "rect = { keys = [[0, [40, 9]], [1, [5, 30]]] }, fill = 'teal', stroke = { width = 0.7 }",
    "path = 'M -20 -9 L 0 12 L 20 -9', stroke = { width = { keys = [[0, 0], [0.5, 6], [1, 0]] } }",
];
const PARTICLES: &[&str] = &[
    "rate = 13 | rate = { wiggle = 20, around = 10 } | rate = { keys = [[0, 0], [0.6, 30, 'in-quad']] } | spacing = 7",
    "lifetime = [0, 1.4] | lifetime = 0.3",
    "speed = [0, 40] | speed = { from = 30, to = 0 }",
    "aim = 'outward' | aim = 'motion' | even = true",
    "area = { circle = 6 } | area = { text = 'x' } | area = { ring = [0, 0] }",
    "initial_age = [0, 0.3] | scatter = [9, 4] | area_scale = { keys = [[0, 1], [0.2, 3], [0.4, 1]] } | face = 'course'",
    "gravity = [0, 60] | drag = [0, 4] | inherit_velocity = 0.5",
    "radial = -30 | orbit = { speed = 200, radius = 5 } | turbulence = { strength = 20, size = 9 } | attractors = [{ strength = 90, absorb = 2 }]",
    "space = 'local' | collide = { with = ['wall'] } | collide = { with = ['wall'], die = true }, on_collide = 'pop'",
    "size = [0, 9] | size = { from = 20, to = 0 } | stretch = 0.2",
    "texture = ['star', 'glow', 'ring'] | texture = 'smoke', cutoff = 0.3 | texture = { pixels = '#.#', grid = [3, 1] } \
     | texture = 'tests/data/textures/animated.gif' | texture = 'ball' | texture = { noise = 'clouds', size = 4, rate = 3 }",
    "trail = { width = 3, lifetime = 0.2 } | trail = { joint = 'snap', segments = 5, inherit_color = true }",
    "on_death = 'pop'",
];
const TRAIL: &[&str] = &[
    "joint = 'miter' | joint = 'extend' | joint = 'stretch' | joint = 'edge' | joint = 'snap'",
    "segments = 1 | segments = 7 | lifetime = 1.3",
    "width = 0.3 | width = { value = 30, curve = [0, 1, 0] } | taper = 0.8",
    "cap = 'round' | side = 'left' | fit = true",
    "texture = 'star', tile = 5, scroll = 2 | texture = 'fade-edges', cutoff = { from = 0, to = 1 } | texture = { noise = 'cells', size = 7 }",
    "jitter = { amount = 4, rate = 3 } | path = 'M 0 0 L 20 5 M 3 9 Q 9 20 30 0'",
    "start = 0.2, stop = 0.7",
];

pub fn random_preset(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut layers = vec![
        format!("name = 'wall', type = 'shape', {}{}", rng.choice(WALLS).unwrap(), some(&mut rng, COMMON)),
        "name = 'pop', type = 'particles', bursts = [{ count = 2 }], speed = 20, lifetime = 0.2, size = 4".into(),
        format!("name = 'l0', type = 'group'{}", some(&mut rng, GATHERING)),
    ];
    for index in 1..4 {
        let parent = if rng.bool() { format!(", parent = 'l{}'", index - 1) } else { String::new() };
        let own = match rng.u32(..6) {
            5 => format!("type = 'shape', {}", rng.choice(WALLS).unwrap()),
            0 => format!("type = 'trail'{}", some(&mut rng, TRAIL)),
            1 => format!(
                "type = 'sprite', texture = 'flame'{}",
                some(&mut rng, &["anchor = [0, 1]", "size = 0 | size = 40"])
            ),
            _ => format!(
                "type = 'particles', bursts = [{{ time = [0, 0.5], count = [0, 3] }}]{}",
                some(&mut rng, PARTICLES)
            ),
        };
        layers.push(format!("name = 'l{index}'{parent}, {own}{}", some(&mut rng, COMMON)));
    }
    layers.extend(rng.bool().then(|| "name = 'twin', like = 'l3', before = 'l1'".into()));
    layers.extend(
        rng.bool().then(|| format!("type = 'effect', preset = 'tests/data/part.toml', parent = 'l{}'", rng.u32(..4))),
    );
    let camera = some(&mut rng, &["position = { wiggle = 5 }", "angle = 20 | zoom = { keys = [[0, 0.5], [1, 3]] }"]);
    let canvas = format!(
        "size = [{}, {}], duration = 1, fps = 5, seed = {seed}{}",
        rng.u32(1..70),
        rng.u32(1..50),
        some(&mut rng, &["loop = true", "pixel_art = true | shutter = 0.1, shutter_samples = 3"])
    );
    let post = some(
        &mut rng,
        &[
            "{ type = 'bloom', radius = 0 } | { type = 'bloom', radius = 300 } | { type = 'outline', color = 'red' } \
             | { type = 'displace', map = { layer = 'wall' } }",
            "{ type = 'blur', radius = 2 } | { type = 'color', tint = 1.5, offset = 0.1 } | { type = 'palette', colors = ['red', 'white'] }",
        ],
    );
    preset(&canvas, &layers.iter().map(String::as_str).collect::<Vec<_>>())
        + &format!("camera = {{ {} }}\n", camera.trim_start_matches(','))
        + &format!("post = [{}]", post.trim_start_matches(','))
}
