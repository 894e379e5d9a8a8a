//! Where in its area a particle is born.

use glam::Vec2;
use kurbo::{Rect, Shape};

use crate::diagnostics::{At, Problem};
use crate::math::random::{Id, Purpose};
use crate::math::unit;
use crate::picture::Bitmap;
use crate::preset;
use crate::preset::Range;
use crate::scene::animation::Ordinal;
use crate::scene::context::Assets;
use crate::scene::paint::Seeds;
use crate::scene::path::{FlatPath, PathMeasure, TOLERANCE};
use crate::scene::text::Letters;
use crate::style::Align;

pub enum Area {
    Point,
    Rect(Vec2),
    /// Part of an ellipse, from `hole` times its radius outwards.
    Sector {
        radius: Vec2,
        hole: f32,
        arc: Range,
        by_radius: bool,
    },
    Along(PathMeasure),
    Pixels {
        pixels: Vec<Pixel>,
        /// The top left corner, and the width of a pixel.
        origin: Vec2,
        side: f32,
        colors: bool,
    },
}

pub struct Pixel {
    place: [u16; 2],
    color: [u8; 4],
    /// The sum of alpha up to and including this pixel, which weights the choice among them.
    weight: u64,
}

pub struct SpawnPoint {
    /// Relative to the emitter.
    pub offset: Vec2,
    /// Of any length; zero where there is no such direction.
    pub outward: Vec2,
    pub color: Option<[f32; 3]>,
}

impl Area {
    pub fn new(area: &At<preset::Area>, seeds: Seeds, assets: &mut Assets) -> Result<Self, Problem> {
        assets.textures.count_pixels(0, area.span)?;
        let along = |outline: FlatPath| outline.bounds().map(|_| Area::Along(PathMeasure::new(&outline)));
        let resolved = match &area.value {
            preset::Area::Circle(circle) => Some(Area::Sector {
                radius: circle.circle.0,
                hole: f32::from(circle.edge),
                arc: circle.arc,
                by_radius: false,
            }),
            preset::Area::Ring(preset::RingArea { ring, arc, by_radius }) => {
                let hole = (ring.low / ring.high.max(1e-9)) as f32;
                Some(Area::Sector { radius: Vec2::splat(ring.high as f32), hole, arc: *arc, by_radius: *by_radius })
            }
            preset::Area::Rect(preset::RectArea { rect, edge: false }) => Some(Area::Rect(*rect)),
            preset::Area::Rect(preset::RectArea { rect, .. }) => along(FlatPath::new(
                Rect::from_center_size((0.0, 0.0), (f64::from(rect.x), f64::from(rect.y))).path_elements(TOLERANCE),
            )),
            preset::Area::Line(preset::LineArea { line }) => {
                let mut measure = PathMeasure::new(&FlatPath { contours: vec![line.to_vec()] });
                measure.winding = 1.0;
                Some(Area::Along(measure))
            }
            preset::Area::Path(path) => match assets.paths.flatten(&path.path, area.span)? {
                outline if outline.is_closed() && !path.edge => Area::filled(&outline),
                outline => along(outline),
            },
            preset::Area::Image(image) => {
                let (texture, own_size) = assets.textures.first_cell(&image.image, image.size, seeds)?;
                let side = image.size.unwrap_or(own_size.x) / texture.bitmap.width as f32;
                Area::pixels(&texture.bitmap, texture.bitmap.size() * side * -0.5, side, image.edge, image.colors)
            }
            preset::Area::Text(text) => {
                let letters =
                    Letters::new(&text.text, &text.font, text.size, Align::Center, 2.0, true, &mut assets.textures)?;
                Area::pixels(&letters.bitmap, letters.origin, letters.side, text.edge, false)
            }
        };
        if let Some(Area::Pixels { pixels, .. }) = &resolved {
            assets.textures.count_pixels(pixels.len() as u64, area.span)?;
        }
        resolved.ok_or_else(|| area.span.problem("this area is empty, so nothing could be born in it"))
    }

    pub fn has_colors(&self) -> bool {
        matches!(self, Self::Pixels { colors: true, .. })
    }

    /// With a `turn`, places along an edge are spaced evenly.
    #[inline]
    pub fn spot(&self, id: Id, turn: Option<Ordinal>) -> SpawnPoint {
        let along = |closed| turn.map_or_else(|| id.unit(Purpose::PlaceAlong), |turn| turn.share(closed));
        let within = || Vec2::new(id.unit(Purpose::PlaceAcross), id.unit(Purpose::PlaceWithin));
        let radial = |offset| SpawnPoint { offset, outward: offset, color: None };
        match self {
            Self::Point => radial(Vec2::ZERO),
            Self::Rect(size) => radial((within() - 0.5) * size),
            Self::Sector { radius, hole, arc, by_radius } => {
                let direction = unit(arc.at(along(arc.high - arc.low >= 360.0)) as f32);
                let share = id.unit(Purpose::PlaceAcross);
                let out = if *by_radius {
                    hole + (1.0 - hole) * share
                } else {
                    (hole * hole + (1.0 - hole * hole) * share).sqrt()
                };
                SpawnPoint { offset: direction * radius * out, outward: direction, color: None }
            }
            Self::Along(route) => {
                let (offset, direction) = route.at(along(route.is_loop).into());
                SpawnPoint { offset, outward: -direction.perp() * route.winding, color: None }
            }
            Self::Pixels { pixels, origin, side, colors } => {
                let total = pixels[pixels.len() - 1].weight;
                let chosen = ((u128::from(id.of(Purpose::PlaceAlong).bits()) * u128::from(total)) >> 32) as u64;
                let Pixel { place, color: [r, g, b, a], .. } =
                    &pixels[pixels.partition_point(|pixel| pixel.weight <= chosen)];
                let color = colors.then(|| [r, g, b].map(|channel| f32::from(*channel) / f32::from(*a)));
                SpawnPoint { color, ..radial(origin + Vec2::from(place.map(f32::from)) * side + within() * side) }
            }
        }
    }

    /// The visible pixels of `bitmap`, whose top left lies at `origin`.
    fn pixels(bitmap: &Bitmap, origin: Vec2, side: f32, edge: bool, colors: bool) -> Option<Self> {
        let solid = |x: i64, y: i64| bitmap.get(x, y)[3] >= 128;
        let mut weight = 0;
        let places = (0..i64::from(bitmap.height)).flat_map(|y| (0..i64::from(bitmap.width)).map(move |x| (x, y)));
        let on_edge = |x, y| solid(x, y) && !(solid(x - 1, y) && solid(x + 1, y) && solid(x, y - 1) && solid(x, y + 1));
        let pixels =
            places.filter(|&(x, y)| if edge { on_edge(x, y) } else { bitmap.get(x, y)[3] > 0 }).map(|(x, y)| {
                weight += u64::from(bitmap.get(x, y)[3]);
                Pixel { place: [x as u16, y as u16], color: bitmap.get(x, y), weight }
            });
        let pixels: Vec<_> = pixels.collect();
        (!pixels.is_empty()).then_some(Self::Pixels { pixels, origin, side, colors })
    }

    fn filled(outline: &FlatPath) -> Option<Self> {
        const SIDE: f32 = 512.0;
        let [low, high] = outline.bounds()?;
        let resolution = SIDE / (high - low).max_element().max(1e-3);
        let size = ((high - low) * resolution).to_array().map(|side| (side.ceil() as u32).max(1));
        Self::pixels(
            &Bitmap::white(size, outline.coverage(low, resolution, size, false)),
            low,
            1.0 / resolution,
            false,
            false,
        )
    }
}
