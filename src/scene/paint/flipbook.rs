//! Which cell of a texture shows when.

use crate::diagnostics::At;

/// A run of shaders: the cells of a flipbook, or the shapes of a built-in texture.
#[derive(Clone)]
pub struct Flipbook {
    pub first: usize,
    pub cells: usize,
    pub pace: Pace,
    pub looped: bool,
    pub random_start: bool,
}

#[derive(Clone)]
pub enum Pace {
    OverLife,
    /// Cells a second.
    Steady(At<f32>),
    /// The second at which each cell ends, as an animated file has it.
    Timed(At<Vec<f32>>),
}

impl Flipbook {
    /// The cell that has been reached from the cell `first`. It may lie beyond the last.
    #[inline]
    pub fn played(&self, first: usize, age: f32, life: f32) -> usize {
        // The nudge keeps a cell that starts exactly now from being lost to rounding.
        let whole = |cells: f32| (cells + 1e-3) as u32 as usize;
        match &self.pace {
            Pace::OverLife => first + whole(life * self.cells as f32),
            Pace::Steady(fps) => first + whole(age * fps.value),
            Pace::Timed(ends) => {
                let seconds = age + first.checked_sub(1).map_or(0.0, |before| ends[before]) + 1e-4;
                let seconds = if self.looped { seconds.rem_euclid(ends[ends.len() - 1]) } else { seconds };
                ends.partition_point(|&end| end <= seconds)
            }
        }
    }
}
