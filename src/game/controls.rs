//! Turns the keys and the pads into the car's input and the menus' presses.

mod driving;
mod pad;
mod presses;
mod rumble;
mod sensor;

use bevy::{ecs::system::SystemParam, prelude::*, window::WindowFocused};

use self::pad::Pad;
pub use self::{driving::Driving, presses::Presses};
use super::{
    Interface, Step,
    bindings::{Control, layout},
    player::Player,
};
use crate::store::settings::Action;

/// The share of its travel at which a stick or a trigger counts as fully pushed. Worn ones never reach 1.
const FULL_TRAVEL: f32 = 0.97;

pub fn plugin(app: &mut App) {
    app.init_resource::<Driving>()
        .init_resource::<Presses>()
        .init_resource::<Focus>()
        .add_message::<WindowFocused>()
        .add_plugins(layout::plugin)
        .add_systems(
            Update,
            (track_focus, pad::update, driving::read, presses::read)
                .chain()
                .in_set(Step::Controls)
                .after(layout::LayoutSystems),
        )
        .add_systems(Update, rumble::play.after(Step::Race).before(Step::Show));
}

/// Whether the window has the keyboard's focus. Pads report to every program, so the game must check this itself.
#[derive(Resource, Clone, Copy, Default, PartialEq)]
enum Focus {
    /// With no window manager, a window never gets the focus, and must work without it.
    #[default]
    NeverHeld,
    Held,
    Lost,
}

fn track_focus(mut changes: MessageReader<WindowFocused>, mut focus: ResMut<Focus>) {
    for change in changes.read() {
        if change.focused {
            *focus = Focus::Held;
        } else if *focus == Focus::Held {
            *focus = Focus::Lost;
        }
    }
}

/// The keyboard and all the pads, read as one device.
#[derive(SystemParam)]
struct Devices<'w, 's> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    pads: Query<'w, 's, &'static Pad, With<Gamepad>>,
    focus: Res<'w, Focus>,
    interface: Res<'w, Interface>,
    player: Res<'w, Player>,
}

impl Devices<'_, '_> {
    /// The keyboard, unless someone is typing in a text field.
    fn keyboard(&self) -> Option<&ButtonInput<KeyCode>> {
        if self.interface.egui_wants_keyboard_input() {
            None
        } else {
            Some(&self.keys)
        }
    }

    /// The pads, unless the player has gone to another window.
    fn pads(&self) -> impl Iterator<Item = &Pad> {
        self.pads.iter().filter(|_| *self.focus != Focus::Lost)
    }

    /// How far a control is pushed past the dead zone, from 0 to 1.
    fn value(&self, control: Control) -> f32 {
        if let Control::Key(key) = control {
            let is_held = self.keyboard().is_some_and(|keys| keys.pressed(key));
            return f32::from(is_held);
        }

        let travel = self
            .pads()
            .map(|pad| pad.travel(control))
            .fold(0.0, f32::max);
        let dead_zone = self.player.settings.dead_zone as f32 / 100.0;
        ((travel - dead_zone) / (FULL_TRAVEL - dead_zone)).clamp(0.0, 1.0)
    }

    /// The controls that went down in this frame, even those that are already up again.
    fn just_pressed(&self) -> impl Iterator<Item = Control> {
        let keys = self
            .keyboard()
            .into_iter()
            .flat_map(|keys| keys.get_just_pressed())
            .map(|&key| Control::Key(key));
        keys.chain(self.pads().flat_map(Pad::just_pressed))
    }

    fn any_just_pressed(&self, controls: &[Control]) -> bool {
        self.just_pressed()
            .any(|control| controls.contains(&control))
    }

    /// The value of whichever of an action's controls is pushed furthest.
    fn action_value(&self, action: Action) -> f32 {
        let controls = self.player.bindings.controls(action);
        controls
            .map(|control| self.value(control))
            .fold(0.0, f32::max)
    }

    fn action_just_pressed(&self, action: Action) -> bool {
        let mut controls = self.player.bindings.controls(action);
        controls.any(|control| self.any_just_pressed(&[control]))
    }
}
