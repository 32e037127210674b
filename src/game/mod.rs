//! The window: the only part of the game that knows of Bevy's renderer, egui and kira.

pub mod audio;
pub mod bindings;
mod controls;
pub mod editor;
mod job;
pub mod loading;
mod menu;
pub mod notices;
mod orbit;
pub mod player;
mod racing;
mod reload;
mod screen;
pub mod session;
pub mod shelf;
mod startup;
mod theatre;
pub mod tools;
mod window;

pub use audio::sounds;

use std::path::PathBuf;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{EguiPrimaryContextPass, egui};

use self::{
    controls::Presses,
    loading::{Loading, Purpose},
    notices::Notices,
    player::Player,
    session::Session,
    shelf::Shelf,
};
use crate::{
    content::{self, Library, library::player_folder, map::Mode},
    sim::Rivals,
    store::{career::Career, settings::Settings},
};

/// What the command line asked to see first.
pub enum Launch {
    Title,
    Race {
        map: String,
        replay: Option<PathBuf>,
        ghosts: Vec<PathBuf>,
        seed: u64,
        rivals: Option<Rivals>,
    },
    Editor {
        map: String,
    },
}

/// What is on top of the picture, and so what the controls do.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Title,
    Cups,
    Modes,
    Tracks(Mode),
    Championship,
    Garage,
    Replays,
    Workshop,
    Settings,
    Controls,
    Credits,
    Race,
    Paused,
    Results,
    Theatre,
    Editor,
}

/// The screen that the race or the replay was chosen on.
#[derive(Resource, Clone, Copy)]
struct Lobby(Screen);

/// The order of a frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    Load,
    Controls,
    Race,
    Show,
}

/// The order of egui's part of it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Layer {
    Begin,
    Menus,
    Tools,
    End,
}

#[derive(Resource, Clone, Default, Deref)]
pub struct Interface(pub egui::Context);

/// What most of the window's systems work with.
#[derive(SystemParam)]
struct Game<'w> {
    screen: ResMut<'w, Screen>,
    lobby: ResMut<'w, Lobby>,
    session: ResMut<'w, Session>,
    player: ResMut<'w, Player>,
    shelf: ResMut<'w, Shelf>,
    loading: ResMut<'w, Loading>,
    notices: ResMut<'w, Notices>,
    presses: ResMut<'w, Presses>,
    interface: Res<'w, Interface>,
    time: Res<'w, Time<Real>>,
}

impl Game<'_> {
    fn restart(&mut self) {
        self.session.restart();
        *self.screen = if self.session.watching.is_some() {
            Screen::Theatre
        } else {
            Screen::Race
        };
    }

    /// Loads a map, and then goes to the screen that suits the purpose, if it has one.
    fn visit(&mut self, map: impl ToString, purpose: Purpose) {
        let is_playing = matches!(
            *self.screen,
            Screen::Race | Screen::Paused | Screen::Results | Screen::Theatre
        );
        if !is_playing && !matches!(purpose, Purpose::Backdrop) {
            self.lobby.0 = *self.screen;
        }
        self.loading.ask(map.to_string(), purpose);
    }

    fn race(&mut self, map: impl ToString, rivals: Rivals) {
        self.visit(
            map,
            Purpose::Race {
                seed: 0,
                rivals,
                ghosts: Vec::new(),
            },
        );
    }

    /// Goes back to where the race or the replay was chosen.
    fn leave(&mut self) {
        *self.screen = self.lobby.0;
        self.session.retire();
        if self.lobby.0 != Screen::Editor {
            self.visit(self.session.loaded.map.clone(), Purpose::Backdrop);
        }
    }

    fn change_settings(&mut self, change: impl Fn(&mut Settings)) {
        self.notices.report(self.player.change_settings(change));
    }

    fn change_career(&mut self, change: impl Fn(&mut Career)) {
        self.notices.report(self.player.change_career(change));
    }
}

pub fn run(library: Library, launch: Launch) -> content::Result<()> {
    job::use_one_heap();
    let start = prepare(library, player_folder(), launch)?;
    let mut app = startup::open_window()?;
    app.add_plugins((
        start,
        screen::plugin,
        window::plugin,
        audio::plugin,
        tools::report::catch_panics,
    ));
    match app.run() {
        AppExit::Success => Ok(()),
        AppExit::Error(_) => Err(content::Error::new("the window closed with an error")),
    }
}

/// Loads what is seen first, and gives the whole game but for its window and its speakers.
pub fn prepare(
    library: Library,
    player_folder: Option<PathBuf>,
    launch: Launch,
) -> content::Result<impl Plugin> {
    let mut notices = Notices::default();
    let player = Player::new(library, player_folder, &mut notices);
    let shelf = Shelf::new(&player.library);
    let editor = if let Launch::Editor { map } = &launch {
        Some(editor::Editor::open(&player, Some(map))?)
    } else {
        None
    };
    let (session, screen) = loading::first_session(&player, &shelf, launch, &mut notices)?;
    let parts = std::sync::Mutex::new(Some((player, shelf, notices, session, editor)));
    Ok(move |app: &mut App| {
        let Some((player, shelf, notices, session, editor)) =
            parts.lock().ok().and_then(|mut parts| parts.take())
        else {
            return;
        };
        let lobby = Lobby(if screen == Screen::Editor {
            Screen::Workshop
        } else {
            Screen::Title
        });
        app.insert_resource(player)
            .insert_resource(shelf)
            .insert_resource(notices)
            .insert_resource(session);
        app.insert_resource(screen)
            .insert_resource(lobby)
            .insert_resource(editor::Desk(editor))
            .init_resource::<Interface>();
        app.init_resource::<screen::Canvas>();
        app.configure_sets(
            Update,
            (Step::Load, Step::Controls, Step::Race, Step::Show).chain(),
        );
        app.configure_sets(
            EguiPrimaryContextPass,
            (Layer::Begin, Layer::Menus, Layer::Tools, Layer::End).chain(),
        );
        app.add_plugins((
            loading::plugin,
            reload::plugin,
            shelf::plugin,
            sounds::plugin,
            controls::plugin,
            racing::plugin,
        ));
        app.add_plugins((
            theatre::plugin,
            menu::plugin,
            editor::plugin,
            tools::plugin,
            notices::plugin,
        ));
    })
}
