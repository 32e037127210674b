//! The compact form of a map.

use overdraw::content::{
    Loader, Source,
    map::{Map, MapFile, Mode},
    stunt::{
        block::{Block, Material, Shape, Transform},
        map::{Blocks, Piece, StuntMap},
        packed::pack,
    },
};
use proptest::{collection::vec, prelude::*, sample::select};

use crate::support::{SPRINT, library, maps_of, refusal, seeded, shipped, try_build};

fn parse(bytes: impl Into<Vec<u8>>) -> Map {
    Map::parse(&Source::new("map", bytes)).unwrap()
}

#[test]
fn every_track_packs_unpacks_and_drives_the_same() {
    for id in maps_of(Mode::Stunt) {
        let map = MapFile::find(&Loader::new(&library()), &id, None)
            .unwrap()
            .map;
        let packed = pack(&map).unwrap();
        assert_eq!(parse(parse(packed.clone()).to_ron().unwrap()), map);
        assert_eq!(
            try_build(packed).unwrap().fingerprints,
            shipped(&id).0.fingerprints
        );
    }
}

fn block(side: i32) -> impl Strategy<Value = Piece> {
    (
        proptest::array::uniform3(0..side),
        select(Shape::ALL),
        select(Material::ALL),
        0..Transform::COUNT,
    )
        .prop_map(|(at, shape, material, index)| {
            let block = Block {
                shape,
                material,
                transform: Transform::from_index(index),
            };
            Piece::Block(Blocks::single(at, block))
        })
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn any_pieces_come_back_in_order(
        pieces in vec(
            prop_oneof![9 => block(70), 1 => Just(Piece::Route(vec![[0.1; 3]]))],
            0..200,
        ),
        title in ".*",
    ) {
        let map = Map::Stunt(StuntMap { pieces, title, ..StuntMap::default() });
        prop_assert_eq!(parse(pack(&map).unwrap()), map);
    }

    #[test]
    fn even_wholly_random_blocks_cost_under_four_bytes_each(pieces in vec(block(64), 5000)) {
        let map = Map::Stunt(StuntMap { pieces, ..StuntMap::default() });
        prop_assert!(pack(&map).unwrap().len() <= 4 * 5000);
    }
}

#[test]
fn a_cut_or_altered_packed_map_is_refused() {
    let packed = pack(&parse(SPRINT)).unwrap();
    for at in 4..packed.len() {
        let mut altered = packed.clone();
        altered[at] ^= 4;
        assert!(refusal(altered).contains("cut short or altered"));
        assert!(refusal(&packed[..at]).contains("cut short or altered"));
    }
}
