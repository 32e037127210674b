//! The short ways to write a map, and what is refused.

use bevy::math::{DVec3, IVec3};
use overdraw::{
    content::stunt::block::{Block, Transform},
    world::stunt::blocks::surface,
};

use super::track;
use crate::support::{build, refusal};

fn map(fields: &str, pieces: &str) -> String {
    format!("Stunt(start: (at: (0, 0, 0)), {fields}\npieces: [\n{pieces}\n])")
}

fn cells(fields: &str, pieces: &str) -> Vec<(IVec3, Block)> {
    track(&build(&map(fields, pieces))).grid.iter().collect()
}

#[test]
fn cuboids_fill_hollow_out_and_erase() {
    assert_eq!(
        cells("", "Block(at: (1, 1, 1), size: (4, 5, 6))").len(),
        120
    );
    assert_eq!(
        cells("", "Block(at: (1, 1, 1), size: (4, 5, 6), hollow: true)").len(),
        96
    );
    assert_eq!(
        cells("", "Block(at: (1, 1, 1), size: (4, 5, 6)), Erase(at: (1, 1, 1), size: (4, 5, 6), hollow: true)").len(),
        24
    );
}

#[test]
fn repeats_mirrors_and_groups_lay_the_blocks_that_could_be_written_out() {
    let same = |fields, short, long| assert_eq!(cells(fields, short), cells("", long));
    same(
        "",
        "Repeat(times: 2, step: (1, 2, 3), pieces: [Block(at: (1, 1, 1))])",
        "Block(at: (1, 1, 1)), Block(at: (2, 3, 4))",
    );
    same(
        "",
        "Block(at: (5, 0, 5), shape: Ramp, facing: East), Mirror(at: (5, 0, 5), size: (2, 1, 1), across: [East])",
        "Block(at: (5, 0, 5), shape: Ramp, facing: East), Block(at: (8, 0, 5), shape: Ramp, facing: West, mirror: true)",
    );
    same(
        r#"groups: {"a": [Block(at: (1, 1, -2), shape: Ramp)], "b": [Group(name: "a", at: (1, 0, 0), mirror: true)]},"#,
        r#"Group(name: "b", at: (9, 9, 9), facing: East, flip: true)"#,
        "Block(at: (11, 8, 9), shape: Ramp, facing: East, mirror: true, flip: true)",
    );
}

#[test]
fn one_transform_after_another_is_their_composition() {
    let point = DVec3::new(1.0, 2.0, 3.0);
    for inner in (0..16).map(Transform::from_index) {
        for outer in (0..16).map(Transform::from_index) {
            assert_eq!(
                inner.then(outer).apply(point),
                outer.apply(inner.apply(point))
            );
        }
    }
}

#[test]
fn hidden_faces_are_dropped_and_the_rest_merged() {
    let faces = |pieces| surface(&track(&build(&map("", pieces))).grid, IVec3::ZERO).len();
    assert_eq!(faces("Block(at: (1, 1, 1), size: (6, 9, 5))"), 6);
    assert_eq!(
        faces("Block(at: (1, 0, 1), size: (6, 1, 1), shape: Ramp)"),
        4
    );
    // The slab's face is hidden by the block, and the block's is not hidden by the slab.
    assert_eq!(
        faces("Block(at: (1, 0, 1)), Block(at: (2, 0, 1), shape: Slab)"),
        9
    );
}

#[test]
fn a_fault_in_a_piece_or_a_step_points_at_its_line() {
    let error = refusal(map(
        "",
        "Block(at: (1, 1, 1)),\n  // Too far.\n  Block(at: (60, 0, 0), size: (5, 1, 1)),",
    ));
    assert!(
        error.starts_with("test.ron:5:3: this reaches cell (64, 0, 0), outside the grid"),
        "{error}"
    );
    let error = refusal(map(
        "",
        "Road(at: (9, 1, 60), steps: [\nStraight(20),\nSlope(length: 40, rise: -9)])",
    ));
    assert!(
        error.starts_with("test.ron:5:1: the road dips below the ground"),
        "{error}"
    );
}

#[test]
fn maps_past_a_limit_or_that_make_no_sense_are_refused() {
    let repeat = |inner: &str| format!("Repeat(times: 256, step: (0, 0, 0), pieces: [{inner}])");
    let cases = [
        (map("size: (257, 1, 1),", ""), "from 1 to 256"),
        (
            map(
                "size: (256, 256, 256),",
                "Block(at: (0, 0, 0), size: (256, 16, 256))",
            ),
            "1000000 blocks",
        ),
        (
            map("", &repeat(&repeat(&repeat(&repeat(""))))),
            "over its budget",
        ),
        (
            map("", &(0..200).fold(String::new(), |inner, _| repeat(&inner))),
            "128 levels",
        ),
        (
            map(
                r#"groups: {"a": [Group(name: "a", at: (0, 0, 0))]},"#,
                r#"Group(name: "a", at: (0, 0, 0))"#,
            ),
            "contains itself",
        ),
        (
            map(
                r#"groups: {"tower": []},"#,
                r#"Group(name: "towr", at: (0, 0, 0))"#,
            ),
            "did you mean `tower`",
        ),
        (
            map("", "Block(at: (0, 0, 0), size: (64, 2, 64), shape: Finish)"),
            "4096 gates",
        ),
        (map("laps: 2,", ""), "needs a checkpoint"),
        ("Stunt()".into(), "no start"),
    ];
    for (text, expected) in cases {
        let error = refusal(text);
        assert!(error.contains(expected), "{error}");
    }
}
