//! A colour as people write it.

use crate::math::Mix;

/// sRGB and straight alpha, each in 0..1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f32; 4]);

impl Color {
    pub const WHITE: Self = Self([1.0; 4]);
    pub const BLACK: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// Reads any CSS colour.
    pub fn from_css(text: &str) -> Option<Self> {
        let parsed = color::parse_color(&text.trim().to_ascii_lowercase()).ok()?.to_alpha_color::<color::Srgb>();
        Some(Self(parsed.components.map(|channel| if channel.is_nan() { 0.0 } else { channel.clamp(0.0, 1.0) })))
    }

    pub fn premultiplied(self) -> [f32; 4] {
        let [r, g, b, a] = self.0;
        [r * a, g * a, b * a, a]
    }
}

impl Mix for Color {
    fn mix(self, other: Self, amount: f64) -> Self {
        Self(self.0.mix(other.0, amount))
    }
}

/// A straight-alpha pixel over an opaque colour.
pub fn over([r, g, b, alpha]: [u8; 4], under: [u8; 3]) -> [u8; 4] {
    let mix = |top: u8, under: u8| {
        ((u32::from(top) * u32::from(alpha) + u32::from(under) * u32::from(255 - alpha) + 127) / 255) as u8
    };
    [mix(r, under[0]), mix(g, under[1]), mix(b, under[2]), 255]
}
