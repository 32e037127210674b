//! The examples in the README and the docs.

use std::{fs, path::PathBuf};

use overdraw::store::files_in;

use crate::support::{build, in_shell, root};

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files_in(&root().join("docs"))
        .unwrap()
        .into_iter()
        .chain([root().join("README.md")]);
    paths
        .filter_map(|path| Some((path.clone(), fs::read_to_string(path).ok()?)))
        .collect()
}

fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    text.split(&format!("```{language}\n"))
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .collect()
}

#[test]
fn every_map_loads() {
    let pages = pages();
    let kinds = [
        "Stunt(", "Highway(", "Trip(", "Endless(", "City(", "Shift(", "Circuit(", "Rally(",
    ];
    let all = pages.iter().flat_map(|(_, text)| blocks(text, "ron"));
    let maps = Vec::from_iter(all.filter(|block| kinds.iter().any(|kind| block.starts_with(kind))));
    assert!(maps.len() >= 5);
    for map in maps {
        build(map);
    }
}

/// Each page's `sh` blocks run in order, in one empty folder that is also the player's. What needs a window, the
/// checkout or a long time is in `console` blocks.
#[test]
fn every_command_runs() {
    let scripts = pages()
        .into_iter()
        .map(|(path, text)| (path, blocks(&text, "sh").concat()));
    let scripts = Vec::from_iter(scripts.filter(|(_, script)| !script.is_empty()));
    assert!(scripts.len() >= 3);
    for (path, script) in scripts {
        let output = in_shell(
            tempfile::tempdir().unwrap().path(),
            &format!("set -ex\n{script}"),
        );
        assert!(
            output.status.success(),
            "{}: {}",
            path.display(),
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn every_link_leads_to_a_file() {
    for (path, text) in pages() {
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets {
            assert!(
                target.contains("://") || path.with_file_name(target).exists(),
                "{}: {target}",
                path.display()
            );
        }
    }
}
