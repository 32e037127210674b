//! The window itself: full screen, vsync, the frame limit, resting while there is nothing to do, and egui's look.

use std::time::{Duration, Instant};

use bevy::{
    prelude::*,
    window::{PresentMode, WindowMode, WindowOccluded},
    winit::{UpdateMode, WinitSettings},
};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use super::{
    Game, Interface, Layer, Screen, Step,
    menu::board::{AMBER, INK, SLATE},
    player::Player,
    screen::Canvas,
};

/// Pads wake nothing, so a resting game looks at them this often.
const PAUSED: Duration = Duration::from_millis(66);
const HIDDEN: Duration = Duration::from_millis(500);

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (obey_settings.run_if(resource_changed::<Player>), rest)
            .before(Step::Show)
            .after(Step::Race),
    );
    app.add_systems(Last, limit_frames)
        .add_systems(EguiPrimaryContextPass, share_context.in_set(Layer::Begin));
}

fn obey_settings(mut window: Single<&mut Window>, player: Res<Player>) {
    let settings = &player.settings;
    window.mode = if settings.full_screen {
        WindowMode::BorderlessFullscreen(MonitorSelection::Current)
    } else {
        WindowMode::Windowed
    };
    window.present_mode = if settings.vsync {
        PresentMode::AutoVsync
    } else {
        PresentMode::AutoNoVsync
    };
    // Each frame that is queued would show a key's effect a frame later.
    window.desired_maximum_frame_latency = std::num::NonZero::new(1);
}

fn rest(
    (window, mut changes): (Single<&Window>, MessageReader<WindowOccluded>),
    (mut winit, mut canvas): (ResMut<WinitSettings>, ResMut<Canvas>),
    mut game: Game,
    mut is_covered: Local<bool>,
) {
    *is_covered = changes
        .read()
        .last()
        .map_or(*is_covered, |change| change.occluded);
    canvas.is_hidden = *is_covered || window.physical_size().min_element() == 0;
    if canvas.is_hidden && *game.screen == Screen::Race {
        *game.screen = Screen::Paused;
    }
    let mode = match () {
        () if canvas.is_hidden => UpdateMode::reactive_low_power(HIDDEN),
        () if *game.screen == Screen::Paused => UpdateMode::reactive_low_power(PAUSED),
        () => UpdateMode::Continuous,
    };
    // A designer works in another window, and watches this one.
    (winit.focused_mode, winit.unfocused_mode) = (mode, mode);
}

fn limit_frames(player: Res<Player>, mut due: Local<Option<Instant>>) {
    let now = Instant::now();
    let next = due.map_or(now, |due| due.max(now));
    std::thread::sleep(next - now);
    *due = Duration::from_secs(1)
        .checked_div(player.settings.frame_limit)
        .map(|frame| next + frame);
}

fn share_context(mut contexts: EguiContexts, mut interface: ResMut<Interface>) -> Result {
    let context = contexts.ctx_mut()?;
    if interface.0 != *context {
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| {
            let visuals = &mut style.visuals;
            (
                visuals.window_fill,
                visuals.panel_fill,
                visuals.extreme_bg_color,
            ) = (INK, INK, INK.gamma_multiply(0.6).to_opaque());
            (visuals.selection.bg_fill, visuals.selection.stroke.color) = (AMBER, INK);
            (
                visuals.widgets.inactive.weak_bg_fill,
                visuals.widgets.inactive.bg_fill,
            ) = (SLATE, SLATE);
            visuals.widgets.inactive.fg_stroke.color = egui::Color32::WHITE;
            visuals.widgets.noninteractive.fg_stroke.color = super::menu::board::MIST;
            (visuals.window_corner_radius, visuals.window_shadow) =
                (egui::CornerRadius::ZERO, egui::Shadow::NONE);
        });
        interface.0 = context.clone();
    }
    Ok(())
}
