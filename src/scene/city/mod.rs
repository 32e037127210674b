//! Watches a town: the camera, all that moves, and the marks on the floor.

mod guide;
mod street;

use std::{collections::VecDeque, sync::Arc};

use arrayvec::ArrayVec;
use bevy::math::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    Moment,
    guide::Guide,
    hud::Banner,
    marshal::Marshal,
    particles::{CLIPPINGS, DUST, FLAME, FROST, Particles, SMOKE, SPARK},
};
use crate::{
    content::{Colour, planar::Ground},
    sim::{
        CarRef, Input, Motion, TICK_SECONDS,
        events::EventKind,
        planar::{Car, forward, heading_of, lift},
    },
    world::{
        city::{
            Game, Town,
            cells::{CELLS_A_METRE, Slab},
        },
        curve::approach,
    },
};

pub const MAX_THINGS: usize = 320;
const MAX_SKIDS: usize = 120;

pub struct View<'a> {
    pub town: &'a Town,
    pub eye: Vec3,
    pub forward: Vec2,
    /// As a [`Camera`](super::camera::Camera)'s.
    pub spread: f64,
    pub things: ArrayVec<Thing, MAX_THINGS>,
    pub pools: ArrayVec<Pool, MAX_THINGS>,
    pub guide: Guide<'a>,
}

/// A figure in its place.
#[derive(Clone, Copy, Debug)]
pub struct Thing {
    pub figure: u16,
    pub position: Vec3,
    pub forward: Vec2,
    pub scale: f32,
    /// Its own light, in place of the light where it stands.
    pub glow: Option<Colour>,
    /// Only every other pixel is drawn.
    pub is_ghost: bool,
}

/// A round mark on the floor.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    pub at: Vec2,
    pub radius: f32,
    pub style: PoolStyle,
    pub strength: f32,
}

#[derive(Clone, Copy, Debug)]
pub enum PoolStyle {
    Shade,
    Light,
    Ring(Colour),
}

impl Thing {
    fn new(figure: u16, at: DVec2, forward: DVec2) -> Self {
        Self {
            figure,
            position: lift(at).as_vec3(),
            forward: forward.as_vec2(),
            scale: 1.0,
            glow: None,
            is_ghost: false,
        }
    }
}

impl View<'_> {
    /// Whether something this far across can be in the picture.
    fn can_see(&self, at: Vec2, radius: f32) -> bool {
        let offset = at - self.eye.xz();
        (-radius..self.town.environment.fog_metres).contains(&offset.dot(self.forward))
            && offset.dot(self.forward.perp()).abs()
                < 4.0 * (offset.dot(self.forward) + 2.0 * radius)
    }

    fn show(&mut self, thing: Thing) {
        if self.can_see(thing.position.xz(), 4.0) && !self.things.is_full() {
            self.things.push(thing);
        }
    }

    fn mark(&mut self, at: Vec2, radius: f32, style: PoolStyle, strength: f32) {
        if self.can_see(at, radius) && !self.pools.is_full() && strength > 0.0 {
            self.pools.push(Pool {
                at,
                radius,
                style,
                strength,
            });
        }
    }

    /// A car, its shadow and its headlights.
    fn show_car(&mut self, thing: Thing, beams: &[[f32; 2]]) {
        let [min, max] = self.town.geometry.figures[usize::from(thing.figure)].outline;
        let (at, half) = (thing.position.xz(), (max - min) / 2.0);
        for end in [-1.0, 1.0] {
            self.mark(
                at + thing.forward * (end * (half.y - half.x).max(0.2)),
                1.5 * half.x,
                PoolStyle::Shade,
                0.5,
            );
        }
        for &[ahead, radius] in beams {
            self.mark(
                at + thing.forward * (half.y + ahead),
                radius,
                PoolStyle::Light,
                0.45 * self.town.environment.lamps,
            );
        }
        self.show(thing);
    }
}

#[derive(Clone)]
pub(super) struct Director {
    town: Arc<Town>,
    /// At the tick before and at this one: the camera's heading, and how far back it is.
    cameras: [(f64, f64); 2],
    rush: f64,
    particles: Particles,
    skids: VecDeque<Vec2>,
    marshal: Option<Marshal>,
    /// What is being announced, and for how many more ticks.
    news: Option<(Banner, u32)>,
    chart: Vec<[Vec2; 2]>,
}

impl Director {
    pub fn new(own: CarRef, town: &Arc<Town>) -> Self {
        let marshal = if let Game::Karts(route) = &town.game {
            Some(Marshal::new(own, route))
        } else {
            None
        };
        let cameras = [(own.get::<Car>().heading, behind(town)); 2];
        let skids = VecDeque::with_capacity(MAX_SKIDS);
        let mut director = Self {
            town: town.clone(),
            cameras,
            rush: 0.0,
            particles: Particles::default(),
            skids,
            marshal,
            news: None,
            chart: guide::chart(town),
        };
        director.cameras = [director.next_camera(own.get(), true); 2];
        director
    }

    /// Keeps what it knows of its own course, and takes all that has a history from `old`.
    pub fn take_over(&mut self, old: &Self, own: CarRef) {
        if let (Some(marshal), Some(old), Game::Karts(route)) =
            (&mut self.marshal, &old.marshal, &self.town.game)
        {
            marshal.take_over(old, own, route);
        }
        *self = Self {
            town: self.town.clone(),
            marshal: self.marshal.take(),
            chart: std::mem::take(&mut self.chart),
            ..old.clone()
        };
    }

    /// Returns the car's top speed in km/h, and any announcement.
    pub fn follow(&mut self, own: CarRef) -> (f64, Option<Banner>) {
        let (car, jumped): (&Car, _) = (own.get(), own.motion().teleported);
        let camera = self.next_camera(car, jumped);
        self.cameras = [if jumped { camera } else { self.cameras[1] }, camera];
        self.throw_up(car, *own.get(), own.race.tick());
        self.news = self
            .news
            .and_then(|(banner, ticks)| Some((banner, ticks.checked_sub(1)?)));
        for event in own.events() {
            if let EventKind::Fare(event) = event {
                self.news = Some((Banner::Taxi(event), 130));
            }
        }
        let warning = match (&mut self.marshal, &self.town.game) {
            (Some(marshal), Game::Karts(route)) => marshal.follow(own, route, true),
            _ => self.news.map(|(banner, _)| banner),
        };
        (self.town.tuning.engine.top_kmh(), warning)
    }

    fn next_camera(&mut self, car: &Car, jumped: bool) -> (f64, f64) {
        let ((heading, distance), nose) = (self.cameras[1], forward(car.heading));
        // Mostly along the path, which shows a drift from the side.
        let wanted = nose * 8.0
            + if car.velocity.dot(nose) > 0.0 {
                car.velocity * 0.6
            } else {
                DVec2::ZERO
            };
        let heading = heading
            + forward(heading).angle_to(wanted)
                * if jumped {
                    1.0
                } else {
                    approach(8.0, TICK_SECONDS)
                };
        let top = self.town.tuning.engine.top_kmh() / crate::sim::KMH;
        self.rush += (car.velocity.length() / top - self.rush) * approach(3.0, TICK_SECONDS);

        let (geometry, height) = (&self.town.geometry, eye_height(&self.town));
        let longest = (distance + 6.0 * TICK_SECONDS).min(behind(&self.town)) as f32;
        let back = -forward(heading).as_vec2();
        let slabs_at = |metres: f32| {
            geometry.kinds.slabs(
                geometry
                    .grid
                    .kind_at(((car.position.as_vec2() + back * metres) * CELLS_A_METRE).as_ivec2()),
            )
        };
        let blinds = |slabs: &[Slab]| {
            slabs.iter().any(|slab| slab.top > height - 0.5) && slabs[0].bottom < height + 0.3
        };
        // A wall, or a prop that is thicker than a lamp post.
        let is_in_way = |&metres: &f32| {
            let slabs = slabs_at(metres);
            blinds(slabs) && (slabs[0].facade.is_some() || blinds(slabs_at(metres + 0.7)))
        };
        let wall = (0..)
            .map(|step| 0.1 * step as f32)
            .take_while(|&metres| metres < longest + 0.4)
            .find(is_in_way);
        let room = wall.map_or(longest, |metres| (metres - 0.4).max(0.3));
        (heading, room.into())
    }

    fn throw_up(&mut self, car: &Car, input: Input, tick: u32) {
        self.particles.advance();
        let (ahead, body, velocity) = (
            forward(car.heading),
            &self.town.tuning.body,
            lift(car.velocity).as_vec3(),
        );
        let is_sliding = car.velocity.length() > 4.0
            && (car.slip().abs() > 0.22
                || input.handbrake
                || input.brake > 200 && car.velocity.dot(ahead) > 9.0);
        let kind = match car.ground {
            _ if car.tyres.boost_seconds > 0.0 => Some(&FLAME),
            Ground::Dirt | Ground::Gravel | Ground::Mud if car.velocity.length() > 4.0 => {
                Some(&DUST)
            }
            Ground::Grass if car.velocity.length() > 4.0 => Some(&CLIPPINGS),
            Ground::Ice | Ground::Snow | Ground::Water if is_sliding => Some(&FROST),
            _ => is_sliding.then_some(&SMOKE),
        };
        for side in [-0.42, 0.42].into_iter().filter(|_| tick.is_multiple_of(2)) {
            let wheel =
                car.position - ahead * (0.34 * body.length) + ahead.perp() * (side * body.width);
            kind.filter(|_| tick.is_multiple_of(4)).inspect(|kind| {
                self.particles
                    .puff(kind, lift(wheel).as_vec3().with_y(0.1), velocity * 0.85)
            });
            if is_sliding {
                self.skids.truncate(MAX_SKIDS - 1);
                self.skids.push_front(wheel.as_vec2());
            }
        }
        (0..(car.knock as u32).min(12)).for_each(|_| {
            self.particles.puff(
                &SPARK,
                lift(car.position + ahead).as_vec3().with_y(0.5),
                velocity,
            )
        });
    }

    pub fn view<'a>(&'a self, own: CarRef<'a>, moment: Moment) -> View<'a> {
        let (town, lead) = (&*self.town, (1.0 - moment.share) * TICK_SECONDS);
        let place = |motion: &Motion| {
            motion
                .pose
                .position
                .lerp(motion.from, 1.0 - moment.share)
                .xz()
        };
        let ([before, now], at, player): (_, _, &Car) =
            (self.cameras, place(own.motion()), own.get());
        let (heading, distance) = (now.0 + (before.0 - now.0) * (1.0 - moment.share), now.1);
        let (looking, back, height) = if moment.bonnet_camera {
            (forward(player.heading), 0.0, 1.2)
        } else {
            (forward(heading), distance, eye_height(town))
        };
        let mut view = View {
            town,
            eye: lift(at - looking * back).as_vec3().with_y(height),
            forward: looking.as_vec2(),
            spread: 0.9 + 0.16 * self.rush,
            things: ArrayVec::new(),
            pools: ArrayVec::new(),
            guide: Guide::of_town(own, town, &self.chart, looking),
        };
        let other = moment.camera.map(|camera| {
            (
                camera.position.with_y(camera.position.y.max(0.2)),
                camera.forward.xz().normalize_or(Vec2::NEG_Y),
                camera.spread.into(),
            )
        });
        if let Some(other) = other.filter(|_| !moment.freezes_culling) {
            (view.eye, view.forward, view.spread) = other;
        }
        let own_car = (!moment.bonnet_camera).then_some(own);
        for racer in own_car.into_iter().chain(own.others()) {
            let car: &Car = racer.get();
            let motion = racer.motion();
            // In a taxi shift, the town's other cars are its traffic.
            let model = if matches!(town.game, Game::Taxi(_)) {
                0
            } else {
                racer.index
            };
            let figure = town.cars[model][usize::from(racer.input().is_braking())];
            let thing = Thing::new(
                figure,
                place(motion),
                forward(car.heading - car.yaw_rate * lead),
            );
            // A rival on the player's tail fades and then goes, so that it never hides the player.
            let lengths_behind = if other.is_some() {
                0.0
            } else {
                (at - place(motion)).dot(looking) / town.tuning.body.length
            };
            if lengths_behind > 0.95 {
                continue;
            }
            let is_ghost = lengths_behind > 0.75;
            let beams: &[_] = if racer.is_player() {
                &[[3.0, 3.0], [7.0, 4.5], [12.0, 6.0]]
            } else {
                &[[2.0, 1.8]]
            };
            view.show_car(Thing { is_ghost, ..thing }, beams);
        }
        for ghost in moment
            .ghosts
            .iter()
            .filter(|ghost| ghost.position.xz().distance(at) > 0.3)
        {
            let thing = Thing::new(
                town.cars[0][0],
                ghost.position.xz(),
                forward(heading_of(ghost.forward().xz())),
            );
            view.show(Thing {
                glow: Some(Colour::hex(0x80e0ff)),
                is_ghost: true,
                ..thing
            });
        }
        if let Game::Taxi(rank) = &town.game {
            street::show(
                &mut view,
                own,
                rank,
                lead,
                if moment.is_calm { 0.0 } else { moment.seconds },
            );
        }
        self.show_effects(&mut view);
        (view.eye, view.forward, view.spread) =
            other.unwrap_or((view.eye, view.forward, view.spread));

        view
    }

    /// Smoke and sparks are small cubes.
    fn show_effects(&self, view: &mut View) {
        let light = self.town.geometry.floor.light(view.eye.xz());
        for puff in self
            .particles
            .puffs
            .iter()
            .rev()
            .take(60)
            .filter(|puff| (puff.position - view.eye).xz().dot(view.forward) > 2.0)
            .collect::<ArrayVec<_, 60>>()
        {
            let (colour, radius, _) = puff.look(light);
            let scale = radius.min(0.35)
                * 0.28
                * self.town.tuning.body.length as f32
                * (1.0 - puff.age * puff.age);
            view.show(Thing {
                figure: self.town.puff,
                position: puff.position,
                forward: Vec2::from_angle(puff.age * 3.0),
                scale,
                glow: Some(colour),
                is_ghost: radius > 0.25,
            });
        }
        self.skids
            .iter()
            .for_each(|&at| view.mark(at, 0.3, PoolStyle::Shade, 0.35));
    }
}

fn behind(town: &Town) -> f64 {
    2.6 + 1.05 * town.tuning.body.length
}

fn eye_height(town: &Town) -> f32 {
    1.1 + 0.46 * town.tuning.body.length as f32
}
