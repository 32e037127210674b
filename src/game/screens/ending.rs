//! The end of a trip: the car arrives on its last stage's set, beside a map of the way that it came.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Pos2, pos2};

use crate::{
    game::{
        audio::PlaySound,
        cutscene::Cutscene,
        menu::{AddMenu, CENTRE_X, Menu, area},
        session::Session,
        states::Screen,
        ui::{AMBER, CYAN, MIST, SLATE, WHITE},
    },
    scene::{hud::TripRoute, tableau::Staging},
    sim::classification::Placing,
    world::{Terrain, highway::LoadedStage},
};

/// For this long, a key that was meant for the car presses no button.
const INPUT_DELAY_SECONDS: f32 = 1.0;
/// The route is traced a stage at a time, and then the story is told.
const STAGE_SECONDS: f32 = 0.6;
const STORY_SECONDS: f32 = 2.5;
const MAP_LEFT: f32 = 12.0;
const MAP_WIDTH: f32 = 128.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Ending), begin)
        .add_menu(Screen::Ending, draw);
}

fn begin(
    session: Res<Session>,
    mut cutscene: ResMut<Cutscene>,
    mut sounds: MessageWriter<PlaySound>,
) {
    if let Some((car, stage)) = session.ending() {
        let staging = Staging::Ending {
            stage: stage.name.clone(),
        };
        cutscene.show(staging, vec![Placing::of(car).entry]);
        sounds.write(PlaySound::named("trophy"));
    }
}

fn draw(mut menu: ResMut<Menu>, session: Res<Session>, mut next_screen: ResMut<NextState<Screen>>) {
    let Some((car, stage)) = session.ending() else {
        next_screen.set(Screen::Race);
        return;
    };
    menu.top_panel(40.0);
    menu.text_centred(10.0, 3.0, AMBER, &menu.truncate(&stage.title, 3.0, 600.0));
    menu.bottom_panel(298.0);
    if menu.seconds_open() > STORY_SECONDS {
        for (row, line) in menu
            .wrap(&stage.ending, 1.5, 560.0)
            .iter()
            .take(2)
            .enumerate()
        {
            menu.text_centred(305.0 + 15.0 * row as f32, 1.5, WHITE, line);
        }
    }
    if let (Some(route), Terrain::Highway(highway)) =
        (TripRoute::of(car), &session.course().terrain)
    {
        draw_route(&menu, route, &highway.stages);
    }

    if menu.seconds_open() < INPUT_DELAY_SECONDS {
        menu.ignore_input();
    }
    if menu.button(area(CENTRE_X - 60.0, 338.0, 120.0, 18.0), 1.0, "CONTINUE") || menu.presses.back
    {
        next_screen.set(session.results_screen());
    }
}

/// The pyramid of stages, which widens upwards, over a list of those that were driven.
fn draw_route(menu: &Menu, route: TripRoute, stages: &[LoadedStage]) {
    const TOP: f32 = 52.0;
    const HEIGHT: f32 = 84.0;
    const DOTS_PER_ROAD: u32 = 8;

    let rows = route.rows as f32;
    menu.shade(
        area(MAP_LEFT, TOP, MAP_WIDTH, HEIGHT + 32.0 + 11.0 * rows),
        0.9,
    );
    menu.text(
        pos2(MAP_LEFT + MAP_WIDTH / 2.0, TOP + 6.0),
        Align::Center,
        1.0,
        CYAN,
        "YOUR ROUTE",
    );
    let place = |row: u32, column: u32| -> Pos2 {
        let across = (2.0 * column as f32 - row as f32) / (2.0 * rows);
        pos2(
            MAP_LEFT + MAP_WIDTH * (0.5 + across),
            TOP + 20.0 + HEIGHT * (1.0 - (row as f32 + 0.5) / rows),
        )
    };
    let draw_road = |from: Pos2, to: Pos2, colour| {
        for dot in 0..DOTS_PER_ROAD {
            let at = from.lerp(to, dot as f32 / DOTS_PER_ROAD as f32);
            menu.fill(area(at.x - 1.0, at.y - 1.0, 2.0, 2.0), colour);
        }
    };

    let traced_rows = (menu.seconds_open() / STAGE_SECONDS) as u32;
    let is_traced =
        |row: u32, column: u32| row < traced_rows && route.column_reached(row) == column;
    for row in 0..route.rows {
        for column in 0..=row {
            let is_lit = is_traced(row, column);
            for next in (column..=column + 1).filter(|_| row + 1 < route.rows) {
                let colour = if is_lit && is_traced(row + 1, next) {
                    AMBER
                } else {
                    SLATE
                };
                draw_road(place(row, column), place(row + 1, next), colour);
            }
            menu.coin(
                place(row, column),
                if is_lit { 6.0 } else { 4.0 },
                if is_lit { AMBER } else { MIST },
            );

            if is_lit && let Some(stage) = stages.get((row * (row + 1) / 2 + column) as usize) {
                let line = menu.truncate(
                    &format!("{} {}", row + 1, stage.title),
                    1.0,
                    MAP_WIDTH - 12.0,
                );
                menu.text_left(
                    MAP_LEFT + 6.0,
                    TOP + HEIGHT + 28.0 + 11.0 * row as f32,
                    WHITE,
                    &line,
                );
            }
        }
    }
}
