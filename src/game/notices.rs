//! Messages on top of everything: toasts that go by themselves, and a broken file's error until it is mended.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;

use super::{background::Reloaded, logging::log, schedule::UiSet};
use crate::content::{self, Error};

const INFO_SECONDS: f32 = 3.0;
const ERROR_SECONDS: f32 = 8.0;
/// A slow frame counts for no more than this, so that a stall cannot use up a toast's time.
const MAX_FRAME_SECONDS: f32 = 0.1;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, expire_toasts.in_set(UiSet::End));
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
    pub(super) severity: Severity,
    seconds_left: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub(super) enum Severity {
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
