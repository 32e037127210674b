//! The full picture, beside the classic one.

use overdraw::{
    content::{Colour, image::Image, map::Mode},
    render::{Look, Renderer},
    scene::{Presentation, Scene},
};

use crate::{
    pictures::show_at,
    support::{maps_of, named, rounds, shipped},
};

/// A pixel is jagged if its brightness is this far from that of a picture four times the size, shrunk.
const JAGGED_LEVELS: f32 = 24.0;

fn draw(scene: &Scene, look: Look, width: usize, height: usize) -> Image {
    let mut frame = Image::filled(width, height, 0);
    Renderer::new(look).draw(scene, &mut frame);
    frame
}

fn brightness(pixel: u32) -> f32 {
    Colour(pixel).rgb().dot([76.2, 149.7, 29.1].into())
}

fn jagged_pixels(scene: &Scene, look: Look) -> usize {
    let small = draw(scene, look, 1280, 720);
    let large = draw(scene, look, 5120, 2880);
    let is_jagged = |&index: &usize| {
        let x = index % small.width;
        let y = index / small.width;
        let samples = (0..16).map(|sample| large.at(4 * x + sample % 4, 4 * y + sample / 4));
        let shrunk = samples.map(brightness).sum::<f32>() / 16.0;
        (shrunk - brightness(small.at(x, y))).abs() >= JAGGED_LEVELS
    };
    (0..small.pixels.len()).filter(is_jagged).count()
}

/// A soak measures every map.
#[test]
fn full_has_at_most_half_of_the_jagged_pixels_of_classic() {
    let mut failures = Vec::new();
    for mode in Mode::ALL {
        for map in maps_of(mode).iter().take(rounds(1) as usize) {
            let (course, run) = shipped(map);
            let presentation = show_at(&course, run.as_ref(), 900);
            let scene = presentation.scene(0, 1.0);
            let classic = jagged_pixels(&scene, Look::CLASSIC);
            let full = jagged_pixels(&scene, Look::FULL);
            println!("{map}: classic {classic}, full {full}");
            if 2 * full > classic {
                failures.push(map.to_string());
            }
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn every_pixel_is_opaque_at_any_size() {
    for map in [
        "stunt/last-light",
        "highway/palm-coast",
        "city/neon-streets",
        "rally/lantern-hill",
    ] {
        let (course, run) = named(map);
        let presentation = show_at(&course, Some(&run), 700);
        for (width, height) in [(1, 1), (3, 200), (200, 3), (17, 17), (333, 187)] {
            let frame = draw(&presentation.scene(0, 0.5), Look::FULL, width, height);
            let is_opaque = |&pixel: &u32| Colour(pixel).opacity() == 1.0;
            assert!(
                frame.pixels.iter().all(is_opaque),
                "{map} at {width} x {height}"
            );
        }
    }
}

#[test]
fn a_boost_streaks_the_view_unless_the_player_asks_for_calm() {
    let (course, run) = named("city/meadow-ring");
    let mut presentation = Presentation::new(&course, run.setup.clone());
    let is_boosting = |tick: &u32| {
        presentation.play_to(&run, *tick);
        presentation.scene(0, 1.0).rush.is_some()
    };
    (0..run.ticks())
        .find(is_boosting)
        .expect("the author never boosts");

    let mut scene = presentation.scene(0, 1.0);
    let streaked = [Look::CLASSIC, Look::FULL].map(|look| draw(&scene, look, 320, 180));
    scene.rush = None;
    assert!(streaked[0] == draw(&scene, Look::CLASSIC, 320, 180));
    assert!(streaked[1] != draw(&scene, Look::FULL, 320, 180));
    drop(scene);

    presentation.is_calm = true;
    assert!(presentation.scene(0, 1.0).rush.is_none());
}
