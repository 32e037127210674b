//! The rally championship: its table, and the way on to the next round.

use bevy_egui::egui::{Align, Rect, pos2};

use super::{Cursor, board::*, cards, widgets::cycle};
use crate::{
    content::livery::{Livery, field},
    game::{Game, Screen},
    sim::Rivals,
    store::career::Season,
};

/// A car's place, its colours and its name, and its points. The player's is number 0.
fn standing(
    board: &Board,
    rect: Rect,
    place: usize,
    (car, livery): (usize, &Livery),
    points: &str,
) {
    let ink = if car == 0 { AMBER } else { WHITE };
    board.fill(rect, SLATE);
    board.label(rect, Align::Min, ink, &(place + 1).to_string());
    for (part, width) in [(0, 26.0), (1, 8.0)] {
        board.fill(
            area(
                rect.left() + 36.0 - width / 2.0,
                rect.top() + 4.0,
                width,
                rect.height() - 8.0,
            ),
            colour(livery.colours[part]),
        );
    }
    board.label(
        rect.with_min_x(rect.left() + 56.0),
        Align::Min,
        ink,
        if car == 0 { "YOU" } else { &livery.name },
    );
    board.label(rect, Align::Max, ink, points);
}

pub fn show(board: &mut Board, game: &mut Game, cursor: &mut Cursor) {
    let (rounds, liveries) = (
        game.shelf.campaign.championship.rounds.clone(),
        field(
            game.shelf.liveries.clone(),
            game.player.settings.livery.as_ref(),
        ),
    );
    let season = game.player.career.season.unwrap_or_default();
    board.page(392.0, "CHAMPIONSHIP");
    let status = match (rounds.get(season.rounds), season.order()[0]) {
        (Some(_), _) => format!("ROUND {} OF {}", season.rounds + 1, rounds.len()),
        (None, 0) => "YOU ARE THE CHAMPION!".into(),
        (None, _) => "FINAL STANDINGS".into(),
    };
    board.write(pos2(16.0, 44.0), Align::Min, 1.5, CYAN, &status);
    let title = game
        .player
        .career
        .titles
        .get(&season.rivals)
        .map(|place| format!("BEST: PLACE {place}"));
    board.write(
        pos2(376.0, 47.0),
        Align::Max,
        1.0,
        MIST,
        &title.unwrap_or_default(),
    );
    for (place, car) in season
        .order()
        .into_iter()
        .enumerate()
        .filter(|(_, car)| *car < liveries.len())
    {
        standing(
            board,
            area(16.0, 64.0 + 24.0 * place as f32, 360.0, 21.0),
            place,
            (car, &liveries[car]),
            &format!("{} POINTS", season.points[car]),
        );
    }
    let (next, fresh) = (rounds.get(season.rounds), |rivals| {
        Some(Season {
            rivals,
            ..Season::default()
        })
    });
    next.inspect(|map| cursor.preview(game, map));
    let label = next
        .and_then(|map| game.shelf.card(map))
        .map_or("START A NEW SEASON".into(), |card| {
            format!("RACE {}", card.title)
        });
    match (
        board.button(area(16.0, 264.0, 360.0, 28.0), 1.5, &label),
        next,
    ) {
        (true, Some(map)) => {
            game.change_season(|career| _ = career.season.get_or_insert(season));
            // Another game may have raced this round already.
            if game.player.career.season == Some(season) {
                game.race(map, season.rivals);
            }
        }
        (true, None) => game.change_season(|career| career.season = fresh(season.rivals)),
        (false, _) => {}
    }
    let rect = area(16.0, 297.0, 360.0, 20.0);
    if season.rounds == 0 {
        let step = board.choice(rect, "RIVALS", &cards::level_name(season.rivals));
        if step != 0 {
            game.change_season(|career| {
                career.season = fresh(cycle(
                    &[Rivals::Easy, Rivals::Medium, Rivals::Hard],
                    season.rivals,
                    step,
                ))
            });
        }
    } else if next.is_some()
        && board.sure(
            rect,
            &mut cursor.page,
            ["GIVE UP THIS SEASON", "PRESS AGAIN TO LOSE ITS POINTS"],
        )
    {
        game.change_season(|career| career.season = fresh(season.rivals));
    }
    if board.back(16.0) {
        *game.screen = Screen::Modes;
    }
    let points = game
        .shelf
        .campaign
        .championship
        .points
        .map(|points| points.to_string())
        .join(" ");
    board.write(
        pos2(376.0, 328.0),
        Align::Max,
        1.0,
        MIST,
        &format!("POINTS BY PLACE: {points}"),
    );
    cards::details(board, game, cursor);
    board.hints(16.0, Align::Min, "CHOOSE", "");
}
