//! The garage: liveries, on a car that the camera circles.

use bevy_egui::egui::{Align, pos2};

use super::{Cursor, board::*, widgets::inks};
use crate::{
    content::map::Mode,
    game::{Game, Screen, loading::Purpose, orbit::Orbit},
};

const PAGE: usize = 12;

pub fn show(board: &mut Board, game: &mut Game, cursor: &mut Cursor) {
    let (liveries, points) = (game.shelf.liveries.clone(), game.player.career.points());
    let worn = liveries
        .iter()
        .position(|livery| Some(&livery.name) == game.player.settings.livery.as_ref())
        .unwrap_or(0);
    if cursor.is_new {
        (cursor.page, board.chosen) = (worn / PAGE, worn % PAGE);
    }
    let shown = liveries
        .get(cursor.page * PAGE + board.chosen)
        .filter(|_| board.chosen < PAGE)
        .or(liveries.get(worn));
    if board.is_live && shown.map(|livery| &livery.name) != game.loading.livery.as_ref() {
        game.loading.livery = shown.map(|livery| livery.name.clone());
        let map = game
            .shelf
            .of(Mode::Stunt)
            .first()
            .map_or(game.session.loaded.map.clone(), ToString::to_string);
        game.visit(map, Purpose::Backdrop);
    }
    let car = game.session.show.race.car(0).motion().pose.position;
    let orbit = Orbit {
        heading: 0.4 * game.time.elapsed_secs_f64(),
        pitch: 0.32,
        metres: 6.5,
        ..Orbit::of_car(Mode::Stunt)
    };
    game.session.show.camera =
        (game.session.course().card.id.mode == Mode::Stunt).then(|| orbit.camera(car));
    board.page(236.0, "GARAGE");
    board.write(
        pos2(220.0, 22.0),
        Align::Max,
        1.0,
        CYAN,
        &format!("YOU HAVE {points}"),
    );
    for (number, livery) in liveries
        .iter()
        .enumerate()
        .skip(cursor.page * PAGE)
        .take(PAGE)
    {
        let rect = area(16.0, 44.0 + 23.0 * (number % PAGE) as f32, 204.0, 20.0);
        let (is_chosen, is_pressed) = board.item(rect);
        let ((back, front), is_open) = (inks(is_chosen), livery.points <= points);
        board.fill(rect, back);
        for (colour, width) in [
            (INK, 28.0),
            (colour(livery.colours[0]), 26.0),
            (colour(livery.colours[1]), 8.0),
        ] {
            board.fill(
                area(34.0 - width / 2.0, rect.top() + 3.0, width, 14.0),
                colour,
            );
        }
        board.label(rect.with_min_x(50.0), Align::Min, front, &livery.name);
        let state = if number == worn {
            "IN USE".into()
        } else if is_open {
            String::new()
        } else {
            format!("{} POINTS", livery.points)
        };
        board.label(rect, Align::Max, if is_chosen { INK } else { MIST }, &state);
        if is_pressed && is_open {
            game.change_settings(|settings| settings.livery = Some(livery.name.clone()));
        }
    }
    if board.back(16.0) {
        (*game.screen, game.session.show.camera, game.loading.livery) = (Screen::Title, None, None);
        game.visit(game.session.loaded.map.clone(), Purpose::Backdrop);
    }
    if liveries.len() > PAGE && board.button(area(102.0, 322.0, 80.0, 18.0), 1.0, "MORE >") {
        cursor.page = (cursor.page + 1) % liveries.len().div_ceil(PAGE);
    }
    board.hints(16.0, Align::Min, "PAINT", "");
}
