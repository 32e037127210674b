//! What every car of a rally throws up and leaves behind.

use bevy::math::{DVec2, Vec3};

use crate::{
    content::planar::Ground,
    scene::{
        particles::{
            Particles, Sparks,
            kinds::rally::{GRAVEL, GRIT, MUD, POWDER, RUBBER, SPRAY, TURF},
        },
        ruts::Ruts,
        tyres::{GroundMotion, RearAxle, Spray, SprayTable, Traction},
    },
    sim::{
        CarRef,
        pack::CARS,
        planar::{Car, lift},
    },
    world::rally::RallyWorld,
};

const TRACTION: Traction = Traction {
    skid_speed: 1.0,
    max_slip: 0.2,
    lock_speed: 0.0,
    locks_in_reverse: true,
    wheelspin_speeds: 1.0..12.0,
};
const REAR_AXLE: RearAxle = RearAxle {
    behind: 0.32,
    half_track: 0.43,
};
const SPRAY_TABLE: SprayTable = SprayTable {
    rolling_speed: 7.0,
    by_ground: |ground| match ground {
        Ground::Tarmac | Ground::Boost => Spray::hard(&RUBBER),
        Ground::Ice => Spray::hard(&POWDER),
        Ground::Gravel | Ground::Dirt => Spray::loose(&GRAVEL),
        Ground::Grass => Spray::loose(&TURF),
        Ground::Snow => Spray::loose(&POWDER),
        Ground::Mud => Spray::loose(&MUD),
        Ground::Water => Spray::loose(&SPRAY),
    },
};
const SPARKS: Sparks = Sparks {
    kind: &GRIT,
    base_count: 0,
    max_extra: 8,
    inherited_velocity: 0.7,
};

/// A car further than this from the player is out of the picture, and emits no particles.
pub const PARTICLE_RANGE_METRES: f64 = 70.0;
/// Particles start this far above their car's wheels.
const PARTICLE_HEIGHT: f64 = 0.3;
const SPRAY_INHERITED_VELOCITY: f32 = 0.3;
const ROLLING_SPRAY_INTERVAL_TICKS: u32 = 7;
/// For a car that slides, or fords water.
const HEAVY_SPRAY_INTERVAL_TICKS: u32 = 3;
/// A landing faster than this, in m/s, throws a burst of spray.
pub const HARD_LANDING_SPEED: f64 = 3.0;
const LANDING_PUFFS: u32 = 8;

/// The length of each piece of a rut.
const RUT_METRES: f64 = 2.4;

#[derive(Clone, Default)]
pub struct Effects {
    pub particles: Particles,
    pub ruts: Ruts,
    /// Where each car's two ruts end, while it is making them.
    rut_ends: [Option<[DVec2; 2]>; CARS],
}

/// How a car's rear tyres meet the ground in one tick.
struct TyreContact {
    wheels: [DVec2; 2],
    /// As [`apparent_ground`].
    ground: Ground,
    is_sliding: bool,
}

impl TyreContact {
    fn of(racer: CarRef, world: &RallyWorld) -> Self {
        let car: &Car = racer.get();
        Self {
            wheels: REAR_AXLE.wheels(car, &world.tuning),
            ground: apparent_ground(car, world),
            is_sliding: TRACTION.is_sliding(GroundMotion::of_planar(car), racer.input()),
        }
    }
}

impl Effects {
    pub fn update(&mut self, own: CarRef, world: &RallyWorld) {
        self.particles.advance();

        let own_position = own.get::<Car>().position;
        for racer in own.race.cars() {
            let car: &Car = racer.get();
            let contact = TyreContact::of(racer, world);
            self.extend_ruts(racer, &contact, world);

            if car.position.distance(own_position) < PARTICLE_RANGE_METRES {
                if !car.is_flying {
                    self.emit_spray(racer, &contact, world);
                }
                let nose = particle_origin(car, car.position + car.forward());
                let velocity = lift(car.velocity).as_vec3();
                self.particles
                    .emit_sparks(&SPARKS, car.knock, nose, velocity);
            }
        }
    }

    fn extend_ruts(&mut self, racer: CarRef, contact: &TyreContact, world: &RallyWorld) {
        let car: &Car = racer.get();
        let rut_ends = &mut self.rut_ends[racer.index];
        let is_on_land =
            car.height == world.land.elevation(car.position) && contact.ground != Ground::Water;
        let is_soft = matches!(car.ground, Ground::Grass | Ground::Mud);
        let leaves_ruts = is_on_land && (contact.is_sliding || is_soft);
        if !leaves_ruts {
            *rut_ends = None;
            return;
        }

        if let Some(ends) = *rut_ends {
            let length = ends[0].distance(contact.wheels[0]);
            if length < RUT_METRES {
                return;
            }
            // A longer piece would be the jump of a respawn.
            if length < 2.0 * RUT_METRES {
                for (end, wheel) in ends.into_iter().zip(contact.wheels) {
                    let on_land = |at: DVec2| lift(at).with_y(world.land.elevation(at)).as_vec3();
                    self.ruts.add([end, wheel].map(on_land));
                }
            }
        }
        *rut_ends = Some(contact.wheels);
    }

    fn emit_spray(&mut self, racer: CarRef, contact: &TyreContact, world: &RallyWorld) {
        let car: &Car = racer.get();
        let speed = car.velocity.length();

        // A hard landing at speed scrubs the tyres as a slide does.
        let has_landed_hard = car.landing > HARD_LANDING_SPEED;
        let is_scrubbing =
            contact.is_sliding || (has_landed_hard && speed > SPRAY_TABLE.rolling_speed);
        let ground = match contact.ground {
            Ground::Tarmac | Ground::Gravel | Ground::Dirt if world.weather.rain => Ground::Water,
            ground => ground,
        };
        let Some(kind) = SPRAY_TABLE.thrown(ground, speed, is_scrubbing) else {
            return;
        };

        let interval = if contact.is_sliding || contact.ground == Ground::Water {
            HEAVY_SPRAY_INTERVAL_TICKS
        } else {
            ROLLING_SPRAY_INTERVAL_TICKS
        };
        // The cars take turns, and so do each car's wheels.
        let staggered_tick = racer.race.tick() + racer.index as u32;
        let count = if has_landed_hard {
            LANDING_PUFFS
        } else if staggered_tick.is_multiple_of(interval) {
            1
        } else {
            return;
        };

        let velocity = lift(car.velocity).as_vec3() * SPRAY_INHERITED_VELOCITY;
        for puff in 0..count {
            let wheel = contact.wheels[(staggered_tick / interval + puff) as usize % 2];
            self.particles
                .emit(kind, particle_origin(car, wheel), velocity);
        }
    }
}

/// The ground as it looks: the verges of a snowy landscape drive as grass, but throw snow.
pub fn apparent_ground(car: &Car, world: &RallyWorld) -> Ground {
    match car.ground {
        Ground::Grass => world.landscape.ground_like,
        ground => ground,
    }
}

pub fn particle_origin(car: &Car, on_ground: DVec2) -> Vec3 {
    lift(on_ground)
        .with_y(car.height + PARTICLE_HEIGHT)
        .as_vec3()
}
