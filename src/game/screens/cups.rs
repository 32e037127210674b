//! The campaign: its cups down the left, and the maps of one beside them. The menu's page is that cup.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2};

use super::cards::{MapCards, Offer};
use crate::{
    content::campaign::Cup,
    game::{
        catalogue::MapCatalogue,
        menu::{AddMenu, Item, Menu, area},
        profile::Profile,
        states::Screen,
        ui::{AMBER, CYAN, MIST},
    },
    store::career::Career,
};

const CARD_COLUMNS: usize = 2;
/// A cup's tab has a second line, for its medals, only if it is taller than this.
const ONE_LINE_HEIGHT: f32 = 27.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Cups), focus_next_map)
        .add_menu(Screen::Cups, draw);
}

fn focus_next_map(mut menu: ResMut<Menu>, catalogue: Res<MapCatalogue>, profile: Res<Profile>) {
    if let Some(place) = catalogue.next_in_campaign(&profile.career, None) {
        menu.page = place.cup;
        // The cups are the first items, and the cards follow.
        menu.focus = catalogue.campaign.cups.len() + place.index;
    }
}

fn draw(mut menu: ResMut<Menu>, mut cards: MapCards, mut next_screen: ResMut<NextState<Screen>>) {
    let cups = cards.catalogue.campaign.cups.clone();
    let points = cards.profile.career.points();

    menu.left_panel(392.0, "CAMPAIGN");
    menu.text_right(376.0, 14.0, CYAN, &format!("{points} MEDAL POINTS"));
    menu.text_right(376.0, 26.0, MIST, "BRONZE 1, SILVER 2, GOLD 3");
    step_left_to_own_cup(&mut menu, &cups);
    cup_tabs(&mut menu, &cups, &cards.profile.career);

    if let Some(cup) = cups.get(menu.page) {
        let offer = Offer::Cup {
            is_locked: cup.points > points,
        };
        for (index, map) in cup.maps.iter().enumerate() {
            let x = 140.0 + 121.0 * (index % CARD_COLUMNS) as f32;
            let y = 44.0 + 91.0 * (index / CARD_COLUMNS) as f32;
            cards.card(&mut menu, area(x, y, 115.0, 85.0), map, offer);
        }
    }

    if menu.back_button(16.0) {
        next_screen.set(Screen::Title);
    }
    cards.rivals_choice(&mut menu, area(196.0, 322.0, 180.0, 18.0));
    cards.details(&menu);
    menu.hints(16.0, Align::Min, "RACE", Some("WATCH"));
}

/// From a card in the first column, left leads to that card's cup and not to the nearest.
fn step_left_to_own_cup(menu: &mut Menu, cups: &[Cup]) {
    if menu.presses.step.x < 0
        && let Some(cup) = cups.get(menu.page)
        && let Some(card) = menu.focus.checked_sub(cups.len())
        && card < cup.maps.len()
        && card.is_multiple_of(CARD_COLUMNS)
    {
        menu.focus = menu.page;
        menu.presses.step.x = 0;
    }
}

fn cup_tabs(menu: &mut Menu, cups: &[Cup], career: &Career) {
    let spacing = (272.0 / cups.len().max(1) as f32).min(39.0);
    for (index, cup) in cups.iter().enumerate() {
        let rect = area(16.0, 44.0 + spacing * index as f32, 112.0, spacing - 3.0);
        let item = menu.item(rect);
        if item.is_focused {
            menu.page = index;
        }

        draw_cup(menu, rect, item, cup, career);
        if menu.page == index {
            menu.fill(area(129.0, rect.top(), 3.0, rect.height()), AMBER);
        }

        // Pressing a cup moves to its first card, which must not take the same press.
        if item.is_pressed {
            menu.focus = cups.len();
            menu.presses.accept = false;
        }
    }
}

fn draw_cup(menu: &Menu, rect: Rect, item: Item, cup: &Cup, career: &Career) {
    menu.fill(rect, item.background());
    let first_line = rect.with_max_y(rect.top() + rect.height().min(18.0));
    menu.label(first_line, Align::Min, item.text_colour(), &cup.title);
    if rect.height() <= ONE_LINE_HEIGHT {
        return;
    }

    let second_line = rect.with_min_y(rect.top() + 15.0);
    if cup.points > career.points() {
        menu.label(
            second_line,
            Align::Min,
            item.dim_colour(),
            &format!("NEEDS {} POINTS", cup.points),
        );
        return;
    }
    for (index, map) in cup.maps.iter().enumerate() {
        let centre = pos2(28.0 + 17.0 * index as f32, second_line.center().y);
        menu.medal(centre, 7.0, career.medal(map));
    }
}
