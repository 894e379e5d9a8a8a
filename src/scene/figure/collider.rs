//! What particles hit, and where a straight move first meets it.

use std::sync::Arc;

use glam::Vec2;

use crate::scene::paint::Texture;
use crate::scene::path::FlatPath;

/// Edges that share one bounding box, so that a move far from them skips them all.
const EDGES_PER_GROUP: usize = 16;

/// About the layer's position. A particle that is inside already passes out freely.
pub enum Collider {
    /// The inner radius, which may be 0, and the outer.
    Ring([f32; 2]),
    /// Areas that may overlap, each filled by the non-zero rule.
    Polygons(Vec<Vec<EdgeGroup>>),
    /// The layer's mask, stretched over this rectangle.
    Pixels { corner: Vec2, size: Vec2 },
}

pub struct EdgeGroup {
    bounds: [Vec2; 2],
    edges: Vec<[Vec2; 2]>,
}

#[derive(Clone, Copy)]
pub struct Contact {
    /// How much of the move is made before the hit.
    pub share: f32,
    /// Points out of the surface; of any length.
    pub normal: Vec2,
}

impl Collider {
    pub(super) fn polygons(outlines: impl Iterator<Item = FlatPath>) -> Self {
        let groups = |outline: FlatPath| {
            let closed = outline.contours.iter().flat_map(|points| points.iter().zip(points.iter().cycle().skip(1)));
            let edges: Vec<_> = closed.filter(|(a, b)| a != b).map(|(a, b)| [*a, *b]).collect();
            let group = |edges: &[[Vec2; 2]]| {
                let bounds = edges
                    .as_flattened()
                    .iter()
                    .fold([Vec2::MAX, Vec2::MIN], |[low, high], point| [low.min(*point), high.max(*point)]);
                EdgeGroup { bounds, edges: edges.to_vec() }
            };
            edges.chunks(EDGES_PER_GROUP).map(group).collect()
        };
        Self::Polygons(outlines.map(groups).collect())
    }

    /// The top left and bottom right corners.
    pub fn bounds(&self) -> [Vec2; 2] {
        match self {
            Self::Ring([_, radius]) => [Vec2::splat(-radius), Vec2::splat(*radius)],
            Self::Pixels { corner, size } => [*corner, corner + size],
            Self::Polygons(areas) => areas
                .iter()
                .flatten()
                .fold([Vec2::ZERO; 2], |[low, high], group| [low.min(group.bounds[0]), high.max(group.bounds[1])]),
        }
    }

    pub fn contains(&self, point: Vec2, mask: Option<&CollisionMask>) -> bool {
        match self {
            Self::Ring([inner, outer]) => (*inner..*outer).contains(&point.length()),
            Self::Polygons(areas) => areas.iter().any(|groups| winding(groups, point) != 0),
            Self::Pixels { corner, size } => {
                mask.is_some_and(|mask| mask.is_solid((point - corner) * (mask.texture.bitmap.size() / size)))
            }
        }
    }

    pub fn contact(&self, from: Vec2, to: Vec2, mask: Option<&CollisionMask>) -> Option<Contact> {
        match self {
            Self::Ring([inner, outer]) if inner >= outer => None,
            Self::Ring([inner, _]) if from.length() < *inner => leave_circle(*inner, from, to),
            Self::Ring([_, outer]) => hit_circle(*outer, from, to),
            Self::Polygons(areas) => {
                let first = areas
                    .iter()
                    .flatten()
                    .filter_map(|group| group.contact(from, to))
                    .min_by(|a, b| a.share.total_cmp(&b.share))?;
                (!self.contains(from, mask)).then_some(first)
            }
            Self::Pixels { corner, size } => {
                let mask = mask.filter(|_| size.min_element() > 0.0)?;
                let texels = mask.texture.bitmap.size() / size;
                mask.contact((from - corner) * texels, (to - corner) * texels)
            }
        }
    }
}

fn hit_circle(radius: f32, from: Vec2, to: Vec2) -> Option<Contact> {
    let way = to - from;
    let (approach, outside) = (-from.dot(way), (from.length() - radius) * (from.length() + radius));
    let discriminant = approach * approach - way.length_squared() * outside;
    if outside < 0.0 || approach <= 0.0 || discriminant < 0.0 {
        return None;
    }
    let share = outside / (approach + discriminant.sqrt());
    (share <= 1.0).then(|| Contact { share, normal: from + way * share })
}

/// For a move that starts inside.
fn leave_circle(radius: f32, from: Vec2, to: Vec2) -> Option<Contact> {
    let way = to - from;
    let (outward, inside) = (from.dot(way), (radius - from.length()) * (radius + from.length()));
    let share = inside / (outward + (outward * outward + way.length_squared() * inside).sqrt());
    (share <= 1.0).then(|| Contact { share, normal: -(from + way * share) })
}

impl EdgeGroup {
    fn contact(&self, from: Vec2, to: Vec2) -> Option<Contact> {
        if from.max(to).cmplt(self.bounds[0]).any() || from.min(to).cmpgt(self.bounds[1]).any() {
            return None;
        }
        let way = to - from;
        let crossing = |&[a, b]: &[Vec2; 2]| {
            // Neighbouring edges judge their shared corner alike, so no move slips between them.
            let straddles = (way.perp_dot(a - from) > 0.0) != (way.perp_dot(b - from) > 0.0);
            let normal = (b - a).perp();
            let share = normal.dot(a - from) / normal.dot(way);
            (straddles && (0.0..=1.0).contains(&share))
                .then(|| Contact { share, normal: normal * -normal.dot(way).signum() })
        };
        self.edges.iter().filter_map(crossing).min_by(|a, b| a.share.total_cmp(&b.share))
    }
}

fn winding(groups: &[EdgeGroup], point: Vec2) -> i32 {
    let level = groups.iter().filter(|group| (group.bounds[0].y..=group.bounds[1].y).contains(&point.y));
    let crossing = |&[a, b]: &[Vec2; 2]| match ((a.y <= point.y, b.y <= point.y), (b - a).perp_dot(point - a)) {
        ((true, false), side) if side > 0.0 => 1,
        ((false, true), side) if side < 0.0 => -1,
        _ => 0,
    };
    level.flat_map(|group| &group.edges).map(crossing).sum()
}

/// Which texels of a sprite are solid: those at least half opaque.
#[derive(Clone)]
pub struct CollisionMask {
    pub texture: Arc<Texture>,
    pub solid: Vec<bool>,
}

impl CollisionMask {
    pub fn new(texture: Arc<Texture>) -> Self {
        Self { solid: texture.bitmap.texels.iter().map(Self::holds).collect(), texture }
    }

    pub fn holds(texel: &[u8; 4]) -> bool {
        texel[3] >= 128
    }

    fn is_solid(&self, texel: Vec2) -> bool {
        let bitmap = &self.texture.bitmap;
        texel.cmpge(Vec2::ZERO).all()
            && texel.cmplt(bitmap.size()).all()
            && self.solid[texel.y as usize * bitmap.width as usize + texel.x as usize]
    }

    /// Walks every texel that the move crosses, so that no wall is too thin.
    fn contact(&self, from: Vec2, to: Vec2) -> Option<Contact> {
        let (way, size) = (to - from, self.texture.bitmap.size());
        let forward = way.signum();
        let share_at =
            |axis: usize, line: f32| if way[axis] == 0.0 { f32::INFINITY } else { (line - from[axis]) / way[axis] };
        // Skip ahead to a texel's distance from the image.
        let arrival = |axis: usize| {
            if way[axis] == 0.0 { 0.0 } else { share_at(axis, -1.0).min(share_at(axis, size[axis] + 1.0)) }
        };
        let mut texel = (from + way * arrival(0).max(arrival(1)).clamp(0.0, 1.0)).floor();
        let mut inside = self.is_solid(texel);
        for _ in 0..(size.x + size.y) as u32 + 6 {
            let next = |axis: usize| share_at(axis, texel[axis] + forward[axis].max(0.0));
            let axis = usize::from(next(1) < next(0));
            let share = next(axis);
            if share > 1.0 {
                break;
            }
            texel[axis] += forward[axis];
            let was_inside = std::mem::replace(&mut inside, self.is_solid(texel));
            if inside && !was_inside {
                return Some(Contact { share: share.max(0.0), normal: Vec2::AXES[axis] * -forward[axis] });
            }
        }
        None
    }
}
