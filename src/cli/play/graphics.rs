//! A frame as the escape codes that make a terminal show it.

use std::fmt::Write;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use fizgig::Frame;
use image::RgbaImage;
use image::imageops::{self, FilterType};

use crate::cli::args::Graphics;

/// The part of the terminal that the picture may take.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    /// Columns and rows.
    pub cells: [u32; 2],
    /// The pixels of one cell.
    pub cell: [u32; 2],
}

/// The largest size of the same shape within `room`, but no more than `most` times as large.
fn fitted([width, height]: [u32; 2], room: [u32; 2], most: f64) -> [u32; 2] {
    let factor = (f64::from(room[0]) / f64::from(width)).min(f64::from(room[1]) / f64::from(height)).min(most);
    // Enlarging by a whole number keeps pixels square.
    [width, height].map(|side| ((f64::from(side) * if factor > 1.0 { factor.floor() } else { factor }) as u32).max(1))
}

/// Over black.
fn resized(frame: &Frame, [width, height]: [u32; 2]) -> RgbaImage {
    let opaque = |&[r, g, b, a]: &[u8; 4]| {
        [r, g, b].map(|channel| (u16::from(channel) * u16::from(a) / 255) as u8).into_iter().chain([255])
    };
    let image = RgbaImage::from_raw(frame.size()[0], frame.size()[1], frame.pixels().iter().flat_map(opaque).collect())
        .expect("the sizes agree");
    if width < image.width() {
        imageops::thumbnail(&image, width, height)
    } else {
        imageops::resize(&image, width, height, FilterType::Nearest)
    }
}

fn png_of_size(frame: &Frame, size: [u32; 2]) -> Vec<u8> {
    if size == frame.size() {
        return frame.to_png();
    }
    let mut png = io::Cursor::new(Vec::new());
    resized(frame, size).write_to(&mut png, image::ImageFormat::Png).expect("memory takes any write");
    png.into_inner()
}

impl Graphics {
    /// Draws from the cursor.
    pub fn encode(self, frame: &Frame, Room { cells, cell }: Room) -> String {
        let [width, height] = fitted(frame.size(), [cells[0] * cell[0], cells[1] * cell[1]], 1.0);
        let (columns, rows) = (width.div_ceil(cell[0]), height.div_ceil(cell[1]));
        match self {
            Self::Kitty => {
                // Given columns and rows, kitty would stretch the picture to fill them.
                let png = BASE64_STANDARD.encode(png_of_size(frame, [width, height]));
                let start = "\x1b_Ga=T,f=100,i=1,p=1,q=2,C=1,m=1\x1b\\".to_owned();
                let chunks = (0..png.len())
                    .step_by(4096)
                    .map(|at| format!("\x1b_Gm=1;{}\x1b\\", &png[at..png.len().min(at + 4096)]));
                [start].into_iter().chain(chunks).chain(["\x1b_Gm=0\x1b\\".into()]).collect()
            }
            Self::Iterm2 => {
                let png = frame.to_png();
                format!(
                    "\x1b]1337;File=inline=1;size={};width={columns};height={rows}:{}\x07",
                    png.len(),
                    BASE64_STANDARD.encode(png)
                )
            }
            Self::Sixel => {
                let image = icy_sixel::SixelImage::from_rgba(
                    resized(frame, [width, height]).into_raw(),
                    width as usize,
                    height as usize,
                );
                image.encode().expect("a frame has pixels")
            }
            Self::Blocks => half_blocks(&resized(frame, fitted(frame.size(), [cells[0], 2 * cells[1]], f64::MAX))),
        }
    }
}

/// Two pixels to a cell: the upper as its ink, and the lower as its paper.
fn half_blocks(image: &RgbaImage) -> String {
    let mut text = String::new();
    for y in (0..image.height()).step_by(2) {
        let mut in_use = [None; 2];
        for x in 0..image.width() {
            for (half, code) in [38, 48].into_iter().enumerate() {
                let [r, g, b, _] = image[(x, (y + half as u32).min(image.height() - 1))].0;
                if in_use[half].replace([r, g, b]) != Some([r, g, b]) {
                    write!(text, "\x1b[{code};2;{r};{g};{b}m").expect("memory takes any write");
                }
            }
            text.push('▀');
        }
        text.push_str("\x1b[0m\r\n");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: Room = Room { cells: [40, 12], cell: [10, 20] };

    fn frame(canvas: &str) -> Frame {
        fizgig::Effect::from_toml(&format!("canvas = {{ {canvas} }}"), &Default::default()).unwrap().frame(0).unwrap()
    }

    #[test]
    fn half_blocks_hold_two_rows_to_a_line() {
        let frame = frame("size = [2, 2], background = { linear = [[0, 0.5], [0, 1.5]], stops = ['red', 'blue'] }");
        assert_eq!(
            Graphics::Blocks.encode(&frame, Room { cells: [2, 9], ..ROOM }),
            "\x1b[38;2;255;0;0m\x1b[48;2;0;0;255m▀▀\x1b[0m\r\n"
        );
    }

    #[test]
    fn the_image_protocols_carry_the_frame_and_fit_the_room() {
        let frame = frame("size = [800, 200], background = { radial = [0, 0], radius = 900, stops = ['red', 'blue'] }");
        let kitty = Graphics::Kitty.encode(&frame, ROOM);
        let chunks: Vec<_> = kitty.split("\x1b\\").filter_map(|command| Some(command.split_once(';')?.1)).collect();
        let shrunk = image::load_from_memory(&BASE64_STANDARD.decode(chunks.concat()).unwrap()).unwrap();
        assert!(chunks.len() > 1 && !kitty.contains(",c=") && (shrunk.width(), shrunk.height()) == (400, 100));
        let whole = BASE64_STANDARD.encode(frame.to_png());
        assert!(Graphics::Iterm2.encode(&frame, ROOM).ends_with(&format!("width=40;height=5:{whole}\x07")));
        let sixels = icy_sixel::SixelImage::decode(Graphics::Sixel.encode(&frame, ROOM).as_bytes()).unwrap();
        assert!(sixels.width == 400 && sixels.pixels[0] > 240 && sixels.pixels[2] < 16);
    }
}
