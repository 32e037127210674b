//! The garage: liveries, on a car that the camera circles.

use bevy::prelude::*;
use bevy_egui::egui::Align;

use crate::{
    content::{Name, livery::Livery, map::Mode},
    game::{
        catalogue::MapCatalogue,
        loading::{LoadRequested, Purpose},
        menu::{AddMenu, Menu, PAGE_SIZE, area, list_row_area},
        orbit::Orbit,
        profile::{Profile, ProfileMut},
        schedule::FrameSet,
        session::Session,
        states::Screen,
        ui::{CYAN, INK, to_egui},
    },
};

/// How fast the camera circles, in radians a second.
const ORBIT_SPEED: f64 = 0.4;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PreviewedLivery>()
        .add_systems(OnEnter(Screen::Garage), focus_livery_in_use)
        .add_systems(
            Update,
            circle_car
                .run_if(in_state(Screen::Garage))
                .in_set(FrameSet::Cameras),
        )
        .add_menu(Screen::Garage, (preview_focused_livery, draw).chain());
}

/// The livery that the car behind the menu was last asked to have.
#[derive(Resource, Default)]
struct PreviewedLivery(Option<Name>);

fn index_in_use(catalogue: &MapCatalogue, profile: &Profile) -> usize {
    let in_use = profile.settings.livery.as_ref();
    catalogue
        .liveries
        .iter()
        .position(|livery| Some(&livery.name) == in_use)
        .unwrap_or(0)
}

fn focus_livery_in_use(
    mut menu: ResMut<Menu>,
    catalogue: Res<MapCatalogue>,
    profile: Res<Profile>,
    mut previewed: ResMut<PreviewedLivery>,
) {
    menu.focus_entry(index_in_use(&catalogue, &profile));
    previewed.0 = None;
}

fn circle_car(mut session: ResMut<Session>, time: Res<Time<Real>>) {
    // The menu's last backdrop stays as it is until the stunt car has been loaded.
    if session.course().card.id.mode != Mode::Stunt {
        return;
    }
    let orbit = Orbit {
        heading: ORBIT_SPEED * time.elapsed_secs_f64(),
        pitch: 0.32,
        distance: 6.5,
        ..Orbit::of_car(Mode::Stunt)
    };
    let car = session.car().motion().pose.position;
    session.presentation.camera = Some(orbit.camera(car));
}

fn preview_focused_livery(
    mut menu: ResMut<Menu>,
    catalogue: Res<MapCatalogue>,
    profile: Res<Profile>,
    session: Res<Session>,
    mut previewed: ResMut<PreviewedLivery>,
    mut loads: MessageWriter<LoadRequested>,
) {
    let focused = menu.focused_entry(catalogue.liveries.len());
    let index = focused.unwrap_or_else(|| index_in_use(&catalogue, &profile));
    let livery = catalogue
        .liveries
        .get(index)
        .map(|livery| livery.name.clone());
    if !menu.is_enabled || livery == previewed.0 {
        return;
    }

    previewed.0 = livery.clone();
    let map = match catalogue.maps_of(Mode::Stunt).first() {
        Some(id) => id.to_string(),
        None => session.loaded.map.clone(),
    };
    loads.write(LoadRequested::new(map, Purpose::Backdrop { livery }));
}

fn draw(
    mut menu: ResMut<Menu>,
    catalogue: Res<MapCatalogue>,
    mut profile: ProfileMut,
    mut session: ResMut<Session>,
    mut loads: MessageWriter<LoadRequested>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let liveries = &catalogue.liveries;
    let points = profile.career.points();
    let in_use = index_in_use(&catalogue, &profile);
    menu.left_panel(236.0, "GARAGE");
    menu.text_right(220.0, 22.0, CYAN, &format!("YOU HAVE {points}"));

    for index in menu.page_range(liveries.len()) {
        let livery = &liveries[index];
        let is_unlocked = livery.points <= points;
        let status = if index == in_use {
            "IN USE".into()
        } else if is_unlocked {
            String::new()
        } else {
            format!("{} POINTS", livery.points)
        };
        if livery_row(&mut menu, index, livery, &status) && is_unlocked {
            profile.change_settings(|settings| settings.livery = Some(livery.name.clone()));
        }
    }

    if menu.back_button(16.0) {
        session.presentation.camera = None;
        loads.write(LoadRequested::new(&session.loaded.map, Purpose::BACKDROP));
        next_screen.set(Screen::Title);
    }
    if liveries.len() > PAGE_SIZE && menu.footer_button(102.0, 80.0, "MORE >") {
        menu.page += 1;
    }
    menu.hints(16.0, Align::Min, "PAINT", None);
}

/// Returns whether it was pressed.
fn livery_row(menu: &mut Menu, index: usize, livery: &Livery, status: &str) -> bool {
    let rect = list_row_area(index, 204.0);
    let item = menu.item(rect);
    menu.fill(rect, item.background());

    let swatch = |width: f32| area(34.0 - width / 2.0, rect.top() + 3.0, width, 14.0);
    menu.fill(swatch(28.0), INK);
    menu.fill(swatch(26.0), to_egui(livery.colours[0]));
    menu.fill(swatch(8.0), to_egui(livery.colours[1]));

    menu.label(
        rect.with_min_x(50.0),
        Align::Min,
        item.text_colour(),
        &livery.name,
    );
    menu.label(rect, Align::Max, item.dim_colour(), status);
    item.is_pressed
}
