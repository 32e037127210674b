//! Watches a rally: the camera, how each car looks, and what the wheels throw up and leave behind.

use std::sync::Arc;

use arrayvec::ArrayVec;
use bevy::math::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    MAX_GHOSTS, Moment,
    guide::{Guide, outline},
    hud::{Banner, Hud},
    marshal::Marshal,
    particles::{Particles, PuffKind, rally::*},
    ruts::Ruts,
};
use crate::{
    content::{Colour, planar::Ground},
    sim::{
        CarRef, Input, KMH, Race, TICK_SECONDS,
        pack::{CARS, Racer},
        planar::{Car, forward, heading_of, lift},
        rally::LooseProp,
        state::Kind,
    },
    world::{
        arena::Arena,
        curve::approach,
        rally::{RallyWorld, projection::Projection},
        route::SPACING,
    },
};

/// How much of the plane a 16:9 frame shows from top to bottom: seven and a half tiles' widths.
pub const VIEW_METRES: f32 = 30.0 * std::f32::consts::SQRT_2;
/// The furthest that the camera leads the car, in the plane.
const LEAD: Vec2 = Vec2::new(23.0, 10.5);
const CLOSE_ZOOM: f32 = 1.5;
const RUT_METRES: f64 = 2.4;

pub struct View<'a> {
    pub rally_world: &'a Arc<RallyWorld>,
    /// The place in the plane that is in the middle of the frame.
    pub centre: Vec2,
    pub zoom: f32,
    /// The player's is the first.
    pub cars: ArrayVec<CarSprite, { CARS + MAX_GHOSTS }>,
    /// Whether the player's car needs pointing out.
    pub is_marked: bool,
    race: &'a Race,
    pub particles: &'a Particles,
    pub ruts: &'a Ruts,
    pub seconds: f32,
    pub guide: Guide<'a>,
}

impl<'a> View<'a> {
    /// The loose props as they now lie, in the order of the track's own list.
    pub fn loose(&self) -> impl Iterator<Item = &'a LooseProp> {
        self.race.each(Kind::Prop)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct CarSprite {
    pub position: Vec3,
    /// The height of what lies under it.
    pub floor: f32,
    /// Clockwise from the north, nose up, and to the left, in radians.
    pub turn: [f64; 3],
    pub is_braking: bool,
    /// A ghost has none.
    pub livery: Option<[Colour; 2]>,
}

#[derive(Clone)]
pub(super) struct Director {
    rally_world: Arc<RallyWorld>,
    /// From the car to the middle of the picture, at the tick before and at this one.
    leads: [Vec2; 2],
    leans: [f64; CARS],
    /// Where each car's rear wheels last left a mark.
    trails: [Option<[DVec2; 2]>; CARS],
    particles: Particles,
    ruts: Ruts,
    marshal: Option<Marshal>,
    chart: Vec<[Vec2; 2]>,
    /// The middle of the track in the plane, and its size there.
    extent: (Vec2, f32),
}

impl Director {
    pub fn new(own: CarRef, rally_world: &Arc<RallyWorld>) -> Self {
        let lines: Vec<[Vec2; 2]> = outline(&rally_world.route)
            .iter()
            .map(|ends| ends.map(on_chart))
            .collect();
        let (low, high) = lines
            .iter()
            .fold((Vec2::MAX, Vec2::MIN), |(low, high), line| {
                (low.min(line[0]), high.max(line[0]))
            });
        let mut director = Self {
            rally_world: rally_world.clone(),
            leads: [Vec2::ZERO; 2],
            leans: [0.0; CARS],
            trails: [None; CARS],
            particles: Particles::default(),
            ruts: Ruts::default(),
            marshal: rally_world
                .route
                .closed
                .then(|| Marshal::new(own, &rally_world.route)),
            chart: Vec::new(),
            extent: (low.midpoint(high), (high - low).max_element().max(1.0)),
        };
        director.chart = lines
            .iter()
            .map(|ends| ends.map(|end| director.fitted(end)))
            .collect();
        director.leads = [director.wanted_lead(own.get()); 2];
        director
    }

    fn fitted(&self, at: Vec2) -> Vec2 {
        (at - self.extent.0) / self.extent.1 + 0.5
    }

    /// It looks where the car is heading and, more so with speed, where it is going.
    fn wanted_lead(&self, car: &Car) -> Vec2 {
        let ahead = lift(forward(car.heading) * 9.0 + car.velocity * 0.5).as_vec3();
        (self.rally_world.projection.to_plane(ahead) / LEAD).clamp_length_max(1.0) * LEAD
    }

    /// Keeps what it knows of its own course, and takes all that has a history from `old`.
    pub fn take_over(&mut self, old: &Self, own: CarRef) {
        if let (Some(marshal), Some(old)) = (&mut self.marshal, &old.marshal) {
            marshal.take_over(old, own, &self.rally_world.route);
        }
        *self = Self {
            rally_world: self.rally_world.clone(),
            marshal: self.marshal.take(),
            chart: std::mem::take(&mut self.chart),
            extent: self.extent,
            ..old.clone()
        };
    }

    /// Returns the car's top speed in km/h, and any warning.
    pub fn follow(&mut self, own: CarRef) -> (f64, Option<Banner>) {
        let player: &Car = own.get();
        let deck = if player.is_flying {
            self.rally_world
                .land
                .floor(player.position, player.height)
                .height
                .max(0.0)
        } else {
            player.height
        };
        let wanted =
            self.wanted_lead(player) - Vec2::Y * (deck as f32 * self.rally_world.projection.cos);
        self.leads = [
            self.leads[1],
            self.leads[1].lerp(wanted, approach(2.6, TICK_SECONDS) as f32),
        ];
        self.particles.advance();
        for racer in own.race.cars() {
            let number = racer.index;
            let car: &Car = racer.get();
            let input = racer.input();
            let lean = if car.is_flying {
                0.0
            } else {
                (car.yaw_rate * car.velocity.length() * 0.005).clamp(-0.13, 0.13)
            };
            self.leans[number] += (lean - self.leans[number]) * 0.12;
            self.touch_ground(
                number,
                car,
                input,
                car.position.distance(player.position) < 70.0,
                own.race.tick(),
            );
        }
        let warning = self
            .marshal
            .as_mut()
            .and_then(|marshal| marshal.follow(own, &self.rally_world.route, false));

        (self.rally_world.tuning.engine.top_kmh(), warning)
    }

    fn touch_ground(&mut self, number: usize, car: &Car, input: Input, is_near: bool, tick: u32) {
        let (ahead, speed, body) = (
            forward(car.heading),
            car.velocity.length(),
            &self.rally_world.tuning.body,
        );
        let wheels = [-0.43, 0.43].map(|side| {
            car.position - ahead * (0.32 * body.length) + ahead.perp() * (side * body.width)
        });
        let is_spinning = input.throttle > 200 && speed < 12.0;
        let is_sliding = speed > 1.0
            && (car.slip().abs() > 0.2 || is_spinning || input.handbrake || input.brake > 200);
        let ground = if car.ground == Ground::Grass {
            self.rally_world.landscape.ground_like
        } else {
            car.ground
        };
        let marks = car.height == 0.0
            && ground != Ground::Water
            && (is_sliding || matches!(car.ground, Ground::Grass | Ground::Mud));
        match (marks, self.trails[number]) {
            (true, Some(last)) if last[0].distance(wheels[0]) < RUT_METRES => {}
            (true, Some(last)) if last[0].distance(wheels[0]) < 2.0 * RUT_METRES => {
                (0..2).for_each(|side| {
                    self.ruts
                        .add([last[side].as_vec2(), wheels[side].as_vec2()])
                });
                self.trails[number] = Some(wheels);
            }
            _ => self.trails[number] = marks.then_some(wheels),
        }
        let (velocity, turn) = (lift(car.velocity).as_vec3(), tick + number as u32);
        let place = |at: DVec2| lift(at).with_y(car.height + 0.3).as_vec3();
        let every = if is_sliding || ground == Ground::Water {
            3
        } else {
            7
        };
        let is_thrown = is_near && !car.is_flying && (speed > 7.0 || is_sliding);
        let count = if car.landing > 3.0 {
            8
        } else {
            u32::from(turn.is_multiple_of(every))
        };
        if let Some(kind) = spray(ground, is_sliding || count > 1).filter(|_| is_thrown) {
            (0..count).for_each(|puff| {
                self.particles.puff(
                    kind,
                    place(wheels[(turn / every + puff) as usize % 2]),
                    velocity * 0.3,
                )
            });
        }
        (0..(car.knock as u32).min(8) * u32::from(is_near)).for_each(|_| {
            self.particles
                .puff(&GRIT, place(car.position + ahead), velocity * 0.7)
        });
    }

    pub fn view<'a>(&'a self, own: CarRef<'a>, moment: Moment, hud: &mut Hud) -> View<'a> {
        let (rally_world, behind) = (&self.rally_world, 1.0 - moment.share);
        let sprite = |position: bevy::math::DVec3, turn, is_braking, livery| {
            let floor = rally_world.land.floor(position.xz(), position.y).height as f32;
            CarSprite {
                position: position.as_vec3(),
                floor,
                turn,
                is_braking,
                livery,
            }
        };
        let racing = [own].into_iter().chain(own.others()).map(|racer| {
            let number = racer.index;
            let car: &Car = racer.get();
            let turn = [
                car.heading - car.yaw_rate * behind * TICK_SECONDS,
                car.pitch(),
                self.leans[number],
            ];
            sprite(
                racer.motion().position_at(moment.share),
                turn,
                racer.input().is_braking(),
                Some(rally_world.liveries[number].colours),
            )
        });
        let mut sprites: ArrayVec<CarSprite, _> = racing.collect();
        let position = sprites[0].position;
        let count = sprites.len();

        let mut guide = Guide::new(if rally_world.route.closed {
            &self.chart
        } else {
            &[]
        });
        for (number, car) in sprites
            .iter()
            .enumerate()
            .rev()
            .filter(|_| rally_world.route.closed)
        {
            let (colour, size) = if number == 0 {
                (Colour::WHITE, 5.0)
            } else {
                (car.livery.map_or(Colour::WHITE, |[body, _]| body), 3.0)
            };
            guide.dots.push((
                self.fitted(on_chart(car.position.xz().as_dvec2())),
                colour,
                size,
            ));
        }
        guide.is_arrow_low = true;
        guide.arrow = self
            .pace_note(own)
            .map(|angle| (angle, Colour::hex(0xffc83c)));
        let ghosts = moment
            .ghosts
            .iter()
            .filter(|ghost| ghost.position.as_vec3().distance(position) > 0.3);
        sprites.extend(ghosts.map(|ghost| {
            sprite(
                ghost.position,
                [
                    heading_of(ghost.forward().xz()),
                    libm::asin(ghost.forward().y.clamp(-1.0, 1.0)),
                    0.0,
                ],
                false,
                None,
            )
        }));
        hud.is_banner_aside = self.leads[1].y > 2.0;

        let zoom = if moment.bonnet_camera {
            CLOSE_ZOOM
        } else {
            1.0
        };
        let centre = rally_world.projection.to_plane(position.with_y(0.0))
            + self.leads[0].lerp(self.leads[1], moment.share as f32) / zoom;
        let (centre, zoom) = moment.camera.map_or((centre, zoom), |camera| {
            let seen = camera.position
                + camera.forward * (camera.position.y / (-camera.forward.y).max(0.1));
            (
                rally_world.projection.to_plane(seen.with_y(0.0)),
                (40.0 / camera.position.y.max(1.0)).clamp(0.1, 4.0),
            )
        });
        View {
            rally_world,
            centre,
            zoom,
            cars: sprites,
            is_marked: count > 1 && moment.camera.is_none(),
            race: own.race,
            particles: &self.particles,
            ruts: &self.ruts,
            seconds: moment.seconds,
            guide,
        }
    }

    /// The way that the road will run in the picture, if it turns sharply in the next two seconds.
    fn pace_note(&self, own: CarRef) -> Option<f32> {
        let (route, index, speed) = (
            &self.rally_world.route,
            own.get::<Racer>().index,
            own.get::<Car>().velocity.length(),
        );
        let later = route.forward(route.ahead(index, (2.0 * speed / SPACING) as isize));
        let way = self
            .rally_world
            .projection
            .to_plane(later.with_y(0.0).as_vec3());
        (route.closed && speed * KMH > 50.0 && later.dot(route.forward(index)) < 0.6)
            .then(|| Vec2::NEG_Y.angle_to(way))
    }
}

/// The minimap is turned as the picture is, and a little less squashed.
fn on_chart(at: DVec2) -> Vec2 {
    Projection::new(1.3).to_plane(lift(at).as_vec3())
}

fn spray(ground: Ground, is_sliding: bool) -> Option<&'static PuffKind> {
    match ground {
        Ground::Tarmac | Ground::Boost => is_sliding.then_some(&RUBBER),
        Ground::Ice => is_sliding.then_some(&POWDER),
        Ground::Gravel | Ground::Dirt => Some(&GRAVEL),
        Ground::Grass => Some(&TURF),
        Ground::Snow => Some(&POWDER),
        Ground::Mud => Some(&MUD),
        Ground::Water => Some(&SPRAY),
    }
}
