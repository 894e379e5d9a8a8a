//! The textures of a layer, and which of them a particle shows when.

use std::sync::Arc;

use glam::Vec2;

use super::bitmap::to_byte;
use super::{Bitmap, Inked, Resolver, Texture, builtin};
use crate::decode::{self, ImageFile};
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
    pace: Pace,
    looped: bool,
    random_start: bool,
}

#[derive(Clone)]
enum Pace {
    OverLife,
    /// Cells a second.
    Steady(At<f32>),
    /// The second at which each cell ends, as an animated file has it.
    Timed(At<Vec<f32>>),
}

/// The frames of an image file. Most have one.
pub(super) struct ImageFrames {
    textures: Vec<Arc<Texture>>,
    /// The second at which each ends.
    ends: Vec<f32>,
    loops: bool,
}

impl Flipbook {
    /// The cell that has been reached from the cell `first`. It may lie beyond the last.
    #[inline]
    fn played(&self, first: usize, age: f32, life: f32) -> usize {
        // The nudge keeps a cell that starts exactly now from being lost to rounding.
        let whole = |cells: f32| (cells + 1e-3) as u32 as usize;
        match &self.pace {
            Pace::OverLife => first + whole(life * self.cells as f32),
            Pace::Steady(fps) => first + whole(age * fps.value),
            Pace::Timed(ends) => {
                let seconds = age + first.checked_sub(1).map_or(0.0, |before| ends[before]) + 1e-4;
                let seconds = if self.looped { seconds.rem_euclid(ends[ends.len() - 1]) } else { seconds };
                ends.partition_point(|&end| end <= seconds)
            }
        }
    }
}

impl Skin {
    pub fn single(form: Form, size: Vec2) -> Self {
        let book = Flipbook { first: 0, cells: 1, pace: Pace::OverLife, looped: false, random_start: false };
        Self { forms: vec![form], sizes: vec![size], books: vec![book] }
    }

    /// The index of the form that `id` shows at `age` seconds, which is `life` of the way to its end.
    #[inline]
    pub fn cell(&self, id: Id, age: f32, life: f32) -> usize {
        let book = &self.books[id.pick(Purpose::Texture, self.books.len())];
        let first = if book.random_start { id.pick(Purpose::FirstCell, book.cells) } else { 0 };
        let cell = book.played(first, age, life);
        book.first + if book.looped { cell % book.cells } else { cell.min(book.cells - 1) }
    }

    /// For each flipbook that repeats at its own rate: where that is written, and its cells and seconds.
    pub fn cycles(&self) -> impl Iterator<Item = (Span, f64, f64)> + '_ {
        let repeating = self.books.iter().filter(|book| book.looped && book.cells > 1);
        repeating.filter_map(|book| match &book.pace {
            Pace::Steady(fps) if fps.value > 0.0 => {
                Some((fps.span, book.cells as f64, book.cells as f64 / f64::from(fps.value)))
            }
            Pace::Timed(ends) => Some((ends.span, book.cells as f64, ends[ends.len() - 1].into())),
            _ => None,
        })
    }
}

impl Resolver<'_> {
    pub(super) fn skin(&mut self, textures: &[At<spec::Texture>], usage: Use) -> Skin {
        let mut skin = Skin { forms: Vec::new(), sizes: Vec::new(), books: Vec::new() };
        for texture in textures {
            let cells = self.cells(texture, usage);
            let Some(cells) = self.attempt(cells) else { continue };
            skin.books.push(self.flipbook(texture, skin.forms.len(), cells.len()));
            for (form, size) in cells {
                skin.forms.push(form);
                skin.sizes.push(size);
            }
        }
        let default = if usage == Use::Ribbons { Form::Profile([1.0, 0.0, 0.0]) } else { Form::Glow };
        if skin.books.is_empty() { Skin::single(default, BUILT_IN_SIZE) } else { skin }
    }

    /// How the `cells` of a texture are played. They start at the form `first`.
    fn flipbook(&self, texture: &At<spec::Texture>, first: usize, cells: usize) -> Flipbook {
        let (file, table) = match &texture.value {
            // Each particle keeps the shape that it draws.
            spec::Texture::BuiltIn(_) => {
                return Flipbook { first, cells, pace: Pace::Steady(At::default()), looped: true, random_start: true };
            }
            spec::Texture::File(file) => (Some(file), None),
            spec::Texture::Composed(table) => (table.file.as_ref().filter(|_| table.grid == [1, 1]), Some(table)),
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
            spec::Texture::File(file) => {
                return Ok(self.image(file)?.textures.iter().cloned().map(at_own_size).collect());
            }
            spec::Texture::Composed(composed) => composed,
        };
        let frames = match (&composed.file, &composed.pixels) {
            (Some(file), _) => self.image(file)?.textures.clone(),
            (_, Some(pixels)) => {
                self.count_pixels(0, pixels.span)?;
                vec![self.texture(draw_pixels(pixels, composed)?, true, pixels.span)?]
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
            decode::open(self.document.read_file(file)?, limits::TEXTURE_SIDE).map_err(unusable)?;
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
