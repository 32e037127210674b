//! Messages on top of everything: toasts that go by themselves, and a broken file's error until it is mended.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Color32, RichText},
};

use super::{
    background::Reloaded,
    logging::log,
    schedule::UiSet,
    ui::{INK, UiContext, WHITE},
};
use crate::content::{self, Error};

const INFO_SECONDS: f32 = 3.0;
const ERROR_SECONDS: f32 = 8.0;
/// A slow frame counts for no more than this, so that a stall cannot use up a toast's time.
const MAX_FRAME_SECONDS: f32 = 0.1;
const MAX_TOASTS: usize = 3;
const MAX_LINES: usize = 26;
const ERROR_FILL: Color32 = Color32::from_rgb(0x70, 0x14, 0x24);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        EguiPrimaryContextPass,
        (expire_toasts, draw).chain().in_set(UiSet::End),
    );
}

#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
pub struct Notices {
    /// Why each kind of content could not be reloaded.
    #[reflect(ignore)]
    pub broken: BTreeMap<&'static str, Error>,
    /// The oldest first.
    pub toasts: Vec<Toast>,
}

#[derive(Debug, Reflect)]
pub struct Toast {
    pub text: String,
    severity: Severity,
    seconds_left: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
enum Severity {
    Info,
    Error,
}

impl Notices {
    pub(crate) fn toast(&mut self, text: impl Into<String>) {
        self.add(text.into(), Severity::Info, INFO_SECONDS);
    }

    pub(crate) fn error(&mut self, error: &Error) {
        self.add(error.to_string(), Severity::Error, ERROR_SECONDS);
    }

    /// Gives a result's value, or shows its error.
    pub(crate) fn report<T>(&mut self, result: content::Result<T>) -> Option<T> {
        result.inspect_err(|error| self.error(error)).ok()
    }

    /// As [`Self::report`], for a kind of content that has been reloaded. An error stays until a reload succeeds.
    pub(crate) fn report_reload<T>(
        &mut self,
        kind: &'static str,
        reloaded: Reloaded<T>,
    ) -> Option<T> {
        self.broken.remove(kind);
        match reloaded.result {
            Ok(value) => {
                if let Some(name) = reloaded.changed_file {
                    self.toast(format!("Reloaded {name}"));
                }
                Some(value)
            }
            Err(error) => {
                log(&error.to_string());
                self.broken.insert(kind, error);
                None
            }
        }
    }

    /// A toast that is already showing starts again, and is not logged twice.
    fn add(&mut self, text: String, severity: Severity, seconds_left: f32) {
        match self.toasts.iter().position(|toast| toast.text == text) {
            Some(index) => _ = self.toasts.remove(index),
            None => log(&text),
        }
        self.toasts.push(Toast {
            text,
            severity,
            seconds_left,
        });
    }
}

fn expire_toasts(time: Res<Time<Real>>, mut notices: ResMut<Notices>) {
    notices.toasts.retain_mut(|toast| {
        toast.seconds_left -= time.delta_secs().min(MAX_FRAME_SECONDS);
        toast.seconds_left > 0.0
    });
}

fn draw(context: Res<UiContext>, notices: Res<Notices>) {
    let mut messages = Vec::new();
    for error in notices.broken.values() {
        let text = first_lines(&error.to_string()) + "\n\nThe last good version is still running.";
        messages.push((text, Severity::Error));
    }
    for toast in notices.toasts.iter().rev().take(MAX_TOASTS) {
        messages.push((first_lines(&toast.text), toast.severity));
    }
    messages.dedup();
    if messages.is_empty() {
        return;
    }

    let window = context.content_rect();
    let text_scale = (window.height() / 720.0).max(1.0);
    let bottom_margin = if notices.broken.is_empty() {
        40.0
    } else {
        0.2 * window.height()
    };
    egui::Area::new("notices".into())
        .order(egui::Order::Tooltip)
        .interactable(false)
        .anchor(egui::Align2::CENTER_BOTTOM, [0.0, -bottom_margin])
        .show(&context, |ui| {
            ui.set_max_width((window.width() - 56.0).max(40.0));
            for (text, severity) in messages {
                draw_message(ui, text, severity, text_scale);
            }
        });
}

fn draw_message(ui: &mut egui::Ui, text: String, severity: Severity, text_scale: f32) {
    let text = RichText::new(text).color(WHITE);
    let (fill, text) = match severity {
        Severity::Info => (INK, text.size(18.0 * text_scale)),
        Severity::Error => (ERROR_FILL, text.monospace().size(14.0 * text_scale)),
    };
    egui::Frame::new()
        .fill(fill)
        .inner_margin(8.0)
        .show(ui, |ui| ui.label(text));
}

fn first_lines(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > MAX_LINES {
        lines.truncate(MAX_LINES);
        lines.push("... `overdraw check` lists the rest.");
    }
    lines.join("\n")
}
