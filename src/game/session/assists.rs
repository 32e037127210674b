//! What comes between a player's controls and their car's input.

use bevy::prelude::*;

use crate::sim::Input;

/// A throttle that goes down this little before the start counts as pressed on it.
const LAUNCH_GRACE_TICKS: u32 = 15;

#[derive(Clone, Copy, Default, Reflect)]
pub(super) struct Assists {
    /// The side that is pressed: -1 for left, 1 for right, or 0.
    side: i8,
    /// Whether the car was upside down when that press began. A key that is held through a roll keeps its meaning.
    is_mirrored: bool,
    /// How long the throttle has been down.
    throttle_ticks: u32,
}

impl Assists {
    /// Call once a tick. It makes a car go to the side of the picture that is pressed, even when it is upside down.
    pub fn apply(&mut self, mut input: Input, is_inverted: bool) -> Input {
        self.throttle_ticks = if input.throttle > 0 {
            self.throttle_ticks.saturating_add(1)
        } else {
            0
        };
        if input.steer.signum() != self.side {
            self.side = input.steer.signum();
            self.is_mirrored = is_inverted;
        }
        if self.is_mirrored {
            input.steer = -input.steer;
        }
        input
    }

    /// For a kart's first tick. The race sees no countdown, so a press that was a little early is put off by a tick.
    pub fn forgive_early_launch(&self, input: Input) -> Input {
        if self.throttle_ticks <= LAUNCH_GRACE_TICKS {
            Input {
                throttle: 0,
                ..input
            }
        } else {
            input
        }
    }
}
