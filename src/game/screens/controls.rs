//! Rebinding: two keys and two of a pad's controls for each action, and on a second page a key for each half of a
//! shared keyboard.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2};

use crate::{
    game::{
        bindings::{ACTIONS, Bindings, Control, HALF_ACTIONS, Half, is_pad_slot},
        menu::{AddMenu, CENTRE_X, Item, Menu, area},
        profile::ProfileMut,
        states::Screen,
        ui::{AMBER, CYAN, INK, MIST, RED, WHITE},
    },
    store::settings::{Action, Settings},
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

/// A place for one control of an action.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Usual(Action, usize),
    Half(Action, Half),
}

impl Slot {
    fn is_for_pad(self) -> bool {
        matches!(self, Self::Usual(_, slot) if is_pad_slot(slot))
    }

    fn control(self, bindings: &Bindings) -> Option<Control> {
        match self {
            Self::Usual(action, slot) => bindings.slots(action)[slot],
            Self::Half(action, half) => bindings.key_on(half, action),
        }
    }

    /// The name of another action that has the same control.
    fn conflict(self, bindings: &Bindings) -> Option<&'static str> {
        match self {
            Self::Usual(action, _) => bindings.conflict(action, self.control(bindings)?),
            Self::Half(action, half) => bindings.half_conflict(half, action),
        }
    }

    fn bind(self, settings: &mut Settings, control: Option<Control>) {
        match self {
            Self::Usual(action, slot) => Bindings::bind(settings, action, slot, control),
            Self::Half(action, half) => Bindings::bind_half(settings, action, half, control),
        }
    }
}

/// An action's name, and its slots.
struct Row {
    name: &'static str,
    slots: Vec<Slot>,
}

fn usual_rows() -> Vec<Row> {
    let row_of = |(action, name, defaults): (Action, _, [&str; _])| Row {
        name,
        slots: (0..defaults.len())
            .map(|slot| Slot::Usual(action, slot))
            .collect(),
    };
    ACTIONS.map(row_of).into()
}

fn half_rows() -> Vec<Row> {
    let row_of = |(action, _)| {
        let (_, name, _) = ACTIONS[action as usize];
        Row {
            name,
            slots: Half::BOTH.map(|half| Slot::Half(action, half)).into(),
        }
    };
    HALF_ACTIONS.map(row_of).into()
}

#[derive(Clone, Copy)]
struct Listener {
    slot: Slot,
    seconds_left: f32,
}

impl Listener {
    fn prompt(self) -> String {
        let request = if self.slot.is_for_pad() {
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
        Some(control) if control.is_pad() == listener.slot.is_for_pad() => {
            profile.change_settings(|settings| listener.slot.bind(settings, Some(control)));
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
    let is_usual_page = menu.page == 0;
    let (title, columns, rows) = if is_usual_page {
        ("KEYS AND PAD", ["KEYS", "PAD"], usual_rows())
    } else {
        (
            "TWO AT ONE KEYBOARD",
            Half::BOTH.map(Half::name),
            half_rows(),
        )
    };
    menu.centre_panel(520.0, title);
    menu.text(pos2(279.0, 42.0), Align::Center, 1.0, AMBER, columns[0]);
    menu.text(pos2(471.0, 42.0), Align::Center, 1.0, AMBER, columns[1]);
    draw_table(&mut menu, &rows, &bindings, &mut rebinding, &mut profile);

    if let Some(listener) = rebinding.0 {
        menu.text_centred(304.0, 1.0, CYAN, &listener.prompt());
    } else if let Some(conflict) = first_conflict(&rows, &bindings) {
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
        profile.change_settings(|settings| {
            if is_usual_page {
                settings.controls.clear();
            } else {
                settings.half_keyboards.clear();
            }
        });
    }
    let other_page = if is_usual_page {
        "TWO AT ONE KEYBOARD >"
    } else {
        "KEYS AND PAD >"
    };
    if menu.footer_button(275.0, 150.0, other_page) {
        menu.page ^= 1;
        menu.focus = 0;
    }
    menu.hints(CENTRE_X, Align::Center, "CHANGE", Some("CLEAR"));
}

fn draw_table(
    menu: &mut Menu,
    rows: &[Row],
    bindings: &Bindings,
    rebinding: &mut Rebinding,
    profile: &mut ProfileMut,
) {
    const SLOTS_WIDTH: f32 = 384.0;

    for (number, row) in rows.iter().enumerate() {
        let y = 54.0 + 22.0 * number as f32;
        menu.label(area(75.0, y, 110.0, 19.0), Align::Min, WHITE, row.name);

        let pitch = SLOTS_WIDTH / row.slots.len() as f32;
        for (column, &slot) in row.slots.iter().enumerate() {
            let rect = area(185.0 + pitch * column as f32, y, pitch - 4.0, 19.0);
            let item = menu.item(rect);

            let is_listening = rebinding.0.is_some_and(|listener| listener.slot == slot);
            let content = match slot.control(bindings) {
                _ if is_listening => SlotContent::Listening,
                None => SlotContent::Empty,
                Some(control) if slot.conflict(bindings).is_some() => {
                    SlotContent::Conflict(control.label(&bindings.layout))
                }
                Some(control) => SlotContent::Bound(control.label(&bindings.layout)),
            };
            draw_slot(menu, rect, content, item);

            if item.is_pressed {
                rebinding.0 = Some(Listener {
                    slot,
                    seconds_left: LISTEN_SECONDS,
                });
            } else if item.is_focused && menu.presses.secondary {
                profile.change_settings(|settings| slot.bind(settings, None));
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
fn first_conflict(rows: &[Row], bindings: &Bindings) -> Option<String> {
    for Row { name, slots } in rows {
        for slot in slots {
            if let Some(other) = slot.conflict(bindings) {
                let label = bindings.label_of(slot.control(bindings));
                return Some(format!("! {label} DOES BOTH {name} AND {other}"));
            }
        }
    }
    None
}
