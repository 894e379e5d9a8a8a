//! A layer with its ancestry settled.

use super::context::{Assets, CanvasContext, LayerContext};
use super::emitter::Emitter;
use super::figure::Figure;
use super::hierarchy::{Hierarchy, Host, Placement, links};
use super::paint::Grading;
use super::trail::Trail;
use crate::diagnostics::Problems;
use crate::math::Time;
use crate::math::random::{Id, Purpose};
use crate::preset;
use crate::preset::{Kind, LayerType, Preset};
use crate::style::Blend;

pub struct Layer {
    /// What messages call it.
    pub label: String,
    /// Its place among the preset's layers.
    pub place: usize,
    pub is_hidden: bool,
    pub id: Id,
    pub placement: Placement,
    pub blend: Blend,
    pub grading: Grading,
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

impl Content {
    fn new(kind: &Kind, context: &LayerContext, assets: &mut Assets) -> Self {
        let figure = match kind {
            Kind::Group => return Self::Nothing,
            Kind::Particles(particles) => return Self::Particles(Box::new(Emitter::new(particles, context, assets))),
            Kind::Trail(trail, source) => {
                return Self::Trail(Box::new(Trail::new(trail, Some(source), context, assets)));
            }
            Kind::Sprite(sprite) => Figure::sprite(sprite, context, assets),
            Kind::Shape(shape) => Figure::shape(shape, context, assets),
            Kind::Text(text) => Figure::text(text, context, assets),
        };
        context.problems.attempt(figure).map_or(Self::Nothing, |figure| Self::Figure(Box::new(figure)))
    }
}

impl Layer {
    fn new(spec: &preset::Layer, id: Id, content: Content, context: &LayerContext) -> Self {
        let (name, place) = (spec.common.name.as_ref(), context.index);
        Self {
            label: name.map_or_else(|| format!("layer {}", place + 1), |name| format!("layer `{}`", name.value)),
            place,
            is_hidden: false,
            id,
            placement: context.placement.clone(),
            blend: spec.common.blend,
            grading: Grading::new(&spec.grading),
            shared_clock: None,
            inherit_color: spec.common.inherit_color,
            content: if context.hierarchy.is_enabled(place) { content } else { Content::Nothing },
        }
    }

    pub fn figure(&self) -> Option<&Figure> {
        if let Content::Figure(figure) = &self.content { Some(figure) } else { None }
    }

    pub fn emitter(&self) -> Option<&Emitter> {
        if let Content::Particles(emitter) = &self.content { Some(emitter) } else { None }
    }
}

/// The layers in drawing order, and the particle layers in the order of simulation.
pub fn layers(
    preset: &Preset,
    canvas: CanvasContext,
    assets: &mut Assets,
    problems: &Problems,
) -> (Vec<Layer>, Vec<usize>) {
    let hierarchy = &Hierarchy::new(&preset.layers, problems);
    let links = links(hierarchy, preset.canvas.seed, (canvas.center, canvas.period), &mut assets.paths, problems);
    let mut layers = Vec::new();
    for (index, spec) in preset.layers.iter().enumerate() {
        let host = hierarchy.host(index);
        let mut chain: Vec<_> = hierarchy.below_host(index).map(|above| links[above].clone()).collect();
        chain.reverse();
        let placement = Placement::new(host, canvas.period.filter(|_| host == Host::Canvas), chain);
        let context = LayerContext {
            canvas,
            hierarchy,
            index,
            placement: &placement,
            largest_scale: hierarchy.lineage(index).map(|above| links[above].transform.largest_scale()).product(),
            span: spec.span,
            flawed: spec.flawed,
            problems,
        };
        let content = Content::new(&spec.kind, &context, assets);
        if let Some(trail) = spec.dragged_trail() {
            let placement = &Placement::new(Host::Particles(hierarchy.slots[index]), None, Vec::new());
            let context = LayerContext { placement, ..context };
            let content = Content::Trail(Box::new(Trail::new(trail, None, &context, assets)));
            let layer = Layer::new(spec, links[index].id.of(Purpose::Width), content, &context);
            layers.push(Layer { inherit_color: trail.inherit_color, ..layer });
        }
        layers.push(Layer::new(spec, links[index].id, content, &context));
        // A dragged trail is tinted on its particles' clock.
        let shared_clock = if host == Host::Canvas { placement.delay } else { Time::ZERO };
        for layer in layers.iter_mut().rev().take_while(|layer| layer.place == index) {
            layer.shared_clock = (spec.layer_type == LayerType::Particles).then_some(shared_clock);
        }
    }
    let in_order = hierarchy.order.iter().map(|&index| hierarchy.slots[index]);
    let emitters = in_order.filter(|&slot| layers[slot].emitter().is_some()).collect();
    (layers, emitters)
}
