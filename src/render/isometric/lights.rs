//! Pools of light on the ground at night: the beam of a car's headlights, and the circle round a lamp.
//! And the halos round what glows.
//!
//! A pool brightens what is already painted, up to its own colour, so many that overlap are no brighter than one.

use bevy::math::{IVec2, Mat2, Vec2};
use fearless_simd::{prelude::*, u8x64};

use super::blob::Blob;
use crate::{
    content::Colour,
    render::lanes::{ColourTransform, UnpackedColours, Words, lane_indices, truncate},
    world::rally::{
        Prop, RallyWorld,
        dressing::{AURA_METRES, Halo},
    },
};

/// A lightmap's texel, in which 128 counts as 1. It is applied twice, and turns moonlight into warm daylight.
const GAIN: Colour = Colour::hex(0xe6c890);
/// Light makes nothing brighter than this.
const BRIGHTEST: Colour = Colour::hex(0xffe8b0);
/// The greater this is, the harder a pool's edge.
const HARDNESS: f32 = 1.25;

/// A halo reaches this far past its source, and then so many times its source's radius further.
const HALO_METRES: f32 = 0.9;
const HALO_PER_RADIUS: f32 = 1.8;
/// The strengths of halos.
const HALO_BY_NIGHT: f32 = 0.8;
const HALO_BY_DAY: f32 = 0.25;
const CAR_LAMP_HALO: f32 = 0.6;
const TAIL_LIGHT_HALO: f32 = 0.35;
/// A larger source gives a fainter halo, since its light is spread out.
const SMALL_SOURCE_METRES: f32 = 0.8;
/// By day, what is larger than this is taken to be only unshaded, and has no halo.
const MAX_DAY_SOURCE_METRES: f32 = 2.5;

/// `middle` is in pixels, of which there are `scale` to a metre.
pub fn prop_halo(
    halo: &Halo,
    prop: &Prop,
    world: &RallyWorld,
    middle: Vec2,
    scale: f32,
) -> Option<Blob> {
    let radius = halo.source_radius() * prop.scale;
    let strength = if world.weather.night {
        HALO_BY_NIGHT
    } else if radius < MAX_DAY_SOURCE_METRES {
        HALO_BY_DAY
    } else {
        return None;
    };
    Some(halo_blob(halo, radius, strength, middle, scale))
}

/// The same for a car's.
pub fn car_halo(
    halo: &Halo,
    is_braking: bool,
    world: &RallyWorld,
    middle: Vec2,
    scale: f32,
) -> Option<Blob> {
    let strength = match (halo.is_brake_light, world.weather.night) {
        (true, _) if is_braking => CAR_LAMP_HALO,
        (true, true) => TAIL_LIGHT_HALO,
        (false, true) => CAR_LAMP_HALO,
        (_, false) => return None,
    };
    // A car's lamps are small, even if a row of them shares a halo.
    Some(halo_blob(
        halo,
        halo.source_radius() / 3.0,
        strength,
        middle,
        scale,
    ))
}

fn halo_blob(halo: &Halo, radius: f32, strength: f32, middle: Vec2, scale: f32) -> Blob {
    let reach = radius + (HALO_METRES + HALO_PER_RADIUS * radius).min(AURA_METRES);
    let dimming = (SMALL_SOURCE_METRES / radius).min(1.0).sqrt();
    Blob::halo(middle, reach * scale, halo.colour, strength * dimming)
}

/// An ellipse, or an egg that is narrower at its back.
#[derive(Clone, Copy)]
pub struct LightPool {
    /// In pixels, as are the axes.
    middle: Vec2,
    /// From its middle to its front, and to its right side.
    axes: Mat2,
    inverse_axes: Mat2,
    /// Its width at the back, as a share of that at the front.
    back_width: f32,
}

impl LightPool {
    pub fn new(middle: Vec2, ahead: Vec2, right: Vec2, back_width: f32) -> Self {
        let axes = Mat2::from_cols(ahead, right);
        Self {
            middle,
            axes,
            inverse_axes: axes.inverse(),
            back_width,
        }
    }

    /// A quad that holds it.
    pub fn corners(&self) -> [Vec2; 4] {
        let back = self.back_width;
        [[-1.0, -back], [1.0, -1.0], [1.0, 1.0], [-1.0, back]]
            .map(|corner| self.middle + self.axes * Vec2::from(corner))
    }

    /// Lights sixteen pixels from `at`.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, pixels: Words<S>, at: IVec2) -> Words<S> {
        let first = self.inverse_axes * (at.as_vec2() + 0.5 - self.middle);
        let step = self.inverse_axes.x_axis;
        let ahead = lane_indices(simd) * step.x + first.x;
        let width = ((ahead - 1.0) * (0.5 - 0.5 * self.back_width) + 1.0).max(0.01);
        let right = (lane_indices(simd) * step.y + first.y) / width;
        let falloff = ((-(ahead * ahead + right * right) + 1.0) * HARDNESS)
            .max(0.0)
            .min(1.0);

        if falloff.simd_eq(0.0).all_true() {
            return pixels;
        }

        let old = UnpackedColours::new(pixels);
        let gain = UnpackedColours::splat(simd, GAIN);
        let lit = old
            .lit(gain)
            .lit(gain)
            .transformed(simd, &ColourTransform::NONE);
        let limit = bytes(Words::splat(simd, BRIGHTEST.0)).max(bytes(pixels));
        let lit: Words<S> = bytes(lit).min(limit).bitcast();
        old.mix(
            UnpackedColours::new(lit),
            truncate(falloff * falloff * 256.0),
        )
    }
}

#[inline(always)]
fn bytes<S: Simd>(pixels: Words<S>) -> u8x64<S> {
    pixels.bitcast()
}
