//! What rain and night do to a landscape's light and to its roads.

use bevy::math::Vec3;

use super::land::GroundLayer;
use crate::{
    content::{planar::Ground, rally::map::Rally},
    world::light::Light,
};

/// The share of their grip that tyres keep in the rain.
const WET_GRIP: f64 = 0.88;
/// How much a wet road mirrors.
pub const WET_GLOSS: f32 = 0.3;
/// These multiply the landscape's light.
const MOONLIGHT: Vec3 = Vec3::new(0.33, 0.41, 0.64);
const OVERCAST: Vec3 = Vec3::new(0.86, 0.92, 0.98);
/// Under cloud, the sunlight goes this share of the way to the shade's.
const CLOUD_COVER: f32 = 0.2;
/// At night, cars keep this share of the light that all else loses, so that they stand out.
const CAR_LIGHT_SHARE: f32 = 0.7;

#[derive(Clone, Copy, Debug)]
pub struct Weather {
    pub rain: bool,
    pub night: bool,
}

impl Weather {
    pub fn of(map: &Rally) -> Self {
        Self {
            rain: map.rain,
            night: map.night,
        }
    }

    pub fn grip(self) -> f64 {
        if self.rain { WET_GRIP } else { 1.0 }
    }

    /// Whether rain lies on a layer of the ground.
    pub fn wets(self, layer: GroundLayer) -> bool {
        let is_bare = match layer {
            GroundLayer::Road(ground) | GroundLayer::Patch(ground) => {
                matches!(
                    ground,
                    Ground::Tarmac | Ground::Gravel | Ground::Dirt | Ground::Mud
                )
            }
            _ => layer == GroundLayer::StartLine,
        };
        self.rain && is_bare
    }

    /// Multiplies the colour of all that does not glow.
    pub fn tint(self) -> Vec3 {
        let cloud = if self.rain { OVERCAST } else { Vec3::ONE };
        let moon = if self.night { MOONLIGHT } else { Vec3::ONE };
        cloud * moon
    }

    /// The light on the land, given that of a clear day.
    pub fn light(self, day: Light) -> Light {
        let mut light = tinted(day, self.tint());
        if self.rain {
            light.sun = light.sun.lerp(light.shade, CLOUD_COVER);
        }
        light
    }

    /// The light on the cars, given that of a clear day.
    pub fn car_light(self, day: Light) -> Light {
        let tint = self.tint();
        tinted(day, tint + (Vec3::ONE - tint) * CAR_LIGHT_SHARE)
    }
}

fn tinted(light: Light, tint: Vec3) -> Light {
    Light {
        sun: light.sun * tint,
        shade: light.shade * tint,
        sky: light.sky * tint,
        ..light
    }
}
