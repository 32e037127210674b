//! The rally championship: its table, and the way on to the next round.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use super::cards::{MapCards, rivals_name};
use crate::{
    content::map::MapId,
    game::{
        loading::{Purpose, RacePlan},
        menu::{AddMenu, Menu, area},
        placings::draw_face,
        profile::ProfileMut,
        states::Screen,
        ui::{AMBER, CYAN, MIST, SLATE, WHITE, cycle},
    },
    scene::standings::{count_of, ordinal},
    sim::{Rivals, classification::Competitor},
    store::career::Season,
};

/// The player's number among a season's cars.
const PLAYERS_CAR: usize = 0;
const LEVELS: [Rivals; 3] = [Rivals::Easy, Rivals::Medium, Rivals::Hard];

pub(super) fn plugin(app: &mut App) {
    app.add_menu(Screen::Championship, draw);
}

fn draw(mut menu: ResMut<Menu>, mut cards: MapCards, mut next_screen: ResMut<NextState<Screen>>) {
    let championship = cards.catalogue.campaign.championship.clone();
    let season = cards.profile.career.season.unwrap_or_default();
    let next_round = championship.rounds.get(season.rounds);

    menu.left_panel(392.0, "CHAMPIONSHIP");
    let status = if next_round.is_some() {
        format!(
            "ROUND {} OF {}",
            season.rounds + 1,
            championship.rounds.len()
        )
    } else if season.order()[0] == PLAYERS_CAR {
        "YOU ARE THE CHAMPION!".into()
    } else {
        "FINAL STANDINGS".into()
    };
    menu.text(pos2(16.0, 44.0), Align::Min, 1.5, CYAN, &status);
    if let Some(&place) = cards.profile.career.titles.get(&season.rivals) {
        menu.text_right(376.0, 47.0, MIST, &format!("YOUR BEST: {}", ordinal(place)));
    }

    draw_standings(&menu, &season, &cards);
    race_button(&mut menu, &mut cards, season, next_round);

    let options = area(16.0, 297.0, 360.0, 20.0);
    if season.rounds == 0 {
        let step = menu.choice(options, "RIVALS", &rivals_name(season.rivals));
        if step != 0 {
            start_season(&mut cards.profile, cycle(&LEVELS, season.rivals, step));
        }
    } else if next_round.is_some()
        && menu.confirm_button(
            options,
            "GIVE UP THIS SEASON",
            "PRESS AGAIN TO LOSE ITS POINTS",
        )
    {
        start_season(&mut cards.profile, season.rivals);
    }
    if menu.back_button(16.0) {
        next_screen.set(Screen::Modes);
    }

    let points = championship
        .points
        .map(|points| points.to_string())
        .join(" ");
    menu.text_right(376.0, 328.0, MIST, &format!("POINTS BY PLACE: {points}"));
    cards.details(&menu);
    menu.hints(16.0, Align::Min, "CHOOSE", None);
}

fn draw_standings(menu: &Menu, season: &Season, cards: &MapCards) {
    let catalogue = &cards.catalogue;
    for (row, car) in season.order().into_iter().enumerate() {
        let rival = car
            .checked_sub(1)
            .and_then(|number| catalogue.rivals.get(number));
        let worn = rival
            .map(|rival| &rival.livery)
            .or(cards.profile.settings.livery.as_ref());
        let livery = catalogue
            .liveries
            .iter()
            .find(|livery| Some(&livery.name) == worn);
        let rect = area(16.0, 64.0 + 24.0 * row as f32, 360.0, 21.0);
        let colour = if car == PLAYERS_CAR { AMBER } else { WHITE };

        menu.fill(rect, SLATE);
        menu.label(
            rect,
            Align::Min,
            colour,
            &ordinal(row as u32 + 1).to_string(),
        );
        if let Some(livery) = livery.or(catalogue.liveries.first()) {
            let face = area(50.0, rect.top(), 21.0, 21.0);
            draw_face(
                menu,
                catalogue,
                face,
                rival.map(|rival| &rival.face),
                livery.colours,
            );
        }
        menu.label(
            rect.with_min_x(74.0),
            Align::Min,
            colour,
            rival.map_or("YOU", |rival| &rival.name),
        );
        menu.label(
            rect,
            Align::Max,
            colour,
            &count_of(season.points[car], "POINT").to_string(),
        );
    }
}

/// The first round has the usual grid, and each later one follows the standings.
fn plan_of(season: &Season) -> RacePlan {
    let competitor = |car: usize| {
        car.checked_sub(1)
            .map_or(Competitor::Player(0), Competitor::Rival)
    };
    let order = season.order().into_iter().filter(|_| season.rounds > 0);
    RacePlan {
        rivals: season.rivals,
        grid: order.map(competitor).collect(),
        ..default()
    }
}

/// Races the next round, or starts a new season once the last has been raced.
fn race_button(menu: &mut Menu, cards: &mut MapCards, season: Season, next_round: Option<&MapId>) {
    let label = match next_round.and_then(|map| cards.catalogue.card(map)) {
        Some(card) => format!("RACE {}", card.title),
        None => "START A NEW SEASON".into(),
    };
    let is_pressed = menu.button(area(16.0, 264.0, 360.0, 28.0), 1.5, &label);

    if let Some(map) = next_round {
        cards.backdrop.preview(map);
        if is_pressed {
            cards
                .profile
                .change_season(|career| _ = career.season.get_or_insert(season));
            // Another game may have raced this round already.
            if cards.profile.career.season == Some(season) {
                cards.backdrop.open(map, Purpose::Race(plan_of(&season)));
            }
        }
    } else if is_pressed {
        start_season(&mut cards.profile, season.rivals);
    }
}

fn start_season(profile: &mut ProfileMut, rivals: Rivals) {
    profile.change_season(|career| {
        career.season = Some(Season {
            rivals,
            ..default()
        })
    });
}
