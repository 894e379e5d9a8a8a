//! The preset's own layers as a tree, and ways to look at a part of the scene.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::compositing::{Mask, Step};
use super::hierarchy::Hierarchy;
use super::layer::Layer;
use super::passes::{Item, Pass};
use crate::preset::LayerType;
use crate::style::{Blend, BlendMode};

/// One of the preset's own layers.
#[derive(Clone, Serialize)]
pub struct Branch {
    /// Its name, or else its type and its place among the unnamed of that type. Most edits leave that as it is.
    pub key: String,
    /// Its `type`.
    pub kind: &'static str,
    /// The branch that it hangs from, or that fires it.
    pub parent: Option<usize>,
    pub(crate) is_group: bool,
    pub(crate) is_visible: bool,
    pub(crate) has_mask: bool,
    /// The places of those of its steps that have a map.
    pub(crate) maps: Vec<usize>,
    /// The scene's index of it.
    #[serde(skip)]
    pub(crate) slot: usize,
}

/// What is shown in place of the whole picture.
#[derive(Clone, Copy)]
pub enum Focus {
    /// A layer and no other, still under the steps and masks of its groups and of the canvas.
    Solo,
    /// A layer as a map would read it, even if it is not visible.
    Alone,
    /// What a layer's mask lets through.
    Mask,
    /// The map of the step at this place.
    Map(usize),
}

/// A mask that is shown over the whole canvas, placed as a group's would be.
pub struct Probe {
    /// Absent for the canvas's own.
    pub layer: Option<usize>,
    pub mask: Arc<Mask>,
}

pub fn places_of_maps(steps: &[Step]) -> Vec<usize> {
    (0..steps.len()).filter(|&place| steps[place].map().is_some()).collect()
}

pub fn branches(hierarchy: &Hierarchy, layers: &[Layer]) -> Vec<Branch> {
    let mut unnamed = HashMap::new();
    let own = hierarchy.layers.iter().enumerate().filter(|(_, spec)| spec.scope == 0);
    let branches = own.map(|(index, spec)| {
        let kind = LayerType::NAMED.iter().find(|(_, kind)| *kind == spec.layer_type).map_or("", |(word, _)| word);
        let numbered = || format!("{kind} #{}", unnamed.entry(kind).and_modify(|count| *count += 1).or_insert(1));
        let sole_source =
            Some(&hierarchy.sources[index]).filter(|sources| sources.len() == 1).map(|sources| sources[0]);
        let slot = hierarchy.slots[index];
        Branch {
            key: spec.common.name.as_ref().map_or_else(numbered, |name| name.value.clone()),
            kind,
            parent: hierarchy.parents[index]
                .or(sole_source)
                .or(hierarchy.groups[index])
                .map(|above| hierarchy.layers[above].entry),
            is_group: spec.is_group(),
            is_visible: spec.common.visible,
            has_mask: spec.common.mask.is_some(),
            maps: places_of_maps(&layers[slot].steps),
            slot,
        }
    });
    branches.collect()
}

/// The layer at `slot`, and then each group that it is in, from the nearest.
pub fn with_groups(layers: &[Layer], slot: usize) -> impl Iterator<Item = usize> + '_ {
    std::iter::successors(Some(slot), |&slot| layers[slot].group)
}

/// Hides the layer at `slot`, with the trail that its particles drag. A group's layers go with it.
pub fn hide(layers: &mut [Layer], slot: usize) {
    let place = layers[slot].place;
    layers[..=slot].iter_mut().rev().take_while(|layer| layer.place == place).for_each(|layer| layer.is_hidden = true);
}

/// Hides all that lies beside the layer at `slot`, or beside a group that it is in. What those hold still makes maps.
pub fn solo(layers: &mut [Layer], slot: usize) {
    let way: Vec<_> = with_groups(layers, slot).map(|slot| (layers[slot].group, layers[slot].place)).collect();
    for layer in layers {
        if let Some((_, place)) = way.iter().find(|(group, _)| *group == layer.group) {
            layer.is_hidden = layer.place != *place;
        }
    }
}

/// A canvas's pass that draws only the layer at `slot`.
pub fn alone(layers: &mut [Layer], slot: usize) -> Pass {
    // What only darkens or cuts would leave nothing to see.
    if !matches!(layers[slot].blend, Blend::Mode(BlendMode::Add | BlendMode::Screen)) {
        layers[slot].blend = Blend::Mode(BlendMode::Normal);
    }
    solo(layers, slot);
    let is_reached = |index: usize| {
        let mut between = with_groups(layers, index).skip(1).take_while(|&group| group != slot);
        let is_within = with_groups(layers, index).any(|group| group == slot) && !layers[slot].is_apart;
        layers[index].place == layers[slot].place
            || (is_within
                && layers[index].is_visible
                && between.all(|group| layers[group].is_visible && !layers[group].is_apart))
    };
    let items = (0..layers.len()).filter(|&index| is_reached(index)).filter_map(|index| Item::of(layers, index));
    Pass::of_canvas(items.collect(), [].into_iter(), layers)
}
