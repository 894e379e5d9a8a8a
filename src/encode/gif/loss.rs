//! What each quality gives up for a smaller file. Errors are squared distances between colours.

use super::palette::Palette;

/// Lagging by more shows as streaks.
const MOST_LAG: i32 = 60;

#[derive(Clone, Copy)]
pub struct Loss {
    /// The error that it is worth to save one code.
    pub per_code: u32,
    /// The mean error by which a few pixels in a row may lag behind, to save rewriting them.
    pub lag: i32,
    /// How fully pixels are dithered that have to keep their colour, out of 32.
    dither: i32,
}

impl Loss {
    /// What the `palette` gives up by itself counts against the same allowance. An exact one gives up nothing.
    pub fn new(quality: u8, palette: &Palette) -> Self {
        let given_up = if palette.is_exact { 0 } else { 100 - i32::from(quality) };
        let allowance = given_up * given_up / 25;
        let (lag, spent) = (allowance.min(MOST_LAG), palette.mean_error as i32);
        let counted = spent.min(allowance * 5 / 4);
        Self {
            per_code: ((4 * given_up + 12 * allowance) * (allowance + 1) / (allowance + 1 + counted)) as u32,
            lag: (lag - spent).max(lag / 5),
            dither: (32 - given_up).max(0),
        }
    }

    /// The share from which a pixel takes its second colour, where a full dither's would be `pattern`.
    pub fn dither_threshold(self, pattern: u8) -> u8 {
        (128 + (i32::from(pattern) - 128) * self.dither / 32) as u8
    }
}
