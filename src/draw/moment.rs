//! The instant that is drawn.

use crate::math::Time;
use crate::scene::{Cue, Host, Layer, Scene, Viewpoint};

/// One of the instants that a frame averages.
#[derive(Clone, Copy)]
pub struct Moment {
    frame: Time,
    earlier: Time,
    pub viewpoint: Viewpoint,
}

impl Moment {
    pub fn new(scene: &Scene, frame: Time, earlier: Time) -> Self {
        let viewpoint = scene.camera.as_ref().map(|camera| camera.at((frame - earlier).phase(scene.period)));
        Self { frame, earlier, viewpoint: viewpoint.unwrap_or_default() }
    }

    /// `None` if the layer does not show in this frame's clip.
    pub fn cue(&self, scene: &Scene, layer: &Layer) -> Option<Cue> {
        let cue = scene.clips.cue(layer.clip, self.frame)?;
        // What particles carry comes and goes with them.
        Some(if layer.placement.host == Host::Canvas { cue } else { Cue::WHOLE })
    }

    pub fn of_canvas(&self) -> Time {
        self.frame - self.earlier
    }

    /// A layer with an `fps` holds a blurred picture. Holding each instant would show two pictures at once.
    pub fn of(&self, layer: &Layer) -> Time {
        layer.holds.shown(self.frame) - self.earlier
    }
}
