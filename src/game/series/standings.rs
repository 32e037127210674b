//! The results of a round or a turn, the points of the series, and what comes next.

use bevy::prelude::*;

use super::{party::Party, rounds::NextRaceRequested};
use crate::{
    content::map::MapId,
    game::{
        audio::PlaySound,
        catalogue::MapCatalogue,
        menu::{AddMenu, Menu, area},
        placings::{Row, describe_result},
        podium::Podium,
        racing::LeaveRequested,
        session::Session,
        states::Screen,
        ui::{AMBER, CYAN, GREEN, MIST},
    },
};

/// For this long, a key that was meant for a car presses no button.
const INPUT_DELAY_SECONDS: f32 = 0.8;
/// The points begin to count up after this long.
const COUNT_AFTER_SECONDS: f32 = 0.7;
const TABLE_TOP: f32 = 96.0;
const ROW_PITCH: f32 = 22.0;
const ROW_HEIGHT: f32 = 20.0;
const RESULTS_WIDTH: f32 = 320.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Standings), play_fanfare)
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

/// A longer series has its own, on the podium.
fn play_fanfare(party: Res<Party>, mut sounds: MessageWriter<PlaySound>) {
    if party.is_series_over() && party.series.maps.len() == 1 {
        sounds.write(PlaySound::named("medal"));
    }
}

fn draw_headline(menu: Res<Menu>, party: Res<Party>, session: Res<Session>) {
    menu.centre_panel(600.0, &session.course().card.title);

    let results = party.series.results.iter();
    let winners = results.filter(|placing| placing.place == 1 && placing.score_or_time.is_some());
    let headline = match Vec::from_iter(winners)[..] {
        _ if party.takes_turns() && !party.is_round_over() => {
            format!("NEXT UP: {}", party.players[party.turns.len()].name)
        }
        [] => "NOBODY FINISHED".into(),
        [winner] if winner.who.is_player() && party.players.len() == 1 => "YOU WIN".into(),
        [winner] => format!("{} WINS", winner.name),
        ref tied => format!(
            "A TIE: {}",
            Vec::from_iter(tied.iter().map(|placing| &*placing.name)).join(", ")
        ),
    };
    menu.text_centred(48.0, 3.0, AMBER, &menu.truncate(&headline, 3.0, 570.0));
}

fn draw_results(
    menu: Res<Menu>,
    party: Res<Party>,
    session: Res<Session>,
    catalogue: Res<MapCatalogue>,
) {
    let series = &party.series;
    let has_totals = series.maps.len() > 1;
    let left = if has_totals { 40.0 } else { 160.0 };
    if has_totals {
        let heading = format!("RACE {} OF {}", series.round + 1, series.maps.len());
        menu.text_left(left, TABLE_TOP - 12.0, CYAN, &heading);
    }

    let measure = session.course().card.measure;
    for (index, placing) in series.results.iter().enumerate() {
        let rect = area(
            left,
            TABLE_TOP + ROW_PITCH * index as f32,
            RESULTS_WIDTH,
            ROW_HEIGHT,
        );
        if let Some(row) = Row::draw(&menu, &catalogue, rect, index, placing.place, placing) {
            row.write_left(142.0, MIST, &menu.truncate(&placing.car_title, 1.0, 90.0));
            row.write_right(
                6.0,
                row.colour,
                &describe_result(placing, &series.results, measure),
            );
        }
    }
}

fn draw_totals(
    menu: Res<Menu>,
    party: Res<Party>,
    catalogue: Res<MapCatalogue>,
    mut sounds: MessageWriter<PlaySound>,
    mut last_counted: Local<u32>,
) {
    const LEFT: f32 = 380.0;
    const WIDTH: f32 = 220.0;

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

    // Places earn nothing until everybody has had a turn.
    let totals = if party.is_round_over() {
        series.standings()
    } else {
        series.earlier.clone()
    };
    let mut most_counted = 0;
    for (index, total) in totals.iter().enumerate() {
        let rect = area(
            LEFT,
            TABLE_TOP + ROW_PITCH * index as f32,
            WIDTH,
            ROW_HEIGHT,
        );
        let Some(row) = Row::draw(
            &menu,
            &catalogue,
            rect,
            index,
            index as u32 + 1,
            &total.latest,
        ) else {
            continue;
        };
        let gained = if party.is_round_over() {
            total.gained
        } else {
            0
        };
        let counted = menu.count_up(0, gained, COUNT_AFTER_SECONDS);
        most_counted = most_counted.max(counted);
        if gained > 0 {
            row.write_right(44.0, GREEN, &format!("+{gained}"));
        }
        row.write_right(
            6.0,
            row.colour,
            &(total.points - gained + counted).to_string(),
        );
    }
    if std::mem::replace(&mut *last_counted, most_counted) < most_counted {
        sounds.write(PlaySound::named("tally"));
    }
}

#[derive(Clone, Copy)]
enum Choice {
    NextRace,
    Podium,
    Watch,
    Leave,
}

fn draw_buttons(
    mut menu: ResMut<Menu>,
    party: Res<Party>,
    session: Res<Session>,
    catalogue: Res<MapCatalogue>,
) -> Option<Choice> {
    const PITCH: f32 = 130.0;

    if menu.seconds_open() < INPUT_DELAY_SECONDS {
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
    } else {
        buttons.push(("THE PODIUM", Choice::Podium));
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
    party: Res<Party>,
    mut podium: ResMut<Podium>,
    mut session: ResMut<Session>,
    mut next_races: MessageWriter<NextRaceRequested>,
    mut leaves: MessageWriter<LeaveRequested>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    match choice {
        None => {}
        Some(Choice::NextRace) => _ = next_races.write(NextRaceRequested),
        Some(Choice::Podium) => {
            *podium = Podium {
                title: party.series.title.clone(),
                standings: party.series.standings(),
                prize: party.prize.clone(),
            };
            next_screen.set(Screen::Podium);
        }
        Some(Choice::Leave) => _ = leaves.write(LeaveRequested),
        Some(Choice::Watch) => {
            if let Some(run) = session.result.clone().or(session.watching.clone()) {
                // The run would otherwise be its own ghost.
                session.next_ghost = None;
                session.watch(run);
                next_screen.set(Screen::Theatre);
            }
        }
    }
}
