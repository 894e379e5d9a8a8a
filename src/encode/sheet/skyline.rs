//! Packing rectangles into a strip that is as short as it can be.

/// A level stretch of the outline of what has been placed.
#[derive(Clone, Copy)]
struct Ledge {
    x: u32,
    y: u32,
}

/// The top left corner of each of `sizes` in a strip of this `width`, which must hold the widest.
///
/// The tallest go first, each to the place where its top is highest.
pub fn pack(sizes: &[[u32; 2]], width: u32) -> Vec<[u32; 2]> {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse([sizes[index][1], sizes[index][0]]));
    let (mut ledges, mut corners) = (vec![Ledge { x: 0, y: 0 }], vec![[0; 2]; sizes.len()]);
    for index in order {
        let [wide, high] = sizes[index];
        let (first, y) = best_place(&ledges, wide, width);
        let (x, end) = (ledges[first].x, ledges[first].x + wide);
        let last = first + ledges[first..].partition_point(|ledge| ledge.x <= end) - 1;
        let rest = (end < width).then_some(Ledge { x: end, y: ledges[last].y });
        ledges.splice(first..=last, [Ledge { x, y: y + high }].into_iter().chain(rest));
        ledges.dedup_by_key(|ledge| ledge.y);
        corners[index] = [x, y];
    }
    corners
}

/// The ledge at whose start something so `wide` lies highest, and how high that is.
fn best_place(ledges: &[Ledge], wide: u32, width: u32) -> (usize, u32) {
    let mut best = (0, u32::MAX);
    for (first, start) in ledges.iter().enumerate().take_while(|(_, start)| start.x + wide <= width) {
        let mut beneath = ledges[first..].iter().take_while(|ledge| ledge.x < start.x + wide);
        if let Some(y) = beneath.try_fold(0, |y, ledge| (ledge.y < best.1).then_some(ledge.y.max(y))) {
            best = (first, y);
        }
    }
    best
}
