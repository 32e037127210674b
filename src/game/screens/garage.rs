//! The garage: the cars of each class with their figures, and the liveries. The focused one turns on the turntable.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2, vec2};

use crate::{
    content::{
        car::{CarChoices, Class, Entry},
        livery::Livery,
    },
    game::{
        catalogue::{GarageCar, MapCatalogue},
        cutscene::Cutscene,
        menu::{AddMenu, Item, Menu, area},
        profile::ProfileMut,
        states::Screen,
        ui::{AMBER, CYAN, GREEN, INK, MIST, WHITE, cycle, to_egui},
    },
    scene::{standings::count_of, tableau::Staging},
    sim::telemetry::Figures,
};

const WIDTH: f32 = 224.0;
const CARS_PER_PAGE: usize = 4;
const SWATCHES_PER_ROW: usize = 11;
/// The standard gravity, in m/s².
const G: f64 = 9.81;
const KMH_PER_MPH: f64 = 1.609;

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(ShownClass(Class::Stunt))
        .add_menu(Screen::Garage, draw);
}

#[derive(Resource)]
struct ShownClass(Class);

fn draw(
    mut menu: ResMut<Menu>,
    mut class: ResMut<ShownClass>,
    catalogue: Res<MapCatalogue>,
    mut profile: ProfileMut,
    mut cutscene: ResMut<Cutscene>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    menu.left_panel(256.0, "GARAGE");
    menu.text_right(
        240.0,
        22.0,
        CYAN,
        &count_of(profile.career.points(), "POINT").to_string(),
    );
    let step = menu.choice(area(16.0, 42.0, WIDTH, 20.0), "CLASS", class.0.name());
    if step != 0 {
        class.0 = cycle(&Class::ALL, class.0, step);
        menu.page = 0;
    }
    let class = class.0;

    let focused_car = list_cars(&mut menu, class, &catalogue, &mut profile);
    let focused_livery = list_liveries(&mut menu, &catalogue, &mut profile);
    if let Some(car) = focused_car.or(catalogue.chosen_car(&profile.settings.cars, class)) {
        draw_figures(&menu, car, &catalogue, profile.settings.mph);
        draw_caption(
            &menu,
            car,
            profile.career.lock_on(&car.name, &catalogue.campaign),
        );
        let livery = focused_livery.map(|livery| livery.name.clone());
        let entry = Entry {
            livery: livery.or(profile.settings.livery.clone()),
            cars: CarChoices::from([(class, car.name.clone())]),
        };
        cutscene.show(Staging::Garage, vec![entry]);
    }

    if menu.back_button(16.0) {
        next_screen.set(Screen::Title);
    }
    if catalogue.cars_of(class).count() > CARS_PER_PAGE
        && menu.footer_button(102.0, 90.0, "MORE CARS >")
    {
        menu.page += 1;
    }
    menu.hints(16.0, Align::Min, "CHOOSE", None);
}

/// Returns the one that has the focus.
fn list_cars<'a>(
    menu: &mut Menu,
    class: Class,
    catalogue: &'a MapCatalogue,
    profile: &mut ProfileMut,
) -> Option<&'a GarageCar> {
    let cars = catalogue.cars_of(class);
    menu.page %= cars.clone().count().div_ceil(CARS_PER_PAGE).max(1);
    let in_use = catalogue
        .chosen_car(&profile.settings.cars, class)
        .map(|car| &car.name);

    let mut focused = None;
    for (row, car) in cars
        .skip(menu.page * CARS_PER_PAGE)
        .take(CARS_PER_PAGE)
        .enumerate()
    {
        let rect = area(16.0, 68.0 + 23.0 * row as f32, WIDTH, 20.0);
        let item = menu.item(rect);
        let is_open = profile
            .career
            .lock_on(&car.name, &catalogue.campaign)
            .is_none();
        menu.fill(rect, item.background());
        let title = menu.truncate(&car.file.title, 1.5, 160.0);
        menu.text(
            rect.min + vec2(6.0, 5.0),
            Align::Min,
            1.5,
            item.text_colour(),
            &title,
        );
        if in_use == Some(&car.name) {
            menu.label(rect, Align::Max, item.dim_colour(), "IN USE");
        } else if !is_open {
            draw_padlock(menu, catalogue, rect.with_min_x(rect.right() - 24.0));
        }

        if item.is_pressed && is_open {
            profile.change_settings(|settings| _ = settings.cars.insert(class, car.name.clone()));
        }
        focused = focused.or(item.is_focused.then_some(car));
    }
    focused
}

/// Returns the one that has the focus.
fn list_liveries<'a>(
    menu: &mut Menu,
    catalogue: &'a MapCatalogue,
    profile: &mut ProfileMut,
) -> Option<&'a Livery> {
    const TOP: f32 = 282.0;
    const HEIGHT: f32 = 30.0;

    let liveries = &catalogue.liveries;
    let points = profile.career.points();
    let chosen = profile.settings.livery.as_ref();
    let in_use = liveries
        .iter()
        .position(|livery| Some(&livery.name) == chosen)
        .unwrap_or(0);
    let rows = liveries.len().div_ceil(SWATCHES_PER_ROW).max(1);
    let pitch = vec2(WIDTH / SWATCHES_PER_ROW as f32, HEIGHT / rows as f32);

    let mut focused = None;
    for (index, livery) in liveries.iter().enumerate() {
        let cell = vec2(
            (index % SWATCHES_PER_ROW) as f32,
            (index / SWATCHES_PER_ROW) as f32,
        );
        let rect = Rect::from_min_size(pos2(16.0, TOP) + pitch * cell, pitch);
        let item = menu.item(rect);
        draw_swatch(menu, rect, item, livery, index == in_use);
        if livery.points > points {
            menu.shade(rect.shrink(2.0), 0.6);
            draw_padlock(menu, catalogue, rect);
        } else if item.is_pressed {
            profile.change_settings(|settings| settings.livery = Some(livery.name.clone()));
        }
        focused = focused.or(item.is_focused.then_some(livery));
    }

    if let Some(livery) = focused.or(liveries.get(in_use)) {
        menu.text_left(
            16.0,
            TOP - 12.0,
            WHITE,
            &menu.truncate(&format!("LIVERY: {}", livery.name), 1.0, 120.0),
        );
        if livery.points > points {
            menu.text_right(
                240.0,
                TOP - 12.0,
                AMBER,
                &format!("NEEDS {}", count_of(livery.points, "POINT")),
            );
        }
    }
    focused
}

fn draw_swatch(menu: &Menu, rect: Rect, item: Item, livery: &Livery, is_in_use: bool) {
    let border = match (item.is_focused, is_in_use) {
        (true, _) => AMBER,
        (false, true) => WHITE,
        (false, false) => INK,
    };
    let [main, trim] = livery.colours.map(to_egui);
    menu.fill(rect, border);
    menu.fill(rect.shrink(2.0), main);
    menu.fill(rect.shrink2(vec2(0.4 * rect.width(), 2.0)), trim);
}

fn draw_padlock(menu: &Menu, catalogue: &MapCatalogue, rect: Rect) {
    if let Some(icon) = catalogue.icons.get("padlock") {
        menu.icon(rect.center(), 1.0, icon);
    }
}

/// One measured figure.
struct Reading {
    label: String,
    text: String,
    /// More is better.
    merit: f64,
}

fn readings(figures: &Figures, is_in_mph: bool) -> Vec<Reading> {
    let speed = |kmh: f64| {
        if is_in_mph {
            format!("{:.0} MPH", kmh / KMH_PER_MPH)
        } else {
            format!("{kmh:.0} KM/H")
        }
    };
    let mut readings = Vec::new();
    let mut add = |label: &str, text: String, merit: f64| {
        readings.push(Reading {
            label: label.into(),
            text,
            merit,
        });
    };

    add("TOP SPEED", speed(figures.top_kmh()), figures.top_kmh());
    if let Some(seconds) = figures.seconds_to(figures.sprint_kmh()) {
        add(
            &format!("0 TO {}", speed(figures.sprint_kmh())),
            format!("{seconds:.2} S"),
            1.0 / seconds,
        );
    }
    if let Some([grip, drift]) = figures.cornering {
        add("GRIP", format!("{:.1} G", grip / G), grip);
        add("IN A DRIFT", format!("{:.1} G", drift / G), drift);
    }
    if let Some([grip, drift]) = figures.curve_kmh {
        add("HARD CURVE", speed(grip), grip);
        add("IN A DRIFT", speed(drift), drift);
    }
    readings
}

/// Each bar is full for the best of the class, and empty for a car that is this far short of that.
fn draw_figures(menu: &Menu, car: &GarageCar, catalogue: &MapCatalogue, is_in_mph: bool) {
    const EMPTY_SHARE: f64 = 0.6;

    let class = catalogue.cars_of(car.file.class);
    let all: Vec<Reading> = class
        .flat_map(|other| readings(&other.figures, is_in_mph))
        .collect();
    for (row, reading) in readings(&car.figures, is_in_mph).iter().enumerate() {
        let y = 168.0 + 23.0 * row as f32;
        let alike = all.iter().filter(|other| other.label == reading.label);
        let best = alike.map(|other| other.merit).fold(reading.merit, f64::max);
        let share = (reading.merit / best - EMPTY_SHARE) / (1.0 - EMPTY_SHARE);
        menu.text_left(16.0, y, MIST, &reading.label);
        menu.text_right(240.0, y, WHITE, &reading.text);
        let colour = if reading.merit == best { GREEN } else { CYAN };
        menu.gauge(
            area(16.0, y + 10.0, WIDTH, 6.0),
            (share as f32).max(0.05),
            colour,
        );
    }
}

/// Under the car: what it is like, and how to win it.
fn draw_caption(menu: &Menu, car: &GarageCar, lock: Option<&str>) {
    const CENTRE_X: f32 = 448.0;

    let about = menu.truncate(&car.file.about, 1.0, 350.0);
    menu.caption(pos2(CENTRE_X, 332.0), Align::Center, WHITE, &about);
    if let Some(event) = lock {
        let text = menu.truncate(
            &format!("REACH THE PODIUM OF THE {event} TO DRIVE IT"),
            1.0,
            350.0,
        );
        menu.caption(pos2(CENTRE_X, 312.0), Align::Center, AMBER, &text);
    }
}
