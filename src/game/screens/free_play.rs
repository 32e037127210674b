//! Free play: the modes, and then a card for each map of one.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2};

use super::cards::{MapCards, Offer, card_frame};
use crate::scene::standings::count_of;
use crate::{
    content::map::{MapId, Mode},
    game::{
        catalogue::MapCatalogue,
        menu::{AddMenu, Menu, area},
        session::Session,
        states::Screen,
    },
};

const CARD_COLUMNS: usize = 3;

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(ChosenMode(Mode::Stunt))
        .add_systems(OnEnter(Screen::Modes), restore_focus)
        .add_systems(OnEnter(Screen::Tracks), focus_current_map)
        .add_menu(Screen::Modes, draw_modes)
        .add_menu(Screen::Tracks, draw_tracks);
}

/// The mode whose maps [`Screen::Tracks`] lists.
#[derive(Resource)]
struct ChosenMode(Mode);

fn restore_focus(mut menu: ResMut<Menu>) {
    menu.restore_focus(Screen::Modes);
}

fn draw_modes(
    mut menu: ResMut<Menu>,
    mut cards: MapCards,
    mut chosen: ResMut<ChosenMode>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let is_together = cards.is_together();
    menu.full_panel(if is_together { "ONE MAP" } else { "FREE PLAY" });

    let mut left = 16.0;
    for mode in Mode::ALL {
        let maps = cards.catalogue.maps_of(mode);
        if maps.is_empty() {
            continue;
        }
        if mode_card(
            &mut menu,
            &mut cards,
            area(left, 52.0, 146.0, 250.0),
            mode,
            &maps,
        ) {
            chosen.0 = mode;
            next_screen.set(Screen::Tracks);
        }
        left += 154.0;
    }

    if menu.back_button(16.0) {
        next_screen.set(if is_together {
            Screen::Series
        } else {
            Screen::Title
        });
    }
    let has_championship = !cards.catalogue.campaign.championship.rounds.is_empty();
    if has_championship && !is_together && menu.footer_button(478.0, 146.0, "RALLY CHAMPIONSHIP") {
        next_screen.set(Screen::Championship);
    }
    menu.hints(16.0, Align::Min, "CHOOSE", None);
}

/// Returns whether it was pressed.
fn mode_card(
    menu: &mut Menu,
    cards: &mut MapCards,
    rect: Rect,
    mode: Mode,
    maps: &[MapId],
) -> bool {
    let item = card_frame(menu, rect);
    let colour = item.text_colour();
    let left = rect.left() + 8.0;
    cards.thumbnail(menu, rect.with_max_y(200.0), &maps[0]);
    menu.text(pos2(left, 210.0), Align::Min, 2.0, colour, mode.name());

    let about = match mode {
        Mode::Stunt => "Time attack through loops, jumps and wall rides.",
        Mode::Highway => "Beat the clock through traffic and forking roads.",
        Mode::City => "Taxi shifts in an open city, and kart races.",
        Mode::Rally => "Eight cars on gravel, mud, snow and ice.",
    };
    for (row, line) in menu.wrap(about, 1.0, 132.0).iter().enumerate() {
        menu.text_left(left, 234.0 + 11.0 * row as f32, colour, line);
    }

    let career = &cards.profile.career;
    let won = maps
        .iter()
        .filter(|map| career.medal(map).is_some())
        .count();
    menu.text_left(
        left,
        286.0,
        colour,
        &format!("{}, {won} WON", count_of(maps.len() as u32, "MAP")),
    );
    item.is_pressed
}

/// Starts on the map that is already playing, such as the one that has just been raced.
fn focus_current_map(
    mut menu: ResMut<Menu>,
    catalogue: Res<MapCatalogue>,
    chosen: Res<ChosenMode>,
    session: Res<Session>,
) {
    let current = MapId::parse(&session.loaded.map);
    let maps = catalogue.maps_of(chosen.0);
    if let Some(index) = maps.iter().position(|map| Some(map) == current.as_ref()) {
        menu.focus_entry(index);
    }
}

fn draw_tracks(
    mut menu: ResMut<Menu>,
    mut cards: MapCards,
    chosen: Res<ChosenMode>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let maps = cards.catalogue.maps_of(chosen.0);
    menu.left_panel(392.0, chosen.0.name());
    for (index, map) in maps[menu.page_range(maps.len())].iter().enumerate() {
        let x = 16.0 + 122.0 * (index % CARD_COLUMNS) as f32;
        let y = 44.0 + 69.0 * (index / CARD_COLUMNS) as f32;
        cards.card(&mut menu, area(x, y, 116.0, 63.0), map, Offer::FreePlay);
    }

    if menu.back_button(16.0) {
        next_screen.set(Screen::Modes);
    }
    menu.page_button(102.0, maps.len());
    let mut all_cards = cards.catalogue.cards.iter();
    let is_hot_seat = cards
        .party
        .as_ref()
        .is_some_and(|party| party.takes_turns());
    if !is_hot_seat && all_cards.any(|card| card.id.mode == chosen.0 && card.has_rivals) {
        cards.rivals_choice(&mut menu, area(196.0, 322.0, 180.0, 18.0));
    }
    if is_hot_seat || !cards.is_together() {
        cards.car_choice(&mut menu, area(404.0, 322.0, 224.0, 18.0));
    }
    if chosen.0 == Mode::City && !is_hot_seat {
        cards.items_choice(&mut menu, area(404.0, 299.0, 224.0, 18.0));
    }
    cards.details(&menu);
    menu.hints(16.0, Align::Min, "RACE", Some("WATCH"));
}
