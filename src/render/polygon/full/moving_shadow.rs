//! The shadow of one thing that moves: a single page of shadow map, fitted round it and drawn for each frame.

use bevy::math::{Vec3, Vec4};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::shadow_page::{HeightField, MAX_HEIGHT, PAGE_SIDE, Projection, occlusion};
use crate::{
    render::{
        lanes::{
            Floats, gather, truncate,
            vectors::{Vectors, dot, minus, saturate},
        },
        polygon::{ShadowCaster, ShadowKind},
    },
    world::mesh::area_vector,
};

/// From the middle of the page to where the caster must end, which leaves its border empty.
const USED_RADIUS_TEXELS: f32 = PAGE_SIDE as f32 / 2.0 - 2.0;
/// A sun shadow is no sharper than this, to match those of what stands still.
const MIN_TEXEL_METRES: f32 = 0.08;
const SUN_RAMP_METRES: f32 = 0.1;
const MAX_SUN_REACH_METRES: f32 = 200.0;
/// A contact shadow fades out this far above its surface, and likewise below, where the surface may curve away.
const CONTACT_ABOVE_METRES: f32 = 0.45;
const CONTACT_BELOW_METRES: f32 = 1.5;
/// It fades over this share of those distances.
const FADE_SHARE: f32 = 0.4;

pub struct MovingShadow {
    projection: Projection,
    texels: [u32; PAGE_SIDE * PAGE_SIDE],
    strength: f32,
    sharpness: f32,
    /// The height, below 0, at which it has faded to nothing.
    lowest: f32,
    /// Whether it keeps off all light, and not only the sun's.
    pub is_contact: bool,
}

impl Default for MovingShadow {
    fn default() -> Self {
        Self {
            projection: Projection::default(),
            texels: [0; PAGE_SIDE * PAGE_SIDE],
            strength: 0.0,
            sharpness: 0.0,
            lowest: 0.0,
            is_contact: false,
        }
    }
}

/// The space that a caster's shadow may fall in, along the direction to its light.
pub struct ShadowVolume {
    to_light: Vec3,
    texel_metres: f32,
    /// How far it runs from the caster's centre: towards the light, and away.
    before: f32,
    behind: f32,
}

impl ShadowVolume {
    pub fn of(caster: &ShadowCaster, to_sun: Vec3) -> Self {
        let least_texel = caster.radius / USED_RADIUS_TEXELS;
        match caster.kind {
            ShadowKind::Sun => {
                let to_floor = (caster.centre.y + caster.radius).max(0.0) / to_sun.y;
                Self {
                    to_light: to_sun,
                    texel_metres: least_texel.max(MIN_TEXEL_METRES),
                    before: caster.radius,
                    behind: (to_floor + caster.radius).min(MAX_SUN_REACH_METRES),
                }
            }
            ShadowKind::Contact {
                normal,
                blur_metres,
            } => Self {
                to_light: normal,
                texel_metres: least_texel.max(blur_metres),
                before: CONTACT_ABOVE_METRES,
                behind: CONTACT_BELOW_METRES,
            },
        }
    }

    /// The least and greatest corners of a box that holds it.
    pub fn bounds(&self, caster: &ShadowCaster) -> [Vec3; 2] {
        let near_end = caster.centre + self.to_light * self.before;
        let far_end = caster.centre - self.to_light * self.behind;
        // The box round a disc is thinner along the axes that the disc faces.
        let across = (Vec3::ONE - self.to_light * self.to_light).max(Vec3::ZERO);
        let reach = across.map(f32::sqrt) * (caster.radius + 2.0 * self.texel_metres);
        [near_end.min(far_end) - reach, near_end.max(far_end) + reach]
    }
}

impl MovingShadow {
    #[simd]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        caster: &ShadowCaster,
        volume: &ShadowVolume,
        quads: &[[Vec3; 4]],
        field: &mut HeightField,
    ) {
        let &ShadowVolume {
            to_light,
            texel_metres,
            before,
            behind,
        } = volume;
        self.is_contact = matches!(caster.kind, ShadowKind::Contact { .. });
        self.strength = caster.strength;

        // Heights start behind the caster, since 0 is for where there is none.
        let depth_metres = 2.0 * before + SUN_RAMP_METRES;
        let height_per_metre = MAX_HEIGHT / depth_metres;
        let start = before - depth_metres;
        let (across, down) = to_light.any_orthonormal_pair();
        let to_corner = (across + down) * (texel_metres * PAGE_SIDE as f32 / 2.0);
        self.projection = Projection {
            origin: caster.centre - to_corner + to_light * start,
            axes: [
                across / texel_metres,
                down / texel_metres,
                to_light * height_per_metre,
            ],
            texel_steps: [across * texel_metres, down * texel_metres],
            to_light,
        };
        self.lowest = -(behind + start).max(SUN_RAMP_METRES) * height_per_metre;
        let ramp_metres = if self.is_contact {
            before
        } else {
            SUN_RAMP_METRES
        };
        self.sharpness = 1.0 / (ramp_metres * height_per_metre);

        for corners in quads {
            if area_vector(corners).dot(to_light) > 0.0 {
                let mut quad = self.projection.of_quad(corners);
                if self.is_contact {
                    // Flattened just above the surface, it darkens that and not itself.
                    quad[2] = Vec4::splat(MAX_HEIGHT);
                }
                field.add_quad(simd, quad);
            }
        }
        field.finish(simd, &mut self.texels, PAGE_SIDE);
    }

    /// How much of its light it keeps from sixteen points. `None` if it misses them all.
    #[inline(always)]
    pub fn occlusion<S: Simd>(
        &self,
        simd: S,
        points: Vectors<S>,
        normals: Vectors<S>,
    ) -> Option<Floats<S>> {
        let [across, down, up] = self.projection.axes;
        let offsets = minus(points, self.projection.origin);
        let columns = dot(offsets, across);
        let rows = dot(offsets, down);
        let middle = PAGE_SIDE as f32 / 2.0;
        let from_middle = (columns - middle).abs().max((rows - middle).abs());
        if !from_middle.simd_lt(middle).any_true() {
            return None;
        }

        // A point outside the page reads its empty border.
        let columns = columns.max(0.0).min(PAGE_SIDE as f32 - 1.0);
        let rows = rows.max(0.0).min(PAGE_SIDE as f32 - 1.0);
        let indices = truncate(rows) * PAGE_SIDE as u32 + truncate(columns);
        let texels = gather(simd, &self.texels, indices);

        let mut heights = dot(offsets, up);
        let mut strength = Floats::splat(simd, self.strength);
        if self.is_contact {
            strength *= saturate((heights - self.lowest) * (-1.0 / (FADE_SHARE * self.lowest)));
        } else {
            heights += self.projection.bias(normals);
            strength = heights
                .simd_gt(self.lowest)
                .select(strength, strength * 0.0);
        }
        let within = [columns - columns.floor(), rows - rows.floor()];
        let sharpness = Floats::splat(simd, self.sharpness);
        Some(occlusion(texels, within, heights, sharpness) * strength)
    }
}
