//! Finding the image that a particle file names, as a file or in a sprite sheet.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};

use image::RgbaImage;

use super::names::{base_name, is_image, loose_name, relative};
use super::pixels::{Allowance, straighten};
use super::project::{Listing, Project};
use super::sheets::{Region, Sheet};
use crate::disk::{read_bounded, real_path};
use crate::import::Outcome;
use crate::limits;
use crate::preset::Files;

pub type Found = Outcome<Option<RgbaImage>>;

pub struct Search<'a> {
    files: &'a mut Files,
    /// Where the particle file is, with links resolved.
    folder: PathBuf,
    roots: &'a [PathBuf],
    pub allowance: Allowance,
    /// The sheets and their pages that have been read, since an animation takes many frames from one.
    sheets: HashMap<PathBuf, Sheet>,
    pages: HashMap<PathBuf, RgbaImage>,
    /// The names that each file stood in for.
    taken: BTreeMap<PathBuf, Vec<String>>,
}

/// The image at the first of `places` that has a sound one. With none, why the first could not be read.
pub fn first<P>(places: impl IntoIterator<Item = P>, look: impl FnMut(P) -> Found) -> Found {
    let mut failure = None;
    for found in places.into_iter().map(look) {
        match found {
            Ok(None) => {}
            Err(why) => failure = failure.or(Some(why)),
            found => return found,
        }
    }
    failure.map_or(Ok(None), Err)
}

impl<'a> Search<'a> {
    pub fn new(files: &'a mut Files, folder: &Path, roots: &'a [PathBuf]) -> Self {
        let (allowance, sheets, pages, taken) = Default::default();
        Self { files, folder: real(folder), roots, allowance, sheets, pages, taken }
    }

    /// An image file where `name` says, or beside the particle file.
    pub fn file_beside(&mut self, name: &str) -> Found {
        let (folder, is_below) =
            (self.folder.clone(), Path::new(name).components().all(|part| matches!(part, Component::Normal(_))));
        let mut exact = is_below.then_some(name).into_iter().chain([base_name(name)]);
        match exact.find(|file| folder.join(file).is_file()) {
            Some(file) => self.read(&folder, file).map(Some),
            None => self.file_in(&folder, &Listing::of(&folder), name),
        }
    }

    /// The image beside the particle file that has its name, in place of the one called `name`.
    pub fn namesake(&mut self, particle_file: &Path, name: &str) -> Found {
        let (folder, listing) = (self.folder.clone(), Listing::of(&self.folder));
        let own = particle_file.with_extension("png");
        let Some(file) = listing.image(&own.file_name().unwrap_or_default().to_string_lossy()) else { return Ok(None) };
        self.take(&folder, file, name)
    }

    /// A region of one of the sheets that the user gave, or of one beside the particle file.
    pub fn region_nearby(&mut self, supplied: &[PathBuf], name: &str) -> Found {
        let supplied = supplied.iter().filter(|path| !is_image(path) && path.is_file());
        let supplied: Vec<_> =
            supplied.map(|path| real(&path.with_file_name("")).join(path.file_name().unwrap_or_default())).collect();
        supplied.iter().for_each(|sheet| self.files.allow(&sheet.with_file_name("")));
        let (folder, listing) = (self.folder.clone(), Listing::of(&self.folder));
        first(supplied.into_iter().chain(listing.sheets.iter().map(|file| folder.join(file))), |sheet| {
            self.region_in(sheet, name)
        })
    }

    /// A region of a PixiJS sheet beside the particle file, whose name is not that of its image.
    pub fn region_of_any_json(&mut self, name: &str) -> Found {
        let (folder, listing) = (self.folder.clone(), Listing::of(&self.folder));
        first(&listing.other_json, |file| self.region_in(folder.join(file), name))
    }

    /// The nearest file or region of that name in the whole project.
    pub fn in_project(&mut self, name: &str) -> Found {
        first(Project::around(&self.folder, self.files, self.roots), |(folder, listing)| {
            match self.file_in(&folder, &listing, name)? {
                None => first(&listing.sheets, |file| self.region_in(folder.join(file), name)),
                found => Ok(found),
            }
        })
    }

    /// Reads an image that the user named, wherever it is.
    pub fn supplied(&mut self, path: &Path) -> Outcome<RgbaImage> {
        let bytes = self.files.read_trusted(path, limits::FILE_BYTES);
        let bytes = bytes.map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
        self.allowance.decode(&bytes, &path.display().to_string())
    }

    /// Says what was taken from where.
    pub fn notes(&self) -> Vec<String> {
        let note = |(file, names): (&PathBuf, &Vec<String>)| {
            let what = match &names[..] {
                [name] if name.is_empty() => "the texture is".into(),
                [name] => format!("`{name}` is"),
                _ => format!("`{}` and {} more are", names[0], names.len() - 1),
            };
            format!("{what} taken from {}", relative(file, &self.folder))
        };
        self.taken.iter().map(note).collect()
    }

    fn note(&mut self, file: PathBuf, name: &str) {
        self.taken.entry(file).or_default().push(base_name(name).into());
    }

    fn read(&mut self, folder: &Path, file: &str) -> Outcome<RgbaImage> {
        let shown = relative(&folder.join(file), &self.folder);
        self.allowance.decode(&self.files.read(folder, file)?, &format!("the texture `{shown}`"))
    }

    fn file_in(&mut self, folder: &Path, listing: &Listing, name: &str) -> Found {
        listing.image(base_name(name)).map_or(Ok(None), |file| self.take(folder, file, name))
    }

    /// Reads `file` in place of the image called `name`.
    fn take(&mut self, folder: &Path, file: &str, name: &str) -> Found {
        let image = self.read(folder, file)?;
        self.note(folder.join(file), name);
        Ok(Some(image))
    }

    fn region_in(&mut self, sheet: PathBuf, name: &str) -> Found {
        // Only a sheet that is used counts as an input.
        if !self.sheets.contains_key(&sheet) && self.files.allows(&sheet) {
            let bytes = read_bounded(&sheet, limits::TEXT_BYTES).ok().filter(|bytes| Sheet::may_hold(bytes, name));
            self.sheets.extend(bytes.map(|bytes| (sheet.clone(), Sheet::read(&bytes))));
        }
        let region = self.sheets.get(&sheet).and_then(|sheet| sheet.region(name)).cloned();
        let Some((page, region)) = region.and_then(|region| Some((page_of(&sheet, &region)?, region))) else {
            return Ok(None);
        };
        if !self.pages.contains_key(&page) {
            let _ = self.files.read_trusted(&sheet, limits::TEXT_BYTES);
            let image = self.read(&page.with_file_name(""), &page.file_name().unwrap_or_default().to_string_lossy())?;
            self.pages.insert(page.clone(), image);
        }
        self.note(sheet, name);
        let [width, height] = region.whole_size();
        self.allowance.reserve(width, height)?;
        let mut image = region.cut_from(&self.pages[&page]);
        if region.is_premultiplied {
            straighten(&mut image);
        }
        Ok(Some(image))
    }
}

fn real(folder: &Path) -> PathBuf {
    real_path(&Path::new(".").join(folder)).unwrap_or_else(|_| folder.into())
}

/// The image file of a region. Sheets get renamed with their images, and keep the old name inside.
fn page_of(sheet: &Path, region: &Region) -> Option<PathBuf> {
    let folder = sheet.parent()?;
    let own = format!("{}.png", loose_name(&sheet.to_string_lossy()));
    let namesake = || {
        let listing = Listing::of(folder);
        listing.image(base_name(&region.page)).or(listing.image(&own)).map(|file| folder.join(file))
    };
    Some(folder.join(&region.page)).filter(|page| page.is_file() && is_image(page)).or_else(namesake)
}
