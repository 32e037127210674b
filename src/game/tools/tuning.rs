//! The tuning panel. Its sliders, units and help come from the tuning's own type.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use bevy::{
    prelude::*,
    reflect::{NamedField, ReflectMut},
};
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Slider, SliderClamping, Ui},
};
use egui_plot::Line;
use serde::Serialize;

use super::{
    Tab, body, plot, shows,
    telemetry::{SLIP, SPEED, Telemetry},
};
use crate::{
    content::{
        self, Result, Source,
        library::Asset,
        patch::rewrite,
        planar::{self, Ground},
        source::to_ron,
        tuning::{Checked, FOLDER},
    },
    game::{Game, Layer, Step, menu::board::AMBER},
    sim::{TICK_SECONDS, race::LiveTuning, telemetry::Figures},
    store,
    world::{Course, fingerprint},
};

pub fn plugin(app: &mut App) {
    app.add_plugins((
        bench::<content::stunt::tuning::Tuning>,
        bench::<content::highway::tuning::Tuning>,
        bench::<planar::Tuning>,
    ));
}

fn bench<T: Tunable>(app: &mut App) {
    app.insert_resource(Bench::<T>(None)).add_systems(
        Update,
        apply::<T>
            .after(Step::Load)
            .before(Step::Race)
            .run_if(|bench: Res<Bench<T>>| bench.0.is_some()),
    );
    app.add_systems(
        EguiPrimaryContextPass,
        show::<T>.run_if(shows(Tab::Tuning)).in_set(Layer::Tools),
    );
}

trait Tunable: Asset + Serialize + Reflect + Clone {
    /// On the best ground.
    fn figures(&self) -> Figures;
}

impl Tunable for content::stunt::tuning::Tuning {
    fn figures(&self) -> Figures {
        Figures::of(self.chassis(), &self.surfaces.concrete)
    }
}

impl Tunable for content::highway::tuning::Tuning {
    fn figures(&self) -> Figures {
        Figures::of_highway(&self.engine)
    }
}

impl Tunable for planar::Tuning {
    fn figures(&self) -> Figures {
        Figures::of(self.chassis(), self.surface(Ground::Tarmac))
    }
}

/// Values that differ from the file's, which last through restarts, and the course that they are for.
#[derive(Resource)]
struct Bench<T: Tunable>(Option<(T, Weak<Course>)>);

fn apply<T: Tunable>(mut bench: ResMut<Bench<T>>, mut game: Game) {
    bench
        .0
        .take_if(|(_, course)| course.as_ptr() != Arc::as_ptr(game.session.course()));
    let (Some((values, _)), None) = (&bench.0, &game.session.watching) else {
        return;
    };
    if let Some(mut live) = game
        .session
        .show
        .race
        .world
        .get_resource_mut::<LiveTuning<T>>()
        .filter(|live| fingerprint(&live.0) != fingerprint(values))
    {
        live.0 = values.clone();
        game.session.note_edit();
    }
}

fn show<T: Tunable>(mut bench: ResMut<Bench<T>>, mut game: Game, mut telemetry: ResMut<Telemetry>) {
    let Some(LiveTuning(live)) = game.session.show.race.world.get_resource::<LiveTuning<T>>()
    else {
        return;
    };
    let (mut values, course) = (
        bench.0.as_ref().map_or(live, |(values, _)| values).clone(),
        game.session.course().clone(),
    );
    let (context, is_changed, figures) = (
        game.interface.0.clone(),
        fingerprint(&values) != course.fingerprints.tuning,
        values.figures(),
    );
    telemetry.follow(&game.session);
    body(&context, |ui| {
        ui.horizontal(|ui| {
            ui.heading(format!(
                "{}.ron{}",
                course.tuning,
                if is_changed { " *" } else { "" }
            ));
            if ui
                .add_enabled(is_changed, egui::Button::new("Save"))
                .clicked()
            {
                let saved = save(&game, &values);
                game.notices
                    .report(saved)
                    .inspect(|path| game.notices.toast(format!("Saved {}", path.display())));
            }
            if ui
                .add_enabled(is_changed, egui::Button::new("Revert"))
                .clicked()
            {
                let read = game.player.loader().asset::<T>(&course.tuning, None);
                bench.0 = game
                    .notices
                    .report(read)
                    .map(|(own, _)| (own, Arc::downgrade(&course)))
                    .or(bench.0.take());
            }
        });
        results(ui, &figures);
        ui.spacing_mut().slider_width = 110.0;
        if fields(ui, values.as_partial_reflect_mut()) {
            // A file could not hold it, so nor can the car.
            let checked =
                to_ron(&values, 2).and_then(|text| Source::new("the tuning", text).parse::<T>());
            bench.0 = game
                .notices
                .report(checked)
                .map(|values| (values, Arc::downgrade(&course)))
                .or(bench.0.take());
        }
    });
    egui::Window::new("Plots")
        .default_pos([8.0, 240.0])
        .resizable(false)
        .show(&context, |ui| {
            let curve = figures
                .speeds_kmh
                .iter()
                .enumerate()
                .take(1500)
                .step_by(10)
                .map(|(tick, &kmh)| [tick as f64 * TICK_SECONDS, kmh]);
            plot(
                ui,
                "Flat out from rest, km/h by seconds",
                70.0,
                [0.0, 15.0],
                [Line::new("speed", curve.collect::<Vec<_>>()).color(AMBER)],
            );
            [SPEED, SLIP]
                .into_iter()
                .for_each(|series| telemetry.plot(ui, series, 70.0));
        });
}

fn results(ui: &mut Ui, figures: &Figures) {
    let mark = if figures.top_kmh() > 100.0 {
        100.0
    } else {
        60.0
    };
    let from = figures.top_kmh().min(100.0);
    let rows = [
        (
            format!("0 to {mark} km/h"),
            figures
                .seconds_to(mark)
                .map(|seconds| format!("{seconds:.2} s")),
        ),
        (
            "Top speed".into(),
            Some(format!("{:.0} km/h", figures.top_kmh())),
        ),
        (
            format!("Turning circle at {from:.0} km/h"),
            figures.circle_metres.map(|metres| format!("{metres:.1} m")),
        ),
        (
            format!("Braking from {from:.0} km/h"),
            Some(format!("{:.1} m", figures.braking_metres)),
        ),
    ];
    egui::Grid::new("results").show(ui, |ui| {
        for (name, value) in rows
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
        {
            ui.label(name);
            ui.colored_label(AMBER, value);
            ui.end_row();
        }
    });
}

/// Writes the values that differ into the file in use. One that is inside the game is copied to the player's folder.
fn save<T: Tunable>(game: &Game, values: &T) -> Result<PathBuf> {
    let name = &game.session.course().tuning;
    let loader = game.player.loader();
    let (old, source) = loader.asset::<T>(name, None)?;
    let wanted = to_ron(values, 0)?;
    let text = rewrite(&source.text(), &to_ron(&old, 0)?, &wanted)?;

    // Only the loader can tell what the text means, since it may be `like` another file.
    let read_back = T::read(&loader, &Source::new(&source.label, text.as_bytes()));
    if read_back.and_then(|read| to_ron(&read, 0)).ok() != Some(wanted) {
        return Err(source.error("it would not read back the same, so it was not saved"));
    }

    let own = Path::new(&source.label);
    let path = if own.is_absolute() {
        own.to_owned()
    } else {
        game.player
            .folder()?
            .join(FOLDER)
            .join(format!("{name}.ron"))
    };
    store::save(&path, text.as_bytes()).map(|()| path)
}

/// Returns whether any changed.
fn fields(ui: &mut Ui, value: &mut dyn PartialReflect) -> bool {
    let ReflectMut::Struct(group) = value.reflect_mut() else {
        return some(value).is_some_and(|inner| fields(ui, inner));
    };
    let mut is_changed = false;
    for (number, field) in group
        .get_represented_struct_info()
        .into_iter()
        .flat_map(|info| info.iter().enumerate())
    {
        let Some(value) = group.field_at_mut(number) else {
            continue;
        };
        let (name, help) = (
            field.name().trim_end_matches("_metres").replace('_', " "),
            field.docs().unwrap_or("").trim().replace("\n ", " "),
        );
        match field.get_attribute::<Checked>() {
            Some(checked) => {
                is_changed |= sliders(ui, value, (&name, &help, unit(field, &help)), checked)
            }
            None if matches!(value.reflect_mut(), ReflectMut::Enum(option) if option.field_len() == 0) =>
                {}
            None => {
                is_changed |= ui
                    .collapsing(name, |ui| fields(ui, value))
                    .body_returned
                    .unwrap_or(false)
            }
        }
    }
    is_changed
}

fn some(option: &mut dyn PartialReflect) -> Option<&mut dyn PartialReflect> {
    if let ReflectMut::Enum(option) = option.reflect_mut() {
        option.field_at_mut(0)
    } else {
        None
    }
}

/// Its help ends with `In UNIT.`, or else its name says.
fn unit<'a>(field: &NamedField, help: &'a str) -> &'a str {
    let named = [
        ("kmh", "km/h"),
        ("metres", "m"),
        ("seconds", "s"),
        ("degrees", "°"),
    ]
    .into_iter()
    .find(|(word, _)| field.name().ends_with(word));
    let stated = help
        .rsplit(". ")
        .next()
        .and_then(|last| last.strip_prefix("In ")?.strip_suffix('.'));
    stated.or(named.map(|(_, unit)| unit)).unwrap_or("")
}

/// A slider for a number, or for each of a list of them.
fn sliders(
    ui: &mut Ui,
    value: &mut dyn PartialReflect,
    words @ (name, help, unit): (&str, &str, &str),
    checked: &Checked,
) -> bool {
    if let Some(number) = value.try_downcast_mut::<f64>() {
        let range = checked.range();
        let slider = Slider::new(number, range.clone())
            .logarithmic(*range.end() > 5.0)
            .smallest_positive(range.end() / 200.0)
            .clamping(SliderClamping::Edits);
        return ui
            .add(slider.max_decimals(3).text(if unit.is_empty() {
                name.into()
            } else {
                format!("{name} ({unit})")
            }))
            .on_hover_text(help)
            .changed();
    }
    match value.reflect_mut() {
        ReflectMut::Array(pair) => {
            (0..pair.len())
                .filter(|&index| {
                    pair.get_mut(index)
                        .is_some_and(|part| sliders(ui, part, words, checked))
                })
                .count()
                > 0
        }
        ReflectMut::List(points) => {
            ui.label(format!("{name} ({unit})")).on_hover_text(help);
            let count = points.len();
            let mut row = |ui: &mut Ui, index: usize| {
                ui.spacing_mut().slider_width = 90.0;
                points
                    .get_mut(index)
                    .is_some_and(|point| sliders(ui, point, ("", help, ""), checked))
            };
            (0..count)
                .filter(|&index| ui.horizontal(|ui| row(ui, index)).inner)
                .count()
                > 0
        }
        _ => false,
    }
}
