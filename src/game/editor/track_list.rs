//! The menu of tracks to edit.

use bevy::prelude::*;
use bevy_egui::egui::Align;

use super::state::EditorState;
use crate::{
    content::{
        Loader,
        map::{MapId, MapSummary, Mode},
    },
    game::{
        catalogue::MapCatalogue,
        menu::{AddMenu, Backdrop, ListRow, Menu},
        notices::Notices,
        profile::Profile,
        states::Screen,
    },
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ShippedMaps>()
        .add_systems(OnEnter(Screen::EditorTracks), find_shipped_maps)
        .add_menu(Screen::EditorTracks, draw.pipe(open_editor));
}

/// The maps that come with the game.
#[derive(Resource, Default)]
struct ShippedMaps(Vec<MapId>);

impl ShippedMaps {
    fn includes(&self, card: &MapSummary) -> bool {
        card.order.is_some() && self.0.contains(&card.id)
    }
}

enum Entry {
    NewTrack,
    Track(MapId),
}

fn find_shipped_maps(mut shipped: ResMut<ShippedMaps>, profile: Res<Profile>) {
    shipped.0 = MapId::all(&Loader::new(&profile.shipped_library()));
}

/// Returns the entry that was pressed.
fn draw(
    mut menu: ResMut<Menu>,
    catalogue: Res<MapCatalogue>,
    shipped: Res<ShippedMaps>,
    mut backdrop: Backdrop,
    mut next_screen: ResMut<NextState<Screen>>,
) -> Option<Entry> {
    let mut cards: Vec<&MapSummary> = catalogue
        .cards
        .iter()
        .filter(|card| card.id.mode == Mode::Stunt)
        .collect();
    // The player's own tracks come first.
    cards.sort_by_key(|card| (shipped.includes(card), card.order));
    // The first row is the new track, which has no card.
    let length = cards.len() + 1;
    let card_at = |index: usize| Some(cards[index.checked_sub(1)?]);

    menu.left_panel(392.0, "TRACK EDITOR");
    let pressed = menu.list(length, |index| match card_at(index) {
        None => ListRow {
            name: "+ NEW TRACK".into(),
            ..default()
        },
        Some(card) => {
            let kind = if shipped.includes(card) {
                "BUILT IN"
            } else {
                "YOURS"
            };
            ListRow {
                name: card.title.clone(),
                kind: kind.into(),
                ..default()
            }
        }
    });
    if let Some(card) = menu.focused_entry(length).and_then(card_at) {
        backdrop.preview(&card.id);
    }
    if menu.back_button(16.0) {
        next_screen.set(Screen::Title);
    }
    menu.hints(16.0, Align::Min, "EDIT", None);

    match card_at(pressed?) {
        Some(card) => Some(Entry::Track(card.id.clone())),
        None => Some(Entry::NewTrack),
    }
}

fn open_editor(
    In(entry): In<Option<Entry>>,
    mut commands: Commands,
    profile: Res<Profile>,
    mut notices: ResMut<Notices>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let opened = match entry {
        None => return,
        Some(Entry::NewTrack) => EditorState::open(&profile, None),
        Some(Entry::Track(id)) => EditorState::open(&profile, Some(&id.to_string())),
    };
    if let Some(editor) = notices.report(opened) {
        commands.insert_resource(editor);
        next_screen.set(Screen::Editor);
    }
}
