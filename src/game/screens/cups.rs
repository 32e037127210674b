//! The campaign: its cups down the left, and the maps of one beside them. The menu's page is that cup.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2, vec2};

use super::cards::{MapCards, Offer};
use crate::{
    content::{Colour, campaign::Cup, rivals::RIVAL_COUNT},
    game::{
        catalogue::MapCatalogue,
        menu::{AddMenu, Item, Menu, area},
        placings::{draw_face, draw_trophy},
        profile::Profile,
        series::{NextRaceRequested, Party, SeriesRequested, Style},
        states::Screen,
        ui::{AMBER, CYAN, MIST, WHITE},
    },
    scene::standings::{count_of, ordinal},
    sim::{Seat, series::PODIUM_PLACES},
    store::career::Career,
};

const CARD_COLUMNS: usize = 2;
/// A cup's tab has a second line, for its medals, only if it is taller than this.
const ONE_LINE_HEIGHT: f32 = 21.0;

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

fn draw(
    mut commands: Commands,
    mut menu: ResMut<Menu>,
    mut cards: MapCards,
    mut next_races: MessageWriter<NextRaceRequested>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let cups = cards.catalogue.campaign.cups.clone();
    let points = cards.profile.career.points();

    menu.left_panel(392.0, "CAMPAIGN");
    menu.text_right(
        376.0,
        14.0,
        CYAN,
        &count_of(points, "MEDAL POINT").to_string(),
    );
    menu.text_right(376.0, 26.0, MIST, "A MEDAL IS WORTH 1 TO 4");
    step_left_to_own_cup(&mut menu, &cups);
    cup_tabs(&mut menu, &cards.catalogue, &cards.profile.career);

    if let Some(cup) = cups.get(menu.page) {
        if menu.focus == menu.page
            && let Some(first) = cup.maps.first()
        {
            cards.backdrop.preview(first);
        }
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
    if let Some(cup) = cups.get(menu.page) {
        draw_event(&menu, cup, &cards);
        if cup.points <= points {
            event_button(&mut commands, &mut menu, cup, &mut cards, &mut next_races);
        }
    }
    cards.car_choice(&mut menu, area(404.0, 140.0, 224.0, 18.0));
    cards.details(&menu);
    menu.hints(16.0, Align::Min, "RACE", Some("WATCH"));
}

/// The cup as one event: its trophy, its prize, and each of the rivals in turn.
fn draw_event(menu: &Menu, cup: &Cup, cards: &MapCards) {
    const TOP: f32 = 236.0;
    const RIVAL_SECONDS: f32 = 3.5;

    let catalogue = &cards.catalogue;
    let career = &cards.profile.career;
    menu.shade(area(404.0, TOP, 224.0, 112.0), 0.97);
    let place = career.place_in(cup);
    draw_trophy(menu, catalogue, pos2(426.0, TOP + 22.0), 2.0, place);
    let best = place.map_or("NOT YET RACED".into(), |place| {
        format!("YOUR BEST: {}", ordinal(place))
    });
    menu.text_left(448.0, TOP + 11.0, WHITE, &best);
    if let Some(car) = &cup.prize
        && let Some(title) = catalogue.car_title(car)
    {
        let is_won = career.lock_on(car, &catalogue.campaign).is_none();
        let text = if is_won {
            format!("WON: THE {title}")
        } else {
            format!("TOP THREE WIN THE {title}")
        };
        menu.text_left(448.0, TOP + 24.0, AMBER, &menu.truncate(&text, 1.0, 176.0));
    }

    let turn = (menu.seconds_open() / RIVAL_SECONDS) as usize;
    if let Some(rival) = catalogue
        .rivals
        .iter()
        .rev()
        .cycle()
        .nth(turn % RIVAL_COUNT)
    {
        let livery = catalogue
            .liveries
            .iter()
            .find(|livery| livery.name == rival.livery);
        let colours = livery.map_or([Colour::WHITE; 2], |livery| livery.colours);
        draw_face(
            menu,
            catalogue,
            area(409.0, TOP + 44.0, 34.0, 34.0),
            Some(&rival.face),
            colours,
        );
        menu.text_left(
            448.0,
            TOP + 46.0,
            CYAN,
            &menu.truncate(&rival.name, 1.0, 176.0),
        );
        for (row, line) in menu
            .wrap(&rival.about, 1.0, 176.0)
            .iter()
            .take(2)
            .enumerate()
        {
            menu.text_left(448.0, TOP + 58.0 + 10.0 * row as f32, MIST, line);
        }
    }
}

/// Starts the cup, or goes on with it if it was left half way.
fn event_button(
    commands: &mut Commands,
    menu: &mut Menu,
    cup: &Cup,
    cards: &mut MapCards,
    next_races: &mut MessageWriter<NextRaceRequested>,
) {
    let rect = area(408.0, 320.0, 216.0, 24.0);
    let under_way = (cards.party.as_ref())
        .filter(|party| party.has_unfinished_series() && party.series.title == cup.title);
    if let Some(party) = under_way {
        if menu.button(
            rect,
            1.5,
            &format!(
                "ON TO RACE {} OF {}",
                party.next_round(),
                party.series.maps.len()
            ),
        ) {
            next_races.write(NextRaceRequested);
        }
    } else if menu.button(rect, 1.5, "RACE THE WHOLE CUP") {
        commands.insert_resource(Party::new(vec![Seat::unnamed(0)], Style::Solo));
        cards.series_requests.write(SeriesRequested {
            title: cup.title.clone(),
            maps: cup.maps.clone(),
        });
    }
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

fn cup_tabs(menu: &mut Menu, catalogue: &MapCatalogue, career: &Career) {
    let cups = &catalogue.campaign.cups;
    let spacing = (272.0 / cups.len().max(1) as f32).min(39.0);
    for (index, cup) in cups.iter().enumerate() {
        let rect = area(16.0, 44.0 + spacing * index as f32, 112.0, spacing - 2.0);
        let item = menu.item(rect);
        if item.is_focused {
            menu.page = index;
        }

        draw_cup(menu, rect, item, cup, career);
        if let place @ Some(..=PODIUM_PLACES) = career.place_in(cup) {
            draw_trophy(
                menu,
                catalogue,
                rect.right_top() + vec2(-9.0, 8.0),
                1.0,
                place,
            );
        }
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
    if rect.height() <= ONE_LINE_HEIGHT {
        menu.label(rect, Align::Min, item.text_colour(), &cup.title);
        return;
    }

    let (first_line, second_line) = rect
        .shrink2(vec2(0.0, 1.0))
        .split_top_bottom_at_fraction(0.5);
    menu.label(first_line, Align::Min, item.text_colour(), &cup.title);
    if cup.points > career.points() {
        menu.label(
            second_line,
            Align::Min,
            item.dim_colour(),
            &format!("NEEDS {}", count_of(cup.points, "POINT")),
        );
        return;
    }
    let radius = (second_line.height() / 2.0).min(7.0);
    for (index, map) in cup.maps.iter().enumerate() {
        let centre = pos2(26.0 + 17.0 * index as f32, second_line.center().y);
        menu.medal(centre, radius, career.medal(map));
    }
}
