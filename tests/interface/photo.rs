//! The theatre's photo mode.

use std::path::Path;

use bevy::prelude::{KeyCode::*, *};
use bevy_egui::egui;
use overdraw::{
    content::{Source, image::Image},
    game::{
        Launch, Screen,
        bindings::Control::{Axis, Button, Key},
        notices::Notices,
        ui::PictureArea,
    },
    store::files_in,
};

use super::{Rig, legible_home};
use crate::support::root;

/// A second into the author's run.
fn in_photo_mode(home: &Path, map: &str) -> Rig {
    let launch = Launch::Race {
        map: map.into(),
        replay: Some(root().join(format!("maps/{map}.replay"))),
        ghosts: Vec::new(),
        seed: 0,
        rivals: None,
        players: 1,
        cars: default(),
    };
    let mut rig = Rig::new(home, launch);
    rig.frames(70);
    rig.click("PHOTO");
    assert_eq!(rig.screen(), Screen::Photo);
    rig
}

fn type_size(rig: &mut Rig, text: &str) {
    rig.click("OTHER SIZE");
    rig.type_text(text);
    rig.keys(&[Enter]);
}

fn save_photo(rig: &mut Rig, home: &Path) -> Image {
    rig.app.world_mut().resource_mut::<Notices>().toasts.clear();
    rig.click("SAVE");
    rig.until("the photo", |rig| rig.has_said("Saved"));
    let newest = files_in(&home.join("exports")).unwrap().into_iter().max();
    Image::from_png(&Source::read(&newest.unwrap()).unwrap()).unwrap()
}

#[test]
fn each_mode_saves_what_its_free_camera_sees_at_a_typed_size() {
    for map in [
        "stunt/first-light",
        "highway/palm-coast",
        "city/meadow-ring",
        "rally/pine-loop",
    ] {
        let home = legible_home();
        let mut rig = in_photo_mode(home.path(), map);
        let tick = rig.session().tick();
        type_size(&mut rig, "96x128");
        let first = save_photo(&mut rig, home.path());
        assert_eq!(first.size(), ivec2(96, 128));
        assert!((rig.get::<PictureArea>().0.unwrap().aspect_ratio() - 0.75).abs() < 0.001);

        let mut last = first.clone();
        for control in [Key(KeyJ), Axis(GamepadAxis::RightStickY, true), Key(KeyO)] {
            // An axis whose first report is at its end would be taken for a pedal.
            rig.set(control, 0.6);
            rig.frames(20);
            rig.set(control, 0.0);
            let moved = save_photo(&mut rig, home.path());
            assert!(moved != last, "{map}: {control:?}");
            last = moved;
        }
        rig.click("RESET CAMERA");
        assert!(save_photo(&mut rig, home.path()) == first, "{map}");

        rig.keys(&[Escape]);
        assert_eq!(
            (rig.screen(), rig.session().tick()),
            (Screen::Theatre, tick)
        );
        assert!(rig.session().presentation.camera.is_none());
        assert!(rig.get::<PictureArea>().0.is_none());
    }
}

#[test]
fn a_size_that_no_image_can_have_is_refused() {
    let home = legible_home();
    let mut rig = in_photo_mode(home.path(), "stunt/first-light");
    for size in ["8193x10", "10x0", "100000000000x10"] {
        type_size(&mut rig, size);
        assert!(rig.shows("1 TO 8192"), "{size}");
        rig.keys(&[Escape]);
        rig.find("1920X1080");
    }
    type_size(&mut rig, "8192x13\u{8}");
    rig.find("8192X1");
    assert_eq!(save_photo(&mut rig, home.path()).size(), ivec2(8192, 1));
}

#[test]
fn a_pad_alone_dials_a_size_and_works_the_lens() {
    use GamepadButton::{DPadDown, DPadLeft, DPadRight, DPadUp, East, South, West};
    let home = legible_home();
    let mut rig = in_photo_mode(home.path(), "stunt/first-light");
    let tap = |rig: &mut Rig, buttons: &[GamepadButton]| {
        rig.tap(&Vec::from_iter(buttons.iter().copied().map(Button)));
    };
    tap(&mut rig, &[DPadDown, DPadRight]);
    assert!(rig.shows("2560X1440") && rig.shows("RIGHT STICK"));
    tap(
        &mut rig,
        &[DPadDown, South, DPadDown, DPadLeft, DPadUp, South],
    );
    assert!(rig.shows("1560X1441"));

    let before = rig.session().presentation.camera.unwrap();
    let tick = rig.session().tick();
    tap(&mut rig, &[DPadDown; 4]);
    tap(
        &mut rig,
        &[DPadLeft, DPadDown, DPadRight, DPadDown, DPadDown, DPadLeft],
    );
    let after = rig.session().presentation.camera.unwrap();
    assert!(after.spread < before.spread && after.right().y < -0.05);
    assert_eq!(rig.session().tick(), tick - 1);

    tap(&mut rig, &[West]);
    assert!(!rig.shows("RESET CAMERA") && rig.get::<PictureArea>().0.unwrap().left() < 300.0);
    tap(&mut rig, &[East]);
    assert!(rig.shows("RESET CAMERA"));
}

#[test]
fn a_mouse_alone_dials_a_size_and_drags_the_camera() {
    let home = legible_home();
    let mut rig = in_photo_mode(home.path(), "stunt/first-light");
    for label in ["OTHER SIZE", "+", "OK"] {
        rig.click(label);
    }
    rig.find("2920X1080");

    let before = rig.session().presentation.camera.unwrap();
    rig.events.push(egui::Event::PointerButton {
        pos: egui::pos2(800.0, 300.0),
        button: egui::PointerButton::Secondary,
        pressed: true,
        modifiers: default(),
    });
    rig.frames(2);
    rig.events
        .push(egui::Event::PointerMoved(egui::pos2(900.0, 300.0)));
    rig.frames(2);
    let after = rig.session().presentation.camera.unwrap();
    assert!(after.forward.angle_between(before.forward) > 0.3);
}
