//! How far each pixel is from the nearest of a set, exactly and in linear time (Felzenszwalb and Huttenlocher).

/// Stands for no such pixel. Squared, it is still far from overflow.
const FAR: f32 = 1e6;

/// For each pixel of an image `width` wide: the distance between its centre and that of the nearest that `is_set`.
pub fn distances(is_set: &[bool], width: usize) -> Vec<f32> {
    // Within each column first.
    let mut distances: Vec<_> = is_set.iter().map(|&is_set| if is_set { 0.0 } else { FAR }).collect();
    for below in width..distances.len() {
        distances[below] = distances[below].min(distances[below - width] + 1.0);
    }
    for above in (0..distances.len() - width).rev() {
        distances[above] = distances[above].min(distances[above + width] + 1.0);
    }
    let mut envelope = Vec::new();
    distances.chunks_mut(width).for_each(|row| spread_along(row, &mut envelope));
    distances
}

/// The squared distance from the nearest pixel of one column, over a row.
#[derive(Clone, Copy)]
struct Parabola {
    column: f32,
    lowest: f32,
    /// Where it comes to be the lowest of all.
    from: f32,
}

fn spread_along(row: &mut [f32], envelope: &mut Vec<Parabola>) {
    envelope.clear();
    for (column, distance) in row.iter().enumerate().filter(|(_, distance)| **distance < FAR) {
        let mut new = Parabola { column: column as f32, lowest: distance * distance, from: f32::MIN };
        while let Some(last) = envelope.last() {
            new.from = ((new.lowest - last.lowest) / (new.column - last.column) + new.column + last.column) / 2.0;
            if new.from > last.from {
                break;
            }
            envelope.pop();
        }
        envelope.push(new);
    }
    let mut rest = &envelope[..];
    for (x, distance) in row.iter_mut().enumerate() {
        while rest.get(1).is_some_and(|next| next.from <= x as f32) {
            rest = &rest[1..];
        }
        if let Some(Parabola { column, lowest, .. }) = rest.first() {
            *distance = ((x as f32 - column) * (x as f32 - column) + lowest).sqrt();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_trying_every_pixel() {
        let mut rng = fastrand::Rng::with_seed(1);
        let is_set: Vec<_> = (0..23 * 17).map(|_| rng.u8(..30) == 0).collect();
        let place = |index: usize| glam::Vec2::new((index % 23) as f32, (index / 23) as f32);
        for (index, distance) in distances(&is_set, 23).into_iter().enumerate() {
            let set = (0..is_set.len()).filter(|&other| is_set[other]);
            assert_eq!(distance, set.map(|other| place(other).distance(place(index))).fold(FAR, f32::min));
        }
    }
}
