//! libGDX's particle effects. What libGDX draws once for a whole cycle takes the middle of its range.

mod births;
mod sections;

use serde_json::{Value, json};

use super::Outcome;
use super::layer::{Layer, Range, gradient, one_or_list};
use super::textures::{Place, Texture, Textures, straighten};
use births::Cycle;
use sections::{Emitter, Scaled};

const PLACES: [Place; 4] = [Place::Beside, Place::Sheet, Place::Supplied, Place::Project];

pub fn layers(text: &str, textures: &mut Textures) -> Outcome<Vec<Layer>> {
    let (emitters, mut layers) = (sections::emitters(text), Vec::new());
    for (number, emitter) in (1..).zip(&emitters) {
        let is_unique =
            emitters.iter().filter(|other| other.name == emitter.name).count() == 1 && !emitter.name.is_empty();
        let name =
            if is_unique { emitter.name.to_owned() } else { format!("{} {number}", emitter.name) }.replace('$', "");
        let mut translate = || {
            let (mut layer, cycle) = (Layer::default(), Cycle::new(emitter)?);
            let shape = SpawnShape::new(emitter)?;
            layer.set("name", name.as_str());
            layers.extend(cycle.schedule(&name, shape.changes(), &mut layer));
            shape.place(cycle.duration, &mut layer)?;
            motion(emitter, shape.is_rim(), &mut layer)?;
            look(emitter, &mut layer, textures).map(|()| layers.push(layer))
        };
        translate().map_err(|cause| format!("in the emitter `{}`, {cause}", emitter.name))?;
    }
    if layers.is_empty() { Err("it holds no libGDX emitter".into()) } else { Ok(layers) }
}

struct SpawnShape<'a> {
    kind: &'a str,
    /// For an ellipse of which only the rim is used: `top`, `bottom` or `both`.
    rim: Option<&'a str>,
    /// The width and the height through the cycle, and the largest of each.
    sides: [Scaled; 2],
    size: [f64; 2],
    /// The ranges of `X Offset` and `Y Offset`.
    offset: [Range; 2],
}

impl<'a> SpawnShape<'a> {
    fn new(emitter: &'a Emitter) -> Outcome<Self> {
        let section = emitter.required(&["Spawn Shape"])?;
        let side = |title| emitter.scaled(title).map(|side| side.unwrap_or_default().map_ranges(Range::to_middle));
        let offset = |title| emitter.active(&[title]).map_or(Ok(Range::default()), |section| section.range("low"));
        let sides = [side("Spawn Width")?, side("Spawn Height")?];
        let largest = |side: &Scaled| side.means().map(|(_, mean)| mean).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        let size = sides.each_ref().map(|side| largest(side).unwrap_or(0.0));
        let is_point = size == [0.0; 2] || (section.text("shape") == "ellipse" && size.contains(&0.0));
        Ok(Self {
            kind: if is_point { "point" } else { section.text("shape") },
            rim: section.is("edges").then(|| section.text("side")),
            sides,
            size,
            offset: [offset("X Offset")?, offset("Y Offset")?],
        })
    }

    fn is_rim(&self) -> bool {
        self.kind == "ellipse" && self.rim.is_some()
    }

    fn changes(&self) -> bool {
        self.kind != "point" && self.sides.iter().any(|side| side.steady().is_none())
    }

    fn place(&self, duration: f64, layer: &mut Layer) -> Outcome<()> {
        let ([width, height], [x, y]) = (self.size, self.offset);
        let radius = json!({ "x": width.abs() / 2.0, "y": height.abs() / 2.0 });
        let area = match (self.kind, self.rim) {
            ("point", _) => None,
            ("line", _) => Some(json!({ "line": [[0, 0], [width, -height]] })),
            ("square", _) => Some(json!({ "rect": [width.abs(), height.abs()] })),
            ("ellipse", None) => Some(json!({ "circle": radius })),
            ("ellipse", Some("top")) => Some(json!({ "circle": radius, "edge": true, "arc": [0, 179] })),
            ("ellipse", Some("bottom")) => Some(json!({ "circle": radius, "edge": true, "arc": [-179, 0] })),
            ("ellipse", _) => Some(json!({ "circle": radius, "edge": true })),
            (other, _) => return Err(format!("`{other}` is no spawn shape")),
        };
        layer.offset = [x.middle(), -y.middle()];
        layer.set("area", area);
        layer.set("area_scale", self.changes().then(|| self.growth(duration)));
        layer.set("scatter", json!([x.1 - x.0, y.1 - y.0]));
        Ok(())
    }

    /// Its size over time, as a share of the largest.
    fn growth(&self, duration: f64) -> Value {
        let mut places: Vec<_> = self.sides.iter().flat_map(Scaled::means).map(|(at, _)| at).collect();
        places.sort_by(f64::total_cmp);
        places.dedup();
        let share =
            |axis: usize, at| if self.size[axis] == 0.0 { 1.0 } else { self.sides[axis].mean_at(at) / self.size[axis] };
        let keys = places.into_iter().map(|at| json!([at * duration, { "x": share(0, at), "y": share(1, at) }]));
        json!({ "keys": keys.collect::<Vec<_>>() })
    }
}

fn motion(emitter: &Emitter, is_on_rim: bool, layer: &mut Layer) -> Outcome<()> {
    let (angle, velocity, rotation) =
        (emitter.scaled("Angle")?, emitter.scaled("Velocity")?, emitter.scaled("Rotation")?);
    let [is_steered, is_turning] = [&angle, &rotation].map(|value| value.as_ref().is_some_and(Scaled::has_curve));
    if is_on_rim && !is_steered && velocity.is_some() {
        layer.set("aim", "outward");
    } else {
        layer.set("direction", angle.unwrap_or_default().map(|degrees| -degrees).over_life());
    }
    if let Some(velocity) = &velocity {
        layer.set("speed", velocity.over_life());
        let parts = [("x", emitter.scaled("Wind")?), ("y", emitter.scaled("Gravity")?.map(|rise| rise.map(|y| -y)))];
        let wind: serde_json::Map<_, _> =
            parts.into_iter().filter_map(|(axis, part)| Some((axis.into(), part?.over_life()))).collect();
        layer.set("wind", (!wind.is_empty()).then_some(wind));
    }
    // libGDX adds the angle only on some of the ways by which it comes to set a rotation.
    let face = match (velocity.is_some(), is_steered, is_turning) {
        (true, true, true) => Some("course"),
        (true, false, _) => Some("direction"),
        (false, false, false) if rotation.is_some() => Some("direction"),
        _ => None,
    };
    layer.set("face", face.filter(|_| emitter.active(&["Options"]).is_some_and(|options| options.is("aligned"))));
    layer.set("rotation", rotation.map(|rotation| rotation.map(|degrees| -degrees).over_life()));
    Ok(())
}

fn look(emitter: &Emitter, layer: &mut Layer, textures: &mut Textures) -> Outcome<()> {
    let (options, tint) = (emitter.required(&["Options"])?, emitter.required(&["Tint"])?);
    let paths = emitter.active(&["Image Paths", "Image Path"]).map_or(&[][..], |section| &section.lines);
    let mut paths: Vec<_> = paths.iter().copied().take_while(|path| !path.is_empty()).collect();
    paths.resize(if matches!(options.text("spriteMode"), "random" | "animated") { paths.len().max(1) } else { 1 }, "");
    let load = |path: &&str| {
        let mut texture = textures.named(path, &PLACES)?;
        if let (Texture::Image(image), true) = (&mut texture, options.is("premultipliedAlpha")) {
            straighten(image);
        }
        Ok(textures.keep(texture))
    };
    let files = paths.iter().map(load).collect::<Outcome<Vec<Value>>>()?;
    let is_flipbook = options.text("spriteMode") == "animated" && files.len() > 1;
    layer.set("texture", if is_flipbook { json!({ "frames": files }) } else { one_or_list(files) });
    layer.set("size", emitter.required(&["X Scale", "Scale"])?.scaled()?.map(f64::abs).over_life());
    layer.set("height", emitter.scaled("Y Scale")?.map(|height| height.map(f64::abs).over_life()));

    let stops: Vec<_> =
        tint.timeline()?.into_iter().zip(tint.numbers("colors")?.as_chunks().0.iter().copied()).collect();
    layer.set("color", (!stops.is_empty()).then(|| gradient(&stops, false)));
    layer.set("opacity", emitter.required(&["Transparency"])?.scaled()?.map(|alpha| alpha.clamp(0.0, 1.0)).over_life());
    layer.set("blend", options.is("additive").then_some("add"));
    Ok(())
}
