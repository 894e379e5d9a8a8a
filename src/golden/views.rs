//! All that a frame can be exported as, side by side in one wide frame, so that it is drawn only once.

use crate::effect::{Effect, Footage};
use crate::picture::{Frame, Rect};
use crate::post::OutputMode;

/// From the left: the frame as a sheet has it; the same premultiplied, unless it is opaque; and the preview, unless
/// that follows from those.
pub struct Views {
    /// Of one view.
    pub size: [u32; 2],
    count: u32,
    /// The preview is the premultiplied view without its alpha.
    is_over_black: bool,
    has_backdrop: bool,
}

impl Views {
    /// Also returns the footage whose frames are laid out so.
    pub fn of(effect: &Effect) -> (Self, Footage<&Effect>) {
        let (scene, mut modes) = (&effect.scene, vec![OutputMode::SHEET]);
        let has_backdrop = scene.backdrop().is_some();
        let is_over_black = has_backdrop && OutputMode::PREVIEW.visible_backdrop(scene).is_none();
        modes.extend(
            (!OutputMode::SHEET.is_opaque(scene)).then_some(OutputMode { premultiplied: true, ..OutputMode::SHEET }),
        );
        modes.extend((has_backdrop && !is_over_black).then_some(OutputMode::PREVIEW));
        (
            Self { size: effect.size(), count: modes.len() as u32, is_over_black, has_backdrop },
            Footage::new(effect, modes),
        )
    }

    fn within(&self, view: u32, rect: Rect) -> Rect {
        Rect { x: rect.x + view * self.size[0], ..rect }
    }

    /// `rect` in each view.
    pub fn all_of(&self, rect: Rect) -> impl Iterator<Item = Rect> {
        (0..self.count).map(move |view| self.within(view, rect))
    }

    /// `rect` in the premultiplied view.
    pub fn premultiplied(&self, rect: Rect) -> Rect {
        self.within(u32::from(self.count > 1), rect)
    }

    pub fn sheet(&self, frame: &Frame) -> Frame {
        frame.crop(Rect::of_size(self.size))
    }

    pub fn preview(&self, frame: &Frame) -> Frame {
        let view = if self.has_backdrop { self.count - 1 } else { 0 };
        let mut preview = frame.crop(self.within(view, Rect::of_size(self.size)));
        if self.is_over_black {
            preview.pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
        }
        preview
    }
}
