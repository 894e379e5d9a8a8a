//! Rectangles of whole pixels that may reach beyond the canvas.

use glam::IVec2;

/// From `low` up to but not including `high`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PixelBox {
    pub low: IVec2,
    pub high: IVec2,
}

impl PixelBox {
    pub fn new(low: IVec2, size: IVec2) -> Self {
        Self { low, high: low + size }
    }

    pub fn size(self) -> IVec2 {
        self.high - self.low
    }

    pub fn area(self) -> u64 {
        self.size().x as u64 * self.size().y as u64
    }

    pub fn grown(self, margin: i32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn moved(self, by: IVec2) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        Some(Self { low: self.low.max(other.low), high: self.high.min(other.high) })
            .filter(|both| both.size().min_element() > 0)
    }

    /// Grown to multiples of `grid`.
    pub fn aligned(self, grid: IVec2) -> Self {
        Self { low: self.low.div_euclid(grid) * grid, high: (self.high + grid - 1).div_euclid(grid) * grid }
    }

    /// Boxes of this `size` that cover it, row by row from its corner.
    pub fn cells(self, size: IVec2) -> impl Iterator<Item = Self> {
        let along = move |axis: usize| (self.low[axis]..self.high[axis]).step_by(size[axis] as usize);
        along(1).flat_map(move |y| along(0).map(move |x| Self::new(IVec2::new(x, y), size)))
    }
}
