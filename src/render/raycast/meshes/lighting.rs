//! The light on a mesh: the sun if it stands in it, lamps, headlights, and less of all those low down.

use bevy::math::{Vec3, Vec3Swizzles};

use super::{projection::ProjectedBlock, things::Thing};
use crate::{
    content::{Colour, model::Finish},
    render::raycast::{camera::RayCamera, headlights::Headlights},
    world::{
        city::{CityGeometry, meshes::PolygonBlock},
        light::Light,
    },
};

/// Something this tall reaches out of the shade that is on the floor under it, which may be its own. In metres.
const SUNLIT_HEIGHT: f32 = 4.5;
/// Light that comes from nowhere, which keeps cars readable. More is added with the lamps.
const FILL_LIGHT: f32 = 0.07;
const NIGHT_FILL_LIGHT: f32 = 0.13;
/// How much of the lamplight reaches the faces that the sun does not.
const LAMPLIGHT_IN_SHADE: f32 = 0.7;
/// The share of its light that a thing's foot gets.
const FOOT_LIGHT: f32 = 0.74;

/// How much of the sun reaches a place, from 0 to 1, going by the light that is baked into the floor under it.
pub fn sunshine_at(geometry: &CityGeometry, position: Vec3) -> f32 {
    let light = &geometry.light;
    let over_shade = geometry.floor.light(position.xz()) - light.in_shadow();
    let sun_over_shade = light.on(Vec3::Y) - light.in_shadow();
    let on_floor = over_shade.dot(sun_over_shade) / sun_over_shade.length_squared().max(1e-6);
    // The floor under a deck is in its shadow, and what is on the deck is not.
    on_floor.max(position.y).clamp(0.0, 1.0)
}

pub struct ThingLight {
    light: Light,
    /// Tints what glows.
    glow: Vec3,
    fog_weight: u32,
    /// The row at which it starts to darken, and the 256ths of the way to its foot that each row goes.
    first_row: f32,
    weight_per_row: f32,
}

/// A face's colours at the top of its thing and at the foot.
pub struct FaceColours {
    top: Colour,
    foot: Colour,
    first_row: f32,
    weight_per_row: f32,
}

impl ThingLight {
    pub fn new(camera: &RayCamera, headlights: &Headlights, thing: &Thing) -> Self {
        let geometry = camera.geometry();
        let daylight = &geometry.light;
        let position = Vec3::from(thing.to_world.translation);
        let on_floor = sunshine_at(geometry, position.with_y(0.0));
        let floor_daylight = daylight.in_shadow().lerp(daylight.on(Vec3::Y), on_floor);
        let lamplight = (geometry.floor.light(position.xz()) - floor_daylight).max(Vec3::ZERO)
            + headlights.on(position.xz());
        let sunshine = sunshine_at(geometry, position)
            .max((thing.height / SUNLIT_HEIGHT - 0.5).clamp(0.0, 1.0));
        let fill = FILL_LIGHT + NIGHT_FILL_LIGHT * camera.environment().lamps;

        let mut light = *daylight;
        light.sun = daylight.shade.lerp(daylight.sun, 0.3 + 0.7 * sunshine) + lamplight + fill;
        light.shade = daylight.shade + lamplight * LAMPLIGHT_IN_SHADE + fill;
        let glow = thing.glow.map(Colour::rgb);
        if let Some(glow) = glow {
            light.sun = glow;
            light.shade = glow * LAMPLIGHT_IN_SHADE;
        }

        let depth = camera.view_point(position.xz()).depth.max(1.0);
        let rows_per_metre = camera.focal_length / depth;
        let foot_row = camera.horizon_row + (camera.eye_height() - position.y) * rows_per_metre;
        let rows = (thing.height * rows_per_metre).max(1.0);
        Self {
            light,
            glow: glow.unwrap_or(Vec3::ONE),
            fog_weight: camera.fog_weight(depth),
            first_row: foot_row - rows,
            weight_per_row: 256.0 / rows,
        }
    }

    #[inline(always)]
    pub fn on(
        &self,
        camera: &RayCamera,
        block: &PolygonBlock,
        projected: &ProjectedBlock,
        lane: usize,
    ) -> FaceColours {
        let paint = block.paints[lane];
        let fogged = |colour: Colour| colour.mix(camera.fog_colour, self.fog_weight);
        let (top, foot) = match block.finishes[lane] {
            Finish::Glow => {
                let colour = fogged(paint.lit(self.glow));
                (colour, colour)
            }
            finish => {
                let normal = camera.world_direction(projected.normal(lane));
                let sight = camera.world_direction(projected.sight(lane));
                let colour = self.light.shine(paint, finish, normal, sight);
                let darkened = Colour(0).mix(colour, (256.0 * FOOT_LIGHT) as u32);
                (fogged(colour), fogged(darkened))
            }
        };
        FaceColours {
            top,
            foot,
            first_row: self.first_row,
            weight_per_row: self.weight_per_row,
        }
    }
}

impl FaceColours {
    #[inline(always)]
    pub fn in_row(&self, y: usize) -> Colour {
        let weight = ((y as i32 as f32 - self.first_row) * self.weight_per_row) as i32;
        self.top.mix(self.foot, weight.clamp(0, 256) as u32)
    }
}
