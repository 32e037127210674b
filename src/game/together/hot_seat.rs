//! The list of those who will take turns at a hot seat.

use bevy::prelude::*;
use bevy_egui::egui::{Align, vec2};

use super::{
    name_editor::{self, NameEditor},
    players,
};
use crate::{
    game::{
        catalogue::MapCatalogue,
        controls::{Device, DevicePresses, MenuAction, Presses},
        menu::{AddMenu, Menu, area},
        profile::{Profile, ProfileMut},
        schedule::FrameSet,
        series::{Party, Style},
        states::Screen,
        ui::{CYAN, INK, WHITE},
    },
    sim::{MAX_SEATS, Seat},
};

const MIN_PLAYERS: usize = 2;
const ROW_PITCH: f32 = 27.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PlayerList>()
        .add_systems(OnEnter(Screen::HotSeat), fill_list)
        .add_systems(
            Update,
            edit_name
                .run_if(in_state(Screen::HotSeat))
                .in_set(FrameSet::Navigate),
        )
        .add_menu(Screen::HotSeat, (draw_players, draw_buttons).chain());
}

#[derive(Resource, Default)]
struct PlayerList {
    seats: Vec<Seat>,
    /// The player whose name is being entered.
    editing: Option<(usize, NameEditor)>,
}

fn fill_list(mut list: ResMut<PlayerList>, profile: Res<Profile>, catalogue: Res<MapCatalogue>) {
    while list.seats.len() < MIN_PLAYERS {
        let seat = players::newcomer(&list.seats, &profile.settings, &catalogue.liveries);
        list.seats.push(seat);
    }
}

/// While a name is entered, every press goes to it.
fn edit_name(
    mut list: ResMut<PlayerList>,
    frame: Res<DevicePresses>,
    mut presses: ResMut<Presses>,
) {
    let Some((player, mut editor)) = list.editing.take() else {
        return;
    };
    editor.type_in(&frame.typed);
    for press in &frame.presses {
        if let (Device::Pad(_), MenuAction::Step(step)) = (press.device, press.action) {
            editor.step(step);
        }
    }

    let presses = presses.take();
    if presses.accept || presses.back {
        editor.finish(&mut list.seats[player].name);
    } else {
        list.editing = Some((player, editor));
    }
}

fn draw_players(
    mut menu: ResMut<Menu>,
    mut list: ResMut<PlayerList>,
    catalogue: Res<MapCatalogue>,
) {
    menu.full_panel("HOT SEAT");
    menu.is_enabled &= list.editing.is_none();

    let mut removed = None;
    for player in 0..list.seats.len() {
        let y = 48.0 + ROW_PITCH * player as f32;
        let seat = list.seats[player].clone();
        let livery = players::livery_of(&seat, &catalogue.liveries);
        menu.label(
            area(90.0, y, 24.0, 23.0),
            Align::Min,
            WHITE,
            &(player + 1).to_string(),
        );
        if let Some(livery) = livery {
            players::draw_swatch(&menu, area(114.0, y, 40.0, 23.0), livery);
        }

        let name_field = area(160.0, y, 130.0, 23.0);
        if menu.button(name_field, 1.5, &seat.name) {
            list.editing = Some((player, NameEditor::new(&seat.name)));
        }
        if let Some((edited, editor)) = &list.editing
            && *edited == player
        {
            menu.fill(name_field, CYAN);
            let top = name_field.center_top() + vec2(0.0, 6.0);
            menu.text(top, Align::Center, 1.5, INK, &editor.shown());
        }

        let livery_name = livery.map_or("", |livery| &livery.name);
        if menu.button(
            area(296.0, y, 150.0, 23.0),
            1.0,
            &format!("{livery_name} >"),
        ) {
            players::step_livery(&mut list.seats, player, 1, &catalogue.liveries);
        }
        if list.seats.len() > MIN_PLAYERS && menu.button(area(452.0, y, 80.0, 23.0), 1.0, "REMOVE")
        {
            removed = Some(player);
        }
    }
    if let Some(player) = removed {
        list.seats.remove(player);
    }
}

fn draw_buttons(
    mut commands: Commands,
    mut menu: ResMut<Menu>,
    mut list: ResMut<PlayerList>,
    catalogue: Res<MapCatalogue>,
    mut profile: ProfileMut,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let count = list.seats.len();
    let below_list = 48.0 + ROW_PITCH * count as f32;
    if count < MAX_SEATS && menu.button(area(160.0, below_list, 130.0, 23.0), 1.0, "ADD A PLAYER") {
        let seat = players::newcomer(&list.seats, &profile.settings, &catalogue.liveries);
        list.seats.push(seat);
    }
    if menu.button(area(160.0, 280.0, 286.0, 28.0), 2.0, "START") {
        players::remember(&list.seats, &mut profile);
        commands.insert_resource(Party::new(list.seats.clone(), Style::HotSeat));
        next_screen.set(Screen::Series);
    }
    if menu.back_button(16.0) {
        next_screen.set(Screen::Together);
    }

    // Only now that no item is left to take the same press does the focus go to a new name. Each row before it has
    // three items.
    if list.seats.len() > count {
        menu.focus = 3 * count;
    }

    if list.editing.is_none() {
        menu.hints(16.0, Align::Min, "CHANGE", None);
    } else if menu.presses.is_on_pad {
        menu.text_left(16.0, 346.0, CYAN, name_editor::PAD_HINT);
    } else {
        menu.text_left(16.0, 346.0, CYAN, name_editor::KEYBOARD_HINT);
    }
}
