//! Lists the content that a release binary carries. Dev builds carry none, so editing it recompiles nothing.
//!
//! `OVERDRAW_MAPS` chooses the maps: `all`, `none`, or modes and `MODE/NAME`s with commas between.
//! `OVERDRAW_WITHOUT` may name `textures` and `music`.

use std::{env, fs, path::Path};

const OPTIONAL_ASSETS: [&str; 2] = ["textures", "music"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");

    // Debug assertions would not tell the profiles apart, since the dev profile turns them off for this crate.
    let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let mut entries = Vec::new();
    if is_release {
        println!("cargo::rerun-if-changed=assets");
        println!("cargo::rerun-if-changed=maps");
        entries.extend(asset_entries(&list_variable("OVERDRAW_WITHOUT", "")));
        entries.extend(map_entries(&list_variable("OVERDRAW_MAPS", "all")));
    }

    let out_dir = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    let table = format!("&[{}]", entries.concat());
    fs::write(Path::new(&out_dir).join("built_in.rs"), table).expect("OUT_DIR is writable");
}

/// The items of an environment variable that holds a list with commas between.
fn list_variable(variable: &str, default: &str) -> Vec<String> {
    println!("cargo::rerun-if-env-changed={variable}");
    let text = env::var(variable).unwrap_or(default.into());
    text.split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The assets, less the kinds in `without`. A texture that is left out keeps its plain colour, and loses its layers.
fn asset_entries(without: &[String]) -> Vec<String> {
    for kind in without {
        if !OPTIONAL_ASSETS.contains(&kind.as_str()) {
            println!(
                "cargo::error=OVERDRAW_WITHOUT may name `textures` and `music`, but not `{kind}`"
            );
        }
    }
    let is_left_out = |path: &str, kind: &str| {
        without.iter().any(|item| item == kind) && path.starts_with(&format!("assets/{kind}/"))
    };

    let mut entries = Vec::new();
    for path in content_files("assets") {
        if is_left_out(&path, "music") {
            continue;
        }
        if is_left_out(&path, "textures")
            && let Ok(text) = fs::read_to_string(&path)
            && let Some((before_layers, _)) = text.split_once(" layers: [")
        {
            let bytes = format!("{:?}.as_bytes()", format!("{before_layers})"));
            entries.push(entry(&path, &bytes, Listing::Listed));
        } else {
            entries.push(entry(&path, &file_bytes(&path), Listing::Listed));
        }
    }
    entries
}

/// The chosen maps and their authors' runs. A map that a chosen one names, such as a shift's city, is carried but not
/// listed.
fn map_entries(choices: &[String]) -> Vec<String> {
    let files = content_files("maps");
    for choice in choices {
        if choice != "none" && !files.iter().any(|path| selects(choice, path)) {
            println!(
                "cargo::error=OVERDRAW_MAPS names `{choice}`, which is neither a mode nor a MODE/NAME in maps/"
            );
        }
    }
    let (chosen, others): (Vec<_>, Vec<_>) = files
        .iter()
        .partition(|path| choices.iter().any(|choice| selects(choice, path)));

    let mut entries = Vec::new();
    let mut chosen_text = String::new();
    for path in chosen {
        entries.push(entry(path, &file_bytes(path), Listing::Listed));
        // Replays and packed maps are not text. RON may escape the apostrophe in a name.
        chosen_text += &fs::read_to_string(path)
            .unwrap_or_default()
            .replace("\\'", "'");
    }
    for path in others {
        let is_map = !path.to_lowercase().ends_with(".replay");
        if is_map && chosen_text.contains(&format!("\"{}\"", map_name(path))) {
            entries.push(entry(path, &file_bytes(path), Listing::Unlisted));
        }
    }
    entries
}

/// Whether an item of `OVERDRAW_MAPS` covers the file `maps/MODE/NAME.ENDING`.
fn selects(choice: &str, path: &str) -> bool {
    let mode = path.split('/').nth(1).unwrap_or_default();
    choice == "all" || choice == mode || choice == format!("{mode}/{}", map_name(path))
}

/// The file's name without its ending. It may hold dots of its own.
fn map_name(path: &str) -> &str {
    let stem = Path::new(path).file_stem().unwrap_or_default();
    stem.to_str().unwrap_or_default()
}

/// The files `TOP/FOLDER/FILE`, in order. Anything at another depth gets a warning.
fn content_files(top: &str) -> Vec<String> {
    let mut files = Vec::new();
    for folder in children(top) {
        if !Path::new(&folder).is_dir() {
            println!("cargo::warning={folder} is not built in: it is in no content folder");
        }
        for path in children(&folder) {
            if Path::new(&path).is_file() {
                files.push(path);
            } else {
                println!("cargo::warning={path} is not built in: it is not a file");
            }
        }
    }
    files.sort();
    files
}

/// The paths in a folder, less hidden files and editors' backups.
fn children(folder: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for child in fs::read_dir(folder).into_iter().flatten().flatten() {
        match child.file_name().into_string() {
            Ok(name) if name.starts_with('.') || name.ends_with(['~', '#']) => {}
            Ok(name) => paths.push(format!("{folder}/{name}")),
            Err(name) => {
                println!("cargo::warning={folder}/{name:?} is not built in: its name is not UTF-8");
            }
        }
    }
    paths
}

/// Whether a file shows in the game's lists.
#[derive(PartialEq)]
enum Listing {
    Listed,
    Unlisted,
}

/// One element of the table in `content/library/mod.rs`. `bytes` is a Rust expression.
fn entry(path: &str, bytes: &str, listing: Listing) -> String {
    let is_listed = listing == Listing::Listed;
    format!("BuiltInFile {{ path: {path:?}, bytes: {bytes}, is_listed: {is_listed} }},\n")
}

fn file_bytes(path: &str) -> String {
    format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))")
}
