//! Small files that ask for huge maps, and tracks that something solid closes.

use std::{fs, path::Path};

use overdraw::content::{budget::BUDGET_BYTES, image::Image, map::Mode, rally::mosaic::Stamp};

use crate::support::{SPRINT, build, in_shell, maps_of, refusal, root, shipped, with_files};

/// The memory in which a refusal must come, and in which a map within the budget must load.
const REFUSAL_KILOBYTES: u32 = 400_000;
const LOAD_KILOBYTES: u32 = 700_000;

fn case(name: &str) -> String {
    fs::read_to_string(root().join(format!("tests/cases/{name}.ron"))).unwrap()
}

fn save(folder: &Path, path: &str, bytes: impl AsRef<[u8]>) {
    overdraw::store::save(&folder.join(path), bytes.as_ref()).unwrap();
}

/// Runs the game with a cap on its memory. Returns its exit status and its messages.
fn capped(folder: &Path, kilobytes: u32, arguments: &str) -> (Option<i32>, String) {
    let script = format!("ulimit -d {kilobytes}; RAYON_NUM_THREADS=2 overdraw {arguments}");
    let output = in_shell(folder, &script);
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    (output.status.code(), messages)
}

/// `blamed` is the part of the error that shows which piece it names.
#[track_caller]
fn assert_over_budget(folder: &Path, map: &str, blamed: &str) {
    save(folder, "map.ron", map);
    let (status, messages) = capped(folder, REFUSAL_KILOBYTES, "check map.ron");
    let first_line = messages.lines().next().unwrap_or_default();
    assert_eq!(status, Some(1), "{messages}");
    assert!(
        first_line.contains("over its budget of 512 MB"),
        "{messages}"
    );
    assert!(first_line.contains(blamed), "{blamed}: {messages}");
}

/// The header of a PNG of this size, with too few pixels after it to decode.
fn png_header(side: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, side, side)
        .write_header()
        .unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
    drop(writer);
    bytes
}

/// A model of nearly as many polygons as one may have.
fn heavy_model() -> String {
    let profile: String = (0..8)
        .map(|ring| format!("({}, {ring}),", 1 + ring % 2))
        .collect();
    format!(
        "Model(parts: [(form: Lathe(sides: 32, profile: [{profile}]), times: 30, step: (0, 1, 0))])"
    )
}

fn circuit(pieces: &str) -> String {
    format!("Circuit(points: [(40, 40), (200, 40), (200, 200), (40, 200)], pieces: [{pieces}])")
}

fn rally(fields: &str) -> String {
    let points = "(at: (60, 60)), (at: (400, 60)), (at: (400, 400)), (at: (60, 400))";
    format!("Rally(points: [{points}], {fields})")
}

fn wall(area: &str) -> String {
    format!(r#"Wall(area: {area}, storeys: [(texture: "city_brick", height: 3)]),"#)
}

#[test]
fn every_shipped_map_uses_a_small_part_of_the_budget() {
    for id in Mode::ALL.into_iter().flat_map(maps_of) {
        let (course, _) = shipped(&id);
        let share = course.cost_bytes / BUDGET_BYTES;
        assert!(share > 0.0 && share < 0.5, "{id}: {share}");
    }
}

#[test]
fn terrain_over_budget_is_refused_in_little_memory() {
    let folder = tempfile::tempdir().unwrap();
    let vast = rally("size: (1024, 1024), terrain: ()");
    assert_over_budget(folder.path(), &vast, "`terrain`");
}

#[test]
fn a_stunt_map_over_budget_is_refused_in_little_memory_at_the_piece() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    save(folder, "assets/models/heavy.ron", heavy_model());
    assert_over_budget(folder, &case("coiled-roads"), "map.ron:1:15");
    assert_over_budget(folder, &case("many-bumps"), "map.ron:1:53");

    let repeated = |piece: &str| format!("Repeat(times: 100, step: (0, 0, 0), pieces: [{piece}])");
    let pieces = [
        repeated(&repeated(r#"Prop(model: "heavy", at: (1, 0, 1))"#)),
        repeated(&repeated("Route([(-256, 0, -256), (256, 0, 256)])")),
        repeated(&repeated(&repeated(
            "Road(at: (9, 1, 9), steps: [Straight(1)])",
        ))),
        repeated(&repeated("Block(at: (0, 0, 0), size: (64, 64, 64))")),
    ];
    for piece in pieces {
        let map = format!(
            "Stunt(start: (at: (1, 1, 1)), pieces: [\nBlock(at: (1, 0, 1)),\n{piece},\nBlock(at: (2, 0, 1))])"
        );
        assert_over_budget(folder, &map, "map.ron:3:1");
    }
}

#[test]
fn a_packed_map_over_budget_is_refused_by_the_number_of_the_piece() {
    let map = overdraw::content::Source::new("map.ron", case("coiled-roads"));
    let packed = overdraw::content::stunt::packed::pack(&map.parse().unwrap()).unwrap();
    let error = refusal(packed);
    assert!(
        error.contains("piece 1: this takes the map over its budget"),
        "{error}"
    );
}

#[test]
fn scenery_over_budget_is_refused_in_every_mode() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    save(folder, "assets/models/heavy.ron", heavy_model());
    let meadow = fs::read_to_string(root().join("assets/environments/meadow.ron")).unwrap();
    let forest = meadow.replace(r#""pine", count: 210"#, r#""heavy", count: 2000"#);
    save(folder, "assets/environments/forest.ron", forest);
    let stunt = SPRINT.replace("Stunt(", r#"Stunt(environment: "forest", "#);
    assert_over_budget(folder, &stunt, "`heavy`");

    let rules = r#"(model: "pine", every: 6),"#.repeat(400);
    let sections = format!(
        r#"(length: 100), (length: 5000, scenery: [{}])"#,
        r#""a","#.repeat(8)
    );
    let highway = format!(r#"Highway(scenery: {{"a": [{rules}]}}, sections: [{sections}])"#);
    assert_over_budget(folder, &highway, "entry 2 of `sections`");

    let woods = r#"(model: "pine", density: 1000, distance: (0, 6000)),"#.repeat(12);
    let wooded = rally(&format!("size: (1024, 1024), scenery: [{woods}]"));
    assert_over_budget(folder, &wooded, "of `scenery`");

    let rows = r#"Row(model: "heavy", along: (0, 4), every: 1, gap: 30, scale: 4),"#.repeat(9);
    assert_over_budget(folder, &rally(&format!("pieces: [{rows}]")), "of `pieces`");
}

#[test]
fn a_town_over_budget_is_refused_before_it_is_voxelised_or_painted() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    // Voxels reach from a model's origin to its farthest part.
    let speck = "Model(parts: [(form: Box((1, 1, 1)), at: (900, 900, 900))])";
    save(folder, "assets/models/speck.ron", speck);
    let far_prop = circuit(r#"Prop(model: "speck", at: (9, 9))"#);
    assert_over_budget(folder, &far_prop, "entry 1 of `pieces`");
    let far_car = circuit("").replace("Circuit(", r#"Circuit(car: "speck", "#);
    assert_over_budget(folder, &far_car, "`speck`");

    let huge = |pieces: &str| circuit(pieces).replace("Circuit(", "Circuit(size: (2048, 2048), ");
    let floor = r#"Floor(area: Rect(at: (0, 0), size: (2048, 2048)), texture: "city_road"),"#;
    assert_over_budget(folder, &huge(&floor.repeat(200)), "of `pieces`");
    save(
        folder,
        "assets/textures/dot.png",
        Image::filled(128, 128, 0).to_png().unwrap(),
    );
    let picture = r#"Picture(name: "dot", at: (0, 0), metres_a_pixel: 16)"#;
    assert_over_budget(folder, &huge(picture), "entry 1 of `pieces`");
}

/// The pictures here are only headers, so decoding any of them would give another error.
#[test]
fn large_pictures_are_counted_before_any_is_decoded() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut fields = String::new();
    for number in 0..9 {
        save(
            folder,
            &format!("assets/textures/photo{number}.png"),
            png_header(2048),
        );
        fields += &format!(r#"Field(texture: "photo{number}", points: [(9, 9)], width: 9),"#);
    }
    assert_over_budget(folder, &rally(&format!("pieces: [{fields}]")), "`photo6`");

    save(folder, "assets/textures/poster.png", png_header(8192));
    let layers = r#"Picture("poster"),"#.repeat(64);
    let collage = format!(r##"Texture(size: (8, 8), base: "#000000", layers: [{layers}])"##);
    save(folder, "assets/textures/collage.ron", collage);
    let floor = r#"Floor(area: Rect(at: (0, 0), size: (9, 9)), texture: "collage")"#;
    assert_over_budget(folder, &circuit(floor), "`collage`");
}

#[test]
fn a_mosaic_whose_tiles_would_bury_each_other_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let png = Stamp::encode(&Image::filled(512, 512, u32::MAX)).unwrap();
    let rows = format!("\"{}\",", "1 ".repeat(200)).repeat(200);
    let mosaic = format!(r#"(tile_pixels: 2, stamps: [(png: "{png}")], layers: [[{rows}]])"#);
    let map = format!("Rally(size: (200, 200), mosaic: {mosaic})");
    assert_over_budget(folder.path(), &map, "`mosaic`");
}

#[test]
fn a_tiled_map_over_budget_is_refused_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let tileset = r#"<tileset firstgid="1" name="a" tilewidth="2" tileheight="1" tilecount="65536" columns="1"><image source="a.png" width="2" height="1"/></tileset>"#;
    let map = format!(
        r#"<map version="1.10" orientation="isometric" width="9" height="9" tilewidth="64" tileheight="32">{}</map>"#,
        format!("\n{tileset}").repeat(500)
    );
    save(folder.path(), "map.tmx", map);
    let (status, messages) = capped(folder.path(), REFUSAL_KILOBYTES, "import map.tmx --out out");
    assert_eq!(status, Some(1), "{messages}");
    assert!(
        messages.contains("map.tmx:26:") && messages.contains("over its budget"),
        "{messages}"
    );
}

#[test]
fn a_picture_that_is_laid_many_times_is_kept_once() {
    let png = Image::filled(1024, 1024, u32::MAX).to_png().unwrap();
    let cost = |times: usize| {
        let picture = r#"Picture(name: "photo", at: (0, 0), metres_a_pixel: 0.01),"#;
        let map = circuit(&picture.repeat(times));
        let files = [
            ("assets/textures/photo.png", &png[..]),
            ("maps/city/map.ron", map.as_bytes()),
        ];
        with_files(&files, "city/map").unwrap().cost_bytes
    };
    assert!(cost(20) - cost(1) < 100_000.0);
}

#[test]
fn a_city_of_the_tallest_buildings_loads_and_is_drawn() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "map.ron", case("tall-city"));
    let arguments = "render map.ron --size 160x90 --out view.png";
    let (status, messages) = capped(folder.path(), LOAD_KILOBYTES, arguments);
    assert_eq!(status, Some(0), "{messages}");
}

#[test]
fn whatever_closes_a_circuit_is_named() {
    let error = refusal(case("blocked-circuit"));
    assert!(
        error.contains("entry 1 of `pieces`: this wall blocks the track at ("),
        "{error}"
    );

    let beside = wall("Rect(at: (100, 100), size: (9, 9))");
    let sliver = wall("Line(from: (100, 20), to: (140, 60), width: 0.125)");
    let error = refusal(circuit(&[&*beside, &sliver, &beside].concat()));
    assert!(error.contains("entry 2 of `pieces`: this wall"), "{error}");

    let block = "Model(parts: [(form: Box((16, 2, 16)), at: (0, 1, 0))])";
    let map = circuit(r#"Prop(model: "block", at: (120, 200))"#);
    let files = [
        ("assets/models/block.ron", block.as_bytes()),
        ("maps/city/map.ron", map.as_bytes()),
    ];
    let error = with_files(&files, "city/map").err().unwrap().to_string();
    assert!(
        error.contains("the model `block` blocks the track"),
        "{error}"
    );
}

#[test]
fn a_pillar_a_chicane_and_a_bridge_leave_a_circuit_open() {
    build(&circuit(&wall("Rect(at: (139, 39), size: (2, 2))")));
    let chicane =
        wall("Rect(at: (140, 30), size: (1, 12))") + &wall("Rect(at: (150, 38), size: (1, 12))");
    build(&circuit(&chicane));
    build(&case("blocked-circuit").replace("storeys:", "from:5,storeys:"));
}

#[test]
fn whatever_closes_a_rally_is_named() {
    let beside = "Wall([(200, 200), (220, 200)])";
    let blockers = [
        "Wall([(300, 230), (600, 230)])",
        r#"Prop(model: "pine", at: (400, 400), body: Solid(9))"#,
        r#"Row(model: "pine", along: (1, 2), gap: -6, every: 9, body: Fence)"#,
    ];
    for blocker in blockers {
        let error = refusal(rally(&format!("pieces: [{beside}, {blocker}, {beside}]")));
        assert!(
            error.contains("entry 2 of `pieces`") && error.contains("blocks the road"),
            "{error}"
        );
    }
}
