//! Gives egui the game's colours, and shares its context as the `UiContext`.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use crate::game::{
    schedule::UiSet,
    ui::{AMBER, INK, MIST, SLATE, UiContext},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, share_context.in_set(UiSet::Begin));
}

fn share_context(mut contexts: EguiContexts, mut shared: ResMut<UiContext>) -> Result {
    let context = contexts.ctx_mut()?;
    if shared.0 != *context {
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| apply_colours(&mut style.visuals));
        shared.0 = context.clone();
    }
    Ok(())
}

fn apply_colours(visuals: &mut egui::Visuals) {
    visuals.window_fill = INK;
    visuals.window_corner_radius = egui::CornerRadius::ZERO;
    visuals.window_shadow = egui::Shadow::NONE;
    visuals.panel_fill = INK;
    visuals.extreme_bg_color = INK.gamma_multiply(0.6).to_opaque();

    visuals.selection.bg_fill = AMBER;
    visuals.selection.stroke.color = INK;

    visuals.widgets.inactive.weak_bg_fill = SLATE;
    visuals.widgets.inactive.bg_fill = SLATE;
    visuals.widgets.inactive.fg_stroke.color = egui::Color32::WHITE;
    visuals.widgets.noninteractive.fg_stroke.color = MIST;
}
