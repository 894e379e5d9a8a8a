//! The textures of a layer, and which of them a particle shows when.

use std::borrow::Cow;

use glam::Vec2;

use super::flipbook::{Flipbook, Pace};
use super::loader::{BUILT_IN_SIZE, TextureLoader, Use};
use super::plane::Seeds;
use super::shader::Shader;
use crate::diagnostics::{At, Problems, Span};
use crate::math::NoiseClock;
use crate::math::random::{Id, Purpose};
use crate::preset;

pub struct TextureSet {
    pub shaders: Vec<Shader>,
    /// The default size of each shader.
    pub sizes: Vec<Vec2>,
    books: Vec<Flipbook>,
}

impl TextureSet {
    pub fn new(
        textures: &[At<preset::Texture>],
        usage: Use,
        seeds: Seeds,
        loader: &mut TextureLoader,
        problems: &Problems,
    ) -> Self {
        let mut set = Self { shaders: Vec::new(), sizes: Vec::new(), books: Vec::new() };
        for texture in textures {
            let Some(cells) = problems.attempt(loader.cells(texture, usage, seeds)) else { continue };
            set.books.push(loader.flipbook(texture, set.shaders.len(), cells.len()));
            for (shader, size) in cells {
                set.shaders.push(shader);
                set.sizes.push(size);
            }
        }
        let default = if usage == Use::Ribbons { Shader::Profile([1.0, 0.0, 0.0]) } else { Shader::Glow };
        if set.books.is_empty() { Self::single(default, BUILT_IN_SIZE) } else { set }
    }

    pub fn has_noise(&self) -> bool {
        self.shaders.iter().any(|shader| shader.noise().is_some())
    }

    /// The shader of one `cell` alone. A noise is taken at `clock`, and fills `size` of its units.
    pub fn shader_at(&self, cell: usize, clock: NoiseClock, size: Vec2) -> Cow<'_, [Shader]> {
        match self.shaders[cell].noise() {
            Some(noise) => vec![Shader::painted(noise.at_instant(clock).into_owned(), size)].into(),
            None => self.shaders[cell..=cell].into(),
        }
    }

    pub fn single(shader: Shader, size: Vec2) -> Self {
        let book = Flipbook { first: 0, cells: 1, pace: Pace::OverLife, looped: false, random_start: false };
        Self { shaders: vec![shader], sizes: vec![size], books: vec![book] }
    }

    /// The index of the shader that `id` shows at `age` seconds, which is `life` of the way to its end.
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
