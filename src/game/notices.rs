//! Messages on top of everything: short ones that fade, and a broken file's error until it is mended.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts, EguiPrimaryContextPass,
    egui::{self, Color32, RichText},
};

use crate::content::{self, Error};

const SECONDS: f32 = 2.5;
const ERROR_SECONDS: f32 = 8.0;

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show);
}

#[derive(Resource, Default)]
pub struct Notices {
    /// Why the running course could not be loaded again.
    pub broken: Option<Error>,
    /// Each message, whether it is an error, and the seconds that it has left.
    passing: Vec<(String, bool, f32)>,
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

    fn add(&mut self, message: String, is_error: bool, seconds: f32) {
        self.passing.retain(|(shown, ..)| *shown != message);
        self.passing.push((message, is_error, seconds));
    }
}

fn show(mut contexts: EguiContexts, time: Res<Time<Real>>, mut notices: ResMut<Notices>) -> Result {
    notices.passing.retain_mut(|(.., seconds)| {
        *seconds -= time.delta_secs().min(0.1);
        *seconds > 0.0
    });
    let broken =
        notices.broken.iter().map(|error| (format!("{error}\n\nThe last good version is still running."), true));
    let messages: Vec<_> = broken
        .chain(notices.passing.iter().rev().take(3).map(|(text, is_error, _)| (text.clone(), *is_error)))
        .collect();
    if messages.is_empty() {
        return Ok(());
    }
    let context = contexts.ctx_mut()?;
    let area = egui::Area::new("notices".into()).order(egui::Order::Tooltip).interactable(false);
    area.anchor(egui::Align2::LEFT_BOTTOM, [16.0, -48.0]).show(context, |ui| {
        ui.set_max_width((context.content_rect().width() - 56.0).max(40.0));
        for (text, is_error) in messages {
            let fill = if is_error { Color32::from_rgb(0x70, 0x14, 0x24) } else { Color32::from_rgb(0x10, 0x14, 0x2a) };
            let label = RichText::new(text).monospace().size(15.0).color(Color32::WHITE);
            egui::Frame::new().fill(fill).inner_margin(10.0).show(ui, |ui| ui.label(label));
        }
    });
    Ok(())
}
