//! The order of a frame.

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;

/// The parts of `Update`, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FrameSet {
    /// Background work is started, and its results are taken in.
    Load,
    /// Keys and pads are read.
    Controls,
    /// The race is paused, restarted or left.
    Navigate,
    /// Ticks are played.
    Race,
    /// A run that has ended is announced and judged.
    Results,
    /// Cameras are aimed, and gizmos are added to the picture.
    Cameras,
    /// The picture is drawn, and the sound is played.
    Present,
}

/// The parts of egui's pass, in order. It follows `Update`, and egui may run it twice in a frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UiSet {
    Begin,
    Menus,
    Tools,
    End,
}

pub(super) fn plugin(app: &mut App) {
    app.configure_sets(
        Update,
        (
            FrameSet::Load,
            FrameSet::Controls,
            FrameSet::Navigate,
            FrameSet::Race,
            FrameSet::Results,
            FrameSet::Cameras,
            FrameSet::Present,
        )
            .chain(),
    );
    app.configure_sets(
        EguiPrimaryContextPass,
        (UiSet::Begin, UiSet::Menus, UiSet::Tools, UiSet::End).chain(),
    );
}
