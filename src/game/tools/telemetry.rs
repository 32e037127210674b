//! Live plots of the car's speed, slip, suspension and inputs, laid over the first ghost's.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::{EguiPrimaryContextPass, egui::Ui};
use egui_plot::{Line, LineStyle};

use super::{
    panel::{self, Tab, on_tab},
    plots::line_plot,
};
use crate::{
    game::{
        background,
        schedule::{FrameSet, UiSet},
        session::Session,
        ui::{AMBER, CYAN, UiContext},
    },
    platform::tasks::Task,
    sim::{
        Input, Race, Setup, TICK_SECONDS, TICKS_PER_SECOND, driver::drive, replay::Replay,
        telemetry::Sample,
    },
    world::Course,
};

/// How far back the plots reach.
const PLOTTED_TICKS: u32 = 8 * TICKS_PER_SECOND;
/// A longer gap in the samples than this is filled in by simulating the run again.
const MAX_GAP_TICKS: u32 = TICKS_PER_SECOND;

/// One quantity to plot.
pub(super) struct Series {
    title: &'static str,
    value: fn(&Sample) -> f64,
}

pub(super) const SPEED: Series = Series {
    title: "Speed, km/h",
    value: |sample| sample.speed_kmh,
};
pub(super) const SLIP: Series = Series {
    title: "Slip, degrees",
    value: |sample| sample.slip_degrees,
};
const SUSPENSION: Series = Series {
    title: "Suspension, cm",
    value: |sample| sample.suspension_cm,
};
const STEERING: Series = Series {
    title: "Steering",
    value: |sample| sample.input.steer(),
};
const PEDALS: Series = Series {
    title: "Throttle less brakes",
    value: |Sample { input, .. }| {
        input.throttle() - input.brake() - 0.5 * f64::from(input.handbrake)
    },
};

pub(super) fn plugin(app: &mut App) {
    let is_plotted = on_tab(Tab::Telemetry).or_else(on_tab(Tab::Tuning));
    app.init_resource::<Telemetry>()
        .add_systems(
            Update,
            (sample_car, sample_ghost)
                .run_if(is_plotted)
                .in_set(FrameSet::Present),
        )
        .add_systems(
            EguiPrimaryContextPass,
            draw.run_if(on_tab(Tab::Telemetry)).in_set(UiSet::Tools),
        );
}

#[derive(Resource, Default)]
pub(super) struct Telemetry {
    car: Trace,
    ghost: Trace,
    /// The run that `ghost` is of.
    ghost_run: Option<Arc<Replay>>,
}

/// A car's samples, in order of their ticks.
#[derive(Default)]
struct Trace {
    samples: Vec<Sample>,
    /// Makes a sample for every tick from the start.
    simulation: Task<Vec<Sample>>,
}

impl Trace {
    /// `inputs` has a list for each seat.
    fn simulate(
        &mut self,
        course: Arc<Course>,
        setup: Setup,
        seat: usize,
        mut inputs: Vec<Vec<Input>>,
    ) {
        self.simulation = background::spawn(move || {
            let ticks = inputs[seat].len() as u32;
            let mut samples = Vec::new();
            drive(&mut Race::new(&course, setup), &mut inputs, ticks, |race| {
                samples.push(Sample::of(race.car(seat)))
            });
            samples
        });
    }

    /// The simulated samples replace those of the same ticks.
    fn receive_simulation(&mut self) {
        if let Some(simulated) = self.simulation.poll() {
            let replaced = self.count_before(simulated.len() as u32);
            self.samples.splice(..replaced, simulated);
        }
    }

    fn count_before(&self, tick: u32) -> usize {
        self.samples.partition_point(|sample| sample.tick < tick)
    }

    fn last_tick(&self) -> u32 {
        self.samples.last().map_or(0, |sample| sample.tick)
    }

    /// Each point's seconds and value, from one tick to another.
    fn points(&self, series: &Series, first_tick: u32, last_tick: u32) -> Vec<[f64; 2]> {
        let samples =
            &self.samples[self.count_before(first_tick)..self.count_before(last_tick + 1)];
        samples
            .iter()
            .map(|sample| [seconds(sample.tick), (series.value)(sample)])
            .collect()
    }
}

fn seconds(tick: u32) -> f64 {
    f64::from(tick) * TICK_SECONDS
}

fn sample_car(session: Res<Session>, mut telemetry: ResMut<Telemetry>) {
    let trace = &mut telemetry.car;
    let now = Sample::of(session.car());
    trace.receive_simulation();
    // After a rewind or a restart, what followed no longer holds.
    trace.samples.truncate(trace.count_before(now.tick));

    // Ticks are missed while the plots are closed, and when they are jumped over.
    let has_gap = session.tick() > trace.last_tick() + MAX_GAP_TICKS;
    if has_gap && !trace.simulation.is_pending() && session.is_replayable() {
        let inputs = session.inputs_so_far().map(<[_]>::to_vec).collect();
        let setup = session.race().setup.clone();
        trace.simulate(
            session.course().clone(),
            setup,
            session.followed_seat(),
            inputs,
        );
    }
    trace.samples.push(now);
}

/// Only a ghost that is not outdated can be simulated.
fn sample_ghost(session: Res<Session>, mut telemetry: ResMut<Telemetry>) {
    let mut runs = session.presentation.ghosts.iter().map(|ghost| &ghost.run);
    let run = runs.find(|run| run.outdated_by(session.course()).is_none());

    if run.map(Arc::as_ptr) != telemetry.ghost_run.as_ref().map(Arc::as_ptr) {
        telemetry.ghost_run = run.cloned();
        telemetry.ghost = Trace::default();
        if let Some(run) = run {
            let inputs = run.seats.iter().map(|seat| seat.inputs.clone()).collect();
            telemetry
                .ghost
                .simulate(session.course().clone(), run.setup.clone(), 0, inputs);
        }
    }
    telemetry.ghost.receive_simulation();
}

impl Telemetry {
    pub fn plot(&self, ui: &mut Ui, series: &Series, height: f32) {
        let last_tick = self.car.last_tick().max(PLOTTED_TICKS);
        let first_tick = last_tick - PLOTTED_TICKS;
        let ghost = Line::new("ghost", self.ghost.points(series, first_tick, last_tick))
            .color(CYAN)
            .style(LineStyle::dashed_dense());
        let car = Line::new("car", self.car.points(series, first_tick, last_tick)).color(AMBER);
        line_plot(
            ui,
            series.title,
            height,
            seconds(first_tick)..=seconds(last_tick),
            [ghost, car],
        );
    }
}

fn draw(context: Res<UiContext>, telemetry: Res<Telemetry>) {
    panel::body(&context, |ui| {
        ui.label(match telemetry.ghost_run {
            Some(_) => "The car is the solid line, and the ghost the dashed one.",
            None => "There is no current ghost to compare with.",
        });
        for series in [SPEED, SLIP, SUSPENSION, STEERING, PEDALS] {
            telemetry.plot(ui, &series, 84.0);
        }
    });
}
