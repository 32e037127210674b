//! Live plots of the car's speed, slip, suspension and inputs, laid over the first ghost's.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::{EguiPrimaryContextPass, egui::Ui};
use egui_plot::{Line, LineStyle};

use super::{Tab, body, plot, shows};
use crate::{
    game::{
        Game, Layer,
        job::Job,
        menu::board::{AMBER, CYAN},
        session::{Session, Taint},
    },
    sim::{Input, Race, Setup, TICK_SECONDS, driver::drive, replay::Replay, telemetry::Sample},
    world::Course,
};

/// How far back the plots reach.
const TICKS: u32 = 800;

pub type Series = (&'static str, fn(&Sample) -> f64);
pub const SPEED: Series = ("Speed, km/h", |sample| sample.speed_kmh);
pub const SLIP: Series = ("Slip, degrees", |sample| sample.slip_degrees);
const OTHERS: [Series; 3] = [
    ("Suspension, cm", |sample| sample.suspension_cm),
    ("Steering", |sample| sample.input.steer()),
    ("Throttle less brakes", |sample| {
        sample.input.throttle() - sample.input.brake() - 0.5 * f64::from(sample.input.handbrake)
    }),
];

pub fn plugin(app: &mut App) {
    app.init_resource::<Telemetry>().add_systems(
        EguiPrimaryContextPass,
        show.run_if(shows(Tab::Telemetry)).in_set(Layer::Tools),
    );
}

#[derive(Resource, Default)]
pub struct Telemetry {
    own: Vec<Sample>,
    /// Fills in what was missed while the plots were closed, or was jumped over.
    past: Job<Vec<Sample>>,
    ghost: (Option<Arc<Replay>>, Job<Vec<Sample>>, Vec<Sample>),
}

fn measure(course: Arc<Course>, setup: Setup, mut inputs: Vec<Vec<Input>>) -> Job<Vec<Sample>> {
    Job::start(move || {
        let (mut samples, ticks) = (Vec::new(), inputs[0].len() as u32);
        drive(&mut Race::new(&course, setup), &mut inputs, ticks, |race| {
            samples.push(Sample::of(race.car(0)))
        });
        samples
    })
}

impl Telemetry {
    /// Call in each frame that it shows.
    pub fn follow(&mut self, session: &Session) {
        let now = Sample::of(session.show.race.car(0));
        if let Some(past) = self.past.finished() {
            self.own.splice(
                ..self
                    .own
                    .partition_point(|sample| (sample.tick as usize) < past.len()),
                past,
            );
        }
        self.own
            .truncate(self.own.partition_point(|sample| sample.tick < now.tick));
        let has_gap = session.tick() > self.own.last().map_or(0, |last| last.tick) + 100;
        if has_gap && !self.past.is_running() && session.taint < Some(Taint::Reloaded) {
            self.past = measure(
                session.course().clone(),
                session.show.race.setup.clone(),
                session.inputs_so_far().map(<[_]>::to_vec).collect(),
            );
        }
        self.own.push(now);
        let (known, job, samples) = &mut self.ghost;
        let ghost = session
            .show
            .ghosts
            .iter()
            .map(|ghost| &ghost.run)
            .find(|run| run.outdated_by(session.course()).is_none());
        if ghost.map(Arc::as_ptr) != known.as_ref().map(Arc::as_ptr) {
            (*known, *samples) = (ghost.cloned(), Vec::new());
            *job = ghost.map_or_else(Job::default, |run| {
                measure(
                    session.course().clone(),
                    run.setup.clone(),
                    run.seats.iter().map(|seat| seat.inputs.clone()).collect(),
                )
            });
        }
        *samples = job.finished().unwrap_or(std::mem::take(samples));
    }

    pub fn plot(&self, ui: &mut Ui, (title, value): Series, height: f32) {
        let end = self.own.last().map_or(0, |last| last.tick).max(TICKS);
        let points = |samples: &[Sample]| {
            let shown = &samples[samples.partition_point(|sample| sample.tick < end - TICKS)
                ..samples.partition_point(|sample| sample.tick <= end)];
            shown
                .iter()
                .map(|sample| [f64::from(sample.tick) * TICK_SECONDS, value(sample)])
                .collect::<Vec<_>>()
        };
        let ghost = Line::new("ghost", points(&self.ghost.2))
            .color(CYAN)
            .style(LineStyle::dashed_dense());
        plot(
            ui,
            title,
            height,
            [end - TICKS, end].map(|tick| f64::from(tick) * TICK_SECONDS),
            [ghost, Line::new("car", points(&self.own)).color(AMBER)],
        );
    }
}

fn show(game: Game, mut telemetry: ResMut<Telemetry>) {
    telemetry.follow(&game.session);
    body(&game.interface, |ui| {
        ui.label(if telemetry.ghost.0.is_some() {
            "The car is the solid line, and the ghost the dashed one."
        } else {
            "There is no current ghost to compare with."
        });
        [SPEED, SLIP]
            .into_iter()
            .chain(OTHERS)
            .for_each(|series| telemetry.plot(ui, series, 84.0));
    });
}
