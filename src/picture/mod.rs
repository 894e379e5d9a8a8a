//! Pictures in 8 bits, and their files.

mod bitmap;
mod color;
pub mod decode;
mod format;
mod frame;
mod pixel_font;
pub mod png;
mod rect;
mod scanlines;

pub use bitmap::{Bitmap, to_byte};
pub use color::{Color, over};
pub use format::Format;
pub use frame::{Frame, common_length};
pub use pixel_font::{LETTER_SIZE, pixel_text};
pub use rect::Rect;
pub use scanlines::Scanlines;
