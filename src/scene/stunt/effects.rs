//! What the stunt car throws up and leaves behind.

use bevy::math::{DVec3, Vec3};

use crate::{
    content::{Colour, stunt::block::Material},
    scene::particles::*,
    sim::{
        Input,
        stunt::car::{Car, MOUNTS},
    },
};

const EXHAUSTS: [DVec3; 2] = [DVec3::new(-0.3, -0.22, 2.2), DVec3::new(0.3, -0.22, 2.2)];
const TYRE_WIDTH: f64 = 0.32;

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub particles: Particles,
    /// Where each rear tyre's mark last ended: its left and right edges.
    trails: [Option<[Vec3; 2]>; 2],
}

impl Effects {
    pub fn follow(&mut self, car: &Car, input: Input, tick: u32, jumped: bool) {
        self.particles.advance();
        let place = |local: DVec3| (car.pose.position + car.pose.rotation * local).as_vec3();
        let velocity = car.velocity.as_vec3();
        if jumped {
            self.trails = [None; 2];
        }
        if tick.is_multiple_of(3) {
            (0..2).for_each(|side| self.tyre(car, input, side));
        }
        if car.tyres.boost_seconds > 0.0 {
            EXHAUSTS.into_iter().for_each(|pipe| {
                self.particles.puff(
                    &FLAME,
                    place(pipe),
                    velocity - car.pose.forward().as_vec3() * 8.0,
                )
            });
        }
        if car.pose.position.y < 0.4 && car.surface().is_none() {
            (0..8).for_each(|_| {
                self.particles.puff(
                    &SPLASH,
                    car.pose.position.as_vec3().with_y(0.2),
                    velocity.with_y(4.0) * 0.8,
                )
            });
        }
        if car.fan_seconds > 0.0 {
            self.particles.puff(
                &GUST,
                place(MOUNTS[tick as usize % 4] - DVec3::Y),
                velocity * 0.8,
            );
        }
        if let Some(knock) = car
            .knock
            .filter(|knock| velocity.length() > 8.0 && (knock.is_wall || knock.speed > 6.0))
        {
            (0..=(knock.speed as u32).min(10)).for_each(|_| {
                self.particles
                    .puff(&SPARK, knock.at.as_vec3(), velocity * 0.85)
            });
        }
    }

    fn tyre(&mut self, car: &Car, input: Input, side: usize) {
        let wheel = car.wheels[2 + side];
        let speed = car.velocity.length();
        let is_spinning = input.throttle > 200 && (0.3..9.0).contains(&speed);
        let is_skidding = speed > 4.0
            && (car.slip().abs() > 0.22 || input.handbrake || (input.brake > 200 && speed > 12.0));
        let is_sliding = is_skidding || is_spinning;
        let effect = match wheel.surface {
            Some(Material::Dirt) if speed > 4.0 => Some((&DUST, 0x4a2c14, 0.25)),
            Some(Material::Grass) if speed > 4.0 => Some((&CLIPPINGS, 0x203810, 0.2)),
            Some(Material::Ice) if is_sliding => Some((&FROST, 0xffffff, 0.5)),
            Some(_) if is_sliding => Some((&SMOKE, 0x101018, 0.45)),
            _ => None,
        };
        let Some((kind, rgb, opacity)) = effect else {
            self.trails[side] = None;
            return;
        };
        let up = car.pose.up();
        let contact = car.pose.position + car.pose.rotation * MOUNTS[2 + side] - up * wheel.reach;
        self.particles.puff(
            kind,
            (contact + up * 0.2).as_vec3(),
            (car.velocity * 0.86).as_vec3(),
        );
        let across = car.velocity.cross(up).normalize_or_zero() * (TYRE_WIDTH / 2.0);
        let edges = [contact - across, contact + across].map(|edge| (edge + up * 0.03).as_vec3());
        if let Some([left, right]) = self.trails[side].replace(edges) {
            self.particles.mark(Mark {
                corners: [left, right, edges[1], edges[0]],
                colour: Colour::hex(rgb),
                opacity,
            });
        }
    }
}
