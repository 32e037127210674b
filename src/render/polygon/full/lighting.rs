//! Lights sixteen points at a time. A face's own light is baked in, so this finds only what to multiply that by:
//! less for shadows and corners, and more for lamps.

use bevy::math::Vec3;
use fearless_simd::prelude::*;

use super::{
    channels::{Channels, ONE, pack_rgb},
    light_sources::{Influences, LightSources, StillShadows},
};
use crate::{
    render::{
        lanes::{
            Floats, Words, set_bits, truncate,
            vectors::{Vectors, dot, dot_each, minus, saturate, splat_vector},
        },
        polygon::draw_list::Pass,
    },
    world::{lamp::Lamp, light::Light, mesh::Face},
};

/// A cast shadow has this share of the light that the classic picture gives it.
const SHADOW_DEPTH: f32 = 0.8;
/// A face that the sun meets at a smaller cosine than this passes into shade, since no shadow map can judge it.
const GRAZING_COSINE: f32 = 0.15;
/// The share of its light that a surface loses under a roof, facing straight down, and at the foot of a wall.
const ROOFED_LOSS: f32 = 0.26;
const UNDERSIDE_LOSS: f32 = 0.25;
const FOOT_LOSS: f32 = 0.24;
/// How far up a wall that reaches.
const FOOT_METRES: f32 = 3.0;
/// A steeper face than this is not looked up in the sky's shadow map.
const MIN_SKYWARD_COSINE: f32 = 0.3;
/// The share of its light that everything loses on the darkest night, so that lamps stand out.
const NIGHT_LOSS: f32 = 0.33;
/// A surface that is edge on to a lamp still takes this share of its light. Headlights only graze the road.
const LAMP_WRAP: f32 = 0.75;

pub struct Lighting<'a> {
    pub sources: &'a LightSources,
    still: &'a StillShadows,
    light: &'a Light,
    /// The share of each channel that a face in full sun loses in a shadow.
    shadow_loss: Vec3,
    grazing_cosine: f32,
    exposure: f32,
    underside_loss: f32,
    /// From 0 to 255.
    fog: Vec3,
    fog_per_metre: f32,
}

/// What the lighting of sixteen points takes from their normals alone.
pub struct Orientations<S: Simd> {
    normals: Vectors<S>,
    /// The share of the sun's light that is baked into each.
    sunlit: Floats<S>,
    /// The shadow that each has for being edge on to the sun.
    grazing: Floats<S>,
    /// For each shadow map, the bias; `None` if no point faces that light.
    sun_bias: Option<Floats<S>>,
    sky_bias: Option<Floats<S>>,
    ambient: Floats<S>,
    foot_loss: Floats<S>,
}

pub struct Illumination<S: Simd> {
    /// For red, green and blue.
    pub factors: Vectors<S>,
    /// The share of all light that contact shadows leave. It is already in the factors.
    pub openness: Floats<S>,
}

/// Light and fog for sixteen points, as packed colours: a texel becomes `texel * factor + offset`.
#[derive(Clone, Copy)]
pub struct Grades<S: Simd> {
    /// [`ONE`] is 1. The fourth channel is how much the point glows.
    pub factors: Words<S>,
    pub offsets: Words<S>,
}

/// [`Grades`] before they are packed.
pub struct Radiance<S: Simd> {
    pub factors: Vectors<S>,
    /// From 0 to 255.
    pub offsets: Vectors<S>,
    /// From 0 to 1.
    glow: Floats<S>,
}

impl<'a> Lighting<'a> {
    pub fn new(pass: &Pass<'a>, sources: &'a LightSources) -> Self {
        let world = pass.world;
        let light = &world.light;
        let shadowed = light.in_shadow() * SHADOW_DEPTH / light.sun.max(Vec3::splat(0.01));
        Self {
            sources,
            still: &sources.still_shadows[pass.dynamic.view_index],
            light,
            shadow_loss: (1.0 - shadowed).max(Vec3::ZERO),
            grazing_cosine: GRAZING_COSINE.min(0.7 * light.to_sun.y),
            exposure: 1.0 - NIGHT_LOSS * world.darkness,
            // At night a road that hangs overhead would be too dark to drive.
            underside_loss: UNDERSIDE_LOSS * (1.0 - world.darkness),
            fog: world.fog.rgb() * 255.0,
            fog_per_metre: 1.0 / world.fog_metres,
        }
    }

    #[inline(always)]
    pub fn orient<S: Simd>(&self, normals: Vectors<S>) -> Orientations<S> {
        let facing_sun = dot(normals, self.light.to_sun);
        let up = normals[1];
        let mut orientations = Orientations {
            normals,
            sunlit: saturate((facing_sun + Light::WRAP) * (1.0 / self.light.full_sun_cosine())),
            grazing: saturate(facing_sun * (-1.0 / self.grazing_cosine) + 1.0),
            sun_bias: None,
            sky_bias: None,
            ambient: (up.min(0.0) * self.underside_loss + 1.0) * self.exposure,
            foot_loss: (up.abs() - 1.0) * -FOOT_LOSS,
        };
        if facing_sun.simd_gt(0.0).any_true() {
            orientations.sun_bias = Some(self.still.sun.bias(normals));
        }
        if up.simd_gt(MIN_SKYWARD_COSINE).any_true() {
            orientations.sky_bias = Some(self.still.sky.bias(normals));
        }
        orientations
    }

    /// No shadow is sharper than `blur_metres`.
    #[inline(always)]
    pub fn light<S: Simd>(
        &self,
        simd: S,
        points: Vectors<S>,
        orientations: &Orientations<S>,
        blur_metres: Floats<S>,
        influences: Influences,
    ) -> Illumination<S> {
        let mut shadow = orientations.grazing;
        if let Some(bias) = orientations.sun_bias {
            shadow = shadow.max(self.still.sun.occlusion(simd, points, bias, blur_metres));
        }

        let near_floor = saturate(points[1] * (-1.0 / FOOT_METRES) + 1.0);
        let mut ambient = dimmed(orientations.ambient, near_floor * orientations.foot_loss);
        if let Some(bias) = orientations.sky_bias {
            let roofed = self.still.sky.occlusion(simd, points, bias, blur_metres);
            let is_skyward = orientations.normals[1].simd_gt(MIN_SKYWARD_COSINE);
            ambient = is_skyward.select(dimmed(ambient, roofed * ROOFED_LOSS), ambient);
        }

        let mut openness = Floats::splat(simd, 1.0);
        for index in set_bits(influences.shadows) {
            let moving = &self.sources.shadows[index];
            match moving.occlusion(simd, points, orientations.normals) {
                Some(occlusion) if moving.is_contact => openness = dimmed(openness, occlusion),
                Some(occlusion) => shadow = shadow.max(occlusion),
                None => {}
            }
        }

        let mut factors = splat_vector(simd, self.shadow_loss);
        for factor in &mut factors {
            *factor = dimmed(ambient, *factor * (shadow * orientations.sunlit));
        }
        for index in set_bits(influences.lamps) {
            let lamp = &self.sources.lamps[index];
            add_lamp(lamp, points, orientations.normals, &mut factors);
        }
        for factor in &mut factors {
            *factor *= openness;
        }
        Illumination { factors, openness }
    }

    /// Takes lit points through the fog in front of them. `glow` is as [`Face::glow`].
    #[inline(always)]
    pub fn fogged<S: Simd>(
        &self,
        [red, green, blue]: Vectors<S>,
        glow: Floats<S>,
        depths: Floats<S>,
    ) -> Radiance<S> {
        let fog = (depths * self.fog_per_metre).min(1.0);
        let clear = -fog + 1.0;
        Radiance {
            factors: [red * clear, green * clear, blue * clear],
            offsets: [fog * self.fog.x, fog * self.fog.y, fog * self.fog.z],
            glow: glow * (1.0 / f32::from(Face::FULL_GLOW)) * clear,
        }
    }
}

/// A value less a share of itself.
#[inline(always)]
fn dimmed<S: Simd>(value: Floats<S>, loss: Floats<S>) -> Floats<S> {
    value - value * loss
}

#[inline(always)]
fn add_lamp<S: Simd>(
    lamp: &Lamp,
    points: Vectors<S>,
    normals: Vectors<S>,
    factors: &mut Vectors<S>,
) {
    let offsets = minus(points, lamp.position);
    let squared_distance = dot_each(offsets, offsets);
    let nearness = squared_distance * (-1.0 / (lamp.reach_metres * lamp.reach_metres)) + 1.0;
    if !nearness.simd_gt(0.0).any_true() {
        return;
    }

    let nearness = nearness.max(0.0);
    let inverse_distance = (squared_distance + 0.01).sqrt().recip();
    let facing = dot_each(offsets, normals) * inverse_distance;
    let mut strength = nearness * nearness * saturate(facing * -2.0 + LAMP_WRAP);
    if let Some(beam) = lamp.beam {
        let cosine = dot(offsets, beam.direction) * inverse_distance;
        let within = saturate((cosine - beam.edge_cosine) * (1.0 / (1.0 - beam.edge_cosine)));
        strength *= within * within;
    } else {
        strength *= nearness;
    }
    for (channel, factor) in factors.iter_mut().enumerate() {
        *factor += strength * lamp.colour[channel];
    }
}

impl<S: Simd> Radiance<S> {
    /// Replaces a share of each point's colour by a reflection, whose channels run to 255.
    #[inline(always)]
    pub fn reflect(&mut self, colours: Vectors<S>, shares: Floats<S>) {
        for (channel, colour) in colours.into_iter().enumerate() {
            self.factors[channel] = dimmed(self.factors[channel], shares);
            self.offsets[channel] = dimmed(self.offsets[channel], shares) + colour * shares;
        }
    }

    #[inline(always)]
    pub fn packed(&self) -> Grades<S> {
        let [red, green, blue] = self.factors;
        let rounded = [red * ONE + 0.5, green * ONE + 0.5, blue * ONE + 0.5];
        Grades {
            factors: pack_rgb(rounded) | truncate(self.glow * ONE) << 24,
            offsets: pack_rgb(self.offsets),
        }
    }
}

/// A texel under one of [`Grades`].
#[inline(always)]
pub fn graded<S: Simd>(
    texels: Channels<S>,
    factors: Channels<S>,
    offsets: Channels<S>,
) -> Channels<S> {
    texels.scaled(factors).plus(offsets).saturated()
}
