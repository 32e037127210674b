//! The panel that holds the tools. F1 opens it, and F2 opens it at the tuning.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Context, Ui};

use crate::game::{schedule::FrameSet, states::Screen, ui::SidePanel};

/// In egui's points.
pub(super) const WIDTH: f32 = 380.0;
const HEADER_HEIGHT: f32 = 132.0;
const MIN_HEIGHT: f32 = 40.0;
const MARGIN: f32 = 8.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ToolPanel>()
        .add_message::<PanelClosed>()
        .add_systems(Update, toggle.in_set(FrameSet::Controls));
}

#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
pub struct ToolPanel {
    pub is_open: bool,
    pub tab: Tab,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub enum Tab {
    #[default]
    Inspector,
    Overlays,
    Profiler,
    Telemetry,
    Tuning,
}

impl Tab {
    const ALL: [Self; 5] = [
        Self::Inspector,
        Self::Overlays,
        Self::Profiler,
        Self::Telemetry,
        Self::Tuning,
    ];
}

/// Each tool then undoes what it has done to the game's time, camera and picture.
#[derive(Message)]
pub(super) struct PanelClosed;

impl ToolPanel {
    pub(super) fn is_showing(&self, tab: Tab) -> bool {
        self.is_open && self.tab == tab
    }
}

pub(super) fn is_open(panel: Res<ToolPanel>) -> bool {
    panel.is_open
}

pub(super) fn on_tab(tab: Tab) -> impl Fn(Res<ToolPanel>) -> bool + Clone {
    move |panel| panel.is_showing(tab)
}

fn toggle(
    keys: Res<ButtonInput<KeyCode>>,
    screen: Res<State<Screen>>,
    mut panel: ResMut<ToolPanel>,
    mut side_panel: ResMut<SidePanel>,
    mut closings: MessageWriter<PanelClosed>,
) {
    if keys.just_pressed(KeyCode::F1) {
        panel.is_open = !panel.is_open;
    } else if keys.just_pressed(KeyCode::F2) {
        panel.is_open = !panel.is_showing(Tab::Tuning);
        panel.tab = Tab::Tuning;
    }
    // That screen has its own panel in the same place.
    if *screen == Screen::Editor {
        panel.is_open = false;
    }

    if side_panel.is_open() && !panel.is_open {
        closings.write(PanelClosed);
    }
    side_panel.width = if panel.is_open { WIDTH } else { 0.0 };
}

/// The top of the panel: the tabs, and under them what every tab shares.
pub(super) fn header(context: &Context, panel: &mut ToolPanel, add_contents: impl FnOnce(&mut Ui)) {
    section(context, "tools", 0.0, HEADER_HEIGHT, |ui| {
        ui.horizontal(|ui| {
            for tab in Tab::ALL {
                ui.selectable_value(&mut panel.tab, tab, format!("{tab:?}"));
            }
        });
        ui.separator();
        add_contents(ui);
    });
}

/// The rest of the panel, which the open tab fills.
pub(super) fn body(context: &Context, add_contents: impl FnOnce(&mut Ui)) {
    let height = (context.content_rect().height() - HEADER_HEIGHT).max(MIN_HEIGHT);
    section(context, "tool", HEADER_HEIGHT, height, add_contents);
}

fn section(
    context: &Context,
    name: &str,
    top: f32,
    height: f32,
    add_contents: impl FnOnce(&mut Ui),
) {
    egui::Area::new(egui::Id::new(name))
        .anchor(Align2::RIGHT_TOP, [0.0, top])
        .constrain(false)
        .show(context, |ui| {
            egui::Frame::new()
                .fill(ui.visuals().window_fill)
                .inner_margin(MARGIN)
                .show(ui, |ui| {
                    ui.set_width(WIDTH - 2.0 * MARGIN);
                    ui.set_height(height - 2.0 * MARGIN);
                    egui::ScrollArea::both()
                        .auto_shrink(false)
                        .show(ui, add_contents);
                });
        });
}
