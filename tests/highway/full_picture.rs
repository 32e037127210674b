//! What the full picture adds to a highway, and what neither picture may show.

use std::sync::Arc;

use overdraw::{
    content::{Colour, image::Image},
    render::{Look, Renderer},
    scene::{Presentation, View, highway::TrafficLook},
    sim::{Input, highway::car::Car},
    world::Course,
};

use super::picture::{POST, bare_with, differences, draw, marked, parked_at};

const SIZE: (usize, usize) = (320, 180);
/// The post stands 200 m along, on the left.
const POST_AHEAD: &str = r#"(length: 400, scenery: ["post"]), (length: 5000)"#;
const TOWER: &str = r##"Model(parts: [(form: Box(4, 30, 12), at: (0, 15, 0), paint: "#ff0000")])"##;

fn with_post(post: &str, fields: &str) -> Arc<Course> {
    bare_with(post, fields, false, POST_AHEAD)
}

fn brightness(frame: &Image, x: usize, y: usize) -> f32 {
    Colour(frame.at(x, y)).rgb().element_sum()
}

fn draw_with_car(presentation: &Presentation, look: Look, behind: Option<f64>) -> Image {
    let mut scene = presentation.scene(0, 1.0);
    scene.hud = None;
    if let (View::Highway(view), Some(metres)) = (&mut scene.view, behind) {
        let mut look = view.car;
        look.pose.position.z += metres;
        view.others.push(TrafficLook {
            model: view.model,
            look,
            blink: None,
        });
    }
    let mut frame = Image::filled(SIZE.0, SIZE.1, 0);
    Renderer::new(look).draw(&scene, &mut frame);
    frame
}

#[test]
fn a_tower_on_the_left_shades_the_road_and_the_car_that_drives_through() {
    let course = with_post(TOWER, "glow: 0");
    // The road's texture repeats every 24 m, so the two places differ only in the shadow.
    let [shaded, sunlit] = [208.0, 208.0 + 240.0]
        .map(|metres| draw_with_car(&parked_at(&course, metres, 1), Look::FULL, None));
    for (name, x, y) in [("road", 115, 115), ("car", 160, 130)] {
        let share = brightness(&shaded, x, y) / brightness(&sunlit, x, y);
        assert!(share < 0.8, "{name}: {share}");
    }
}

#[test]
fn a_lamp_glows_at_night_and_only_in_the_full_picture() {
    let change = |look: Look| {
        let [day, night] = ["glow: 0", "glow: 1"]
            .map(|fields| draw(&parked_at(&with_post(POST, fields), 175.0, 1), look, SIZE));
        differences(&day, &night)
    };
    assert!(change(Look::FULL) > 300);
    assert_eq!(change(Look::CLASSIC), 0);
}

#[test]
fn water_flows_and_mirrors_the_sky() {
    let seen = |fields: &str, ticks: u32| {
        let course = bare_with(POST, fields, false, "(length: 5000, form: Bridge)");
        draw(&parked_at(&course, 100.0, ticks), Look::FULL, SIZE)
    };
    assert!(differences(&seen("water_flow: 1", 1), &seen("water_flow: 1", 60)) > 300);
    assert_eq!(
        differences(&seen("water_flow: 0", 1), &seen("water_flow: 0", 60)),
        0
    );
    let [dull, clear] =
        ["water_reflection: 0", "water_reflection: 1"].map(|fields| seen(fields, 1));
    assert!(differences(&dull, &clear) > 300);
}

#[test]
fn a_sail_turns_only_in_the_full_picture() {
    let sail = r##"Model(motions: {"spin": Turn(axis: (0, 0, 1), about: (0, 6, 0), seconds: 2)},
        parts: [(form: Box(10, 1, 1), at: (0, 6, 0), paint: "#ff0000", finish: Glow, motion: "spin")])"##;
    let course = with_post(sail, "glow: 0");
    let width_at = |look: Look, ticks: u32| {
        let columns = marked(&draw(&parked_at(&course, 170.0, ticks), look, SIZE));
        columns.iter().max().unwrap() - columns.iter().min().unwrap()
    };
    assert!(width_at(Look::FULL, 1) > 3 * width_at(Look::FULL, 51));
    assert_eq!(width_at(Look::CLASSIC, 1), width_at(Look::CLASSIC, 51));
}

#[test]
fn a_car_close_behind_the_players_does_not_fill_the_view() {
    let presentation = parked_at(&with_post(POST, "glow: 0"), 900.0, 1);
    for look in [Look::CLASSIC, Look::FULL] {
        let alone = draw_with_car(&presentation, look, None);
        let with_car =
            |behind| differences(&alone, &draw_with_car(&presentation, look, Some(behind)));
        assert_eq!(with_car(3.0), 0);
        assert!(with_car(-6.0) > 0);
    }
}

#[test]
fn a_scrape_throws_sparks_and_shakes_the_view_unless_it_is_calm() {
    let course = bare_with(POST, "glow: 0", false, "(length: 5000, right: Rail)");
    let mut presentation = parked_at(&course, 100.0, 1);
    let mut car = presentation.race.car_mut::<Car>(0);
    car.speed = 60.0;
    car.offset = 8.5;
    for _ in 0..30 {
        presentation.step(&[Input::new(1.0, 1.0, 0.0)]);
    }
    for is_calm in [false, true] {
        presentation.is_calm = is_calm;
        let View::Highway(view) = presentation.scene(0, 1.0).view else {
            unreachable!();
        };
        assert!(!view.impacts.fragments.puffs.is_empty());
        assert_eq!(view.shake.length() == 0.0, is_calm);
    }
}
