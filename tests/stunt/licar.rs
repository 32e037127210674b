//! The importer of Licar's maps.

use std::{collections::BTreeSet, fs, sync::Arc};

use bevy::math::{DVec3, IVec3, Vec3};
use overdraw::{
    content::{
        Source,
        map::Map,
        stunt::{
            block::{Block, Facing, Material, Shape},
            licar::import,
        },
    },
    world::{Course, mesh::area_vector, stunt::shapes::solid},
};
use proptest::prelude::*;

use super::{collision::thrash, track, tracks::solve_for};
use crate::support::{build, seeded, shared};

/// Imports a map and loads it by way of RON, as the `import` command does.
fn convert(text: impl Into<Vec<u8>>) -> Arc<Course> {
    let map = import(&Source::new("map", text)).unwrap().maps.remove(0);
    build(&Map::Stunt(map).to_ron().unwrap())
}

fn blocks(entries: &str) -> Vec<(IVec3, Block)> {
    track(&convert(format!("Mtest;100 0{entries}")))
        .grid
        .iter()
        .collect()
}

#[test]
fn entries_follow_the_format_to_the_letter() {
    let [(cell, block)] = blocks("a comment:^a@&2IL|-|more, words:e:=000")[..] else {
        panic!()
    };
    assert_eq!(cell, IVec3::new(10, 62, 0));
    assert_eq!(block.shape, Shape::Ramp);
    assert_eq!(block.material, Material::Dirt);
    assert_eq!(block.transform.facing, Facing::East);
    assert!(block.transform.mirror);
    assert!(block.transform.flip);

    assert_eq!(blocks(":>0003")[0].1.material, Material::Accelerator);
    assert_eq!(blocks(":\t000:;100:|200").len(), 3);
}

#[test]
fn boxes_are_cut_off_at_the_edge_of_the_grid() {
    assert_eq!(blocks(":=@@@:f999").len(), 8);
    assert_eq!(blocks(":=@@@:h999").len(), 7);
    assert_eq!(blocks(":=000:m999:f011").len(), 1);
    assert_eq!(blocks(":=555:f222:m222:x444:*444").len(), 63);
}

#[test]
fn a_data_file_gives_its_maps_and_counts_its_replays() {
    let found = import(&Source::new(
        "data",
        "My maps\n#Ma;1 0:=000#R00a;1##Bx#Mb;2\r\n1:=111\n",
    ))
    .unwrap();
    let titles: Vec<_> = found.maps.iter().map(|map| &*map.title).collect();
    assert_eq!(titles, ["a", "b"]);
    assert_eq!(found.replays_skipped, 1);
}

#[test]
fn a_malformed_map_says_where_and_why() {
    let cases = [
        ("Ma;1 7", "map:1:6: expected an environment"),
        (
            "Ma;1 0\n:=000:?000",
            "map:2:7: expected the code of a block",
        ),
        ("Ma;1 0:=0_0", "map:1:10: expected a coordinate"),
        ("Ma;1 0:=00#Mb", "map:1:11: expected a coordinate"),
        ("Ma;1 0:f111", "map:1:8: this command needs a block"),
        ("Ma", "map:1:2: expected a name"),
        ("hello", "map: there is no Licar map"),
    ];
    for (text, expected) in cases {
        let error = import(&Source::new("map", text)).err().unwrap().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_valid_map_imports_and_loads(
        entries in r"(:[=^Ax*][0-9a-zA-Z@&]{3}[0-3]?[|LIJ-]{0,3}:=[0-9a-z@&]{3}:[fhm][0-9a-f]{3}){1,8}",
    ) {
        prop_assert!(!blocks(&(entries + ":=000")).is_empty());
    }

    #[test]
    fn any_text_gives_maps_or_an_error_that_names_the_file(text in r"M?[a;1 0:=f#é&\n]{0,30}") {
        match import(&Source::new("map", text)) {
            Ok(found) => prop_assert!(!found.maps.is_empty()),
            Err(error) => prop_assert!(error.to_string().starts_with("map:")),
        }
    }
}

fn table(path: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(shared(path)).unwrap();
    text.lines()
        .skip(1)
        .map(|line| line.split('\t').map(String::from).collect())
        .collect()
}

fn original(name: &str) -> Arc<Course> {
    convert(fs::read(shared(&format!("licar/maps/{name}.licar"))).unwrap())
}

#[test]
#[ignore = "needs ../shared"]
fn the_nine_maps_have_the_cells_counts_and_starts_that_licar_gives_them() {
    let rows = table("licar/expected.tsv");
    assert_eq!(rows.len(), 9);
    let all = import(&Source::read(&shared("licar/maps/data")).unwrap()).unwrap();
    assert_eq!(all.maps.len(), 9);
    assert_eq!(all.replays_skipped, 9);
    for row in rows {
        let name = &row[0];
        let course = original(name);
        let number = |column: usize| row[column].parse::<f64>().unwrap();
        let track = track(&course);
        let counts = [
            track.grid.blocks,
            course.checkpoints(),
            course.gates.len() - course.checkpoints(),
        ];
        assert_eq!(
            counts.map(|count| count as f64),
            [3, 4, 5].map(number),
            "{name}"
        );
        assert_eq!(track.start.position, DVec3::from([7, 8, 9].map(number)));
        assert!(
            (track.start.rotation * DVec3::NEG_Z).distance([10, 11, 12].map(number).into()) < 1e-9
        );
        assert_eq!((track.start.rotation * DVec3::Y).y < 0.0, row[13] == "yes");

        // Each listed cell, written as an entry of its own, must come out the same.
        let digit = |text: &String| {
            "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@&"
                .chars()
                .nth(text.parse().unwrap())
                .unwrap()
        };
        let entry = |cell: &Vec<String>| {
            format!(
                ":{}{}{}{}",
                cell[3],
                cell[..3].iter().map(digit).collect::<String>(),
                cell[4],
                cell[5]
            )
        };
        let cells = table(&format!("licar/cells/{name}.tsv"));
        let listed = blocks(&cells.iter().map(entry).collect::<String>());
        assert_eq!(track.grid.iter().collect::<Vec<_>>(), listed, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_shape_has_the_volume_and_planes_of_its_counterpart() {
    let summary = |faces: Vec<[Vec3; 4]>| {
        let volume: f32 = faces
            .iter()
            .map(|face| area_vector(face).dot(face[0]))
            .sum();
        let slopes = faces
            .iter()
            .map(|face| (area_vector(face).normalize(), face[0]))
            .filter(|(normal, _)| normal.abs().max_element() < 0.9999);
        let planes: BTreeSet<_> = slopes
            .map(|(normal, point)| {
                (normal.extend(normal.dot(point)) * 50.0)
                    .round()
                    .as_ivec4()
                    .to_array()
            })
            .collect();
        ((volume * 1728.0).round() as i32, planes)
    };
    let rows = table("licar/shapes.tsv");
    assert_eq!(rows.len(), 29);
    for row in rows.iter().filter(|row| !"+!".contains(&row[0])) {
        let point = |text: &str| {
            let coordinates: Vec<f32> = text
                .split(',')
                .map(|number| number.parse::<f32>().unwrap() / 12.0)
                .collect();
            Vec3::from_slice(&coordinates)
        };
        let triangle = |text: &str| {
            [0, 1, 2, 2]
                .map(|index| point(text.split(' ').nth(index).unwrap()))
                .map(|corner| corner.with_z(1.0 - corner.z))
        };
        let ours = solid(blocks(&format!(":{}000", row[0]))[0].1)
            .facets
            .iter()
            .map(|facet| facet.corners)
            .collect();
        assert_eq!(
            summary(ours),
            summary(row[2].split(';').map(triangle).collect()),
            "{}",
            row[1]
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_solver_finishes_the_seven_maps_that_can_be_driven_and_random_drives_stay_out_of_solids() {
    for name in [
        "LCtiny1", "LCtiny3", "LCtiny5", "LC1", "LC2", "LC4", "LCbonus1",
    ] {
        let course = original(name);
        let run = solve_for(&course, None, 1).expect(name);
        assert_eq!(run.verify(&course), Ok(()));
        thrash(&course, &run.solo().inputs, 20);
    }
}
