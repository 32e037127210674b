//! The tuning tab: sliders that change the car as it drives, what they come to, and saving them.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use bevy::prelude::*;
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Button, Context, Ui},
};
use egui_plot::Line;
use serde::Serialize;

use super::{
    panel::{self, Tab, on_tab},
    plots::line_plot,
    sliders::struct_sliders,
    telemetry::{SLIP, SPEED, Telemetry},
};
use crate::{
    content::{
        self, Name, Result, Source, library::Asset, patch::rewrite, planar, source::to_ron,
        tuning::FOLDER,
    },
    game::{
        notices::Notices,
        profile::Profile,
        schedule::{FrameSet, UiSet},
        session::Session,
        ui::{AMBER, UiContext},
    },
    sim::{
        TICK_SECONDS,
        race::LiveTuning,
        telemetry::{Figures, Measurable},
    },
    store,
    world::{Course, fingerprint},
};

/// How much of the acceleration is plotted.
const PLOTTED_SECONDS: f64 = 15.0;
const TICKS_PER_POINT: usize = 10;
const PLOT_HEIGHT: f32 = 70.0;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        plugin_for::<content::stunt::tuning::Tuning>,
        plugin_for::<content::highway::tuning::Tuning>,
        plugin_for::<planar::Tuning>,
    ));
}

fn plugin_for<T: Tunable>(app: &mut App) {
    app.add_systems(
        Update,
        apply::<T>
            .run_if(resource_exists::<EditedTuning<T>>)
            .after(FrameSet::Navigate)
            .before(FrameSet::Race),
    )
    .add_systems(
        EguiPrimaryContextPass,
        draw::<T>.run_if(on_tab(Tab::Tuning)).in_set(UiSet::Tools),
    );
}

trait Tunable: Asset + Measurable + Serialize + Reflect + Clone {}

impl<T: Asset + Measurable + Serialize + Reflect + Clone> Tunable for T {}

/// The sliders' values. They last through restarts, until the course changes.
#[derive(Resource)]
struct EditedTuning<T: Tunable> {
    values: T,
    course: Weak<Course>,
}

/// Gives a driven race the sliders' values.
fn apply<T: Tunable>(
    mut commands: Commands,
    edited: Res<EditedTuning<T>>,
    mut session: ResMut<Session>,
) {
    if edited.course.as_ptr() != Arc::as_ptr(session.course()) {
        commands.remove_resource::<EditedTuning<T>>();
        return;
    }
    // Every car that shares the first seat's file takes its values.
    let tuned = session
        .race()
        .cars()
        .filter(|car| car.entrant().car.tuning == *session.course().tuning());
    let tuned: Vec<usize> = tuned.map(|car| car.index).collect();
    if session.is_driven()
        && let Some(mut live) = session
            .presentation
            .race
            .world
            .get_resource_mut::<LiveTuning<T>>()
        && fingerprint(live.of(0)) != fingerprint(&edited.values)
    {
        for index in tuned {
            live.0.0[index] = edited.values.clone();
        }
        session.note_edit();
    }
}

fn draw<T: Tunable>(
    mut commands: Commands,
    context: Res<UiContext>,
    session: Res<Session>,
    profile: Res<Profile>,
    telemetry: Res<Telemetry>,
    edited: Option<Res<EditedTuning<T>>>,
    mut notices: ResMut<Notices>,
) {
    let Some(LiveTuning(live)) = session.race().world.get_resource::<LiveTuning<T>>() else {
        return;
    };
    let mut values = edited
        .as_ref()
        .map_or(live.of(0), |edited| &edited.values)
        .clone();
    let course = session.course();
    let differs_from_file = fingerprint(&values) != course.field.first_fingerprint;
    let figures = values.figures();

    let mut new_values = None;
    panel::body(&context, |ui| {
        ui.horizontal(|ui| {
            let unsaved_mark = if differs_from_file { " *" } else { "" };
            ui.heading(format!("{}.ron{unsaved_mark}", course.tuning()));

            if ui
                .add_enabled(differs_from_file, Button::new("Save"))
                .clicked()
                && let Some(path) = notices.report(save(&profile, course.tuning(), &values))
            {
                notices.toast(format!("Saved {}", path.display()));
            }
            if ui
                .add_enabled(differs_from_file, Button::new("Revert"))
                .clicked()
            {
                let read = profile.loader().asset::<T>(course.tuning(), None);
                new_values = Some(read.map(|(values, _)| values));
            }
        });
        figures_table(ui, &figures);

        ui.spacing_mut().slider_width = 110.0;
        if struct_sliders(ui, values.as_partial_reflect_mut()) {
            new_values = Some(check_as_a_file(&values));
        }
    });
    plots_window(&context, &figures, &telemetry);

    if let Some(values) = new_values.and_then(|result| notices.report(result)) {
        commands.insert_resource(EditedTuning {
            values,
            course: Arc::downgrade(course),
        });
    }
}

/// The car may not have values that its file could not.
fn check_as_a_file<T: Tunable>(values: &T) -> Result<T> {
    Source::new("the tuning", to_ron(values, 2)?).parse()
}

fn figures_table(ui: &mut Ui, figures: &Figures) {
    let top_kmh = figures.top_kmh();
    let sprint_kmh = figures.sprint_kmh();
    let test_kmh = top_kmh.min(100.0);

    egui::Grid::new("figures").show(ui, |ui| {
        let mut row = |name: String, value: String| {
            ui.label(name);
            ui.colored_label(AMBER, value);
            ui.end_row();
        };
        if let Some(seconds) = figures.seconds_to(sprint_kmh) {
            row(format!("0 to {sprint_kmh} km/h"), format!("{seconds:.2} s"));
        }
        row("Top speed".into(), format!("{top_kmh:.0} km/h"));
        if let Some(metres) = figures.circle_metres {
            row(
                format!("Turning circle at {test_kmh:.0} km/h"),
                format!("{metres:.1} m"),
            );
        }
        row(
            format!("Braking from {test_kmh:.0} km/h"),
            format!("{:.1} m", figures.braking_metres),
        );
    });
}

fn plots_window(context: &Context, figures: &Figures, telemetry: &Telemetry) {
    let mut points = Vec::new();
    for (tick, &speed_kmh) in figures
        .speeds_kmh
        .iter()
        .enumerate()
        .step_by(TICKS_PER_POINT)
    {
        let seconds = tick as f64 * TICK_SECONDS;
        if seconds < PLOTTED_SECONDS {
            points.push([seconds, speed_kmh]);
        }
    }
    let acceleration = Line::new("speed", points).color(AMBER);

    egui::Window::new("Plots")
        .default_pos([8.0, 240.0])
        .resizable(false)
        .show(context, |ui| {
            let title = "Flat out from rest, km/h by seconds";
            line_plot(
                ui,
                title,
                PLOT_HEIGHT,
                0.0..=PLOTTED_SECONDS,
                [acceleration],
            );
            telemetry.plot(ui, &SPEED, PLOT_HEIGHT);
            telemetry.plot(ui, &SLIP, PLOT_HEIGHT);
        });
}

/// Writes the values that differ into the file in use. One that is inside the game is copied to the player's folder.
fn save<T: Tunable>(profile: &Profile, name: &Name, values: &T) -> Result<PathBuf> {
    let loader = profile.loader();
    let (old, source) = loader.asset::<T>(name, None)?;
    let wanted = to_ron(values, 0)?;
    let text = rewrite(&source.text(), &to_ron(&old, 0)?, &wanted)?;

    // Only the loader can tell what the text means, since it may be `like` another file.
    let read_back = T::read(&loader, &Source::new(&source.label, text.as_bytes()));
    if read_back.and_then(|read| to_ron(&read, 0)).ok() != Some(wanted) {
        return Err(source.error("it would not read back the same, so it was not saved"));
    }

    let own_path = Path::new(&source.label);
    let path = if own_path.is_absolute() {
        own_path.to_owned()
    } else {
        profile.folder()?.join(FOLDER).join(format!("{name}.ron"))
    };
    store::save(&path, text.as_bytes())?;
    Ok(path)
}
