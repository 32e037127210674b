//! The scanline renderer.

use std::sync::{Arc, LazyLock};

use overdraw::{
    content::{Colour, highway::theme::Depth, image::Image},
    render::{Look, Renderer, scanline::road::distance_at},
    scene::{Presentation, View},
    sim::{Input, Setup, highway::car::Car, replay::Replay},
    world::Course,
};
use proptest::prelude::*;

use crate::support::{named, seeded, with_files};

const MARKER: Colour = Colour::hex(0xff0000);
pub const POST: &str =
    r##"Model(parts: [(form: Box(4, 4, 4), at: (0, 2, 0), paint: "#ff0000", finish: Glow)])"##;

/// A stage with no fog, one red marker on the horizon, and a set of scenery called `post`.
fn bare(depth: &str, layers: bool, sections: &str) -> Arc<Course> {
    bare_with(POST, &format!("depth: {depth}"), layers, sections)
}

/// As [`bare`], with another model for the post, and any fields for the theme.
pub fn bare_with(post: &str, fields: &str, layers: bool, sections: &str) -> Arc<Course> {
    let pairs = ["ground", "shore", "water", "cliff", "rail", "tunnel"]
        .map(|field| format!(r##"{field}: ("#008000", "#00a000"),"##))
        .concat();
    let layer = if layers {
        r#"(models: ["post"], count: 1, height: (0.1, 0.1), lift: (0.1, 0.1))"#
    } else {
        ""
    };
    let palette = [r##""#000000""##; 16].join(",");
    let theme = format!(
        r##"Theme(sky: ["#0000ff"], light: "#ffffff", shade: "#ffffff", fog_metres: 5000, road: "bare", {pairs}
            {fields}, layers: [{layer}], palette: [{palette}])"##
    );
    let map = format!(
        r#"Highway(theme: "bare", scenery: {{"post": [(model: "post", every: 9000, on: Left)]}}, sections: [{sections}])"#
    );
    let road = r##"Texture(size: (16, 16), metres: (16, 24), base: "#808080", layers: [Rect(colour: "#ffffff", at: (0, 0), size: (1, 0.3))])"##;
    let files = [
        ("assets/themes/bare.ron", &*theme),
        ("assets/models/post.ron", post),
        ("maps/highway/bare.ron", &map),
        ("assets/textures/bare.ron", road),
    ];
    with_files(
        &files.map(|(path, text)| (path, text.as_bytes())),
        "highway/bare",
    )
    .unwrap()
}

pub fn draw(presentation: &Presentation, look: Look, (width, height): (usize, usize)) -> Image {
    let mut scene = presentation.scene(0, 1.0);
    let mut frame = Image::filled(width, height, 0);
    scene.hud = None;
    if let View::Highway(view) = &mut scene.view {
        view.shows_car = false;
    }
    Renderer::new(look).draw(&scene, &mut frame);
    frame
}

fn parked(course: &Arc<Course>, metres: f64, ticks: u32) -> Image {
    draw(&parked_at(course, metres, ticks), Look::CLASSIC, (480, 270))
}

pub fn parked_at(course: &Arc<Course>, metres: f64, ticks: u32) -> Presentation {
    let mut presentation = Presentation::new(course, Setup::new(course, 0));
    presentation.race.car_mut::<Car>(0).metres = metres;
    for _ in 0..ticks {
        presentation.step(&[Input::default()]);
    }
    presentation
}

/// The columns of the pixels that are mostly the marker's colour.
pub fn marked(frame: &Image) -> Vec<usize> {
    let is_red = |pixel: u32| Colour(pixel).rgb().distance(MARKER.rgb()) < 0.15;
    (0..frame.pixels.len())
        .filter(|&index| is_red(frame.pixels[index]))
        .map(|index| index % frame.width)
        .collect()
}

pub fn differences(a: &Image, b: &Image) -> usize {
    a.pixels
        .iter()
        .zip(b.pixels.iter())
        .filter(|(a, b)| a != b)
        .count()
}

#[test]
fn a_car_at_rest_sees_a_still_road_and_the_picture_wraps_round_however_far_it_has_come() {
    let course = bare("Perspective", false, &["(length: 5000)"; 10].join(","));
    let start = parked(&course, 100.0, 1);
    assert_eq!(differences(&start, &parked(&course, 100.0, 50)), 0);
    assert!(differences(&start, &parked(&course, 106.0, 1)) > 10_000);
    assert_eq!(
        differences(&start, &parked(&course, 100.0 + 48.0 * 900.0, 1)),
        0
    );
}

#[test]
fn both_depth_curves_start_at_the_car_and_follow_their_formulas() {
    for scale in [1.0_f32, 0.5, 0.25, 0.04] {
        let depth = 7.5 / scale;
        assert!((7.5 / (7.5 + distance_at(depth, Depth::Perspective)) - scale).abs() < 1e-5);
        let share = distance_at(depth, Depth::EaseOutQuad) / 330.0;
        assert!((1.0 - share * (2.0 - share) - scale).abs() < 1e-5);
    }

    let sections = r#"(length: 400, scenery: ["post"]), (length: 5000)"#;
    let [true_size, eased] = ["Perspective", "EaseOutQuad"].map(|depth| {
        let course = bare(depth, false, sections);
        marked(&parked(&course, 0.0, 1)).len()
    });
    assert!(
        true_size > 0 && eased > 9 * true_size,
        "{true_size} {eased}"
    );
}

#[test]
fn the_horizon_slides_against_the_curve() {
    for (curve, direction) in [(2, -1.0), (-2, 1.0)] {
        let course = bare(
            "Perspective",
            true,
            &format!("(length: 900, curve: {curve}, width: 32), (length: 5000)"),
        );
        let mut presentation = Presentation::new(&course, Setup::new(&course, 0));
        let middle = |presentation: &Presentation| {
            let columns = marked(&draw(presentation, Look::FULL, (480, 270)));
            columns.iter().sum::<usize>() as f64 / columns.len() as f64
        };
        let before = middle(&presentation);
        for _ in 0..500 {
            presentation.step(&[Input::new(0.0, 1.0, 0.0)]);
        }
        assert!((middle(&presentation) - before) * direction > 20.0);
    }
}

#[test]
fn a_crest_hides_what_is_behind_it_and_cuts_off_what_is_partly_behind() {
    let seen = |hill: f32| {
        let sections = format!(
            r#"(length: 60, hill: {hill}), (length: 60, hill: -{hill}), (length: 20, scenery: ["post"]), (length: 5000)"#
        );
        marked(&parked(&bare("Perspective", false, &sections), 0.0, 1)).len()
    };
    let whole = seen(0.0);
    let part = seen(2.3);
    assert!(
        part > 0 && part < whole * 3 / 4 && seen(8.0) == 0,
        "{whole} {part}"
    );
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn every_pixel_is_written_at_any_size_anywhere_on_the_trip(
        width in prop_oneof![1..40_usize, 1..900_usize],
        height in 1..500_usize,
        tick in 0..20_000_u32,
        look in prop_oneof![Just(Look::CLASSIC), Just(Look::FULL)],
    ) {
        static TRIP: LazyLock<(Arc<Course>, Replay)> = LazyLock::new(|| named("highway/trip"));
        let (course, run) = &*TRIP;
        let mut presentation = Presentation::new(course, run.setup.clone());
        presentation.play_to(run, tick);

        let frame = draw(&presentation, look, (width, height));

        prop_assert!(frame.pixels.iter().all(|pixel| pixel >> 24 == 0xff));
    }
}
