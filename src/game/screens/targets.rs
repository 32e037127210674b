//! The cards that list what there is to beat on a map: its medals, and the player's best runs.

use crate::{
    content::{map::MapSummary, medals::Medal},
    game::{
        catalogue::MapCatalogue,
        menu::{CardRow, Menu},
        ui::{GREEN, MIST, WHITE, to_egui},
    },
    render::medal_colour,
    store::best_runs::BestRun,
};

/// Those that `won` includes are in their own colours. Returns where the next card can begin.
pub(super) fn draw_medals(menu: &Menu, top: f32, card: &MapSummary, won: Option<Medal>) -> f32 {
    let row = |(medal, target): (Medal, u32)| {
        let target = card.measure.show(target);
        if won >= Some(medal) {
            CardRow::new(
                format!("{} - WON", medal.name()),
                target,
                to_egui(medal_colour(medal)),
            )
        } else {
            CardRow::new(medal.name(), target, MIST)
        }
    };
    let rows: Vec<CardRow> = card.targets().into_iter().map(row).collect();
    menu.side_card(top, "MEDALS", &rows)
}

/// The run at the position `new` stands out.
pub(super) fn draw_best_runs(
    menu: &Menu,
    top: f32,
    card: &MapSummary,
    runs: &[BestRun],
    new: Option<usize>,
    catalogue: &MapCatalogue,
) {
    let row = |(position, best): (usize, &BestRun)| {
        let car = catalogue.chosen_car(&best.run.setup.seats[0].cars, card.class);
        let label = format!(
            "{}  {}",
            position + 1,
            car.map_or("", |car| &car.file.title)
        );
        let colour = if new == Some(position) { GREEN } else { WHITE };
        CardRow::new(label, card.measure.show(best.score_or_time), colour)
    };
    let rows: Vec<CardRow> = runs.iter().enumerate().map(row).collect();
    menu.side_card(top, "YOUR BEST RUNS", &rows);
}
