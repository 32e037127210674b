//! What the HUD shows of a fare who has a character: their stars, and what they have just shouted.

use crate::sim::{
    CarRef,
    city::{fares::Cab, mood::Shout},
    events::EventKind,
};

const SHOUT_TICKS: u32 = 220;

#[derive(Clone, Copy, Debug, Default)]
pub struct Passenger {
    /// The index of who is aboard, among the city's characters.
    pub character: Option<usize>,
    pub stars: u32,
    /// It may outlast the ride.
    pub shout: Option<Shout>,
    shout_ticks_left: u32,
}

impl Passenger {
    /// Call after each tick.
    pub(super) fn update(&mut self, own: CarRef) {
        let Some(cab) = own.try_get::<Cab>().filter(|_| !own.progress().is_over()) else {
            *self = Self::default();
            return;
        };
        self.character = cab.mood.character;
        self.stars = cab.mood.stars;

        self.shout_ticks_left = self.shout_ticks_left.saturating_sub(1);
        if self.shout_ticks_left == 0 {
            self.shout = None;
        }
        for event in own.events() {
            if let EventKind::Shout(shout) = event {
                self.shout = Some(shout);
                self.shout_ticks_left = SHOUT_TICKS;
            }
        }
    }
}
