//! Warnings about keys that can have no effect.

use std::collections::HashSet;

use super::Scene;
use super::emitter::Emitter;
use super::figure::Art;
use super::hierarchy::Host;
use super::layer::{Content, Layer};
use super::paint::{Paint, Shader, TextureSet};
use super::path::FlatPath;
use super::trail::Trail;
use crate::diagnostics::Problem;
use crate::math::Time;
use crate::preset;
use crate::preset::{Kind, LayerType, Node, Particles, Preset, Space};
use crate::style::{Aim, Blend, BlendMode, Face, Factors, Front};

/// For a preset that has no mistakes.
pub fn idle_keys(preset: &Preset, scene: &Scene) -> Vec<Problem> {
    let mut warnings = Vec::new();
    let mut root = Table { node: Some(&preset.tree), warnings: &mut warnings };
    canvas(preset, root.inner("canvas"));
    root.first_eases();
    root.steps(scene);

    let followed = followed_names(&preset.layers);
    let models: HashSet<_> = preset.layers.iter().filter_map(|layer| layer.common.like.as_deref()).collect();
    // A particle layer's trail comes just before it.
    for (spec, layers) in preset.layers.iter().zip(scene.layers.chunk_by(|a, b| a.place == b.place)) {
        // A layer that others are like may have keys for their sake.
        let is_named_in =
            |names: &HashSet<&str>| spec.common.name.as_ref().is_some_and(|name| names.contains(name.as_str()));
        let Some(node) = spec.written.as_ref().filter(|_| !is_named_in(&models)) else { continue };
        let (mut table, layer) = (Table { node: Some(node), warnings: &mut warnings }, &layers[layers.len() - 1]);
        let is_followed = is_named_in(&followed);
        common(spec, layer, is_followed, &mut table);
        table.textures();
        table.steps(scene);
        mask(spec, &mut table.inner("mask"));
        match (&spec.kind, &layer.content) {
            (Kind::Particles(spec), Content::Particles(emitter)) => {
                birth(spec, emitter, layer, &mut table);
                motion(spec, emitter, scene, is_followed, &mut table);
                appearance(spec, emitter, layer, is_followed, &mut table);
                if let Content::Trail(dragged) = &layers[0].content {
                    trail(dragged, &mut table.inner("trail"));
                    table.inner("trail").textures();
                }
            }
            (Kind::Trail(_, source), Content::Trail(own)) => {
                trail(own, &mut table);
                table.idle("tilt", source.path.is_none() && !is_followed, "a trail's way lies in its parent's plane");
                table.idle("prewarm", source.prewarm > 0.0 && scene.period.is_some(), LOOP_PREWARMS);
                table.idle(
                    "prewarm",
                    source.prewarm > 0.0 && source.path.is_some(),
                    "a trail with a `path` is whole at once",
                );
            }
            (Kind::Sprite(_), Content::Figure(figure)) => {
                if let Art::Image { textures, .. } = &figure.art {
                    flipbook(textures, &mut table);
                }
            }
            (Kind::Text(text), _) => {
                table.idle("align", text.text.lines().count() < 2, "there is only one line; `anchor` places the text");
                table.idle("antialias", text.antialias && scene.pixel_art, "pixel art is never smoothed");
            }
            _ => {}
        }
    }
    warnings.extend(shared_surfaces(preset, scene));
    warnings
}

/// One for each of the preset's own layers that is, or includes, a carried layer whose surface changes over time.
fn shared_surfaces(preset: &Preset, scene: &Scene) -> Vec<Problem> {
    let is_shared =
        |layer: &&Layer| layer.placement.host != Host::Canvas && preset.layers[layer.place].has_keyed_surface;
    let entries: HashSet<_> =
        scene.layers.iter().filter(is_shared).map(|layer| preset.layers[layer.place].entry).collect();
    let own = preset.layers.iter().filter(|layer| layer.scope == 0 && entries.contains(&layer.entry));
    let message =
        "the copies of this layer share one surface, so the keys of its steps and groups go by the canvas's clock";
    own.map(|layer| {
        layer.span.problem(message).help("fade or mask the layers within, which each have a clock of their own")
    })
    .collect()
}

const LOOP_PREWARMS: &str = "a loop prewarms itself";

/// A table of the preset, if it is there.
struct Table<'a> {
    node: Option<&'a Node>,
    warnings: &'a mut Vec<Problem>,
}

impl Table<'_> {
    fn inner(&mut self, key: &str) -> Table<'_> {
        Table { node: self.node.and_then(|node| node.get(key)), warnings: self.warnings }
    }

    fn has(&self, key: &str) -> bool {
        self.node.is_some_and(|node| node.get(key).is_some())
    }

    /// Warns at `key` if it is written, and `is_idle`. A 0 or `false` asks for nothing, and may be a var's.
    fn idle(&mut self, key: &str, is_idle: bool, why: &str) {
        let mut entries = self.node.and_then(Node::table).into_iter().flat_map(|table| &table.0);
        if let Some((key, _)) = entries.find(|(name, value)| is_idle && name.value == key && !value.is_off()) {
            self.warnings.push(key.span.problem(format!("`{}` has no effect: {why}", key.value)));
        }
    }

    fn steps(&mut self, scene: &Scene) {
        for node in self.node.and_then(|node| node.get("post")).into_iter().flat_map(Node::children) {
            let mut step = Table { node: Some(node), warnings: self.warnings };
            step.idle("corners", !scene.pixel_art, "outside pixel art, corners are round");
        }
    }

    fn textures(&mut self) {
        let Some(texture) = self.node.and_then(|node| node.get("texture")) else { return };
        for node in texture.list().unwrap_or(std::slice::from_ref(texture)) {
            let mut table = Table { node: Some(node), warnings: self.warnings };
            table.idle("palette", !table.has("pixels"), "it colours `pixels`");
            for key in ["grid", "cells"] {
                table.idle(key, table.has("frames"), "each of `frames` is one cell");
            }
        }
    }

    /// An ease shapes the way into its key, and no way leads into the first.
    fn first_eases(&mut self) {
        fn visit(node: &Node, warnings: &mut Vec<Problem>) {
            if let Some([at, _, ease]) = node.list().and_then(<[_]>::first).and_then(Node::list)
                && at.number().is_some()
                && ease.text().is_some_and(|ease| ease != "linear")
            {
                let problem = ease.span.problem("this ease has no effect: an ease shapes the way into its key");
                warnings.push(problem.help("move it to the next key"));
            }
            node.children().for_each(|child| visit(child, warnings));
        }
        self.node.inspect(|node| visit(node, self.warnings));
    }
}

/// The layers that are another's parent, or that an attractor follows.
fn followed_names(layers: &[preset::Layer]) -> HashSet<&str> {
    let attractors = layers.iter().flat_map(|layer| match &layer.kind {
        Kind::Particles(particles) => &particles.attractors[..],
        _ => &[],
    });
    let parents = layers.iter().map(|layer| &layer.common.parent);
    parents.chain(attractors.map(|attractor| &attractor.layer)).flatten().map(|name| name.as_str()).collect()
}

fn canvas(preset: &Preset, mut table: Table) {
    table.idle("shutter_samples", !table.has("shutter"), "there is no `shutter`");
    // A background from the options is meant to set a backdrop aside.
    let source_of = |key| Some(preset.tree.get("canvas")?.get(key)?.span.source);
    let is_covered = source_of("background").is_some_and(|source| source < preset.first_option);
    table.idle("backdrop", is_covered, "a `background` is set");
}

fn mask(spec: &preset::Layer, table: &mut Table) {
    let is_uncut = spec.common.mask.as_ref().is_some_and(|mask| mask.0.cutoff.is_none());
    for key in ["softness", "edge"] {
        table.idle(key, is_uncut, "there is no `cutoff`");
    }
}

fn has_noise(node: &Node) -> bool {
    node.get("noise").or(node.get("wiggle")).is_some() || node.children().any(has_noise)
}

fn common(spec: &preset::Layer, layer: &Layer, is_followed: bool, table: &mut Table) {
    const ALONE: &str = "no particle carries or fires this layer";
    let is_alone = layer.placement.host == Host::Canvas;
    table.idle("before", spec.common.before.is_some() && !spec.common.visible, "the layer is not visible");
    table.idle("chance", is_alone && spec.common.chance < 1.0, ALONE);
    if spec.layer_type == LayerType::Group {
        table.idle("inherit_color", true, "a group does not pass it on to its layers");
        for key in [
            "position", "angle", "scale", "tilt", "half", "fps", "clip", "delay", "mask", "post", "blend", "opacity",
            "tint", "offset",
        ] {
            table.idle(key, !is_followed, "no layer has this group as its `parent`");
        }
    } else {
        table.idle("inherit_color", is_alone, ALONE);
    }
    let is_fixed = matches!(spec.layer_type, LayerType::Group | LayerType::Shape | LayerType::Text);
    table.idle(
        "seed",
        is_fixed && !table.has("chance") && !table.has("mask") && !table.node.is_some_and(has_noise),
        "nothing in this layer is random",
    );
    let is_straight = matches!(layer.blend, Blend::Factors(Factors { premultiplied: false, .. }));
    let is_misplaced = is_straight && spec.layer_type != LayerType::Particles;
    if let Some(key) = table.node.filter(|_| is_misplaced).and_then(|node| node.get("blend")?.get("premultiplied")) {
        table.warnings.push(key.span.problem("`premultiplied` has no effect: it is for particles"));
    }
}

fn birth(spec: &Particles, emitter: &Emitter, layer: &Layer, table: &mut Table) {
    let is_still = layer.placement.stays_put();
    table.idle(
        "spacing",
        is_still && !matches!(layer.placement.host, Host::Particles(_)),
        "the emitter does not move, so it gives one birth and no more",
    );
    table.idle("inherit_velocity", is_still && layer.placement.host == Host::Canvas, "the emitter does not move");
    table.idle(
        "space",
        spec.space == Space::Local && layer.placement.host == Host::Events,
        "a layer that is fired stays put",
    );
    table.idle("prewarm", layer.placement.period.is_some(), LOOP_PREWARMS);
    for burst in spec.bursts.iter().filter(|_| layer.placement.period.is_none()) {
        let is_early = burst.every.is_none() && Time::from_seconds(burst.time.high) < emitter.schedule.start;
        if is_early || Time::from_seconds(burst.time.low) >= emitter.schedule.stop {
            let problem = burst.span.problem("this burst has no effect: its time lies outside the window of emission");
            table.warnings.push(problem.help("see `start`, `stop` and `prewarm`"));
        }
    }
    table.idle("area_scale", spec.area.is_none(), "there is no `area`");
    match spec.area.as_deref() {
        Some(preset::Area::Ring(ring)) => {
            table.inner("area").idle("by_radius", ring.ring.low == ring.ring.high, "the ring has one radius")
        }
        Some(preset::Area::Path(path)) => {
            let is_open = !FlatPath::new(&path.path.0).is_closed();
            table.inner("area").idle("edge", is_open, "an open path is all edge");
        }
        _ => {}
    }
}

fn motion(spec: &Particles, emitter: &Emitter, scene: &Scene, is_followed: bool, table: &mut Table) {
    let is_unlaunched = !table.has("speed") && spec.orbit.is_none();
    let is_aimless = is_unlaunched && emitter.appearance.face == Face::Fixed && !is_followed;
    for key in ["direction", "aim"] {
        table.idle(key, is_aimless, "there is no `speed`");
    }
    let movers = ["gravity", "inherit_velocity", "radial", "tangential", "attractors", "collide"];
    let has_no_velocity = !table.has("speed") && !movers.iter().any(|key| table.has(key));
    for key in ["drag", "max_speed"] {
        table.idle(key, has_no_velocity, "the particles have no velocity of their own");
    }
    // What a fatal hit fires may still take the velocity of the rebound.
    let mut fired =
        emitter.on_collide.iter().chain(&emitter.on_death).filter_map(|&layer| scene.layers[layer].emitter());
    let is_felt = fired.any(|fired| fired.inherit_velocity != 0.0 || fired.aim == Aim::Motion);
    for key in ["bounce", "friction"] {
        let dies = emitter.collide().is_some_and(|collide| collide.die);
        table.inner("collide").idle(key, dies && !is_felt, "with `die`, particles end at their first hit");
    }
}

fn appearance(spec: &Particles, emitter: &Emitter, layer: &Layer, is_followed: bool, table: &mut Table) {
    let textures = &emitter.appearance.textures;
    let is_overruled = spec.stretch > 0.0 && spec.face != Face::Velocity;
    table.idle("face", is_overruled, "with `stretch`, particles face their velocity");
    let is_opaque = |shader: &Shader| match shader {
        Shader::Image(texture) => texture.bitmap.is_opaque(),
        other => !matches!(other, Shader::Glow) && other.noise().is_none_or(Paint::is_opaque),
    };
    table.idle("cutoff", spec.cutoff.is_some() && textures.shaders.iter().all(is_opaque), "the texture is opaque");
    let is_round = textures.shaders.iter().all(|shader| matches!(shader, Shader::Glow | Shader::Disc { .. }));
    for key in ["rotation", "spin", "spin_acceleration", "face"] {
        let is_unseen =
            is_round && spec.height.is_none() && spec.stretch == 0.0 && !is_followed && layer.mask.is_none();
        table.idle(key, is_unseen, "the texture is round");
    }
    let is_unordered = matches!(layer.blend, Blend::Mode(BlendMode::Add | BlendMode::Screen | BlendMode::Multiply));
    table.idle("front", spec.front == Front::Oldest && is_unordered, "with this `blend`, order does not matter");
    flipbook(textures, table);
}

fn flipbook(textures: &TextureSet, table: &mut Table) {
    for key in ["fps", "loop", "random_start"] {
        table.inner("texture").idle(key, textures.shaders.len() == 1, "the texture has only one cell");
    }
}

fn trail(trail: &Trail, table: &mut Table) {
    let is_even = trail.textures.shaders.iter().all(|shader| matches!(shader, Shader::Profile(_)));
    for key in ["tile", "scroll"] {
        table.idle(key, is_even, "the texture is the same all along");
    }
    let is_solid = trail.textures.shaders.iter().all(|shader| matches!(shader, Shader::Profile([1.0, 0.0, 0.0])));
    table.idle("cutoff", is_solid, "the texture is opaque");
    for key in ["tile", "scroll"] {
        let is_noise = trail.textures.shaders.iter().all(|shader| shader.noise().is_some());
        table.idle(key, is_noise, "a noise has a `size` and a `scroll` of its own");
    }
    flipbook(&trail.textures, table);
}
