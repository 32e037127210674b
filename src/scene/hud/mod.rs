//! The values that the HUD shows.

mod announcer;
mod duel;
mod gap;
mod passenger;
mod stall;

use arrayvec::ArrayString;

pub(super) use self::announcer::Announcer;
pub use self::{
    announcer::{Banner, News, Split},
    duel::{Duel, DuelKind},
    gap::Gap,
    passenger::Passenger,
};
use super::{Ghost, MAX_GHOSTS, engine::Engine};
use crate::{
    content::{
        kart::Item,
        map::Mode,
        medals::{Measure, Medal},
    },
    sim::{
        CarRef, KMH, TICK_MS, TICKS_PER_SECOND,
        highway::journey::Journey,
        kart::{Hazard, Pocket},
        state::EntityKind,
    },
    world::{Terrain, highway::Plan},
};

/// How long "Go" is shown at the start.
const GO_TICKS: u32 = 60;
/// The gear shows as reverse from this speed backwards, in m/s.
const REVERSING_SPEED: f64 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Hud {
    pub time_ms: u32,
    pub speed_kmh: u32,
    /// 0 in reverse.
    pub gear: usize,
    pub revs: f32,
    /// The checkpoints taken, and their total.
    pub checkpoints: [u32; 2],
    /// The current lap, counted from 1, and their total.
    pub laps: [u32; 2],
    /// The car's place in a race, and how many are racing.
    pub places: Option<[u32; 2]>,
    pub measure: Measure,
    pub score: Option<u32>,
    /// `None` unless the race has a clock that runs down.
    pub seconds_left: Option<u32>,
    /// The distance to a highway stage's finish.
    pub metres_left: Option<u32>,
    /// In a race with items.
    pub item_slot: Option<ItemSlot>,
    /// The racer who matters most just now.
    pub duel: Option<Duel>,
    pub passenger: Passenger,
    /// How full the boost is, if the car has one.
    pub boost: Option<f32>,
    pub route: Option<TripRoute>,
    /// The medal to aim for, and the time or score that wins it.
    pub medal: Option<(Medal, u32)>,
    pub ghosts: [Option<Gap>; MAX_GHOSTS],
    pub is_in_mph: bool,
    /// Whether the banner moves down, because the car is in its usual place.
    pub is_banner_aside: bool,
    /// The keys that get a car out of trouble, in words.
    pub advice: ArrayString<48>,
    pub split: Option<Split>,
    pub banner: Option<Banner>,
    /// This run can set no record.
    pub unranked: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct ItemSlot {
    /// During the draw, each item shows in turn.
    pub shown: Option<Item>,
    pub is_ready: bool,
    /// A mouse is after this kart.
    pub is_hunted: bool,
}

impl ItemSlot {
    fn of(own: CarRef) -> Option<Self> {
        const TICKS_PER_FACE: usize = 9;
        const ALARM_METRES: f64 = 45.0;

        let pocket: &Pocket = own.try_get()?;
        let passing = Item::ALL[pocket.draw_ticks as usize / TICKS_PER_FACE % Item::ALL.len()];
        let mut hazards = own.race.pooled::<Hazard>(EntityKind::Hazard);
        Some(Self {
            shown: pocket.item.map(|_| pocket.ready_item().unwrap_or(passing)),
            is_ready: pocket.ready_item().is_some(),
            is_hunted: hazards
                .any(|hazard| hazard.is_closing_on(own.index, own.get(), ALARM_METRES)),
        })
    }
}

/// The way that a highway trip has taken through its pyramid of stages.
#[derive(Clone, Copy, Debug)]
pub struct TripRoute {
    pub rows: u32,
    pub current_row: u32,
    /// Bit `n` is set if the car went right at the end of row `n`.
    pub right_forks: u32,
}

impl TripRoute {
    pub fn of(own: CarRef) -> Option<Self> {
        let Terrain::Highway(highway) = &own.race.course.terrain else {
            return None;
        };
        let Plan::Trip { rows } = highway.plan else {
            return None;
        };
        let forks = &own.get::<Journey>().route;
        let mut right_forks = 0;
        for (index, &side) in forks.iter().enumerate() {
            right_forks |= (side as u32) << index;
        }
        Some(Self {
            rows: rows as u32,
            current_row: forks.len() as u32,
            right_forks,
        })
    }

    /// The stage that the car reached in a row is as many from the left as there were right forks before it.
    pub fn column_reached(self, row: u32) -> u32 {
        (self.right_forks & ((1 << row) - 1)).count_ones()
    }
}

impl Hud {
    /// The values that all modes share.
    pub(super) fn new(
        own: CarRef,
        announcer: &Announcer,
        engine: &Engine,
        ghosts: &[Ghost],
    ) -> Self {
        let course = &own.race.course;
        let progress = own.progress();
        let time_ms = progress.finish_ms.unwrap_or(own.race.tick() * TICK_MS);
        // Elsewhere, the gates lie along the one way round and need no thought.
        let counts_gates = course.card.id.mode == Mode::Stunt;
        let checkpoints = if counts_gates {
            course.checkpoints() as u32
        } else {
            0
        };
        let racers = own.race.car_count() as u32;
        let gap_to_ghost = |index: usize| Some(Gap::to(ghosts.get(index)?, own, time_ms));

        Self {
            time_ms,
            speed_kmh: (own.motion().velocity.length() * KMH).round() as u32,
            gear: shown_gear(own, engine),
            revs: engine.revs as f32,
            checkpoints: [
                checkpoints.saturating_sub(progress.checkpoints_left),
                checkpoints,
            ],
            laps: [(progress.laps + 1).min(course.laps), course.laps],
            places: progress.place.map(|place| [place, racers]),
            measure: course.card.measure,
            score: progress.score,
            seconds_left: progress
                .ticks_left
                .map(|ticks| ticks.div_ceil(TICKS_PER_SECOND)),
            medal: next_medal(own, time_ms).filter(|_| !own.race.setup.is_together()),
            ghosts: std::array::from_fn(gap_to_ghost),
            item_slot: ItemSlot::of(own),
            duel: announcer.duel(own),
            passenger: announcer.passenger,
            split: announcer.split(own),
            banner: announcer.banner(own),
            ..Self::default()
        }
    }
}

fn shown_gear(own: CarRef, engine: &Engine) -> usize {
    let motion = own.motion();
    let is_rolling_back = motion.velocity.dot(motion.pose.forward()) < -REVERSING_SPEED;
    // A car that has spun at speed is still in a high gear.
    let is_in_reverse = is_rolling_back && engine.gear < 2 && own.input().brake > 0;
    if is_in_reverse { 0 } else { engine.gear + 1 }
}

/// The least medal that a score has yet to win, or the best that a time can still win.
fn next_medal(own: CarRef, time_ms: u32) -> Option<(Medal, u32)> {
    let mut best_first = own.race.course.card.targets().into_iter();
    match own.progress().score {
        Some(score) => best_first.rfind(|&(_, target)| score < target),
        // Gold is goal enough while the clock runs. The results show the author's time.
        None => best_first.find(|&(medal, target)| medal != Medal::Author && time_ms <= target),
    }
}
