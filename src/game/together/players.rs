//! The names and liveries that players take. No two of a party have the same livery.

use bevy_egui::egui::{Rect, vec2};

use crate::{
    content::livery::Livery,
    game::{menu::Menu, profile::ProfileMut, ui::to_egui},
    sim::Seat,
    store::settings::Settings,
};

/// A new player takes the name and the livery of the first who played last time and is not here yet.
pub(super) fn newcomer(present: &[Seat], settings: &Settings, liveries: &[Livery]) -> Seat {
    let is_absent = |seat: &Seat| present.iter().all(|other| other.name != seat.name);
    let unnamed = (present.len()..).map(Seat::unnamed);
    let mut candidates = settings.players.iter().cloned().chain(unnamed);
    let mut seat = candidates
        .find(is_absent)
        .expect("the unnamed seats never end");

    let is_free = |livery: &&Livery| !is_worn(livery, present);
    let usual = livery_of(&seat, liveries).filter(is_free);
    let livery = usual.or_else(|| liveries.iter().find(is_free));
    seat.livery = livery.map(|livery| livery.name.clone());
    seat
}

/// Gives a player the next livery that nobody wears, forwards (1) or backwards (-1).
pub(super) fn step_livery(players: &mut [Seat], player: usize, way: i32, liveries: &[Livery]) {
    let worn = players[player].livery.as_ref();
    let start = liveries
        .iter()
        .position(|livery| Some(&livery.name) == worn)
        .unwrap_or(0) as i32;
    let count = liveries.len() as i32;
    let mut in_order =
        (1..count).map(|steps| &liveries[(start + way * steps).rem_euclid(count) as usize]);
    if let Some(free) = in_order.find(|livery| !is_worn(livery, players)) {
        players[player].livery = Some(free.name.clone());
    }
}

fn is_worn(livery: &Livery, players: &[Seat]) -> bool {
    players
        .iter()
        .any(|seat| seat.livery.as_ref() == Some(&livery.name))
}

pub(super) fn livery_of<'a>(seat: &Seat, liveries: &'a [Livery]) -> Option<&'a Livery> {
    liveries
        .iter()
        .find(|livery| Some(&livery.name) == seat.livery.as_ref())
}

/// Keeps them in the settings for next time.
pub(super) fn remember(players: &[Seat], profile: &mut ProfileMut) {
    profile.change_settings(|settings| {
        let earlier = settings.players.iter().skip(players.len());
        settings.players = players.iter().chain(earlier).cloned().collect();
    });
}

/// The main colour, with a stripe of the trim along it.
pub(super) fn draw_swatch(menu: &Menu, rect: Rect, livery: &Livery) {
    let [main, trim] = livery.colours.map(to_egui);
    menu.fill(rect, main);
    menu.fill(rect.shrink2(vec2(0.0, 0.38 * rect.height())), trim);
}
