//! How layers refer to each other: by name, as parents, and as triggers.

use std::collections::HashMap;

use crate::diagnostics::{At, Problem, Problems, Span, Speller};
use crate::preset::{Kind, LayerType, Scope};
use crate::style::Clip;
use crate::{limits, preset};

/// What each copy of a layer rides on.
#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    /// There is one copy.
    Canvas,
    /// Each particle of this layer carries one.
    Particles(usize),
    /// Each death or collision that names the layer leaves one.
    Events,
}

pub struct Hierarchy<'a> {
    pub layers: &'a [preset::Layer],
    pub scopes: &'a [Scope],
    /// By scope and name.
    by_name: HashMap<(usize, &'a str), usize>,
    /// The scene's index of each layer of the preset. They differ, since particles' trails become layers.
    pub slots: Vec<usize>,
    pub parents: Vec<Option<usize>>,
    /// Whether deaths or collisions fire the layer.
    pub triggered: Vec<bool>,
    /// The layers whose deaths or collisions do.
    pub sources: Vec<Vec<usize>>,
    /// Whether any particles collide with the layer.
    pub is_hit: Vec<bool>,
    /// The nearest group that each layer is in. One that is fired is in the nearest that holds all that fire it.
    pub groups: Vec<Option<usize>>,
    speller: Speller,
    /// Every layer, after its parent and whatever triggers it.
    pub order: Vec<usize>,
}

/// That one layer needs another first, and the name that says so.
struct Need<'a> {
    layer: usize,
    name: &'a str,
    span: Span,
    is_parent: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    Open,
    Done { depth: usize },
}

impl<'a> Hierarchy<'a> {
    pub fn new(layers: &'a [preset::Layer], scopes: &'a [Scope], problems: &Problems) -> Self {
        let mut by_name = HashMap::new();
        for (index, name) in
            layers.iter().enumerate().filter_map(|(index, layer)| Some((index, layer.common.name.as_ref()?)))
        {
            if *by_name.entry((layers[index].scope, name.as_str())).or_insert(index) != index {
                problems.report(name.span.problem(format!("another layer is named `{}` already", name.value)));
            }
        }
        let slots = layers.iter().scan(0, |count, layer| {
            *count += 1 + usize::from(layer.dragged_trail().is_some());
            Some(*count - 1)
        });
        let mut hierarchy = Self {
            layers,
            scopes,
            slots: slots.collect(),
            by_name,
            parents: vec![None; layers.len()],
            triggered: vec![false; layers.len()],
            sources: vec![Vec::new(); layers.len()],
            is_hit: vec![false; layers.len()],
            groups: Vec::new(),
            speller: Speller::default(),
            order: Vec::new(),
        };
        let needs = hierarchy.needs(problems);
        let mut visits = vec![Visit::Waiting; layers.len()];
        for index in 0..layers.len() {
            hierarchy.visit(index, 0, &needs, &mut visits, problems);
        }
        hierarchy.groups = hierarchy.enclosing_groups();
        hierarchy
    }

    pub fn find(&self, scope: usize, name: &At<String>) -> Result<usize, Problem> {
        let names = self
            .layers
            .iter()
            .filter(|layer| layer.scope == scope)
            .filter_map(|layer| Some(layer.common.name.as_ref()?.as_str()));
        let unknown = || {
            let problem = name.span.problem(format!("no layer is named `{}`", name.value));
            self.speller.improve(problem, |problem| problem.suggest(name, names))
        };
        self.named(scope, name).ok_or_else(unknown)
    }

    pub fn named(&self, scope: usize, name: &str) -> Option<usize> {
        self.by_name.get(&(scope, name)).copied()
    }

    /// The clip that a layer, or the nearest above it, runs only in.
    pub fn clip(&self, index: usize) -> Option<Clip> {
        self.lineage(index).find_map(|above| Some(self.layers[above].common.clip.as_ref()?.value))
    }

    /// The seconds from the start of its host, or of its clip, to that of its own clock.
    pub fn delay(&self, index: usize) -> f64 {
        let in_clip = self.below_host(index).take_while(|&above| self.clip(above) == self.clip(index));
        in_clip.map(|above| self.layers[above].common.delay).sum()
    }

    /// Like [`Self::find`], for a layer that must be one of `types`.
    pub fn find_of(&self, scope: usize, name: &At<String>, types: &[LayerType], what: &str) -> Result<usize, Problem> {
        let index = self.find(scope, name)?;
        match &self.layers[index] {
            layer if types.contains(&layer.layer_type) => Ok(index),
            layer if layer.flawed => Err(Problem::reported()),
            _ => Err(name.span.problem(format!("`{}` is not {what}", name.value))),
        }
    }

    /// The nearest particle layer above `index`, whose particles each carry a copy of it.
    pub fn carrier(&self, index: usize) -> Option<usize> {
        self.ancestors(index).find(|&above| self.layers[above].layer_type == LayerType::Particles)
    }

    pub fn host(&self, index: usize) -> Host {
        match self.carrier(index) {
            _ if self.triggered[index] => Host::Events,
            Some(carrier) => Host::Particles(self.slots[carrier]),
            None => Host::Canvas,
        }
    }

    /// Whether neither the layer nor a group above it is turned off.
    pub fn is_enabled(&self, index: usize) -> bool {
        // An included effect is not asked for its clips.
        if self.lineage(index).any(|above| self.layers[above].scope > 0 && self.layers[above].common.clip.is_some()) {
            return false;
        }
        let groups = self.ancestors(index).filter(|&above| self.layers[above].is_group());
        groups.chain([index]).all(|layer| self.layers[layer].common.enabled)
    }

    /// The layer and what it is under: its ancestors, and then the groups that hold what fires those.
    pub fn upwards(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(index), |&layer| self.parents[layer].or(self.groups[layer]))
            .take(limits::NESTING + 1)
    }

    fn enclosing_groups(&self) -> Vec<Option<usize>> {
        let (mut groups, mut is_placed) = (vec![None; self.layers.len()], vec![false; self.layers.len()]);
        for &index in &self.order {
            if let Some(parent) = self.parents[index] {
                groups[index] = if self.layers[parent].is_group() { Some(parent) } else { groups[parent] };
            }
            is_placed[index] = true;
            let Kind::Particles(particles) = &self.layers[index].kind else { continue };
            for &target in particles
                .on_death
                .iter()
                .chain(&particles.on_collide)
                .filter_map(|name| self.by_name.get(&(self.layers[index].scope, name.as_str())))
            {
                let upwards = |layer: usize| std::iter::successors(groups[layer], |&group| groups[group]);
                let is_shared = |group: &usize| !is_placed[target] || upwards(target).any(|other| other == *group);
                let shared = upwards(index).find(is_shared);
                (groups[target], is_placed[target]) = (shared, true);
            }
        }
        groups
    }

    /// The layer and its ancestors.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        [index].into_iter().chain(self.ancestors(index))
    }

    /// The part of its lineage that lies below its carrier.
    pub fn below_host(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let carrier = self.carrier(index);
        self.lineage(index).take_while(move |&above| Some(above) != carrier)
    }

    /// From the parent upwards.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.parents[index], |&above| self.parents[above])
    }

    fn needs(&mut self, problems: &Problems) -> Vec<Vec<Need<'a>>> {
        let mut needs: Vec<Vec<Need>> = self.layers.iter().map(|_| Vec::new()).collect();
        for (index, layer) in self.layers.iter().enumerate() {
            if let Some(name) = &layer.common.parent {
                let parent = problems.attempt(self.find(layer.scope, name));
                needs[index].extend(parent.map(|layer| Need { layer, name, span: name.span, is_parent: true }));
            }
            let Kind::Particles(particles) = &layer.kind else { continue };
            for name in particles.collide.iter().flat_map(|collide| &collide.with) {
                self.by_name.get(&(layer.scope, name.as_str())).inspect(|&&hit| self.is_hit[hit] = true);
            }
            for name in particles.on_death.iter().chain(&particles.on_collide) {
                match self.find_of(layer.scope, name, &[LayerType::Particles], "a particle layer") {
                    Ok(target) => {
                        self.triggered[target] = true;
                        self.sources[target].push(index);
                        needs[target].push(Need { layer: index, name, span: name.span, is_parent: false });
                    }
                    Err(problem) => problems.report(problem),
                }
            }
        }
        for (index, own) in
            self.layers.iter().enumerate().filter(|(index, own)| own.common.parent.is_none() && !self.triggered[*index])
        {
            needs[index].extend(own.implied_parent.map(|layer| Need {
                layer,
                name: "its effect",
                span: own.span,
                is_parent: true,
            }));
        }
        needs
    }

    /// Orders `index` after what it needs, and returns how deeply it is nested. Links that are at fault are left out.
    fn visit(
        &mut self,
        index: usize,
        open: usize,
        needs: &[Vec<Need>],
        visits: &mut [Visit],
        problems: &Problems,
    ) -> usize {
        if let Visit::Done { depth } = visits[index] {
            return depth;
        }
        visits[index] = Visit::Open;
        let mut depth = 0;
        for Need { layer, name, span, is_parent } in &needs[index] {
            if visits[*layer] == Visit::Open {
                problems.report(span.problem(match is_parent {
                    true => format!("a cycle of parents: `{name}` leads back to this layer"),
                    false => format!("a cycle of sub-emitters: `{name}` would trigger itself without end"),
                }));
                continue;
            }
            let above =
                if open < limits::NESTING { self.visit(*layer, open + 1, needs, visits, problems) } else { open };
            if above >= limits::NESTING {
                problems
                    .report(span.problem(format!("layers are nested deeper than the limit of {}", limits::NESTING)));
                continue;
            }
            depth = depth.max(above + 1);
            if *is_parent {
                self.parents[index] = Some(*layer);
            }
        }
        visits[index] = Visit::Done { depth };
        self.order.push(index);
        depth
    }
}
