//! The whole game but for its window and speakers, worked by keys, a pad and a mouse.

mod ceremony;
mod controls;
mod devices;
mod drafts;
mod editor;
mod events;
mod imports;
mod music;
mod photo;
mod playing;
mod plugins;
mod quality;
mod reloading;
mod resolution;
mod results;
mod saving;
mod session;
mod together;
mod tools;

use std::{
    path::Path,
    time::{Duration, Instant},
};

use bevy::{
    input::{
        ButtonState, InputPlugin,
        gamepad::{
            GamepadConnection, GamepadConnectionEvent, RawGamepadAxisChangedEvent,
            RawGamepadButtonChangedEvent, RawGamepadEvent,
        },
        keyboard::{Key, KeyboardInput, NativeKey},
    },
    prelude::*,
    state::app::StatesPlugin,
    time::TimeUpdateStrategy,
};
use bevy_egui::{EguiPrimaryContextPass, egui};
use overdraw::{
    content::Library,
    game::{
        self, Launch, Screen, bindings::Control, notices::Notices, profile::Profile,
        session::Session, ui::UiContext,
    },
    sim::Input,
    store::save,
};

use crate::support::{SPRINT, root};

struct Rig {
    app: App,
    pad: Entity,
    /// For egui's next pass.
    events: Vec<egui::Event>,
    /// The words that egui wrote in the last, and where.
    words: Vec<(String, egui::Rect)>,
}

/// A player's folder with the map `stunt/sprint`, no music to make and no first lesson.
fn home() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    save(
        &home.path().join("maps/stunt/sprint.ron"),
        SPRINT.as_bytes(),
    )
    .unwrap();
    save(&home.path().join("settings.ron"), b"(music: false)").unwrap();
    save(&home.path().join("progress.ron"), b"(is_taught: true)").unwrap();
    home
}

/// As [`home`], with a font that lacks every letter. egui then writes the menus' words, where the rig can read them.
fn legible_home() -> tempfile::TempDir {
    let home = home();
    let font = b"Font(glyphs: {'?': \"# # # # # # #\"})";
    save(&home.path().join("assets/fonts/overdraw.ron"), font).unwrap();
    home
}

fn race_on(map: &str) -> Launch {
    Launch::Race {
        map: map.into(),
        replay: None,
        ghosts: Vec::new(),
        seed: 0,
        rivals: None,
        players: 1,
        cars: default(),
    }
}

/// An app with the game's files loaded, and none of its plugins yet.
fn load(home: &Path, roots: &[&Path], launch: &Launch) -> App {
    game::start_threads();
    let library = Library {
        roots: roots.iter().map(|root| root.into()).collect(),
    };
    let mut app = App::new();
    game::load(app.world_mut(), library, Some(home.into()), launch).unwrap();
    app.add_plugins((MinimalPlugins, StatesPlugin, InputPlugin));
    app
}

impl Rig {
    fn new(home: &Path, launch: Launch) -> Self {
        Self::with_roots(home, &[home, root()], launch)
    }

    fn with_roots(home: &Path, roots: &[&Path], launch: Launch) -> Self {
        let mut app = load(home, roots, &launch);
        game::editor::load(app.world_mut(), &launch).unwrap();
        app.add_plugins((game::plugin, game::editor::plugin, game::tools::plugin));
        Self::start(app)
    }

    /// Plugs in a pad, and runs the first frames.
    fn start(mut app: App) -> Self {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            10,
        )));
        let pad = app.world_mut().spawn_empty().id();
        let mut rig = Self {
            app,
            pad,
            events: Vec::new(),
            words: Vec::new(),
        };
        rig.plug(true);
        rig.frames(3);
        rig
    }

    /// With the countdown over.
    fn racing(home: &Path, map: &str) -> Self {
        let mut rig = Self::new(home, race_on(map));
        rig.app.world_mut().resource_mut::<Session>().skip_flyover();
        rig.until("the start", |rig| rig.session().tick() > 0);
        rig
    }

    /// On the screen that an entry of the title's menu opens.
    fn in_menu(home: &Path, entry: &str) -> Self {
        let entries = [
            "CAMPAIGN",
            "FREE PLAY",
            "TOGETHER",
            "DAILY",
            "GARAGE",
            "REPLAYS",
            "TRACK EDITOR",
            "SETTINGS",
        ];
        let place = entries.iter().position(|known| *known == entry).unwrap();
        let mut rig = Self::new(home, Launch::Title);
        rig.keys(&vec![KeyCode::ArrowDown; place]);
        rig.keys(&[KeyCode::Enter]);
        rig
    }

    fn get<R: Resource>(&self) -> &R {
        self.app.world().resource()
    }

    fn session(&self) -> &Session {
        self.get()
    }

    fn profile(&self) -> &Profile {
        self.get()
    }

    fn screen(&self) -> Screen {
        **self.get::<State<Screen>>()
    }

    fn input(&self) -> Input {
        self.session().car().input()
    }

    fn has_said(&self, words: &str) -> bool {
        let notices = self.get::<Notices>();
        notices
            .toasts
            .iter()
            .any(|toast| toast.text.contains(words))
            || notices
                .broken
                .values()
                .any(|error| error.to_string().contains(words))
    }

    /// Whether egui wrote these words in the last frame.
    fn shows(&self, words: &str) -> bool {
        self.words.iter().any(|(shown, _)| shown.contains(words))
    }

    /// Each lasts one tick.
    fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.app.update();
            let context = self.get::<UiContext>().0.clone();
            let events = std::mem::take(&mut self.events);
            let screen_rect = Some(egui::Rect::from_min_size(
                egui::Pos2::ZERO,
                egui::vec2(1280.0, 720.0),
            ));
            context.begin_pass(egui::RawInput {
                screen_rect,
                events,
                ..default()
            });
            self.app.world_mut().run_schedule(EguiPrimaryContextPass);
            let words = |shape: egui::epaint::ClippedShape| match shape.shape {
                egui::Shape::Text(text) => {
                    Some((text.galley.text().to_owned(), text.visual_bounding_rect()))
                }
                _ => None,
            };
            self.words = context
                .end_pass()
                .shapes
                .into_iter()
                .filter_map(words)
                .collect();
        }
    }

    /// The limit is only there to end a failing test.
    #[track_caller]
    fn until(&mut self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        let started = Instant::now();
        while !is_so(self) {
            assert!(
                started.elapsed().as_secs() < 90,
                "never saw {what}: {:?}",
                self.get::<Notices>().toasts
            );
            self.frames(1);
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn plug(&mut self, is_in: bool) {
        let connected = GamepadConnection::Connected {
            name: "Pad".into(),
            vendor_id: None,
            product_id: None,
        };
        let change = GamepadConnectionEvent::new(
            self.pad,
            if is_in {
                connected
            } else {
                GamepadConnection::Disconnected
            },
        );
        self.app.world_mut().write_message(change);
    }

    /// Pushes a control by so much, from the next frame on.
    fn set(&mut self, control: Control, value: f32) {
        let world = self.app.world_mut();
        let pad = self.pad;
        match control {
            Control::Key(key_code) => {
                let state = if value > 0.5 {
                    ButtonState::Pressed
                } else {
                    ButtonState::Released
                };
                let logical_key = Key::Unidentified(NativeKey::Unidentified);
                let window = Entity::PLACEHOLDER;
                world.write_message(KeyboardInput {
                    key_code,
                    logical_key,
                    state,
                    text: None,
                    repeat: false,
                    window,
                });
            }
            Control::Button(button) => {
                world.write_message(RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(
                    pad, button, value,
                )));
            }
            Control::Axis(axis, _) => {
                world.write_message(RawGamepadEvent::Axis(RawGamepadAxisChangedEvent::new(
                    pad, axis, value,
                )));
            }
        }
    }

    fn tap(&mut self, controls: &[Control]) {
        for (&control, value) in controls
            .iter()
            .flat_map(|control| [(control, 1.0), (control, 0.0)])
        {
            self.set(control, value);
            self.frames(1);
        }
    }

    fn keys(&mut self, keys: &[KeyCode]) {
        keys.iter().for_each(|&key| self.tap(&[Control::Key(key)]));
    }

    /// Types letters, all by a key that does nothing else.
    fn type_text(&mut self, text: &str) {
        for letter in text.chars() {
            self.app.world_mut().write_message(KeyboardInput {
                key_code: KeyCode::Lang1,
                logical_key: Key::Unidentified(NativeKey::Unidentified),
                state: ButtonState::Pressed,
                text: Some(letter.to_string().into()),
                repeat: false,
                window: Entity::PLACEHOLDER,
            });
        }
        self.frames(1);
    }

    /// A key as egui sees it.
    fn press(&mut self, modifiers: egui::Modifiers, key: egui::Key) {
        for pressed in [true, false] {
            self.events.push(egui::Event::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers,
            });
            self.frames(1);
        }
    }

    /// Where egui has written words that start so.
    #[track_caller]
    fn find(&mut self, label: &str) -> egui::Rect {
        self.frames(30);
        let found = self
            .words
            .iter()
            .find(|(words, _)| words.starts_with(label));
        found
            .unwrap_or_else(|| panic!("no `{label}` among {:?}", self.words))
            .1
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        let at = self.find(label).center();
        self.drag(at, at);
    }

    fn drag(&mut self, from: egui::Pos2, to: egui::Pos2) {
        let button = egui::PointerButton::Primary;
        let modifiers = default();
        for (pos, pressed) in [(from, true), (to, false)] {
            for event in [
                egui::Event::PointerMoved(pos),
                egui::Event::PointerButton {
                    pos,
                    button,
                    pressed,
                    modifiers,
                },
            ] {
                self.events.push(event);
                self.frames(1);
            }
        }
        self.frames(1);
    }

    /// Holds the throttle until the finish.
    fn finish(&mut self) {
        self.set(Control::Key(KeyCode::ArrowUp), 1.0);
        self.until("the finish", |rig| rig.session().result.is_some());
        self.set(Control::Key(KeyCode::ArrowUp), 0.0);
    }

    /// Plays the race to its end by these inputs, in place of the controls.
    fn drive_by(&mut self, inputs: &[Input]) {
        let mut session = self.app.world_mut().resource_mut::<Session>();
        while session.result.is_none() {
            let input = inputs[session.tick() as usize];
            session.advance(Duration::from_millis(10), |_| input, |_| {});
        }
    }

    /// Finishes, and waits until the results show.
    fn sprint(&mut self) {
        self.finish();
        self.until("the results", |rig| rig.screen() != Screen::Race);
        self.frames(60);
    }
}
