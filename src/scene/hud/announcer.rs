//! The HUD's passing messages: banners and splits.

use super::{
    GO_TICKS,
    duel::{Duel, Duels},
    passenger::Passenger,
    stall::Stall,
};
use crate::{
    content::Side,
    scene::highway::chosen_fork,
    sim::{
        CarRef, TICKS_PER_SECOND,
        city::fares::FareEvent,
        events::EventKind,
        kart::{BoostCause, KartEvent},
        progress::lap_times_ms,
        replay::SeatRun,
    },
    world::gate::GateKind,
};

// How long each message is shown.
const SPLIT_TICKS: u32 = 220;
const MORE_TIME_TICKS: u32 = 180;
const NEAR_MISS_TICKS: u32 = 45;
const CLOSING_TICKS: u32 = 250;
const LAP_TICKS: u32 = 200;
const BOOST_TICKS: u32 = 70;
const FARE_TICKS: u32 = 130;

/// A large message in the middle of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Banner {
    /// The start lights, with so many still to come on.
    Countdown(u32),
    Go,
    WrongWay,
    MissedCheckpoint,
    OffTrack,
    Stuck,
    /// A lap has been completed.
    Lap {
        time_ms: u32,
        is_fastest: bool,
        is_last_next: bool,
    },
    Launch,
    Slipstream,
    /// The checkpoints that must be taken before the finish counts.
    GatesLeft(u32),
    /// The seconds that a checkpoint has added.
    MoreTime(u32),
    NearMiss,
    /// Another player has finished first, which leaves so many seconds.
    Closing(u32),
    /// The leader has chosen this side of the fork ahead.
    ForkChosen(Side),
    TimeUp,
    Finish,
    Taxi(FareEvent),
}

/// An announcement that has a sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum News {
    Overtake,
    LastLap,
}

/// The time at a gate, and that of the first other player who passed it, or else the first ghost's.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub time_ms: u32,
    pub ghost_ms: Option<u32>,
}

/// Turns a car's events into messages, and keeps each for as long as it is shown.
#[derive(Clone, Debug, Default)]
pub struct Announcer {
    split: Option<StampedSplit>,
    /// The banner for a recent event.
    notice: Option<TimedBanner>,
    /// The marshal's banner, which stays for as long as something is wrong.
    warning: Option<Banner>,
    /// Of the last tick.
    pub news: Option<News>,
    pub passenger: Passenger,
    duels: Duels,
    stall: Stall,
}

#[derive(Clone, Copy, Debug)]
struct StampedSplit {
    split: Split,
    tick: u32,
}

#[derive(Clone, Copy, Debug)]
struct TimedBanner {
    banner: Banner,
    ticks_left: u32,
}

impl TimedBanner {
    /// The same banner a tick later, unless its time is up.
    fn count_down(self) -> Option<Self> {
        let ticks_left = self.ticks_left.checked_sub(1)?;
        Some(Self { ticks_left, ..self })
    }
}

impl Announcer {
    /// Call after each tick. Splits are measured against `ghost`.
    pub fn update(&mut self, own: CarRef, warning: Option<Banner>, ghost: Option<&SeatRun>) {
        self.stall.update(own);
        self.passenger.update(own);
        self.warning = warning.or(self.stall.is_stuck().then_some(Banner::Stuck));
        self.news = self.duels.update(own).then_some(News::Overtake);
        self.notice = self.notice.and_then(TimedBanner::count_down);

        for event in own.events() {
            match event {
                EventKind::Gate { time_ms, .. } => {
                    let gate = own.progress().splits_ms.len() - 1;
                    let players = own.others().filter(|other| other.is_player());
                    let first_ms = players
                        .filter_map(|other| other.progress().splits_ms.get(gate))
                        .min();
                    let ghost_ms = first_ms
                        .or(ghost.and_then(|run| run.splits_ms.get(gate)))
                        .copied();
                    self.split = Some(StampedSplit {
                        split: Split { time_ms, ghost_ms },
                        tick: own.race.tick(),
                    });
                    self.announce_lap(own);
                }
                EventKind::Kart(KartEvent::Boost(BoostCause::Launch)) => {
                    self.announce(Banner::Launch, GO_TICKS + BOOST_TICKS);
                }
                EventKind::Kart(KartEvent::Boost(BoostCause::Slipstream))
                    if self.notice.is_none() =>
                {
                    self.announce(Banner::Slipstream, BOOST_TICKS);
                }
                EventKind::TimeAdded { seconds } => {
                    self.announce(Banner::MoreTime(seconds), MORE_TIME_TICKS);
                }
                EventKind::NearMiss if self.notice.is_none() => {
                    self.announce(Banner::NearMiss, NEAR_MISS_TICKS);
                }
                EventKind::Fare(event) => self.announce(Banner::Taxi(event), FARE_TICKS),
                _ => {}
            }
        }
        if has_just_lost(own)
            && let Some(ticks) = own.progress().ticks_left
        {
            self.announce(
                Banner::Closing(ticks.div_ceil(TICKS_PER_SECOND)),
                CLOSING_TICKS,
            );
        }
    }

    /// If the gate that was just passed has ended a lap, and not the race.
    fn announce_lap(&mut self, own: CarRef) {
        let progress = own.progress();
        let course = &own.race.course;
        let gate = progress
            .just_passed
            .and_then(|number| course.gates.get(number));
        if gate.is_none_or(|gate| gate.kind != GateKind::Finish) || progress.is_over() {
            return;
        }
        let laps = lap_times_ms(&progress.splits_ms, course.checkpoints());
        let Some(time_ms) = laps.clone().last() else {
            return;
        };
        let is_last_next = progress.laps + 1 == course.laps;
        let is_fastest = progress.laps > 1 && laps.min() == Some(time_ms);
        self.announce(
            Banner::Lap {
                time_ms,
                is_fastest,
                is_last_next,
            },
            LAP_TICKS,
        );
        if is_last_next {
            self.news = Some(News::LastLap);
        }
    }

    pub fn duel(&self, own: CarRef) -> Option<Duel> {
        self.duels.shown(own)
    }

    fn announce(&mut self, banner: Banner, ticks_left: u32) {
        self.notice = Some(TimedBanner { banner, ticks_left });
    }

    /// The banner for a recent event, even if a more important one hides it.
    pub fn notice(&self) -> Option<Banner> {
        self.notice.map(|notice| notice.banner)
    }

    /// The most important banner.
    pub fn banner(&self, own: CarRef) -> Option<Banner> {
        let progress = own.progress();
        if own.race.tick() < GO_TICKS {
            Some(Banner::Go)
        } else if progress.finish_ms.is_some() {
            Some(Banner::Finish)
        } else if progress.ticks_left == Some(0) {
            Some(Banner::TimeUp)
        } else {
            let fork = chosen_fork(own).map(Banner::ForkChosen);
            self.warning.or(fork).or(self.notice())
        }
    }

    /// The latest split, while it is recent.
    pub fn split(&self, own: CarRef) -> Option<Split> {
        self.split
            .filter(|latest| own.race.tick().saturating_sub(latest.tick) < SPLIT_TICKS)
            .map(|latest| latest.split)
    }
}

/// Whether another player became the first to finish in the last tick.
fn has_just_lost(own: CarRef) -> bool {
    let is_finish = |event| matches!(event, EventKind::Gate { finished: true, .. });
    let mut finishers = own
        .race
        .players()
        .filter(|car| car.progress().finish_ms.is_some())
        .peekable();
    finishers.peek().is_some()
        && finishers.all(|car| car.index != own.index && car.events().any(is_finish))
}
