//! The developer's and the designer's tools, in one panel beside the picture. F1 opens it, and F2 opens it at the tuning.

pub mod inspector;
pub mod profiler;
pub mod report;
mod telemetry;
mod time;
mod tuning;

use bevy::prelude::*;
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Align2, Context, Ui},
};

use egui_plot::{AxisHints, Line, Plot};

use super::{Game, Layer, Screen, Step};
use crate::scene::overlay::Overlay;

/// In egui's points.
pub const WIDTH: f32 = 380.0;
const HEAD: f32 = 132.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Tools>()
        .add_systems(Update, obey_keys.after(Step::Controls).before(Step::Race));
    app.add_systems(
        EguiPrimaryContextPass,
        head.run_if(is_open).in_set(Layer::Tools),
    );
    app.add_plugins((
        inspector::plugin,
        profiler::plugin,
        report::plugin,
        telemetry::plugin,
        time::plugin,
        tuning::plugin,
    ));
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Inspector,
    Overlays,
    Profiler,
    Telemetry,
    Tuning,
}

#[derive(Resource, Default)]
pub struct Tools {
    pub is_open: bool,
    pub tab: Tab,
}

fn is_open(tools: Res<Tools>) -> bool {
    tools.is_open
}

fn shows(tab: Tab) -> impl Fn(Res<Tools>) -> bool + Clone {
    move |tools| tools.is_open && tools.tab == tab
}

fn obey_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut tools: ResMut<Tools>,
    mut clock: ResMut<time::Clockwork>,
    mut game: Game,
) {
    let was_open = tools.is_open;
    if keys.just_pressed(KeyCode::F1) {
        tools.is_open ^= true;
    } else if keys.just_pressed(KeyCode::F2) {
        (tools.is_open, tools.tab) = (!(tools.is_open && tools.tab == Tab::Tuning), Tab::Tuning);
    }
    tools.is_open &= *game.screen != Screen::Editor;
    if was_open && !tools.is_open {
        time::let_go(&mut game, &mut clock);
    }
}

/// A part of the panel, from `top` down by `height` or else to the bottom.
fn pane(context: &Context, name: &str, top: f32, height: Option<f32>, fill: impl FnOnce(&mut Ui)) {
    let size = egui::vec2(
        WIDTH,
        height
            .unwrap_or(context.content_rect().height() - top)
            .max(40.0),
    );
    egui::Area::new(egui::Id::new(name))
        .anchor(Align2::RIGHT_TOP, [0.0, top])
        .constrain(false)
        .show(context, |ui| {
            egui::Frame::new()
                .fill(ui.visuals().window_fill)
                .inner_margin(8.0)
                .show(ui, |ui| {
                    ui.set_width(size.x - 16.0);
                    ui.set_height(size.y - 16.0);
                    egui::ScrollArea::both().auto_shrink(false).show(ui, fill);
                });
        });
}

/// The chosen tab's part.
fn body(context: &Context, fill: impl FnOnce(&mut Ui)) {
    pane(context, "tool", HEAD, None, fill);
}

fn head(mut tools: ResMut<Tools>, mut game: Game, mut clock: ResMut<time::Clockwork>) {
    let context = game.interface.0.clone();
    pane(&context, "tools", 0.0, Some(HEAD), |ui| {
        ui.horizontal(|ui| {
            for tab in [
                Tab::Inspector,
                Tab::Overlays,
                Tab::Profiler,
                Tab::Telemetry,
                Tab::Tuning,
            ] {
                ui.selectable_value(&mut tools.tab, tab, format!("{tab:?}"));
            }
        });
        ui.separator();
        clock.controls(ui, &mut game);
    });
    if tools.tab == Tab::Overlays {
        body(&context, |ui| {
            let show = &mut game.session.show;
            ui.radio_value(&mut show.overlay, None, "none");
            for overlay in Overlay::of(show.race.course.card.id.mode) {
                ui.radio_value(&mut show.overlay, Some(overlay), overlay.name());
                let help = clap::ValueEnum::to_possible_value(&overlay)
                    .and_then(|value| value.get_help().map(ToString::to_string));
                ui.indent(overlay.name(), |ui| ui.label(help.unwrap_or_default()));
            }
        });
    }
}

/// A plot that stays still, takes in these corners whatever it is given, and has room for its numbers.
fn still_plot(name: &str, height: f32, [low, high]: [[f64; 2]; 2]) -> Plot<'static> {
    let plot = Plot::new(name)
        .height(height)
        .width(WIDTH - 32.0)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false);
    let side = AxisHints::new_y()
        .min_thickness(28.0)
        .label_spacing(9.0..=12.0)
        .formatter(|mark, _| format!("{}", mark.value as f32));
    plot.custom_y_axes(vec![side])
        .include_x(low[0])
        .include_x(high[0])
        .include_y(low[1])
        .include_y(high[1])
}

/// Lines that share a plot over these seconds.
fn plot(
    ui: &mut Ui,
    title: &str,
    height: f32,
    [from, to]: [f64; 2],
    lines: impl IntoIterator<Item = Line<'static>>,
) {
    ui.label(title);
    still_plot(title, height, [[from, 0.0], [to, 1.0]]).show(ui, |plot| {
        lines.into_iter().for_each(|line| plot.line(line))
    });
}
