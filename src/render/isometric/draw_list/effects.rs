//! Lists what has no sprite: dust, sparks, the cars' lights, and rain.

use bevy::math::{IRect, Quat, Vec2, Vec3};

use super::{ListBuilder, Pass};
use crate::{
    render::isometric::{
        blob::Blob,
        dynamic::{ItemKind, ItemShape},
        heights,
        lights::{self, LightPool},
        rain,
    },
    scene::{particles::Puff, rally::CarSprite},
    sim::planar::forward,
};

const MIN_PUFF_PIXELS: f32 = 0.8;
/// A spark's trail is as long as its flight in this time, and that of spray is twice that.
const EXPOSURE_SECONDS: f32 = 0.035;
/// A spark's halo is this many times as wide as the spark, and has this share of its opacity.
const SPARK_HALO_SIZE: f32 = 5.0;
const SPARK_HALO_STRENGTH: f32 = 0.55;
/// What falls and is no larger than this has a hard edge, as a clod does. What is larger is spray, and is thinner.
const MAX_CLOD_METRES: f32 = 0.28;
const SPRAY_OPACITY: f32 = 0.42;
/// The length and greatest width of the player's headlight beam, and of any other car's.
const OWN_BEAM_METRES: Vec2 = Vec2::new(24.0, 16.0);
const OTHER_BEAM_METRES: Vec2 = Vec2::new(10.0, 7.0);
/// The latter in the full picture.
const OTHER_FULL_BEAM_METRES: Vec2 = Vec2::new(16.0, 8.5);
/// In the full picture, a beam fades out from this far above its car's wheels.
const BEAM_TOP_METRES: f32 = 1.5;
/// A beam's width at the car, as a share of its greatest.
const BEAM_BACK_WIDTH: f32 = 0.2;

impl ListBuilder<'_> {
    pub(super) fn add_particles(&mut self) {
        let view = self.view;
        let daylight = self.world.light.on(Vec3::Y);
        if !self.settings.is_full() {
            for puff in &view.particles.puffs {
                self.add_hard_puff(puff, daylight);
            }
            return;
        }
        // The full picture has sparks of its own, among the impacts.
        let spray = view.particles.puffs.iter().filter(|puff| !puff.kind.glows);
        for puff in spray.chain(view.impacts.iter().flat_map(|impacts| &impacts.puffs)) {
            self.add_smooth_puff(puff, daylight);
        }
    }

    fn add_hard_puff(&mut self, puff: &Puff, daylight: Vec3) {
        let (colour, radius, opacity) = puff.look(daylight);
        let radius_pixels = (radius * self.viewport.scale).max(MIN_PUFF_PIXELS);
        let min = (self.pixel_of(puff.position) - radius_pixels)
            .round()
            .as_ivec2();
        let bounds = IRect {
            min,
            max: min + (2.0 * radius_pixels).round() as i32,
        };
        let kind = ItemKind::Puff {
            colour,
            opacity: (opacity * 256.0) as u32,
            height: Some(top_of(puff.position, radius)),
        };
        self.add(self.order_of(puff.position), bounds, ItemShape::Disc, kind);
    }

    fn add_smooth_puff(&mut self, puff: &Puff, daylight: Vec3) {
        let (colour, radius, opacity) = puff.look(daylight);
        let middle = self.pixel_of(puff.position);
        let pixels = radius * self.viewport.scale;
        let order = self.order_of(puff.position);
        let height = Some(top_of(puff.position, radius));
        let in_plane = self.world.projection.to_plane(puff.velocity);
        let travel = in_plane * (EXPOSURE_SECONDS * self.viewport.scale);
        let blob = if puff.kind.glows {
            let halo = Blob::halo(
                middle,
                pixels * SPARK_HALO_SIZE,
                colour,
                opacity * SPARK_HALO_STRENGTH,
            );
            self.add_blob(halo.with_trail(travel), order, height);
            Blob::solid(middle, pixels / 2.0, colour, opacity).with_trail(travel)
        } else if puff.kind.lift >= 0.0 {
            Blob::cloud(middle, pixels, colour, opacity)
        } else if puff.kind.start_radius <= MAX_CLOD_METRES {
            Blob::solid(middle, pixels, colour, opacity)
        } else {
            Blob::cloud(middle, pixels, colour, opacity * SPRAY_OPACITY).with_trail(2.0 * travel)
        };
        self.add_blob(blob, order, height);
    }

    /// Its lamps glow at night, and its brake lights whenever it brakes.
    pub(super) fn add_car_halos(&mut self, car: &CarSprite) {
        if car.livery.is_none() {
            return;
        }
        let [yaw, pitch, _] = car.turn;
        let rotation = Quat::from_rotation_y(-yaw as f32) * Quat::from_rotation_x(pitch as f32);
        for halo in &self.world.dressings[car.model as usize].halos {
            let middle = car.position + rotation * halo.middle();
            let pixel = self.pixel_of(middle);
            if let Some(blob) =
                lights::car_halo(halo, car.is_braking, self.world, pixel, self.viewport.scale)
            {
                self.add_blob(blob, self.order_of(middle), Some(top_of(middle, 1.0)));
            }
        }
    }

    pub(super) fn add_headlights(&mut self) {
        let cars = self.view.cars.iter().enumerate();
        for (number, car) in cars.filter(|(_, car)| car.livery.is_some() && car.floor >= 0.0) {
            let size = if number == 0 {
                OWN_BEAM_METRES
            } else if self.settings.is_full() {
                OTHER_FULL_BEAM_METRES
            } else {
                OTHER_BEAM_METRES
            };
            let [yaw, ..] = car.turn;
            let ahead = forward(yaw).as_vec2();
            // The beam lies on the land, so it is aimed at the land at its far end.
            let pixel = |place: Vec2| {
                let point = Vec3::new(place.x, 0.0, place.y) + car.position;
                let rise = self.elevation_under(point) - self.elevation_under(car.position);
                self.pixel_of(point.with_y(car.floor + rise.clamp(-0.2 * size.x, 0.2 * size.x)))
            };
            let back = pixel(Vec2::ZERO);
            let front = pixel(ahead * size.x);
            let right = ahead.perp() * (size.y / 2.0);
            let right = self
                .world
                .projection
                .to_plane(Vec3::new(right.x, 0.0, right.y));
            let middle = back.midpoint(front);
            let pool = LightPool::new(
                middle,
                front - middle,
                right * self.viewport.scale,
                BEAM_BACK_WIDTH,
            );
            let top = car.position.y - self.elevation_under(car.position) + BEAM_TOP_METRES;
            let reach = self
                .settings
                .is_full()
                .then(|| heights::code_at_least(top, heights::MODEL_FOOT));
            self.add_quad(
                Pass::Headlights,
                pool.corners(),
                ItemKind::Light { pool, reach },
            );
        }
    }

    pub(super) fn add_rain(&mut self) {
        let colour = rain::COLOUR.lit(self.world.car_light.sun);
        let width = rain::WIDTH_METRES * self.viewport.scale;
        for [tail, head] in rain::streaks(self.viewport, self.view.seconds) {
            if self.settings.is_full() {
                let drop = Blob::solid(head, width / 2.0, colour, rain::OPACITY as f32 / 256.0);
                self.add_blob(drop.with_trail(head - tail), Pass::Rain.at(0.0), None);
                continue;
            }
            let kind = ItemKind::Puff {
                colour,
                opacity: rain::OPACITY,
                height: None,
            };
            let side = Vec2::X * width.max(1.0);
            self.add_quad(Pass::Rain, [tail, tail + side, head + side, head], kind);
        }
    }
}

/// The height code of the top of a ball.
fn top_of(middle: Vec3, radius: f32) -> u32 {
    heights::code_at_least(middle.y + radius, heights::CLIFF)
}
