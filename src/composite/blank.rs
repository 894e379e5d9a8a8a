//! Noticing that a render shows nothing, and guessing why.

use std::sync::atomic::{AtomicU8, Ordering};

use crate::draw::{DrawList, Items};
use crate::raster::Bins;
use crate::scene::{Content, Scene};

/// How near anything came to showing, from the furthest.
#[derive(Clone, Copy)]
enum Reached {
    Nothing,
    Birth,
    Size,
    Canvas,
    Opacity,
    Picture,
}

const REASONS: [&str; Reached::Picture as usize] = [
    "nothing is born or present in that time; see `delay`, `start`, `rate`, `bursts`, `lifetime` and `visible`",
    "all that there is has no size, or is a trail that does not move",
    "all that there is lies off the canvas; see `position`, which under a `parent` is measured from that",
    "all that there is is transparent; see `color`, `opacity` and `tint`",
    "what is drawn does not change what is behind it; see `color`, `texture`, `blend`, `mask` and the post steps",
];

/// The nearest that any frame so far came to showing something.
#[derive(Default)]
pub struct Visibility(AtomicU8);

impl Visibility {
    pub fn has_shown(&self) -> bool {
        self.0.load(Ordering::Relaxed) == Reached::Picture as u8
    }

    pub fn note_shown(&self) {
        self.0.store(Reached::Picture as u8, Ordering::Relaxed);
    }

    pub fn note_drawn(&self, list: &DrawList, bins: &Bins) {
        let is_drawn = |batch: u32| matches!(list.batches[batch as usize].items, Items::Sprites);
        let mut sprites =
            bins.bands.iter().flat_map(|band| &band.sprites).filter(|sprite| is_drawn(sprite.batch)).peekable();
        let mut quads = bins.bands.iter().flat_map(|band| &band.quads).peekable();
        let is_on_canvas = sprites.peek().is_some() || quads.peek().is_some();
        let is_visible = |batch: u32| {
            matches!(&list.batches[batch as usize].items,
                Items::Strips(_, ribbon) if ribbon.color[3] > 0.0 && !ribbon.gradient.is_always(3, 0.0))
        };
        let reached = match is_on_canvas {
            true if sprites.any(|sprite| sprite.item.color[3] > 0.0) => Reached::Opacity,
            true if quads.any(|quad| is_visible(quad.batch)) => Reached::Opacity,
            true => Reached::Canvas,
            false if list.has_sprites || !list.strips.is_empty() => Reached::Size,
            false if list.particles > 0 || list.has_copies => Reached::Birth,
            false => Reached::Nothing,
        };
        self.0.fetch_max(reached as u8, Ordering::Relaxed);
    }

    /// What to tell the user, if nothing has shown.
    pub fn note(&self, scene: &Scene) -> Option<String> {
        let reason = REASONS.get(usize::from(self.0.load(Ordering::Relaxed)))?;
        let has_content =
            scene.layers.iter().any(|layer| !matches!(layer.content, Content::Nothing | Content::Group { .. }));
        let is_only_scenery = scene.layers.is_empty() && (scene.background.is_some() || !scene.post.is_empty());
        let reason = if has_content { reason } else { "no layer that draws is enabled" };
        (!is_only_scenery).then(|| format!("nothing shows in any frame: {reason}"))
    }
}
