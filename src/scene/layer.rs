//! A layer with its ancestry settled.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec2;

use super::hierarchy::Hierarchy;
use super::placement::{Host, Link, Placement};
use super::{Emitter, Figure, Resolver, Trail};
use crate::math::random::{Id, Purpose};
use crate::math::{Keys, Time};
use crate::preset::color::{Offset, Tint};
use crate::preset::layer::{Blend, Kind, LayerType};
use crate::preset::{self, Span};

pub struct Layer {
    /// What messages call it.
    pub label: String,
    /// Its place among the preset's layers.
    pub place: usize,
    pub is_hidden: bool,
    pub id: Id,
    pub placement: Placement,
    pub blend: Blend,
    pub tint: Keys<Tint>,
    pub offset: Keys<Offset>,
    /// For a layer whose copies share one tint: the delay of its clock after the canvas's.
    pub shared_clock: Option<Time>,
    pub inherit_color: bool,
    pub content: Content,
}

pub enum Content {
    /// A group, or a layer that is turned off.
    Nothing,
    Particles(Box<Emitter>),
    Trail(Box<Trail>),
    Figure(Box<Figure>),
}

impl Layer {
    pub fn emitter(&self) -> Option<&Emitter> {
        if let Content::Particles(emitter) = &self.content { Some(emitter) } else { None }
    }
}

/// A layer of the preset while it is resolved.
pub(super) struct Site<'a> {
    pub hierarchy: &'a Hierarchy<'a>,
    pub index: usize,
    /// The scene's index of each layer of the preset. They differ, since particles' trails become layers.
    pub slots: &'a [usize],
    pub placement: &'a Placement,
    /// The most that the layer and its ancestors magnify it.
    pub largest_scale: f32,
    pub span: Span,
    pub flawed: bool,
}

impl Resolver<'_> {
    /// The layers in drawing order, and the particle layers in the order of simulation.
    pub(super) fn layers(&mut self, specs: &[preset::Layer], seed: u32) -> (Vec<Layer>, Vec<usize>) {
        let hierarchy = Hierarchy::new(specs, &mut self.document.problems);
        let drags_trail =
            |spec: &preset::Layer| matches!(&spec.kind, Kind::Particles(particles) if particles.trail.is_some());
        let slots: Vec<_> = specs
            .iter()
            .scan(0, |next, spec| {
                *next += 1 + usize::from(drags_trail(spec));
                Some(*next - 1)
            })
            .collect();
        let links = self.links(&hierarchy, seed);

        let mut layers = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            let carrier = hierarchy.carrier(index);
            let host = if hierarchy.triggered[index] {
                Host::Events
            } else {
                carrier.map_or(Host::Canvas, |above| Host::Particles(slots[above]))
            };
            let lineage = || [index].into_iter().chain(hierarchy.ancestors(index));
            let mut chain: Vec<_> =
                lineage().take_while(|&above| Some(above) != carrier).map(|above| links[above].clone()).collect();
            chain.reverse();
            let placement = Placement::new(host, self.period.filter(|_| host == Host::Canvas), chain);
            let largest_scale = lineage().map(|above| links[above].transform.largest_scale()).product();
            let site = Site {
                hierarchy: &hierarchy,
                index,
                slots: &slots,
                placement: &placement,
                largest_scale,
                span: spec.span,
                flawed: spec.flawed,
            };
            let content = self.content(spec, &site);
            let enabled = lineage().all(|above| {
                specs[above].common.enabled || (above != index && specs[above].layer_type != LayerType::Group)
            });
            let shared_clock = (spec.layer_type == LayerType::Particles).then_some(if host == Host::Canvas {
                placement.delay
            } else {
                Time::ZERO
            });
            let layer = |id, placement, inherit_color, content| Layer {
                label: spec
                    .common
                    .name
                    .as_ref()
                    .map_or_else(|| format!("layer {}", index + 1), |name| format!("layer `{}`", name.value)),
                place: index,
                is_hidden: false,
                id,
                placement,
                blend: spec.common.blend,
                tint: spec.common.tint.clone(),
                offset: spec.common.offset.clone(),
                shared_clock,
                inherit_color,
                content: if enabled { content } else { Content::Nothing },
            };
            if let Kind::Particles(particles) = &spec.kind
                && let Some(trail) = &particles.trail
            {
                let placement = Placement::new(Host::Particles(slots[index]), None, Vec::new());
                let content =
                    Content::Trail(Box::new(self.trail(trail, None, &Site { placement: &placement, ..site })));
                layers.push(layer(links[index].id.of(Purpose::Width), placement, trail.inherit_color, content));
            }
            layers.push(layer(links[index].id, placement, spec.common.inherit_color, content));
        }
        let emitters = hierarchy
            .order
            .iter()
            .map(|&index| slots[index])
            .filter(|&slot| layers[slot].emitter().is_some())
            .collect();
        (layers, emitters)
    }

    fn links(&mut self, hierarchy: &Hierarchy, seed: u32) -> Vec<Arc<Link>> {
        let mut unnamed = HashMap::new();
        let links = hierarchy.layers.iter().enumerate().map(|(index, spec)| {
            let identity = match (spec.common.seed, &spec.common.name) {
                (Some(seed), _) => format!("seed {seed}"),
                (None, Some(name)) => format!("name {}", name.value),
                (None, None) => {
                    let place = unnamed.entry(spec.layer_type as u8).and_modify(|count| *count += 1).or_insert(0);
                    format!("{:?} {place}", spec.layer_type)
                }
            };
            let carrier = hierarchy.carrier(index);
            let is_free = hierarchy.parents[index].is_none() && !hierarchy.triggered[index];
            if let (Some(parent), true) = (&spec.common.parent, hierarchy.triggered[index]) {
                self.report(parent.span.problem(
                    "a layer that deaths or collisions fire appears where they happen, so it takes no `parent`",
                ));
            }
            let period = self.period.filter(|_| carrier.is_none() && !hierarchy.triggered[index]);
            let below_host =
                [index].into_iter().chain(hierarchy.ancestors(index)).take_while(|&above| Some(above) != carrier);
            Arc::new(Link {
                transform: self.transform(
                    &spec.common,
                    if is_free { self.center } else { Vec2::ZERO },
                    period,
                    spec.span,
                ),
                delay: Time::from_seconds(below_host.map(|above| hierarchy.layers[above].common.delay).sum()),
                id: Id::from_bytes(format!("{seed} {identity}").as_bytes()),
                chance: spec.common.chance,
            })
        });
        links.collect()
    }

    fn content(&mut self, spec: &preset::Layer, site: &Site) -> Content {
        let figure = match &spec.kind {
            Kind::Group => return Content::Nothing,
            Kind::Particles(particles) => return Content::Particles(Box::new(self.emitter(particles, site))),
            Kind::Trail(trail, source) => return Content::Trail(Box::new(self.trail(trail, Some(source), site))),
            Kind::Sprite(sprite) => self.sprite(sprite, site),
            Kind::Shape(shape) => self.shape(shape, site),
            Kind::Text(text) => self.text(text, site),
        };
        self.attempt(figure).map_or(Content::Nothing, |figure| Content::Figure(Box::new(figure)))
    }
}
