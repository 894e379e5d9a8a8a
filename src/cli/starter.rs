//! The ways to a first preset: `fizgig list`, `new` and `import`.

use std::path::{Path, PathBuf};

use fizgig::{Error, GALLERY, Options, Result};
use serde_json::{Value, json};

use super::Status;
use super::args::ImportArguments;
use super::console::Console;
use super::presets::with_ending;

const STARTER: &str = include_str!("starter.toml");

pub fn list(as_json: bool) -> String {
    if as_json {
        let presets: Value =
            GALLERY.iter().map(|preset| json!({ "name": preset.name, "description": preset.description() })).collect();
        return format!("{presets:#}\n");
    }
    let width = GALLERY.iter().map(|preset| preset.name.len()).max().unwrap_or(0);
    GALLERY.iter().map(|preset| format!("{:width$}  {}\n", preset.name, preset.description())).collect()
}

pub fn create(name: &Path, from: Option<&str>, console: &Console) -> Result<Status> {
    let text = from.map_or(Ok(STARTER), |from| fizgig::BuiltInPreset::named(from).map(|preset| preset.text))?;
    if name.file_name().is_none() || name.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(Error::Usage(format!("`{}` names no file", name.display())));
    }
    let path = if name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        name.into()
    } else {
        with_ending(name, "toml")
    };
    fizgig::create_files(&[(&path, text.as_bytes())])?;
    announce(&[path], console)
}

pub fn import(ImportArguments { file, output, roots, import }: ImportArguments, console: &Console) -> Result<Status> {
    let options = Options { roots, import: import.options(), ..Options::default() };
    let written = fizgig::import(&file, output, &options)?;
    fizgig::Effect::load(&file, &options)?.notes().iter().for_each(|note| console.note(&file.to_string_lossy(), note));
    announce(&written, console)
}

fn announce(files: &[PathBuf], console: &Console) -> Result<Status> {
    let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    names.iter().for_each(|name| console.result(name));
    console.results(|| json!({ "outputs": names })).map(|()| Status::Success)
}
