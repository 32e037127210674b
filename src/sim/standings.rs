//! Who is ahead, and how long the others get once the first player is home.

use std::cmp::Reverse;

use arrayvec::ArrayVec;
use bevy::prelude::*;
use serde::Serialize;

use super::{
    MAX_SEATS, Race, TICKS_PER_SECOND,
    progress::Progress,
    race::Phase,
    state::{EntityKind, Roster},
};
use crate::content::medals::Measure;

/// Once one player has finished, the others have this long.
const GRACE_TICKS: u32 = 30 * TICKS_PER_SECOND;

/// The ticks until the race closes, once a player has finished.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Reflect)]
struct ClosingTime(Option<u32>);

/// Sorts the best car first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    score: Reverse<Option<u32>>,
    finish_ms: u32,
    gates: Reverse<usize>,
    distance: Reverse<i64>,
}

pub(super) fn install(race: &mut Race) {
    let count = race.car_count();
    if count > 1 {
        // Players start behind the rivals.
        for index in 0..count {
            let place = count.saturating_sub(race.setup.grid_slot(index));
            race.car_mut::<Progress>(index).place = Some(place as u32);
        }
        race.schedule.add_systems(rank.in_set(Phase::Standings));
    }
    // In a contest of scores, each player's own clock ends their race.
    if race.setup.is_shared() && race.course.card.measure == Measure::Time {
        race.world.init_resource::<ClosingTime>();
        race.state.resource::<ClosingTime>();
        race.schedule
            .add_systems(close_the_race.after(rank).in_set(Phase::Standings));
    }
}

fn rank(roster: Res<Roster>, mut cars: Query<&mut Progress>) {
    let standing = |progress: &Progress| Standing {
        score: Reverse(progress.score),
        finish_ms: progress.finish_ms.unwrap_or(u32::MAX),
        gates: Reverse(progress.splits_ms.len()),
        distance: Reverse(progress.distance),
    };
    let field: ArrayVec<_, MAX_SEATS> = cars.iter_many(roster.cars()).map(standing).collect();
    for (index, &entity) in roster.cars().iter().enumerate() {
        // A dead heat goes to the earlier seat.
        let is_ahead = |&other: &usize| (&field[other], other) < (&field[index], index);
        let cars_ahead = (0..field.len()).filter(is_ahead).count();
        if let Ok(mut progress) = cars.get_mut(entity) {
            progress.place = Some(cars_ahead as u32 + 1);
        }
    }
}

fn close_the_race(
    roster: Res<Roster>,
    mut closing: ResMut<ClosingTime>,
    mut cars: Query<&mut Progress>,
) {
    let players = roster.of_kind(EntityKind::Player);
    let has_winner = cars
        .iter_many(players)
        .any(|progress| progress.finish_ms.is_some());
    if !has_winner {
        return;
    }
    let ticks = closing.0.map_or(GRACE_TICKS, |left| left.saturating_sub(1));
    closing.0 = Some(ticks);
    for &player in players {
        if let Ok(mut progress) = cars.get_mut(player)
            && progress.finish_ms.is_none()
        {
            progress.ticks_left = Some(progress.ticks_left.map_or(ticks, |own| own.min(ticks)));
        }
    }
}
