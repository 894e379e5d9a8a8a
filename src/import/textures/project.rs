//! The folders of the game that a particle file belongs to, from near to far.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, SystemTime};

use super::names::{is_image, loose_name};
use crate::disk::real_path;
use crate::preset::Files;

const MOST_FOLDERS: usize = 20_000;
/// A folder's time of change may be this coarse, so a listing that is made sooner after it may already be stale.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

/// By folder, each with the time that the folder last changed. Many files of one folder would each list it again.
type Listings = HashMap<PathBuf, (SystemTime, Arc<Listing>)>;
static LISTINGS: LazyLock<Mutex<Listings>> = LazyLock::new(Mutex::default);

/// What a folder holds that may lead to a texture. Each list is in order of name.
#[derive(Default)]
pub struct Listing {
    /// By their loose names.
    images: HashMap<String, Vec<String>>,
    /// Files that are named as sprite sheets are.
    pub sheets: Vec<String>,
    pub other_json: Vec<String>,
    folders: Vec<String>,
}

impl Listing {
    pub fn of(folder: &Path) -> Arc<Self> {
        let listings = || LISTINGS.lock().expect("a map's methods do not panic");
        let changed = folder.metadata().and_then(|metadata| metadata.modified()).ok();
        let settled = changed.filter(|changed| changed.elapsed().is_ok_and(|age| age > CLOCK_GRAIN));
        if let Some((_, listing)) = listings().get(folder).filter(|(time, _)| Some(*time) == settled) {
            return listing.clone();
        }
        let (listing, mut listings) = (Arc::new(Self::read(folder)), listings());
        if listings.len() > MOST_FOLDERS {
            listings.clear();
        }
        listings.extend(settled.map(|time| (folder.into(), (time, listing.clone()))));
        listing
    }

    fn read(folder: &Path) -> Self {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries
            .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?.is_dir())))
            .filter(|(name, _)| !name.starts_with('.') && name != "node_modules")
            .collect();
        entries.sort();
        let (mut listing, mut others) = (Self::default(), Vec::new());
        for (name, is_folder) in entries {
            match is_folder {
                true => listing.folders.push(name),
                false if is_image(Path::new(&name)) => listing.images.entry(loose_name(&name)).or_default().push(name),
                false => others.push(name),
            }
        }
        // A sheet of several pages numbers their images.
        let pages: HashSet<_> = listing.images.keys().flat_map(|stem| [stem, without_number(stem)]).collect();
        for name in others {
            let has_page = pages.contains(loose_name(&name).as_str());
            match Path::new(&name).extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
                "atlas" | "pack" => listing.sheets.push(name),
                "json" | "plist" | "xml" | "txt" | "" if has_page => listing.sheets.push(name),
                "json" => listing.other_json.push(name),
                _ => {}
            }
        }
        listing
    }

    /// The image called `name`, or else one whose name differs only in letter case or extension.
    pub fn image(&self, name: &str) -> Option<&str> {
        let namesakes = self.images.get(&loose_name(name))?;
        namesakes.iter().find(|image| *image == name).or(namesakes.first()).map(String::as_str)
    }
}

fn without_number(stem: &str) -> &str {
    stem.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches(['-', '_', '.'])
}

/// Walks out from a folder: what is under it, then what is under the one above, and so on.
pub struct Project {
    /// The farthest is first.
    tops: Vec<PathBuf>,
    waiting: VecDeque<PathBuf>,
    seen: HashSet<PathBuf>,
}

impl Project {
    /// It climbs as far as `files` allows, but not out of a repository, where other games' files lie. Then it takes the
    /// `roots`. `start` has no links in it.
    pub fn around(start: &Path, files: &Files, roots: &[PathBuf]) -> Self {
        let repository = start.ancestors().find(|folder| folder.join(".git").exists());
        let is_within = |folder: &&Path| files.allows(folder) && repository.is_none_or(|top| folder.starts_with(top));
        let above = start.ancestors().take_while(is_within).map(PathBuf::from);
        let mut tops: Vec<_> = above.chain(roots.iter().filter_map(|root| real_path(root).ok())).collect();
        tops.reverse();
        Self { tops, waiting: VecDeque::new(), seen: HashSet::new() }
    }
}

impl Iterator for Project {
    type Item = (PathBuf, Arc<Listing>);

    fn next(&mut self) -> Option<Self::Item> {
        while self.seen.len() < MOST_FOLDERS {
            let folder = self.waiting.pop_front().or_else(|| self.tops.pop())?;
            if self.seen.insert(folder.clone()) {
                let listing = Listing::of(&folder);
                self.waiting.extend(listing.folders.iter().map(|name| folder.join(name)));
                return Some((folder, listing));
            }
        }
        None
    }
}
