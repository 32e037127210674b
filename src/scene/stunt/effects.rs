//! The stunt car's particles and skid marks.

use bevy::math::{DVec3, Vec3};

use crate::{
    content::{planar::Ground, stunt::block::Material},
    scene::{
        particles::{
            Particles, Sparks,
            kinds::{FLAME, GUST, SPARK, SPLASH},
        },
        tyres::{GroundMotion, SprayTable, Traction},
    },
    sim::{
        CarRef, Input,
        stunt::{
            car::{Car, MOUNTS},
            movers,
        },
    },
    world::stunt::Track,
};

const TRACTION: Traction = Traction {
    skid_speed: 4.0,
    max_slip: 0.22,
    lock_speed: 12.0,
    locks_in_reverse: true,
    wheelspin_speeds: 0.3..9.0,
};
const SPARKS: Sparks = Sparks {
    kind: &SPARK,
    base_count: 1,
    max_extra: 10,
    inherited_velocity: 0.85,
};
/// A car no faster than this, in m/s, makes no sparks.
const SPARKING_SPEED: f32 = 8.0;
/// A floor makes sparks only when it is hit faster than this. A wall always does.
const BOTTOMING_SPEED: f64 = 6.0;

/// The indices of the rear wheels among the four.
const REAR_WHEELS: [usize; 2] = [2, 3];
const TYRE_WIDTH: f64 = 0.32;
const SPRAY_INTERVAL_TICKS: u32 = 3;
const SPRAY_HEIGHT: f64 = 0.2;
const SPRAY_INHERITED_VELOCITY: f64 = 0.86;
/// Skid marks float this far over the road, to avoid z-fighting.
const SKID_MARK_HEIGHT: f64 = 0.03;

const EXHAUSTS: [DVec3; 2] = [DVec3::new(-0.3, -0.22, 2.2), DVec3::new(0.3, -0.22, 2.2)];
const EXHAUST_SPEED: f32 = 8.0;

/// A car below this height with no wheel on the ground is in the sea.
const SEA_HEIGHT: f64 = 0.4;
const SPLASHES_PER_TICK: u32 = 8;
const SPLASH_HEIGHT: f32 = 0.2;
const SPLASH_RISE_SPEED: f32 = 4.0;
/// The share of the car's velocity that splashes and gusts keep.
const WAKE_INHERITED_VELOCITY: f32 = 0.8;

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub particles: Particles,
    /// Where each rear tyre's skid mark ends, while it is making one.
    mark_ends: [Option<MarkEnd>; 2],
}

#[derive(Clone, Copy, Debug)]
struct MarkEnd {
    left: Vec3,
    right: Vec3,
}

impl Effects {
    pub fn update(&mut self, own: CarRef, track: &Track) {
        let car: &Car = own.get();
        let tick = own.race.tick();
        self.particles.advance();

        // A mark that was made on a mover would be left hanging in the air.
        if own.motion().teleported || movers::is_carried(car, movers::at_tick(track, tick)) {
            self.mark_ends = [None; 2];
        }
        if tick.is_multiple_of(SPRAY_INTERVAL_TICKS) {
            self.update_tyres(car, own.input());
        }
        if car.tyres.boost_seconds > 0.0 {
            self.emit_flames(car);
        }
        if car.pose.position.y < SEA_HEIGHT && car.surface().is_none() {
            self.emit_splash(car);
        }
        if car.fan_seconds > 0.0 {
            self.emit_gust(car, tick);
        }
        self.emit_sparks(car);
    }

    /// Throws spray from each rear tyre, and extends or ends its skid mark.
    fn update_tyres(&mut self, car: &Car, input: Input) {
        let motion = GroundMotion {
            speed: car.velocity.length(),
            forward_speed: car.velocity.dot(car.pose.forward()),
            slip: car.slip(),
        };
        let is_sliding = TRACTION.is_sliding(motion, input);
        let up = car.pose.up();

        for (index, mark_end) in REAR_WHEELS.into_iter().zip(&mut self.mark_ends) {
            let wheel = car.wheels[index];
            let spray = wheel.surface.and_then(|surface| {
                SprayTable::CLOSE_UP.thrown(ground_like(surface), motion.speed, is_sliding)
            });
            let Some(kind) = spray else {
                *mark_end = None;
                continue;
            };

            let contact = car.pose.to_world(MOUNTS[index]) - up * wheel.reach;
            let position = contact + up * SPRAY_HEIGHT;
            let velocity = car.velocity * SPRAY_INHERITED_VELOCITY;
            self.particles
                .emit(kind, position.as_vec3(), velocity.as_vec3());

            let to_right = car.velocity.cross(up).normalize_or_zero() * (TYRE_WIDTH / 2.0);
            let end = MarkEnd {
                left: (contact - to_right + up * SKID_MARK_HEIGHT).as_vec3(),
                right: (contact + to_right + up * SKID_MARK_HEIGHT).as_vec3(),
            };
            if let Some(start) = *mark_end
                && let Some(stain) = kind.stain
            {
                let corners = [start.left, start.right, end.right, end.left];
                self.particles.add_skid_mark(corners, stain);
            }
            *mark_end = Some(end);
        }
    }

    fn emit_flames(&mut self, car: &Car) {
        let velocity = car.velocity.as_vec3() - car.pose.forward().as_vec3() * EXHAUST_SPEED;
        for exhaust in EXHAUSTS {
            let position = car.pose.to_world(exhaust).as_vec3();
            self.particles.emit(&FLAME, position, velocity);
        }
    }

    fn emit_splash(&mut self, car: &Car) {
        let position = car.pose.position.as_vec3().with_y(SPLASH_HEIGHT);
        let velocity = car.velocity.as_vec3().with_y(SPLASH_RISE_SPEED) * WAKE_INHERITED_VELOCITY;
        self.particles
            .emit_burst(SPLASHES_PER_TICK, &SPLASH, position, velocity);
    }

    /// A fan's air rises under each wheel in turn.
    fn emit_gust(&mut self, car: &Car, tick: u32) {
        let mount = MOUNTS[tick as usize % MOUNTS.len()];
        let position = car.pose.to_world(mount - DVec3::Y).as_vec3();
        let velocity = car.velocity.as_vec3() * WAKE_INHERITED_VELOCITY;
        self.particles.emit(&GUST, position, velocity);
    }

    fn emit_sparks(&mut self, car: &Car) {
        let velocity = car.velocity.as_vec3();
        if let Some(knock) = car.knock
            && velocity.length() > SPARKING_SPEED
            && (knock.is_wall || knock.speed > BOTTOMING_SPEED)
        {
            self.particles
                .emit_sparks(&SPARKS, knock.speed, knock.at.as_vec3(), velocity);
        }
    }
}

/// The ground that throws up the same spray as a track's material.
fn ground_like(material: Material) -> Ground {
    match material {
        Material::Dirt => Ground::Dirt,
        Material::Grass => Ground::Grass,
        Material::Ice => Ground::Ice,
        Material::Concrete | Material::Accelerator | Material::Magnet | Material::Fan => {
            Ground::Tarmac
        }
    }
}
