//! All that a frame can be exported as, side by side in one wide frame, so that it is drawn only once.

use crate::effect::{Clip, Rect};
use crate::post::Alpha;
use crate::{Effect, Frame};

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
    /// Also returns the clip whose frames are laid out so.
    pub fn of(effect: &Effect) -> (Self, Clip<'_>) {
        let (mut clip, preview) = (Clip::cut_out(effect), Clip::new(effect).export());
        let (sheet, has_backdrop) = (clip.export(), effect.scene.backdrop().is_some());
        let is_over_black = has_backdrop && preview.backdrop.is_none();
        clip.further_exports.extend((sheet.alpha != Alpha::Opaque).then_some(sheet.premultiplied()));
        clip.further_exports.extend(preview.backdrop.is_some().then_some(preview));
        (Self { size: effect.size(), count: 1 + clip.further_exports.len() as u32, is_over_black, has_backdrop }, clip)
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
