//! What a preset says of how it is shipped.

use std::path::Path;

use super::options::Options;
use super::origin::{Opened, Origin};
use crate::diagnostics::{At, Problem};
use crate::encode::{Export, SheetLayout};
use crate::error::Result;
use crate::picture::Format;
use crate::preset;
use crate::preset::{Changes, Draft};
use crate::style::Clip;

/// A preset's variants, clips and exports. Reading them is much quicker than loading an [`Effect`](crate::Effect).
///
/// ```
/// use fizgig::{Effect, Manifest, Options};
///
/// let preset = "extends = 'fireball'\nvariants = { size = { small = 0.5, large = 1 } }";
/// for variant in Manifest::from_toml(preset, &Options::default())?.variants {
///     Effect::from_toml(preset, &Options { variant: Some(variant), ..Options::default() })?.frame(0)?;
/// }
/// # Ok::<(), fizgig::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Manifest {
    /// What [`Options::variant`] can be.
    pub variants: Vec<String>,
    /// What [`Options::clip`] can be. It is empty for a preset with no intro and no outro.
    pub clips: Vec<Clip>,
    /// Its `[[export]]` tables.
    pub exports: Vec<PresetExport>,
}

/// One `[[export]]` of a preset.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PresetExport {
    /// What to load the preset with.
    pub options: Options,
    /// What to save it with.
    pub export: Export,
    /// What goes after the name of each file.
    pub suffix: String,
}

impl Manifest {
    /// That of a preset file, or of a built-in preset. The variant and the clip of `options` do not count.
    pub fn load(preset: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Self::new(&Origin::named(preset.as_ref())?, options)
    }

    /// That of a preset's text.
    pub fn from_toml(text: &str, options: &Options) -> Result<Self> {
        Self::new(&Origin::Text { name: "preset", text: text.into() }, options)
    }

    fn new(origin: &Origin, options: &Options) -> Result<Self> {
        if origin.foreign(options).is_some() {
            return Ok(Self::default());
        }
        let Opened { mut document, source, .. } = origin.open(options)?;
        let Draft { tree, variants, exports, .. } =
            Draft::read(&mut document, source, Changes { assignments: &options.assignments(), variant: None })?;
        document.problems.extend(exports.iter().filter_map(unsuited));
        document.verdict()?;
        let has = |clip: Clip| {
            tree.get("canvas").and_then(|canvas| canvas.get(clip.name())).is_some_and(|length| !length.is_off())
        };
        let clips = [Clip::Intro, Clip::Loop, Clip::Outro]
            .into_iter()
            .filter(|&clip| if clip == Clip::Loop { has(Clip::Intro) || has(Clip::Outro) } else { has(clip) });
        Ok(Self {
            variants,
            clips: clips.collect(),
            exports: exports.iter().map(|export| PresetExport::new(export)).collect(),
        })
    }
}

/// The mistake of an export that has a setting which its format has no use for.
pub fn unsuited(export: &At<preset::Export>) -> Option<Problem> {
    PresetExport::new(export).export.format_for(None).err().map(|why| export.span.problem(why.to_string()))
}

impl PresetExport {
    fn new(table: &preset::Export) -> Self {
        let preset::Export {
            frames,
            fps,
            scale,
            seed,
            clip,
            frame,
            premultiplied,
            crop,
            cells,
            columns,
            trim,
            pack,
            max_page,
            power_of_two,
            godot,
            ..
        } = *table;
        let options = Options {
            frames,
            range: table.range.as_ref().map(|range| range.0.clone()),
            fps,
            scale,
            seed,
            background: table.background.clone(),
            set: table.set.clone(),
            variant: table.variant.as_ref().map(|name| name.value.clone()),
            clip,
            ..Options::default()
        };
        let (padding, extrude) = (table.padding as u8, table.extrude as u8);
        let export = Export {
            format: Some(table.format.unwrap_or(if frame.is_some() { Format::Png } else { Format::Gif })),
            frame,
            quality: table.quality.map(|quality| quality as u8),
            max_size: table.max_size.as_ref().map(|size| size.0),
            plays: table.plays.map(|plays| plays as u16),
            matte: table.matte.clone(),
            premultiplied,
            crop,
            literal_name: true,
            cells,
            sheet: SheetLayout { columns, trim, pack, padding, extrude, max_page, power_of_two, godot },
        };
        Self { options, export, suffix: table.suffix.0.clone() }
    }

    /// With the caller's own `options` and `export` in place of its own, wherever they are set and suit its format.
    pub fn overridden(&self, options: &Options, export: &Export) -> Self {
        Self { options: options.over(&self.options), export: export.over(&self.export), suffix: self.suffix.clone() }
    }
}
