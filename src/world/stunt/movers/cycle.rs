//! A mover's movement, as a function of the time alone.

use std::f64::consts::TAU;

use bevy::math::{DAffine3, DVec3};
use serde::Serialize;

use crate::world::curve::smoothstep;

/// The steepest slope of `smoothstep`.
const SMOOTHSTEP_SLOPE: f64 = 1.5;

#[derive(Clone, Copy, Serialize)]
pub struct Cycle {
    pub seconds: f64,
    /// The share of it that is done when the race starts.
    pub(super) phase: f64,
    pub(super) stroke: Stroke,
    pub(super) timing: Timing,
}

/// The whole of a movement, in the mover's own axes.
#[derive(Clone, Copy, Serialize)]
pub(super) enum Stroke {
    /// Anticlockwise about an axis through the origin.
    Turn {
        axis: DVec3,
        radians: f64,
    },
    Slide(DVec3),
}

/// How much of its stroke a mover has made at each moment.
#[derive(Clone, Copy, Serialize)]
pub(super) enum Timing {
    /// From 0 to 1 at a steady speed.
    Steady,
    /// Between 1 and -1, as a pendulum.
    Swinging,
    /// It rests at 0, eases to 1, rests there and eases back. The rests are shares of the cycle.
    Shuttling { rests: [f64; 2] },
}

impl Cycle {
    /// From 0 to 1: how much of the present cycle is done, so many seconds into the race.
    pub fn share_done(&self, seconds: f64) -> f64 {
        let cycles = seconds / self.seconds + self.phase;
        cycles - cycles.floor()
    }

    pub(super) fn transform(&self, seconds: f64) -> DAffine3 {
        self.stroke
            .part(self.timing.travel(self.share_done(seconds)))
    }

    /// The most speed of a point that is fixed to the mover, in m/s.
    pub(super) fn top_speed(&self, point: DVec3) -> f64 {
        self.stroke.path_length(point) * self.timing.top_rate() / self.seconds
    }
}

impl Stroke {
    pub fn part(self, travel: f64) -> DAffine3 {
        match self {
            Self::Turn { axis, radians } => DAffine3::from_axis_angle(axis, radians * travel),
            Self::Slide(offset) => DAffine3::from_translation(offset * travel),
        }
    }

    /// How far it takes a point.
    pub fn path_length(self, point: DVec3) -> f64 {
        match self {
            Self::Turn { axis, radians } => axis.cross(point).length() * radians.abs(),
            Self::Slide(offset) => offset.length(),
        }
    }

    /// Its reflection, with left and right swapped.
    pub fn mirrored(self) -> Self {
        const MIRROR: DVec3 = DVec3::new(-1.0, 1.0, 1.0);

        match self {
            Self::Turn { axis, radians } => Self::Turn {
                axis: axis * MIRROR,
                radians: -radians,
            },
            Self::Slide(offset) => Self::Slide(offset * MIRROR),
        }
    }
}

impl Timing {
    /// The share of the stroke that is made when this share of the cycle is done.
    fn travel(self, share: f64) -> f64 {
        match self {
            Self::Steady => share,
            Self::Swinging => libm::sin(TAU * share),
            Self::Shuttling { rests } => {
                let leg = leg_share(rests);
                let out = (share - rests[0]) / leg;
                let back = (1.0 - share) / leg;
                smoothstep(out.min(back))
            }
        }
    }

    /// The least that `travel` gives. The most is 1.
    pub fn least_travel(self) -> f64 {
        match self {
            Self::Swinging => -1.0,
            Self::Steady | Self::Shuttling { .. } => 0.0,
        }
    }

    /// The steepest slope of `travel`.
    fn top_rate(self) -> f64 {
        match self {
            Self::Steady => 1.0,
            Self::Swinging => TAU,
            Self::Shuttling { rests } => SMOOTHSTEP_SLOPE / leg_share(rests),
        }
    }
}

/// The share of a cycle that a shuttle takes to go one way.
fn leg_share([at_home, away]: [f64; 2]) -> f64 {
    (1.0 - at_home - away) / 2.0
}
