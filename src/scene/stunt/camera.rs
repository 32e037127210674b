//! The stunt car's cameras. The chase camera keeps the horizon level, except that it rolls with the
//! car over a loop.

use bevy::math::DVec3;

use crate::{
    content::stunt::tuning::{Camera as CameraTuning, Tuning},
    scene::{camera::Camera, interpolation::damp},
    sim::{CarRef, Pose, TICK_SECONDS, stunt::car::Car},
    world::{curve::approach, stunt::Track},
};

/// A loop begins where the road's slope has a sine beyond this.
const LOOP_SLOPE: f64 = 0.65;
/// The camera goes on rolling with the car for this long after such a slope.
const LOOP_TICKS: u32 = 70;
/// The car is upright again when the height of its up vector is beyond this.
const UPRIGHT: f64 = 0.8;
/// The loop's ticks then run out this many times as fast.
const UPRIGHT_COUNTDOWN: u32 = 7;

// Under a ceiling, the camera keeps further from the road and aims closer to it, by these metres.
const CEILING_EXTRA_HEIGHT: f64 = 1.2;
const CEILING_AIM_DROP: f64 = 1.6;

/// A turn faster than this, in radians a second, draws the aim no further in.
const MAX_GLANCE_YAW_RATE: f64 = 2.0;

/// The height of the bonnet camera over the car's middle.
const BONNET_HEIGHT: f64 = 0.45;

#[derive(Clone, Debug)]
pub struct ChaseCamera {
    /// The direction along which it trails the car.
    heading: DVec3,
    /// The direction in which it is raised from the car.
    boom_up: DVec3,
    /// The top of the picture.
    picture_up: DVec3,
    /// While this counts down, it rolls with the car.
    loop_ticks: u32,
    /// The smoothed [`speed_factor`].
    speed_factor: f64,
    /// How far its aim is moved into the turn, in metres to the right.
    glance: f64,
    /// The share of its distance that the walls leave it.
    boom_share: f64,
}

impl ChaseCamera {
    /// A camera that has settled behind a car.
    pub fn behind(own: CarRef) -> Self {
        let car: &Car = own.get();
        let boom_up = if car.surface().is_some() {
            car.pose.up()
        } else {
            DVec3::Y
        };
        Self {
            heading: car.pose.forward(),
            boom_up,
            picture_up: DVec3::Y,
            loop_ticks: 0,
            speed_factor: speed_factor(car),
            glance: 0.0,
            boom_share: 1.0,
        }
    }

    /// Follows the car for one tick.
    pub fn update(&mut self, own: CarRef, track: &Track) -> Camera {
        let car: &Car = own.get();
        let tuning = &own.tuning::<Tuning>().camera;

        self.detect_loop(car);
        self.turn(car, tuning);
        self.speed_factor = damp(self.speed_factor, speed_factor(car), tuning.widening_rate);

        let yaw_rate = car.spin.dot(car.pose.up());
        let glance =
            -yaw_rate.clamp(-MAX_GLANCE_YAW_RATE, MAX_GLANCE_YAW_RATE) * tuning.glance_metres;
        self.glance = damp(self.glance, glance, tuning.glance_rate);

        let seconds = f64::from(own.race.tick()) * TICK_SECONDS;
        self.place(car, track, seconds, tuning)
    }

    fn detect_loop(&mut self, car: &Car) {
        let is_steep = car.surface().is_some() && car.pose.forward().y.abs() > LOOP_SLOPE;
        self.loop_ticks = if is_steep {
            LOOP_TICKS
        } else if car.pose.up().y > UPRIGHT {
            self.loop_ticks.saturating_sub(UPRIGHT_COUNTDOWN)
        } else {
            self.loop_ticks.saturating_sub(1)
        };
    }

    /// Eases the camera's three directions towards the car's, or towards level.
    fn turn(&mut self, car: &Car, tuning: &CameraTuning) {
        let forward = car.pose.forward();
        let car_up = car.pose.up();
        let is_looping = self.loop_ticks > 0;
        let follows_road = is_looping || car.surface().is_some();
        let rate = if is_looping {
            tuning.loop_follow_rate
        } else {
            tuning.follow_rate
        };

        let heading = if follows_road {
            heading_on_road(car)
        } else {
            heading_in_air(car)
        };
        self.heading = ease(
            self.heading,
            heading.unwrap_or(self.heading),
            rate,
            self.boom_up,
        );

        self.boom_up = if follows_road {
            ease(self.boom_up, car_up, rate, forward)
        } else {
            ease(self.boom_up, DVec3::Y, tuning.air_follow_rate, forward)
        };
        self.picture_up = if is_looping {
            ease(self.picture_up, car_up, rate, forward)
        } else {
            ease(self.picture_up, DVec3::Y, tuning.level_rate, forward)
        };
    }

    /// Puts the camera at the end of its boom, and aims it past the car.
    fn place(&mut self, car: &Car, track: &Track, seconds: f64, tuning: &CameraTuning) -> Camera {
        let up = self
            .boom_up
            .reject_from_normalized(self.heading)
            .normalize_or(car.pose.up());
        // From 0 on a floor or a wall to 1 under a ceiling.
        let overhang = (-up.dot(self.picture_up)).max(0.0);

        let height = tuning.height_metres + CEILING_EXTRA_HEIGHT * overhang;
        let distance = tuning.distance_metres - tuning.pull_in_metres * self.speed_factor;
        let boom = up * height - self.heading * distance;
        self.avoid_walls(car.pose.position, boom, track, seconds);

        let aim = self.heading * tuning.aim_ahead_metres
            + up * (tuning.aim_above_metres - CEILING_AIM_DROP * overhang)
            + self.heading.cross(up) * self.glance;
        Camera::looking(
            car.pose.position + boom * self.boom_share,
            aim - boom,
            self.picture_up,
            tuning.spread + tuning.widening * self.speed_factor,
        )
    }

    /// Shortens the boom at once to keep out of a wall, and lets it out again gradually.
    fn avoid_walls(&mut self, pivot: DVec3, boom: DVec3, track: &Track, seconds: f64) {
        /// How close the camera may come to a surface.
        const CLEARANCE: f64 = 0.45;
        /// A wall met at a shallower angle than this sine is treated as if met at it.
        const MIN_INCIDENCE: f64 = 0.3;
        /// So a wall matters up to this far beyond the boom's end.
        const LOOK_BEYOND: f64 = 1.5;
        /// The clearance takes no more than this share of the way to the wall.
        const MAX_CLEARANCE_SHARE: f64 = 0.6;
        const EXTEND_RATE: f64 = 3.0;

        let (direction, length) = boom.normalize_and_length();
        let free_length = match track.ray(pivot, direction, length + LOOK_BEYOND, seconds) {
            Some(wall) => {
                let incidence = (-wall.normal.dot(direction)).max(MIN_INCIDENCE);
                let margin = (CLEARANCE / incidence).min(wall.distance * MAX_CLEARANCE_SHARE);
                wall.distance - margin
            }
            None => length,
        };
        self.boom_share = damp(self.boom_share, 1.0, EXTEND_RATE).min(free_length / length);
    }
}

/// How much speed widens the view: from 0 at rest to 1 at 200 km/h, and more on a boost.
fn speed_factor(car: &Car) -> f64 {
    const FULL_SPEED: f64 = 55.0;
    const MAX_FROM_SPEED: f64 = 1.6;
    const FROM_BOOST: f64 = 0.3;

    let from_speed = (car.velocity.length() / FULL_SPEED).min(MAX_FROM_SPEED);
    if car.tyres.boost_seconds > 0.0 {
        from_speed + FROM_BOOST
    } else {
        from_speed
    }
}

/// The camera heads for a point some metres past the car's nose, plus this many seconds of its
/// travel. So at speed it looks mostly along the path, which shows a drift from the side.
const TRAVEL_SECONDS: f64 = 0.6;

fn heading_on_road(car: &Car) -> Option<DVec3> {
    const NOSE_METRES: f64 = 10.0;

    let forward = car.pose.forward();
    let travel = if car.velocity.dot(forward) > 0.0 {
        car.velocity * TRAVEL_SECONDS
    } else {
        DVec3::ZERO
    };
    (forward * NOSE_METRES + travel).try_normalize()
}

/// Nearly level, but tilted with the car's climb or fall, so that it shows the landing.
fn heading_in_air(car: &Car) -> Option<DVec3> {
    const NOSE_METRES: f64 = 12.0;
    /// Added to the speed, so that a slow fall is not taken for a steep one.
    const STEADYING_SPEED: f64 = 20.0;
    const STEEPEST_FALL: f64 = -0.6;
    const STEEPEST_CLIMB: f64 = 0.2;
    const TILT_PER_CLIMB: f64 = 0.6;
    const LEVEL_FLIGHT_DIP: f64 = 0.05;

    let ahead = car.pose.forward() * NOSE_METRES + car.velocity * TRAVEL_SECONDS;
    let level = ahead.with_y(0.0).try_normalize()?;
    let climb = car.velocity.y / (car.velocity.length() + STEADYING_SPEED);
    let tilt = TILT_PER_CLIMB * climb.clamp(STEEPEST_FALL, STEEPEST_CLIMB) - LEVEL_FLIGHT_DIP;
    Some((level + DVec3::Y * tilt).normalize())
}

/// Turns one unit vector towards another for a tick. If they are opposite, it turns about `axis`.
fn ease(from: DVec3, to: DVec3, rate: f64, axis: DVec3) -> DVec3 {
    // Past a right angle, a straight line between them would pass too near to zero.
    let to = if from.dot(to) < 0.0 {
        to.reject_from_normalized(from)
            .normalize_or(axis.cross(from))
    } else {
        to
    };
    from.lerp(to, approach(rate, TICK_SECONDS)).normalize_or(to)
}

/// The camera on the bonnet, which rolls with the car.
pub fn bonnet_camera(car: &Pose, spread: f32) -> Camera {
    let eye = car.position + car.up() * BONNET_HEIGHT;
    Camera::looking(eye, car.forward(), car.up(), spread.into())
}
