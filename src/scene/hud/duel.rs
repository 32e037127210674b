//! Follows one car's fights for places: whom it has passed, who has passed or hit it, and who is next.

use arrayvec::ArrayString;

use crate::{
    content::kart::Item,
    sim::{CarRef, events::EventKind, kart::KartEvent},
};

const NAME_BYTES: usize = 16;
/// A new place counts once it has been held this long, since cars that run level swap all the time.
const SETTLING_TICKS: u32 = 25;
const SHOWN_TICKS: u32 = 170;

#[derive(Clone, Copy, Debug)]
pub struct Duel {
    pub kind: DuelKind,
    pub name: ArrayString<NAME_BYTES>,
    /// The other's position among the course's entrants.
    pub entrant: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DuelKind {
    /// The other is one place ahead.
    Chasing,
    Passed,
    PassedBy,
    Hit,
    HitBy(Item),
}

impl Duel {
    fn new(kind: DuelKind, other: CarRef) -> Self {
        let name = other.name();
        Self {
            kind,
            name: ArrayString::from(&name[..name.floor_char_boundary(NAME_BYTES)])
                .unwrap_or_default(),
            entrant: other.entrant_index(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Duels {
    settled_place: Option<u32>,
    unsettled_ticks: u32,
    latest: Option<Duel>,
    ticks_left: u32,
}

impl Duels {
    /// Call after each tick. Returns whether the car has just gained a place.
    pub fn update(&mut self, own: CarRef) -> bool {
        self.ticks_left = self.ticks_left.saturating_sub(1);
        let overtake = self.find_overtake(own);
        if let Some(duel) = find_hit(own).or(overtake) {
            self.latest = Some(duel);
            self.ticks_left = SHOWN_TICKS;
        }
        overtake.is_some_and(|duel| duel.kind == DuelKind::Passed)
    }

    pub fn shown(&self, own: CarRef) -> Option<Duel> {
        let recent = self.latest.filter(|_| self.ticks_left > 0);
        let chased = || {
            let place = self.settled_place.or(own.progress().place)?;
            Some(Duel::new(DuelKind::Chasing, in_place(own, place - 1)?))
        };
        recent.or_else(chased).filter(|_| !own.progress().is_over())
    }

    fn find_overtake(&mut self, own: CarRef) -> Option<Duel> {
        let place = own.progress().place?;
        let settled = *self.settled_place.get_or_insert(place);
        self.unsettled_ticks = if place == settled {
            0
        } else {
            self.unsettled_ticks + 1
        };
        if self.unsettled_ticks < SETTLING_TICKS || own.progress().is_over() {
            return None;
        }
        self.settled_place = Some(place);
        Some(if place < settled {
            Duel::new(DuelKind::Passed, in_place(own, place + 1)?)
        } else {
            Duel::new(DuelKind::PassedBy, in_place(own, place - 1)?)
        })
    }
}

fn in_place(own: CarRef, place: u32) -> Option<CarRef> {
    own.others()
        .find(|other| other.progress().place == Some(place))
}

/// An item that has hit this car in the last tick, or one of its own that has hit another.
fn find_hit(own: CarRef) -> Option<Duel> {
    own.race.events().iter().find_map(|event| {
        let EventKind::Kart(KartEvent::Struck { item, by }) = event.kind else {
            return None;
        };
        let victim = own.race.cars().find(|car| car.id() == event.car)?;
        match (victim.index == own.index, by == own.index) {
            (true, false) => Some(Duel::new(DuelKind::HitBy(item), own.race.car(by))),
            (false, true) => Some(Duel::new(DuelKind::Hit, victim)),
            _ => None,
        }
    })
}
