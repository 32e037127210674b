//! What the rally's full picture adds, and the cars' numbers.

use std::collections::BTreeSet;

use bevy::math::{Vec2, Vec3};
use overdraw::{
    content::image::Image,
    render::Look,
    scene::{Presentation, View, rally},
};
use proptest::prelude::*;

use super::{
    picture::{alone, draw_in},
    yard,
};
use crate::support::{inputs, named, seeded};

const PLACE: Vec3 = Vec3::new(200.0, 0.0, 200.0);

fn look_at_place(view: &mut rally::View) {
    view.centre = view.rally_world.projection.to_plane(PLACE);
}

/// The places at which two pictures differ.
fn differences(first: &Image, second: &Image) -> Vec<Vec2> {
    (0..first.pixels.len())
        .filter(|&index| first.pixels[index] != second.pixels[index])
        .map(|index| Vec2::new((index % first.width) as f32, (index / first.width) as f32))
        .collect()
}

fn view_of(presentation: &Presentation) -> rally::View<'_> {
    let View::Rally(view) = presentation.scene(0, 1.0).view else {
        panic!("not a rally")
    };
    view
}

#[test]
fn a_car_moves_by_less_than_a_pixel_and_turns_by_less_than_a_degree() {
    let presentation = alone(&yard(""));
    proptest!(seeded(6), |(yaw in 0.0..6.2, east in 0.0_f32..1.0)| {
        let [still, moved, turned] = [(0.0, 0.0), (0.03, 0.0), (0.0, 0.01)].map(|(metres, radians)| {
            draw_in(Look::FULL, &presentation, |view| {
                look_at_place(view);
                view.cars[0].position = PLACE + Vec3::X * (east + metres);
                view.cars[0].turn = [yaw + radians, 0.0, 0.0];
            })
        });
        for other in [moved, turned] {
            let count = differences(&still, &other).len();
            prop_assert!((20..1500).contains(&count), "{count}");
        }
    });
}

#[test]
fn sails_turn_and_water_ripples_only_in_the_full_picture_and_all_else_is_still() {
    for piece in [
        "Prop(model: \"post_mill\", at: (206, 206), facing: 315, scale: 0.5)",
        "Patch(surface: Water, points: [(200, 200)], width: 16)",
    ] {
        let presentation = alone(&yard(piece));
        let moved = |look: Look| {
            let [before, after] = [0.0, 0.4].map(|seconds| {
                draw_in(look, &presentation, |view| {
                    look_at_place(view);
                    view.seconds = seconds;
                })
            });
            differences(&before, &after)
        };
        assert!(moved(Look::CLASSIC).is_empty(), "{piece}");
        let places = moved(Look::FULL);
        let is_near = |place: &Vec2| place.distance(Vec2::new(320.0, 180.0)) < 200.0;
        assert!(places.len() > 200 && places.iter().all(is_near), "{piece}");
    }
}

#[test]
fn water_mirrors_what_stands_behind_it() {
    let pond = "Patch(surface: Water, points: [(208, 208)], width: 18),";
    let tree = "Prop(model: \"rally_forest_fir\", at: (200, 200))";
    let [bare, wooded] =
        [pond.to_owned(), format!("{pond} {tree}")].map(|pieces| alone(&yard(&pieces)));
    let below_the_tree = |look: Look| {
        let [bare, wooded] =
            [&bare, &wooded].map(|presentation| draw_in(look, presentation, look_at_place));
        let places = differences(&bare, &wooded);
        places.iter().filter(|place| place.y > 200.0).count()
    };
    assert_eq!(below_the_tree(Look::CLASSIC), 0);
    assert!(below_the_tree(Look::FULL) > 100);
}

#[test]
fn a_crash_throws_sparks_and_shakes_the_view_unless_it_is_calm() {
    let mut presentation = alone(&yard("Wall([(440, 300), (440, 500)])"));
    let full_throttle = inputs("0-1 throttle")[0];
    while view_of(&presentation).shake == Vec2::ZERO {
        assert!(presentation.race.tick() < 1000, "it never shook");
        presentation.step(&[full_throttle]);
    }
    assert!(view_of(&presentation).impacts.unwrap().puffs.len() > 10);

    presentation.is_calm = true;
    let view = view_of(&presentation);
    assert!(view.shake == Vec2::ZERO && view.impacts.is_none());
}

#[test]
fn each_of_eight_cars_shows_its_own_number() {
    let (course, run) = named("rally/pine-loop");
    let presentation = Presentation::new(&course, run.setup.clone());
    let view = view_of(&presentation);
    let numbers: BTreeSet<_> = view.cars.iter().map(|car| car.number.unwrap()).collect();
    assert_eq!(numbers.len(), 8);

    for look in [Look::CLASSIC, Look::FULL] {
        let [first, last] = [0, 7].map(|index| {
            draw_in(look, &presentation, |view| {
                view.zoom = 2.0;
                view.cars[0].number = Some(view.rally_world.numbers[&view.cars[0].model][index]);
            })
        });
        assert!(differences(&first, &last).len() > 10);
    }
}
