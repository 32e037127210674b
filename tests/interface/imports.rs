//! The window's modules stand alone: which may import which.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use overdraw::platform::files::list_recursively;
use quote::ToTokens;
use syn::{Item, UseTree};

use crate::support::root;

/// The names along a path, from inside `game`.
type ModulePath = Vec<String>;

struct Import {
    from: ModulePath,
    to: ModulePath,
}

fn modules() -> BTreeMap<ModulePath, syn::File> {
    let folder = root().join("src/game");
    let mut modules = BTreeMap::new();
    for file in list_recursively(&folder).unwrap() {
        let source = syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap();
        modules.insert(module_path(file.strip_prefix(&folder).unwrap()), source);
    }
    modules
}

fn module_path(file: &Path) -> ModulePath {
    let stem = file.with_extension("");
    let names = stem.iter().map(|name| name.to_str().unwrap().to_owned());
    names.filter(|name| name != "mod").collect()
}

/// Every import of one of the window's modules by another.
fn imports() -> Vec<Import> {
    let mut imports = Vec::new();
    for (module, source) in modules() {
        for item in source.items {
            match item {
                Item::Use(item) => {
                    let mut paths = Vec::new();
                    flatten(&item.tree, Vec::new(), &mut paths);
                    let targets = paths.iter().filter_map(|path| resolve(&module, path));
                    imports.extend(targets.map(|to| Import {
                        from: module.clone(),
                        to,
                    }));
                }
                Item::Mod(_) => {}
                // A path that is written out in the code would escape these tests.
                _ => {
                    let code = item.to_token_stream().to_string();
                    assert!(
                        !code.contains("super ::") && !code.contains("crate :: game"),
                        "{module:?}"
                    );
                }
            }
        }
    }
    assert!(imports.len() > 300);
    imports
}

fn flatten(tree: &UseTree, mut prefix: Vec<String>, paths: &mut Vec<Vec<String>>) {
    match tree {
        UseTree::Path(path) => {
            prefix.push(path.ident.to_string());
            flatten(&path.tree, prefix, paths);
        }
        UseTree::Group(group) => {
            for item in &group.items {
                flatten(item, prefix.clone(), paths);
            }
        }
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
            prefix.push(ident.to_string());
            paths.push(prefix);
        }
        UseTree::Glob(_) => paths.push(prefix),
    }
}

/// `None` for what is outside the window, or inside the module itself.
fn resolve(module: &[String], path: &[String]) -> Option<ModulePath> {
    if path.starts_with(&["crate".into(), "game".into()]) {
        return Some(path[2..].to_vec());
    }
    let levels_up = path.iter().take_while(|name| *name == "super").count();
    if levels_up == 0 {
        return None;
    }
    Some([&module[..module.len() - levels_up], &path[levels_up..]].concat())
}

#[test]
fn no_modules_of_the_window_import_each_other_in_a_circle() {
    // An import counts between the two siblings where the paths part, such as two features or two files of one.
    let modules = modules();
    let mut edges = BTreeSet::new();
    for Import { from, to } in imports() {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let sibling = to[..=shared].to_vec();
        assert!(
            modules.contains_key(&sibling),
            "{from:?} imports {to:?} from its own parent"
        );
        edges.insert((from[..=shared].to_vec(), sibling));
    }

    // Taking away each import of a module that imports nothing leaves only the circles, and the ways into them.
    loop {
        let importers: BTreeSet<_> = edges.iter().map(|(from, _)| from.clone()).collect();
        let count_before = edges.len();
        edges.retain(|(_, to)| importers.contains(to));
        if edges.len() == count_before {
            break;
        }
    }
    assert!(edges.is_empty(), "{edges:#?}");
}

#[test]
fn only_the_list_of_plugins_knows_of_the_editor_and_the_tools() {
    for Import { from, to } in imports() {
        let is_optional = ["editor", "tools"].contains(&to[0].as_str());
        assert!(!is_optional || from[0] == to[0], "{from:?} imports {to:?}");
    }
}

#[test]
fn the_race_knows_nothing_of_the_picture_or_the_menus() {
    for Import { from, to } in imports() {
        let is_of_the_race =
            ["session", "racing", "verdict", "loading"].contains(&from[0].as_str());
        let is_drawn =
            ["picture", "menu", "screens", "theatre", "window"].contains(&to[0].as_str());
        assert!(!(is_of_the_race && is_drawn), "{from:?} imports {to:?}");
    }
}
