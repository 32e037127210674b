//! The window: the only part of the game that knows of Bevy's renderer, egui and kira.
//!
//! Each module is a feature with one `plugin`, and this file only lists them.

pub mod audio;
mod background;
pub mod bindings;
pub mod catalogue;
mod controls;
pub mod cutscene;
pub mod editor;
mod launch;
mod loading;
mod logging;
mod menu;
pub mod notices;
mod orbit;
pub mod picture;
mod placings;
pub mod podium;
pub mod profile;
mod racing;
pub mod report;
mod schedule;
mod screens;
pub mod series;
pub mod session;
mod states;
mod theatre;
mod timings;
mod toasts;
mod together;
pub mod tools;
pub mod ui;
pub mod verdict;
mod window;

use bevy::prelude::*;

pub use self::{
    background::start_threads,
    launch::{Launch, load},
    states::Screen,
};
use crate::{
    content::{self, Library},
    platform::files::player_folder,
};

pub fn run(library: Library, launch: Launch) -> content::Result<()> {
    background::use_one_heap();
    start_threads();

    // A map that cannot be loaded is reported before any window opens.
    let mut app = App::new();
    load(app.world_mut(), library, player_folder(), &launch)?;
    editor::load(app.world_mut(), &launch)?;

    window::open(&mut app)?;
    app.add_plugins((
        plugin,
        editor::plugin,
        tools::plugin,
        window::plugin,
        picture::display::plugin,
        audio::plugin,
        report::catch_panics,
    ));

    match app.run() {
        AppExit::Success => Ok(()),
        AppExit::Error(_) => Err(content::Error::new("the window closed with an error")),
    }
}

/// The game without its window, speakers, editor and tools. It needs the resources that [`load`] inserts.
pub fn plugin(app: &mut App) {
    // What the features share.
    app.add_plugins((
        schedule::plugin,
        states::plugin,
        timings::plugin,
        ui::plugin,
        notices::plugin,
        bindings::plugin,
        controls::plugin,
        menu::plugin,
        toasts::plugin,
        audio::sounds::plugin,
    ));
    // The features.
    app.add_plugins((
        loading::plugin,
        catalogue::plugin,
        racing::plugin,
        verdict::plugin,
        cutscene::plugin,
        picture::plugin,
        series::plugin,
        podium::plugin,
        together::plugin,
        screens::plugin,
        theatre::plugin,
        report::plugin,
    ));
}
