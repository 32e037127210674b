//! What to race together: one map, a cup, or a mix of the modes.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use super::cards::MapCards;
use crate::{
    content::map::MapId,
    game::{
        catalogue::MapCatalogue,
        menu::{AddMenu, ListRow, Menu, area},
        series::{NextRaceRequested, Party, SeriesRequested},
        states::Screen,
        ui::{MIST, WHITE, cycle},
    },
    render::Arrangement,
    sim::series::random_mix,
};

/// The lengths of the random mixes, in races.
const MIX_LENGTHS: [usize; 2] = [4, 8];
const ARRANGEMENTS: [Arrangement; 3] = [
    Arrangement::Auto,
    Arrangement::Stacked,
    Arrangement::SideBySide,
];

pub(super) fn plugin(app: &mut App) {
    app.add_menu(
        Screen::Series,
        (draw_offers.pipe(act), draw_options).chain(),
    );
}

#[derive(Clone)]
enum Offer {
    /// The series that was left before its end.
    Continue,
    OneMap,
    Mix(usize),
    Cup(String, Vec<MapId>),
}

fn draw_offers(mut menu: ResMut<Menu>, mut cards: MapCards, party: Res<Party>) -> Option<Offer> {
    let mut offers = vec![Offer::OneMap];
    if party.has_unfinished_series() {
        offers.insert(0, Offer::Continue);
    }
    offers.extend(MIX_LENGTHS.map(Offer::Mix));
    let cups = cards.catalogue.campaign.cups.iter();
    offers.extend(cups.map(|cup| Offer::Cup(cup.title.clone(), cup.maps.clone())));

    menu.left_panel(
        392.0,
        if party.takes_turns() {
            "HOT SEAT"
        } else {
            "SPLIT SCREEN"
        },
    );
    let pressed = menu.list(offers.len(), |index| row_of(&offers[index], &party));
    if let Some(index) = menu.focused_entry(offers.len())
        && let Offer::Cup(_, maps) = &offers[index]
    {
        cards.backdrop.preview(&maps[0]);
        draw_rounds(&menu, &cards, maps);
    }
    menu.hints(16.0, Align::Min, "RACE", None);
    pressed.map(|index| offers[index].clone())
}

fn row_of(offer: &Offer, party: &Party) -> ListRow {
    let row = |name: &str, kind: &str, races: usize| ListRow {
        name: name.into(),
        kind: kind.into(),
        value: if races > 1 {
            format!("{races} RACES")
        } else {
            String::new()
        },
    };
    match offer {
        Offer::Continue => row("CONTINUE", &party.series.title, party.series.maps.len()),
        Offer::OneMap => row("ONE MAP", "YOUR CHOICE", 1),
        Offer::Mix(races) => row("RANDOM MIX", "EVERY MODE", *races),
        Offer::Cup(title, maps) => row(title, "CUP", maps.len()),
    }
}

fn draw_rounds(menu: &Menu, cards: &MapCards, maps: &[MapId]) {
    menu.shade(
        area(404.0, 12.0, 224.0, 10.0 + 13.0 * maps.len() as f32),
        0.97,
    );
    for (round, card) in maps
        .iter()
        .filter_map(|map| cards.catalogue.card(map))
        .enumerate()
    {
        let y = 20.0 + 13.0 * round as f32;
        menu.text_left(412.0, y, WHITE, &menu.truncate(&card.title, 1.0, 156.0));
        menu.text(pos2(620.0, y), Align::Max, 1.0, MIST, card.id.mode.name());
    }
}

fn act(
    In(offer): In<Option<Offer>>,
    catalogue: Res<MapCatalogue>,
    time: Res<Time<Real>>,
    mut series: MessageWriter<SeriesRequested>,
    mut next_races: MessageWriter<NextRaceRequested>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    match offer {
        None => {}
        Some(Offer::Continue) => _ = next_races.write(NextRaceRequested),
        Some(Offer::OneMap) => next_screen.set(Screen::Modes),
        Some(Offer::Mix(races)) => {
            let seed = time.elapsed().as_nanos() as u64;
            series.write(SeriesRequested {
                title: "RANDOM MIX".into(),
                maps: random_mix(&catalogue.cards, races, seed),
            });
        }
        Some(Offer::Cup(title, maps)) => _ = series.write(SeriesRequested { title, maps }),
    }
}

fn draw_options(
    mut menu: ResMut<Menu>,
    mut cards: MapCards,
    party: Res<Party>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    if menu.back_button(16.0) {
        next_screen.set(if party.takes_turns() {
            Screen::HotSeat
        } else {
            Screen::Joining
        });
    }
    if party.takes_turns() {
        return;
    }
    cards.items_choice(&mut menu, area(404.0, 276.0, 220.0, 18.0));
    cards.rivals_choice(&mut menu, area(404.0, 299.0, 220.0, 18.0));

    if party.players.len() == 2 {
        let split = cards.profile.settings.split;
        let name = match split {
            Arrangement::Auto => "AUTO",
            Arrangement::SideBySide => "SIDE BY SIDE",
            Arrangement::Stacked => "STACKED",
        };
        let step = menu.choice(area(404.0, 322.0, 220.0, 18.0), "VIEWS", name);
        if step != 0 {
            let chosen = cycle(&ARRANGEMENTS, split, step);
            cards
                .profile
                .change_settings(|settings| settings.split = chosen);
        }
    }
}
