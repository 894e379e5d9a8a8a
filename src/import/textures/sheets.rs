//! The sprite sheets that games keep their textures in: libGDX's, cocos2d's, Starling's and PixiJS's.

use std::collections::HashMap;

use image::{RgbaImage, imageops};
use serde_json::Value;

use super::names::{base_name, loose_name};
use crate::disk::decode_text;
use crate::import::json::{self, list, members, number, text};
use crate::import::{plist, xml};

/// One image of a sheet.
#[derive(Clone, Default)]
pub struct Region {
    name: String,
    /// The image file that holds it. If this is empty, that is named after the sheet.
    pub page: String,
    corner: [u32; 2],
    /// When it is upright.
    size: [u32; 2],
    /// The quarter turns clockwise that set it upright.
    turns: u32,
    /// Before its empty margins were trimmed: its size, and the margins at the left and the top.
    whole: [u32; 2],
    margins: [i32; 2],
    pub is_premultiplied: bool,
}

impl Region {
    pub fn whole_size(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.whole[axis].max(self.size[axis]).max(1))
    }

    /// As it was before it was packed.
    pub fn cut_from(&self, page: &RgbaImage) -> RgbaImage {
        let ([x, y], [width, height]) = (self.corner, self.size);
        let part = |width, height| imageops::crop_imm(page, x, y, width, height).to_image();
        let upright = match self.turns % 4 {
            0 => part(width, height),
            1 => imageops::rotate90(&part(height, width)),
            2 => imageops::rotate180(&part(width, height)),
            _ => imageops::rotate270(&part(height, width)),
        };
        let ([width, height], [left, top]) = (self.whole_size(), self.margins);
        let mut whole = RgbaImage::new(width, height);
        imageops::replace(&mut whole, &upright, left.into(), top.into());
        whole
    }
}

/// The regions of a sheet. A file of any other kind has none.
pub struct Sheet(Vec<Region>);

impl Sheet {
    pub fn read(bytes: &[u8]) -> Self {
        let text = decode_text(bytes);
        let text = text.trim_start();
        let regions = if text.starts_with("bplist") || (text.starts_with('<') && text.contains("<plist")) {
            plist::parse(bytes).ok().map(|sheet| cocos(&sheet))
        } else if text.starts_with('<') {
            starling(text)
        } else if text.starts_with('{') {
            json::parse(text).ok().map(|sheet| pixi(&sheet))
        } else {
            Some(gdx(text))
        };
        Self(regions.into_iter().flatten().filter(|region| !region.size.contains(&0)).collect())
    }

    /// Whether a file could have a region for `name`. This is much quicker than reading it.
    pub fn may_hold(bytes: &[u8], name: &str) -> bool {
        let name = loose_name(name);
        // A region's index is not written with its name.
        let start = name.rsplit_once('_').map_or(name.as_str(), |(start, _)| start);
        decode_text(bytes).to_lowercase().contains(start)
    }

    /// The region for the image file `name`.
    pub fn region(&self, name: &str) -> Option<&Region> {
        let stem = loose_name(name);
        let is_namesake =
            |region: &&Region| loose_name(&region.name) == stem || base_name(&region.name).to_lowercase() == stem;
        self.0.iter().filter(is_namesake).min_by_key(|region| region.name != name)
    }
}

/// The numbers in text such as `3, 4` or `{{1,2},{3,4}}`. Missing ones are 0.
fn numbers<const N: usize>(text: &str) -> [f64; N] {
    let mut parts = text.split(['{', '}', ',']).filter_map(|part| part.trim().parse().ok());
    std::array::from_fn(|_| parts.next().unwrap_or(0.0))
}

fn pixels(numbers: [f64; 2]) -> [u32; 2] {
    numbers.map(|number| number as u32)
}

/// TexturePacker's JSON, with its frames in a table or a list.
fn pixi(sheet: &Value) -> Vec<Region> {
    let listed = list(&sheet["frames"]).iter().map(|frame| (text(&frame["filename"]), frame));
    let region = |(name, frame): (&str, &Value)| {
        let pair = |table: &str, keys: [&str; 2]| keys.map(|key| number(&frame[table][key]));
        Region {
            name: name.into(),
            page: text(&sheet["meta"]["image"]).into(),
            corner: pixels(pair("frame", ["x", "y"])),
            size: pixels(pair("frame", ["w", "h"])),
            turns: if frame["rotated"] == true { 3 } else { 0 },
            whole: pixels(pair("sourceSize", ["w", "h"])),
            margins: pair("spriteSourceSize", ["x", "y"]).map(|margin| margin as i32),
            is_premultiplied: false,
        }
    };
    members(&sheet["frames"]).chain(listed).map(region).collect()
}

/// Sprite frames, in any of cocos2d's four formats.
fn cocos(sheet: &Value) -> Vec<Region> {
    let metadata = &sheet["metadata"];
    let regions = members(&sheet["frames"]).flat_map(|(name, frame)| {
        let written = |keys: [&str; 2]| keys.into_iter().find_map(|key| frame[key].as_str());
        let pair = |keys, oldest: [&str; 2]| written(keys).map_or(oldest.map(|key| number(&frame[key])), numbers);
        let [x, y, width, height] = written(["textureRect", "frame"])
            .map_or(["x", "y", "width", "height"].map(|key| number(&frame[key])), numbers);
        let whole = pair(["spriteSourceSize", "sourceSize"], ["originalWidth", "originalHeight"]).map(f64::abs);
        let whole = [whole[0].max(width), whole[1].max(height)];
        // From the centre, with y up.
        let [right, up] = pair(["spriteOffset", "offset"], ["offsetX", "offsetY"]);
        let region = Region {
            name: name.into(),
            page: text(&metadata["textureFileName"]).into(),
            corner: pixels([x, y]),
            size: pixels([width, height]),
            turns: if frame["rotated"] == true || frame["textureRotated"] == true { 3 } else { 0 },
            whole: pixels(whole),
            margins: [(whole[0] - width) / 2.0 + right, (whole[1] - height) / 2.0 - up].map(|margin| margin as i32),
            is_premultiplied: metadata["premultiplyAlpha"] == true,
        };
        let names = list(&frame["aliases"]).iter().map(text).chain([name]);
        names.map(move |name| Region { name: name.into(), ..region.clone() })
    });
    regions.collect()
}

fn starling(text: &str) -> Option<Vec<Region>> {
    let elements = xml::elements(text, "TextureAtlas").ok()?;
    let region = |element: &xml::Element| {
        let pair = |keys: [&str; 2]| keys.map(|key| numbers::<1>(element.attribute(key))[0]);
        let is_rotated = element.attribute("rotated") == "true";
        Region {
            name: element.attribute("name").into(),
            page: elements[0].attribute("imagePath").into(),
            corner: pixels(pair(["x", "y"])),
            size: pixels(pair(if is_rotated { ["height", "width"] } else { ["width", "height"] })),
            turns: if is_rotated { 3 } else { 0 },
            whole: pixels(pair(["frameWidth", "frameHeight"])),
            margins: pair(["frameX", "frameY"]).map(|shift| -shift as i32),
            is_premultiplied: false,
        }
    };
    Some(elements[1..].iter().map(region).collect())
}

/// A line that names a page or a region, and the `key: value` lines under it.
struct Entry<'a> {
    name: &'a str,
    is_page: bool,
    fields: HashMap<&'a str, &'a str>,
}

impl Entry<'_> {
    fn field(&self, key: &str) -> &str {
        self.fields.get(key).copied().unwrap_or_default()
    }

    /// The four numbers that the newer syntax writes under one key, and the older under two.
    fn four(&self, newer: &str, [first, second]: [&str; 2]) -> [f64; 4] {
        let ([a, b], [c, d]) = (numbers(self.field(first)), numbers(self.field(second)));
        self.fields.get(newer).map_or([a, b, c, d], |all| numbers(all))
    }
}

/// libGDX's atlas. A region with an index goes by two names, as `flame` and `flame_2`, and the lowest comes first.
fn gdx(text: &str) -> Vec<Region> {
    let (mut entries, mut is_page) = (Vec::<Entry>::new(), true);
    for line in text.lines().map(str::trim) {
        match line.split_once(':') {
            _ if line.is_empty() => is_page = true,
            Some((key, value)) => entries.last_mut().into_iter().for_each(|entry| {
                entry.fields.insert(key.trim(), value.trim());
            }),
            None => entries.push(Entry { name: line, is_page: std::mem::take(&mut is_page), fields: HashMap::new() }),
        }
    }
    let mut regions = Vec::new();
    for page in entries.chunk_by(|_, next| !next.is_page) {
        for entry in page[1..].iter().filter(|entry| !entry.fields.is_empty()) {
            let [x, y, width, height] = entry.four("bounds", ["xy", "size"]);
            let [left, bottom, whole_width, whole_height] = entry.four("offsets", ["offset", "orig"]);
            let region = Region {
                name: entry.name.into(),
                page: page[0].name.into(),
                corner: pixels([x, y]),
                size: pixels([width, height]),
                turns: match entry.field("rotate") {
                    "true" => 1,
                    degrees => degrees.parse().unwrap_or(0) / 90,
                },
                whole: pixels([whole_width, whole_height]),
                margins: [left as i32, (whole_height.max(height) - height - bottom) as i32],
                is_premultiplied: page[0].field("pma") == "true",
            };
            let index = entry.field("index").parse::<u32>().ok();
            regions.extend(
                index.map(|index| (Some(index), Region { name: format!("{}_{index}", entry.name), ..region.clone() })),
            );
            regions.push((index, region));
        }
    }
    regions.sort_by_key(|(index, _)| *index);
    regions.into_iter().map(|(_, region)| region).collect()
}
