//! Sprites, shapes and text: layers that are one picture.

use std::sync::Arc;

use glam::Vec2;

use super::layer::Site;
use super::looping::{cannot_loop, laps_in};
use super::shape::Shape;
use super::skin::Use;
use super::solid::{Mask, Solid};
use super::{Bitmap, Extent, Form, Paint, Resolver, Skin, Texture};
use crate::math::Keys;
use crate::preset::{Problem, figure as spec};

pub struct Figure {
    pub art: Art,
    pub opacity: Keys<f64>,
    /// Drawn without smoothing, even outside pixel art.
    pub aliased: bool,
    /// What particles hit, if any collide with this layer. A shape works that out from its outline instead.
    pub mask: Option<Mask>,
}

pub enum Art {
    Image { skin: Skin, width: Option<Keys<f64>>, anchor: Vec2 },
    Shape(Shape),
}

impl Figure {
    /// The top left corner and the size of an image's `cell`, about the layer's position.
    pub fn frame(skin: &Skin, width: &Option<Keys<f64>>, anchor: Vec2, cell: usize, seconds: f64) -> [Vec2; 2] {
        let own = skin.sizes[cell];
        let size = width.as_ref().map_or(own, |width| own * (width.at(seconds).max(0.0) as f32 / own.x));
        [-anchor * size, size]
    }

    /// Where its surfaces are at `seconds`, unless its size never changes.
    pub fn extent(&self, seconds: f64) -> Option<Extent> {
        match &self.art {
            Art::Shape(shape) => (!shape.is_still()).then(|| shape.extent(seconds)),
            Art::Image { skin, width, anchor } => width.as_ref().filter(|width| !width.is_constant()).map(|_| {
                let [corner, size] = Self::frame(skin, width, *anchor, 0, seconds);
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
    pub fn solid(&self, seconds: f64) -> Arc<Solid> {
        match &self.art {
            Art::Shape(shape) => shape.solid(seconds),
            Art::Image { skin, width, anchor } => {
                let [corner, size] = Self::frame(skin, width, *anchor, 0, seconds);
                Arc::new(Solid::Pixels { corner, size })
            }
        }
    }
}

impl Site<'_> {
    /// Whether any particles collide with this layer.
    fn is_hit(&self) -> bool {
        self.hierarchy.is_hit[self.index]
    }
}

impl Resolver<'_> {
    pub(super) fn sprite(&mut self, sprite: &spec::Sprite, site: &Site) -> Result<Figure, Problem> {
        let first = sprite.texture.first().ok_or_else(|| site.span.problem("this sprite has no texture"))?;
        let skin = self.skin(&sprite.texture, Use::Sprites);
        for (period, (span, cells, seconds)) in
            site.placement.period.into_iter().flat_map(|period| skin.cycles().map(move |cycle| (period, cycle)))
        {
            self.attempt(
                laps_in(period, seconds)
                    .map_err(|fits| cannot_loop(span, "this flipbook", "fps", fits.into_iter().map(|fit| cells / fit))),
            );
        }
        let mask = match site.is_hit() {
            true if skin.forms.len() > 1 => {
                return Err(first.span.problem("a sprite that particles hit needs one still texture"));
            }
            true => Some(self.first_cell(first).and_then(|(texture, _)| self.mask(texture, site))?),
            false => None,
        };
        let art = Art::Image { skin, width: sprite.size.clone(), anchor: sprite.anchor };
        Ok(Figure { art, opacity: sprite.opacity.clone(), aliased: false, mask })
    }

    pub(super) fn text(&mut self, text: &spec::Text, site: &Site) -> Result<Figure, Problem> {
        let antialias = text.antialias && !self.pixel_art;
        let resolution = if antialias { self.resolution(site) } else { 1.0 };
        let letters = self.letters(&text.text, &text.font, text.size, text.align, resolution, antialias)?;
        let Bitmap { width, height, texels } = &letters.bitmap;
        let mut bitmap = Bitmap { width: *width, height: *height, texels: vec![[0; 4]; texels.len()] };
        let coverage: Vec<_> = texels.iter().map(|texel| texel[3]).collect();
        super::shape::paint_over(
            &mut bitmap,
            &coverage,
            &Paint::new(&text.color),
            super::shape::upright_grid(letters.origin, letters.side),
        );

        let size = bitmap.size() * letters.side;
        // Whole pixels keep the letters sharp when the position is whole.
        let corner = letters.origin + ((0.5 - text.anchor) * letters.extent).round();
        let texture: Arc<Texture> = self.texture(bitmap, text.font.is_none(), text.text.span)?;
        let mask = site.is_hit().then(|| self.mask(texture.clone(), site)).transpose()?;
        let art = Art::Image { skin: Skin::single(Form::Image(texture), size), width: None, anchor: -corner / size };
        Ok(Figure { art, opacity: text.opacity.clone(), aliased: !antialias, mask })
    }

    pub(super) fn shape(&mut self, shape: &spec::Shape, site: &Site) -> Result<Figure, Problem> {
        let outline = shape.path.as_ref().map(|path| self.outline(path, site.span)).transpose()?;
        let resolved = Shape::new(shape, outline, self.resolution(site), !self.pixel_art, site)?;
        self.count_pixels(resolved.texture_pixels(0.0), site.span)?;
        Ok(Figure { art: Art::Shape(resolved), opacity: shape.opacity.clone(), aliased: false, mask: None })
    }

    fn mask(&mut self, texture: Arc<Texture>, site: &Site) -> Result<Mask, Problem> {
        self.count_pixels(texture.bitmap.texels.len() as u64, site.span).map(|()| Mask::new(texture))
    }

    /// Texels per canvas unit that keep a figure sharp at its largest.
    fn resolution(&self, site: &Site) -> f32 {
        (self.scale * site.largest_scale).clamp(1e-3, 1e3)
    }
}
