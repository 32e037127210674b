//! Item boxes, the draw, and what using or being hit by each item does.

use bevy::{ecs::query::QueryData, prelude::*};
use serde::Serialize;

use super::{
    Hazard, Kart, KartEvent,
    boosts::boost,
    hazards::{self, Chase},
};
use crate::{
    content::{
        kart::{Item, Items, Odds},
        planar::Tuning,
    },
    sim::{
        Input, KMH, TICK_SECONDS as DT,
        events::{EventKind, Events},
        pack::Racer,
        planar::Car,
        progress::Progress,
        race::{CoursePart, LiveTuning},
        state::{EntityKind, Id, Pool, Roster, clone_in_place},
        ticks_in,
    },
    world::{city::Town, rng::Rng},
};

/// A kart takes a box whose middle is this near to its own.
const BOX_REACH_METRES: f64 = 1.4;
/// How long a gong's ring takes to spread, for the picture.
const RINGING_TICKS: u32 = 35;
/// The rate at which rain sheds the speed that it does not allow. In 1/s.
const RAIN_DRAG: f64 = 4.0;
/// The share of its steering that a spinning kart keeps, so that a hit in a bend is not also a crash.
const SPIN_STEERING: f64 = 0.7;

/// What a kart holds, and what items are doing to it. Each count is of the ticks that are left.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Pocket {
    pub item: Option<Item>,
    pub draw_ticks: u32,
    pub brolly_ticks: u32,
    pub spin_ticks: u32,
    pub rain_ticks: u32,
    ringing_ticks: u32,
    safe_ticks: u32,
    /// How long the item has been ready.
    pub held_ticks: u32,
}

#[derive(Resource, Debug, Serialize, Reflect)]
pub struct ItemBoxes {
    /// For each of the course's boxes, the ticks until it is back.
    pub away_ticks: Vec<u32>,
    rng: Rng,
}

clone_in_place!(ItemBoxes { away_ticks, rng });

impl ItemBoxes {
    pub(super) fn new(count: usize, seed: u64) -> Self {
        Self {
            away_ticks: vec![0; count],
            rng: Rng::new(!seed),
        }
    }
}

impl Pocket {
    pub fn ready_item(&self) -> Option<Item> {
        self.item.filter(|_| self.draw_ticks == 0)
    }

    /// How far the ring of its gong has spread, from 0 to 1.
    pub fn ringing(&self) -> Option<f64> {
        let share_left = f64::from(self.ringing_ticks) / f64::from(RINGING_TICKS);
        (self.ringing_ticks > 0).then_some(1.0 - share_left)
    }

    fn count_down(&mut self) {
        self.held_ticks = self.ready_item().map_or(0, |_| self.held_ticks + 1);
        for ticks in [
            &mut self.draw_ticks,
            &mut self.brolly_ticks,
            &mut self.spin_ticks,
            &mut self.rain_ticks,
            &mut self.ringing_ticks,
            &mut self.safe_ticks,
        ] {
            *ticks = ticks.saturating_sub(1);
        }
    }
}

/// A kart, as the items see it.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Target {
    id: &'static Id,
    input: &'static Input,
    racer: &'static Racer,
    progress: &'static Progress,
    pub car: &'static mut Car,
    kart: &'static mut Kart,
    pocket: &'static mut Pocket,
}

impl TargetItem<'_, '_> {
    /// Hits it with the item of the car with the index `by`. Returns false if that passed it by.
    pub fn strike(&mut self, item: Item, by: usize, rules: &Items, events: &mut Events) -> bool {
        if self.pocket.safe_ticks > 0 || self.progress.is_over() {
            return false;
        }
        let event = if self.pocket.brolly_ticks > 0 {
            self.pocket.brolly_ticks = 0;
            KartEvent::Shielded
        } else if item == Item::Cloud {
            self.pocket.rain_ticks = ticks_in(rules.cloud_seconds);
            KartEvent::Struck { item, by }
        } else {
            self.pocket.spin_ticks = ticks_in(rules.spin_seconds);
            self.pocket.safe_ticks = ticks_in(rules.spin_seconds + rules.safe_seconds);
            self.car.tyres.drift.side = 0.0;
            self.car.tyres.boost_seconds = 0.0;
            self.kart.lose_charge();
            KartEvent::Struck { item, by }
        };
        events.emit(*self.id, EventKind::Kart(event));
        true
    }
}

/// Slows the karts that are spinning or being rained on.
pub(super) fn hinder(
    tunings: Res<LiveTuning<Tuning>>,
    mut karts: Query<(&mut Input, &mut Car, &mut Pocket)>,
) {
    let rules = &tunings.items;
    for (mut input, mut car, mut pocket) in &mut karts {
        pocket.count_down();
        if pocket.spin_ticks > 0 {
            *input = Input::new(SPIN_STEERING * input.steer(), 0.0, 0.0);
            car.velocity *= 1.0 - rules.spin_drag * DT;
        }
        if pocket.rain_ticks > 0 {
            let limit = rules.cloud_speed * tunings.engine.top_kmh() / KMH;
            let slowed = car.velocity.clamp_length_max(limit);
            car.velocity = car.velocity.lerp(slowed, RAIN_DRAG * DT);
        }
    }
}

pub(super) fn take_boxes(
    town: Res<CoursePart<Town>>,
    roster: Res<Roster>,
    tunings: Res<LiveTuning<Tuning>>,
    boxes: ResMut<ItemBoxes>,
    mut karts: Query<Target>,
    mut events: ResMut<Events>,
) {
    let ItemBoxes { away_ticks, rng } = boxes.into_inner();
    for ticks in away_ticks.iter_mut() {
        *ticks = ticks.saturating_sub(1);
    }

    let last_place = roster.cars().len() as u32;
    for &entity in roster.cars() {
        let Ok(mut own) = karts.get_mut(entity) else {
            continue;
        };
        let places = town.items.iter().flat_map(|kit| &kit.boxes);
        let touched = places.zip(away_ticks.iter_mut()).find(|(place, ticks)| {
            **ticks == 0
                && place.distance_squared(own.car.position) < BOX_REACH_METRES * BOX_REACH_METRES
        });
        // A kart that holds an item leaves the box for the others.
        if let Some((_, ticks)) = touched
            && own.pocket.item.is_none()
            && !own.progress.is_over()
        {
            *ticks = ticks_in(tunings.items.box_seconds);
            let place = own.progress.place.unwrap_or(1);
            let backwardness = f64::from(place - 1) / f64::from(last_place - 1);
            own.pocket.item = draw(&tunings.odds, backwardness, rng);
            own.pocket.draw_ticks = ticks_in(tunings.items.draw_seconds);
            events.emit(*own.id, EventKind::Kart(KartEvent::BoxTaken));
        }
    }
}

/// A weighted random choice. It is `None` if every weight is zero.
fn draw(odds: &Odds, backwardness: f64, rng: &mut Rng) -> Option<Item> {
    let weight = |item: Item| odds.weight(item, backwardness);
    let mut roll = f64::from(rng.unit()) * Item::ALL.map(weight).iter().sum::<f64>();
    Item::ALL.into_iter().find(|&item| {
        roll -= weight(item);
        roll < 0.0
    })
}

pub(super) fn use_items(
    roster: Res<Roster>,
    tunings: Res<LiveTuning<Tuning>>,
    mut karts: Query<Target>,
    mut pool: Pool<Hazard>,
    mut events: ResMut<Events>,
) {
    let rules = &tunings.items;
    for (index, &entity) in roster.cars().iter().enumerate() {
        let Ok(mut own) = karts.get_mut(entity) else {
            continue;
        };
        let Some(item) = own.pocket.ready_item().filter(|_| own.input.boost) else {
            continue;
        };
        own.pocket.item = None;
        events.emit(*own.id, EventKind::Kart(KartEvent::Used(item)));

        let car = *own.car;
        let place = own.progress.place;
        let point = own.racer.index;
        match item {
            Item::Fizz => boost(&mut own.car, rules.fizz_seconds),
            Item::Brolly => own.pocket.brolly_ticks = ticks_in(rules.brolly_seconds),
            Item::Jam => hazards::release(&mut pool, Hazard::jam(&car, index, rules)),
            Item::Mouse => {
                let quarry = racing_ahead_of(place, &roster, &karts)
                    .max()
                    .map(|(_, index)| index);
                let mouse = Hazard::mouse(&car, index, Chase { quarry, point }, rules);
                hazards::release(&mut pool, mouse);
            }
            Item::Cloud => {
                let leader = racing_ahead_of(place, &roster, &karts).min();
                if let Some((_, leader)) = leader
                    && let Ok(mut leader) = karts.get_mut(roster.cars()[leader])
                {
                    leader.strike(item, index, rules, &mut events);
                }
            }
            Item::Gong => {
                own.pocket.ringing_ticks = RINGING_TICKS;
                let is_reached = |at| car.position.distance(at) < rules.gong_metres;
                for mut other in &mut karts {
                    if roster.entity(*other.id) != Some(entity) && is_reached(other.car.position) {
                        other.strike(item, index, rules, &mut events);
                    }
                }
                pool.update(EntityKind::Hazard, |slots| {
                    for slot in slots {
                        slot.take_if(|hazard| is_reached(hazard.position));
                    }
                });
            }
        }
    }
}

/// The place and the index of each kart that is ahead of a place, and has yet to finish.
fn racing_ahead_of(
    place: Option<u32>,
    roster: &Roster,
    karts: &Query<Target>,
) -> impl Iterator<Item = (Option<u32>, usize)> {
    let all = karts.iter_many(roster.cars()).enumerate();
    all.filter(move |(_, kart)| kart.progress.place < place && !kart.progress.is_over())
        .map(|(index, kart)| (kart.progress.place, index))
}
