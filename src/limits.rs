//! Ceilings on the work that a preset can ask for. They count work, never time, so a preset that
//! renders on one machine renders on all.

pub const CANVAS_SIDE: u32 = 16_384;
pub const CANVAS_PIXELS: u64 = 8192 * 4608;
pub const FRAMES: u32 = 1_000_000;
pub const LAYERS: usize = 10_000;
pub const POST_STEPS: usize = 100;
pub const LIVE_PARTICLES: u64 = 5_000_000;
/// Steps of the simulation on the way to one frame: an hour of effect.
pub const STEPS: u64 = 432_000;
/// Particle positions computed step by step on the way to one frame.
pub const PARTICLE_STEPS: u64 = 2_000_000_000;
/// Repeats of one layer's bursts, in all its copies, whose range of time includes the same moment.
pub const BURSTS_TRIED: u64 = 10_000_000;
/// Memory for particles, the paths that their trails follow, and the births and sub-emitters that are due.
pub const PARTICLE_BYTES: u64 = 1 << 30;
/// Trails, sprites, shapes and text in one frame, with each copy that a particle carries counted.
pub const COPIES: u64 = 1_000_000;
pub const TRAIL_SEGMENTS: u32 = 4096;
/// Quads of all trails in one frame.
pub const TRAIL_QUADS: u64 = 4_000_000;
/// Pixels covered at one instant, counted once for each thing that covers them.
pub const PIXELS_DRAWN: u64 = 2_000_000_000;
/// The same for all the instants that motion blur averages, with the canvas.
pub const PIXELS_BLURRED: u64 = 20_000_000_000;
/// Texels of the paths whose stroke changes, which are painted anew, in one frame.
pub const PIXELS_PAINTED: u64 = 2 * 4096 * 4096;
pub const BLUR_RADIUS: f64 = 2000.0;
pub const TEXTURE_SIDE: u32 = 8192;
pub const FLIPBOOK_CELLS: u32 = 65_536;
/// Pixels in all the textures, areas and collision masks of one preset.
pub const TEXTURE_PIXELS: u64 = 8192 * 8192;
/// Pixels of one effect in a sprite sheet, or in a golden image.
pub const SHEET_PIXELS: u64 = 16_384 * 16_384;
/// Pixels of all the effects in an atlas, which are held in memory until it is packed.
pub const ATLAS_PIXELS: u64 = 2 * SHEET_PIXELS;
/// An image that is compared, as a file and once it is decoded.
pub const IMAGE_BYTES: u64 = 5 * SHEET_PIXELS;
/// In all the paths of one preset, once their curves are cut into lines.
pub const PATH_POINTS: usize = 5_000_000;
/// An image or a font.
pub const FILE_BYTES: u64 = 64 << 20;
/// A preset with all that it extends, or another engine's file. Parsed, it can take a hundred times as much.
pub const TEXT_BYTES: u64 = 8 << 20;
/// Depth of `extends`, of parents, of sub-emitters, of surfaces and of variables that name variables.
pub const NESTING: usize = 32;
/// Values in a preset once its variables are filled in.
pub const VALUES: usize = 2_000_000;
/// Each can become hundreds of straight pieces.
pub const EASES: usize = 50_000;
/// Layers that are drawn apart, or read as maps.
pub const SURFACES: usize = 1000;
/// Pixels that surfaces hold at one time, and that one picture takes with what lies beyond the canvas.
pub const SURFACE_PIXELS: u64 = 3 * CANVAS_PIXELS;
/// Pixels that layers' steps work on at one instant, counted once for each step and more for a wide outline.
pub const PIXELS_STEPPED: u64 = 1_000_000_000;
/// How far beyond the canvas steps can look, in pixels, through all the surfaces that lie within each other.
pub const STEP_REACH: u64 = 8192;
pub const OUTLINE_WIDTH: f64 = 256.0;
pub const VARIANTS: usize = 4096;
pub const EXPORTS: usize = 100;
/// A variant's name for one variable, or a suffix.
pub const NAME_PART_BYTES: usize = 100;
pub const CONTACT_CELLS: u32 = 400;
pub const OCTAVES: u32 = 8;
pub const PALETTE_COLORS: usize = 256;
