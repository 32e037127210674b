//! Gives egui the game's colours and the system's fonts, and shares its context as the `UiContext`.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts, EguiPrimaryContextPass,
    egui::{
        self,
        epaint::text::{FontInsert, FontPriority, InsertFontFamily},
    },
};

use crate::{
    game::{
        schedule::UiSet,
        ui::{AMBER, INK, MIST, SLATE, UiContext},
    },
    platform::fonts::Face,
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        EguiPrimaryContextPass,
        (
            share_context.in_set(UiSet::Begin),
            add_fallback_fonts.after(UiSet::End),
        ),
    );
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

fn add_fallback_fonts(context: Res<UiContext>, mut fallbacks: Local<Fallbacks>) {
    fallbacks.update(&context);
}

/// The system's fonts that egui has been given. Each is megabytes, so it is read only when a letter needs it.
#[derive(Default)]
struct Fallbacks {
    letters_met: BTreeSet<char>,
    face_names: BTreeSet<&'static str>,
}

impl Fallbacks {
    /// Finds a font for each letter that egui has drawn as a box in this pass. It is used from the next.
    fn update(&mut self, context: &egui::Context) {
        for letter in letters_beyond_ascii(context) {
            if self.letters_met.insert(letter)
                && !context.fonts_mut(|fonts| fonts.has_glyph(&egui::FontId::default(), letter))
                && let Some(face) = Face::with_letter(letter)
                && self.face_names.insert(face.name())
                && let Some(font) = as_fallback(face)
            {
                context.add_font(font);
            }
        }
    }
}

/// Of all that egui has written so far in this pass.
fn letters_beyond_ascii(context: &egui::Context) -> BTreeSet<char> {
    let layers: Vec<_> = context.memory(|memory| memory.layer_ids().collect());
    let mut letters = BTreeSet::new();
    context.graphics(|graphics| {
        let lists = layers.iter().filter_map(|&layer| graphics.get(layer));
        for entry in lists.flat_map(|list| list.all_entries()) {
            if let egui::Shape::Text(shape) = &entry.shape {
                let text = shape.galley.text();
                letters.extend(text.chars().filter(|letter| !letter.is_ascii()));
            }
        }
    });
    letters
}

fn as_fallback(face: &Face) -> Option<FontInsert> {
    let (bytes, index) = face.read()?;
    let data = egui::FontData {
        index,
        ..egui::FontData::from_owned(bytes)
    };
    let families = [egui::FontFamily::Proportional, egui::FontFamily::Monospace];
    let families = families.map(|family| InsertFontFamily {
        family,
        priority: FontPriority::Lowest,
    });
    Some(FontInsert::new(face.name(), data, families.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_japanese_title_in_a_panel_or_a_window_is_not_boxed() {
        for is_in_window in [false, true] {
            let context = egui::Context::default();
            let mut fallbacks = Fallbacks::default();
            let mut is_drawn = |title: &str| {
                // A window is hidden in its first pass, and a font arrives a pass after it is added.
                for _ in 0..3 {
                    let _ = context.run_ui(egui::RawInput::default(), |ui| {
                        let mut title = title.to_owned();
                        if is_in_window {
                            egui::Window::new("Map").show(ui, |ui| ui.label(title));
                        } else {
                            ui.text_edit_singleline(&mut title);
                        }
                        fallbacks.update(ui);
                    });
                }
                context.fonts_mut(|fonts| fonts.has_glyph(&egui::FontId::default(), '峠'))
            };
            assert!(!is_drawn("Ærø"), "a font was read before it was needed");
            assert!(is_drawn("峠の夜道"), "run `scripts/packages test`");
        }
    }
}
