//! What one instant needs of each surface: its steps as they then are, and how far beyond the canvas it is seen.

use std::collections::HashMap;

use glam::{IVec2, Vec2};

use crate::draw::{Moment, Subject};
use crate::error::{Result, within_limit};
use crate::limits;
use crate::math::{PixelBox, Time};
use crate::post::{Op, grid, reach};
use crate::raster::{RUN_SIZE, TILE_SIZE};
use crate::scene::{Content, Pass, Scene};

/// One picture to draw.
pub struct Picture<'s> {
    /// Whose surface it is. The canvas has none.
    pub layer: Option<usize>,
    pub pass: &'s Pass,
    pub ops: Vec<Op<'s>>,
    /// Multiplies it after its steps.
    pub factor: [f32; 4],
    /// What is needed of it after its steps, and what has to be drawn for that.
    pub wanted: PixelBox,
    pub window: PixelBox,
}

/// The canvas's picture, with its steps as they are at `time`.
pub fn canvas(scene: &Scene, time: Time) -> Result<Picture<'_>> {
    let ops = Op::all(scene, None, &Moment::new(scene, time, Time::ZERO));
    let wanted = PixelBox::new(IVec2::ZERO, IVec2::from(scene.size.map(|side| side as i32)));
    let window = match ops.iter().rposition(Op::looks_beyond_canvas) {
        None => wanted,
        Some(last) => {
            let window = grown(wanted, reach(&ops[..=last]), scene, "the canvas")?;
            let window = PixelBox { high: window.aligned(RUN_SIZE).high, ..window.aligned(TILE_SIZE.max(grid(&ops))) };
            within_surface_pixels(window.area(), "the canvas's steps")?;
            within_steps(window.area() * ops.iter().map(Op::cost).max().unwrap_or(1))?;
            window
        }
    };
    Ok(Picture { layer: None, pass: &scene.passes.canvas, ops, factor: [1.0; 4], wanted, window })
}

/// The surfaces that `canvas` needs at `time`, each after its own inputs.
pub fn surfaces<'s>(scene: &'s Scene, canvas: &Picture, moment: &Moment) -> Result<Vec<Picture<'s>>> {
    let mut needs: HashMap<_, _> = canvas.pass.inputs.iter().map(|&input| (input, canvas.window)).collect();
    let mut pictures = Vec::new();
    for (index, pass) in scene.passes.surfaces.iter().rev() {
        let (layer, Some(&wanted)) = (&scene.layers[*index], needs.get(index)) else { continue };
        let subject = Subject::of_surface(scene, Some(layer), moment, Vec2::ZERO);
        let mut ops = Op::all(scene, Some(layer), moment);
        let mut factor = [1.0; 4];
        if let Content::Group { opacity } = &layer.content {
            let (grade, opacity) =
                (layer.grading.at(subject.seconds), opacity.at(subject.seconds).clamp(0.0, 1.0) as f32);
            factor = grade.as_factor().unwrap_or([1.0; 4]).map(|channel| channel * opacity);
            ops.extend(grade.as_factor().is_none().then_some(Op::Color(grade)));
        }
        let needed = grown(wanted, reach(&ops), scene, &layer.label)?;
        for &input in &pass.inputs {
            needs.entry(input).and_modify(|need| *need = need.union(needed)).or_insert(needed);
        }
        // All pictures share one grid of tiles.
        let window = PixelBox { low: needed.aligned(TILE_SIZE).low, ..needed };
        pictures.push(Picture { layer: Some(*index), pass, ops, factor, wanted, window });
    }
    pictures.reverse();
    Ok(pictures)
}

fn grown(area: PixelBox, reach: i32, scene: &Scene, whose: &str) -> Result<PixelBox> {
    let beyond = area.high.x - scene.size[0] as i32 + reach;
    within_limit(beyond as u64, limits::STEP_REACH, || {
        format!("with the steps of {whose}, the pixels looked at beyond the canvas")
    })?;
    Ok(area.grown(reach))
}

/// `whose` is the label of the surface that is being drawn.
pub fn within_surface_pixels(pixels: u64, whose: &str) -> Result<()> {
    within_limit(pixels, limits::SURFACE_PIXELS, || format!("with {whose}, the pixels that surfaces hold at once"))
}

pub fn within_steps(pixels: u64) -> Result<()> {
    within_limit(pixels, limits::PIXELS_STEPPED, || "the pixels that steps work on in one frame".into())
}
