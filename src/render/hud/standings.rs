//! The live standings, which fill the spare quarter of a screen that three players share.

use bevy::math::vec2;

use super::{AMBER, UNLIT, WHITE};
use crate::{
    render::text::{Pen, TextStyle},
    scene::standings::{Standings, ordinal},
};

const WIDTH: f32 = 250.0;
const HEADING_HEIGHT: f32 = 20.0;
/// A longer list is written in smaller letters.
const MAX_LARGE_ROWS: usize = 4;

pub fn draw(pen: &mut Pen, title: &str, standings: &Standings) {
    let size = if standings.rows.len() > MAX_LARGE_ROWS {
        1.0
    } else {
        1.5
    };
    let row_height = 16.0 * size;
    let height = HEADING_HEIGHT + row_height * standings.rows.len() as f32;
    let mut anchor = (pen.size() - vec2(WIDTH, height)) / 2.0;

    pen.write(anchor, TextStyle::left(1.0, AMBER), title);
    pen.bar(anchor + vec2(0.0, 11.0), vec2(WIDTH, 1.0), AMBER);
    anchor.y += HEADING_HEIGHT;

    let swatch_x = pen.text_width(size, "2ND ") + 2.0;
    for row in &standings.rows {
        let colour = if row.is_player {
            WHITE
        } else {
            UNLIT.lerp(WHITE, 0.55)
        };
        let style = TextStyle::left(size, colour);
        pen.write(anchor, style, ordinal(row.place));
        pen.bar(
            anchor + vec2(swatch_x, 0.0),
            vec2(7.0, 7.0) * size,
            row.colour,
        );
        pen.write(anchor + vec2(swatch_x + 13.0 * size, 0.0), style, row.name);
        if let Some(score_or_time) = row.score_or_time {
            let score_or_time = standings.measure.show(score_or_time);
            pen.write(
                anchor + vec2(WIDTH, 0.0),
                TextStyle::right(size, colour),
                score_or_time,
            );
        } else if let Some(gap_ms @ 1..) = row.gap_ms {
            let gap = standings.measure.show_difference(gap_ms, 0);
            pen.write(
                anchor + vec2(WIDTH, 0.0),
                TextStyle::right(size, colour),
                gap,
            );
        }
        anchor.y += row_height;
    }
}
