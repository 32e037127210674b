//! A graph of frame times by stage, and counts of the work in a frame.

use std::{collections::VecDeque, time::Instant};

use bevy::prelude::*;
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Color32, ecolor::Hsva},
};
use egui_plot::{Bar, BarChart};

use super::{Tab, Tools, body, shows, still_plot};
use crate::{
    content::image::Image as Frame,
    game::{Interface, Layer},
    render::{Renderer, probe::Counts},
    scene::Scene,
};

const FRAMES: usize = 180;

pub fn plugin(app: &mut App) {
    app.init_resource::<Profile>()
        .add_systems(First, begin_frame);
    let start =
        |mut profile: ResMut<Profile>| profile.interface_began = profile.is_on.then(Instant::now);
    let stop = |mut profile: ResMut<Profile>| {
        profile
            .interface_began
            .into_iter()
            .for_each(|began| profile.note("interface", began))
    };
    app.add_systems(
        EguiPrimaryContextPass,
        (
            start.in_set(Layer::Begin),
            show.run_if(shows(Tab::Profiler)).in_set(Layer::Tools),
            stop.in_set(Layer::End),
        ),
    );
}

#[derive(Resource, Default)]
pub struct Profile {
    is_on: bool,
    is_frozen: bool,
    /// In the order that they were first seen.
    stages: Vec<String>,
    /// The milliseconds of each stage, in each of the last frames.
    frames: VecDeque<Vec<f64>>,
    counts: Option<Counts>,
    interface_began: Option<Instant>,
}

impl Profile {
    pub fn note(&mut self, stage: &str, since: Instant) {
        if self.is_on {
            self.add(stage, since.elapsed().as_secs_f64() * 1000.0);
        }
    }

    fn add(&mut self, stage: &str, ms: f64) {
        let number = self
            .stages
            .iter()
            .position(|known| known == stage)
            .unwrap_or_else(|| {
                self.stages.push(stage.into());
                self.stages.len() - 1
            });
        if let Some(frame) = self.frames.back_mut() {
            frame.resize(frame.len().max(number + 1), 0.0);
            frame[number] += ms;
        }
    }

    /// Draws a frame, and times it if the profiler is showing.
    pub fn draw(&mut self, renderer: &mut Renderer, scene: &Scene, frame: &mut Frame) {
        if self.is_on && self.counts.is_none() {
            self.counts = Some(renderer.probe(scene, frame).counts);
        }
        renderer.stopwatch.is_on = self.is_on;
        renderer.draw(scene, frame);
        if self.is_on {
            renderer
                .stopwatch
                .take()
                .iter()
                .for_each(|(stage, ms)| self.add(stage, *ms));
        }
    }
}

fn begin_frame(tools: Res<Tools>, mut profile: ResMut<Profile>, time: Res<Time<Real>>) {
    profile.is_on = tools.is_open && tools.tab == Tab::Profiler && !profile.is_frozen;
    if profile.is_on {
        profile.frames.push_back(Vec::new());
        let extra = profile.frames.len().saturating_sub(FRAMES);
        profile.frames.drain(..extra);
        // Counting takes a slow frame of its own, so it is done once a second.
        profile
            .counts
            .take_if(|_| time.elapsed_secs().fract() < time.delta_secs());
    }
}

fn colour(stage: usize) -> Color32 {
    Hsva::new(
        (stage as f32 * 0.382).fract(),
        [0.8, 0.35, 0.6][stage % 3],
        0.95,
        1.0,
    )
    .into()
}

fn show(context: Res<Interface>, mut profile: ResMut<Profile>) {
    body(&context, |ui| {
        ui.checkbox(&mut profile.is_frozen, "Freeze the graph");
        let frames: Vec<_> = profile
            .frames
            .iter()
            .take(profile.frames.len().saturating_sub(1))
            .collect();
        let time = |frame: &[f64], stage: usize| frame.get(stage).copied().unwrap_or(0.0);
        let chart = |(stage, name): (usize, &String)| {
            let bar = |(x, frame): (usize, &&Vec<f64>)| {
                Bar::new(x as f64, time(frame, stage))
                    .base_offset(frame.iter().take(stage).sum())
                    .width(1.0)
                    .fill(colour(stage))
                    .stroke((0.0, colour(stage)))
            };
            BarChart::new(name, frames.iter().enumerate().map(bar).collect())
        };
        let plot =
            still_plot("frames", 150.0, [[0.0; 2], [FRAMES as f64, 1.0]]).show_axes([false, true]);
        plot.show(ui, |plot| {
            profile
                .stages
                .iter()
                .enumerate()
                .for_each(|stage| plot.bar_chart(chart(stage)))
        });
        let worst = frames
            .iter()
            .max_by(|a, b| a.iter().sum::<f64>().total_cmp(&b.iter().sum()));
        egui::Grid::new("stages")
            .striped(true)
            .min_col_width(100.0)
            .show(ui, |ui| {
                ["ms, on all threads", "mean", "in the worst frame"]
                    .into_iter()
                    .for_each(|heading| drop(ui.label(heading)));
                ui.end_row();
                for (stage, name) in profile
                    .stages
                    .iter()
                    .enumerate()
                    .filter(|(stage, _)| frames.iter().any(|frame| time(frame, *stage) > 0.0))
                {
                    ui.colored_label(colour(stage), name);
                    ui.monospace(format!(
                        "{:7.3}",
                        frames.iter().map(|frame| time(frame, stage)).sum::<f64>()
                            / frames.len() as f64
                    ));
                    ui.monospace(format!(
                        "{:7.3}",
                        worst.map_or(0.0, |frame| time(frame, stage))
                    ));
                    ui.end_row();
                }
                ui.label("In one frame:");
                ui.end_row();
                for (things, count) in profile
                    .counts
                    .iter()
                    .flat_map(Counts::named)
                    .filter(|(_, count)| *count > 0.0)
                {
                    ui.label(things.replace('_', " "));
                    ui.monospace(format!("{count:7.*}", if count < 10.0 { 2 } else { 0 }));
                    ui.end_row();
                }
            });
    });
}
