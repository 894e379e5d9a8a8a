//! A layer with its ancestry settled.

use std::sync::Arc;

use super::compositing::{Map, MapContext, Mask, Step};
use super::context::{Assets, CanvasContext, LayerContext};
use super::emitter::Emitter;
use super::figure::Figure;
use super::hierarchy::{Halving, Hierarchy, Holds, Host, Placement, PlaneOwner, links};
use super::paint::{Grading, Seeds};
use super::trail::Trail;
use crate::diagnostics::Problems;
use crate::math::random::{Id, Purpose};
use crate::math::{Keys, Time};
use crate::preset::{Kind, LayerType};
use crate::style::{Blend, Clip};
use crate::{limits, preset};

pub struct Layer {
    /// What messages call it.
    pub label: String,
    /// Its place among the preset's layers, with those that are included.
    pub place: usize,
    /// Of the preset that it is from. It stands for the life of a layer that has none.
    pub duration: f64,
    pub holds: Holds,
    /// The scene's index of the nearest group that it is in.
    pub group: Option<usize>,
    /// It is drawn on a surface of its own, which is then laid down.
    pub is_apart: bool,
    /// As the preset has it.
    pub is_visible: bool,
    /// By the caller.
    pub is_hidden: bool,
    pub id: Id,
    pub placement: Placement,
    pub blend: Blend,
    pub grading: Grading,
    /// For a layer whose copies share one tint.
    pub shared_clock: Option<Clock>,
    /// It runs only in this one.
    pub clip: Option<Clip>,
    pub inherit_color: bool,
    pub mask: Option<Arc<Mask>>,
    pub steps: Vec<Step>,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub struct Clock {
    start: Time,
    period: Option<Time>,
}

impl Clock {
    pub fn seconds(self, time: Time) -> f64 {
        (time - self.start).phase(self.period).seconds()
    }
}

pub enum Content {
    /// A layer that is turned off.
    Nothing,
    Group {
        opacity: Keys<f64>,
    },
    Particles(Box<Emitter>),
    Trail(Box<Trail>),
    Figure(Box<Figure>),
}

impl Content {
    fn new(kind: &Kind, context: &LayerContext, assets: &mut Assets) -> Self {
        let figure = match kind {
            Kind::Group(group) => return Self::Group { opacity: group.opacity.clone() },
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
            label: name.map_or_else(|| format!("layer {}", spec.entry + 1), |name| format!("layer `{}`", name.value)),
            place,
            duration: context.hierarchy.scopes[spec.scope].duration,
            holds: Holds::default(),
            group: context.hierarchy.groups[place].map(|group| context.hierarchy.slots[group]),
            is_apart: spec.is_apart,
            is_visible: spec.common.visible,
            is_hidden: false,
            id,
            placement: context.placement.clone(),
            blend: spec.common.blend,
            grading: Grading::new(&spec.grading),
            shared_clock: None,
            clip: context.hierarchy.clip(place),
            mask: None,
            steps: Vec::new(),
            inherit_color: spec.common.inherit_color,
            content: if context.hierarchy.is_enabled(place) { content } else { Content::Nothing },
        }
    }

    /// Those of its mask and its steps.
    pub fn maps(&self) -> impl Iterator<Item = &Map> {
        self.mask.iter().map(|mask| &mask.map).chain(self.steps.iter().filter_map(Step::map))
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
    hierarchy: &Hierarchy,
    canvas: CanvasContext,
    assets: &mut Assets,
    problems: &Problems,
) -> (Vec<Layer>, Vec<usize>) {
    let links = links(hierarchy, (canvas.period, |clip| canvas.clips.start(clip)), &mut assets.paths, problems);
    let mut layers = Vec::new();
    for (index, spec) in hierarchy.layers.iter().enumerate() {
        let host = hierarchy.host(index);
        let mut chain: Vec<_> = hierarchy.below_host(index).map(|above| links[above].clone()).collect();
        chain.reverse();
        let halving = Halving::new(index, hierarchy);
        let placement = Placement::new(host, chain, halving);
        let context = LayerContext {
            canvas,
            hierarchy,
            index,
            scope: spec.scope,
            seeds: Seeds { canvas: hierarchy.scopes[spec.scope].seed, layer: links[index].id },
            placement: &placement,
            largest_scale: hierarchy.lineage(index).map(|above| links[above].transform.largest_scale()).product(),
            span: spec.span,
            flawed: spec.flawed,
            problems,
        };
        let content = Content::new(&spec.kind, &context, assets);
        if let Some(trail) = spec.dragged_trail() {
            let halving = Halving { plane: PlaneOwner::Carrier, ..halving };
            let placement = &Placement::new(Host::Particles(hierarchy.slots[index]), Vec::new(), halving);
            let context = LayerContext { placement, ..context };
            let content = Content::Trail(Box::new(Trail::new(trail, None, &context, assets)));
            let layer = Layer::new(spec, links[index].id.of(Purpose::Width), content, &context);
            layers.push(Layer { inherit_color: trail.inherit_color, ..layer });
        }
        let maps = MapContext { hierarchy, scope: spec.scope, seeds: context.seeds, problems };
        let mask =
            spec.common.mask.as_ref().and_then(|mask| problems.attempt(Mask::new(mask, maps, &mut assets.textures)));
        let (mask, post) = (mask.map(Arc::new), &spec.common.post);
        if post.len() > limits::POST_STEPS {
            problems.report(post.span.problem(format!("`post` passes the limit of {} entries", limits::POST_STEPS)));
        }
        let steps = Step::all(&post[..post.len().min(limits::POST_STEPS)], maps, &mut assets.textures);
        layers.push(Layer { steps, ..Layer::new(spec, links[index].id, content, &context) });
        // A dragged trail shares its particles' mask and clock.
        let clip = hierarchy.clip(index);
        let start = if host == Host::Canvas { placement.delay } else { canvas.clips.start(clip) };
        let shared_clock = Clock { start, period: canvas.period.filter(|_| clip.is_none()) };
        for layer in layers.iter_mut().rev().take_while(|layer| layer.place == index) {
            layer.mask.clone_from(&mask);
            layer.holds = Holds::new(index, hierarchy, &links, canvas.period);
            layer.shared_clock = (spec.layer_type == LayerType::Particles).then_some(shared_clock);
        }
    }
    let in_order = hierarchy.order.iter().map(|&index| hierarchy.slots[index]);
    let emitters = in_order.filter(|&slot| layers[slot].emitter().is_some()).collect();
    (layers, emitters)
}
