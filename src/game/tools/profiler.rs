//! A graph of frame times by stage, and counts of the work in a frame.

use std::{collections::VecDeque, mem};

use bevy::prelude::*;
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Color32, Ui, ecolor::Hsva},
};
use egui_plot::{Bar, BarChart};

use super::{
    panel::{self, Tab, ToolPanel, on_tab},
    plots::fixed_plot,
};
use crate::{
    game::{schedule::UiSet, timings::FrameTimings, ui::UiContext},
    platform::clock::Instant,
    render::probe::Counts,
};

const MAX_FRAMES: usize = 180;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Profiler>()
        .add_systems(First, begin_frame)
        .add_systems(
            EguiPrimaryContextPass,
            (
                start_ui_timer.in_set(UiSet::Begin),
                draw.run_if(on_tab(Tab::Profiler)).in_set(UiSet::Tools),
                stop_ui_timer.in_set(UiSet::End),
            ),
        );
}

#[derive(Resource, Default)]
struct Profiler {
    is_frozen: bool,
    /// The oldest first.
    frames: VecDeque<FrameTimes>,
    ui_started: Option<Instant>,
}

/// The milliseconds of each stage of one frame.
struct FrameTimes(Vec<f64>);

impl FrameTimes {
    fn of_stage(&self, stage: usize) -> f64 {
        self.0.get(stage).copied().unwrap_or(0.0)
    }

    fn before_stage(&self, stage: usize) -> f64 {
        self.0.iter().take(stage).sum()
    }

    fn total(&self) -> f64 {
        self.0.iter().sum()
    }
}

/// Keeps the last frame's times, and turns timing on or off for this one.
fn begin_frame(
    panel: Res<ToolPanel>,
    time: Res<Time<Real>>,
    mut profiler: ResMut<Profiler>,
    mut timings: ResMut<FrameTimings>,
) {
    if timings.is_on {
        profiler
            .frames
            .push_back(FrameTimes(mem::take(&mut timings.stage_ms)));
        if profiler.frames.len() > MAX_FRAMES {
            profiler.frames.pop_front();
        }
    }

    timings.is_on = panel.is_showing(Tab::Profiler) && !profiler.is_frozen;
    // Counting takes a slow frame of its own, so it is done once a second.
    let starts_new_second = time.elapsed_secs().fract() < time.delta_secs();
    if timings.is_on && starts_new_second {
        timings.counts = None;
    }
}

fn start_ui_timer(mut profiler: ResMut<Profiler>) {
    profiler.ui_started = Some(Instant::now());
}

fn stop_ui_timer(profiler: Res<Profiler>, mut timings: ResMut<FrameTimings>) {
    if let Some(started) = profiler.ui_started {
        timings.add_since("interface", started);
    }
}

fn draw(context: Res<UiContext>, timings: Res<FrameTimings>, mut profiler: ResMut<Profiler>) {
    panel::body(&context, |ui| {
        ui.checkbox(&mut profiler.is_frozen, "Freeze the graph");
        graph(ui, &timings.stages, &profiler.frames);
        egui::Grid::new("stages")
            .striped(true)
            .min_col_width(100.0)
            .show(ui, |ui| {
                stage_rows(ui, &timings.stages, &profiler.frames);
                count_rows(ui, timings.counts.as_ref());
            });
    });
}

/// A stacked bar for each frame.
fn graph(ui: &mut Ui, stages: &[String], frames: &VecDeque<FrameTimes>) {
    let plot = fixed_plot("frames", 150.0, 0.0..=MAX_FRAMES as f64).show_axes([false, true]);
    plot.show(ui, |plot| {
        for (stage, name) in stages.iter().enumerate() {
            let colour = stage_colour(stage);
            let bars = frames.iter().enumerate().map(|(x, frame)| {
                Bar::new(x as f64, frame.of_stage(stage))
                    .base_offset(frame.before_stage(stage))
                    .width(1.0)
                    .fill(colour)
                    .stroke((0.0, colour))
            });
            plot.bar_chart(BarChart::new(name, bars.collect()));
        }
    });
}

fn stage_rows(ui: &mut Ui, stages: &[String], frames: &VecDeque<FrameTimes>) {
    ui.label("ms, on all threads");
    ui.label("mean");
    ui.label("in the worst frame");
    ui.end_row();

    let Some(worst) = frames.iter().max_by(|a, b| a.total().total_cmp(&b.total())) else {
        return;
    };
    for (stage, name) in stages.iter().enumerate() {
        let total: f64 = frames.iter().map(|frame| frame.of_stage(stage)).sum();
        if total > 0.0 {
            ui.colored_label(stage_colour(stage), name);
            ui.monospace(format!("{:7.3}", total / frames.len() as f64));
            ui.monospace(format!("{:7.3}", worst.of_stage(stage)));
            ui.end_row();
        }
    }
}

fn count_rows(ui: &mut Ui, counts: Option<&Counts>) {
    ui.label("In one frame:");
    ui.end_row();
    for (name, count) in counts.into_iter().flat_map(Counts::named) {
        if count > 0.0 {
            let decimals = if count < 10.0 { 2 } else { 0 };
            ui.label(name.replace('_', " "));
            ui.monospace(format!("{count:7.decimals$}"));
            ui.end_row();
        }
    }
}

/// Hues go round by the golden angle, so that neighbours always differ.
fn stage_colour(stage: usize) -> Color32 {
    const GOLDEN_TURN: f32 = 0.382;
    const SATURATIONS: [f32; 3] = [0.8, 0.35, 0.6];

    let hue = (stage as f32 * GOLDEN_TURN).fract();
    Hsva::new(hue, SATURATIONS[stage % SATURATIONS.len()], 0.95, 1.0).into()
}
