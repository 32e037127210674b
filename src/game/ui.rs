//! What everything that is drawn with egui shares: its context, its colours and a few helpers.

use std::{path::Path, time::UNIX_EPOCH};

use bevy::prelude::*;
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Color32},
};

use super::schedule::UiSet;
use crate::{
    content::Colour,
    platform::{clock, files},
};

pub(crate) const INK: Color32 = Color32::from_rgb(0x10, 0x14, 0x2a);
pub(crate) const SLATE: Color32 = Color32::from_rgb(0x2a, 0x32, 0x5a);
pub(crate) const WHITE: Color32 = Color32::WHITE;
pub(crate) const MIST: Color32 = Color32::from_rgb(0xb4, 0xc0, 0xe4);
pub(crate) const AMBER: Color32 = Color32::from_rgb(0xff, 0xc8, 0x3c);
pub(crate) const CYAN: Color32 = Color32::from_rgb(0x50, 0xe8, 0xff);
pub(crate) const GREEN: Color32 = Color32::from_rgb(0x6c, 0xf0, 0x8c);
pub(crate) const RED: Color32 = Color32::from_rgb(0xff, 0x64, 0x54);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<UiContext>()
        .init_resource::<SidePanel>()
        .init_resource::<PictureArea>()
        .add_systems(
            EguiPrimaryContextPass,
            clear_picture_area.in_set(UiSet::Begin),
        );
}

/// The window's egui context. With no window, it is one that the tests drive.
#[derive(Resource, Clone, Default, Deref)]
pub struct UiContext(pub egui::Context);

impl UiContext {
    /// Whether the mouse is over, or is dragging, one of egui's own windows. The menus are not among those.
    pub(crate) fn has_pointer(&self) -> bool {
        let layer = self
            .pointer_latest_pos()
            .and_then(|position| self.layer_id_at(position));
        layer.is_some_and(|layer| layer.order != egui::Order::Background)
            || self.egui_is_using_pointer()
    }

    pub(crate) fn pointer_has_moved(&self) -> bool {
        self.input(|input| input.pointer.delta() != egui::Vec2::ZERO)
    }
}

/// A panel at the right of the window, which the menus and the picture's subject keep clear of.
#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
pub(crate) struct SidePanel {
    /// In egui's points. It is zero while there is no panel.
    pub width: f32,
}

impl SidePanel {
    pub fn is_open(&self) -> bool {
        self.width > 0.0
    }
}

/// The part of the window that the picture keeps to, in egui's points. A menu that wants one sets it in every pass.
#[derive(Resource, Default)]
pub struct PictureArea(pub Option<egui::Rect>);

impl PictureArea {
    /// In a window's own pixels.
    pub(crate) fn pixels_in(&self, window: &Window) -> URect {
        let to_pixel = |point: egui::Pos2| {
            let pixel = Vec2::new(point.x, point.y) * window.scale_factor();
            pixel.round().as_uvec2().min(window.physical_size())
        };
        match self.0 {
            Some(area) => URect::from_corners(to_pixel(area.min), to_pixel(area.max)),
            None => URect::from_corners(UVec2::ZERO, window.physical_size()),
        }
    }
}

fn clear_picture_area(mut area: ResMut<PictureArea>) {
    area.0 = None;
}

pub(crate) fn to_egui(colour: Colour) -> Color32 {
    let [red, green, blue, _] = colour.0.to_le_bytes();
    Color32::from_rgb(red, green, blue)
}

/// The value that is `step` places on from `current`, wrapping round.
pub(crate) fn cycle<T: Copy + PartialEq>(values: &[T], current: T, step: i32) -> T {
    match values.iter().position(|&value| value == current) {
        Some(index) => values[(index as i32 + step).rem_euclid(values.len() as i32) as usize],
        None => values[0],
    }
}

/// How long ago a file was written, in words.
pub(crate) fn file_age(path: &Path) -> String {
    const HOUR: u64 = 60;
    const DAY: u64 = 24 * HOUR;

    let written =
        files::stamp(path).and_then(|stamp| stamp.modified.duration_since(UNIX_EPOCH).ok());
    let minutes = written.map_or(0, |written| {
        clock::unix_time().saturating_sub(written).as_secs() / 60
    });
    if minutes == 0 {
        "just now".into()
    } else if minutes < 2 * HOUR {
        format!("{minutes} min ago")
    } else if minutes < 2 * DAY {
        format!("{} hours ago", minutes / HOUR)
    } else {
        format!("{} days ago", minutes / DAY)
    }
}
