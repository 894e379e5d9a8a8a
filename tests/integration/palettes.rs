//! Palette files, as Lospec, Aseprite and GIMP save them.

use fizgig::{Effect, Options};

use crate::support::*;

/// The colours that a ramp through the rainbow is reduced to.
fn colors(name: &str, bytes: &[u8]) -> Result<Vec<[u8; 4]>, String> {
    let canvas =
        "size = [64, 1], background = { linear = [[0, 0], [64, 0]], stops = ['black', 'orange', 'white', 'blue'] }";
    let text = format!("{}post = [{{ type = 'palette', colors = '{name}' }}]", preset(canvas, &[]));
    let options = Options { files: [(name.into(), bytes.into())].into(), ..Options::default() };
    let mut colors =
        Effect::from_toml(&text, &options).map_err(|error| error.to_string())?.frame(0).unwrap().pixels().to_vec();
    colors.sort();
    colors.dedup();
    Ok(colors)
}

#[test]
fn each_kind_of_file_gives_its_colours() {
    let swatches = "type = 'sprite', size = 32, texture = { pixels = 'ab.c', palette = { a = '#1a1c2c', b = '#ef7d57', c = '#f4f4f4' } }";
    let image = at(0.0, "size = [32, 8], background = 'transparent', pixel_art = true", &[swatches]).to_png();
    let utf16: Vec<_> = "\u{feff}1a1c2c\r\nef7d57\r\nf4f4f4".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, &[u8]); 8] = [
        ("lospec.hex", b"1a1c2c\r\nef7d57\r\nf4f4f4\r\n"),
        ("typed.hex", b"\xEF\xBB\xBF#1A1C2C \n\n  #EF7D57\nF4F4F4"),
        ("notepad.hex", &utf16),
        ("gimp.gpl", b"GIMP Palette\nName: Caf\xE9\nColumns: 0\n#\n 26  28  44\tNight 2\n239 125  87\tUntitled\n244 244 244\n"),
        ("aseprite.gpl", b"GIMP Palette\nChannels: RGBA\n#\n  0   0 255   0\tClear\n 26  28  44 255\tA\n239 125 87 255\tB\n244 244 244 255\tC\n"),
        ("jasc.pal", b"JASC-PAL\r\n0100\r\n3\r\n26 28 44\r\n239 125 87\r\n244 244 244\r\n"),
        ("riff.pal", b"RIFF\x1C\0\0\0PAL data\x10\0\0\0\0\x03\x03\0\x1A\x1C\x2C\0\xEF\x7D\x57\0\xF4\xF4\xF4\0"),
        ("strip.png", &image),
    ];
    for (name, bytes) in files {
        assert_eq!(
            colors(name, bytes),
            Ok(vec![[26, 28, 44, 255], [239, 125, 87, 255], [244, 244, 244, 255]]),
            "{name}"
        );
    }
}

#[test]
fn a_bad_file_gets_its_line() {
    let too_many: String = (0..257).map(|color| format!("{color:06x}\n")).collect();
    for (text, words) in [
        ("1a1c2c\n\nef7d5g\n", "line 3 is `ef7d5g`"),
        ("GIMP Palette\r\n#\r\n1 2 3\r\n1 256 3 Red\r\n", "line 4 is `1 256 3 Red`"),
        ("JASC-PAL\n0100\n3\n1 2 3\n", "line 3 promises 3 colours, and there are 1"),
        ("", "from 1 to 256 colours"),
        (&too_many, "from 1 to 256 colours"),
    ] {
        assert!(colors("a.pal", text.as_bytes()).unwrap_err().contains(words), "{text}");
    }
}
