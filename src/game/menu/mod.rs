//! The egui menus, drawn over the running picture. Keys, pad and mouse each reach everything.

pub mod board;
mod cards;
mod championship;
mod coach;
mod controls;
mod cups;
mod garage;
mod lists;
mod pause;
mod replays;
mod results;
mod settings;
mod theatre;
mod title;
mod tracks;
pub mod widgets;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;

use self::board::Board;
use super::{
    Game, Layer, Screen,
    controls::Driving,
    editor::Desk,
    loading::Purpose,
    sounds::Sounds,
    theatre::Theatre,
    tools::{self, Tools},
};
use crate::{content::map::MapId, sound::Voice, store::settings::Action};

pub fn plugin(app: &mut App) {
    app.init_resource::<Cursor>()
        .add_systems(EguiPrimaryContextPass, show.in_set(Layer::Menus));
}

/// Where the player is in the menus.
#[derive(Resource, Default)]
pub(super) struct Cursor {
    screen: Option<Screen>,
    /// The screen has just opened, so it may choose its first item.
    is_new: bool,
    item: usize,
    /// The item that was last chosen on each screen that is come back to.
    remembered: Vec<(Screen, usize)>,
    /// The cup, tab or page.
    page: usize,
    /// The map that has been asked for as a backdrop.
    backdrop: Option<MapId>,
    /// The binding that waits for a control, and the seconds that it has left.
    listening: Option<(Action, usize, f32)>,
    replays: replays::Replays,
    /// The maps that come with the game.
    shipped: Vec<MapId>,
    coach: coach::Coach,
}

impl Cursor {
    /// Plays a map's own run behind the menu.
    fn preview(&mut self, game: &mut Game, map: &MapId) {
        if self.backdrop.as_ref() != Some(map) && game.loading.waiting.is_none() {
            game.visit(self.backdrop.insert(map.clone()), Purpose::Backdrop);
        }
    }

    fn open(&mut self, screen: Screen, game: &Game) {
        let last = self.screen.replace(screen);
        self.is_new = last != Some(screen);
        if self.is_new {
            self.remembered.retain(|(known, _)| Some(*known) != last);
            self.remembered.extend(
                last.filter(|last| matches!(last, Screen::Title | Screen::Modes))
                    .map(|last| (last, self.item)),
            );
            self.item = self
                .remembered
                .iter()
                .find(|(known, _)| *known == screen)
                .map_or(0, |(_, item)| *item);
            (self.page, self.listening, self.backdrop) =
                (0, None, MapId::parse(&game.session.loaded.map));
        }
    }
}

pub(super) fn show(
    mut game: Game,
    (cursor, mut stage, driving): (ResMut<Cursor>, ResMut<Theatre>, Res<Driving>),
    (mut desk, mut sounds, mut exit): (ResMut<Desk>, ResMut<Sounds>, MessageWriter<AppExit>),
    tools: Res<Tools>,
) {
    let (screen, cursor, course, context) = (
        *game.screen,
        cursor.into_inner(),
        game.session.course().clone(),
        game.interface.0.clone(),
    );
    cursor.open(screen, &game);
    game.shelf.wanted.clear();
    // egui may run this twice in a frame, and a press must act once.
    let (presses, waiting) = (game.presses.take(), game.loading.waiting);
    let presses = if waiting.is_some() {
        game.presses.take()
    } else {
        presses
    };
    let mut board = Board::new(
        &context,
        &course.font,
        presses,
        cursor.item,
        game.player.settings.interface as f32 / 100.0,
    );
    board.leave_room(if tools.is_open { tools::WIDTH } else { 0.0 });
    board.is_live = waiting.is_none();
    let (board, game) = (&mut board, &mut game);
    let mut quits = false;
    match screen {
        Screen::Race if tools.is_open => {}
        Screen::Race => cursor.coach.show(board, game, driving.is_rewinding),
        Screen::Editor => {}
        Screen::Title => quits = title::show(board, game, cursor),
        Screen::Credits => title::credits(board, game),
        Screen::Cups => cups::show(board, game, cursor),
        Screen::Modes => tracks::modes(board, game, cursor),
        Screen::Tracks(mode) => tracks::show(board, game, cursor, mode),
        Screen::Championship => championship::show(board, game, cursor),
        Screen::Garage => garage::show(board, game, cursor),
        Screen::Replays => replays::show(board, game, cursor),
        Screen::Workshop => lists::workshop(board, game, cursor, &mut desk),
        Screen::Settings => settings::show(board, game, cursor, &mut sounds),
        Screen::Controls => controls::show(board, game, cursor),
        Screen::Paused => quits = pause::show(board, game),
        Screen::Results => results::show(board, game),
        Screen::Theatre => theatre::show(board, game, &mut stage),
    }
    waiting
        .map(|since| since.elapsed().as_secs_f32())
        .filter(|&seconds| seconds > 0.15)
        .inspect(|&seconds| board.progress("LOADING", seconds));
    board.finish();
    let has_moved =
        std::mem::replace(&mut cursor.item, board.chosen) != board.chosen && !cursor.is_new;
    let sounds = [
        (board.was_pressed, "menu_accept"),
        (board.presses.back, "menu_back"),
        (has_moved, "menu"),
    ];
    game.session.cues.extend(
        sounds
            .into_iter()
            .find(|(is_so, _)| *is_so && screen != Screen::Editor)
            .map(|(_, name)| Voice::plain(name)),
    );
    exit.write_batch(quits.then_some(AppExit::Success));
}
