//! Premultiplied 8-bit images.

use glam::Vec2;
use image::RgbaImage;

use crate::math::color::LUMA;

#[derive(Clone)]
pub struct Bitmap {
    pub width: u32,
    pub height: u32,
    /// Row by row.
    pub texels: Vec<[u8; 4]>,
}

pub fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

impl Bitmap {
    pub fn white([width, height]: [u32; 2], alpha: impl IntoIterator<Item = u8>) -> Self {
        Self { width, height, texels: alpha.into_iter().map(|alpha| [alpha; 4]).collect() }
    }

    pub fn premultiplied(image: &RgbaImage) -> Self {
        let premultiply = |[r, g, b, a]: [u8; 4]| {
            [r, g, b, 255].map(|channel| ((u32::from(channel) * u32::from(a) + 127) / 255) as u8)
        };
        Self {
            width: image.width(),
            height: image.height(),
            texels: image.pixels().map(|pixel| premultiply(pixel.0)).collect(),
        }
    }

    pub fn is_opaque(&self) -> bool {
        self.texels.iter().all(|texel| texel[3] == 255)
    }

    /// White, with its brightness over black as alpha.
    pub fn brightness_as_alpha(&self) -> Self {
        let luma = |&[r, g, b, _]: &[u8; 4]| (0..3).map(|c| f32::from([r, g, b][c]) * LUMA[c]).sum::<f32>() / 255.0;
        Self::white([self.width, self.height], self.texels.iter().map(luma).map(to_byte))
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// Transparent outside the image.
    pub fn get(&self, x: i64, y: i64) -> [u8; 4] {
        let inside = (0..i64::from(self.width)).contains(&x) && (0..i64::from(self.height)).contains(&y);
        if inside { self.texels[(y * i64::from(self.width) + x) as usize] } else { [0; 4] }
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, [u8; 4]> {
        self.texels.chunks_exact(self.width as usize)
    }

    pub fn crop(&self, [left, top]: [u32; 2], [width, height]: [u32; 2]) -> Self {
        let rows = self.rows().skip(top as usize).take(height as usize);
        Self { width, height, texels: rows.flat_map(|row| &row[left as usize..][..width as usize]).copied().collect() }
    }

    /// Each new texel is the mean of the area that it covers.
    pub fn shrink(&self, width: u32, height: u32) -> Self {
        let columns = overlaps(self.width, width);
        let mut sums = vec![[0.0f32; 4]; self.width as usize];
        let mut texels = Vec::with_capacity(width as usize * height as usize);
        for (first_row, weights) in overlaps(self.height, height) {
            sums.fill([0.0; 4]);
            for (row, weight) in self.rows().skip(first_row).zip(weights) {
                for (sum, texel) in sums.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
                    *sum += f32::from(*texel) * weight;
                }
            }
            texels.extend(columns.iter().map(|(first, weights)| {
                let add = |total: [f32; 4], (sum, weight): (&[f32; 4], &f32)| {
                    std::array::from_fn(|c| total[c] + sum[c] * weight)
                };
                sums[*first..].iter().zip(weights).fold([0.5; 4], add).map(|channel| channel as u8)
            }));
        }
        Self { width, height, texels }
    }
}

/// For each of `new` texels: the first of the `old` ones that it overlaps, and the weight of each.
fn overlaps(old: u32, new: u32) -> Vec<(usize, Vec<f32>)> {
    let overlap = |index: u32| {
        let (start, end) = (index * old, (index + 1) * old);
        let weight = |texel: u32| (end.min((texel + 1) * new) - start.max(texel * new)) as f32 / old as f32;
        ((start / new) as usize, (start / new..end.div_ceil(new)).map(weight).collect())
    };
    (0..new).map(overlap).collect()
}
