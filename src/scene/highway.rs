//! Watches a highway race: the camera, how the cars look, and how one theme melts into the next.

use std::sync::Arc;

use arrayvec::ArrayVec;
use bevy::math::{DQuat, DVec3, Vec2, Vec3};

use super::{
    MAX_GHOSTS, Moment,
    car::CarLook,
    hud::{Banner, Hud},
    particles::{DUST, FLAME, Particles, SMOKE, SPARK},
};
use crate::{
    content::Side,
    sim::{
        CarRef, Input, Pose, TICK_SECONDS,
        events::EventKind,
        highway::{
            car::{Car, HALF_WIDTH},
            journey::Journey,
            traffic::SLOTS,
            vehicles,
        },
    },
    world::{
        curve::{approach, smoothstep},
        highway::{Highway, Plan, leg::BEND_PER_CURVE, setting::Setting},
    },
};

const SIGNPOSTED_METRES: f64 = 520.0;

pub struct View<'a> {
    pub highway: &'a Arc<Highway>,
    pub journey: &'a Journey,
    /// Positions are an offset, a height, and minus a distance.
    pub car: CarLook,
    pub shows_car: bool,
    pub ghosts: ArrayVec<Pose, MAX_GHOSTS>,
    pub traffic: ArrayVec<TrafficLook, SLOTS>,
    pub eye: Eye,
    /// As a [`Camera`](super::camera::Camera)'s.
    pub spread: f64,
    pub theme_blend: ThemeBlend,
    /// Their z is measured from the car.
    pub particles: &'a Particles,
    pub seconds: f32,
    /// The names of the stages to the left and right of a fork ahead, or between them that of the one just begun.
    pub signs: [Option<&'a str>; 3],
    /// For the title screen: the curve and the horizon's height, each from -1 to 1, in place of the road's own.
    pub toy: Option<Vec2>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Eye {
    pub offset: f64,
    /// The slope that it tilts with.
    pub pitch: f64,
    /// How far the road has turned right since each of the blended themes began, in radians.
    pub headings: [f64; 2],
    /// From 0 at rest to 1 at top speed.
    pub rush: f64,
}

/// Two stages, and how far the look has gone from the first to the second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ThemeBlend {
    pub stages: [usize; 2],
    pub share: f32,
}

impl ThemeBlend {
    fn at(journey: &Journey, metres: f64) -> Self {
        let (leg, along) = journey.leg_at(metres);
        let share = if leg.stages[0] == leg.stages[1] {
            0.0
        } else {
            smoothstep((along / leg.length() - 0.15) / 0.7)
        };
        Self {
            stages: leg.stages,
            share: share as f32,
        }
    }

    pub fn settings(self, highway: &Highway) -> [&Setting; 2] {
        self.stages.map(|stage| &highway.stages[stage].setting)
    }

    /// The one that it is nearer to.
    pub fn main(self, highway: &Highway) -> &Setting {
        self.settings(highway)[usize::from(self.share > 0.5)]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TrafficLook {
    pub model: u16,
    pub look: CarLook,
    /// The side on which its indicator is lit just now.
    pub blink: Option<Side>,
}

#[derive(Clone)]
pub(super) struct Director {
    highway: Arc<Highway>,
    /// At the tick before and at this one.
    looks: [CarLook; 2],
    eyes: [Eye; 2],
    /// How far the camera trails to the left of the car.
    lag: f64,
    stage: usize,
    particles: Particles,
    /// What is being announced, and for how many more ticks.
    news: Option<(Banner, u32)>,
}

impl Director {
    pub fn new(own: CarRef, highway: &Arc<Highway>) -> Self {
        let car: &Car = own.get();
        Self {
            highway: highway.clone(),
            looks: [CarLook {
                pose: car.pose(),
                ..CarLook::default()
            }; 2],
            eyes: [Eye {
                offset: car.offset,
                ..Eye::default()
            }; 2],
            lag: 0.0,
            stage: ThemeBlend::at(own.get(), car.metres).stages[0],
            particles: Particles::default(),
            news: None,
        }
    }

    /// Keeps what it knows of its own course, and takes all that has a history from `old`.
    pub fn take_over(&mut self, old: &Self) {
        *self = Self {
            highway: self.highway.clone(),
            ..old.clone()
        };
    }

    /// Returns the car's top speed in km/h, and any announcement.
    pub fn follow(&mut self, own: CarRef) -> (f64, Option<Banner>) {
        let (car, input): (&Car, Input) = (own.get(), *own.get());
        let (last, mut pose) = (self.looks[1], car.pose());
        if car.is_on_verge && car.speed > 5.0 {
            pose.position.y += 0.04 * libm::sin(car.metres * 1.7).abs();
        }
        let look = CarLook {
            pose,
            lean: [
                0.0,
                car.sideways / self.highway.tuning.steering.sideways * 0.05,
            ],
            steer: if car.drift.is_on() {
                -car.yaw
            } else {
                1.8 * car.yaw
            },
            roll: last.rolled_on(car.speed),
            braking: input.brake > 0 || input.handbrake,
            ..last
        };
        let eye = self.next_eye(car, own.get());
        (self.looks, self.eyes) = ([last, look], [self.eyes[1], eye]);
        if own.motion().teleported {
            (self.looks[0].pose.position.x, self.eyes[0].offset) = (car.offset, eye.offset);
        }
        self.particles.carry(
            (Vec3::Z * (last.pose.position.z - pose.position.z) as f32)
                .with_x((self.looks[0].pose.position.x - last.pose.position.x) as f32),
        );
        self.throw_up(own);
        (self.highway.tuning.engine.top_kmh(), self.announce(own))
    }

    fn next_eye(&mut self, car: &Car, journey: &Journey) -> Eye {
        let (mut eye, slice) = (self.eyes[1], journey.at(car.metres));
        let theme_blend = ThemeBlend::at(journey, car.metres);
        if std::mem::replace(&mut self.stage, theme_blend.stages[0]) != theme_blend.stages[0] {
            eye.headings[0] = eye.headings[1];
            self.eyes[1].headings[0] = eye.headings[1];
        }
        let turn = f64::from(slice.curve * BEND_PER_CURVE) * car.speed * TICK_SECONDS;
        self.lag += (0.05 * car.sideways - self.lag) * approach(6.0, TICK_SECONDS);
        let rush = car.speed / 80.0 + if car.is_boosting { 0.5 } else { 0.0 };
        Eye {
            offset: car.offset - self.lag,
            pitch: eye.pitch
                + (0.65 * f64::from(slice.slope) - eye.pitch) * approach(9.0, TICK_SECONDS),
            headings: [
                eye.headings[0] + turn,
                if theme_blend.share > 0.0 {
                    eye.headings[1] + turn
                } else {
                    0.0
                },
            ],
            rush: eye.rush + (rush - eye.rush) * approach(3.0, TICK_SECONDS),
        }
    }

    fn throw_up(&mut self, own: CarRef) {
        let car: &Car = own.get();
        let input = own.input();
        let tick = own.race.tick();
        self.particles.advance();
        let pose = car.pose();
        let place = |local: DVec3| (pose.position.with_z(0.0) + pose.rotation * local).as_vec3();
        let velocity = Vec3::NEG_Z * car.speed as f32;
        let is_smoking = car.drift.is_on()
            || car.crash.is_some()
            || (input.throttle > 200 && (0.3..12.0).contains(&car.speed));
        for side in [-1.0, 1.0] {
            if (is_smoking || (car.is_on_verge && car.speed > 4.0)) && tick.is_multiple_of(3) {
                self.particles.puff(
                    if car.is_on_verge { &DUST } else { &SMOKE },
                    place(DVec3::new(0.85 * side, 0.2, 1.4)),
                    velocity * 0.97,
                );
            }
            if car.is_boosting {
                self.particles.puff(
                    &FLAME,
                    place(DVec3::new(0.3 * side, 0.4, 2.2)),
                    velocity * 0.97,
                );
            }
        }
        for event in own.events() {
            let (sparks, at) = match event {
                EventKind::Hit { side, speed } => (
                    2 + (speed as u32).min(20),
                    DVec3::new(side * HALF_WIDTH, 0.6, 0.0),
                ),
                EventKind::Crash => (50, DVec3::Y),
                _ => continue,
            };
            for _ in 0..sparks {
                self.particles.puff(&SPARK, place(at), velocity);
            }
        }
    }

    fn announce(&mut self, own: CarRef) -> Option<Banner> {
        self.news = self
            .news
            .and_then(|(banner, ticks)| Some((banner, ticks.checked_sub(1)?)));
        for event in own.events() {
            match event {
                EventKind::TimeAdded { seconds } => {
                    self.news = Some((Banner::MoreTime(seconds), 180))
                }
                EventKind::NearMiss => _ = self.news.get_or_insert((Banner::NearMiss, 45)),
                _ => {}
            }
        }
        self.news.map(|(banner, _)| banner)
    }

    fn signs(&self, own: CarRef) -> [Option<&str>; 3] {
        let (journey, car): (&Journey, &Car) = (own.get(), own.get());
        let title = |stage: usize| Some(&*self.highway.stages.get(stage)?.title);
        let left = journey.stage() + journey.route.len() + 1;
        match (journey.fork_metres, self.news) {
            (Some(fork), _) if fork - car.metres < SIGNPOSTED_METRES => {
                [title(left), None, title(left + 1)]
            }
            (_, Some((Banner::MoreTime(_), _))) => [
                None,
                title(ThemeBlend::at(journey, car.metres).stages[1]),
                None,
            ],
            _ => [None; 3],
        }
    }

    pub fn ending(&self, own: CarRef) -> Option<(&str, &str)> {
        let has_arrived =
            matches!(self.highway.plan, Plan::Trip { .. }) && own.progress().finish_ms.is_some();
        has_arrived
            .then(|| &self.highway.stages[own.get::<Journey>().stage()])
            .map(|stage| (&*stage.title, &*stage.ending))
    }

    pub fn view<'a>(&'a self, own: CarRef<'a>, moment: Moment, hud: &mut Hud) -> View<'a> {
        let (journey, t): (&Journey, _) = (own.get(), moment.share);
        hud.boost = Some(own.get::<Car>().boost as f32);
        if let Plan::Trip { rows } = self.highway.plan {
            let rights = journey
                .route
                .iter()
                .rev()
                .fold(0, |bits, &side| bits << 1 | side as u32);
            hud.route = Some([rows as u32, journey.route.len() as u32, rights]);
        }
        let (mut car, [before, now]) = (self.looks[0].lerp(&self.looks[1], t), self.eyes);
        if moment.is_calm && own.get::<Car>().crash.is_none() {
            car.pose.position.y = 0.0;
        }
        let mix = |a: f64, b: f64| a + (b - a) * t;
        let is_lit = moment.is_calm || (moment.seconds * 3.5).fract() < 0.6;
        let traffic = vehicles(own.race)
            .filter(|vehicle| vehicle.is_in_range_of(own.get::<Car>().metres - 1.0))
            .take(SLOTS)
            .map(|vehicle| {
                let position = DVec3::new(
                    vehicle.offset(journey),
                    0.0,
                    vehicle.speed * TICK_SECONDS * (1.0 - t) - vehicle.metres,
                );
                let look = CarLook {
                    pose: Pose {
                        position,
                        rotation: DQuat::IDENTITY,
                    },
                    braking: vehicle.is_braking,
                    ..CarLook::default()
                };
                TrafficLook {
                    model: self.highway.vehicles[vehicle.kind].1,
                    look,
                    blink: vehicle.signal().filter(|_| is_lit),
                }
            });
        View {
            highway: &self.highway,
            journey,
            car,
            shows_car: !moment.bonnet_camera,
            ghosts: moment.ghosts,
            traffic: traffic.collect(),
            eye: Eye {
                offset: moment
                    .camera
                    .map_or(mix(before.offset, now.offset), |camera| {
                        f64::from(camera.position.x).clamp(-60.0, 60.0)
                    }),
                pitch: mix(before.pitch, now.pitch),
                headings: [0, 1].map(|i| mix(before.headings[i], now.headings[i])),
                ..now
            },
            spread: 0.86 + 0.12 * now.rush,
            theme_blend: ThemeBlend::at(journey, -car.pose.position.z),
            particles: &self.particles,
            seconds: moment.seconds,
            signs: self.signs(own),
            toy: None,
        }
    }
}
