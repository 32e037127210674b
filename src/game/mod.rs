//! The window: the only part of the game that knows of Bevy's renderer, egui and kira.

mod audio;
mod controls;
mod inspector;
mod menu;
mod notices;
mod racing;
mod reload;
mod screen;
pub mod session;
mod startup;

use std::path::PathBuf;

use bevy::prelude::*;

use self::{notices::Notices, session::Session};
use crate::{
    content::{self, Library, library::player_folder},
    store::settings::Settings,
};

/// What the command line asked to see first.
#[derive(Default)]
pub struct Launch {
    pub map: Option<String>,
    pub replay: Option<PathBuf>,
    pub ghost: Option<PathBuf>,
    pub seed: u64,
    pub rivals: crate::sim::Rivals,
}

/// What is on top of the picture, and so what the controls do.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub(crate) enum Screen {
    Title,
    Tracks,
    Race,
    Paused,
    Results,
    Settings { from_race: bool },
}

/// The order of a frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    Reload,
    Controls,
    Race,
    Show,
}

/// Where content is found, and where the player's files go.
#[derive(Resource, Clone)]
struct Folders {
    library: Library,
    player: Option<PathBuf>,
}

#[derive(Resource, Deref, DerefMut)]
struct Preferences(Settings);

pub fn run(library: Library, launch: Launch) -> content::Result<()> {
    let folders = Folders { library, player: player_folder() };
    let mut notices = Notices::default();
    let settings =
        folders.player.as_deref().and_then(|folder| notices.report(Settings::load(folder))).unwrap_or_default();
    let screen = if launch.map.is_some() { Screen::Race } else { Screen::Title };
    let session = racing::first_session(&folders, launch, &mut notices)?;

    let mut app = startup::open_window()?;
    app.insert_resource(folders)
        .insert_resource(Preferences(settings))
        .insert_resource(notices)
        .insert_resource(screen);
    app.insert_resource::<Session>(session);
    app.configure_sets(Update, (Step::Reload, Step::Controls, Step::Race, Step::Show).chain());
    app.add_plugins((screen::plugin, controls::plugin, racing::plugin, reload::plugin, audio::plugin));
    app.add_plugins((menu::plugin, notices::plugin, inspector::plugin));
    match app.run() {
        AppExit::Success => Ok(()),
        AppExit::Error(_) => Err(content::Error::new("the window closed with an error")),
    }
}
