//! The commands and their options.

mod comparison;
mod effect;
mod output;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use comparison::{CheckFlags, ToleranceFlags};
use effect::{EffectFlags, ImportFlags};
use output::OutputFlags;

/// Renders particle effects and trails from TOML presets, with no GPU and the same pixels everywhere
#[derive(Parser)]
#[command(version, max_term_width = 110)]
#[command(after_help = "Examples:
  fizgig render campfire             a built-in preset, as out/campfire.gif
  fizgig new mine --from campfire    an editable copy, mine.toml
  fizgig serve mine.toml             see it in a browser as you edit

Exit codes: 0 success, 1 a test or diff found a difference, 2 any error.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use; by default one for each core
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "General")]
    pub jobs: Option<u16>,
    /// Print the results as JSON
    #[arg(long, global = true, help_heading = "General")]
    pub json: bool,
    /// Print only failures and errors
    #[arg(long, short, global = true, help_heading = "General")]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Render presets to GIF, APNG, WebP, video, PNG frames or sprite sheets
    #[command(after_help = "Examples:
  fizgig render fire.toml                              out/fire.gif
  fizgig render fire.toml -o fire.png --frame 20       one frame
  fizgig render fire.toml -o fire.gif --max-size 2MB   the best GIF that fits
  fizgig render fire.toml --format sheet --pack        out/fire.png and out/fire.json
  fizgig render spells/ -o spells.png --format sheet   one atlas of them all
  fizgig render presets/ -o out/ --gallery              all that changed, and a page of them")]
    Render(RenderArguments),
    /// Report every mistake in presets, without rendering them
    #[command(after_help = "Examples:\n  fizgig check fire.toml\n  fizgig check presets/ --json")]
    Check(Selection),
    /// Compare every frame of presets with their golden images
    #[command(after_help = "Examples:
  fizgig test presets/ --update          write the goldens that are missing or differ
  fizgig test presets/ --report report   check them, and write report/index.html
  fizgig test presets/ --shard 2/4       the second quarter of them")]
    Test(TestArguments),
    /// Compare two images or animations
    #[command(
        after_help = "Examples:\n  fizgig diff old.apng new.apng\n  fizgig diff ours/ engine/ --tolerance 2 --report report"
    )]
    Diff(DiffArguments),
    /// Convert another engine's particle file to a preset; nothing is overwritten
    #[command(after_help = "Examples:
  fizgig import fire.pex -o fire.toml
  fizgig import snow.json --texture flake.png -o presets/snow.toml")]
    Import(ImportArguments),
    /// Play a preset in the terminal, and reload it when it is saved
    #[command(after_help = "Examples:\n  fizgig play campfire\n  fizgig play fire.toml --graphics blocks\n
Keys: space pauses, the arrows step, r takes the next seed, v the next variant, and q quits.")]
    Play(PlayArguments),
    /// Show presets in a browser, and reload them when they are saved
    #[command(after_help = "Examples:\n  fizgig serve fire.toml\n  fizgig serve presets/ --port 9000")]
    Serve(ServeArguments),
    /// Describe the built-in presets
    #[command(after_help = "Examples:\n  fizgig list\n  fizgig list --json")]
    List,
    /// Write a preset to start from; nothing is overwritten
    #[command(after_help = "Examples:\n  fizgig new sparkle\n  fizgig new effects/torch --from campfire")]
    New {
        /// The file to write; .toml is added if it is missing
        name: PathBuf,
        /// The built-in preset to copy
        #[arg(long, value_name = "PRESET")]
        from: Option<String>,
    },
    /// Print the JSON Schema of presets, for editors
    #[command(
        after_help = "Examples:\n  fizgig schema > fizgig.schema.json\n\nThen start a preset with the line `#:schema ./fizgig.schema.json`."
    )]
    Schema,
    /// Print completions for a shell
    #[command(
        after_help = "Examples:\n  source <(fizgig completions bash)\n  fizgig completions fish > ~/.config/fish/completions/fizgig.fish"
    )]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = "Examples:\n  fizgig man | man -l -\n  fizgig man > ~/.local/share/man/man1/fizgig.1")]
    Man,
}

#[derive(Args)]
pub struct Selection {
    /// Preset files, folders to search, or names of built-in presets
    #[arg(required = true, value_name = "PRESET")]
    pub presets: Vec<PathBuf>,
    /// Take only the Ith of N equal shares of the presets, counted from 1
    #[arg(long, value_name = "I/N", value_parser = parse_shard, default_value = "1/1", hide_default_value = true)]
    pub shard: (usize, usize),
    #[command(flatten)]
    pub effect: EffectFlags,
}

#[derive(Args)]
pub struct RenderArguments {
    /// A file, a folder (it exists, or ends in /), or - for standard output
    #[arg(long, short, value_name = "PATH", default_value = "out/")]
    pub output: PathBuf,
    /// In a folder, render even what is up to date
    #[arg(long)]
    pub force: bool,
    /// In a folder, also write index.html, a page of the results
    #[arg(long)]
    pub gallery: bool,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub flags: OutputFlags,
}

#[derive(Args)]
pub struct TestArguments {
    /// The folder of goldens
    #[arg(long, value_name = "FOLDER", default_value = "tests/golden")]
    pub golden: PathBuf,
    #[command(flatten)]
    pub check: CheckFlags,
    /// Delete the goldens whose presets are gone
    #[arg(long)]
    pub prune: bool,
    /// Write FOLDER/index.html, which shows what differs
    #[arg(long, value_name = "FOLDER")]
    pub report: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args)]
pub struct DiffArguments {
    /// What is expected: an image, an animation, or a folder of PNG frames
    pub a: PathBuf,
    /// What is compared with it
    pub b: PathBuf,
    #[command(flatten)]
    pub tolerance: ToleranceFlags,
    /// Write FOLDER/index.html, which shows what differs
    #[arg(long, value_name = "FOLDER")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct ImportArguments {
    /// A particle file of Particle Designer, Starling, cocos2d, libGDX or PixiJS
    pub file: PathBuf,
    /// The preset to write; its textures go beside it
    #[arg(long, short, value_name = "X.toml")]
    pub output: PathBuf,
    /// Another folder that textures may be read from; may be repeated
    #[arg(long = "root", value_name = "FOLDER")]
    pub roots: Vec<PathBuf>,
    #[command(flatten)]
    pub import: ImportFlags,
}

#[derive(Args)]
pub struct PlayArguments {
    /// A preset file, or the name of a built-in preset
    pub preset: PathBuf,
    /// How to draw; by default the best that the terminal says it can do
    #[arg(long, value_name = "KIND")]
    pub graphics: Option<Graphics>,
    #[command(flatten)]
    pub effect: EffectFlags,
}

#[derive(Args)]
pub struct ServeArguments {
    /// Preset files, folders to search, or names of built-in presets
    #[arg(required = true, value_name = "PRESET")]
    pub presets: Vec<PathBuf>,
    /// By default 8347, or any free port if that is taken
    #[arg(long)]
    pub port: Option<u16>,
    #[command(flatten)]
    pub effect: EffectFlags,
}

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    let shard = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    shard
        .filter(|&(index, count)| (1..=count).contains(&index))
        .ok_or_else(|| "expected I/N with I from 1 to N, as in 2/4".into())
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Graphics {
    /// The graphics protocol of kitty, Ghostty and others
    Kitty,
    /// The inline images of iTerm2 and WezTerm
    Iterm2,
    /// Sixels
    Sixel,
    /// Coloured half blocks, which any terminal can show
    Blocks,
}
