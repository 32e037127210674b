//! When a computer driver uses its item.

use super::Pocket;
use crate::{
    content::{kart::Item, rivals::Habits},
    sim::{driver::pilot::Pilot, pack::rival::Surroundings, ticks_in},
};

/// It takes this long to see what it has drawn.
const REACTION_TICKS: u32 = 25;
/// A fizz needs a road that is no more curved than this, in radians a metre, at each of these distances.
const STRAIGHT_CURVATURE: f64 = 0.018;
const STRAIGHT_METRES: [f64; 3] = [10.0, 25.0, 40.0];
/// Jam is for a kart this close behind, and a mouse for one this close ahead.
const JAM_METRES: f64 = 12.0;
const MOUSE_METRES: f64 = 60.0;
/// A brolly goes up for a mouse this near.
const ALARM_METRES: f64 = 25.0;

/// It waits for a good moment, until its patience runs out.
pub(in crate::sim) fn uses_item(seen: &Surroundings, pilot: &Pilot, habits: &Habits) -> bool {
    let Some(pocket) = seen.pocket else {
        return false;
    };
    let Some(item) = Pocket::ready_item(pocket).filter(|_| pocket.held_ticks > REACTION_TICKS)
    else {
        return false;
    };
    pocket.held_ticks > ticks_in(habits.patience_seconds) || is_good_moment(item, seen, pilot)
}

fn is_good_moment(item: Item, seen: &Surroundings, pilot: &Pilot) -> bool {
    let mut others = seen.others().map(|other| seen.relative(other.position));
    let is_hunted = |metres: f64| {
        let mut hazards = seen.hazards.iter();
        hazards.any(|hazard| hazard.is_closing_on(seen.index, seen.car(), metres))
    };
    let gong_metres = 0.8 * seen.tuning.items.gong_metres;
    match item {
        Item::Fizz => STRAIGHT_METRES
            .iter()
            .all(|&metres| pilot.line_at(metres).curvature.abs() < STRAIGHT_CURVATURE),
        Item::Jam => {
            others.any(|place| (-JAM_METRES..0.0).contains(&place.y) && place.x.abs() < 1.5)
        }
        Item::Mouse => others.any(|place| place.y > 0.0 && place.length() < MOUSE_METRES),
        Item::Brolly => is_hunted(ALARM_METRES),
        Item::Gong => is_hunted(gong_metres) || others.any(|place| place.length() < gong_metres),
        Item::Cloud => true,
    }
}
