//! Rebinding: two keys and two of a pad's controls for each action.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2};

use crate::{
    game::{
        bindings::{ACTIONS, Bindings, Control, is_pad_slot},
        menu::{AddMenu, CENTRE_X, Item, Menu, area},
        profile::ProfileMut,
        states::Screen,
        ui::{AMBER, CYAN, INK, MIST, RED, WHITE},
    },
    store::settings::Action,
};

/// How long a slot waits for its new control.
const LISTEN_SECONDS: f32 = 5.0;
const USUAL_NOTE: &str = "THE MENUS KEEP THEIR OWN KEYS, AND ESC OR START ALWAYS PAUSES.";

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Rebinding>()
        .add_systems(OnExit(Screen::Controls), stop_listening)
        .add_menu(Screen::Controls, (listen, draw).chain());
}

/// The slot that is waiting for its new control, if one is.
#[derive(Resource, Default)]
struct Rebinding(Option<Listener>);

#[derive(Clone, Copy)]
struct Listener {
    action: Action,
    slot: usize,
    seconds_left: f32,
}

impl Listener {
    fn prompt(self) -> String {
        let request = if is_pad_slot(self.slot) {
            "PRESS A BUTTON OR A PEDAL, OR PUSH A STICK"
        } else {
            "PRESS A KEY"
        };
        format!("{request}, OR WAIT {} S", self.seconds_left.ceil())
    }
}

fn stop_listening(mut rebinding: ResMut<Rebinding>) {
    rebinding.0 = None;
}

/// While a slot waits for its control, every press goes to it.
fn listen(
    mut menu: ResMut<Menu>,
    mut rebinding: ResMut<Rebinding>,
    mut profile: ProfileMut,
    time: Res<Time<Real>>,
) {
    let Some(mut listener) = rebinding.0.take() else {
        return;
    };
    listener.seconds_left -= time.delta_secs();
    let pressed = menu.presses.any;
    menu.ignore_input();

    match pressed {
        Some(Control::Key(KeyCode::Escape)) => {}
        Some(control) if control.is_pad() == is_pad_slot(listener.slot) => {
            profile.change_settings(|settings| {
                Bindings::bind(settings, listener.action, listener.slot, Some(control))
            });
        }
        _ if listener.seconds_left > 0.0 => rebinding.0 = Some(listener),
        _ => {}
    }
}

fn draw(
    mut menu: ResMut<Menu>,
    bindings: Res<Bindings>,
    mut rebinding: ResMut<Rebinding>,
    mut profile: ProfileMut,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    menu.centre_panel(520.0, "KEYS AND PAD");
    menu.text(pos2(279.0, 42.0), Align::Center, 1.0, AMBER, "KEYS");
    menu.text(pos2(471.0, 42.0), Align::Center, 1.0, AMBER, "PAD");
    draw_table(&mut menu, &bindings, &mut rebinding, &mut profile);

    if let Some(listener) = rebinding.0 {
        menu.text_centred(304.0, 1.0, CYAN, &listener.prompt());
    } else if let Some(conflict) = first_conflict(&bindings) {
        menu.text_centred(304.0, 1.0, RED, &conflict);
    } else {
        menu.text_centred(304.0, 1.0, MIST, USUAL_NOTE);
    }

    if menu.back_button(185.0) {
        next_screen.set(Screen::Settings);
    }
    if menu.confirm_button(
        area(435.0, 322.0, 130.0, 18.0),
        "RESET THEM ALL",
        "SURE? PRESS AGAIN",
    ) {
        profile.change_settings(|settings| settings.controls.clear());
    }
    menu.hints(CENTRE_X, Align::Center, "CHANGE", Some("CLEAR"));
}

/// It has a row for each action.
fn draw_table(
    menu: &mut Menu,
    bindings: &Bindings,
    rebinding: &mut Rebinding,
    profile: &mut ProfileMut,
) {
    for (row, (action, name, _)) in ACTIONS.into_iter().enumerate() {
        let y = 54.0 + 22.0 * row as f32;
        menu.label(area(75.0, y, 110.0, 19.0), Align::Min, WHITE, name);

        for (slot, control) in bindings.slots(action).into_iter().enumerate() {
            let rect = area(185.0 + 96.0 * slot as f32, y, 92.0, 19.0);
            let item = menu.item(rect);

            let is_listening = rebinding
                .0
                .is_some_and(|listener| listener.action == action && listener.slot == slot);
            let content = match control {
                _ if is_listening => SlotContent::Listening,
                None => SlotContent::Empty,
                Some(control) if bindings.conflict(action, control).is_some() => {
                    SlotContent::Conflict(control.label(&bindings.layout))
                }
                Some(control) => SlotContent::Bound(control.label(&bindings.layout)),
            };
            draw_slot(menu, rect, content, item);

            if item.is_pressed {
                rebinding.0 = Some(Listener {
                    action,
                    slot,
                    seconds_left: LISTEN_SECONDS,
                });
            } else if item.is_focused && menu.presses.secondary {
                profile.change_settings(|settings| Bindings::bind(settings, action, slot, None));
            }
        }
    }
}

enum SlotContent {
    Empty,
    Listening,
    /// A control's label.
    Bound(String),
    /// The label of a control that another action has too.
    Conflict(String),
}

fn draw_slot(menu: &Menu, rect: Rect, content: SlotContent, item: Item) {
    let mut background = item.background();
    let mut text_colour = item.text_colour();
    let text = match content {
        SlotContent::Empty => "-".into(),
        SlotContent::Listening => {
            background = CYAN;
            "PRESS...".into()
        }
        SlotContent::Bound(label) => label,
        SlotContent::Conflict(label) => {
            if !item.is_focused {
                background = RED;
                text_colour = INK;
            }
            format!("! {label}")
        }
    };
    menu.fill(rect, background);
    menu.label(rect, Align::Center, text_colour, &text);
}

/// A warning about the first control that has two jobs.
fn first_conflict(bindings: &Bindings) -> Option<String> {
    for (action, name, _) in ACTIONS {
        for control in bindings.slots(action).into_iter().flatten() {
            if let Some(other) = bindings.conflict(action, control) {
                let label = control.label(&bindings.layout);
                return Some(format!("! {label} DOES BOTH {name} AND {other}"));
            }
        }
    }
    None
}
