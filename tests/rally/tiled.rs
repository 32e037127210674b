//! Maps from Tiled. `tests/tiled/garden-ground.png` is part of what Tiled's `tmxrasterizer` draws for `garden.tmx`.

use std::{fs, path::Path};

use overdraw::content::{Source, image::Image};

use crate::support::{root, run, shared, succeed};

fn garden() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(root().join("tests/tiled")).unwrap() {
        let file = entry.unwrap();
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

fn read(path: &Path) -> Image {
    Image::from_png(&Source::read(path).unwrap()).unwrap()
}

#[test]
fn a_track_made_in_tiled_imports_looks_as_it_does_there_and_is_raced() {
    let folder = garden();
    let folder = folder.path();
    succeed(folder, "import garden.tmx --out out");
    succeed(
        folder,
        "render out/garden.ron --size 854x480 --quality classic --camera 96,40,96,96,0,96 --out ground.png",
    );
    assert!(read(&folder.join("ground.png")) == read(&folder.join("garden-ground.png")));
    assert_eq!(
        succeed(folder, "drive out/garden.ron --bot")[0]["finished"],
        true
    );
}

#[test]
#[ignore = "needs ../shared"]
fn tileds_own_example_imports_as_a_free_drive() {
    let folder = tempfile::tempdir().unwrap();
    let map = shared("tiled/isometric_grass_and_water.tmx");
    let (status, _, messages) = run(folder.path(), &format!("import {} --out .", map.display()));
    assert!(status == 0 && messages.contains("free drive"), "{messages}");
    succeed(
        folder.path(),
        "render isometric_grass_and_water.ron --out ground.png",
    );
    let is_grass = |pixel: &&u32| matches!(pixel.to_le_bytes(), [r, g, b, _] if g > r && g > b);
    let ground = read(&folder.path().join("ground.png"));
    assert!(ground.pixels.iter().filter(is_grass).count() > 50_000);
}

#[test]
fn a_missing_tileset_or_picture_is_named_and_nothing_is_written() {
    for name in ["garden.tsx", "garden.png", "garden-apple.png"] {
        let folder = garden();
        fs::remove_file(folder.path().join(name)).unwrap();
        let (status, _, messages) = run(folder.path(), "import garden.tmx --out out");
        assert!(
            status == 1 && messages.contains(name) && !folder.path().join("out").exists(),
            "{messages}"
        );
    }
}

#[test]
fn another_orientation_and_a_file_outside_the_maps_folder_are_refused() {
    let folder = garden();
    let text = fs::read_to_string(folder.path().join("garden.tmx")).unwrap();
    let cases = [
        (
            "turned.tmx",
            text.replacen("isometric", "orthogonal", 1),
            "isometric",
        ),
        (
            "inner/map.tmx",
            text.replace("source=\"", "source=\"../"),
            "outside",
        ),
    ];
    for (name, text, expected) in cases {
        overdraw::store::save(&folder.path().join(name), text.as_bytes()).unwrap();
        let (status, _, messages) = run(folder.path(), &format!("import {name} --out out"));
        assert!(status == 1 && messages.contains(expected), "{messages}");
    }
    succeed(folder.path(), "import inner/map.tmx --within . --out out");
}
