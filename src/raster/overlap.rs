//! Corners that blend once, and crossings that blend twice.

use fearless_simd::prelude::*;

use super::blend::Blender;
use super::fragments::{CHUNK, Chunk, Shaded};
use super::tile::{BLOCKS, Block, Tile};
use crate::math::simd::{LANES, channelwise, load, splat, vectorized};

/// A line has to turn more than half way round to cross itself.
const CROSSING: f32 = 0.505;

/// Holds a strip's pixels back, so that those which several of its quads cover blend once.
#[derive(Default)]
pub struct OverlapBuffer {
    /// For each block that is `used`: the source, the coverage and the turns made.
    held: Vec<(Block, [f32; LANES], [f32; LANES])>,
    is_used: Vec<bool>,
    used: Vec<u32>,
}

impl OverlapBuffer {
    /// Keeps the stronger of each pixel and the one held. Where the strip crosses itself, the one held is blended.
    pub fn add(
        &mut self,
        chunk: Chunk,
        shaded: &mut Shaded,
        turns: &[[f32; LANES]; CHUNK],
        blender: &Blender,
        tile: &mut Tile,
    ) {
        self.held.resize(BLOCKS, Default::default());
        self.is_used.resize(BLOCKS, false);
        let mut has_crossed = false;
        vectorized!(simd => for (slot, fragment) in chunk.iter() {
            let ((source, coverage, turned), zero) = (&mut self.held[fragment.block()], splat(simd, 0.0));
            if !std::mem::replace(&mut self.is_used[fragment.block()], true) {
                self.used.push(fragment.block() as u32);
                (*source, *coverage, *turned) = (shaded.sources[slot], shaded.coverage[slot], turns[slot]);
                shaded.set(slot, [zero; 4], zero);
                continue;
            }
            let (old, old_coverage, old_turns) = (source.load(simd), load(simd, coverage), load(simd, turned));
            let (new, new_coverage) = (shaded.sources[slot].load(simd), load(simd, &shaded.coverage[slot]));
            let new_turns = load(simd, &turns[slot]);
            let crosses = new_coverage.simd_gt(0.0) & (new_turns - old_turns).abs().simd_gt(CROSSING);
            let wins = crosses | (new_coverage.simd_gt(0.0) & new[3].simd_ge(old[3]));
            source.store(channelwise!(c => wins.select(new[c], old[c])));
            *coverage = wins.select(new_coverage, old_coverage).to_array();
            *turned = wins.select(new_turns, old_turns).to_array();
            shaded.set(slot, channelwise!(c => crosses.select(old[c], zero)), crosses.select(old_coverage, zero));
            has_crossed |= crosses.any_true();
        });
        if has_crossed {
            blender.blend(chunk, shaded, tile);
        }
    }

    /// Blends all that is held. `shaded` is working space, whose colours are still those of the strip.
    pub fn flush(&mut self, shaded: &mut Shaded, blender: &Blender, tile: &mut Tile) {
        for chunk in self.used.chunks(CHUNK).map(Chunk) {
            for (slot, fragment) in chunk.iter() {
                (shaded.sources[slot], shaded.coverage[slot], _) = self.held[fragment.block()];
                self.is_used[fragment.block()] = false;
            }
            blender.blend(chunk, shaded, tile);
        }
        self.used.clear();
    }
}
