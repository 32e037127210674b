//! What a tick sends is sent once, and a change of screen loses no press and repeats none.

use bevy::{ecs::message::MessageCursor, prelude::*};
use overdraw::{
    game::{Screen, audio::PlaySound, bindings::Control::Key, session::RaceEvent},
    sim::events::EventKind,
};

use super::{Rig, home};

/// Counts the finishes that are sent, as events and as sounds.
#[derive(Default)]
struct Finishes {
    event_cursor: MessageCursor<RaceEvent>,
    sound_cursor: MessageCursor<PlaySound>,
    events: usize,
    sounds: usize,
}

impl Finishes {
    fn read(&mut self, rig: &Rig) {
        let is_finish =
            |event: &&RaceEvent| matches!(event.kind, EventKind::Gate { finished: true, .. });
        self.events += self.event_cursor.read(rig.get()).filter(is_finish).count();
        self.sounds += self
            .sound_cursor
            .read(rig.get())
            .filter(|sound| sound.0.name == "finish")
            .count();
    }
}

#[test]
fn a_finish_that_is_simulated_again_is_heard_once() {
    let home = home();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    let mut finishes = Finishes::default();
    rig.set(Key(KeyCode::ArrowUp), 1.0);
    rig.until("the finish", |rig| {
        finishes.read(rig);
        rig.session().result.is_some()
    });
    assert_eq!([finishes.events, finishes.sounds], [1, 1]);

    for key in [
        KeyCode::F1,
        KeyCode::F6,
        KeyCode::F6,
        KeyCode::F7,
        KeyCode::F7,
    ] {
        rig.keys(&[key]);
        finishes.read(&rig);
    }
    assert!(rig.session().result.is_some());
    assert_eq!([finishes.events, finishes.sounds], [1, 1]);
}

#[test]
fn a_pause_stops_the_race_in_the_frame_of_its_key_and_a_tap_in_the_first_frame_back_counts() {
    let home = home();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    let tick = rig.session().tick();
    let tap_in_one_frame = |rig: &mut Rig, key| {
        rig.set(Key(key), 1.0);
        rig.set(Key(key), 0.0);
        rig.frames(1);
    };

    tap_in_one_frame(&mut rig, KeyCode::Escape);
    assert_eq!(rig.screen(), Screen::Paused);
    rig.frames(5);
    assert_eq!((rig.screen(), rig.session().tick()), (Screen::Paused, tick));

    // Enter resumes, and must not respawn the car too.
    tap_in_one_frame(&mut rig, KeyCode::Enter);
    tap_in_one_frame(&mut rig, KeyCode::ArrowLeft);
    assert_eq!(rig.session().tick(), tick + 1);
    assert!(rig.input().steer < 0 && !rig.input().respawn);
}
