//! Taking seats at a split screen. Each player works their own card, with their own device.

mod cards;
mod lobby;

use bevy::prelude::*;

use self::lobby::Lobby;
use super::players;
use crate::game::{
    audio::PlaySound,
    bindings::Control,
    catalogue::MapCatalogue,
    controls::{Device, DevicePresses, MenuAction, Presses, Seating},
    menu::AddMenu,
    profile::{Profile, ProfileMut},
    schedule::FrameSet,
    series::{Party, Style},
    states::Screen,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Lobby>()
        .add_systems(OnEnter(Screen::Joining), reopen)
        .add_systems(OnEnter(Screen::Title), empty)
        .add_systems(
            Update,
            (drop_unplugged, take_presses, start_when_ready)
                .chain()
                .run_if(in_state(Screen::Joining))
                .in_set(FrameSet::Navigate),
        )
        .add_menu(Screen::Joining, cards::draw);
}

/// Those who come back from choosing a race still have their seats. The press that brought them must not unseat one.
fn reopen(mut lobby: ResMut<Lobby>, mut frame: ResMut<DevicePresses>) {
    lobby.unready_all();
    frame.presses.clear();
}

fn empty(mut lobby: ResMut<Lobby>) {
    *lobby = Lobby::default();
}

fn drop_unplugged(mut lobby: ResMut<Lobby>, pads: Query<(), With<Gamepad>>) {
    lobby.keep_devices(|device| !matches!(device, Device::Pad(pad) if !pads.contains(pad)));
}

fn take_presses(
    mut lobby: ResMut<Lobby>,
    frame: Res<DevicePresses>,
    presses: Res<Presses>,
    profile: Res<Profile>,
    catalogue: Res<MapCatalogue>,
    mut sounds: MessageWriter<PlaySound>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let has_escaped = presses.any == Some(Control::Key(KeyCode::Escape));
    let was_typing = lobby.is_typing();
    if was_typing {
        let is_keyboard = |device| matches!(device, Device::Keys(_));
        let has_accepted = (frame.presses.iter())
            .any(|press| is_keyboard(press.device) && press.action == MenuAction::Accept);
        lobby.type_in(&frame.typed, has_accepted || has_escaped);
    } else if has_escaped {
        next_screen.set(Screen::Together);
    }

    for press in &frame.presses {
        // While a name is typed, the whole keyboard is its typist's.
        if matches!(press.device, Device::Keys(_)) && (was_typing || lobby.is_typing()) {
            continue;
        }
        if lobby.cards.is_empty() && press.action == MenuAction::Back {
            next_screen.set(Screen::Together);
        }
        lobby.press(press.device, press.action, &profile.settings, &catalogue);
        sounds.write(PlaySound::named(match press.action {
            MenuAction::Step(_) => "menu",
            MenuAction::Accept => "menu_accept",
            MenuAction::Back => "menu_back",
        }));
    }
}

fn start_when_ready(
    mut commands: Commands,
    lobby: Res<Lobby>,
    mut presses: ResMut<Presses>,
    mut profile: ProfileMut,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    if lobby.is_ready() {
        players::remember(&lobby.seats, &mut profile);
        commands.insert_resource(Seating::chosen(lobby.cards.iter().map(|card| card.device)));
        commands.insert_resource(Party::new(lobby.seats.clone(), Style::SplitScreen));
        next_screen.set(Screen::Series);
        // The menu that opens in this frame must not see the press that opened it.
        presses.take();
    }
}
