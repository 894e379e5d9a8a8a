//! The second stage: names, defaults, curves and textures, checked and resolved once. Later stages trust it.

mod animation;
mod clips;
mod compositing;
mod context;
mod emitter;
mod figure;
mod hierarchy;
mod layer;
mod mileage;
mod outline;
mod paint;
mod passes;
mod path;
mod text;
mod trail;
mod warnings;

pub use animation::{Ordinal, ParticleValue, Viewpoint};
pub use clips::{Clips, Cue};
pub use compositing::{ColorRamp, Cutoff, Direction, Map, Mask, Palette, Step};
pub use emitter::{Appearance, Birth, Collide, Emitter, Forces, Lifespan, Schedule};
pub use figure::{Art, Collider, CollisionMask, Contact, Extent, Figure, Patch};
pub use hierarchy::{Host, Placement, PlaneOwner};
pub use layer::{Content, Layer};
pub use mileage::Mileage;
pub use outline::{Branch, Focus, Probe, places_of_maps};
pub use paint::{Paint, PaintedShape, Shader, Texture, WINDOW};
pub use passes::{Item, Pass};
pub use path::PathMeasure;
pub use trail::{Jitter, Trail};
pub use warnings::idle_keys;

use crate::diagnostics::Problems;
use crate::error::{Error, Result};
use crate::limits;
use crate::math::{Grid, Time};
use crate::preset::{Canvas, Document, Preset};
use animation::{Camera, Motion};
use compositing::MapContext;
use context::{Assets, CanvasContext};
use hierarchy::Hierarchy;
use paint::{Seeds, TextureLoader};
use passes::Passes;
use path::PathLoader;

const STEPS_PER_SECOND: i64 = 120;
/// In texels, for all of a preset's textures together.
const LARGE_TEXTURES: u64 = 1024 * 1024;

pub struct Scene {
    /// The size that is drawn, in pixels.
    pub size: [u32; 2],
    /// Pixels drawn per canvas unit.
    pub scale: f32,
    /// Pixel art is drawn at scale 1, and then each pixel becomes a square of this side.
    pub enlargement: u32,
    pub pixel_art: bool,
    /// The effect is meant to run off the canvas.
    pub bleeds: bool,
    pub camera: Option<Camera>,
    pub background: Option<Paint>,
    backdrop: Paint,
    /// A copy of them for every width and height would take too much memory.
    pub has_large_textures: bool,
    pub duration: f64,
    pub fps: f64,
    /// The duration, if the effect loops.
    pub period: Option<Time>,
    pub clips: Clips,
    /// In the pixels of a finished frame, if it is not the centre.
    pub anchor: Option<[i32; 2]>,
    /// How long before a frame's time each of the instants is that it averages, earliest first.
    pub shutter: Vec<Time>,
    /// In drawing order.
    pub layers: Vec<Layer>,
    /// Of the preset's layers.
    pub layer_names: Vec<String>,
    pub branches: Vec<Branch>,
    pub probe: Option<Probe>,
    /// The particle layers, each after those that carry or trigger it.
    pub emitters: Vec<usize>,
    pub steps: Grid,
    pub post: Vec<Step>,
    pub passes: Passes,
}

impl Scene {
    /// Without `has_clips`, a loop goes on for ever.
    pub fn resolve(preset: &Preset, document: &mut Document, scale: f64, has_clips: bool) -> Result<Self> {
        let canvas = &preset.canvas;
        let duration = duration(canvas, document);
        let period = canvas.r#loop.then(|| Time::from_seconds(duration));
        if !(scale.is_finite() && scale > 0.0) {
            return Err(Error::Usage(format!("the scale must be above 0, not {scale}")));
        }
        let scale = (scale * canvas.scale * 1e9).round() / 1e9;
        let size = scaled_size(canvas, scale, document)?;
        let anchor = canvas
            .anchor
            .map(|anchor| anchor.to_array().map(|at| (f64::from(at) * scale).round().clamp(-1e8, 1e8) as i32));
        let (scale, enlargement) = if canvas.pixel_art { (1.0, scale as u32) } else { (scale as f32, 1) };

        let textures = TextureLoader::new(&mut document.files, &document.sources);
        let (mut assets, problems) = (Assets { textures, paths: PathLoader::default() }, Problems::default());
        let own = &preset.scopes[0];
        let camera = preset.camera.as_ref().map(|camera| Camera {
            position: Motion::new(
                camera.position.as_ref(),
                (own.center, period),
                camera.span,
                &mut assets.paths,
                &problems,
            ),
            angle: camera.angle.clone(),
            zoom: camera.zoom.clone(),
            center: own.center,
            snaps: canvas.pixel_art,
        });
        let zoom = camera.as_ref().map_or(1.0, Camera::largest_zoom);
        let hierarchy = &Hierarchy::new(&preset.layers, &preset.scopes, &problems);
        let clips = Some(Clips::new(canvas, period, hierarchy, &problems)).filter(|_| has_clips).unwrap_or_default();
        let context = CanvasContext { scale, zoom, pixel_art: canvas.pixel_art, period, duration, clips };
        let (layers, emitters) = layer::layers(hierarchy, context, &mut assets, &problems);
        let seeds = Seeds { canvas: canvas.seed, layer: own.id("canvas") };
        let post = Step::all(
            &preset.post,
            MapContext { hierarchy, scope: 0, seeds, problems: &problems },
            &mut assets.textures,
        );
        let passes = Passes::new(&layers, &post, hierarchy, &problems);
        let has_large_textures = assets.textures.pixels() > LARGE_TEXTURES;
        document.problems.extend(problems.into_vec());
        document.verdict()?;

        let samples = if canvas.shutter > 0.0 { canvas.shutter_samples } else { 1 };
        let earlier = |sample| Time::from_seconds(canvas.shutter * f64::from(sample) / f64::from(samples));
        Ok(Self {
            size: size.map(|side| side / enlargement),
            scale,
            enlargement,
            pixel_art: canvas.pixel_art,
            bleeds: canvas.bleed,
            camera,
            background: canvas.background.as_ref().map(|paint| Paint::new(paint, seeds)),
            backdrop: Paint::new(&canvas.backdrop, seeds),
            has_large_textures,
            duration,
            fps: canvas.fps,
            period,
            clips,
            anchor,
            shutter: (0..samples).rev().map(earlier).collect(),
            branches: outline::branches(hierarchy, &layers),
            probe: None,
            layers,
            layer_names: preset.layers.iter().filter(|layer| layer.scope == 0).map(|layer| layer.title()).collect(),
            emitters,
            steps: Grid::fitted(Time::SECOND, STEPS_PER_SECOND, period),
            post,
            passes,
        })
    }

    /// Leaves out the preset's layer at `place`.
    pub fn hide(&mut self, place: usize) {
        self.branches.get(place).inspect(|branch| outline::hide(&mut self.layers, branch.slot));
    }

    /// Whether the layer at `index` is left out of the surface of the layer `owner`, or with none, of the canvas.
    pub fn is_hidden(&self, index: usize, owner: Option<usize>) -> bool {
        let mut within = outline::with_groups(&self.layers, index).take_while(|&slot| Some(slot) != owner);
        within.any(|slot| self.layers[slot].is_hidden)
    }

    /// Shows only a part of the preset's layer at `place`, or with none, of the canvas. If it has no such part,
    /// nothing changes.
    pub fn focus(&mut self, place: Option<usize>, focus: Focus) {
        let slot = place.map(|place| self.branches[place].slot);
        let mask = match (focus, slot) {
            (Focus::Solo, Some(slot)) => return outline::solo(&mut self.layers, slot),
            (Focus::Alone, Some(slot)) => return self.replace_canvas(|layers| outline::alone(layers, slot)),
            (Focus::Mask, Some(slot)) => self.layers[slot].mask.clone(),
            (Focus::Map(step), _) => {
                let steps = slot.map_or(&mut self.post, |slot| &mut self.layers[slot].steps);
                let step = places_of_maps(steps).contains(&step).then(|| steps.remove(step));
                step.and_then(Step::into_map).map(|map| Mask::plain(map).into())
            }
            (_, None) => None,
        };
        let Some(mask) = mask else { return };
        self.replace_canvas(|layers| Pass::of_canvas(Vec::new(), [&mask.map].into_iter(), layers));
        (self.probe, self.background) = (Some(Probe { layer: slot, mask }), Some(Paint::Flat([0.0, 0.0, 0.0, 1.0])));
    }

    fn replace_canvas(&mut self, pass: impl FnOnce(&mut [Layer]) -> Pass) {
        (self.passes.canvas, self.post) = (pass(&mut self.layers), Vec::new());
    }

    /// What goes beneath the finished picture of a preview. A background leaves no use for it.
    pub fn backdrop(&self) -> Option<&Paint> {
        self.background.is_none().then_some(&self.backdrop)
    }

    /// The first instant that anything shows in the frame at `time`.
    pub fn earliest_shown(&self, time: Time) -> Time {
        self.layers.iter().map(|layer| layer.holds.shown(time)).fold(time, Time::min) - self.shutter[0]
    }

    /// The particle layer at `index`.
    pub fn emitter(&self, index: usize) -> &Emitter {
        self.layers[index].emitter().expect("only particle layers are looked up as emitters")
    }
}

fn duration(canvas: &Canvas, document: &mut Document) -> f64 {
    match (&canvas.duration, &canvas.frames) {
        (Some(_), Some(frames)) => document.problems.push(frames.span.problem("use `frames` or `duration`, not both")),
        (Some(duration), None) if duration.value * canvas.fps > limits::FRAMES.into() => {
            document
                .problems
                .push(duration.span.problem(format!("this is more than the limit of {} frames", limits::FRAMES)));
        }
        _ => {}
    }
    canvas.seconds()
}

fn scaled_size(canvas: &Canvas, scale: f64, document: &mut Document) -> Result<[u32; 2]> {
    if canvas.pixel_art && (scale.fract() != 0.0 || scale < 1.0) {
        return Err(Error::Usage(format!(
            "pixel art needs a whole-number scale to keep its pixels square, not {scale}"
        )));
    }
    let [width, height] = canvas.size.map(|side| (f64::from(side) * scale).round().max(1.0) as u32);
    if width.max(height) > limits::CANVAS_SIDE || u64::from(width) * u64::from(height) > limits::CANVAS_PIXELS {
        let message = format!(
            "a canvas of {width}x{height} passes the limit of {} pixels a side or {} in all",
            limits::CANVAS_SIDE,
            limits::CANVAS_PIXELS
        );
        document.problems.push(canvas.size.span.problem(message));
        document.verdict()?;
    }
    Ok([width, height])
}
