//! The instant that is drawn.

use crate::math::Time;
use crate::scene::{Layer, Scene, Viewpoint};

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

    pub fn of_canvas(&self) -> Time {
        self.frame - self.earlier
    }

    /// A layer with an `fps` holds a blurred picture. Holding each instant would show two pictures at once.
    pub fn of(&self, layer: &Layer) -> Time {
        layer.holds.shown(self.frame) - self.earlier
    }
}
