//! The lighting model that all art shares: a warm sun and a cool shade.

use bevy::math::{Vec3, ops};

use crate::content::{
    Colour,
    environment::{Environment, Sun},
    model::Finish,
};

#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub to_sun: Vec3,
    pub sun: Vec3,
    pub shade: Vec3,
    /// What gloss reflects.
    pub sky: Vec3,
}

/// The unit vector at a bearing clockwise from the north and an elevation, both in radians.
pub fn direction(bearing: f32, elevation: f32) -> Vec3 {
    let (east, north) = ops::sin_cos(bearing);
    let (up, level) = ops::sin_cos(elevation);
    Vec3::new(east * level, up, -north * level)
}

impl Light {
    /// How far the sun's light wraps round past edge on, as a cosine.
    pub const WRAP: f32 = 0.15;

    pub fn new(sun: &Sun, shade: Colour, sky: Colour) -> Self {
        Self {
            to_sun: direction(sun.bearing.to_radians(), sun.elevation.to_radians()),
            sun: sun.light.rgb(),
            shade: shade.rgb(),
            sky: sky.rgb(),
        }
    }

    pub fn of(environment: &Environment) -> Self {
        let colours = &environment.sky.colours;
        Self::new(
            &environment.sun,
            environment.shade,
            colours[colours.len() / 3],
        )
    }

    /// The diffuse light on a face, by wrapped Lambert shading. It favours level ground, which a low sun would otherwise leave dark.
    #[inline(always)]
    pub fn on(&self, normal: Vec3) -> Vec3 {
        let sunlit = (normal.dot(self.to_sun) + Self::WRAP) / self.full_sun_cosine();
        // Faces in the shade still differ from each other, or shapes would lose their form there.
        let bounce = 0.9 + 0.1 * normal.y + 0.06 * normal.x;
        (self.shade * bounce)
            .lerp(self.sun, sunlit.clamp(0.0, 1.0))
            .min(Vec3::ONE)
    }

    /// A face has all the sun's light once its cosine to the sun, with the wrap, is this.
    #[inline(always)]
    pub fn full_sun_cosine(&self) -> f32 {
        (self.to_sun.y + 0.3).max(0.6)
    }

    /// The light on level ground in a shadow.
    pub fn in_shadow(&self) -> Vec3 {
        self.shade
    }

    /// Multiplying by this takes what is in the sun into shadow.
    pub fn shadowing(&self) -> Colour {
        Colour::from_rgb(self.in_shadow() / self.on(Vec3::Y).max(Vec3::splat(0.01)))
    }

    /// Where a point's shadow falls on the ground.
    pub fn shadow_of(&self, point: Vec3) -> Vec3 {
        (point - self.to_sun * (point.y.max(0.0) / self.to_sun.y)).with_y(0.0)
    }

    /// The colour of a paint on a face that is seen along the unit vector `sight`.
    #[inline(always)]
    pub fn shine(&self, paint: Colour, finish: Finish, normal: Vec3, sight: Vec3) -> Colour {
        let matte = paint.rgb() * self.on(normal);
        Colour::from_rgb(match finish {
            Finish::Glow => paint.rgb(),
            Finish::BrakeLight => paint.rgb() * 0.6,
            Finish::Matte => matte,
            Finish::Gloss => {
                let facing = -sight.dot(normal);
                let reflected = sight + normal * (2.0 * facing);
                let grazing = (1.0 - facing.abs()).max(0.0);
                // A Fresnel term, which fades out where the reflection points at the ground.
                let fresnel = 0.04 + 0.3 * grazing * grazing * grazing;
                let sky = fresnel * (reflected.y * 4.0 + 0.5).clamp(0.0, 1.0);
                let glint = ((reflected.dot(self.to_sun) - 0.8) * 5.0).max(0.0);
                matte.lerp(self.sky, sky) + self.sun * (0.35 * glint * glint)
            }
        })
    }
}
