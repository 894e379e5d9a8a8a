//! A layer's steps, run on one small patch of its surface after another.
//!
//! A patch goes through all the steps while it is in the cache, and where the surface is empty there is none. Each
//! is read with a margin as wide as the steps can reach, so that no seam shows.

use std::sync::Mutex;

use glam::IVec2;
use rayon::prelude::*;

use crate::math::PixelBox;
use crate::post;
use crate::post::{Context, Op, PlanePool, Planes};
use crate::raster::{RUN_SIZE, Surface, SurfaceTile, TILE_SIZE, TilePool};

/// The least that one patch yields. With its margin and the steps' own memory, it fits a core's cache.
const PATCH_SIZE: IVec2 = IVec2::new(256, 128);
/// A patch is at least this many times as wide as its margin, which bounds the work that is done twice.
const SIDE_IN_REACHES: i32 = 8;

/// The memory that steps reuse.
#[derive(Default)]
pub struct Pools {
    pub tiles: TilePool,
    /// One for each patch that is being worked on.
    planes: Mutex<Vec<PlanePool>>,
}

pub struct Patch {
    /// What is read and worked on.
    area: PixelBox,
    /// What is kept of that.
    kept: PixelBox,
}

/// The patches that give all that `ops` make of `surface` within `wanted`.
pub fn plan(ops: &[Op], surface: &Surface, wanted: PixelBox) -> Vec<Patch> {
    let (reach, fills) = (post::reach(ops), ops.iter().any(Op::fills_empty_pixels));
    let grid = RUN_SIZE.max(post::grid(ops));
    // Beyond this, a step neither finds nor leaves anything.
    let touched_in = |area: PixelBox| {
        if fills { Some(area.grown(reach)) } else { Some(surface.bounds_in(area.grown(reach))?.grown(reach)) }
    };
    let size =
        PixelBox::new(IVec2::ZERO, PATCH_SIZE.max(IVec2::splat(SIDE_IN_REACHES * reach))).aligned(TILE_SIZE).high;
    let all = touched_in(wanted).and_then(|touched| touched.intersection(wanted));
    let patches = all.into_iter().flat_map(|all| all.aligned(TILE_SIZE).cells(size)).filter_map(|cell| {
        let touched = touched_in(cell)?;
        let kept = touched.intersection(cell)?.intersection(wanted)?;
        Some(Patch { area: kept.grown(reach).intersection(touched)?.aligned(grid), kept: kept.aligned(RUN_SIZE) })
    });
    patches.collect()
}

impl Patch {
    pub fn pixels(&self) -> u64 {
        self.area.area()
    }

    /// What is kept of it, one box to a tile.
    fn parts(&self) -> impl Iterator<Item = PixelBox> + '_ {
        self.kept.aligned(TILE_SIZE).cells(TILE_SIZE).filter_map(|tile| tile.intersection(self.kept))
    }
}

/// A surface whose steps are put off until the canvas comes to each patch, which is then laid down from the cache.
pub struct Deferred<'s> {
    ops: Vec<Op<'s>>,
    pub drawn: Surface,
    /// Those still to do, from the bottom up.
    patches: Vec<Patch>,
}

impl<'s> Deferred<'s> {
    pub fn new(ops: Vec<Op<'s>>, drawn: Surface, mut patches: Vec<Patch>) -> Self {
        patches.sort_by_key(|patch| -patch.kept.low.y);
        Self { ops, drawn, patches }
    }

    /// Boxes, one to a tile, round what it may come to hold within `area`.
    pub fn boxes_in(&self, area: PixelBox) -> impl Iterator<Item = PixelBox> + '_ {
        self.patches.iter().flat_map(Patch::parts).filter_map(move |part| part.intersection(area))
    }

    /// The tiles that are still to make above row `bottom`, and perhaps more.
    pub fn run_above(&mut self, bottom: i32, context: &Context, pools: &Pools) -> Vec<SurfaceTile> {
        let due = self.patches.split_off(self.patches.partition_point(|patch| patch.kept.low.y >= bottom));
        run(&self.ops, &self.drawn, &due, context, pools)
    }
}

/// What `ops` make of `surface` in these `patches`.
pub fn run(ops: &[Op], surface: &Surface, patches: &[Patch], context: &Context, pools: &Pools) -> Vec<SurfaceTile> {
    let idle_pools = || pools.planes.lock().expect("taking or giving a pool does not panic");
    let tiles = patches.par_iter().flat_map_iter(|patch @ &Patch { area, kept }| {
        let mut pool = idle_pools().pop().unwrap_or_default();
        let mut picture = Planes::of_surface(surface, area, Op::channels_for(ops), &mut pool);
        let area = post::apply(ops, (&mut picture, area), kept, context, &mut pool);
        let tiles: Vec<_> = patch.parts().filter_map(|part| picture.tile(area, part, &pools.tiles)).collect();
        pool.give(picture);
        idle_pools().push(pool);
        tiles
    });
    tiles.collect()
}
