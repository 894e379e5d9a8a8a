//! A tint and an offset over time.

use crate::math::Keys;
use crate::math::color::Grade;
use crate::preset;

#[derive(Clone)]
pub struct Grading {
    tint: Keys<[f32; 4]>,
    offset: Keys<[f32; 4]>,
}

impl Grading {
    pub fn new(grading: &preset::Grading) -> Self {
        Self { tint: grading.tint.map(|tint| tint.0), offset: grading.offset.map(|offset| offset.0) }
    }

    pub fn at(&self, seconds: f64) -> Grade {
        Grade { tint: self.tint.at(seconds), offset: self.offset.at(seconds) }
    }

    pub fn changes_alpha(&self) -> bool {
        self.tint.values().any(|tint| tint[3] != 1.0) || self.offset.values().any(|offset| offset[3] != 0.0)
    }
}
