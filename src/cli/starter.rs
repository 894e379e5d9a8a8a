//! `fizgig list` and `fizgig new`.

use std::path::Path;

use fizgig::{Error, GALLERY, Result};
use serde_json::{Value, json};

use super::Status;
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
    console.result(&path.to_string_lossy());
    console.results(|| json!({ "outputs": [path.to_string_lossy()] })).map(|()| Status::Success)
}
