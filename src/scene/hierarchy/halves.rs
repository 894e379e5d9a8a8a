//! Which plane a layer's `half` is a half of.

use super::graph::Hierarchy;
use crate::preset::Kind;
use crate::style::Half;

#[derive(Clone, Copy)]
pub struct Halving {
    /// Its own, or that of the nearest layer above it that has one.
    pub half: Option<Half>,
    pub plane: PlaneOwner,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PlaneOwner {
    /// The layer itself, or the ancestor that is so many steps above it.
    Above(usize),
    /// All of a copy lies as deep as the particle that carries or fires it.
    Carrier,
}

impl Halving {
    /// The plane is that of the nearest layer with a tilt, or else with a `half`.
    pub fn new(index: usize, hierarchy: &Hierarchy) -> Self {
        let layers = hierarchy.layers;
        // A trail's head is at its own position, so it is its parent's plane that it runs through.
        let is_laid = matches!(&layers[index].kind, Kind::Trail(_, source) if source.path.is_none());
        let own: Vec<_> = hierarchy.below_host(index).enumerate().collect();
        let own = &own[usize::from(is_laid && own.len() > 1)..];
        let is_on_plane = |layer: usize| layers[layer].is_tilted() || layers[layer].common.half.is_some();
        let top = hierarchy.below_host(index).last().unwrap_or(index);
        let mut hosts = hierarchy.carrier(index).into_iter().chain(hierarchy.sources[top].iter().copied());
        let is_carried_on_plane = hosts.any(|host| hierarchy.upwards(host).any(is_on_plane));
        let plane = match own.iter().find(|(_, layer)| layers[*layer].is_tilted()) {
            Some(&(steps, _)) => PlaneOwner::Above(steps),
            None if is_carried_on_plane => PlaneOwner::Carrier,
            None => PlaneOwner::Above(own.iter().find(|(_, layer)| is_on_plane(*layer)).unwrap_or(&own[0]).0),
        };
        Self { half: hierarchy.upwards(index).find_map(|above| layers[above].common.half), plane }
    }
}
