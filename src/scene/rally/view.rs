//! One frame of a rally, for the isometric renderer.

use std::{iter, sync::Arc};

use arrayvec::ArrayVec;
use bevy::math::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::{Director, tilt::Tilt};
use crate::{
    content::Colour,
    scene::{
        MAX_GHOSTS, Moment, ghost::GHOST_OVERLAP_METRES, guide::Guide, particles::Particles,
        ruts::Ruts,
    },
    sim::{
        CarRef, Pose, Race, TICK_SECONDS,
        pack::CARS,
        planar::{Car, heading_of},
        rally::LooseProp,
        state::EntityKind,
    },
    world::{arena::Arena, rally::RallyWorld},
};

pub struct View<'a> {
    pub rally_world: &'a Arc<RallyWorld>,
    /// The place in the picture's plane that is in the middle of the frame.
    pub centre: Vec2,
    pub zoom: f32,
    /// The player's is the first, and the ghosts are the last.
    pub cars: ArrayVec<CarSprite, { CARS + MAX_GHOSTS }>,
    /// Whether the player's car needs pointing out among rivals. Among players it has a name tag instead.
    pub is_marked: bool,
    race: &'a Race,
    pub particles: &'a Particles,
    /// What hits and landings throw in the full picture, unless it is calm.
    pub impacts: Option<&'a Particles>,
    /// How far they move the full picture, in metres of the plane.
    pub shake: Vec2,
    pub ruts: &'a Ruts,
    pub seconds: f32,
    pub guide: Guide<'a>,
}

impl<'a> View<'a> {
    /// The loose props as they now lie, in the order of the track's own list.
    pub fn loose(&self) -> impl Iterator<Item = &'a LooseProp> {
        self.race.each(EntityKind::Prop)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct CarSprite {
    /// An index into the world's models.
    pub model: u32,
    pub position: Vec3,
    /// The height of what lies under it.
    pub floor: f32,
    /// Its yaw clockwise from the north, its pitch nose up, and its roll to the left, in radians.
    pub turn: [f64; 3],
    /// How far the land leans it to the left, wheels and all. In radians.
    pub bank: f64,
    pub is_braking: bool,
    /// How far its wheels have turned, in radians.
    pub wheel_spin: f64,
    /// The model of its race number.
    pub number: Option<u32>,
    /// A ghost has none.
    pub livery: Option<[Colour; 2]>,
}

impl Director {
    pub fn view<'a>(&'a self, own: CarRef<'a>, moment: &Moment) -> View<'a> {
        let world = &self.rally_world;
        let mut cars: ArrayVec<CarSprite, _> = iter::once(own)
            .chain(own.others())
            .map(|racer| self.racer_sprite(racer, moment))
            .collect();
        let has_company = cars.len() > 1;
        let guide = self.minimap.guide(own, world, &cars);

        let own_position = cars[0].position;
        for ghost in &moment.ghosts {
            if ghost.position.as_vec3().distance(own_position) > GHOST_OVERLAP_METRES as f32 {
                cars.push(self.ghost_sprite(ghost));
            }
        }

        let framing = self.camera.framing(own, world, moment);
        View {
            rally_world: world,
            centre: framing.centre,
            zoom: framing.zoom,
            cars,
            is_marked: has_company && moment.camera.is_none() && !own.race.setup.is_shared(),
            race: own.race,
            particles: &self.effects.particles,
            impacts: (!moment.is_calm).then_some(&self.impacts.particles),
            shake: if moment.is_calm || moment.camera.is_some() {
                Vec2::ZERO
            } else {
                self.impacts.shake(moment.seconds)
            },
            ruts: &self.effects.ruts,
            seconds: moment.seconds,
            guide,
        }
    }

    fn racer_sprite(&self, racer: CarRef, moment: &Moment) -> CarSprite {
        let car: &Car = racer.get();
        let position = racer.motion().position_at(moment.share);
        let yaw = car.heading - car.yaw_rate * (1.0 - moment.share) * TICK_SECONDS;
        let tilt = self.tilts[racer.index];
        let pitch = match self.rally_world.relief {
            Some(_) => tilt.pitch,
            None => car.pitch(),
        };
        let model = self.rally_world.cars[racer.entrant_index()];
        CarSprite {
            model,
            position: position.as_vec3(),
            floor: self.floor_under(position),
            turn: [yaw, pitch, self.rolls[racer.index]],
            bank: tilt.bank,
            is_braking: racer.input().is_braking(),
            wheel_spin: self.wheel_spins[racer.index],
            number: self.rally_world.numbers[&model].get(racer.index).copied(),
            livery: Some(racer.livery().colours),
        }
    }

    fn ghost_sprite(&self, pose: &Pose) -> CarSprite {
        let yaw = heading_of(pose.forward().xz());
        let pitch = libm::asin(pose.forward().y.clamp(-1.0, 1.0));
        let heightmap = self.rally_world.land.heightmap.as_ref();
        CarSprite {
            model: self.rally_world.cars[0],
            position: pose.position.as_vec3(),
            floor: self.floor_under(pose.position),
            turn: [yaw, pitch, 0.0],
            bank: heightmap.map_or(0.0, |land| Tilt::on(land, pose.position.xz(), yaw).bank),
            is_braking: false,
            wheel_spin: 0.0,
            number: None,
            livery: None,
        }
    }

    fn floor_under(&self, position: DVec3) -> f32 {
        self.rally_world
            .land
            .floor(position.xz(), position.y)
            .height as f32
    }
}
