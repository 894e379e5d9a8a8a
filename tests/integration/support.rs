//! What the tests share.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;

use fizgig::{Effect, Frame, Options};
use image::{AnimationDecoder, RgbaImage};

pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];

/// A preset from the keys of its canvas and of each layer, each as the inside of an inline table.
pub fn preset(canvas: &str, layers: &[&str]) -> String {
    let layers: Vec<_> = layers.iter().map(|keys| format!("{{ {keys} }}")).collect();
    format!("canvas = {{ {canvas} }}\nlayer = [{}]\n", layers.join(", "))
}

pub fn effect_with(preset: &str, options: &Options) -> Effect {
    Effect::from_toml(preset, options).unwrap_or_else(|error| panic!("{error}"))
}

pub fn effect(preset: &str) -> Effect {
    effect_with(preset, &Options::default())
}

/// The picture at `seconds`.
pub fn at(seconds: f64, canvas: &str, layers: &[&str]) -> Frame {
    let effect = effect(&preset(canvas, layers));
    effect.frame((seconds * effect.fps()).round() as u32).unwrap()
}

pub fn frames(effect: &Effect) -> Vec<Frame> {
    let mut all = Vec::new();
    let keep = |_, frame: &Frame| {
        all.push(frame.clone());
        Ok(())
    };
    effect.for_each_frame(keep).unwrap();
    all
}

/// Why a preset cannot be loaded or rendered.
pub fn refusal(preset: &str) -> String {
    let outcome =
        Effect::from_toml(preset, &Options::default()).and_then(|effect| effect.for_each_frame(|_, _| Ok(())));
    outcome.expect_err(preset).to_string()
}

pub fn places(frame: &Frame) -> impl Iterator<Item = (u32, u32, [u8; 4])> + '_ {
    (0..).zip(frame.pixels()).map(|(index, pixel)| (index % frame.size()[0], index / frame.size()[0], *pixel))
}

/// The sum of a channel, in whole pixels.
pub fn total(frame: &Frame, channel: usize) -> f64 {
    frame.pixels().iter().map(|pixel| f64::from(pixel[channel]) / 255.0).sum()
}

/// The centre of each patch of red light, from left to right.
pub fn spots(frame: &Frame) -> Vec<[f64; 2]> {
    let mut lit: std::collections::BTreeMap<_, _> =
        places(frame).filter(|(.., pixel)| pixel[0] > 0).map(|(x, y, pixel)| ((x, y), pixel[0])).collect();
    let mut spots = Vec::new();
    while let Some(first) = lit.pop_first() {
        let (mut open, mut sums) = (vec![first], [0.0; 3]);
        while let Some(((x, y), red)) = open.pop() {
            sums = [0, 1, 2].map(|i| sums[i] + f64::from(red) * [f64::from(x) + 0.5, f64::from(y) + 0.5, 1.0][i]);
            open.extend(
                [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))]
                    .iter()
                    .filter_map(|place| lit.remove_entry(place)),
            );
        }
        spots.push([sums[0] / sums[2], sums[1] / sums[2]]);
    }
    spots
}

/// The keys of one small particle that is born at time 0 and whose centre can be measured.
pub fn dot(keys: &str) -> String {
    let lifetime = if keys.contains("lifetime") { "" } else { "lifetime = 100," };
    let bursts = if keys.contains("bursts") { "" } else { "bursts = [{ count = 1 }]," };
    format!("type = 'particles', {bursts} texture = 'square', size = 2, {lifetime} {keys}")
}

#[track_caller]
pub fn assert_spots(frame: &Frame, expected: &[[f64; 2]], within: f64) {
    let found = spots(frame);
    let is_near = |a: &[f64; 2], b: &[f64; 2]| (a[0] - b[0]).abs() <= within && (a[1] - b[1]).abs() <= within;
    let all_found = expected.iter().all(|wanted| found.iter().any(|spot| is_near(spot, wanted)));
    assert!(all_found && found.len() == expected.len(), "expected {expected:?}, found {found:?}");
}

pub fn most_apart(a: &[u8], b: &[u8]) -> u8 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0)
}

pub fn over_black(frame: &Frame) -> Vec<u8> {
    let dim = |channel: u8, alpha: u8| (f64::from(channel) * f64::from(alpha) / 255.0).round() as u8;
    frame.pixels().iter().flat_map(|&[r, g, b, a]| [dim(r, a), dim(g, a), dim(b, a), 255]).collect()
}

/// Each frame of a GIF, APNG or WebP as the `image` crate shows it, with its milliseconds.
pub fn decode(bytes: &[u8]) -> Vec<(RgbaImage, f64)> {
    use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
    let frames = match image::guess_format(bytes).unwrap() {
        image::ImageFormat::Gif => GifDecoder::new(Cursor::new(bytes)).unwrap().into_frames(),
        image::ImageFormat::Png => PngDecoder::new(Cursor::new(bytes)).unwrap().apng().unwrap().into_frames(),
        _ => WebPDecoder::new(Cursor::new(bytes)).unwrap().into_frames(),
    };
    let timed = |frame: image::Frame| {
        let (numerator, denominator) = frame.delay().numer_denom_ms();
        let mut image = frame.into_buffer();
        image.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| pixel.0 = [0; 4]);
        (image, f64::from(numerator) / f64::from(denominator))
    };
    frames.map(|frame| timed(frame.unwrap())).collect()
}

/// An empty folder to run the program in.
pub struct Sandbox(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub bytes: Vec<u8>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> RgbaImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgba8()
    }

    /// Every file under `folder` but the records of what is up to date, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path(folder)).sort_by_file_name().into_iter();
        let files = entries.filter_entry(|entry| entry.file_name() != ".fizgig").flatten();
        let files = files
            .filter(|entry| !entry.file_type().is_dir() || entry.file_name().to_string_lossy().starts_with(".fizgig-"));
        files
            .map(|entry| entry.path().strip_prefix(self.path(folder)).unwrap().to_string_lossy().replace('\\', "/"))
            .collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        command_in(self.0.path(), arguments)
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Run {
        self.run(arguments).expect(0, "")
    }
}

/// The program, with `arguments` split as a shell would. `FIZGIG_RUNNER` names an emulator to run it in.
pub fn command_in(folder: &Path, arguments: &str) -> Command {
    let runner = std::env::var("FIZGIG_RUNNER").unwrap_or_default();
    let mut words = runner.split_whitespace().chain([env!("CARGO_BIN_EXE_fizgig")]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).args(shlex::split(arguments).unwrap()).current_dir(folder).env_remove("GITHUB_ACTIONS");
    command
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            out: text(&output.stdout),
            err: text(&output.stderr),
            bytes: output.stdout,
        }
    }

    /// Checks the exit code, and that one of the two streams says `words`.
    #[track_caller]
    pub fn expect(self, code: i32, words: &str) -> Self {
        let (out, err) = (self.out.chars().take(3000).collect::<String>(), &self.err);
        let says = |text: &str| text.contains(words) || text.replace(std::path::MAIN_SEPARATOR, "/").contains(words);
        assert!(
            self.code == code && (says(&self.out) || says(err)),
            "expected {code} and `{words}`, got {}:\n{out}\n{err}",
            self.code
        );
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

/// A small, quick effect. Another `seed` gives other pixels.
pub fn sparks(seed: u32) -> String {
    let layer = "type = 'particles', rate = 60, prewarm = 1, speed = [5, 25], size = 9, color = ['gold', 'red', 'transparent'], blend = 'add'";
    preset(&format!("size = [45, 33], frames = 10, fps = 10, seed = {seed}"), &[layer])
}

/// An effect that uses most of the simulator and the rasteriser. It loops if `canvas` says so.
pub fn everything(canvas: &str) -> String {
    let layers = [
        "type = 'shape', name = 'floor', position = [60, 82], rect = [90, 6], angle = 5, fill = { linear = [[-45, 0], [45, 0]], stops = ['teal', 'navy'] }",
        "type = 'trail', name = 'comet', position = { orbit = [60, 40], radius = 25, period = 1 }, width = { from = 9, to = 1 }, \
         color = ['white', 'blue'], cap = 'round', texture = 'fade-edges', blend = 'screen'",
        "type = 'particles', parent = 'comet', spacing = 9, lifetime = [0.4, 2.5], speed = 12, texture = ['smoke', 'star'], spin = 90, \
         turbulence = { strength = 25, size = 30, rate = 1 }, opacity = { from = 0.6, to = 0 }, cutoff = { from = 0, to = 0.5 }",
        "type = 'particles', name = 'drops', position = [60, 20], rate = 11, lifetime = [1, 2.5], speed = [10, 50], gravity = [0, 90], drag = [0, 1], \
         size = 4, texture = 'circle', color = { pick = ['orange', 'lime'] }, collide = { with = ['floor'], friction = 0.1 }, \
         trail = { lifetime = 0.3, width = 2, inherit_color = true }, on_death = 'pop', on_collide = 'pop'",
        "type = 'particles', name = 'pop', bursts = [{ count = [2, 5] }], lifetime = 0.4, speed = 30, size = 5, stretch = 0.1, inherit_color = true, blend = 'add'",
        "type = 'particles', parent = 'drops', space = 'local', chance = 0.5, rate = 5, speed = 9, size = 3, blend = 'subtract'",
    ];
    preset(&format!("size = [121, 93], duration = 1, {canvas}"), &layers) + "post = [{ type = 'bloom', radius = 14 }]"
}

/// [`everything`], with a group on top that uses most of the compositor.
pub fn composited(canvas: &str) -> String {
    let group = "{ type = 'group', name = 'toon', opacity = 0.9, mask = { map = { noise = 'cells', size = 30, rate = 1 }, cutoff = 0.1, edge = {} }, \
                 post = [{ type = 'displace', map = { noise = 'clouds', size = 14, scroll = [0, -20] }, amount = 2 }, \
                 { type = 'ramp', stops = [[0, 'transparent'], [0.3, 'red', 'step'], [0.7, 'gold', 'step']] }, { type = 'outline' }, { type = 'shadow' }] }";
    let heat =
        "{ type = 'particles', parent = 'toon', rate = 9, speed = 20, size = { from = 30, to = 0 }, blend = 'add' }";
    everything(canvas).replace("]\npost", &format!(", {group}, {heat}]\npost"))
}
