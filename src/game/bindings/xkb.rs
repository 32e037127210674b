//! Asks the X server for the keyboard's layout. Under Wayland, Xwayland has the desktop's layout too.

use bevy::{prelude::*, window::WindowFocused};
use x11rb::{
    connection::RequestConnection,
    protocol::xkb::{ConnectionExt, GetMapRequest, ID, MapPart},
};
use xkeysym::Keysym;

use super::{
    layout::{KeyboardLayout, WRITING_KEYS},
    systems::BindingSystems,
    table::Bindings,
};
use crate::platform::tasks::Task;

/// An X keycode is Linux's scancode plus this.
const KEYCODE_OFFSET: u8 = 8;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, refresh.before(BindingSystems));
}

/// Asks at launch, and whenever the player comes back from another window, where the layout may have been changed.
fn refresh(
    mut focus_changes: MessageReader<WindowFocused>,
    mut bindings: ResMut<Bindings>,
    mut query: Local<Task<Result<KeyboardLayout>>>,
    mut has_asked: Local<bool>,
) {
    // With no X server to ask, the layout is still learnt from presses.
    if let Some(Ok(answer)) = query.poll() {
        bindings.layout = answer;
    }

    let has_come_back = focus_changes
        .read()
        .last()
        .is_some_and(|change| change.focused);
    if has_come_back || !*has_asked {
        *has_asked = true;
        *query = Task::spawn(query_layout);
    }
}

fn query_layout() -> Result<KeyboardLayout> {
    let (connection, _screen) = x11rb::connect(None)?;
    connection.xkb_use_extension(1, 0)?.reply()?;

    // XKB calls each of the layouts that a player can switch between a group.
    let keyboard = ID::USE_CORE_KBD.into();
    let group = u8::from(connection.xkb_get_state(keyboard)?.reply()?.group);
    let request = GetMapRequest {
        device_spec: keyboard,
        full: MapPart::KEY_SYMS,
        ..default()
    };
    let keymap = connection.send_trait_request_with_reply(request)?.reply()?;
    let keys = keymap.map.syms_rtrn.unwrap_or_default();

    let mut layout = KeyboardLayout::default();
    for key in WRITING_KEYS {
        let index = (key.scancode + KEYCODE_OFFSET).wrapping_sub(keymap.first_key_sym);
        let Some(symbols) = keys.get(usize::from(index)) else {
            continue;
        };
        // A key has a row of symbols for each group, and the first in a row is the one with no modifier. A key that
        // is the same in every group has only one row.
        let row_start = usize::from(group) * usize::from(symbols.width);
        let symbol = symbols.syms.get(row_start).or(symbols.syms.first());
        if let Some(letter) = symbol.and_then(|&symbol| letter_of(Keysym::new(symbol))) {
            layout.set(key.code, letter);
        }
    }
    Ok(layout)
}

/// A dead key is named for its accent.
fn letter_of(symbol: Keysym) -> Option<char> {
    match symbol {
        Keysym::dead_grave => Some('`'),
        Keysym::dead_acute => Some('´'),
        Keysym::dead_circumflex => Some('^'),
        Keysym::dead_tilde => Some('~'),
        Keysym::dead_diaeresis => Some('¨'),
        Keysym::dead_cedilla => Some('¸'),
        _ => symbol.key_char(),
    }
}
