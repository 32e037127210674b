//! The results of a race or a turn together, the points of the series, and what comes next.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use super::{party::Party, players, rounds::NextRaceRequested, series::RoundResult};
use crate::{
    content::{map::MapId, medals::Measure},
    game::{
        audio::PlaySound,
        catalogue::MapCatalogue,
        menu::{AddMenu, Menu, area},
        racing::LeaveRequested,
        session::Session,
        states::Screen,
        ui::{AMBER, CYAN, GREEN, INK, MIST, SLATE, WHITE, to_egui},
    },
    scene::standings::ordinal,
};

/// For this long, a key that was meant for a car presses no button.
const INPUT_DELAY_SECONDS: f32 = 0.8;
const TABLE_TOP: f32 = 92.0;
const ROW_PITCH: f32 = 22.0;
const ROW_HEIGHT: f32 = 20.0;
const RESULTS_WIDTH: f32 = 350.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<OpenedAt>()
        .add_systems(OnEnter(Screen::Standings), open)
        .add_menu(
            Screen::Standings,
            (
                draw_headline,
                draw_results,
                draw_totals,
                draw_buttons.pipe(act),
            )
                .chain(),
        );
}

/// When the screen opened, in seconds of real time.
#[derive(Resource, Default)]
struct OpenedAt(f32);

fn open(
    mut opened_at: ResMut<OpenedAt>,
    time: Res<Time<Real>>,
    party: Res<Party>,
    mut sounds: MessageWriter<PlaySound>,
) {
    opened_at.0 = time.elapsed_secs();
    if party.is_series_over() {
        sounds.write(PlaySound::named("medal"));
    }
}

fn draw_headline(menu: Res<Menu>, party: Res<Party>, session: Res<Session>) {
    let series = &party.series;
    menu.centre_panel(600.0, &session.course().card.title);

    let headline = if !party.is_round_over() {
        format!("NEXT UP: {}", party.players[series.turns.len()].name)
    } else if party.is_series_over() && series.maps.len() > 1 {
        let everybody = 0..party.players.len();
        let most = everybody
            .clone()
            .map(|player| series.total_points(player))
            .max();
        let winners = everybody.filter(|&player| Some(series.total_points(player)) == most);
        let names: Vec<&str> = winners.map(|player| &*party.players[player].name).collect();
        victory(&names, " THE SERIES")
    } else {
        let winners = series
            .results
            .iter()
            .filter(|result| result.place == 1 && result.score_or_time.is_some());
        victory(&Vec::from_iter(winners.map(|result| &*result.name)), "")
    };
    menu.text_centred(46.0, 3.0, AMBER, &menu.truncate(&headline, 3.0, 570.0));
}

fn victory(winners: &[&str], prize: &str) -> String {
    match winners {
        [] => "NOBODY FINISHED".into(),
        [winner] => format!("{winner} WINS{prize}"),
        _ => format!("A TIE: {}", winners.join(", ")),
    }
}

fn draw_results(menu: Res<Menu>, party: Res<Party>, session: Res<Session>) {
    let series = &party.series;
    let has_totals = series.maps.len() > 1;
    let left = if has_totals { 40.0 } else { 145.0 };
    if has_totals {
        let heading = format!("RACE {} OF {}", series.round + 1, series.maps.len());
        menu.text_left(left, TABLE_TOP - 12.0, CYAN, &heading);
    }

    let measure = session.course().card.measure;
    let best = series
        .results
        .first()
        .and_then(|result| result.score_or_time);
    for (row, result) in series.results.iter().enumerate() {
        let rect = area(
            left,
            TABLE_TOP + ROW_PITCH * row as f32,
            RESULTS_WIDTH,
            ROW_HEIGHT,
        );
        let is_player = result.player.is_some();
        let colour = if is_player { WHITE } else { MIST };
        let text_top = rect.top() + 5.0;
        let write = |x: f32, align, colour, text: &str| {
            menu.text(pos2(left + x, text_top), align, 1.5, colour, text);
        };

        menu.fill(
            rect,
            if is_player {
                SLATE
            } else {
                SLATE.lerp_to_gamma(INK, 0.6)
            },
        );
        menu.fill(
            area(left + 42.0, rect.top(), 10.0, ROW_HEIGHT),
            to_egui(result.colour),
        );
        write(6.0, Align::Min, colour, &ordinal(result.place).to_string());
        write(
            60.0,
            Align::Min,
            colour,
            &menu.truncate(&result.name, 1.5, 120.0),
        );
        let result_right = if has_totals {
            295.0
        } else {
            RESULTS_WIDTH - 6.0
        };
        write(
            result_right,
            Align::Max,
            colour,
            &describe_result(result, measure, best),
        );
        if is_player && has_totals && party.is_round_over() {
            write(
                RESULTS_WIDTH - 6.0,
                Align::Max,
                GREEN,
                &format!("+{}", result.points),
            );
        }
    }
}

/// A time that is not the best is given as a gap to that.
fn describe_result(result: &RoundResult, measure: Measure, best: Option<u32>) -> String {
    match (result.score_or_time, best) {
        (Some(score_or_time), Some(best)) if measure == Measure::Time && score_or_time != best => {
            measure.show_difference(score_or_time, best).to_string()
        }
        (Some(score_or_time), _) => measure.show(score_or_time).to_string(),
        // The race ends with its last player, who may be ahead of some rivals.
        (None, _) if result.player.is_none() => "-".into(),
        (None, _) => "NO FINISH".into(),
    }
}

fn draw_totals(menu: Res<Menu>, party: Res<Party>, catalogue: Res<MapCatalogue>) {
    const LEFT: f32 = 410.0;
    const WIDTH: f32 = 190.0;

    let series = &party.series;
    if series.maps.len() < 2 {
        return;
    }
    menu.text_left(
        LEFT,
        TABLE_TOP - 12.0,
        CYAN,
        &menu.truncate(&series.title, 1.0, WIDTH),
    );
    for (row, player) in series.ranking(party.players.len()).into_iter().enumerate() {
        let seat = &party.players[player];
        let rect = area(LEFT, TABLE_TOP + ROW_PITCH * row as f32, WIDTH, ROW_HEIGHT);
        menu.fill(rect, SLATE);
        if let Some(livery) = players::livery_of(seat, &catalogue.liveries) {
            menu.fill(rect.with_max_x(LEFT + 10.0), to_egui(livery.colours[0]));
        }
        let text_top = rect.top() + 5.0;
        let points = series.total_points(player).to_string();
        let name = menu.truncate(&seat.name, 1.5, 120.0);
        menu.text(pos2(LEFT + 18.0, text_top), Align::Min, 1.5, WHITE, &name);
        menu.text(
            pos2(rect.right() - 6.0, text_top),
            Align::Max,
            1.5,
            AMBER,
            &points,
        );
    }
}

#[derive(Clone, Copy)]
enum Choice {
    NextRace,
    Watch,
    Leave,
}

fn draw_buttons(
    mut menu: ResMut<Menu>,
    party: Res<Party>,
    session: Res<Session>,
    catalogue: Res<MapCatalogue>,
    opened_at: Res<OpenedAt>,
    time: Res<Time<Real>>,
) -> Option<Choice> {
    const PITCH: f32 = 130.0;

    if time.elapsed_secs() < opened_at.0 + INPUT_DELAY_SECONDS {
        menu.ignore_input();
    }
    let series = &party.series;
    let mut buttons = Vec::new();
    if !party.is_round_over() {
        buttons.push(("DRIVE", Choice::NextRace));
    } else if !series.is_last_round() {
        buttons.push(("NEXT RACE", Choice::NextRace));
        let next_map = MapId::parse(&series.maps[series.round + 1]);
        if let Some(card) = next_map.and_then(|map| catalogue.card(&map)) {
            menu.text_centred(
                336.0,
                1.0,
                MIST,
                &format!("NEXT: {} ({})", card.title, card.id.mode.name()),
            );
        }
    } else if series.maps.len() == 1 {
        buttons.push(("AGAIN", Choice::NextRace));
    }
    buttons.push(("MENU", Choice::Leave));
    if session.is_replayable() {
        buttons.push(("WATCH", Choice::Watch));
    }

    let mut choice = menu.presses.back.then_some(Choice::Leave);
    let left = 320.0 - PITCH * buttons.len() as f32 / 2.0;
    for (column, (label, action)) in buttons.into_iter().enumerate() {
        let rect = area(left + 3.0 + PITCH * column as f32, 296.0, PITCH - 6.0, 26.0);
        if menu.button(rect, 1.5, label) {
            choice = Some(action);
        }
    }
    choice
}

fn act(
    In(choice): In<Option<Choice>>,
    mut session: ResMut<Session>,
    mut next_races: MessageWriter<NextRaceRequested>,
    mut leaves: MessageWriter<LeaveRequested>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    match choice {
        None => {}
        Some(Choice::NextRace) => _ = next_races.write(NextRaceRequested),
        Some(Choice::Leave) => _ = leaves.write(LeaveRequested),
        Some(Choice::Watch) => {
            if let Some(run) = session.result.clone().or(session.watching.clone()) {
                session.watch(run);
                next_screen.set(Screen::Theatre);
            }
        }
    }
}
