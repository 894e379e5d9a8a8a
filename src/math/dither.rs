//! The pattern for ordered dithering.

const BAYER: [[u8; 8]; 8] = {
    let mut pattern = [[0; 8]; 8];
    let mut place = 0;
    while place < 64 {
        // The bits of y and of x ^ y, interleaved and reversed.
        let (y, mixed) = (place / 8, (place % 8) ^ (place / 8));
        let rank = (mixed & 1) << 5 | (y & 1) << 4 | (mixed & 2) << 2 | (y & 2) << 1 | (mixed & 4) >> 1 | (y & 4) >> 2;
        pattern[y][place % 8] = 4 * rank as u8 + 2;
        place += 1;
    }
    pattern
};

/// A threshold out of 256. Those of any 8 by 8 pixels are evenly spread, and so are the pixels below any level.
#[inline(always)]
pub fn bayer(x: usize, y: usize) -> u8 {
    BAYER[y % 8][x % 8]
}
