//! The plain choices that a preset makes and that the later stages act on.

/// How a layer combines with what is beneath it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Mode(BlendMode),
    Factors(Factors),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlendMode {
    Normal,
    Add,
    Screen,
    Multiply,
    Subtract,
    Erase,
}

/// As in `glBlendFunc`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factors {
    pub src: Factor,
    pub dst: Factor,
    /// Whether the opacity of particles lowers their colour, as well as their alpha.
    pub premultiplied: bool,
}

impl Blend {
    /// How the parts of a layer with this blend mix among themselves, on a surface of their own.
    pub fn within_layer(self) -> Self {
        let is_light = matches!(self, Self::Mode(BlendMode::Add | BlendMode::Screen | BlendMode::Subtract));
        Self::Mode(if is_light { BlendMode::Add } else { BlendMode::Normal })
    }

    /// Whether even a transparent source changes what is beneath it.
    pub fn reaches_everywhere(self) -> bool {
        use Factor::*;
        matches!(self, Self::Factors(factors) if !matches!(factors.dst, One | OneMinusSourceAlpha | OneMinusSourceColor))
    }
}

impl Factors {
    pub fn reads_destination_alpha(self) -> bool {
        [self.src, self.dst]
            .iter()
            .any(|factor| matches!(factor, Factor::DestinationAlpha | Factor::OneMinusDestinationAlpha))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    Zero,
    One,
    SourceColor,
    OneMinusSourceColor,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationColor,
    OneMinusDestinationColor,
    DestinationAlpha,
    OneMinusDestinationAlpha,
}

/// What a launch direction is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Fixed,
    Outward,
    Motion,
}

/// What a particle's rotation is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    Fixed,
    Velocity,
    /// The launch direction at birth.
    Direction,
    /// The launch direction as it changes over life.
    Course,
}

/// Which particles are drawn last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Front {
    Newest,
    Oldest,
}

/// How a trail's quads meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    Smooth,
    Miter,
    Extend,
    Stretch,
    Edge,
    Snap,
}

/// How a trail ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cap {
    Butt,
    Round,
}

/// Where a trail lies, looking the way it travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Both,
    Left,
    Right,
}

/// How lines of text line up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Center,
    Right,
}

impl Align {
    /// How much of the room left over goes before a line.
    pub fn indent(self) -> f64 {
        match self {
            Self::Left => 0.0,
            Self::Center => 0.5,
            Self::Right => 1.0,
        }
    }
}

/// What is read of a pixel. Its alpha is the greatest of its four premultiplied channels, so that light counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Alpha,
    Brightness,
}

/// The side of an edge on which an outline or a shadow lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flank {
    Outside,
    Inside,
}

/// Of a plane: its upper half, or its lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Far,
    Near,
}

impl Half {
    /// Whether what has this `depth` lies in it. The line between them is near.
    pub fn holds(self, depth: f32) -> bool {
        (depth < 0.0) == (self == Self::Far)
    }
}

/// A part of a looping effect that has an intro or an outro.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clip {
    /// What leads up to the loop.
    Intro,
    /// What repeats.
    Loop,
    /// What follows the loop.
    Outro,
}

impl Clip {
    /// What presets, and the names of animations, call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Intro => "intro",
            Self::Loop => "loop",
            Self::Outro => "outro",
        }
    }
}
