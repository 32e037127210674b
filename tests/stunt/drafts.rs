//! Maps as the editor changes and saves them.

use std::fs;

use bevy::math::IVec3;
use overdraw::{
    content::{
        Source,
        map::Map,
        stunt::{
            block::{Block, Material, Shape},
            map::{Piece, StuntMap},
            road::Step,
        },
    },
    world::stunt::draft::{Draft, fill, revise, to_ron},
};
use proptest::{prelude::*, sample::select};

use crate::support::{root, seeded};

#[derive(Clone, Debug)]
enum Edit {
    Fill([i32; 3], i32, Option<(Shape, Material)>),
    Title(String),
    AddStep(usize, f64),
    RemoveStep(usize),
    RemovePiece(usize),
}

impl Edit {
    fn apply(&self, map: &mut StuntMap) {
        let pieces = map.pieces.len();
        let road = map.pieces.iter_mut().find_map(|piece| {
            if let Piece::Road(road) = piece {
                Some(road)
            } else {
                None
            }
        });
        match (self.clone(), road) {
            (Self::Fill(at, side, kind), _) => {
                let block = kind.map(|(shape, material)| Block {
                    shape,
                    material,
                    ..Block::default()
                });
                fill(map, (at.into(), IVec3::splat(side)), block);
            }
            (Self::Title(title), _) => map.title = title,
            (Self::AddStep(place, metres), Some(road)) => road
                .steps
                .insert(place % (road.steps.len() + 1), Step::Straight(metres)),
            (Self::RemoveStep(place), Some(road)) if place < road.steps.len() => {
                road.steps.remove(place);
            }
            (Self::RemovePiece(place), _) if place < pieces => {
                map.pieces.remove(place);
            }
            _ => {}
        }
    }
}

fn edits() -> impl Strategy<Value = Vec<(Edit, bool)>> {
    let kind = proptest::option::of((select(Shape::ALL), select(Material::ALL)));
    let edit = prop_oneof![
        3 => ([0..5, 0..5, 0..5], 1..4, kind).prop_map(|(at, side, kind)| Edit::Fill(at, side, kind)),
        1 => "[a-zé\"\\\\/*(), ]{0,12}".prop_map(Edit::Title),
        1 => (0..40_usize, 1.0..90.0).prop_map(|(place, metres)| Edit::AddStep(place, metres)),
        1 => (0..20_usize).prop_map(Edit::RemoveStep),
        1 => (0..8_usize).prop_map(Edit::RemovePiece),
    ];
    proptest::collection::vec((edit, any::<bool>()), 0..24)
}

fn texts() -> impl Strategy<Value = String> {
    select(
        &[
            "maps/stunt/first-light",
            "maps/stunt/bat-cave",
            "maps/stunt/drawbridge",
            "maps/stunt/clockwork",
            "assets/templates/stunt",
        ][..],
    )
    .prop_map(|path| fs::read_to_string(root().join(format!("{path}.ron"))).unwrap())
}

fn read(text: &str) -> StuntMap {
    let Ok(Map::Stunt(map)) = Source::new("draft", text).parse() else {
        panic!("cannot read {text}")
    };
    map
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn undoing_every_edit_gives_the_map_back_and_redoing_gives_the_edited_one(
        text in texts(),
        edits in edits(),
    ) {
        let mut draft = Draft::new(read(&text));
        for (edit, joins) in &edits {
            draft.edit(*joins, |map| edit.apply(map), |_| Ok(())).unwrap();
        }
        let edited = draft.map.clone();

        for _ in &edits {
            draft.undo(false);
        }
        prop_assert_eq!(&draft.map, &read(&text));

        for _ in &edits {
            draft.undo(true);
        }
        prop_assert_eq!(draft.map, edited);
    }

    #[test]
    fn saving_and_loading_changes_nothing(text in texts(), edits in edits()) {
        let old = read(&text);
        let mut new = read(&text);
        for (edit, _) in &edits {
            edit.apply(&mut new);
        }

        let saved = revise(&text, &old, &new).unwrap();

        prop_assert_eq!(revise(&text, &old, &old).unwrap(), &*text);
        prop_assert_eq!(saved.lines().next(), text.lines().next());
        prop_assert_eq!(&read(&saved), &new);
        prop_assert_eq!(&read(&to_ron(&new).unwrap()), &new);
    }
}
