//! Palettes as Lospec, Aseprite and GIMP save them.

use std::collections::HashSet;

use crate::disk::decode_text;
use crate::limits;
use crate::picture::{Color, decode, to_byte};

type Rgba = [u8; 4];

/// The colours that show, once each and in order. It goes by the file's content. Errors name the cause.
pub fn read(bytes: &[u8]) -> Result<Vec<[u8; 3]>, String> {
    let text = decode_text(bytes);
    let colors = match bytes {
        [b'R', b'I', b'F', b'F', _, _, _, _, b'P', b'A', b'L', b' ', chunks @ ..] => {
            riff(chunks).ok_or("it is cut short")?
        }
        _ if text.contains('\0') => decode::still(bytes)?.pixels().map(|pixel| pixel.0).collect(),
        _ => lines(&text)?,
    };
    let mut seen = HashSet::new();
    let shown = colors.into_iter().filter(|color| color[3] > 0).map(|[r, g, b, _]| [r, g, b]);
    Ok(shown.filter(|&color| seen.insert(color)).take(limits::PALETTE_COLORS + 1).collect())
}

/// A Windows `.pal`: after the chunk's name, length and version, a count and four bytes for each colour.
fn riff(chunks: &[u8]) -> Option<Vec<Rgba>> {
    let (count, entries) = chunks.strip_prefix(b"data")?.get(6..)?.split_first_chunk()?;
    let entries = entries.as_chunks().0.get(..u16::from_le_bytes(*count).into())?;
    Some(entries.iter().map(|&[r, g, b, _flags]| [r, g, b, 255]).collect())
}

fn lines(text: &str) -> Result<Vec<Rgba>, String> {
    let numbered =
        (1..).zip(text.lines().flat_map(|line| line.split_terminator('\r').chain(line.is_empty().then_some(""))));
    let mut lines =
        numbered.map(|(number, line)| (number, line.trim())).filter(|(_, line)| !line.is_empty()).peekable();
    let header = lines.peek().map(|(_, first)| first.to_ascii_lowercase()).unwrap_or_default();
    let fault = |number: usize, line: &str, wanted: &str| {
        format!("line {number} is `{}`, and should be {wanted}", line.chars().take(40).collect::<String>())
    };
    let levels = |(number, line): (usize, &str), has_alpha| {
        decimal(line, has_alpha).ok_or_else(|| fault(number, line, "red, green and blue from 0 to 255"))
    };
    match header.as_str() {
        "gimp palette" => {
            let has_alpha = text.contains("Channels: RGBA");
            let is_color = |(_, line): &(usize, &str)| {
                !["#", "Name:", "Columns:", "Channels:"].iter().any(|start| line.starts_with(start))
            };
            lines.skip(1).filter(is_color).map(|line| levels(line, has_alpha)).collect()
        }
        "jasc-pal" => {
            let (number, count) = lines.nth(2).ok_or("it is cut short")?;
            let count: usize = count.parse().map_err(|_| fault(number, count, "the number of colours"))?;
            let colors = lines
                .map(|line| levels(line, line.1.split_whitespace().count() == 4))
                .collect::<Result<Vec<_>, _>>()?;
            if colors.len() < count {
                Err(format!("line {number} promises {count} colours, and there are {}", colors.len()))
            } else {
                Ok(colors)
            }
        }
        _ => lines
            .map(|(number, line)| hex(line).ok_or_else(|| fault(number, line, "a colour such as `ff8800`")))
            .collect(),
    }
}

/// Any name after the numbers does not count.
fn decimal(line: &str, has_alpha: bool) -> Option<Rgba> {
    let mut words = line.split_whitespace();
    let mut level = || words.next()?.parse().ok();
    Some([level()?, level()?, level()?, if has_alpha { level()? } else { 255 }])
}

fn hex(line: &str) -> Option<Rgba> {
    Color::from_css(&format!("#{}", line.trim_start_matches('#'))).map(|color| color.0.map(to_byte))
}
