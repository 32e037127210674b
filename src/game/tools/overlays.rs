//! Chooses the overlay that the renderer draws in place of, or over, its picture.

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
use clap::ValueEnum;

use super::panel::{self, PanelClosed, Tab, on_tab};
use crate::{
    game::{
        schedule::{FrameSet, UiSet},
        session::Session,
        ui::UiContext,
    },
    scene::overlay::Overlay,
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        clear
            .run_if(on_message::<PanelClosed>)
            .in_set(FrameSet::Navigate),
    )
    .add_systems(
        EguiPrimaryContextPass,
        draw.run_if(on_tab(Tab::Overlays)).in_set(UiSet::Tools),
    );
}

fn clear(mut session: ResMut<Session>) {
    session.presentation.overlay = None;
}

fn draw(context: Res<UiContext>, mut session: ResMut<Session>) {
    let mode = session.course().card.id.mode;
    let chosen = &mut session.presentation.overlay;
    panel::body(&context, |ui| {
        ui.radio_value(chosen, None, "none");
        for overlay in Overlay::of(mode) {
            ui.radio_value(chosen, Some(overlay), overlay.name());
            ui.indent(overlay.name(), |ui| {
                ui.label(help(overlay).unwrap_or_default())
            });
        }
    });
}

/// What `--help` says of it.
fn help(overlay: Overlay) -> Option<String> {
    Some(overlay.to_possible_value()?.get_help()?.to_string())
}
