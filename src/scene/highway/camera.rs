//! The highway's camera. It always faces along the road, so it only slides, tilts and widens.

use super::ThemeBlend;
use crate::{
    content::highway::tuning::Tuning,
    scene::{
        Moment,
        interpolation::{Interpolated, damp, lerp},
    },
    sim::{
        CarRef, TICK_SECONDS,
        highway::{car::Car, journey::Journey},
    },
    world::highway::leg::BEND_PER_CURVE,
};

/// The speed at which the view has widened fully, in m/s.
const FULL_SPEED: f64 = 80.0;
/// A boost widens it by this share more.
const BOOST_WIDENING: f64 = 0.5;
/// How far from the middle of the road a free camera may go, in metres.
const MAX_FREE_OFFSET: f64 = 60.0;

/// The camera at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Eye {
    /// Across the road, in metres to the right.
    pub offset: f64,
    /// The slope that it tilts with.
    pub pitch: f64,
    /// How far the road has turned right since each of the blended themes began, in radians. It
    /// scrolls that theme's backdrop.
    pub headings: [f64; 2],
    /// How much speed widens the view: from 0 at rest to 1 at top speed.
    speed_factor: f64,
}

#[derive(Clone)]
pub(super) struct RoadCamera {
    eye: Interpolated<Eye>,
    /// How far it trails to the left of the car.
    lag: f64,
    /// The first of the blended stages at the last tick.
    stage: usize,
}

impl RoadCamera {
    pub fn new(own: CarRef) -> Self {
        let car: &Car = own.get();
        Self {
            eye: Interpolated::new(Eye {
                offset: car.offset,
                ..Eye::default()
            }),
            lag: 0.0,
            stage: ThemeBlend::at(own.get(), car.metres).stages[0],
        }
    }

    pub fn update(&mut self, own: CarRef) {
        let car: &Car = own.get();
        let journey: &Journey = own.get();
        let tuning = &own.tuning::<Tuning>().camera;
        let road = journey.at(car.metres);

        // When a blend ends, its second theme becomes the first, and keeps its heading.
        let blend = ThemeBlend::at(journey, car.metres);
        if self.stage != blend.stages[0] {
            self.stage = blend.stages[0];
            self.eye.current.headings[0] = self.eye.current.headings[1];
        }

        let last = self.eye.current;
        let turn = f64::from(road.curve * BEND_PER_CURVE) * car.speed * TICK_SECONDS;
        let mut headings = last.headings.map(|heading| heading + turn);
        if blend.share <= 0.0 {
            headings[1] = 0.0;
        }

        self.lag = damp(self.lag, tuning.lag_seconds * car.sideways, tuning.lag_rate);
        let pitch = tuning.pitch * f64::from(road.slope);
        let from_boost = if car.is_boosting { BOOST_WIDENING } else { 0.0 };
        let speed_factor = car.speed / FULL_SPEED + from_boost;
        self.eye.push(Eye {
            offset: car.offset - self.lag,
            pitch: damp(last.pitch, pitch, tuning.pitch_rate),
            headings,
            speed_factor: damp(last.speed_factor, speed_factor, tuning.widening_rate),
        });

        if own.motion().teleported {
            self.eye.previous.offset = self.eye.current.offset;
        }
    }

    pub fn eye_at(&self, moment: &Moment) -> Eye {
        let Interpolated { previous, current } = self.eye;
        let mix = |from, to| lerp(from, to, moment.share);
        let offset = match moment.camera {
            Some(free) => f64::from(free.position.x).clamp(-MAX_FREE_OFFSET, MAX_FREE_OFFSET),
            None => mix(previous.offset, current.offset),
        };
        Eye {
            offset,
            pitch: mix(previous.pitch, current.pitch),
            headings: [0, 1].map(|theme| mix(previous.headings[theme], current.headings[theme])),
            ..current
        }
    }

    /// The tangent of half the field of view.
    pub fn spread(&self, own: CarRef) -> f64 {
        let tuning = &own.tuning::<Tuning>().camera;
        tuning.spread + tuning.widening * self.eye.current.speed_factor
    }
}
