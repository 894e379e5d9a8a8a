//! The rasteriser against plain formulas, one pixel at a time.

use fastrand::Rng;
use fizgig::{Effect, Options};
use image::RgbaImage;

use crate::support::*;

type Color = [f64; 4];

const BACKGROUND: Color = [0.2, 0.4, 0.6, 1.0];

struct Sprite {
    centre: [f64; 2],
    size: [f64; 2],
    degrees: f64,
    color: Color,
    /// Tint and offset.
    grade: (f64, f64),
    blend: &'static str,
}

impl Sprite {
    fn random(rng: &mut Rng, [width, height]: [u32; 2], is_round: bool, least: f64) -> Self {
        let mut between = |low: f64, high: f64| ((low + rng.f64() * (high - low)) * 64.0).round() / 64.0;
        let far = if between(0.0, 1.0) < 0.1 { 40_000.0 } else { 0.0 };
        let size = between(least, 70.0);
        Self {
            centre: [between(-25.0, f64::from(width) + 25.0) + far, between(-25.0, f64::from(height) + 25.0)],
            size: [size, if is_round { size } else { between(least, 70.0) }],
            degrees: between(-100.0, 360.0).max(0.0),
            color: [between(0.0, 1.0), between(0.0, 1.0), between(0.0, 1.0), between(0.1, 1.0)],
            grade: if between(0.0, 1.0) < 0.3 { (between(-1.0, 2.0), between(-0.3, 0.6)) } else { (1.0, 0.0) },
            blend: ["normal", "add", "screen", "multiply", "subtract", "erase"][between(0.0, 5.9) as usize],
        }
    }

    fn layer(&self, texture: &str) -> String {
        let Self { centre, size: [width, height], degrees, color, grade: (tint, offset), blend } = self;
        format!(
            "type = 'particles', bursts = [{{ count = 1 }}], texture = '{texture}', position = {centre:?}, size = {width}, height = {height}, \
             rotation = {degrees}, color = {color:?}, tint = {tint}, offset = {offset}, blend = '{blend}'"
        )
    }

    fn over(&self, under: Color, pixel: [f64; 2], texture: &str, image: &RgbaImage) -> Color {
        let (sin, cos) = libm::sincos(self.degrees.to_radians());
        let (dx, dy) = (pixel[0] - self.centre[0], pixel[1] - self.centre[1]);
        let (x, y, [a, b]) = (dx * cos + dy * sin, dy * cos - dx * sin, self.size.map(|side| side / 2.0));
        let ramp = |depth: f64| (depth + 0.5).clamp(0.0, 1.0);
        let disc = |radius: f64| ramp(radius - 1.0 / (24.0 * a) - libm::hypot(x, y));
        let (in_box, falloff) =
            (ramp(a - x.abs()) * ramp(b - y.abs()), (1.0 - x * x / (a * a) - y * y / (b * b)).max(0.0));
        let (texel, coverage) = match texture {
            "glow" => ([falloff * falloff; 4], 1.0),
            "circle" => ([1.0; 4], disc(a)),
            "ring" => ([1.0; 4], disc(a) - disc(0.8 * a)),
            "square" => ([1.0; 4], in_box),
            _ => (bilinear(image, x / a, y / b), in_box),
        };
        let alpha = texel[3] * self.color[3] * coverage;
        let source = |c: usize| {
            (texel[c] / texel[3].max(1e-12) * self.color[c] * self.grade.0 + self.grade.1).clamp(0.0, 1.0) * alpha
        };
        let blended = |c: usize| match (self.blend, source(c), under[c]) {
            ("normal", s, d) => s + d * (1.0 - alpha),
            ("add", s, d) => d + s,
            ("screen", s, d) => s + d - s * d,
            ("subtract", s, d) => d - s,
            ("multiply", s, d) => d * (s + 1.0 - alpha),
            (_, _, d) => BACKGROUND[c] * alpha + d * (1.0 - alpha),
        };
        [blended(0), blended(1), blended(2), 1.0].map(|channel| channel.clamp(0.0, 1.0))
    }
}

/// Premultiplied, at a place from −1 to 1.
fn bilinear(image: &RgbaImage, x: f64, y: f64) -> Color {
    let (x, y) = ((x + 1.0) / 2.0 * f64::from(image.width()) - 0.5, (y + 1.0) / 2.0 * f64::from(image.height()) - 0.5);
    let mut sum = [0.0; 4];
    for (column, row) in
        [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(right, down)| (x.floor() + right, y.floor() + down))
    {
        let texel = image
            .get_pixel((column as u32).min(image.width() - 1), (row as u32).min(image.height() - 1))
            .0
            .map(|byte| f64::from(byte) / 255.0);
        let weight = (1.0 - (x - column).abs()) * (1.0 - (y - row).abs()) * texel[3];
        sum = [0, 1, 2, 3].map(|c| sum[c] + weight * if c == 3 { 1.0 } else { texel[c] });
    }
    sum
}

#[test]
fn each_kernel_agrees_with_its_formula() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(7));
    for texture in ["glow", "circle", "ring", "square", "white.png", "color.png"].repeat(6) {
        let is_image = texture.ends_with(".png");
        let mut texel = || {
            if texture == "white.png" {
                [255, 255, 255, rng.u8(..)]
            } else {
                [rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(..)]
            }
        };
        let image = RgbaImage::from_fn(9, 7, |_, _| texel().into());
        image.save(sandbox.path(if is_image { texture } else { "unused.png" })).unwrap();
        let size = [rng.u32(1..150), rng.u32(1..90)];
        let sprites: Vec<_> = (0..14)
            .map(|_| {
                Sprite::random(&mut rng, size, matches!(texture, "circle" | "ring"), if is_image { 9.0 } else { 3.0 })
            })
            .collect();

        let layers: Vec<_> = sprites.iter().map(|sprite| sprite.layer(texture)).collect();
        sandbox.write(
            "sprites.toml",
            preset(
                &format!("size = {size:?}, background = {BACKGROUND:?}"),
                &layers.iter().map(String::as_str).collect::<Vec<_>>(),
            ),
        );
        let frame = Effect::load(sandbox.path("sprites.toml"), &Options::default()).unwrap().frame(0).unwrap();
        for (x, y, pixel) in places(&frame) {
            let centre = [f64::from(x) + 0.5, f64::from(y) + 0.5];
            let expected = sprites
                .iter()
                .fold(BACKGROUND, |under, sprite| sprite.over(under, centre, texture, &image))
                .map(|channel| (channel * 255.0).round() as u8);
            assert!(
                most_apart(&pixel, &expected) <= 1 + u8::from(is_image),
                "{texture} at {x}, {y} of {size:?}: {pixel:?}, not {expected:?}"
            );
        }
    }
}

#[test]
fn a_straight_ribbon_agrees_with_its_formula_in_any_direction() {
    let mut rng = Rng::with_seed(11);
    for joint in ["smooth", "miter", "stretch", "edge", "snap"].repeat(5) {
        let (tail, head) =
            ([rng.f64() * 200.0 - 50.0, rng.f64() * 40.0 - 30.0], [rng.f64() * 200.0 - 50.0, rng.f64() * 40.0 + 50.0]);
        let (width, length) = (rng.f64() * 30.0 + 0.3, libm::hypot(head[0] - tail[0], head[1] - tail[1]));
        let layer = format!(
            "type = 'trail', position = {{ keys = [[0, {tail:?}], [1, {head:?}]] }}, lifetime = 1, segments = {}, joint = '{joint}', width = {width}, \
             color = ['red', 'blue'], opacity = 0.5",
            rng.u32(1..20)
        );
        for (x, y, pixel) in places(&at(1.0, "size = [101, 75]", &[&layer])) {
            let ((dx, dy), (ux, uy)) = (
                (f64::from(x) + 0.5 - tail[0], f64::from(y) + 0.5 - tail[1]),
                ((head[0] - tail[0]) / length, (head[1] - tail[1]) / length),
            );
            let overlap = |at: f64, low: f64, high: f64| ((at + 0.5).min(high) - (at - 0.5).max(low)).max(0.0);
            let (along, across) = (dx * ux + dy * uy, dy * ux - dx * uy);
            let (light, red) = (
                127.5 * overlap(along, 0.0, length) * overlap(across, -width / 2.0, width / 2.0),
                (along / length).clamp(0.0, 1.0),
            );
            let expected = [(light * red).round() as u8, 0, (light * (1.0 - red)).round() as u8, 255];
            assert!(most_apart(&pixel, &expected) <= 1, "{layer} at {x}, {y}: {pixel:?}, not {expected:?}");
        }
    }
}

#[test]
fn blend_factors_can_express_the_named_modes() {
    let with = |blend: &str| {
        at(
            0.0,
            "size = [40, 40], background = '#468'",
            &[&format!("type = 'sprite', texture = 'smoke', size = 35, tint = 'orange', blend = {blend}")],
        )
    };
    for (name, src, dst) in [
        ("normal", "one", "one-minus-src-alpha"),
        ("add", "one", "one"),
        ("screen", "one", "one-minus-src-color"),
        ("multiply", "dst-color", "one-minus-src-alpha"),
    ] {
        assert!(
            most_apart(
                with(&format!("'{name}'")).bytes(),
                with(&format!("{{ src = '{src}', dst = '{dst}' }}")).bytes()
            ) <= 1,
            "{name}"
        );
    }
}
