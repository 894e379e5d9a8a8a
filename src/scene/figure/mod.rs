//! Sprites, shapes and text: layers that are one picture.

mod collider;
mod growth;
mod pixel_shape;
mod shape;

use std::sync::Arc;

use glam::Vec2;

pub use collider::{Collider, CollisionMask, Contact};
pub use growth::Extent;
pub use pixel_shape::Patch;

use super::animation::{cannot_loop, laps_in};
use super::context::{Assets, LayerContext};
use super::paint::{Paint, Shader, Texture, TextureLoader, TextureSet, Use, upright_grid};
use super::text::Letters;
use crate::diagnostics::{Problem, Span};
use crate::math::{Keys, NoiseClock};
use crate::picture::Bitmap;
use crate::preset;
use shape::Shape;

pub struct Figure {
    pub art: Art,
    pub opacity: Keys<f64>,
    /// Drawn without smoothing, even outside pixel art.
    pub aliased: bool,
    /// What particles hit, if any collide with this layer. A shape works that out from its outline instead.
    pub mask: Option<CollisionMask>,
    /// For text whose paint moves.
    pub lettering: Option<Lettering>,
}

/// Letters, and what they are painted with.
pub struct Lettering {
    pub coverage: Vec<u8>,
    size: [u32; 2],
    /// As [`Paint::through`] takes it.
    grid: [Vec2; 3],
    paint: Paint,
    crisp: bool,
}

impl Lettering {
    pub fn texture(&self, clock: NoiseClock) -> Arc<Texture> {
        Arc::new(Texture::new(self.paint.at_instant(clock).through(&self.coverage, self.size, self.grid), self.crisp))
    }
}

pub enum Art {
    Image { textures: TextureSet, width: Option<Keys<f64>>, anchor: Vec2 },
    Shape(Shape),
}

impl Figure {
    pub fn sprite(sprite: &preset::Sprite, context: &LayerContext, assets: &mut Assets) -> Result<Self, Problem> {
        let first = sprite.texture.first().ok_or_else(|| context.span.problem("this sprite has no texture"))?;
        let textures =
            TextureSet::new(&sprite.texture, Use::Sprites, context.seeds, &mut assets.textures, context.problems);
        for (period, (span, cells, seconds)) in
            context.placement.period.into_iter().flat_map(|period| textures.cycles().map(move |cycle| (period, cycle)))
        {
            context
                .problems
                .attempt(laps_in(period, seconds).map_err(|fits| {
                    cannot_loop(span, "this flipbook", "fps", fits.into_iter().map(|fit| cells / fit))
                }));
        }
        let mask = match context.hierarchy.is_hit[context.index] {
            true if textures.shaders.len() > 1 => {
                return Err(first.span.problem("a sprite that particles hit needs one still texture"));
            }
            true => Some(
                assets
                    .textures
                    .first_cell(first, sprite.size.as_ref().map(peak), context.seeds)
                    .and_then(|(texture, _)| collision_mask(texture, context.span, &mut assets.textures))?,
            ),
            false => None,
        };
        let art = Art::Image { textures, width: sprite.size.clone(), anchor: sprite.anchor };
        Ok(Figure { art, opacity: sprite.opacity.clone(), aliased: false, mask, lettering: None })
    }

    pub fn text(text: &preset::Text, context: &LayerContext, assets: &mut Assets) -> Result<Self, Problem> {
        let antialias = text.antialias && !context.canvas.pixel_art;
        let resolution = if antialias { resolution(context) } else { 1.0 };
        let letters =
            Letters::new(&text.text, &text.font, text.size, text.align, resolution, antialias, &mut assets.textures)?;
        let Bitmap { width, height, texels } = &letters.bitmap;
        let lettering = Lettering {
            coverage: texels.iter().map(|texel| texel[3]).collect(),
            size: [*width, *height],
            grid: upright_grid(letters.origin, letters.side),
            paint: Paint::new(&text.color, context.seeds),
            crisp: text.font.is_none(),
        };
        let size = letters.bitmap.size() * letters.side;
        // Whole pixels keep the letters sharp when the position is whole.
        let corner = letters.origin + ((0.5 - text.anchor) * letters.extent).round();
        assets.textures.count_pixels(texels.len() as u64, text.text.span)?;
        let texture = lettering.texture(NoiseClock::default());
        let is_hit = context.hierarchy.is_hit[context.index];
        let mask = is_hit.then(|| collision_mask(texture.clone(), context.span, &mut assets.textures)).transpose()?;
        let art = Art::Image {
            textures: TextureSet::single(Shader::Image(texture), size),
            width: None,
            anchor: -corner / size,
        };
        Ok(Figure {
            art,
            opacity: text.opacity.clone(),
            aliased: !antialias,
            mask,
            lettering: lettering.paint.moves().then_some(lettering),
        })
    }

    pub fn shape(shape: &preset::Shape, context: &LayerContext, assets: &mut Assets) -> Result<Self, Problem> {
        let outline = shape.path.as_ref().map(|path| assets.paths.flatten(path, context.span)).transpose()?;
        let resolved = Shape::new(shape, outline, resolution(context), !context.canvas.pixel_art, context)?;
        assets.textures.count_pixels(resolved.texture_pixels(0.0), context.span)?;
        Ok(Figure {
            art: Art::Shape(resolved),
            opacity: shape.opacity.clone(),
            aliased: false,
            mask: None,
            lettering: None,
        })
    }

    /// The top left corner and the size of an image's `cell`, about the layer's position.
    pub fn frame(
        textures: &TextureSet,
        width: &Option<Keys<f64>>,
        anchor: Vec2,
        cell: usize,
        seconds: f64,
    ) -> [Vec2; 2] {
        let own = textures.sizes[cell];
        let size = width.as_ref().map_or(own, |width| own * (width.at(seconds).max(0.0) as f32 / own.x));
        [-anchor * size, size]
    }

    /// The size of an image's `cell` at its largest.
    pub fn largest_size(textures: &TextureSet, width: &Option<Keys<f64>>, cell: usize) -> Vec2 {
        let own = textures.sizes[cell];
        width.as_ref().map_or(own, |width| own * (peak(width) / own.x))
    }

    /// Where its surfaces are at `seconds`, unless its size never changes.
    pub fn extent(&self, seconds: f64) -> Option<Extent> {
        match &self.art {
            Art::Shape(shape) => (!shape.is_still()).then(|| shape.extent(seconds)),
            Art::Image { textures, width, anchor } => width.as_ref().filter(|width| !width.is_constant()).map(|_| {
                let [corner, size] = Self::frame(textures, width, *anchor, 0, seconds);
                Extent::Frame([corner, corner, corner + size, corner + size])
            }),
        }
    }

    /// The seconds at which its size has a key.
    pub fn size_keys(&self) -> impl Iterator<Item = f64> {
        match &self.art {
            Art::Shape(shape) => shape.size_keys(),
            Art::Image { width, .. } => width.iter().flat_map(Keys::places).collect(),
        }
        .into_iter()
    }

    /// What particles hit at `seconds` on the layer's clock, about its position.
    pub fn collider(&self, seconds: f64) -> Arc<Collider> {
        match &self.art {
            Art::Shape(shape) => shape.collider(seconds),
            Art::Image { textures, width, anchor } => {
                let [corner, size] = Self::frame(textures, width, *anchor, 0, seconds);
                Arc::new(Collider::Pixels { corner, size })
            }
        }
    }
}

fn peak(size: &Keys<f64>) -> f32 {
    size.values().fold(1e-3, f64::max) as f32
}

fn collision_mask(texture: Arc<Texture>, span: Span, loader: &mut TextureLoader) -> Result<CollisionMask, Problem> {
    loader.count_pixels(texture.bitmap.texels.len() as u64, span).map(|()| CollisionMask::new(texture))
}

/// Texels per canvas unit that keep a figure sharp at its largest.
fn resolution(context: &LayerContext) -> f32 {
    (context.canvas.scale * context.largest_scale * context.canvas.zoom).clamp(1e-3, 1e3)
}
