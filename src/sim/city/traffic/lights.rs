//! Traffic lights, which depend on the tick alone.

use crate::{
    content::planar::CityTraffic,
    sim::ticks_in,
    world::city::streets::{LinkId, PITCH, Streets},
};

/// The lights at one tick. A junction's streets take turns, and all are red between turns.
#[derive(Clone, Copy)]
pub struct Lights {
    /// How many turns have begun. Each lasts half of a crossroads' cycle.
    turn: u32,
    is_between_turns: bool,
}

impl Lights {
    pub fn at(tick: u32, tuning: &CityTraffic) -> Self {
        let turn_ticks = ticks_in(tuning.light_cycle_seconds / 2.0);
        Self {
            turn: tick / turn_ticks,
            is_between_turns: tick % turn_ticks
                >= ticks_in(tuning.light_cycle_seconds * tuning.green),
        }
    }

    /// Whether traffic may cross the junction at the end of a link. Where there are no lights, it may.
    pub fn is_green(self, streets: &Streets, link: LinkId) -> bool {
        let link = &streets.links[link];
        let junction = &streets.junctions[link.to];
        if junction.phase_count == 0 {
            return true;
        }
        // Junctions a block apart are a turn apart, so that what leaves on green arrives on green.
        let delay = (junction.position.element_sum() / PITCH) as u32;
        !self.is_between_turns && (self.turn + delay) % junction.phase_count == link.phase
    }
}
