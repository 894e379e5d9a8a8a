//! Imports run one way, as ARCHITECTURE.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each may use only those before it.
const MODULES: &str = "limits math style diagnostics error disk picture \
                       preset scene sim draw raster post composite encode import effect golden cli_support";

type ModulePath = Vec<String>;

/// The code of each module, without its comments.
fn modules() -> BTreeMap<ModulePath, String> {
    let files = walkdir::WalkDir::new("src").into_iter().flatten().map(walkdir::DirEntry::into_path);
    let module = |file: &Path| {
        let name = file.strip_prefix("src").unwrap().with_extension("");
        let path = name.iter().map(|part| part.to_string_lossy().into_owned()).filter(|part| part != "mod").collect();
        let text = std::fs::read_to_string(file).unwrap();
        let code =
            text.split("#[cfg(test)]").next().unwrap().lines().filter(|line| !line.trim_start().starts_with("//"));
        (path, code.collect::<Vec<_>>().join("\n"))
    };
    let is_root = |file: &Path| file.ends_with("lib.rs") || file.ends_with("main.rs");
    files.filter(|file| file.extension() == Some("rs".as_ref()) && !is_root(file)).map(|file| module(&file)).collect()
}

/// Every path in `code` that starts with `crate` or `super`, from the crate's root.
fn paths_in(module: &ModulePath, code: &str) -> Vec<ModulePath> {
    let words = |text: &str| -> Vec<String> { text.split("::").map(|word| word.trim().into()).collect() };
    let mut paths = Vec::new();
    for (start, base) in [("crate::", &module[..0]), ("super::", &module[..module.len() - 1])] {
        for rest in code.split(start).skip(1) {
            let end = rest.find(|letter: char| !(letter.is_alphanumeric() || "_:".contains(letter))).unwrap();
            let leaves = rest[end..].strip_prefix('{').map_or("", |group| &group[..group.find('}').unwrap()]);
            let full = |leaf: &str| [base, &words(&format!("{}{leaf}", &rest[..end]))].concat();
            paths.extend(leaves.trim_end_matches([',', '\n']).split(',').map(full));
        }
    }
    paths
}

/// Pairs of modules in one folder, of which the first uses the second.
fn uses() -> BTreeSet<(ModulePath, ModulePath)> {
    let (modules, mut pairs) = (modules(), BTreeSet::new());
    for (module, code) in &modules {
        for mut path in paths_in(module, code) {
            let depth = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
            if depth == module.len() {
                continue;
            }
            // An item that the folder has from one of its modules counts as that module's.
            let folder = modules.get(&path[..depth]).map_or("", String::as_str);
            let imports = folder.split("use ").skip(1).filter_map(|rest| rest.split_once(';')?.0.split_once("::"));
            for (child, _) in imports
                .filter(|(_, items)| items.split([' ', ',', '{', '}', '\n']).any(|item| item == path[depth]))
                .collect::<Vec<_>>()
            {
                path[depth] = child.into();
            }
            if depth == 0 || modules.contains_key(&path[..=depth]) {
                pairs.insert((module[..=depth].to_vec(), path[..=depth].to_vec()));
            }
        }
    }
    pairs.retain(|(user, used)| user != used);
    pairs
}

#[test]
fn no_stage_imports_a_later_one() {
    let place = |name: &str| MODULES.split_whitespace().position(|module| module == name).unwrap_or(usize::MAX);
    let stages: Vec<_> = uses().into_iter().filter(|(user, _)| user.len() == 1 && user[0] != "cli").collect();
    assert!(stages.len() > 50);
    for (user, used) in stages.iter().map(|(user, used)| (&user[0], &used[0])) {
        assert!(place(used) < place(user) && place(user) < usize::MAX, "`{user}` imports `{used}`");
        let follows_scene = (place("sim")..=place("encode")).contains(&place(user));
        assert!(!(follows_scene && used == "preset"), "`{user}` sees a preset, which `scene` should have resolved");
    }
}

#[test]
fn no_modules_in_a_folder_import_each_other() {
    let mut pairs = uses();
    // What uses nothing that is left lies on no circle, and nor does what nothing uses.
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = pairs.iter().cloned().unzip();
        let count = pairs.len();
        pairs.retain(|pair| users.contains(&pair.1) && used.contains(&pair.0));
        if pairs.len() == count {
            break;
        }
    }
    let circles: Vec<_> =
        pairs.iter().map(|(user, used)| format!("{} -> {}", user.join("/"), used.join("/"))).collect();
    assert!(circles.is_empty(), "{circles:#?}");
}
