//! Messages on top of everything: short ones that fade, and a broken file's error until it is mended.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Color32, RichText},
};

use super::{Interface, Layer, job::Made, tools::report};
use crate::content::{self, Error};

const SECONDS: f32 = 3.0;
const ERROR_SECONDS: f32 = 8.0;
const MOST_LINES: usize = 26;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show.in_set(Layer::End));
}

#[derive(Resource, Default)]
pub struct Notices {
    /// Why each kind of content could not be loaded again.
    pub broken: BTreeMap<&'static str, Error>,
    /// Each message, whether it is an error, and the seconds that it has left.
    pub passing: Vec<(String, bool, f32)>,
}

impl Notices {
    pub fn toast(&mut self, message: impl Into<String>) {
        self.add(message.into(), false, SECONDS);
    }

    /// Shows the error, if there is one.
    pub fn report<T>(&mut self, result: content::Result<T>) -> Option<T> {
        result.map_err(|error| self.complain(&error)).ok()
    }

    pub fn complain(&mut self, error: &Error) {
        self.add(error.to_string(), true, ERROR_SECONDS);
    }

    /// Says that a kind of content has been reloaded, or else why not until it has.
    pub(super) fn receive<T>(
        &mut self,
        kind: &'static str,
        Made { result, cause }: Made<T>,
    ) -> Option<T> {
        self.broken.remove(kind);
        match (&result, cause) {
            (Ok(_), Some(name)) => self.toast(format!("Reloaded {name}")),
            (Ok(_), None) => {}
            (Err(error), _) => {
                report::log(&error.to_string());
                self.broken.insert(kind, error.clone());
            }
        }
        result.ok()
    }

    fn add(&mut self, message: String, is_error: bool, seconds: f32) {
        if self
            .passing
            .extract_if(.., |(shown, ..)| *shown == message)
            .count()
            == 0
        {
            report::log(&message);
        }
        self.passing.push((message, is_error, seconds));
    }
}

fn show(context: Res<Interface>, time: Res<Time<Real>>, mut notices: ResMut<Notices>) {
    notices.passing.retain_mut(|(.., seconds)| {
        *seconds -= time.delta_secs().min(0.1);
        *seconds > 0.0
    });
    let cut = |text: &str| {
        let more = if text.lines().count() > MOST_LINES {
            "\n... `overdraw check` lists the rest."
        } else {
            ""
        };
        text.lines().take(MOST_LINES).collect::<Vec<_>>().join("\n") + more
    };
    let broken = notices.broken.values().map(|error| {
        (
            cut(&error.to_string()) + "\n\nThe last good version is still running.",
            true,
        )
    });
    let passing = notices
        .passing
        .iter()
        .rev()
        .take(3)
        .map(|(text, is_error, _)| (cut(text), *is_error));
    let mut messages: Vec<_> = broken.chain(passing).collect();
    messages.dedup();
    if messages.is_empty() {
        return;
    }
    let (area, screen) = (
        egui::Area::new("notices".into())
            .order(egui::Order::Tooltip)
            .interactable(false),
        context.content_rect(),
    );
    area.anchor(
        egui::Align2::CENTER_BOTTOM,
        [
            0.0,
            if notices.broken.is_empty() {
                -40.0
            } else {
                -0.2 * screen.height()
            },
        ],
    )
    .show(&context, |ui| {
        ui.set_max_width((screen.width() - 56.0).max(40.0));
        for (text, is_error) in messages {
            let fill = if is_error {
                Color32::from_rgb(0x70, 0x14, 0x24)
            } else {
                Color32::from_rgb(0x10, 0x14, 0x2a)
            };
            let (label, size) = (
                RichText::new(text).color(Color32::WHITE),
                (screen.height() / 720.0).max(1.0),
            );
            let label = if is_error {
                label.monospace().size(14.0 * size)
            } else {
                label.size(18.0 * size)
            };
            egui::Frame::new()
                .fill(fill)
                .inner_margin(8.0)
                .show(ui, |ui| ui.label(label));
        }
    });
}
