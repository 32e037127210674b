//! Lists the content that a release binary carries. Debug builds carry none, so editing it recompiles nothing.
//!
//! `OVERDRAW_MAPS` chooses the maps: `all`, `none`, or modes and `MODE/NAME`s with commas between.
//! `OVERDRAW_WITHOUT` may name `textures` and `music`.

use std::{env, fs, path::Path};

fn main() {
    let mut table = String::new();
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        println!("cargo::rerun-if-changed=assets\ncargo::rerun-if-changed=maps");
        let (chosen, without) = (words("OVERDRAW_MAPS", "all"), words("OVERDRAW_WITHOUT", ""));
        if let Some(word) = without
            .iter()
            .find(|word| !["textures", "music"].contains(&word.as_str()))
        {
            println!(
                "cargo::error=OVERDRAW_WITHOUT may name `textures` and `music`, but not `{word}`"
            );
        }
        table.extend(assets(&without).chain(maps(&chosen)));
    }
    fs::write(
        Path::new(&env::var_os("OUT_DIR").unwrap()).join("built_in.rs"),
        format!("&[{table}]"),
    )
    .unwrap();
}

fn words(variable: &str, default: &str) -> Vec<String> {
    println!("cargo::rerun-if-env-changed={variable}");
    let text = env::var(variable).unwrap_or(default.into());
    text.split([',', ' '])
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The files in a folder's folders, in order.
fn files(top: &str) -> Vec<String> {
    let entries = |folder: &str| {
        let names = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names
            .filter(|name| !name.starts_with('.'))
            .map(|name| format!("{folder}/{name}"))
            .collect::<Vec<_>>()
    };
    let mut files: Vec<String> = entries(top)
        .iter()
        .flat_map(|folder| entries(folder))
        .collect();
    files.sort();
    files
}

fn whole(path: &str, is_listed: bool) -> String {
    format!(
        "({path:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?})), {is_listed}),\n"
    )
}

/// A texture that is left out keeps its plain colour, and loses its layers.
fn assets(without: &[String]) -> impl Iterator<Item = String> {
    let lacks = |path: &str, kind: &str| {
        without.iter().any(|word| word == kind) && path.starts_with(&format!("assets/{kind}/"))
    };
    files("assets")
        .into_iter()
        .filter(move |path| !lacks(path, "music"))
        .map(move |path| {
            let text = fs::read_to_string(&path)
                .ok()
                .filter(|_| lacks(&path, "textures"));
            match text.as_ref().and_then(|text| text.split_once(" layers: [")) {
                Some((head, _)) => {
                    format!("({path:?}, {:?}.as_bytes(), true),\n", format!("{head})"))
                }
                None => whole(&path, true),
            }
        })
}

/// A map that a chosen one names, such as a shift's city, is carried but not listed.
fn maps(chosen: &[String]) -> Vec<String> {
    let all = files("maps");
    let id = |path: &str| path["maps/".len()..].split('.').next().unwrap().to_owned();
    let matches = |word: &str, path: &str| {
        word == "all" || word == id(path) || id(path).starts_with(&format!("{word}/"))
    };
    if let Some(word) = chosen
        .iter()
        .find(|word| *word != "none" && !all.iter().any(|path| matches(word, path)))
    {
        println!(
            "cargo::error=OVERDRAW_MAPS names `{word}`, which is neither a mode nor a MODE/NAME in maps/"
        );
    }
    let (listed, others): (Vec<_>, Vec<_>) = all
        .iter()
        .partition(|path| chosen.iter().any(|word| matches(word, path)));
    let texts: String = listed
        .iter()
        .filter_map(|path| fs::read_to_string(path).ok())
        .collect();
    let is_named = |path: &&&String| {
        path.ends_with(".ron")
            && texts.contains(&format!("{:?}", id(path).split_once('/').unwrap().1))
    };
    listed
        .iter()
        .map(|path| whole(path, true))
        .chain(
            others
                .iter()
                .filter(is_named)
                .map(|path| whole(path, false)),
        )
        .collect()
}
