//! A race's cars in order, with their results.

use std::fmt;

use arrayvec::ArrayVec;

use crate::{
    content::{Colour, medals::Measure},
    sim::{CarRef, MAX_SEATS, Race},
};

#[derive(Clone, Copy)]
pub struct Standing<'a> {
    /// Its position in [`Race::cars`].
    pub car: usize,
    pub is_player: bool,
    /// From 1. Cars with the same result share a place.
    pub place: u32,
    pub name: &'a str,
    pub colour: Colour,
    /// Its score, or its time once it has finished.
    pub score_or_time: Option<u32>,
    /// How long after the first car it passed its last gate.
    pub gap_ms: Option<u32>,
}

pub struct Standings<'a> {
    pub measure: Measure,
    /// The best first.
    pub rows: ArrayVec<Standing<'a>, MAX_SEATS>,
}

impl<'a> Standings<'a> {
    pub fn of(race: &'a Race) -> Self {
        let mut rows: ArrayVec<Standing, MAX_SEATS> = race.cars().map(Standing::of).collect();
        rows.sort_unstable_by_key(|row| (row.place, row.car));
        Self {
            measure: race.course.card.measure,
            rows,
        }
    }
}

impl<'a> Standing<'a> {
    pub(super) fn of(car: CarRef<'a>) -> Self {
        Self {
            car: car.index,
            is_player: car.is_player(),
            place: car.shared_place().unwrap_or(1),
            name: car.name(),
            colour: car.livery().colours[0],
            score_or_time: car.score_or_time(),
            gap_ms: gap_ms(car),
        }
    }
}

fn gap_ms(car: CarRef) -> Option<u32> {
    let splits_ms = &car.progress().splits_ms;
    let gate = splits_ms.len().checked_sub(1)?;
    let times = car
        .race
        .cars()
        .filter_map(|other| other.progress().splits_ms.get(gate));
    Some(splits_ms[gate] - times.min()?)
}

/// A place in a race of up to twenty, such as "2ND".
pub fn ordinal(place: u32) -> impl fmt::Display {
    let suffix = match place {
        1 => "ST",
        2 => "ND",
        3 => "RD",
        _ => "TH",
    };
    fmt::from_fn(move |formatter| write!(formatter, "{place}{suffix}"))
}

/// A number and its noun, such as "1 POINT" or "2 POINTS". The noun must be one that takes an S.
pub fn count_of(count: u32, noun: &str) -> impl fmt::Display {
    let ending = if count == 1 { "" } else { "S" };
    fmt::from_fn(move |formatter| write!(formatter, "{count} {noun}{ending}"))
}
