//! Reading and decoding textures, within the limit on their pixels.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec2;

use super::builtin;
use super::flipbook::{Flipbook, Pace};
use super::mipmap::Texture;
use super::plane::{Paint, Seeds, upright_grid};
use super::shader::Shader;
use crate::diagnostics::{At, Problem, Source, Span};
use crate::picture::decode::ImageFile;
use crate::picture::{Bitmap, decode, to_byte};
use crate::preset::{BuiltIn, Composed, Files};
use crate::style::Measure;
use crate::{limits, preset};

/// The size at which a built-in texture is drawn by default.
pub const BUILT_IN_SIZE: Vec2 = Vec2::splat(16.0);

/// What a texture is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Sprites,
    Ribbons,
    Pixels,
    /// As white images, whose alpha is the value.
    Map,
}

/// The frames of an image file. Most have one.
struct ImageFrames {
    textures: Vec<Arc<Texture>>,
    /// The second at which each ends.
    ends: Vec<f32>,
    loops: bool,
}

pub struct TextureLoader<'a> {
    files: &'a mut Files,
    sources: &'a [Source],
    /// Decoded image files, by the source that names them and the name.
    images: HashMap<(usize, String), Arc<ImageFrames>>,
    pixels: u64,
}

impl<'a> TextureLoader<'a> {
    pub fn new(files: &'a mut Files, sources: &'a [Source]) -> Self {
        Self { files, sources, images: HashMap::new(), pixels: 0 }
    }

    /// Of all the textures, areas and masks so far.
    pub fn pixels(&self) -> u64 {
        self.pixels
    }

    pub fn read_file(&mut self, name: &At<String>) -> Result<Arc<[u8]>, Problem> {
        self.files.read_named(self.sources, name)
    }

    /// How the `cells` of a texture that has been loaded are played. They start at the shader `first`.
    pub fn flipbook(&self, texture: &At<preset::Texture>, first: usize, cells: usize) -> Flipbook {
        let (file, table) = match &texture.value {
            // Each particle keeps the shape that it draws.
            preset::Texture::BuiltIn(_) | preset::Texture::Noise(_) => {
                return Flipbook { first, cells, pace: Pace::Steady(At::default()), looped: true, random_start: true };
            }
            preset::Texture::File(file) => (Some(file), None),
            preset::Texture::Composed(table) => (table.file.as_ref().filter(|_| table.grid == [1, 1]), Some(table)),
        };
        let animation = file.and_then(|file| self.images.get(&(file.span.source, file.value.clone())));
        let (fps, random_start) = table.map_or((None, false), |table| (table.fps.clone(), table.random_start));
        let (pace, repeats) = match (fps, animation) {
            (Some(fps), _) => (Pace::Steady(fps), true),
            (None, Some(file)) => (Pace::Timed(At { value: file.ends.clone(), span: texture.span }), file.loops),
            (None, None) => (Pace::OverLife, false),
        };
        let looped = table.and_then(|table| table.r#loop).unwrap_or(repeats || random_start);
        Flipbook { first, cells, pace, looped, random_start }
    }

    /// The pixels of a texture's first cell, and its default size. A noise is taken at time 0, in a square of `side`.
    pub fn first_cell(
        &mut self,
        texture: &At<preset::Texture>,
        side: Option<f32>,
        seeds: Seeds,
    ) -> Result<(Arc<Texture>, Vec2), Problem> {
        match self.cells(texture, Use::Pixels, seeds)?.swap_remove(0) {
            (Shader::Image(image), size) => Ok((image, size)),
            (shader, size) => {
                let noise = shader.noise().expect("any other texture that is wanted for its pixels is an image");
                Ok((self.texture(baked(noise, side.unwrap_or(size.x)), false, texture.span)?, size))
            }
        }
    }

    /// At least one shader, each with its default size.
    pub fn cells(
        &mut self,
        texture: &At<preset::Texture>,
        usage: Use,
        seeds: Seeds,
    ) -> Result<Vec<(Shader, Vec2)>, Problem> {
        let mut cells = self.plain_cells(texture, usage, seeds)?;
        let is_greyscale =
            matches!(&texture.value, preset::Texture::Composed(table) if table.alpha == Measure::Brightness);
        if !is_greyscale && usage != Use::Map {
            return Ok(cells);
        }
        // A flipbook is judged as a whole, so that one cell does not mean something else than the next.
        let is_opaque =
            cells.iter().all(|(shader, _)| matches!(shader, Shader::Image(image) if image.bitmap.is_opaque()));
        for (shader, _) in &mut cells {
            let Shader::Image(image) = shader else {
                if usage == Use::Map {
                    return Err(texture.span.problem("a map's `frames` are images, and not noise"));
                }
                continue;
            };
            let Bitmap { width, height, texels } = &image.bitmap;
            let white = match image.white {
                true => continue,
                false if is_greyscale || is_opaque => image.bitmap.brightness_as_alpha(),
                false => Bitmap::white([*width, *height], texels.iter().map(|texel| texel[3])),
            };
            *image = self.texture(white, image.crisp, texture.span)?;
        }
        Ok(cells)
    }

    fn plain_cells(
        &mut self,
        texture: &At<preset::Texture>,
        usage: Use,
        seeds: Seeds,
    ) -> Result<Vec<(Shader, Vec2)>, Problem> {
        let at_own_size = |texture: Arc<Texture>| {
            let size = texture.bitmap.size();
            (Shader::Image(texture), size)
        };
        let composed = match &texture.value {
            preset::Texture::BuiltIn(name) => {
                return Ok(built_in(*name, usage).into_iter().map(|shader| (shader, BUILT_IN_SIZE)).collect());
            }
            preset::Texture::File(file) => {
                return Ok(self.image(file)?.textures.iter().cloned().map(at_own_size).collect());
            }
            preset::Texture::Noise(noise) => {
                return Ok(vec![(Shader::painted(Paint::noise(noise, seeds), BUILT_IN_SIZE), BUILT_IN_SIZE)]);
            }
            preset::Texture::Composed(composed) => composed,
        };
        let frames = match (&composed.file, &composed.pixels) {
            (Some(file), _) => self.image(file)?.textures.clone(),
            (_, Some(pixels)) => {
                self.count_pixels(0, pixels.span)?;
                vec![self.texture(draw_pixels(pixels, composed)?, true, pixels.span)?]
            }
            _ if composed.frames.is_empty() => return Err(texture.span.problem("this flipbook has no frames")),
            _ => {
                return composed
                    .frames
                    .iter()
                    .map(|frame| Ok(self.cells(frame, usage, seeds)?.swap_remove(0)))
                    .collect();
            }
        };
        let [columns, rows] = composed.grid;
        let count = match &composed.cells {
            Some(cells) if cells.value > columns * rows => {
                return Err(cells.span.problem(format!("the grid has only {} cells", columns * rows)));
            }
            cells => cells.as_ref().map_or(columns * rows, |cells| cells.value),
        };
        if columns * rows == 1 {
            return Ok(frames.into_iter().map(at_own_size).collect());
        }
        let sheet = &frames[0];
        let Bitmap { width, height, .. } = sheet.bitmap;
        if width % columns != 0 || height % rows != 0 {
            return Err(texture.span.problem(format!(
                "an image of {width}x{height} does not divide into {columns} columns and {rows} rows"
            )));
        }
        // Each cell is a texture of its own, so no filter can reach into its neighbours.
        let size = [width / columns, height / rows];
        let cell = |index: u32| sheet.bitmap.crop([index % columns * size[0], index / columns * size[1]], size);
        (0..count).map(|index| self.texture(cell(index), sheet.crisp, texture.span).map(at_own_size)).collect()
    }

    fn image(&mut self, file: &At<String>) -> Result<Arc<ImageFrames>, Problem> {
        let key = (file.span.source, file.value.clone());
        if let Some(image) = self.images.get(&key) {
            return Ok(image.clone());
        }
        self.count_pixels(0, file.span)?;
        let unusable = |cause: String| file.span.problem(format!("cannot use `{}` as a texture: {cause}", file.value));
        let ImageFile { frames, loops } =
            decode::open(self.read_file(file)?, limits::TEXTURE_SIDE).map_err(unusable)?;
        let (mut textures, mut ends, mut end) = (Vec::new(), Vec::new(), 0.0);
        for frame in frames {
            let (image, seconds) = frame.map_err(unusable)?;
            if textures.len() == limits::FLIPBOOK_CELLS as usize {
                return Err(unusable(format!("it passes the limit of {} frames", limits::FLIPBOOK_CELLS)));
            }
            textures.push(self.texture(Bitmap::premultiplied(&image), false, file.span)?);
            end += f64::from(seconds);
            ends.push(end as f32);
        }
        if textures.is_empty() {
            return Err(unusable("it has no frames".into()));
        }
        Ok(self.images.entry(key).or_insert(Arc::new(ImageFrames { textures, ends, loops })).clone())
    }

    pub fn texture(&mut self, bitmap: Bitmap, crisp: bool, span: Span) -> Result<Arc<Texture>, Problem> {
        self.count_pixels(bitmap.texels.len() as u64, span)?;
        Ok(Arc::new(Texture::new(bitmap, crisp)))
    }

    /// With 0, it only refuses more work once the limit has been passed.
    pub fn count_pixels(&mut self, more: u64, span: Span) -> Result<(), Problem> {
        self.pixels += more;
        if self.pixels > limits::TEXTURE_PIXELS {
            return Err(span.problem(format!(
                "together the textures, areas and masks pass the limit of {} pixels",
                limits::TEXTURE_PIXELS
            )));
        }
        Ok(())
    }
}

/// The square of `paint` with this `side`, about its origin.
fn baked(paint: &Paint, side: f32) -> Bitmap {
    let texels = side.clamp(16.0, 1024.0) as u32;
    let coverage = vec![255; (texels * texels) as usize];
    paint.through(&coverage, [texels; 2], upright_grid(Vec2::splat(-side / 2.0), side / texels as f32))
}

fn built_in(name: BuiltIn, usage: Use) -> Vec<Shader> {
    vec![match (usage, name) {
        (Use::Sprites, BuiltIn::Glow) => Shader::Glow,
        (Use::Sprites, BuiltIn::Circle) => Shader::Disc { hole: 0.0 },
        (Use::Sprites, BuiltIn::Ring) => Shader::Disc { hole: builtin::RING_HOLE },
        (Use::Sprites, BuiltIn::Square | BuiltIn::Solid) => Shader::Box { hole: Vec2::ZERO },
        (Use::Ribbons, BuiltIn::Square | BuiltIn::Solid) => Shader::Profile([1.0, 0.0, 0.0]),
        (Use::Ribbons, BuiltIn::FadeSide) => Shader::Profile([0.5, -0.5, 0.0]),
        (Use::Ribbons, BuiltIn::FadeEdges) => Shader::Profile([1.0, 0.0, -1.0]),
        _ => return builtin::textures(name).iter().cloned().map(Shader::Image).collect(),
    }]
}

/// A `pixels` texture. Indentation and blank lines do not count, and short rows end in transparency.
fn draw_pixels(pixels: &At<String>, composed: &Composed) -> Result<Bitmap, Problem> {
    let rows: Vec<_> = pixels.lines().map(str::trim).filter(|row| !row.is_empty()).collect();
    let width = rows
        .iter()
        .map(|row| row.chars().count())
        .max()
        .ok_or_else(|| pixels.span.problem("there are no pixels here"))?;
    if width.max(rows.len()) > limits::TEXTURE_SIDE as usize {
        return Err(pixels
            .span
            .problem(format!("this texture passes the limit of {} pixels a side", limits::TEXTURE_SIDE)));
    }
    let texel = |character: char| match composed.palette.0.iter().find(|(key, _)| *key == character) {
        Some((_, color)) => Ok(color.premultiplied().map(to_byte)),
        None if character == '.' => Ok([0; 4]),
        None => {
            Err(pixels.span.problem(format!("`{character}` has no colour in the `palette`")).help("`.` is transparent"))
        }
    };
    let characters = rows.iter().flat_map(|row| row.chars().chain(std::iter::repeat('.')).take(width));
    Ok(Bitmap {
        width: width as u32,
        height: rows.len() as u32,
        texels: characters.map(texel).collect::<Result<_, _>>()?,
    })
}
