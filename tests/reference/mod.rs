//! Writes `docs/reference` from the types that read the files. `OVERDRAW_BLESS=1` writes it again.
//!
//! Whatever cannot be explained is a panic, so that the pages never say anything wrong.

mod attributes;
mod defaults;
mod fields;
mod pages;
mod sources;

use std::{collections::BTreeMap, env, fs, path::Path};

use crate::support::root;
use sources::Sources;

/// One page of the reference. A type is described on the first page that leads to it.
struct Group {
    page: &'static str,
    title: &'static str,
    note: &'static str,
    /// The mode whose variants of `Map` come first.
    mode: Option<&'static str>,
    /// Its other types: the root of each kind of file, or values that many files share.
    types: &'static [&'static str],
}

const GROUPS: &[Group] = &[
    group(
        "shared.md",
        "Shared values",
        &[
            "content::Name",
            "content::Colour",
            "content::medals::Medals",
            "content::Side",
            "content::stunt::block::Facing",
            "content::planar::Ground",
        ],
    ),
    Group {
        mode: Some("stunt"),
        ..group("stunt.md", "Stunt maps", &[])
    },
    Group {
        mode: Some("highway"),
        ..group(
            "highway.md",
            "Highway maps and themes",
            &["content::highway::theme::Theme"],
        )
    },
    Group {
        mode: Some("city"),
        ..group("city.md", "Cities, shifts and circuits", &[])
    },
    Group {
        mode: Some("rally"),
        ..group(
            "rally.md",
            "Rally tracks and landscapes",
            &["content::rally::landscape::Landscape"],
        )
    },
    Group {
        note: "A tuning file may say `like: \"OTHER\"`. Each field that it leaves out, even a required one, then comes \
               from that file.",
        ..group(
            "tuning.md",
            "Tunings",
            &[
                "content::stunt::tuning::Tuning",
                "content::planar::Tuning",
                "content::highway::tuning::Tuning",
            ],
        )
    },
    group(
        "art.md",
        "Art",
        &[
            "content::texture::TextureRecipe",
            "content::model::ModelFile",
            "content::environment::Environment",
            "content::livery::Liveries",
            "content::font::Font",
            "content::icon::Icon",
        ],
    ),
    group(
        "sound.md",
        "Sounds and music",
        &["content::sound::SoundRecipe", "content::music::Tune"],
    ),
    group(
        "campaign.md",
        "The campaign, cars and rivals",
        &[
            "content::campaign::Campaign",
            "content::car::CarFile",
            "content::rivals::RivalsFile",
        ],
    ),
    Group {
        note: "The game keeps these files in the player's folder.",
        ..group(
            "player.md",
            "Settings and progress",
            &["store::settings::Settings", "store::career::Career"],
        )
    },
];

const fn group(page: &'static str, title: &'static str, types: &'static [&'static str]) -> Group {
    Group {
        page,
        title,
        note: "",
        mode: None,
        types,
    }
}

#[test]
fn the_reference_is_what_the_types_say() {
    let pages = pages::write(&Sources::read(&root().join("src")), GROUPS);
    let folder = root().join("docs/reference");
    if env::var_os("OVERDRAW_BLESS").is_some() {
        replace_pages(&folder, &pages);
    }
    let committed = read_pages(&folder);
    let mut stale: Vec<&String> = pages
        .keys()
        .filter(|&name| committed.get(name) != pages.get(name))
        .collect();
    stale.extend(committed.keys().filter(|&name| !pages.contains_key(name)));
    assert!(
        stale.is_empty(),
        "{stale:?} in docs/reference are out of date; run this test with OVERDRAW_BLESS=1"
    );
}

fn read_pages(folder: &Path) -> BTreeMap<String, String> {
    let names = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().file_name());
    let names = names
        .map(|name| name.to_string_lossy().into_owned())
        .filter(|name| name.ends_with(".md"));
    names
        .map(|name| {
            (
                name.clone(),
                fs::read_to_string(folder.join(name))
                    .unwrap()
                    .replace("\r\n", "\n"),
            )
        })
        .collect()
}

fn replace_pages(folder: &Path, pages: &BTreeMap<String, String>) {
    fs::create_dir_all(folder).unwrap();
    for name in read_pages(folder)
        .keys()
        .filter(|&name| !pages.contains_key(name))
    {
        fs::remove_file(folder.join(name)).unwrap();
    }
    for (name, text) in pages {
        fs::write(folder.join(name), text).unwrap();
    }
}
