//! The map of a highway trip: a pyramid of stages that widens upwards, with the way taken lit.
//!
//! Row 0 is the first stage, and row `n` has `n + 1` of them.

use bevy::math::{Vec2, vec2};

use super::{AMBER, CYAN, MARGIN, PLATE, UNLIT, WHITE};
use crate::render::text::{Pen, TextStyle};
use crate::scene::hud::TripRoute;

/// How far a fork leads to the side, and up.
const FORK_STEP: Vec2 = vec2(9.0, 13.0);
/// The sides of the squares that stand for stages, and for the forks between them.
const VISITED_SIDE: f32 = 8.0;
const UNVISITED_SIDE: f32 = 4.0;
const FORK_SIDE: f32 = 3.0;

pub fn draw(pen: &mut Pen, route: TripRoute) {
    let TripRoute {
        rows, current_row, ..
    } = route;
    let top_row = (rows - 1) as f32;
    // The panel of a small pyramid is still wide enough for the title.
    let panel_size = vec2(
        17.0 + 2.0 * FORK_STEP.x * top_row.max(3.0),
        30.0 + FORK_STEP.y * top_row,
    );
    pen.bar(Vec2::splat(MARGIN - 4.0), panel_size, PLATE);
    let stage = current_row + 1;
    let style = TextStyle::left(1.0, CYAN);
    pen.write(
        Vec2::splat(MARGIN),
        style,
        format_args!("STAGE {stage}/{rows}"),
    );

    let to_screen = |row: f32, column: f32| {
        let top_left_stage = vec2(MARGIN + 4.0, MARGIN + 18.0);
        top_left_stage + FORK_STEP * vec2(top_row + 2.0 * column - row, top_row - row)
    };
    let column_reached = |row: u32| route.column_reached(row);

    for row in 0..rows {
        for column in 0..=row {
            let centre = to_screen(row as f32, column as f32);
            if row > current_row || column != column_reached(row) {
                pen.square(centre, UNVISITED_SIDE, UNLIT.lerp(WHITE, 0.3));
            } else if row == current_row {
                pen.square(centre, VISITED_SIDE, AMBER);
            } else {
                pen.square(centre, VISITED_SIDE, WHITE);
            }
        }

        // A dot half way to the next stage that was reached.
        if row < current_row {
            let column = (column_reached(row) + column_reached(row + 1)) as f32 / 2.0;
            pen.square(to_screen(row as f32 + 0.5, column), FORK_SIDE, WHITE);
        }
    }
}
