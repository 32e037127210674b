//! The isometric renderer.

use std::{cell::RefCell, fs, sync::Arc};

use bevy::math::{IVec2, Vec2, Vec3};
use overdraw::{
    content::image::Image,
    render::{Colours, Look, Renderer, Warp, isometric::Viewport},
    scene::{Presentation, View, rally},
    sim::{Rivals, Setup},
    world::{Course, rally::projection::Projection},
};
use proptest::prelude::*;

use super::{rally_world, yard};
use crate::support::{named, root, seeded, with_files};

pub const SIZE: IVec2 = IVec2::new(640, 360);

pub fn alone(course: &Arc<Course>) -> Presentation {
    Presentation::new(course, Setup::against(course, Rivals::None, 0))
}

fn draw_with(
    renderer: &mut Renderer,
    presentation: &Presentation,
    frame: &mut Image,
    change: impl Fn(&mut rally::View),
) {
    let mut scene = presentation.scene(0, 1.0);
    let View::Rally(view) = &mut scene.view else {
        panic!("not a rally")
    };
    change(view);
    scene.hud.take_if(|_| presentation.race.tick() == 0);
    renderer.draw(&scene, frame);
}

/// In the classic picture, whose pixels are each of one thing.
pub fn draw(presentation: &Presentation, warp: Warp, change: impl Fn(&mut rally::View)) -> Image {
    let look = Look {
        warp,
        ..Look::CLASSIC
    };
    draw_in(look, presentation, change)
}

pub fn draw_in(
    look: Look,
    presentation: &Presentation,
    change: impl Fn(&mut rally::View),
) -> Image {
    let mut frame = Image::default();
    draw_with(
        &mut Renderer::new(look),
        presentation,
        frame.resized(SIZE),
        change,
    );
    frame
}

#[test]
fn after_any_scrolling_the_picture_equals_one_drawn_from_scratch() {
    check_scrolling("rally/windmill-eight", 24);
}

#[test]
fn scrolling_leaves_no_trace_of_hills_headlights_or_rain() {
    check_scrolling("rally/lantern-hill", 6);
    check_scrolling("rally/bog-trotter", 6);
}

fn check_scrolling(map: &str, cases: u32) {
    let (course, run) = named(map);
    let used = RefCell::new(Renderer::new(Look::default()));
    let reach = prop_oneof![4 => Just(0.0_f32), 4 => Just(1.0), 2 => Just(12.0), 1 => Just(150.0)];
    let ticks = prop_oneof![4 => 0..3_u32, 1 => 0..90_u32];
    let moves =
        proptest::collection::vec((reach, -1.0_f32..1.0, -1.0_f32..1.0, ticks, 0..12), 1..20);
    proptest!(seeded(cases), |(
        moves in moves,
        width in 40..700,
        height in 30..400,
        start in 0..3000_u32,
        usual in prop_oneof![1 => Just(Look::CLASSIC), 2 => Just(Look::FULL)],
    )| {
        let size = IVec2::new(width, height);
        let mut offset = Vec2::ZERO;
        let mut scrolled = Image::default();
        let mut presentation = Presentation::new(&course, run.setup.clone());
        presentation.play_to(&run, start);

        // Now and then the colours change (mishap 0) or the last frame is wiped (mishap 1).
        for (reach, x, y, ticks, mishap) in moves {
            offset += Vec2::new(x, y) * reach;
            presentation.play_to(&run, presentation.race.tick() + ticks);
            let colours = if mishap == 0 { Colours::Rgb565 } else { Colours::Full };
            let look = Look { colours, ..usual };
            let scroll = |view: &mut rally::View| view.centre += offset;

            let mut used = used.borrow_mut();
            used.look = look;
            draw_with(&mut used, &presentation, scrolled.resized(size), scroll);
            let mut fresh = Image::default();
            draw_with(&mut Renderer::new(look), &presentation, fresh.resized(size), scroll);

            prop_assert!(scrolled == fresh);
            if mishap == 1 {
                scrolled.pixels.fill(0);
            }
        }
    });
}

#[test]
fn a_place_comes_back_from_the_screen_and_a_tile_is_a_diamond_of_the_maps_ratio() {
    let presentation = alone(&yard(""));
    let View::Rally(view) = presentation.scene(0, 1.0).view else {
        unreachable!()
    };
    let viewport = Viewport::new(&view, SIZE, 0.5);
    assert!(
        viewport
            .to_frame(view.centre)
            .abs_diff_eq(SIZE.as_vec2() / 2.0, 0.01)
    );
    proptest!(seeded(200), |(
        x in 0.0_f32..4096.0,
        z in 0.0_f32..4096.0,
        height in 0.0_f32..20.0,
        ratio in 1.2..4.0,
    )| {
        let projection = Projection::new(ratio);
        let pixel = viewport.to_frame(projection.to_plane(Vec3::new(x, height, z)));
        let hidden = Vec2::new(x, z) + projection.behind() * height;
        prop_assert!(projection.to_ground(viewport.to_plane(pixel)).abs_diff_eq(hidden, 0.01));

        let across = projection.to_plane(Vec3::X - Vec3::Z);
        let down = projection.to_plane(Vec3::X + Vec3::Z);
        prop_assert!((f64::from(across.x / down.y) - ratio).abs() < 1e-5);
        prop_assert!(across.y == 0.0 && down.x == 0.0);
    });
}

/// The pixels that the car adds to a picture of the place where it stands.
fn car_at(presentation: &Presentation, warp: Warp, place: f32) -> Vec<u32> {
    let [with, without] = [0.0, -60.0].map(|height| {
        draw(presentation, warp, |view| {
            view.centre = view
                .rally_world
                .projection
                .to_plane(Vec3::new(place, 0.0, place));
            view.cars[0].position = Vec3::new(place, height, place);
            view.cars[0].floor = -1.0;
        })
    });
    with.pixels
        .iter()
        .zip(&*without.pixels)
        .filter(|(new, old)| new != old)
        .map(|(new, _)| *new)
        .collect()
}

#[test]
fn a_car_hides_what_is_behind_it_and_shows_as_an_outline_behind_what_is_in_front() {
    let presentation = alone(&yard(
        "Prop(model: \"barn\", at: (100, 100), scale: 1.5, body: Nothing)",
    ));
    let [open, before, behind] =
        [200.0, 112.0, 93.0].map(|place| car_at(&presentation, Warp::None, place));
    assert!(
        open.len() > 300 && before.len() > open.len() * 9 / 10,
        "{} {}",
        open.len(),
        before.len()
    );
    assert!(
        (40..open.len() / 2).contains(&behind.len()),
        "{}",
        behind.len()
    );
    assert!(behind.iter().all(|&pixel| pixel == u32::MAX));
}

/// How many pixels move `shift` to the left when the view moves 50 pixels to the right.
fn moved_by(presentation: &Presentation, centre: Vec2, shift: usize) -> usize {
    let [before, after] = [0.0, 50.0].map(|pixels| {
        draw(presentation, Warp::None, |view| {
            view.centre = centre + Vec2::X * (pixels / Viewport::new(view, SIZE, 0.5).scale)
        })
    });
    let places = (0..before.height).flat_map(|y| (0..500).map(move |x| (x, y)));
    places
        .filter(|&(x, y)| after.at(x, y) == before.at(x + shift, y))
        .count()
}

#[test]
fn the_plane_below_passes_slower_than_the_ground_and_the_planes_above_faster() {
    let forest = fs::read_to_string(root().join("assets/landscapes/forest.ron")).unwrap();
    let barns =
        "above: [(model: \"barn\", speed: 2, density: 1, distance: (0, 500), scale: (1, 1)),";
    let landscape = forest.replace("above: [", barns);
    let map = b"Rally(scenery: [])";
    let files: [(&str, &[u8]); 2] = [
        ("assets/landscapes/forest.ron", landscape.as_bytes()),
        ("maps/rally/a.ron", map),
    ];
    let course = with_files(&files, "rally/a").unwrap();
    let presentation = alone(&course);
    let rally_world = rally_world(&course);
    let inland = |foot: &Vec3| foot.distance(Vec3::new(256.0, 0.0, 256.0)) < 150.0;
    let feet = rally_world
        .floaters
        .all
        .iter()
        .filter(|floater| floater.speed == 2.0)
        .map(|floater| floater.prop.foot());
    let barn = rally_world
        .projection
        .to_plane(feet.into_iter().find(inland).unwrap());
    for (centre, shift) in [(Vec2::new(0.0, -900.0), 30), (barn, 50), (barn, 100)] {
        assert!(
            moved_by(&presentation, centre, shift)
                > moved_by(&presentation, centre, shift + 9) + 2000,
            "{shift}"
        );
    }
}

#[test]
fn perspective_keeps_the_top_and_magnifies_the_bottom() {
    let presentation = alone(&yard(""));
    let [flat, warped] =
        [Warp::None, Warp::Perspective].map(|warp| draw(&presentation, warp, |_| {}));
    for x in 0..640 {
        let nearer = (320.0 + (x as f32 - 319.5) / 1.3495) as usize;
        assert_eq!(warped.at(x, 0), flat.at(x, 0));
        assert!(
            (nearer - 1..=nearer + 1).any(|from| warped.at(x, 359) == flat.at(from, 359)),
            "{x}"
        );
    }
}

#[test]
fn the_fish_eye_magnifies_the_car_and_leaves_the_sides_alone() {
    let presentation = alone(&yard(""));
    let place = Vec3::new(200.0, 0.0, 200.0);
    let [flat, warped] = [Warp::None, Warp::FishEye].map(|warp| {
        draw(&presentation, warp, |view| {
            view.centre = view.rally_world.projection.to_plane(place);
            view.cars[0].position = place;
        })
    });
    let red = |picture: &Image| {
        picture
            .pixels
            .iter()
            .filter(|pixel| matches!(pixel.to_le_bytes(), [150..=255, 0..80, 0..80, _]))
            .count()
    };
    assert!(red(&flat) > 50 && red(&warped) > 2 * red(&flat));
    assert!((0..360).all(|y| {
        (0..100)
            .chain(540..640)
            .all(|x| flat.at(x, y) == warped.at(x, y))
    }));
}
