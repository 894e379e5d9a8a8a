//! The files of a sheet, and which of those on disk an earlier sheet of the same name left.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::godot;
use crate::disk::{Guard, decode_text, read_bounded};
use crate::error::Result;
use crate::limits;

pub struct SheetFiles<'a> {
    /// The first page.
    pub path: &'a Path,
    pub godot: bool,
}

impl SheetFiles<'_> {
    /// What the sheet is called.
    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn image(&self, page: usize) -> PathBuf {
        if page == 0 { self.path.into() } else { self.path.with_file_name(format!("{}.{page}.png", self.name())) }
    }

    pub fn json(&self, page: usize) -> PathBuf {
        self.image(page).with_extension("json")
    }

    pub fn resource(&self) -> PathBuf {
        self.path.with_extension("tres")
    }

    /// The images of a sheet of so many `pages`, and then its metadata. Fails if any may not be replaced.
    pub fn checked(&self, pages: usize, guard: &Guard) -> Result<Vec<PathBuf>> {
        let resource = self.old_resource();
        guard.check(self.path)?;
        for page in 1..pages {
            guard.check_side_file(&self.image(page), "image", |png| self.is_old_page(page, png, &resource))?;
        }
        let files = self.all(pages);
        for file in &files[pages..] {
            guard.check_side_file(file, "file", |text| godot::is_ours(text) || our_meta(text).is_some())?;
        }
        Ok(files)
    }

    pub fn all(&self, pages: usize) -> Vec<PathBuf> {
        let metadata =
            if self.godot { vec![self.resource()] } else { (0..pages).map(|page| self.json(page)).collect() };
        (0..pages).map(|page| self.image(page)).chain(metadata).collect()
    }

    /// The files of an earlier sheet that lie beyond so many `pages`.
    pub fn left_over(&self, pages: usize) -> Vec<PathBuf> {
        let (resource, mut files) = (self.old_resource(), Vec::new());
        for page in (pages..).take_while(|&page| self.image(page).exists() || self.json(page).exists()) {
            let is_ours = self.is_old_page(page, &read(&self.image(page)), &resource);
            files.extend(is_ours.then(|| self.image(page)));
            files.extend(self.old_meta(page).map(|_| self.json(page)));
        }
        files
    }

    /// The `meta` of a page's JSON, if it belongs to this sheet. `x.1.json` may be that of a sheet named `x.1`.
    fn old_meta(&self, page: usize) -> Option<Value> {
        // In 0.1.0, a sheet's name was that of its one animation.
        our_meta(&read(&self.json(page)))
            .filter(|meta| *meta.get("sheet").unwrap_or(&meta["frameTags"][0]["name"]) == self.name())
    }

    /// Empty unless it is ours.
    fn old_resource(&self) -> String {
        let text = Some(read(&self.resource())).filter(|text| godot::is_ours(text));
        String::from_utf8_lossy(&text.unwrap_or_default()).into()
    }

    /// An image bears no mark, so it is ours if our metadata lists it and it has the size that is listed.
    fn is_old_page(&self, page: usize, png: &[u8], resource: &str) -> bool {
        let size = png::Decoder::new(std::io::Cursor::new(png)).read_header_info().map(png::Info::size).ok();
        let fits =
            |meta: Value| size.is_none_or(|(width, height)| meta["size"]["w"] == width && meta["size"]["h"] == height);
        self.old_meta(page).is_some_and(fits) || resource.contains(&format!(" id=\"page_{page}\"]"))
    }
}

/// The pages and then the metadata of the sheet that has been written to `path`, if one has.
pub fn sheet_on_disk(path: &Path, godot: bool) -> Option<Vec<PathBuf>> {
    let files = SheetFiles { path, godot };
    let pages = (0..).take_while(|&page| files.image(page).is_file()).count();
    (pages > 0).then(|| files.all(pages))
}

/// The name that `name` would be a further page of.
pub fn stem_of(name: &str) -> Option<&str> {
    let (stem, page) = name.rsplit_once('.')?;
    page.parse::<u32>().is_ok().then_some(stem)
}

fn read(path: &Path) -> Vec<u8> {
    read_bounded(path, limits::IMAGE_BYTES).unwrap_or_default()
}

fn our_meta(json: &[u8]) -> Option<Value> {
    let mut sheet: Value = serde_json::from_str(&decode_text(json)).ok()?;
    Some(sheet.get_mut("meta")?.take()).filter(|meta| meta["app"] == "fizgig")
}
