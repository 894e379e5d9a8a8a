//! Corners that blend once, and crossings that blend twice.

use fearless_simd::prelude::*;

use super::mixer::Mixer;
use super::tile::{BLOCKS, Block, Tile};
use crate::math::simd::{Colors, LANES, Lanes, channelwise, load, set_bits, splat};

/// Pixels of a strip that are not yet blended.
pub struct Pending<S: Simd> {
    pub source: Colors<S>,
    pub coverage: Lanes<S>,
    pub turned: Lanes<S>,
}

/// Holds a strip's pixels back, so that those which several of its quads cover blend once.
#[derive(Default)]
pub struct Merger {
    /// For each block: the source, coverage and turns.
    held: Vec<(Block, [f32; LANES], [f32; LANES])>,
    /// A bit for each block that holds something.
    used: [u64; BLOCKS.div_ceil(64)],
}

impl Merger {
    /// A line has to turn more than half way round to cross itself.
    const CROSSING: f32 = 0.505;

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, mut new: Pending<S>, mixer: &Mixer, tile: &mut Tile, block: usize) {
        let (simd, bit) = (new.coverage.simd, 1 << (block % 64));
        self.held.resize(BLOCKS, Default::default());
        let (source, coverage, turned) = &mut self.held[block];
        if self.used[block / 64] & bit != 0 {
            let old = Pending { source: source.load(simd), coverage: load(simd, coverage), turned: load(simd, turned) };
            let (covers, zero) = (new.coverage.simd_gt(0.0), splat(simd, 0.0));
            let crosses = covers & (new.turned - old.turned).abs().simd_gt(Self::CROSSING);
            if crosses.any_true() {
                mixer.blend(
                    channelwise!(c => crosses.select(old.source[c], zero)),
                    crosses.select(old.coverage, zero),
                    tile,
                    block,
                );
            }
            let wins = crosses | (covers & new.source[3].simd_ge(old.source[3]));
            new.source = channelwise!(c => wins.select(new.source[c], old.source[c]));
            (new.coverage, new.turned) = (wins.select(new.coverage, old.coverage), wins.select(new.turned, old.turned));
        }
        source.store(new.source);
        (*coverage, *turned) = (new.coverage.to_array(), new.turned.to_array());
        self.used[block / 64] |= bit;
    }

    #[inline(always)]
    pub fn flush<S: Simd>(&mut self, simd: S, mixer: &Mixer, tile: &mut Tile) {
        for (word, used) in self.used.iter_mut().enumerate() {
            for bit in set_bits(std::mem::take(used)) {
                let (source, coverage, _) = &self.held[word * 64 + bit];
                mixer.blend(source.load(simd), load(simd, coverage), tile, word * 64 + bit);
            }
        }
    }
}
