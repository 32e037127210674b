//! What the full picture adds: smooth edges, shadows, lamps, reflections, motion and impacts.

use std::sync::Arc;

use bevy::math::{DVec3, Vec3};
use overdraw::{
    content::{Colour, image::Image},
    render::{Look, Renderer},
    scene::{Presentation, Scene, View, camera::Camera, stunt},
    sim::Setup,
    world::Course,
};

use crate::support::{build, inputs, named};

const WIDTH: usize = 320;
const HEIGHT: usize = 180;

/// An open floor, with the car facing north at (130, 130).
fn floor(environment: &str, pieces: &str) -> Arc<Course> {
    build(&format!(
        "Stunt(environment: \"{environment}\", start: (at: (32, 0, 32)), pieces: [{pieces}])"
    ))
}

fn view_of<'a, 'b>(scene: &'a mut Scene<'b>) -> &'a mut stunt::View<'b> {
    match &mut scene.view {
        View::Stunt(view) => view,
        _ => panic!("not a stunt map"),
    }
}

/// The start of a race, with `change` applied to its view.
fn picture(
    course: &Arc<Course>,
    look: Look,
    scale: usize,
    change: impl FnOnce(&mut stunt::View),
) -> Image {
    let presentation = Presentation::new(course, Setup::new(course, 0));
    let mut scene = presentation.scene(0, 1.0);
    scene.hud = None;
    change(view_of(&mut scene));
    let mut frame = Image::filled(WIDTH * scale, HEIGHT * scale, 0);
    Renderer::new(look).draw(&scene, &mut frame);
    frame
}

/// The mean over a square of pixels, from 0 to 1.
fn brightness(frame: &Image, left: usize, top: usize, side: usize) -> f32 {
    let pixels = (0..side * side).map(|index| frame.at(left + index % side, top + index / side));
    let total: Vec3 = pixels.map(|pixel| Colour(pixel).rgb()).sum();
    total.element_sum() / (3 * side * side) as f32
}

fn differing_pixels(a: &Image, b: &Image) -> usize {
    let pairs = a.pixels.iter().zip(b.pixels.iter());
    pairs.filter(|(a, b)| a != b).count()
}

fn looking_down_at_the_car(view: &mut stunt::View) {
    let eye = DVec3::new(130.0, 5.0, 130.0);
    view.camera = Camera::looking(eye, DVec3::NEG_Y, DVec3::NEG_Z, 1.0);
}

#[test]
fn the_full_picture_has_less_than_half_the_jagged_pixels() {
    let course = named("stunt/first-light").0;
    let [classic, full] = [Look::CLASSIC, Look::FULL].map(|look| {
        let [small, large] = [1, 4].map(|scale| picture(&course, look, scale, |_| {}));
        let is_jagged = |index: &usize| {
            let [x, y] = [index % WIDTH, index / WIDTH];
            let error = brightness(&small, x, y, 1) - brightness(&large, 4 * x, 4 * y, 4);
            error.abs() >= 24.0 / 255.0
        };
        (0..WIDTH * HEIGHT).filter(is_jagged).count()
    });
    assert!(2 * full < classic, "{full} against {classic}");
}

#[test]
fn a_car_darkens_under_a_bridge() {
    let [open, covered] = ["", "Block(at: (26, 4, 26), size: (13, 1, 13))"].map(|pieces| {
        let frame = picture(
            &floor("meadow", pieces),
            Look::FULL,
            1,
            looking_down_at_the_car,
        );
        brightness(&frame, WIDTH / 2 - 10, HEIGHT / 2 - 10, 20)
    });
    assert!(covered < 0.8 * open, "{covered} against {open}");
}

#[test]
fn headlights_light_the_way_at_night_and_not_by_day() {
    for (environment, is_night) in [("haunt", true), ("meadow", false)] {
        let course = floor(environment, "");
        let lit = picture(&course, Look::FULL, 1, |_| {});
        let unlit = picture(&course, Look::FULL, 1, |view| view.own = None);
        assert_eq!(differing_pixels(&lit, &unlit) > 200, is_night);
    }
}

#[test]
fn scenery_moves_only_in_the_full_picture() {
    let course = floor("desert", "Prop(model: \"windmill\", at: (32, 0, 12))");
    for (look, moves) in [(Look::CLASSIC, false), (Look::FULL, true)] {
        let [before, after] =
            [0.0, 0.7].map(|seconds| picture(&course, look, 1, |view| view.seconds = seconds));
        assert_eq!(differing_pixels(&before, &after) > 0, moves);
    }
}

#[test]
fn a_hit_shakes_the_view_and_throws_debris_unless_it_is_calm() {
    let course = floor("meadow", "Block(at: (28, 0, 24), size: (9, 2, 1))");
    for is_calm in [false, true] {
        let mut presentation = Presentation::new(&course, Setup::new(&course, 0));
        presentation.is_calm = is_calm;
        let mut has_shaken = false;
        let mut has_thrown = false;
        for input in inputs("0-3 throttle") {
            presentation.step(&[input]);
            let mut scene = presentation.scene(0, 1.0);
            let view = view_of(&mut scene);
            has_shaken |= view.shake != Vec3::ZERO;
            has_thrown |= view.impacts.is_some_and(|thrown| !thrown.puffs.is_empty());
        }
        assert_eq!([has_shaken, has_thrown], [!is_calm; 2]);
    }
}
