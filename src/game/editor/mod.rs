//! The stunt track editor. Nothing else in the game depends on it.

mod blocks;
mod dialogs;
mod drafts;
mod file;
mod gizmos;
mod input;
mod lifecycle;
mod palette;
mod panels;
mod proofs;
mod road_cursor;
mod road_panel;
mod state;
mod track_list;
mod validation;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;

pub use self::{lifecycle::load, state::EditorState};
use super::{schedule::UiSet, states::Screen};

pub fn plugin(app: &mut App) {
    app.add_plugins((
        lifecycle::plugin,
        gizmos::plugin,
        track_list::plugin,
        validation::plugin,
    ));
    app.add_systems(
        EguiPrimaryContextPass,
        (
            panels::draw,
            dialogs::draw,
            input::handle_keys,
            input::handle_mouse,
        )
            .chain()
            .run_if(lifecycle::is_editing)
            // The key that brought the player here must not act again.
            .run_if(not(state_changed::<Screen>))
            .in_set(UiSet::Menus),
    );
}
