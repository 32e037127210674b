//! One frame of a highway race, for the scanline renderer.

use std::{f64::consts::PI, ops::Range, sync::Arc};

use arrayvec::ArrayVec;
use bevy::math::{DQuat, DVec3, Vec2};

use super::{Director, Eye, Impacts, ThemeBlend, next_look};
use crate::{
    content::Side,
    scene::{MAX_GHOSTS, Moment, car::CarLook, ceremony, hud::Banner, particles::Particles},
    sim::{
        CarRef, MAX_SEATS, Pose, TICK_SECONDS,
        highway::{car::Car, journey::Journey, traffic::SLOTS, vehicles},
    },
    world::highway::Highway,
};

/// A fork is signposted from this far before it.
const SIGNPOSTED_METRES: f64 = 520.0;
/// Another player is shown from just behind a car to so far ahead of it.
const SEEN_METRES: Range<f64> = -12.0..900.0;
/// The share of the road's slope by which a flyover tilts.
const FLYOVER_PITCH: f64 = 0.65;
const BLINKS_PER_SECOND: f32 = 3.5;
/// The share of each blink for which an indicator is lit.
const BLINK_DUTY: f32 = 0.6;

pub struct View<'a> {
    pub highway: &'a Arc<Highway>,
    pub journey: &'a Journey,
    /// In road space: x is the offset across the road, y the height, and -z the distance along it.
    pub car: CarLook,
    /// The seat's car in its livery, as an index into the highway's models.
    pub model: u16,
    pub shows_car: bool,
    /// The other players' cars, and the rivals'.
    pub others: ArrayVec<TrafficLook, MAX_SEATS>,
    pub ghosts: ArrayVec<Pose, MAX_GHOSTS>,
    pub traffic: ArrayVec<TrafficLook, SLOTS>,
    pub eye: Eye,
    /// As a [`Camera`](crate::scene::camera::Camera)'s.
    pub spread: f64,
    pub theme_blend: ThemeBlend,
    /// Their z is measured from the car.
    pub particles: &'a Particles,
    /// This and the shake are for the full picture alone.
    pub impacts: &'a Impacts,
    /// How far the picture is moved, in focal lengths.
    pub shake: Vec2,
    /// The car's, in m/s.
    pub speed: f32,
    pub is_calm: bool,
    pub seconds: f32,
    /// The signs on the left, in the middle and on the right. Those at the sides name the stages
    /// beyond a fork ahead, and the middle one names the stage just begun.
    pub signs: [Option<&'a str>; 3],
    /// For the title screen, whose road the mouse bends: the curve and the horizon's height, each
    /// from -1 to 1, in place of the road's own.
    pub toy: Option<Vec2>,
}

#[derive(Clone, Copy, Debug)]
pub struct TrafficLook {
    pub model: u16,
    pub look: CarLook,
    /// The side on which its indicator is lit just now.
    pub blink: Option<Side>,
}

impl Director {
    /// `notice` is the banner for a recent event, and `seats` has each seat's director.
    pub fn view<'a>(
        &'a self,
        own: CarRef<'a>,
        moment: &Moment,
        notice: Option<Banner>,
        seats: impl Iterator<Item = &'a Self>,
    ) -> View<'a> {
        let journey: &Journey = own.get();
        let car = self.look_at(own, moment);
        let players = seats
            .zip(own.race.players())
            .filter(|(_, other)| other.index != own.index)
            .filter_map(|(director, other)| {
                self.seen_by(own, other, director.look_at(other, moment))
            });
        let rivals = (own.others().filter(|other| !other.is_player()))
            .filter_map(|rival| self.seen_by(own, rival, rivals_look(rival, moment)));

        let mut view = View {
            highway: &self.highway,
            journey,
            car,
            model: self.model_of(own),
            others: players.chain(rivals).collect(),
            shows_car: !moment.bonnet_camera,
            ghosts: moment.ghosts.clone(),
            traffic: self.traffic(own, moment),
            eye: self.camera.eye_at(moment),
            spread: self.camera.spread(own),
            theme_blend: ThemeBlend::at(journey, -car.pose.position.z),
            particles: &self.particles,
            impacts: &self.impacts,
            shake: self.impacts.shake_at(moment),
            speed: own.get::<Car>().speed as f32,
            is_calm: moment.is_calm,
            seconds: moment.seconds,
            signs: self.signs(own, notice),
            toy: None,
        };
        if let Some(share) = moment.flyover {
            view.fly_ahead(ceremony::HIGHWAY_METRES * ceremony::way_left(share));
        }
        view
    }

    fn model_of(&self, car: CarRef) -> u16 {
        self.highway.fixtures.cars[car.entrant_index()]
    }

    fn look_at(&self, own: CarRef, moment: &Moment) -> CarLook {
        let mut look = self.look.previous.lerp(&self.look.current, moment.share);
        // Reduced motion removes the verge's bounce, but not a crash's tumble.
        if moment.is_calm && own.get::<Car>().crash.is_none() {
            look.pose.position.y = 0.0;
        }
        look
    }

    /// Another racer's car, if the viewer can see it.
    fn seen_by(&self, viewer: CarRef, other: CarRef, mut look: CarLook) -> Option<TrafficLook> {
        look.pose.position = position_seen_by(viewer, other, look.pose.position)?;
        Some(TrafficLook {
            model: self.model_of(other),
            look,
            blink: None,
        })
    }

    /// The vehicles near one car. The race may have others, round other seats.
    fn traffic(&self, own: CarRef, moment: &Moment) -> ArrayVec<TrafficLook, SLOTS> {
        let journey: &Journey = own.get();
        let just_behind_car = own.get::<Car>().metres - 1.0;
        let is_indicator_lit =
            moment.is_calm || (moment.seconds * BLINKS_PER_SECOND).fract() < BLINK_DUTY;

        let mut looks = ArrayVec::new();
        let nearby = vehicles(own.race).filter(|vehicle| vehicle.is_in_range_of(just_behind_car));
        for vehicle in nearby.take(SLOTS) {
            let lag_metres = vehicle.velocity() * TICK_SECONDS * (1.0 - moment.share);
            let pose = Pose {
                position: DVec3::new(vehicle.offset(journey), 0.0, lag_metres - vehicle.metres),
                rotation: DQuat::from_rotation_y(if vehicle.is_oncoming { PI } else { 0.0 }),
            };
            looks.push(TrafficLook {
                model: self.highway.vehicles[vehicle.kind].model,
                look: CarLook {
                    braking: vehicle.is_braking,
                    ..CarLook::at_rest(pose)
                },
                blink: vehicle.signal().filter(|_| is_indicator_lit),
            });
        }
        looks
    }

    fn signs(&self, own: CarRef, notice: Option<Banner>) -> [Option<&str>; 3] {
        let journey: &Journey = own.get();
        let metres = own.get::<Car>().metres;
        let title = |stage: usize| Some(&*self.highway.stages.get(stage)?.title);

        if let Some(fork_metres) = journey.fork_metres
            && fork_metres - metres < SIGNPOSTED_METRES
        {
            // The stages are a pyramid, numbered row by row, and each fork goes down one row.
            let row_length = journey.route.len() + 1;
            let left_stage = journey.stage() + row_length;
            let sign = |side: Side| {
                let is_open = chosen_fork(own).is_none_or(|chosen| chosen == side);
                title(left_stage + side as usize).filter(|_| is_open)
            };
            [sign(Side::Left), None, sign(Side::Right)]
        } else if let Some(Banner::MoreTime(_)) = notice {
            let [_, new_stage] = ThemeBlend::at(journey, metres).stages;
            [None, title(new_stage), None]
        } else {
            [None; 3]
        }
    }
}

impl View<'_> {
    /// Takes the camera up the road. The seat's car stays behind, as one of the others.
    fn fly_ahead(&mut self, metres: f64) {
        self.others.push(TrafficLook {
            model: self.model,
            look: self.car,
            blink: None,
        });
        self.shows_car = false;
        self.car.pose.position.z -= metres;
        let road = self.journey.at(-self.car.pose.position.z);
        self.eye.offset += f64::from(road.centres[0]);
        self.eye.pitch = FLYOVER_PITCH * f64::from(road.slope);
    }
}

/// A rival has no director, so its look has no history.
fn rivals_look(rival: CarRef, moment: &Moment) -> CarLook {
    let mut look = next_look(rival, CarLook::default());
    let position = rival.motion().position_at(moment.share);
    look.pose.position = position.with_y(look.pose.position.y);
    look
}

/// Takes a position of another racer's car into the viewer's road space. It is `None` if that is out of sight.
pub fn position_seen_by(viewer: CarRef, other: CarRef, position: DVec3) -> Option<DVec3> {
    let metres = -position.z;
    if !SEEN_METRES.contains(&(metres - viewer.get::<Car>().metres)) {
        return None;
    }
    let journey: &Journey = viewer.get();
    Some(position.with_x(journey.offset_from(other.get(), metres, position.x)))
}

/// The side that another player has already taken, at a fork that is signposted for this one.
pub fn chosen_fork(own: CarRef) -> Option<Side> {
    let journey: &Journey = own.try_get()?;
    let metres_to_fork = journey.fork_metres? - own.get::<Car>().metres;
    let choice_of = |other: CarRef| {
        other
            .get::<Journey>()
            .route
            .get(journey.route.len())
            .copied()
    };
    own.others()
        .find_map(choice_of)
        .filter(|_| metres_to_fork < SIGNPOSTED_METRES)
}
