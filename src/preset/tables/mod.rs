//! The tables of a preset, and their keys.

mod area;
mod canvas;
mod export;
mod figure;
mod layer;
mod particles;
mod step;
mod trail;

pub use area::{Area, LineArea, RectArea, RingArea};
pub use canvas::{Camera, Canvas, ClipLength, FPS};
pub use export::{Export, parse_range, parse_size};
pub use figure::{Radius, Shape, Sprite, Text};
pub use layer::{Common, Inclusion, Kind, Layer, LayerType};
pub use particles::{Attractor, Burst, Collide, Particles, Space};
pub use step::{
    Bloom, Blur, Direction, Displace, Outline, Palette, PaletteColors, RampStep, Shadow, Step, StepType, Threshold,
};
pub use trail::{Trail, TrailSource};
