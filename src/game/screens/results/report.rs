//! The middle of the results: the order of the field, a shift's takings, or the splits.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use crate::{
    content::medals::{Measure, Medal},
    game::{
        catalogue::MapCatalogue,
        menu::{Menu, area},
        placings::{Row, describe_result},
        session::Session,
        ui::{AMBER, INK, MIST, SLATE, WHITE, to_egui},
        verdict::Verdict,
    },
    render::{gap_colour, medal_colour},
    sim::{
        city::fares::{Cab, Takings},
        replay::Replay,
    },
};

const TOP: f32 = 92.0;
const MAX_SPLITS: usize = 8;

pub(super) fn draw(
    menu: Res<Menu>,
    verdict: Res<Verdict>,
    session: Res<Session>,
    catalogue: Res<MapCatalogue>,
) {
    if let Some(cab) = session.race().car(0).try_get::<Cab>() {
        draw_takings(&menu, &verdict, cab.takings);
    } else if session.placings.len() > 1 {
        draw_field(&menu, &session, &catalogue);
    } else if verdict.card.measure == Measure::Time {
        draw_splits(&menu, &verdict, session.course().gates.len());
    }
}

fn draw_field(menu: &Menu, session: &Session, catalogue: &MapCatalogue) {
    let measure = session.course().card.measure;
    for (index, placing) in session.placings.iter().enumerate() {
        let rect = area(16.0, TOP + 18.0 * index as f32, 360.0, 17.0);
        if let Some(row) = Row::draw(menu, catalogue, rect, index, placing.place, placing) {
            row.write_left(150.0, MIST, &menu.truncate(&placing.car_title, 1.0, 110.0));
            row.write_right(
                6.0,
                row.colour,
                &describe_result(placing, &session.placings, measure),
            );
        }
    }
}

/// Each figure counts up in turn, and then the rank is stamped beside them.
fn draw_takings(menu: &Menu, verdict: &Verdict, takings: Takings) {
    const ROW_SECONDS: f32 = 0.3;

    let rows = [
        ("FARES", "", takings.fares),
        ("THEY PAID", "$", takings.fare_dollars),
        ("TIPS", "$", takings.tip_dollars),
        ("BEST CHAIN", "X", takings.best_chain),
    ];
    for (row, (label, unit, value)) in rows.into_iter().enumerate() {
        let y = TOP + 4.0 + 34.0 * row as f32;
        let counted = menu.count_up(0, value, ROW_SECONDS * row as f32);
        menu.fill(area(16.0, y, 230.0, 30.0), SLATE.lerp_to_gamma(INK, 0.45));
        menu.text(pos2(24.0, y + 10.0), Align::Min, 1.5, MIST, label);
        menu.text(
            pos2(238.0, y + 8.0),
            Align::Max,
            2.0,
            WHITE,
            &format!("{unit}{counted}"),
        );
    }

    menu.fill(area(254.0, TOP + 4.0, 122.0, 132.0), SLATE);
    menu.text(pos2(315.0, TOP + 14.0), Align::Center, 1.0, MIST, "RANK");
    if menu.seconds_open() > ROW_SECONDS * (rows.len() + 1) as f32 {
        let medal = verdict
            .run
            .score_or_time()
            .and_then(|score| verdict.card.medal_for(score));
        let (letter, title) = rank(medal, verdict.run.solo().finish_ms.is_some());
        let colour = medal.map_or(WHITE, |medal| to_egui(medal_colour(medal)));
        menu.text(pos2(312.0, TOP + 36.0), Align::Center, 9.0, colour, letter);
        menu.text(pos2(315.0, TOP + 116.0), Align::Center, 1.0, colour, title);
    }
}

/// A letter, and what it is called.
fn rank(medal: Option<Medal>, has_passed: bool) -> (&'static str, &'static str) {
    match medal {
        Some(Medal::Author) => ("S", "LIVING LEGEND"),
        Some(Medal::Gold) => ("A", "TOP OF THE RANK"),
        Some(Medal::Silver) => ("B", "OLD HAND"),
        Some(Medal::Bronze) => ("C", "CABBIE"),
        None if has_passed => ("D", "LICENSED"),
        None => ("E", "LEARNER"),
    }
}

/// A long race shows only each lap's split, and of those only the last few.
fn draw_splits(menu: &Menu, verdict: &Verdict, gates_per_lap: usize) {
    let run = verdict.run.solo();
    let best = verdict.previous_best.as_ref().map(Replay::solo);
    let count = run.splits_ms.len();
    let is_long = count > MAX_SPLITS && gates_per_lap < count;
    let stride = if is_long { gates_per_lap } else { 1 };
    let unit = if stride > 1 { "LAP" } else { "GATE" };

    menu.text_left(16.0, TOP + 4.0, AMBER, "SPLITS");
    if best.is_some() {
        menu.text_right(376.0, TOP + 4.0, AMBER, "TO BEST");
    }

    let splits = (stride - 1..count).step_by(stride);
    let skipped = splits.len().saturating_sub(MAX_SPLITS);
    for (row, split) in splits.skip(skipped).enumerate() {
        let y = TOP + 21.0 + 15.0 * row as f32;
        let time_ms = run.splits_ms[split];
        let is_finish = split + 1 == count && run.finish_ms.is_some();
        let name = if is_finish {
            "FINISH".into()
        } else {
            format!("{unit} {}", split / stride + 1)
        };
        menu.text_left(16.0, y, MIST, &name);
        menu.text_right(230.0, y, WHITE, &Measure::Time.show(time_ms).to_string());

        if let Some(&best_ms) = best.and_then(|best| best.splits_ms.get(split)) {
            let gap = Measure::Time.show_difference(time_ms, best_ms).to_string();
            let colour = gap_colour(Measure::Time.shortfall(time_ms, best_ms));
            menu.text_right(376.0, y, to_egui(colour), &gap);
        }
    }
}
