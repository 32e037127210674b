//! The egui menus, drawn over the running picture. Keys, pad and mouse each reach everything.

mod board;
mod gallery;
mod pause;
mod results;
mod settings;
mod title;
mod tracks;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};

use self::{
    board::Board,
    gallery::{Entry, Gallery},
};
use super::{
    Folders, Preferences, Screen,
    controls::Presses,
    notices::Notices,
    racing::{Verdict, Visit, is_title_road},
    session::Session,
};
use crate::sound::Voice;

pub fn plugin(app: &mut App) {
    app.add_plugins(gallery::plugin).add_systems(EguiPrimaryContextPass, show);
}

/// All that a menu may read and change.
#[derive(SystemParam)]
struct Game<'w> {
    screen: ResMut<'w, Screen>,
    session: ResMut<'w, Session>,
    gallery: Res<'w, Gallery>,
    verdict: Res<'w, Verdict>,
    preferences: ResMut<'w, Preferences>,
    folders: Res<'w, Folders>,
    notices: ResMut<'w, Notices>,
    visits: MessageWriter<'w, Visit>,
    exit: MessageWriter<'w, AppExit>,
}

impl Game<'_> {
    fn restart(&mut self) {
        self.session.restart();
        *self.screen = Screen::Race;
    }

    /// The maps of the mode that is running.
    fn list(&self) -> &[Entry] {
        self.gallery.of(self.session.course().card.id.mode)
    }

    /// The place in that list of the map that is running.
    fn place_in_list(&self) -> Option<usize> {
        self.list().iter().position(|entry| entry.card.id.to_string() == self.session.map)
    }

    fn visit(&mut self, place: usize, screen: Screen) {
        match self.list().get(place) {
            Some(entry) => drop(self.visits.write(Visit { map: entry.card.id.clone(), screen })),
            None => self.go_to_title(),
        }
    }

    fn leave_race(&mut self) {
        self.visit(self.place_in_list().unwrap_or(0), Screen::Tracks);
    }

    fn go_to_title(&mut self) {
        let cards = || self.gallery.entries.iter().map(|entry| &entry.card);
        if let Some(card) = cards().find(|card| is_title_road(card)).or(cards().next()) {
            self.visits.write(Visit { map: card.id.clone(), screen: Screen::Title });
        }
    }
}

/// Which screen was last shown, and the item chosen on it.
#[derive(Default)]
struct Cursor {
    screen: Option<Screen>,
    item: usize,
}

fn show(mut contexts: EguiContexts, mut game: Game, mut presses: ResMut<Presses>, mut cursor: Local<Cursor>) -> Result {
    let screen = *game.screen;
    // egui may run this twice in a frame, and a press must act once.
    let presses = std::mem::take(&mut *presses);
    if cursor.screen.replace(screen) != Some(screen) {
        cursor.item = if screen == Screen::Tracks { game.place_in_list().unwrap_or(0) } else { 0 };
    }
    let course = game.session.course().clone();
    let mut board = Board::new(contexts.ctx_mut()?, &course.font, presses, cursor.item);
    match screen {
        Screen::Race => pause::hint(&board, &game),
        Screen::Title => title::show(&mut board, &mut game),
        Screen::Tracks => tracks::show(&mut board, &mut game),
        Screen::Paused => pause::show(&mut board, &mut game),
        Screen::Results => results::show(&mut board, &mut game),
        Screen::Settings { from_race } => settings::show(&mut board, &mut game, from_race),
    }
    if std::mem::replace(&mut cursor.item, board.chosen) != board.chosen {
        game.session.cues.push(Voice::plain("menu"));
    }
    Ok(())
}
