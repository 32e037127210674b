//! What the full picture adds to a scrape, a crash or a run along the verge: sparks, debris, dust and a shaken view.

use bevy::math::{DVec3, Vec2, Vec3, ops};

use super::effects::{DOOR, REAR_WHEEL, place_on};
use crate::{
    content::{Colour, Side},
    scene::{
        Moment,
        particles::{
            Particles, PuffKind,
            kinds::{DEBRIS, DUST, SPARK},
        },
    },
    sim::{CarRef, TICK_SECONDS, events::EventKind, highway::car::Car},
};

/// It is white, and takes the ground's colour when it is drawn.
const PLUME: PuffKind = PuffKind {
    start_colour: Colour::WHITE,
    end_colour: Colour::WHITE,
    start_radius: 0.3,
    end_radius: 1.1,
    opacity: 0.4,
    seconds: 0.5,
    ..DUST
};
const CLOD: PuffKind = PuffKind {
    start_colour: Colour::hex(0x988878),
    end_colour: Colour::hex(0x988878),
    start_radius: 0.05,
    end_radius: 0.05,
    scatter: 4.0,
    ..DEBRIS
};
const GLASS: PuffKind = PuffKind {
    start_colour: Colour::hex(0xd0ecff),
    end_colour: Colour::hex(0x88b0d8),
    start_radius: 0.07,
    seconds: 1.0,
    ..DEBRIS
};
const PANEL: PuffKind = PuffKind {
    start_radius: 0.17,
    end_radius: 0.15,
    seconds: 1.1,
    ..DEBRIS
};

const NOSE: DVec3 = DVec3::new(0.0, 0.6, -2.0);
/// The verge throws dust and rumbles from this speed, and a hit throws debris from this one, in m/s.
const DUSTY_SPEED: f64 = 8.0;
const DENTING_SPEED: f64 = 7.0;
const DUST_INTERVAL_TICKS: u32 = 4;
/// Sparks go on for this long after a touch, so many a tick.
const SCRAPE_TICKS: u32 = 14;
const SCRAPE_SPARKS: u32 = 2;
const CRASH_PIECES: u32 = 16;
/// The share of the car's velocity that they keep.
const CRASH_CARRY: f32 = 0.35;

/// The trauma of the verge, that of the lightest hit, and what each m/s of a hit adds. A crash has 1.
const VERGE_TRAUMA: f32 = 0.3;
const HIT_TRAUMA: f32 = 0.35;
const TRAUMA_PER_SPEED: f32 = 0.02;
const TRAUMA_LOST_PER_SECOND: f32 = 1.4;
/// How far full trauma moves the picture, in focal lengths, and how fast, in radians a second across and down.
const MAX_SHAKE: f32 = 0.028;
const SHAKE_RATES: Vec2 = Vec2::new(59.0, 83.0);

/// Its particles' z is measured from the car.
#[derive(Clone, Default)]
pub struct Impacts {
    /// Sparks and debris.
    pub fragments: Particles,
    pub dust: Particles,
    /// From 0 to 1. The view shakes by its square.
    trauma: f32,
    /// The side that last touched something, and how many ticks of sparks it has left.
    scraped_side: f64,
    scrape_ticks: u32,
}

impl Impacts {
    /// `shift` is how far the particles have moved because the car has.
    pub(super) fn update(&mut self, own: CarRef, shift: Vec3) {
        for particles in [&mut self.fragments, &mut self.dust] {
            particles.translate(shift);
            particles.advance();
        }
        self.trauma = (self.trauma - TRAUMA_LOST_PER_SECOND * TICK_SECONDS as f32).max(0.0);

        let car: &Car = own.get();
        let velocity = Vec3::NEG_Z * car.speed as f32;
        for event in own.events() {
            match event {
                EventKind::Hit { side, speed } => self.hit(car, side, speed, velocity),
                EventKind::Crash => self.crash(car, velocity * CRASH_CARRY),
                _ => {}
            }
        }
        if self.scrape_ticks > 0 {
            self.scrape_ticks -= 1;
            let door = place_on(car, DOOR, self.scraped_side);
            self.fragments
                .emit_burst(SCRAPE_SPARKS, &SPARK, door, velocity);
        }
        if car.is_on_verge && car.speed > DUSTY_SPEED {
            self.trauma = self.trauma.max(VERGE_TRAUMA);
            if own.race.tick().is_multiple_of(DUST_INTERVAL_TICKS) {
                self.throw_dust(car, velocity);
            }
        }
    }

    fn hit(&mut self, car: &Car, side: f64, speed: f64, velocity: Vec3) {
        let trauma = HIT_TRAUMA + TRAUMA_PER_SPEED * speed as f32;
        self.trauma = self.trauma.max(trauma.min(1.0));
        let is_head_on = side == 0.0;
        if !is_head_on {
            self.scraped_side = side;
            self.scrape_ticks = SCRAPE_TICKS;
        }
        if speed > DENTING_SPEED {
            let place = place_on(car, if is_head_on { NOSE } else { DOOR }, side);
            let count = ((speed / 3.0) as u32).min(CRASH_PIECES);
            self.fragments.emit_burst(count, &DEBRIS, place, velocity);
        }
    }

    fn crash(&mut self, car: &Car, velocity: Vec3) {
        self.trauma = 1.0;
        let place = place_on(car, DVec3::Y, 0.0);
        let thrown = velocity + Vec3::Y * 3.0;
        for kind in [&PANEL, &GLASS, &DEBRIS] {
            self.fragments.emit_burst(CRASH_PIECES, kind, place, thrown);
        }
        self.dust
            .emit_burst(CRASH_PIECES / 2, &PLUME, place, velocity);
    }

    fn throw_dust(&mut self, car: &Car, velocity: Vec3) {
        for side in Side::BOTH.map(Side::sign) {
            let wheel = place_on(car, REAR_WHEEL, side);
            self.dust.emit(&PLUME, wheel, velocity);
            self.dust.emit_burst(2, &CLOD, wheel, velocity);
        }
    }

    /// How far the picture is moved, in focal lengths.
    pub(super) fn shake_at(&self, moment: &Moment) -> Vec2 {
        if moment.is_calm {
            return Vec2::ZERO;
        }
        let phases = SHAKE_RATES * moment.seconds;
        Vec2::new(ops::sin(phases.x), ops::sin(phases.y)) * (MAX_SHAKE * self.trauma * self.trauma)
    }
}
