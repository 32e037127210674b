//! Bakes models into sprites with the polygon renderer, each the first time that it is needed.
//!
//! A sprite depends only on its order, so what has been baked before never changes a picture.

use std::sync::{Arc, Weak};

use bevy::math::{DQuat, DVec3, EulerRot, Vec2, Vec3};
use fearless_simd::Level;
use rustc_hash::FxHashMap;

use super::{palette, sprite::Sprite};
use crate::{
    content::image::Image,
    render::{
        Darkroom, Target,
        car::{colour_of, for_each_polygon},
        polygon::{Cast, Polygons},
    },
    scene::{camera::Camera, car::CarLook},
    sim::{Pose, stunt::car::RIDE_HEIGHT},
    world::{highway::Highway, mesh::Face, model::Model},
};

/// Past this, all the sprites are dropped and baked again as they are needed.
const MAX_BYTES: usize = 64 << 20;
/// The least and the most pixels along a sprite's longest side.
const SIDES: [f32; 2] = [40.0, 900.0];
/// Light changes in this many steps as one theme melts into the next.
pub const LIGHT_STEPS: f32 = 8.0;

/// All that decides how a sprite looks. Angles are in degrees.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Order {
    pub model: u16,
    /// Two stages, and the step between their lights.
    pub light: [u8; 3],
    /// Clockwise seen from above, then nose up, then to the left.
    pub turn: [i16; 3],
    /// How far above it the viewer is.
    pub elevation: i8,
    pub steer: i8,
    pub braking: bool,
    pub mirrored: bool,
    /// Seen from as close as a car is, in strong perspective.
    pub is_close: bool,
}

#[derive(Default)]
pub struct Bakery {
    pub sprites: Vec<Sprite>,
    /// By order, and by the power of two of their pixels to a metre.
    known: FxHashMap<(Order, i8), usize>,
    bytes: usize,
    highway: Weak<Highway>,
    textures: bool,
    polygons: Polygons,
    cast: Cast,
    picture: Image,
}

impl Bakery {
    /// Call before each frame.
    pub fn open(&mut self, highway: &Arc<Highway>, textures: bool) {
        if self.bytes > MAX_BYTES
            || self.textures != textures
            || self.highway.as_ptr() != Arc::as_ptr(highway)
        {
            self.sprites.clear();
            self.known.clear();
            (self.bytes, self.highway, self.textures) = (0, Arc::downgrade(highway), textures);
        }
    }

    /// The place in `sprites` of one that suits this many pixels to a metre.
    pub fn sprite(&mut self, highway: &Highway, order: Order, pixels_a_metre: f32) -> usize {
        let model = &highway.models[usize::from(order.model)];
        let side = (model.max - model.min).max_element().max(0.01);
        let power = (pixels_a_metre * 1.7)
            .clamp(2.0 * SIDES[0] / side, SIDES[1] / side)
            .to_bits()
            >> 23;
        let key = (order, (power as i32 - 127) as i8);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let sprite = self.bake(highway, model, order, f32::from_bits(power << 23));
        self.bytes += sprite.bytes();
        self.sprites.push(sprite);
        self.known.insert(key, self.sprites.len() - 1);
        self.sprites.len() - 1
    }

    fn bake(
        &mut self,
        highway: &Highway,
        model: &Model,
        order: Order,
        pixels_a_metre: f32,
    ) -> Sprite {
        // The polygon renderer's depths are finest over a certain range, so the model is sized to suit.
        let reach = model.max.abs().max(model.min.abs()).length().max(0.01);
        let distance = if order.is_close {
            (2.2 * reach).max(8.0)
        } else {
            9.0 * reach
        };
        let shrink = 10.0 / distance;
        let towards =
            DQuat::from_rotation_x(-f64::from(order.elevation).to_radians()) * DVec3::NEG_Z;
        let eye = (-towards * f64::from(distance)).as_vec3();
        self.pose(highway, model, order, eye, shrink);

        // The camera looks at the origin, and the frame is cut to fit the model.
        let level = Camera::looking(-towards * 10.0, towards, DVec3::Y, 1.0);
        let flat = |point: Vec3| {
            Vec2::new(level.right().dot(point), level.up.dot(point))
                / level.forward.dot(point - level.position)
        };
        let corners = || self.cast.faces.iter().flat_map(|face| face.corners);
        let (min, max) = corners()
            .map(flat)
            .fold((Vec2::ZERO, Vec2::ZERO), |(min, max), point| {
                (min.min(point), max.max(point))
            });
        let focal = pixels_a_metre * distance;
        let size = ((max - min) * focal + 3.0).min(Vec2::splat(4096.0));

        let anchor = Vec2::new(1.0 - min.x * focal, 1.0 + max.y * focal).round();

        let target = Target {
            frame: self.picture.resized(size.as_ivec2()),
            textures: self.textures,
            centre: 0.5,
            level: Level::new(),
            darkroom: Darkroom {
                reducer: &Default::default(),
                stopwatch: &Default::default(),
            },
        };
        self.polygons.draw_through(
            &highway.studio,
            &self.cast,
            &level,
            focal,
            anchor - 0.5,
            target,
        );
        Sprite::new(&self.picture, anchor, pixels_a_metre)
    }

    /// Fills the cast with the model's lit faces, `shrink` times its size.
    fn pose(&mut self, highway: &Highway, model: &Model, order: Order, eye: Vec3, shrink: f32) {
        let themes = [0, 1].map(|i| &highway.stages[usize::from(order.light[i])].setting.theme);
        let light = palette::light(themes, f32::from(order.light[2]) / LIGHT_STEPS);
        let [yaw, pitch, roll] = order.turn.map(|degrees| f64::from(degrees).to_radians());
        let rotation = DQuat::from_euler(EulerRot::YXZ, -yaw, pitch, 0.0);
        let pose = Pose {
            position: DVec3::Y * RIDE_HEIGHT,
            rotation,
        };
        let look = CarLook {
            pose,
            lean: [0.0, roll],
            steer: f64::from(order.steer).to_radians(),
            braking: order.braking,
            ..CarLook::default()
        };
        let flip = Vec3::new(if order.mirrored { -1.0 } else { 1.0 }, 1.0, 1.0);
        self.cast.clear();
        for_each_polygon(model, &look, eye, |polygon, normal, sight| {
            let (polygon, normal) = (
                polygon.moved(bevy::math::Mat3::from_diagonal(flip * shrink), Vec3::ZERO),
                normal * flip,
            );
            self.cast.faces.push(Face::new(
                &polygon,
                normal,
                colour_of(&polygon, &look, &light, normal, sight * flip),
                &highway.studio.textures,
            ));
        });
    }
}
