//! The textures of a layer, and which of them a particle shows when.

use std::sync::Arc;

use glam::Vec2;

use super::bitmap::to_byte;
use super::{Bitmap, Inked, Resolver, Texture, builtin};
use crate::limits;
use crate::math::random::{Id, Purpose};
use crate::preset::texture::{self as spec, BuiltIn, Composed};
use crate::preset::{At, Problem, Span};

/// The size at which a built-in texture is drawn by default.
const BUILT_IN_SIZE: Vec2 = Vec2::splat(16.0);

/// What the rasteriser fills a sprite or a ribbon with.
#[derive(Clone)]
pub enum Form {
    Glow,
    /// An ellipse, less one that is `hole` times its size.
    Disc {
        hole: f32,
    },
    /// A rectangle, less one that is `hole` times its size.
    Box {
        hole: Vec2,
    },
    Inked(Inked),
    /// For ribbons: alpha `a + bc + dc²`, with c from −1 to 1 across.
    Profile([f32; 3]),
    Image(Arc<Texture>),
}

impl Form {
    /// The size of what is left out of its middle, as a share of its own.
    #[inline(always)]
    pub fn hole(&self) -> Vec2 {
        match *self {
            Self::Disc { hole } => Vec2::splat(hole),
            Self::Box { hole } => hole,
            _ => Vec2::ZERO,
        }
    }
}

/// What a texture is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Sprites,
    Ribbons,
    Pixels,
}

pub struct Skin {
    pub forms: Vec<Form>,
    /// The default size of each form.
    pub sizes: Vec<Vec2>,
    books: Vec<Flipbook>,
}

/// A run of forms: the cells of a flipbook, or the shapes of a built-in texture.
#[derive(Clone)]
struct Flipbook {
    first: usize,
    cells: usize,
    fps: Option<At<f32>>,
    looped: bool,
    random_start: bool,
}

impl Skin {
    pub fn single(form: Form, size: Vec2) -> Self {
        let book = Flipbook { first: 0, cells: 1, fps: None, looped: false, random_start: false };
        Self { forms: vec![form], sizes: vec![size], books: vec![book] }
    }

    /// The index of the form that `id` shows at `age` seconds, which is `life` of the way to its end.
    #[inline]
    pub fn cell(&self, id: Id, age: f32, life: f32) -> usize {
        let book = &self.books[id.pick(Purpose::Texture, self.books.len())];
        // The nudge keeps a cell that starts exactly now from being lost to rounding.
        let played = (book.fps.as_ref().map_or(life * book.cells as f32, |fps| age * fps.value) + 1e-3) as u32 as usize;
        let cell = played + if book.random_start { id.pick(Purpose::FirstCell, book.cells) } else { 0 };
        book.first + if book.looped { cell % book.cells } else { cell.min(book.cells - 1) }
    }

    /// For each flipbook that repeats at its own rate: where that is written, and its cells and seconds.
    pub fn cycles(&self) -> impl Iterator<Item = (Span, f64, f64)> + '_ {
        let repeating = self.books.iter().filter(|book| book.looped && book.cells > 1);
        repeating.filter_map(|book| {
            book.fps
                .as_ref()
                .filter(|fps| fps.value > 0.0)
                .map(|fps| (fps.span, book.cells as f64, book.cells as f64 / f64::from(fps.value)))
        })
    }
}

impl Resolver<'_> {
    pub(super) fn skin(&mut self, textures: &[At<spec::Texture>], usage: Use) -> Skin {
        let mut skin = Skin { forms: Vec::new(), sizes: Vec::new(), books: Vec::new() };
        for texture in textures {
            let cells = self.cells(texture, usage);
            let Some(cells) = self.attempt(cells) else { continue };
            let (fps, looped, random_start) = match &texture.value {
                spec::Texture::Composed(book) => (
                    book.fps.clone(),
                    book.r#loop.unwrap_or(book.fps.is_some() || book.random_start),
                    book.random_start,
                ),
                _ => (Some(At::default()), true, true),
            };
            skin.books.push(Flipbook { first: skin.forms.len(), cells: cells.len(), fps, looped, random_start });
            for (form, size) in cells {
                skin.forms.push(form);
                skin.sizes.push(size);
            }
        }
        let default = if usage == Use::Ribbons { Form::Profile([1.0, 0.0, 0.0]) } else { Form::Glow };
        if skin.books.is_empty() { Skin::single(default, BUILT_IN_SIZE) } else { skin }
    }

    /// The pixels of a texture's first cell, and its default size.
    pub(super) fn first_cell(&mut self, texture: &At<spec::Texture>) -> Result<(Arc<Texture>, Vec2), Problem> {
        match self.cells(texture, Use::Pixels)?.swap_remove(0) {
            (Form::Image(texture), size) => Ok((texture, size)),
            _ => unreachable!("a texture that is wanted for its pixels is an image"),
        }
    }

    /// At least one form, each with its default size.
    fn cells(&mut self, texture: &At<spec::Texture>, usage: Use) -> Result<Vec<(Form, Vec2)>, Problem> {
        let at_own_size = |texture: Arc<Texture>| {
            let size = texture.bitmap.size();
            (Form::Image(texture), size)
        };
        let composed = match &texture.value {
            spec::Texture::BuiltIn(name) => {
                return Ok(built_in(*name, usage).into_iter().map(|form| (form, BUILT_IN_SIZE)).collect());
            }
            spec::Texture::File(file) => return Ok(vec![at_own_size(self.image(file)?)]),
            spec::Texture::Composed(composed) => composed,
        };
        let sheet = match (&composed.file, &composed.pixels) {
            (Some(file), _) => self.image(file)?,
            (_, Some(pixels)) => {
                self.count_pixels(0, pixels.span)?;
                self.texture(draw_pixels(pixels, composed)?, true, pixels.span)?
            }
            _ if composed.frames.is_empty() => return Err(texture.span.problem("this flipbook has no frames")),
            _ => return composed.frames.iter().map(|frame| Ok(self.cells(frame, usage)?.swap_remove(0))).collect(),
        };
        let [columns, rows] = composed.grid;
        let count = match &composed.cells {
            Some(cells) if cells.value > columns * rows => {
                return Err(cells.span.problem(format!("the grid has only {} cells", columns * rows)));
            }
            cells => cells.as_ref().map_or(columns * rows, |cells| cells.value),
        };
        if columns * rows == 1 {
            return Ok(vec![at_own_size(sheet)]);
        }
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

    fn image(&mut self, file: &At<String>) -> Result<Arc<Texture>, Problem> {
        let key = (file.span.source, file.value.clone());
        if let Some(texture) = self.images.get(&key) {
            return Ok(texture.clone());
        }
        self.count_pixels(0, file.span)?;
        let bitmap = Bitmap::decode(&self.document.read_file(file)?);
        let bitmap =
            bitmap.map_err(|cause| file.span.problem(format!("cannot use `{}` as a texture: {cause}", file.value)))?;
        let texture = self.texture(bitmap, false, file.span)?;
        self.images.insert(key, texture.clone());
        Ok(texture)
    }

    pub(super) fn texture(&mut self, bitmap: Bitmap, crisp: bool, span: Span) -> Result<Arc<Texture>, Problem> {
        self.count_pixels(bitmap.texels.len() as u64, span)?;
        Ok(Arc::new(Texture::new(bitmap, crisp)))
    }

    /// With 0, it only refuses more work once the limit has been passed.
    pub(super) fn count_pixels(&mut self, more: u64, span: Span) -> Result<(), Problem> {
        self.texture_pixels += more;
        if self.texture_pixels > limits::TEXTURE_PIXELS {
            return Err(span.problem(format!(
                "together the textures, areas and masks pass the limit of {} pixels",
                limits::TEXTURE_PIXELS
            )));
        }
        Ok(())
    }
}

fn built_in(name: BuiltIn, usage: Use) -> Vec<Form> {
    vec![match (usage, name) {
        (Use::Sprites, BuiltIn::Glow) => Form::Glow,
        (Use::Sprites, BuiltIn::Circle) => Form::Disc { hole: 0.0 },
        (Use::Sprites, BuiltIn::Ring) => Form::Disc { hole: builtin::RING_HOLE },
        (Use::Sprites, BuiltIn::Square | BuiltIn::Solid) => Form::Box { hole: Vec2::ZERO },
        (Use::Ribbons, BuiltIn::Square | BuiltIn::Solid) => Form::Profile([1.0, 0.0, 0.0]),
        (Use::Ribbons, BuiltIn::FadeSide) => Form::Profile([0.5, -0.5, 0.0]),
        (Use::Ribbons, BuiltIn::FadeEdges) => Form::Profile([1.0, 0.0, -1.0]),
        _ => return builtin::textures(name).iter().cloned().map(Form::Image).collect(),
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
