//! Draws the notices, each where it covers none of the menu's buttons.

use bevy::prelude::*;
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Align, Color32, Rect, RichText, pos2, vec2},
};

use super::{
    menu::Menu,
    notices::{Notices, Severity},
    schedule::UiSet,
    ui::{CYAN, INK, UiContext, WHITE},
};

const MAX_TOASTS: usize = 3;
const MAX_LINES: usize = 26;
const ERROR_FILL: Color32 = Color32::from_rgb(0x70, 0x14, 0x24);
/// In the menus' units.
const MAX_WIDTH: f32 = 600.0;
const LINE_HEIGHT: f32 = 10.0;
const PADDING: f32 = 4.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, draw.in_set(UiSet::End));
}

fn draw(context: Res<UiContext>, notices: Res<Notices>, mut menu: ResMut<Menu>) {
    let mut messages = Vec::new();
    for error in notices.broken.values() {
        let text = first_lines(&error.to_string()) + "\n\nThe last good version is still running.";
        messages.push((text, Severity::Error));
    }
    for toast in notices.toasts.iter().rev().take(MAX_TOASTS) {
        messages.push((first_lines(&toast.text), toast.severity));
    }
    messages.dedup();

    menu.move_to_top();
    let mut taken = Vec::new();
    for (text, severity) in messages {
        let fill = match severity {
            Severity::Info => INK,
            Severity::Error => ERROR_FILL,
        };
        let lines = menu.wrap(&text, 1.0, MAX_WIDTH);
        taken.push(if lines.join(" ") == text {
            draw_words(&menu, &lines, fill, &taken)
        } else {
            draw_listing(&context, &menu, text, fill, &taken)
        });
    }
}

/// In the game's font. Returns the area that it has taken.
fn draw_words(menu: &Menu, lines: &[String], fill: Color32, taken: &[Rect]) -> Rect {
    let widths = lines.iter().map(|line| menu.text_width(line, 1.0));
    let size = vec2(
        widths.fold(0.0, f32::max) + 4.0,
        LINE_HEIGHT * lines.len() as f32 - 3.0,
    );
    let rect = menu.free_area(size + egui::Vec2::splat(2.0 * PADDING), taken);
    menu.fill(rect, CYAN);
    menu.fill(rect.shrink(0.5), fill);
    for (row, line) in lines.iter().enumerate() {
        let top = pos2(
            rect.center().x,
            rect.top() + PADDING + LINE_HEIGHT * row as f32,
        );
        menu.text(top, Align::Center, 1.0, WHITE, line);
    }
    rect
}

/// A text that quotes a file, or that would be cut short, needs letters of one width and of both cases.
fn draw_listing(
    context: &UiContext,
    menu: &Menu,
    text: String,
    fill: Color32,
    taken: &[Rect],
) -> Rect {
    let id = egui::Id::new(("notice", taken.len()));
    let last_size = context
        .memory(|memory| memory.area_rect(id))
        .map_or(egui::Vec2::ZERO, |rect| rect.size());
    let rect = menu.free_area(last_size / menu.scale(), taken);

    let window = context.content_rect();
    let text_scale = (window.height() / 720.0).max(1.0);
    let text = RichText::new(text)
        .color(WHITE)
        .monospace()
        .size(14.0 * text_scale);
    egui::Area::new(id)
        .order(egui::Order::Tooltip)
        .interactable(false)
        .fixed_pos(menu.point_in_window(rect.min))
        .show(context, |ui| {
            ui.set_max_width((window.width() - 56.0).max(40.0));
            egui::Frame::new()
                .fill(fill)
                .inner_margin(8.0)
                .show(ui, |ui| ui.label(text));
        });
    rect
}

fn first_lines(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > MAX_LINES {
        lines.truncate(MAX_LINES);
        lines.push("... `overdraw check` lists the rest.");
    }
    lines.join("\n")
}
